import io
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from scripts.simulation.recordings import RECORDINGS_DIRECTORY as RECORDINGS
from scripts.simulation.speech import RATE, generate_silence, get_model_directory, synthesize_speech
from voice_literature.cli.main import main

NINE = {"kind": "ask", "player": "Jane", "card": "9S"}


@pytest.fixture
def run_hear(capsys, monkeypatch):
    def run(*arguments, typed=None):
        if typed is not None:
            source = io.TextIOWrapper(io.BufferedReader(io.BytesIO(typed)))
            monkeypatch.setattr("sys.stdin", source)
        input_flags = ["--model", get_model_directory()] if typed is None else ["--text"]
        status = main(["hear", *map(str, [*input_flags, *arguments])])
        out, errors = capsys.readouterr()
        lines = out.splitlines()
        return status, list(map(json.loads, lines)) if "--json" in arguments else lines, errors

    return run


def test_each_typed_line_gets_one_line_of_json(run_hear):
    typed = "\ufeffZoë 9s\r\n\r\nclaim low hearts\nhow many cards does Bo have\nqh".encode()
    status, lines, _ = run_hear("--json", "--names", "Zoë, Bo", typed=typed)
    assert status == 0
    assert [(line["intent"], line["decision"]) for line in lines] == [
        (NINE | {"player": "Zoë"}, "act"),
        (None, "reject"),
        ({"kind": "claim", "half_suit": "low hearts"}, "act"),
        ({"kind": "counts", "player": "Bo"}, "act"),
        ({"kind": "ask", "card": "QH"}, "confirm"),
    ]


def test_people_are_told_in_words_without_card_codes(run_hear):
    assert run_hear(typed=b"jane 9s\n")[1] == ["Understood: ask, Jane, nine of spades."]


@pytest.mark.parametrize("names", ["Bo,bo", "Bo,,Al", ",".join("abcdefghijklmnop")])
def test_names_that_cannot_be_used_are_refused(run_hear, names):
    status, lines, errors = run_hear("--names", names, typed=b"score")
    assert (status, lines) == (1, [])
    assert "names" in errors


def test_files_give_the_same_result_however_they_were_recorded(run_hear, tmp_path):
    speech = synthesize_speech("Jane, nine of spades.") / 32768
    forms = [
        (8000, "PCM_U8", [1]),
        (22050, "PCM_16", [0, 1]),
        (44100, "PCM_24", [1, -1]),
        (48000, "FLOAT", [40]),
        (96000, "PCM_32", [0.002, 0.002]),
    ]
    paths = [tmp_path / f"{rate} é.wav" for rate, _, _ in forms]
    for path, (rate, subtype, gains) in zip(paths, forms, strict=True):
        soundfile.write(path, np.outer(soxr.resample(speech, RATE, rate), gains), rate, subtype)
    expected = {"text": "jane nine of spades", "intent": NINE, "decision": "act"}
    assert run_hear("--json", *paths) == (0, [{"file": str(path)} | expected for path in paths], "")


def test_a_file_gets_a_line_for_each_utterance_and_one_if_it_has_none(run_hear, tmp_path):
    two, none = tmp_path / "two.wav", tmp_path / "none.wav"
    soundfile.write(
        two, np.concatenate([synthesize_speech("My hand."), generate_silence(1), synthesize_speech("Help.")]), RATE
    )
    soundfile.write(none, generate_silence(1), RATE)
    _, lines, _ = run_hear("--json", two, none)
    assert [line["intent"] for line in lines] == [{"kind": "hand"}, {"kind": "help"}, None]


def test_each_bad_file_is_named_with_its_cause_and_the_others_are_still_heard(run_hear, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("Jane, nine of spades")
    (tmp_path / "folder.wav").mkdir()
    soundfile.write(tmp_path / "nan.wav", np.full(100, np.nan), RATE, "FLOAT")
    soundfile.write(tmp_path / "slow.wav", generate_silence(1), 1)
    soundfile.write(tmp_path / "good.wav", synthesize_speech("Jane, nine of spades."), RATE)
    causes = {
        "empty": "is empty",
        "text": "not a sound file",
        "folder": "not a file",
        "absent": "can't be read",
        "nan": "damaged",
        "slow": "samples a second",
    }
    status, lines, errors = run_hear("--json", *(tmp_path / f"{name}.wav" for name in [*causes, "good"]))
    assert (status, [line["intent"] for line in lines]) == (1, [NINE])
    for (name, cause), error in zip(causes.items(), errors.splitlines(), strict=True):
        assert f"{name}.wav" in error and cause in error


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="the human recordings are not beside the project")
def test_off_topic_speech_gets_no_reply_and_a_lone_card_gets_a_question(run_hear):
    _, lines, _ = run_hear("--json", *RECORDINGS.glob("cards/*.wav"), *RECORDINGS.glob("talk/aus*.wav"))
    assert "act" not in {line["decision"] for line in lines}
    replies = {Path(line["file"]): line["intent"] for line in lines if line["intent"] or "garbled" in line}
    assert {path.parent.name for path in replies} == {"cards"}
    assert replies[RECORDINGS / "cards" / "001.wav"] == {"kind": "ask", "card": "10C"}
    assert replies[RECORDINGS / "cards" / "003.wav"] == {"kind": "ask", "card": "7C"}
