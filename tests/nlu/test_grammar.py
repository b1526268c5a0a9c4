"""Template syntax, and round trips between the grammar files and the parser."""

from itertools import islice, product

import pytest

from scripts.simulation.speech import get_model_directory
from voice_literature.audio.asr.speech_model import SpeechModel
from voice_literature.nlg.names import format_card
from voice_literature.nlu.grammar import get_topic_commands, get_word_list, list_topics
from voice_literature.nlu.grammar_syntax import GrammarError, parse_template
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Context, Decision, Intent
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.nlu.parser import parse_with_templates
from voice_literature.nlu.phrasings import PhraseSampler, get_vocabulary, iter_phrasings
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.cards import ALL_CARDS, HalfSuit
from voice_literature.rules.names import DEFAULT_NAMES, assign_seat_names

NAMES = assign_seat_names(6)
GAME_CONTEXT = Context(LOCAL_TABLE_TOPICS, NAMES)
TOPICS = [topic for topic in list_topics() if not topic.startswith("garbled")]


def test_a_template_expands_to_every_phrasing():
    pattern = parse_template("(say|read) [it [all]] again", str)
    assert len(set(iter_phrasings(pattern))) == 6
    assert "read it all again" in iter_phrasings(pattern)


@pytest.mark.parametrize("template", ["(a|b", "a]", "[a)", "{card"])
def test_unmatched_brackets_raise_a_grammar_error(template):
    with pytest.raises(GrammarError, match="brackets"):
        parse_template(template, str)


def test_every_ask_in_every_phrasing_parses_back_to_itself():
    ask_command = next(command for command in get_topic_commands("table") if command.kind == "ask")
    wordings = {wording for pattern in ask_command.templates for wording in iter_phrasings(pattern)}
    asks = list(product((1, 3, 5), ALL_CARDS))
    assert len(wordings) > 100
    # The parser is symmetric in players and cards, so each phrasing tests a subset.
    for phrasing_index, wording in enumerate(sorted(wordings)):
        for seat, card in asks[phrasing_index % 54 :: 55] if len(wording.split()) > 3 else asks:
            line = wording.format(player=NAMES[seat], card=format_card(card).full)
            hearing = understand_typed(line, GAME_CONTEXT)
            assert hearing.intent == Intent("ask", player=seat, card=card), line
            assert hearing.decision is Decision.ACT, line


@pytest.mark.parametrize("topic", TOPICS)
def test_every_sampled_recognizer_phrase_parses_back_to_its_command(topic):
    """An in-game topic is tested with all other in-game topics active."""
    topics = LOCAL_TABLE_TOPICS if topic in LOCAL_TABLE_TOPICS else (topic,)
    context = Context(topics, NAMES, half_suit=HalfSuit.LOW_HEARTS)
    sampler, player_aliases = (PhraseSampler([name.lower() for name in NAMES[1:]]), build_player_aliases(NAMES))
    for command in get_topic_commands(topic):
        for pattern in command.templates:
            lines = {line for _ in range(12) if (line := sampler.sample_phrase(pattern))}
            for line in lines:
                parse_result = parse_with_templates(line, context, player_aliases, typed=False)
                candidates = [item for item in parse_result.candidates if not item.parse_cost.unmatched_indices]
                # Whether a bare rank or a bare suit names a card depends on the half-suit.
                assert candidates or command.kind in ("place", "claim"), line
                # "Jane got low hearts" is both a vague ask and a remark, and the remark wins.
                expected_kinds = (command.kind, "remark") if command.kind == "vague_ask" else (command.kind,)
                assert not candidates or candidates[0].intent.kind in expected_kinds, line


@pytest.mark.parametrize("topic", TOPICS)
def test_every_key_and_every_example_in_the_help_is_understood(topic):
    context = Context((topic,), NAMES, half_suit=HalfSuit.LOW_HEARTS)
    for command in get_topic_commands(topic):
        keys = (key for pattern in command.typed_templates for key in islice(iter_phrasings(pattern), 20))
        for line in filter(None, (command.example, *keys)):
            if "{" not in line:
                intent = understand_typed(line, context).intent
                assert intent and intent.kind == command.kind, line


def test_the_speech_model_knows_every_word_and_default_name():
    model = SpeechModel(get_model_directory())
    words = {*get_vocabulary(list_topics()), *get_word_list("openers")}
    words |= {name.lower() for name in DEFAULT_NAMES}
    assert sorted(word for word in words if not model.has_word(word)) == []
