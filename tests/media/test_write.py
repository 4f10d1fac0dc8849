import errno
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tagbrowser.errors import MediaError
from tagbrowser.media import atomic, write
from tagbrowser.media.metadata import source, update
from tagbrowser.media.metadata import xmp as xmp_reader
from tagbrowser.records import Wanted
from tests import pictures
from tests.media.helpers import keyword_lists, names_in, plan, reading_of, save
from tests.pictures import bag, xmp

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")

FACES_AND_HISTORY = """
<!-- kept -->
<mwg:Regions xmlns:mwg="http://www.metadataworkinggroup.com/schemas/regions/" rdf:parseType="Resource">
 <mwg:RegionList><rdf:Bag><rdf:li><rdf:Description mwg:Name="Ann &amp; Bo&#10;" mwg:Type="Face">
  <dc:subject><rdf:Bag><rdf:li>of the region</rdf:li></rdf:Bag></dc:subject>
 </rdf:Description></rdf:li></rdf:Bag></mwg:RegionList>
</mwg:Regions>
<dt:history xmlns:dt="http://darktable.sf.net/"><rdf:Seq><rdf:li dt:operation="exposure" dt:params="00ff"/></rdf:Seq>
</dt:history>"""


def field(path, name):
    return xmp_reader.properties_of(path.read_bytes()).items(name)


def without_keywords(packet):
    parsed = xmp_reader.parse(packet)
    for name in ("dc:subject", "lr:hierarchicalSubject"):
        for element in parsed.properties().get(name, []):
            element.getparent().remove(element)
    return etree.canonicalize(parsed.root, with_comments=True, strip_text=True)


