"""What the text tower sees in a photo, with no help from the owner's keywords."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.keywords import leaf
from tagbrowser.ranking.blend import sigmoid
from tagbrowser.snapshot import EmbedTexts, KeywordTable
from tagbrowser.suggesting.lexicon import Lexicon
from tagbrowser.suggesting.space import Space, spread
from tagbrowser.suggesting.vocabulary import EVERYWHERE, EXACT, caption, starter_texts, starters

# By commonness: how far a caption must stand out for even odds, and how much a rival counts against it.
_EVEN_ODDS = np.array([4.2, 3.3, 2.6, 2.1], np.float32)
_RIVALRY = np.array([4.0, 2.0, 0.5, 0.0], np.float32)
_SLOPE = 2.2
_OUTSHONE = 0.3
_RIVALS = 6
_MOST_SURE = 0.97


def captions_for(keyword: str, synonyms: tuple[str, ...] = ()) -> list[str]:
    """The bare word and a sentence err in different ways, so that their mean is better than either."""
    words = [word.strip('"') or word for word in (leaf(keyword), *synonyms[:3])]
    return [words[0].lower(), *map(caption, words)]


def owner_texts(table: KeywordTable) -> list[str]:
    """Every text that is embedded for the owner's keywords, so that a caller can have them ready beforehand."""
    lexicon = Lexicon(table, with_starters=False)
    return [text for word in zip(lexicon.paths, lexicon.synonyms, strict=True) for text in captions_for(*word)]


@dataclass(frozen=True, eq=False)
class Glance:
    """A batch of photos against the starter vocabulary, which is also the yardstick for any other text."""

    vectors: np.ndarray
    mean: np.ndarray  # (photos, 1) of the cosines to the starter captions
    deviation: np.ndarray
    best: np.ndarray  # (photos, 1): the standing of the starter word that fits best
    logits: np.ndarray  # (photos, starters) that each is in the picture

    def standing(self, texts: np.ndarray) -> np.ndarray:
        """(photos, texts): by how many deviations a text fits the photo better than words in general."""
        return (self.vectors @ texts.T - self.mean) / self.deviation

    def unknown_word_logits(self, standing: np.ndarray) -> np.ndarray:
        """For words that are not in the vocabulary: they are taken to be exact, with the best word as their rival."""
        return _SLOPE * (standing - _EVEN_ODDS[EXACT]) - np.maximum(self.best - standing, 0)


def chance(logits: np.ndarray) -> np.ndarray:
    return _MOST_SURE * sigmoid(logits)


