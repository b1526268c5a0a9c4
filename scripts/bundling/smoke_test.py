"""The packed bundle, unpacked elsewhere and run with no Python on the path.

Build it first, then: python scripts/check.py scripts/bundling/smoke_test.py
"""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urljoin

import pytest
import soundfile

from scripts.simulation.sound_card import VirtualSoundCard, needs_card, wait_until
from scripts.simulation.speech import generate_silence, get_model_directory, synthesize_speech
from scripts.simulation.spoken_game import launch_spoken_game
from voice_literature.audio.samples import PLAYBACK_RATE
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.cli.bundled import BROWSER_PROGRAM
from voice_literature.cli.main import COMMANDS
from voice_literature.resources import WORKER_FLAG

type Runner = Callable[..., str]

DIST = Path(__file__).parents[2] / "dist"
EXECUTABLE_SUFFIX = ".exe" if sys.platform == "win32" else ""
HANDS = [
    "2H 3H 4H 5H 9H 2S 9S 2C",
    "6H 9C 10C JC QC KC AC 2D",
    "10H JH QH KH 3S 4S 5S 6S",
    "7H AH 3D 4D 5D 6D 7D 9D",
    "10S JS QS KS 3C 4C 5C 6C",
    "7S AS 7C 10D JD QD KD AD",
]
ASKS = (
    "Jane, six of hearts",
    "Priya, seven of hearts",
    "Priya, ace of hearts",
    "Hannah, seven of spades",
    "Hannah, ace of spades",
    "Hannah, seven of clubs",
)
CLAIMS = {
    "low hearts": None,
    "high hearts": "Victor",
    "low spades": "Victor",
    "high spades": "Thomas",
    "low clubs": "Thomas",
}


@pytest.fixture(scope="module")
def game(tmp_path_factory: pytest.TempPathFactory) -> Path:
    (archive,) = DIST.glob("voice-literature-*")
    directory = tmp_path_factory.mktemp("Zoë's games")
    shutil.unpack_archive(archive, directory)
    return directory / "voice-literature" / f"voice-literature{EXECUTABLE_SUFFIX}"


@pytest.fixture
def isolated_environment(tmp_path: Path) -> dict[str, str]:
    """An environment in which no Python can be found."""
    system = str(Path(os.environ["SYSTEMROOT"], "System32")) if EXECUTABLE_SUFFIX else str(tmp_path)
    overrides = {"VOICE_LITERATURE_HOME": str(tmp_path), "VOICE_LITERATURE_READER": "none"}
    return {"PATH": system, "PYTHONPATH": "", "VIRTUAL_ENV": "", **overrides}


@pytest.fixture
def run(game: Path, isolated_environment: dict[str, str], tmp_path: Path) -> Runner:
    def run(*arguments: str | Path, input_text: str = "") -> str:
        result = subprocess.run(
            [game, *arguments],
            input=input_text,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | isolated_environment,
        )
        assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
        return result.stdout

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_prints_its_help(run: Runner, command: str) -> None:
    assert f"voice-literature {command}" in run(command, "--help")


def test_a_typed_game_is_played_and_saved(run: Runner, tmp_path: Path) -> None:
    assert "Your turn" in run("play", "--text", "--seed", "1", "--mode", "practice", "--game", "game.json")
    assert json.loads(run("replay", "--json", "game.json"))["turn"] == 0
    assert not (tmp_path / "voice-literature.log").exists()


def test_the_arena_starts_its_own_workers(run: Runner) -> None:
    assert "4 deals" in run("arena", "expert", "casual", "--deals", "4", "--jobs", "2")


