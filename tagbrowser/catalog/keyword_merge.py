"""The three-way merge of keywords: whatever changed in any field of any file since it was last read is applied.

Every keyword in a photo's files is then one that the photo has, one that somebody removed, or one that is shown as
overruled. A save takes only the second kind out of a file.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass

from tagbrowser.catalog.marks import Marks, OnDisk, State, held
from tagbrowser.catalog.memory import Memory, Remembered
from tagbrowser.core import keywords, precedence
from tagbrowser.records import Reading, Source

_LEGACY = frozenset({"iptc", "windows"})
FLAT = _LEGACY | {"subject"}
_MAY_BE_CUT = 60  # bytes; IPTC holds 64


@dataclass(frozen=True)
class Standing:
    marks: Marks
    on_disk: Mapping[str, OnDisk]
    dropped: frozenset[str]  # removed, here or elsewhere, and still in some field of some file


def _entries(lists: Mapping[str, Iterable[str]]) -> set[str]:
    return {entry for each in lists.values() for entry in each}


def _emptied(old: Remembered, source: Source) -> list[str]:
    """The fields that were deleted with their last keyword. Programs also drop a hierarchy that they do not keep."""
    vanished = [name for name in old.lists if name not in source.lists and old.is_edited_in(source, name)]
    return vanished if source.lists.keys() <= _LEGACY else [name for name in vanished if name in FLAT]


def _edits(old: Remembered, source: Source, is_redrawn: bool) -> tuple[set[str], set[str]]:
    """What one file gained and lost. A picture that was exported anew loses nothing with a field."""
    before, now = set(old.keywords or ()), set(source.keywords or ())
    known = before | _entries(old.lists)
    gained, lost, lost_words, confirmed = (set[str]() for _ in range(4))
    emptied = dict.fromkeys([] if is_redrawn and not source.is_sidecar else _emptied(old, source), ())
    for name, entries in {**source.lists, **emptied}.items():
        was = set(old.lists.get(name, ()))
        gained |= set(entries) - (was if name in old.lists else known | keywords.implied(known))
        (lost_words if name in FLAT else lost).update(was - set(entries))
        # A program that rewrote a hierarchy and left a path in it did not mean to remove that path.
        confirmed |= set(entries) if name not in FLAT and was != set(entries) and old.stated is not None else set()
    gained -= keywords.implied(now | gained) - source.listed
    gained -= {
        w for w in gained if len(w.encode()) >= _MAY_BE_CUT and any(o != w and o.startswith(w) for o in known - now)
    }
    lost |= {keyword for keyword in before - confirmed if keyword in lost_words or keywords.leaf(keyword) in lost_words}
    return gained, lost | ((before - now) & keywords.implied(gained))


def _as_written_back(keyword: str) -> list[set[str]]:
    """digiKam makes AC\\DC of AC/DC, and darktable cuts a keyword at each comma."""
    pieces = [piece for piece in map(keywords.clean, keyword.split(",")) if piece]
    forms = ({keyword.replace("/", "\\")}, set(pieces[:1]), set(pieces))
    return [form for form in forms if form and keyword not in form]


def _only_withheld(source: Source, reading: Reading) -> set[str]:
    """A photo's keywords that its sidecar keeps out of the flat fields. digiKam copies those fields into the photo."""
    sidecars = (each for each in reading.sources if source.name in each.describes)
    withheld = (
        k for each in sidecars for k in each.keywords or () if keywords.leaf(k) not in each.lists.get("subject", ())
    )
    return set(withheld) & set(source.keywords or ())


def _news(
    memory: Memory, reading: Reading, is_ours: Callable[[Source], bool], is_redrawn: bool
) -> tuple[set[str], set[str], bool]:
    """What was gained and lost, and whether a sidecar speaks of keywords for the first time."""
    gained, lost, has_new_voice = set[str](), set[str](), False
    for source in reading.sources:
        if source.readable and not is_ours(source):
            old = memory.get(source.ending)
            if old and (old.keywords is not None or not source.is_sidecar):
                more, fewer = _edits(old, source, is_redrawn)
                gained, lost = gained | more, lost | (fewer - _only_withheld(source, reading))
            else:
                has_new_voice |= source.is_sidecar and source.keywords is not None
    return gained, lost - gained, has_new_voice


