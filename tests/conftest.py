"""Fixtures for every test: private data folders, and the optional outside things with their skips."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from tagbrowser.gui.app.system_check import obstacle
from tagbrowser.settings import locations
from tests import toy_faces, toy_text, toys

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the test processes, which share the cores
settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

INSTALLED_MODEL = locations().model
# pytest-qt ends the whole run if Qt cannot load, so it is loaded here, only where it can.
QT_OBSTACLE = obstacle({"QT_QPA_PLATFORM": "offscreen"})
pytest_plugins = [] if QT_OBSTACLE else ["pytestqt.plugin"]
collect_ignore = ["gui"] if QT_OBSTACLE else []
RELEASES = {
    1: "c37f268abb2a266c8983ac272e2abeb397a00338",
    5: "7ddc71f7c482a6421eebc0e43075d2eac6363c48",
    6: "973cebc1b0f5b334698771159b8887d5b5ff428c",
}
TEXT_MODELS = Path(__file__).parents[1] / ".uv" / "text-models"
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_terminal_summary(terminalreporter):
    if QT_OBSTACLE:
        terminalreporter.write_line(f"SKIPPED tests/gui: {QT_OBSTACLE}", yellow=True)


@pytest.fixture(scope="session")
def qt_libraries():
    if QT_OBSTACLE:
        pytest.skip("Qt's system libraries are not installed")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the developer's own catalogue, model, preferences or trash."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TAGBROWSER_CATALOG", str(home / "catalog.sqlite"))
    monkeypatch.setenv("TAGBROWSER_MODEL", str(home / "model"))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home / name))
    if sys.platform != "linux":  # where no variable moves the trash
        monkeypatch.setattr(
            "tagbrowser.media.trash._candidates", lambda _: [(os.path.join(os.environ["XDG_DATA_HOME"], "Trash"), True)]
        )


@pytest.fixture(autouse=True, scope="session")
def shipped_vectors():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tagbrowser.vision.siglip.starter_vectors.load", toys.shipped_vectors)
        yield


@pytest.fixture
def encoder():
    return toys.ToyEncoder()


@pytest.fixture
def library(private_folders, encoder):
    """An empty catalogue in the test's default place, with the toy encoder for a model."""
    from tagbrowser.library import Library  # here, so that the lower layers' tests do not load the upper ones

    with Library(encoder=encoder) as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    """An empty folder for photos."""
    path = tmp_path / "photos"
    path.mkdir()
    return path


@pytest.fixture
def link():
    """Makes a symbolic link, or skips the test. Windows wants a privilege for it, and Wine only pretends."""

    def make(path, target):
        with suppress(OSError):
            path.symlink_to(target)
        if not path.is_symlink():
            pytest.skip("links cannot be made here")

    return make


@pytest.fixture
def shoots(library, folder):
    """`folder`, holding the 18 photos of `toys.shoots`, and indexed in `library`."""
    library.index(toys.shoots(folder))
    return folder


@pytest.fixture
def people(library, monkeypatch):
    """`library`, finding people with the toy finder."""
    for name, stand_in in toy_faces.installer().items():
        monkeypatch.setattr(f"tagbrowser.runtime.faces.{name}", stand_in)
    library.install_faces()
    return library


@pytest.fixture(scope="session")
def face_models():
    if not (SHARED_DATA.parent / "models").is_dir():
        pytest.skip("the face models are not in ../shared/models")
    return SHARED_DATA.parent / "models"


@pytest.fixture
def reading(library, monkeypatch):
    """`library`, reading text with the toy reader."""
    for name, stand_in in toy_text.installer().items():
        monkeypatch.setattr(f"tagbrowser.runtime.text.{name}", stand_in)
    library.text.install()
    return library


@pytest.fixture(scope="session")
def text_models():
    if not any(TEXT_MODELS.glob("*.onnx")):
        pytest.skip("the text models are not in .uv/text-models, where .ci/run puts them")
    return TEXT_MODELS


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the evaluation photos are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def model_folder():
    if not (INSTALLED_MODEL / "manifest.json").is_file():
        pytest.skip("the model is not installed: run `tagbrowser model install`")
    return INSTALLED_MODEL


@pytest.fixture(scope="session")
def exiftool():
    return shutil.which("exiftool") or pytest.skip("exiftool is not installed")


@pytest.fixture(scope="session")
def exiv2():
    return shutil.which("exiv2") or pytest.skip("exiv2 is not installed")


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """Gives the source of a version that made a format of the catalogue. Formats 1 and 5 were released."""

    @cache
    def source(catalog_format):
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        call = ["git", "archive", RELEASES[catalog_format], "tagbrowser", "resources", "tests"]
        if (archive := subprocess.run(call, cwd=Path(__file__).parents[1], capture_output=True)).returncode:
            pytest.skip("this clone lacks the released commit")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
        return folder

    return source


@pytest.fixture
def towers(monkeypatch):
    """Stands in for the model and its download."""
    from tagbrowser.runtime import engines

    model = toys.Towers()
    monkeypatch.setattr(engines, "Encoder", lambda folder: model)
    for name in ("install_image_tower", "install_text_tower", "is_installed"):
        monkeypatch.setattr(engines.install, name, getattr(model, name))
    return model


@pytest.fixture
def flawed_towers(towers, monkeypatch):
    """`towers`, as version 0.1.0 installed them."""
    towers.image_tower, towers.has_text_tower = "sound", True
    monkeypatch.setattr("tagbrowser.runtime.engines.flaws.is_flawed", lambda folder: not towers.replaced)
    return towers
