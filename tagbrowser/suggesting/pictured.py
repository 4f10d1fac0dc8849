"""The probability that each photo of the library shows a word or a phrase: the panel's, for all photos at once."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import ReferenceType, ref

import numpy as np

from tagbrowser.catalog.cache import LARGE, Cache
from tagbrowser.clustering.sampling import unit
from tagbrowser.core import packed
from tagbrowser.core.snapshot import EmbedTexts, Features, read_only
from tagbrowser.progress import Job
from tagbrowser.ranking.blend import logit
from tagbrowser.suggesting.blend.corrections import unanswered_points
from tagbrowser.suggesting.blend.scores import Scorer
from tagbrowser.suggesting.priors import MOST_SURE, PERHAPS_SHOWN
from tagbrowser.suggesting.signals.neighbours import blocks
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.signals.zero_shot import StarterModel, Yardstick, captions_for, chance
from tagbrowser.suggesting.words.spelling import path_key

_PHOTOS_AT_ONCE, _SCORED_AT_ONCE = 1024, 8192


@dataclass(frozen=True, eq=False)
class _Measured:
    ids: np.ndarray
    checksums: np.ndarray  # of the vectors
    yardstick: Yardstick


class Yardsticks:
    """Remembers each photo's `Yardstick`, which takes far longer than any one word. Any thread may ask."""

    def __init__(self, cache: Cache | None, model: str) -> None:
        self._cache, self._name = cache, f"yardsticks {model}"
        self._last: _Measured | None = None
        self._recent: tuple[ReferenceType[Features], Yardstick] | None = None
        self._is_saved = True

    def of(self, model: StarterModel, ids: np.ndarray, features: Features, job: Job) -> Yardstick:
        """Return the yardstick of every row, measuring the photos that are new or whose vectors have changed."""
        if (recent := self._recent) and recent[0]() is features:
            return recent[1]
        checksums = (features.vectors @ model.centre) * features.present
        both, lacking = np.zeros((2, len(ids)), np.float32), features.present.copy()
        last = self._last or (self._cache.load(self._name, _Measured) if self._cache else None)
        if last and len(last.ids):
            at = np.minimum(np.searchsorted(last.ids, ids), len(last.ids) - 1)
            lacking &= (last.ids[at] != ids) | (np.abs(last.checksums[at] - checksums) > 1e-7)
            both[:] = last.yardstick.mean[at], last.yardstick.total[at]
        for rows in blocks(np.flatnonzero(lacking), _PHOTOS_AT_ONCE):
            job.check()
            both[:, rows] = model.yardstick(features.vectors[rows])
            self._is_saved = False
        self._last = measured = _Measured(ids, checksums, Yardstick(*both))
        self._recent = ref(features), measured.yardstick  # weak, since it would keep outdated vectors in memory
        return measured.yardstick

    def save(self) -> None:
        if self._cache and self._last and not self._is_saved and len(self._last.ids) >= LARGE:
            self._cache.save(self._name, self._last)
            self._is_saved = True


def word_for(statistics: LibraryStatistics, text: str) -> int:
    """Return the word of the lexicon that a text spells, or -1."""
    return next(iter(statistics.lexicon.spelled(key)), -1) if (key := path_key(text)) else -1


def _subject(statistics: LibraryStatistics, text: str, embed: EmbedTexts) -> tuple[np.ndarray, int, bool]:
    """Return a text's vector, the starter word that it resembles or -1, and whether it is that word."""
    texts = statistics.texts
    assert texts
    if (word := word_for(statistics, text)) >= 0 and texts.meaning[word] >= 0:
        return texts.vectors(np.array([word]))[0], texts.meaning[word], statistics.lexicon.starter[word] >= 0
    model, vectors = texts.model, np.asarray(embed(captions_for(text.rstrip(". ") or text)), np.float32)
    vector = unit(vectors.sum(axis=0))
    if len(text.split()) > 1:  # a red car resembles a car, but most cars are not red
        return vector, -1, False
    (translation,), (likeness,) = model.nearest_to_bare_words(vectors[:1])
    if likeness >= model.prior.same_meaning:
        return vectors[0], translation, False
    (nearest,), (margin,) = model.meanings(vector[None])
    return vector, nearest if margin >= model.prior.thing_margin else -1, False


class Pictured(NamedTuple):
    """The log odds that a text is shown."""

    by_row: np.ndarray  # -inf for a photo that is not analysed. A video has its best scene's.
    by_scene: np.ndarray


class Measures:
    """The yardsticks of a library's photos and of its videos' scenes."""

    def __init__(self, cache: Cache | None, model: str) -> None:
        self.photos, self.scenes = Yardsticks(cache, model), Yardsticks(cache, f"{model} scenes")

    def save(self) -> None:
        self.photos.save()
        self.scenes.save()


def pictured(scorer: Scorer, measures: Measures, text: str, embed: EmbedTexts, job: Job) -> Pictured:
    statistics, snapshot = scorer.statistics, scorer.statistics.snapshot
    assert statistics.texts
    model, (vector, meaning, is_starter) = statistics.texts.model, _subject(statistics, text, embed)
    hubness, column = model.hubness(vector[None]), np.array([[min(meaning, 0)]])

    def scored(features: Features, yardstick: Yardstick) -> np.ndarray:
        found = np.empty(len(features.present), np.float32)
        for start in range(0, len(found), _SCORED_AT_ONCE):
            job.check()
            rows = slice(start, start + _SCORED_AT_ONCE)
            own = Yardstick(yardstick.mean[rows], yardstick.total[rows])
            seen = model.zero_shot_of(meaning, packed.part(features.vectors, rows), own)
            found[rows] = seen.word_logits(seen.z_score(vector[None]), hubness, column, np.array(is_starter))[:, 0]
        return found

    logits = scored(snapshot.features, measures.photos.of(model, snapshot.photos.ids, snapshot.features, job))
    by_scene = np.zeros(0, np.float32)
    if table := snapshot.scenes:
        ids = table.photo * 256 + np.arange(len(table.photo)) - np.searchsorted(table.photo, table.photo)
        by_scene = scored(table.features, measures.scenes.of(model, ids, table.features, job))
        videos = snapshot.photos.positions(table.photo)
        logits[videos[videos >= 0]] = -np.inf
        np.maximum.at(logits, videos[videos >= 0], by_scene[videos >= 0])
    logits[~snapshot.features.present] = -np.inf
    if (word := word_for(statistics, text)) >= 0 and scorer.is_corrected(word):
        correction = scorer.seen.of(word)
        for some in blocks(np.flatnonzero(chance(logits) >= PERHAPS_SHOWN), _PHOTOS_AT_ONCE):
            job.check()
            corrected = correction.apply(statistics, unanswered_points(statistics, some), chance(logits[some]))
            logits[some] = logit(corrected / MOST_SURE)
    return Pictured(read_only(logits), by_scene)
