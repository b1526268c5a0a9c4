"""Moves, pacing and connection loss at a hosted table."""

import asyncio
from dataclasses import replace
from random import Random

import pytest

from tests.support.loopback import (
    FaultyProxy,
    drain_inbox,
    drain_messages,
    open_table,
    run_with_timeout,
    wait_for_close,
    wait_for_notification,
    wait_until,
)
from tests.support.matches import choose_random_move, make_match, to_card
from voice_literature.game.seat_client import BotsIdle, GameAdjourned, MoveRejected, SeatUpdate, WaitingForSeat
from voice_literature.multiplayer import idle_monitor
from voice_literature.multiplayer import table as tables
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.presence import SeatPresence
from voice_literature.multiplayer.network import websocket
from voice_literature.multiplayer.protocol import client as guests
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.messages import encode_message
from voice_literature.rules.cards import Deck, HalfSuit
from voice_literature.rules.moves import Ask, Claim
from voice_literature.rules.notation import serialize_move
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import STANDARD, Mode, Rules

GUEST_NAMES = ("Asha", "Bob", "Carlos")
HANDS = {0: "2H 9S", 1: "3H 10S", 2: "4H", 3: "5H"}
ASHAS_HIT = Ask(1, to_card("2H"), 0)
OMARS_MISS = Ask(0, to_card("4H"), 1)


@pytest.fixture(autouse=True)
def _short_retry_delays(monkeypatch):
    monkeypatch.setattr(guests, "RETRY_SECONDS", (0.01, 0.05))


def create_four_player_match(first=1, **options):
    return make_match(HANDS, players=4, first=first, **options)


def drain_events(inbox):
    return [
        notification.event
        for notification in drain_inbox(inbox)
        if isinstance(notification, SeatUpdate) and notification.event
    ]


@pytest.mark.parametrize(
    ("mode", "rules"),
    [
        (Mode.CLASSIC, Rules(target_score=7, bonus="last", claim_when="any-time")),
        (Mode.PRACTICE, Rules(Deck.JOKERS, bluffing=True, after_claim="team-chooses")),
        (Mode.PRACTICE, Rules(instant_claim=True, misplaced_claim="forfeit", high_points=2)),
    ],
)
@run_with_timeout
async def test_each_guest_has_exactly_the_runners_snapshot_for_that_seat(mode, rules):
    async with open_table(*GUEST_NAMES, players=4, mode=mode, rules=rules) as table:
        await table.start(seed=5)
        match, runner, random = table.state.match, table.runner, Random(5)
        while not match.finished:
            number = runner.sequence_number
            if match.deal.finished:
                table.mark_all_ready()
                updates = [await table.wait_for_update(seat_client, number + 1) for seat_client in table.seat_clients]
            else:
                updates = await table.play(choose_random_move(match.deal, random))
            for seat, update in enumerate(updates):
                assert update.snapshot == match.get_snapshot(seat)
                assert update.view == (match.deal.view(seat) if mode is Mode.PRACTICE else None)
                deal_count = len(table.stored_deals[seat].deals) if seat in table.stored_deals else 0
                assert deal_count == sum(deal.finished for deal in match.deals)
        assert serialize_match(table.stored_deals[3])["deals"] == serialize_match(match)["deals"]
        assert not table.stored_deals[3].metadata


