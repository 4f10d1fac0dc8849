"""The blend's inputs: signals for and against some words on each photo. A photo's own keyword is never evidence."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.ranking.blend import logit
from tagbrowser.ranking.ridge import kernel_weights
from tagbrowser.suggesting.signals.batch import Batch
from tagbrowser.suggesting.signals.context import DAY
from tagbrowser.suggesting.signals.gear import contradicted
from tagbrowser.suggesting.signals.regression import INTERCEPT, with_intercept
from tagbrowser.suggesting.signals.zero_shot import chance

_KERNEL_NEIGHBOURS = 32
_RECORDED = 8  # the unit of a signal that is a fact, so that few examples can give it a large effect
_GROUPS = ("visit", "lens", "season", "spot", "area")
_TIME_SCALES = {"hours": 3 * 3600, "days": 3 * DAY}

Signals = dict[str, np.ndarray]


class CandidateSignals:
    """A batch, and for each photo some distinct words: `words` is (photos, n). Every array here has that shape.

    With `wanted`, the owner has asked for these words, and so has a use for them. With `answered`, these are the photos
    on which they were answered, and a word is in use even if just that photo has it.
    """

    def __init__(self, batch: Batch, words: np.ndarray, wanted: bool = False, answered: bool = False) -> None:
        self.batch, self.words, self.statistics = batch, words, batch.statistics
        self._slots = np.full((len(words), len(self.statistics.lexicon)), -1, np.int32)
        np.put_along_axis(self._slots, words, np.arange(words.shape[1]), axis=1)
        has = self._has = self.pick(batch.own)
        self.wanted = wanted
        self.own = has * batch.is_labelled[:, None]
        self.in_use = (
            wanted | (self.statistics.uses[words] > has * (not answered)) | self.statistics.lexicon.listed[words]
        )
        self.labelled_count = (self.statistics.labelled_count - batch.is_labelled)[:, None].astype(np.float32)
        # A parent is counted for each keyword below it, which can come to more than there are photos.
        self.counts = np.clip(self.statistics.counts[words] - self.own, 0, self.labelled_count)
        self.share = (self.counts + 0.1) / (self.labelled_count + 0.2)

    @cached_property
    def near_has(self) -> np.ndarray:
        return self.pick_each(self.batch.near_words)

    def pick(self, table: csr_array, photo: np.ndarray | None = None) -> np.ndarray:
        """Return the candidates' cells, from a table whose rows belong to `photo` (by default, one each)."""
        row = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
        slot = self._slots[row if photo is None else photo[row], table.indices]
        picked = np.zeros((table.shape[0], self.words.shape[1]), np.float32)
        chosen = slot >= 0
        picked[row[chosen], slot[chosen]] = table.data[chosen]
        return picked

    def pick_each(self, table: csr_array) -> np.ndarray:
        """Return the candidates' cells as (photos, m, words), from a table with m rows for each photo."""
        each = table.shape[0] // len(self.words)
        return self.pick(table, np.arange(table.shape[0]) // each).reshape(len(self.words), each, -1)

    @cached_property
    def expected(self) -> np.ndarray:
        """The log odds, with no photo to learn from, that the picture shows the word and the owner would give it."""
        statistics, prior = self.statistics, self.statistics.priors.uptake
        seen = salience = np.zeros(self.words.shape, np.float32)
        if statistics.texts:
            seen = chance(self.text_logits)
            salience = statistics.texts.model.salience[statistics.lexicon.starter[self.words]]
        in_use = logit(np.maximum(seen * prior.new_owner, prior.unseen_word))
        return np.where(self.in_use, in_use, logit(seen * statistics.uptake[self.words]) + salience).astype(np.float32)

    @cached_property
    def offset(self) -> np.ndarray:
        """The log odds that the weighted signals are added to. They fade as more photos have the word."""
        return self.expected / (self.counts + 1)

    def signals(self) -> Signals:
        on_gear = (self.in_group(name)[0] for name in ("camera", "lens"))
        is_contradicted = contradicted(self.batch, self.words, *on_gear)
        # What other photos teach does not outweigh this one's own EXIF.
        is_taught = (self.counts > 0) & ~is_contradicted
        signals = {name: signal * is_taught for name, signal in self._known().items()} if is_taught.any() else {}
        signals |= self._unknown() | {"contradicted": _RECORDED * is_contradicted.astype(np.float32)}
        # A folder's name counts for less the more of its photos are finished.
        named = self.pick(self.batch.in_folder_name) / (self.in_group("folder")[1] + 1)
        return signals | {"in folder name": named, "in caption": self.pick(self.batch.in_caption) / 2}

    def _known(self) -> Signals:
        """Return the signals for words that labelled photos have."""
        signals = {
            "constant": np.ones(self.words.shape, np.float32),
            "frequency": logit((self.counts + 0.3) / (self.labelled_count + 5)) + 4,
            "youth": 3 / np.sqrt(self.labelled_count + 9),
            "offset": self.offset,
        }
        signals |= self._neighbours() | self._regression() | self._context() | self._companions()
        signals |= self._text(signals["faint regression"])
        if "keywords" in signals:  # an owner stops at some number of keywords, however many more would fit
            signals["keywords and regression"] = signals["keywords"] * signals["regression"]
        return signals

    @cached_property
    def in_shoot_so_far(self) -> np.ndarray:
        """Whether another photo of the shoot has the word, finished or not."""
        shoot = self.batch.shoot_so_far
        return self.pick(shoot.counts) > self._has * shoot.includes_self[:, None]

    def _unknown(self) -> Signals:
        """Return the signals for words on no finished photo: `new` to the owner, or taken up `late`.

        In an empty library most are 0, and leave `expected` as it is.
        """
        weight = (self.counts == 0) * (not self.wanted) * self.labelled_count / (self.labelled_count + 3)
        late = weight * self.in_use
        # A name that was given here stays unproven while the finished photos with it are just those of this shoot.
        found, size = self.in_group("shoot")
        is_given = self.statistics.is_given_here[self.words]
        is_unproven = (self.counts == 0) | (is_given & (found == self.counts) & (found == size))
        is_name = self.statistics.is_name[self.words]
        return {
            "name in shoot": (self.in_shoot_so_far & is_unproven & is_name).astype(np.float32),
            "new": weight - late,
            "late": late,
            "late, expected": late * (self.expected + 3),
            "late, library": late * np.log10(self.labelled_count + 1),
        }

    def _neighbours(self) -> Signals:
        batch = self.batch
        vote = _weighted_sum(batch.votes, self.near_has)
        closest = (np.maximum(batch.similarity, 0)[:, :, None] * self.near_has).max(axis=1)
        return {
            "vote": np.sqrt(vote),
            "closest": closest,
            "twin": np.maximum(closest - 0.7, 0) / 0.3,
            "familiar": np.broadcast_to(np.maximum(batch.similarity[:, :1], 0), vote.shape),
        }

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The candidates on any photo, and where each of `words` stands among them."""
        distinct, where = np.unique(self.words, return_inverse=True)
        return distinct, where.reshape(self.words.shape)

    @cached_property
    def _sums(self) -> np.ndarray:
        return self.statistics.basis.regression.ridge.summed(self.statistics.lexicon.implied_by[self._distinct[0]])

    @cached_property
    def _near_vectors(self) -> np.ndarray:
        return self.statistics.index.unit(self.batch.near[:, :_KERNEL_NEIGHBOURS])

    def _regression(self) -> Signals:
        """Return the ridge regression's predictions, with its errors on the nearest photos corrected by a kernel."""
        batch, sums, where, near = self.batch, self._sums, self._distinct[1], self._near_vectors
        vectors = with_intercept(self.statistics.index, batch.rows)
        weights = kernel_weights(near, batch.similarity[:, :_KERNEL_NEIGHBOURS], sharpness=3, noise=0.4)
        explained = np.column_stack([_weighted_sum(weights, near), INTERCEPT * weights.sum(axis=1)])
        solved = self.statistics.basis.regression.ridge.solve(
            np.stack([vectors, explained], axis=1), vectors * batch.is_labelled[:, None]
        )
        at_self = np.einsum("npd,nd->pn", solved, vectors)[:, :, None]
        linear, counted = (np.take_along_axis(solved[:, p] @ sums.T, where, 1) - self.own * at_self[p] for p in (0, 1))
        local = _weighted_sum(weights, self.near_has[:, :_KERNEL_NEIGHBOURS])
        both = np.clip(linear - counted + local, -0.1, 1.1)
        return {
            "regression": both,
            "faint regression": np.log(np.clip(both, 0, 1) + 0.03) - np.log(0.03),
            "likeness": np.arcsinh(5 * linear / (at_self[0] + 1e-9) / np.sqrt(self.counts + 1)),
        }

    @cached_property
    def _text_vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """The text vectors of the distinct candidates, with their deviations."""
        assert self.statistics.texts
        vectors = self.statistics.texts.vectors(self._distinct[0])
        return vectors, self.statistics.texts.deviations(vectors)

    @cached_property
    def _z_by_frame(self) -> np.ndarray:
        seen = self.batch.zero_shot
        assert seen
        return np.take_along_axis(seen.frames.z_score(self._text_vectors[0]), seen.by_frame(self._distinct[1]), axis=1)

    @property
    def _z_score(self) -> np.ndarray:
        assert self.batch.zero_shot
        return self.batch.zero_shot.best(self._z_by_frame)

    @cached_property
    def text_logits(self) -> np.ndarray:
        """The log odds that the word is in the picture, by the text tower alone."""
        seen, texts = self.batch.zero_shot, self.statistics.texts
        assert seen and texts
        hubness = texts.model.hubness(self._text_vectors[0])[self._distinct[1]]
        is_starter = self.statistics.lexicon.starter[self.words] >= 0
        of_words = map(seen.by_frame, (hubness, texts.meaning[self.words], is_starter))
        return seen.best(seen.frames.word_logits(self._z_by_frame, *of_words))

    @cached_property
    def _fit(self) -> np.ndarray:
        return self._fit_to(self.statistics.index.unit(self.batch.rows))

    def _fit_to(self, photos: np.ndarray) -> np.ndarray:
        """Return how well each word's text fits these vectors, in deviations from the library's mean."""
        vectors, deviations = self._text_vectors
        return np.take_along_axis(photos @ vectors.T / deviations, self._distinct[1], axis=1)

    @cached_property
    def visible(self) -> np.ndarray:
        """How well the word fits the photos that have it: well for "dog", and not at all for the dog's name."""
        vectors, deviations = self._text_vectors
        total = (np.einsum("wd,wd->w", self._sums[:, :-1], vectors) / deviations)[self._distinct[1]]
        return np.clip((total - self.own * self._fit + 1) / (self.counts + 1), 0, 4)

    def _text(self, regression: np.ndarray) -> Signals:
        if not self.statistics.texts:
            return {}
        fit, visible = self._fit, self.visible
        fit_nearby = self._fit_to(_weighted_sum(self.batch.votes[:, :_KERNEL_NEIGHBOURS], self._near_vectors))
        seen = np.logaddexp(0, self.text_logits + 1) / 2
        return {
            "z_score": self._z_score,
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
            signals[name] = self._log_odds_ratio(_weighted_sum(weights, has), weights.sum(axis=1, keepdims=True))
        found, size = self.in_group("shoot")
        signals["in shoot"] = (found > 0).astype(np.float32)
        signals["shoot begun"] = np.broadcast_to(size / (size + 1), found.shape)
        return signals | {name: self._log_odds_ratio(*self.in_group(name)) for name in _GROUPS}

    def in_group(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Count the other labelled photos of each photo's group that have the word, and (photos, 1) all of them."""
        tally = self.batch.group(name)
        found = self.pick(tally.counts) - self.own * tally.includes_self[:, None]
        return found, (tally.size - tally.includes_self)[:, None]

    def _log_odds_ratio(self, found: np.ndarray, size: np.ndarray) -> np.ndarray:
        """Return how the word's log odds among `size` photos differ from those in the library; 0 with no photos."""
        return (logit((found + self.share) / (size + 1), 0.02) - logit(self.share, 0.02)).astype(np.float32) / 2

    def _companions(self) -> Signals:
        """Return how many other keywords the photo has, and how much likelier the word is on photos with those."""
        batch = self.batch
        if not batch.shown.nnz:
            return {}
        tally, photo, columns = batch.companions, batch.shown_on, batch.shown.indices
        others = 1 - self.pick(self.statistics.lexicon.implies[columns], photo)  # 0 for the keyword itself
        # One that is on no finished photo, or on all of them, tells nothing.
        size = (tally.size - tally.includes_self)[:, None]
        others *= (
            size
            / (size + 1)
            * (1 - self.statistics.column_counts[columns] / (self.statistics.labelled_count + 1))[:, None]
        )
        together = self.pick(tally.counts, photo) - self.own[photo] * tally.includes_self[:, None]
        given = (together + 2 * self.share[photo]) / (size + 2)
        lift = logit(given, 0.005) - logit(self.share[photo], 0.005)
        by_photo = csr_array((np.ones(len(photo), np.float32), np.arange(len(photo)), batch.shown.indptr))
        number = by_photo @ (others * self.statistics.ownness[columns, None])
        return {
            "keyworded": np.minimum(number, 1),
            "keywords": np.log1p(number),
            "company": by_photo @ (lift * others) / np.sqrt(np.maximum(by_photo @ others, 1)) / 2,
        }


def _weighted_sum(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the weighted sums (photos, n) of values (photos, m, n), for weights (photos, m)."""
    return (weights[:, None] @ values)[:, 0]
