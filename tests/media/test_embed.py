import hashlib
import io
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, IptcImagePlugin

from tagbrowser.errors import MediaError
from tagbrowser.media import write
from tagbrowser.media.formats import splices
from tests import pictures
from tests.media.helpers import embedded, keyword_lists, names_in, plan, reading_of, said_by, save
from tests.pictures import XMP_HEADER, segment, with_segments, xmp

PLAIN = pictures.encode(pictures.picture(), exif_block=pictures.exif(iso=100))
OTHER_SEGMENTS = [segment(0xFE, b"comment \xff\xd9"), b"\xff\xff" + segment(0xE5, b""), segment(0xE1, b"other")]


def with_keywords(data, wanted):
    return embedded(data, wanted)[0]


def iptc_of(data):
    return IptcImagePlugin.getiptcinfo(Image.open(io.BytesIO(data)))


def two_pictures(**options):
    buffer = io.BytesIO()
    pictures.picture(1).save(buffer, "MPO", save_all=True, append_images=[pictures.picture(2)], **options)
    return buffer.getvalue()


@given(
    st.lists(keyword_lists, min_size=1, max_size=3),
    st.lists(
        st.sampled_from(
            [*OTHER_SEGMENTS, segment(0xE1, XMP_HEADER + xmp(["old"])), pictures.iptc(["old"], digest=True)]
        ),
        unique=True,
    ),
)
def test_any_keywords_come_back_and_the_original_can_be_restored(saves, extra):
    data = original = with_segments(PLAIN, *extra)
    records = []
    for wanted in saves:
        before, (data, changes) = data, embedded(data, wanted)
        records.append(splices.restore_record(before, (splices.digest(before), splices.digest(data)), changes))
        assert said_by(data).keywords == wanted
        assert data.endswith(PLAIN[PLAIN.index(b"\xff\xdb") :])
        assert all(other in data for other in OTHER_SEGMENTS if other in extra)
    assert splices.restored(data, records) == original


def test_new_xmp_goes_after_jfif_and_exif_and_no_iptc_is_added():
    data = with_keywords(PLAIN, ("sea",))
    assert data.index(b"JFIF") < data.index(b"Exif") < data.index(XMP_HEADER) < data.index(b"\xff\xdb")
    assert iptc_of(data) is None


def test_plain_iptc_becomes_utf8_with_cut_keywords_and_a_fresh_digest():
    legacy = pictures.iptc(["old"], marked=False, caption="Low tide", digest=True)
    data = with_keywords(with_segments(PLAIN, legacy), ("Places|Föhr", "東" * 30))
    record, resources = iptc_of(data), Image.open(io.BytesIO(data)).info["photoshop"]
    assert [word.decode() for word in record[2, 25]] == ["Föhr", "東" * 21, "Places"]
    assert (record[1, 90], record[2, 120]) == (b"\x1b%G", b"Low tide")
    assert resources[0x425] == hashlib.md5(resources[0x404]).digest()


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "Река"), ("mac-roman", "Föhr"), ("cp1252", "Föhr")])
def test_iptc_in_a_code_page_is_never_converted(encoding, word):
    legacy = pictures.iptc([word], encoding=encoding, marked=False, caption=f"{word}!")
    data = with_segments(PLAIN, legacy, segment(0xE1, XMP_HEADER + xmp([word])))
    assert said_by(data).keywords == (word,)
    record = iptc_of(with_keywords(data, (word, "sea")))
    assert (record[2, 25], record[2, 120]) == ([word.encode(encoding), b"sea"], f"{word}!".encode(encoding))
    with pytest.raises(MediaError, match="code page"):
        with_keywords(data, (word, "Zürich"))


def test_the_tags_of_windows_are_kept_in_step_and_nothing_else_in_exif_moves():
    data = pictures.encode(pictures.picture(), exif_block=pictures.exif(iso=100, windows_keywords="private;sea"))
    after = with_keywords(data, ("sea", "a longer word"))
    assert (said_by(after).lists["windows"], said_by(after).facts.exposure.iso) == (("sea", "a longer word"), 100)
    assert "private".encode("utf-16-le") not in after


@pytest.mark.parametrize("keywords", [None, ["old"]])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("png", {}), ("tif", {}), ("tif", {"big_tiff": True}), ("webp", {}), ("webp", {"lossless": True})],
)
def test_other_formats_take_keywords_keep_their_pixels_and_can_be_reverted(tmp_path, kind, options, keywords):
    image, path = pictures.picture().convert("RGBA"), tmp_path / f"a.{kind}"
    image.putpixel((0, 0), (9, 9, 9, 9))
    path.write_bytes(original := pictures.encode(image, path.suffix, keywords and xmp(keywords), **options))
    records = [planned.restore for word in ("odd", "even") for planned in save(path, [word], embed_all=True)]
    assert (names_in(tmp_path), reading_of(path).keywords) == ([path.name], ("even",))
    with Image.open(path) as after:
        assert after.tobytes() == Image.open(io.BytesIO(original)).tobytes()
        assert b"even" in after.info["xmp"]
    assert write.plan_revert(str(path), records).content == original


