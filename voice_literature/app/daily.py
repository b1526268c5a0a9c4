"""Today's practice and the daily challenge."""

from datetime import date
from random import Random

from voice_literature.app.context import AppContext
from voice_literature.app.drills import create_question_generator, get_puzzle_seat_names, run_practice_session
from voice_literature.app.local_game import LocalGame, finalize_game
from voice_literature.dialogue.prompts import prompt_yes_no, send_cancellation
from voice_literature.game.side_swap import REPLAYED_KEY
from voice_literature.nlg.messages import format_sentence, join_messages
from voice_literature.nlu.intents import Intent
from voice_literature.practice.daily.challenge import DailyPuzzle, create_daily_match, format_share_line
from voice_literature.practice.daily.daily_practice import DailyPractice
from voice_literature.practice.progress.history import ChallengeResult
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_database import ProgressError
from voice_literature.storage.saved_games import SavedGame, get_games_directory


async def run_daily_practice(app: AppContext, intent: Intent) -> Intent | None:
    store, random = ProgressStore(), Random()
    generator = create_question_generator(app, random)
    practice = DailyPractice(app.dialogue, generator, store, get_puzzle_seat_names(app), random)
    return await run_practice_session(app, practice, practice.run_plan())


async def run_daily_challenge(app: AppContext, intent: Intent) -> Intent | None:
    """Run the puzzle, then the deal. Each counts once, and can be resumed on the same day."""
    dialogue, store = app.dialogue, ProgressStore()
    day = store.get_today()
    if intent.value == "share":
        await dialogue.send_message(format_share_line(store.read_challenge(day.isoformat())))
        return None
    challenge = _load_challenge(store, day)
    if challenge.playbacks_to_solve is None:
        puzzle = DailyPuzzle(dialogue, store, get_puzzle_seat_names(app), challenge)
        if (next_intent := await run_practice_session(app, puzzle, puzzle.run())) or puzzle.has_exited_early:
            return next_intent
        challenge = challenge._replace(playbacks_to_solve=puzzle.playback_count)
    elif challenge.outcome:
        await dialogue.send_message(format_sentence("puzzles.challenge.done"))
    if challenge.outcome:
        await dialogue.send_message(format_share_line(challenge))
        return None
    return await _play_challenge_deal(app, store, day, challenge)


def _load_challenge(store: ProgressStore, day: date) -> ChallengeResult:
    try:
        return store.read_challenge(day.isoformat())
    except ProgressError:
        return ChallengeResult(day.isoformat())  # The first write reports the error.


async def _play_challenge_deal(
    app: AppContext, store: ProgressStore, day: date, challenge: ChallengeResult
) -> Intent | None:
    dialogue, saved_game = app.dialogue, SavedGame(get_games_directory() / f"challenge-{day}.json")
    question = format_sentence(f"puzzles.challenge.{'resume' if saved_game.exists else 'play'}")
    is_restart = challenge.deal_attempts > 0 and not saved_game.exists
    if is_restart:
        question = join_messages(format_sentence("puzzles.challenge.restarted"), question)
    with dialogue.enter_activity():
        if not await prompt_yes_no(dialogue, question):
            if challenge.playbacks_to_solve is not None and not dialogue.has_pending_input:
                await dialogue.send_message(format_share_line(challenge))
            await send_cancellation(dialogue, format_sentence("puzzles.challenge.later"))
            return None
    with saved_game:
        match = saved_game.load() if saved_game.exists else create_daily_match(day)
        if is_restart:
            match.metadata[REPLAYED_KEY] = True
        # A deal saved by an earlier release has no recorded start.
        is_uncounted = not (saved_game.exists and challenge.deal_attempts)
        if is_uncounted and (save_error := store.record_daily_deal_start(challenge.day)):
            await dialogue.send_message(save_error)
        if not match.finished:
            return await LocalGame(app, match, saved_game).play()
        if summary := finalize_game(match, saved_game):
            await dialogue.send_message(summary)
        return None
