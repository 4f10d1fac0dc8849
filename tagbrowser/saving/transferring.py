"""Carries out the transfer of one file, and settles a batch of them that a failure or a kill has interrupted."""

import filecmp
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tagbrowser.core.files import make_folders, sync_folders
from tagbrowser.media import atomic, copies, trash
from tagbrowser.records import Transfer, TransferKind

_OPPOSITES: dict[TransferKind, TransferKind] = {"rename": "rename", "trash": "untrash", "untrash": "trash"}
_COARSEST_CLOCK = 2  # seconds, on FAT


def perform(transfer: Transfer, on_block: Callable[[int], object] = int) -> None:
    """Transfer one file, or raise MediaError. No file is replaced."""
    if transfer.kind == "copy":
        _copy(transfer.before, transfer.after, on_block)
    else:
        moves = {"rename": atomic.rename_without_replacing, "trash": trash.put, "untrash": trash.take_out}
        moves[transfer.kind](transfer.before, transfer.after)


def _temporary(target: str) -> str:
    return atomic.temporary_for(target, "move")


def _copy(source: str, target: str, on_block: Callable[[int], object]) -> None:
    with atomic.explained():
        if os.path.islink(source):
            make_folders(os.path.dirname(target))
            return os.symlink(os.readlink(source), target)
        if os.path.isdir(source):
            return make_folders(target)
        make_folders(os.path.dirname(target))
        temporary = _temporary(target)
        copies.verify(temporary, copies.write(source, [temporary], on_block), like=source)
    return atomic.rename_without_replacing(temporary, target)


def discards(batch: Sequence[Transfer]) -> list[Transfer]:
    """List what has to follow a batch once its step is made: the sources of its copies go, folders last."""
    return [replace(each, kind="discard") for each in reversed(batch) if each.kind == "copy"]


def settle(batch: Sequence[Transfer]) -> None:
    """Take back a batch, going by what is on the disk. Discards are carried out instead, since their step is made."""
    if batch[0].kind == "discard":
        for each in batch:
            _remove_if(each.before, _is_as_copied, each.after)
    elif batch[0].kind == "copy":
        for each in reversed(batch):
            with suppress(OSError):
                os.remove(_temporary(each.after))
            _remove_if(each.after, lambda one, other: filecmp.cmp(one, other, shallow=False), each.before)
    else:
        _move_back(batch)


def _is_as_copied(source: str, copy: str) -> bool:
    one, other = os.stat(source), os.stat(copy)
    return one.st_size == other.st_size and abs(one.st_mtime - other.st_mtime) <= _COARSEST_CLOCK


def _remove_if(path: str, is_same: Callable[[str, str], bool], kept: str) -> None:
    """Remove a file of which `kept` is a second copy, or an empty folder. Anything else stays."""
    with suppress(OSError):
        if os.path.islink(path):
            if os.readlink(path) == os.readlink(kept):
                os.remove(path)
        elif os.path.isdir(path):
            os.rmdir(path)
        elif not os.path.samefile(path, kept) and is_same(path, kept):
            if os.name == "nt":  # which refuses to remove a read-only file
                os.chmod(path, 0o666)
            os.remove(path)


def _move_back(batch: Sequence[Transfer]) -> None:
    """Move the files back. If a new file has taken one's old name, move the rest forward to keep them together.

    A kill leaves the first few moved, but a power cut may leave any of them.
    """
    gone = (at for at, each in enumerate(batch, 1) if os.path.lexists(each.after) and not os.path.lexists(each.before))
    moved = [each for each in batch[: max(gone, default=0)] if os.path.lexists(each.after)]
    back = [Transfer(_OPPOSITES[each.kind], each.after, each.before) for each in reversed(moved)]
    forward = [each for each in batch if each not in moved]
    for transfer in forward if any(os.path.lexists(each.before) for each in moved) else back:
        if os.path.lexists(transfer.before):
            perform(transfer)
    for path, trashed in _with_trash(batch):
        trash.mend_record(path, trashed)


def _with_trash(transfers: Iterable[Transfer]) -> Iterator[tuple[str, str]]:
    """Yield each file that goes into the trash or out of it, as its own path and its path there."""
    for each in transfers:
        if each.kind in ("trash", "untrash"):
            yield (each.before, each.after) if each.kind == "trash" else (each.after, each.before)


def sync(done: Iterable[Transfer]) -> None:
    """Make transfers survive a power cut."""
    done = list(done)
    trash.sync_records(trashed for _, trashed in _with_trash(done))
    sync_folders(os.path.dirname(path) for each in done for path in (each.before, each.after))
