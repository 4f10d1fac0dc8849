"""A batch of photos, with the keywords of those that resemble them in picture, time, place or company."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.ranking.vote import NOBODY, vote_weights
from tagbrowser.suggesting.signals.context import DAY, caption_phrases, folder_phrases, sample_members
from tagbrowser.suggesting.signals.neighbours import Neighbours
from tagbrowser.suggesting.signals.scene_scores import Seen
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.words.lexicon import ones_table

NEIGHBOURS = 48
_BEGUN_NEIGHBOURS = 16
_GROUP_SAMPLE = 100
_WHOLE_SHOOT = 3000


@dataclass(frozen=True, eq=False)
class Tally:
    """For each of some photos: how often each word occurs in its group, such as its shoot, and the group's size."""

    counts: csr_array  # (photos, words)
    size: np.ndarray
    includes_self: np.ndarray


class Batch:
    """Photos that are scored together. What is known of them and their neighbours is computed on first use.

    `shown` (photos, columns) is the keywords that the photos are taken to have: by default, those they have.
    """

    def __init__(self, statistics: LibraryStatistics, found: Neighbours, shown: csr_array | None = None) -> None:
        self.statistics, self.rows, self.near, self.similarity = statistics, found.rows, found.near, found.similarity
        self.shown = statistics.snapshot.keywords.assigned[self.rows] if shown is None else shown
        self.shown_on = np.repeat(np.arange(len(self.rows)), np.diff(self.shown.indptr))
        self.own = statistics.words_on(self.rows)
        self.is_labelled = statistics.labelled[self.rows]
        self.votes = vote_weights(self.similarity, 0.08, abstain_at=0.3)
        self._groups: dict[str, Tally] = {}

    @cached_property
    def near_words(self) -> csr_array:
        return self.statistics.words_on(self.near.ravel())

    @cached_property
    def zero_shot(self) -> Seen | None:
        return self.statistics.texts.zero_shot(self.rows) if self.statistics.texts else None

    @cached_property
    def in_folder_name(self) -> csr_array:
        return self._mentioned(folder_phrases)

    @cached_property
    def in_caption(self) -> csr_array:
        return self._mentioned(caption_phrases)

    def _mentioned(self, phrases: Callable[[PhotoTable, int], set[str]]) -> csr_array:
        """Return (photos, words) ones for the words among each photo's `phrases`."""
        lexicon, photos = self.statistics.lexicon, self.statistics.snapshot.photos
        words = [{word for key in phrases(photos, row) for word in lexicon.with_key(key)} for row in self.rows.tolist()]
        return ones_table(words, len(lexicon))

    @cached_property
    def around(self) -> tuple[csr_array, np.ndarray]:
        """The words of the labelled photos nearest in time, and the seconds to them."""
        rows, gaps = self.statistics.context.around(self.rows, *self.statistics.timeline)
        return self.statistics.words_on(rows.ravel()), gaps

    @cached_property
    def _unfinished_nearby(self) -> tuple[csr_array, np.ndarray]:
        """The words of the unfinished photos nearest in picture and in time, and which photo each row is near to."""
        statistics = self.statistics
        around, gaps = statistics.context.around(self.rows, *statistics.begun_timeline)
        photo, rows = [np.nonzero(np.isfinite(gaps))[0]], [around[np.isfinite(gaps)]]
        for found in statistics.index.neighbours(self.rows, statistics.begun_lately, _BEGUN_NEIGHBOURS):
            photo.append(found.at[np.nonzero(found.similarity > NOBODY)[0]])
            rows.append(found.near[found.similarity > NOBODY])
        return statistics.words_on(np.concatenate(rows)), np.concatenate(photo)

    def group(self, name: str) -> Tally:
        """Tally the labelled photos of each photo's group of this kind."""
        if name not in self._groups:
            self._groups[name] = self._group(name, self.statistics.labelled)
        return self._groups[name]

    @cached_property
    def shoot_so_far(self) -> Tally:
        """The tally of each photo's shoot, finished or not."""
        return self._group("shoot", self.statistics.sizes > 0)

    def _group(self, name: str, among: np.ndarray) -> Tally:
        groups = self.statistics.context.groups[name]
        codes = groups.codes[self.rows]
        distinct = np.unique(codes[codes >= 0])
        limit = _GROUP_SAMPLE * len(groups.codes) // max(self.statistics.labelled_count, 1)
        which = np.where(codes >= 0, np.searchsorted(distinct, codes), len(distinct))
        group, member = sample_members(
            groups.members, groups.bounds, distinct, _WHOLE_SHOOT if name == "shoot" else limit
        )
        return self._tally(group[among[member]], member[among[member]], which, self.rows)

    @cached_property
    def companions(self) -> Tally:
        """A tally for each shown keyword, of the labelled photos that also have it."""
        distinct, which = np.unique(self.shown.indices, return_inverse=True)
        holders, bounds = self.statistics.holders(distinct)
        group, member = sample_members(holders, bounds, np.arange(len(distinct)), _GROUP_SAMPLE)
        counted = self.statistics.labelled[member]
        return self._tally(group[counted], member[counted], which, self.rows[self.shown_on])

    def prescores(self) -> np.ndarray:
        """Return a cheap score (photos, owner's words), by which the words to score in full are chosen."""
        statistics, owned, photos = self.statistics, self.statistics.lexicon.owned, np.arange(len(self.rows))
        prescores = np.zeros((len(self.rows), len(statistics.lexicon)), np.float32)

        def add(table: csr_array, photo: np.ndarray, weights: np.ndarray | float, bonus: float = 0) -> None:
            row = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
            values = table.data * np.broadcast_to(weights, len(photo))[row] + bonus
            np.add.at(prescores.ravel(), photo[row] * prescores.shape[1] + table.indices, values.astype(np.float32))

        add(self.near_words, photos.repeat(NEIGHBOURS), (self.votes + 0.003 * (self.similarity > NOBODY)).ravel())
        add(self.in_folder_name + self.in_caption, photos, 1.0)
        words, gaps = self.around
        add(words, photos.repeat(gaps.shape[1]), 0.02 / (1 + gaps.ravel() / DAY))
        for name in ("shoot", "folder", "spot", "area", "camera"):
            add(self.group(name).counts, photos, 0.2 / (self.group(name).size + 1), bonus=0.05 * (name == "shoot"))
        if self.shown.nnz:
            add(self.companions.counts, self.shown_on, 0.2 / (self.companions.size + 1))
        if statistics.begun.any():
            add(*self._unfinished_nearby, 0.02, bonus=0.01)
        prescores[:, statistics.lexicon.newest] += 0.3
        prescores = prescores[:, :owned]
        prescores += statistics.counts[:owned] / np.float32(10 * statistics.labelled_count + 1)
        if self.zero_shot and statistics.texts:
            z_scores = self.zero_shot.best(statistics.texts.own_z_scores(self.zero_shot.frames))
            prescores += 0.001 * np.exp(1.5 * np.minimum(z_scores, 5))
        return prescores

    def _tally(self, group: np.ndarray, member: np.ndarray, which: np.ndarray, rows: np.ndarray) -> Tally:
        """Tally groups for `rows`, which are in the groups `which`. Each `member` is in `group`; both ascend."""
        statistics = self.statistics
        if not len(member):
            nothing = csr_array((len(rows), len(statistics.lexicon)), dtype=np.float32)
            return Tally(nothing, np.zeros(len(rows), np.intp), np.zeros(len(rows), bool))
        sizes, words = np.bincount(group, minlength=which.max() + 1), statistics.words_on(member)
        pointers = words.indptr[np.append(0, np.cumsum(sizes))]
        counts = csr_array((words.data, words.indices, pointers), shape=(len(sizes), words.shape[1]))
        counts.sum_duplicates()
        keys, wanted = group * len(statistics.labelled) + member, which * len(statistics.labelled) + rows
        includes_self = keys[np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)] == wanted
        return Tally(counts if len(rows) == len(sizes) == 1 else counts[which], sizes[which], includes_self)
