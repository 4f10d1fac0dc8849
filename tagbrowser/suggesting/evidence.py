"""The signals for and against a few words on each photo of a batch. A keyword never vouches for itself."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.blend import logit
from tagbrowser.ranking.ridge import kernel_weights
from tagbrowser.suggesting.batch import Batch
from tagbrowser.suggesting.context import DAY
from tagbrowser.suggesting.knowledge import INTERCEPT, extended

_KERNEL_NEIGHBOURS = 32
_TIME_SCALES = {"minutes": 300, "hours": 3 * 3600, "days": 3 * DAY}

Signals = dict[str, np.ndarray]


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

    @cached_property
    def near_has(self) -> np.ndarray:
        return self.pick_each(self.batch.near_words)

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

    @cached_property
    def signals(self) -> Signals:
        knowledge = self.knowledge
        # An owner who gives one word at a time keyworded just the photos that show it: the rest count as without.
        passed_over = knowledge.piecemeal * min(len(knowledge.teachers) - knowledge.taught, 10 * knowledge.taught)
        signals = {
            "constant": np.ones(self.words.shape, np.float32),
            "frequency": logit((self.counts + 0.3) / (self.taught + 5 + passed_over)) + 4,
            "rarity": 1 / np.sqrt(self.counts + 1),
            "youth": np.broadcast_to(3 / np.sqrt(self.taught + 9), self.words.shape),
            "mentioned": self.pick(self.batch.mentioned),
        }
        signals |= self._neighbours() | self._regression() | self._context() | self._companions()
        return signals | self._text(signals["faint regression"])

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
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The words heard on any photo, and where each of `words` stands among them."""
        distinct, where = np.unique(self.words, return_inverse=True)
        return distinct, where.reshape(self.words.shape)

    @cached_property
    def _sums(self) -> np.ndarray:
        return self.knowledge.lexicon.said_by[self._distinct[0]] @ self.knowledge.ridge.sums

    @cached_property
    def _near_vectors(self) -> np.ndarray:
        return self.knowledge.space.unit(self.batch.near[:, :_KERNEL_NEIGHBOURS])

    def _regression(self) -> Signals:
        batch, sums, where, near = self.batch, self._sums, self._distinct[1], self._near_vectors
        vectors = extended(self.knowledge.space, batch.rows)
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
    def _text_vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """Those of the distinct words heard, with their deviations."""
        assert self.knowledge.texts
        slots = self.knowledge.texts.slot[self._distinct[0]]
        return self.knowledge.texts.vectors[slots], self.knowledge.texts.deviations[slots]

    @cached_property
    def _standing(self) -> np.ndarray:
        assert self.batch.glance
        return np.take_along_axis(self.batch.glance.standing(self._text_vectors[0]), self._distinct[1], axis=1)

    @cached_property
    def text_logits(self) -> np.ndarray:
        """That the word is in the picture, by the text tower alone."""
        assert self.batch.glance
        starter = self.knowledge.lexicon.starter[self.words]
        known = np.take_along_axis(self.batch.glance.logits, starter, axis=1)
        return np.where(starter >= 0, known, self.batch.glance.unknown_word_logits(self._standing))

    def _text(self, regression: np.ndarray) -> Signals:
        if not self.knowledge.texts:
            return {}
        (vectors, deviations), where, batch = self._text_vectors, self._distinct[1], self.batch
        photos = self.knowledge.space.unit(batch.rows), _mix(batch.votes[:, :_KERNEL_NEIGHBOURS], self._near_vectors)
        fit, fit_nearby = (np.take_along_axis(some @ vectors.T / deviations, where, axis=1) for some in photos)
        # How well the word fits the photos that have it: well for "dog", not at all for the dog's name.
        total = (np.einsum("wd,wd->w", self._sums[:, :-1], vectors) / deviations)[where]
        visible = np.clip((total - self.own * fit + 1) / (self.counts + 1), 0, 4)
        seen = np.logaddexp(0, self.text_logits + 1) / 2
        return {
            "standing": self._standing,
            "fit": fit,
            "fit nearby": fit_nearby,
            "rare fit": fit / np.sqrt(self.counts + 1),
            "visible": visible,
            "visible fit": np.clip(visible * (fit - visible / 2), -6, 6) / 2,
            "seen": seen,
            "seen and learned": seen * regression / 3,
        }

    def _context(self) -> Signals:
        words, gaps = self.batch.around
        has, signals = self.pick_each(words), {}
        for name, seconds in _TIME_SCALES.items():
            weights = np.exp(-gaps / seconds).astype(np.float32)
            signals[name] = self._departure(_mix(weights, has), weights.sum(axis=1, keepdims=True))
        # Owners keyword some trips more thoroughly than others.
        weights, usual = np.exp(-gaps / _TIME_SCALES["days"]), self.knowledge.usual_size
        lately = ((weights * np.diff(words.indptr).reshape(gaps.shape)).sum(axis=1) + usual) / (weights.sum(axis=1) + 1)
        signals["thorough"] = np.broadcast_to(np.log(lately / usual)[:, None], self.words.shape)
        for name in self.knowledge.context.groups:
            found, size = self.in_group(name)
            signals[name] = self._departure(found, size)
            if name == "shoot":
                # A word that lives in this shoot alone is likely to be a name, a place or the occasion.
                signals["native"] = np.minimum(found / np.maximum(self.counts, 1), 1)
                signals["in shoot"] = (found > 0).astype(np.float32)
                signals["shoot begun"] = np.broadcast_to(size / (size + 1), found.shape)
        return signals

    def in_group(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """How many of the other teachers in the photo's group have the word, and (photos, 1) how many there are."""
        tally = self.batch.group(name)
        found = self.pick(tally.counts) - self.own * tally.includes_self[:, None]
        return found, (tally.size - tally.includes_self)[:, None]

    def _departure(self, found: np.ndarray, size: np.ndarray) -> np.ndarray:
        """How the word's odds among `size` photos differ from its odds in the library; 0 with no photos."""
        return (logit((found + self.share) / (size + 1), 0.02) - logit(self.share, 0.02)).astype(np.float32) / 2

    def _companions(self) -> Signals:
        batch = self.batch
        if not batch.shown.nnz:
            return {}
        tally, photo, columns = batch.companions, batch.shown_on, batch.shown.indices
        others = 1 - self.pick(self.knowledge.lexicon.says[columns], photo)  # 0 where a keyword would vouch for itself
        together = self.pick(tally.counts, photo) - self.own[photo] * tally.includes_self[:, None]
        given = (together + 2 * self.share[photo]) / ((tally.size - tally.includes_self)[:, None] + 2)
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


def _mix(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(photos, m) with (photos, m, n) gives (photos, n)."""
    return (weights[:, None] @ values)[:, 0]
