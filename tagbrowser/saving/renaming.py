"""Chooses new names for items by a pattern. `moving` gives them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from tagbrowser.core import patterns
from tagbrowser.media import names
from tagbrowser.records import FileOperation, Photo


def stem_of(name: str) -> str:
    """Return the folded stem that a file's name reserves: IMG for IMG.jpg, IMG.xmp, IMG.jpg.xmp and IMG.jpg.json."""
    name = names.folded(name).replace(".supplemental-metadata.", ".")
    if names.extension(name) in (names.SIDECAR, names.TAKEOUT):
        name = names.stem(name)
        if names.extension(name) not in names.IMAGES | names.VIDEOS:
            return name
    return names.shared_stem(name) or name


class Stems:
    """Hands out the stems that are free in a folder, with a number if the wanted one is taken."""

    def __init__(self, folder: str) -> None:
        self.taken, self._last = set[str](), dict[str, int]()
        with suppress(OSError):
            self.taken.update(map(stem_of, os.listdir(folder)))

    def is_free(self, stem: str) -> bool:
        return stem_of(f"{stem}.jpg") not in self.taken

    def take(self, wanted: str) -> str:
        stem, key = wanted, names.folded(wanted)
        while not self.is_free(stem):
            self._last[key] = self._last.get(key, 1) + 1
            # A Pixel's name is grouped by its start, so a number at its end would not set it apart.
            is_whole = names.shared_stem(f"{wanted}.jpg") == wanted
            stem = f"{wanted}-{self._last[key]}" if is_whole else f"{self._last[key]}-{wanted}"
        self.taken.add(stem_of(f"{stem}.jpg"))
        return stem


def by_pattern(photos: Sequence[Photo], pattern: str) -> list[FileOperation]:
    """List the operations that rename photos, which are in the order taken. Each keeps its folder and extension."""
    patterns.check(pattern, patterns.IN_NAMES)
    by_folder = defaultdict(list)
    for number, photo in enumerate(photos, 1):
        folder, name = os.path.split(photo.path)
        by_folder[folder].append((photo, name, patterns.file_stem(pattern, names.stem(name), photo.facts, number)))
    found = []
    for folder, wishes in by_folder.items():
        stems, changing = Stems(folder), [wish for wish in wishes if wish[2] != names.stem(wish[1])]
        leaving = {os.path.basename(path) for photo, _, _ in changing for path in photo.files}
        staying = {stem_of(name) for name in _images(folder) if name not in leaving}
        stems.taken -= set(map(stem_of, leaving)) - staying
        chosen: dict[tuple[str, str], str] = {}  # namesakes, such as IMG.jpg and IMG.tif, stay namesakes
        for photo, name, wanted in changing:
            stem = chosen[key] if (key := (stem_of(name), wanted)) in chosen else stems.take(wanted)
            chosen[key] = stem
            new = os.path.join(folder, stem + name[len(names.stem(name)) :])
            found.append(FileOperation("move", photo.id, photo.path, new))
    return found


def _images(folder: str) -> list[str]:
    with suppress(OSError):
        return [name for name in os.listdir(folder) if names.extension(name) in names.IMAGES | names.VIDEOS]
    return []
