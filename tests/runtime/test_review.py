"""The confident suggestions that To review shows."""

from dataclasses import replace

from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED
from tagbrowser.records import Keyword, Scope
from tagbrowser.runtime import questions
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
    at_once = questions.confident_suggestions(
        library._engines.get(), library.ids(), CONFIDENT, True, "pictured", UNWATCHED
    )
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


def test_photos_are_checked_again_once_the_keywords_have_been_read(library, shoots):
    library.add(library.ids()[:2], [f"word {n}" for n in range(40)])
    library.model.defer_learning()
    assert looked_at(library) == 18 and not looked_at(library, everything=True)
    library.learn_keywords()
    assert library.review.queues().is_whole and looked_at(library, everything=True) == 18
