"""Build the game for this system as a directory that needs no Python, and archive it, in dist."""

import argparse
import platform
import shutil
import sys

from bootstrap.commands import print_status, report_progress, run_checked
from bootstrap.environment import sync_environment
from bootstrap.errors import exit_on_error
from bootstrap.paths import CACHE_DIRECTORY, PROJECT_ROOT, get_executable
from bootstrap.system_packages import AUDIO_DEPENDENCIES, install_system_packages

OUTPUT_DIRECTORY = PROJECT_ROOT / "dist"
BUNDLE_NAME = "voice-literature"
SYSTEM_NAMES = {"win32": "windows", "darwin": "macos"}


def build_bundle() -> None:
    spec_path = PROJECT_ROOT / "scripts" / "bundling" / "bundle.spec"
    options = ["--noconfirm", "--log-level=WARN", f"--workpath={CACHE_DIRECTORY / 'bundle'}"]
    run_checked([get_executable("pyinstaller"), *options, spec_path], "The build failed.")
    for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE"):
        shutil.copyfile(PROJECT_ROOT / name, OUTPUT_DIRECTORY / BUNDLE_NAME / name)
    shutil.copytree(PROJECT_ROOT / "docs", OUTPUT_DIRECTORY / BUNDLE_NAME / "docs")


def archive_bundle() -> str:
    """Return the archive's path. Outside Windows, a zip would lose symlinks and permissions."""
    system_name = SYSTEM_NAMES.get(sys.platform, sys.platform)
    base_path = OUTPUT_DIRECTORY / f"{BUNDLE_NAME}-{system_name}-{platform.machine().lower()}"
    archive_format = "zip" if sys.platform == "win32" else "gztar"
    return shutil.make_archive(str(base_path), archive_format, OUTPUT_DIRECTORY, BUNDLE_NAME)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with exit_on_error():
        install_system_packages(AUDIO_DEPENDENCIES)
        sync_environment("bundle,reader")
        with report_progress("building the bundle"):
            build_bundle()
            archive_path = archive_bundle()
        print_status(f"Built: {archive_path}")
