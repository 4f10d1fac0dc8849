"""From captions' z-scores to the probability that a picture shows a word.

Keywords are partial labels of that: a word is on a photo with probability c · P(shown), where c is its propensity
(Elkan and Noto, 2008). Each common word of a source has a propensity of its own. The exact words share one, or that of
a word which the model often mistakes would only fall, and hide the mistakes.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.priors.optimising import best_threshold, least_deviance
from benchmarks.priors.sources import Source
from tagbrowser.core import gazetteer
from tagbrowser.core.snapshot import EmbedTexts
from tagbrowser.suggesting.priors import Priors, ZeroShotPrior
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.zero_shot import StarterModel, chance, embed_words
from tagbrowser.suggesting.words.lexicon import starters_for
from tagbrowser.suggesting.words.vocabulary import COMMON, EVERYWHERE, EXACT, starters

PHOTOS = 2000  # of each source
FEWEST_USES = 4
NEUTRAL = np.array([*np.repeat([-4.0, 2.0, 0.2, 0.0], 3), np.log(0.4), 1.0])


def _prior(values: np.ndarray, rest: ZeroShotPrior) -> ZeroShotPrior:
    a, b, c, d = ((x, y, z) for x, y, z in values[:-2].reshape(4, 3).tolist())
    temperature, crowding = float(np.exp(values[-2])), float(values[-1])
    return replace(rest, crowding=crowding, intercept=a, slope=b, prominence=c, hubness=d, temperature=temperature)


class Labels:
    """Which of a source's finished photos have which starter words."""

    def __init__(self, source: Source, priors: Priors) -> None:
        statistics = source.statistics(source.keyworded, priors)
        assert statistics.texts
        rows = spread(np.flatnonzero(statistics.labelled & source.snapshot.features.present), PHOTOS)
        has, starter = statistics.words_on(rows).toarray() > 0, statistics.lexicon.starter
        self._model, self._vectors = statistics.texts.model, source.snapshot.features.vectors[rows]
        is_exact = self._model.commonness[starter] == EXACT
        words = np.flatnonzero((starter >= 0) & (has.sum(axis=0) >= np.where(is_exact, 1, FEWEST_USES)))
        self._starters, self.truth = starter[words], has[:, words]
        self._group = np.unique(np.where(is_exact[words], -1, words), return_inverse=True)[1]
        self.deviation = float((self._vectors @ self._model.vectors.T).std(axis=1).mean())

    def predicted(self, prior: ZeroShotPrior) -> np.ndarray:
        return np.multiply(*self._explained(prior, self._group))

    def propensities(self, prior: ZeroShotPrior) -> np.ndarray:
        """For an exact word, a common one and one that is everywhere: the median, or NaN with too few such words."""
        found, kind = self._explained(prior, np.arange(len(self._group)))[1], self._model.commonness[self._starters]
        each = (found[(kind == one) & (self.truth.sum(axis=0) >= FEWEST_USES)] for one in (EXACT, COMMON, EVERYWHERE))
        return np.array([np.median(some) if len(some) >= 5 else np.nan for some in each])

    def _explained(self, prior: ZeroShotPrior, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """P(shown), and each group's likeliest propensity, found by expectation maximisation."""
        self._model.prior = prior
        logits = self._model.zero_shot(self._vectors).logits
        shown, propensity = chance(logits[:, self._starters]), np.full(len(self._starters), 0.3, np.float32)
        given = np.bincount(group, self.truth.sum(axis=0))
        for _ in range(20):
            hidden = np.where(self.truth, 1, shown * (1 - propensity) / (1 - shown * propensity))
            propensity = (given / np.bincount(group, hidden.sum(axis=0)))[group].astype(np.float32)
        return shown, propensity


def thing_margin(source: Source, priors: Priors) -> float:
    """What best tells the starter words' synonyms, which are things, from the names of towns."""
    model = StarterModel(source.embed_texts, priors.zero_shot)
    things = spread(np.array([synonym for word in starters() for synonym in word.synonyms]), 200).tolist()
    towns = gazetteer._towns()
    words = [*things, *map(towns.name, spread(np.arange(len(towns.points)), 200))]
    margins = model.meanings(embed_words(source.embed_texts, tuple(words)))[1]
    return best_threshold(margins, np.arange(len(words)) < len(things))


def same_meaning(embed_texts: EmbedTexts, priors: Priors) -> float:
    """What best tells translations that find their starter word from those that find another, and from towns."""
    lines = Path(__file__).with_name("translations.txt").read_text(encoding="utf-8").splitlines()[1:]
    pairs = [
        (word, [*starters_for(ours, ()), -1][0])
        for ours, others in (x.split(": ") for x in lines)
        for word in others.split(", ")
    ]
    towns = gazetteer._towns()
    words, meant = zip(
        *pairs, *((towns.name(at), -1) for at in spread(np.arange(len(towns.points)), 1000)), strict=True
    )
    vectors = embed_texts([word.lower() for word in words])
    nearest, likeness = StarterModel(embed_texts, priors.zero_shot).nearest_to_bare_words(vectors)
    return best_threshold(likeness, nearest == meant)


def fit_zero_shot(sources: Sequence[Source], priors: Priors, report: Callable[[str], None]) -> ZeroShotPrior:
    means = [np.mean(source.snapshot.features.vectors[:], axis=0) for source in sources]
    rest = replace(priors.zero_shot, typical_photo=tuple(np.mean(means, axis=0).tolist()))
    labels = [Labels(source, replace(priors, zero_shot=rest)) for source in sources]
    deviation = float(np.mean([each.deviation for each in labels]))
    rest = replace(rest, deviation=deviation, thing_margin=thing_margin(sources[0], priors))
    truth = np.concatenate([each.truth.ravel() for each in labels])

    def predicted(values: np.ndarray) -> np.ndarray:
        return np.concatenate([each.predicted(_prior(values, rest)).ravel() for each in labels])

    prior = _prior(least_deviance(predicted, truth, np.ones(len(truth)), NEUTRAL, NEUTRAL, 4.0, report), rest)
    each = np.log([source.propensities(prior) for source in labels])
    exact, common, everywhere = np.nanmean(each - each[:, :1], axis=0).tolist()
    return replace(
        prior, salience=(exact, common, everywhere), same_meaning=same_meaning(sources[0].embed_texts, priors)
    )
