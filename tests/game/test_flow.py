"""Pacing, barge-in and information hiding over complete games."""

import re
from itertools import count, pairwise
from random import Random

import pytest

from scripts.simulation.scripted_ui import BargeInStep, GapStep, ScriptedInterface
from tests.support.matches import (
    JANE,
    VICTOR,
    YOU,
    iter_random_match,
    make_autoplay_ui,
    make_endgame,
    make_match,
    make_seeded_match,
    run_game_script,
)
from voice_literature.nlg.announcements import format_question
from voice_literature.nlg.names import format_card
from voice_literature.nlu.intents import Decision, Hearing
from voice_literature.rules.cards import ALL_CARDS, Deck
from voice_literature.rules.moves import Asked, Claimed
from voice_literature.rules.ruleset import CANADIAN, STANDARD, Mode, Rules
from voice_literature.settings.schema import Settings

COUGH = Hearing("", None, Decision.REJECT)
STATUS_QUERIES = [
    "my hand", "my hearts", "what am I missing in low hearts", "what can I ask for",
    "who can I ask", "last question", "card counts", "how many cards does Jane have", "score",
    "whose turn", "teams", "half suits left", "the rules", "help",
]  # fmt: skip
FORBIDDEN_QUERIES = [
    "and the one before", "what did Jane ask", "who asked for the nine of spades", "go back",
    "what were the last three questions", "what does Jane have", "who has the two of clubs",
    "show the log", "say that again", "history",
]  # fmt: skip
ALL_HOUSE_RULES = Rules(
    Deck.JOKERS, "any-time", "forfeit", 2, "last", True, True, True, "team-chooses", "extra-hand", 14
)


@pytest.mark.parametrize(("rules", "players"), [(STANDARD, 6), (CANADIAN, 4), (ALL_HOUSE_RULES, 8), (CANADIAN, 16)])
def test_every_event_is_announced_exactly_once_and_in_order(rules, players):
    match = make_seeded_match(players, rules, players)
    ui = run_game_script(match, ui=make_autoplay_ui(match, reader=True), settings=Settings(pace="timed"))
    assert match.finished
    announcements = [message for message in ui.messages if message.seat_position]
    events = [event for deal in match.deals for event in deal.events]
    assert len(announcements) == len(events)
    for message, event in zip(announcements, events, strict=True):
        if isinstance(event, Asked):
            assert message.full.startswith(format_question(event, match.get_snapshot(0)).full)
        elif isinstance(event, Claimed):
            assert event.claim.half_suit.code in message.full.lower()
    assert "Game over." in ui.delivered_texts[-1]
    assert ("The running total is" in ui.text) == (len(match.deals) > 1)


def test_no_bot_moves_while_the_last_move_is_being_spoken_or_in_the_gap_after_it():
    match = make_seeded_match(5)

    class GapRecordingUI(ScriptedInterface):
        async def send_message(self, message, context):
            outputs = await super().send_message(message, context)
            announcements = sum(1 for earlier in self.messages if earlier.seat_position)
            assert len(match.deal.events) == announcements
            if message.seat_position and message.seat_position[0]:
                gaps.append(self.now)
            return outputs

    gaps = []
    run_game_script(match, ui=make_autoplay_ui(match, GapRecordingUI, spoken=True), settings=Settings(gap=2.0))
    assert match.finished
    assert min(later - earlier for earlier, later in pairwise(gaps)) >= 2


