"""Finds clues to the date of photos that record none, or only that of their scanning."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tagbrowser.core import moments, written_dates
from tagbrowser.core.snapshot import PhotoTable

_FURTHEST_NUMBER = 200
_LONGEST_SECONDS = 366 * 86_400
_NUMBERED = re.compile(r"(.*?)(\d{1,9})(\D*)")
_SCANNER = re.compile(
    r"scan|perfection|expression|fastfoto|\bls-\d|opticfilm|plustek|reflecta|noritsu|frontier|\bsp-?\d000|flextight"
    r"|pakon|\bmfc-|\bdcp-|pixma|officejet|deskjet|laserjet|photosmart c",
    re.IGNORECASE,
)
# Where old pictures were copied with a camera, only the folder can say so.
_OF_OLD_PICTURES = re.compile(
    r"(?<![a-z])(?:scan(?:s|ned)?|slides|dias|negati(?:ve|f)s?|digiti[sz]ed)(?![a-z])", re.IGNORECASE
)


@dataclass(frozen=True)
class DateClue:
    low: float
    high: float
    why: str


@lru_cache(maxsize=50_000)
def _of_folder(path: str, is_southern: bool) -> tuple[float, float] | None:
    moment = written_dates.in_folder(path.split(os.sep)[-3:], is_southern)
    return moments.span(moment) if moment else None


def clues(photos: PhotoTable, copies: Sequence[tuple[int, int]]) -> dict[int, DateClue]:
    """Return the narrowest clue to the date of each row that has one, and needs one."""
    found, undated = dict[int, DateClue](), np.flatnonzero(np.isnan(photos.taken)).tolist()
    is_southern = bool(np.nansum(np.sign(photos.position[:, 0])) < 0)
    of_undated = (*_by_copy(photos, copies), *_by_names(photos, undated, is_southern), *_by_neighbours(photos, undated))
    for row, clue in (*of_undated, *_of_scans(photos, is_southern)):
        if row not in found or clue.high - clue.low < found[row].high - found[row].low:
            found[row] = clue
    return found


def _span(photos: PhotoTable, row: int) -> tuple[float, float]:
    start = float(photos.taken[row])
    return start, photos.taken_until.get(row, start + 86_399 * (not photos.has_clock[row]))


def _by_copy(photos: PhotoTable, copies: Sequence[tuple[int, int]]) -> Iterator[tuple[int, DateClue]]:
    for pair in photos.positions(np.ravel(copies)).reshape(-1, 2).tolist():
        for row, other in (pair, pair[::-1]) if min(pair) >= 0 else ():
            if np.isnan(photos.taken[row]) and not np.isnan(photos.taken[other]):
                yield row, DateClue(*_span(photos, other), f"its copy {photos.names[other]}")


def _by_names(photos: PhotoTable, undated: Sequence[int], is_southern: bool) -> Iterator[tuple[int, DateClue]]:
    """A scanner names its files for the day of scanning, so a folder that says much earlier comes first."""
    for row, code in zip(undated, photos.folder.codes[undated].tolist(), strict=True):
        day, folder = moments.in_name(photos.names[row]), _of_folder(photos.folder.names[code], is_southern)
        if day and not (folder and moments.span(day)[0] - folder[1] > _LONGEST_SECONDS):
            yield row, DateClue(*moments.span(day), "its file’s name")
        elif folder:
            yield row, DateClue(*folder, "its folder’s name")


def _of_scans(photos: PhotoTable, is_southern: bool) -> Iterator[tuple[int, DateClue]]:
    """Offer the folder's date where a scan records one that is over a year later. The owner's own date stands."""
    is_scanner = np.array([bool(_SCANNER.search(name)) for name in photos.camera.names])[photos.camera.codes]
    says_so = np.array(
        [bool(_OF_OLD_PICTURES.search("/".join(path.split(os.sep)[-3:]))) for path in photos.folder.names]
    )
    is_unexposed = np.isnan(photos.exposure).all(axis=1) & (photos.camera.codes == 0) & ~photos.is_video
    may_be = (is_scanner | is_unexposed | says_so[photos.folder.codes]) & ~np.isnan(photos.taken)
    may_be[[*photos.retimed, *photos.taken_until]] = False
    codes, spans = photos.folder.codes, np.full((len(photos.folder.names), 2), np.nan)
    for code in np.unique(codes[may_be]).tolist():
        spans[code] = _of_folder(photos.folder.names[code], is_southern) or np.nan
    for row in np.flatnonzero(may_be & (photos.taken - spans[codes, 1] > _LONGEST_SECONDS)).tolist():
        low, high = spans[codes[row]].tolist()
        yield row, DateClue(low, high, "its folder’s name. The recorded date may be that of its scanning")


def _by_neighbours(photos: PhotoTable, undated: Sequence[int]) -> Iterator[tuple[int, DateClue]]:
    """Date photos by the numbers in their names: IMG_0012 was taken between IMG_0011 and IMG_0014."""
    series = defaultdict(list)
    codes, is_undated = photos.folder.codes, set(undated)
    mixed_folders = np.intersect1d(codes[undated], codes[~np.isnan(photos.taken)])
    for row in np.flatnonzero(np.isin(codes, mixed_folders)).tolist():
        if match := _NUMBERED.fullmatch(os.path.splitext(photos.names[row])[0]):
            series[codes[row], match[1]].append((int(match[2]), row))
    for members in series.values():
        dated = sorted(each for each in members if each[1] not in is_undated)
        for number, row in (each for each in members if each[1] in is_undated):
            if 0 < (at := bisect_left(dated, (number, -1))) < len(dated):
                (first, before), (last, after) = dated[at - 1 : at + 1]
                low, high = _span(photos, before)[0], _span(photos, after)[1]
                if last - first <= _FURTHEST_NUMBER and 0 <= high - low <= _LONGEST_SECONDS:
                    yield row, DateClue(low, high, f"{photos.names[before]} and {photos.names[after]}")
