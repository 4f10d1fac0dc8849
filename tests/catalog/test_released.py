"""A catalogue that a released version really made opens whole."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image

from tagbrowser.library import Library
from tagbrowser.records import Repairs, Scope
from tagbrowser.settings import SaveOptions
from tests import pictures, toy_faces, videos
from tests.catalog import owner
from tests.toys import as_a_stranger, photo_at, retag


def command_line(code, catalog):
    def run(*commands, statuses=(0, None)):
        """Several in one process. Returns the JSON Lines that they print."""
        script = "import json, sys, tagbrowser.__main__ as m\n"
        script += f"for sys.argv[1:] in json.loads(sys.argv[1]): assert m.main() in {statuses}"
        call = [sys.executable, "-c", script, json.dumps(commands, default=str)]
        done = subprocess.run(
            call, cwd=code, env={**os.environ, "TAGBROWSER_CATALOG": str(catalog)}, capture_output=True
        )
        assert not done.returncode, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def differences(then, now, where=""):
    """Attributes that a record has gained since `then` are none."""
    if isinstance(then, list) and len(then) == len(now):
        then, now = dict(enumerate(then)), dict(enumerate(now))
    if isinstance(then, dict) and isinstance(now, dict):
        is_record = not then.keys().isdisjoint({"id", "path", "width"})
        for name in then if is_record else then | now:
            yield from differences(then.get(name), now.get(name), f"{where}/{name}")
    elif then != now:
        yield f"{where}: {then!r} is now {now!r}"


@pytest.mark.parametrize("catalog_format", [1, 5])
def test_all_that_a_release_kept_is_there_and_undoes_as_it_did(released, folder, tmp_path, request, catalog_format):
    source, catalog, answers = released(catalog_format), tmp_path / "old" / "catalog.sqlite", tmp_path / "seen.json"
    embedded, sidecar, unsaved, _ = (
        toy_faces.photo(folder / f"{name}.jpg", "red lime blue", ["old", "boat", "junk"])
        for name in ("embedded", "sidecar", "unsaved", "gone")
    )
    original, is_first = embedded.read_bytes(), catalog_format == 1
    call = [sys.executable, owner.__file__, folder, catalog, answers]
    subprocess.run(call, env=os.environ | {"PYTHONPATH": str(source)}, check=True)
    latest, *earlier = json.loads(answers.read_text(encoding="utf-8"))
    assert len(earlier) == (9 if is_first else 22)
    if not is_first:
        request.getfixturevalue("people")

    def changes(since):
        return list(differences(since, owner.seen(library, is_first)))

    with Library(catalog) as library:
        assert not changes(latest)
        for state in earlier:
            assert library.undo() and not changes(state)
        assert all(library.redo() for _ in earlier)
        # Those versions did not save the mark of a private keyword.
        assert [change for change in changes(latest) if "is private" not in change] == []
        assert library.redo().label == "Add “undone”"
        (tmp_path / "gone.jpg").rename(folder / "back.jpg")
        assert library.index(folder).analysed == 0 and "waiting" in photo_at(library, folder / "back.jpg").keywords
        if not is_first:
            found = [set(library.search(f"collection:{name}").ids) for name in ("Best", "Gulls")]
            assert found == [{photo_at(library, path).id for path in each} for each in ([sidecar, unsaved], [unsaved])]
        assert library.revert(library.scope(folder)).photos == 1 and embedded.read_bytes() == original


def test_a_private_keyword_that_format_5_saved_gets_its_mark(released, folder, tmp_path):
    catalog, path = tmp_path / "old.sqlite", pictures.photo(folder / "a.jpg")
    edits = ["add", path, "Clients|Smith"], ["keywords", "--private", "Clients"], ["save", path]
    command_line(released(5), catalog)(["index", folder], *edits)
    with Library(catalog) as library:
        library.index(folder)
        assert "is private" in photo_at(library, path).outdated and library.save().photos == 1
    assert b"Private" in (folder / "a.jpg.xmp").read_bytes()


def test_format_1(released, folder, tmp_path):
    source = released(1)
    catalog, noon = tmp_path / "old.sqlite", datetime(2020, 5, 1, 12)
    old, current = command_line(source, catalog), command_line(Path(__file__).parents[2], catalog)
    saved = pictures.photo(
        folder / "saved.jpg", ["old"], taken=noon, caption="Low; tide", gps=(56.4123, -5.47), rating=2
    )
    embedded, edited = (pictures.photo(folder / f"{name}.jpg", ["a", "b"]) for name in ("embedded", "edited"))
    hidden, original = pictures.photo(folder / "hidden.jpg", ["heron"]), embedded.read_bytes()
    pictures.sidecar(folder / "hidden.jpg.xmp", ["darktable|format|jpg"])
    Image.effect_noise((400, 400), 60).save(scan := folder / "scan.tif")
    before = old(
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
        assert (
            "sidecar lacks" in photo_at(library, saved).outdated and library.indexing.count_incomplete_sidecars() == 1
        )
        assert library.count(Scope(view="unsaved")) == 3
        assert "“theirs”" in library.undo().label
        assert library.undo().label == "Add “mine”" and library.redo() and library.redo()
        assert library.revert(library.scope(embedded)).photos == 1 and embedded.read_bytes() == original
        library.save(options=SaveOptions())
        assert library.count(Scope(view="unsaved")) == 0
    assert b"Low; tide" in (folder / "saved.jpg.xmp").read_bytes()
    assert as_a_stranger(folder) == {path.name: words for path, words in expected.items()}


@pytest.mark.parametrize("catalog_format", [1, 5, 6])
def test_history_and_kinds_are_upgraded_and_videos_picked_up(released, folder, tmp_path, catalog_format):
    catalog, (saved, plain) = tmp_path / "old.sqlite", (pictures.photo(folder / name) for name in ("a.jpg", "b.jpg"))
    pictures.photo(folder / "pair.jpg"), pictures.raw(folder / "pair.dng"), videos.clip(folder / "clip.mov")
    old = command_line(released(catalog_format), catalog)
    edits = ["add", saved, "{0} sea"], ["save", saved], ["add", plain, "boat"], ["undo"]
    old(["index", folder], *edits, statuses=(0, 3))  # format 1 reported a video as a problem
    with Library(catalog) as library:
        assert [(step.label, step.undone) for step in library.history()] == [
            ("Add “boat”", True),
            ("Add “{0} sea”", False),
        ]
        kinds = {Path(photo.path).name: photo.kind for photo in library.photos(library.ids())}
        assert kinds == {"a.jpg": "still_with_companions", "b.jpg": "still", "pair.jpg": "still_with_companions"}
        assert (library.videos(), library.problems()) == (0, [])
        assert library.redo().label == "Add “boat”" and library.files.move(library.ids(), folder / "new").photos == 3
        report = library.index(folder)
        assert (report.added, report.gone, report.analysed, report.videos) == (1, 0, 1, 1)
        assert library.undo().photos == 3 and set(photo_at(library, plain).keywords) == {"boat"}


def test_fields_are_set_and_delivered_before_the_first_refresh(released, folder, tmp_path):
    catalog = tmp_path / "old.sqlite"
    body = "<dc:rights>Theirs</dc:rights><dc:creator>Studio</dc:creator>"
    paths = [pictures.photo(folder / f"{name}.jpg", packet=pictures.xmp(body=body)) for name in ("set", "away", "sent")]
    command_line(released(1), catalog)(["index", folder])
    with Library(catalog) as library:
        first, away, sent = (photo_at(library, path).id for path in paths)
        (copy,) = library.deliver([sent], tmp_path / "client").files
        library.set_fields([first], {"copyright": "Mine", "creator": ""})
        folder.rename(tmp_path / "unplugged")
        library.set_fields([away], {"copyright": "Mine"})
        (tmp_path / "unplugged").rename(folder)
        library.index(folder)
        fields = [photo.facts.fields for photo in library.photos([first, away])]
    assert [(each["copyright"], each.get("creator")) for each in fields] == [("Mine", None), ("Mine", "Studio")]
    assert b"Theirs" in Path(copy).read_bytes()


def test_format_5_opens_whole_and_shows_what_needs_repair(released, folder, tmp_path):
    catalog, source = tmp_path / "old.sqlite", released(5)
    old, current = command_line(source, catalog), command_line(Path(__file__).parents[2], catalog)
    zoned = pictures.xmp(body="<photoshop:DateCreated>2019-07-14T20:55:00+10:00</photoshop:DateCreated>")
    sydney, kept = (
        pictures.photo(folder / "sydney.jpg", packet=zoned),
        pictures.photo(folder / "kept.jpg", ["Scottland"]),
    )
    spare, blurred = Path(shutil.copy(kept, folder / "spare.jpg")), pictures.photo(folder / "blurred.jpg", ["Scotland"])
    german = pictures.photo(folder / "german.jpg", packet=pictures.xmp(body="<xmp:Label>Rot</xmp:Label>"))
    placed = pictures.photo(folder / "placed.png", gps=(56.41, -5.47))
    old(
        ["index", folder], ["add", sydney, "opera"], ["save", sydney], ["set", german, "--label", "Green"],
        ["set", placed, "--gps="], ["save", placed, "--embed-all"], ["collection", "add", "Best", sydney],
        ["set", spare, "--flag", "reject"], ["set", blurred, "--flag", "reject"],
    )  # fmt: skip
    merge = f"from tagbrowser.library import Library; Library({str(catalog)!r}).rename_keyword('Scottland', 'Scotland')"
    subprocess.run([sys.executable, "-c", merge], cwd=source, check=True)
    spare.unlink()
    before = old(["index", folder], ["list", folder, "--json"])
    for then, now in zip(before, current(["list", folder, "--json"]), strict=True):
        assert {name: now[name] for name in then} | {"collections": then["collections"]} == then

    with Library(catalog) as library:
        steps = library.history()
        assert library.index(folder).analysed == 0 and library.history() == steps
        repairs = library.repairs()
        assert list(library.search(f'collection:"{repairs.suspects.name}"').ids) == [photo_at(library, kept).id]
        assert repairs.shifting == 1 and "shift" in photo_at(library, sydney).outdated
        assert photo_at(library, german).facts.fields["label"] == "Green" and photo_at(library, placed).unsaved
        assert [entry.merged for entry in library.keywords() if entry.path == "Scotland"] == [("Scottland",)]
        library.set_fields([photo_at(library, kept).id], {"flag": ""})
        library.save(options=SaveOptions(embed_all=True))
        assert library.repairs() == Repairs() and library.count(Scope(view="unsaved")) == 0
        assert photo_at(library, sydney).facts.fields["taken"] == "2019-07-14T20:55:00+10:00"
    assert b">2019-07-14T20:55:00</photoshop:DateCreated>" in (folder / "sydney.jpg.xmp").read_bytes()
    with Image.open(placed) as image:
        assert not image.getexif().get_ifd(0x8825)


def test_a_job_keyword_of_format_5_still_takes_no_photo_out_of_needs_work(released, folder, tmp_path):
    catalog, paths = tmp_path / "old.sqlite", [pictures.photo(folder / f"{number}.jpg") for number in range(7)]
    edits = ["add", folder, "job", "client", "2024", "archive"], ["add", paths[0], "gull", "pier", "sea"]
    command_line(released(5), catalog)(["index", folder], *edits)
    with Library(catalog) as library:
        assert library.ids(Scope(view="unfinished")) == [photo_at(library, path).id for path in paths[1:]]
        assert set(photo_at(library, paths[0]).keywords.values()) == {"typed"} and not library.text.lines(library.ids())
        assert library.undo() and library.undo() and library.redo() and library.count(Scope(view="unfinished")) == 7
