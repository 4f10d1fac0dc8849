"""Chooses the folder and the names of each item that comes from a card."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from tagbrowser.core import patterns
from tagbrowser.errors import InputError
from tagbrowser.importing.cards.contents import Found
from tagbrowser.media import disk, items, names, scan
from tagbrowser.saving.renaming import Stems, stem_of
from tagbrowser.settings import CardOptions


@dataclass(frozen=True, eq=False)
class Placed:
    item: Found
    folder: str  # relative to the destination
    names: Mapping[str, str]  # the new name of each of its files, by path on the card, the main one first

    @property
    def main(self) -> str:
        return self.names[self.item.reading.path]


def check(card: str, destination: str, options: CardOptions) -> None:
    """Raise InputError unless a card can be imported like this."""
    patterns.check(options.folders, [name for name in patterns.IN_NAMES if name != "n"])
    patterns.check(options.names, patterns.IN_NAMES)
    places = [os.path.realpath(each) for each in (destination, options.second_copy) if each]
    for place in places:
        if disk.is_inside(place, os.path.realpath(card)):
            raise InputError(f"{place} is on the card, which is never changed. Choose a folder elsewhere.")
        if os.path.lexists(place) and not disk.is_folder(place):
            raise InputError(f"{place} is not a folder.")
    if len(places) > 1 and (disk.is_inside(*places) or disk.is_inside(*places[::-1])):
        raise InputError("The second copy needs a folder apart from the first, best on another drive.")


def place(new: Sequence[Found], destination: str, options: CardOptions) -> list[Placed]:
    """Give each item names that no file has. `{n}` passes over the numbers that an earlier card has used."""
    stems_in, placed, number = cache(Stems), [], 0
    chosen: dict[tuple[str, ...], str] = {}  # namesakes on the card, such as IMG.jpg and IMG.mov, stay namesakes
    is_numbered = "n" in patterns.placeholders(options.names)
    for item in new:
        (home, name), facts = os.path.split(item.reading.path), item.facts
        levels = patterns.folder_names(options.folders, names.stem(name), facts)
        folder = os.path.join("", *(level if scan.is_scanned_folder(level) else f"{level}_" for level in levels))
        stems, number = stems_in(os.path.join(destination, folder)), number + 1
        wanted = patterns.file_stem(options.names, names.stem(name), facts, number)
        while is_numbered and not stems.is_free(wanted):
            if (later := patterns.file_stem(options.names, names.stem(name), facts, number + 1)) == wanted:
                break
            wanted, number = later, number + 1
        key = (home, stem_of(name), folder, wanted)
        chosen[key] = chosen.get(key) or stems.take(wanted)
        renamed = named(item, chosen[key])
        others = {stem_of(renamed[path]) for path in item.reading.files} - {stem_of(renamed[item.reading.path])}
        if others & stems.taken:  # a Live Photo's movie has a stem of its own, until the photo gets another
            renamed, others = named(item, stems.take(wanted)), set()
        stems.taken |= others
        placed.append(Placed(item, folder, renamed))
    return placed


def named(item: Found, stem: str) -> dict[str, str]:
    """Map the paths of an item's files to their names when the main one has this stem."""
    main = item.files[0].source.name
    renamed = items.renamed(item.files, stem + main[len(names.stem(main)) :], {})
    return {each.path: renamed[each.source.name] for each in item.files}
