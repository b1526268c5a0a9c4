"""A three-sentence summary of a finished deal for one player."""

from itertools import accumulate, groupby

from voice_literature.nlg.announcements import format_seat_name, get_standing
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_half_suit, format_number
from voice_literature.rules.board import Board
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Asked, Claimed
from voice_literature.rules.view import SeatSnapshot


def summarize_deal(deal: Deal, snapshot: SeatSnapshot) -> Message | None:
    """Return the summary, or None while `deal` is unfinished, since it reveals earlier moves."""
    if not deal.finished:
        return None
    asks = [event for event in deal.events if isinstance(event, Asked) and event.ask.by == snapshot.seat]
    claims = [event for event in deal.events if isinstance(event, Claimed) and event.claim.by == snapshot.seat]
    return join_messages(_summarize_asks(asks), _summarize_claims(claims), _describe_deciding_claim(deal, snapshot))


def count_longest_streak(asks: list[Asked]) -> int:
    """Return the maximum number of consecutive hits in `asks`."""
    return max((len(list(run)) for hit, run in groupby(a.hit for a in asks) if hit), default=0)


def _summarize_asks(asks: list[Asked]) -> Message:
    hits = sum(asked.hit for asked in asks)
    if len(asks) < 2:
        return format_sentence(f"summary.asks.{'hit' if hits else 'miss' if asks else 'none'}")
    return format_sentence(
        "summary.asks.some" if hits else "summary.asks.no_hit",
        hits=format_number(hits),
        asks=format_number(len(asks)),
        run=format_number(count_longest_streak(asks)),
    )


def _summarize_claims(claims: list[Claimed]) -> Message:
    correct_count = sum(claimed.right for claimed in claims)
    if len(claims) < 2:
        return format_sentence(f"summary.claims.{'right' if correct_count else 'wrong' if claims else 'none'}")
    form = "all_right" if correct_count == len(claims) else "some" if correct_count else "all_wrong"
    return format_sentence(
        f"summary.claims.{form}", claims=format_number(len(claims)), right=format_number(correct_count)
    )


def _describe_deciding_claim(deal: Deal, snapshot: SeatSnapshot) -> Message | None:
    """Describe the last claim that changed which team was ahead, if there is one."""
    boards = accumulate(deal.events, Board.apply_event, initial=deal.initial_board)
    standings = [get_standing(board.score, snapshot) for board in boards]
    changes = (
        event
        for event, before, after in zip(deal.events, standings, standings[1:], strict=False)
        if before != after and isinstance(event, Claimed)
    )
    if deal.board.resigned is not None or not (claims := list(changes)):
        return None
    claim = claims[-1].claim
    description = format_phrase(
        "summary.turn.right" if claims[-1].right else "summary.turn.wrong",
        player=format_seat_name(claim.by, snapshot),
        half_suit=format_half_suit(claim.half_suit),
    )
    return format_sentence(f"summary.turn.{standings[-1]}", claim=description)
