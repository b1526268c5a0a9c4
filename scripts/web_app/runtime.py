"""The app's `runtime` directory: Pyodide, the libraries, the game's package and Vosk's JavaScript."""

import json
import sys
from collections.abc import Iterator
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from scripts.bootstrap.errors import SetupError
from scripts.bootstrap.paths import PROJECT_ROOT
from scripts.web_app import archives
from scripts.web_app.archives import Entry
from scripts.web_app.dependencies import get_cached_directory

VOSK_DIRECTORY = "@lichess-org/vosk-browser/dist"
DATA_DIRECTORIES = ("grammars", "models")
UNUSED_LIBRARY_FILES = (
    "**/tests/**", "**/*.pyi", "**/*.pxd", "**/*.h", "**/*.a", "**/*_tests.*.so", "bin/**", ".lock",
    "*.dist-info/*/**", "*.dist-info/RECORD",
    "numpy/f2py/**", "numpy/testing/**", "numpy/random/_examples/**", "numpy/_core/include/**",
    "unicode_rbnf/rbnf/[!e]*",
    "rapidfuzz/**/*.so",  # They would take 25 MB in the tab. The library's Python version gives the same results.
)  # fmt: skip
UNUSED_STANDARD_FILES = (
    "unittest/**", "xml/dom/**",
    "xmlrpc/**", "wsgiref/**", "_pyrepl/**", "multiprocessing/**", "doctest.py", "pydoc.py",
    "pdb.py", "_pydecimal.py", "_pydatetime.py", "_pyio.py", "mailbox.py", "imaplib.py", "smtplib.py", "pickletools.py",
    "encodings/mac_*", "encodings/iso8859_*", "encodings/cp[78]*",
)  # fmt: skip
UNUSED_GAME_FILES = (
    "voice_literature/cli/**",
    "voice_literature/**/static/**",
    "**/adaptation.npz",
    "**/paraphrases/**",
)


def build_runtime(node_modules: Path, python_packages: Path) -> Iterator[Entry]:
    """Yield the files of `runtime`. Raises `SetupError` if Pyodide cannot load this interpreter's bytecode."""
    pyodide = node_modules / "pyodide"
    info = json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"]
    if not info["python"].startswith(f"{sys.version_info.major}.{sys.version_info.minor}."):
        raise SetupError(f"Pyodide runs Python {info['python']}. Run the build on that minor version.")

    def compile_third_party(directory: Path) -> None:
        modules = archives.exclude_entries(archives.read_zip(pyodide / "python_stdlib.zip"), UNUSED_STANDARD_FILES)
        (directory / "python_stdlib.zip").write_bytes(archives.pack_zip(archives.compile_entries(modules)))
        libraries = archives.exclude_entries(archives.read_directory(python_packages), UNUSED_LIBRARY_FILES)
        (directory / "libraries.data").write_bytes(archives.pack_tar(archives.compile_entries(libraries)))

    inputs = [Path(__file__), Path(archives.__file__), pyodide / "package.json"]
    inputs += sorted(python_packages.glob("*.dist-info/RECORD"))
    yield from archives.read_directory(get_cached_directory("compiled", inputs, compile_third_party))
    yield from (
        (name, (pyodide / name).read_bytes()) for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
    )
    yield "pyodide-lock.json", json.dumps({"info": info, "packages": {}}).encode()
    yield "game.data", archives.pack_tar(archives.compile_entries(_read_game_files()))
    yield "vosk.js", _extract_vosk_factory(node_modules / VOSK_DIRECTORY / "vosk.worker.js")


def _read_game_files() -> Iterator[Entry]:
    package = archives.read_directory(PROJECT_ROOT / "voice_literature", "voice_literature/")
    data = (archives.read_directory(PROJECT_ROOT / name, f"voice_literature/data/{name}/") for name in DATA_DIRECTORIES)
    yield from archives.exclude_entries(chain(package, *data), UNUSED_GAME_FILES)
    metadata = f"Metadata-Version: 2.1\nName: voice-literature\nVersion: {version('voice-literature')}\n"
    yield "voice_literature.dist-info/METADATA", metadata.encode()


def _extract_vosk_factory(worker_path: Path) -> bytes:
    """Return the Emscripten factory as a module. The package hides it behind an asynchronous worker."""
    factory, separator, _ = worker_path.read_bytes().partition(b"var vosk_default = LoadVosk;")
    if not separator:
        raise SetupError(f"{worker_path} has no LoadVosk factory. Restore package-lock.json, and try again.")
    notice = b"// From @lichess-org/vosk-browser (Apache-2.0), changed to export its Emscripten factory.\n"
    return notice + factory + b"export default LoadVosk;\n"
