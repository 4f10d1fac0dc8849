"""When, where and with what photos were taken: the groups whose keywords a photo may share."""

import re
from dataclasses import dataclass
from functools import lru_cache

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
        """Group the rows with equal values. NaN is in no group."""
        known, codes = np.flatnonzero(~np.isnan(values)), np.full(len(values), -1, np.int32)
        _, first, group, sizes = np.unique(values[known], return_index=True, return_inverse=True, return_counts=True)
        # Numbered by their first rows, since the codes of folders and cameras depend on the order they were read in.
        order = np.argsort(first)
        codes[known] = np.argsort(order)[group]
        members = known[np.argsort(codes[known], kind="stable")].astype(np.int32)
        return cls(codes, members, np.append(0, np.cumsum(sizes[order])))

    def of(self, group: int) -> np.ndarray:
        return self.members[self.bounds[group] : self.bounds[group + 1]]


def sample_members(members: np.ndarray, bounds: np.ndarray, groups: np.ndarray, limit: int) -> tuple[np.ndarray, ...]:
    """Return up to `limit` evenly spaced members of each of `groups`, as (index in `groups`, member)."""
    sizes = (bounds[groups + 1] - bounds[groups]).astype(np.int64)
    taken = np.minimum(sizes, limit)
    group = np.repeat(np.arange(len(groups)), taken)
    place = np.arange(len(group)) - np.repeat(np.cumsum(taken) - taken, taken)
    return group, members[bounds[groups][group] + place * sizes[group] // taken[group]]


@dataclass(frozen=True, eq=False)
class Context:
    """The photos' groups and their order in time. It holds for any table with the same `capture_digest`."""

    capture_digest: str
    groups: dict[str, Groups]
    taken: np.ndarray
    by_time: np.ndarray  # the dated rows

    @classmethod
    def of(cls, photos: PhotoTable) -> "Context":
        # A fixed focal length tells lenses apart where the camera does not name them.
        lens = np.where(photos.lens.codes > 0, -photos.lens.codes.astype(float), np.round(photos.exposure[:, 3]))
        values = {
            "shoot": _shoots(photos),
            "visit": _visits(photos),
            "folder": photos.folder.codes.astype(float),
            "camera": np.where(photos.camera.codes > 0, photos.camera.codes, np.nan),
            "lens": lens,
            "season": np.floor(photos.taken / (365.2425 * DAY) % 1 * 8),
            "spot": _squares(photos, km=0.5),
            "area": _squares(photos, km=25),
        }
        dated = np.flatnonzero(~np.isnan(photos.taken))
        by_time = dated[np.argsort(photos.taken[dated], kind="stable")]
        groups = {name: Groups.by(value) for name, value in values.items()}
        return cls(photos.capture_digest, groups, photos.taken, by_time)

    def timeline(self, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the dated rows of a mask in order of time, and their times."""
        rows = self.by_time[among[self.by_time]]
        return rows, self.taken[rows]

    def around(self, rows: np.ndarray, timeline: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return photos of `timeline` before and after each row, ever more sparsely, and the seconds to them or inf."""
        taken = self.taken[rows]
        places = np.searchsorted(times, taken)[:, None] + np.concatenate([-1 - _STEPS, _STEPS])
        if not len(timeline):
            return np.zeros_like(places), np.full(places.shape, np.inf)
        inside = np.clip(places, 0, len(timeline) - 1)
        real = (places == inside) & ~np.isnan(taken)[:, None] & (timeline[inside] != rows[:, None])
        return timeline[inside], np.where(real, np.abs(times[inside] - taken[:, None]), np.inf)


def _shoots(photos: PhotoTable) -> np.ndarray:
    """Number the shoots: days, and for undated photos folders, unless they are too large to be one occasion."""
    folder, undated = photos.folder.codes, np.isnan(photos.taken)
    small = np.bincount(folder)[folder] <= min(_LARGEST_UNDATED_SHOOT, max(len(folder) - 1, 50))
    return np.where(undated, np.where(small, folder + 0.5, np.nan), (photos.taken - _DAY_BEGINS) // DAY)


def _visits(photos: PhotoTable) -> np.ndarray:
    """Number the trips: a folder's photos up to each long pause. Its undated photos are one trip too."""
    folder, taken = photos.folder.codes, np.nan_to_num(photos.taken, nan=-1e12)
    order, visits = np.lexsort((taken, folder)), np.zeros(len(folder))
    visits[order[1:]] = np.cumsum((np.diff(folder[order]) != 0) | (np.diff(taken[order]) > _LONG_PAUSE))
    return visits


def _squares(photos: PhotoTable, km: float) -> np.ndarray:
    """Number the squares of a grid on the earth that the photos were taken in."""
    latitude, longitude = photos.position.astype(np.float64).T
    band = np.round(latitude * 111 / km)
    return band * 1e6 + np.round(longitude * 111 * np.cos(np.radians(band * km / 111)) / km)


def folder_phrases(photos: PhotoTable, row: int) -> set[str]:
    """Return the keys of the words that a photo's folder and its parent are named after."""
    nearest = re.split(r"[\\/]", photos.folder.names[photos.folder.codes[row]])[-2:]
    return {key for name in nearest for key in _phrases(name)} - _SAYS_NOTHING


def caption_phrases(photos: PhotoTable, row: int) -> set[str]:
    """Return the keys of the words that a photo's title and caption mention."""
    return _phrases(photos.texts.get(row, "")[:500])


@lru_cache(1024)
def _phrases(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", text)
    runs = {" ".join(words[at : at + length]) for length in (1, 2, 3) for at in range(len(words))}
    return {word_key(spelling) for run in runs if len(run) > 2 for spelling in (run, run.lower(), run.title())}
