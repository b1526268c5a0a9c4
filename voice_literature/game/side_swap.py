"""Replay a deal with the teams' cards exchanged, and compare the two results."""

from typing import Any

from voice_literature.nlg.announcements import format_points
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.rules.deal import Deal
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Seat

SWAPPED = "swapped"
"""The `Intent.value` of a `SAME_DEAL` intent that exchanges the teams' cards."""
REPLAYED_KEY = "replayed"
"""The `Match.metadata` key that marks a deal whose cards the player has seen."""
FIRST_RESULT_KEY = "first_result"
"""The `Match.metadata` key for the result of the deal that the match's first deal replays with sides swapped."""


def repeat_deal(deal: Deal, *, swap_sides: bool) -> Deal:
    """Return `deal` unplayed. With `swap_sides`, each seat gets the next seat's hand, and its first turn."""
    offset, board = int(swap_sides), deal.initial_board
    hands = deal.dealt[offset:] + deal.dealt[:offset]
    return Deal(board.rules, hands, (board.turn - offset) % len(hands))


def mark_repeated_deal(match: Match, earlier_deal: Deal) -> None:
    """Set the metadata of `match` if it opens with the cards of `earlier_deal`, swapped or not."""
    is_swapped = match.deals[0].dealt == repeat_deal(earlier_deal, swap_sides=True).dealt
    if is_swapped or match.deals[0].dealt == earlier_deal.dealt:
        match.metadata[REPLAYED_KEY] = True
    if is_swapped:
        board = earlier_deal.board
        match.metadata[FIRST_RESULT_KEY] = {"score": list(board.score), "resigned": board.resigned is not None}


def get_replay_metadata(match: Match, seat: Seat = 0) -> dict[str, Any]:
    """Return the valid metadata of `mark_repeated_deal`, with the score of `seat`'s team first."""
    notes: dict[str, Any] = {REPLAYED_KEY: True} if match.metadata.get(REPLAYED_KEY) else {}
    match match.metadata.get(FIRST_RESULT_KEY):
        case {"score": [int(even), int(odd)], "resigned": bool(resigned)} if 0 <= even < 100 and 0 <= odd < 100:
            notes[FIRST_RESULT_KEY] = {"score": [odd, even] if seat % 2 else [even, odd], "resigned": resigned}
    return notes


def compare_results(match: Match) -> Message | None:
    """Compare seat 0's results in the two plays of a swapped deal. Return None for any other match."""
    match match.metadata.get(FIRST_RESULT_KEY):
        case {"score": [int(first_ours), int(first_theirs)], "resigned": was_resigned}:
            board = match.deals[0].board
        case _:
            return None
    ours, theirs = first_ours + board.score[0], first_theirs + board.score[1]
    outcome = "won" if ours > theirs else "lost" if ours < theirs else "drawn"
    if was_resigned or board.resigned is not None:
        outcome = "resigned"
    return join_messages(
        _format_score("first", first_ours, first_theirs),
        _format_score("second", *board.score),
        _format_score(outcome, ours, theirs),
    )


def _format_score(key: str, ours: int, theirs: int) -> Message:
    return format_sentence(f"summary.swap.{key}", ours=format_points(ours), theirs=format_points(theirs))
