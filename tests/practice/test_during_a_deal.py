"""No practice feature reveals an older question during a deal."""

import re
from types import SimpleNamespace

import pytest

from scripts.simulation.review_checker import play_bot_deal
from tests.support.matches import iter_random_match, run_game_script
from voice_literature.app.coaching import create_coach, record_finished_game
from voice_literature.nlg.names import format_card
from voice_literature.rules.ruleset import STANDARD, Mode

PRACTICE_COMMANDS = (
    *("review", "what should I have done", "why", "more", "let me try", "next moment", "moments"),
    *("hint", "why", "tell me more", "how could I have known", "from the start", "accuracy"),
    *("today's practice", "puzzles", "daily challenge", "survival", "I forgot", "how did I do"),
    *("how am I doing", "what is my streak", "best score", "what level am I"),
)
ASK_PATTERN = re.compile(r"\b(asks?|asked) \w+ for the|said no to|took (the|it)\b|At move|Move \d")


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("deal", [0, 1])
def test_no_practice_command_reveals_the_ask_history(progress_file, mode, deal):
    record_finished_game(play_bot_deal(2))
    match = next(
        match
        for match, _ in iter_random_match(STANDARD.apply_changes({"target_score": 20}), 6, 1, mode)
        if len(match.deals) > deal and len(match.deal.events) > 25 and match.deal.board.actor == 0
    )

    def build_coach(dialogue):
        return create_coach(SimpleNamespace(dialogue=dialogue), lambda: match)

    ui = run_game_script(match, PRACTICE_COMMANDS, alone=True, coach=build_coach)
    opening, *answers = ui.delivered_texts
    last = format_card(match.deal.last_question.ask.card).full
    assert not ui.script and ASK_PATTERN.search(opening) and last in opening
    assert answers[0].endswith("waits until the deal is over.")
    assert [text for text in answers if ASK_PATTERN.search(text) and last not in text] == []
