import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from tagbrowser.core.formatting import delivered
from tagbrowser.library import Library
from tagbrowser.media.metadata import xmp
from tagbrowser.records import Keyword
from tagbrowser.settings import DeliveryOptions, SaveOptions
from tests import pictures
from tests.exporting.test_delivery import NOON, tags

ORIGINALS = DeliveryOptions(originals=True)


def deliver(library, folder, options=None):
    library.index(folder)
    return library.deliver(library.ids(), folder.parent / "out", options)


def properties(report):
    return xmp.properties_of(Image.open(report.files[0]).info["xmp"])


def tagged(exiftool, path, *settings):
    subprocess.run([exiftool, "-q", "-overwrite_original", *settings, pictures.photo(path, taken=NOON)], check=True)


def test_equipment_time_and_rights_go_along_and_other_clients_do_not(library, folder, exiftool):
    kept = {
        "EXIF:Make": "NIKON CORPORATION",
        "EXIF:Model": "NIKON Z 6",
        "EXIF:LensModel": "Voigtländer 40 mm",
        "EXIF:OffsetTimeOriginal": "-03:30",
        "EXIF:SubSecTimeOriginal": "050",
        "XMP:Marked": True,
        "XMP:LicensorURL": "https://example.org/buy",
        "XMP:CopyrightOwnerName": "Ann Smith",
        "XMP:AttributionName": "Ann",
        "XMP:RegistryItemID": "A-17",
    }
    others = ["-XMP-cc:License=https://example.org/by", "-LicenseeName=SECRET", "-LensSerialNumber=SECRET"]
    tagged(exiftool, folder / "a.jpg", *(f"-{name}={value}" for name, value in kept.items()), *others)
    (copy,) = deliver(library, folder).files
    read = tags(exiftool, copy)
    assert {name: read.get(name) for name in kept} == kept and read["XMP:License"] == "https://example.org/by"
    assert read["ExifTool:Validate"] == "0 0 0" and b"SECRET" not in Path(copy).read_bytes()
    if exiv2 := shutil.which("exiv2"):
        subprocess.run([exiv2, "-eX", copy], check=True, env=os.environ | {"TZ": "Asia/Tokyo"})
        call = [exiv2, "-Pv", "-K", "Exif.Photo.DateTimeOriginal", str(Path(copy).with_suffix(".xmp"))]
        seen = subprocess.run(call, capture_output=True, text=True, env=os.environ | {"TZ": "Asia/Tokyo"})
        assert seen.stdout.strip() == "2020:06:01 12:00:00"


@pytest.mark.parametrize("taken", ["1987", "1987-06-14", "1987-06-14T09:00:00Z"])
def test_a_copy_is_valid_however_its_time_is_known(library, folder, exiftool, taken):
    pictures.photo(folder / "a.png", ["sea"])
    library.index(folder)
    library.set_fields(library.ids(), {"taken": taken, "creator": "Åse; Bo", "country_code": "NO"})
    (copy,) = deliver(library, folder).files
    read = tags(exiftool, copy)
    assert read["ExifTool:Validate"] == "0 0 0", read["ExifTool:Warning"]
    with Library(folder.parent / "theirs.db") as theirs:
        theirs.index(Path(copy).parent)
        assert theirs.photos(theirs.ids())[0].facts.fields["taken"].replace("+00:00", "Z") == taken


def in_languages(name, default, french):
    items = f'<rdf:li xml:lang="x-default">{default}</rdf:li><rdf:li xml:lang="fr">{french}</rdf:li>'
    return f"<{name}><rdf:Alt>{items}</rdf:Alt></{name}>"


@pytest.mark.parametrize("save", [None, SaveOptions(), SaveOptions(embed=True)])
def test_translations_go_only_with_the_text_that_they_translate(library, folder, save):
    texts = {"dc:title": ("Dawn", "Aube"), "dc:description": ("A gull", "Mouette"), "dc:rights": ("Mine", "Le mien")}
    pictures.photo(folder / "a.jpg", packet=pictures.xmp(body="".join(in_languages(k, *v) for k, v in texts.items())))
    library.index(folder)
    library.set_fields(library.ids(), {"caption": "A tern", "copyright": ""})
    library.set_fields(library.ids(), {"title": "Dusk"})
    library.undo()
    if save:
        library.save(options=save)
    found = properties(deliver(library, folder))
    assert [found.items(name) for name in texts] == [["Dawn", "Aube"], ["A tern"], None]


