"""What the owner does while the writes are recorded. Run as a program, it does so and confirms each act."""

import os
import pickle
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple
from unittest.mock import patch

from tagbrowser.catalog import checkpoints
from tagbrowser.library import Library
from tagbrowser.library.catalog import Catalog
from tagbrowser.records import Scope
from tagbrowser.settings import CardOptions, SaveOptions

CATALOG = Path("data", "tagbrowser", "catalog.sqlite")
FAR = "far"  # passes for another drive
TRASH = Path("share", "Trash")
_LOG_BYTES = 1_000_000  # so that cuts also fall in checkpoints, and in a log that is being used again


class View(NamedTuple):
    """What the catalogue shows."""

    photos: Mapping[str, tuple[object, ...]]  # by path: its files, keywords and fields
    unsaved: frozenset[str]
    history: Sequence[tuple[str, bool]]


class Owner:
    """Has a library in the folder `top`, which is opened when it is first needed."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._library: Library | None = None

    @property
    def library(self) -> Library:
        self._library = self._library or Library(self.top / CATALOG)
        return self._library

    def close(self) -> None:
        if self._library:
            self._library.close()
        self._library = None

    def ids(self, folder: str) -> list[int]:
        return self.library.ids(self.scope(folder))

    def scope(self, folder: str) -> Scope:
        return self.library.scope(self.top / folder)

    def view(self) -> View:
        photos = self.library.photos(self.library.ids())
        return View(
            {each.path: (each.files, sorted(each.keywords), each.facts) for each in photos},
            frozenset(each.path for each in photos if each.unsaved),
            [(step.label, step.undone) for step in self.library.history(1000)],
        )


Work = Callable[[Owner], object]


class Act(NamedTuple):
    name: str
    work: Work
    # After a cut in its course it is whole or not begun; or can be finished; or only the catalogue must be sound.
    promise: Literal["whole", "resumes", "sound"] = "whole"
    resume: Work | None = None  # if that is not `work` again
    leaves_closed: bool = False


@contextmanager
def surroundings(top: Path) -> Iterator[None]:
    """Put the trash below `top`, do without the model, and have one folder pass for another drive."""
    is_mount = os.path.ismount
    variables = {"XDG_DATA_HOME": str(top / TRASH.parent), "TAGBROWSER_MODEL": str(top / "no model")}
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, variables))
        stack.enter_context(patch("os.path.ismount", lambda path: Path(path) == top / FAR or is_mount(path)))
        yield


def furnish(top: Path) -> None:
    """Make the photos and the cards."""
    from tests import pictures  # slow to import, and the traced process can do without

    def shoot(folder: str, start: int, pairs: int) -> None:
        for at in range(pairs):  # numbered against the order taken, so that numbering them anew swaps their names
            taken, stem = datetime(2020, 1, 1) + timedelta(minutes=start - at), top / folder / f"{at + 1:03}"
            pictures.photo(f"{stem}.jpg", seed=start + at, taken=taken).chmod(0o600)
            pictures.raw(f"{stem}.dng", seed=start + at, taken=taken)
            pictures.sidecar(f"{stem}.xmp", [f"word {start + at}"])

    for folder in (FAR, TRASH.parent):
        (top / folder).mkdir(parents=True)
    for folder in ("sidecars", "embedded"):
        for name in ("bare.jpg", "described.jpg"):
            pictures.photo(top / "photos" / folder / name, ["from the file"], seed=folder + name)
        pictures.sidecar(top / "photos" / folder / "described.jpg.xmp", ["from the file"], rating=3)
    shoot("photos/shoot", 100, pairs=2)
    shoot("card", 200, pairs=2)
    shoot("known card", 300, pairs=1)


def _killed(owner: Owner, work: Work, at_flush_of: str | None = None) -> None:
    """Do the work in a process that dies at its end, or just before it flushes that folder. The system runs on."""
    owner.close()
    if child := os.fork():
        if os.waitpid(child, 0)[1]:
            raise RuntimeError("The process that was to be killed has failed by itself.")
        return
    flush, status = os.fsync, 1

    def die_or_flush(descriptor: int) -> None:
        found = os.fstat(descriptor)
        if at_flush_of and stat.S_ISDIR(found.st_mode) and os.path.samestat(found, (owner.top / at_flush_of).stat()):
            os._exit(0)
        flush(descriptor)

    try:
        with patch("os.fsync", die_or_flush):
            work(owner)
        status = int(at_flush_of is not None)
    finally:
        os._exit(status)


def _start(owner: Owner) -> None:
    owner.library.index(owner.top / "photos")
    owner.library.add(owner.library.ids(), ["sea"])


def _add(folder: str, keyword: str) -> Work:
    return lambda owner: owner.library.add(owner.ids(folder), [keyword])


def _back_up_far(owner: Owner) -> None:
    owner.library.catalog.set_backup_folder(owner.top / FAR)
    owner.library.catalog.back_up_decisions()
    owner.library.catalog.set_backup_folder(None)


def _save(owner: Owner) -> None:
    owner.library.save(owner.scope("photos/sidecars"))


def _embed(owner: Owner) -> None:
    owner.library.save(owner.scope("photos/embedded"), SaveOptions(embed=True))


def _save_after_kill(owner: Owner) -> None:
    _killed(owner, _save, at_flush_of="photos/sidecars")
    _save(owner)


def _move(folder: str) -> Work:
    return lambda owner: owner.library.files.move(owner.ids("photos/shoot"), owner.top / folder)


def _move_folder(new: str) -> Work:
    return lambda owner: owner.library.files.move_folder(owner.top / "photos/shoot", owner.top / new)


def _move_into_fresh_folder(owner: Owner) -> None:
    (owner.top / FAR / "fresh").mkdir()  # as a file dialog does, with no flush
    _move(f"{FAR}/fresh")(owner)


def _restart_after_killed_move(owner: Owner) -> None:
    _killed(owner, _move("photos/moved"), at_flush_of="photos/moved")
    owner.library.ids()


def _undo(owner: Owner) -> None:
    owner.library.undo()


def _import(card: str) -> Work:
    def work(owner: Owner) -> None:
        options = CardOptions(folders="{year}", keywords=("job",), second_copy=str(owner.top / FAR / f"second {card}"))
        if not owner.library.cards.copy(owner.top / card, owner.top / "photos" / card, options).is_verified:
            raise RuntimeError("The card was not verified.")

    return work


def _import_known(owner: Owner) -> None:
    (folder := owner.top / "photos" / "known card").mkdir()
    for path in (owner.top / "known card").iterdir():  # as a file manager does, with no flush
        (folder / path.name).write_bytes(path.read_bytes())
        shutil.copymode(path, folder / path.name)
    _import("known card")(owner)
    owner.library.add(owner.ids("photos/known card"), ["known"])


def _restore(owner: Owner) -> None:
    _killed(owner, _add("photos", "only in the log"))
    Catalog.restore(owner.top / CATALOG, next((owner.top / FAR).rglob("*.sqlite")))


ACTS = (
    Act("first start", _start, "resumes"),
    Act("edit", lambda owner: owner.library.rename_keyword("sea", "ocean")),
    Act("edit", _add("photos", "boat")),
    Act("backup", Owner.close, leaves_closed=True),
    Act("save to sidecars", _save, "resumes"),
    Act("save into JPEGs", _embed, "resumes"),
    Act("revert", lambda owner: owner.library.revert(owner.scope("photos/embedded")), "resumes"),
    Act("edit", _add("photos/sidecars", "gull")),
    Act("save after a kill", _save_after_kill, "resumes", _save),
    Act("move", _move("photos/moved")),
    Act("undo of a move", _undo),
    Act("restart after a killed move", _restart_after_killed_move),
    Act("rename", lambda owner: owner.library.files.rename(owner.ids("photos/shoot"), "{n}")),
    Act("move across drives", _move_into_fresh_folder),
    Act("undo of a move", _undo),
    Act("move of a folder", _move_folder("photos/sidecars/shoot")),
    Act("undo of a move", _undo),
    Act("move of a folder", _move_folder(f"{FAR}/shoot")),
    Act("undo of a move", _undo),
    Act("edit", lambda owner: owner.library.set_fields(owner.ids("photos/shoot"), {"flag": "reject"})),
    Act("trash", lambda owner: owner.library.files.trash(owner.ids("photos/shoot"))),
    Act("undo of the trash", _undo),
    Act("card import", _import("card"), "resumes"),
    Act("card that was copied by hand", _import_known, "sound"),
    Act("backup", _back_up_far),
    Act("restore", _restore, "sound"),
)


def act_out(top: Path, confirmations: Path, acts: Sequence[Act]) -> None:
    """Do the acts. After each, append to `confirmations`, in one write, what the catalogue shows."""
    with surroundings(top), patch.object(checkpoints, "LOG_BYTES", _LOG_BYTES), confirmations.open("wb", 0) as file:
        owner, view = Owner(top), None
        for act in acts:
            act.work(owner)
            view = view if act.leaves_closed else owner.view()
            file.write(pickle.dumps(view and tuple(view)))
        owner.close()


if __name__ == "__main__":
    act_out(Path(sys.argv[1]), Path(sys.argv[2]), ACTS)
