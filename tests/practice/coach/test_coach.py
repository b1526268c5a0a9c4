import re
from random import Random

import pytest

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.matches import (
    HANNAH,
    JANE,
    PRIYA,
    THOMAS,
    VICTOR,
    YOU,
    iter_random_match,
    make_match,
    run_game_script,
    to_card,
)
from voice_literature.nlg.names import format_card, format_half_suit
from voice_literature.nlu.intents import Intent
from voice_literature.practice.coach.seat_coach import QUIZ_INTERVAL_MOVES, SeatCoach, compute_advice
from voice_literature.practice.coach.tactics import MoveAdviser
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import IllegalMoveError, legal_asks
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Ask, get_move
from voice_literature.rules.ruleset import CANADIAN, STANDARD, Mode
from voice_literature.settings.schema import Settings

ODD_RULES = STANDARD.apply_changes({"deck": "jokers", "bluffing": True, "after_claim": "team-chooses"})
HOUSE_RULES = STANDARD.apply_changes(
    {"deck": "no-twos", "early_finish": True, "wrong_claim_cost": "turn", "claimer_holds": True, "hidden_counts": True}
)
TABLES = [(STANDARD, 6), (CANADIAN, 4), (ODD_RULES, 6), (STANDARD, 12), (HOUSE_RULES, 6)]


def run_coached_game(match, script, settings=None):
    async def reject_intent(intent):
        raise AssertionError(f"{intent.kind} reached the fallback handler")

    def create_coach(dialogue):
        return SeatCoach(dialogue, reject_intent)

    return run_game_script(match, script, settings=settings, alone=True, coach=create_coach)


def create_position(mode=Mode.PRACTICE, rules=STANDARD):
    """Seat 0 is on turn. Hannah has taken the nine of spades, and Victor the four of hearts."""
    hands = {YOU: "2H 3H 5H 7H 10S 2C", JANE: "4H", VICTOR: "6H", PRIYA: "3C", THOMAS: "9S 2D", HANNAH: "JS 3D"}
    match = make_match(hands, first=VICTOR, mode=mode, rules=rules)
    for by, code, of in ((VICTOR, "4H", JANE), (VICTOR, "2H", HANNAH), (HANNAH, "9S", THOMAS)):
        match.deal.play(Ask(by, to_card(code), of))
    match.deal.play(Ask(HANNAH, to_card("2D"), YOU))
    return match


def generate_positions(seeds, every=9):
    for seed in seeds:
        rules, players = TABLES[seed % len(TABLES)]
        for match, _ in iter_random_match(rules, players, seed):
            if len(match.deal.events) % every == 0 and not match.deal.finished:
                yield match


def swap_hidden_cards(match, rng):
    """Return a match that looks identical to seat 0 but has other hidden cards, or None."""
    deal, swapped_deal = match.deal, None
    hands = [set(hand) for hand in deal.dealt]
    for _ in range(25):
        swapped = [set(hand) for hand in hands]
        one, other = rng.sample(swapped[1:], 2)
        cards = {rng.choice(sorted(one)), rng.choice(sorted(other))}
        one ^= cards
        other ^= cards
        replayed_deal = Deal(match.rules, swapped, deal.initial_board.turn)
        try:
            if all(replayed_deal.play(get_move(event)) == event for event in deal.events):
                hands, swapped_deal = swapped, replayed_deal
        except IllegalMoveError:
            continue
    differs = swapped_deal and swapped_deal.hands != deal.hands
    return Match(match.rules, match.mode, match.names, [swapped_deal], match.metadata) if differs else None


def list_coach_queries(match, rng):
    deck = match.rules.deck
    return [
        *("hint", "can I claim anything"),
        *(f"where is the {format_card(c).full}" for c in rng.sample(deck.cards, 3)),
        f"what do I know about {format_half_suit(rng.choice(list(deck.half_suits))).full}",
        f"what do I know about {rng.choice(match.names[1:])}",
    ]


