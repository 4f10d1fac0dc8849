"""A tiny stand-in for the published model, and a hub on the loopback interface that serves it."""

import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tagbrowser.progress import UNWATCHED
from tagbrowser.vision import download
from tagbrowser.vision.model_files import sha256
from tagbrowser.vision.siglip import publisher
from tagbrowser.vision.siglip.install import install
from tests.vision.siglip import tiny


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    return folder, tiny.publish(folder)


@pytest.fixture
def weights(published):
    return published[1]


@pytest.fixture
def source(published, monkeypatch):
    """The tiny model's files, pinned in place of the real ones."""
    paths = {file: published[0] / file.name for file in publisher.MODEL.files}
    pinned = [replace(file, size=path.stat().st_size, sha256=sha256(path)) for file, path in paths.items()]
    monkeypatch.setattr(publisher, "MODEL", replace(publisher.MODEL, files=tuple(pinned)))
    monkeypatch.setattr("tagbrowser.vision.runtime.offered_accelerators", list)
    return published[0]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "modèle 写真"


@pytest.fixture
def installed(folder, source):
    install(folder, source, UNWATCHED)
    return folder


class Hub(BaseHTTPRequestHandler):
    """Each request for the weights takes the next of `server.faults`."""

    def do_GET(self):
        hub, name = self.server, self.path.rsplit("/", 1)[1]
        hub.requests.append((self.path, self.headers))
        fault = hub.faults.pop(0) if hub.faults and name == publisher.WEIGHTS else None
        if isinstance(fault, int):
            self.send_error(fault)
            return
        if isinstance(fault, tuple):
            self.send_response(fault[0])
            self.send_header("Retry-After", fault[1])
            self.end_headers()
            return
        start = 0 if fault == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        body = (hub.source / name).read_bytes()[start:]
        body = {"corrupt": body[:-1] + bytes([body[-1] ^ 1]), "login page": b"<html>"}.get(fault, body)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall") else body)
        if fault == "stall":
            hub.stalled.set()
            hub.closing.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(source, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.source, server.faults, server.requests = source, [], []
    server.stalled, server.closing = threading.Event(), threading.Event()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "RETRY_SECONDS", 0)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()
    thread.join()
