"""What the suggester has fitted, as it goes from one process to the next."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from tagbrowser.catalog.cache import LARGE, Cache
from tagbrowser.core.snapshot import EmbedTexts, Snapshot
from tagbrowser.suggesting.blend.fitted import FittedBlend
from tagbrowser.suggesting.blend.scores import NO_CORRECTIONS, Scorer
from tagbrowser.suggesting.signals.statistics import LibraryStatistics, has_renumbered


@dataclass(frozen=True, eq=False)
class Fitted:
    statistics: LibraryStatistics
    blend: FittedBlend


def keep(store: Cache, fitted: Fitted, embed_texts: EmbedTexts | None) -> None:
    """Without the photos' vectors, which are kept already, and without faces, which only the catalogue may hold."""
    snapshot = replace(fitted.statistics.snapshot, faces=None, copies=tuple)
    bare = Fitted(replace(fitted.statistics, snapshot=snapshot), fitted.blend)
    store.save(_name(snapshot), bare, _outside(snapshot, embed_texts))


def recall(store: Cache, snapshot: Snapshot, embed_texts: EmbedTexts | None) -> Fitted | None:
    """Of the same library at this or an earlier time. It must follow `snapshot` before it is used."""
    if not (fitted := store.load(_name(snapshot), _outside(snapshot, embed_texts))):
        return None
    old = fitted.statistics
    is_stale = old.snapshot.revision != snapshot.revision
    # A small library that has changed is fitted anew, which is quick, and leaves no trace of what was kept.
    if is_stale and len(snapshot.photos) < LARGE:
        return None
    # Taking a photo out of the fit needs its vector, which has gone with it.
    if has_renumbered(old.snapshot, snapshot):
        return None
    # What did not change is to be the same object, or all that follows from it would be worked out again.
    if old.context.photos.has_same_shots(snapshot.photos):
        old.context.photos = snapshot.photos
    if np.array_equal(old.bursts.present, snapshot.features.present):
        old = replace(old, bursts=replace(old.bursts, present=snapshot.features.present))
    if not is_stale:
        old.index.features = snapshot.features
    return Fitted(old, fitted.blend)


class AtHand:
    """The corrections for the photos that were last asked about: most of the wait for the next start's suggestions.

    Only those that a new process would fit just so are kept, so that they change no answer.
    """

    def __init__(self) -> None:
        self.ids = np.zeros(0, np.int64)
        self._fresh_for: tuple[int, FittedBlend] | None = None
        self._latest = self._stored = NO_CORRECTIONS

    def note(self, snapshot: Snapshot, rows: np.ndarray, scorer: Scorer) -> None:
        self.ids, self._latest = snapshot.photos.ids[rows], scorer.latest()
        self._fresh_for = (snapshot.revision, scorer.blend) if scorer.is_fresh_at(snapshot.revision) else None

    def is_fresh(self, snapshot: Snapshot, blend: FittedBlend) -> bool:
        return self._fresh_for == (snapshot.revision, blend)

    def keep(self, store: Cache, snapshot: Snapshot, blend: FittedBlend) -> None:
        is_news = not set(chain(*self._latest)) <= set(chain(*self._stored))
        if is_news and self.is_fresh(snapshot, blend):
            store.save(_name(snapshot, "corrections"), (snapshot.revision, blend.weights, self._latest))
            self._stored = self._latest

    def recall(self, store: Cache, snapshot: Snapshot, scorer: Scorer) -> None:
        found = store.load(_name(snapshot, "corrections"))
        if found and found[:2] == (snapshot.revision, scorer.blend.weights):
            self._stored = found[2]
            scorer.adopt(self._stored, snapshot.revision)


def _name(snapshot: Snapshot, kind: str = "suggester") -> str:
    return f"{kind} {snapshot.features.model.id}"


def _outside(snapshot: Snapshot, embed_texts: EmbedTexts | None) -> dict[str, object]:
    return {"vectors": snapshot.features.vectors, "texts": embed_texts, "no copies": tuple}
