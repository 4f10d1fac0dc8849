"""The text vectors of the owner's keywords, and how well each word fits a photo."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.clustering.sampling import unit
from tagbrowser.core import packed
from tagbrowser.core.packed import Packed
from tagbrowser.core.snapshot import EmbedTexts, KeywordTable, Snapshot
from tagbrowser.suggesting.signals.neighbours import SAMPLE, NeighbourIndex, blocks, spread
from tagbrowser.suggesting.signals.scene_scores import Seen
from tagbrowser.suggesting.signals.zero_shot import StarterModel, ZeroShotScores, captions_for, chance
from tagbrowser.suggesting.words.lexicon import Lexicon, Words, owner_words

_SPREAD_SAMPLE, _RATE_SAMPLE = 256, 512  # photos


@dataclass(frozen=True, eq=False)
class WordVectors:
    """What the text tower makes of each of the owner's words. None of it depends on the photos."""

    slot: np.ndarray  # by word, its row in the rest; 0 for a word that has no vector yet
    centred: Packed  # less what all texts have in common, which would use up the range of a byte
    meaning: np.ndarray  # the starter word that is nearest in meaning; -1 for a name
    translation: np.ndarray  # the starter word that the bare word is near enough to stand for, or -1


def owner_texts(table: KeywordTable) -> tuple[list[str], list[str]]:
    """Return the texts that are embedded for the keywords that are on photos, and for those that are only listed."""
    own = owner_words(table)
    used, listed = ([text for word in some for text in _captions(own, word)] for some in _by_use(own, table))
    return used, listed


def _captions(own: Words, word: int) -> list[str]:
    return captions_for(own.paths[word], own.synonyms[word])


def _by_use(own: Words, table: KeywordTable) -> tuple[np.ndarray, np.ndarray]:
    is_used = table.counts[[table.column[path] for path in own.paths[: own.owned]]] > 0
    return np.flatnonzero(is_used), np.flatnonzero(~is_used)


def embed_owner_words(
    own: Words, table: KeywordTable, model: StarterModel, embed: EmbedTexts, earlier: tuple[Words, WordVectors] | None
) -> WordVectors:
    """Return the vectors of the owner's words, copying those that an `earlier` lexicon had."""
    nothing = WordVectors(np.zeros(0, np.intp), Packed.zeros(1, len(model.centre)), np.array([-1]), np.array([-1]))
    words, old = earlier or (own, nothing)
    known = dict(zip(zip(words.paths, words.synonyms, strict=False), old.slot.tolist(), strict=False))
    slot = np.array([known.get(word, 0) for word in zip(own.paths, own.synonyms, strict=False)], np.intp)
    rows, slot = np.unique(np.append(0, slot), return_inverse=True)
    slot, size = slot[1:], len(rows)
    parts = [(old.centred.levels[rows], old.centred.steps[rows], old.meaning[rows], old.translation[rows])]
    # Used words are asked for apart, since `embed` may refuse to wait for a long list.
    for new in (some[slot[some] == 0] for some in _by_use(own, table)):
        captions = [_captions(own, word) for word in new.tolist()]
        vectors = embed([text for some in captions for text in some]) if captions else model.vectors[:0]
        each = np.split(vectors, np.cumsum(list(map(len, captions)))[:-1]) if vectors.any() else []
        is_embedded = [some.any(axis=1).all() for some in each]
        for at in blocks(np.flatnonzero(is_embedded)):
            mean, bare = unit(np.array([each[n].sum(axis=0) for n in at])), np.array([each[n][0] for n in at])
            centred, (nearest, margin) = Packed.zeros(*mean.shape), model.meanings(mean)
            centred[:] = mean - model.centre
            meaning = np.where(margin >= model.prior.thing_margin, nearest, -1)
            nearest, likeness = model.nearest_to_bare_words(bare)
            translation = np.where(likeness >= model.prior.same_meaning, nearest, -1)
            parts.append((centred.levels, centred.steps, meaning, translation))
            slot[new[at]], size = size + np.arange(len(at)), size + len(at)
    levels, steps, meaning, translation = map(np.concatenate, zip(*parts, strict=True))
    return WordVectors(slot, Packed(levels, steps), meaning, translation)


@dataclass(frozen=True, eq=False)
class TextBaseline:
    """How texts fit the library's photos in general, against which their fit to one photo is judged."""

    sample: np.ndarray  # centred unit vectors of some photos
    starter_rates: np.ndarray  # by starter word, the share of the photos that show it


def fit_text_baseline(model: StarterModel, index: NeighbourIndex) -> TextBaseline:
    rows, vectors = spread(np.flatnonzero(index.features.present), SAMPLE), index.features.vectors
    sample, rated = spread(rows, _SPREAD_SAMPLE), spread(rows, _RATE_SAMPLE)
    rates = chance(model.zero_shot(vectors[rated]).logits).sum(axis=0) / max(len(rated), 1)
    return TextBaseline(index.unit(sample), rates)


class TextScorer:
    """Scores photos against any word of a lexicon. Until a word has a vector, it counts as a starter word or name."""

    def __init__(
        self, model: StarterModel, own: WordVectors, baseline: TextBaseline, lexicon: Lexicon, snapshot: Snapshot
    ) -> None:
        self.model, self.baseline, self._own, self._snapshot = model, baseline, own, snapshot
        self._slot, self._starter = np.pad(own.slot, (0, len(lexicon) - lexicon.owned)), lexicon.starter
        # By word: the starter word that is the same or nearest in meaning; -1 for a name.
        self.meaning = np.where(lexicon.starter >= 0, lexicon.starter, own.meaning[self._slot])

    def vectors(self, words: np.ndarray) -> np.ndarray:
        slot, starter = self._slot[words], self._starter[words]
        is_starter = ((slot == 0) & (starter >= 0))[:, None]
        return np.where(is_starter, self.model.vectors[starter], self._own.centred[slot] + self.model.centre)

    def deviations(self, vectors: np.ndarray) -> np.ndarray:
        """Return the standard deviation of each text's product with the library's centred vectors."""
        products = self.baseline.sample @ vectors.T
        return np.sqrt(((products**2).sum(axis=0) + 20 * 0.03**2) / (len(products) + 20))

    def own_z_scores(self, seen: ZeroShotScores) -> np.ndarray:
        """Return the z-scores of the owner's words, as (photos, words)."""
        products = packed.products(seen.vectors[:], self._own.centred) / np.float32(seen.prior.deviation)
        return (products + seen.z_score(self.model.centre[None]))[:, self._own.slot]

    def zero_shot(self, rows: np.ndarray) -> Seen:
        return Seen(self.model, self._snapshot, rows)
