"""Finding the words that distinguish clusters: the keywords that their photos share, or what their pictures show."""

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.sampling import membership

_CANDIDATES = 16
_TYPICAL = 0.3  # of a cluster's keyworded photos
_REPRESENTED = 0.15  # of all its photos
_DISTINCTIVE = 0.3  # the least excess of that share over the share elsewhere
_SAME_MEANING = 0.6


def distinctive_keywords(tags: csr_array, member: np.ndarray, depths: np.ndarray, usual: np.ndarray) -> list[list[int]]:
    """Return each cluster's columns of `tags` that are common in it and rarer elsewhere, best first.

    Elsewhere is the other clusters, and the library, where each column has the share `usual`. Of two that do equally
    well, the deeper in the hierarchy comes first: it says more.
    """
    sizes = np.bincount(member)
    inside = membership(member) @ tags
    tagged = np.bincount(member, np.diff(tags.indptr) > 0)
    uses = inside.sum(axis=0)
    found = []
    for cluster, size in enumerate(sizes):
        span = slice(*inside.indptr[cluster : cluster + 2])
        columns, counts = inside.indices[span], inside.data[span]
        share = counts / max(tagged[cluster], 1)
        elsewhere = (uses[columns] - counts) / max(tagged.sum() - tagged[cluster], 1)
        scores = share - np.maximum(elsewhere, usual[columns])
        usable = (share >= _TYPICAL) & (counts >= max(_REPRESENTED * size, min(size, 2))) & (scores > _DISTINCTIVE)
        order = np.lexsort((columns, -depths[columns], -scores))
        found.append(columns[order[usable[order]]].tolist())
    return found


def distinctive_words(shown: np.ndarray, meanings: np.ndarray, least: float) -> list[list[int]]:
    """Return each cluster's words, given the share (clusters, words) of its photos that show each.

    A word needs a share of `least`, and ranks by its excess over half its share in the other clusters. One whose unit
    vector in `meanings` is near that of an earlier word is left out.
    """
    elsewhere, found = (shown.sum(axis=0) - shown) / max(len(shown) - 1, 1), []
    for shares, scores in zip(shown, shown - elsewhere / 2, strict=True):
        usable, chosen = np.flatnonzero(shares >= least), list[int]()
        for word in usable[np.argsort(-scores[usable], kind="stable")][:_CANDIDATES].tolist():
            if not (meanings[chosen] @ meanings[word] >= _SAME_MEANING).any():
                chosen.append(word)
        found.append(chosen)
    return found
