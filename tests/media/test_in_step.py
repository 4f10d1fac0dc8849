"""What a save into a photo does to EXIF, and to every other place that repeats a field."""

import hashlib
import io
import re
import struct
import subprocess
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tagbrowser.errors import MediaError
from tagbrowser.media import write
from tagbrowser.media.formats import ifd_edit, ifd_layout, splices
from tagbrowser.media.formats.ifds import Value
from tagbrowser.media.metadata import iptc
from tagbrowser.records import Wanted
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.media import tiffs
from tests.media.helpers import reading_of
from tests.media.tiffs import DETAILS, GPS, build, page, tags_in, text
from tests.pictures import XMP_HEADER, segment, with_segments, xmp

JPEG, PNG = (pictures.encode(pictures.picture(), suffix) for suffix in (".jpg", ".png"))
NOTE = b"a maker's note, with offsets of its own"
LATITUDE = [47, 1, 1234567, 100000, 0, 1]
PLACE = {0: (1, b"\2\3\0\0"), 1: text("N"), 2: (5, LATITUDE), 3: text("E"), 4: (5, [8, 1, 0, 1, 0, 1])}
PLACE |= {6: (5, [412, 1]), 28: (7, b"ASCII\0\0\0Hometown"), 29: text("2019:07:08")}
CAMERA = {
    0x10E: text("Old caption"),
    0x110: text("A camera"),
    0x13B: text("Old name"),
    0x4746: (3, [4]),
    0x4749: (3, [75]),
    0x9C9B: (1, "Old title\0".encode("utf-16-le")),
    GPS: PLACE,
    DETAILS: {
        0x9000: (7, b"0220"),
        0x9003: text("2019:07:08 09:10:11"),
        0x927C: (7, NOTE),
        0x9286: (7, b"ASCII\0\0\0Old comment"),
        0x9291: text("25"),
    },
}
ZONED = CAMERA | {DETAILS: CAMERA[DETAILS] | {0x9011: text("+09:00")}}


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png_with(*chunks):
    return PNG[:33] + b"".join(chunks) + PNG[33:]


def profile(kind, block):
    return chunk(b"tEXt", b"Raw profile type %b\0\n%b\n%d\n%b\n" % (kind, kind, len(block), block.hex().encode()))


def profile_of(path, kind):
    return bytes.fromhex(Image.open(path).info[f"Raw profile type {kind}"].split("\n", 3)[3])


def exif_segment(tags, **shape):
    return segment(0xE1, b"Exif\0\0" + build(tags, **shape))


KINDS = {
    "jpg": lambda tags, **shape: with_segments(JPEG, exif_segment(tags, **shape)),
    "png": lambda tags, **shape: png_with(chunk(b"eXIf", build(tags, **shape))),
    "magick.png": lambda tags, **shape: png_with(profile(b"exif", b"Exif\0\0" + build(tags, **shape))),
    "webp": lambda tags, **shape: pictures.encode(pictures.picture(), ".webp", None, build(tags, **shape)),
    "tif": lambda tags, **shape: build(page() | tags, **shape),
    "big.tif": lambda tags, **shape: build(page() | tags, big=True, **shape),
    "dng": lambda tags, **shape: build(page() | tags | {50706: (1, b"\1\4\0\0")}, **shape),
}


# Pillow cannot read a big-endian BigTIFF, so that is left to exiftool.
@pytest.fixture(params=[(kind, order) for kind in KINDS for order in "<>" if kind + order != "big.tif>"], ids="".join)
def photo_with(request, tmp_path):
    kind, order = request.param
    return lambda tags: stored(tmp_path / f"a.{kind}", KINDS[kind](tags, order=order))


def stored(path, data):
    path.write_bytes(data)
    return path


def exif_of(path):
    if path.suffix in (".tif", ".dng"):
        return path.read_bytes()
    return profile_of(path, "exif") if "magick" in path.name else Image.open(path).info["exif"]


