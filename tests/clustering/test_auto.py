from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagbrowser.clustering.auto import OTHER, cluster, shooting_conditions


def blobs(truth, noise=0.08):
    random = np.random.default_rng(1)
    return (np.eye(32)[truth] + random.normal(0, noise, (len(truth), 32))).astype(np.float32)


def clustered(vectors, tags=None, conditions=None, detail=0):
    tags = csr_array(np.zeros((len(vectors), 1)) if tags is None else tags, dtype=np.float32)
    conditions = np.full((len(vectors), 3), np.nan) if conditions is None else conditions
    return cluster(vectors.__getitem__, tags, conditions, detail)


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


@pytest.mark.parametrize(("groups", "photos"), [(2, 12), (3, 60), (12, 300), (7, 5000)])
def test_it_finds_the_number_of_clusters(groups, photos):
    truth = np.arange(photos) % groups
    assert same_partition(clustered(blobs(truth)), truth)


def test_a_handful_is_one_group_unless_more_are_asked_for():
    vectors = blobs(np.arange(6) % 3)
    assert set(clustered(vectors)) == {0}
    assert len(set(clustered(vectors, detail=2))) > 1


def test_strays_are_in_no_cluster():
    member = clustered(blobs(np.array([0, 1, 2] * 20 + [8, 9]), 0.02))
    assert np.flatnonzero(member == OTHER).tolist() == [60, 61]


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_burst_is_one_cluster(noise):
    assert set(clustered(blobs(np.zeros(30, dtype=int), noise))) == {0}


@pytest.mark.parametrize("photos", [60, 3000])
def test_keywords_part_pictures_that_are_alike_and_are_borrowed_where_missing(photos):
    truth = np.arange(photos) % 2
    vectors = (np.eye(32)[5] + 0.1 * blobs(truth)).astype(np.float32)
    tags = np.eye(2)[truth] * (np.arange(photos) % 15 > 0)[:, None]
    assert set(clustered(vectors)) == {0}
    assert same_partition(clustered(vectors, tags), truth)


@pytest.mark.parametrize("photos", [60, 3000])
def test_night_is_parted_from_day(photos):
    truth = np.arange(photos) % 2
    exposure = np.array([[100, 1 / 1000, 8, 50], [1600, 1, 2.8, 50]])[truth]
    conditions = shooting_conditions(exposure, np.full(photos, np.nan))
    assert same_partition(clustered(blobs(truth * 0, 0.01), conditions=conditions), truth)


def test_each_step_of_detail_gives_more_clusters():
    vectors = blobs(np.arange(300) % 9, 0.12)
    counts = [clustered(vectors, detail=detail).max() + 1 for detail in range(-3, 4)]
    assert counts[3] == 9
    assert all(fewer < more for fewer, more in pairwise(counts))


@pytest.mark.parametrize("detail", [-3, 3])
@pytest.mark.parametrize("photos", [2, 3, 5])
def test_detail_works_on_a_handful_of_copies(detail, photos):
    member = clustered(np.ones((photos, 8), dtype=np.float32), detail=detail)
    assert len(member) == photos
    assert member.min() == 0
