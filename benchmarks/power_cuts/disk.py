"""A disk that promises no more than POSIX does.

A file's bytes, mode and time are safe once that file is flushed, and a name once its folder is. Of the rest, a power
cut keeps any part, in any order. But a rename is atomic, and changes to one name keep their order.
"""

import os
import random
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

SECTOR = 512


@dataclass(frozen=True, eq=False)
class Node:
    """A file or a folder, whatever it is called later."""

    first_path: Path  # relative to the disk's top
    is_folder: bool = False


Name = tuple[Node, str]  # a folder, and a name in it
TOP = Node(Path(), is_folder=True)


class Content(NamedTuple):
    data: bytes = b""
    mode: int = 0o644
    modified: int | None = None  # nanoseconds, if it was set and nothing was written since


@dataclass(frozen=True)
class Naming:
    """Creating (no `old`), removing (no `new`) or renaming."""

    node: Node
    old: Name | None
    new: Name | None

    @property
    def names(self) -> set[Name]:
        return {name for name in (self.old, self.new) if name}


@dataclass(frozen=True)
class Writing:
    node: Node
    offset: int
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Resizing:
    node: Node
    size: int


@dataclass(frozen=True)
class Stamping:
    node: Node
    mode: int | None = None
    modified: int | None = None


@dataclass(frozen=True)
class Flush:
    node: Node


Change = Naming | Writing | Resizing | Stamping
Tree = Mapping[Path, Content | None]  # by relative path, each folder (None) before what is in it


@dataclass(frozen=True)
class Disk:
    names: Mapping[Name, Node]
    contents: Mapping[Node, Content]

    def after(self, changes: Sequence[Change]) -> "Disk":
        names, contents, buffers = dict(self.names), dict(self.contents), dict[Node, bytearray]()
        for change in changes:
            if isinstance(change, Naming):
                if change.old:
                    del names[change.old]
                if change.new:
                    names[change.new] = change.node
                continue
            was = contents.get(change.node, Content())
            if isinstance(change, Stamping):
                contents[change.node] = Content(was.data, change.mode or was.mode, change.modified or was.modified)
                continue
            if change.node not in buffers:
                buffers[change.node] = bytearray(was.data)
            _change_bytes(buffers[change.node], change)
            contents[change.node] = was._replace(modified=None)
        return Disk(names, contents | {node: contents[node]._replace(data=bytes(new)) for node, new in buffers.items()})

    def tree(self, folder: Node = TOP, path: Path = Path()) -> Tree:
        found: dict[Path, Content | None] = {}
        for name in sorted(name for parent, name in self.names if parent is folder):
            if (node := self.names[folder, name]).is_folder:
                found |= {path / name: None, **self.tree(node, path / name)}
            else:
                found[path / name] = self.contents.get(node, Content())
        return found


def _change_bytes(data: bytearray, change: Writing | Resizing) -> None:
    start = change.offset if isinstance(change, Writing) else change.size
    data += bytes(max(start - len(data), 0))
    if isinstance(change, Writing):
        data[start : start + len(change.data)] = change.data
    else:
        del data[start:]


def split(pending: Sequence[Change], is_kept: Callable[[Change], bool]) -> tuple[list[Change], list[Change]]:
    """Return the chosen changes, with the earlier ones that they cannot do without; and the others."""
    kept, others, names, removed = list[Change](), list[Change](), set[Name](), set[Node]()
    for change in reversed(pending):
        own = change.names if isinstance(change, Naming) else set()
        if is_kept(change) or any(name in names or name[0] in removed for name in own):
            kept.append(change)
            names |= own
            if isinstance(change, Naming) and not change.new:
                removed.add(change.node)
        else:
            others.append(change)
    return kept[::-1], others[::-1]


def is_flushed(flush: Flush, change: Change) -> bool:
    if isinstance(change, Naming):
        return any(folder is flush.node for folder, _ in change.names)
    return change.node is flush.node


def survivors(pending: Sequence[Change], rng: random.Random, mixtures: int) -> Iterator[tuple[str, list[Change]]]:
    """Yield ways in which a power cut may treat unflushed changes: a description, and the changes that it keeps."""

    def keeping(is_kept: Callable[[Change], bool]) -> list[Change]:
        return split(pending, is_kept)[0]

    def part(change: Change) -> str:
        return change.node.first_path.parts[0]

    yield "all lost", []
    yield "all kept", list(pending)
    yield "names kept, data lost", keeping(lambda each: isinstance(each, Naming))
    yield "data kept, names lost", keeping(lambda each: not isinstance(each, Naming))
    for one in sorted({part(each) for each in pending}):
        yield f"only {one} kept", keeping(lambda each: part(each) == one)  # noqa: B023
        yield f"only {one} lost", keeping(lambda each: part(each) != one)  # noqa: B023
    for naming in (each for each in pending if isinstance(each, Naming) and each.old and each.new):
        yield "all kept but one rename", keeping(lambda each: each is not naming)  # noqa: B023
    for _ in range(mixtures):
        yield "kept up to some moment", list(pending[: rng.randint(0, len(pending))])
        lucky = {node for node in dict.fromkeys(each.node for each in pending) if rng.random() < 0.5}
        yield "some files kept", keeping(lambda each: each.node in lucky)  # noqa: B023
        share = rng.choice([0.5, 0.9])
        some = keeping(lambda _: rng.random() < share)  # noqa: B023
        yield "some changes kept, some torn", [_torn(each, rng) for each in some]


def _torn(change: Change, rng: random.Random) -> Change:
    """Now and then, keep a write only up to the end of some sector."""
    if not isinstance(change, Writing) or rng.random() > 0.1:
        return change
    end = (change.offset + rng.randint(0, len(change.data))) // SECTOR * SECTOR
    return replace(change, data=change.data[: max(end - change.offset, 0)])


def is_modelled(path: Path) -> bool:
    """Leave out locks, and SQLite's shared memory, which it writes without system calls and empties at each start."""
    return not path.name.endswith(("-shm", ".lock"))


def read(top: Path) -> Disk:
    """Take a real folder for a disk on which all is flushed."""
    nodes, names, contents = {top: TOP}, {}, {}
    for path in filter(is_modelled, sorted(top.rglob("*"))):
        names[nodes[path.parent], path.name] = nodes[path] = node = Node(path.relative_to(top), path.is_dir())
        if not node.is_folder:
            contents[node] = Content(path.read_bytes(), path.stat().st_mode & 0o777, path.stat().st_mtime_ns)
    return Disk(names, contents)


def lay_out(tree: Tree, top: Path) -> None:
    """Make a real folder hold exactly this. Folders that stay keep their inodes, by which a library knows its drive."""
    for path in sorted(top.rglob("*"), reverse=True):
        if not path.is_dir():
            path.unlink()
        elif path.relative_to(top) not in tree:
            shutil.rmtree(path)
    for relative, content in tree.items():
        if content is None:
            (top / relative).mkdir(exist_ok=True)
            continue
        (top / relative).write_bytes(content.data)
        (top / relative).chmod(content.mode)
        if content.modified:
            os.utime(top / relative, ns=(content.modified, content.modified))
