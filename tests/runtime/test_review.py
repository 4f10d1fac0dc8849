"""The confident suggestions that To review shows."""

from dataclasses import replace

from tagbrowser.library import Library
from tagbrowser.records import Keyword, Scope
from tagbrowser.suggesting.priors import CONFIDENT
from tests import pictures


def looked_at(library, everything=False):
    return max((progress.done for progress in library.review_steps(everything=everything)), default=0)


def test_they_are_those_of_a_full_search_and_outlast_the_process(library, shoots, encoder):
    assert not library.queues().is_whole
    assert looked_at(library) == 18
    queues = library.queues()
    assert queues.is_whole and queues.photos == library.waiting(CONFIDENT, pictured=True)
    assert "forest" not in library.queues(Scope(str(shoots / "red"))).photos
    library.close()
    with Library(encoder=encoder) as restarted:
        assert restarted.queues() == queues and not looked_at(restarted, everything=True)


def test_what_is_answered_barred_or_renamed_leaves_at_once(library, shoots):
    looked_at(library)
    first, second = library.queues().photos["forest"]
    library.reject([first], ["forest"])
    assert library.queues().photos["forest"] == [second]
    library.add([second], ["forest"])
    assert {"boat", "sunset"} <= library.queues().photos.keys()
    library.describe_keyword(replace(Keyword("boat"), never_suggest=True))
    library.rename_keyword("sunset", "dusk")
    assert not {"forest", "boat", "sunset"} & library.queues().photos.keys()
    looked_at(library)
    assert len(library.queues().photos["dusk"]) == 2


def test_only_new_photos_and_keyworded_folders_are_looked_at_again_unasked(library, shoots):
    looked_at(library)
    pictures.photo(shoots / "later" / "new.jpg", colour="green")
    library.index(shoots)
    assert looked_at(library) == 1
    library.add(library.ids()[:1], ["holiday"])
    assert looked_at(library) == 6
    assert looked_at(library, everything=True) == 13
