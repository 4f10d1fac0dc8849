"""A tiny stand-in for the published model, and a hub on the loopback interface that serves it."""

import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tagbrowser.progress import UNWATCHED
from tagbrowser.vision import download
from tagbrowser.vision.model_files import sha256
from tagbrowser.vision.siglip import publisher
from tagbrowser.vision.siglip.install import install_image_tower, install_text_tower
from tests.vision.siglip import tiny


def install(folder, source, job):
    install_image_tower(folder, source, job)
    install_text_tower(folder, source, job)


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
    weights, tokenizer = published[0] / publisher.WEIGHTS, published[0] / publisher.TOKENIZER
    pinned = [
        replace(file, start=start, size=stop - start, sha256=sha256(weights, start=start, size=stop - start))
        for file, (start, stop) in zip(publisher.MODEL.files, tiny.ranges(weights), strict=False)
    ]
    pinned.append(replace(publisher.MODEL.files[-1], size=tokenizer.stat().st_size, sha256=sha256(tokenizer)))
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
    """Each request for a tower takes the next of `server.faults`."""

    def do_GET(self):
        hub, name = self.server, self.path.rsplit("/", 1)[1]
        hub.requests.append((self.path, self.headers))
        start, last = self.headers.get("Range", "bytes=0-")[6:].split("-")
        fault = hub.faults.pop(0) if hub.faults and name == publisher.WEIGHTS and start != "0" else None
        if isinstance(fault, int):
            self.send_error(fault)
            return
        if isinstance(fault, tuple):
            self.send_response(fault[0])
            self.send_header("Retry-After", fault[1])
            self.end_headers()
            return
        is_range = "Range" in self.headers and fault != "no ranges"
        body = (hub.source / name).read_bytes()
        body = body[int(start) : int(last or len(body)) + 1] if is_range else body
        body = {"corrupt": body[:-1] + bytes([body[-1] ^ 1]), "login page": b"<html>"}.get(fault, body)
        self.send_response(206 if is_range else 200)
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
