"""The default clustering: group-average linkage on pictures, keywords and shooting conditions together.

Groups merge while their photos are clearly closer than two photos of the result usually are, so the number of
clusters follows from the data. The tree is built on a sample. Then every photo joins the nearest cluster, a block
at a time, so time is linear in the photos and their vectors are never copied whole. Nothing is random.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, diags_array

from tagbrowser.clustering.sampling import averaging, spread
from tagbrowser.progress import UNWATCHED, Job

OTHER = -1

_SAMPLE = 1000
_FEWEST_TO_CLUSTER = 12  # fewer photos can be taken in without groups
_BLOCK = 2048
_KEYWORD_WEIGHT = 0.25  # pictures weigh 1
_CONDITION_WEIGHT = 0.04
_IMPUTING_NEIGHBOURS = 5
_CUT = 0.9  # of the mean distance
_ALIKE = 0.2  # photos this close, such as those of a burst, are parted only on request
_REACH = 1.1  # a photo further than this many cuts from every cluster is in none
_SHORTEST = 0.35  # a picture closer than this to the library's mean is not scaled up to unit length
_DETAIL_STEP = 1.45

# Returns the feature vectors of the photos at some positions, minus the mean of the whole library.
Pictures = Callable[[np.ndarray], np.ndarray]


def shooting_conditions(exposure: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Return (photos, 3) light, focal length and date, scaled so that 1 is a clear difference. Unknown is NaN."""
    iso, time, f_number, focal_length = np.log2(np.where(exposure > 0, exposure, np.nan)).T
    days = taken // 86400
    dated = np.unique(days[~np.isnan(days)])
    # By rank, so that one scan from 1970 does not make all the other photos look simultaneous.
    when = np.where(np.isnan(days), np.nan, np.searchsorted(dated, days) / max(len(dated), 1))
    return np.stack([(iso + time - 2 * f_number) / 4, focal_length / 2, 2 * when], axis=1)


def cluster(
    pictures: Pictures, tags: csr_array, conditions: np.ndarray, detail: int = 0, job: Job = UNWATCHED
) -> np.ndarray:
    """Label each photo from 0, or as OTHER. `tags` is (photos, keywords); `detail` is -3 (fewer) to 3 (more).

    A photo that lacks keywords or a condition borrows them from those that look most like it.
    """
    count = len(conditions)
    if count < (2 if detail > 0 else _FEWEST_TO_CLUSTER):
        return np.zeros(count, dtype=np.int64)
    words, word_weight = _weighted_words(tags)
    conditions = conditions * np.sqrt(_CONDITION_WEIGHT * np.mean(~np.isnan(conditions), axis=0))
    sample = spread(count, _SAMPLE)
    seen = _directions(pictures(sample))
    visual = _half_squared(seen, seen)
    sample_words = _imputing(visual, np.diff(words.indptr)[sample] > 0) @ words[sample]
    sample_conditions = np.stack(
        [_imputing(visual, ~np.isnan(column)) @ np.nan_to_num(column) for column in conditions[sample].T], axis=1
    ).astype(np.float32)
    distances = visual + _half_squared(sample_conditions, sample_conditions)
    distances += word_weight - (sample_words @ sample_words.T).toarray()
    kept, reach = _cut_tree(distances, detail)

    means = averaging(kept)
    member = np.full(count, OTHER)
    member[sample] = np.where(kept == OTHER, _nearest(distances @ means.T, reach), kept)
    word_means, condition_means = (means @ sample_words).toarray(), means @ sample_conditions
    rest = np.setdiff1d(np.arange(count), sample, assume_unique=True)
    to_pictures, to_conditions = _mean_distance(seen, means), _mean_distance(sample_conditions, means)
    word_columns, shared_words = np.ascontiguousarray(word_means.T), word_means @ word_means.T
    for start in range(0, len(rest), _BLOCK):
        job.check()
        block = rest[start : start + _BLOCK]
        apart = to_pictures(_directions(pictures(block)))
        source, own = apart.argmin(axis=1), words[block]
        apart += word_weight - np.where(np.diff(own.indptr)[:, None] > 0, own @ word_columns, shared_words[source])
        apart += to_conditions(np.where(np.isnan(conditions[block]), condition_means[source], conditions[block]))
        member[block] = _nearest(apart, reach)
    return member


def _directions(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), _SHORTEST)[:, None]


