"""Zero-shot scoring: what the text tower sees in a photo, with no help from the owner's keywords."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.sampling import unit
from tagbrowser.core.keywords import leaf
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


@dataclass(frozen=True, eq=False)
class ZeroShotScores:
    """A batch of photos against the starter vocabulary, which is also the yardstick for any other text."""

    prior: ZeroShotPrior
    vectors: np.ndarray
    mean: np.ndarray  # (photos, 1) of the cosines to the starter captions
    total: np.ndarray  # (photos, 1): the log of the softmax's denominator
    z_scores: np.ndarray  # (photos, starters)
    logits: np.ndarray  # (photos, starters) that each is in the picture

    def z_score(self, texts: np.ndarray) -> np.ndarray:
        """Return by how many deviations each text fits each photo better than words in general: (photos, texts)."""
        return (self.vectors @ texts.T - self.mean) / np.float32(self.prior.deviation)

    def unknown_word_logits(self, z_score: np.ndarray) -> np.ndarray:
        """Return the log odds for words outside the vocabulary, which are scored like its exact words."""
        prior, share = self.prior, sigmoid(z_score / self.prior.temperature - self.total)
        return prior.intercept[0] + prior.slope[0] * z_score + prior.prominence[0] * logit(share, _LEAST_SHARE)

    def logits_like(self, z_score: np.ndarray, starter: np.ndarray) -> np.ndarray:
        """Return the log odds of the starter words that some words are close to, lowered where those fit worse."""
        logits, theirs = (np.take_along_axis(table, starter, axis=1) for table in (self.logits, self.z_scores))
        return logits - self.prior.slope[1] * np.maximum(theirs - z_score - _SAME_FIT, 0)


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
        self._others = [(np.flatnonzero(sizes > n), self._first[sizes > n] + n) for n in range(1, sizes.max())]
        self.commonness = np.array([word.commonness for word in words])
        self.vectors = unit(np.add.reduceat(self._captions, self._first))
        below = [(above, at) for at, word in enumerate(words) for above in (at, *word.ancestors)]
        self._subtrees = csr_array((np.ones(len(below), np.float32), np.array(below).T))
        self._things = np.flatnonzero([leaf(word.path)[0].islower() for word in words])
        self._names = unit(embed_words(embed_texts, NAMES) - self.centre)
        self._bare_centre = np.mean(embed_texts(_bare_words()), axis=0)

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

    def z_scores(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the z-scores (starters, photos), and the mean of each photo's cosines.

        Each photo's own deviation would be no unit: a dog is close to every animal, and so would stand out from none.
        """
        cosines = self._captions @ vectors.T
        best = cosines[self._first]
        mean = cosines.mean(axis=0) + self.prior.crowding * (cosines.std(axis=0) - self.prior.deviation)
        for words, captions in self._others:
            best[words] = np.maximum(best[words], cosines[captions])
        return (best - mean) / np.float32(self.prior.deviation), mean

    def hubness(self, sample: np.ndarray) -> np.ndarray:
        """Return how far each word stands out on any photo at all, as vague ones do.

        It is bounded, or a library of nothing but birds would have no bird in it.
        """
        return np.clip(self.z_scores(sample)[0].sum(axis=1) / (len(sample) + 20), *_HUBNESS_LIMITS)

    def zero_shot(self, vectors: np.ndarray, hubness: np.ndarray) -> ZeroShotScores:
        (z_scores, mean), prior = self.z_scores(vectors), self.prior
        # Of an osprey, a hawk and an eagle only one is the subject, and whichever it is, the subject is a bird.
        best = z_scores.max(axis=0)
        shares = np.exp(np.maximum((z_scores - best) / prior.temperature, -30))
        total = shares.sum(axis=0)
        prominence = logit(np.minimum(self._subtrees @ shares / total, 1), _LEAST_SHARE)
        logits = self._by_commonness(prior.slope) * z_scores + self._by_commonness(prior.prominence) * prominence
        logits += self._by_commonness(prior.intercept) + self._by_commonness(prior.hubness) * hubness[:, None]
        logits[self.commonness == EASILY_MISTAKEN] -= EASILY_MISTAKEN_MARGIN
        total = np.log(total) + best / prior.temperature
        return ZeroShotScores(prior, vectors, mean[:, None], total[:, None], z_scores.T, np.ascontiguousarray(logits.T))

    @property
    def salience(self) -> np.ndarray:
        return self._by_commonness(self.prior.salience)[:, 0]

    def _by_commonness(self, values: tuple[float, float, float]) -> np.ndarray:
        return np.array(values, np.float32)[np.maximum(self.commonness - EXACT, 0), None]


def embed_words(embed_texts: EmbedTexts, words: tuple[str, ...]) -> np.ndarray:
    """Return a unit vector for each word, from its two `captions_for`."""
    vectors = np.asarray(embed_texts([text for word in words for text in captions_for(word)]), np.float32)
    return unit(vectors[0::2] + vectors[1::2])
