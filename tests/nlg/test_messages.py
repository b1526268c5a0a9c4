"""The message catalog is complete, and every style contains every fact in plain text."""

import ast
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings

from tests.support.matches import any_player_count, any_rules, any_seed, iter_random_match, make_match
from voice_literature.nlg.announcements import format_announcement, format_seat_name
from voice_literature.nlg.messages import MessageStyle, _load_catalog, format_phrase, has_catalog_entry, join_messages
from voice_literature.nlg.names import format_card, format_half_suit, format_rank
from voice_literature.nlg.refusals import format_refusal
from voice_literature.nlg.rule_descriptions import describe_rules, summarize_rules
from voice_literature.practice.reasoning.explanation import PagedExplanation
from voice_literature.resources import PACKAGE_DIRECTORY
from voice_literature.rules.cards import ALL_CARDS
from voice_literature.rules.legality import RuleViolation
from voice_literature.rules.moves import Asked, Claimed

property_settings = settings(max_examples=30)
LONG_NAMES = tuple(f"{letter}luwaseunmeenakshi" for letter in "ABCDEFGHIJKLMNOP")


def iter_announcements(rules, players, seed, names=None):
    before = None
    for match, event in iter_random_match(rules, players, seed):
        match.names = names[:players] if names else match.names
        before = before if len(match.deal.events) > 1 else match.deal.initial_board
        snapshot = match.get_snapshot(seed % players)
        yield event, snapshot, format_announcement(event, before, snapshot)
        before = match.deal.board


def test_every_sentence_that_the_code_names_exists_and_is_given_its_fields():
    calls = [
        (call.args[0].value, [keyword.arg for keyword in call.keywords])
        for path in PACKAGE_DIRECTORY.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", "") in ("format_sentence", "format_phrase")
        and isinstance(call.args[0], ast.Constant)
    ]
    assert len(calls) > 100
    for key, fields in calls:
        assert has_catalog_entry(key), key
        if None not in fields:
            assert "{" not in format_phrase(key, **dict.fromkeys(fields, 1)).full


@pytest.mark.parametrize("violation", RuleViolation)
def test_every_refusal_has_a_reason(violation):
    snapshot = make_match({}).get_snapshot(0)
    snapshot = replace(snapshot, board=replace(snapshot.board, chooser=0))
    assert len(format_refusal(violation, snapshot).full.split()) > 3


@property_settings
@given(any_rules, any_player_count, any_seed)
def test_no_style_drops_a_fact_or_uses_a_symbol_or_a_card_code(rules, players, seed):
    for event, snapshot, message in iter_announcements(rules, players, seed):
        for style in MessageStyle:
            text = message.get_text(style)
            assert re.fullmatch(r"[A-Za-z0-9 .,:'\n-]+", text)
            assert not re.search(r"\b(\d+|[JQKA])[HSCD]\b", text)
            for fact in iter_expected_facts(event, snapshot, style):
                assert fact.lower() in text.lower()


def iter_expected_facts(event, snapshot, style):
    if isinstance(event, Asked):
        ask = event.ask
        yield "yes" if event.hit else "no"
        yield format_card(ask.card).get_text(style)
        yield from (format_seat_name(s, snapshot).get_text(style) for s in (ask.by, ask.of) if s != snapshot.seat)
    elif isinstance(event, Claimed):
        yield format_half_suit(event.claim.half_suit).get_text(style)
        if event.claim.by != snapshot.seat or not event.right:
            holders = list(event.shown.values())
            yield from (format_seat_name(seat, snapshot).get_text(style) for seat in holders)
            most = max(map(holders.count, holders))
            for card, seat in event.shown.items():
                if holders.count(seat) < most:
                    yield format_rank(card.rank).get_text(style)


@property_settings
@given(any_rules, any_player_count, any_seed)
def test_in_braille_each_event_opens_with_a_line_of_at_most_40_cells(rules, players, seed):
    for _, _, message in iter_announcements(rules, players, seed, LONG_NAMES):
        assert len(message.braille.splitlines()[0]) <= 40


@property_settings
@given(any_rules, any_rules)
def test_different_rule_sets_have_different_descriptions(one, other):
    assert (describe_rules(one) == describe_rules(other)) == (one == other)
    assert (summarize_rules(one) == summarize_rules(other)) == (one == other)


TERMINAL_ONLY_KEYS = (
    *("console.", "commands.", "doctor.", "models.", "options.", "hearing.listening", "devices.portaudio"),
    *("devices.microphone.missing", "table.paused_typed", "table.help.keys", "help.keys", "help.instant_keys"),
    *("menu.welcome.instant_keys", "friends.web.running", "page.label."),
)


def test_a_page_without_a_microphone_is_never_told_to_speak_to_type_or_to_press_enter():
    texts = {key: entry.to_page_variant().to_typed_variant().full for key, entry in _load_catalog().items()}
    pattern = re.compile(r"\bEnter\b|\bEscape\b|\bType\b|\btype\b|\bSay(?! (it )?to your| your phrase)\b")
    assert {
        key for key, text in texts.items() if pattern.search(text) and not key.startswith(TERMINAL_ONLY_KEYS)
    } == set()


def test_a_joined_message_keeps_the_variants_of_its_parts():
    message = join_messages(format_phrase("devices.paused"), format_phrase("table.paused"))
    assert message.to_typed_variant().full.endswith("Enter to go on without it. Paused. Type go on when you are ready.")
    assert message.to_page_variant().full.endswith("any button. Paused. Say go on when you are ready.")
    assert message.to_page_variant().to_typed_variant().full.endswith("button. Paused. Press Go on when you are ready.")


def test_the_brief_style_applies_to_every_variant():
    for key, message in _load_catalog().items():
        for variant in (message.to_brief_style(), message.to_brief_style().to_page_variant()):
            assert variant.full == variant.brief, key
            assert variant.to_typed_variant().full == variant.to_typed_variant().brief, key


def test_a_page_of_an_explanation_keeps_the_short_card_name_of_its_last_sentence():
    page = PagedExplanation([format_card(card) for card in ALL_CARDS[:4]]).pop_page()
    assert format_card(ALL_CARDS[2]).short in page.short
