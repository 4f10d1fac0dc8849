"""Keywords and facts as other programs and real libraries have them."""

import json
from datetime import datetime

import imagecodecs
import numpy as np
import piexif
import pillow_heif
import pytest
from PIL import Image

from tagbrowser.core import moments, precedence
from tagbrowser.media.decode import decode
from tests import pictures
from tests.media.helpers import facts_of, reading_of, readings, save
from tests.pictures import bag, xmp

RDF_FORMS = [
    "<dc:subject><rdf:Seq><rdf:li>s<!-- -->ea</rdf:li><rdf:li><![CDATA[gull]]></rdf:li></rdf:Seq></dc:subject>",
    "<dc:subject><rdf:Bag><rdf:_1>sea</rdf:_1><rdf:_2>gull</rdf:_2></rdf:Bag></dc:subject>",
    '<dc:subject><rdf:Bag rdf:_1="sea" rdf:_2="gull"/></dc:subject>',
    '<dc:subject rdf:parseType="Resource"><rdf:li>sea</rdf:li><rdf:li xml:lang="en">gull</rdf:li></dc:subject>',
    "<dc:subject>sea</dc:subject><dc:subject>gull</dc:subject>",
    '<dc:subject><rdf:Bag><rdf:li rdf:parseType="Resource"><xmp:q>1</xmp:q><rdf:value>sea</rdf:value></rdf:li>'
    '<rdf:li><rdf:Description rdf:value="gull" xmp:q="2"/></rdf:li></rdf:Bag></dc:subject>',
    f"<dc:subject><rdf:Description><xmp:q>1</xmp:q>{bag('rdf:value', ['sea', 'gull'])}</rdf:Description></dc:subject>",
    '<dc:subject><rdf:Description><rdf:type rdf:resource="http://www.w3.org/1999/02/22-rdf-syntax-ns#Bag"/>'
    "<rdf:li>sea</rdf:li><rdf:li>gull</rdf:li></rdf:Description></dc:subject>",
    '<dc:subject rdf:nodeID="n"/></rdf:Description><rdf:Bag rdf:nodeID="n"><rdf:li>sea</rdf:li><rdf:li>gull</rdf:li>'
    "</rdf:Bag><rdf:Description>",
]


@pytest.mark.parametrize("body", RDF_FORMS)
def test_every_form_of_rdf_is_read_and_can_be_changed(tmp_path, body):
    photo = pictures.photo(tmp_path / "a.jpg", packet=xmp(body=body))
    assert reading_of(photo).keywords == ("sea", "gull")
    assert [planned.path for planned in save(photo, ["gull", "boat"], embed=True)] == [str(photo)]
    assert reading_of(photo).keywords == ("gull", "boat")


HIERARCHIES = [
    '<mwg-kw:Keywords rdf:parseType="Resource"><mwg-kw:Hierarchy><rdf:Bag><rdf:li rdf:parseType="Resource">'
    '<mwg-kw:Keyword>Club</mwg-kw:Keyword><mwg-kw:Children><rdf:Bag><rdf:li mwg-kw:Keyword="R&amp;D"/></rdf:Bag>'
    "</mwg-kw:Children></rdf:li></rdf:Bag></mwg-kw:Hierarchy></mwg-kw:Keywords>",
    '<acdsee:categories><![CDATA[<Categories><Category Assigned="0">Club<Category Assigned="1">R&D</Category>'
    "</Category></Categories>]]></acdsee:categories>",
    bag("mediapro:CatalogSets", ["Club|R&D"]),
    bag("MicrosoftPhoto:LastKeywordIPTC", ["Club/R&D"]),
]


@pytest.mark.parametrize("body", HIERARCHIES)
def test_every_field_that_is_written_is_read(tmp_path, body):
    photo = pictures.photo(tmp_path / "a.jpg", packet=xmp(body=body))
    assert reading_of(photo).keywords == ("Club|R&D",)
    save(photo, ["Club|Regatta"], embed=True)
    assert list(reading_of(photo).sources[0].lists.values()).count(("Club|Regatta",)) == 2


def test_a_word_that_the_hierarchy_lists_on_its_own_is_a_keyword(tmp_path):
    words = ("Orange", "Places|France|Orange", "Places|France")
    assert reading_of(pictures.photo(tmp_path / "a.jpg", words)).keywords == words


