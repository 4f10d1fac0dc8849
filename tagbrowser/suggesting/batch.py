"""A batch of photos, with the keywords of those that resemble them in picture, time, place or company."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.vote import NOBODY, vote_weights
from tagbrowser.suggesting.context import DAY, sample_members
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.lexicon import ones_table
from tagbrowser.suggesting.space import Neighbours
from tagbrowser.suggesting.texts import Glance

NEIGHBOURS = 48
_GROUP_SAMPLE = 100
_WHOLE_SHOOT = 3000


@dataclass(frozen=True, eq=False)
class Tally:
    """For some photos, the teachers of a group that each belongs to."""

    counts: csr_array  # (photos, words)
    size: np.ndarray
    includes_self: np.ndarray


class Batch:
    """`shown` (photos, columns) is the keywords that the photos are taken to have: by default, those they have."""

    def __init__(self, knowledge: Knowledge, found: Neighbours, shown: csr_array | None = None) -> None:
        self.knowledge, self.rows, self.near, self.similarity = knowledge, found.rows, found.near, found.similarity
        self.shown = knowledge.snapshot.keywords.assigned[self.rows] if shown is None else shown
        self.shown_on = np.repeat(np.arange(len(self.rows)), np.diff(self.shown.indptr))
        self.own = knowledge.words_on(self.rows)
        self.teaches = knowledge.teachers[self.rows]
        self.votes = vote_weights(self.similarity, 0.08, abstain_at=0.3)
        self._groups: dict[str, Tally] = {}

    @cached_property
    def near_words(self) -> csr_array:
        return self.knowledge.words_on(self.near.ravel())

    @cached_property
    def glance(self) -> Glance | None:
        return self.knowledge.texts.glance(self.rows) if self.knowledge.texts else None

    @cached_property
    def mentioned(self) -> csr_array:
        """(photos, words): those in the folder's name, the title or the caption."""
        lexicon, phrases = self.knowledge.lexicon, self.knowledge.context.phrases
        words = [{word for key in phrases(row) for word in lexicon.with_key(key)} for row in self.rows.tolist()]
        return ones_table(words, len(lexicon))

    @cached_property
    def around(self) -> tuple[csr_array, np.ndarray]:
        """The words of the teachers nearest in time, and the seconds to them."""
        rows, gaps = self.knowledge.context.around(self.rows, *self.knowledge.timeline)
        return self.knowledge.words_on(rows.ravel()), gaps

    def group(self, name: str) -> Tally:
        if name not in self._groups:
            groups, knowledge = self.knowledge.context.groups[name], self.knowledge
            codes = groups.codes[self.rows]
            distinct = np.unique(codes[codes >= 0])
            limit = _WHOLE_SHOOT if name == "shoot" else _GROUP_SAMPLE * len(groups.codes) // max(knowledge.taught, 1)
            which = np.where(codes >= 0, np.searchsorted(distinct, codes), len(distinct))
            group, member = sample_members(groups.members, groups.bounds, distinct, limit)
            self._groups[name] = self._tally(group, member, which, self.rows)
        return self._groups[name]

    @cached_property
    def companions(self) -> Tally:
        """One row for each shown keyword: the photos that also have it."""
        distinct, which = np.unique(self.shown.indices, return_inverse=True)
        holders, bounds = self.knowledge.holders(distinct)
        group, member = sample_members(holders, bounds, np.arange(len(distinct)), _GROUP_SAMPLE)
        return self._tally(group, member, which, self.rows[self.shown_on])

    def promise(self) -> np.ndarray:
        """(photos, owner's words): a rough score, to choose which words get a full hearing."""
        knowledge, owned, photos = self.knowledge, self.knowledge.lexicon.owned, np.arange(len(self.rows))
        promise = np.zeros((len(self.rows), len(knowledge.lexicon)), np.float32)

        def add(table: csr_array, photo: np.ndarray, weights: np.ndarray | float, bonus: float = 0) -> None:
            row = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
            values = table.data * np.broadcast_to(weights, len(photo))[row] + bonus
            np.add.at(promise.ravel(), photo[row] * promise.shape[1] + table.indices, values.astype(np.float32))

        add(self.near_words, photos.repeat(NEIGHBOURS), (self.votes + 0.003 * (self.similarity > NOBODY)).ravel())
        add(self.mentioned, photos, 1.0)
        words, gaps = self.around
        add(words, photos.repeat(gaps.shape[1]), 0.02 / (1 + gaps.ravel() / DAY))
        for name in ("shoot", "folder", "spot", "area", "camera"):
            add(self.group(name).counts, photos, 0.2 / (self.group(name).size + 1), bonus=0.05 * (name == "shoot"))
        if self.shown.nnz:
            add(self.companions.counts, self.shown_on, 0.2 / (self.companions.size + 1))
        promise[:, knowledge.lexicon.newest] += 0.3
        promise = promise[:, :owned]
        promise += knowledge.counts[:owned] / np.float32(10 * knowledge.taught + 1)
        if self.glance and knowledge.texts:
            standing = self.glance.standing(knowledge.texts.vectors)[:, knowledge.texts.slot]
            promise += 0.001 * np.exp(1.5 * np.minimum(standing, 5))
        return promise

    def _tally(self, group: np.ndarray, member: np.ndarray, which: np.ndarray, rows: np.ndarray) -> Tally:
        """`member` is in `group`, both ascending; and `rows` are in the groups `which`."""
        knowledge = self.knowledge
        group, member = group[knowledge.teachers[member]], member[knowledge.teachers[member]]
        if not len(member):
            nothing = csr_array((len(rows), len(knowledge.lexicon)), dtype=np.float32)
            return Tally(nothing, np.zeros(len(rows), np.intp), np.zeros(len(rows), bool))
        sizes, words = np.bincount(group, minlength=which.max() + 1), knowledge.words_on(member)
        pointers = words.indptr[np.append(0, np.cumsum(sizes))]
        counts = csr_array((words.data, words.indices, pointers), shape=(len(sizes), words.shape[1]))
        counts.sum_duplicates()
        keys, wanted = group * len(knowledge.teachers) + member, which * len(knowledge.teachers) + rows
        includes_self = keys[np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)] == wanted
        return Tally(counts if len(rows) == len(sizes) == 1 else counts[which], sizes[which], includes_self)
