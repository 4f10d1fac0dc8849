"""The signals for and against each of a few words on a batch of photos. A photo's own keywords never vouch for themselves."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.blend import logit
from tagbrowser.ranking.ridge import kernel_weights
from tagbrowser.ranking.vote import NOBODY, vote_weights
from tagbrowser.suggesting.context import DAY, sample_members
from tagbrowser.suggesting.knowledge import INTERCEPT, Knowledge, extended
from tagbrowser.suggesting.space import Neighbours
from tagbrowser.suggesting.texts import Glance, unknown_word_logits

NEIGHBOURS = 48
_KERNEL_NEIGHBOURS = 32
_GROUP_SAMPLE = 100
_WHOLE_SHOOT = 3000
_TIME_SCALES = {"minutes": 300, "hours": 3 * 3600, "days": 3 * DAY}

Signals = dict[str, np.ndarray]


class Batch:
    """Photos with their neighbours. `shown` (photos, columns) is the keywords that they are taken to have."""

    def __init__(self, knowledge: Knowledge, found: Neighbours, shown: csr_array | None = None) -> None:
        self.knowledge, self.rows, self.near, self.similarity = knowledge, found.rows, found.near, found.similarity
        self.shown = knowledge.snapshot.keywords.assigned[self.rows] if shown is None else shown
        self.own = knowledge.words_on(self.rows)
        self.teaches = knowledge.teachers[self.rows]
        self.near_words = knowledge.words_on(self.near.ravel())
        self.votes = vote_weights(self.similarity, 0.08, abstain_at=0.3)
        self._groups: dict[str, tuple[csr_array, np.ndarray, np.ndarray]] = {}

    @cached_property
    def glance(self) -> Glance | None:
        return self.knowledge.texts.glance(self.rows) if self.knowledge.texts else None

    @cached_property
    def standing(self) -> np.ndarray:
        """(photos, owner's words)"""
        assert self.glance and self.knowledge.texts
        return self.glance.standing(self.knowledge.texts.vectors)[:, self.knowledge.texts.slot]

    @cached_property
    def mentioned(self) -> csr_array:
        lexicon, phrases = self.knowledge.lexicon, self.knowledge.context.phrases
        return _table(
            [{w for key in phrases(row) for w in lexicon.with_key(key)} for row in self.rows.tolist()], len(lexicon)
        )

    @cached_property
    def around(self) -> tuple[csr_array, np.ndarray]:
        """The words of the teachers nearest in time, and the seconds to them."""
        rows, gaps = self.knowledge.context.around(self.rows, *self.knowledge.timeline)
        return self.knowledge.words_on(rows.ravel()), gaps

    def group(self, name: str) -> tuple[csr_array, np.ndarray, np.ndarray]:
        """Word counts among the teachers of each photo's group, how many those are, and whether the photo is one."""
        if name not in self._groups:
            groups, knowledge = self.knowledge.context.groups[name], self.knowledge
            codes = groups.codes[self.rows]
            distinct = np.unique(codes[codes >= 0])
            limit = _WHOLE_SHOOT if name == "shoot" else _GROUP_SAMPLE * len(groups.codes) // max(knowledge.taught, 1)
            which = np.where(codes >= 0, np.searchsorted(distinct, codes), len(distinct))
            sample = sample_members(groups.members, groups.bounds, distinct, limit)
            self._groups[name] = _tally(knowledge, *sample, len(distinct) + 1, which, self.rows)
        return self._groups[name]

    def promise(self) -> np.ndarray:
        """(photos, owner's words): a rough score, to choose which words get the full hearing."""
        knowledge, owned = self.knowledge, self.knowledge.lexicon.owned
        support = _weighted(self.votes + 0.003 * (self.similarity > NOBODY)) @ self.near_words + self.mentioned
        support += _weighted(0.02 / (1 + self.around[1] / DAY)) @ self.around[0]
        for name in ("shoot", "folder", "spot", "area", "camera"):
            counts, size, _ = self.group(name)
            shares = 0.2 * counts.data / np.repeat(size, np.diff(counts.indptr)) + 0.05 * (name == "shoot")
            support += csr_array((shares, counts.indices, counts.indptr), shape=counts.shape)
        promise = support.astype(np.float32).toarray()[:, :owned] + knowledge.counts[:owned] / (
            10 * knowledge.taught + 1
        )
        if self.shown.nnz:
            counts, size, _, photo, _ = self.companions
            by_photo = csr_array((0.2 / (size + 1), (photo, np.arange(len(photo)))), shape=(len(self.rows), len(photo)))
            promise += (by_photo.astype(np.float32) @ counts).toarray()[:, :owned]
        if self.glance:
            promise += 0.001 * np.exp(1.5 * np.minimum(self.standing, 5))
        return promise

    @cached_property
    def companions(self) -> tuple[csr_array, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """As `group`, for the photos with each shown keyword; then the photo and the column of each."""
        photo = np.repeat(np.arange(len(self.rows)), np.diff(self.shown.indptr))
        distinct, which = np.unique(self.shown.indices, return_inverse=True)
        sample = sample_members(*self.knowledge.holders(distinct), np.arange(len(distinct)), _GROUP_SAMPLE)
        return *_tally(self.knowledge, *sample, len(distinct), which, self.rows[photo]), photo, self.shown.indices


class Hearing:
    """A batch, and for each photo some distinct words: `words` is (photos, n). Every array here has that shape."""

    def __init__(self, batch: Batch, words: np.ndarray) -> None:
        self.batch, self.words, self.knowledge = batch, words, batch.knowledge
        self._slots = np.full((len(words), len(self.knowledge.lexicon)), -1, np.int32)
        np.put_along_axis(self._slots, words, np.arange(words.shape[1]), axis=1)
        self.own = self.pick(batch.own) * batch.teaches[:, None]
        self.counts = np.maximum(self.knowledge.counts[words] - self.own, 0)
        self.taught = (self.knowledge.taught - batch.teaches)[:, None].astype(np.float32)
        self.share = (self.counts + 0.1) / (self.taught + 0.2)
        self.near_has = self.pick_each(batch.near_words)

    def pick(self, table: csr_array, photo: np.ndarray | None = None) -> np.ndarray:
        """The cells of the words heard, from a table whose rows belong to `photo` (by default, one each)."""
        row = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
        slot = self._slots[row if photo is None else photo[row], table.indices]
        picked = np.zeros((table.shape[0], self.words.shape[1]), np.float32)
        heard = slot >= 0
        picked[row[heard], slot[heard]] = table.data[heard]
        return picked

    def pick_each(self, table: csr_array) -> np.ndarray:
        """(photos, m, words), from a table with m rows for each photo."""
        each = table.shape[0] // len(self.words)
        return self.pick(table, np.arange(table.shape[0]) // each).reshape(len(self.words), each, -1)

    def signals(self) -> Signals:
        signals = {
            "constant": np.ones(self.words.shape, np.float32),
            "frequency": logit(self.frequency) + 4,
            "rarity": 1 / np.sqrt(self.counts + 1),
            "youth": np.broadcast_to(3 / np.sqrt(self.taught + 9), self.words.shape),
            "mentioned": self.pick(self.batch.mentioned),
        }
        return signals | self._neighbours() | self._regression() | self._text() | self._context() | self._companions()

    @cached_property
    def frequency(self) -> np.ndarray:
        """An owner who gives one word at a time keyworded just the photos that show it: the rest count as without."""
        knowledge = self.knowledge
        single = np.count_nonzero(knowledge.sizes == 1) / max(np.count_nonzero(knowledge.sizes), 1)
        passed_over = max(2 * single - 1, 0) * min(len(knowledge.teachers) - knowledge.taught, 10 * knowledge.taught)
        return (self.counts + 0.3) / (self.taught + 5 + passed_over)

    def _neighbours(self) -> Signals:
        batch = self.batch
        vote = _mix(batch.votes, self.near_has)
        closest = (np.maximum(batch.similarity, 0)[:, :, None] * self.near_has).max(axis=1)
        return {
            "vote": np.sqrt(vote),
            "closest": closest,
            "twin": np.maximum(closest - 0.7, 0) / 0.3,
            "familiar": np.broadcast_to(np.maximum(batch.similarity[:, :1], 0), vote.shape),
        }

    @cached_property
    def _sums(self) -> tuple[np.ndarray, np.ndarray]:
        """The regression's sums for the distinct words heard, and where each word stands among those."""
        distinct, where = np.unique(self.words, return_inverse=True)
        return self.knowledge.lexicon.said_by[distinct] @ self.knowledge.ridge.sums, where.reshape(self.words.shape)

    def _regression(self) -> Signals:
        batch, space, (sums, where) = self.batch, self.knowledge.space, self._sums
        vectors, near = extended(space, batch.rows), space.unit(batch.near[:, :_KERNEL_NEIGHBOURS])
        weights = kernel_weights(near, batch.similarity[:, :_KERNEL_NEIGHBOURS], sharpness=3, noise=0.4)
        explained = np.column_stack([_mix(weights, near), INTERCEPT * weights.sum(axis=1)])
        solved = self.knowledge.ridge.solve(np.stack([vectors, explained], axis=1), vectors * batch.teaches[:, None])
        at_self = np.einsum("npd,nd->pn", solved, vectors)[:, :, None]
        linear, counted = (np.take_along_axis(solved[:, p] @ sums.T, where, 1) - self.own * at_self[p] for p in (0, 1))
        local = _mix(weights, self.near_has[:, :_KERNEL_NEIGHBOURS])
        both = np.clip(linear - counted + local, -0.1, 1.1)
        return {
            "regression": both,
            "faint regression": np.log(np.clip(both, 0, 1) + 0.03) - np.log(0.03),
            "sure regression": np.maximum(both - 0.5, 0),
            "linear": np.clip(linear, -0.2, 1.2),
            "likeness": np.arcsinh(5 * linear / (at_self[0] + 1e-9) / np.sqrt(self.counts + 1)),
        }

    @cached_property
    def text_logits(self) -> np.ndarray:
        """That the word is in the picture, by the text tower alone."""
        assert self.batch.glance
        starter = self.knowledge.lexicon.starter[self.words]
        unknown = unknown_word_logits(np.take_along_axis(self.batch.standing, self.words, axis=1))
        return np.where(starter >= 0, np.take_along_axis(self.batch.glance.logits, starter, axis=1), unknown)

    def _text(self) -> Signals:
        texts, (sums, where) = self.knowledge.texts, self._sums
        if not texts:
            return {}
        slots = texts.slot[np.unique(self.words)]
        directions = texts.vectors[slots] / texts.deviations[slots, None]
        fit = np.take_along_axis(self.knowledge.space.unit(self.batch.rows) @ directions.T, where, axis=1)
        # How well the word fits the photos that have it: well for "dog", not at all for the dog's name.
        visible = (np.einsum("wd,wd->w", sums[:, :-1], directions)[where] - self.own * fit + 1) / (self.counts + 1)
        visible = np.clip(visible, 0, 4)
        standing = np.take_along_axis(self.batch.standing, self.words, axis=1)
        return {
            "standing": standing,
            "fit": fit,
            "rare fit": fit / np.sqrt(self.counts + 1),
            "visible": visible,
            "visible fit": np.clip(visible * (fit - visible / 2), -6, 6) / 2,
            "seen": np.logaddexp(0, self.text_logits + 1) / 2,
        }

    def _context(self) -> Signals:
        words, gaps = self.batch.around
        has, signals = self.pick_each(words), {}
        for name, seconds in _TIME_SCALES.items():
            weights = np.exp(-gaps / seconds).astype(np.float32)
            signals[name] = self._departure(_mix(weights, has), weights.sum(axis=1, keepdims=True))
        for name in self.knowledge.context.groups:
            counts, size, is_member = self.batch.group(name)
            found, size = self.pick(counts) - self.own * is_member[:, None], (size - is_member)[:, None]
            signals[name] = self._departure(found, size)
            if name == "shoot":
                # A word that lives in this shoot alone is likely to be a name, a place or the occasion.
                signals["native"] = np.minimum(found / np.maximum(self.counts, 1), 1)
                signals["in shoot"] = (found > 0).astype(np.float32)
                signals["shoot begun"] = np.broadcast_to(size / (size + 1), found.shape)
        return signals

    def _departure(self, found: np.ndarray, size: np.ndarray) -> np.ndarray:
        """How the word's odds among `size` photos differ from its odds in the library; 0 with no photos."""
        return (logit((found + self.share) / (size + 1), 0.02) - logit(self.share, 0.02)).astype(np.float32) / 2

    def _companions(self) -> Signals:
        batch = self.batch
        if not batch.shown.nnz:
            return {}
        counts, size, is_member, photo, columns = batch.companions
        others = 1 - self.pick(self.knowledge.lexicon.says[columns], photo)  # 0 where a keyword would vouch for itself
        together = self.pick(counts, photo) - self.own[photo] * is_member[:, None]
        given = (together + 2 * self.share[photo]) / ((size - is_member)[:, None] + 2)
        lift = logit(given, 0.005) - logit(self.share[photo], 0.005)
        by_photo = csr_array((np.ones(len(photo), np.float32), np.arange(len(photo)), batch.shown.indptr))
        number, strongest = by_photo @ others, np.zeros(self.words.shape)
        starts = np.flatnonzero(np.diff(batch.shown.indptr))
        strongest[starts] = np.maximum.reduceat(given * others, batch.shown.indptr[starts])
        return {
            "keyworded": np.minimum(number, 1),
            "keywords": np.log1p(number),
            "company": by_photo @ (lift * others) / np.sqrt(np.maximum(number, 1)) / 2,
            "best company": strongest,
        }


def _tally(
    knowledge: Knowledge, group: np.ndarray, member: np.ndarray, groups: int, which: np.ndarray, rows: np.ndarray
) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """For each of `rows`, in group `which`: the word counts of its teachers, their number, and whether it is one."""
    teaching = knowledge.teachers[member]
    group, member = group[teaching], member[teaching]
    if not len(member):
        nothing = csr_array((len(rows), len(knowledge.lexicon)), dtype=np.float32)
        return nothing, np.zeros(len(rows), np.intp), np.zeros(len(rows), bool)
    sizes = np.bincount(group, minlength=groups)
    by_group = csr_array((np.ones(len(member), np.float32), np.arange(len(member)), np.append(0, np.cumsum(sizes))))
    total = len(knowledge.teachers)
    keys, wanted = group * total + member, which * total + rows  # the keys are ascending
    is_member = keys[np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)] == wanted
    return (by_group @ knowledge.words_on(member))[which], sizes[which], is_member


def _mix(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(photos, m) with (photos, m, n) gives (photos, n)."""
    return (weights[:, None] @ values)[:, 0]


def _weighted(weights: np.ndarray) -> csr_array:
    """Sums each photo's m rows of a table."""
    count, each = weights.shape
    return csr_array((weights.ravel().astype(np.float32), np.arange(count * each), np.arange(count + 1) * each))


def _table(rows: list[set[int]], width: int) -> csr_array:
    indices = np.array([word for row in rows for word in row], np.int32)
    return csr_array(
        (np.ones(len(indices), np.float32), indices, np.cumsum([0, *map(len, rows)])), shape=(len(rows), width)
    )
