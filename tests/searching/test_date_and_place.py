from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tagbrowser.core import formatting
from tests import pictures
from tests.toys import photo_at

NOON, OBAN, NEAR_OBAN, LONDON = datetime(2020, 6, 1, 12), (56.41, -5.47), (56.42, -5.47), (51.5, -0.12)


def estimate(library, path):
    photo = photo_at(library, path).id
    return library.estimates([photo])[photo]


def walk(library, folder, name="camera.jpg", end=NEAR_OBAN, minutes=10, **details):
    pictures.photo(folder / "phone" / "before.jpg", taken=NOON, gps=OBAN, camera="Phone")
    pictures.photo(folder / "phone" / "after.jpg", taken=NOON + timedelta(minutes=2 * minutes), gps=end, camera="Phone")
    path = pictures.photo(folder / name, taken=NOON + timedelta(minutes=minutes), **details)
    library.index(folder)
    return path


def test_a_position_is_an_estimate_until_it_is_accepted(library, folder):
    path = walk(library, folder, camera="A")
    guess = estimate(library, path)
    assert guess.position.latitude == pytest.approx(56.415) and 0.5 < guess.position.km < 2
    assert guess.position_why == "before.jpg and after.jpg, if the camera’s clock was on UTC+01:00"
    found = library.search("Oban")
    assert found.ids[found.by_estimate].tolist() == [photo_at(library, path).id]
    assert photo_at(library, path).facts.latitude is None and library.save().photos == 0
    assert library.accept_estimates(library.ids()).photos == 1
    assert photo_at(library, path).facts.latitude == pytest.approx(56.415) and library.save().photos == 1
    assert not library.search("Oban").by_estimate.any() and estimate(library, path).position is None


@pytest.mark.parametrize("case", [{"end": LONDON}, {"minutes": 200}, {"name": "Screenshot 1.jpg"}, {"name": "a.png"}])
def test_no_position_across_a_journey_or_a_gap_or_for_a_screenshot(library, folder, case):
    assert estimate(library, walk(library, folder, **case)).position is None


@pytest.mark.parametrize(
    ("name", "period", "why"),
    [
        ("IMG-20150519-WA0001.jpg", "2015-05-19", "its file’s name"),
        ("Mull 1987/scan.jpg", "1987", "its folder’s name"),
        ("1987/06/scan.jpg", "1987-06", "its folder’s name"),
        ("2020/IMG_0012.jpg", "2020-06-01 12:00–14:00", "IMG_0011.jpg and IMG_0014.jpg"),
        ("mailed.jpg", "2020-06-01 12:00:00", "its copy IMG_0011.jpg"),
    ],
)
def test_a_date_comes_from_the_narrowest_clue(library, folder, name, period, why):
    pictures.written(folder / "2020" / "IMG_0011.jpg", pictures.scene(1), taken=NOON)
    pictures.photo(folder / "2020" / "IMG_0014.jpg", taken=NOON + timedelta(hours=2))
    path = pictures.written(folder / name, pictures.scene(1 if "copy" in why else 2).reduce(2))
    library.index(folder)
    estimate(library, path)
    library.compare()
    guess = estimate(library, path)
    assert (formatting.estimated_date(guess.taken), guess.taken_why) == (period, why)
    found = library.search(f"date:{period[:4]}")
    assert [Path(each.path) for each in library.photos(found.ids[found.by_estimate])] == [path]
    library.accept_estimates(library.ids(), ["taken"])
    assert period.startswith(photo_at(library, path).facts.fields["taken"].replace("T", " "))
