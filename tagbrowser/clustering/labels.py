"""Finding the words that distinguish clusters: the keywords that their photos share, or what their pictures show."""

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.sampling import membership, unit

_CANDIDATES = 16
_TYPICAL = 0.3  # of a cluster's keyworded photos
_REPRESENTED = 0.15  # of all its photos
_DISTINCTIVE = 0.3  # the least excess of that share over the share elsewhere
_SAME_MEANING = 0.6
_BREADTH_BONUS = 0.0025
_RUNNER_UP = 0.008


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


def distinctive_texts(means: np.ndarray, texts: np.ndarray, breadth: np.ndarray) -> list[list[int]]:
    """Return the rows of `texts` that fit each cluster's mean vector, and fit it better than the other clusters.

    `breadth` is how many things each text covers: the general word is the safer guess for a whole cluster.
    """
    fits = means @ texts.T
    scores = (fits - 0.5 * fits.mean(axis=0) if len(means) > 1 else fits) + _BREADTH_BONUS * np.log(breadth)
    centre = texts.mean(axis=0)
    found = []
    firsts, most = np.bincount(scores.argmax(axis=1)), min(_CANDIDATES, len(texts))
    for row in scores:
        # A second word has to fit nearly as well as the first, unless it is needed to tell two clusters apart.
        lowest = row.max() - _RUNNER_UP if firsts[row.argmax()] == 1 else -np.inf
        best = np.flatnonzero(row >= max(lowest, np.partition(row, -most)[-most]))
        best = best[np.argsort(-row[best], kind="stable")][:most]
        meanings = unit(texts[best] - centre)
        is_same = (meanings @ meanings.T >= _SAME_MEANING).tolist()
        chosen: list[int] = []
        for at in range(len(best)):
            if not any(is_same[at][other] for other in chosen):
                chosen.append(at)
        found.append(best[chosen].tolist())
    return found
