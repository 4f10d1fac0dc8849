"""When, where and with what photos were taken: the groups whose keywords a photo may share."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.suggesting.words.spelling import word_key

DAY = 86_400
_DAY_BEGINS = 4 * 3600  # a party does not end at midnight
_LONG_PAUSE = 14 * DAY
_LARGEST_UNDATED_SHOOT = 300
_STEPS = np.array([0, 1, 2, 3, 4, 6, 9, 13, 19, 28, 42, 63])
_SAYS_NOTHING = frozenset(
    map(word_key, ["photos", "pictures", "images", "camera", "home", "users", "desktop", "export", "originals", "raw"])
)


@dataclass(frozen=True, eq=False)
class Groups:
    """Row i is in group `codes[i]`, or in none if that is -1. Group g is `members[bounds[g] : bounds[g + 1]]`."""

    codes: np.ndarray
    members: np.ndarray
    bounds: np.ndarray

    @classmethod
    def by(cls, values: np.ndarray) -> "Groups":
        """Rows with equal values; NaN is in no group."""
        known = np.flatnonzero(~np.isnan(values))
        members = known[np.argsort(values[known], kind="stable")].astype(np.int32)
        starts = np.diff(values[members], prepend=-np.inf) > 0
        codes = np.full(len(values), -1, np.int32)
        codes[members] = np.cumsum(starts) - 1
        return cls(codes, members, np.append(np.flatnonzero(starts), len(members)))

    def of(self, group: int) -> np.ndarray:
        return self.members[self.bounds[group] : self.bounds[group + 1]]


def sample_members(members: np.ndarray, bounds: np.ndarray, groups: np.ndarray, limit: int) -> tuple[np.ndarray, ...]:
    """Up to `limit` evenly spaced members of each of `groups`, as (index in `groups`, member)."""
    sizes = (bounds[groups + 1] - bounds[groups]).astype(np.int64)
    taken = np.minimum(sizes, limit)
    group = np.repeat(np.arange(len(groups)), taken)
    place = np.arange(len(group)) - np.repeat(np.cumsum(taken) - taken, taken)
    return group, members[bounds[groups][group] + place * sizes[group] // taken[group]]


class Context:
    """It holds for every table that `has_same_shots`."""

    def __init__(self, photos: PhotoTable) -> None:
        self.photos = photos
        self._folder_phrases: dict[int, set[str]] = {}

    @cached_property
    def groups(self) -> dict[str, Groups]:
        photos = self.photos
        # A fixed focal length tells lenses apart where the camera does not name them.
        lens = np.where(photos.lens.codes > 0, -photos.lens.codes.astype(float), np.round(photos.exposure[:, 3]))
        values = {
            "shoot": self._shoots(),
            "visit": self._visits(),
            "folder": photos.folder.codes.astype(float),
            "camera": np.where(photos.camera.codes > 0, photos.camera.codes, np.nan),
            "lens": lens,
            "season": np.floor(photos.taken / (365.2425 * DAY) % 1 * 8),
            "spot": self._squares(0.5),
            "area": self._squares(25),
        }
        return {name: Groups.by(value) for name, value in values.items()}

    @cached_property
    def by_time(self) -> np.ndarray:
        dated = np.flatnonzero(~np.isnan(self.photos.taken))
        return dated[np.argsort(self.photos.taken[dated], kind="stable")]

    def timeline(self, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The dated rows of a mask in order of time, and their times."""
        rows = self.by_time[among[self.by_time]]
        return rows, self.photos.taken[rows]

    def around(self, rows: np.ndarray, timeline: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Photos of `timeline` before and after each row, ever more thinly, and the seconds to them (inf for none)."""
        taken = self.photos.taken[rows]
        places = np.searchsorted(times, taken)[:, None] + np.concatenate([-1 - _STEPS, _STEPS])
        if not len(timeline):
            return np.zeros_like(places), np.full(places.shape, np.inf)
        inside = np.clip(places, 0, len(timeline) - 1)
        real = (places == inside) & ~np.isnan(taken)[:, None] & (timeline[inside] != rows[:, None])
        return timeline[inside], np.where(real, np.abs(times[inside] - taken[:, None]), np.inf)

    def folder_phrases(self, row: int) -> set[str]:
        """The keys of the words that a photo's folders mention."""
        code = int(self.photos.folder.codes[row])
        if code not in self._folder_phrases:
            nearest = re.split(r"[\\/]", self.photos.folder.names[code])[-2:]
            self._folder_phrases[code] = {key for name in nearest for key in _phrases(name)} - _SAYS_NOTHING
        return self._folder_phrases[code]

    def _shoots(self) -> np.ndarray:
        """A day; for undated photos a folder, unless it is too large to be one occasion."""
        folder, undated = self.photos.folder.codes, np.isnan(self.photos.taken)
        small = np.bincount(folder)[folder] <= min(_LARGEST_UNDATED_SHOOT, max(len(folder) - 1, 50))
        return np.where(undated, np.where(small, folder + 0.5, np.nan), (self.photos.taken - _DAY_BEGINS) // DAY)

    def _visits(self) -> np.ndarray:
        """A folder's photos up to each long pause: one trip, even in a folder of many. Its undated ones are one too."""
        folder, taken = self.photos.folder.codes, np.nan_to_num(self.photos.taken, nan=-1e12)
        order, visits = np.lexsort((taken, folder)), np.zeros(len(folder))
        visits[order[1:]] = np.cumsum((np.diff(folder[order]) != 0) | (np.diff(taken[order]) > _LONG_PAUSE))
        return visits

    def _squares(self, km: float) -> np.ndarray:
        latitude, longitude = self.photos.position.astype(np.float64).T
        band = np.round(latitude * 111 / km)
        return band * 1e6 + np.round(longitude * 111 * np.cos(np.radians(band * km / 111)) / km)


def caption_phrases(photos: PhotoTable, row: int) -> set[str]:
    return _phrases(photos.texts.get(row, "")[:500])


def _phrases(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", text)
    runs = {" ".join(words[at : at + length]) for length in (1, 2, 3) for at in range(len(words))}
    return {word_key(spelling) for run in runs if len(run) > 2 for spelling in (run, run.lower(), run.title())}
