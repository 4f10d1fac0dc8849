"""The real face models."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

from tagbrowser.errors import ModelError
from tagbrowser.people.names import NameReader, Verdict
from tagbrowser.vision.faces import publisher
from tagbrowser.vision.siglip.encoder import Encoder
from tests.cli.test_commands import Terminal


@pytest.fixture
def portraits(shared_data):
    """Two photos of each of six people."""
    found = {}
    for row in map(json.loads, (shared_data / "people" / "truth.jsonl").read_text().splitlines()):
        for face in row["faces"]:
            picture, left = shared_data / "people" / "photos" / row["file"], 250 * row["faces"].index(face)
            found.setdefault(face["person"], []).append((picture, (left, 0, left + 250, 250)))
    return [[Image.open(path).crop(box) for path, box in found[name][:2]] for name in sorted(filter(None, found))[:6]]


def test_small_faces_in_a_large_picture_and_one_that_fills_it(library, folder, face_models, portraits):
    crowd = Image.new("RGB", (6000, 4000), "grey")
    for place, (first, second) in enumerate(portraits):
        crowd.paste(first.resize((170, 170)), (400 + 900 * place, 2000))
        second.crop((45, 35, 205, 215)).resize((2400, 2700)).save(folder / f"{place}.jpg")
    crowd.save(folder / "crowd.jpg", quality=90)
    library.install_faces(face_models)
    library.index(folder)
    for place in range(6):
        faces = library.faces(library.ids(library.scope(folder / f"{place}.jpg")))
        library.name_faces([max(faces, key=lambda face: face.box[2])], f"Person {place}")
    seen = [face for face in library.faces(library.ids(library.scope(folder / "crowd.jpg"))) if face.guess]
    assert [face.guess for face in seen] == [f"Person {place}" for place in range(6)]
    assert np.allclose([face.box[0] + face.box[2] / 2 for face in seen], (485 + 900 * np.arange(6)) / 6000, atol=0.005)


def test_the_commands(folder, face_models, portraits, capsys):
    for at, portrait in enumerate(portraits[0]):
        portrait.save(folder / f"{at}.jpg")
    run = Terminal(capsys)
    assert run("index", folder) == 0
    assert run("faces", folder) == 1 and "model install faces" in run.err
    assert run("model", "install", "faces", "--from", face_models) == 0
    assert run("add", folder, "Anna") == 0
    first, second = (row for row in run.rows("faces", folder) if row["name"] == "Anna")
    assert first["group"] == second["group"] and first["box"][0] < 0.5 < first["box"][0] + first["box"][2]
    assert run("model", "remove", "faces") == 0 and run("faces", folder) == 1


def test_the_download(library, face_models, tmp_path, monkeypatch):
    for file in publisher.FACE_MODELS.files:
        (there := tmp_path / file.repository / "resolve" / file.revision).mkdir(parents=True)
        (there / file.name).write_bytes(b"not a model")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            with pytest.raises(ModelError, match="checksum"):
                library.install_faces()
            assert not library.indexing.finds_faces
            for path in tmp_path.rglob("*.onnx"):
                shutil.copyfile(face_models / path.name, path)
            library.install_faces()
        finally:
            server.shutdown()
    assert sorted(path.name for path in library.locations.model.rglob("*.onnx")) == ["detector.onnx", "recogniser.onnx"]


def test_the_text_tower_tells_names_from_occasions_that_it_was_not_shown(model_folder):
    reader = NameReader(Encoder(model_folder).embed_texts, frozenset)
    assert {reads for reads, _ in reader.read(["Siobhan", "Kwame", "Oma", "Ingrid Holm"])} == {Verdict.NAME}
    assert Verdict.NAME not in {reads for reads, _ in reader.read(["Hochzeit", "Ardnamurchan", "Smith wedding"])}
