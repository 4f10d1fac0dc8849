import numpy as np
import pytest

from tagbrowser.progress import UNWATCHED
from tagbrowser.suggesting.audit import audit


def findings(album, rows=None):
    rows = np.arange(len(album.pictures)) if rows is None else np.array(rows)
    found = audit(album.suggester, album.snapshot(), rows, UNWATCHED)
    return {(f.photo - 100, f.problem, f.keyword, f.replacement) for f in found}


def test_a_sound_library_has_no_findings(album):
    assert findings(album) == set()
    album.fill().add("dog grass")
    assert findings(album) == set()


def test_each_fault_is_found_and_nothing_else(album):
    album.fill(40)
    lacking = album.add("boat harbour", ["boat"])
    wrong = album.add("dog grass", ["dog", "grass", "pizza"])
    plural = album.add("castle hill", ["Castles", "hill"])
    slip = album.add("pizza restaurant", ["pizza", "restaurnat"])
    camera = album.add("tiger bamboo", ["tiger", "bamboo", "Nikon D90"])
    assert findings(album) == {
        (lacking, "missing", "harbour", None),
        (wrong, "doubtful", "pizza", None),
        (plural, "variant", "Castles", "castle"),
        (slip, "variant", "restaurnat", "restaurant"),
        (camera, "technical", "Nikon D90", None),
    }
    assert findings(album, [camera]) == {(camera, "technical", "Nikon D90", None)}


def test_a_name_that_the_picture_says_nothing_about_is_not_doubted(album):
    for picture in album.fill(40).pictures[::13]:
        picture.keywords.append("Åsa")
    assert findings(album) == set()


@pytest.mark.parametrize(
    ("usual", "other", "is_slip"),
    [
        *(("mountain", "mountian", True), ("Edinburgh", "Edinbrgh", True), ("village", "vilage", True)),
        *(("horse", "house", False), ("Maria", "Marta", False), ("Daniel", "Daniela", False)),
        *(("trip2018", "trip2019", False), ("Johanna", "Johana", False), ("walking", "talking", False)),
    ],
)
def test_slips_are_told_from_other_words(album, usual, other, is_slip):
    for _ in range(6):
        album.add("qx", [usual])
    row = album.add("qx", [other])
    assert ((row, "variant", other, usual) in findings(album)) == is_slip


def test_no_fix_takes_a_keyword_out_of_its_tree(album):
    for keyword in ("birds", "birds", "Animals|Bird"):
        album.add("qx", [keyword])
    assert not [finding for finding in findings(album) if finding[1] == "variant"]


def test_words_run_together_are_parted_however_usual_that_is(album):
    for keywords in [["nightshot", "white", "horse", "sunflower"]] * 3 + [
        ["night shot", "whitehorse", "blackandwhite"]
    ]:
        album.add("qx", keywords)
    album.add("qx", ["sun flower"])
    assert {finding[2:] for finding in findings(album) if finding[1] == "variant"} == {
        *(("nightshot", "night shot"), ("whitehorse", "white horse")),
        *(("blackandwhite", "black and white"), ("sun flower", "sunflower")),
    }
