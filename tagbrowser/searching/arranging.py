"""Sorting search results, and grouping them by day or folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagbrowser.core import culling, moments
from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.searching.text_index import short_folders
from tagbrowser.settings import Order

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, eq=False)
class Groups:
    """An assignment of results to sections: result i is in `labels[member[i]]`. Empty sections are not shown."""

    member: np.ndarray
    labels: Sequence[str]
    guessed: frozenset[int] = frozenset()  # the labels that have words which are not keywords of those photos
    unanalysed: int | None = None  # the group of the photos that have no features yet


def _name_order(names: Sequence[str]) -> list[int]:
    """Return the order that sorts names as a file manager does: ignoring case, and with 9 before 10."""
    keys = [_DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()) for name in names]
    return sorted(range(len(keys)), key=keys.__getitem__)


def ordered(photos: PhotoTable, rows: np.ndarray, order: Order) -> np.ndarray:
    """Return the positions in `rows`, sorted. Ties go by time, undated photos come last, and `best` moves nothing."""
    if order == "name":
        return np.array(_name_order([photos.names[row] for row in rows.tolist()]), dtype=np.int64)
    if order == "rating":
        return _then_in_time(photos, rows, -photos.rating.astype(np.int64))
    if order in ("label", "flag"):
        marks, known = (photos.labels, culling.LABELS) if order == "label" else (photos.flags, ("pick", "", "reject"))
        rank = np.full(len(photos), len(known) + 1 if order == "label" else 1)
        rank[list(marks)] = [known.index(mark) if mark in known else len(known) for mark in marks.values()]
        return _then_in_time(photos, rows, np.where((photos.rating < 0) & (order == "flag"), 2, rank))
    if order == "best":
        return np.arange(len(rows))
    found = photos.in_time(rows)
    if order == "newest":  # photos that have only a date keep their order
        timed = np.flatnonzero(photos.has_clock[rows[found]])
        found[timed] = found[timed[::-1]]
        return found[np.argsort(-photos.instant[rows[found]], kind="stable")]
    return found


def _then_in_time(photos: PhotoTable, rows: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    found = photos.in_time(rows)
    return found[np.argsort(ranks[rows[found]], kind="stable")]


def by_day(photos: PhotoTable, rows: np.ndarray, newest_first: bool) -> Groups:
    sign = -1 if newest_first else 1
    days, member = np.unique(sign * np.floor(photos.taken[rows] / 86400), return_inverse=True)
    return Groups(member, ["No date" if np.isnan(day) else _day_label(sign * day) for day in days])


def _day_label(number: float) -> str:
    day = moments.day_at(86400 * number)
    return f"{day:%A} {day.day} {day:%B} {day.year}"


def by_folder(photos: PhotoTable, rows: np.ndarray) -> Groups:
    codes, member = np.unique(photos.folder.codes[rows], return_inverse=True)
    labels = short_folders([photos.folder.names[code] for code in codes])
    order = _name_order(labels)
    return Groups(np.argsort(order)[member], [labels[at] for at in order])
