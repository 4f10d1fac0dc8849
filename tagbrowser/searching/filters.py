"""Evaluating filters. Each gives a mask over the library's rows, from recorded facts alone."""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path, PurePath

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core import keywords, other_names, text
from tagbrowser.core.snapshot import KeywordTable, Labels, PhotoTable, Snapshot
from tagbrowser.core.text import fold_words
from tagbrowser.errors import FACES_ARE_OFF, InputError
from tagbrowser.searching import areas
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.searching.intervals import parse_months
from tagbrowser.searching.query import NONE, Filter, Measure
from tagbrowser.searching.text_index import TextIndex

_FLAGS = {"pick": "pick", "picked": "pick", "reject": "reject", "rejected": "reject", "none": "none"}
_EXPOSURE_COLUMN = {"iso": 0, "shutter": 1, "aperture": 2, "focal": 3}


def measured(photos: PhotoTable, measure: Measure) -> np.ndarray:
    if measure.name in _EXPOSURE_COLUMN:
        return measure.interval.holds(photos.exposure[:, _EXPOSURE_COLUMN[measure.name]])
    if measure.name != "date":
        return measure.interval.holds(photos.rating)
    return measure.interval.holds(photos.taken) & measure.interval.holds(_taken_until(photos))


def periods(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and the last moment at which each photo may have been taken, estimates included."""
    first, last = snapshot.photos.taken.copy(), _taken_until(snapshot.photos)
    for row, clue in date_and_place(snapshot).dates.items():
        first[row], last[row] = clue.low, clue.high
    return first, last


def in_months(first: np.ndarray, last: np.ndarray, months: Sequence[int]) -> np.ndarray:
    """Mask the periods that lie within one run of these months, of any year."""
    is_dated = ~np.isnan(first)
    start, end = np.floor(np.nan_to_num([first, last])).astype("datetime64[s]").astype("datetime64[M]").astype(int)
    return is_dated & ((start + 1 - months[0]) % 12 + end - start < len(months))


def _taken_until(photos: PhotoTable) -> np.ndarray:
    last = photos.taken.copy()
    last[list(photos.taken_until)] = list(photos.taken_until.values())
    return last


def filtered(snapshot: Snapshot, text_index: TextIndex, term: Filter) -> np.ndarray:
    photos = snapshot.photos
    if term.name in ("keyword", "person"):
        has = having(snapshot.keywords.assigned, keyword_columns(snapshot.keywords, term.value))
        return has | _in_regions(snapshot, term.value) if term.name == "person" else has
    if term.name in ("label", "flag"):
        return _with_label_or_flag(photos, term)
    if term.name == "done":
        if term.value.casefold() not in ("yes", "no"):
            raise InputError(f"“{term.value}” is not a value for done. Write done:yes or done:no.")
        return photos.done == (term.value.casefold() == "yes")
    if term.name == "month":
        return in_months(photos.taken, _taken_until(photos), parse_months(term.value))
    if term.name == "caption":
        return text_index.in_captions(snapshot, term.value)
    if term.name == "name":
        return text_index.names(snapshot).containing(term.value)
    if term.name == "place":
        return at_place(photos.place, term.value) if term.value.casefold() != NONE else _unplaced(photos)
    if term.name == "date":  # only ever none
        return np.isnan(photos.taken)
    if term.name == "area":
        return areas.inside(areas.parsed(term.value), photos.position)
    if term.name == "folder":
        return _folders(snapshot, text_index, term.value)[photos.folder.codes]
    labels = photos.camera if term.name == "camera" else photos.lens
    return equipment(labels.names, term.value)[labels.codes]


def _with_label_or_flag(photos: PhotoTable, term: Filter) -> np.ndarray:
    wanted = term.value.casefold()
    if term.name == "flag" and (wanted := _FLAGS.get(wanted, "")) == "":
        raise InputError(f"“{term.value}” is not a value for flag. Write flag:pick, flag:reject or flag:none.")
    found, marks = np.full(len(photos), wanted == "none"), photos.labels if term.name == "label" else photos.flags
    found[list(marks)] = [mark.casefold() == wanted for mark in marks.values()]
    if term.name == "flag":
        found[photos.rating < 0] = wanted == "reject"
    return found


def _in_regions(snapshot: Snapshot, typed: str) -> np.ndarray:
    """Mask the photos whose `mentions` have this name on a line, unless the owner has rejected it there."""
    found, wanted = np.zeros(len(snapshot.photos), bool), text.fold(typed)
    is_wanted = cache(lambda line: text.fold(line) == wanted)
    found[[row for row, lines in snapshot.photos.mentions.items() if any(map(is_wanted, lines.split("\n")))]] = True
    named = np.array([is_wanted(keywords.leaf(entry.path)) for entry in snapshot.keywords.entries], bool)
    return found & ~having(snapshot.keywords.rejected, named)


def face_counts(snapshot: Snapshot) -> np.ndarray:
    """Count the faces in each photo, with NaN for a photo that has not been searched for faces."""
    if snapshot.faces is None:
        raise InputError(FACES_ARE_OFF)
    photos, faces = snapshot.photos, snapshot.faces
    counts = np.full(len(photos), np.nan)
    counts[photos.rows(faces.scanned)] = 0
    return counts + np.bincount(photos.rows(faces.photo), minlength=len(photos))


def having(table: csr_array, columns: np.ndarray) -> np.ndarray:
    """Mask the rows that have any of the keywords in the mask `columns`."""
    return table @ columns.astype(np.float32) > 0 if columns.any() else np.zeros(table.shape[0], dtype=bool)


def keyword_columns(table: KeywordTable, typed: str) -> np.ndarray:
    """Mask the keywords that have this path, level or synonym, ignoring case, and all keywords below them.

    Accents count only if some keyword has just those: año is not ano. `*` is every keyword.
    """
    for key in (str.casefold, text.fold):
        paths = [f"|{key(entry.path)}|" for entry in table.entries]
        # `>` nests when keywords are typed, but one that came from a file may hold it.
        for spelling in (typed, typed.replace(">", keywords.SEPARATOR)):
            wanted, pairs = key(keywords.clean(spelling)), zip(paths, table.entries, strict=True)
            branches = tuple(path for path, entry in pairs if entry.synonyms and wanted in map(key, entry.synonyms))
            found = np.array([f"|{wanted}|" in path or path.startswith(branches) for path in paths], dtype=bool)
            if table.counts[found].any():
                return found
    return found | (typed == "*")


def equipment(names: Sequence[str], typed: str) -> np.ndarray:
    """Mask the camera or lens names that contain every typed word, ignoring spaces: 5dmarkii is EOS 5D Mark II."""
    if typed.startswith("="):
        return np.array([name == typed[1:] for name in names])
    words = list(map(_squeezed, typed.split()))
    return np.array([any(words) and all(word in name for word in words) for name in map(_squeezed, names)])


@lru_cache(maxsize=4096)
def _squeezed(name: str) -> str:
    return fold_words(name).replace(" ", "")


def _unplaced(photos: PhotoTable) -> np.ndarray:
    return np.isnan(photos.position[:, 0]) & (photos.place.codes == 0)


def at_place(places: Labels, typed: str) -> np.ndarray:
    """Mask the rows in a place, by any of its names. A match at the top level wins: Georgia is also a US state."""
    wanted = text.fold(keywords.clean(typed.replace(">", keywords.SEPARATOR)))
    paths, is_in = [f"|{text.fold(path)}|" for path in places.names], other_names.within(typed)
    found = np.array([path.startswith(f"|{wanted}|") for path in paths])
    if not found.any():
        found = np.array([f"|{wanted}|" in path or is_in(name) for path, name in zip(paths, places.names, strict=True)])
    return found[places.codes]


def _absolute(path: str) -> PurePath:
    return PurePath(os.path.abspath(os.path.expanduser(path)))


def _folders(snapshot: Snapshot, text_index: TextIndex, typed: str) -> np.ndarray:
    if not os.path.isabs(os.path.expanduser(typed)):
        return text_index.folders(snapshot).containing(typed)
    top = _absolute(typed)
    return np.array([PurePath(folder).is_relative_to(top) for folder in snapshot.photos.folder.names])


def examples(photos: PhotoTable, typed: str) -> list[int]:
    """Return the rows that `similar:` names, by ids joined with +, by a path, or by a unique file name.

    The list is empty for a file that is not in the library.
    """
    if re.fullmatch(r"\d{1,18}(\+\d{1,18})*", typed):
        rows = photos.rows(list(map(int, typed.split("+")))).tolist()
    else:
        path = _absolute(typed)
        rows = [row for row, name in enumerate(photos.names) if name == path.name]
        if os.path.dirname(typed) or len(rows) > 1:
            folders = (path.parent, Path(path.parent).resolve())
            rows = [row for row in rows if PurePath(photos.folder.names[photos.folder.codes[row]]) in folders]
    if not rows and not os.path.isfile(_absolute(typed)):
        raise InputError(f"similar: needs the path of a picture or the id of a photo, and {typed} is neither.")
    return rows
