"""Grouping faces by person."""

import numpy as np

from tagbrowser.clustering import linkage
from tagbrowser.core.regions import SAME_PERSON
from tagbrowser.core.snapshot import UNGROUPED
from tagbrowser.progress import Job


def grouped(groups: np.ndarray, photos: np.ndarray, vectors: np.ndarray, unused: int, job: Job) -> np.ndarray:
    """Fill in the UNGROUPED faces: cluster them, and join each cluster to a group or number it from `unused` up."""
    is_new, is_old = groups == UNGROUPED, groups > 0
    labels = linkage.linked(vectors[is_new], photos[is_new], SAME_PERSON, job)
    old, of_old = np.unique(groups[is_old], return_inverse=True)
    new_means, old_means = linkage.means(vectors[is_new], labels), linkage.means(vectors[is_old], of_old)
    nearest = linkage.nearest(new_means, old_means, SAME_PERSON, job)
    found = groups.copy()
    found[is_new] = np.where(nearest >= 0, np.append(old, 0)[nearest], unused + np.arange(len(nearest)))[labels]
    return found
