"""Copies items from a card into hidden folders, and verifies each copy while the next file is being read."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from tagbrowser.core.files import make_folders
from tagbrowser.errors import MediaError
from tagbrowser.importing.cards.placing import Placed
from tagbrowser.media import atomic, copies

_VERIFIERS = 4  # they mostly wait for the disk


@dataclass(frozen=True)
class StagedFile:
    source: str
    copies: Sequence[str]  # one for each destination
    checksum: bytes
    checks: Sequence[Future[None]]


@dataclass(frozen=True)
class Staged:
    placed: Placed
    files: Sequence[StagedFile]

    @property
    def is_checked(self) -> bool:
        return all(check.done() for file in self.files for check in file.checks)

    def wait(self) -> None:
        """Raise MediaError unless all copies have been verified."""
        for check in (check for file in self.files for check in file.checks):
            check.result()


Stage = Callable[[Placed], Staged]  # raises MediaError


@contextmanager
def staging(destinations: Sequence[str], writer: str, on_block: Callable[[int], object]) -> Iterator[Stage]:
    """Yield a function that copies an item. What is not moved out by the end is removed, as is what a kill has left."""
    areas, numbers = [atomic.temporary_for(os.path.join(each, "card"), writer) for each in destinations], count()

    def clear() -> None:
        for area in areas:
            shutil.rmtree(area, ignore_errors=True)

    def copy(source: str, written: list[str]) -> StagedFile:
        name = str(next(numbers))
        written += (paths := [os.path.join(area, name) for area in areas])
        checksum = copies.write(source, paths, on_block)
        return StagedFile(source, paths, checksum, [pool.submit(copies.verify, path, checksum) for path in paths])

    def stage(placed: Placed) -> Staged:
        written: list[str] = []
        try:
            return Staged(placed, [copy(source, written) for source in placed.names])
        except MediaError:
            for path in filter(os.path.exists, written):  # on a full disk, the catalogue may need the room
                with atomic.explained(copies.Unwritable):
                    os.truncate(path, 0)
            raise

    clear()
    try:
        with atomic.explained(copies.Unwritable):
            for area in areas:
                make_folders(area)
        with ThreadPoolExecutor(_VERIFIERS, thread_name_prefix="verifying") as pool:
            yield stage
    finally:
        clear()
