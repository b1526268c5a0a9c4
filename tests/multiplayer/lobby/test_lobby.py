"""The lobby's dialogue and seating state."""

from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from scripts.simulation.speech import generate_silence, get_model_directory, synthesize_speech
from tests.support.matches import make_random_finished_match
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.bots.levels import Level
from voice_literature.multiplayer.activities.table_dialogue import TableDialogue, TableServices
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.announcements import describe_presence, describe_roster_changes
from voice_literature.multiplayer.lobby.credentials import generate_join_code, normalize_join_code
from voice_literature.multiplayer.lobby.dialogue import LOBBY_TOPICS, answer_roster_query
from voice_literature.multiplayer.lobby.execution import execute_command
from voice_literature.multiplayer.lobby.invitation import InvitationChannels
from voice_literature.multiplayer.lobby.prompts import prompt_for_join_code
from voice_literature.multiplayer.lobby.state import OWNER_ID, TableState
from voice_literature.multiplayer.local_client import LocalClient
from voice_literature.multiplayer.registry import TableRegistry
from voice_literature.nlg.messages import Message
from voice_literature.nlu.grammar import list_slot_values
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.tokenization import compute_phonetic_key
from voice_literature.rules.match import rotate_match
from voice_literature.rules.ruleset import CANADIAN
from voice_literature.settings.schema import Settings


def create_state(*names, **settings):
    state = TableState.create("Omar", Settings(**settings))
    for name in names:
        assert state.add_applicant(f"digest of {name}", name) is None
    return state


def run_host_commands(state, *script):
    ui = ScriptedInterface(script, spoken=True)
    ui.checked_names = []

    async def record_names(names):
        ui.checked_names.append(names)
        return []

    async def run_dialogue():
        ui.table = TableRegistry().add_table(state, lambda: None)
        client = LocalClient(ui.table, OWNER_ID, lambda *_: None)
        client.connect()
        channels = InvitationChannels(Message.from_text("Address: here"))
        services = TableServices(lambda: None, lambda _: None, record_names, invitation_channels=channels)
        await TableDialogue(create_dialogue(ui, state.settings), client, services).run()

    run_until_exit(run_dialogue())
    return ui


def test_the_host_hears_who_joins_and_can_ask_who_is_here():
    state = create_state("Asha")

    def add_bob(ui):
        ui.table.submit_application("digest", "Bob")
        return "who is here"

    ui = run_host_commands(state, add_bob, "swap Bob and Priya")
    assert "Bob has joined." in ui.delivered_texts
    assert ui.checked_names[1] == ("Omar", "Asha", "Bob", "Priya", "Thomas", "Hannah")
    assert state.build_roster(0).names[2:4] == ("Priya", "Bob")
    assert describe_presence(state.build_roster(1)).full == ("Here: Omar, you and Bob. Bots: Priya, Thomas and Hannah.")


def test_moving_a_guest_to_a_team_swaps_with_a_bot_or_prompts_the_host():
    ui = run_host_commands(create_state("Asha"), "put Asha on my team")
    assert ui.delivered_texts[-1].startswith("Your teammates are Asha and Thomas.")
    ui = run_host_commands(create_state("Asha", "Bob", "Carlos", players=4), "put Asha on my team", "Bob")
    assert ui.delivered_texts[-2:] == ["Swap with whom?", "Your teammate is Asha. Against you: Bob and Carlos."]


def test_the_host_can_change_sides_and_still_has_seat_zero():
    state = create_state("Asha", "Bob", "Carlos", players=4)
    ui = run_host_commands(state, "swap me and Asha")
    assert state.build_roster(0).names[0] == "Omar"
    assert ui.delivered_texts[-1] == "Your teammate is Carlos. Against you: Bob and Asha."


def test_rules_levels_and_size_said_in_the_lobby_hold_for_the_game_and_guests_are_told():
    state = create_state("Asha")
    old_roster = state.build_roster(1)
    ui = run_host_commands(state, "eight players, canadian rules", "expert opponents")
    assert not execute_command(state, 0, commands.StartGame())
    assert "next game" not in ui.text
    assert (len(state.match.names), state.match.rules) == (8, CANADIAN)
    state.return_to_lobby()
    assert [message.full for message in describe_roster_changes(old_roster, state.build_roster(1))] == [
        "Eight players.",
        "Canadian rules.",
        "Bots with you: expert. Bots against you: strong.",
    ]


def test_reducing_the_player_count_never_unseats_a_guest():
    state = create_state("Asha", "Bob", "Carlos", "Dev", players=8)
    state.swap_seats(1, 7)
    state.apply_settings(replace(state.settings, players=4))
    assert len(state.occupants) == 6
    assert len(state.build_roster(0).people) == 5


