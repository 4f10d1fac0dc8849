import os
import subprocess
import sys

import pytest
from PIL import Image

from tagbrowser import self_test
from tagbrowser.library import Library
from tagbrowser.settings import locations


def verdicts(output):
    return {line[8:21].strip(): line[:8].strip() for line in output.splitlines()[:-1]}


def failures(capsys):
    assert self_test.run(None) == 1
    output = capsys.readouterr().out
    return {title for title, verdict in verdicts(output).items() if verdict == "FAILED"}, output


@pytest.fixture
def no_window(monkeypatch):
    """The real check would make the QApplication that the window's tests want to make themselves."""
    monkeypatch.setattr(self_test, "_draw_window", lambda scratch: "left out")


def test_a_new_installation_passes_without_a_display_and_gains_no_catalogue(qt_libraries):
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-m", "tagbrowser", "self-test"]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    found = verdicts(done.stdout)
    assert {title for title in found if found[title] != "ok"} == {"Catalogue", "Model"}
    assert {"JPEG", "HEIC", "RAW", "Window"} <= found.keys()
    assert not locations().catalog.exists()


def test_a_missing_decoder_fails_alone(no_window, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    failed, output = failures(capsys)
    assert failed == {"RAW"}
    assert "rawpy" in output


def test_wrong_pixels_fail(monkeypatch, tmp_path):
    monkeypatch.setattr("tagbrowser.media.decode.decode", lambda path, size: Image.new("RGB", (96, 64), "blue"))
    assert not self_test._passes("JPEG", lambda: self_test._decode(tmp_path / "red.jpg"))


def test_a_damaged_catalogue_a_damaged_model_and_a_missing_library_are_each_named(monkeypatch, capsys):
    places = locations()
    places.catalog.write_bytes(b"not a database" * 100)
    places.model.mkdir()
    (places.model / "manifest.json").write_text("{")
    monkeypatch.setattr(self_test, "obstacle", lambda environment: "Install libegl1.")
    failed, output = failures(capsys)
    assert failed == {"Catalogue", "Model", "Window"}
    assert "Install libegl1." in output


def test_the_owners_catalogue_is_counted_and_left_as_it_was(no_window, shoots, library, capsys):
    before = library.catalog.revision()
    assert self_test.run(None) == 0
    assert "18 photos" in capsys.readouterr().out
    with Library() as reopened:
        assert reopened.catalog.revision() == before


def test_the_installed_model_is_run(model_folder, monkeypatch):
    monkeypatch.setenv("TAGBROWSER_MODEL", str(model_folder))
    assert self_test._run_model(locations()).startswith("matches pictures to words")
