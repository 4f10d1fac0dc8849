"""Putting new faces into groups. A face that has one never changes it, except by the owner's hand."""

import numpy as np

from tagbrowser.catalog import faces
from tagbrowser.catalog.database import Database
from tagbrowser.clustering import linkage
from tagbrowser.core.models import Model
from tagbrowser.core.snapshot import UNGROUPED
from tagbrowser.progress import Job

SAME_PERSON = 0.43  # the mean cosine between two groups' faces


def grouped(groups: np.ndarray, photos: np.ndarray, vectors: np.ndarray, unused: int, job: Job) -> np.ndarray:
    """`groups` with none UNGROUPED. New faces are linked among themselves, and each cluster joins a group or is one."""
    is_new, is_old = groups == UNGROUPED, groups > 0
    labels = linkage.linked(vectors[is_new], photos[is_new], SAME_PERSON, job)
    old, of_old = np.unique(groups[is_old], return_inverse=True)
    nearest = linkage.nearest(
        linkage.means(vectors[is_new], labels), linkage.means(vectors[is_old], of_old), SAME_PERSON, job
    )
    found = groups.copy()
    found[is_new] = np.where(nearest >= 0, np.append(old, 0)[nearest], unused + np.arange(len(nearest)))[labels]
    return found


def group_new(database: Database, model: Model, job: Job, at_least: int = 1) -> None:
    with database.read() as connection:
        if faces.count_ungrouped(connection) < at_least:
            return
        (ids, photos, groups), vectors = faces.for_grouping(connection, model.id, model.dimensions)
        unused = faces.unused_group(connection)
    found, is_new = grouped(groups, photos, vectors, unused, job), groups == UNGROUPED
    with database.write(durable=False) as connection:
        # The owner may have made groups meanwhile, and moved some of these faces.
        found[found >= unused] += faces.unused_group(connection) - unused
        now = faces.groups_of(connection, ids[is_new])
        pairs = zip(ids[is_new].tolist(), found[is_new].tolist(), strict=True)
        faces.set_groups(connection, [pair for pair in pairs if now.get(pair[0]) == UNGROUPED])
