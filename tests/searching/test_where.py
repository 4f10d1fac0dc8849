"""True places, tracks, and photos compared by the instant."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tagbrowser.core import gazetteer
from tagbrowser.errors import InputError
from tests import pictures, tracks
from tests.searching.test_date_and_place import estimate
from tests.toys import photo_at

NINE, OBAN, BOSTON, NEW_YORK = datetime(2024, 5, 1, 9), (56.41, -5.47), (42.36, -71.06), (40.76, -73.99)


def found(library, query):
    return sorted(Path(each.path).name for each in library.photos(library.search(query).ids))


@pytest.mark.parametrize(
    ("position", "country", "town"),
    [
        ((41.8986, 12.4769), "Italy", "Rome"),
        ((41.9022, 12.4539), "Vatican", ""),
        ((42.21, -83.095), "Canada", ""),
        ((69.05, 20.79), "Finland", ""),
        ((51.805, 5.83), "Netherlands", "Nijmegen"),
        ((48.8867, 2.3431), "France", "Paris"),
        ((48.573, 7.815), "Germany", "Kehl"),
    ],
)
def test_a_place_is_on_its_own_side_of_a_border_and_a_quarter_is_in_its_city(position, country, town):
    levels = gazetteer.path_at(*position).split("|")
    assert country in levels[0] and town in ("", *levels)


def test_places_answer_to_local_and_english_names(library, folder):
    pictures.photo(folder / "a.jpg", gps=(48.137, 11.575)), pictures.photo(folder / "b.jpg", gps=(50.941, 6.958))
    pictures.photo(folder / "c.jpg", taken=NINE)
    library.index(folder)
    for query in ("place:München", "place:Munich", "place:Bayern", "Muenchen", 'area:"48,11 49,12"'):
        assert found(library, query) == ["a.jpg"], query
    assert found(library, "place:Cologne") == found(library, "place:Köln") == ["b.jpg"]
    assert found(library, "place:Deutschland") == found(library, "date:none") == ["a.jpg", "b.jpg"]
    assert found(library, "place:none") == ["c.jpg"]


def test_an_area_may_reach_over_the_date_line(library, folder):
    for name, longitude in (("a", 179.5), ("b", -179.5), ("c", 0.5)):
        pictures.photo(folder / f"{name}.jpg", gps=(-17, longitude))
    library.index(folder)
    assert found(library, 'area:"-18,179 -16,181"') == ["a.jpg", "b.jpg"]


@pytest.mark.parametrize("phone_has_zone", [True, False])
def test_a_camera_on_home_time_is_placed_by_the_instant(library, folder, phone_has_zone):
    for name, hour, position in (("boston", "09", BOSTON), ("york", "15", NEW_YORK)):
        pictures.photo(
            folder / f"{name}.jpg",
            moment=f"2024-05-01T{hour}:00:00" + "-04:00" * phone_has_zone,
            gps=position,
            camera="P",
        )
    path = pictures.photo(folder / "camera.jpg", moment="2024-05-01T15:02:00+02:00", camera="C")
    library.index(folder)
    guess = estimate(library, path).position
    assert (guess.latitude, guess.longitude) == pytest.approx(BOSTON) and guess.place.endswith("Boston")


@pytest.fixture
def walked(folder):
    """Two walks, from 9:00 and 12:00 UTC, and photos whose clock is on summer time and says no zone."""
    for name, minutes in (("before", 30), ("on", 90), ("gap", 180)):
        pictures.photo(folder / f"{name}.jpg", taken=NINE + timedelta(minutes=minutes), camera="C")
    return tracks.northward(NINE, OBAN, 60), tracks.northward(NINE + timedelta(hours=3), (56.5, -5.47), 60)


@pytest.mark.parametrize("is_one_segment", [True, False])
def test_a_track_in_a_folder_gives_estimates_and_none_in_a_gap(library, folder, walked, is_one_segment):
    path = tracks.written(folder / "logs" / "walk.gpx", *([walked[0] + walked[1]] if is_one_segment else walked))
    library.index(folder)
    guess = estimate(library, folder / "on.jpg")
    assert guess.position.latitude == pytest.approx(56.44, abs=1e-4) and guess.position.km < 0.2
    assert "walk.gpx" in guess.position_why and library.save().photos == 0
    assert [estimate(library, folder / f"{name}.jpg").position for name in ("before", "gap")] == [None, None]
    with pytest.raises(InputError, match="folder of the library"):
        library.places.remove_track(library.places.tracks()[0])
    path.unlink()
    library.index(folder)
    assert estimate(library, folder / "on.jpg").position is None


def test_an_added_track_outlives_its_file_and_an_accepted_position_its_track(library, folder, walked, tmp_path):
    library.index(folder)
    path = tracks.written(tmp_path / "walk.gpx", *walked)
    assert library.places.add_track(path) == library.places.add_track(path) == 1
    path.unlink()
    library.index(folder)
    assert library.accept_estimates(library.ids()).photos == 1
    (track,) = library.places.tracks()
    library.places.remove_track(track)
    assert photo_at(library, folder / "on.jpg").facts.latitude == pytest.approx(56.44, abs=1e-4)


def test_a_damaged_track_is_named_and_ends_no_run(library, folder, walked):
    (folder / "bad.gpx").write_bytes(b"\x00\x01")
    assert library.index(folder).photos == 3
    assert [Path(each.path).name for each in library.problems()] == ["bad.gpx"]
