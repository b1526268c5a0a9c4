"""Prepared and random matches for tests."""

import asyncio
import contextlib
from dataclasses import replace
from random import Random

from hypothesis import strategies

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from voice_literature.bots.levels import Level
from voice_literature.game.demo_player import DemoPlayer
from voice_literature.game.game_dialogue import GameDialogue
from voice_literature.game.lineup import store_team_levels
from voice_literature.game.runner import GameRunner
from voice_literature.game.seat_client import BotsIdle
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.cards import Card
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import find_claim_in_hand, legal_asks, list_claimable_half_suits
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Claim, Pass
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import RULE_CHOICES, STANDARD, TABLE_SIZES, Mode, Rules

YOU, JANE, VICTOR, PRIYA, THOMAS, HANNAH = range(6)

any_rules = strategies.builds(
    Rules,
    target_score=strategies.sampled_from([None, None, 7]),
    **{name: strategies.sampled_from(values) for name, values in RULE_CHOICES.items()},
)
any_player_count = strategies.sampled_from(TABLE_SIZES)
any_seed = strategies.integers(0, 2**32)


def to_cards(codes):
    return [Card.from_code(code) for code in codes.split()]


def to_card(code):
    return Card.from_code(code)


def make_match(hands, *, rules=STANDARD, first=0, players=6, mode=Mode.CLASSIC):
    """Return a match in which the seats hold the cards in `hands`, plus the remaining cards dealt evenly."""
    seat_cards = [to_cards(hands.get(seat, "")) for seat in range(players)]
    spare = [c for c in rules.deck.cards if not any(c in hand for hand in seat_cards)]
    Random(1).shuffle(spare)
    for spare_card in spare:
        min(seat_cards, key=len).append(spare_card)
    return Match(rules, mode, assign_seat_names(players), [Deal(rules, seat_cards, first)])


def make_endgame(hands, *, rules=STANDARD, first=0, mode=Mode.CLASSIC):
    """Return a six-player match in which only the cards in `hands` remain."""
    deal = Deal(rules, [to_cards(hands.get(seat, "")) for seat in range(6)], first)
    remaining = {rules.deck.half_suit_by_card[c] for hand in deal.hands for c in hand}
    claimed = tuple((half_suit, None) for half_suit in rules.deck.half_suits if half_suit not in remaining)
    deal.board = deal.initial_board = replace(deal.board, won=claimed)
    return Match(rules, mode, assign_seat_names(6), [deal])


def choose_random_move(deal, rng):
    """Return a legal move, sometimes using hidden cards so that hits and correct claims are common."""
    board = deal.board
    if claim := deal.get_instant_claim():
        return claim
    if board.passer is not None:
        return Pass(board.passer, rng.choice(board.pass_targets))
    asks = legal_asks(board.turn, board, deal.hands[board.turn])
    if asks and rng.random() > 0.08:
        hits = [ask for ask in asks if ask.card in deal.hands[ask.of]]
        return rng.choice(hits if hits and rng.random() < 0.5 else asks)
    by = rng.choice([seat for seat in board.seats if board.can_claim(seat)])
    team = board.get_team_seats(by)
    half_suit = rng.choice(list_claimable_half_suits(board, deal.hands[by]))
    holders = {
        c: deal.find_holder(c) if deal.find_holder(c) in team else rng.choice(team)
        for c in board.rules.deck.half_suits[half_suit]
    }
    return find_claim_in_hand(by, board, deal.hands[by]) or Claim(by, half_suit, holders)


def iter_random_match(rules, players, seed, mode=Mode.PRACTICE):
    """Yield (match, event) after each random move."""
    rng, match = Random(seed), Match.begin(rules, mode, assign_seat_names(players), seed)
    while not match.finished:
        if match.deal.finished:
            match.deal_again()
        yield match, match.deal.play(choose_random_move(match.deal, rng))


def make_random_finished_match(seed, rules=STANDARD, players=6, mode=Mode.CLASSIC):
    *_, (match, _) = iter_random_match(rules, players, seed, mode)
    return match


def run_game_script(match, script=(), *, settings=None, ui=None, alone=False, coach=None, **ui_options):
    """Play seat 0 from `script`, and return the UI.

    With `alone`, the other seats never move, and play ends when one would have to. `coach` is a factory that takes the
    dialogue manager.
    """
    ui = ui or ScriptedInterface(script, **ui_options)

    async def run_game():
        runner = GameRunner(match, lambda: None)
        dialogue = create_dialogue(ui, settings)
        game_dialogue = ui.table = GameDialogue(dialogue, runner.attach_client(0), coach and coach(dialogue))
        game_task = asyncio.current_task()
        for seat in range(1, len(match.names)) if alone else ():
            _attach_passive_client(runner.attach_client(seat), runner, game_task)
        with contextlib.suppress(asyncio.CancelledError):
            return await runner.run_with_dialogue(game_dialogue.run())

    ui.left_for = run_until_exit(run_game())
    return ui


def make_seeded_match(seed, rules=STANDARD, players=6, mode=Mode.CLASSIC):
    match = Match.begin(rules, mode, assign_seat_names(players), seed)
    store_team_levels(match, Level.CASUAL, Level.CASUAL)
    return match


def make_autoplay_ui(match, ui_type=ScriptedInterface, **options):
    """Return a UI whose player enters a bot's moves as commands. Each must be recognized at the first attempt."""
    demo_player = DemoPlayer(match, Level.CASUAL)

    def get_next_input(ui):
        if (words := demo_player.get_next_utterance()) is None or demo_player.retry_count > 10:
            return None
        hearing = ui.understand(words, ui.context)
        assert hearing.intent == understand_typed(words, ui.context).intent, (words, hearing)
        demo_player.observe_hearing(hearing, ui.context)
        return hearing

    return ui_type(player=get_next_input, **options)


def _attach_passive_client(client, runner, game_task):
    def on_notification(notification):
        client.send_ready(runner.sequence_number)
        if isinstance(notification, BotsIdle) and runner.match.deal.board.actor == client.seat:
            game_task.cancel()

    client.send_ready(runner.sequence_number)
    client.inbox.put = on_notification
