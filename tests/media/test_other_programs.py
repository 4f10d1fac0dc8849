"""exiftool and darktable as judges."""

import json
import re
import shutil
import sqlite3
import struct
import subprocess
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from tagbrowser.core import keywords
from tagbrowser.media import read, scan, write
from tagbrowser.progress import UNWATCHED
from tests import pictures
from tests.media.helpers import plan, reading_of, save, tags

NEW = "Zürich 東京 & <x>"
MAY_CHANGE = re.compile(
    r"^(System|ExifTool|Composite):|:(Subject|HierarchicalSubject|TagsList|LastKeyword\w+|CatalogSets|Categories"
    r"|(XP)?Keywords|\w*IPTCDigest|CodedCharacterSet|MPImageLength|\w+(Offset|Start))$"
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
        must, may = set(keywords.all_levels(true["keywords"])), set(keywords.all_levels(true["also_allowed"]))
        assert must <= set(keywords.all_levels(reading.keywords)) <= must | may, true["file"]
        exposure = {name: getattr(reading.stored.exposure, name) for name in true["exposure"]}
        assert exposure == pytest.approx(true["exposure"], rel=0.02), true["file"]


def test_real_files_gain_a_keyword_lose_nothing_and_can_be_reverted(shared_data, exiftool, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for path in (shared_data / "formats").rglob("*"):
        if path.suffix.lower() in (".jpg", ".xmp"):
            shutil.copyfile(path, photos / path.name)
        if path.parent.name == "sidecars":
            pictures.photo(photos / f"{path.stem}.png")
    plans = {r.path: plan(r, [*r.keywords, NEW], embed=True) for r in everything_under(photos)}
    writes = [planned for each in plans.values() for planned in each]
    originals = {w.path: (photos / w.path).read_bytes() for w in writes if not w.source.is_sidecar}
    before = {row["SourceFile"]: row for row in tags(exiftool, *(w.path for w in writes if w.expected))}
    for planned in writes:
        write.commit(planned, "test")
    for row in tags(exiftool, *(planned.path for planned in writes)):
        assert NEW in row["XMP-dc:Subject"], row["SourceFile"]
        assert changed_tags(before.get(row["SourceFile"], {}), row) == [], row["SourceFile"]
        old = before.get(row["SourceFile"], {})
        if old.get("Photoshop:IPTCDigest", 0) == old.get("File:CurrentIPTCDigest"):
            assert row["Photoshop:IPTCDigest"] == row["File:CurrentIPTCDigest"]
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
    assert set(reading_of(tmp_path / "out.jpg").keywords) == set(keywords.all_levels(wanted))


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="darktable is not installed")
def test_darktable_does_not_develop_its_own_export_a_second_time(tmp_path):
    def develop(source, target):
        library = ["--configdir", tmp_path / "config", "--cachedir", tmp_path / "cache", "--library", ":memory:"]
        subprocess.run(
            ["darktable-cli", source, target, "--core", "--disable-opencl", *library], check=True, capture_output=True
        )
        return np.asarray(Image.open(target)).mean()

    brighter = struct.pack("<iffffi", 0, 0, 1.5, 50, -4, 0).hex()
    step = 'darktable:num="0" darktable:operation="exposure" darktable:enabled="1"'
    step += f' darktable:modversion="6" darktable:params="{brighter}"'
    history = f"<darktable:history><rdf:Seq><rdf:li {step}/></rdf:Seq></darktable:history>"
    history += "<darktable:xmp_version>5</darktable:xmp_version><darktable:history_end>1</darktable:history_end>"
    history += "<darktable:iop_order_version>3</darktable:iop_order_version>"
    photo = pictures.photo(tmp_path / "in" / "a.jpg", colour="dimgray", packet=pictures.xmp(body=history))
    save(photo, ["sea"])
    sidecar = photo.with_name("a.jpg.xmp")
    assert brighter in sidecar.read_text(encoding="utf-8")
    as_saved = develop(photo, tmp_path / "saved.png")
    pictures.sidecar(sidecar, body=history)
    assert abs(as_saved - 105) < 10 < develop(photo, tmp_path / "twice.png") - as_saved
