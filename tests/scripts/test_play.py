"""`play.py` with the real uv, on a tiny project that installs with no index."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib.metadata import version

import pytest

from scripts.bootstrap.paths import PROJECT_ROOT

PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "game"
version = "1"
"""
BUILD_BACKEND = """
import shutil
def build_editable(output_directory, *_, **__):
    shutil.copy("game-1-py3-none-any.whl", output_directory)
    return "game-1-py3-none-any.whl"
"""
GAME_MODULE = """
import sys, library
def main():
    print(sys.argv[1:], input(), library.VERSION)
    return 7
"""


def write_wheel(directory, name, release, source, metadata="", entry_points=""):
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {release}\n{metadata}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": entry_points,
        "RECORD": "",
    }
    with zipfile.ZipFile(directory / f"{name}-{release}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        for file_name, text in files.items():
            wheel.writestr(f"{name}-{release}.dist-info/{file_name}", text)


def pin_library(project, release):
    (project / "requirements.lock").write_text(f"library=={release}\nuv=={version('uv')}\n")


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "Zoë's games"
    shutil.copytree(PROJECT_ROOT / "scripts" / "bootstrap", root / "scripts" / "bootstrap")
    shutil.copy(PROJECT_ROOT / "scripts" / "play.py", root / "scripts")
    shutil.copy(PROJECT_ROOT / ".python-version", root)
    (root / "pyproject.toml").write_text(
        f'{PYPROJECT}dependencies = ["library"]\noptional-dependencies.reader = ["missing"]\n'
    )
    (root / "uv.toml").write_text('no-index = true\nfind-links = ["."]\n')
    (root / "backend.py").write_text(BUILD_BACKEND)
    metadata = "Requires-Dist: library\nProvides-Extra: reader\n"
    metadata += "Requires-Dist: missing; extra == 'reader'\n"
    entry_points = "[console_scripts]\nvoice-literature = game:main\n"
    write_wheel(root, "game", 1, GAME_MODULE, metadata, entry_points)
    # The sizes differ because bytecode is invalidated by size and by modification time in whole seconds.
    for release in (1, 2):
        write_wheel(root, "library", release, f"VERSION = {release}" + "\n" * release)
    pin_library(root, 1)
    return root


def run_play(project):
    variables = {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "UV_CACHE_DIR": str(project.parent / "cache"),
        "UV_PYTHON_DOWNLOADS": "never",
    }
    return subprocess.run(
        [sys.executable, project / "scripts" / "play.py", "--text", "a b"],
        input="score\n",
        capture_output=True,
        text=True,
        cwd=project.parent,
        env=os.environ | variables,
    )


def test_it_installs_once_and_passes_arguments_input_and_exit_status(project):
    first, second = run_play(project), run_play(project)
    assert (first.returncode, first.stdout) == (7, "['--text', 'a b'] score 1\n"), first.stderr
    assert "they will read plain lines" in first.stderr
    assert (second.returncode, second.stdout, second.stderr) == (7, first.stdout, "")


def test_it_follows_a_changed_lock_file_and_a_moved_checkout(project):
    assert run_play(project).stdout.endswith(" 1\n")
    pin_library(project, 2)
    assert run_play(project).stdout.endswith(" 2\n")
    assert run_play(project.rename(project.with_name("moved"))).stdout.endswith(" 2\n")


def test_an_environment_whose_python_is_gone_is_replaced(project):
    (project / ".venv").mkdir()
    (project / ".venv" / "pyvenv.cfg").write_text("home = /gone\nversion = 3.11.2\n")
    assert run_play(project).returncode == 7


def test_a_failure_that_is_not_the_networks_is_quoted(project):
    pin_library(project, 3)
    result = run_play(project)
    assert result.returncode == 1
    assert "library==3" in result.stderr
    assert "internet" not in result.stderr
    assert "Traceback" not in result.stderr


def test_a_python_that_is_neither_installed_nor_downloadable_is_named(project):
    (project / ".python-version").write_text("3.99\n")
    assert "Python 3.99 could not be set up. It is not installed" in run_play(project).stderr


@pytest.mark.parametrize("script", ["play.py", "check.py", "bundle.py", "lock.py"])
def test_a_python_too_old_for_uv_gets_one_line(script):
    code = "import runpy, sys; sys.version_info = (3, 7); runpy.run_path(sys.argv[1])"
    result = subprocess.run(
        [sys.executable, "-c", code, script], capture_output=True, text=True, cwd=PROJECT_ROOT / "scripts"
    )
    assert result.returncode == 1
    assert result.stderr.startswith("This Python is too old.")
