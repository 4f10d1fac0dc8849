"""What the text tower sees in a photo, with no help from the owner's keywords."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core import packed
from tagbrowser.core.keywords import leaf
from tagbrowser.core.snapshot import EmbedTexts, KeywordTable
from tagbrowser.ranking.blend import logit, sigmoid
from tagbrowser.suggesting.priors import EASILY_MISTAKEN_MARGIN, MOST_SURE, ZeroShotPrior
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, blocks, spread
from tagbrowser.suggesting.words.lexicon import Lexicon
from tagbrowser.suggesting.words.vocabulary import EASILY_MISTAKEN, EXACT, caption, starter_texts, starters

_SAME_FIT = 0.5  # z-scores: the starter captions are chosen with care, and do this much better than a bare word
_LEAST_SHARE = 1e-4  # of the softmax: past this, being a side matter counts no further against a word
_HUBNESS_LIMITS = (0.2, 1.2)
_RATE_SAMPLE = 512  # photos
_BARE_STEP = 28
_MANY_WORDS = 10_000  # from which their vectors are held in 8 bits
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

Word = tuple[str, tuple[str, ...]]  # a path, and its synonyms


def captions_for(keyword: str, synonyms: tuple[str, ...] = ()) -> list[str]:
    """The bare word and a sentence err in different ways, so that their mean is better than either."""
    words = [word.strip('"') or word for word in (leaf(keyword), *synonyms[:3])]
    return [words[0].lower(), *map(caption, words)]


def _bare_words() -> list[str]:
    """A sample, which shows how a bare word differs from a sentence."""
    return [leaf(word.path).lower() for word in starters()[::_BARE_STEP]]


def fixed_texts() -> list[str]:
    """Every text that is embedded whatever the library."""
    return [*starter_texts(), *(text for name in NAMES for text in captions_for(name)), *_bare_words()]


def owner_texts(table: KeywordTable) -> tuple[list[str], list[str]]:
    """Every text that is embedded for the owner's keywords: for those that are on photos, and for those only listed."""
    used, listed = _owner_words(Lexicon(table, with_starters=False))
    return [text for word in used for text in captions_for(*word)], [t for word in listed for t in captions_for(*word)]


def _owner_words(lexicon: Lexicon) -> tuple[list[Word], list[Word]]:
    words = list(zip(lexicon.paths[: lexicon.owned], lexicon.synonyms, strict=False))
    return list(compress(words, lexicon.is_used)), list(compress(words, ~lexicon.is_used))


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
        """(photos, texts): by how many deviations a text fits the photo better than words in general."""
        return (self.vectors @ texts.T - self.mean) / np.float32(self.prior.deviation)

    def unknown_word_logits(self, z_score: np.ndarray) -> np.ndarray:
        """For words that are not in the vocabulary: they are taken to be exact ones."""
        prior, share = self.prior, sigmoid(z_score / self.prior.temperature - self.total)
        return prior.intercept[0] + prior.slope[0] * z_score + prior.prominence[0] * logit(share, _LEAST_SHARE)

    def logits_like(self, z_score: np.ndarray, starter: np.ndarray) -> np.ndarray:
        """For words that are close in meaning to a starter word: as for that one, less what they fit worse."""
        logits, theirs = (np.take_along_axis(table, starter, axis=1) for table in (self.logits, self.z_scores))
        return logits - self.prior.slope[1] * np.maximum(theirs - z_score - _SAME_FIT, 0)


def chance(logits: np.ndarray) -> np.ndarray:
    return MOST_SURE * sigmoid(logits)


