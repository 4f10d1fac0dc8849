"""Finds another catalogue's top folders on this computer, where they may have another path."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from tagbrowser.errors import InputError
from tagbrowser.importing import usual_places
from tagbrowser.importing.contents import Contents, Item, below, slashed
from tagbrowser.media import names

_SAMPLES = 30  # a folder is the right one if it has any of so many photos, from all over the catalogue's
_PARENTS_TRIED = 4  # of the catalogue's own file


def by_root(items: Iterable[Item]) -> dict[str, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[item.root].append(item)
    return dict(sorted(found.items()))


def split_at(contents: Contents, folders: Collection[str]) -> Contents:
    """Make a top folder of each of these that lies inside one, since it has moved on its own."""
    items = contents.items
    for top in sorted(folders, key=len):
        if outer := {root for root in contents.roots if below(top, root)}:
            rests = (
                below(posixpath.join(each.root, each.folder), top) if each.root in outer else None for each in items
            )
            pairs = zip(items, rests, strict=True)
            items = [each if rest is None else structs.replace(each, root=top, folder=rest) for each, rest in pairs]
            contents = replace(contents, roots={**contents.roots, top: None}, items=items)
    return contents


def checked(given: Mapping[str, str], roots: Collection[str]) -> dict[str, str]:
    """Normalise the owner's pairs of old and new folder, or raise `InputError`."""
    pairs = {slashed(old): os.path.abspath(os.path.expanduser(new)) for old, new in given.items()}
    for old, new in pairs.items():
        if all(below(root, old) is None and below(old, root) is None for root in roots):
            raise InputError(f"That catalogue has no folder {old}. It has {', '.join(sorted(roots)[:10]) or 'none'}.")
        if not os.path.isdir(new):
            raise InputError(f"There is no folder {new}.")
    return pairs


def locate(
    contents: Contents, catalog: Path, given: Mapping[str, str], remembered: Mapping[str, str], opened: Sequence[str]
) -> dict[str, str | None]:
    """Return where each top folder with photos is, or None. What the owner has `given` is never overruled."""
    found = {}
    for root, items in by_root(contents.items).items():
        samples = items[:: len(items) // _SAMPLES + 1]
        places = _moved(root, given)[:1] or _candidates(root, contents.roots.get(root), catalog, remembered, opened)
        found[root] = next((place for place in places if _holds_any(place, samples)), None)
    return found


def _moved(root: str, pairs: Mapping[str, str]) -> list[str]:
    rests = ((new, below(root, old)) for old, new in sorted(pairs.items(), key=lambda pair: -len(pair[0])))
    return [os.path.normpath(os.path.join(new, rest)) for new, rest in rests if rest is not None]


def _candidates(
    root: str, relative: str | None, catalog: Path, remembered: Mapping[str, str], opened: Sequence[str]
) -> Iterator[str]:
    """Yield places to look, the surest first. The last are endings of its path, under likely folders."""
    yield from _moved(root, remembered)
    if os.path.isabs(root):
        yield os.path.abspath(root)
    if relative is not None:
        yield os.path.normpath(catalog.parent / relative)
    parents = [*map(os.path.dirname, opened), *map(str, catalog.parents[:_PARENTS_TRIED]), *usual_places.drives()]
    levels = [level for level in root.split("/") if level and not level.endswith(":")]
    for start in range(max(len(levels), 1)):
        yield from (os.path.join(parent, *levels[start:]) for parent in dict.fromkeys([*parents, str(Path.home())]))
    yield from opened  # the owner may have renamed it, and opened it already


def _holds_any(folder: str, items: Iterable[Item]) -> bool:
    return os.path.isdir(folder) and any(_exists(folder, [*item.folder.split("/"), item.name]) for item in items)


def _exists(folder: str, levels: Iterable[str]) -> bool:
    """Tell whether a file is there, in any letter case and form of accents: macOS spells é as two characters."""
    with suppress(OSError, StopIteration, ValueError):
        for level in filter(None, levels):
            if not os.path.exists(os.path.join(folder, level)):
                level = next(each for each in os.listdir(folder) if names.folded(each) == names.folded(level))
            folder = os.path.join(folder, level)
        return True
    return False


def to_scan(place: str, items: Sequence[Item]) -> list[str]:
    """Return the folders to open: `place`, or only its subfolders with photos if it is a home folder or a drive."""
    is_wide = Path(place) == Path(Path(place).anchor) or Path.home().is_relative_to(place)
    if not is_wide or not all(item.folder for item in items):
        return [place]
    inner = by_root(
        structs.replace(i, root=i.folder.partition("/")[0], folder=i.folder.partition("/")[2]) for i in items
    )
    paths = {os.path.join(place, name): some for name, some in inner.items() if name != ".."}
    return [folder for path, some in paths.items() if os.path.isdir(path) for folder in to_scan(path, some)]
