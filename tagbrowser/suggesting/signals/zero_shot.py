"""Zero-shot scoring: the probability that a photo shows a word, from that photo and that word alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.sampling import unit
from tagbrowser.core.keywords import leaf
from tagbrowser.core.packed import Vectors, products
from tagbrowser.core.snapshot import EmbedTexts
from tagbrowser.ranking.blend import logit, sigmoid
from tagbrowser.suggesting.priors import EASILY_MISTAKEN_MARGIN, MOST_SURE, ZeroShotPrior
from tagbrowser.suggesting.words.vocabulary import EASILY_MISTAKEN, EXACT, caption, starter_texts, starters

_SAME_FIT = 0.5  # z-scores: the starter captions are chosen with care, and do this much better than a bare word
_LEAST_SHARE = 1e-4  # of the softmax: past this, being a side matter counts no further against a word
_HUBNESS_LIMITS = (0.2, 1.2)
_BARE_STEP = 28
# Keywords of the kinds that no picture can tell. A word is judged by how much nearer it is to things than to these.
NAMES = (
    "Anna",
    "John Smith",
    "Maria",
    "France",
    "Kenya",
    "Boston",
    "2019",
    "untitled",
    "favourites",
    "client",
    "project",
)


def captions_for(keyword: str, synonyms: tuple[str, ...] = ()) -> list[str]:
    """Return the texts for a keyword: the bare word, and sentences. They err differently, so their mean is best."""
    words = [word.strip('"') or word for word in (leaf(keyword), *synonyms[:3])]
    return [words[0].lower(), *map(caption, words)]


def _bare_words() -> list[str]:
    """Return a sample of starter words, which shows how a bare word differs from a sentence."""
    return [leaf(word.path).lower() for word in starters()[::_BARE_STEP]]


def fixed_texts() -> list[str]:
    """Return the texts that are embedded for any library."""
    return [*starter_texts(), *(text for name in NAMES for text in captions_for(name)), *_bare_words()]


class Yardstick(NamedTuple):
    """How each of some photos fits the starter vocabulary as a whole. Its fit to any one text is judged by that."""

    mean: np.ndarray  # of its cosines to the starter captions
    total: np.ndarray  # the log of the denominator of the softmax that picks its main subject


@dataclass(frozen=True, eq=False)
class ZeroShotScores:
    """A batch of photos against starter words: all of them, or those that were asked for."""

    prior: ZeroShotPrior
    vectors: Vectors
    yardstick: Yardstick
    z_scores: np.ndarray  # (photos, starters)
    logits: np.ndarray  # (photos, starters) that each is in the picture
    shares: np.ndarray  # (photos, starters): the chance that each, or one under it, is the main subject

    def z_score(self, texts: np.ndarray) -> np.ndarray:
        """Return by how many deviations each text fits each photo better than words in general: (photos, texts)."""
        return (self.vectors @ texts.T - self.yardstick.mean[:, None]) / np.float32(self.prior.deviation)

    def word_logits(
        self, z_score: np.ndarray, hubness: np.ndarray, meaning: np.ndarray, is_starter: np.ndarray
    ) -> np.ndarray:
        """Return the log odds (photos, words) that the pictures show any words.

        `meaning` is the column of the starter word that each is or resembles, or -1. A word that only resembles one
        gets its odds, lowered where it fits worse, or else those that it would have as an exact starter word.
        """
        prior, share = self.prior, sigmoid(z_score / self.prior.temperature - self.yardstick.total[:, None])
        alone = prior.intercept[0] + prior.slope[0] * z_score + prior.hubness[0] * hubness
        alone += prior.prominence[0] * logit(share, _LEAST_SHARE)
        logits, theirs = (np.take_along_axis(table, meaning, axis=1) for table in (self.logits, self.z_scores))
        alike = np.where(meaning >= 0, logits - prior.slope[1] * np.maximum(theirs - z_score - _SAME_FIT, 0), -np.inf)
        return np.where(is_starter, logits, np.maximum(alike, alone))


def chance(logits: np.ndarray) -> np.ndarray:
    return MOST_SURE * sigmoid(logits)


class StarterModel:
    """Scores the starter words on photos, by how far their captions stand out among all the others.

    The model's own sigmoid is not used, since it is no calibrated confidence.
    """

    def __init__(self, embed_texts: EmbedTexts, prior: ZeroShotPrior) -> None:
        self.prior, words = prior, starters()
        self._captions = np.asarray(embed_texts(starter_texts()), np.float32)
        self.centre = self._captions.mean(axis=0)
        sizes = np.array([len(word.captions) for word in words])
        self._first = np.cumsum(sizes) - sizes
        self.commonness = np.array([word.commonness for word in words])
        self._sizes, sums = sizes, np.add.reduceat(self._captions, self._first)
        self.vectors, self._lengths = unit(sums), np.linalg.norm(sums, axis=1)
        below = [(above, at) for at, word in enumerate(words) for above in (at, *word.ancestors)]
        self._subtrees = csr_array((np.ones(len(below), np.float32), np.array(below).T))
        self._things = np.flatnonzero([leaf(word.path)[0].islower() for word in words])
        self._names = unit(embed_words(embed_texts, NAMES) - self.centre)
        self._bare_centre = np.mean(embed_texts(_bare_words()), axis=0)
        self._starter_hubness = self.hubness(self.vectors)

    def nearest_to_bare_words(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest starter word to each, and its cosine. In an English sentence, Hund would be misread."""
        cosines = unit(vectors - self._bare_centre) @ unit(self.vectors[self._things] - self.vectors.mean(axis=0)).T
        return self._things[cosines.argmax(axis=1)], cosines.max(axis=1)

    def plain_z_scores(self, vectors: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Return rough z-scores (photos, words) of some starter words, without the cost of all the others."""
        return vectors @ (self.vectors[words] - self.centre).T / self.prior.deviation

    def meanings(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each text's nearest starter word, and by how much it is nearer to that than to any of NAMES."""
        centred = unit(vectors - self.centre)
        closeness = centred @ unit(self.vectors[self._things] - self.centre).T
        return self._things[closeness.argmax(axis=1)], closeness.max(axis=1) - (centred @ self._names.T).max(axis=1)

    def hubness(self, texts: np.ndarray) -> np.ndarray:
        """Return how far each text stands out on any photo at all, as vague and meaningless ones do."""
        typical = np.array(self.prior.typical_photo, np.float32)
        if len(typical) != len(self.centre):  # another model than the one that the priors are for
            typical = np.zeros_like(self.centre)
        return np.clip((texts - self.centre) @ typical / np.float32(self.prior.deviation), *_HUBNESS_LIMITS)

    def zero_shot(self, vectors: np.ndarray) -> ZeroShotScores:
        """Score every starter word."""
        yardstick, z_scores, shares = self._against_all(vectors)
        logits = self._logits(slice(None), z_scores, shares := self._subtrees @ shares)
        return ZeroShotScores(self.prior, vectors, yardstick, z_scores.T, np.ascontiguousarray(logits.T), shares.T)

    def yardstick(self, vectors: np.ndarray) -> Yardstick:
        return self._against_all(vectors)[0]

    def zero_shot_of(self, word: int, vectors: Vectors, yardstick: Yardstick) -> ZeroShotScores:
        """Score one starter word as `zero_shot` does, at the cost of only the words under it, or with -1 none."""
        if word < 0:
            return ZeroShotScores(self.prior, vectors, yardstick, *np.zeros((3, len(vectors), 1), np.float32))
        below = slice(word, self._subtrees[[word]].indices.max() + 1)  # they follow it in the vocabulary
        start = self._first[word]
        cosines = products(self._captions[start : start + self._sizes[below].sum()], vectors)
        z_scores = self._z_scores(below, cosines, yardstick.mean)
        share = np.exp(np.clip(z_scores / self.prior.temperature - yardstick.total, -30, 0)).sum(axis=0)
        logits = self._logits(slice(word, word + 1), z_scores[:1], share[None])
        return ZeroShotScores(self.prior, vectors, yardstick, z_scores[:1].T, logits.T, share[:, None])

    def _against_all(self, vectors: np.ndarray) -> tuple[Yardstick, np.ndarray, np.ndarray]:
        """Return the yardstick, and as (starters, photos) the z-scores and the chances of being the main subject."""
        cosines, prior = self._captions @ vectors.T, self.prior
        mean = cosines.mean(axis=0) + prior.crowding * (cosines.std(axis=0) - prior.deviation)
        z_scores = self._z_scores(slice(None), cosines, mean)
        best = z_scores.max(axis=0)
        shares = np.exp(np.maximum((z_scores - best) / prior.temperature, -30))
        total = shares.sum(axis=0)
        return Yardstick(mean, np.log(total) + best / prior.temperature), z_scores, shares / total

    def _z_scores(self, words: slice, cosines: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """Turn the cosines (captions, photos) of a run of words into their z-scores (words, photos).

        A word goes half by its best caption, and half by all of them together. Each photo's own deviation would be no
        unit: a dog is close to every animal, and so would stand out from none.
        """
        sizes, first = self._sizes[words], self._first[words] - self._first[words][0]
        fits = cosines[first]
        for at in np.flatnonzero(sizes > 1).tolist():
            own = cosines[first[at] : first[at] + sizes[at]]
            fits[at] = (own.max(axis=0) + own.sum(axis=0) / self._lengths[words][at]) / 2
        return (fits - mean) / np.float32(self.prior.deviation)

    def _logits(self, words: slice, z_scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Return the log odds (words, photos). `shares` are the chances that each, or one under it, is the subject.

        Of an osprey, a hawk and an eagle only one is the subject, and whichever it is, the subject is a bird.
        """
        prior = self.prior
        slope, prominence, intercept, hubness = (
            self._by_commonness(each)[words] for each in (prior.slope, prior.prominence, prior.intercept, prior.hubness)
        )
        intercept = intercept + hubness * self._starter_hubness[words, None]
        intercept[self.commonness[words] == EASILY_MISTAKEN] -= EASILY_MISTAKEN_MARGIN
        return slope * z_scores + prominence * logit(np.minimum(shares, 1), _LEAST_SHARE) + intercept

    @property
    def salience(self) -> np.ndarray:
        return self._by_commonness(self.prior.salience)[:, 0]

    def _by_commonness(self, values: tuple[float, float, float]) -> np.ndarray:
        return np.array(values, np.float32)[np.maximum(self.commonness - EXACT, 0), None]


def embed_words(embed_texts: EmbedTexts, words: tuple[str, ...]) -> np.ndarray:
    """Return a unit vector for each word, from its two `captions_for`."""
    vectors = np.asarray(embed_texts([text for word in words for text in captions_for(word)]), np.float32)
    return unit(vectors[0::2] + vectors[1::2])
