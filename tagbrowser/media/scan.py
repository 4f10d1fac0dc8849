"""Finds photos and their companion files, without opening any."""

import hashlib
import os
import stat
import zlib
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from tagbrowser.media import names
from tagbrowser.media.files import IN_THE_CLOUD, is_placeholder, reason
from tagbrowser.progress import Job
from tagbrowser.records import Problem

Entry = tuple[str, int, int, int]  # name, size, and the times of modification and of any change, in nanoseconds

_WANTED = names.IMAGES | names.VIDEOS | {names.SIDECAR, names.TAKEOUT, names.TRACK}
_SYSTEM_FOLDERS = frozenset(
    {"@eadir", "@recycle", "@recently-snapshot", "@__thumb", "#recycle", "#snapshot", "$recycle.bin", "recycler"}
    | {"system volume information", "lost+found", "__macosx", "tagbrowser backups"}
)
_PREVIEW_FOLDERS = frozenset({"lrdata", "lrcat-data"})
_BUNDLES = frozenset({"photoslibrary", "photolibrary", "aplibrary", "migratedphotolibrary"})


@dataclass(frozen=True)
class Listing:
    """The contents of one directory. The files in `problems` are out of reach, but have not been deleted."""

    folder: str
    stamp: str  # changes with the names, sizes and times of the entries, and with the problems
    entries: tuple[Entry, ...] = ()  # images, videos, sidecars and tracks
    problems: tuple[Problem, ...] = ()
    readable: bool = True
    subfolders: tuple[str, ...] = ()
    linked_folders: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileGroup:
    """The names of the images and videos that share a stem, and of their sidecars and Takeout files."""

    folder: str
    images: tuple[str, ...]
    sidecars: tuple[str, ...]
    stamp: str
    takeout: tuple[str, ...] = ()
    neighbours: tuple[str, ...] = ()  # the images whose Takeout JSON is one of these, in any group


def walk(root: str, job: Job, is_left_out: Callable[[str], bool] = lambda folder: False) -> Iterator[Listing]:
    """List every directory under `root` once. Links come last, so that a folder is met in its real place first.

    A folder that `is_left_out` is skipped, with all below it.
    """
    real, linked = [root], deque[str]()
    # A link to a folder above the root is a loop too, and would pull in everything beside the root.
    seen = {_identity(str(parent)) for parent in PurePath(os.path.realpath(root)).parents}
    while real or linked:
        job.check()
        folder = real.pop() if real else linked.popleft()
        identity = _identity(folder)
        if folder != root and (identity in seen or is_left_out(folder)):
            continue
        seen.add(identity)
        listing = list_folder(folder)
        real += reversed(listing.subfolders)
        linked += listing.linked_folders
        yield listing


def list_folder(folder: str) -> Listing:
    if names.extension(os.path.basename(folder)) in _BUNDLES:
        problems = (_bundle(folder),)
        return Listing(folder, _stamp([], problems), problems=problems)
    found = _Found()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                try:
                    found.add(entry)
                except OSError as error:
                    found.problems.append(Problem(entry.path, reason(error)))
    except OSError as error:
        problem = Problem(folder, f"The folder cannot be listed. {reason(error)}")
        return Listing(folder, "", problems=(problem,), readable=False)
    found.entries.sort()
    problems_found = tuple(sorted(found.problems, key=lambda problem: problem.path))
    return Listing(
        folder,
        _stamp(found.entries, problems_found),
        tuple(found.entries),
        problems_found,
        subfolders=tuple(sorted(found.subfolders)),
        linked_folders=tuple(sorted(found.linked_folders)),
    )


def is_listed(name: str) -> bool:
    """Return whether a file of this name counts in a listing."""
    return name[:1] != "." and names.extension(name) in _WANTED


def is_scanned_folder(name: str) -> bool:
    """Return whether a scan enters a subfolder of this name. It skips hidden ones, and those of other programs."""
    is_foreign = name.lower() in _SYSTEM_FOLDERS or names.extension(name) in _PREVIEW_FOLDERS | _BUNDLES
    return not (name[0] == "." or is_foreign)


def stem_groups(listing: Listing) -> list[FileGroup]:
    """Group a listing's files by stem. A sidecar with no image is left out."""
    images: dict[str, list[Entry]] = {}
    loose, stem_of, json_files = [], {}, {}
    for entry in listing.entries:
        name = names.folded(entry[0])
        if (kind := names.extension(name)) == names.SIDECAR:
            loose.append((names.stem(name), entry))
        elif kind == names.TAKEOUT:
            json_files[name] = entry
        elif kind != names.TRACK:
            stem_of[name] = names.shared_stem(name)
            stem_of.setdefault(names.stem(name), stem_of[name])
            images.setdefault(stem_of[name], []).append(entry)
    sidecars: dict[str, list[Entry]] = {}
    for described, entry in loose:
        sidecars.setdefault(stem_of.get(described, described), []).append(entry)

    takeout, users = defaultdict[str, set[Entry]](set), defaultdict[Entry, list[str]](list)
    for stem, members in images.items() if json_files else ():
        for image, *_ in members:
            if found := [json_files[name] for name in names.takeout_names(names.folded(image)) if name in json_files]:
                takeout[stem].update(found)
                users[found[0]].append(image)  # an image reads only the most specific of its JSON files

    def group(stem: str) -> FileGroup:
        own = sorted(takeout.get(stem, ()))
        neighbours = tuple(image for record in own for image in users[record])
        return _group(listing.folder, images[stem], sidecars.get(stem, []), own, neighbours)

    return list(map(group, images))


