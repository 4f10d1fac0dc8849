"""A sidecar hides nothing that its photo holds, and gives away nothing that the photo does not."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tagbrowser.library import Library
from tagbrowser.media.metadata import xmp
from tagbrowser.records import Keyword, Scope
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.media.helpers import tags
from tests.pictures import bag
from tests.toys import as_a_stranger, contents, photo_at, retag

EMBED = SaveOptions(embed=True)
FACE = (
    '<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag><rdf:li>'
    '<rdf:Description mwg-rs:Name="{}" mwg-rs:Type="Face"/></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>'
)


def field(path, name):
    return xmp.properties_of(path.with_name(f"{path.name}.xmp").read_bytes()).items(name)


def add_and_save(library, folder, *words, options=None):
    library.scan(folder)
    library.add(library.ids(), words)
    assert library.save(options=options).problems == ()
    assert library.count(Scope(view="unsaved")) == 0


def test_a_new_sidecar_has_the_photos_xmp_iptc_and_exif(library, folder, exiftool):
    path = pictures.photo(
        folder / "a.jpg", taken=datetime(2020, 5, 1, 12), packet=pictures.xmp(body=FACE.format("Granny"))
    )
    settings = ["-XMP:Title=Harbour", "-XMP:Title-de=Hafen", "-XMP-plus:LicensorName=Agency", "-EXIF:Artist=Studio"]
    settings += ["-EXIF:Software=Scanner", "-IPTC:City=Oban", "-IPTC:Credit=Press", "-IPTC:Headline=Fair"]
    subprocess.run([exiftool, "-q", "-overwrite_original", *settings, path], check=True)
    add_and_save(library, folder, "boat")
    (found,) = tags(exiftool, folder / "a.jpg.xmp")
    expected = {"Title": "Harbour", "Title-de": "Hafen", "LicensorName": "Agency", "Creator": "Studio", "City": "Oban"}
    expected |= {"Software": "Scanner", "Credit": "Press", "Headline": "Fair", "RegionName": "Granny"}
    expected |= {"DateTimeOriginal": "2020:05:01 12:00:00"}
    assert expected.items() <= {(tag.partition(":")[2], str(value)) for tag, value in found.items()}


def test_later_edits_inside_the_photo_win_and_reach_the_sidecar(library, folder):
    path = pictures.photo(folder / "a.jpg", packet=pictures.xmp(rating=2, caption="Old", body=FACE.format("Granny")))
    add_and_save(library, folder, "sea")
    retag(
        path,
        None,
        packet=pictures.xmp(rating=5, caption="", body=FACE.format("Aunt") + "<xmp:Nickname>n</xmp:Nickname>"),
    )
    library.scan(folder)
    photo = photo_at(library, path)
    assert (photo.facts.rating, photo.facts.caption, photo.unsaved) == (5, None, True)
    library.save()
    assert [field(path, name) for name in ("xmp:Rating", "dc:description", "xmp:Nickname")] == [["5"], [""], ["n"]]
    assert b"Aunt" in contents(folder)["a.jpg.xmp"] and not photo_at(library, path).unsaved


def test_a_position_that_was_stripped_is_not_put_back(library, folder):
    path = pictures.photo(folder / "a.jpg", gps=(56.4, -5.5), caption="Kept")
    add_and_save(library, folder, "sea")
    retag(path, None)
    library.scan(folder)
    library.save(options=EMBED)
    facts = photo_at(library, path).facts
    assert (facts.latitude, facts.caption, field(path, "exif:GPSLatitude")) == (None, "Kept", [""])


def test_a_sidecar_replaced_wholesale_loses_nothing(library, folder):
    path = pictures.photo(folder / "a.jpg")
    add_and_save(library, folder, "heron")
    library.set_fields(library.ids(), {"title": "Mine"})
    library.save()
    retag(folder / "a.jpg.xmp", ["darktable|format|jpg"], rating=3)
    library.scan(folder)
    photo = photo_at(library, path)
    assert (list(photo.keywords), photo.facts.title, photo.facts.rating, photo.unsaved) == (["heron"], "Mine", 3, True)


def test_when_both_sides_change_a_field_the_file_wins_and_ours_is_one_undo_away(library, folder):
    path = pictures.photo(folder / "a.jpg", caption="Old")
    library.scan(folder)
    library.set_fields(library.ids(), {"caption": "Ours"})
    retag(path, None, caption="Theirs")
    library.save(options=EMBED)
    assert (photo_at(library, path).facts.caption, photo_at(library, path).unsaved) == ("Theirs", False)
    library.undo()
    assert (photo_at(library, path).facts.caption, photo_at(library, path).unsaved) == ("Ours", True)


def test_a_save_leaves_a_value_that_the_sidecar_overrules(library, folder):
    path = pictures.photo(folder / "a.jpg", caption="Inside")
    pictures.sidecar(folder / "a.jpg.xmp", caption="Beside")
    add_and_save(library, folder, "sea", options=EMBED)
    assert b"Inside" in path.read_bytes() and photo_at(library, path).facts.caption == "Beside"


def test_a_stale_digest_does_not_bury_a_newer_caption(library, folder):
    path = pictures.photo(folder / "a.jpg", caption="Old")
    path.write_bytes(pictures.with_segments(path.read_bytes(), pictures.iptc(["sea"], caption="New", digest=b"x" * 16)))
    add_and_save(library, folder, "boat", options=EMBED)
    with Library(folder.parent / "fresh.sqlite") as fresh:
        fresh.scan(folder)
        assert photo_at(fresh, path).facts.caption == photo_at(library, path).facts.caption == "New"


class TestOverruled:
    @pytest.fixture
    def path(self, library, folder):
        path = pictures.photo(folder / "a.jpg", ["Birds|heron", "sea"])
        pictures.sidecar(folder / "a.jpg.xmp", ["sea"])
        library.scan(folder)
        return path

    def test_it_is_shown_and_outlasts_saves_rejections_and_renames(self, library, folder, path):
        library.reject(library.ids(), ["Birds|heron"])
        library.rename_keyword("Birds", "Animals")
        add_and_save(library, folder, "boat", options=EMBED)
        assert photo_at(library, path).overruled == ("Birds|heron",) and b"Birds|heron" in path.read_bytes()
        assert library.count(Scope(view="overruled")) == 1

    def test_it_can_be_taken(self, library, folder, path):
        add_and_save(library, folder, "Birds|heron")
        assert (photo_at(library, path).overruled, as_a_stranger(folder)["a.jpg"]) == ((), {"Birds|heron", "sea"})

    @pytest.mark.parametrize("embed", [False, True])
    def test_it_can_be_dropped(self, library, folder, path, embed):
        library.remove(library.ids(), ["heron"])
        library.undo()
        assert (photo_at(library, path).overruled, photo_at(library, path).unsaved) == (("Birds|heron",), False)
        library.redo()
        library.save(options=SaveOptions(embed=embed))
        library.scan(folder)
        photo = photo_at(library, path)
        assert (photo.overruled, photo.unsaved, b"heron" in path.read_bytes()) == ((), False, not embed)


def test_the_halves_of_a_pair_are_joined_and_a_removal_reaches_both(library, folder):
    pictures.photo(folder / "a.jpg", ["heron"])
    pictures.raw(folder / "a.nef")
    pictures.sidecar(folder / "a.xmp", ["sea"])
    library.scan(folder)
    assert as_a_stranger(folder) == {"a.jpg": {"heron", "sea"}}
    library.remove(library.ids(), ["heron"])
    add_and_save(library, folder, "boat", options=SaveOptions(sidecar_name="stem"))
    assert as_a_stranger(folder) == {"a.jpg": {"boat", "sea"}}


def test_both_halves_of_a_pair_can_be_written_into_and_reverted(library, folder):
    pictures.photo(folder / "a.jpg"), pictures.raw(folder / "a.dng", preview=pictures.picture())
    before = contents(folder)
    add_and_save(library, folder, "sea", options=SaveOptions(embed_all=True))
    assert [b"<rdf:li>sea" in data for data in contents(folder).values()] == [True, True]
    library.revert(Scope())
    assert contents(folder) == before


def test_immich_edits_only_its_own_field(library, folder):
    path = pictures.photo(
        folder / "a.jpg", packet=pictures.xmp(["Places|Mull"], body=bag("digiKam:TagsList", ["Places/Mull"]))
    )
    add_and_save(library, folder, "boat")
    assert sorted(field(path, "digiKam:TagsList")) == ["Places/Mull", "boat"]
    sidecar = folder / "a.jpg.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b"Places/Mull", b"Birds/gull"))
    add_and_save(library, folder, "boat")
    assert (as_a_stranger(folder)["a.jpg"], "gull" in field(path, "dc:subject")) == ({"Birds|gull", "boat"}, True)


@pytest.mark.parametrize(
    ("ours", "written_back"),
    [("Bands|AC/DC", ["Bands|AC\\DC"]), ("People|Surname, First", ["People|Surname", "First"])],
)
def test_a_keyword_that_another_program_garbles_is_still_ours(library, folder, ours, written_back):
    pictures.photo(folder / "a.jpg")
    add_and_save(library, folder, ours)
    retag(folder / "a.jpg.xmp", [*written_back, "theirs"])
    add_and_save(library, folder, "theirs")
    assert as_a_stranger(folder)["a.jpg"] == {ours, "theirs"}


def test_categories_private_words_and_levels_that_the_file_kept_out_stay_out(library, folder):
    body = bag("dc:subject", ["regatta"]) + bag("lr:hierarchicalSubject", ["Unpaid|regatta", "do not export"])
    path = pictures.photo(folder / "a.jpg", packet=pictures.xmp(body=body))
    library.describe_keyword(Keyword("Where", is_category=True))
    library.describe_keyword(Keyword("Clients", is_private=True))
    add_and_save(library, folder, "Where|Scotland|Oban", "Clients|clinic", "Unpaid|fair")
    assert sorted(field(path, "dc:subject")) == ["Oban", "Scotland", "fair", "regatta"]
    assert len(as_a_stranger(folder)["a.jpg"]) == 5


def test_marking_a_saved_keyword_private_takes_it_out_at_the_next_save(library, folder):
    path = pictures.photo(folder / "a.jpg")
    add_and_save(library, folder, "clinic", "sea")
    library.set_private("clinic")
    assert "private" in photo_at(library, path).outdated
    add_and_save(library, folder, "sea")
    assert (field(path, "dc:subject"), as_a_stranger(folder)["a.jpg"]) == (["sea"], {"clinic", "sea"})


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
@pytest.mark.parametrize(("mode", "expected"), [(0o600, 0o600), (0o640, 0o640), (0o444, 0o644), (0o775, 0o664)])
def test_a_sidecar_is_as_private_as_its_photo(library, folder, mode, expected):
    path = pictures.photo(folder / "a.jpg")
    path.chmod(mode)
    add_and_save(library, folder, "clinic")
    assert (folder / "a.jpg.xmp").stat().st_mode & 0o777 == expected
    path.chmod(0o600)
    add_and_save(library, folder, "ward")
    assert (folder / "a.jpg.xmp").stat().st_mode & 0o777 == 0o600


def test_two_catalogues_that_save_at_once_both_get_their_keywords_in(library, folder, tmp_path):
    for number in range(30):
        pictures.photo(folder / f"{number}.jpg")
    with Library(tmp_path / "second.sqlite") as second, ThreadPoolExecutor(2) as pool:
        for each, word in ((library, "one"), (second, "two")):
            each.scan(folder)
            each.add(each.ids(), [word])
        assert [report.problems for report in pool.map(Library.save, (library, second))] == [(), ()]
    assert {frozenset(words) for words in as_a_stranger(folder).values()} == {frozenset({"one", "two"})}


def test_a_later_save_does_not_copy_a_withdrawn_rejection_from_the_photo(library, folder):
    pictures.photo(folder / "a.jpg"), library.scan(folder)
    library.set_fields(library.ids(), {"flag": "reject"}), library.save(options=SaveOptions(embed=True))
    library.set_fields(library.ids(), {"flag": ""}), library.save()
    library.add(library.ids(), ["kept"]), library.save()
    assert not library.photos(library.ids())[0].unsaved and b"xmpDM:good" not in (folder / "a.jpg.xmp").read_bytes()
