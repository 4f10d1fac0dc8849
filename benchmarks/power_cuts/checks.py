"""What must be true of a library after a power cut. The files are judged by their bytes, without tagbrowser."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.kill_checks import Fault
from benchmarks.power_cuts import disk
from benchmarks.power_cuts.disk import Tree
from benchmarks.power_cuts.story import CATALOG, TRASH, Act, Owner, View
from tagbrowser.errors import TagbrowserError

Files = Mapping[Path, tuple[bytes, int]]  # with their modes
_DELETION_DATE = re.compile(rb"(?<=\nDeletionDate=).*")  # of a record in the trash, which recovery may write anew


class Moment(NamedTuple):
    """The library between two acts, if the power stays on."""

    view: View
    tree: Tree


def check(top: Path, tree: Tree, act: Act, allowed: Sequence[Moment]) -> None:
    """Restart on what a cut has left. `allowed` has the moments before and after `act`, or the last if confirmed."""
    promise = act.promise if len(allowed) > 1 else "whole"
    if promise != "sound":
        _check_nothing_torn(tree, allowed)
    _check_backups(tree, allowed)
    disk.lay_out(tree, top)
    try:
        with closing(Owner(top)) as owner:
            owner.view()
            _check_integrity(top / CATALOG)
            if promise == "whole":
                _check_whole(owner, allowed)
            elif promise == "resumes":
                _check_resumes(owner, act, *allowed)
            owner.library.catalog.back_up_decisions()  # fails if the chosen folder is lost
    except TagbrowserError as error:
        raise Fault(f"The library cannot be used: {error}") from error


def _is_backup(path: Path) -> bool:
    return path.match("????-??-??.sqlite")


def _owners_files(tree: Tree) -> Files:
    """Return the photos and sidecars, the trash, and whatever else has got among them."""
    return {
        path: (_DELETION_DATE.sub(b"", content.data), content.mode)
        for path, content in tree.items()
        if content and path.parts[0] != CATALOG.parts[0] and "tagbrowser backups" not in path.parts
    }


def _files_now(owner: Owner) -> Files:
    return _owners_files(disk.read(owner.top).tree())


def _check_nothing_torn(tree: Tree, allowed: Sequence[Moment]) -> None:
    """Before any recovery, each file that another program would take for a photo or a sidecar is a whole one."""
    whole = {data for moment in allowed for data, _ in _owners_files(moment.tree).values()}
    for path, (data, _) in _owners_files(tree).items():
        is_hidden = any(part.startswith(".") for part in path.parts) or path.parent == TRASH / "info"
        if data not in whole and not is_hidden:
            raise Fault(f"{path} is torn or empty.")


def _check_backups(tree: Tree, allowed: Sequence[Moment]) -> None:
    for path in filter(_is_backup, {*tree, *allowed[0].tree}):
        found, *whole = (getattr(each.get(path), "data", None) for each in (tree, *(each.tree for each in allowed)))
        # Within an act a backup may be made that a later one replaces.
        if found not in whole and not (found and len(allowed) > 1 and _is_sound(found)):
            raise Fault(f"The backup {path} is lost, damaged or out of date.")


def _is_sound(database: bytes) -> bool:
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.deserialize(database)
            return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            return False


def _check_integrity(catalog: Path) -> None:
    with closing(sqlite3.connect(catalog)) as connection:
        if connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            raise Fault("The catalogue is damaged.")


def _rescanned(owner: Owner) -> View:
    for folder in owner.library.folders():
        owner.library.scan(folder.path)
    return owner.view()


def _check_files(owner: Owner, moment: Moment) -> None:
    found, wanted = _files_now(owner), _owners_files(moment.tree)
    for path in sorted(path for path in {*found, *wanted} if found.get(path) != wanted.get(path)):
        if path not in found or path not in wanted:
            raise Fault(f"{path} is {'left over' if path in found else 'not there'}.")
        raise Fault(f"{path} has the wrong {'mode' if found[path][0] == wanted[path][0] else 'content'}.")


def _check_whole(owner: Owner, allowed: Sequence[Moment]) -> None:
    """The catalogue and the files are those of one moment, and a refresh finds nothing to change."""
    view = owner.view()
    moment = next((each for each in allowed if each.view == view), None)
    if moment is None:
        raise Fault("The catalogue has lost something that was confirmed, or holds half of an act.")
    _check_files(owner, moment)
    if _rescanned(owner) != view:
        raise Fault("A refresh has changed the catalogue.")


def _check_resumes(owner: Owner, act: Act, before: Moment, after: Moment) -> None:
    """No photo has lost anything, and doing the act again gives what it would have given."""
    for view in (owner.view(), _rescanned(owner)):
        for path, held in before.view.photos.items():
            if view.photos.get(path) not in (held, after.view.photos[path]):
                raise Fault(f"{path} has lost a keyword or a field.")
    (act.resume or act.work)(owner)
    view = owner.view()
    if (view.photos, view.unsaved) != (after.view.photos, after.view.unsaved):
        raise Fault("Doing it again has not given the same catalogue.")
    _check_files(owner, after)
