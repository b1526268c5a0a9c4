"""Imported, corrupt and older-version record files."""

import json
from pathlib import Path

import pytest

from tests.support.matches import make_random_finished_match
from voice_literature.rules.record import serialize_match
from voice_literature.storage import records
from voice_literature.storage.records import RecordFileError, read_record, write_record

MATCH = make_random_finished_match(3)
TEXT = json.dumps(serialize_match(MATCH), indent=1)
VERSION_1 = Path(__file__).with_name("record-version-1.json")


def make_edited_record(change):
    record = json.loads(TEXT)
    change(record, record["deals"][0])
    return json.dumps(record).encode()


def copy_card_to_second_hand(record, deal):
    deal["hands"][1][0] = deal["hands"][0][0]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        b"\xfe\xff" + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.lower().encode(),
    ],
    ids=["byte-order mark", "crlf", "utf-16", "big-endian", "unmarked utf-16", "lower case"],
)
def test_a_record_saved_another_way_reads_like_a_clean_one(tmp_path, data):
    path = tmp_path / "game.json"
    path.write_bytes(data)
    assert read_record(path).deal.events == MATCH.deal.events


INVALID_RECORDS = {
    "empty": b" \n",
    "truncated": TEXT[:700].encode(),
    "damaged at line 3": TEXT.replace('"mode":', '"mode"').encode(),
    "not UTF-8": b'{"version": "\xff"}',
    "not a game record": b"[" * 100_000,
    "must be an object": b"[]",
    "newer version": make_edited_record(lambda record, deal: record.update(version=2, deals="changed")),
    "no rule called 'wild'": make_edited_record(lambda record, deal: record["rules"].update(wild=True)),
    "duplicated": make_edited_record(copy_card_to_second_hand),
    "missing from the hands": make_edited_record(lambda record, deal: deal["hands"][0].pop()),
    "no card": make_edited_record(lambda record, deal: deal["hands"][0].append("1X")),
    "has 5 players": make_edited_record(lambda record, deal: record["players"].pop()),
    "two players are called": make_edited_record(lambda record, deal: record.update(players=["Al"] * 6)),
    "move 3 of deal 1 is illegal": make_edited_record(lambda record, deal: deal["moves"][2].update(by=9)),
    "after the game ended": make_edited_record(lambda record, deal: record["deals"].append(deal)),
}


@pytest.mark.parametrize("cause", INVALID_RECORDS)
def test_a_bad_record_gets_a_sentence_with_the_file_and_the_cause(tmp_path, cause):
    path = tmp_path / "game.json"
    path.write_bytes(INVALID_RECORDS[cause])
    with pytest.raises(RecordFileError) as error:
        read_record(path)
    assert str(path) in str(error.value)
    assert cause in str(error.value)
    assert path.read_bytes() == INVALID_RECORDS[cause]


def test_an_oversized_record_is_refused_unread(tmp_path):
    path = tmp_path / "game.json"
    with path.open("wb") as file:
        file.truncate(records.MAX_RECORD_BYTES + 1)
    with pytest.raises(RecordFileError, match="too large"):
        read_record(path)


def test_control_characters_are_removed_from_names_in_a_record(tmp_path):
    path = tmp_path / "game.json"
    path.write_bytes(make_edited_record(lambda record, _: record["players"].__setitem__(1, "Jo\x1b\x01\n{0}")))
    assert read_record(path).names[1] == "Jo {0}"


def test_a_version_1_record_opens_whole_and_keeps_keys_that_it_does_not_know(tmp_path):
    match = read_record(VERSION_1)
    assert (match.score, match.deal.board.turn) == ((1, 0), 1)
    assert match.deal.board.counts == (5, 7, 7, 8, 7, 8)
    write_record(tmp_path / "again.json", match)
    before, after = (json.loads(p.read_text()) for p in (VERSION_1, tmp_path / "again.json"))
    assert after["rules"]["claim_when"] == "team-turn"
    assert after | {"rules": before["rules"]} == before
