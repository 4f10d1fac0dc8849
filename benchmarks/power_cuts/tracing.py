"""Runs a command under strace, and turns its system calls into changes to the model of a disk."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.power_cuts import disk
from benchmarks.power_cuts.disk import Change, Disk, Flush, Name, Naming, Node, Resizing, Stamping, Writing

# A change that is made by any other call shows when the replay is compared with the real folder.
_CALLS = (
    "openat,write,pwrite64,ftruncate,fsync,fdatasync,?rename,?renameat,renameat2,?unlink,unlinkat,?mkdir,mkdirat,"
    "?rmdir,?chmod,fchmod,fchmodat,utimensat"
)
# Only calls that succeed, each whole on a line, with the paths of descriptors, and every string in full in hexadecimal.
_STRACE = ("strace", "--seccomp-bpf", "-fqqzy", "-xx", "-s", "16777216", "-e", "signal=none", "-e", f"trace={_CALLS}")
_LINE = re.compile(r"\d+ +(\w+)\((.*)\) += (\d+)(<.*>)?")
_TIME = re.compile(r"tv_sec=(\d+), tv_nsec=(\d+)")


@dataclass(frozen=True)
class Confirmation:
    """The command has told its user that something is done."""


Event = Change | Flush | Confirmation


def obstacle() -> str | None:
    """Say why nothing can be traced here, if that is so."""
    if not shutil.which("strace"):
        return "strace is not installed"
    tried = subprocess.run([*_STRACE, "-o", os.devnull, "true"], capture_output=True, text=True, check=False)
    return f"strace cannot trace here: {tried.stderr.strip()}" if tried.returncode else None


def record(command: Sequence[str], top: Path, confirmations: Path) -> tuple[Disk, list[Event]]:
    """Return the folder `top` as it was, and what the command did to it. It confirms by one write to the other path."""
    start = disk.read(top)
    with tempfile.NamedTemporaryFile("r") as log:
        subprocess.run([*_STRACE, "-o", log.name, *command], check=True, cwd=Path(__file__).parents[2], umask=0o022)
        events = list(_Follower(start, top, confirmations).events(log))
    replayed = start.after([each for each in events if isinstance(each, Change)]).tree()
    real = disk.read(top).tree()
    found = [{(path, content and content[:2]) for path, content in tree.items()} for tree in (replayed, real)]
    if wrong := found[0] ^ found[1]:
        raise RuntimeError(f"The recording has missed a change to {min(path for path, _ in wrong)}.")
    return start, events


def _unquoted(argument: str) -> bytes:
    """Decode a string, or the path that follows a descriptor."""
    inner = argument[1:-1] if argument.startswith('"') else argument.partition("<")[2].partition(">")[0]
    return bytes.fromhex(inner.replace("\\x", ""))


def _paths(arguments: Sequence[str]) -> list[Path]:
    """List the paths among arguments. A string is relative to the descriptor before it."""
    found, follows_descriptor = list[Path](), False
    for argument in arguments:
        if argument.startswith('"'):
            found.append((found.pop() if follows_descriptor else Path()) / os.fsdecode(_unquoted(argument)))
        elif "<" in argument:
            found.append(Path(os.fsdecode(_unquoted(argument))))
        follows_descriptor = "<" in argument
    return found


def _stamping(node: Node, call: str, arguments: Sequence[str]) -> Stamping:
    if "chmod" in call:
        return Stamping(node, mode=int(arguments[-1], 8) & 0o777)
    times = [int(whole) * 10**9 + int(part) for whole, part in _TIME.findall(", ".join(arguments))]
    return Stamping(node, modified=times[-1] if times else None)


class _Follower:
    """Keeps the names and sizes that the command sees, to know which file each call means."""

    def __init__(self, start: Disk, top: Path, confirmations: Path) -> None:
        self._top, self._confirmations, self._names = top, confirmations, dict(start.names)
        self._sizes = {node: len(content.data) for node, content in start.contents.items()}

    def events(self, lines: Iterable[str]) -> Iterator[Event]:
        for match in filter(None, map(_LINE.match, lines)):
            call, arguments = match[1], match[2].split(", ")
            is_write = call in ("write", "pwrite64")
            paths = _paths(arguments[:1] if is_write else arguments)
            if is_write and paths == [self._confirmations]:
                yield Confirmation()
            elif paths and all(path.is_relative_to(self._top) and disk.is_modelled(path) for path in paths):
                for event in self._meaning(call, arguments, paths, int(match[3])):
                    self._follow(event)
                    yield event

    def _follow(self, event: Event) -> None:
        if isinstance(event, Naming):
            if event.old:
                del self._names[event.old]
            if event.new:
                self._names[event.new] = event.node
        elif isinstance(event, Writing):
            self._sizes[event.node] = max(self._sizes.get(event.node, 0), event.offset + len(event.data))
        elif isinstance(event, Resizing):
            self._sizes[event.node] = event.size

    def _name(self, path: Path) -> Name:
        return disk.TOP if path.parent == self._top else self._names[self._name(path.parent)], path.name

    def _meaning(self, call: str, arguments: Sequence[str], paths: Sequence[Path], result: int) -> Iterator[Event]:
        path = paths[0]
        node = disk.TOP if path == self._top else self._names.get(self._name(path))
        if node is None:
            if call.startswith("mkdir") or (call == "openat" and "O_CREAT" in arguments[2]):
                yield Naming(Node(path.relative_to(self._top), call != "openat"), None, self._name(path))
        elif call == "openat":
            if "O_TRUNC" in arguments[2]:
                yield Resizing(node, 0)
        elif call in ("write", "pwrite64"):  # only SQLite writes anywhere but at the end, and it says where
            offset = int(arguments[3]) if call == "pwrite64" else self._sizes.get(node, 0)
            yield Writing(node, offset, _unquoted(arguments[1])[:result])
        elif call == "ftruncate":
            yield Resizing(node, int(arguments[1]))
        elif call in ("fsync", "fdatasync"):
            yield Flush(node)
        elif call.startswith("rename"):
            yield Naming(node, self._name(path), self._name(paths[1]))
        elif call in ("unlink", "unlinkat", "rmdir"):
            yield Naming(node, self._name(path), None)
        elif not node.is_folder:
            yield _stamping(node, call, arguments)
