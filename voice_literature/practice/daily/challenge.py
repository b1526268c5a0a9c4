"""The daily challenge: a puzzle and a deal, both determined by the date alone."""

from dataclasses import replace
from datetime import date
from functools import partial
from random import Random
from typing import Protocol

from voice_literature.bots.levels import Level
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.game.lineup import store_team_levels
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.ask_sequences import PLAYER_COUNT
from voice_literature.practice.drills.session import PracticeSession
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import ACCURACY_VERSION, ChallengeResult, ProgressRepository
from voice_literature.practice.puzzles.puzzle_catalog import get_daily_puzzle
from voice_literature.practice.puzzles.rounds import PuzzleRounds
from voice_literature.rules.match import Match
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import STANDARD, Mode

CHALLENGE_KEY = "challenge"
"""Key in `Match.metadata` that holds the challenge's ISO date."""


def create_daily_match(day: date) -> Match:
    """Create the match for `day`. Cards, rules and bot levels ignore the player's settings."""
    match = Match.begin(STANDARD, Mode.CLASSIC, assign_seat_names(PLAYER_COUNT), _derive_seed(day))
    store_team_levels(match, Level.CASUAL, Level.CASUAL)
    match.metadata[CHALLENGE_KEY] = day.isoformat()
    return match


def get_challenge_date(match: Match) -> str | None:
    """Return the ISO date if `match` is that date's challenge deal, else None."""
    try:
        day = date.fromisoformat(str(match.metadata.get(CHALLENGE_KEY)))
    except ValueError:
        return None
    return day.isoformat() if match.seed == _derive_seed(day) and len(match.deals) == 1 else None


def format_share_line(challenge: ChallengeResult) -> Message:
    """Format a spoiler-free result line that is identical in every message style."""
    parts = []
    if (playback_count := challenge.playbacks_to_solve) is not None:
        result_key = ("missed", "solved", "again")[min(playback_count, 2)]
        parts.append(format_phrase(f"puzzles.challenge.puzzle.{result_key}", count=playback_count))
    if challenge.outcome:
        score = {"ours": challenge.ours, "theirs": challenge.theirs}
        has_resigned = challenge.outcome == "lost" and challenge.ours >= challenge.theirs
        outcome = "resigned" if has_resigned else challenge.outcome
        result = format_phrase(f"puzzles.challenge.deal.{outcome}", **score)
        if challenge.deal_attempts > 1:
            result = format_phrase("puzzles.challenge.retried", result=result, count=challenge.deal_attempts)
        parts.append(result)
    if challenge.accuracy is not None and challenge.accuracy_version == ACCURACY_VERSION:
        parts.append(format_phrase("puzzles.challenge.accuracy", percent=challenge.accuracy))
    if not parts:
        return format_sentence("puzzles.challenge.untried")
    message = format_sentence("puzzles.challenge.share", day=challenge.day, parts=join_messages(*parts, separator=", "))
    return replace(message, also_printed=True)


class ChallengeStore(ProgressRepository, Protocol):
    def record_daily_playback(self, day: str) -> Message | None: ...

    def record_daily_puzzle(self, day: str, playbacks_to_solve: int) -> Message | None: ...


class DailyPuzzle(PracticeSession):
    """Single-puzzle session. The playbacks already stored in `challenge` count towards its result."""

    END_MESSAGE_KEY = "puzzles.challenge.over"

    def __init__(
        self,
        dialogue: DialogueManager,
        store: ChallengeStore,
        names: tuple[str, ...],
        challenge: ChallengeResult,
    ) -> None:
        super().__init__(dialogue, store)
        self.playback_count: int | None = None
        self._rounds = PuzzleRounds(self, store, names, Random())
        self._puzzle = get_daily_puzzle(date.fromisoformat(challenge.day))
        self._challenge_store, self._challenge = store, challenge
        self._is_presented = False

    async def run(self) -> Intent | None:
        opening = format_sentence("puzzles.challenge.opening")
        return await self.run_rounds(opening, status_messages.format_streak(self.initial_progress))

    def _has_next_round(self) -> bool:
        return not self._is_presented

    def _format_remaining(self) -> Message:
        return format_sentence("drill.last_question")

    def _format_result(self) -> Message | None:
        return None

    async def _run_round(self) -> None:
        self._is_presented = True
        store, day, earlier_count = self._challenge_store, self._challenge.day, self._challenge.puzzle_playbacks
        heading = format_sentence("puzzles.challenge.heard_before" if earlier_count else "puzzles.challenge.heading")
        attempt = await self._rounds.run_attempt(self._puzzle, heading, partial(store.record_daily_playback, day))
        attempt = attempt._replace(playback_count=earlier_count + max(1, attempt.playback_count))
        self.playback_count = attempt.playback_count if attempt.solved else 0
        remark = join_messages(
            store.record_daily_puzzle(day, self.playback_count), self._rounds.update_rating(self._puzzle, attempt)
        )
        await self._rounds.send_feedback(attempt, remark)


def _derive_seed(day: date) -> int:
    return int(f"{day:%Y%m%d}")
