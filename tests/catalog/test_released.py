"""A catalogue that a released version really made opens whole."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image

from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.toys import as_a_stranger, photo_at, retag

FORMAT_1 = "c37f268abb2a266c8983ac272e2abeb397a00338"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    archive = subprocess.run(
        ["git", "archive", FORMAT_1, "tagbrowser", "resources"], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip("this clone lacks the released commit")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    return folder


def command_line(code, catalog):
    def run(*commands):
        """Several in one process. Returns the JSON Lines that they print."""
        script = "import json, sys, tagbrowser.__main__ as m\n"
        script += "for sys.argv[1:] in json.loads(sys.argv[1]): assert not m.main()"
        call = [sys.executable, "-c", script, json.dumps(commands, default=str)]
        done = subprocess.run(
            call, cwd=code, env={**os.environ, "TAGBROWSER_CATALOG": str(catalog)}, capture_output=True
        )
        assert not done.returncode, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_format_1(source, folder, tmp_path):
    catalog, noon = tmp_path / "old.sqlite", datetime(2020, 5, 1, 12)
    released, current = command_line(source, catalog), command_line(Path(__file__).parents[2], catalog)
    saved = pictures.photo(
        folder / "saved.jpg", ["old"], taken=noon, caption="Low; tide", gps=(56.4123, -5.47), rating=2
    )
    embedded, edited = (pictures.photo(folder / f"{name}.jpg", ["a", "b"]) for name in ("embedded", "edited"))
    hidden, original = pictures.photo(folder / "hidden.jpg", ["heron"]), embedded.read_bytes()
    pictures.sidecar(folder / "hidden.jpg.xmp", ["darktable|format|jpg"])
    Image.effect_noise((400, 400), 60).save(scan := folder / "scan.tif")
    before = released(
        ["index", folder], ["add", saved, "Places|Mull"], ["remove", saved, "old"], ["save", saved],
        ["add", embedded, "c"], ["save", embedded, "--embed"], ["reject", edited, "cat"], ["add", scan, "unsaved"],
        ["add", edited, "mine"], ["list", folder, "--json"],
    )  # fmt: skip
    after = current(["list", folder, "--json"])
    assert [{name: now[name] for name in then} for then, now in zip(before, after, strict=True)] == before

    retag(edited, ["b", "theirs"])
    with Library(catalog) as library:
        report = library.index(folder)
        assert (report.added, report.gone, report.analysed, report.problems) == (0, 0, 0, ())
        expected = {
            saved: {"Places|Mull"},
            embedded: {*"abc"},
            edited: {"b", "mine", "theirs"},
            hidden: {"heron"},
            scan: {"unsaved"},
        }
        assert {path: set(photo_at(library, path).keywords) for path in expected} == expected
        assert "sidecar lacks" in photo_at(library, saved).outdated and library.incomplete_sidecars() == 1
        assert library.count(Scope(view="unsaved")) == 3
        assert "“theirs”" in library.undo().label
        assert library.undo().label == "Add “mine”" and library.redo() and library.redo()
        assert library.revert(library.scope(embedded)).photos == 1 and embedded.read_bytes() == original
        library.save(options=SaveOptions())
        assert library.count(Scope(view="unsaved")) == 0
    assert b"Low; tide" in (folder / "saved.jpg.xmp").read_bytes()
    assert as_a_stranger(folder) == {path.name: words for path, words in expected.items()}