def test_by_default_a_sidecar_is_made_with_the_rating_and_the_photo_is_untouched(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg", ["old"], rating=3)
    original, sidecar = photo.read_bytes(), tmp_path / "a.jpg.xmp"
    save(photo, ["old", "People|Surname, Firstname"])
    assert (photo.read_bytes(), names_in(tmp_path)) == (original, ["a.jpg", "a.jpg.xmp"])
    assert field(sidecar, "lr:hierarchicalSubject") == ["old", "People|Surname, Firstname"]
    assert field(sidecar, "dc:subject") == ["old", "Surname, Firstname", "People"]
    assert field(sidecar, "xmp:Rating") == ["3"]
    assert save(photo, reading_of(photo).keywords) == []


@pytest.mark.parametrize(
    ("present", "options", "written"),
    [
        (["a.jpg"], {"sidecar_name": "stem"}, ["a.xmp"]),
        (["a.jpg", "a.png"], {"sidecar_name": "stem"}, ["a.jpg.xmp"]),
        (["a.jpg.png"], {"sidecar_name": "stem"}, ["a.jpg.png.xmp"]),
        (["a.jpg", "a.XMP"], {}, ["a.XMP"]),
        (["a.jpg", "a.jpg.xmp", "a.xmp"], {"embed": True}, ["a.jpg.xmp", "a.xmp", "a.jpg"]),
        (["a.jpg"], {"embed": True}, ["a.jpg"]),
        (["a.png"], {"embed": True}, ["a.png.xmp"]),
        (["a.dng"], {"embed": True}, ["a.dng.xmp"]),
        (["a.jpg", "a.nef"], {}, ["a.jpg.xmp", "a.nef.xmp"]),
        (["a.jpg", "a.nef"], {"sidecar_name": "stem"}, ["a.xmp"]),
        (["a.jpg", "a.nef"], {"embed": True}, ["a.nef.xmp", "a.jpg"]),
        (["a.jpg", "a.nef"], {"embed": True, "sidecar_name": "stem"}, ["a.xmp", "a.jpg"]),
        (["a.nef", "a.nef.xmp"], {"sidecar_name": "stem"}, ["a.nef.xmp", "a.xmp"]),
    ],
)
def test_which_files_are_written(tmp_path, present, options, written):
    makers = {"xmp": pictures.sidecar, "nef": pictures.raw, "dng": pictures.raw}
    for name in present:
        makers.get(name[-3:].lower(), pictures.photo)(tmp_path / name)
    assert [os.path.basename(w.path) for w in save(tmp_path / present[0], ["sea"], **options)] == written
    assert reading_of(tmp_path / present[0]).keywords == ("sea",)


def test_faces_history_and_darktables_tags_survive(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    sidecar = pictures.sidecar(tmp_path / "a.xmp", ["old", "darktable|format|orf"], rating=2, body=FACES_AND_HISTORY)
    before = sidecar.read_bytes()
    save(photo, ["old", "format"])
    assert without_keywords(sidecar.read_bytes()) == without_keywords(before)
    assert field(sidecar, "lr:hierarchicalSubject") == ["old", "format", "darktable|format|orf"]
    assert reading_of(photo).keywords == ("old", "format")


def test_other_programs_fields_are_kept_in_step_when_present(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    acdsee = "http://ns.acdsee.com/iptc/1.0/"
    body = (
        bag("digiKam:TagsList", ["old"]).replace("Bag", "Seq") + f'<a:categories xmlns:a="{acdsee}">old</a:categories>'
    )
    sidecar = pictures.sidecar(tmp_path / "a.xmp", body=body)
    save(photo, ["Bands|AC/DC"])
    assert [field(sidecar, name) for name in ("digiKam:TagsList", "MicrosoftPhoto:LastKeywordXMP")] == [
        ["Bands/AC\\DC"],
        None,
    ]
    assert field(sidecar, "acdsee:categories") == [
        '<Categories><Category Assigned="0">Bands<Category Assigned="1">AC/DC</Category></Category></Categories>'
    ]
    assert reading_of(photo).keywords == ("Bands|AC/DC",)


@pytest.mark.parametrize("embed", [False, True])
def test_the_last_keyword_stays_removed_for_a_fresh_reader(tmp_path, embed):
    photo = pictures.photo(tmp_path / "a.jpg", ["old"], windows_keywords="old")
    photo.write_bytes(pictures.with_segments(photo.read_bytes(), pictures.iptc(["old"])))
    save(photo, [], embed=embed)
    assert reading_of(photo).keywords == ()


@given(
    keyword_lists,
    keyword_lists,
    st.sampled_from(
        ["", FACES_AND_HISTORY, bag("digiKam:TagsList", ["a/b"]), "<acdsee:categories/><mwg-kw:Keywords/>"]
    ),
)
def test_any_keywords_come_back_from_a_packet(first, second, body):
    def with_keywords(packet, wanted):
        return update.sidecar(packet, update.ImageMetadata(), {}, Wanted(wanted), [], {})

    packet = original = xmp(body=body)
    for wanted in (first, second):
        packet = with_keywords(packet, wanted)
        assert source.of_sidecar("", packet)[0].keywords == wanted
    assert with_keywords(packet, second) == packet
    assert body not in ("", FACES_AND_HISTORY) or not second or without_keywords(packet) == without_keywords(original)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>',
        b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/>',
        xmp(["old"], body=bag("dc:subject", ["repeated"])),
        xmp().replace(b'rdf:about=""', b'rdf:about="" dc:subject="attribute"'),
    ],
)
def test_unusual_sidecars_take_keywords(tmp_path, content):
    photo = pictures.photo(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_bytes(content)
    save(photo, ["sea"])
    assert reading_of(photo).keywords == ("sea",)


def test_a_sidecar_that_cannot_be_parsed_is_never_overwritten(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_bytes(b"<x:xmpmeta")
    with pytest.raises(MediaError, match=r"a\.xmp cannot be read"):
        save(photo, ["sea"], embed=True)
    assert ((tmp_path / "a.xmp").read_bytes(), names_in(tmp_path)) == (b"<x:xmpmeta", ["a.jpg", "a.xmp"])


@pytest.mark.parametrize("existed", [False, True])
def test_an_outside_edit_after_reading_or_planning_is_not_lost(tmp_path, existed):
    photo, sidecar = pictures.photo(tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    if existed:
        pictures.sidecar(sidecar, ["old"])
    reading = reading_of(photo)
    (planned,) = plan(
        reading,
        ["ours"],
    )
    pictures.sidecar(sidecar, ["theirs"])
    with pytest.raises(MediaError, match="Another program"):
        write.commit(planned, "test")
    with pytest.raises(MediaError):
        plan(
            reading,
            ["ours"],
        )
    assert (reading_of(photo).keywords, names_in(tmp_path)) == (("theirs",), ["a.jpg", "a.jpg.xmp"])


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize(
    ("code", "reason"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "read-only"), (errno.EROFS, "read-only")]
)
def test_a_failed_write_leaves_nothing_and_can_be_retried(tmp_path, monkeypatch, call, code, reason):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    photo = pictures.photo(tmp_path / "a.jpg")
    original = photo.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(MediaError, match=reason):
        patch.setattr(os, call, fail)
        save(photo, ["sea"], embed=True)
    assert (photo.read_bytes(), names_in(tmp_path)) == (original, ["a.jpg"])
    save(photo, ["sea"], embed=True)
    assert reading_of(photo).keywords == ("sea",)


def test_bytes_that_do_not_read_back_never_replace_the_photo(tmp_path, monkeypatch):
    photo = pictures.photo(tmp_path / "a.jpg")
    original = photo.read_bytes()
    monkeypatch.setattr(os, "fsync", lambda descriptor: os.ftruncate(descriptor, 10))
    with pytest.raises(MediaError, match="read back"):
        save(photo, ["sea"], embed=True)
    assert (photo.read_bytes(), names_in(tmp_path)) == (original, ["a.jpg"])


def test_a_read_only_file_is_respected(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    photo.chmod(0o444)
    with pytest.raises(MediaError, match="file is read-only"):
        save(photo, ["sea"], embed=True)


def test_what_a_killed_write_left_is_ignored_and_cleared(tmp_path):
    photo = pictures.photo(tmp_path / f"{'n' * 100}.jpg")
    for clear in (lambda: atomic.discard_leftover(str(photo), "test"), lambda: save(photo, ["sea"], embed=True)):
        with open(atomic.temporary_for(str(photo), "test"), "wb") as file:
            file.write(b"half")
        assert reading_of(photo).files == (str(photo),)
        clear()
        assert names_in(tmp_path) == [photo.name]


@posix
def test_writes_through_a_link_keeping_the_mode_and_advancing_the_time(tmp_path):
    real, link = pictures.photo(tmp_path / "store" / "real.jpg"), tmp_path / "a.jpg"
    link.symlink_to(real)
    real.chmod(0o640)
    os.utime(real, (1000, 1000))
    save(link, ["sea"], embed=True)
    assert link.is_symlink()
    assert (reading_of(real).keywords, real.stat().st_mode & 0o777) == (("sea",), 0o640)
    assert real.stat().st_mtime > 1000


def test_extended_attributes_are_kept(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    try:
        os.setxattr(photo, "user.label", b"red")
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")
    save(photo, ["sea"], embed=True)
    assert os.getxattr(photo, "user.label") == b"red"


def test_a_jpeg_with_hard_links_gets_a_sidecar(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    os.link(photo, tmp_path / "backup")
    assert [planned.source.is_sidecar for planned in save(photo, ["sea"], embed=True)] == [True]