class StarterModel:
    """The model's own sigmoid is no confidence, so a caption is judged by how it stands among all the others."""

    def __init__(self, embed_texts: EmbedTexts, prior: ZeroShotPrior) -> None:
        self.prior, words = prior, starters()
        self._captions = np.asarray(embed_texts(starter_texts()), np.float32)
        self.centre = self._captions.mean(axis=0)
        sizes = np.array([len(word.captions) for word in words])
        self._first = np.cumsum(sizes) - sizes
        self._others = [(np.flatnonzero(sizes > n), self._first[sizes > n] + n) for n in range(1, sizes.max())]
        self.commonness = np.array([word.commonness for word in words])
        self.vectors = _unit(np.add.reduceat(self._captions, self._first))
        below = [(above, at) for at, word in enumerate(words) for above in (at, *word.ancestors)]
        self._subtrees = csr_array((np.ones(len(below), np.float32), np.array(below).T))
        self._things = np.flatnonzero([leaf(word.path)[0].islower() for word in words])
        self._names = _unit(embed(embed_texts, [captions_for(name) for name in NAMES]) - self.centre)
        self._embed_texts, self._bare_centre = embed_texts, np.mean(embed_texts(_bare_words()), axis=0)
        self._nearest: dict[str, tuple[int, float]] = {}

    def nearest_to_words(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The nearest starter word to each, and its cosine. Inside an English sentence, Hund would be misread."""
        new = [word for word in dict.fromkeys(words) if word not in self._nearest]
        vectors = self._embed_texts(new) if new else self.vectors[:0]
        for some in blocks(np.flatnonzero(vectors.any(axis=1))):
            bare = _unit(vectors[some] - self._bare_centre)
            cosines = bare @ _unit(self.vectors[self._things] - self.vectors.mean(axis=0)).T
            best = zip(self._things[cosines.argmax(axis=1)].tolist(), cosines.max(axis=1).tolist(), strict=True)
            self._nearest.update(zip((new[at] for at in some), best, strict=True))
        nearest, likeness = np.array([self._nearest.get(word, (0, 0)) for word in words]).reshape(-1, 2).T
        return nearest.astype(np.intp), likeness

    def plain_z_scores(self, vectors: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(photos, words), without the cost of all the other words."""
        return vectors @ (self.vectors[words] - self.centre).T / self.prior.deviation

    def meanings(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each text, the nearest starter word, and by how much it is nearer to that than to any of NAMES."""
        centred = _unit(vectors - self.centre)
        closeness = centred @ _unit(self.vectors[self._things] - self.centre).T
        return self._things[closeness.argmax(axis=1)], closeness.max(axis=1) - (centred @ self._names.T).max(axis=1)

    def z_scores(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(starters, photos), with the mean of each photo's cosines.

        Each photo's own deviation would be no unit: a dog is close to every animal, and so would stand out from none.
        """
        cosines = self._captions @ vectors.T
        best = cosines[self._first]
        mean = cosines.mean(axis=0) + self.prior.crowding * (cosines.std(axis=0) - self.prior.deviation)
        for words, captions in self._others:
            best[words] = np.maximum(best[words], cosines[captions])
        return (best - mean) / np.float32(self.prior.deviation), mean

    def hubness(self, sample: np.ndarray) -> np.ndarray:
        """How far each word stands out on any photo at all, as vague ones do.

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


class WordVectors:
    """The text tower for one library: the starter words, and a vector for each of the owner's."""

    def __init__(self, model: StarterModel, embed_texts: EmbedTexts, index: NeighbourIndex) -> None:
        self.model, self._embed_texts, self._index = model, embed_texts, index
        sample = spread(index.sample, 256)
        self._sample = index.unit(sample)
        self._hubness = model.hubness(index.features.vectors[sample])
        rated = spread(index.sample, _RATE_SAMPLE)
        self.starter_rates = chance(self.zero_shot(rated).logits).sum(axis=0) / max(len(rated), 1)  # of the photos
        # By slot: the starter words, one that says nothing, and then the owner's.
        vectors = np.vstack([model.vectors, model.centre])
        # What all texts have in common would use up the range of a byte, so it is left out.
        self._centred: packed.Vectors = vectors - model.centre
        self.deviations, self._unknown = self._deviations(vectors), len(model.vectors)
        self._nearest = np.append(np.arange(self._unknown), -1)
        self._slots: dict[Word, int] = {}
        self.slot = np.zeros(0, np.intp)  # by word
        self.meaning = self.slot  # by word: the starter word that is the same or nearest in meaning; -1 for a name
        self.awaited = np.zeros(0, bool)  # by the owner's word: the text tower has not read it yet

    def follow(self, lexicon: Lexicon) -> None:
        """Embed those of the owner's words that are new. Until one has a vector, it is a starter word or a name."""
        for words in _owner_words(lexicon):
            if new := [word for word in dict.fromkeys(words) if word not in self._slots]:
                self._add(new)
        own = zip(lexicon.paths[: lexicon.owned], lexicon.synonyms, strict=False)
        slots = np.array([self._slots.get(word, -1) for word in own], np.intp)
        self.awaited = slots < 0
        self.slot = np.where(lexicon.starter >= 0, lexicon.starter, self._unknown)
        self.slot[: lexicon.owned][~self.awaited] = slots[~self.awaited]
        self.meaning = np.where(lexicon.starter >= 0, lexicon.starter, self._nearest[self.slot])

    def _add(self, words: list[Word]) -> None:
        vectors, is_known = _embed_known(self._embed_texts, [captions_for(*word) for word in words])
        self._slots |= {word: len(self._centred) + at for at, word in enumerate(compress(words, is_known))}
        self._centred = packed.joined(self._centred, vectors - self.model.centre, _MANY_WORDS)
        self.deviations = np.append(self.deviations, self._deviations(vectors))
        nearest, margin = self.model.meanings(vectors)
        self._nearest = np.append(self._nearest, np.where(margin >= self.model.prior.thing_margin, nearest, -1))

    def _deviations(self, vectors: np.ndarray) -> np.ndarray:
        """Of each text's product with the library's centred vectors."""
        products = self._sample @ vectors.T
        return np.sqrt(((products**2).sum(axis=0) + 20 * 0.03**2) / (len(products) + 20))

    def vectors(self, slots: np.ndarray) -> np.ndarray:
        return self._centred[slots] + self.model.centre

    def z_scores(self, seen: ZeroShotScores) -> np.ndarray:
        """(photos, slots)."""
        centre = seen.z_score(self.model.centre[None])
        return packed.products(seen.vectors, self._centred) / np.float32(seen.prior.deviation) + centre

    def embed(self, captions: list[list[str]]) -> np.ndarray:
        return embed(self._embed_texts, captions)

    def zero_shot(self, rows: np.ndarray) -> ZeroShotScores:
        features = self._index.features
        return self.model.zero_shot(features.vectors[rows] * features.present[rows, None], self._hubness)


def embed(embed_texts: EmbedTexts, captions: list[list[str]]) -> np.ndarray:
    """One vector for each list of captions."""
    return _summed(embed_texts([text for some in captions for text in some]), np.array(list(map(len, captions))))


def _embed_known(embed_texts: EmbedTexts, captions: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """The same for those lists whose captions all have a vector, and the mask of them."""
    vectors, sizes = embed_texts([text for some in captions for text in some]), np.array(list(map(len, captions)))
    is_known = np.logical_and.reduceat(vectors.any(axis=1), np.cumsum(sizes) - sizes)
    return _summed(vectors[np.repeat(is_known, sizes)], sizes[is_known]), is_known


def _summed(vectors: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    summing = csr_array(
        (np.ones(len(vectors), np.float32), np.arange(len(vectors)), np.append(0, np.cumsum(sizes))),
        (len(sizes), len(vectors)),
    )
    return _unit(summing @ np.asarray(vectors, np.float32))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
