import pytest

from tagbrowser.errors import Cancelled
from tagbrowser.progress import Job
from tagbrowser.records import Scope
from tagbrowser.settings import SuggestOptions
from tests import toys


@pytest.fixture
def blue(library, shoots):
    """The blue photos' ids, oldest first. Deleting a photo first makes ids differ from rows."""
    (shoots / "blue" / "blue0.jpg").unlink()
    library.scan(shoots)
    return library.ids(library.scope(shoots / "blue"))


def test_answers_name_photos_by_id(library, blue):
    tagged, bare = set(blue[:3]), set(blue[3:])
    assert set(library.backing(blue[-1], "sea")) == tagged
    assert set(library.likely("sea")[0][:2]) == bare
    assert set(library.waiting(0.3)["sea"]) == bare
    assert {each.keyword for each in library.rank_keywords(blue[:1])[blue[0]]} == {"sea", "boat"}
    assert set(library.search("keyword:sea").ids) == tagged
    assert library.similarity_map(blue).keys() == set(blue)
    assert library.estimates(blue)[blue[-1]].exposure.keys() >= {"iso"}


def test_a_photo_that_is_gone_has_no_answers(library, blue):
    assert library.suggest([9999]) == library.estimates([9999]) == library.similarity_map([9999]) == {}
    assert library.backing(9999) == library.photos([9999]) == []


def test_scopes(library, blue, shoots):
    for scope, expected in [(Scope(str(shoots / "blue"), "untagged"), blue[3:]), (Scope(ids=(blue[1],)), blue[1:2])]:
        assert library.catalog.browse(scope).ids.tolist() == sorted(library.search("", scope).ids) == expected


def test_a_question_can_be_cancelled(library, blue):
    with pytest.raises(Cancelled):
        library.suggest(blue, SuggestOptions(top=2), Job(cancelled=lambda: True))


@pytest.mark.parametrize(("untagged", "estimated"), [(2, False), (7, True)])
def test_a_label_is_a_guess_unless_most_of_its_photos_have_its_words(library, folder, untagged, estimated):
    library.index(toys.shoots(folder, each=10, untagged=untagged))
    (section,) = (each for each in library.search().sections if "forest" in each.label)
    assert (section.stop - section.start, section.estimated) == (10, estimated)
