"""Facets: the values that a filter can take among some photos, each with the number of photos that it finds."""

import calendar
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tagbrowser.core import culling, keywords
from tagbrowser.core.snapshot import Labels, Snapshot
from tagbrowser.errors import InputError
from tagbrowser.records import Facet
from tagbrowser.searching import attributes, filters, junk
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.searching.matching import Matcher
from tagbrowser.searching.query import NONE, parse, quote_filter

# The filters whose choices are the same in every library, with the label and the value of each choice.
_FIXED = {
    "rating": {"★★★★★": "5", **{f"{'★' * n} or more": f"{n}+" for n in (4, 3, 2, 1)}, "No stars": "0"},
    "flag": {"Picked": "pick", "Not flagged": "none", "Rejected": "reject"},
    "label": {**{label: label.lower() for label in culling.LABELS}, "No label": "none"},
    "orientation": {value.capitalize(): value for value in attributes.VALUES["orientation"]},
    "tone": {"Colour": "colour", "Black and white": "bw"},
}
_KINDS = {"type:photo": "Photos", "type:video": "Videos", "type:live": "Live Photos"}
LACKING = {"date": "No date", "place": "No place"}
NAMES = (*_FIXED, "date", "place", "person", "camera", "lens", "type")


def fixed(name: str) -> dict[str, str]:
    """Return the label of each search term, for a filter whose choices are the same in every library."""
    return {f"{name}:{value}": words for words, value in _FIXED.get(name, {}).items()}


def facets(matcher: Matcher, name: str, among: np.ndarray) -> list[Facet]:
    """Count the choices of the filter `name` among the rows in the mask `among`. A parent precedes its children."""
    photos = matcher.snapshot.photos
    if name in attributes.VALUES:
        counts = {f"{name}:{kind}": int((mask & among).sum()) for kind, mask in matcher.by_kind(name).items()}
        kinds = {term: label for term, label in _KINDS.items() if counts.get(term) and photos.videos}
        endings = {term: term.partition(":")[2].upper() for term in sorted(counts.keys() - _KINDS) if counts[term]}
        words = fixed(name) or kinds | endings
        return [
            *(Facet((words[term],), term, counts[term]) for term in words),
            *(_junk(matcher, among) if name == "type" else ()),
        ]
    if name in _FIXED:
        found = ((term, words, matcher.match(parse(term)).recorded & among) for term, words in fixed(name).items())
        return [Facet((words,), term, int(mask.sum())) for term, words, mask in found]
    if name in ("camera", "lens"):
        return list(_equipment(name, getattr(photos, name), among))
    if name == "person":
        return list(_people(matcher, among))
    if name in ("date", "place"):
        lacking = int((matcher.match(parse(f"{name}:{NONE}")).recorded & among).sum())
        none = [Facet((LACKING[name],), f"{name}:{NONE}", lacking)] * bool(lacking)
        return [*none, *(_dates if name == "date" else _places)(matcher.snapshot, among)]
    raise InputError(f"There are no counts for “{name}”, only for {', '.join(NAMES)}.")


def _equipment(name: str, labels: Labels, among: np.ndarray) -> Iterator[Facet]:
    counts = np.bincount(labels.codes[among], minlength=len(labels.names))
    for code in np.argsort(-counts, kind="stable").tolist():
        if code and counts[code]:
            whole = labels.names[code]
            is_alone = np.flatnonzero(filters.equipment(labels.names, whole)).tolist() == [code]
            yield Facet((whole,), quote_filter(name, whole if is_alone else f"={whole}"), int(counts[code]))


def _dates(snapshot: Snapshot, among: np.ndarray) -> Iterator[Facet]:
    """Yield years, newest first, and their months. A photo with a vague date counts for every possible month."""
    first, last = filters.periods(snapshot)
    dated = among & ~np.isnan(first)
    months = np.floor([first[dated], last[dated]]).astype("datetime64[s]").astype("datetime64[M]").astype(int)
    by_month = _covered(months[0], months[1])
    for year, count in reversed(_covered(months[0] // 12, months[1] // 12).items()):
        yield Facet((f"{1970 + year}",), f"date:{1970 + year:04}", count)
        for month in range(1, 13):
            if photos := by_month.get(12 * year + month - 1):
                yield Facet((f"{1970 + year}", calendar.month_name[month]), f"date:{1970 + year:04}-{month:02}", photos)


def _covered(starts: np.ndarray, ends: np.ndarray) -> dict[int, int]:
    """Count, for each whole number, the ranges that contain it."""
    low, size = starts.min(initial=0), ends.max(initial=0) - starts.min(initial=0) + 2
    counts = np.cumsum(np.bincount(starts - low, minlength=size) - np.bincount(ends - low + 1, minlength=size))
    return {int(at + low): int(counts[at]) for at in np.flatnonzero(counts)}


def _places(snapshot: Snapshot, among: np.ndarray) -> Iterator[Facet]:
    """Yield places in tree order, estimated ones included."""
    places, guessed = snapshot.photos.place, date_and_place(snapshot).places
    counts: Counter[str] = Counter()
    keys = guessed.codes.astype(np.int64) * len(places.names) + places.codes
    for key, count in zip(*np.unique(keys[among], return_counts=True), strict=True):
        one, own = divmod(int(key), len(places.names))
        paths = {*keywords.lineage(guessed.names[one]), *keywords.lineage(places.names[own])}
        counts.update(dict.fromkeys(paths - {""}, int(count)))
    for path in keywords.in_tree_order(counts):
        yield Facet(tuple(keywords.levels(path)), quote_filter("place", path), counts[path])


def _people(matcher: Matcher, among: np.ndarray) -> Iterator[Facet]:
    """Yield people, counted by their keywords. A search for `person:` also finds photos where the name is likely."""
    table = matcher.snapshot.keywords
    counts = (among.astype(np.float32) @ table.assigned).astype(int)
    uses = {table.entries[column].path: int(counts[column]) for column in np.flatnonzero(counts)}
    leaves = Counter(keywords.leaf(entry.path).casefold() for entry in table.entries)
    for path in sorted(matcher.suggester.people_among(matcher.snapshot, list(uses)), key=lambda path: -uses[path]):
        name = keywords.leaf(path)
        yield Facet((name,), quote_filter("person", name if leaves[name.casefold()] == 1 else path), uses[path])


def _junk(matcher: Matcher, among: np.ndarray) -> Iterator[Facet]:
    masks = junk.masks(matcher.snapshot, matcher.lookups.looks(matcher.job), matcher.lookups.screenshots())
    for kind, label in junk.KINDS.items():
        if count := int((masks[kind] & among).sum()):
            yield Facet((f"≈ {label}",), f"type:{kind}", count)
