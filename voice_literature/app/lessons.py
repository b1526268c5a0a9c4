"""Run a course from the requested or the saved lesson."""

from functools import partial

from voice_literature.app.context import AppContext
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intents import Intent
from voice_literature.practice.lessons.course import BASICS, STRATEGY, LessonCourse, run_course
from voice_literature.practice.progress.commands import handle_progress_intent
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_database import ProgressError


async def run_basics_course(app: AppContext, intent: Intent) -> Intent | None:
    if intent.value == "list":
        headings = map(BASICS.format_heading, range(len(BASICS.lessons)))
        await app.dialogue.send_message(join_messages(*headings, separator="\n"))
        return None
    return await _run_course(app, BASICS, intent.number)


async def run_strategy_course(app: AppContext, intent: Intent) -> Intent | None:
    return await _run_course(app, STRATEGY, intent.number)


async def _run_course(app: AppContext, course: LessonCourse, lesson_number: int | None) -> Intent | None:
    store = ProgressStore()

    def save_lesson_index(index: int) -> Message | None:
        if index >= len(course.lessons):
            app.exit_notice = None
            return store.rewind_course(course.number)
        save_error = store.record_lesson(index, course.number)
        app.exit_notice = format_sentence("lessons.kept") if index and not store.is_failing else None
        return save_error

    try:
        start_index = lesson_number - 1 if lesson_number else store.read_next_lesson(course.number)
    except ProgressError:
        start_index = 0  # The first `save_lesson_index` reports the error.
    is_resumed = start_index > 0 and not lesson_number
    return await run_course(
        app.dialogue,
        start_index,
        save_lesson_index,
        resumed=is_resumed,
        course=course,
        on_completed=partial(store.record_completed_lesson, course=course.number),
        intent_handler=partial(handle_progress_intent, app.dialogue, store),
    )
