"""Everything that is fitted to the owner as a whole, and so changes slowly: one accept does not call for it anew."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.lessons import lessons
from tagbrowser.suggesting.place_words import place_uptake
from tagbrowser.suggesting.space import blocks, spread
from tagbrowser.suggesting.texts import chance
from tagbrowser.suggesting.vocabulary import starters
from tagbrowser.suggesting.weights import Weights, fitted_weights, prior_weights

_OPEN_MIND = 400  # starter words passed over before we believe that the owner has little use for them
_PATIENCE = 2  # the same for any one word


@dataclass(frozen=True, eq=False)
class Habits:
    weights: Weights
    decisions: int  # keywords assigned when this was fitted
    newness: float  # 1 until the owner has described photos in their own way, falling to 0
    from_files: float  # the share of the keywords that were read from files
    appetite: float  # the share of the starter words that fit a photo that the owner gives it
    uptake: np.ndarray  # the same for each starter word, where the library has photos of it; else 1
    place_uptake: np.ndarray  # for country, region and town

    def suit(self, knowledge: Knowledge, slack: float) -> bool:
        """Whether the number of keywords is still within a factor of what it was."""
        now = knowledge.snapshot.keywords.assigned.nnz
        return max(now, self.decisions) <= slack * min(now, self.decisions) + 4


def fit_habits(knowledge: Knowledge) -> Habits:
    weights = fitted_weights(lessons(knowledge), prior_weights(with_text=knowledge.texts is not None))
    here = knowledge.snapshot.keywords.given_here
    from_files = knowledge.sizes if here is None else knowledge.sizes - here
    thorough = _thoroughness(knowledge.sizes, from_files)
    fitting, given = _starter_use(knowledge, thorough)
    return Habits(
        weights=weights,
        decisions=knowledge.snapshot.keywords.assigned.nnz,
        newness=float(_OPEN_MIND / (fitting.sum() + _OPEN_MIND)),
        from_files=float(from_files.sum() / max(knowledge.sizes.sum(), 1)),
        appetite=float((given.sum() + _OPEN_MIND) / (fitting.sum() + _OPEN_MIND)),
        uptake=(given + _PATIENCE) / (fitting + _PATIENCE),
        place_uptake=place_uptake(knowledge, thorough),
    )


def _thoroughness(sizes: np.ndarray, from_files: np.ndarray) -> np.ndarray:
    """For each photo, from 0 to 1: how far a word's absence means that the owner did not want it.

    A photo with one keyword may be waiting for the others. Here that holds for longer, since reviews give a library
    one word at a time, and an owner who does not want a word can reject it.
    """
    return np.maximum(np.clip((from_files - 1) / 2, 0, 1), np.clip((sizes - 5) / 10, 0, 1))


def _starter_use(knowledge: Knowledge, thorough: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each starter word: the described photos that it fits, and those of them that have it."""
    if not knowledge.texts:
        return np.zeros(0), np.zeros(0)
    described = np.flatnonzero((thorough > 0) & knowledge.space.features.present)
    rows, starter = spread(described, 1000), knowledge.lexicon.starter
    fits = np.zeros((len(rows), len(starters())), np.float32)
    for at in blocks(np.arange(len(rows)), 128):
        fits[at] = chance(knowledge.texts.glance(rows[at]).logits)
    fits[fits <= 0.3] = 0
    fits *= thorough[rows, None] * len(described) / max(len(rows), 1)
    photo, word = knowledge.words_on(rows).nonzero()
    has = np.zeros(fits.shape, bool)
    has[photo[starter[word] >= 0], starter[word][starter[word] >= 0]] = True
    return fits.sum(axis=0), (fits * has).sum(axis=0)