def test_too_few_seats_are_refused_with_the_reason():
    state = create_state("Asha", "Bob", "Carlos", "Dev", "Eve", "Femi", players=8)
    ui = run_host_commands(state, "four players")
    assert ui.delivered_texts[-1].startswith("Seven people have seats, so the table can't be that small.")
    assert state.settings.players == 8


def test_a_bot_is_renamed_when_a_guest_has_its_name():
    names = create_state("priya").build_roster(0).names
    assert [name.casefold() for name in names].count("priya") == 1


def test_removing_a_guest_changes_the_code_and_only_guests_can_be_removed():
    state = create_state("Asha")
    code = state.invitation.code
    ui = run_host_commands(state, "remove Victor", "remove Asha")
    assert ui.delivered_texts[-4:] == [
        "Only a guest can be removed.",
        "The code and the link have changed.",
        f"Join code: {state.invitation.code}",
        "Asha has left.",
    ]
    assert state.invitation.code != code
    assert not state.person_ids


def test_a_name_recognized_before_the_seats_changed_removes_nobody_else():
    state = create_state("Asha")

    def replace_guest(ui):
        state.release_seat(1)
        ui.table.submit_application("digest", "Bob")
        return "remove Asha"

    run_host_commands(state, replace_guest)
    assert state.build_roster(0).names[1] == "Bob"


def test_a_level_changed_in_a_game_takes_effect_for_that_side_only():
    state = create_state("Asha", teammates=Level.CASUAL)
    state.start_game()
    state.apply_settings(replace(state.settings, opponents=Level.EXPERT, rules=CANADIAN))
    assert state.build_roster(0).levels == (Level.CASUAL, Level.EXPERT)
    assert state.build_roster(0).rules != CANADIAN


def test_guests_are_told_when_a_bot_is_renamed_in_a_game():
    state = create_state("Asha", players=4)
    state.start_game()
    old_roster = state.build_roster(1)
    assert not execute_command(state, 0, commands.RenamePlayer("Priya", "Maria"))
    assert [message.full for message in describe_roster_changes(old_roster, state.build_roster(1))] == [
        "Priya is now Maria."
    ]


def test_a_guest_cannot_use_host_commands_but_can_change_personal_settings():
    state = create_state("Asha")
    roster = state.build_roster(1)
    assert execute_command(state, 1, commands.StartGame()) == "host_only"
    for intent in (Intent("remove"), Intent("set", option="rules", value="canadian")):
        assert answer_roster_query(roster, intent).full == "That is up to the host, Omar."
    assert not answer_roster_query(roster, Intent("set", option="rate", number=300))


def test_a_typed_code_may_have_typos_capitals_and_punctuation():
    assert run_until_exit(prompt_for_join_code(create_dialogue(ScriptedInterface(["Tiger, umbrela piano."])))) == (
        "tiger umbrella piano"
    )
    assert run_until_exit(prompt_for_join_code(create_dialogue(ScriptedInterface(["cancel"])))) is None
    assert normalize_join_code(" Join code: Tiger-umbrella  PIANO\x1b.") == "tiger umbrella piano"


def test_codes_are_three_of_128_short_words_no_two_of_them_alike():
    words = list_slot_values("code_word")
    assert len(words) == 128
    assert len({generate_join_code() for _ in range(50)}) > 45
    assert len("Join code: " + " ".join(sorted(words, key=len)[-3:])) <= 40
    for index, word in enumerate(words):
        for other in words[:index]:
            assert Levenshtein.distance(word, other) > 2
            assert Levenshtein.distance(compute_phonetic_key(word), compute_phonetic_key(other)) > 2


def test_lobby_commands_are_recognized_from_synthesized_speech():
    transcriber = Transcriber(get_model_directory())
    transcriber.listen_for(Context(LOBBY_TOPICS, create_state("Maria").build_roster(0).names))
    expected = {
        "who is here": Intent("who_is_here"),
        "put Maria on my team": Intent("put", player=1, value="ours"),
        "swap Maria and Thomas": Intent("swap", player=1, then=Intent("swap_with", player=4)),
        "remove Maria": Intent("remove", player=1),
        "start the game": Intent("start"),
    }
    for words, intent in expected.items():
        [hearing] = transcriber.feed(
            np.concatenate((generate_silence(0.4), synthesize_speech(words), generate_silence(1.5)))
        )
        assert hearing.intent == intent


def test_a_match_rotated_to_another_seat_is_equivalent():
    match = make_random_finished_match(7)
    match.names = ("Omar", *match.names[1:])
    turned = rotate_match(3, match)
    assert turned.names == ("You", "Thomas", "Hannah", "Omar", "Jane", "Victor")
    assert turned.deal.dealt[0] == match.deal.dealt[3]
    assert turned.score == match.score[::-1]
    assert turned.finished
    assert not turned.metadata
