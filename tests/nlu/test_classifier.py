"""The intent classifier: its stored model, its slots, and the limits of what it may do."""

import pytest
from hypothesis import given, settings, strategies

from scripts.benchmarks.prompt_labels import NAMES, TOPICS_BY_SCREEN, create_context, load_cases
from scripts.benchmarks.prompt_wordings import evaluate_prompts
from scripts.fitting.intent_samples import compute_source_digest
from scripts.simulation.speech import get_model_directory
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.nlg.messages import has_catalog_entry
from voice_literature.nlu.classifier.model import load_intent_model
from voice_literature.nlu.classifier.prediction import get_classifier_vocabulary, predict_intent
from voice_literature.nlu.grammar import list_topics
from voice_literature.nlu.intents import Intent
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.cards import Suit

MIN_TYPED_ACCURACY, MIN_SPOKEN_ACCURACY, MIN_TABLE_ACCURACY = 0.85, 0.75, 0.93
MIN_OFF_TOPIC_REJECTION_RATE = 0.95
VOICES = ("flite awb", "flite rms", "flite slt")


def get_accuracy(outcomes):
    return outcomes["right"] / outcomes.total()


def test_the_stored_model_was_fitted_on_the_current_sentences():
    assert load_intent_model().metadata.source_digest == compute_source_digest(), "Run scripts.fitting.fit_intents."


def test_no_class_is_a_move_or_a_yes_and_every_missing_feature_has_its_sentence():
    for intent_class in load_intent_model().metadata.classes:
        kind, _, fields = intent_class.label.partition(" ")
        assert kind not in ("ask", "claim", "pass", "place", "card", "yes")
        assert kind != "unsupported" or has_catalog_entry(f"help.unsupported.{fields.removeprefix('value=')}")


@settings(max_examples=60)
@given(strategies.data(), strategies.sampled_from(sorted(TOPICS_BY_SCREEN)))
def test_any_line_gives_a_probability_and_never_raises(data, screen):
    words = strategies.sampled_from([*sorted(get_classifier_vocabulary(list_topics())), "jane", "3rd", "99999999", "²"])
    line = data.draw(strategies.text(max_size=30) | strategies.lists(words, max_size=9).map(" ".join))
    context = create_context(screen)
    assert 0 <= predict_intent(line, context, build_player_aliases(context.names)).probability <= 1.001
    understand_typed(line, context)


def test_typed_wordings_that_it_was_not_fitted_on_meet_the_target_and_talk_is_ignored():
    counts = evaluate_prompts(load_cases("held_out"))
    assert get_accuracy(counts["prompts"]) >= MIN_TYPED_ACCURACY
    assert get_accuracy(counts["talk"]) >= MIN_OFF_TOPIC_REJECTION_RATE


@pytest.mark.parametrize(
    ("part", "group", "stride", "min_accuracy"),
    [("held_out", "prompts", 20, MIN_SPOKEN_ACCURACY), ("tuning", "table", 4, MIN_TABLE_ACCURACY)],
)
def test_spoken_wordings_meet_the_target(part, group, stride, min_accuracy):
    screens = ("table",) if group == "table" else ("menu", "settings", "drill.who", "review", "first_run.experience")
    cases = [case for case in load_cases(part) if case.screen in screens][::stride]
    counts = evaluate_prompts(cases, Transcriber(get_model_directory()), VOICES)
    assert get_accuracy(counts[group]) >= min_accuracy


