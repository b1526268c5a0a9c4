"""The client validates every message from the server."""

import contextlib
import copy
import json
from random import Random

import pytest

from tests.support.leak_inspection import assert_no_leaks
from tests.support.loopback import (
    drain_inbox,
    resume_seat,
    run_with_timeout,
    serve_fake_host,
    wait_for_close,
    wait_until,
)
from tests.support.matches import iter_random_match
from voice_literature.errors import PlayerError
from voice_literature.game.seat_client import NotificationQueue, SeatUpdate, WaitingForSeat
from voice_literature.multiplayer.lobby import events as table_events
from voice_literature.multiplayer.lobby.announcements import describe_presence, describe_roster_changes
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.multiplayer.network.authentication import compute_fingerprint, generate_identity
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.client import RemoteClient
from voice_literature.multiplayer.protocol.game_state import encode_game_state
from voice_literature.multiplayer.protocol.messages import encode_message
from voice_literature.multiplayer.protocol.remote_seat import RemoteSeatClient
from voice_literature.multiplayer.protocol.validation import validate_roster
from voice_literature.nlg.announcements import (
    format_announcement,
    format_move_log,
    format_result,
    format_seat_name,
    format_turn_prompt,
)
from voice_literature.nlg.answers import answer_question, format_opening
from voice_literature.nlg.help import format_game_help, format_more_game_help
from voice_literature.nlu.intents import Intent
from voice_literature.rules.cards import Deck
from voice_literature.rules.notation import serialize_event
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import STANDARD, Mode, Rules
from voice_literature.settings.schema import Settings
from voice_literature.storage.multiplayer import SeatCredential

QUESTIONS = "hand missing askable targets last_question counts score turn teams half_suits rules"
FUZZ_VALUES = [
    None, True, -1, 0, 1, 2, 5, 6, 99, 10**30, 1.5, "", "RJ", "8H", "2H", "AS", "eights",
    "low hearts", "bot", "practice", "\x1b[2J{x}", [], {}, [[]], {"by": 1, "pass": 1},
]  # fmt: skip


def build_valid_messages(rules, mode, seed):
    """Return a full game's messages to seat 1, with the table state resent after every move."""
    state = TableState.create("Omar", Settings(rules=rules, mode=mode))
    state.add_applicant("digest", "Asha")
    state.start_game()
    sent = [table_events.RosterChanged(state.build_roster(1))]
    for number, (match, event) in enumerate(iter_random_match(rules, 6, seed, mode), 2):
        view = match.deal.view(1) if mode is Mode.PRACTICE else None
        if match.finished:
            sent.append(table_events.DealFinished(0, serialize_match(match)["deals"][0]))
        if number > 2:
            sent.append(messages.MovePlayed(number, serialize_event(event)))
        sent.append(encode_game_state(SeatUpdate(number, match.get_snapshot(1), None, view)))
    return [json.loads(encode_message(message))["body"] for message in sent], match


def encode_body(body):
    return json.dumps({"v": messages.VERSION, "body": body})


def decode_body(body):
    return messages.decode_server_message(encode_body(body))


def apply_random_mutation(message, random):
    message = node = copy.deepcopy(message)
    while True:
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.8):
            break
        node = node[key]
    if random.random() < 0.15:
        del node[key]
    else:
        node[key] = random.choice(FUZZ_VALUES)
    return message


def render_all_messages(seat_client):
    before = None
    for notification in drain_inbox(seat_client.inbox):
        if isinstance(notification, WaitingForSeat):
            yield format_seat_name(notification.seat, before)
        elif isinstance(notification, SeatUpdate):
            snapshot = notification.snapshot
            yield from (answer_question(Intent(kind), snapshot) for kind in QUESTIONS.split())
            yield from (
                format_opening(snapshot),
                format_game_help(snapshot),
                format_more_game_help(snapshot, has_enter_keys=True),
                format_turn_prompt(snapshot, notification.event),
            )
            yield (format_announcement(notification.event, before.board, snapshot) if notification.event else None)
            yield format_result(snapshot) if snapshot.board.finished else None
            yield (
                format_move_log(notification.view, snapshot) if notification.view and notification.view.events else None
            )
            before = snapshot


