"""The three-way merge of keywords, which applies whatever changed in a photo's files since they were last read.

Afterwards each keyword in the files is one that the photo has, one that somebody removed, or one that is shown as
overruled. A save takes only the second kind out of a file.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from tagbrowser.catalog.baselines import Baseline, FileBaseline
from tagbrowser.catalog.marks import Marks, OnDisk, State, held
from tagbrowser.core import keywords, precedence
from tagbrowser.records import Reading, Source

_LEGACY = frozenset({"iptc", "windows"})  # the keyword fields outside XMP
FLAT = _LEGACY | {"subject"}  # the keyword fields that have no hierarchy
_MAY_BE_CUT = 60  # bytes; IPTC holds 64


@dataclass(frozen=True)
class KeywordState:
    marks: Marks
    on_disk: Mapping[str, OnDisk]
    dropped: frozenset[str]  # removed, here or elsewhere, and still in some field of some file


def _entries(lists: Mapping[str, Iterable[str]]) -> set[str]:
    return {entry for each in lists.values() for entry in each}


def _emptied(old: FileBaseline, source: Source) -> list[str]:
    """Name the fields that were deleted with their last keyword, as opposed to a hierarchy that a program drops."""
    vanished = [name for name in old.lists if name not in source.lists and old.is_edited_in(source, name)]
    return vanished if source.lists.keys() <= _LEGACY else [name for name in vanished if name in FLAT]


def _edits(old: FileBaseline, source: Source, has_new_pixels: bool) -> tuple[set[str], set[str]]:
    """Return the keywords that one file gained and lost. A field missing from a re-exported picture is no loss."""
    before, now = set(old.keywords or ()), set(source.keywords or ())
    known = before | _entries(old.lists)
    gained, lost, lost_words, confirmed = (set[str]() for _ in range(4))
    emptied = dict.fromkeys([] if has_new_pixels and not source.is_sidecar else _emptied(old, source), ())
    for name, entries in {**source.lists, **emptied}.items():
        was = set(old.lists.get(name, ()))
        gained |= set(entries) - (was if name in old.lists else known | keywords.implied(known))
        (lost_words if name in FLAT else lost).update(was - set(entries))
        # A program that rewrote a hierarchy and left a path in it did not mean to remove that path.
        confirmed |= set(entries) if name not in FLAT and was != set(entries) and old.stated is not None else set()
    gained -= keywords.implied(now | gained) - source.listed
    may_be_cut = {word for word in gained if len(word.encode()) >= _MAY_BE_CUT}
    gained -= {word for word in may_be_cut if any(other != word and other.startswith(word) for other in known - now)}
    lost |= {keyword for keyword in before - confirmed if keyword in lost_words or keywords.leaf(keyword) in lost_words}
    return gained, lost | ((before - now) & keywords.implied(gained))


def _as_written_back(keyword: str) -> list[set[str]]:
    """List the ways in which programs garble a keyword: digiKam makes AC\\DC of AC/DC, darktable cuts at commas."""
    pieces = [piece for piece in map(keywords.clean, keyword.split(",")) if piece]
    forms = ({keyword.replace("/", "\\")}, set(pieces[:1]), set(pieces))
    return [form for form in forms if form and keyword not in form]


def _only_withheld(source: Source, reading: Reading) -> set[str]:
    """Return an image's keywords that its sidecar keeps out of the flat fields, which digiKam copies into it."""
    sidecars = (each for each in reading.sources if source.name in each.describes)
    lists = ((each.keywords or (), each.lists.get("subject", ())) for each in sidecars)
    return {k for paths, flat in lists for k in paths if keywords.leaf(k) not in flat} & set(source.keywords or ())


def _outside_changes(
    baseline: Baseline, reading: Reading, is_ours: Callable[[Source], bool], has_new_pixels: bool
) -> tuple[set[str], set[str], bool]:
    """Return the keywords that other programs added and removed, and whether a sidecar newly has keywords."""
    gained, lost, has_new_sidecar = set[str](), set[str](), False
    for source in reading.sources:
        if source.readable and not is_ours(source):
            old = baseline.get(source.ending)
            if old and (old.keywords is not None or not source.is_sidecar):
                more, fewer = _edits(old, source, has_new_pixels)
                gained, lost = gained | more, lost | (fewer - _only_withheld(source, reading))
            else:
                has_new_sidecar |= source.is_sidecar and source.keywords is not None
    return gained, lost - gained, has_new_sidecar


