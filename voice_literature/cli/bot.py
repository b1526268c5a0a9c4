"""`voice-literature bot`: play any seat of any game over standard input and output."""

import argparse
import json
import sys
from functools import partial

from voice_literature.bots.levels import Level
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules import legality
from voice_literature.rules.board import Board
from voice_literature.rules.moves import Asked, Claimed, Event
from voice_literature.rules.notation import parse_view, serialize_move
from voice_literature.rules.ruleset import TABLE_SIZES
from voice_literature.rules.view import View

MAX_LINE_BYTES = 500_000
"""About 100 times the size of a complete deal's view."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "level",
        type=str.lower,
        choices=[level.value for level in Level],
        metavar="LEVEL",
        help=format_phrase("arena.help.level").full,
    )
    parser.add_argument("--seed", type=int, default=0, help=format_phrase("arena.help.bot_seed").full)


def run(arguments: argparse.Namespace) -> int:
    from voice_literature.bots.policy import choose_move

    lines = iter(partial(sys.stdin.buffer.readline, MAX_LINE_BYTES + 1), b"")
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            move = choose_move(_parse_view(line), Level(arguments.level), arguments.seed)
        except PlayerError as cause:
            # The sender blocks on a reply, and exiting is the protocol's only error signal.
            raise PlayerError(format_sentence("arena.bot.bad_line", number=line_number, cause=cause).full) from None
        print(json.dumps(serialize_move(move)), flush=True)
    return 0


def _parse_view(line: bytes) -> View:
    if len(line) > MAX_LINE_BYTES:
        raise _create_input_error("too_long", most=MAX_LINE_BYTES)
    try:
        view = parse_view(json.loads(line))
    except ValueError, RecursionError:
        raise _create_input_error("not_json") from None
    counts, deck = view.initial_board.counts, view.rules.deck.cards
    if (
        len(counts) not in TABLE_SIZES
        or sum(counts) != len(deck)
        or len(view.dealt) != counts[view.seat]
        or not view.dealt.issubset(deck)
    ):
        raise _create_input_error("bad_deal")
    board = view.initial_board
    for number, event in enumerate(view.events, 1):
        if not _is_plausible_event(event, board):
            raise _create_input_error("bad_move", number=number)
        board = board.apply_event(event)
    instant_claim = view.rules.instant_claim and legality.find_claim_in_hand(view.seat, board, view.hand)
    if board.finished or not (instant_claim or board.actor == view.seat):
        raise _create_input_error("not_due")
    return view


def _is_plausible_event(event: Event, board: Board) -> bool:
    """Return whether `event` is legal on `board`, as far as can be checked without the hands."""
    deck = board.rules.deck
    if board.finished:
        return False
    match event:
        case Asked(ask):
            return deck.half_suit_by_card.get(ask.card) in board.remaining_half_suits and not (
                legality.check_asker(ask.by, board) or legality.check_ask_target(ask.by, ask.of, board)
            )
        case Claimed(claim, shown):
            return claim.half_suit in board.remaining_half_suits and (
                set(shown) == set(deck.half_suits[claim.half_suit])
            )
        case _:
            return not legality.check_move(event, board, frozenset())


def _create_input_error(key: str, **details: object) -> PlayerError:
    return PlayerError(format_phrase(f"arena.bot.{key}", **details).full)
