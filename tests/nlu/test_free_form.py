"""Lines that match no template are parsed from their slots and keywords."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_literature.menus.main_menu import MENU_TOPICS
from voice_literature.nlg.names import format_card
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, CardAssignment, Context, Decision, Intent
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.cards import ALL_CARDS, Card, HalfSuit, Suit
from voice_literature.rules.names import assign_seat_names

NAMES = assign_seat_names(6)
JANE, VICTOR, PRIYA, THOMAS, HANNAH = range(1, 6)
property_settings = settings(max_examples=100)


def parse_typed(line, topics=LOCAL_TABLE_TOPICS, names=NAMES, **context):
    return understand_typed(line, Context(topics, names, **context))


def parse_accepted_intent(line, *topics, **context):
    hearing = parse_typed(line, *topics, **context)
    assert hearing.decision is Decision.ACT, hearing
    return hearing.intent


def flatten_intents(intent):
    return [intent, *flatten_intents(intent.then)] if intent else []


def make_ask(player, *codes):
    first, *more = map(Card.from_code, codes)
    return Intent("ask", player=player, card=first, more_cards=tuple(more))


def sample_phrases(text):
    return st.sampled_from([item.strip() for item in text.split(";")])


players = st.sampled_from([JANE, PRIYA, HANNAH])
cards = st.sampled_from(ALL_CARDS)
half_suits = st.sampled_from([half for half in HalfSuit if not half.has_jokers])
openings = sample_phrases("; okay so,; um,; right then,; excuse me,; well, let me see,; sorry,")
closings = sample_phrases("; please; , thanks; , if you don't mind; , yaar; ?; , my friend")


@property_settings
@given(
    openings,
    sample_phrases("""{name}, {request} the {card}; {request} the {card}, {name};
        {name}, {request}, {request} the {card}; Victor, no, {name}, {request} the {card};
        {name}, {request} the red joker, sorry, the {card}"""),
    sample_phrases("""do you have; any chance you have; hand over; I'll take; can I get; how about;
        would you happen to have; I'm after; are you holding"""),
    players,
    cards,
    closings,
)
def test_an_ask_is_parsed_despite_politeness_repetition_and_a_false_start(
    opening, frame, request, player, card, closing
):
    text = frame.format(name=NAMES[player], request=request, card=format_card(card).full)
    assert parse_accepted_intent(f"{opening} {text} {closing}") == Intent("ask", player=player, card=card)


@property_settings
@given(
    openings,
    sample_phrases("""claiming {}; I'm going to call the {}; pit, {}; {}, I declare;
        Victor, I'm claiming {}; we'll lay down {}; claim eights, no, {}"""),
    half_suits,
    closings,
)
def test_a_claim_is_parsed_despite_politeness_and_a_false_start(opening, frame, half_suit, closing):
    text = f"{opening} {frame.format(half_suit.code)} {closing}"
    assert parse_accepted_intent(text) == Intent("claim", half_suit=half_suit)


@settings(max_examples=250)
@given(
    openings,
    sample_phrases("""I asked {name} for the {card}; should I ask {name} for the {card};
        I think {name} has the {card}; {name} took my {card}; {name} is going to ask for the {card};
        {name}, I'll give you the {card}; {name}, ask me for the {card}; {name}, nice {card};
        I'll ask {name} for the {card} next turn; you just say {name}, {card};
        don't ask {name} for the {card}; {name}, did you ask for the {card};
        {name}, do you have the {card} tattoo; we could have called {half}; you claim {half};
        I'll claim {half} if Victor has the four; Victor, claim {half}; claiming {half} is risky;
        they're going to claim {half}; what if I pass and claim {half};
        I wonder if I could claim {half}; is it possible to ask {name} for the {card};
        {half} is my set; go to ask {name} for the {card}; {name} love the {card}"""),
    players,
    cards,
    half_suits,
    closings,
)
def test_commentary_about_a_move_is_never_executed_as_a_move(opening, frame, player, card, half_suit, closing):
    text = frame.format(name=NAMES[player], card=format_card(card).full, half=half_suit.code)
    hearing = parse_typed(f"{opening} {text} {closing}")
    kinds = {intent.kind for intent in flatten_intents(hearing.intent)}
    assert hearing.decision is not Decision.ACT or kinds.isdisjoint(("ask", "claim", "pass"))


