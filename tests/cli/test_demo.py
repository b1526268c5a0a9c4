"""The `demo` command. tests/test_wheel.py runs it with the real synthesizer and recognizer."""

from tests.support.cli_runner import run_cli


def test_with_no_model_the_demo_says_so_and_its_player_types(tmp_path, monkeypatch):
    monkeypatch.delenv("VOICE_LITERATURE_MODEL", raising=False)
    output = run_cli(tmp_path, "demo", "--text", "--seed", 1, "--players", 4).stdout
    assert "There is no speech model" in output
    assert "Player types:" in output
    assert "Game over." in output
