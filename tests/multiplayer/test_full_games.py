"""Full games between six processes, over loopback."""

import asyncio
import contextlib
import json
import sys
from dataclasses import replace
from random import Random

import pytest

from scripts.simulation.sound_card import VirtualSoundCard, needs_card
from scripts.simulation.speech import get_model_directory, synthesize_speech
from tests.support.leak_inspection import assert_no_leaks
from tests.support.loopback import FaultyProxy, run_with_timeout, wait_until
from tests.support.process_cluster import NAMES, ProcessCluster, plan_game
from voice_literature.multiplayer.activities.hosting import HostedTable
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.authentication import generate_identity
from voice_literature.nlg.announcements import format_question
from voice_literature.rules.legality import legal_asks
from voice_literature.rules.match import Match, rotate_match
from voice_literature.rules.moves import Asked, Claim, Pass
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import STANDARD, Mode
from voice_literature.settings.schema import Settings
from voice_literature.storage.multiplayer import HostedGameFile

SEED = 918_273_645_001


def format_questions(seat, match):
    snapshot = match.get_snapshot(seat)
    return [format_question(event, snapshot).full for event in match.deal.events if type(event) is Asked]


def assert_final_state(cluster, match, code):
    for seat, player in enumerate(cluster.players):
        [saved_match] = player.finished_games
        assert serialize_match(saved_match) == serialize_match(rotate_match(seat, match))
        assert "Traceback" not in player.output
        assert "fault" not in player.output
        if seat:
            messages = assert_no_leaks(player.frames, match, seat, (match.seed, code))
            assert {"GameState", "MovePlayed", "DealFinished"} <= {message["type"] for message in messages}


@run_with_timeout
async def test_no_move_is_lost_or_duplicated_when_connections_drop_and_processes_die(tmp_path):
    match, script = plan_game(STANDARD, SEED)
    random = Random(SEED)
    host_kills = random.sample(range(2, len(script) - 2), 3)
    guest_kill = random.choice([index for index in range(2, len(script) - 2) if index not in host_kills])
    with ProcessCluster(tmp_path) as cluster:
        host, players = cluster.host, cluster.players
        code, address = await cluster.start_host("--port", 0, "--seed", SEED)
        target = ServerAddress.from_string(address)
        async with contextlib.AsyncExitStack() as stack:
            relays = [await stack.enter_async_context(FaultyProxy(target)) for _ in cluster.guests]
            for guest, relay in zip(cluster.guests, relays, strict=True):
                await cluster.join_guest(guest, relay.address, code)
            host.type_lines("start")
            await host.expect_output("Your teammates are")
            for index, step in enumerate(script):
                mover = step and players[step[0]]
                if index == guest_kill:
                    players[-1].restart_process("join", relays[-1].address, "--text")
                if mover:
                    mover.type_lines(*step[1])
                await asyncio.sleep(random.uniform(0, 0.02))
                if index in host_kills:
                    host.restart_process("host", "--text", "--bind", target.host, "--port", target.port)
                    if mover is host and len(cluster.moves) == index:
                        host.type_lines(*step[1])
                elif random.random() < 0.3:
                    random.choice(relays).drop_connections()
                await wait_until(lambda index=index: len(cluster.moves) > index)
            for player in players:
                await player.expect_output("Game over")
                player.type_lines("how am I doing")
                await player.expect_output("Against friends: ")

        assert cluster.moves == serialize_match(match)["deals"][0]["moves"]
        assert host.output.count(f"Join code: {code}") > 1
        assert_final_state(cluster, match, code)
        for seat, guest in enumerate(cluster.guests[:-1], 1):
            expected_questions = format_questions(seat, match)
            lines = (line.partition(": ") for line in guest.output.splitlines())
            announced = [f"{ask}: {answer.split()[0]}" for ask, _, answer in lines if answer]
            assert [line for line in announced if line in expected_questions] == expected_questions


def choose_scripted_move(deal, random):
    """Each seat asks once and misses, and then the first player claims every half-suit."""
    board, seat = deal.board, deal.board.actor
    if board.passer is not None:
        return Pass(seat, board.pass_targets[0])
    if len(deal.events) < len(NAMES):
        asks = legal_asks(seat, board, deal.hands[seat])
        next_seat = (seat + 1) % len(NAMES)
        return next(a for a in asks if a.of == next_seat and a.card not in deal.hands[next_seat])
    half_suit, teammate = board.remaining_half_suits[0], (seat + 2) % len(NAMES)
    cards = board.rules.deck.half_suits[half_suit]
    return Claim(seat, half_suit, {c: seat if c in deal.hands[seat] else teammate for c in cards})


@needs_card
@pytest.mark.skipif(sys.platform != "linux", reason="needs the virtual sound card")
@run_with_timeout
async def test_a_guest_finds_the_table_says_the_code_and_plays_by_voice(tmp_path, monkeypatch):
    starts = ((n, Match.begin(STANDARD, Mode.CLASSIC, NAMES, n)) for n in range(SEED, SEED + 99))
    seed = next(seed for seed, candidate in starts if candidate.deal.board.turn == 0)
    match, script = plan_game(STANDARD, seed, choose_scripted_move)
    with ProcessCluster(tmp_path) as cluster, VirtualSoundCard() as card, card.record_sink() as recording:
        host, jane = cluster.host, cluster.guests[0]
        # A random code would make the test depend on how one voice says any three words.
        monkeypatch.setenv("VOICE_LITERATURE_HOME", str(host.home))
        state = TableState.create(host.name, Settings())
        state.invitation = replace(state.invitation, code="tiger umbrella piano")
        HostedTable(state, generate_identity(), 0).save_to_file(HostedGameFile())
        settings = "rate = 450\ngap = 0\nbeat = 0\nheadphones = true\nstyle = 'brief'\n"
        (jane.home / "settings.toml").write_text(settings + "cue_volume = 0\n")

        async def speak_once(words, is_done):
            await asyncio.to_thread(recording.wait_for_quiet, 0, 0.5)
            await asyncio.to_thread(card.play_to_microphone, synthesize_speech(words))
            await wait_until(is_done)

        code, address = await cluster.start_host("--seed", seed)
        arguments = "join", "--name", jane.name, "--model", get_model_directory()
        jane.start(*arguments, extra_environment=card.environment)
        await jane.expect_output("What is the join code?")
        await speak_once(code, lambda: "Jane has joined." in host.output)
        for guest in cluster.guests[1:]:
            await cluster.join_guest(guest, address, code)
        host.type_lines("start")
        for index, step in enumerate(script):
            if step and step[0] == 1:
                await jane.expect_output("Your turn")
                await speak_once("last question", lambda: jane.output.count("Omar you") > 1)
                await speak_once(*step[1], lambda index=index: len(cluster.moves) > index)
            elif step:
                cluster.players[step[0]].type_lines(*step[1])
            await wait_until(lambda index=index: len(cluster.moves) > index)
        await jane.expect_output("Turning point")

        assert json.dumps(cluster.moves) == json.dumps(serialize_match(match)["deals"][0]["moves"])
        assert_final_state(cluster, match, code)