@pytest.mark.parametrize(
    ("screen", "line", "expected"),
    [
        ("menu", "declare any time", Intent("set", option="claim_when", value="any-time")),
        ("menu", "use the 54 card deck", Intent("set", option="deck", value="jokers")),
        ("menu", "first to five wins", Intent("set", option="early_finish", value="on")),
        ("menu", "first to fifteen wins", Intent("set", option="target_score", number=15)),
        ("settings", "are instant keys turned on?", Intent("get_setting", option="instant_keys")),
        ("settings", "is the headphone setting on", Intent("get_setting", option="headphones")),
        ("menu", "lesson five", Intent("learn", number=5)),
        ("menu", "I'm cooking, quiz me for ten minutes", Intent("drill", value="minute", number=10)),
        ("menu", "call me later", None),
        ("table", "how many clavers do I have", Intent("hand", suit=Suit.CLUBS)),
        ("table", "which sets are still there", Intent("half_suits")),
        ("table", "make it stop", Intent("stop")),
        ("table", "how much each one has", Intent("counts")),
        ("table", "what are my bests", Intent("bests")),
        ("table", "what is my goal", Intent("goal", value="tell")),
        ("drill.who", "that's with Hannah now", Intent("named", player=NAMES.index("Hannah"))),
        ("drill.who", "the tap was running, say those again", Intent("replay")),
        ("drill.who", "I'm done, dinner's ready", Intent("menu")),
        ("drill.who", "that's all, thanks", Intent("menu")),
        ("drill.count", "he had seven, no wait, he has six", Intent("named", number=6)),
        ("review", "enough for today", Intent("done")),
        ("review", "export the game", Intent("save")),
        ("review", "jump to the 23rd move", Intent("step", number=23)),
        ("yes_no", "no need", Intent("no")),
        ("yes_no", "heavens no", Intent("no")),
        ("yes_no", "sure, why not", Intent("yes")),
        ("table.from_whom", "the middle one", Intent("choose", value="middle")),
        ("table", "how is the score worked out", Intent("help", option="scoring")),
        ("menu", "set me up with a thirty minute drill", Intent("drill", value="minute", number=30)),
        ("menu", "use the American fish rules", Intent("set", option="rules", value="fish")),
        ("menu", "move my stuff to my new phone", Intent("backup")),
        ("menu", "back everything up", Intent("export_backup")),
        ("puzzle", "give me a clue", Intent("hint")),
        ("lesson", "I have to go now", Intent("menu")),
        ("review", "did we still have a shot here", Intent("chances")),
        ("review", "was Victor any good", Intent("accuracy", player=NAMES.index("Victor"))),
        ("review", "how come Jane asked for that", Intent("rationale", player=1)),
        ("review", "list of games", Intent("review", value="list")),
        ("table.finished", "swap hands with them and go again", Intent("same_deal", value="swapped")),
        ("table.hosted", "Jane's stepped out, can the computer cover for her", Intent("substitute", player=1)),
        ("table.hosted", "let my sister have Jane's chair", Intent("reassign_seat", player=1)),
        ("lobby", "we're all round one table", Intent("share_room")),
        ("club", "I'd like a table just for my family", Intent("host", value="private")),
        ("club", "put me at Jane's table", Intent("join", player=1)),
    ],
)
def test_a_free_wording_is_understood_without_a_question(screen, line, expected):
    hearing = understand_typed(line, create_context(screen))
    if expected is None:
        assert hearing.intent is None or hearing.intent.option != "my_name"
    else:
        assert (hearing.intent, hearing.doubtful) == (expected, False)


@pytest.mark.parametrize(
    ("line", "kind"), [("get rid of Jane", "remove"), ("yes that really is Jane on her tablet", "approve_request")]
)
def test_a_prediction_that_takes_a_seat_from_a_person_is_confirmed(line, kind):
    hearing = understand_typed(line, create_context("table.hosted"))
    assert (hearing.intent, hearing.doubtful) == (Intent(kind, player=1), True)


@pytest.mark.parametrize(
    "line", ["new game, eight players, Canadian rules", "um, let's have a new game, with jokers, and eight players"]
)
def test_no_request_of_a_chain_is_dropped(line):
    intent = understand_typed(line, create_context("menu")).intent
    assert [intent.kind, intent.then.kind, intent.then.then.kind] == ["new_game", "set", "set"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("myself Raghavan", "Raghavan"),
        ("um, it's Mary Ann, thanks", "Mary Ann"),
        ("Colin's the name", "Colin"),
        ("So Yeon", "So Yeon"),
        ("Hope", "Hope"),
        ("D'Arcy", "D'Arcy"),
    ],
)
def test_only_the_name_is_taken_from_an_introduction(line, name):
    hearing = understand_typed(line, create_context("first_run.name"))
    assert (hearing.intent.text, hearing.doubtful) == (name, False)
