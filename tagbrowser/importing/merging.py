"""The three-way merge of one photo's keywords and fields.

Its sides are what the other catalogue said at the last import, what it says now, and what the photo has here. Only
what has changed there is taken. Work that was done here stays, and a value that is only in the files gives way.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tagbrowser.catalog.baselines import Baseline
from tagbrowser.catalog.marks import Marks, State
from tagbrowser.core import culling, keywords, moments, precedence
from tagbrowser.core.fields import Values
from tagbrowser.editing.fields import completed
from tagbrowser.importing.contents import KEYWORD, Item, Work
from tagbrowser.records import Difference

Outcome = Literal["replaced", "kept"]
CULLED = ("rating", "flag")
_STATES = {state.value: state for state in State}
_NOT_DECIDED = (State.NONE, State.FILE, State.IMPORTED)
_NAMED_IF_ABSENT = ("title", "caption", "rating", "label", "position")  # every program keeps these
_SLACK_NS = 2 * 10**9  # FAT rounds a file's time


@dataclass
class PhotoMerge:
    path: str
    item: Item
    theirs: Work  # the item's, under the names that its keywords have here
    base: Work | None  # None the first time
    read_files: Callable[[], Baseline]
    keep_files: bool
    differences: list[Difference] = field(default_factory=list)

    def note(self, what: str, here: str, there: str, outcome: Outcome) -> None:
        self.differences.append(Difference(self.path, what, here, there, outcome))

    @cached_property
    def _files(self) -> Baseline:
        return self.read_files()

    def _is_outdated(self, name: str) -> bool:
        """Tell whether this was saved there, and the files have been changed since, so that they know better."""
        if name not in self.item.saved:
            return False
        saved = (file for file in self._files.values() if "tagbrowser" in file.namespaces)
        return any(file.modified > self.item.saved_at + _SLACK_NS for file in saved)

    def keywords(self, here: Marks, taken_off: Collection[str]) -> Marks:
        """Return the photo's new marks. `taken_off` are the keywords that it has lost here."""
        base, theirs, marks = self.base.keywords if self.base else {}, self.theirs.keywords, dict(here)
        for keyword in base.keys() - theirs.keys():
            if (now := here.get(keyword)) == base[keyword] or (base[keyword] > 0 and now in _NOT_DECIDED):
                marks.pop(keyword, None)
        extra = [keyword for keyword, state in marks.items() if state > 0 and keyword not in theirs]
        implied = keywords.implied(extra)
        for keyword, state in theirs.items():
            was, now = base.get(keyword), here.get(keyword, State.NONE)
            if state in (was, now) or (state > 0 and keyword in implied):
                continue
            if (state > 0) == (now > 0):
                if state != State.IMPORTED and now in _NOT_DECIDED:  # how it was decided, which suggestions learn from
                    marks[keyword] = _STATES[state]
                continue
            is_open = (now in _NOT_DECIDED or now == was) and not (state > 0 and keyword in taken_off)
            if is_taken := is_open and not self._is_outdated(KEYWORD + keyword):
                marks[keyword] = _STATES[state]
            if now > 0 or not is_taken:
                self.note("keyword", keyword * (now > 0), keyword * (state > 0), "replaced" if is_taken else "kept")
        if from_files := [keyword for keyword in extra if marks[keyword] == State.FILE]:
            self._settle_extra(from_files, here, marks)
        return marks

    def _settle_extra(self, only_in_files: list[str], here: Marks, marks: Marks) -> None:
        """Keep the keywords that only the files have, but not `Anna` if that has become `People|Anna` there."""
        nested = keywords.implied(keyword for keyword, state in marks.items() if state > 0 >= here.get(keyword, 0))
        for keyword in only_in_files:
            if keyword in nested:
                del marks[keyword]
            elif self.base is None:
                self.note("keyword", keyword, "", "kept")

    def values(self, stored: Values, edited: Collection[str]) -> dict[str, str]:
        """Return the photo's fields that change. `edited` are those that the owner has set here."""
        base, theirs, new = self.base.values if self.base else {}, self.theirs.values, {}
        here = {**stored, "rating": str(culling.stars(stored) or ""), "flag": culling.flag(stored)}
        if here["flag"] == "reject" and not here["rating"]:  # a rejection sets the rating too
            edited = [name for name in edited if name != "rating"]
        for name in theirs.keys() | base.keys():
            was, value, now = base.get(name), theirs.get(name, ""), here.get(name, "")
            is_exact = name == "taken" and bool(self.item.fingerprint)  # our own catalogues keep zones and bare years
            if value == was or (value == now if is_exact else _is_same(name, value, now)):
                continue
            is_untouched = was is not None and _is_same(name, was, now)
            is_taken = is_untouched or not (name in edited or self._gives_way(name, value, now))
            if is_taken:
                keeps_zone = name == "taken" and not is_exact and moments.has_clock(value) and not moments.zone(value)
                new[name] = value + moments.zone(now) * keeps_zone
            if now or not is_taken:
                self.note(name, now, value, "replaced" if is_taken else "kept")
        for name in _NAMED_IF_ABSENT if self.base is None else ():
            if name not in theirs and here.get(name):
                self.note(name, here[name], "", "kept")
        if not new.keys().isdisjoint(CULLED):
            stars, flag = (new.get(name, here[name]) for name in CULLED)
            new |= {"rating": stars or "0", "flag": flag}
        return completed(stored, new) if new else new

    def _gives_way(self, name: str, value: str, now: str) -> bool:
        """Tell whether the other catalogue's value counts for less than what the files say."""
        if self._is_outdated(name) or not now:
            return self._is_outdated(name)
        if self.keep_files or name not in self.theirs.values or (name == "taken" and not self.item.is_time_corrected):
            return True
        # It may only repeat what the photo itself holds, which a sidecar has corrected since.
        images = (file for ending, file in self._files.items() if not ending.endswith((".xmp", ".json")))
        held = (place.get(name, "") for image in images for place in (image.stated or {}).values())
        return not self.item.fingerprint and any(each and _is_same(name, value, each) for each in held)


def _is_same(name: str, one: str, other: str) -> bool:
    """Compare two values. A program that keeps no zone, or only whole times, cannot differ in those."""
    if name == "taken" and one and other and not moments.zone(one):
        return moments.clock(one) == moments.clock(other)
    return precedence.is_equal(name, one, other)


def to_remember(theirs: Work, base: Work | None, changed: Mapping[str, str]) -> Work:
    """Return the base for the next import. It has every field that an import has set, which is no work done here."""
    touched = [*(base.values if base else ()), *(name for name in CULLED if name in changed)]
    return Work(theirs.keywords, dict.fromkeys(touched, "") | theirs.values, theirs.collections, theirs.faces)
