from collections import Counter
from statistics import fmean

import pytest

from scripts.simulation.drill_driver import create_memory_player, run_scripted_drill
from scripts.simulation.drill_solver import OBSERVED_NAMES, is_ask
from scripts.simulation.scripted_ui import BargeInStep, GapStep, ScriptedInterface
from voice_literature.dialogue.user_interface import WAIT_FOREVER
from voice_literature.nlu.intents import Decision, Hearing, Intent
from voice_literature.practice.drills.difficulty import DrillDifficulty, DrillKind, DrillScheduler, SkillEstimate

answer_correctly = create_memory_player()
SILENCE = object()


def answer_wrong_name(ui):
    return next(name for name in OBSERVED_NAMES if name not in answer_correctly(ui))


def create_scheduler(kind, level=3.0):
    return DrillScheduler({kind: SkillEstimate(level)}, kind)


class TimeoutInterface(ScriptedInterface):
    """A `SILENCE` step makes the answer wait time out, then advances the clock ten minutes."""

    async def receive_input(self, context, wait=WAIT_FOREVER):
        if wait.is_required and self.script and self.script[0] is SILENCE:
            self.script.popleft()
            self.now += wait.timeout_seconds + 600
            return None
        return await super().receive_input(context, wait)


def test_every_right_answer_of_every_kind_is_accepted():
    ui = run_scripted_drill(player=answer_correctly, questions=40)
    assert [result.right for result in ui.saved_results] == [True] * 40
    assert {result.kind for result in ui.saved_results} == set(DrillKind)


def test_players_who_remember_3_6_and_12_asks_settle_at_clearly_different_levels():
    levels = []
    for memory in (3, 6, 12):
        settled = run_scripted_drill(player=create_memory_player(memory), questions=200).saved_results[70:]
        assert 0.72 < fmean(result.right for result in settled) < 0.9
        levels.append(fmean(result.ask_count for result in settled))
    assert 1.4 * levels[0] < levels[1] and 1.4 * levels[1] < levels[2], levels


def test_harder_means_more_asks_and_half_suits_faster_speech_and_a_longer_wait():
    easy, hard = DrillDifficulty.from_level(3), DrillDifficulty.from_level(12)
    assert all(getattr(easy, field_name) < getattr(hard, field_name) for field_name in DrillDifficulty.__slots__)
    ui = run_scripted_drill([answer_correctly], trainer=create_scheduler(DrillKind.RECALL, 12), questions=1)
    assert {m.speed for m in ui.messages if is_ask(m.full)} == {hard.speed}


def test_a_weak_kind_is_scheduled_more_often_and_no_kind_is_starved():
    trainer = DrillScheduler({DrillKind.HAND: SkillEstimate(3, error_rate=0.6)})
    turns = Counter(trainer.select_next_kind() for _ in range(100))
    others = [turns[kind] for kind in DrillKind if kind is not DrillKind.HAND]
    assert turns[DrillKind.HAND] > 1.5 * max(others) and min(others) > 10


def test_a_wrong_answer_is_named_and_gets_the_reasoning():
    ui = run_scripted_drill([answer_wrong_name], trainer=create_scheduler(DrillKind.RECALL), questions=1)
    given_answer = ui.transcript[-3].removeprefix("Player: ")
    assert ui.delivered_texts[-2].startswith(f"Not {given_answer}. ")
    assert "took it from" in ui.delivered_texts[-2] or "You can't tell" in ui.delivered_texts[-2]
    assert [result.right for result in ui.saved_results] == [False]


def test_an_answer_of_several_names_may_come_one_at_a_time_in_any_order():
    asked_for_more = 0
    for seed in range(8):
        parts = []

        def answer_one_part(ui, parts=parts):
            parts += [] if parts else answer_correctly(ui).split(" and ")
            return parts.pop()

        ui = run_scripted_drill(
            player=answer_one_part, trainer=create_scheduler(DrillKind.INFERENCE, 8), seed=seed, questions=1
        )
        assert ui.saved_results[0].right
        asked_for_more += "Who else?" in ui.text
    assert asked_for_more


def test_naming_everybody_is_not_a_right_answer():
    def answer_all_names(ui):
        answer = answer_correctly(ui).split(" and ")
        if not set(answer) <= set(OBSERVED_NAMES):
            return "skip"
        return " and ".join([*answer, *(name for name in OBSERVED_NAMES if name not in answer)])

    ui = run_scripted_drill(player=answer_all_names, trainer=create_scheduler(DrillKind.INFERENCE, 6), questions=5)
    assert [result.right for result in ui.saved_results] == [False] * 5


@pytest.mark.parametrize("wording", ["{ranks}", "I have the {ranks}", "the {ranks} of {suit}", "{cards}"])
def test_a_hand_can_be_given_in_several_ways(wording):
    def answer_hand(ui):
        ranks, suit = answer_correctly(ui), ui.delivered_texts[-1].split()[2]
        cards = ", ".join(f"{rank} of {suit}" for rank in ranks.split(" and "))
        return ranks if ranks == "none" else wording.format(ranks=ranks, suit=suit, cards=cards)

    ui = run_scripted_drill(player=answer_hand, trainer=create_scheduler(DrillKind.HAND), questions=6)
    assert [result.right for result in ui.saved_results] == [True] * 6


