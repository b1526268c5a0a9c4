"""The speech worker and pyttsx3's real drivers, over fakes of Windows and macOS."""

import json
import sys
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import pytest

from voice_literature.audio.tts.synthesizer import Synthesizer

ASK = "Priya asks Victor for the king of hearts."
DAVID = {"Name": "Microsoft David", "Language": "409", "Gender": "Male", "Age": "Adult"}
HEDDA = DAVID | {"Name": "Microsoft Hedda", "Language": "407"}
ALBERT = "com.apple.speech.synthesis.voice.Albert"
ANNA = "com.apple.voice.compact.de-DE.Anna"
SAMANTHA = "com.apple.voice.compact.en-US.Samantha"
MAC_VOICES = {
    ALBERT: {"VoiceName": "Albert", "VoiceLocaleIdentifier": "en_US"},
    ANNA: {"VoiceName": "Anna", "VoiceLocaleIdentifier": "de_DE"},
    "com.apple.eloquence.en-US.Eddy": {"VoiceName": "Eddy", "VoiceLocaleIdentifier": "en_US"},
    "com.apple.eloquence.fi-FI.Eddy": {"VoiceName": "Eddy", "VoiceLocaleIdentifier": "fi_FI"},
    SAMANTHA: {"VoiceName": "Samantha", "VoiceLocaleIdentifier": "en_US"},
}


@pytest.fixture
def fake_system(tmp_path):
    @contextmanager
    def start_synthesizer(platform, default, voices):
        state = tmp_path / "system.json"
        state.write_text(json.dumps({"default": default, "voices": voices}))
        worker_script = Path(__file__).parents[2] / "support" / "fake_system_voices.py"

        def render_and_inspect(**choices):
            assert len(voice.render_text(ASK, **choices))
            return json.loads(state.read_text())["used"]

        with Synthesizer([sys.executable, str(worker_script), platform, str(state)], 30) as voice:
            yield voice, render_and_inspect

    return start_synthesizer


@pytest.mark.parametrize(("default", "spoken_by"), [("", ""), (ALBERT, ALBERT), (ANNA, SAMANTHA)])
def test_a_mac_keeps_its_own_voice_unless_it_is_foreign_and_never_falls_back_on_a_novelty(
    fake_system, default, spoken_by
):
    with fake_system("darwin", default, MAC_VOICES) as (_, render_and_inspect):
        assert render_and_inspect()["voice"] == spoken_by
        assert render_and_inspect(voice="eddy")["voice"] == "com.apple.eloquence.en-US.Eddy"
        assert render_and_inspect(rate=650) == {"voice": spoken_by, "rate": 650}


@pytest.mark.parametrize("odd", [DAVID | {"Language": "409;9"}, {"Name": "Microsoft David", "Language": "809"}])
def test_a_malformed_windows_voice_hides_no_other_and_english_is_still_chosen(fake_system, odd):
    voices = {"hedda": HEDDA, "broken": {}, "bare": {"Name": "Bare"}, "david": odd}
    with fake_system("win32", "hedda", voices) as (voice, render_and_inspect):
        assert voice.list_voices() == ["Microsoft Hedda", "Bare", "Microsoft David"]
        assert render_and_inspect()["voice"] == "david"
        assert render_and_inspect(voice="hedda")["voice"] == "hedda"


def test_on_windows_every_step_of_thirty_words_a_minute_is_heard_up_to_700(fake_system):
    with fake_system("win32", "david", {"david": DAVID}) as (voice, render_and_inspect):
        assert [render_and_inspect(rate=rate)["rate"] for rate in (80, 157, 370, 400, 700)] == [-6, 0, 8, 9, 10]
        lengths = {rate: len(voice.render_text(ASK, rate)) for rate in range(100, 701, 30)}
        assert voice.restart_count == 0
    assert all(faster < 0.97 * slower for slower, faster in pairwise(lengths.values()))
    assert lengths[610] / lengths[190] == pytest.approx(190 / 610, rel=0.1)
