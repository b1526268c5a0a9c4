"""The game as pip installs it, run outside the checkout."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import soundfile

from scripts.simulation.speech import get_model_directory

ROOT = Path(__file__).parent.parent
DATA_SUFFIXES = (".toml", ".npz", ".jsonl", ".html", ".css", ".js", ".svg", ".typed")


def test_the_built_wheel_has_its_data_and_plays_a_whole_spoken_game(tmp_path):
    def run_command(*command, input_text=""):
        result = subprocess.run(
            command,
            input=input_text,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"VOICE_LITERATURE_HOME": str(tmp_path / "home"), "PYTHONPATH": ""},
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    # Build from the source archive, as pip does, to detect a file missing from either archive.
    run_command(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    data = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "voice_literature").rglob("*")
        if path.suffix in DATA_SUFFIXES
    }
    with zipfile.ZipFile(wheel) as archive:
        assert "voice_literature/frontends/web/static/index.html" in data <= set(archive.namelist())

    python, game = install_wheel(wheel, tmp_path / "environment", run_command)
    assert str(ROOT) not in run_command(python, "-c", "import sys; print(*sys.path)").stdout.split()
    assert "US English" in run_command(game, "models").stdout
    hearing = json.loads(run_command(game, "hear", "--text", "--json", input_text="jane nine of spades\n").stdout)
    assert hearing["intent"] == {"kind": "ask", "player": "Jane", "card": "9S"}
    assert "Your turn" in run_command(game, "play", "--text", "--seed", "1", "--game", "game.json").stdout
    assert json.loads((tmp_path / "game.json").read_text())["version"] == 1

    wav = tmp_path / "demo.wav"
    options = ("--text", "--seed", "1", "--players", "4", "--wav", wav, "--model", get_model_directory())
    demo = run_command(game, "demo", *options)
    assert demo.stderr == ""
    assert "Game over." in demo.stdout
    spoken, understood = map(int, re.search(r"spoke (\d+) .* (\d+) times", demo.stdout).groups())
    assert understood > spoken / 2
    assert soundfile.info(wav).duration > 60
    assert not (tmp_path / "home" / "games").exists()
    wav.unlink()


def install_wheel(wheel, environment, run_command):
    """Install `wheel` in a new environment, and return its interpreter and game command."""
    venv.create(environment, symlinks=os.name == "posix")
    paths = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    python, game = (Path(paths["scripts"], name) for name in ("python", "voice-literature"))
    python = python.with_suffix(".exe") if os.name == "nt" else python
    run_command(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", wheel)
    # This exposes the dependencies, but not the editable install, which is itself a .pth file.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return python, game
