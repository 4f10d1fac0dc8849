"""Group-average agglomerative clustering, plain and with must-links: Hirota et al. (2012), section 2.2.

Distances are finite (n, n) matrices. Time is O(n² log n) and memory O(n²).
"""

import math

import numpy as np

from tagbrowser.clustering.sampling import membership


def must_link_groups(distances: np.ndarray, links: int, largest: int) -> np.ndarray:
    """Label the groups that result from joining the `links` closest pairs. Of tied pairs, the earlier is first.

    A link that would make a group of more than `largest` photos is left out.
    """
    groups = np.arange(len(distances))
    above = groups[:, None] < groups
    if links := min(links, len(groups) * (len(groups) - 1) // 2):
        first, second = np.nonzero(above & (distances <= np.partition(distances[above], links - 1)[links - 1]))
        closest = np.argsort(distances[first, second], kind="stable")[:links]
        sizes = np.ones(len(groups), int)
        for one, other in zip(first[closest], second[closest], strict=True):
            a, b = groups[one], groups[other]
            if a != b and sizes[a] + sizes[b] <= largest:
                sizes[a] += sizes[b]
                groups[groups == b] = a
    return np.unique(groups, return_inverse=True)[1]


def group_average(distances: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Cluster two or more photos, and return SciPy's linkage matrix with each merge's number as its height.

    Merges within `groups` come first; `np.arange(n)` gives plain clustering. After them, the two clusters with the
    least mean distance between their photos merge next.
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    # Photos of one group are put at distance 0 and all others 1 further apart, which keeps the order of the means.
    pairs = squareform(distances, checks=False).astype(np.float64)
    if groups.max() + 1 < len(groups):
        members = membership(groups)
        sizes = np.bincount(groups)
        means = (members @ (members @ distances).T / np.outer(sizes, sizes) + 1).astype(np.float32)
        np.fill_diagonal(means, 0)
        pairs[:] = squareform(means[np.ix_(groups, groups)], checks=False)
    merges = linkage(pairs, "average")
    merges[:, 2] = np.arange(1, len(groups))
    return merges


def cut(merges: np.ndarray, count: int) -> np.ndarray:
    """Cut the tree into exactly `count` clusters, and return the labels (n,), from 0."""
    from scipy.cluster.hierarchy import fcluster

    return fcluster(merges, len(merges) + 1 - count, "distance") - 1


def best_count(merges: np.ndarray, distances: np.ndarray, most: int) -> int:
    """Choose the number of clusters, from 2 to `most` and 1.5 √n, at which separation best correlates with distance.

    This is Hubert's Γ. The better known silhouette is highest when one odd photo is split off from all the others.
    """
    most = min(most, math.ceil(1.5 * math.sqrt(len(distances))))
    finest = cut(merges, most)
    one_of_each, sizes = np.unique(finest, return_index=True, return_counts=True)[1:]
    # Between the finest clusters, which coarser cuts only combine: the pairs, and their total distance.
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    totals = (membership(finest) @ (membership(finest) @ distances).T).astype(np.float64)
    above_mean = totals - pairs * totals.sum() / pairs.sum()

    def correlation(count: int) -> float:
        labels = cut(merges, count)[one_of_each]
        apart = labels[:, None] != labels
        return above_mean[apart].sum() / math.sqrt(float(pairs[apart].sum()) * max(pairs[~apart].sum(), 1))

    return max(range(2, most + 1), key=correlation, default=1)


def offset_count(count: int, detail: int, most: int) -> int:
    """Scale a number of clusters by 1.4 for each step of `detail`, and by at least one cluster a step."""
    scaled = round(count * 1.4**detail)
    moved = max(scaled, count + detail) if detail > 0 else min(scaled, count + detail)
    return min(max(moved, 1), most)