def planned(path, keywords=(), **values):
    reading = reading_of(path)
    wanted = Wanted(tuple(keywords), {**reading.values, **values}, frozenset(values))
    return write.plan(reading, wanted, SaveOptions(embed_all=True))


def save(path, keywords=(), **values):
    """Into the photo, which keeps its fingerprint and can be reverted. Returns its bytes."""
    before, fingerprint, plan = path.read_bytes(), reading_of(path).fingerprint, planned(path, keywords, **values)
    assert not plan.fallbacks
    for each in plan.writes:
        write.commit(each, "test")
    assert write.plan_revert(str(path), [each.restore for each in plan.writes]).content == before
    assert reading_of(path).fingerprint == fingerprint
    return path.read_bytes()


def test_new_values_reach_every_tag_and_the_makers_note_stays_put(photo_with):
    path = photo_with(CAMERA)
    note = exif_of(path).index(NOTE)
    texts = {"title": "Ö", "caption": "A caption that outgrows the old", "creator": "Jo", "comment": "Grüße"}
    save(path, rating="3", taken="1999-12-31T23:00:00-03:30", position="-33.5,-70.25", **texts)
    tags, place = tags_in(exif_of(path))
    assert (tags[0x10E], tags[0x13B], tags[0x110]) == (texts["caption"], "Jo", "A camera")
    assert (tags[0x4746], tags[0x4749], tags[0x9C9B].decode("utf-16-le")) == (3, 50, "Ö\0")
    assert [tags[tag] for tag in (0x9003, 0x9011, 0x9291, 0x9000)] == ["1999:12:31 23:00:00", "-03:30", "25", b"0231"]
    assert place == {0: b"\2\3\0\0", 1: "S", 2: (33, 30, 0), 3: "W", 4: (70, 15, 0), 29: "2019:07:08"}
    assert exif_of(path).index(NOTE) == note and not re.search(b"Old|Hometown|09:10", exif_of(path))
    assert texts.items() <= reading_of(path).sources[0].stated["exif"].items()


def test_cleared_values_are_in_no_byte(photo_with):
    path = photo_with(ZONED)
    save(path, **dict.fromkeys(["title", "caption", "creator", "comment", "rating", "taken", "position"], ""))
    tags, place = tags_in(block := exif_of(path))
    assert not place and not tags.keys() & {GPS, 0x10E, 0x13B, 0x4746, 0x4749, 0x9C9B, 0x9003, 0x9011, 0x9286, 0x9291}
    assert not re.search(b"Old|O\0l\0d|Hometown|2019:|09:00", block) and tags[0x927C] == NOTE
    assert not any(struct.pack(order + "I", LATITUDE[2]) in block for order in "<>")


@pytest.mark.parametrize(
    ("taken", "left"),
    [
        ("2019-07-08T10:10:11+09:00", ["2019:07:08 10:10:11", "+09:00", "25"]),
        ("2019-07-08T00:10:11Z", ["2019:07:08 00:10:11", "+00:00", "25"]),
        ("2020-01-01T08:00:00", ["2020:01:01 08:00:00", None, "25"]),
        ("2019", ["2019:01:01 00:00:00", None, None]),
        ("1987-06-14", ["1987:06:14 00:00:00", None, None]),
    ],
)
def test_no_part_of_the_old_time_contradicts_the_new(tmp_path, taken, left):
    save(path := stored(tmp_path / "a.jpg", KINDS["jpg"](ZONED)), taken=taken)
    assert list(map(tags_in(exif_of(path))[0].get, (0x9003, 0x9011, 0x9291))) == left
    assert reading_of(path).values["taken"].replace("+00:00", "Z") == taken
    save(path, taken="2001-02-03T04:05:06")
    assert tags_in(exif_of(path))[0][0x9003] == "2001:02:03 04:05:06"


