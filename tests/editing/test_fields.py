import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from tagbrowser.core import moments
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.toys import photo_at

NOON = datetime(2020, 6, 1, 12)
VALUES = {
    "title": "Föhr <&>", "caption": "Two\nlines", "creator": "A; B", "copyright": "© 2020 A", "city": "Wyk",
    "country": "東京", "rating": "3", "label": "Green", "flag": "pick", "taken": "1987-06-14T10:30:00",
    "position": "-33.5,-70.25",
}  # fmt: skip


@pytest.fixture
def path(library, folder):
    made = pictures.photo(folder / "a.jpg", ["sea"], taken=NOON, gps=(1, 2), rating=2, caption="old", camera="A")
    library.index(folder)
    return made


def fields_of(library, path):
    return photo_at(library, path).facts.fields


def afresh(path, tmp_path):
    with Library(tmp_path / "fresh" / "catalog.sqlite") as fresh:
        fresh.scan(path.parent)
        return photo_at(fresh, path).facts


@pytest.mark.parametrize("embed", [False, True])
def test_every_field_reads_back_in_exiftool_and_in_a_new_catalogue(library, path, embed, exiftool, tmp_path):
    library.set_fields(library.ids(), VALUES)
    assert not library.save(options=SaveOptions(embed=embed)).problems
    assert VALUES.items() <= afresh(path, tmp_path).fields.items()
    target = path if embed else f"{path}.xmp"
    (said,) = json.loads(subprocess.run([exiftool, "-j", "-n", target], capture_output=True, check=True).stdout)
    names = "Title", "Description", "Creator", "Rights", "City", "Rating", "Label", "GPSLatitude", "DateTimeOriginal"
    assert [said[name] for name in names] == [
        "Föhr <&>", "Two\nlines", ["A", "B"], "© 2020 A", "Wyk", 3, "Green", -33.5, "1987:06:14 10:30:00",
    ]  # fmt: skip


@pytest.mark.parametrize("embed", [False, True])
def test_a_cleared_field_stays_cleared(library, path, embed, tmp_path):
    library.set_fields(library.ids(), {"caption": "", "position": "", "rating": "0"})
    library.save(options=SaveOptions(embed=embed))
    facts = afresh(path, tmp_path)
    assert not (facts.caption or facts.latitude or facts.rating)


@pytest.mark.parametrize("embed", [False, True])
def test_a_corrected_clock_does_not_make_it_another_photo(library, path, embed):
    before = photo_at(library, path)
    library.reject([before.id], ["boat"])
    library.set_fields([before.id], {}, timedelta(hours=-1.5))
    library.save(options=SaveOptions(embed=embed))
    assert library.index(path.parent).added == 0
    after = photo_at(library, path)
    assert (after.id, after.rejected, after.unsaved) == (before.id, ("boat",), False)
    assert after.facts.taken == datetime(2020, 6, 1, 10, 30)


def test_a_rejection_keeps_the_stars_for_later(library, path):
    library.set_fields(library.ids(), {"flag": "reject"})
    assert photo_at(library, path).facts.rating == -1
    library.save()
    library.set_fields(library.ids(), {"flag": ""})
    assert photo_at(library, path).facts.rating == 2


def test_an_edit_merges_with_another_programs(library, path):
    library.set_fields(library.ids(), {"title": "ours"})
    pictures.sidecar(f"{path}.xmp", ["sea"], caption="theirs")
    library.save()
    assert (fields_of(library, path)["title"], fields_of(library, path)["caption"]) == ("ours", "theirs")


def test_each_photo_gets_its_own_year_and_mixed_values_are_none(library, path):
    other = pictures.photo(path.with_name("b.jpg"))
    library.index(path.parent)
    library.set_fields(library.ids(), {"copyright": "© {year} A", "creator": "A"})
    assert [fields_of(library, each)["copyright"] for each in (path, other)] == ["© 2020 A", "© A"]
    common = library.common_fields(library.ids(), ["copyright", "creator", "title"])
    assert common == {"copyright": None, "creator": "A", "title": ""}


@pytest.mark.parametrize("values", [{"taken": "14/13/1987"}, {"position": "91,0"}, {"rating": "6"}, {"flag": "x"}])
def test_what_is_no_value_is_refused(library, path, values):
    with pytest.raises(InputError, match="is no "):
        library.set_fields(library.ids(), values)


@pytest.mark.parametrize(("text", "hours"), [("-01:30:00", -1.5), ("+2:00", 2), ("−1d 02:00", -26), ("365d", 8760)])
def test_shifts(text, hours):
    assert moments.duration(text) == timedelta(hours=hours)


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="darktable is not installed")
@pytest.mark.parametrize(("values", "flags"), [({"rating": "4"}, 4), ({"flag": "reject"}, 8)])
def test_darktable_has_the_stars_label_and_caption(library, path, tmp_path, values, flags):
    library.set_fields(library.ids(), values | {"label": "Blue", "caption": "Wyk auf Föhr"})
    library.save()
    folders = ["--configdir", tmp_path / "config", "--cachedir", tmp_path / "cache", "--library", tmp_path / "db"]
    call = ["darktable-cli", path, tmp_path / "out.jpg", "--core", "--disable-opencl", *folders]
    subprocess.run(call, check=True, capture_output=True, timeout=120)
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        assert database.execute("SELECT flags & 15 FROM images").fetchall() == [(flags,)]
        assert database.execute("SELECT color FROM color_labels").fetchall() == [(3,)]
        assert ("Wyk auf Föhr",) in database.execute("SELECT value FROM meta_data")
