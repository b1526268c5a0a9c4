"""`doctor` tells a fault in the game's own `reader` extra from a fault in the screen reader."""

import os
import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("prism_source", "expected"),
    [
        ("import _prism_cffi_missing", "did not load, .* No module named '_prism_cffi_missing'"),
        ("raise OSError('libprism.so: no such file')", "did not load, .* libprism.so"),
    ],
)
def test_an_extra_that_fails_to_import_is_not_blamed_on_the_reader(tmp_path, prism_source, expected):
    (tmp_path / "prism.py").write_text(prism_source)
    variables = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        "VOICE_LITERATURE_HOME": str(tmp_path),
        "VOICE_LITERATURE_READER": "NVDA",
    }
    command = [sys.executable, "-m", "voice_literature", "doctor"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as doctor:
        finding = doctor.stdout.readline()
        doctor.terminate()
    assert re.search(expected, finding), finding
