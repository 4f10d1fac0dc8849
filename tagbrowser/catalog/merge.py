"""The three-way merge: what changed in a photo's files since they were last read."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tagbrowser.records import Reading, Source

# Each file's keywords, by the ending of its name (".jpg", ".jpg.xmp"), which a rename leaves alone.
Remembered = Mapping[str, list[str] | None]


@dataclass(frozen=True)
class Merge:
    added: set[str]
    removed: set[str]
    on_disk: set[str]
    remembered: Remembered


def _ending(reading: Reading, source: Source) -> str:
    stem = os.path.splitext(os.path.basename(reading.path))[0]
    return source.name[len(stem) :].lower()


def merge(remembered: Remembered, was_on_disk: set[str], reading: Reading, no_news: Callable[[Source], bool]) -> Merge:
    """Compare each file with what it held. `no_news` names those whose change is nobody's decision, such as ours.

    A file that has vanished or cannot be parsed takes no keyword with it.
    """
    # At first everything is news, including what was salvaged from a file whose XMP is broken.
    added = set() if remembered or was_on_disk else set(reading.keywords)
    removed: set[str] = set()
    on_disk = set(reading.keywords)
    sidecars_decide = any(source.is_sidecar and source.keywords is not None for source in reading.sources)
    all_read = all(source.readable for source in reading.sources if source.is_sidecar or not sidecars_decide)
    # The sidecar of a RAW that has just joined its JPEG knew nothing of the JPEG's keywords.
    same_images = all(_ending(reading, source) in remembered for source in reading.sources if not source.is_sidecar)
    now: dict[str, list[str] | None] = {}
    for source in reading.sources:
        ending = _ending(reading, source)
        if not source.readable:
            if ending in remembered:
                now[ending] = remembered[ending]
            continue
        now[ending] = None if source.keywords is None else list(source.keywords)
        new, old = set(source.keywords or ()), remembered.get(ending)
        if no_news(source):
            continue
        if old is not None or (ending in remembered and not source.is_sidecar):
            added |= new - set(old or ())
            removed |= set(old or ()) - new
        elif source.keywords is not None:
            # A file that speaks for the first time is measured against what the others amounted to.
            added |= (new & on_disk) - was_on_disk
            if source.is_sidecar and all_read and same_images:
                removed |= was_on_disk - on_disk
    removed -= added
    if not all_read:
        on_disk = (was_on_disk | added) - removed
    return Merge(added, removed, on_disk, now)
