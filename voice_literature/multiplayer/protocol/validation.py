"""Check a well-formed message against the rules and what one seat knows. Failures raise `PlayerError`."""

from voice_literature.multiplayer.lobby.presence import SeatPresence
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.multiplayer.protocol.messages import require_valid
from voice_literature.rules.board import Board
from voice_literature.rules.legality import (
    check_ask_target,
    check_asker,
    check_claim_holders,
    check_half_suit_in_play,
    check_move,
)
from voice_literature.rules.moves import Asked, Claimed, Event, Hand, Seat, apply_event_to_hand
from voice_literature.rules.names import validate_name, validate_names
from voice_literature.rules.notation import get_event_seats
from voice_literature.rules.ruleset import STANDARD, TABLE_SIZES
from voice_literature.rules.view import SeatSnapshot


def validate_roster(roster: Roster) -> None:
    occupants, seats = roster.occupants, range(len(roster.occupants))
    require_valid(len(seats) in TABLE_SIZES and len(roster.seat_levels) == len(seats), "occupants")
    require_valid(validate_names(roster.names) == roster.names, "names")
    require_valid(all(validate_name(applicant.name) == applicant.name for applicant in roster.applicants), "applicants")
    require_valid(
        all((occupant.person_id is None) == (occupant.presence is SeatPresence.BOT) for occupant in occupants),
        "person_id",
    )
    require_valid({roster.seat, roster.host_seat} <= {*seats} - {*roster.filter_seats(SeatPresence.BOT)}, "seat")
    require_valid(roster.announcer_seat in (None, *seats), "announcer_seat")
    STANDARD.apply_changes(roster.rules.to_json())


def validate_and_apply(event: Event, board: Board, hand: Hand, seat: Seat) -> tuple[Board, Hand]:
    require_valid(_is_event_possible(event, board, hand, seat), "event")
    board, hand = board.apply_event(event), apply_event_to_hand(hand, seat, event)
    validate_position(board, hand, seat)
    return board, hand


def validate_transition(event: Event, before: SeatSnapshot, after: SeatSnapshot) -> None:
    """Validate `event` under hidden counts, where the next position cannot be computed."""
    require_valid(_is_event_possible(event, before.board, before.hand, before.seat), "event")
    require_valid(after.hand == apply_event_to_hand(before.hand, before.seat, event), "hand")
    require_valid(after.board.won == before.board.apply_event(event).won, "won")


def validate_position(board: Board, hand: Hand, seat: Seat) -> None:
    deck, remaining = board.rules.deck, board.remaining_half_suits
    in_play = {card for half_suit in remaining for card in deck.half_suits[half_suit]}
    require_valid(len(remaining) + len(board.won) == len(deck.half_suits), "won")
    require_valid(min(board.counts) >= 0 and sum(board.counts) == len(in_play), "counts")
    require_valid(hand <= in_play and len(hand) == board.counts[seat], "hand")
    if board.chooser is not None:
        both_teams_play = any(board.counts[::2]) and any(board.counts[1::2])
        require_valid(board.chooser in board.seats and both_teams_play, "chooser")


def _is_event_possible(event: Event, board: Board, hand: Hand, seat: Seat) -> bool:
    if not get_event_seats(event).issubset(board.seats):
        return False
    match event:
        case Asked(ask, hit):
            return (
                not check_asker(ask.by, board)
                and not check_ask_target(ask.by, ask.of, board)
                and board.rules.deck.half_suit_by_card.get(ask.card) in board.remaining_half_suits
                and not (ask.by == seat and check_move(ask, board, hand))
                and (hit == (ask.of == seat) if ask.card in hand else not (hit and ask.of == seat))
            )
        case Claimed(claim, shown):
            return (
                not check_half_suit_in_play(claim.half_suit, board)
                and not check_claim_holders(claim, board)
                and shown.keys() == claim.holders.keys()
            )
        case _:
            return not check_move(event, board, hand)
