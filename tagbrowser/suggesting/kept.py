"""What the suggester has fitted, as it goes from one process to the next."""

from dataclasses import dataclass, replace

import numpy as np

from tagbrowser.catalog.cache import LARGE, Cache
from tagbrowser.core.snapshot import EmbedTexts, Snapshot
from tagbrowser.suggesting.blend.fitted import FittedBlend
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
    if old.snapshot.photos.equals(snapshot.photos):
        old.context.photos = snapshot.photos
    if np.array_equal(old.bursts.present, snapshot.features.present):
        old = replace(old, bursts=replace(old.bursts, present=snapshot.features.present))
    if not is_stale:
        old.index.features = snapshot.features
    return Fitted(old, fitted.blend)


def _name(snapshot: Snapshot) -> str:
    return f"suggester {snapshot.features.model.id}"


def _outside(snapshot: Snapshot, embed_texts: EmbedTexts | None) -> dict[str, object]:
    return {"vectors": snapshot.features.vectors, "texts": embed_texts, "no copies": tuple}
