"""A fake model archive, and a loopback HTTP server with injectable failures."""

import hashlib
import io
import random
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from voice_literature.storage.models import ModelCatalogEntry

MODEL_FILES = ("am/final.mdl", "conf/mfcc.conf", "graph/HCLr.fst", "graph/Gr.fst")


def make_model_zip(directory="tiny/", parts=MODEL_FILES, extra=None):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as zipped:
        for part in parts:
            zipped.writestr(directory + part, random.Random(part).randbytes(150_000))
        if extra:
            zipped.writestr(extra, b"x")
    return data.getvalue()


class FakeModelServer:
    def __init__(self):
        self.body = make_model_zip()
        self.status = 200
        self.stalls = False
        self.requests = 0
        self._closing = threading.Event()
        site = self

        class ModelRequestHandler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests += 1
                self.send_response(site.status)
                self.end_headers()
                if site.stalls:
                    site._closing.wait()
                self.wfile.write(site.body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), ModelRequestHandler)
        self._server.handle_error = lambda *_: None
        self.entry = ModelCatalogEntry(
            name="tiny",
            language="US English",
            address=f"http://127.0.0.1:{self._server.server_port}/tiny.zip",
            size=len(self.body),
            checksum=f"sha256:{hashlib.sha256(self.body).hexdigest()}",
            licence="none",
        )

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
