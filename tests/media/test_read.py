import struct
import subprocess
import zlib
from datetime import datetime

import pytest
from PIL import Image, PngImagePlugin

from tagbrowser.media import limits
from tagbrowser.records import Exposure
from tests import pictures
from tests.media.helpers import facts_of, reading_of, readings, save
from tests.pictures import bag, xmp

FORMATS = ["jpg", "png", "tif", "webp", "heic", "avif"]
NOON = datetime(2015, 5, 19, 12, 8, 42)


def jpeg_with(path, *segments, **details):
    pictures.photo(path, **details)
    path.write_bytes(pictures.with_segments(path.read_bytes(), *segments))
    return path


@pytest.mark.parametrize("kind", FORMATS)
def test_reads_keywords_and_facts_from_every_format(tmp_path, kind):
    photo = pictures.photo(
        tmp_path / f"a.{kind.upper()}", ["Places|Mull", "sea"], rating=4, title="Ferry", caption="At dusk", taken=NOON,
        iso=200, time=0.004, f_number=5.6, focal_length=35, camera="X100", lens="23mm f/2", gps=(-33.5, -70.25),
    )  # fmt: skip
    reading = reading_of(photo)
    facts = facts_of(photo)
    assert (reading.keywords, reading.problems) == (("Places|Mull", "sea"), ())
    assert (facts.width, facts.height, facts.taken, facts.exposure) == (64, 48, NOON, Exposure(200, 0.004, 5.6, 35))
    assert (facts.camera, facts.lens, facts.latitude, facts.longitude) == ("X100", "23mm f/2", -33.5, -70.25)
    assert (facts.rating, facts.title, facts.caption) == (4, "Ferry", "At dusk")


def test_a_cameras_stock_caption_is_no_caption(tmp_path):
    assert facts_of(pictures.photo(tmp_path / "a.jpg", caption="OLYMPUS DIGITAL CAMERA")).caption is None


def test_the_content_decides_the_format(tmp_path):
    photo = pictures.photo(tmp_path / "a.png", ["sea"]).rename(tmp_path / "a.jpg")
    assert reading_of(photo).keywords == ("sea",)


def test_one_hierarchical_keyword_does_not_hide_five_flat_ones(tmp_path):
    packet = xmp(body=bag("dc:subject", "abcdef") + bag("lr:hierarchicalSubject", ["c"]))
    assert sorted(reading_of(pictures.photo(tmp_path / "a.jpg", packet=packet)).keywords) == list("abcdef")