def test_a_wrong_claim_gets_the_reasoning():
    def answer_swapped(ui):
        words = answer_correctly(ui).replace("Victor", "?").replace("Thomas", "Victor")
        return words.replace("?", "Thomas")

    ui = run_scripted_drill(player=answer_swapped, trainer=create_scheduler(DrillKind.CLAIMING), questions=1)
    assert not ui.saved_results[0].right and "took the" in ui.delivered_texts[-2]


def test_silence_pauses_and_the_answer_may_still_be_given():
    def answer_late(ui):
        ui.delivered_texts.pop()
        return answer_correctly(ui)

    ui = run_scripted_drill(ui=TimeoutInterface([SILENCE, answer_late]), questions=1)
    assert "Game: Paused. Say go on when you are ready." in ui.transcript
    assert [result.right for result in ui.saved_results] == [True]


def test_a_pause_is_no_wrong_answer_and_uses_up_no_time():
    ui = run_scripted_drill(ui=TimeoutInterface([SILENCE, "go on"], player=answer_correctly), minutes=1)
    assert len(ui.saved_results) > 3 and all(result.right for result in ui.saved_results)


def test_a_timed_drill_ends_by_itself_with_the_score():
    ui = run_scripted_drill(player=answer_correctly, minutes=2)
    assert 120 <= ui.now < 180
    assert ui.delivered_texts[-1].startswith("Drill over.") and "right out of" in ui.delivered_texts[-1]


def test_speech_that_was_not_understood_is_no_wrong_answer():
    garbled = Hearing("jam", None, Decision.REJECT, garbled=True)
    doubtful = Hearing("hannah", Intent("named", player=5), Decision.CONFIRM, doubtful=True)
    ui = run_scripted_drill([garbled, doubtful, "no", answer_correctly], spoken=True, questions=1)
    assert [result.right for result in ui.saved_results] == [True]


@pytest.mark.parametrize("protest", [GapStep("you misheard", "Not "), BargeInStep("I said Jane", "Not ")])
def test_a_misrecognized_answer_can_be_discarded(protest):
    ui = run_scripted_drill([answer_wrong_name, protest], trainer=create_scheduler(DrillKind.RECALL, 5), spoken=True)
    assert ui.saved_results == [] and ui.trainer.get_skill(DrillKind.RECALL) == SkillEstimate(5)
    assert "Not " not in ui.text.split("That one doesn't count.")[1]


def test_a_wrong_spoken_answer_is_stored_even_if_the_player_quits_at_once():
    ui = run_scripted_drill(
        [answer_wrong_name, BargeInStep("quit", "Not ")], trainer=create_scheduler(DrillKind.RECALL), spoken=True
    )
    assert [result.right for result in ui.saved_results] == [False]


def test_an_interrupted_ask_is_replayed_and_a_delivered_one_is_not():
    plain = run_scripted_drill([answer_correctly], questions=1).delivered_texts
    assert run_scripted_drill([BargeInStep("yes", " for the "), answer_correctly], questions=1).delivered_texts == plain
    assert run_scripted_drill([GapStep("yes", " for the "), answer_correctly], questions=1).delivered_texts == plain


@pytest.mark.parametrize("cue", ["Recall, ", " for the ", "Who has"])
def test_saying_stop_pauses_at_any_point(cue):
    ui = run_scripted_drill([BargeInStep("stop", cue)], spoken=True)
    assert ui.delivered_texts[-1].startswith("Paused.") and ui.saved_results == []


def test_why_explains_a_right_answer_too():
    ui = run_scripted_drill(
        [answer_correctly, GapStep("why", "Right.")], trainer=create_scheduler(DrillKind.COUNTING), questions=1
    )
    assert ui.delivered_texts[-3] == "Right." and ", which " in ui.delivered_texts[-2]


def test_a_replayed_sequence_is_not_scored():
    ui = run_scripted_drill(["from the start", answer_correctly])
    assert "Right." in ui.delivered_texts and ui.saved_results == []


def test_a_skipped_question_does_not_count():
    assert [result.right for result in run_scripted_drill(["skip", answer_correctly], questions=1).saved_results] == [
        True
    ]


def test_the_kind_can_be_chosen_by_voice():
    ui = run_scripted_drill(["only counting"], player=answer_correctly, questions=3)
    assert [result.kind for result in ui.saved_results] == [DrillKind.COUNTING] * 3


def test_the_asks_leave_the_screen_before_the_question():
    ui = run_scripted_drill([answer_correctly], questions=1)
    assert all(m.clears_screen for m in ui.messages if is_ask(m.full) or m.full.endswith("?"))


def test_with_a_screen_reader_each_ask_waits_for_enter():
    ui = run_scripted_drill(["", "", "", "", answer_correctly], reader=True, questions=1)
    lines = ui.transcript
    asks = [n for n, line in enumerate(lines) if is_ask(line.removeprefix("Game: "))]
    assert len(asks) == 3 and all(lines[n + 1] == "Player: " for n in asks)
    assert ui.saved_results[0].right
