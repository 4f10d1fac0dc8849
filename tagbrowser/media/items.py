"""Which files make up an item. Saving, reverting, delivering and moving all ask `files_of`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tagbrowser.errors import MediaError
from tagbrowser.media import names
from tagbrowser.media.live import LivePairs
from tagbrowser.media.read import read_group
from tagbrowser.media.scan import FileGroup, list_folder, stem_groups
from tagbrowser.records import Reading, Source

Role = Literal[
    "main",  # the file that is decoded
    "partner",  # another file of the same shot: a JPEG's RAW, or a Live Photo's movie
    "sidecar",  # IMG.jpg.xmp
    "stem_sidecar",  # IMG.xmp
    "takeout",  # Google Takeout's JSON
    "stray",  # a sidecar that has the item's name, but describes another photo
]
IMAGES: tuple[Role, ...] = ("main", "partner")
SIDECARS: tuple[Role, ...] = ("sidecar", "stem_sidecar")
_GONE = "The file is no longer there."


@dataclass(frozen=True)
class ItemFile:
    path: str
    role: Role
    source: Source  # the metadata in it
    shared_with: tuple[str, ...]  # the paths of other items' images, which its name fits as well


def files_of(reading: Reading, *roles: Role) -> list[ItemFile]:
    """List an item's files, the main one first. With `roles`, list only the files that have one of them."""
    folder, files = os.path.dirname(reading.path), []
    for source in (*reading.sources, *reading.disowned):
        role = _role(reading, source)
        others = tuple(os.path.join(folder, name) for name in reading.neighbours if _fits(source.name, role, name))
        files.append(ItemFile(os.path.join(folder, source.name), role, source, others))
    return [file for file in files if file.role in roles or not roles]


def renamed(files: Sequence[ItemFile], main: str, given: Mapping[str, str]) -> dict[str, str]:
    """Map the names of an item's files to those that keep them together when the main one is called `main`.

    Names that are `given` are used as they are. Raises MediaError if two files would get one name.
    """
    if main == files[0].source.name:
        return {file.source.name: file.source.name for file in files}
    old_images = (file.source.name for file in files if file.role in IMAGES)
    images = {old: given.get(old) or names.stem(main) + old[len(names.stem(old)) :] for old in old_images}
    found = images | {
        name: given.get(name) or _companion(name, images) for file in files if (name := file.source.name) not in images
    }
    if len(set(map(names.folded, found.values()))) < len(found):
        raise MediaError("Two of its files would get the same name.")
    return found


def _companion(name: str, images: Mapping[str, str]) -> str:
    folded = names.folded(name)
    if names.extension(name) == names.TAKEOUT:
        forms = ((names.takeout_names(names.folded(old)), new) for old, new in images.items())
        # There are three forms for each stem that it may be named after.
        return next((names.takeout_names(new)[old.index(folded) % 3] for old, new in forms if folded in old), name)
    starts = {names.folded(names.stem(old)): names.stem(new) for old, new in images.items()}
    starts |= {names.folded(old): new for old, new in images.items()}
    return starts.get(names.stem(folded), names.stem(next(iter(images.values())))) + name[len(names.stem(name)) :]


def _role(reading: Reading, source: Source) -> Role:
    if source.role == "image":
        return "main" if source.name == os.path.basename(reading.path) else "partner"
    if source.role == "takeout":
        return "takeout"
    if source in reading.disowned:
        return "stray"
    return "sidecar" if names.folded(names.stem(source.name)) in map(names.folded, source.describes) else "stem_sidecar"


def _fits(companion: str, role: Role, image: str) -> bool:
    companion, image = names.folded(companion), names.folded(image)
    if role == "takeout":
        return companion in names.takeout_names(image)
    return role == "stem_sidecar" and names.stem(companion) == names.stem(image)


class FolderItems:
    """Finds items by the name of an image, in one listing of their folder."""

    def __init__(self, folder: str) -> None:
        self.listing = list_folder(folder)
        groups = stem_groups(self.listing)
        self._by_stem = {name: group for group in groups for name in group.images}
        self._live = LivePairs(self.listing, groups)
        self.out_of_reach = {os.path.basename(problem.path): problem.reason for problem in self.listing.problems}

    def __contains__(self, name: str) -> bool:
        return name in self._by_stem

    def group(self, name: str) -> FileGroup:
        """Return the group that holds an image, or raise MediaError with the reason why there is none."""
        if name not in self:
            absent = _GONE if self.listing.readable else "Its folder is offline or cannot be read."
            raise MediaError(self.out_of_reach.get(name, absent))
        return self._live.complete(self._by_stem[name])


def read_item(group: FileGroup, name: str) -> Reading:
    """Read the files of the item that has an image of this name."""
    for reading in read_group(group):
        if os.path.join(group.folder, name) in reading.files:
            return reading
    raise MediaError(_GONE)
