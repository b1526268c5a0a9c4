"""Runs lessons with scripted answers."""

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from voice_literature.practice.lessons.course import BASICS, run_course

ANSWERS = (
    ["high hearts", "low spades"],
    ["my hand", "my spades", "jack of spades", "what am I missing in low hearts"],
    ["Jane, nine of spades", "Priya, six of hearts"],
    ["yes", "no", "no", "Hannah, seven of clubs"],
    ["last question", "how many cards does Jane have", "whose turn"],
    [
        *("claim low hearts", "Victor has the four", "Thomas has the rest", "yes"),
        *("claim high spades", "Thomas has both", "yes"),
    ],
    ["claim high clubs", "pass to Victor"],
)
ALL_BASIC_ANSWERS = [words for lesson in ANSWERS for words in lesson]
STRATEGY_ANSWERS = (
    ["yes", "Hannah, six of hearts"],
    ["Hannah, ace of diamonds"],
    ["Jane", "Priya, seven of hearts"],
    ["Jane, three of clubs"],
    ["Jane, king of spades", "claim high spades", "Victor has the king", "Thomas has the ace", "yes"],
    ["card counts", "Priya, seven of diamonds"],
    ["Jane, nine of spades", "Hannah, jack of spades"],
)
ALL_STRATEGY_ANSWERS = [words for lesson in STRATEGY_ANSWERS for words in lesson]


def run_scripted_course(script=(), lesson=1, *, ui=None, course=BASICS, **options):
    """Run `course` and return the interface, with each stored lesson index in `saved_indices`."""
    ui = ui or ScriptedInterface(script, **options)
    ui.saved_indices = []
    ui.exit_intent = run_until_exit(run_course(create_dialogue(ui), lesson - 1, ui.saved_indices.append, course=course))
    return ui