class RandomQueryUI(ScriptedInterface):
    """Barges in and queries at random, and asserts that no message leaks hidden information."""

    def start_match(self, match, seed):
        self.match, self.random, self.checked = match, Random(seed), 0
        self.last_announced_question = None

    async def send_message(self, message, context):
        if not self.script and self.random.random() < 0.15:
            self.script.append(BargeInStep(self.random.choice([*STATUS_QUERIES, *FORBIDDEN_QUERIES, COUGH])))
        self._assert_no_leak(message)
        is_delivered = await super().send_message(message, context)
        if is_delivered and message.seat_position:
            self.last_announced_question = self.match.deal.last_question
        if not self.script and self.random.random() < 0.3:
            self.script.append(GapStep(self.random.choice([*STATUS_QUERIES, *FORBIDDEN_QUERIES])))
        return is_delivered

    def _assert_no_leak(self, message):
        text, snapshot = message.full, self.table.snapshot
        named = {card for card in ALL_CARDS if format_card(card).full in text}
        if message.seat_position or text.startswith(("From ", "Ask an opponent for a card, such")):
            assert len(named) <= 1
        elif named:
            self.checked += 1
            assert named == {self.last_announced_question.ask.card}, text
            assert snapshot.last_question == self.last_announced_question
        for half, ranks in re.findall(r"((?:Low|High) \w+): ([a-z, ]+)\.", text):
            listed = {f"{rank} of {half.split()[1]}" for rank in ranks.split(", ")}
            held = {format_card(card).full for card in snapshot.hand}
            assert listed.isdisjoint(held) if "can ask" in text else listed <= held, text


@pytest.mark.parametrize("seed", range(12))
def test_no_sequence_of_questions_gets_an_older_ask_or_a_hidden_card(seed):
    match = make_seeded_match(seed, mode=Mode.CLASSIC)
    ui = make_autoplay_ui(match, RandomQueryUI)
    ui.start_match(match, seed)
    run_game_script(match, ui=ui)
    assert match.finished
    assert ui.checked
    assert not any(message.print_only for message in ui.messages)


def test_answers_are_the_same_whatever_the_other_players_hold():
    hands = {YOU: "2H 3H 5H 10S KS 4C JD AD"}
    outputs = [
        run_game_script(make_match(hands | {holder: "9S 2C 4H 6H"}), STATUS_QUERIES + FORBIDDEN_QUERIES).delivered_texts
        for holder in (JANE, VICTOR)
    ]
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("words", STATUS_QUERIES)
def test_a_status_question_is_answered_before_the_first_move_and_after_the_last(words):
    before = run_game_script(make_match({}), [words]).delivered_texts
    after = run_game_script(make_endgame({YOU: "2H 3H 4H 5H 6H 7H"}), ["claim low hearts", words]).delivered_texts
    assert (len(before), len(after)) == (2, 4)
    assert not re.search("understand|can't be done", before[-1] + after[-1])


def play_with_bot_first(*script, **options):
    match = make_match({JANE: "2H 3H 4H 5H 9S 10S 2C 9D"}, first=JANE, **options.pop("game", {}))
    return match, run_game_script(match, script, spoken=True, **options)


def test_an_interrupted_announcement_is_not_the_last_question_and_is_replayed():
    match, ui = play_with_bot_first(BargeInStep("last question", "Jane asks"))
    first = format_question(match.deal.events[0], match.get_snapshot(0)).full
    assert ui.delivered_texts[1:3] == ["No question has been asked yet.", first]
    assert ui.delivered_texts.count(first) == 1


@pytest.mark.parametrize("cause", [COUGH, "say that again"])
def test_an_announcement_interrupted_by_noise_or_repeat_completes_exactly_once(cause):
    match, ui = play_with_bot_first(BargeInStep(cause, "Jane asks"))
    first = format_question(match.deal.events[0], match.get_snapshot(0)).full
    assert ui.delivered_texts[1] == first != ui.delivered_texts[2]


@pytest.mark.parametrize("word", ["wait", "stop"])
def test_wait_holds_the_table_through_any_questions_until_go_on(word):
    match, ui = play_with_bot_first(GapStep(word, "Jane asks"), "score", "say that again")
    assert len(match.deal.events) == 1
    assert ui.delivered_texts[2:] == ["Paused. Say go on when you are ready.", *["The score is nothing all."] * 2]
    match, _ = play_with_bot_first(GapStep(word, "Jane asks"), "score", "go on")
    assert len(match.deal.events) > 1