@pytest.mark.parametrize(
    ("was", "zone", "now"),
    [(b"120000+0200", "-03:30", b"040506-0330"), (b"120000+0200", "", None), (b"120000", "", b"040506")],
)
def test_iptc_gains_no_time_that_would_pass_for_utc(was, zone, now):
    record = iptc.edited(
        struct.pack(">BBBH", 0x1C, 2, 60, len(was)) + was, (), (), {"taken": "2001-02-03T04:05:06" + zone}
    )
    assert [dict(iptc.datasets(record)).get((2, number)) for number in (55, 60)] == [b"20010203", now]


def test_a_rejected_photo_has_no_stars_in_exif(tmp_path):
    save(path := stored(tmp_path / "a.jpg", KINDS["jpg"](CAMERA)), rating="-1")
    tags, _ = tags_in(exif_of(path))
    assert (tags[0x4746], tags[0x4749], reading_of(path).values["rating"]) == (0, 0, "-1")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("marker", [b"ASCII\0\0\0", bytes(8)])
def test_unmarked_text_is_read_in_either_encoding_and_never_converted(tmp_path, encoding, marker):
    raw = "Zoë’s café".encode(encoding)
    path = stored(tmp_path / "a.jpg", KINDS["jpg"]({0x13B: text(raw), DETAILS: {0x9286: (7, marker + raw)}}))
    assert [reading_of(path).values[name] for name in ("creator", "comment")] == ["Zoë’s café"] * 2
    block = exif_of(path)
    save(path, ["sea"], creator="Zoë’s café")
    assert exif_of(path) == block


def test_a_makers_binary_data_is_no_comment(tmp_path):
    path = stored(tmp_path / "a.jpg", KINDS["jpg"]({DETAILS: {0x9286: (7, bytes(8) + b"AF\1\2\0\x90")}}))
    assert "comment" not in reading_of(path).values


def test_a_value_that_two_tags_share_stays_for_the_other(tmp_path):
    path = stored(tmp_path / "a.tif", KINDS["tif"]({0x13B: text("Jo Bloggs"), 0x8298: text("Jo Bloggs")}))
    assert tags_in(save(path, creator="Al Smith"))[0][0x8298] == "Jo Bloggs"
    assert b"Bloggs" not in save(path, copyright="")


def test_tags_that_lie_inside_the_picture_are_not_overwritten(tmp_path):
    path = stored(tmp_path / "a.tif", build(page() | {273: b"c" * 47 + b"\0", 0x10E: text("c" * 47)}))
    assert "overlap" in planned(path, caption="").fallbacks[0].reason


def tiff_with_keywords(*words):
    resources = pictures.iptc(words, digest=True)[18:]
    record = resources[12:].partition(b"8BIM")[0]
    return page() | {700: (1, xmp(words)), 33723: (4, record + bytes(-len(record) % 4)), 34377: (1, resources)}


def test_a_tiff_loses_a_removed_keyword_and_does_not_grow_with_each_save(tmp_path):
    path = stored(tmp_path / "a.tif", build(tiff_with_keywords("hospice", "sea") | CAMERA))
    sizes = []
    for n in range(12):
        words, long = ["sea", *(f"word {n:02} {at}" for at in range(9 * (n % 2)))], n % 3
        data = save(path, words, caption="long " * 30 * long + "one", taken="2001-02-03T04:05:06" + "Z" * bool(long))
        assert not re.search(b"hospice|word %02d " % (n - 1), data)
        sizes.append(len(data))
    assert max(sizes[9:]) <= max(sizes[:9]) and Image.open(path).tobytes() == tiffs.PIXELS


