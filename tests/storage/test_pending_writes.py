"""Whenever writes fail, a retry leaves each file as if none had."""

from functools import partial
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from voice_literature.storage.pending_writes import (
    DataKind,
    Write,
    cancel_all_writes,
    get_pending_kinds,
    is_pending,
    retry_writes,
    submit_write,
)

SNAPSHOT_PATH, INCREMENTAL_PATH = Path("game.json"), Path("rating.json")
STEPS = st.tuples(st.sampled_from([SNAPSHOT_PATH, INCREMENTAL_PATH, None]), st.booleans())


@given(st.lists(STEPS))
def test_every_increment_is_written_once_in_order_and_the_latest_snapshot_last(steps):
    cancel_all_writes()
    submitted = {SNAPSHOT_PATH: [], INCREMENTAL_PATH: []}
    written = {SNAPSHOT_PATH: [], INCREMENTAL_PATH: []}
    is_writable = True

    def write_value(path, value):
        if not is_writable:
            raise OSError
        written[path].append(value)

    for value, step in enumerate(steps):
        path, is_writable = step
        if path is None:
            retry_writes()
            continue
        submitted[path].append(value)
        write = Write(DataKind.GAME, partial(write_value, path, value))
        try:
            submit_write(path, write, incremental=path == INCREMENTAL_PATH)
        except OSError:
            assert not is_writable
        assert is_pending(path) != is_writable
    is_writable = True
    retry_writes()
    assert not get_pending_kinds()
    assert written[INCREMENTAL_PATH] == submitted[INCREMENTAL_PATH]
    assert written[SNAPSHOT_PATH][-1:] == submitted[SNAPSHOT_PATH][-1:]
