"""The default clustering: Ward's method on pictures, keywords and shooting conditions together.

The tree is built on a sample and cut where the silhouette is best. The other photos then join the nearest cluster
a block at a time, so time is linear in the photos and their vectors are never copied whole. Nothing is random.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, diags_array

from tagbrowser.clustering.sampling import spread, unit
from tagbrowser.progress import UNWATCHED, Job

SAMPLE = 1000
_BLOCK = 2048
_KEYWORD_WEIGHT = 0.5
_CONDITION_WEIGHT = 0.15
_LENDERS = 5
_MOST_CLUSTERS = 30
_DETAIL_STEP = 1.45

# The picture vectors (len(positions), dimensions) of some of the photos that are being clustered.
Pictures = Callable[[np.ndarray], np.ndarray]


def shooting_conditions(exposure: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """(photos, 3): light, focal length and date, scaled so that 1 is a clear difference. NaN where unknown."""
    iso, time, f_number, focal_length = np.log2(np.where(exposure > 0, exposure, np.nan)).T
    dated = np.sort(taken[~np.isnan(taken)])
    # By rank, so that one scan from 1970 does not make every other photo look simultaneous.
    when = np.where(np.isnan(taken), np.nan, np.searchsorted(dated, taken) / max(len(dated), 1))
    return np.stack([(iso + time - 2 * f_number) / 4, focal_length / 2, 3 * when], axis=1)


def cluster(
    pictures: Pictures, tags: csr_array, conditions: np.ndarray, detail: int = 0, job: Job = UNWATCHED
) -> np.ndarray:
    """A label from 0 for each photo. `tags` is (photos, keywords); `detail` asks for fewer (-3) or more (3)."""
    count = len(conditions)
    if count < 2:
        return np.zeros(count, dtype=np.int64)
    sample = spread(count, SAMPLE)
    seen = pictures(sample)
    centre = seen.mean(axis=0)
    seen = unit(seen - centre)
    likeness = seen @ seen.T
    words = _weighted_words(tags)
    conditions = _weighted_conditions(conditions)
    sample_words = _lending(likeness, np.diff(words.indptr)[sample] > 0) @ words[sample]
    sample_conditions = np.stack(
        [_lending(likeness, ~np.isnan(column)) @ np.nan_to_num(column) for column in conditions[sample].T], axis=1
    )
    gram = likeness + (sample_words @ sample_words.T).toarray() + sample_conditions @ sample_conditions.T
    member = _cut_tree(gram, count, detail)
    if count == len(sample):
        return member

    means = _averaging(member)
    picture_means, word_means, condition_means = means @ seen, means @ sample_words, means @ sample_conditions
    word_columns, word_sizes = word_means.T.toarray(), (word_means**2).sum(axis=1)
    member = np.empty(count, dtype=np.int64)
    for start in range(0, count, _BLOCK):
        job.check()
        block = np.arange(start, min(start + _BLOCK, count))
        # Squared distances to the means, over whatever each photo has, less what is the same for every mean.
        distances = (picture_means**2).sum(axis=1) - 2 * unit(pictures(block) - centre) @ picture_means.T
        own = words[start : start + _BLOCK]
        distances += np.outer(np.diff(own.indptr) > 0, word_sizes) - 2 * (own @ word_columns)
        known = ~np.isnan(conditions[block])
        distances += known @ (condition_means**2).T - 2 * np.nan_to_num(conditions[block]) @ condition_means.T
        member[block] = distances.argmin(axis=1)
    return np.unique(member, return_inverse=True)[1]


def _weighted_words(tags: csr_array) -> csr_array:
    """Rows of equal length, in which rare keywords count for more and those on every photo for nothing."""
    tagged = np.count_nonzero(np.diff(tags.indptr))
    uses = np.bincount(tags.indices, minlength=tags.shape[1])
    rarity = np.log((tagged + 1) / (uses + 1)) * (uses > 1)
    words = csr_array(tags.multiply(rarity.astype(np.float32)))
    words.eliminate_zeros()
    lengths = np.maximum(np.sqrt((words**2).sum(axis=1)), 1e-9)
    # A few keyworded photos should not speak for all the rest.
    return csr_array(diags_array(np.sqrt(_KEYWORD_WEIGHT * tagged / tags.shape[0]) / lengths) @ words)


def _weighted_conditions(conditions: np.ndarray) -> np.ndarray:
    return conditions * np.sqrt(_CONDITION_WEIGHT * np.mean(~np.isnan(conditions), axis=0))


def _lending(likeness: np.ndarray, having: np.ndarray) -> csr_array:
    """The matrix that keeps the rows `having` marks, and fills each other with the mean of the most alike of them."""
    lenders, lacking = np.flatnonzero(having), np.flatnonzero(~having)
    count = min(_LENDERS, len(lenders))
    if not count:
        return csr_array(likeness.shape, dtype=np.float32)
    nearest = lenders[np.argpartition(-likeness[np.ix_(lacking, lenders)], count - 1, axis=1)[:, :count]]
    weights = np.concatenate([np.ones(len(lenders)), np.full(nearest.size, 1 / count)])
    places = np.concatenate([lenders, np.repeat(lacking, count)]), np.concatenate([lenders, nearest.ravel()])
    return csr_array((weights.astype(np.float32), places), shape=likeness.shape)


def _averaging(member: np.ndarray) -> csr_array:
    """(clusters, photos): times a matrix, it gives each cluster's mean row."""
    return csr_array(((1 / np.bincount(member))[member].astype(np.float32), (member, np.arange(len(member)))))


def _cut_tree(gram: np.ndarray, photos: int, detail: int) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    lengths = np.diag(gram)
    squared = np.maximum(lengths[:, None] + lengths - 2 * gram, 0).astype(np.float32)
    np.fill_diagonal(squared, 0)
    tree = linkage(np.sqrt(squareform(squared, checks=False)), "ward")

    def cut(clusters: int) -> np.ndarray:
        return fcluster(tree, clusters, "maxclust").astype(np.int64) - 1

    most = min(round(1.2 * photos**0.5), _MOST_CLUSTERS, len(gram) - 1)
    best = max(range(1, most + 1), key=lambda clusters: _silhouette(squared, cut(clusters)))
    wanted = round(best * _DETAIL_STEP**detail)
    wanted = max(wanted, best + detail) if detail > 0 else min(wanted, best + detail)
    return cut(min(max(wanted, 1), len(gram)))


def _silhouette(distances: np.ndarray, member: np.ndarray) -> float:
    sizes, everyone = np.bincount(member), np.arange(len(member))
    if len(sizes) == 1:
        return 0.05
    to_clusters = _averaging(member) @ distances
    own = to_clusters[member, everyone] * (sizes / np.maximum(sizes - 1, 1))[member]
    to_clusters[member, everyone] = np.inf
    other = to_clusters.min(axis=0)
    return float(np.mean((other - own) / np.maximum(np.maximum(own, other), 1e-9) * (sizes[member] > 1)))
