"""Decides which photo of this library each file of another catalogue is."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, reduce

from msgspec import structs

from tagbrowser.catalog.readings import StoredPhoto
from tagbrowser.core import moments
from tagbrowser.errors import MediaError
from tagbrowser.importing.contents import Contents, Item, Work, path_of
from tagbrowser.importing.locating import by_root
from tagbrowser.media import names, read
from tagbrowser.records import Omission

Pair = tuple[StoredPhoto, Item]
_ZONE_SECONDS = 26 * 3600  # a clock that was put right for a time zone is off by no more


def match(
    contents: Contents, places: Mapping[str, str | None], photos: Sequence[StoredPhoto], omissions: list[Omission]
) -> dict[int, Item]:
    """Return the other catalogue's file for each photo here that it has, and add the rest to `omissions`."""
    pairs, unmatched, at_path = list[Pair](), list[Item](), _Paths(photos)
    for root, items in by_root(contents.items).items():
        place = places.get(root)
        found = [(at_path.get(place, item) if place else None, item) for item in items]
        unmatched += [item for photo, item in found if photo is None]
        pairs += [(photo, item) for photo, item in found if photo]
    pairs, others = _without_other_photos(pairs)
    if contents.program == "tagbrowser":
        taken = {photo.id for photo, _ in pairs}
        pairs += _by_fingerprint([*unmatched, *others], (each for each in photos if each.id not in taken), omissions)
        matched = {path_of(item) for _, item in pairs}
        unmatched, others = ([item for item in some if path_of(item) not in matched] for some in (unmatched, others))
    omissions += [Omission("folder", root) for root in by_root(unmatched) if not places.get(root)]
    omissions += [Omission("file", path_of(item)) for item in unmatched if places.get(item.root)]
    omissions += [Omission("other_photo", path_of(item)) for item in others]
    halves = defaultdict(list)
    for photo, item in pairs:
        halves[photo.id].append(item)
    return {id_: reduce(_joined, sorted(some, key=_precedence)) for id_, some in halves.items()}


def _precedence(item: Item) -> tuple[bool, bool]:
    return names.is_video(item.name), not names.is_raw(item.name)


class _Paths:
    """The photos by the paths of their files, which another system may spell in another case or form of accents."""

    def __init__(self, photos: Iterable[StoredPhoto]) -> None:
        self._exact = {(photo.folder, name): photo for photo in photos for name in photo.files}
        self._folder = cache(lambda place, folder: os.path.normpath(os.path.join(place, folder)))
        self._folded = cache(lambda: {tuple(map(names.folded, key)): photo for key, photo in self._exact.items()})

    def get(self, place: str, item: Item) -> StoredPhoto | None:
        key = self._folder(place, item.folder), item.name
        return self._exact.get(key) or self._folded().get(tuple(map(names.folded, key)))


def _is_same_shot(photo: StoredPhoto, item: Item) -> bool | None:
    """Tell by the picture or by the camera's time whether a file is still the same photo. None if nothing tells."""
    offsets = [abs(moments.seconds(moments.start(time)) - photo.shot) for time in item.times if photo.shot is not None]
    if item.fingerprint:
        return item.fingerprint == photo.fingerprint or 0 in offsets or _is_turned(photo, item)
    return min(offsets) <= _ZONE_SECONDS if offsets else None


def _is_turned(photo: StoredPhoto, item: Item) -> bool:
    """Tell whether the item is this picture with a turn that was never saved, which gives it another fingerprint."""
    with suppress(MediaError):
        return bool(item.orientation) and item.fingerprint in read.fingerprints(photo.path)
    return False


def _without_other_photos(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Item]]:
    """Set aside the files whose name another photo has taken. If most times differ, the files' clocks were set."""
    verdicts = [_is_same_shot(*pair) for pair in pairs]
    balance = defaultdict[str, int](int)
    for (_, item), verdict in zip(pairs, verdicts, strict=True):
        balance[item.root] += 0 if verdict is None or item.fingerprint else 1 if verdict else -1
    is_other = [
        is_same is False and balance[item.root] >= 0 for (_, item), is_same in zip(pairs, verdicts, strict=True)
    ]
    judged = list(zip(pairs, is_other, strict=True))
    return [pair for pair, other in judged if not other], [item for (_, item), other in judged if other]


def _by_fingerprint(items: Iterable[Item], photos: Iterable[StoredPhoto], omissions: list[Omission]) -> list[Pair]:
    """Pair the same pictures one to one. Of several copies, those whose paths end alike for longest go together.

    A rejection is often meant for one copy only, so it needs the same name in a folder of the same name.
    """
    theirs, ours, pairs = defaultdict(list), defaultdict(list), list[Pair]()
    for item in sorted(items, key=lambda each: each.work.values.get("flag") == "reject"):
        theirs[item.fingerprint].append((path_of(item).split("/")[::-1], item))
    for photo in photos:
        if photo.fingerprint and photo.fingerprint in theirs:
            ours[photo.fingerprint].append((photo.path.split(os.sep)[::-1], photo))
    for fingerprint, free in ours.items():
        left = theirs[fingerprint]
        for depth in range(max(len(levels) for levels, _ in left), -1, -1):
            waiting, rest = defaultdict(list), []
            for entry in reversed(free):
                waiting[tuple(entry[0][:depth])].append(entry)
            for levels, item in left:
                if not (candidates := waiting[tuple(levels[:depth])]):
                    rest.append((levels, item))
                elif depth < 2 and item.work.values.get("flag") == "reject":
                    omissions.append(Omission("rejection", path_of(item)))
                    pairs.append((candidates.pop()[1], _with_values(item, _unrejected(item.work.values))))
                else:
                    pairs.append((candidates.pop()[1], item))
            left, free = rest, [entry for some in waiting.values() for entry in reversed(some)]
    return pairs


def _unrejected(values: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if (name, value) != ("flag", "reject")}


def _with_values(item: Item, values: dict[str, str]) -> Item:
    return structs.replace(item, work=structs.replace(item.work, values=values))


def _joined(raw: Item, other: Item) -> Item:
    """Make one of the halves of a pair, which were two photos there. It is rejected only if both were."""
    one, two = raw.work, other.work
    values = _unrejected(two.values) | _unrejected(one.values)
    values |= {"flag": "reject"} if one.values.get("flag") == two.values.get("flag") == "reject" else {}
    values |= {"rating": most} if (most := max(each.values.get("rating", "") for each in (one, two))) else {}
    timed = other if other.is_time_corrected and not raw.is_time_corrected else raw
    values |= {"taken": timed.work.values["taken"]} if "taken" in timed.work.values else {}
    collections = list(dict.fromkeys([*one.collections, *two.collections]))
    boxed = other if two.faces else raw  # the JPEG is the picture that is shown here
    work = Work(two.keywords | one.keywords, values, collections, boxed.work.faces)
    return structs.replace(boxed, work=work, is_time_corrected=timed.is_time_corrected)