def _echoes(before: Standing, memory: Memory, reading: Reading) -> set[str]:
    """Keywords that were taken off, and that a program may only have copied from one field or file to another."""
    counted, echoes = _with(before.on_disk, OnDisk.COUNTED), set[str]()
    for now, old in ((each, memory[each.ending]) for each in reading.sources if each.ending in memory):
        if now.is_sidecar and now.digest != old.digest:
            # digiKam copies a sidecar into its photo as it writes both, and an empty one takes the photo's IPTC.
            echoes |= (counted & set(old.keywords or ()) & set(now.keywords or ())) - set(held(before.marks))
            if old.keywords is not None and not old.keywords:
                echoes |= {*before.dropped, *keywords.implied(before.dropped)}
    return echoes | (counted & _with(before.marks, State.REJECTED))


def merge(
    before: Standing, memory: Memory, reading: Reading, is_ours: Callable[[Source], bool], is_redrawn: bool
) -> Standing:
    """`is_ours` names the files that we have just written. One that has vanished or cannot be parsed takes nothing."""
    had, fresh = set(held(before.marks)), set(reading.keywords)
    rejected, overruled = (_with(before.marks, state) for state in (State.REJECTED, State.OVERRULED))
    counted = _with(before.on_disk, OnDisk.COUNTED)
    gained, lost, has_new_voice = _news(memory, reading, is_ours, is_redrawn)
    echoes = gained & _echoes(before, memory, reading)
    gained -= echoes
    is_decided = any(source.is_sidecar and source.keywords is not None for source in reading.sources)
    is_known = all(s.readable for s in reading.sources if s.is_sidecar or not is_decided) or not (memory or counted)

    in_files = {entry for source in reading.sources for entry in _entries(source.lists)}
    left_out = (had & counted & in_files) - fresh if has_new_voice and is_known else set()
    # darktable may keep the whole keyword from one field, and cut it from another.
    suspects = had if any(map(precedence.is_darktables, reading.sources)) else had & (lost | left_out)
    garbled = {k: form for k in suspects for form in _as_written_back(k) if form <= fresh - had}
    debris = set().union(*garbled.values())
    has = ((had | gained) - debris - lost - left_out) | garbled.keys()

    reverted = {e for s in reading.sources if is_ours(s) for e in _entries(s.lists)}
    removed = ((lost | set(before.on_disk)) - has - left_out | debris | reverted | echoes) - overruled - has
    dropped = ((before.dropped | removed | keywords.implied(removed)) - has - overruled) & in_files
    if not is_known:
        counted = (counted | gained) - lost
        return _standing(
            before, has, overruled - has, counted, in_files | set(before.on_disk), dropped | before.dropped
        )

    dropped |= (rejected & in_files) - fresh - has
    listed = {keyword for source in reading.sources for keyword in source.listed}
    unseen = set(keywords.collapse(fresh | in_files, listed | fresh)) - has - dropped
    has |= (unseen & fresh) - (keywords.implied(has) - listed)
    return _standing(
        before, has, unseen - fresh - keywords.implied(has), fresh, in_files, dropped - (keywords.implied(has) - listed)
    )


def _with(states: Mapping[str, int], state: int) -> set[str]:
    return {keyword for keyword, its in states.items() if its == state}


def _standing(
    before: Standing,
    has: Set[str],
    overruled: Set[str],
    counted: Set[str],
    in_files: Collection[str],
    dropped: Set[str],
) -> Standing:
    marks = {k: state for k, state in before.marks.items() if (k in has if state > 0 else state == State.REJECTED)}
    marks |= {keyword: State.FILE for keyword in has if marks.get(keyword, State.NONE) <= 0}
    marks |= dict.fromkeys(overruled, State.OVERRULED)
    # One that the owner has since taken or dropped keeps its flag, and so keeps the photo unsaved.
    answered = {
        keyword for keyword in _with(before.on_disk, OnDisk.OVERRULED) if keyword in in_files and keyword in marks
    }
    on_disk = dict.fromkeys(overruled | answered, OnDisk.OVERRULED) | dict.fromkeys(counted, OnDisk.COUNTED)
    return Standing(marks, on_disk, frozenset(dropped))
