"""The public API is what docs/api.md says, and its examples run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

import voice_literature
from scripts.simulation.speech import RATE, get_model_directory, synthesize_speech

PAGE = (Path(__file__).parent.parent / "docs" / "api.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```\s+```text\n(.*?)```", PAGE, re.DOTALL)


def test_the_page_lists_every_public_name_and_no_other():
    assert sorted(re.findall(r"^\| `(\w+)` \|", PAGE, re.MULTILINE)) == sorted(voice_literature.__all__)
    assert all(getattr(voice_literature, name) for name in voice_literature.__all__)
    assert len(EXAMPLES) == PAGE.count("```python") == 3


@pytest.mark.parametrize(("code", "printed"), EXAMPLES, ids=["bot", "game", "hearing"])
def test_an_example_prints_what_the_page_says(code, printed, tmp_path, monkeypatch, capsys):
    if "ask.wav" in code:
        monkeypatch.setenv("VOICE_LITERATURE_MODEL", str(get_model_directory().resolve()))
        soundfile.write(tmp_path / "ask.wav", synthesize_speech("Jane, nine of spades"), RATE)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed


def test_importing_the_rules_loads_neither_numpy_nor_vosk():
    code = "from voice_literature import Deal, read_record; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "voice_literature.rules.deal" in loaded
    assert not {"numpy", "vosk"} & set(loaded)
