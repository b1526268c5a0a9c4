"""Parsing typed lines with the templates."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, CardAssignment, Context, Decision, Intent
from voice_literature.nlu.understanding import MAX_LINE_LENGTH, understand_typed
from voice_literature.rules.cards import Card, HalfSuit, Suit
from voice_literature.rules.names import assign_seat_names

NAMES = assign_seat_names(6)
JANE, VICTOR, PRIYA, THOMAS, HANNAH = range(1, 6)


def parse_typed(line, *topics, names=NAMES, **context):
    return understand_typed(line, Context((*topics, *LOCAL_TABLE_TOPICS), names, **context))


def parse_accepted_intent(line, *topics, **context):
    hearing = parse_typed(line, *topics, **context)
    assert hearing.decision is Decision.ACT, hearing
    return hearing.intent


def make_ask(player=None, code=None):
    return Intent("ask", player=player, card=code and Card.from_code(code))


def make_assignment(player, *codes):
    return CardAssignment(player, tuple(map(Card.from_code, codes)))


@pytest.mark.parametrize(
    "line",
    [
        "Jane, nine of spades.",
        "JANE, DO YOU HAVE THE NINE OF SPADES?",
        "ask jane for the 9 of spades",
        "nine of spades from Jane",
        "um, Jane, spade nine, please",
        "jane you have the nine of of spades",
        "jane 9s",
        "j 9 s",
        "ja S9",
        "jane 9\N{BLACK SPADE SUIT}",
        "seat one 9s",
        "player 1, nine of spades",
        "jnae nien of spaeds",
        "jane nine of spa",
        "Jane, ten of spades, no, nine of spades",
        "Jane, nine of clubs, sorry, spades",
        "Jane, ten of spades, no, nine",
        "Priya, nine of spades, no, Jane",
    ],
)
def test_every_phrasing_of_an_ask_parses_to_the_same_intent(line):
    assert parse_accepted_intent(line) == make_ask(JANE, "9S")


@pytest.mark.parametrize(
    ("line", "code"), [("jane as", "AS"), ("jane ah", "AH"), ("jane 10d", "10D"), ("jane rj", "RJ"), ("jane 8c", "8C")]
)
def test_shorthand_names_any_card_even_one_outside_the_deck(line, code):
    assert parse_accepted_intent(line) == make_ask(JANE, code)


@pytest.mark.parametrize(
    ("line", "intent"),
    [
        ("qh", make_ask(code="QH")),
        ("ask Jane", make_ask(JANE)),
        ("a", make_ask()),
        ("d", Intent("claim")),
        ("claim hearts", Intent("claim", suit=Suit.HEARTS)),
    ],
)
def test_a_move_with_a_missing_slot_needs_confirmation_but_is_not_doubtful(line, intent):
    hearing = parse_typed(line)
    assert (hearing.intent, hearing.decision, hearing.doubtful) == (intent, Decision.CONFIRM, False)


@pytest.mark.parametrize(
    "line",
    [
        "I think Jane has the nine of spades",
        "Jane has the nine of spades",
        "Jane got the nine of spades",
        "I asked Jane for the nine of spades",
        "don't ask Jane for the nine of spades",
        "Priya, is it five o'clock?",
        "we need to claim the insurance",
        "jane four queen of clubs",
        "jane priya 9s",
        "jane 11 of spades",
        "jane 1s",
        "seat nine 9s",
        "",
    ],
)
def test_a_typed_non_command_is_rejected_as_garbled(line):
    hearing = parse_typed(line)
    assert (hearing.intent, hearing.decision, hearing.garbled) == (None, Decision.REJECT, True)


def test_a_move_with_an_unmatched_word_needs_confirmation():
    hearing = parse_typed("Jane, yield the nine of spades")
    assert (hearing.intent, hearing.doubtful) == (make_ask(JANE, "9S"), True)


def test_a_typo_that_matches_two_cards_is_offered_as_a_choice():
    hearing = parse_typed("jane fine of spades")
    assert hearing.doubtful
    assert {hearing.intent, *hearing.rivals} == {make_ask(JANE, "5S"), make_ask(JANE, "9S")}


def test_an_ambiguous_name_prefix_is_offered_as_a_choice_but_a_full_name_is_not():
    names = assign_seat_names(6, ["Jane", "Janet", "Mary Ann", "Mary"])
    hearing = parse_typed("jan 9s", names=names)
    assert hearing.doubtful
    assert {hearing.intent, *hearing.rivals} == {make_ask(1, "9S"), make_ask(2, "9S")}
    for name, seat in (("jane", 1), ("janet", 2), ("mary ann", 3), ("mary", 4)):
        assert parse_accepted_intent(f"{name} 9s", names=names) == make_ask(seat, "9S")


@pytest.mark.parametrize("name", ["Zoë", "O'Neil", "Jean-Luc", "李明", "प्रिया", "Jack", "R2D2", "Will"])
def test_any_name_can_be_typed(name):
    assert parse_accepted_intent(f"{name}, jack of clubs", names=assign_seat_names(6, [name])) == make_ask(1, "JC")


def test_a_typo_alone_never_confirms_or_quits():
    assert parse_typed("yex").doubtful
    assert parse_typed("quid").doubtful


@pytest.mark.parametrize(
    ("kind", "lines"),
    {
        "vague_ask": "Jane, do you have a nine?; Jane, any spades?; jane got any nines",
        "hand": "h; what's in my hand; my low hearts; what spades do I have",
        "last_question": "l; what was the last question?; what did Jane just ask",
        "counts": "c; how many cards does Jane have?; card counts",
        "score": "s; whats the score",
        "turn": "t; whose turn is it?",
        "missing": "what am I missing in low hearts?",
        "askable": "what can I ask for?",
        "targets": "who can I ask?",
        "half_suits": "which half-suits are left?; how many books are left",
        "peek": "what does Jane have?; show me Jane's hand",
        "help": "?; help; what can I say",
        "cancel": "Jane, nine of spades, no; never mind",
        "history": """and the one before?; what did Jane ask; who asked for the nine of spades?;
            go back; what was the question before that; the last three questions; history;
            what did Priya ask Victor two turns ago; did anyone ask for the ace of clubs;
            what was the first question of the game; what happened earlier; previous questions;
            what was the second to last question; who did Hannah ask before""",
    }.items(),
)
def test_common_phrasings_of_each_question_parse_to_its_kind(kind, lines):
    for line in lines.split(";"):
        assert parse_accepted_intent(line).kind == kind, line


@pytest.mark.parametrize(
    ("line", "correction"),
    [("no, queen of spades", make_ask(code="QS")), ("no, Priya", make_ask(PRIYA)), ("no no no", None)],
)
def test_what_follows_no_is_a_correction(line, correction):
    assert parse_accepted_intent(line) == Intent("no", then=correction)


def test_commands_in_one_line_are_chained_in_order():
    intent = parse_accepted_intent("new game, eight players, Canadian rules")
    assert (intent.kind, intent.then.number, intent.then.then.value) == ("new_game", 8, "canadian")


@pytest.mark.parametrize(
    ("line", "placings"),
    [
        ("Victor has the four, Thomas has the rest", [make_assignment(2, "4H"), CardAssignment(4, rest=True)]),
        ("the four and six are with Victor", [make_assignment(VICTOR, "4H", "6H")]),
        ("victor 4 6 thomas 7", [make_assignment(VICTOR, "4H", "6H"), make_assignment(THOMAS, "7H")]),
        ("I have the deuce", [make_assignment(0, "2H")]),
        ("Victor has the nine", [make_assignment(VICTOR, "9H")]),
        ("Victor has the four of clubs", [make_assignment(VICTOR, "4C")]),
        ("Victor", [make_assignment(VICTOR)]),
        ("the four", [make_assignment(None, "4H")]),
    ],
)
def test_assigned_ranks_resolve_within_the_half_suit_being_claimed(line, placings):
    assert parse_accepted_intent(line, "claim", half_suit=HalfSuit.LOW_HEARTS).placings == tuple(placings)


def test_among_the_eights_a_suit_names_a_card():
    intent = parse_accepted_intent("Victor has the spade and the red joker", "claim", half_suit=HalfSuit.EIGHTS)
    assert intent.placings == (make_assignment(VICTOR, "8S", "RJ"),)


def test_a_claim_can_include_its_assignments():
    intent = parse_accepted_intent("declare minor clubs, Victor has the four")
    assert (intent.half_suit, intent.placings) == (HalfSuit.LOW_CLUBS, (make_assignment(VICTOR, "4C"),))


def test_the_earlier_topic_wins_a_tie():
    context = {"half_suit": HalfSuit.LOW_HEARTS}
    assert parse_accepted_intent("2", "choice", "which_card", **context) == Intent("choose", number=2)
    assert parse_accepted_intent("2", "which_card", "choice", **context).card == Card.from_code("2H")


def test_me_is_the_speakers_own_seat():
    assert parse_accepted_intent("me", "whom", seat=3) == Intent("player", player=3)


def test_a_new_name_keeps_its_spelling():
    assert parse_accepted_intent("rename jane to Marai d'Été").text == "Marai d'Été"


def test_typing_needs_no_wake_word_and_works_while_asleep():
    assert parse_accepted_intent("score", wake_word="dealer", asleep=True) == Intent("score")


def test_an_overlong_line_is_rejected_rather_than_truncated():
    hearing = parse_typed("jane 9s" + " " * 10**6 + "no")
    assert hearing.intent is None
    assert len(hearing.text) <= MAX_LINE_LENGTH


WORDS = "jane victor v 4 four for to of the has rest no and claim low hearts 9s eights joker x ?"


@settings(max_examples=150)
@given(
    st.text() | st.lists(st.sampled_from(WORDS.split()), max_size=30).map(" ".join), st.sampled_from([None, *HalfSuit])
)
def test_any_line_gets_a_consistent_hearing_that_is_safe_to_print(line, half_suit):
    hearing = parse_typed(line, "claim", half_suit=half_suit)
    assert (hearing.intent is None) == (hearing.decision is Decision.REJECT)
    assert hearing.text.isprintable()