@run_with_timeout
async def test_no_move_is_made_until_the_slowest_listener_is_ready_and_the_others_hear_who(monkeypatch):
    monkeypatch.setattr(idle_monitor, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(idle_monitor, "IDLE_TICKS", 10_000)
    async with open_table(*GUEST_NAMES, players=4) as table:
        await table.start(create_four_player_match())
        *ready_seats, slow_seat = table.seat_clients
        for seat_client in ready_seats:
            seat_client.send_ready(1)
        ready_seats[1].submit_move(ASHAS_HIT, 1)
        await wait_until(lambda: table.runner.seat_clients[1].acknowledged_number)
        assert await wait_for_notification(WaitingForSeat, ready_seats[0].inbox) == WaitingForSeat(3)
        assert not table.state.match.deal.events
        slow_seat.send_ready(1)
        assert (await table.wait_for_update(slow_seat, 2)).event.ask == ASHAS_HIT


@run_with_timeout
async def test_anyone_can_say_wait_and_the_others_are_told_for_whom():
    async with open_table(*GUEST_NAMES, players=4) as table:
        await table.start(create_four_player_match())
        table.seat_clients[2].request_hold(is_explicit=True)
        for seat in (0, 1, 3):
            assert await wait_for_notification(WaitingForSeat, table.seat_clients[seat].inbox) == WaitingForSeat(2)


@run_with_timeout
async def test_of_two_claims_the_first_to_arrive_stands_and_the_loser_is_told():
    async with open_table(*GUEST_NAMES, players=4) as table:
        await table.start(create_four_player_match(rules=replace(STANDARD, claim_when="any-time")))
        low = STANDARD.deck.half_suits[HalfSuit.LOW_HEARTS]
        claims = {seat: Claim(seat, HalfSuit.LOW_HEARTS, dict.fromkeys(low, seat)) for seat in (3, 2)}
        for seat, claim in claims.items():
            table.seat_clients[seat].submit_move(claim, 1)
            await wait_until(lambda seat=seat: table.runner.seat_clients[seat].acknowledged_number)
        table.mark_all_ready()
        assert (await table.wait_for_update(table.seat_clients[2], 2)).event.claim == claims[3]
        assert await wait_for_notification(MoveRejected, table.seat_clients[2].inbox) == MoveRejected()
        table.mark_all_ready()
        for seat_client in table.seat_clients:
            await wait_for_notification(BotsIdle, seat_client.inbox)
        assert len(table.state.match.deal.events) == 1


@run_with_timeout
async def test_a_guest_cannot_move_for_another_seat_or_against_the_rules():
    async with open_table(*GUEST_NAMES, players=4) as table:
        await table.start(create_four_player_match())
        table.mark_all_ready()
        for seat, move in ((3, ASHAS_HIT), (1, Ask(1, to_card("5H"), 3)), (1, Ask(1, to_card("2H"), 99))):
            table.seat_clients[seat].submit_move(move, 1)
            await wait_for_notification(MoveRejected, table.seat_clients[seat].inbox)
        assert not table.state.match.deal.events


@pytest.mark.parametrize("lost", ["up", "down"])
@run_with_timeout
async def test_a_move_in_flight_during_a_disconnection_is_played_once(lost):
    async with open_table(players=4) as table, FaultyProxy(table.address) as relay:
        asha = await table.join_guest("Asha", relay.address)
        await table.start(create_four_player_match())
        relay.dropped_directions.add(lost)
        byte_count, events = len(relay.forwarded_bytes), table.state.match.deal.events
        table.host_seat.send_ready(1)
        asha.seat_client.submit_move(ASHAS_HIT, 1)
        await wait_until(lambda: events if lost == "down" else len(relay.forwarded_bytes) > byte_count)
        relay.drop_connections()
        await wait_until(lambda: asha.seat_client.latest_update.sequence_number == 2)
        assert drain_events(asha.inbox) == events
        table.mark_all_ready()
        await wait_for_notification(BotsIdle, asha.inbox)
        assert [event.ask for event in events] == [ASHAS_HIT]


@run_with_timeout
async def test_a_question_lost_in_a_disconnection_is_delivered_on_reconnection():
    async with open_table(players=4) as table, FaultyProxy(table.address) as relay:
        asha = await table.join_guest("Asha", relay.address)
        await table.start(create_four_player_match(first=0))
        relay.dropped_directions.add("down")
        table.mark_all_ready()
        table.host_seat.submit_move(OMARS_MISS, 1)
        await table.wait_for_update(table.host_seat, 2)
        relay.drop_connections()
        assert (await table.wait_for_update(asha.seat_client, 2)).event.ask == OMARS_MISS


@run_with_timeout
async def test_the_game_waits_for_a_disconnected_guest_until_a_bot_substitutes(monkeypatch):
    monkeypatch.setattr(tables, "GRACE_SECONDS", 0.01)
    monkeypatch.setattr(guests, "GRACE_SECONDS", 0.01)
    async with open_table(players=4) as table, FaultyProxy(table.address) as relay:
        asha = await table.join_guest("Asha", relay.address)
        await table.start(create_four_player_match())
        table.mark_all_ready()
        relay.is_down = True
        relay.drop_connections()
        await wait_until(lambda: asha.is_reconnecting and table.host.roster.filter_seats(SeatPresence.DISCONNECTED))
        assert drain_messages(table.host.inbox) == ["Asha is away. Wait, or say: let a bot play for Asha."]
        match = table.state.match
        assert not match.deal.events

        assert not table.execute_command(commands.SubstituteBot("Asha"))
        for number in (1, 2, 3):
            table.host_seat.send_ready(number)
            if match.deal.board.actor == 0:
                table.host_seat.submit_move(choose_random_move(match.deal, Random(1)), number)
            await table.wait_for_update(table.host_seat, number + 1)
        drain_inbox(asha.inbox)
        relay.is_down = False
        update = await table.wait_for_update(asha.seat_client, 4)
        assert update == SeatUpdate(4, match.get_snapshot(1), levels=table.runner.lineup.levels)
        assert drain_messages(table.host.inbox) == ["Asha is back."]
        assert 1 in table.runner.seat_clients


@run_with_timeout
async def test_a_half_open_connection_is_detected_at_both_ends(monkeypatch):
    monkeypatch.setattr(websocket, "PING_SECONDS", 0.1)
    monkeypatch.setattr(websocket, "RECEIVE_TIMEOUT", 0.6)
    monkeypatch.setattr(tables, "GRACE_SECONDS", 0.01)
    async with open_table(players=4) as table, FaultyProxy(table.address) as relay:
        asha = await table.join_guest("Asha", relay.address, reconnect_timeout=0.3)
        relay.is_down, relay.dropped_directions = True, {"up", "down"}
        await wait_until(lambda: table.host.roster.filter_seats(SeatPresence.DISCONNECTED))
        assert (await wait_until(lambda: asha.end_error)).reason == "reconnect_timeout"


@run_with_timeout
async def test_a_guest_finds_a_host_whose_address_has_changed():
    async with open_table(players=4) as table:

        async def discover_addresses():
            return [table.address]

        async with FaultyProxy(table.address) as relay:
            asha = await table.join_guest("Asha", relay.address, discover_addresses=discover_addresses)
            relay.is_down = True
            relay.drop_connections()
            await wait_until(lambda: asha.connector.credential.address == str(table.address))


@run_with_timeout
async def test_a_second_client_takes_the_seat_and_the_first_does_not_reconnect():
    async with open_table("Asha", players=4) as table:
        await table.start(create_four_player_match())
        second = await table.resume_guest(table.guests[0].connector.credential)
        assert (await wait_until(lambda: table.guests[0].end_error)).reason == "replaced"
        assert (await table.wait_for_update(second.seat_client, 1)).snapshot.hand == table.state.match.deal.hands[1]


@pytest.mark.parametrize(
    "frames",
    [
        ["x" * (messages.MAX_CLIENT_MESSAGE_BYTES + 1)],
        ['{"v": 1, "type": "play"'],
        [encode_message(messages.RunnerIdle(1))],
        [encode_message(messages.Ready("prepared", -1))],
        [encode_message(messages.SubmitMove("prepared", 1, {"by": 3, "ask": "1X", "of": 0}))],
        [encode_message(messages.Ready("prepared", 1))] * 1000,
        [encode_message(messages.SubmitMove("prepared", 1, serialize_move(OMARS_MISS)))] * 1000,
        [encode_message(messages.Hold("prepared", True))] * 50,
    ],
    ids=["huge", "cut", "unknown", "range", "card", "flood", "moves", "nagging"],
)
@run_with_timeout
async def test_a_guest_who_breaks_the_protocol_is_dropped_and_the_game_is_unharmed(frames):
    async with open_table("Asha", "Bob", players=4) as table:
        (connection, _), connector = await table.request_seat("Carlos")
        await table.start(create_four_player_match())
        for frame in frames:
            connection.send_frame(frame)
        await wait_for_close(connection)
        carlos = await table.resume_guest(connector.credential)
        await wait_until(lambda: carlos.seat_client.latest_update)
        assert {update.event.ask for update in await table.play(ASHAS_HIT)} == {ASHAS_HIT}


@run_with_timeout
async def test_guests_follow_the_host_back_to_the_lobby_and_into_the_next_game():
    async with open_table("Asha", players=4) as table:
        [asha] = table.guests
        await table.start(create_four_player_match())
        first = asha.seat_client
        table.execute_command(commands.ReturnToLobby())
        await wait_for_notification(GameAdjourned, first.inbox)
        assert asha.seat_client is None
        await table.start()
        first.submit_move(ASHAS_HIT, 1)
        await asyncio.sleep(0.02)
        assert table.runner.seat_clients[1].acknowledged_number is None


@run_with_timeout
async def test_each_move_is_saved_before_any_guest_is_told_of_it():
    saved = []

    def record_save():
        if saved:
            saved.append(table.runner.seat_clients[1].inbox._progress.sequence_number)

    async with open_table("Asha", players=4, save=record_save) as table:
        await table.start(create_four_player_match())
        saved.append("from here")
        await table.play(ASHAS_HIT)
        assert saved == ["from here", 1]
