"""Context-sensitive help during a game."""

from voice_literature.nlg.announcements import format_seat_name
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_half_suit
from voice_literature.rules.legality import find_claim_in_hand, legal_asks
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot


def format_game_help(snapshot: SeatSnapshot, next_prompt: Message | None = None) -> Message:
    """Format at most 30 words of help for `snapshot`. `next_prompt` replaces the move help after a deal ends."""
    return join_messages(next_prompt or _format_move_help(snapshot), format_sentence("table.help.more"))


def format_more_game_help(snapshot: SeatSnapshot, *, has_enter_keys: bool) -> Message:
    """Format the other commands. With `has_enter_keys`, add a terminal's one-letter commands."""
    opponent = format_seat_name(snapshot.board.get_team_seats(snapshot.seat + 1)[0], snapshot)
    return join_messages(
        format_sentence("table.help.questions"),
        format_sentence("table.help.topics"),
        format_sentence("table.help.coach") if snapshot.mode is Mode.PRACTICE else None,
        format_sentence("table.help.keys", player=opponent) if has_enter_keys and not snapshot.match_over else None,
        separator="\n",
    )


def _format_move_help(snapshot: SeatSnapshot) -> Message:
    board, seat = snapshot.board, snapshot.seat
    if board.finished:
        return format_sentence("table.afterwards" if snapshot.match_over else "table.next_deal")
    if board.actor != seat:
        return join_messages(
            format_sentence("table.help.listen"),
            format_sentence("table.help.may_claim") if board.can_claim(seat) else None,
            None if snapshot.hand else format_sentence("table.help.skip"),
        )
    if board.pass_targets:
        return format_sentence("table.help.pass", player=format_seat_name(board.pass_targets[-1], snapshot))
    if asks := legal_asks(seat, board, snapshot.hand):
        ask = next((ask for ask in asks if ask.card not in snapshot.hand), asks[0])
        return format_sentence("table.help.ask", player=format_seat_name(ask.of, snapshot), card=format_card(ask.card))
    complete_claim = find_claim_in_hand(seat, board, snapshot.hand)
    half_suit = complete_claim.half_suit if complete_claim else board.remaining_half_suits[0]
    return format_sentence("table.help.claim", half_suit=format_half_suit(half_suit))
