"""The natural voices' model files, for tests and benchmarks. Run this module to download them."""

import os
from pathlib import Path
from unittest import SkipTest
from urllib.parse import urlsplit

from voice_literature.storage import voices


def get_hub_files(*, download: bool = False) -> dict[str, Path]:
    """Map each catalog file name to its path in the Hugging Face cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    paths = {}
    for file in (file for voice in voices.load_voice_catalog() for file in voice.files):
        repository, _, path = urlsplit(file.address).path[1:].partition("/resolve/main/")
        cached = try_to_load_from_cache(repository, path)
        if not (isinstance(cached, str) or download):
            reason = "The natural voices are not downloaded. Run python scripts/check.py."
            raise (RuntimeError if os.environ.get("CI") == "true" else SkipTest)(reason)
        paths[file.name] = Path(cached if isinstance(cached, str) else hf_hub_download(repository, path))
    return paths


def install_cached_voices(home: str | Path) -> Path:
    """Install the voices into `home` as symlinks, or as copies where symlinks fail."""
    directory = Path(home, "voices")
    directory.mkdir(parents=True)
    for name, path in get_hub_files().items():
        try:
            (directory / name).symlink_to(path)
        except OSError:
            (directory / name).write_bytes(path.read_bytes())
    return directory


if __name__ == "__main__":
    get_hub_files(download=True)
