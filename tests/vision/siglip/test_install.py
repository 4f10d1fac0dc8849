import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tagbrowser.errors import Cancelled, ModelError
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.vision.siglip import arithmetic, layout
from tagbrowser.vision.siglip.encoder import Encoder
from tagbrowser.vision.siglip.install import disk_use, is_installed, uninstall
from tests.vision.siglip.conftest import install


def works(folder):
    return is_installed(folder) and len(Encoder(folder).embed_texts(["dog"])) == 1


def cancelling_at(step):
    seen = []
    return Job(seen.append, lambda: any(progress.unit == "steps" and progress.done == step for progress in seen))


def spoil(monkeypatch):
    """Make the 8-bit graphs compute wrongly, as a faulty processor or runtime would."""
    quantise = arithmetic.quantise
    monkeypatch.setattr(arithmetic, "quantise", lambda weight: quantise(weight[::-1]))


def test_importing_is_cheap():
    code = "import sys, tagbrowser.vision.siglip.install, tagbrowser.vision.siglip.encoder; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"onnx", "onnxruntime", "httpx2", "sentencepiece"} & set(loaded)


def test_installs_offline_and_reports_each_stage_to_its_end(folder, source, hub):
    seen = []
    install(folder, source, Job(seen.append))
    assert works(folder)
    assert {progress.stage for progress in seen if progress.done == progress.total} == {"Checking", "Preparing"}
    assert not hub.requests


def test_uninstalling_leaves_other_files(folder, source):
    shutil.copytree(source, folder)
    (folder / "tagbrowser-model-notes").mkdir()
    before = set(folder.iterdir())
    install(folder, folder, UNWATCHED)
    assert 0 < disk_use(folder) < (folder / "model.safetensors").stat().st_size
    uninstall(folder)
    assert set(folder.iterdir()) == before
    assert (is_installed(folder), disk_use(folder)) == (False, 0)


def test_uninstalling_nothing_makes_no_folder(folder):
    uninstall(folder)
    assert not folder.exists()


@pytest.mark.parametrize("content", ['{"name": "an extension"}', "[]", "not JSON"])
def test_another_programs_manifest_is_left_alone(folder, source, content):
    folder.mkdir()
    (folder / "manifest.json").write_text(content)
    assert not is_installed(folder)
    with pytest.raises(ModelError, match="another program's"):
        install(folder, source, UNWATCHED)
    uninstall(folder)
    assert (folder / "manifest.json").read_text() == content


def test_installing_again_repairs_a_damaged_manifest(installed, source):
    (installed / "manifest.json").write_text('{"subfo')
    assert not is_installed(installed)
    install(installed, source, UNWATCHED)
    assert works(installed)


def test_installing_again_removes_the_old_one_and_what_a_kill_left(installed, source):
    size = disk_use(installed)
    (layout.new_subfolder(installed) / "image.weights").write_bytes(b"half")
    install(installed, source, UNWATCHED)
    assert works(installed)
    assert disk_use(installed) == size


@pytest.mark.parametrize("step", [0, 2, 3])
def test_cancelling_leaves_nothing(folder, source, step):
    with pytest.raises(Cancelled):
        install(folder, source, cancelling_at(step))
    assert (is_installed(folder), disk_use(folder)) == (False, 0)


def test_a_failed_installation_keeps_the_working_one(installed, source, monkeypatch):
    size = disk_use(installed)
    spoil(monkeypatch)
    with pytest.raises(ModelError, match="wrong results on this processor"):
        install(installed, source, UNWATCHED)
    assert works(installed)
    assert disk_use(installed) == size


@pytest.mark.parametrize(
    "second", [lambda folder, source: install(folder, source, UNWATCHED), lambda folder, _: uninstall(folder)]
)
def test_nothing_else_may_change_the_folder_meanwhile(installed, source, second):
    def interfere(progress):
        with pytest.raises(ModelError, match="already being installed"):
            second(installed, source)

    install(installed, source, Job(interfere))
    assert works(installed)


def test_a_source_without_the_files_is_named(folder, tmp_path):
    with pytest.raises(ModelError, match=r"has no model\.safetensors and no tokenizer\.model"):
        install(folder, tmp_path, UNWATCHED)
    assert not folder.exists()


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.model"])
def test_a_changed_source_file_is_refused(folder, source, tmp_path, name):
    file = shutil.copytree(source, tmp_path / "copy") / name
    file.write_bytes(file.read_bytes()[::-1])
    with pytest.raises(ModelError, match=f"{name} is damaged"):
        install(folder, file.parent, UNWATCHED)
    assert file.exists() and not is_installed(folder)


def test_too_little_space_is_refused_before_downloading(folder, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5_000_000))
    with pytest.raises(ModelError, match=r"free space, and .* has 5 MB"):
        install(folder, None, UNWATCHED)
    assert not hub.requests


def test_a_folder_that_cannot_be_made_is_named(folder, source):
    folder.write_text("a file")
    with pytest.raises(ModelError, match="could not be installed in"):
        install(folder, source, UNWATCHED)
