"""Putting new faces into groups. Only the owner moves a face that already has a group."""

from tagbrowser.catalog import faces
from tagbrowser.catalog.database import Database
from tagbrowser.clustering.face_groups import grouped
from tagbrowser.core.models import Model
from tagbrowser.core.snapshot import UNGROUPED
from tagbrowser.progress import Job

_AT_LEAST = 2000  # new faces are grouped during a long run too, so that the People view fills


def group_new(database: Database, model: Model, job: Job, is_last: bool = True) -> None:
    with database.read() as connection:
        if faces.count_ungrouped(connection) < (1 if is_last else _AT_LEAST):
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
