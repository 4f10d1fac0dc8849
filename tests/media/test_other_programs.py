"""exiftool and darktable as judges."""

import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tagbrowser.media import fields, read, scan, write
from tagbrowser.progress import UNWATCHED
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.media.helpers import reading_of, save, tags

NEW = "Zürich 東京 & <x>"
MAY_CHANGE = re.compile(
    r"^(System|ExifTool|Composite):|:(Subject|HierarchicalSubject|TagsList|LastKeyword\w+|CatalogSets|Categories"
    r"|Keywords|\w*IPTCDigest|CodedCharacterSet|MPImageLength|\w+(Offset|Start))$"
)


def everything_under(folder):
    groups = [group for listing in scan.walk(str(folder), UNWATCHED) for group in scan.stem_groups(listing)]
    return [reading for group in groups for reading in read.read_group(group)]


def changed_tags(before, after):
    return [tag for tag, value in before.items() if after.get(tag) != value and not MAY_CHANGE.search(tag)]


def test_real_files_are_read_as_exiftool_reads_them(shared_data):
    photos = shared_data / "formats" / "photos"
    found = {path: reading for reading in everything_under(photos) for path in reading.files}
    for line in (photos.parent / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        true = json.loads(line)
        reading = found[str(photos / true["file"])]
        must, may = set(fields.levels(true["keywords"])), set(fields.levels(true["also_allowed"]))
        assert must <= set(fields.levels(reading.keywords)) <= must | may, true["file"]
        exposure = {name: getattr(reading.facts.exposure, name) for name in true["exposure"]}
        assert exposure == pytest.approx(true["exposure"], rel=0.02), true["file"]


def test_real_files_gain_a_keyword_lose_nothing_and_can_be_reverted(shared_data, exiftool, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for path in (shared_data / "formats").rglob("*"):
        if path.suffix.lower() in (".jpg", ".xmp"):
            shutil.copyfile(path, photos / path.name)
        if path.parent.name == "sidecars":
            pictures.photo(photos / f"{path.stem}.png")
    plans = {r.path: write.plan(r, [*r.keywords, NEW], SaveOptions(embed=True)) for r in everything_under(photos)}
    writes = [planned for plan in plans.values() for planned in plan]
    originals = {w.path: (photos / w.path).read_bytes() for w in writes if not w.is_sidecar}
    before = {row["SourceFile"]: row for row in tags(exiftool, *(w.path for w in writes if w.expected))}
    for planned in writes:
        write.commit(planned)
    for row in tags(exiftool, *(planned.path for planned in writes)):
        assert NEW in row["XMP-dc:Subject"], row["SourceFile"]
        assert changed_tags(before.get(row["SourceFile"], {}), row) == [], row["SourceFile"]
        assert row.get("Photoshop:IPTCDigest") == row.get("File:CurrentIPTCDigest") or "IPTC:Keywords" not in row
    assert len(originals) >= 0.85 * sum(path.lower().endswith(".jpg") for path in plans)
    for planned in (planned for planned in writes if planned.restore):
        assert write.plan_revert(planned.path, [planned.restore]).content == originals[planned.path]


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="darktable is not installed")
@pytest.mark.parametrize("embed", [False, True])
def test_darktable_imports_what_was_saved(tmp_path, embed):
    photo, wanted = pictures.photo(tmp_path / "in" / "a.jpg"), {"Places|Föhr", "sea", NEW}
    save(photo, sorted(wanted), embed=embed)
    library = ["--configdir", tmp_path / "config", "--cachedir", tmp_path / "cache", "--library", tmp_path / "db"]
    call = ["darktable-cli", photo, tmp_path / "out.jpg", "--core", "--disable-opencl", *library]
    subprocess.run(call, check=True, capture_output=True, timeout=120)
    with closing(sqlite3.connect(tmp_path / "config" / "data.db")) as database:
        assert {
            name for (name,) in database.execute("SELECT name FROM tags WHERE name NOT LIKE 'darktable|%'")
        } == wanted
    assert set(reading_of(tmp_path / "out.jpg").keywords) == set(fields.levels(wanted))