@pytest.mark.parametrize(
    ("line", "intent"),
    [
        ("Jane: A\N{BLACK SPADE SUIT}", make_ask(JANE, "AS")),
        ("Jane, clavar ten", make_ask(JANE, "10C")),
        ("Jane, I could really use the ten of clubs", make_ask(JANE, "10C")),
        ("Jane, do you have the, no wait, the ten of clubs", make_ask(JANE, "10C")),
        ("J-Jane, you have ace of hearts, no?", make_ask(JANE, "AH")),
        ("Priya, jack, queen and ten of diamonds", make_ask(PRIYA, "JD", "QD", "10D")),
        ("priya jd qd 10d", make_ask(PRIYA, "JD", "QD", "10D")),
        ("declare big diamonds", Intent("claim", half_suit=HalfSuit.HIGH_DIAMONDS)),
        ("go ahead and claim it", Intent("claim", value="it")),
        ("whose chance is it", Intent("turn")),
        ("do I have the ten of spades", Intent("hand", card=Card.from_code("10S"))),
        ("does Jane have any cards left", Intent("counts", player=JANE)),
        ("how do I declare a set", Intent("help", option="claim")),
        ("give me a minute", Intent("wait")),
        ("set a goal", Intent("goal")),
        ("my hand and the score", Intent("hand", then=Intent("score"))),
        ("hang on, what's the score", Intent("score", then=Intent("wait"))),
    ],
)
def test_regional_and_informal_phrasings_are_parsed(line, intent):
    assert parse_accepted_intent(line) == intent


@pytest.mark.parametrize("line", ["four of diamonds", "and the four", "the four from her"])
def test_after_a_hit_a_card_alone_goes_to_the_same_opponent(line):
    assert parse_accepted_intent(line, last_asked=PRIYA, last_card=Card.from_code("3D")) == make_ask(PRIYA, "4D")


@pytest.mark.parametrize("line", ["Priya, seven of", "and the seven of", "Priya, seven of those"])
def test_after_a_hit_a_rank_with_of_takes_no_suit_from_the_last_card(line):
    intent = parse_typed(line, last_asked=PRIYA, last_card=Card.from_code("3D")).intent
    assert not (intent and intent.card)


def test_a_complete_claim_needs_no_claim_keyword():
    intent = parse_accepted_intent("Low spades, I have the two, three and four, Victor has the rest")
    mine = CardAssignment(0, tuple(map(Card.from_code, ("2S", "3S", "4S"))))
    assert intent.half_suit is HalfSuit.LOW_SPADES
    assert intent.placings == (mine, CardAssignment(VICTOR, rest=True))


@pytest.mark.parametrize("line", ["Jane, joker", "Jane, hand over the joker"])
def test_a_joker_with_no_color_leaves_the_card_slot_empty(line):
    hearing = parse_typed(line)
    assert (hearing.intent, hearing.doubtful) == (Intent("ask", player=JANE, value="joker"), False)


def test_a_request_in_unknown_words_needs_confirmation():
    hearing = parse_typed("Jane, unhand at once the nine of spades")
    assert (hearing.intent, hearing.doubtful) == (make_ask(JANE, "9S"), True)


def test_a_name_that_fits_two_players_is_never_acted_on():
    names = assign_seat_names(6, ["Jane", "Victor", "Janet"])
    assert parse_typed("jan, hand over the nine of spades", names=names).doubtful


def test_a_claim_can_be_corrected_in_its_dialogue():
    intent = parse_accepted_intent("no, high hearts", ("claim", *LOCAL_TABLE_TOPICS), half_suit=HalfSuit.LOW_HEARTS)
    assert intent == Intent("claim", half_suit=HalfSuit.HIGH_HEARTS)


def test_a_suit_alone_corrects_an_ask_that_is_being_read_back():
    intent = parse_accepted_intent("sorry, hearts", ("which_card", *LOCAL_TABLE_TOPICS))
    assert intent == Intent("card", suit=Suit.HEARTS)


def test_claim_it_answers_the_question_claim_it():
    topics = ("claim", *LOCAL_TABLE_TOPICS)
    assert parse_accepted_intent("yes, claim it", topics, half_suit=HalfSuit.LOW_HEARTS) == Intent("yes")


@pytest.mark.parametrize(
    ("line", "kinds"),
    [
        ("I'm new, teach me how to play", ["learn"]),
        ("let's play canadian rules", ["new_game", "set"]),
        ("I want to play a four player game", ["new_game", "set"]),
        ("use Canadian rules, please", ["set"]),
    ],
)
def test_the_menu_does_all_that_was_asked_and_no_more(line, kinds):
    assert [intent.kind for intent in flatten_intents(parse_accepted_intent(line, MENU_TOPICS))] == kinds


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("Priya, did you have the five of clubs", ("Priya, five of clubs",)),
        ("high clubs", ("claim high clubs",)),
        ("what about the weather", ()),
        ("that's with Hannah now", ()),
    ],
)
def test_a_rejected_line_suggests_the_most_similar_command(line, offered):
    hearing = parse_typed(line)
    assert hearing.intent is None
    assert hearing.suggestions[:1] == offered