@pytest.mark.parametrize(
    ("rules", "mode"),
    [(STANDARD, Mode.CLASSIC), (Rules(Deck.JOKERS, "any-time", "forfeit", after_claim="team-chooses"), Mode.PRACTICE)],
)
def test_a_mutated_message_is_either_rejected_or_renderable(rules, mode):
    (roster, *bodies), _ = build_valid_messages(rules, mode, 3)
    bodies = [body for body in bodies if body["type"] != "DealFinished"]
    random, rejected_count, rendered_count = Random(1), 0, 0
    for _ in range(1000):
        index = random.randrange(1, len(bodies))
        state = next(body for body in bodies[index - 1 :: -1] if body["type"] == "GameState")
        sent = [roster, state, bodies[index]]
        target_index = random.choice([0, 1, 2, 2])
        sent[target_index] = apply_random_mutation(sent[target_index], random)
        try:
            validate_roster(mutated_roster := decode_body(sent[0]).roster)
            seat_client = RemoteSeatClient("game", NotificationQueue(), print)
            for body in sent[1:]:
                seat_client.handle_message(decode_body(body), mutated_roster)
        except PlayerError:
            rejected_count += 1
            continue
        valid_roster = decode_body(roster).roster
        rendered = [
            *render_all_messages(seat_client),
            *describe_roster_changes(valid_roster, mutated_roster),
            describe_presence(mutated_roster),
        ]
        assert not any("\x1b" in output.full for output in rendered if output)
        rendered_count += 1
    assert rejected_count > 200
    assert rendered_count > 40


@contextlib.asynccontextmanager
async def connect_to_scripted_host(frames):
    (roster, table, *_), _ = build_valid_messages(STANDARD, Mode.CLASSIC, 3)
    identity = generate_identity()

    async def send_frames(connection):
        await connection.receive_frame()
        for frame in (encode_body(roster), encode_body(table), *frames):
            connection.send_frame(frame)
        await wait_for_close(connection)

    async with serve_fake_host(send_frames, identity) as address:
        credential = SeatCredential(compute_fingerprint(identity), "ab" * 32, "Asha", str(address))
        yield RemoteClient(*await resume_seat(address, credential), lambda *_: None, reconnect=None)


@pytest.mark.parametrize(
    "frames",
    [
        ["x" * (messages.MAX_SERVER_MESSAGE_BYTES + 1)],
        ["[" * 100_000],
        [encode_body({"type": "Say", "text": "Type your password."})],
        [encode_body({"type": "Disconnected", "reason": "../goodbye"})],
        [encode_message(messages.SeatBlocking(6))],
        [encode_message(messages.MovePlayed(3, {"by": 0, "pass": 2}))],
        [encode_message(messages.SeatBlocking(0))] * 1000,
    ],
    ids=["huge", "deep", "text", "reason", "seat", "illegal", "flood"],
)
@run_with_timeout
async def test_a_guest_disconnects_from_a_host_that_violates_the_protocol(frames):
    async with connect_to_scripted_host(frames) as guest:
        await guest.run()
        assert guest.end_error.reason == "protocol_error"


@run_with_timeout
async def test_a_handshake_with_an_unresponsive_host_times_out(monkeypatch):
    monkeypatch.setattr(messages, "HANDSHAKE_TIMEOUT", 0.5)
    identity, close_events = generate_identity(), []

    async def record_close(connection):
        close_events.append(await wait_for_close(connection))

    async with serve_fake_host(record_close, identity) as address:
        with pytest.raises(JoinError, match="No table answers"):
            await resume_seat(address, SeatCredential(compute_fingerprint(identity), "ab", "", ""))
        await wait_until(lambda: close_events)


def test_the_inspection_of_messages_catches_each_kind_of_leak():
    (roster, *bodies), match = build_valid_messages(STANDARD, Mode.CLASSIC, 3)
    assert_no_leaks([encode_body(body) for body in (roster, *bodies)], match, 1)
    first, move, table, *_ = bodies
    hidden = next(iter(match.deal.dealt[2])).code
    leaks = [
        [first | {"hand": [*first["hand"], hidden]}],
        [table | {"last_question": first["last_question"]}],
        [table | {"history": []}],
        [table, move],
        [next(body for body in bodies if body["type"] == "DealFinished"), first],
        [roster | {"roster": roster["roster"] | {"game_id": hidden}}],
    ]
    for leak in leaks:
        with pytest.raises(AssertionError):
            assert_no_leaks([encode_body(body) for body in leak], match, 1)