def test_a_cameras_own_raw_is_never_written_whatever_its_name(tmp_path):
    for name in ("a.nef", "b.tif"):
        path = pictures.raw(tmp_path / name, preview=pictures.picture())
        path.write_bytes(original := path.read_bytes().replace(struct.pack("<H", 50706), struct.pack("<H", 50705)))
        save(path, ["sea"], embed_all=True)
        assert (path.read_bytes(), reading_of(path).keywords) == (original, ("sea",))


def test_image_resources_that_span_segments_are_kept():
    label, path = b"Photoshop 3.0\0", b"8BIM" + struct.pack(">HHI", 2000, 0, 70_000) + b"p" * 70_000
    block = pictures.iptc(["old"])[4 + len(label) :] + path
    data = with_segments(PLAIN, segment(0xED, label + block[:60_000]), segment(0xED, label + block[60_000:]))
    assert path in b"".join(
        body.removeprefix(label)
        for name, body in Image.open(io.BytesIO(with_keywords(data, ("sea",)))).applist
        if name == "APP13"
    )


@pytest.mark.parametrize("xmp_after_index", [False, True])
def test_the_multi_picture_index_still_finds_the_second_picture(xmp_after_index):
    data = two_pictures(xmp=xmp(["old"]) if xmp_after_index else None)
    second = data[data.rindex(b"\xff\xd8\xff") :]
    assert (data.index(b"MPF\0") < data.find(XMP_HEADER)) == xmp_after_index
    data = with_keywords(data, ("old", "a much longer keyword than before"))
    first_entry, second_entry = Image.open(io.BytesIO(data)).mpinfo[0xB002]
    assert data[data.index(b"MPF\0") + 4 + second_entry["DataOffset"] :] == second
    assert first_entry["Size"] == len(data) - len(second)


UNSAFE = {
    "trailer": PLAIN + b"a maker's preview",
    "trailer after the indexed pictures": two_pictures() + b"video",
    "truncated": PLAIN[:-20],
    "large packet": with_segments(
        PLAIN, segment(0xE1, XMP_HEADER + xmp(caption="c" * (65_450 - len(xmp(caption="")))))
    ),
    "two packets": with_segments(PLAIN, *[segment(0xE1, XMP_HEADER + xmp(["old"]))] * 2),
    "damaged packet": with_segments(PLAIN, segment(0xE1, XMP_HEADER + b"<x:xmpmeta")),
    "damaged IPTC": with_segments(PLAIN, pictures.iptc(["old"]).replace(b"\x19\0\3", b"\x19\7\3")),
    "signed": with_segments(PLAIN, segment(0xEB, b"JP\0\1\0\0\0\1\0\0\0\x26jumb\0\0\0\x1ejumdc2pa")),
    "not a JPEG": pictures.encode(pictures.picture(), ".png"),
}


@pytest.mark.parametrize("case", UNSAFE)
def test_a_sidecar_is_used_where_embedding_is_unsafe(tmp_path, case):
    photo = tmp_path / "a.jpg"
    photo.write_bytes(UNSAFE[case])
    save(photo, ["sea"], embed=True)
    assert (photo.read_bytes(), reading_of(photo).keywords) == (UNSAFE[case], ("sea",))


def test_padding_after_the_picture_is_no_obstacle():
    assert with_keywords(PLAIN + b"\0" * 9, ("sea",)).endswith(b"\xff\xd9" + b"\0" * 9)


def test_reverting_passes_over_writes_that_never_happened(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg", ["old"])
    original, fingerprint, records = photo.read_bytes(), reading_of(photo).fingerprint, []
    for word, happens in (("one", True), ("two", False), ("three", True), ("four", False)):
        (planned,) = plan(reading_of(photo), [word], embed=True)
        records.append(planned.restore)
        if happens:
            write.commit(planned, "test")
    assert (reading_of(photo).keywords, reading_of(photo).fingerprint) == (("three",), fingerprint)
    for _ in range(2):
        write.commit(write.plan_revert(str(photo), records), "test")
        assert photo.read_bytes() == original


def test_reverting_is_refused_after_another_program_changed_the_file(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    records = [save(photo, ["one"], embed=True)[0].restore]
    photo.write_bytes(with_segments(photo.read_bytes(), OTHER_SEGMENTS[0]))
    for _ in range(2):
        with pytest.raises(MediaError, match="Another program"):
            write.plan_revert(str(photo), records)
        records.append(save(photo, [f"word {len(records)}"], embed=True)[0].restore)
