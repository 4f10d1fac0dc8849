"""The confident suggestions that To review shows."""

from dataclasses import replace

import pytest

from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED
from tagbrowser.records import Keyword, Scope
from tagbrowser.runtime import questions, review
from tagbrowser.suggesting.priors import CONFIDENT
from tests import pictures


def listed(queues):
    return {word: photos.tolist() for word, photos in queues.photos.items()}


def looked_at(library, everything=False):
    return max((progress.done for progress in library.review.steps(everything=everything)), default=0)


def test_they_are_those_of_a_full_search_and_outlast_the_process(library, shoots, encoder):
    assert not library.review.queues().is_whole
    assert looked_at(library) == 18
    queues = library.review.queues()
    at_once = questions.waiting(library._engines.get(), library.ids(), CONFIDENT, True, "pictured", UNWATCHED)
    assert queues.is_whole and listed(queues) == at_once
    assert "forest" not in library.review.queues(Scope(str(shoots / "red"))).photos
    library.close()
    with Library(encoder=encoder) as restarted:
        assert (
            restarted.review.queues().is_whole
            and listed(restarted.review.queues()) == at_once
            and not looked_at(restarted, everything=True)
        )


def test_what_is_answered_barred_or_renamed_leaves_at_once(library, shoots):
    looked_at(library)
    first, second = library.review.queues().photos["forest"]
    library.reject([first], ["forest"])
    assert listed(library.review.queues())["forest"] == [second]
    library.add([second], ["forest"])
    assert {"boat", "sunset"} <= library.review.queues().photos.keys()
    library.describe_keyword(replace(Keyword("boat"), never_suggest=True))
    library.rename_keyword("sunset", "dusk")
    assert not {"forest", "boat", "sunset"} & library.review.queues().photos.keys()
    looked_at(library)
    assert len(library.review.queues().photos["dusk"]) == 2


def test_only_new_photos_and_keyworded_folders_are_looked_at_again_unasked(library, shoots):
    looked_at(library)
    pictures.photo(shoots / "later" / "new.jpg", colour="green")
    library.index(shoots)
    assert looked_at(library) == 1
    library.add(library.ids()[:1], ["holiday"])
    assert looked_at(library) == 6
    assert looked_at(library, everything=True) == 13


@pytest.mark.parametrize(("seconds", "steps"), [(1e-6, [2, 6, 14, 18]), (60, list(range(2, 19, 2)))])
def test_turns_grow_only_while_they_are_quick(library, shoots, monkeypatch, seconds, steps):
    monkeypatch.setattr(review, "_FEWEST_A_TURN", 2)
    monkeypatch.setattr(review.Review, "_look", lambda *_: seconds)
    assert [progress.done for progress in library.review.steps(everything=False)] == steps