def with_times(path, owner=None, sidecar=None, **tags):
    block = piexif.dump({"Exif": {getattr(piexif.ExifIFD, name): value for name, value in tags.items()}})
    packet = owner and xmp(body=f"<photoshop:DateCreated>{owner}</photoshop:DateCreated>")
    path.write_bytes(pictures.encode(pictures.picture(), packet=packet, exif_block=block))
    if sidecar:
        pictures.sidecar(path.with_suffix(".xmp"), body=f"<exif:DateTimeOriginal>{sidecar}</exif:DateTimeOriginal>")
    return path


CAMERA = {"DateTimeOriginal": "2018:06:20 22:30:00"}


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ({"DateTimeDigitized": "2021:03:04 10:00:00"}, "2021-03-04T10:00:00"),
        ({"DateTimeDigitized": "2021:03:04 10:00:00", "owner": "1987"}, "1987"),
        ({**CAMERA, "owner": "1987-06"}, "1987-06"),
        ({**CAMERA, "owner": "2018-06-20"}, "2018-06-20T22:30:00"),
        ({"DateTimeOriginal": "1987:00:00 00:00:00"}, "1987"),
        ({"DateTimeOriginal": "0000:00:00 00:00:00"}, None),
        ({**CAMERA, "sidecar": "2018-06-21T06:30:00Z"}, "2018-06-20T22:30:00"),
        ({**CAMERA, "OffsetTimeOriginal": "-08:00", "sidecar": "2018-06-21T08:30:00+02:00"}, "2018-06-20T22:30:00"),
        ({**CAMERA, "OffsetTimeOriginal": "-08:00", "sidecar": "2018-06-21T09:30:00+02:00"}, "2018-06-21T09:30:00"),
        ({**CAMERA, "sidecar": "2018:06:20 23:30:00.000"}, "2018-06-20T23:30:00"),
    ],
)
def test_the_capture_time(tmp_path, details, expected):
    photo = with_times(tmp_path / "a.jpg", **details)
    assert precedence.iso_time(facts_of(photo)) == expected
    save(photo, ["sea"])
    assert precedence.iso_time(facts_of(photo)) == expected


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("IMG-20190714-WA0003.jpg", "2019-07-14"),
        ("Screenshot 2019-07-14 at 10.00.00.png", "2019-07-14"),
        ("PXL_20190714_100000123.jpg", "2019-07-14"),
        ("20190714103000.jpg", "2019-07-14"),
        ("DSC_2019.jpg", None),
        ("4520190714_b.jpg", None),
        ("20190231.jpg", None),
    ],
)
def test_dates_in_names(name, day):
    assert moments.in_name(name) == day


def test_an_iso_past_16_bits(tmp_path):
    assert facts_of(with_times(tmp_path / "a.jpg", ISOSpeedRatings=65535)).exposure.iso is None
    assert (
        facts_of(with_times(tmp_path / "b.jpg", ISOSpeedRatings=65535, StandardOutputSensitivity=102400)).exposure.iso
        == 102400
    )


def test_apples_position(tmp_path):
    values = {"GPSLatitude": 33.45, "GPSLatitudeRef": "S", "GPSLongitude": 70.66, "GPSLongitudeRef": "W"}
    pictures.sidecar(tmp_path / "a.XMP", body="".join(f"<exif:{name}>{v}</exif:{name}>" for name, v in values.items()))
    assert reading_of(pictures.photo(tmp_path / "a.jpg")).values["position"] == "-33.45,-70.66"


LONG = "a long name that Takeout cuts short at some point"


@pytest.mark.parametrize(
    ("image", "record"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.JPG", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-bearbeitet.jpg", "a.jpg.json"),
        ("PXL_20240501_100000123.MP.jpg", "PXL_20240501_100000123.MP.jpg.supplemental-met.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
    ],
)
def test_takeout_fills_what_the_file_lacks(tmp_path, image, record):
    said = {"description": "Fair", "photoTakenTime": {"timestamp": "1087300800"}, "people": [{"name": "Granny"}]}
    (tmp_path / record).write_text(json.dumps(said | {"geoData": {"latitude": 56.4, "longitude": -5.5}}))
    facts = facts_of(pictures.photo(tmp_path / image, caption="Own"))
    assert (facts.taken, facts.caption, facts.latitude) == (datetime(2004, 6, 15, 12), "Own", 56.4)
    assert facts.fields["people"] == "Granny"
    assert facts_of(pictures.photo(tmp_path / "a(2).jpg")).taken is None


