"""House rules and endings at a hosted table."""

import json
from dataclasses import replace
from random import Random

import pytest

from tests.support.loopback import (
    drain_messages,
    open_table,
    resume_seat,
    run_with_timeout,
    wait_until,
)
from tests.support.matches import choose_random_move
from voice_literature.bots.levels import Level
from voice_literature.game.lineup import apply_level_override
from voice_literature.multiplayer import table as tables
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.presence import SeatPresence
from voice_literature.multiplayer.network.websocket import WebSocketConnection
from voice_literature.multiplayer.protocol.client import GameOverError
from voice_literature.rules.cards import Deck
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import Mode, Rules

THREE = ("Asha", "Bob", "Carlos")


@pytest.fixture
def sent(monkeypatch):
    """Every message sent, with its connection."""
    frames, send_frame = [], WebSocketConnection.send_frame

    def record_frame(connection, frame):
        frames.append((connection, json.loads(frame)["body"]))
        send_frame(connection, frame)

    monkeypatch.setattr(WebSocketConnection, "send_frame", record_frame)
    return frames


def get_visible_state(snapshot):
    """Return a seat's permitted information, with the announced counts instead of the board's."""
    counts = [snapshot.get_card_count(seat) for seat in snapshot.board.seats]
    return counts, replace(snapshot, board=replace(snapshot.board, counts=()))


async def play_out(table, seed):
    match, random = table.state.match, Random(seed)
    while not match.finished:
        for seat, update in enumerate(await table.play(choose_random_move(match.deal, random))):
            assert get_visible_state(update.snapshot) == get_visible_state(match.get_snapshot(seat))


@pytest.mark.parametrize(
    ("mode", "rules"),
    [
        (Mode.CLASSIC, Rules(hidden_counts=True, announce_last_card=True, claim_when="any-time")),
        (Mode.PRACTICE, Rules(Deck.NO_TWOS, hidden_counts=True, wrong_claim_cost="turn")),
        (Mode.CLASSIC, Rules(early_finish=True, wrong_claim_cost="point", claimer_holds=True)),
    ],
)
@run_with_timeout
async def test_each_guest_follows_the_game_and_gets_its_record(mode, rules):
    async with open_table(*THREE, players=4, mode=mode, rules=rules) as table:
        await table.start(seed=3)
        await play_out(table, 3)
        assert serialize_match(table.stored_deals[2])["deals"] == serialize_match(table.state.match)["deals"]


@run_with_timeout
async def test_a_hidden_count_is_never_sent(sent):
    async with open_table(*THREE, players=4, rules=Rules(hidden_counts=True)) as table:
        await table.start(seed=4)
        await play_out(table, 4)
    seats = {connection: message["roster"]["seat"] for connection, message in sent if "roster" in message}
    tables = [(seats[to], message.get("state", message)) for to, message in sent if to in seats]
    others = {count for own, message in tables for seat, count in enumerate(message.get("counts", ())) if seat != own}
    assert others == {None, 0}


@run_with_timeout
async def test_a_guest_resigns_for_their_team_and_the_same_deal_can_be_played_again():
    async with open_table(*THREE, players=4, rules=Rules(target_score=20)) as table:
        await table.start()
        first, game = table.state.match, table.state.game_id
        table.guests[0].seat_client.resign_match()
        await wait_until(lambda: len(table.stored_deals) == 4 and all(m.finished for m in table.stored_deals.values()))
        assert {guest.seat_client.latest_update.snapshot.winner for guest in table.guests} == {0}

        table.execute_command(commands.StartRematch(same_deal=True))
        await wait_until(lambda: all(g.roster.game_id != game and g.seat_client.latest_update for g in table.guests))
        hands = [guest.seat_client.latest_update.snapshot.hand for guest in table.guests]
        assert hands == list(first.deal.dealt[1:])
        assert table.state.match.seed != first.seed


@run_with_timeout
async def test_a_guest_who_was_away_at_the_end_is_sent_the_record_once(monkeypatch):
    monkeypatch.setattr(tables, "GRACE_SECONDS", 0.01)
    async with open_table(players=4) as table:
        (connection, _), connector = await table.request_seat("Asha")
        await table.start()
        connection.abort()
        await wait_until(lambda: table.host.roster.filter_seats(SeatPresence.DISCONNECTED))
        ended = table.state.match
        table.execute_command(commands.SubstituteBot("Asha"))
        table.runner.resign_match(0)
        table.execute_command(commands.ReturnToLobby())
        with pytest.raises(GameOverError) as over:
            await resume_seat(table.address, connector.credential)
        assert over.value.seat == 1
        assert serialize_match(over.value.match)["deals"] == serialize_match(ended)["deals"]
        assert not over.value.match.metadata
        assert not table.state.missed_games


@run_with_timeout
async def test_a_bots_own_level_reaches_the_guests_and_the_game():
    async with open_table("Asha", players=4) as table:
        [asha] = table.guests
        table.apply_settings(apply_level_override(table.state.settings, "Priya", Level.EXPERT))
        assert await wait_until(lambda: drain_messages(asha.inbox)) == ["Priya is an expert."]
        await table.start()
        levels = (None, None, Level.STRONG, Level.EXPERT)
        assert asha.seat_client.latest_update.levels == table.runner.lineup.levels == levels
