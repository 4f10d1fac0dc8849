import json
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image

from tagbrowser.errors import Cancelled, InputError
from tagbrowser.progress import Job
from tagbrowser.records import Keyword
from tagbrowser.settings import DeliveryOptions
from tests import pictures, toys

NOON = datetime(2020, 6, 1, 12)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "for the client"


def tags(exiftool, path):
    command = [exiftool, "-json", "-G", "-n", "-validate", "-warning", "-all", path]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[0]


@pytest.mark.parametrize("keep_location", [False, True])
def test_a_copy_has_the_current_metadata_and_no_more(library, folder, out, exiftool, keep_location):
    details = {"taken": NOON, "gps": (56.41, -5.47), "orientation": 6, "time": 0.004, "iso": 200, "camera": "A"}
    path = pictures.photo(folder / "a.jpg", ["Places|Föhr", "Family|Anna", "gone"], size=(640, 480), **details)
    secrets = [
        "-SerialNumber=SECRET",
        "-Comment=SECRET",
        "-RegionName=Anna",
        "-PersonInImage=Anna",
        "-UserComment=SECRET",
    ]
    subprocess.run([exiftool, "-q", "-overwrite_original", *secrets, path], check=True)
    library.index(folder)
    ids, before = library.ids(), toys.contents(folder)
    library.add(ids, ["gull"])
    library.remove(ids, ["gone"])
    library.set_private("Family")
    library.describe_keyword(Keyword("Places", is_category=True), Keyword("gull", ("Möwe",)))
    library.set_fields(ids, {"caption": "A <gull> & Föhr", "copyright": "© Ann Smith", "sublocation": "Our house"})

    (copy,) = library.deliver(ids, out, DeliveryOptions(200, keep_location)).files
    read, data = tags(exiftool, copy), Path(copy).read_bytes()
    assert set(read["XMP:Subject"]) == set(read["IPTC:Keywords"]) == {"Föhr", "gull", "Möwe"}
    assert read["XMP:Description"] == read["IPTC:Caption-Abstract"] == "A <gull> & Föhr"
    assert read["XMP:Rights"] == read["EXIF:Copyright"] == "© Ann Smith"
    assert (read["EXIF:DateTimeOriginal"], read["EXIF:ExposureTime"]) == ("2020:06:01 12:00:00", 0.004)
    assert Image.open(copy).size == (150, 200) and "sRGB" in read["ICC_Profile:ProfileDescription"]
    assert read["ExifTool:Validate"] == "0 0 0"
    assert not [word for word in (b"SECRET", b"Anna", b"Family", b"Places", b"gone") if word in data]
    assert (b"Our house" in data) == (b"GPS" in data) == ("EXIF:GPSLatitude" in read) == keep_location
    assert not keep_location or read["Composite:GPSLongitude"] == pytest.approx(-5.47)
    assert toys.contents(folder) == before


def test_names_that_clash_are_numbered_and_nothing_is_replaced(library, folder, out):
    for name in ("one/a.jpg", "two/A.png", "three/b.tif"):
        pictures.photo(folder / name, ["sea"], seed=name)
    library.index(folder)
    pictures.photo(out / "a.JPG")
    pictures.sidecar(out / "b.jpg.xmp", ["a stranger's"])
    before = toys.contents(out)
    report = library.deliver(library.ids(), out, DeliveryOptions(100))
    files = report.files
    assert (report.numbered, report.smaller) == (3, 3)
    assert sorted(Path(each).name.lower() for each in files) == ["a-2.jpg", "a-3.jpg", "b-2.jpg"]
    assert before.items() < toys.contents(out).items()
    assert toys.as_a_stranger(out)["b-2.jpg"] == {"sea"} and Image.open(files[0]).size == (64, 48)


def test_a_bad_file_is_named_and_the_rest_are_delivered(library, shoots, out):
    (shoots / "red" / "red0.jpg").unlink()
    pictures.photo(shoots / "red" / "red1.jpg", seed=99)
    report = library.deliver(library.ids(), out)
    assert [Path(each.path).name for each in report.problems] == ["red0.jpg", "red1.jpg"]
    assert len(report.files) == len(list(out.iterdir())) == 16
    with pytest.raises(InputError, match="Cannot write into"):
        library.deliver(library.ids(), report.files[0])


def test_cancelling_leaves_only_whole_copies(library, shoots, out):
    seen = []
    with pytest.raises(Cancelled):
        library.deliver(library.ids(), out, job=Job(seen.append, lambda: seen[-1].done >= 2))
    assert [Image.open(path).tobytes() for path in out.iterdir()][1]


def test_a_raw_with_a_small_preview_is_developed(library, folder, out):
    pictures.raw(folder / "a.dng", size=(1200, 900), preview=pictures.scene(1, (800, 600)))
    library.index(folder)
    sizes = [
        Image.open(library.deliver(library.ids(), out, DeliveryOptions(n)).files[0]).width for n in (700, 1000, None)
    ]
    assert sizes == [700, 1000, 1200]


def test_originals_go_with_their_sidecars_under_one_name(library, folder, out):
    pictures.photo(folder / "IMG.JPG", taken=NOON)
    pictures.raw(folder / "IMG.dng", taken=NOON)
    pictures.sidecar(folder / "IMG.xmp", ["sea"])
    pictures.sidecar(folder / "IMG.JPG.xmp", ["sea"])
    library.index(folder)
    library.add(library.ids(), ["boat"])
    for _ in range(2):
        assert library.deliver(library.ids(), out, DeliveryOptions(originals=True)).unsaved == 1
    files = toys.contents(folder)
    assert toys.contents(out) == files | {name.replace("IMG", "IMG-2"): data for name, data in files.items()}
