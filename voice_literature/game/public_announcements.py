"""Announcements for a whole room. They name every player and team, and read only public state."""

from dataclasses import replace

from voice_literature.nlg.announcements import format_card_holders, format_points, format_question
from voice_literature.nlg.messages import Message, SoundCue, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_half_suit
from voice_literature.rules.moves import Asked, Claimed, Event, get_move
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot

_NO_SEAT = -1


def format_public_event(event: Event, snapshot: SeatSnapshot) -> Message:
    """Format `event` and whose turn follows. `snapshot` is the state after the event."""
    names, observer = snapshot.names, replace(snapshot, seat=_NO_SEAT, hand=frozenset())
    match event:
        case Asked(ask, hit):
            message = format_question(event, observer).attach_cue(SoundCue.HIT if hit else SoundCue.MISS)
            message = replace(message, clears_screen=snapshot.mode is Mode.CLASSIC)
            count = snapshot.board.counts[ask.of]
            if hit and (count == 0 or (count == 1 and snapshot.rules.announce_last_card)):
                key = "last_card" if count else "out"
                message = join_messages(message, format_sentence(f"friends.public.{key}", player=names[ask.of]))
        case Claimed(claim, shown):
            message = join_messages(
                format_sentence(
                    f"friends.public.claim_{'right' if event.right else 'wrong'}",
                    player=names[claim.by],
                    half_suit=format_half_suit(claim.half_suit),
                ),
                format_card_holders(shown, claim.half_suit, observer),
                None if snapshot.board.finished else _format_score(snapshot),
                format_public_state(snapshot),
            )
        case _:
            message = format_sentence("friends.public.pass", player=names[event.by], target=names[event.to])
    return replace(message, is_public=True, speaker=names[get_move(event).by], seat_position=(0, len(names)))


def format_public_state(snapshot: SeatSnapshot) -> Message:
    """Format whose turn it is, or the result of a finished deal."""
    board, names = snapshot.board, snapshot.names
    if not board.finished:
        return replace(format_sentence("friends.public.turn", player=names[board.actor]), is_public=True)
    resignation = (
        None if board.resigned is None else format_sentence("friends.public.resigned", player=names[board.resigned])
    )
    ending = format_sentence(f"friends.public.{'game_over' if snapshot.match_over else 'deal_over'}")
    return replace(join_messages(resignation, ending, _format_score(snapshot)), is_public=True)


def _format_score(snapshot: SeatSnapshot) -> Message:
    """Name each team after its first seat."""
    first, second = (
        format_phrase("friends.public.team_points", player=snapshot.names[team], points=format_points(points))
        for team, points in enumerate(snapshot.total)
    )
    return format_sentence("friends.public.score", first=first, second=second)