def test_what_an_earlier_release_left_in_a_tiff_goes_with_the_next_save(tmp_path):
    old = build(page() | {700: (1, xmp(["hospice"])), 0x10E: text("Old caption")}) + b"a program's own data"
    rows = old[struct.unpack_from("<I", old, 4)[0] :][: 2 + 12 * 11 + 4]
    packet = xmp(["sea"]).ljust(2000)
    rows = re.sub(b"\xbc\2\1\0.{8}", lambda _: struct.pack("<HHII", 700, 1, 2000, len(old)), rows, flags=re.DOTALL)
    path = stored(tmp_path / "a.tif", old[:4] + struct.pack("<I", len(old) + 2000) + old[8:] + packet + rows)
    assert reading_of(path).keywords == ("sea",)
    data = save(path, ["sea", "boat"])
    assert b"hospice" not in data and b"a program's own data" in data and tags_in(data)[0][0x10E] == "Old caption"


def test_later_pages_lose_what_they_repeat_and_keep_what_is_their_own(tmp_path):
    first = page() | {700: (1, xmp(["hospice"])), 0x10E: text("Old caption"), GPS: PLACE}
    repeating = tiff_with_keywords("hospice", "page two") | {0x10E: text("Old caption"), GPS: PLACE | {6: (5, [1, 1])}}
    preview = with_segments(JPEG, exif_segment({GPS: PLACE}))
    first[330] = page() | {254: (4, [1]), 273: preview, 279: (4, [len(preview)]), 0x10E: text("Old caption")}
    path = stored(tmp_path / "a.tif", build(first, repeating, page() | {0x10E: text("The back")}))
    data = save(path, caption="", position="")
    assert not re.search(b"hospice|Old|Hometown", data) and b"page two" in data and b"The back" in data
    assert Image.open(path).n_frames == 3


def test_a_jpegs_second_block_thumbnail_comment_and_resources_are_reached(tmp_path):
    inner = with_segments(
        JPEG, exif_segment(CAMERA), segment(0xE1, XMP_HEADER + xmp(["hospice"], caption="Old caption"))
    )
    first = segment(0xE1, b"Exif\0\0" + build(CAMERA, {513: inner, 514: (4, [len(inner)])}))
    block = build(CAMERA)
    resources = segment(0xED, b"Photoshop 3.0\0" + b"8BIM" + struct.pack(">HHI", 0x422, 0, len(block)) + block)
    others = exif_segment(CAMERA, order=">"), resources, segment(0xFE, b"Old caption"), segment(0xFE, b"An encoder")
    path = stored(tmp_path / "a.jpg", with_segments(JPEG, first, *others, segment(0xE1, XMP_HEADER + xmp(["hospice"]))))
    data = save(path, caption="New", position="")
    assert not re.search(b"hospice|Old caption|Hometown", data) and b"An encoder" in data
    assert data.count(JPEG[2:][-300:]) == 2


def test_a_further_picture_loses_its_position_and_keeps_its_place(tmp_path):
    buffer, more = io.BytesIO(), pictures.picture(2)
    more.encoderinfo = {"exif": b"Exif\0\0" + build(CAMERA), "xmp": xmp(["hospice", "sea"])}
    pictures.picture(1).save(buffer, "MPO", save_all=True, append_images=[more], **more.encoderinfo)
    assert buffer.getvalue().count(b"Hometown") == 2
    data = save(path := stored(tmp_path / "a.jpg", buffer.getvalue()), position="")
    assert not re.search(b"hospice|Hometown", data)
    before, after = Image.open(buffer), Image.open(path)
    before.seek(1), after.seek(1)
    assert before.tobytes() == after.tobytes()


def test_extended_xmp_loses_a_position_and_is_named_anew(tmp_path):
    more = xmp(body=f"<tiff:Make>{'x' * 70_000}</tiff:Make>").replace(b'about=""', b'about="" exif:GPSLatitude="4,7N"')
    name, label = hashlib.md5(more).hexdigest().upper().encode(), b"http://ns.adobe.com/xmp/extension/\0"
    parts = [segment(0xE1, label + name + struct.pack(">II", len(more), at) + more[at:][:60_000]) for at in (0, 60_000)]
    main = xmp(body=f'<n:HasExtendedXMP xmlns:n="http://ns.adobe.com/xmp/note/">{name.decode()}</n:HasExtendedXMP>')
    path = stored(tmp_path / "a.jpg", with_segments(JPEG, segment(0xE1, XMP_HEADER + main), *parts))
    data = save(path, position="")
    new = b"".join(body[len(label) + 40 :] for _, body in Image.open(path).applist if body.startswith(label))
    assert b"4,7N" not in data and b"x" * 70_000 in new
    assert data.count(hashlib.md5(new).hexdigest().upper().encode()) == 3