def test_the_coachs_words_never_change_when_hidden_cards_are_swapped():
    rng, compared = Random(1), 0
    for match in generate_positions(range(16), every=1):
        deal = match.deal
        waits_for_me = deal.board.actor == 0 and len(deal.board.pass_targets) != 1
        if waits_for_me and rng.random() < 0.3 and (other := swap_hidden_cards(match, rng)):
            asked = list_coach_queries(match, rng)
            script = [*(words for line in asked for words in (line, "why")), "quiz me", "Jane"]
            if asks := legal_asks(0, deal.board, deal.hands[0]):
                ask = rng.choice(asks)
                script += ["cancel", f"{match.names[ask.of]} {format_card(ask.card).full}", "why"]
            careful = Settings(warnings=True, confirm_moves=True)
            text = run_coached_game(match, script, careful).transcript
            assert text == run_coached_game(other, script, careful).transcript
            compared += 1
    assert compared >= 25


def test_what_is_called_certain_is_true_and_no_past_question_is_ever_told():
    certainties = 0
    for match in generate_positions(range(100, 105)):
        deal, snapshot, view = match.deal, match.get_snapshot(0), match.deal.view(0)
        adviser = MoveAdviser(snapshot, view)
        advice = [adviser.suggest_move(), adviser.describe_claims()]
        advice += map(adviser.describe_player, deal.board.seats)
        advice += map(adviser.describe_half_suit, match.rules.deck.half_suits)
        for asked in match.rules.deck.cards:
            advice.append(adviser.describe_card(asked))
            if sure := re.match(r"Certain: (\w+) has", advice[-1].message.full):
                assert sure[1] == match.names[deal.find_holder(asked)]
                certainties += 1
        for text, reason in advice:
            assert not re.search(r"\b(asks|asked for|took|gave)\b", f"{text.full} {reason.full}")
            assert reason.full.count(".") == 1
    assert certainties > 30


def test_a_hint_is_always_a_legal_ask_and_a_certain_one_hits():
    hints = 0
    for match in generate_positions(range(200, 208), every=1):
        deal = match.deal
        if deal.board.actor == 0:
            text = compute_advice(Intent("hint"), match.get_snapshot(0), deal.view(0)).message.full
            if result := re.search(r"Ask (\w+) for the ([\w ]+)", text):
                named = next(c for c in match.rules.deck.cards if format_card(c).full == result[2])
                ask = Ask(0, named, match.names.index(result[1]))
                assert deal.check_move(ask) is None
                assert "is certain" not in text or deal.find_holder(named) == ask.of
                hints += 1
    assert hints > 30


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("where is the nine of spades", "Certain: Hannah has the nine of spades."),
        ("who has the six of hearts", "Certain: Victor has the six of hearts."),
        ("where is the two of clubs", "You hold the two of clubs."),
        ("where is the eight of clubs", "There are no eights in this deck."),
        ("what do I know about low hearts", "Victor has the four and six."),
        ("what do I know about Hannah", "Certain: the nine of spades."),
        ("what do I know about Hannah", "Certainly holds some low diamonds."),
        ("can I claim anything", "Certain: you can claim low hearts. Victor has the four and six."),
        ("can I claim high spades", "No, a claim of high spades is not certain."),
        ("hint", "Certain: you can claim low hearts."),
    ],
)
def test_the_coach_answers_from_what_the_seat_knows(question, answer):
    assert answer in run_coached_game(create_position(), [question]).delivered_texts[-1]


def test_the_coach_tells_no_count_where_counts_are_hidden():
    match = create_position(rules=STANDARD.apply_changes({"hidden_counts": True}))
    text = run_coached_game(match, ["what do I know about Hannah"]).delivered_texts[-1]
    assert text.startswith("Hannah is still in. Certain: the nine of spades.")


