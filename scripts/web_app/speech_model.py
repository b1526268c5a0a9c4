"""The archive of Vosk's WebAssembly, the adapted speech model and the voice activity network."""

import struct
from collections.abc import Iterator
from pathlib import Path

from scripts.bootstrap.errors import SetupError
from scripts.web_app import archives
from scripts.web_app.dependencies import fetch_silero_weights, get_cached_directory
from voice_literature.audio.asr import adaptation, speech_model

LANGUAGE_MODEL_PATH = "graph/Gr.fst"
_FST_MAGIC = 2125659606
_HAS_INPUT_SYMBOLS, _HAS_OUTPUT_SYMBOLS = 1, 2
_FST_HEADER_TAIL = struct.Struct("<iiQqqq")
"""OpenFst's version, flags, properties, start state, state count and arc count."""
_EMPTY_FST = struct.pack("<i i6s i8s", _FST_MAGIC, 6, b"vector", 8, b"standard") + _FST_HEADER_TAIL.pack(
    2, 0, 3, -1, 0, 0
)


def build_model_archive(model_directory: Path, vosk_wasm: Path) -> bytes:
    """Return the archive. Raises `SetupError` if the model lacks the layout that Vosk's browser build reads."""
    if not (model_directory / LANGUAGE_MODEL_PATH).is_file():
        raise SetupError(f"The model in {model_directory} has no {LANGUAGE_MODEL_PATH}. Use the default model.")
    silero_weights = fetch_silero_weights()

    def write_archive(directory: Path) -> None:
        with speech_model.create_model_overlay(model_directory) as overlay:
            files = dict(archives.read_directory(overlay))
        # A grammar replaces the language model, which is a third of the download, but needs its vocabulary.
        if words := "".join(f"{word} {key}\n" for word, key in _read_symbols(files[LANGUAGE_MODEL_PATH])):
            files["graph/words.txt"] = words.encode()
        files |= {LANGUAGE_MODEL_PATH: _EMPTY_FST, "vosk.wasm": vosk_wasm.read_bytes()}
        files["silero.bin"] = silero_weights.read_bytes()
        (directory / "archive").write_bytes(archives.pack_tar(files.items()))

    inputs = [Path(__file__), Path(speech_model.__file__), vosk_wasm, silero_weights]
    inputs.append(Path(adaptation.__file__).with_name(adaptation.ADAPTATION_FILE))
    inputs += sorted(path for path in model_directory.rglob("*") if path.is_file())
    return (get_cached_directory("model", inputs, write_archive) / "archive").read_bytes()


def _read_symbols(fst: bytes) -> Iterator[tuple[str, int]]:
    """Yield each word and key of the first symbol table in the OpenFst file `fst`, if it has one."""
    offset = 4

    def unpack_values(layout: struct.Struct | str) -> tuple[int, ...]:
        nonlocal offset
        layout = struct.Struct(layout) if isinstance(layout, str) else layout
        offset += layout.size
        return layout.unpack_from(fst, offset - layout.size)

    def read_string() -> str:
        nonlocal offset
        (length,) = unpack_values("<i")
        offset += length
        return fst[offset - length : offset].decode()

    _fst_type, _arc_type = read_string(), read_string()
    _version, flags, *_ = unpack_values(_FST_HEADER_TAIL)
    if flags & (_HAS_INPUT_SYMBOLS | _HAS_OUTPUT_SYMBOLS):
        _magic, _name, (_next_key, symbol_count) = unpack_values("<i"), read_string(), unpack_values("<qq")
        for _ in range(symbol_count):
            yield read_string(), unpack_values("<q")[0]