def test_a_pngs_text_chunks_and_iptc_are_kept_in_step(tmp_path):
    texts = {"Description": "Old caption", "Author": "Old name", "Title": "Unseen", "exif:GPSLatitude": "47/1"}
    texts |= {"Keywords": "hospice, sea", "exif:Model": "A camera"}
    chunks = [chunk(b"tEXt", f"{key}\0{value}".encode()) for key, value in texts.items()]
    resources = pictures.iptc(["hospice", "sea"], caption="Old caption")[18:]
    profiles = profile(b"8bim", resources), profile(b"iptc", resources[12:]), profile(b"exif", build(CAMERA, order=">"))
    path = stored(tmp_path / "a.png", png_with(chunk(b"eXIf", build(CAMERA)), *chunks, *profiles))
    save(path, ["sea"], caption="Föhr", creator="", title="New", position="")
    left = {key: value for key, value in Image.open(path).info.items() if key in texts}
    assert left == {"Description": "Föhr", "Title": "Unseen", "Keywords": "sea", "exif:Model": "A camera"}
    for block in (profile_of(path, kind) for kind in ("8bim", "iptc", "exif")):
        assert "Föhr".encode() in block and not re.search(b"hospice|Old caption|Hometown", block)


def test_exiftool_reads_the_new_values_and_finds_no_new_fault(tmp_path, exiftool):
    def output(*options):
        return subprocess.run([exiftool, "-q", "-a", "-s3", *options, *paths], capture_output=True, text=True).stdout

    paths = [stored(tmp_path / f"{n}.{kind}", KINDS[kind](CAMERA, order="<>"[n % 2])) for n, kind in enumerate(KINDS)]
    before = set(output("-validate", "-warning").splitlines())
    for path in paths:
        save(path, ["sea"], comment="Grüße", taken="1999-12-31T23:00:00-03:30", position="1.5,2.5")
    assert {line for line in output("-validate", "-warning").splitlines() if not line[0].isdigit()} <= before | {"OK"}
    values = output("-n", "-EXIF:UserComment", "-SubSecDateTimeOriginal").splitlines()
    assert values == ["Grüße", "1999:12:31 23:00:00.25-03:30"] * len(paths)
    assert set(output("-n", "-GPS:GPSLatitude").split()) == {"1.5"}  # it does not read a BigTIFF's


def test_a_bigtiff_that_claims_countless_tags_is_read_without_them(tmp_path):
    data = build(page() | {0x110: text("A camera"), DETAILS: b"\xff" * 8}, big=True)
    assert reading_of(stored(tmp_path / "a.tif", data)).stored.camera == "A camera"


@settings(max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.integers(4, 500), st.integers(0, 255)), max_size=4), st.integers(0, 40), st.booleans())
def test_a_damaged_block_is_edited_or_refused_and_its_picture_never_changes(damage, length, clears):
    data = bytearray(build(page() | CAMERA))
    for at, byte in damage:
        data[-at] = byte
    new = Value(2, b"n" * length + b"\0")
    edits = {("main", 0x10E): new, ("details", 0x9011): new, ("main", GPS) if clears else ("gps", 6): None}
    tables = ifd_layout.tables(data := bytes(data))
    try:
        after = splices.apply(data, ifd_edit.splices(data, tables, lambda table: edits))
    except MediaError:
        return
    for start, stop in (place for table in list(tables.values())[:1] for place in table.picture()):
        assert start < 8 or stop > len(data) or after[start:stop] == data[start:stop]
