"""Which of the owner's words are starter words in another language, or under another name: Hund is dog."""

from collections.abc import Sequence

import numpy as np

from tagbrowser.core.keywords import leaf
from tagbrowser.core.plurals import singular
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.zero_shot import StarterModel, captions_for
from tagbrowser.suggesting.words.vocabulary import english_words

_PHOTOS = 12
_SEEN = 1.5  # the z-score of the starter word on the owner's photos


def translated(model: StarterModel, snapshot: Snapshot, paths: Sequence[str]) -> list[int]:
    """The starter word for each, or -1. Its photos must show it, since Luna may be a dog."""
    nearest, likeness = model.nearest_to_words([captions_for(leaf(path))[0] for path in paths])
    table, features = snapshot.keywords, snapshot.features
    alike = [at for at in np.flatnonzero(likeness >= model.prior.same_meaning).tolist() if not _is_english(paths[at])]
    holders = table.assigned[:, [table.column[paths[at]] for at in alike]].T.tocsr()
    found = [-1] * len(paths)
    for at, rows in zip(alike, np.split(holders.indices, holders.indptr[1:-1]), strict=False):
        vectors = features.vectors[spread(rows[features.present[rows]], _PHOTOS)]
        if not len(rows) or (len(vectors) and model.plain_z_scores(vectors, nearest[at]).mean() >= _SEEN):
            found[at] = int(nearest[at])
    return found


def _is_english(path: str) -> bool:
    """Then it is a word of its own, however near: the model has girl as near to woman as Hund is to dog."""
    return english_words().issuperset(map(singular, leaf(path).lower().split()))
