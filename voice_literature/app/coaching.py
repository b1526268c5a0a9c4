"""Create the coach for a local or remote game, and record finished games in the progress store."""

from collections.abc import Callable

from voice_literature.app.context import AppContext
from voice_literature.app.progress import build_progress_report
from voice_literature.app.review import review_match
from voice_literature.bots.levels import Level
from voice_literature.game.hooks import GameCoach
from voice_literature.game.side_swap import REPLAYED_KEY
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.coach.seat_coach import SeatCoach
from voice_literature.practice.daily.challenge import format_share_line, get_challenge_date
from voice_literature.practice.progress.commands import handle_progress_intent
from voice_literature.practice.progress.history import FRIENDS, ChallengeResult, GameOutcome, GameResult
from voice_literature.practice.review.decisions import count_known_cards
from voice_literature.practice.review.key_moves import extract_mistake_puzzles
from voice_literature.practice.review.move_costs import compute_accuracy, rate_moves
from voice_literature.rules.match import Match
from voice_literature.rules.moves import get_move
from voice_literature.rules.record import compute_game_id
from voice_literature.rules.ruleset import Mode
from voice_literature.storage.progress import ProgressStore

MAX_GRADED_DEALS = 5
"""Only a match's last deals are graded, to limit the delay at the end of a long match."""
MIN_GRADED_MOVES = 5
"""No accuracy is stored for a game in which the player made fewer moves."""
_OUTCOMES: dict[int | None, GameOutcome] = {0: "won", 1: "lost", None: "drawn"}


def create_coach(app: AppContext, get_finished_match: Callable[[], Match | None]) -> GameCoach:
    """Create the player's coach. `get_finished_match` returns the finished deals, with the player in seat 0."""

    async def handle_intent(intent: Intent) -> bool:
        if intent.kind == IntentKind.PROGRESS:
            await app.dialogue.send_message(build_progress_report())
            return True
        if intent.kind != IntentKind.REVIEW:
            return await handle_progress_intent(app.dialogue, ProgressStore(), intent)
        match = get_finished_match()
        if match is None or not any(deal.finished for deal in match.deals):
            await app.dialogue.send_message(format_sentence("review.none"))
        elif exit_intent := await review_match(app, match):
            app.dialogue.push_intent(exit_intent)
        else:
            await app.dialogue.send_message(format_sentence("review.closed"))
        return True

    return SeatCoach(app.dialogue, handle_intent)


def record_finished_game(match: Match) -> Message | None:
    """Record the result of `match`, and its mistakes for practice. Idempotent.

    Return any save error, and the shareable result line of a daily challenge.
    """
    store, deals = ProgressStore(), match.deals[-MAX_GRADED_DEALS:]
    rated_deals = [rate_moves(deal) for deal in deals]
    level = match.metadata.get("opponents")
    known_card_counts = [count_known_cards(deal) for deal in deals]
    move_count = sum(get_move(event).by == 0 for deal in deals for event in deal.events)
    is_unaided = match.mode is Mode.CLASSIC and not match.metadata.get(REPLAYED_KEY)
    result = GameResult(
        store.get_today().isoformat(),
        str(level) if level in tuple(Level) else FRIENDS,
        _OUTCOMES[match.winner],
        known_card_count=sum(known_count for known_count, _ in known_card_counts),
        taken_card_count=sum(taken_count for _, taken_count in known_card_counts),
        accuracy=compute_accuracy(move for moves in rated_deals for move in moves),
        counts_for_best=is_unaided and match.deal.board.resigned is None,
    )
    if move_count < MIN_GRADED_MOVES:
        result = result._replace(accuracy=None)
    save_error = store.record_game(
        compute_game_id(match), result, extract_mistake_puzzles(rated_deals[-1], match.names)
    )
    if (day := get_challenge_date(match)) is None:
        return save_error
    challenge = ChallengeResult(day, None, result.outcome, *match.score, result.accuracy)
    save_error = store.record_daily_deal(challenge) or save_error
    return join_messages(save_error, format_share_line(challenge if store.is_failing else store.read_challenge(day)))
