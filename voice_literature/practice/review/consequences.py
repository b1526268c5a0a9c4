"""What an ask risks and gives away, judged from the asker's view."""

from collections.abc import Iterator

from voice_literature.bots.beliefs import CardBeliefs, Certainty
from voice_literature.nlg.announcements import format_seat_name
from voice_literature.nlg.messages import Message, format_sentence, select_plural_key
from voice_literature.nlg.names import format_card, format_half_suit, format_number
from voice_literature.practice.coach.advice import format_probability
from voice_literature.practice.review.move_costs import RatedMove
from voice_literature.rules.cards import Card
from voice_literature.rules.moves import Ask, Asked
from voice_literature.rules.view import SeatSnapshot

_MIN_PRESENCE = 0.5
"""An opponent threatens a card only if they are this likely to be able to ask for it."""
_MIN_INFERENCE = 0.15
"""The difference in hit probability at which the inference from the other seats' play is mentioned."""


def list_exposed_cards(rated: RatedMove, ask: Ask) -> list[Card]:
    """Return the team's cards that would be publicly located after `ask` missed, and that its target could ask for."""
    view = rated.decision.view.apply_event(Asked(ask, hit=False))
    public, deck = CardBeliefs.from_public_view(view), view.rules.deck
    presence = dict(zip(deck.half_suits, rated.presence[ask.of].tolist(), strict=True))
    return [
        card
        for seat in view.board.get_team_seats(view.seat)
        for card in public.get_known_cards(seat)
        if presence[deck.half_suit_by_card[card]] >= _MIN_PRESENCE
    ]


def iter_risks(rated: RatedMove, ask: Ask, snapshot: SeatSnapshot) -> Iterator[Message]:
    """Yield what seat 0's `ask` risks, the gravest first."""
    view, certainty = rated.decision.view, rated.decision.get_certainty(ask)
    player, half_suit = format_seat_name(ask.of, snapshot), view.rules.deck.half_suit_by_card[ask.card]
    exposed = [] if certainty is Certainty.SURE else list_exposed_cards(rated, ask)
    if exposed:
        owner = "own" if view.hand.issuperset(exposed) else "team"
        key = select_plural_key(f"review.risk.{owner}", len(exposed))
        yield format_sentence(key, player=player, count=format_number(len(exposed)))
    if CardBeliefs.from_public_view(view).evaluate_half_suit_presence(view.seat, half_suit) is not Certainty.SURE:
        yield format_sentence("review.risk.disclosure", half_suit=format_half_suit(half_suit))
    if certainty is Certainty.SURE:
        yield format_sentence("review.risk.retake", card=format_card(ask.card), half_suit=format_half_suit(half_suit))
    elif not exposed:
        yield format_sentence("review.risk.turn", player=player)


def iter_merits(rated: RatedMove, better: Ask, snapshot: SeatSnapshot) -> Iterator[Message]:
    """Yield what recommends `better` over the move that seat 0 played."""
    decision, deck = rated.decision, rated.decision.view.rules.deck
    half_suit, player = deck.half_suit_by_card[better.card], format_seat_name(better.of, snapshot)
    if decision.get_certainty(better) is Certainty.SURE:
        is_located = all(decision.beliefs.get_known_holder(card) is not None for card in deck.half_suits[half_suit])
        yield format_sentence(f"review.merit.{'sweep' if is_located else 'hit'}", half_suit=format_half_suit(half_suit))
        return
    if decision.get_certainty(better) is Certainty.IMPOSSIBLE:
        yield format_sentence("review.merit.deliberate")
    elif rated.hit_probabilities[better] > decision.get_success_probability(better) + _MIN_INFERENCE:
        yield format_sentence("review.merit.inference", chance=format_probability(rated.hit_probabilities[better]))
    played = decision.move
    if isinstance(played, Ask) and played.of != better.of and decision.get_certainty(played) is not Certainty.SURE:
        exposed_count = len(list_exposed_cards(rated, better))
        if exposed_count < len(list_exposed_cards(rated, played)):
            key = "review.merit.safer" if exposed_count else "review.merit.safe"
            yield format_sentence(key, player=player, count=format_number(exposed_count))