def test_a_path_with_its_flat_parts_and_darktables_tag_is_one_keyword(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg", ["trips|föhr|2024", "darktable|format|orf"])
    assert reading_of(photo).keywords == ("trips|föhr|2024",)


def test_slashes_nest_unless_another_field_spells_them_out(tmp_path):
    body = bag("dc:subject", ["AC/DC", "Oban"]) + bag("digiKam:TagsList", ["AC/DC", "Places/Oban"])
    body += bag("MicrosoftPhoto:LastKeywordXMP", ["People/Ann"])
    photo = pictures.photo(tmp_path / "a.jpg", packet=xmp(body=body))
    assert set(reading_of(photo).keywords) == {"AC/DC", "Places|Oban", "People|Ann"}


def test_properties_go_by_namespace_and_nested_ones_are_not_the_photos(tmp_path):
    nested = f'<xmp:Pantry rdf:parseType="Resource">{bag("dc:subject", ["placed"])}</xmp:Pantry>'
    packet = xmp(["sea"], body=nested).replace(b"dc:", b"core:").replace(b"xmlns:dc", b"xmlns:core")
    assert reading_of(pictures.photo(tmp_path / "a.jpg", packet=packet)).keywords == ("sea",)


@pytest.mark.parametrize(("encoding", "marked"), [("latin-1", False), ("utf-8", False), ("utf-8", True)])
def test_iptc_gives_the_same_umlauts_however_encoded(tmp_path, encoding, marked):
    segment = pictures.iptc(["Föhr", "Café"], encoding=encoding, marked=marked, caption="Größe")
    reading = reading_of(jpeg_with(tmp_path / "a.jpg", segment))
    assert (reading.keywords, reading.values["caption"]) == (("Föhr", "Café"), "Größe")


@pytest.mark.parametrize(
    ("in_xmp", "in_iptc", "digest", "expected"),
    [
        (["x"], ["i"], None, ("x", "i")),
        (["x"], ["i"], True, ("x",)),
        ([], ["i"], True, ()),
        (None, ["i"], None, ("i",)),
        (None, [], None, ("w", "v")),
        (["a|kept", "gone", "l" * 70], ["a", "kept", "new", "l" * 64], b"1" * 16, ("a|kept", "gone", "l" * 70, "new")),
    ],
)
def test_which_field_of_a_file_decides(tmp_path, in_xmp, in_iptc, digest, expected):
    segment = pictures.iptc(in_iptc, digest=digest)
    photo = jpeg_with(tmp_path / "a.jpg", segment, keywords=in_xmp, windows_keywords="w;v")
    assert reading_of(photo).keywords == expected


def test_keywords_that_overflowed_into_extended_xmp_are_read_and_get_a_sidecar(tmp_path):
    packet, label = xmp(["sea"]), b"http://ns.adobe.com/xmp/extension/\0" + b"A" * 32
    pieces = [
        label + struct.pack(">II", len(packet), at) + packet[at : at + 500] for at in range(0, len(packet), 500)[::-1]
    ]
    photo = jpeg_with(tmp_path / "a.jpg", *(pictures.segment(0xE1, piece) for piece in pieces), rating=1)
    assert reading_of(photo).keywords == ("sea",)
    assert [write.source.is_sidecar for write in save(photo, ["boat"], embed=True)] == [True]


@pytest.mark.parametrize(
    ("full", "stem", "expected"),
    [(None, None, ("inside",)), ([], None, ()), (["a"], None, ("a",)), (["a"], ["b"], ("a", "b"))],
)
def test_a_sidecar_with_a_keyword_field_decides(tmp_path, full, stem, expected):
    photo = pictures.photo(tmp_path / "a.jpg", ["inside"])
    pictures.sidecar(tmp_path / "a.jpg.xmp", full)
    pictures.sidecar(tmp_path / "a.xmp", stem)
    assert reading_of(photo).keywords == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sidecar_as_a_text_editor_saves_it(tmp_path, encoding):
    photo = pictures.photo(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_bytes(xmp(["Föhr"]).decode().replace("><", ">\r\n<").encode(encoding))
    assert reading_of(photo).keywords == ("Föhr",)
    save(photo, ["Föhr", "東京"])
    assert reading_of(photo).keywords == ("Föhr", "東京")


def test_a_sidecar_corrects_rating_time_and_place_but_not_exposure(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg", rating=1, taken=NOON, iso=100)
    values = {"DateTimeOriginal": "2015-05-19T14:08:42+02:00", "GPSLatitude": "56,30.0N", "GPSLongitude": "6,15,0W"}
    body = "".join(f"<exif:{name}>{value}</exif:{name}>" for name, value in values.items())
    pictures.sidecar(tmp_path / "a.xmp", rating=0, body=body + bag("exif:ISOSpeedRatings", ["800"]))
    facts = facts_of(photo)
    assert (facts.rating, facts.taken.hour, facts.exposure.iso) == (0, 14, 100)
    assert (facts.latitude, facts.longitude) == (56.5, -6.25)


@pytest.mark.parametrize("developed", ["IMG.JPG", "img.heic"])
def test_a_raw_and_its_developed_picture_are_one_photo(tmp_path, developed):
    raw = pictures.raw(tmp_path / "IMG.NEF", taken=NOON)
    photo = pictures.photo(tmp_path / developed, taken=NOON, camera="Test camera")
    pictures.sidecar(tmp_path / "IMG.NEF.xmp", ["sea"])
    (reading,) = readings(tmp_path)
    assert (reading.files, reading.keywords, reading.shares_stem) == ((str(photo), str(raw)), ("sea",), False)


@pytest.mark.parametrize("other", [{"taken": datetime(2020, 1, 1)}, {"taken": NOON, "camera": "Phone"}])
def test_an_unrelated_jpeg_does_not_take_the_raws_sidecar(tmp_path, other):
    pictures.raw(tmp_path / "IMG.NEF", taken=NOON)
    pictures.photo(tmp_path / "IMG.JPG", **other)
    pictures.sidecar(tmp_path / "IMG.xmp", ["sea"])
    found = [(r.path[-3:], r.keywords, r.shares_stem) for r in readings(tmp_path)]
    assert found == [("JPG", (), True), ("NEF", ("sea",), True)]


def test_a_stem_sidecar_stays_with_its_photo_when_a_namesake_arrives(tmp_path):
    save(pictures.photo(tmp_path / "IMG.png"), ["sea"], sidecar_name="stem")
    pictures.photo(tmp_path / "IMG.jpg")
    assert [(r.path[-3:], r.keywords) for r in readings(tmp_path)] == [("jpg", ()), ("png", ("sea",))]


@pytest.mark.parametrize("kind", FORMATS)
def test_the_fingerprint_is_of_the_picture_alone(tmp_path, kind):
    def fingerprint(name, **details):
        return reading_of(pictures.photo(tmp_path / f"{name}.{kind}", **{"seed": 1, **details})).fingerprint

    plain = fingerprint("plain")
    assert fingerprint("tagged", keywords=["sea"], iso=100) == plain != ""
    assert fingerprint("edited", seed=2) != plain
    assert fingerprint("turned", orientation=6) != plain


def test_the_fingerprint_sees_a_retouched_corner_but_not_a_trailer(tmp_path):
    image = Image.effect_noise((600, 600), 60)
    (tmp_path / "a.jpg").write_bytes(pictures.encode(image))
    (tmp_path / "b.jpg").write_bytes(pictures.encode(image) + b"tags of another program")
    image.paste(0, (300, 250, 310, 260))
    (tmp_path / "c.jpg").write_bytes(pictures.encode(image))
    plain, with_trailer, retouched = (reading.fingerprint for reading in readings(tmp_path))
    assert plain == with_trailer != retouched


def test_the_fingerprint_survives_exiftool(tmp_path, exiftool):
    for kind in FORMATS:
        pictures.photo(tmp_path / f"{kind}.{kind}")
    pictures.raw(tmp_path / "raw.dng", preview=pictures.picture())
    before = [reading.fingerprint for reading in readings(tmp_path)]
    subprocess.run([exiftool, "-q", "-m", "-overwrite_original", "-Subject=sea", "-Artist=me", tmp_path], check=True)
    assert [(r.fingerprint, r.keywords) for r in readings(tmp_path)] == [(each, ("sea",)) for each in before]


@pytest.mark.parametrize("content", [b"", b"<html>", b"\xff\xd8\xff\xe1\xff\xff", b"II*\0\xff\xff\xff\xff"])
def test_a_file_that_is_no_picture_is_still_listed(tmp_path, content):
    (tmp_path / "a.jpg").write_bytes(content)
    pictures.sidecar(tmp_path / "a.xmp", ["sea"])
    (reading,) = readings(tmp_path)
    assert (reading.keywords, reading.fingerprint, len(reading.problems)) == (("sea",), "", 1)


REFUSED = {
    "well-formed": lambda: xmp(["sea"])[:-30],
    "not XMP": lambda: b"<html/>",
    "document type": lambda: b'<!DOCTYPE x [<!ENTITY e "text">]>' + xmp(body="<dc:subject>&e;</dc:subject>"),
    "nested": lambda: xmp(body="<dc:a>" * 200 + "</dc:a>" * 200),
    "nested more": lambda: xmp(body="<dc:a>" * 50_000 + "</dc:a>" * 50_000),
    "elements": lambda: xmp(body="<a/>" * limits.MAX_XMP_NODES),
    "properties": lambda: xmp().replace(b'rdf:about=""', b" ".join(b'a%d=""' % n for n in range(100_000))),
    "larger than": lambda: xmp(body=" " * limits.MAX_METADATA_BYTES),
    "longer than": lambda: xmp(["k" * 100_000]),
    "levels": lambda: xmp(["|".join("k" * 33)]),
    "keywords": lambda: xmp([str(n) for n in range(limits.MAX_KEYWORDS + 1)]),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_sidecar_that_is_damaged_or_past_a_limit_is_refused_with_the_reason(tmp_path, reason):
    photo = pictures.photo(tmp_path / "a.jpg", ["inside"])
    (tmp_path / "a.xmp").write_bytes(REFUSED[reason]())
    reading = reading_of(photo)
    assert (reading.keywords, reading.sources[1].readable) == (("inside",), False)
    assert [(p.path, reason in p.reason) for p in reading.problems] == [(str(tmp_path / "a.xmp"), True)]


def test_litter_after_an_embedded_packet_is_ignored(tmp_path):
    packet = xmp(["sea"]) + b'<?xpacket end="w"?>\0ld></x:xmpmeta>'
    assert reading_of(pictures.photo(tmp_path / "a.jpg", packet=packet)).keywords == ("sea",)


def test_a_damaged_packet_leaves_exif_and_iptc_readable(tmp_path):
    reading = reading_of(jpeg_with(tmp_path / "a.jpg", pictures.iptc(["sea"]), packet=b"<x:xmpmeta", iso=400))
    assert reading.keywords == ("sea",)
    assert (reading.sources[0].readable, reading.stored.exposure.iso, len(reading.problems)) == (False, 400, 1)


def test_compressed_metadata_is_not_inflated_past_the_limit(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"zTXt", b"XML:com.adobe.xmp\0\0" + zlib.compress(b" " * (limits.MAX_METADATA_BYTES + 9)))
    pictures.picture().save(tmp_path / "a.png", pnginfo=chunks)
    assert "larger than" in reading_of(tmp_path / "a.png").problems[0].reason
