import os
import threading
from socketserver import StreamRequestHandler, TCPServer

import pytest
from PIL import Image

from tagbrowser.errors import Cancelled, ModelError
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.vision import download, model_files
from tagbrowser.vision.siglip import layout, publisher
from tagbrowser.vision.siglip.encoder import Encoder
from tagbrowser.vision.siglip.install import disk_use, install_image_tower, install_text_tower, is_installed
from tests.vision.siglip.conftest import Hub, install


def test_downloads_the_pinned_revision_anonymously_then_deletes_it(folder, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    seen = []
    install(folder, None, Job(seen.append))
    assert is_installed(folder)
    assert not (folder / layout.DOWNLOAD).exists()
    paths = [f"/{file.repository}/resolve/{file.revision}/{file.name}" for file in publisher.MODEL.files]
    assert [path for path, _ in hub.requests] == paths
    assert not any("hf_private" in str(headers) for _, headers in hub.requests)
    done = [progress.done for progress in seen if progress.stage == "Downloading" and progress.done == progress.total]
    assert set(done) == {model_files.size(publisher.image_files()), model_files.size(publisher.text_files())}


def test_the_image_tower_works_before_any_of_the_text_tower_is_fetched(folder, hub):
    install_image_tower(folder, None, UNWATCHED)
    ranges = [f"bytes={file.start}-{file.start + file.size - 1}" for file in publisher.MODEL.files[:2]]
    assert [headers["Range"] for _, headers in hub.requests] == ranges
    encoder = Encoder(folder)
    assert len(encoder.embed_pictures([Image.new("RGB", (8, 8))])) == 1 and not encoder.has_text_tower
    with pytest.raises(ModelError, match="Only part of the model"):
        encoder.embed_texts(["dog"])
    install_text_tower(folder, None, UNWATCHED)
    assert encoder.has_text_tower and len(encoder.embed_texts(["dog"])) == 1


def test_cancelling_the_text_tower_keeps_the_image_tower_and_the_download(folder, hub):
    install_image_tower(folder, None, UNWATCHED)
    size, seen = disk_use(folder), []
    with pytest.raises(Cancelled):
        install_text_tower(
            folder, None, Job(seen.append, lambda: any(each.unit == "steps" and each.done for each in seen))
        )
    assert is_installed(folder) and disk_use(folder) > size and not Encoder(folder).has_text_tower
    hub.requests.clear()
    install_text_tower(folder, None, UNWATCHED)
    assert len(Encoder(folder).embed_texts(["dog"])) == 1 and not hub.requests


@pytest.mark.parametrize("faults", [["cut"] * 6, [503, 429], ["cut", "no ranges"]])
def test_passing_faults_are_ridden_out(folder, hub, faults):
    hub.faults += faults
    install(folder, None, UNWATCHED)
    assert is_installed(folder)
    assert not hub.faults


def test_a_failed_download_goes_on_from_where_it_stopped(folder, hub):
    hub.faults += ["cut", *[503] * download.ATTEMPTS]
    with pytest.raises(ModelError, match=r"could not be downloaded .*503"):
        install(folder, None, UNWATCHED)
    assert not is_installed(folder)
    hub.faults.clear()
    hub.requests.clear()
    install(folder, None, UNWATCHED)
    file = publisher.MODEL.files[1]
    assert hub.requests[0][1]["Range"] == f"bytes={file.start + file.size // 2}-{file.start + file.size - 1}"


def test_a_refusal_is_not_repeated(folder, hub):
    hub.faults += [404]
    with pytest.raises(ModelError, match="404 Not Found"):
        install(folder, None, UNWATCHED)


@pytest.mark.parametrize("fault", ["corrupt", "login page"])
def test_a_wrong_file_is_discarded_so_that_the_next_try_works(folder, hub, fault):
    hub.faults += [fault]
    with pytest.raises(ModelError, match="wrong checksum"):
        install(folder, None, UNWATCHED)
    assert not is_installed(folder)
    install(folder, None, UNWATCHED)
    assert is_installed(folder)


def test_cancelling_does_not_wait_for_a_stalled_server(folder, hub):
    hub.faults += ["stall"]
    with pytest.raises(Cancelled):
        install(folder, None, Job(cancelled=hub.stalled.is_set))
    assert (is_installed(folder), disk_use(folder)) == (False, 0)


def test_a_wait_that_the_server_asks_for_is_kept_or_else_named(hub, tmp_path):
    pauses = []

    class Stopped:
        wait = pauses.append

    hub.faults += [(429, "7")]
    assert list(download._with_retries(publisher.MODEL.files[1], 0, Stopped))
    assert pauses == [7]
    hub.faults += [(429, "Fri, 01 Jan 2999 00:00:00 GMT")]
    with pytest.raises(ModelError, match="asks for a wait"):
        download.download(publisher.MODEL.files[1], tmp_path / "weights", print)


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_the_download_goes_through_a_socks_proxy(hub, tmp_path, monkeypatch, scheme):
    class Proxy(StreamRequestHandler):
        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            self.server.asked = self.rfile.read(10)
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            Hub(self.request, self.client_address, hub)

    with TCPServer(("127.0.0.1", 0), Proxy) as proxy:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{proxy.server_address[1]}/")
        proxy.timeout = 10
        (thread := threading.Thread(target=proxy.handle_request)).start()
        download.download(publisher.MODEL.files[0], tmp_path / "file", lambda done: None)
        thread.join()
    assert int.from_bytes(proxy.asked[-2:], "big") == hub.server_port
    assert model_files.sha256(tmp_path / "file") == publisher.MODEL.files[0].sha256
