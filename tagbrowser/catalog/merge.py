"""The three-way merge: what changed in a photo's files since they were last read."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tagbrowser.keywords import leaf, levels
from tagbrowser.records import Reading, Source

# Each file's keywords, by the ending of its name (".jpg", ".jpg.xmp"), which a rename leaves alone.
# Its flat fields are under that ending followed by " subject" and " iptc".
Remembered = Mapping[str, list[str] | None]


@dataclass(frozen=True)
class Merge:
    added: set[str]
    removed: set[str]
    on_disk: set[str]
    remembered: Remembered


def ending(reading: Reading, source: Source) -> str:
    stem = os.path.splitext(os.path.basename(reading.path))[0]
    return source.name[len(stem) :].lower()


def _changes(source: Source, old: set[str], old_subject: set[str], old_iptc: set[str]) -> tuple[set[str], set[str]]:
    """What one file gained and lost: as a whole, and in a flat field that its other fields overrule."""
    new, subject = set(source.keywords or ()), set(source.subject)
    iptc = old_iptc if source.iptc is None else set(source.iptc)  # dropping the whole record is no edit of keywords
    said = {level for keyword in new for level in levels(keyword)}
    # IPTC cuts long words short.
    unsaid = {word for word in iptc - old_iptc if len(word.encode()) < 60 or not any(s.startswith(word) for s in said)}
    gained = (new - old) | (((subject - old_subject) | unsaid) - said)
    taken_out = (old_subject - subject) | (old_iptc - iptc)
    # Rewriting IPTC without its digest makes it overrule XMP, though nobody has taken a word out.
    overruled = {keyword for keyword in old - new if leaf(keyword) in subject - said - taken_out}
    return gained, (old - new - overruled) | {keyword for keyword in old & new if leaf(keyword) in taken_out}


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
    same_images = all(ending(reading, source) in remembered for source in reading.sources if not source.is_sidecar)
    now: dict[str, list[str] | None] = {}
    for source in reading.sources:
        name = ending(reading, source)
        keys = (name, f"{name} subject", f"{name} iptc")
        if not source.readable:
            now |= {key: remembered[key] for key in keys if key in remembered}
            continue
        now[name] = None if source.keywords is None else list(source.keywords)
        now |= {key: list(words) for key, words in zip(keys[1:], (source.subject, source.iptc), strict=True) if words}
        new, old = set(source.keywords or ()), remembered.get(name)
        if no_news(source):
            continue
        if old is not None or (name in remembered and not source.is_sidecar):
            gained, lost = _changes(source, *(set(remembered.get(key) or ()) for key in keys))
            added |= gained
            removed |= lost
        elif source.keywords is not None:
            # A file that speaks for the first time is measured against what the others amounted to.
            added |= (new & on_disk) - was_on_disk
            if source.is_sidecar and all_read and same_images:
                removed |= was_on_disk - on_disk
    removed -= added
    if not all_read:
        on_disk = (was_on_disk | added) - removed
    return Merge(added, removed, on_disk, now)