def regroup(group: FileGroup) -> FileGroup:
    """Return a group as it is now, with any new sidecar under a usual name, without listing the folder."""
    images = [entry for name in group.images if (entry := _entry(group.folder, name))]
    sidecars = [entry for name in group.sidecars if (entry := _entry(group.folder, name))]
    usual = {base: None for image in group.images for base in (image, names.stem(image))}
    for name in (f"{base}.{ending}" for base in usual for ending in ("xmp", "XMP")):
        entry = _entry(group.folder, name)
        # Where case does not count, one file answers to several of these names.
        if entry and not any(names.folded(name) == names.folded(e[0]) and entry[1:] == e[1:] for e in sidecars):
            sidecars.append(entry)
    json_files = [entry for name in group.takeout if (entry := _entry(group.folder, name))]
    return _group(group.folder, sorted(images), sorted(sidecars), json_files, group.neighbours)


def merged(groups: Collection[FileGroup], entries: Mapping[str, Entry]) -> FileGroup:
    """Make one group of several in a folder whose entries are given by name."""
    images, sidecars, takeout = (
        sorted({entries[name] for group in groups for name in getattr(group, part)})
        for part in ("images", "sidecars", "takeout")
    )
    neighbours = tuple(sorted({name for group in groups for name in group.neighbours}))
    return _group(next(iter(groups)).folder, images, sidecars, takeout, neighbours)


def _group(
    folder: str, images: list[Entry], sidecars: list[Entry], takeout: list[Entry], neighbours: tuple[str, ...]
) -> FileGroup:
    image_names, sidecar_names, takeout_names = (tuple(e[0] for e in each) for each in (images, sidecars, takeout))
    return FileGroup(folder, image_names, sidecar_names, _stamp(images + sidecars + takeout), takeout_names, neighbours)


def _entry_of(name: str, status: os.stat_result) -> Entry:
    """Make an entry. Its change time shows edits by `exiftool -P`, but is ignored with hard links, which alter it."""
    return name, status.st_size, status.st_mtime_ns, status.st_ctime_ns if status.st_nlink <= 1 else 0


def _entry(folder: str, name: str) -> Entry | None:
    """Return one file's entry as `list_folder` would give it."""
    try:
        status = os.stat(os.path.join(folder, name))
    except OSError:
        in_the_cloud = os.path.lexists(os.path.join(folder, f".{name}.icloud"))
    else:
        in_the_cloud = is_placeholder(status)
        if stat.S_ISREG(status.st_mode) and not in_the_cloud:
            return _entry_of(name, status)
    return (name, -1, -1, -1) if in_the_cloud and names.extension(name) == names.SIDECAR else None


@dataclass
class _Found:
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    subfolders: list[str] = field(default_factory=list)
    linked_folders: list[str] = field(default_factory=list)

    def add(self, entry: os.DirEntry[str]) -> None:
        name = entry.name
        kind = names.extension(name)
        if name[0] == ".":
            if kind == "icloud":
                self._add_stub(entry)
        elif entry.is_dir():
            self._add_folder(entry, kind)
        elif entry.is_symlink() and not os.path.exists(entry.path):
            self.problems.append(Problem(entry.path, "The link leads nowhere."))
        elif kind in _WANTED:
            status = entry.stat()
            if not stat.S_ISREG(status.st_mode):
                self.problems.append(Problem(entry.path, "This is not a regular file."))
            elif not is_placeholder(status):
                self.entries.append(_entry_of(name, status))
            else:
                self._add_placeholder(entry.path)

    def _add_folder(self, entry: os.DirEntry[str], kind: str) -> None:
        if kind in _BUNDLES:
            self.problems.append(_bundle(entry.path))
        elif is_scanned_folder(entry.name):
            (self.linked_folders if entry.is_symlink() else self.subfolders).append(entry.path)

    def _add_stub(self, entry: os.DirEntry[str]) -> None:
        """Add the file that an iCloud Drive stub stands for: `.IMG.jpg.icloud` is in the place of `IMG.jpg`."""
        name = names.stem(entry.name[1:])
        if names.extension(name) in _WANTED:
            self._add_placeholder(entry.path.removesuffix(entry.name) + name)

    def _add_placeholder(self, path: str) -> None:
        if names.extension(path) != names.TAKEOUT:
            self.problems.append(Problem(path, IN_THE_CLOUD))
        if names.extension(path) == names.SIDECAR:
            # It stays with its photo, as unreadable: left out, its keywords would seem to have been removed.
            self.entries.append((os.path.basename(path), -1, -1, -1))


def _bundle(path: str) -> Problem:
    return Problem(path, "This library belongs to Apple Photos. Export the originals to a folder, and open that.")


def _identity(folder: str) -> tuple[int, int] | str:
    try:
        status = os.stat(folder)
    except OSError:
        return folder
    # Some network drives have no inode numbers.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)


def _stamp(entries: list[Entry], problems: Iterable[Problem] = ()) -> str:
    """Digest the names, sizes and times, and then the change times. Before format 6, only the first part was kept."""
    lines = [f"{name}/{size}/{time}" for name, size, time, _ in entries]
    lines += [f"{os.path.basename(problem.path)}/{problem.reason}" for problem in problems]
    visible = hashlib.blake2b("\0".join(lines).encode("utf-8", "surrogatepass"), digest_size=12).hexdigest()
    return f"{visible} {zlib.crc32(repr([entry[3] for entry in entries]).encode()):x}"