@pytest.mark.parametrize("text", ["", "[]", "{", "[" * 100_000])
def test_other_json_says_nothing(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert [source.role for source in reading_of(pictures.photo(tmp_path / "a.jpg")).sources] == ["image"]


@pytest.mark.parametrize("names", [(".RAW-01.MP.COVER.jpg", ".RAW-02.ORIGINAL.dng"), (".NIGHT.jpg", ".dng")])
@pytest.mark.parametrize("sidecar_name", ["full", "stem"])
def test_a_pixels_pair_is_one_photo(tmp_path, names, sidecar_name):
    photo, _ = (
        make(tmp_path / f"PXL_20240501_100000123{name}")
        for make, name in zip((pictures.photo, pictures.raw), names, strict=True)
    )
    assert len(save(photo, ["sea"], sidecar_name=sidecar_name)) == 2
    assert [(len(each.sources), each.keywords) for each in readings(tmp_path)] == [(4, ("sea",))]


def difference(path, image):
    return np.abs(np.asarray(decode(str(path), None), int) - np.asarray(image)).mean()


@pytest.mark.parametrize("kind", ["gif", "bmp", "jp2", "jxl", "psd"])
def test_other_formats_are_pictures(tmp_path, kind):
    image = pictures.picture(size=(70, 41))
    path = pictures.other_format(tmp_path / f"a.{kind}", image)
    reading = reading_of(path)
    assert (reading.stored.width, reading.stored.height, reading.problems) == (70, 41, ())
    assert difference(path, image) < 6


@pytest.mark.parametrize("packed", [False, True])
def test_a_psd_of_16_bits_with_keywords(tmp_path, packed):
    (path := tmp_path / "a.psd").write_bytes(pictures.psd(pictures.picture(), 16, packed, xmp(["sea"])))
    assert (reading_of(path).keywords, difference(path, pictures.picture())) == (("sea",), 0)


@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_a_tiff_in_floating_point_is_linear_light(tmp_path, kind):
    (path := tmp_path / "a.tif").write_bytes(
        imagecodecs.tiff_encode(np.full((8, 8, 3), (0.214, 0, 4), kind), photometric="rgb")
    )
    assert decode(str(path), None).getpixel((0, 0)) == pytest.approx((127, 0, 255), abs=1)


def test_a_panorama_with_a_video_for_its_end_marker_is_shown_but_a_cut_one_is_not(tmp_path):
    data, path = pictures.encode(pictures.picture(size=(300, 200))), tmp_path / "a.jpg"
    path.write_bytes(data[:-2] + b"\0\0\0\x10ftypmp42" + np.random.default_rng(0).bytes(200_000))
    assert difference(path, pictures.picture(size=(300, 200))) < 3
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(Exception, match="truncated"):
        decode(str(path), None)


@pytest.mark.parametrize(("transfer", "grey", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_hdr_heif_gets_its_colours(tmp_path, transfer, grey, white):
    """The signals are BT.2408's, for a grey card and for diffuse white."""

    def shown(*signal):
        image, path = Image.new("RGB", (64, 64), tuple(round(255 * each) for each in signal)), tmp_path / "a.heic"
        pillow_heif.from_pillow(image).save(path, quality=-1, color_primaries=9, transfer_characteristics=transfer)
        return decode(str(path), None).getpixel((32, 32))

    assert shown(grey, grey, grey) == pytest.approx((100,) * 3, abs=8)
    assert min(shown(white, white, white)) > 215
    red, green, _ = shown(white, grey, grey)
    assert red > 2.8 * green


def test_damaged_takeout_is_reported(tmp_path):
    (tmp_path / "a.json").write_text('{"photoTakenTime": {"timestamp": "1087300800"},}')
    assert "damaged" in reading_of(pictures.photo(tmp_path / "a.jpg")).problems[0].reason
