import numpy as np
import pytest

from tagbrowser.clustering.paper import MAX_PHOTOS, METHODS, Appearance, cluster_photos, parameter_table
from tagbrowser.errors import InputError

SCENE = np.repeat([0, 1, 2], [12, 10, 8])


@pytest.fixture
def result():
    """Three scenes, each with its own look, tag and light. Photo 0 has no tags and photo 29 no exposure."""
    random = np.random.default_rng(0)
    tags = np.eye(3)[SCENE]
    exposure = np.array([[100, 0.001, 8, 24], [400, 0.02, 4, 50], [3200, 1, 2, 35]])[SCENE]
    tags[0], exposure[29] = 0, np.nan
    return Appearance(np.eye(3, 8)[SCENE] + random.random((30, 8)) / 10), tags, exposure


@pytest.mark.parametrize("method", METHODS)
def test_the_scenes_are_found_with_their_estimates(result, method):
    found = cluster_photos(*result, method, parameters={"alpha": 0})
    assert list(found.labels) == list(SCENE)
    assert [list(part) for part in found.estimates.tags.nonzero()] == [[0], [0]]
    assert found.estimates.exposure[29] == pytest.approx([3200, 1, 2, 35])
    assert set(SCENE[found.estimates.exposure_from[29]]) == {2}


@pytest.mark.parametrize(("constraints", "third"), [("image+tags", 2), ("image+exposure", 1), ("tags+exposure", 0)])
def test_the_third_distance_does_the_clustering(constraints, third):
    splits = np.arange(8) >> np.arange(3)[:, None] & 1  # image, tags and exposure each halve the photos their own way
    found = cluster_photos(
        Appearance(np.eye(2)[splits[0]]),
        np.eye(2)[splits[1]],
        np.array([[100, 1, 2, 50], [800, 1, 2, 50]])[splits[2]],
        parameters={"constraints": constraints, "links": 0, "clusters": 2},
    )
    assert list(found.labels) == list(splits[third])


def test_without_exposure_the_other_two_do_the_clustering(result):
    assert list(cluster_photos(*result[:2], parameters={"alpha": 0}).labels) == list(SCENE)


def test_the_papers_links_chain_but_the_scaled_ones_do_not():
    random = np.random.default_rng(0)
    result = Appearance(random.random((50, 20))), random.random((50, 30)) < 0.1
    assert np.bincount(cluster_photos(*result, paper=True).groups).max() >= 45
    assert np.bincount(cluster_photos(*result).groups).max() <= 15


@pytest.mark.parametrize("method", ["agg", "maxmin"])
def test_detail_gives_fewer_or_more_clusters(method):
    result = Appearance(np.random.default_rng(0).normal(size=(60, 3)) + 1), np.zeros((60, 0)), None
    fewer, usual, more = (cluster_photos(*result, method, detail=detail).labels.max() for detail in (-3, 0, 3))
    assert fewer < usual < more


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("analysed", [True, False])
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_identical_photos_with_no_metadata_are_one_cluster(method, analysed, count):
    appearance = Appearance(np.ones((count, 4)), "hsv", np.full(count, analysed))
    assert list(cluster_photos(appearance, np.zeros((count, 2)), np.zeros((count, 4)), method).labels) == [0] * count


def test_the_preset_is_the_papers():
    defaults = {parameter.name: parameter.default for parameter in parameter_table("cagg")}
    paper = {"neighbours": 5, "alpha": 0.25, "beta": 0.5, "links": 160, "largest": 1, "constraints": "image+tags"}
    assert paper.items() <= defaults.items()


def test_refusals(result):
    with pytest.raises(InputError, match="at most 5,000 photos, not 5,001"):
        Appearance(np.zeros((MAX_PHOTOS + 1, 1)))
    with pytest.raises(InputError, match="AGG has no parameter “links”"):
        cluster_photos(*result, "agg", parameters={"links": 3})
    with pytest.raises(InputError, match="tags_by must be one of image, exposure, random, none"):
        cluster_photos(*result, parameters={"tags_by": "tags"})
    with pytest.raises(InputError, match="no clustering method"):
        cluster_photos(*result, "kmeans")
    with pytest.raises(InputError, match="tags need the shape"):
        cluster_photos(result[0], result[1][:5])