def _half_squared(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Return half the squared distances, which for unit vectors is 1 - cosine."""
    return ((these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1)) / 2 - these @ those.T


def _mean_distance(sample: np.ndarray, means: csr_array) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function for `_half_squared` averaged over each cluster, at the cost of one distance a cluster."""
    centres, squares = means @ sample, means @ (sample**2).sum(axis=1)
    return lambda vectors: (np.einsum("ij,ij->i", vectors, vectors)[:, None] + squares) / 2 - vectors @ centres.T


def _nearest(distances: np.ndarray, reach: float) -> np.ndarray:
    return np.where(distances.min(axis=1) <= reach, distances.argmin(axis=1), OTHER)


def _weighted_words(tags: csr_array) -> tuple[csr_array, float]:
    """Weight keywords by idf, and scale all rows to one squared length. Return the rows and that squared length."""
    uses = np.bincount(tags.indices, minlength=tags.shape[1])
    rarity = np.log((np.count_nonzero(np.diff(tags.indptr)) + 1) / (uses + 1)) * (uses > 1)
    words = csr_array(tags.multiply(rarity.astype(np.float32)))
    words.eliminate_zeros()
    # A few keyworded photos must not decide the clusters of all the rest.
    weight = _KEYWORD_WEIGHT * float(np.mean(np.diff(words.indptr) > 0))
    lengths = np.maximum(np.sqrt((words**2).sum(axis=1)), 1e-9)
    return csr_array(diags_array(weight**0.5 / lengths) @ words), weight


def _imputing(distances: np.ndarray, having: np.ndarray) -> csr_array:
    """Return a matrix that keeps the rows in the mask `having`, and fills the others with their neighbours' mean."""
    sources, lacking = np.flatnonzero(having), np.flatnonzero(~having)
    count = min(_IMPUTING_NEIGHBOURS, len(sources))
    if not count:
        return csr_array(distances.shape, dtype=np.float32)
    nearest = sources[np.argpartition(distances[np.ix_(lacking, sources)], count - 1, axis=1)[:, :count]]
    weights = np.concatenate([np.ones(len(sources)), np.full(nearest.size, 1 / count)])
    places = np.concatenate([sources, np.repeat(lacking, count)]), np.concatenate([sources, nearest.ravel()])
    return csr_array((weights.astype(np.float32), places), shape=distances.shape)


def _cut_tree(distances: np.ndarray, detail: int) -> tuple[np.ndarray, float]:
    """Return cluster labels, with OTHER for groups that are too small, and the distance limit for joining a cluster."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    count = len(distances)
    pairs = np.maximum(squareform(distances, checks=False), 0)
    tree = linkage(pairs, "average")
    cut = max(_CUT * float(pairs.mean()), _ALIKE)
    smallest = max(3, count // 125)
    merges = int(np.searchsorted(tree[:, 2], cut, side="right"))
    if detail:
        merges, smallest = _adjusted(tree, merges, smallest, detail)
    height = tree[merges - 1, 2] if merges else -1.0
    groups = fcluster(tree, height, "distance") - 1
    large = np.bincount(groups) >= smallest
    if not large.any():
        return np.zeros(count, dtype=np.int64), cut
    return np.where(large[groups], np.cumsum(large)[groups] - 1, OTHER), _REACH * max(cut, height)


def _adjusted(tree: np.ndarray, merges: int, smallest: int, detail: int) -> tuple[int, int]:
    """Return the number of merges and the smallest cluster size that give `detail` steps more or fewer clusters."""
    sizes = np.concatenate([np.ones(len(tree) + 1), tree[:, 3]])

    def clusters_after_each(least: int) -> np.ndarray:
        change = (tree[:, 3] >= least) - (sizes[tree[:, :2].astype(int)] >= least).sum(axis=1)
        return np.cumsum([np.sum(sizes[: len(tree) + 1] >= least), *change])

    usual = max(int(clusters_after_each(smallest)[merges]), 1)
    scaled = round(usual * _DETAIL_STEP**detail)
    if detail < 0:
        wanted = max(min(scaled, usual + detail), 1)
        return merges + int(np.argmax(clusters_after_each(smallest)[merges:] <= wanted)), smallest
    for least in range(smallest, 0, -1):
        if len(enough := np.flatnonzero(clusters_after_each(least)[: merges + 1] >= max(scaled, usual + detail))):
            return int(enough[-1]), least
    return 0, 1
