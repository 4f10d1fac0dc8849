"""Wrong clocks, old scans and ranges of dates."""

import subprocess
from datetime import datetime, timedelta

import pytest

from tagbrowser.core import formatting, precedence
from tagbrowser.library import Library
from tests import pictures, toys
from tests.searching.test_date_and_place import estimate
from tests.searching.test_where import BOSTON, found
from tests.toys import photo_at


def taken(library, path):
    return precedence.capture_period(photo_at(library, path).facts.fields)


def test_a_shift_is_proposed_where_two_cameras_saw_the_same_scenes(library, folder):
    library.index(toys.two_cameras(folder, hours=6))
    assert estimate(library, folder / "camera0.jpg").position is None
    (wrong,) = library.clocks.wrong(library.ids())
    assert (wrong.camera, wrong.reference, wrong.shift, len(wrong.ids)) == ("Camera", "Phone", timedelta(hours=-6), 3)
    library.clocks.mend(wrong)
    assert taken(library, folder / "camera0.jpg") == "2024-05-01T09:00:20" and not library.clocks.wrong(library.ids())
    assert estimate(library, folder / "camera0.jpg").position.place.endswith("Boston")
    library.undo()
    assert library.clocks.wrong(library.ids()) == [wrong]


def test_a_position_by_a_wrong_clock_is_not_accepted(library, folder):
    library.index(toys.two_cameras(folder, hours=0.5))
    assert estimate(library, folder / "camera0.jpg").position and library.accept_estimates(library.ids()) is None
    library.clocks.mend(*library.clocks.wrong(library.ids()))
    assert library.accept_estimates(library.ids()).photos == 3


def test_no_shift_is_proposed_for_clocks_that_agree(library, folder):
    library.index(toys.two_cameras(folder, hours=0))
    assert library.clocks.wrong(library.ids()) == []


@pytest.mark.parametrize(
    ("typed", "second"),
    [
        ("19:30", "2024-04-30T20:30:00-04:00"),
        ("7:30 pm", "2024-04-30T20:30:00-04:00"),
        ("3 May 2024", "2024-05-03T02:30:00-04:00"),
    ],
)
def test_one_photo_is_set_and_the_rest_shift_with_it(library, folder, typed, second):
    pictures.photo(folder / "phone.jpg", taken=datetime(2024, 5, 1, 20), gps=BOSTON, camera="Phone")
    for hour in (1, 2):
        pictures.photo(folder / f"{hour}.jpg", moment=f"2024-05-01T0{hour}:30:00+02:00", camera="Camera")
    library.index(folder)
    first = photo_at(library, folder / "1.jpg").id
    assert library.clocks.set_by(library.clocks.trip_of(first), first, typed).photos == 2
    assert taken(library, folder / "2.jpg") == second and taken(library, folder / "phone.jpg") == "2024-05-01T20:00:00"


@pytest.mark.parametrize(
    ("details", "offered"), [({"camera": "CanoScan 9000F"}, "1992"), ({"camera": "X100", "iso": 200}, None)]
)
def test_the_folders_year_is_offered_for_a_scan_but_not_for_a_cameras_photo(library, folder, details, offered):
    path = pictures.photo(folder / "Spain 1992" / "a.jpg", taken=datetime(2021, 3, 4, 5), **details)
    library.index(folder)
    guess = estimate(library, path).taken
    assert (guess and formatting.estimated_date(guess)) == offered and taken(library, path).startswith("2021")
    library.accept_estimates(library.ids())
    assert taken(library, path) == (offered or "2021-03-04T05:00:00") and estimate(library, path).taken is None


def test_a_range_stays_a_range_through_a_save_and_yields_to_another_programs_date(library, folder, tmp_path, exiftool):
    path = pictures.photo(folder / "1994-1996 School" / "a.jpg", ["school"])
    library.index(folder)
    library.accept_estimates(library.ids())
    library.save()
    with Library(tmp_path / "other.sqlite", encoder=toys.ToyEncoder()) as other:
        other.index(folder)
        assert taken(other, path) == "1994/1996"
        assert [found(other, f"date:{year}") for year in range(1993, 1998)] == [[], *[["a.jpg"]] * 3, []]
    (sidecar,) = path.parent.glob("*.xmp")
    edit = ["-XMP-exif:DateTimeOriginal=1995:07:01 10:00:00", "-XMP-photoshop:DateCreated=1995:07:01 10:00:00"]
    subprocess.run([exiftool, "-q", "-overwrite_original", *edit, sidecar], check=True)
    library.index(folder)
    assert taken(library, path) == "1995-07-01T10:00:00" and found(library, "date:1994") == []


def test_a_typed_date_replaces_a_range_and_undo_brings_it_back(library, folder):
    library.index(pictures.photo(folder / "a.jpg").parent)
    for typed in ("1970s", "1970"):
        library.set_fields(library.ids(), {"taken": typed})
    assert found(library, "date:1975") == []
    library.undo()
    assert found(library, "date:1975") == ["a.jpg"]
