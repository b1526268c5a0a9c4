"""The lock files agree with the manifests. Regenerate with `python scripts/lock.py`."""

import json
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts.bootstrap.environment import read_python_version
from scripts.bootstrap.paths import LOCK_PATH, PROJECT_ROOT

PYPROJECT = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]
PLATFORMS = [("linux", "x86_64"), ("linux", "aarch64"), ("win32", "AMD64"), ("darwin", "arm64"), ("darwin", "x86_64")]


def select_requirements(lines, system, machine):
    """Parse `lines`, and keep the third-party requirements that apply on the platform."""
    environment = {"sys_platform": system, "platform_machine": machine, "platform_release": "24"}
    return [
        requirement
        for requirement in map(Requirement, lines)
        if requirement.name != PROJECT["name"]
        and (requirement.marker is None or requirement.marker.evaluate(environment))
    ]


@pytest.mark.parametrize(("system", "machine"), PLATFORMS)
def test_every_requirement_has_a_pin_that_satisfies_it(system, machine):
    lock_lines = [line for line in LOCK_PATH.read_text().splitlines() if not line.startswith("#")]
    pins = {}
    for pin in select_requirements(lock_lines, system, machine):
        (specifier,) = pin.specifier
        assert specifier.operator == "=="
        pins[pin.name] = specifier.version
    declared = [*PYPROJECT["build-system"]["requires"], *PROJECT["dependencies"]]
    declared += [line for extra in PROJECT["optional-dependencies"].values() for line in extra]
    for requirement in select_requirements(declared, system, machine):
        version = pins.get(canonicalize_name(requirement.name))
        assert version, f"{requirement} has no pin. Run: python scripts/lock.py"
        assert requirement.specifier.contains(version, prereleases=True), requirement


def test_no_lock_file_holds_a_download_address():
    assert "://" not in LOCK_PATH.read_text()
    packages = json.loads((PROJECT_ROOT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []


def test_the_python_version_file_has_the_oldest_supported_version():
    assert PROJECT["requires-python"] == f">={read_python_version()}"
