import numpy as np
import pytest

from tagbrowser.errors import InputError
from tagbrowser.ranking.graph import Collection
from tagbrowser.ranking.paper import METHODS, parameter_table, rank_tags


@pytest.fixture
def collection():
    """Six scenes of 20 photos, each with two tags of its own. Photo 0 is untagged; photo 1 also has a stray tag."""
    random = np.random.default_rng(0)
    scene = np.arange(120) // 20
    tags = np.repeat(np.eye(6)[scene], 2, axis=1)
    tags[0], tags[1, 11] = 0, 1
    return Collection(random.normal(size=(6, 30))[scene] + random.normal(size=(120, 30)) / 3, tags)


@pytest.mark.parametrize("method", METHODS)
def test_an_untagged_photo_gets_its_scenes_tags(collection, method):
    (ranking,) = rank_tags(collection, [0], method)
    assert set(ranking.tags[:2]) == {0, 1}
    assert ranking.scores[0] == 1
    assert not ranking.own.any()


@pytest.mark.parametrize("method", METHODS)
def test_raw_mode_orders_only_the_photos_own_tags(collection, method):
    untagged, tagged = rank_tags(collection, [0, 1], method, raw_only=True)
    assert not len(untagged.tags)
    assert sorted(tagged.tags) == [0, 1, 11]
    assert tagged.tags[-1] == 11


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("tags", [np.zeros((2, 0)), np.zeros((2, 3)), np.array([[0], [1]])])
def test_the_smallest_libraries(method, tags):
    (ranking,) = rank_tags(Collection(np.ones((2, 4)), tags), [0], method)
    assert len(ranking.tags) == tags.sum()
    assert np.isfinite(ranking.scores).all()


def test_sizes_are_scaled_unless_the_papers_are_asked_for(collection):
    def neighbours(**options):
        return len(next(rank_tags(collection, [0], **options)).graph.photos) - 1

    assert neighbours() < 20
    assert neighbours(paper=True) == 100
    assert neighbours(paper=True, parameters={"neighbours": 7.0}) == 7


def test_the_presets_are_the_papers():
    defaults = {method: {p.name: p.default for p in parameter_table(method)} for method in METHODS}
    assert defaults == {
        "mcka": {"neighbours": 100, "votes": 25, "ks": 9, "kd": 11, "kr": 4},
        "rwba": {"neighbours": 100, "gamma": 0.15, "iterations": 10},
        "isaa": {"neighbours": 100, "eta": 0.15},
        "mmra": {"neighbours": 100, "alpha": 0.2, "beta": 0.8, "delta": 2, "iterations": 10},
    }
    assert all(parameter_table(method, 10_000) == parameter_table(method) for method in METHODS)


@pytest.mark.parametrize(
    ("method", "parameters", "message"),
    [
        ("best", {}, "no ranking method “best”"),
        ("mmra", {"gamma": 0.1}, "MMRA has no parameter “gamma”. It has neighbours, alpha"),
        ("mmra", {"alpha": 1.5}, "alpha must be a number from 0 to 1"),
        ("mmra", {"alpha": float("nan")}, "alpha must be"),
        ("mmra", {"alpha": "0,3"}, "not “0,3”"),
        ("mmra", {"delta": 1.5}, "delta must be a whole number"),
    ],
)
def test_bad_choices_are_refused_before_any_work(collection, method, parameters, message):
    with pytest.raises(InputError, match=message):
        rank_tags(collection, [0], method, parameters=parameters)
