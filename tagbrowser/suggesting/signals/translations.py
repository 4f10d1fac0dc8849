"""Which of the owner's words are starter words in another language, or under another name: Hund is dog."""

from collections.abc import Sequence

import numpy as np

from tagbrowser.core.keywords import leaf
from tagbrowser.core.plurals import singular
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.zero_shot import StarterModel, captions_for
from tagbrowser.suggesting.words.vocabulary import english_words

_PHOTOS, _OTHERS = 12, 1000
_SEEN = 1.5  # the z-score of the starter word on the owner's photos
_ABOUT_AS_WELL = 0.75  # of that


def translated(model: StarterModel, snapshot: Snapshot, paths: Sequence[str]) -> list[int]:
    """The starter word for each, or -1.

    The owner must use it so. Its photos show the starter word, which they do not if Luna is a dog. And most keyworded
    photos that show the starter word have it, which they do not if it is a kind, as a lady is of woman.
    """
    nearest, likeness = model.nearest_to_words([captions_for(leaf(path))[0] for path in paths])
    table, features = snapshot.keywords, snapshot.features
    alike = [at for at in np.flatnonzero(likeness >= model.prior.same_meaning).tolist() if not _is_english(paths[at])]
    holders = table.assigned[:, [table.column[paths[at]] for at in alike]].T.tocsr()
    keyworded = np.flatnonzero(features.present & (np.diff(table.assigned.indptr) > 0))
    others = spread(keyworded, _OTHERS)
    shown = model.plain_z_scores(features.vectors[others], nearest[alike])
    found = [-1] * len(paths)
    for at, rows, on_others in zip(alike, np.split(holders.indices, holders.indptr[1:-1]), shown.T, strict=False):
        if len(own := spread(rows[features.present[rows]], _PHOTOS)):
            seen = model.plain_z_scores(features.vectors[own], nearest[[at]]).mean()
            without = np.count_nonzero(on_others[~np.isin(others, rows)] >= _ABOUT_AS_WELL * seen)
            is_used_so = seen >= _SEEN and without * len(keyworded) / len(others) < len(rows)
        else:
            is_used_so = not len(rows)  # a word of an imported list, of which nothing else is known
        found[at] = int(nearest[at]) if is_used_so else -1
    return found


def _is_english(path: str) -> bool:
    """By our own words, or two of them joined. The model has girl as near to woman as Hund is to dog."""
    known = english_words()
    return all(
        word in known or any(word[:at] in known and word[at:] in known for at in range(3, len(word) - 2))
        for word in map(singular, leaf(path).lower().split())
    )
