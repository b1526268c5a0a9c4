"""The core on a platform with no threads, sockets or native device libraries."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from scripts.web_app.dependencies import fetch_node_modules, fetch_python_packages
from tests.support.typed_deal import play_typed_deal

PROJECT_ROOT = Path(__file__).parents[2]
PROGRAM = """
import importlib, json, pkgutil
for package in "rules bots nlu nlg settings dialogue game menus practice app".split():
    root = importlib.import_module(f"voice_literature.{package}")
    for module in pkgutil.walk_packages(root.__path__, f"{root.__name__}."):
        importlib.import_module(module.name)
from tests.support.typed_deal import play_typed_deal
json.dumps(await play_typed_deal())
"""


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js")
def test_the_core_imports_in_pyodide_and_plays_the_same_typed_deal_there(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    script = PROJECT_ROOT / "tests/support/run_in_pyodide.mjs"
    command = ["node", script, fetch_node_modules(), PROGRAM, PROJECT_ROOT, fetch_python_packages()]
    process = subprocess.run(command, capture_output=True, text=True, timeout=240, check=False)
    assert process.returncode == 0, process.stderr[-3000:]
    transcript = json.loads(process.stdout)
    assert "Game over" in " ".join(transcript)
    assert transcript == asyncio.run(play_typed_deal())
