"""Assemble the app: the served page, the standalone entry point, the runtime and the service worker."""

import gzip
import hashlib
import html
import json
from pathlib import Path, PurePosixPath

from scripts.bootstrap.commands import report_progress
from scripts.bootstrap.errors import SetupError
from scripts.bootstrap.paths import PROJECT_ROOT
from scripts.web_app import archives
from scripts.web_app.dependencies import fetch_node_modules, fetch_python_packages
from scripts.web_app.runtime import VOSK_DIRECTORY, build_runtime
from scripts.web_app.speech_model import build_model_archive
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.resources import PACKAGE_DIRECTORY, get_catalog_directory, read_toml_files
from voice_literature.storage import backup

STATIC_DIRECTORIES = [PACKAGE_DIRECTORY / "frontends" / name / "static" for name in ("web", "standalone")]
SERVED_ONLY_FILES = ("**/*.d.ts", "landing/**", "main.js", "transport.js")
SERVICE_WORKER = "service-worker.js"
MODEL_PATTERN = "speech-model-*.data"
PRECOMPRESSED_FILES = ("runtime/pyodide.asm.wasm", "runtime/pyodide.asm.mjs")
"""The service worker downloads a gzipped copy of these, since a plain file server compresses nothing."""
GZIP_SUFFIX = ".data"
"""Not `.gz`, which some servers send with a `Content-Encoding` that the browser then undoes."""
THEME_COLOR = "#14573f"
MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".json": "application/json",
    ".wasm": "application/wasm",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; media-src blob:; base-uri 'none'; form-action 'none'"
)

type Asset = dict[str, str | int]


def build_site(output_directory: Path, model_directory: Path | None) -> None:
    """Write the app to `output_directory`, without voice input if `model_directory` is None. Raises `SetupError`."""
    if any(output_directory.glob("[!.]*")) and not (output_directory / "runtime" / "game.data").is_file():
        raise SetupError(f"{output_directory} holds other files. Name a new folder, or that of an earlier build.")
    node_modules, python_packages = fetch_node_modules(), fetch_python_packages()
    with report_progress("building the web app"):
        static_entries = (entry for directory in STATIC_DIRECTORIES for entry in archives.read_directory(directory))
        files = dict(archives.exclude_entries(static_entries, SERVED_ONLY_FILES))
        worker_source = files.pop(SERVICE_WORKER)
        files |= {f"runtime/{path}": content for path, content in build_runtime(node_modules, python_packages)}
        model_files = {}
        if model_directory:
            content = build_model_archive(model_directory, node_modules / VOSK_DIRECTORY / "vosk.wasm")
            model_files[MODEL_PATTERN.replace("*", hashlib.sha256(content).hexdigest()[:12])] = content
        model_asset = next((_describe_asset(*entry) for entry in model_files.items()), None)
        files["index.html"] = _build_index(files["index.html"].decode(), model_asset).encode()
        files["manifest.json"] = _build_manifest().encode()
        files["notices.txt"] = _build_notices(python_packages).encode()
        gzipped_files = {f"{path}{GZIP_SUFFIX}": gzip.compress(files[path], 6, mtime=0) for path in PRECOMPRESSED_FILES}
        files[SERVICE_WORKER] = _build_service_worker(worker_source, files, gzipped_files)
        for stale_model in output_directory.glob(MODEL_PATTERN):
            stale_model.unlink()
        for path, content in (model_files | gzipped_files | files).items():
            (output_directory / path).parent.mkdir(parents=True, exist_ok=True)
            (output_directory / path).write_bytes(content)


def _describe_asset(path: str, content: bytes, source: str | None = None) -> Asset:
    """Return an `Asset` of globals.d.ts. `content` is that of `source`, the gzipped copy of `path`, if there is one."""
    media_type = MEDIA_TYPES.get(PurePosixPath(path).suffix, "application/octet-stream")
    digest = hashlib.sha256(content).hexdigest()
    return {"path": path, "source": source or path, "size": len(content), "sha256": digest, "mediaType": media_type}


def _build_service_worker(source: bytes, files: dict[str, bytes], gzipped_files: dict[str, bytes]) -> bytes:
    plain = [_describe_asset(path, content) for path, content in files.items() if path not in PRECOMPRESSED_FILES]
    gzipped = [
        _describe_asset(path.removesuffix(GZIP_SUFFIX), content, path) for path, content in gzipped_files.items()
    ]
    assets = json.dumps(plain + gzipped, indent=1)
    download_function = files["worker/download.js"].replace(b"export ", b"")
    return b"\n".join([f"const ASSETS = {assets};".encode(), download_function, source])


def _build_index(served_index: str, model_asset: Asset | None) -> str:
    """Return the served page's document, with the standalone entry point and a loading screen."""
    labels = _load_labels()
    title, description = (html.escape(format_phrase(key).full) for key in ("page.title", "standalone.description"))
    build_info = {"model": model_asset, "maxBackupBytes": backup.MAX_BYTES, "labels": labels}
    replacements = {
        "<title>": f'<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">\n    <title>',
        'src="main.js"': 'src="standalone/main.js"',
        '    <link rel="modulepreload" href="transport.js">\n': "",
        "  </head>": f"""\
    <meta name="description" content="{description}">
    <meta name="theme-color" content="{THEME_COLOR}">
    <link rel="manifest" href="manifest.json">
    <link rel="apple-touch-icon" href="standalone/icon.png">
    <link rel="stylesheet" href="standalone/style.css">
    <script type="application/json" id="build-info">{json.dumps(build_info).replace("<", "\\u003c")}</script>
  </head>""",
        '<div id="page">': f"""<div id="page">
      <main id="loading">
        <h1>{title}</h1>
        <progress max="100" aria-label="{html.escape(labels["loading"])}"></progress>
        <p role="status"></p>
        <noscript>{html.escape(labels["no_script"])}</noscript>
      </main>
    """,
    }
    for old, new in replacements.items():
        if served_index.count(old) != 1:
            raise SetupError(f"index.html must contain {old.strip()!r} exactly once.")
        served_index = served_index.replace(old, new)
    return served_index


def _load_labels() -> dict[str, str]:
    labels: dict[str, str] = read_toml_files(get_catalog_directory())["standalone"]["label"]
    return labels | {"menu_title": format_sentence("menu.heading").full}


def _build_manifest() -> str:
    manifest = {
        "name": format_phrase("page.title").full,
        "description": format_phrase("standalone.description").full,
        "start_url": "./",
        "display": "standalone",
        "theme_color": THEME_COLOR,
        "background_color": THEME_COLOR,
        "icons": [{"src": "standalone/icon.png", "sizes": "512x512", "type": "image/png", "purpose": "any maskable"}],
    }
    return json.dumps(manifest, indent=1)


def _build_notices(python_packages: Path) -> str:
    """Return the project's notices, then the licence texts that its libraries require to be distributed."""
    own_paths = [PROJECT_ROOT / "LICENSE", PROJECT_ROOT / "docs" / "notices.md"]
    sections = [(path.name, path) for path in [*own_paths, *sorted(Path(__file__).with_name("licenses").iterdir())]]
    library_paths = sorted(path for path in python_packages.glob("*.dist-info/licenses/**/*") if path.is_file())
    sections += [(path.relative_to(python_packages).as_posix(), path) for path in library_paths]
    return "\n\n".join(f"{title}\n\n{path.read_text(encoding='utf-8', errors='replace')}" for title, path in sections)