def _echoes(before: KeywordState, baseline: Baseline, reading: Reading) -> set[str]:
    """Return the removed keywords that a program may merely have copied from one field or file to another."""
    counted, echoes = _with(before.on_disk, OnDisk.COUNTED), set[str]()
    for now, old in ((each, baseline[each.ending]) for each in reading.sources if each.ending in baseline):
        if now.is_sidecar and now.digest != old.digest:
            # digiKam copies a sidecar into its photo as it writes both, and an empty one takes the photo's IPTC.
            echoes |= (counted & set(old.keywords or ()) & set(now.keywords or ())) - set(held(before.marks))
            if old.keywords is not None and not old.keywords:
                echoes |= {*before.dropped, *keywords.implied(before.dropped)}
    return echoes | (counted & _with(before.marks, State.REJECTED))


def merge(
    before: KeywordState, baseline: Baseline, reading: Reading, is_ours: Callable[[Source], bool], has_new_pixels: bool
) -> KeywordState:
    """Merge a reading into a photo's keywords. A file that has vanished or cannot be parsed removes none.

    `is_ours` tells the files that tagbrowser has just written. `has_new_pixels` means that the picture itself has
    changed.
    """
    had, fresh = set(held(before.marks)), set(reading.keywords)
    rejected, overruled = (_with(before.marks, state) for state in (State.REJECTED, State.OVERRULED))
    counted = _with(before.on_disk, OnDisk.COUNTED)
    gained, lost, has_new_sidecar = _outside_changes(baseline, reading, is_ours, has_new_pixels)
    echoes = gained & _echoes(before, baseline, reading)
    gained -= echoes
    is_decided = any(source.is_sidecar and source.keywords is not None for source in reading.sources)
    is_known = all(s.readable for s in reading.sources if s.is_sidecar or not is_decided) or not (baseline or counted)

    in_files = {entry for source in reading.sources for entry in _entries(source.lists)}
    left_out = (had & counted & in_files) - fresh if has_new_sidecar and is_known else set()
    # darktable may keep the whole keyword from one field, and cut it from another.
    suspects = had if any(map(precedence.is_darktables, reading.sources)) else had & (lost | left_out)
    garbled = {k: form for k in suspects for form in _as_written_back(k) if form <= fresh - had}
    fragments = set().union(*garbled.values())
    has = ((had | gained) - fragments - lost - left_out) | garbled.keys()

    reverted = {e for s in reading.sources if is_ours(s) for e in _entries(s.lists)}
    removed = ((lost | set(before.on_disk)) - has - left_out | fragments | reverted | echoes) - overruled - has
    dropped = ((removed | keywords.implied(removed) | before.dropped) - has - overruled) & in_files
    if not is_known:
        counted = (counted | gained) - lost
        return _state(before, has, overruled - has, counted, in_files | set(before.on_disk), dropped | before.dropped)

    dropped |= (rejected & in_files) - fresh - has
    listed = {keyword for source in reading.sources for keyword in source.listed}
    unseen = set(keywords.collapse(fresh | in_files, listed | fresh)) - has - dropped
    has |= (unseen & fresh) - (keywords.implied(has) - listed)
    implied = keywords.implied(has)
    return _state(before, has, unseen - fresh - implied, fresh, in_files, dropped - (implied - listed))


def _with(states: Mapping[str, int], state: int) -> set[str]:
    return {keyword for keyword, its in states.items() if its == state}


def _state(
    before: KeywordState, has: set[str], overruled: set[str], counted: set[str], in_files: set[str], dropped: set[str]
) -> KeywordState:
    """Build the new state from the keywords that the photo `has`, and those that a new reader would count."""
    marks = {k: state for k, state in before.marks.items() if (k in has if state > 0 else state == State.REJECTED)}
    marks |= {keyword: State.FILE for keyword in has if marks.get(keyword, State.NONE) <= 0}
    marks |= dict.fromkeys(overruled, State.OVERRULED)
    # One that the owner has since taken or dropped keeps its flag, and so keeps the photo unsaved.
    answered = {word for word in _with(before.on_disk, OnDisk.OVERRULED) if word in in_files and word in marks}
    on_disk = dict.fromkeys(overruled | answered, OnDisk.OVERRULED) | dict.fromkeys(counted, OnDisk.COUNTED)
    return KeywordState(marks, on_disk, frozenset(dropped))
