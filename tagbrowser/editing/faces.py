"""Edits to faces: their names and their groups."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from tagbrowser.catalog import faces, journal
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import State
from tagbrowser.clustering.face_groups import grouped
from tagbrowser.core import actions, framing, names
from tagbrowser.core.regions import Box
from tagbrowser.core.snapshot import IGNORED, UNGROUPED, FaceTable
from tagbrowser.editing import changes, regions
from tagbrowser.editing.photos import marks_to_edit, resolve
from tagbrowser.progress import UNWATCHED
from tagbrowser.records import Action, Face, Step


def _group_changes(connection: Connection, groups: Mapping[int | None, int]) -> list[tuple[int, int, int]]:
    """Return the `groups` for `journal.apply` that put each face into its new group."""
    old = faces.groups_of(connection, filter(None, groups))
    return [(face, group, groups[face]) for face, group in old.items() if group != groups[face]]


def _by_likeness(table: FaceTable, leaving: Sequence[Face], unused: int) -> dict[int | None, int]:
    """Choose a group for each leaving face by likeness, from all groups but the ones that they leave."""
    is_leaving = np.isin(table.ids, [face.id for face in leaving if face.id])
    is_closed = (table.group == UNGROUPED) | np.isin(table.group, table.group[is_leaving])
    groups = np.where(is_leaving, UNGROUPED, np.where(is_closed, IGNORED, table.group))
    found = grouped(groups, table.photo, table.vectors, unused, UNWATCHED)
    return dict(zip(table.ids[is_leaving].tolist(), found[is_leaving].tolist(), strict=True))


def _nameable(connection: Connection, right: Sequence[Face], keyword: str, wrong: Sequence[Face]) -> list[Face]:
    """Drop the faces in whose photo another face has the name. Naming a group does not overrule faces outside it."""
    key, struck = names.key_of_keyword(keyword), {face.photo for face in wrong if face.name == keyword}
    photos = faces.with_names(connection, {face.photo for face in right} - struck)
    taken = {
        photo: region.box
        for photo, values, picture in faces.framed(connection, photos)
        for region in framing.named(values, picture)
        if names.key(region.name) == key
    }
    return [f for f in right if f.photo not in taken or f.name == keyword or taken[f.photo].is_same_face(Box(*f.box))]


def name(
    connection: Connection,
    right: Sequence[Face],
    typed: str,
    wrong: Sequence[Face],
    table: FaceTable | None,
    replace: bool,
) -> Step | None:
    """Give the `right` faces a name. The `wrong` ones leave their group, and are not offered it again.

    Of two faces in one photo, the last gets the name. A photo loses the keyword of a face's old name if a region
    confirmed that name, and with `replace` also if it was only an estimate.
    """
    keyword = resolve(connection, typed)
    before, after = marks_to_edit(connection, {face.photo for face in (*right, *wrong)})
    right, wrong = ([face for face in some if face.photo in after] for some in (right, wrong))
    right = _nameable(connection, right, keyword, wrong) if len(right) > 1 else right
    for face in right:
        if (face.is_confirmed or replace) and face.name and face.name != keyword:
            changes.remove(after[face.photo], face.name)
        changes.add(after[face.photo], keyword, State.TYPED)
    unused, named = faces.unused_group(connection), {face.photo for face in right}
    groups = {face.id: unused for face in right if face.is_ignored}
    groups |= _by_likeness(table, wrong, unused + 1) if table and wrong else {}
    for face in wrong:
        if face.photo in named or face.name != keyword:
            changes.reject(after[face.photo], keyword)
        elif face.is_confirmed:
            changes.reject(after[face.photo], keyword)
            changes.remove(after[face.photo], keyword)
        else:  # the keyword is the owner's, and only the choice of face was ours
            groups[face.id] = IGNORED
    placed = [(face.photo, face.box, "") for face in wrong if face.is_confirmed and face.name == keyword]
    placed += [(face.photo, face.box, keyword) for face in right]
    action = actions.on_keywords("name_faces" if right else "reject_faces", [keyword])
    values = regions.after_marks(connection, before, after, placed)
    regrouped = _group_changes(connection, groups)
    return journal.apply(connection, action, before, after, values=values, groups=regrouped)


def group(connection: Connection, chosen: Collection[Face]) -> Step | None:
    """Put faces into one new group, which can both merge and split groups."""
    moves = _group_changes(connection, dict.fromkeys((face.id for face in chosen), faces.unused_group(connection)))
    return journal.apply(connection, Action("group_faces", count=len(moves)), groups=moves)


def ignore(connection: Connection, chosen: Collection[Face]) -> Step | None:
    moves = _group_changes(connection, {face.id: IGNORED for face in chosen})
    return journal.apply(connection, Action("ignore_faces", count=len(moves)), groups=moves)