def test_the_screen_reader_library_imports(game: Path, isolated_environment: dict[str, str]) -> None:
    """`doctor` gives either finding only after it has imported prism's native extension."""
    environment = os.environ | isolated_environment | {"VOICE_LITERATURE_READER": "NVDA"}
    command = [str(game), "doctor"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as doctor:
        assert doctor.stdout
        finding = doctor.stdout.readline()
        doctor.terminate()
    assert re.match("Screen reader: NVDA. (Messages go straight|It takes no direct)", finding)


def test_the_recognizer_transcribes_the_synthesizers_speech(game: Path, run: Runner, tmp_path: Path) -> None:
    with Synthesizer((str(game), WORKER_FLAG, "pyttsx3_worker"), render_timeout=30) as voice:
        soundfile.write(tmp_path / "speech.wav", voice.render_text("Jane, nine of spades", 150), PLAYBACK_RATE)
    output = run("hear", "--json", "--model", get_model_directory(), "speech.wav")
    # A system voice is often misrecognized in part. One correct word shows that synthesis and recognition both run.
    assert {"jane", "nine", "spades"} & set(json.loads(output.splitlines()[0])["text"].split())


@contextmanager
def serve_table(program: Path, environment: dict[str, str]) -> Iterator[str]:
    command = [str(program), "--no-browser", "--bind", "127.0.0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        assert server.stdout
        try:
            yield next(line for line in server.stdout if line.startswith("Open: ")).split()[1]
        finally:
            server.terminate()


def test_the_second_program_serves_the_browser_table(game: Path, isolated_environment: dict[str, str]) -> None:
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
    fetch = urllib.request.build_opener(*handlers).open
    with serve_table(game.with_stem(BROWSER_PROGRAM), os.environ | isolated_environment) as url, fetch(url) as page:
        parts = re.findall(r'(?:src|href)="([^"#]+)"', page.read().decode())
        assert any(part.endswith(".js") for part in parts)
        for part in parts:
            with fetch(urljoin(page.url, part)) as response:
                assert response.read()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a double click opens a terminal")
def test_a_double_click_opens_the_browser_without_the_bundles_libraries(
    game: Path, isolated_environment: dict[str, str], tmp_path: Path
) -> None:
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1 [$LD_LIBRARY_PATH]" > "{opened}"\n')
    browser.chmod(0o755)
    desktop = {"DISPLAY": ":", "BROWSER": str(browser), "LD_LIBRARY_PATH": ""}
    with subprocess.Popen([game], stdin=subprocess.DEVNULL, env=os.environ | isolated_environment | desktop) as run:
        try:
            browser_arguments = wait_until(lambda: opened.read_text() if opened.exists() else "")
        finally:
            run.terminate()
    assert re.fullmatch(r"http://(127\.0\.0\.1|localhost):\S+ \[\]\n", browser_arguments)


@needs_card
def test_a_whole_game_is_played_by_voice(game: Path, isolated_environment: dict[str, str]) -> None:
    deal = {"hands": [hand.split() for hand in HANDS], "first": 0, "moves": []}
    environment = {"PATH": isolated_environment["PATH"], "PYTHONPATH": ""}
    record = {"deals": [deal], "rules": {"early_finish": True}}
    with (
        VirtualSoundCard() as card,
        card.record_sink() as recording,
        launch_spoken_game(card, command=game, environment=environment, record=record, rate=500, beat=0) as table,
    ):

        def speak_command(words: str, expected_reply: str) -> None:
            recording.wait_for_quiet(seconds=0.6)
            line_count = len(table.lines)
            card.play_to_microphone([*synthesize_speech(words), *generate_silence(0.2)])
            wait_until(lambda: re.search(expected_reply, " ".join(table.lines[line_count:])))

        wait_until(lambda: any(line.endswith("Your turn.") for line in table.lines))
        for ask in ASKS:
            speak_command(ask, "Go again")
        for half_suit, teammate in CLAIMS.items():
            speak_command(f"claim {half_suit}", "Who has" if teammate else "Claim it|Correct")
            if teammate:
                speak_command(f"{teammate} has the rest", "Claim it")
            if "Claim it" in table.lines[-1]:
                speak_command("yes", "Correct")
        wait_until(lambda: re.search("[Yy]our team wins|You win", " ".join(table.lines)))
        assert len(table.moves) == len(ASKS) + len(CLAIMS)
