"""The hosted game file and the ticket store."""

import json
import os
import stat
import sys
from unittest.mock import Mock

import pytest

from tests.support.matches import iter_random_match
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.activities.hosting import HostedTable
from voice_literature.multiplayer.lobby.presence import PresenceTrigger
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import Rules
from voice_literature.settings.schema import Settings
from voice_literature.storage.multiplayer import HostedGameFile, SeatCredential, TicketStore
from voice_literature.storage.pending_writes import retry_writes

ASHA_TICKET = SeatCredential("table", "token one", "Asha", "127.0.0.1:4000")
BOB_TICKET = SeatCredential("table", "token two", "../Bob", "127.0.0.1:4000")

pytestmark = pytest.mark.usefixtures("home")


def save_hosted_game():
    state = TableState.create("Omar", Settings())
    state.add_applicant("a", "Asha")
    state.add_applicant("b", "Bob")
    state.start_game()
    state.handle_trigger(2, PresenceTrigger.SUBSTITUTE)
    assert HostedTable(state, "key", 4000).save_to_file(HostedGameFile()) is None
    return state


def test_a_table_comes_back_with_its_code_seats_and_game_and_every_guest_away():
    state = save_hosted_game()
    hosted = HostedTable.load_from_file(HostedGameFile(), Settings())
    loaded, identity, port = hosted.state, hosted.identity, hosted.port
    assert (loaded.invitation, loaded.person_ids, loaded.game_id) == (state.invitation, state.person_ids, state.game_id)
    assert (identity, port) == ("key", 4000)
    assert serialize_match(loaded.match) == serialize_match(state.match)
    assert [occupant.presence for occupant in loaded.occupants[:4]] == [
        "disconnected",
        "disconnected",
        "substituted",
        "bot",
    ]


def test_a_match_of_several_deals_is_saved_whole_and_so_is_the_next():
    state, file = TableState.create("You", Settings()), HostedGameFile()
    hosted = HostedTable(state, "key", 4000)
    for seed in (1, 2):
        for match, _ in iter_random_match(Rules(target_score=9), 6, seed):
            state.match, state.game_id = match, f"game{seed}"
            if match.deal.finished:
                hosted.save_to_file(file)
        assert len(state.match.deals) > 1
        assert serialize_match(HostedTable.load_from_file(file, Settings()).state.match) == serialize_match(state.match)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a user's folder private")
def test_secrets_can_be_read_by_their_owner_only(home):
    save_hosted_game()
    tickets = TicketStore()
    tickets.save_ticket(ASHA_TICKET)
    tickets.close()
    assert [stat.S_IMODE(file.stat().st_mode) for file in home.rglob("*.json")] == [0o600] * 2


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"version": 2}, "newer version"),
        ({"seats": []}, "damaged"),
        ({"seats": [7]}, "damaged"),
        ({"code": None}, "damaged"),
        ({"record": {}}, "is missing"),
    ],
)
def test_a_damaged_table_is_explained_and_left_alone(change, expected):
    save_hosted_game()
    file = HostedGameFile()
    file.path.write_text(text := json.dumps(json.loads(file.path.read_text()) | change))
    with pytest.raises(PlayerError, match=f"{expected}.*host --new"):
        HostedTable.load_from_file(file, Settings())
    assert file.path.read_text() == text


def test_a_save_failure_and_its_recovery_are_each_reported_once(home):
    hosted, file = (HostedTable(TableState.create("Omar", Settings()), "key", 4000), HostedGameFile())
    (home / "friends").write_text("in the way")
    with file.acquire_lock():
        assert "can't be saved" in hosted.save_to_file(file).full
        assert hosted.save_to_file(file) is None
        (home / "friends").unlink()
        assert "saved again" in hosted.save_to_file(file).full


def test_only_one_process_hosts_at_a_time():
    with HostedGameFile().acquire_lock(), pytest.raises(PlayerError, match="Another copy"):
        HostedGameFile().acquire_lock().__enter__()


def test_a_ticket_in_use_or_under_another_name_is_not_offered():
    running = TicketStore()
    running.save_ticket(ASHA_TICKET)
    running.save_ticket(BOB_TICKET)
    assert TicketStore().list_available(None) == []
    running.close()
    assert TicketStore().list_available("ASHA") == [ASHA_TICKET]
    running.delete_ticket(ASHA_TICKET)
    assert TicketStore().list_available(None) == [BOB_TICKET]


def test_expired_and_corrupt_tickets_are_skipped(home):
    tickets = TicketStore()
    tickets.save_ticket(ASHA_TICKET)
    tickets.close()
    [file] = home.rglob("*.json")
    os.utime(file, (0, 0))
    file.with_name("other.json").write_text("{")
    assert tickets.list_available(None) == []
    assert not file.exists()


@pytest.mark.parametrize("other_port", [None, 5000])
def test_a_failed_write_is_retried_unless_another_copy_has_hosted_since(other_port, monkeypatch):
    file, hosted = HostedGameFile(), HostedTable(TableState.create("Omar", Settings()), "key", 4000)
    with file.acquire_lock(), monkeypatch.context() as patch:
        hosted.save_to_file(file)
        patch.setattr("voice_literature.storage.multiplayer.write_text", Mock(side_effect=OSError))
        hosted.port = 4001
        assert "can't be saved" in hosted.save_to_file(file).full
    if other_port:
        file.path.write_text(json.dumps(json.loads(file.path.read_text()) | {"port": other_port}))
    assert HostedGameFile().read_data()["port"] == (other_port or 4001)
    assert ["Another copy" in message.full for message in retry_writes()] == ([True] if other_port else [])
    assert json.loads(file.path.read_text())["port"] == (other_port or 4001)
    assert not file.is_failing
