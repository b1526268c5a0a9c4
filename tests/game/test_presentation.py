"""Game output in braille, in the brief style, for typed input and as selectable options."""

import re
from random import Random

import pytest
from hypothesis import given, settings, strategies

from scripts.simulation.scripted_ui import ScriptedInterface
from tests.support.cli_runner import run_cli
from tests.support.matches import JANE, THOMAS, YOU, make_endgame, make_match, run_game_script, to_card
from voice_literature.dialogue.user_interface import adapt_message
from voice_literature.nlg.hand_answers import format_cards_by_half_suit
from voice_literature.nlg.messages import MessageStyle
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Decision, Hearing, Intent
from voice_literature.rules.cards import Deck
from voice_literature.rules.moves import Ask, Claimed
from voice_literature.settings.schema import Settings

SHORT = Settings(style=MessageStyle.BRAILLE, short_cards=True)


@settings(max_examples=40)
@given(strategies.sampled_from(Deck), strategies.integers(0, 2**32), strategies.integers(12, 80))
def test_any_hand_of_eight_is_shorter_in_brief_and_fits_the_braille_line(deck, seed, width):
    hand = format_cards_by_half_suit(Random(seed).sample(deck.cards, 8), deck)
    assert len(hand.brief) < len(hand.full)
    assert len(adapt_message(hand, SHORT, typing=False).braille) <= 40
    narrow = adapt_message(hand, Settings(braille_width=width), typing=False)
    assert max(map(len, narrow.braille.splitlines())) <= width


def test_short_card_names_are_read_and_never_spoken():
    hand = format_cards_by_half_suit(map(to_card, ("2H", "5H", "10S", "KS")), Deck.NO_EIGHTS)
    adapted = adapt_message(hand, SHORT, typing=False)
    assert (adapted.braille, adapted.full) == ("2h 5h, 10s ks", hand.full)


def test_with_no_sound_the_game_says_type_and_never_say(tmp_path):
    lines = ["help", "how do I claim", "keys", "skip to my turn", "claim low hearts", "help", "x"]
    lines += ["rematch", "resign", "yes", "help", "menu", "help"]
    output = run_cli(tmp_path, "play", "--text", "--seed", 3, lines=lines).stdout
    assert "Type rematch" in output
    assert not re.search(r"\bsay\b", output, re.IGNORECASE)


class DisplayUI(ScriptedInterface):
    """Records the display state, from which `select_option` steps choose."""

    def render_display(self, display):
        self.display_state = display


def make_key_input(kind):
    return Hearing("", Intent(kind), Decision.ACT, typed=True)


def select_option(label):
    def run_step(ui):
        (intent,) = (o.intent for o in ui.display_state.options if o.label.to_capitalized().full == label)
        return Hearing("", intent, Decision.ACT, typed=True)

    return run_step


def play_with_display(match, *script):
    return run_game_script(match, ui=DisplayUI(script), alone=True)


def test_an_ask_can_be_made_from_the_options_alone():
    match = make_match({YOU: "2H 10S", JANE: "9S"})
    play_with_display(
        match, make_key_input(IntentKind.ASK), *map(select_option, ("Jane", "High spades", "Nine of spades"))
    )
    assert match.deal.events[0].ask == Ask(YOU, to_card("9S"), JANE)


@pytest.mark.parametrize(
    "script",
    [
        (make_key_input(IntentKind.CLAIM), *map(select_option, ("Low hearts", "Thomas", "Thomas"))),
        ("claim low hearts", select_option("Thomas has the six and seven")),
    ],
)
def test_a_claim_can_be_made_from_the_options_alone(script):
    match = make_match({YOU: "2H 3H 4H 5H", THOMAS: "6H 7H"})
    play_with_display(match, *script, select_option("Claim it"))
    (claimed,) = match.deal.events
    assert isinstance(claimed, Claimed)
    assert claimed.right


def test_the_actions_after_a_finished_game_are_selectable():
    ui = play_with_display(make_endgame({YOU: "2H 3H 4H 5H 6H 7H"}), "claim low hearts", select_option("New game"))
    assert ui.left_for.kind == IntentKind.NEW_GAME
