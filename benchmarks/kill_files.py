"""The photos whose moves, renames, trashing and import `benchmarks.kills` kills, and what must be true of them."""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.kill_checks import Fault
from tagbrowser.library import Library
from tagbrowser.settings import CardOptions
from tests import pictures

PAIRS = 12


class State(NamedTuple):
    files: dict[Path, str]
    photos: dict[int, tuple[object, ...]]
    steps: int  # that are not undone


def _digests(*folders: Path) -> dict[Path, str]:
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def _shoot(folder: Path, start: int) -> None:
    """Pairs with a sidecar, numbered against the order taken, so that numbering them anew swaps their names."""
    for at in range(PAIRS):
        taken, stem = datetime(2020, 1, 1) + timedelta(minutes=start - at), f"{at + 1:03}"
        pictures.photo(folder / f"{stem}.jpg", seed=start + at, size=(480, 320), taken=taken)
        pictures.raw(folder / f"{stem}.dng", seed=start + at, taken=taken)
        pictures.sidecar(folder / f"{stem}.xmp", [f"word {start + at}"])


class FileWorld:
    """XDG_DATA_HOME must be `root`, so that the trash is in it. `far` is a folder on another drive, if there is one."""

    def __init__(self, root: Path, far: Path) -> None:
        self.catalog, self._root, self._far = root / "data" / "catalog.sqlite", root, far
        self._photos, self._cards = root / "photos", 0
        _shoot(self._photos / "shoot", 0)
        with Library(self.catalog) as library:
            library.scan(self._photos)
            self._ids = library.ids()
            library.add(self._ids, ["unsaved"])
            library.set_fields(self._ids[::2], {"flag": "reject"})

    def operations(self) -> dict[str, Callable[[], tuple[str, tuple[object, ...]]]]:
        shoot, ids = self._photos / "shoot", self._ids
        return {
            "moving": lambda: ("files.move", (ids, self._photos / "moved")),
            "moving to another drive": lambda: ("files.move", (ids, self._far / "photos")),
            "moving a folder": lambda: ("files.move_folder", (shoot, self._far / "folder")),
            "renaming": lambda: ("files.rename", (ids, "{n}")),
            "trashing": lambda: ("files.trash", (ids,)),
            "importing a card": self._new_card,
        }

    def _new_card(self) -> tuple[str, tuple[object, ...]]:
        self._cards += 1
        _shoot(card := self._root / f"card {self._cards}", 100 * self._cards)
        options = CardOptions(keywords=("job",), second_copy=str(self._far / f"second {self._cards}"))
        return "cards.copy", (card, self._root / f"imported {self._cards}", options)

    def files(self) -> dict[Path, str]:
        return _digests(self._photos, self._far, self._root / "Trash" / "files")

    def state(self) -> State:
        """Restart, and check that the catalogue and the disk agree."""
        with Library(self.catalog) as library:
            photos = {each.id: (each.files, each.keywords, each.facts) for each in library.photos(library.ids())}
            paths = (path for each in library.photos(photos) for path in (*each.files, f"{each.path[:-4]}.xmp"))
            if lost := [path for path in paths if not os.path.exists(path)]:
                raise Fault(f"{lost[0]} is not with its photo.")
            return State(self.files(), photos, sum(not step.undone for step in library.history(10**6)))

    def check_whole_or_not_begun(self, before: State) -> bool:
        """Return whether the operation was done."""
        now = self.state()
        if Counter(now.files.values()) != Counter(before.files.values()):
            raise Fault(f"Files were lost, damaged or doubled: {sorted(now.files.keys() ^ before.files.keys())[:3]}")
        if now.steps == before.steps and now != before:
            raise Fault("An operation that made no step has changed something.")
        return now.steps != before.steps

    def check_undone(self, before: State, after: State) -> None:
        if not self.check_whole_or_not_begun(after):
            with Library(self.catalog) as library:
                library.undo()
        if self.state() != before:
            raise Fault("An undo has not given the state before.")

    def check_resumed(self, card: Path, folder: Path, options: CardOptions) -> None:
        self.state()
        with Library(self.catalog) as library:
            report, second = library.cards.copy(card, folder, options), Path(str(options.second_copy))
            photos = library.photos(library.ids(library.scope(folder)))
            if not report.is_verified or [set(each.keywords) > {"job"} for each in photos] != [True] * PAIRS:
                raise Fault("An import could not be resumed.")
            if not all(
                Counter(_digests(each).values()) == Counter(_digests(card).values()) for each in (folder, second)
            ):
                raise Fault("The copies of a card differ from it.")
            library.forget(folder, discard_unsaved=True)
        for each in (card, folder, second):
            shutil.rmtree(each)
