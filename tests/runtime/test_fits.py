"""A fit is a value: answers depend on the library as it is, and not on what was asked or edited before."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagbrowser.errors import Cancelled
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting import fits
from tests import pictures, toys


def scores(library, ids):
    found = library.suggest(ids, SuggestOptions(top=12))
    return {(photo, each.keyword): each.score for photo in ids for each in found[photo]}


def anew(library, ids):
    """The library that asks has not been closed, so there is no cache."""
    with Library(encoder=toys.ToyEncoder()) as other:
        other._engines.get().suggester.fits._cache = None
        return pytest.approx(scores(other, ids), abs=1e-4)


@pytest.fixture
def slow_to_fit(monkeypatch):
    monkeypatch.setattr(fits, "_CHEAP_SIZE", 0)
    monkeypatch.setattr(fits, "_CHEAP_SIZE_PER_PHOTO", 0)


@pytest.fixture
def fitted(monkeypatch):
    """Grows by one with each fit."""
    made, fit_blend = [], fits.fit_blend
    monkeypatch.setattr(fits, "fit_blend", lambda *given: made.append(1) or fit_blend(*given))
    return made


def test_answers_given_before_the_analysis_leave_no_trace(library, shoots, slow_to_fit):
    for number, colour in enumerate(("navy", "teal", "maroon", "olive")):
        pictures.photo(shoots / "new" / f"{number}.jpg", colour=colour)
    library.scan(shoots)
    new = library.ids(library.scope(shoots / "new"))
    library.decide({"sea": new[:1]}, {"sea": new[2:3]})
    early = scores(library, new)
    library.analyse()
    assert early != scores(library, new) == anew(library, new)


def test_a_small_library_answers_as_a_new_process_after_each_edit(library, shoots):
    ids = library.ids()
    for edit in (lambda: library.add(ids[:4], ["holiday"]), lambda: library.reject(ids[-2:], ["sea"]), library.undo):
        scores(library, ids)
        edit()
        assert scores(library, ids[-1:]) == anew(library, ids[-1:])


def test_a_large_one_follows_an_answer_at_once_and_settles_on_learning(library, shoots, slow_to_fit, fitted):
    first, second = library.ids(library.scope(shoots / "blue"))[-2:]
    before = scores(library, [second])[second, "sea"]
    library.reject([first], ["sea"])
    assert scores(library, [second]).get((second, "sea"), 0) < before - 0.05 and len(fitted) == 1
    library.learn_keywords()
    assert len(fitted) == 2 and scores(library, [second]) == anew(library, [second])


def test_a_star_calls_for_no_fit_and_a_caption_taken_back_leaves_no_trace(library, shoots, slow_to_fit, fitted):
    ids = library.ids()
    library.reject(ids[-2:-1], ["sea"])
    library.learn_keywords()
    library.set_fields(ids, {"rating": "3"})
    library.set_fields(ids, {"caption": "By the sea"})
    scores(library, ids)
    library.undo()
    library.learn_keywords()
    assert len(fitted) == 1 and scores(library, ids) == anew(library, ids)


def test_no_question_waits_for_a_fit_in_the_background(library, shoots, monkeypatch):
    library.model.defer_learning()
    ids, begun, release, fit_blend = library.ids(), threading.Event(), threading.Event(), fits.fit_blend
    scores(library, ids)
    library.add(ids[:2], ["holiday"])
    monkeypatch.setattr(fits, "fit_blend", lambda *given: (begun.set(), release.wait(30), fit_blend(*given))[-1])
    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(library.learn_keywords)
        assert begun.wait(30)
        assert (ids[2], "holiday") in scores(library, ids) and not learning.done()
        release.set()
    assert scores(library, ids) == anew(library, ids)


def test_a_cancelled_fit_changes_nothing(library, shoots, slow_to_fit):
    ids = library.ids()
    scores(library, ids)
    library.add(ids[:2], ["holiday"])
    before = scores(library, ids)
    engine = library._engines.get()
    with pytest.raises(Cancelled):
        engine.suggester.fits.refit(engine.snapshot(), Job(cancelled=lambda: True))
    assert scores(library, ids) == pytest.approx(before, abs=1e-4)