def test_a_stray_yes_during_a_pause_is_told_how_to_go_on():
    _, ui = play_with_bot_first(GapStep("wait", "Jane asks"), "yes")
    assert ui.delivered_texts[-1].endswith("Paused. Say go on when you are ready.")


def test_a_long_readout_can_be_stopped_hands_free():
    ui = run_game_script(make_match({}), ["the rules", BargeInStep("stop", "rules"), "whose turn"], spoken=True)
    assert ui.delivered_texts[1:] == ["Your turn."]


@pytest.mark.parametrize("enters", [0, 1, 3])
def test_with_a_screen_reader_play_advances_one_move_for_each_enter(enters):
    match, _ = play_with_bot_first(*[""] * enters, reader=True)
    assert len(match.deal.events) == enters


def test_asking_out_of_turn_is_refused_with_whose_turn_it_is():
    match, ui = play_with_bot_first("Priya, nine of spades", settings=Settings(pace="step"))
    assert (ui.delivered_texts[-1], match.deal.events) == ("It's Jane's turn, so you can't ask now.", [])


def test_a_claim_may_interrupt_a_bots_turn_and_no_bot_moves_during_the_dialogue():
    script = BargeInStep("claim high clubs", "Jane asks"), "Victor has the rest", "score", "yes"
    match, ui = play_with_bot_first(*script, game={"rules": Rules(claim_when="any-time")})
    assert ui.delivered_texts[1].startswith("Jane asks")
    assert isinstance(match.deal.events[1], Claimed)
    assert match.deal.events[1].claim.by == YOU


def test_a_player_out_of_cards_can_skip_to_the_result():
    match = next(
        match
        for seed in count()
        for match, _ in iter_random_match(STANDARD, 6, seed)
        if not match.deal.hands[YOU] and match.deal.board.turn != YOU and not match.finished
    )
    ui = run_game_script(match, [GapStep("skip")])
    assert match.finished
    assert len(ui.delivered_texts) == 2
    assert ui.delivered_texts[1].startswith("Game over.")


def test_the_log_is_for_practice_only_and_is_never_handed_to_a_voice():
    script = GapStep("wait", "Jane asks"), "show the log", "say that again"
    _, ui = play_with_bot_first(*script, game={"mode": Mode.PRACTICE})
    (log,) = (message for message in ui.messages if message.print_only)
    assert log.full.startswith("1. Jane asked")
    assert ui.delivered_texts[-1] == "The log is printed above."
    _, ui = play_with_bot_first(*script)
    assert ui.delivered_texts[-1].startswith("Classic has no log")


def test_changing_settings_in_mid_game_changes_no_hand_and_no_rule_of_that_deal():
    match = make_match({})
    before = match.deal.hands, match.get_snapshot(0)
    changes = ["turn on jokers", "canadian rules", "eight players", "practice mode", "faster"]
    ui = run_game_script(match, [*changes, "what are the rules"])
    assert (match.deal.hands, match.get_snapshot(0)) == before
    assert all(announcements.endswith("From the next game.") for announcements in ui.delivered_texts[1:5])
    assert ui.delivered_texts[-1].startswith("Standard rules.")
    assert (ui.settings.players, ui.settings.rate) == (8, 220)


@pytest.mark.parametrize("word", ["no", "cancel", "wait"])
def test_a_barge_in_move_can_be_canceled_while_it_is_queued(word):
    script = BargeInStep("claim high clubs", "Jane asks"), BargeInStep(word, "Jane asks")
    _, ui = play_with_bot_first(*script, game={"rules": Rules(claim_when="any-time")})
    assert ui.delivered_texts[1] == "Cancelled."
    assert "Who has" not in ui.text


def test_an_opening_or_prompt_interrupted_by_a_query_is_replayed_after_the_answer():
    match = make_match({YOU: "10S", JANE: "9S"})
    ui = run_game_script(match, [BargeInStep("score", "rules"), "jane 9s", BargeInStep("score", "Go again")])
    assert ui.delivered_texts[1].startswith("Standard rules.")
    assert ui.delivered_texts[-2:] == ["The score is nothing all.", "Go again."]