@pytest.mark.parametrize(("height", "expected"), [(200, [100, 200, 25, 50, 100, 20]), (300, [])])
def test_a_sphere_is_scaled_with_its_picture_unless_that_was_cropped(library, folder, height, expected):
    sizes = {"CroppedAreaImageWidth": 400, "FullPanoWidth": 800, "CroppedAreaLeft": 100}
    sizes |= {"CroppedAreaImageHeight": 200, "FullPanoHeight": 400, "CroppedAreaTop": 80}
    space = "http://ns.google.com/photos/1.0/panorama/"
    body = "".join(f'<p:{name}Pixels xmlns:p="{space}">{value}</p:{name}Pixels>' for name, value in sizes.items())
    pictures.photo(folder / "a.jpg", size=(400, height), packet=pictures.xmp(body=body))
    found = properties(deliver(library, folder, DeliveryOptions(100)))
    assert [int(text) for name in sizes if (text := found.text(f"{{{space}}}{name}Pixels"))] == expected


def test_a_private_name_goes_out_in_no_field_but_the_credits(library, folder):
    body = in_languages("dc:title", "A rose", "Une rose pour Morag")
    pictures.photo(
        folder / "a.jpg", packet=pictures.xmp(["Kin|Ishbel", "Ishbel's boat", "sea", "Towns|Oban"], body=body)
    )
    pictures.photo(folder / "b.jpg", ["Kin|Morag", "Kin|Rose", "Kin|Oban", "Kin|Ann", "Kin|太郎"])
    library.index(folder)
    library.set_private("Kin")
    library.describe_keyword(Keyword("Kin|Ishbel", ("Bel",)))
    texts = {"caption": "ISHBEL rowing", "headline": "With Bel", "event": "これは太郎です", "alt_text": "An Annex"}
    library.set_fields(library.ids()[:1], texts | {"city": "Oban", "copyright": "© Ann"})
    report = deliver(library, folder)
    found = properties(report)
    said = {text for name in found.names for text in found.items(name)}
    assert said == {"sea", "Towns", "Oban", "A rose", "An Annex", "© Ann"}
    assert b"ishbel" not in Path(report.files[0]).read_bytes().lower() and report.lacking_text == report.files[:1]


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("IMG.jpg", "IMG.jpg.supplemental-metadata.json"),
        ("IMG(1).jpg", "IMG.jpg(1).json"),
        ("IMG-edited.jpg", "IMG.jpg.json"),
    ],
)
def test_takeouts_record_follows_an_original_under_any_name(library, folder, name, record):
    pictures.photo(folder / name)
    (folder / record).write_text(json.dumps({"description": "Low tide", "photoTakenTime": {"timestamp": "1500000000"}}))
    for _ in range(2):
        (copy,) = deliver(library, folder, ORIGINALS).files
    with Library(folder.parent / "theirs.db") as theirs:
        theirs.index(Path(copy).parent)
        assert [photo.facts.caption for photo in theirs.photos(theirs.ids())] == ["Low tide"] * 2


@pytest.mark.parametrize("is_embedded", [False, True])
def test_the_report_says_what_originals_still_hold(library, folder, is_embedded):
    for name, words in {"home": ["sea"], "clinic": ["sea", "ward"], "kin": ["Kin|Ann"], "fine": ["A|b"]}.items():
        pictures.photo(folder / f"{name}.jpg", words, gps=(56.4, -5.4), caption="Low tide")
    library.index(folder)
    ids = {Path(photo.path).stem: [photo.id] for photo in library.photos(library.ids())}
    library.set_fields(ids["home"], {"position": ""})
    library.remove(ids["clinic"], ["ward"])
    library.set_private("Kin")
    library.save(options=SaveOptions(embed=is_embedded))
    report = deliver(library, folder, ORIGINALS)
    held = [[Path(path).stem for path in each] for each in (report.with_old_position, report.with_removed)]
    assert held == ([[], []] if is_embedded else [["home"], ["clinic"]])
    assert "A private keyword is in 1 photo: kin.jpg." in delivered(report, "out")
    assert not deliver(library, folder).gives_away
