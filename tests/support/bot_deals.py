"""Random and prepared deals, and a random player, for the bot tests."""

from random import Random

from voice_literature.bots.arena import MAX_MOVES_PER_DEAL
from voice_literature.rules.cards import Card
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import legal_asks, list_claimable_half_suits
from voice_literature.rules.moves import Ask, Claim, Pass
from voice_literature.rules.ruleset import RULE_CHOICES, STANDARD


def to_cards(codes):
    return [Card.from_code(code) for code in codes.split()]


def to_card(code):
    return Card.from_code(code)


def sample_rules(rng):
    return STANDARD.apply_changes({name: rng.choice(values) for name, values in RULE_CHOICES.items()})


def make_deal(hands, rules=STANDARD, players=6, first=0):
    """Return a deal in which the seats in `hands` hold exactly those cards, and the others share the rest."""
    cards_by_seat = {seat: to_cards(codes) for seat, codes in hands.items()}
    rest = [item for item in rules.deck.cards if all(item not in hand for hand in cards_by_seat.values())]
    others = [seat for seat in range(players) if seat not in cards_by_seat]
    cards_by_seat |= {seat: rest[index :: len(others)] for index, seat in enumerate(others)}
    return Deal(rules, [cards_by_seat[seat] for seat in range(players)], first)


def play_asks(deal, *asks):
    """Play `asks`, each a (card code, target seat) pair."""
    for code, of in asks:
        deal.play(Ask(deal.board.turn, to_card(code), of))


class RandomPlayer:
    """Makes a random legal ask, or with probability `claim_rate` a random claim."""

    def __init__(self, claim_rate=0.06):
        self.claim_rate = claim_rate

    def choose(self, view, seed):
        board, seat = view.board, view.seat
        rng = Random(f"odd {seed} {len(view.events)}")
        if board.passer == seat:
            return Pass(seat, rng.choice(board.pass_targets))
        asks = legal_asks(seat, board, view.hand)
        if asks and rng.random() > self.claim_rate:
            return rng.choice(asks)
        half_suit = rng.choice(list_claimable_half_suits(board, view.hand))
        six = view.rules.deck.half_suits[half_suit]
        return Claim(seat, half_suit, {item: rng.choice(board.get_team_seats(seat)) for item in six})

    def volunteer(self, view, seed):
        return None


def iter_deal_states(deal, seats, seed):
    """Play `deal` to its end, yielding it before each move."""
    while not deal.finished:
        assert len(deal.events) < MAX_MOVES_PER_DEAL
        yield deal
        actor = deal.board.actor
        deal.play(deal.get_instant_claim() or seats[actor].choose(deal.view(actor), seed))