class StarterModel:
    """The model's own sigmoid is no confidence, so a caption is judged by how it stands among all the others."""

    def __init__(self, embed_texts: EmbedTexts) -> None:
        words = starters()
        self._captions = np.asarray(embed_texts(starter_texts()), np.float32)
        self._centre = self._captions.mean(axis=0)
        sizes = np.array([len(word.captions) for word in words])
        self._first = np.cumsum(sizes) - sizes
        self._others = [(np.flatnonzero(sizes > n), self._first[sizes > n] + n) for n in range(1, sizes.max())]
        self.commonness = np.array([word.commonness for word in words])
        self.parent = np.array([word.parent for word in words])
        self._families = [(at, np.flatnonzero(self.parent == at)) for at in np.unique(self.parent)[:0:-1]]
        self.vectors = _unit(np.add.reduceat(self._captions, self._first))
        self._rivals = self._find_rivals()

    def standings(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(starters, photos), with the mean and deviation of each photo's cosines."""
        cosines = self._captions @ vectors.T
        mean, deviation = cosines.mean(axis=0), cosines.std(axis=0) + 1e-6
        best = cosines[self._first]
        for words, captions in self._others:
            best[words] = np.maximum(best[words], cosines[captions])
        return (best - mean) / deviation, mean, deviation

    def habits(self, sample: np.ndarray) -> np.ndarray:
        """How far each word stands out on any photo at all, as vague ones do.

        It is bounded, or a library of nothing but birds would have no bird in it.
        """
        usual = self.standings(sample)[0].sum(axis=1) / (len(sample) + 20)
        return np.clip(usual - 0.4, -0.2, 0.8) * np.where(self.commonness == EVERYWHERE, 0.3, 0.7).astype(np.float32)

    def glance(self, vectors: np.ndarray, habits: np.ndarray) -> Glance:
        standing, mean, deviation = self.standings(vectors)
        standing -= habits[:, None]
        # Of an osprey, a hawk and an eagle, only one is in the picture.
        rival = np.maximum.reduce([standing[rivals] for rivals in self._rivals])
        for _, children in self._families:
            exact = children[self.commonness[children] <= EXACT]
            rival[exact] = np.maximum(rival[exact], standing[children].max(axis=0))
        # A rare word is seldom a side matter: if it is there at all, it is among the best.
        best = standing.max(axis=0)
        lead = np.maximum(rival - standing, 0) + _OUTSHONE * np.maximum(best - standing - 0.5, 0)
        logits = _SLOPE * (standing - _EVEN_ODDS[self.commonness, None]) - _RIVALRY[self.commonness, None] * lead
        for parent, children in self._families:
            # A child vouches for its parent, the less so the more the parent's own captions disagree.
            child = logits[children].max(axis=0)
            logits[parent] = np.maximum(logits[parent], 0.75 * child + 0.25 * logits[parent])
        return Glance(vectors, mean[:, None], deviation[:, None], best[:, None], np.ascontiguousarray(logits.T))

    def _find_rivals(self) -> np.ndarray:
        """(rivals, starters): the words closest in meaning, ancestors and descendants aside."""
        centred = _unit(self.vectors - self._centre)
        closeness = centred @ centred.T
        words = above = np.arange(len(self.parent))
        while len(words):
            closeness[words, above] = closeness[above, words] = -1
            words, above = words[self.parent[above] >= 0], self.parent[above][self.parent[above] >= 0]
        return np.argpartition(closeness, -_RIVALS, axis=1)[:, -_RIVALS:].T.copy()


class Texts:
    """The text tower for one library: the starter words, and a vector for each of the owner's."""

    def __init__(self, model: StarterModel, embed_texts: EmbedTexts, space: Space) -> None:
        self.model, self._embed_texts, self._space = model, embed_texts, space
        self._sample = spread(space.sample, 256)
        self._habits = model.habits(space.features.vectors[self._sample])
        self._slots: dict[tuple[str, tuple[str, ...]], int] = {}
        self.vectors = np.zeros((0, space.dimensions), np.float32)  # by slot
        self.deviations = np.zeros(0, np.float32)  # of a text's product with the library's centred vectors
        self.slot = np.zeros(0, np.intp)  # by the owner's word

    def follow(self, lexicon: Lexicon) -> None:
        """Embed those of the owner's words that are new."""
        words = list(zip(lexicon.paths[: lexicon.owned], lexicon.synonyms, strict=False))
        if new := [word for word in dict.fromkeys(words) if word not in self._slots]:
            vectors = self.embed([captions_for(*word) for word in new])
            products = self._space.unit(self._sample) @ vectors.T
            deviations = np.sqrt(((products**2).sum(axis=0) + 20 * 0.03**2) / (len(products) + 20))
            self._slots |= {word: len(self.vectors) + at for at, word in enumerate(new)}
            self.vectors, self.deviations = np.vstack([self.vectors, vectors]), np.append(self.deviations, deviations)
        self.slot = np.array([self._slots[word] for word in words], np.intp)

    def embed(self, captions: list[list[str]]) -> np.ndarray:
        """One vector for each list of captions."""
        sizes = np.array([len(some) for some in captions])
        vectors = np.asarray(self._embed_texts([text for some in captions for text in some]), np.float32)
        return _unit(np.add.reduceat(vectors, np.cumsum(sizes) - sizes))

    def glance(self, rows: np.ndarray) -> Glance:
        features = self._space.features
        return self.model.glance(features.vectors[rows] * features.present[rows, None], self._habits)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
