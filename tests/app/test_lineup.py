"""Bot selection through typed commands."""

import json

import pytest

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.cli_runner import run_cli
from tests.support.matches import JANE, YOU, make_match, to_card
from voice_literature.app.lineup import LineupDialogue
from voice_literature.app.match_factory import create_match
from voice_literature.bots.levels import Level
from voice_literature.game.introductions import format_introduction
from voice_literature.game.lineup import Lineup, get_bot_level, store_team_levels
from voice_literature.game.runner import GameRunner
from voice_literature.menus.main_menu import MENU_TOPICS
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Context
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.moves import Ask
from voice_literature.storage.records import read_record

BEGINNER, CASUAL, STRONG, EXPERT = Level


def run_commands(*lines, match=None):
    """Return the last reply to `lines` and the settings, in `match` or else in the menu."""
    ui = ScriptedInterface()
    dialogue = create_dialogue(ui)
    if runner := match and GameRunner(match, lambda: None):
        runner.attach_client(YOU)
    lineup_dialogue = LineupDialogue(dialogue, runner)

    async def run_dialogue():
        for line in lines:
            context = Context(LOCAL_TABLE_TOPICS, match.names) if match else Context(MENU_TOPICS)
            await lineup_dialogue.handle_intent(understand_typed(line, context).intent)

    run_until_exit(run_dialogue())
    return " ".join(ui.delivered_texts[-1:]), dialogue.settings


def get_bot_levels(match):
    return [get_bot_level(match, seat) for seat in range(1, len(match.names))]


@pytest.mark.parametrize("match", [None, make_match({})], ids=["menu", "table"])
@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("who sits where", "from your left: Jane, Victor, Priya, Thomas and Hannah."),
        ("where does Priya sit", "Priya is in seat three, against you."),
        ("how good are the bots", "Jane, Priya and Hannah are beginners. Victor and Thomas are"),
        ("what level is Priya", "beginner. Priya claims carefully and forgets the low cards."),
        ("tell me about Sophia", "Sophia is an expert."),
        ("list the bots", "Lucy and George are beginners."),
    ],
)
def test_a_question_about_the_players_has_one_answer_everywhere(match, line, answer):
    assert answer in run_commands(line, match=match)[0]


@pytest.mark.parametrize(
    ("opponents", "expected"),
    [
        (BEGINNER, "Your partners are strong players, and your opponents are beginners."),
        (STRONG, "The bots are all strong players."),
    ],
)
def test_the_opening_says_how_good_the_bots_are(opponents, expected):
    store_team_levels(match := make_match({}), opponents, STRONG)
    assert format_introduction(Lineup.from_match(match)).full.endswith(expected)


def test_an_individual_bot_level_applies_immediately_and_in_the_next_game():
    answer, settings = run_commands("make Jane an expert", match=(match := make_match({})))
    assert answer == "Jane is an expert."
    expected = [EXPERT, STRONG, BEGINNER, STRONG, BEGINNER]
    assert get_bot_levels(match) == get_bot_levels(create_match(settings)) == expected


@pytest.mark.parametrize(
    ("line", "opponents"),
    [
        ("make the bots harder", EXPERT),
        ("the bots are too easy", EXPERT),
        ("my opponents are too good", CASUAL),
        ("opponents beginner", BEGINNER),
        ("make everyone a beginner", BEGINNER),
    ],
)
def test_a_team_level_change_starts_from_the_match_level_not_the_settings(line, opponents):
    store_team_levels(match := make_match({}), STRONG, STRONG)
    run_commands(line, match=match)
    assert get_bot_levels(match)[::2] == [opponents] * 3


def test_a_shuffle_before_the_first_move_gives_new_teammates_and_leaves_the_hand():
    match = make_match({})
    names, hand = match.names, match.deal.hands[YOU]
    run_commands("make Jane an expert", "shuffle the teams", match=match)
    assert sorted(match.names) == sorted(names) and set(match.names[::2]) != set(names[::2])
    assert (match.names[0], match.deal.hands[YOU]) == ("You", hand)
    assert get_bot_level(match, match.names.index("Jane")) is EXPERT


def test_after_the_first_move_the_seats_change_only_with_the_next_game():
    match = make_match({YOU: "2H", JANE: "3H"})
    match.deal.play(Ask(YOU, to_card("3H"), JANE))
    names = match.names
    answer, settings = run_commands("I want Jane on my team", match=match)
    assert answer.startswith("The seats change with the next game.")
    assert match.names == names
    assert "Jane" in create_match(settings).names[::2]


def test_a_newly_seated_bot_has_its_default_level():
    match = create_match(run_commands("play against Sophia", "play with Oliver")[1])
    assert match.names[1:3] == ("Sophia", "Oliver")
    assert get_bot_levels(match)[:2] == [EXPERT, CASUAL]


def test_flags_set_house_rules_and_an_individual_bot_level_for_one_game(tmp_path):
    rules = {"deck": "no-twos", "wrong_claim_cost": "turn"}
    switches = ("early_finish", "claimer_holds", "hidden_counts")
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in rules.items()]
    flags += [f"--{key.replace('_', '-')}" for key in switches]
    game = tmp_path / "game.json"
    run_cli(tmp_path, "play", "--text", "--game", game, *flags, "--bot-levels", "jane=expert")
    written = json.loads(game.read_text(encoding="utf-8"))["rules"]
    assert written.items() >= (rules | dict.fromkeys(switches, True)).items()
    assert get_bot_level(read_record(game), JANE) is EXPERT
