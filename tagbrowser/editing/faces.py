"""Edits to faces: their names and their groups."""

from collections.abc import Collection, Mapping, Sequence

from tagbrowser.catalog import faces, journal, marks
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.marks import State
from tagbrowser.core import keywords
from tagbrowser.core.snapshot import IGNORED
from tagbrowser.editing import changes, regions
from tagbrowser.editing.photos import known
from tagbrowser.records import Face, Step


def _moves(connection: Connection, groups: Mapping[int | None, int]) -> list[tuple[int, int, int]]:
    old = faces.groups_of(connection, filter(None, groups))
    return [(face, group, groups[face]) for face, group in old.items() if group != groups[face]]


def name(database: Database, right: Sequence[Face], typed: str, wrong: Sequence[Face]) -> Step | None:
    """Give the `right` faces a name. The `wrong` ones leave their group, and are not offered it again.

    Of two faces in one photo, the last gets it.
    """
    keyword = known(database, typed)
    with database.write() as connection:
        before = marks.of_photos(connection, {face.photo for face in (*right, *wrong)})
        after = {photo: dict(states) for photo, states in before.items()}
        right, wrong = ([face for face in some if face.photo in after] for some in (right, wrong))
        for face in right:
            if face.is_confirmed and face.name and face.name != keyword:
                changes.take(after[face.photo], face.name)
            changes.give(after[face.photo], keyword, State.TYPED)
        unused, named = faces.unused_group(connection), {face.photo for face in right}
        groups = {face.id: unused for face in right if face.is_ignored}
        for face in wrong:
            groups[face.id] = unused + 1 + len(groups)
            if face.photo in named or face.name != keyword:
                changes.refuse(after[face.photo], keyword)
            elif face.is_confirmed:
                changes.refuse(after[face.photo], keyword)
                changes.take(after[face.photo], keyword)
            else:  # the keyword is the owner's, and only the choice of face was ours
                groups[face.id] = IGNORED
        placed = [(face.photo, face.box, "") for face in wrong if face.is_confirmed and face.name == keyword]
        placed += [(face.photo, face.box, keyword) for face in right]
        label = f"Name “{keywords.leaf(keyword)}”" if right else f"Not “{keywords.leaf(keyword)}”"
        values = regions.following(connection, before, after, placed)
        return journal.apply(connection, label, before, after, values=values, groups=_moves(connection, groups))


def regroup(database: Database, chosen: Collection[Face], ignore: bool) -> Step | None:
    """Make them one new group, which both merges and splits; or set them aside."""
    with database.write() as connection:
        group = IGNORED if ignore else faces.unused_group(connection)
        moves = _moves(connection, {face.id: group for face in chosen})
        label = f"{'Ignore' if ignore else 'Group'} {len(moves):,} face{'s' * (len(moves) != 1)}"
        return journal.apply(connection, label, groups=moves)
