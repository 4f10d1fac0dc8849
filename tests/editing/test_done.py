"""Done, and a Needs work that only shrinks."""

import random

from tagbrowser.library import Library
from tagbrowser.records import Scope
from tests import pictures
from tests.toys import photo_at

NEEDS_WORK = Scope(view="unfinished")


def test_a_done_photo_leaves_for_good_and_a_new_catalogue_knows(library, shoots, tmp_path):
    photo = photo_at(library, shoots / "green" / "green5.jpg").id
    list(library.review.steps(everything=True))
    assert photo in library.review.queues().photos["forest"] and library.review.shortfall(photo).keywords == 0
    assert library.set_fields([photo], {"done": "yes"}).label == "Mark as done"
    assert photo not in library.ids(NEEDS_WORK) and library.review.shortfall(photo) is None
    assert photo not in library.review.queues().photos["forest"] and photo not in library.waiting(0.3)["forest"]
    assert not library.estimates([photo])[photo].keywords and library.search("done:yes").ids.tolist() == [photo]
    library.save()
    with Library(tmp_path / "new.sqlite") as new:
        new.scan(shoots)
        assert new.count(NEEDS_WORK) == library.count(NEEDS_WORK) and new.photos(new.search("done:yes").ids)[0].is_done
    library.set_fields([photo], {"done": "no"}), library.save()
    assert photo in library.ids(NEEDS_WORK)
    with Library(tmp_path / "newer.sqlite") as new:
        new.scan(shoots)
        assert not len(new.search("done:yes").ids)


def test_no_keywording_brings_a_photo_back(library, shoots, folder):
    for number in range(12):
        pictures.photo(folder / "new" / f"{number}.jpg", seed=f"new{number}")
    library.scan(folder)
    pick, ids, needing = random.Random(0), library.ids(), set(library.ids(NEEDS_WORK))
    at_first = len(needing)
    for _ in range(60):
        some, word = pick.sample(ids, pick.choice([1, 1, 3, len(ids)])), f"word{pick.randrange(14)}"
        library.add(some, [word]) if pick.random() < 0.6 else library.decide({word: some[:4]})
        before, needing = needing, set(library.ids(NEEDS_WORK))
        assert needing <= before
    assert len(needing) < at_first


def test_keywords_typed_on_a_whole_shoot_take_no_photo_out_and_the_reason_says_so(library, shoots):
    needing = library.ids(NEEDS_WORK)
    library.add(library.ids(), [f"job{number}" for number in range(13)])
    shortfall = library.review.shortfall(needing[0])
    assert library.ids(NEEDS_WORK) == needing and (shortfall.keywords, shortfall.counted) == (13, 0)
    assert set(library.photos(needing)[0].keywords.values()) == {"typed"}
