"""Which of the owner's words are starter words in another language, or under another name: Hund is dog."""

from collections.abc import Sequence

import numpy as np

from tagbrowser.core.keywords import leaf
from tagbrowser.core.plurals import singular
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.zero_shot import StarterModel
from tagbrowser.suggesting.words.vocabulary import english_words

_PHOTOS, _OTHERS = 12, 1000
_SEEN = 1.5  # the z-score of the starter word on the owner's photos
_ABOUT_AS_WELL = 0.75  # of that


def translated(model: StarterModel, snapshot: Snapshot, paths: Sequence[str], nearest: np.ndarray) -> list[int]:
    """Return, for each keyword, the starter word `nearest` to it if the owner uses it in that sense, and else -1.

    Its photos must show the starter word, which they do not if Luna is a dog. And most keyworded photos that show the
    starter word must have it, which they do not if it is only a kind, as lady is of woman.
    """
    table, features = snapshot.keywords, snapshot.features
    alike = [at for at in np.flatnonzero(nearest >= 0).tolist() if not _is_english(paths[at])]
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
    """Tell by the vocabulary's words, or two joined. The model cannot: girl is as near to woman as Hund to dog."""
    known = english_words()
    return all(
        word in known or any(word[:at] in known and word[at:] in known for at in range(3, len(word) - 2))
        for word in map(singular, leaf(path).lower().split())
    )
