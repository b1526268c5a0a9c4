"""Runs a course's lessons in order, with skip, repeat and resume."""

from collections.abc import Callable
from typing import NamedTuple

from voice_literature.dialogue.manager import DialogueManager, IntentHandler
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_number
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.lessons import basics, strategy
from voice_literature.practice.lessons.tutor import NAMES, LessonTutor
from voice_literature.practice.narration import NAVIGATION_INTENTS, NavigationInterrupt, create_option

TOPICS = ("lesson", "table", "standing", "elsewhere", "settings", "always")
LESSON_OFFSETS = {"previous": -1, "same": 0, "next": 1}


class LessonCourse(NamedTuple):
    number: int
    """Key in the progress database."""
    name: str
    """Name of its message catalog file."""
    lessons: tuple[basics.ScriptedLesson, ...]

    def format_heading(self, index: int) -> Message:
        title = format_phrase(f"{self.name}.{self.lessons[index].name}.title")
        return format_sentence("lessons.heading", number=format_number(index + 1), title=title)


BASICS = LessonCourse(0, "lessons", basics.LESSONS)
STRATEGY = LessonCourse(1, "strategy", strategy.LESSONS)


async def run_course(
    dialogue: DialogueManager,
    start_index: int,
    save_index: Callable[[int], Message | None],
    *,
    resumed: bool = False,
    course: LessonCourse = BASICS,
    on_completed: Callable[[int], Message | None] = lambda index: None,
    intent_handler: IntentHandler | None = None,
) -> Intent | None:
    """Run `course` from lesson `start_index`. Return the navigation intent that ended it, if any.

    `save_index` receives the index of each lesson as it opens, and the lesson count when the course ends.
    `on_completed` receives the index of each finished lesson. Both return any error message.
    """
    indices = range(len(course.lessons))

    async def handle_navigation(intent: Intent) -> bool:
        if intent.kind in (IntentKind.LESSON, *NAVIGATION_INTENTS):
            raise NavigationInterrupt(intent)
        if intent.kind == IntentKind.LESSONS:
            await dialogue.send_notice(join_messages(*map(course.format_heading, indices), separator="\n"))
            return True
        return intent_handler is not None and await intent_handler(intent)

    index = start_index
    message: Message | None = format_sentence("lessons.resumed" if resumed else f"{course.name}.welcome")
    with dialogue.enter_activity(*TOPICS, intent_handler=handle_navigation, names=NAMES):
        dialogue.update_display(options=(create_option("go_on"), create_option("skip_lesson")))
        while index in indices:
            try:
                opening = join_messages(save_index(index), message, course.format_heading(index), separator="\n")
                await _run_lesson(dialogue, course, index, opening)
                index, message = index + 1, on_completed(index)
            except NavigationInterrupt as interrupt:
                request, message = interrupt.intent, None
                if request.kind in NAVIGATION_INTENTS:
                    return request
                index = (
                    request.number - 1 if request.number else max(0, index + LESSON_OFFSETS[request.value or "same"])
                )
    await dialogue.send_message(
        join_messages(save_index(len(indices)), message, format_sentence(f"{course.name}.done"))
    )
    return None


async def _run_lesson(dialogue: DialogueManager, course: LessonCourse, index: int, opening: Message) -> None:
    lesson = course.lessons[index]
    tutor = LessonTutor(dialogue, lesson.name, lesson.create_deal(), course.name)
    with dialogue.enter_subdialogue(intent_handler=tutor.handle_query), dialogue.use_display(snapshot=tutor.snapshot):
        await tutor.announce_message(opening)
        await lesson.script(tutor)
