"""Bundle startup logic. `scripts/bundling/smoke_test.py` tests a built bundle."""

import sys

import pytest

from voice_literature.cli.bundled import BROWSER_PROGRAM, resolve_arguments
from voice_literature.storage.shortcut import create_shortcut


@pytest.mark.parametrize(
    ("program", "arguments", "windowless", "expected"),
    [
        ("voice-literature", [], False, []),
        ("voice-literature", [], True, ["web"]),
        ("voice-literature", ["play"], True, ["play"]),
        (BROWSER_PROGRAM, [], False, ["web"]),
        (BROWSER_PROGRAM, ["--no-browser"], False, ["web", "--no-browser"]),
    ],
)
def test_a_double_click_never_starts_a_game_that_has_no_window(program, arguments, windowless, expected):
    assert resolve_arguments(program, arguments, windowless=windowless) == expected


def test_the_menu_entry_of_a_bundle_names_no_module(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert b"voice_literature" not in create_shortcut().read_bytes().replace(b"\0", b"")