@pytest.mark.parametrize("half_suit", [None, HalfSuit.LOW_HEARTS])
def test_a_claim_that_only_a_holder_may_make_is_left_to_a_teammate(half_suit):
    hands = {YOU: "9S", JANE: "2H 3H 4H 5H 6H", VICTOR: "7H"}
    rules = STANDARD.apply_changes({"claimer_holds": True})
    match = make_match(hands, rules=rules, first=VICTOR, mode=Mode.PRACTICE)
    for code in ("2H", "3H", "4H", "5H", "6H"):
        match.deal.play(Ask(VICTOR, to_card(code), JANE))
    text = compute_advice(
        Intent("claimable", half_suit=half_suit), match.get_snapshot(0), match.deal.view(0)
    ).message.full
    assert text == "Your team has all of low hearts, but you hold none, so a teammate must claim."


def test_an_uncertain_location_is_not_reported_as_certain():
    text = run_coached_game(create_position(), ["where is the jack of spades"]).delivered_texts[-1]
    assert text.startswith(("Not known.", "Likely, not certain"))


def test_why_gives_the_reason_for_the_last_answer():
    texts = run_coached_game(create_position(), ["why", "where is the six of hearts", "why"]).delivered_texts
    assert texts[-3].startswith("There is nothing to explain.")
    assert texts[-1] == "Every other place for that card is ruled out."


@pytest.mark.parametrize("move", [["Jane, nine of spades"], ["claim low hearts", "Thomas has the rest", "yes"]])
def test_a_move_that_is_sure_to_fail_is_warned_of_only_on_request(move):
    match = create_position()
    ui = run_coached_game(match, [*move, "why", "no"], Settings(warnings=True))
    assert "Careful:" in ui.text and len(match.deal.events) == 4
    assert re.search("(Hannah has the nine of spades|Victor has the four of hearts)", ui.text)
    assert "Careful:" not in run_coached_game(create_position(), move).text


def test_an_ask_that_may_hit_gets_no_warning():
    ui = run_coached_game(create_position(), ["Priya, queen of spades"], Settings(warnings=True))
    assert "Careful:" not in ui.text and "From Priya, queen of spades" in ui.text


def test_a_quiz_answer_is_graded():
    ui = run_coached_game(create_position(), ["quiz me", "Priya"])
    assert re.search(r"Quiz: who has the .*\? It's with (Hannah|Victor)\. Your turn\.", ui.text)
    holder = re.search(r"It's with (\w+)", ui.text)[1]
    assert "Right." in run_coached_game(create_position(), ["quiz me", holder]).delivered_texts


@pytest.mark.parametrize("quiz", [False, True])
def test_quiz_questions_are_periodic_when_enabled(quiz):
    ui = ScriptedInterface(player=lambda ui: "skip")
    dialogue = create_dialogue(ui, Settings(quiz=quiz))
    seat_coach, asked_at = SeatCoach(dialogue, None), []

    async def play_game():
        for match, _ in iter_random_match(STANDARD, 6, 3):
            with dialogue.enter_activity("always", names=match.names):
                if await seat_coach.offer_quiz(match.get_snapshot(0), match.deal.view(0)):
                    asked_at.append(len(match.deal.events))

    run_until_exit(play_game())
    assert (len(asked_at) > 1) == quiz
    assert all(b - a >= QUIZ_INTERVAL_MOVES for a, b in zip([0, *asked_at], asked_at, strict=False))


def test_in_classic_each_kind_of_help_is_declined_with_the_reason():
    match = create_position(Mode.CLASSIC)
    for words in [*list_coach_queries(match, Random(1)), "why", "quiz me", "warnings on", "quiz on"]:
        assert "because remembering is the game" in run_coached_game(match, [words]).text, words
    ui = run_coached_game(match, ["Jane, nine of spades"], Settings(warnings=True, quiz=True))
    assert "Careful" not in ui.text and "Quiz" not in ui.text


@pytest.mark.parametrize("mode", Mode)
def test_there_is_no_review_in_mid_deal(mode):
    assert "waits until the deal is over" in run_coached_game(create_position(mode), ["review"]).delivered_texts[-1]
