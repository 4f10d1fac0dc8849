"""The confident suggestions of a whole library. Finding them takes minutes in a large one, so they are remembered."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import KeywordTable, Snapshot
from tagbrowser.records import Queues

_NEVER = -1
# A word, and whether it was the owner's at the time.
Word = tuple[str, bool]


@dataclass(frozen=True, eq=False)
class Findings:
    """The confident suggestions on some photos of one snapshot: for each keyword, scores and rows."""

    snapshot: Snapshot
    rows: np.ndarray
    found: Mapping[str, list[tuple[float, int]]]


@dataclass(frozen=True, eq=False)
class Confident:
    """The remembered suggestions, and when each photo was last checked for them."""

    checked: np.ndarray  # the ids of the photos that were checked, ascending
    checked_at: np.ndarray  # revisions
    words: tuple[Word, ...]
    # A row for each suggestion.
    photo: np.ndarray
    word: np.ndarray
    score: np.ndarray


_NO_IDS = np.zeros(0, np.int64)
NOTHING = Confident(_NO_IDS, _NO_IDS, (), _NO_IDS, np.zeros(0, np.int32), np.zeros(0, np.float32))


def outdated(known: Confident) -> Confident:
    """Return the same suggestions, with every photo due for another check."""
    return replace(known, checked_at=np.maximum(known.checked_at - 1, 0))


def _owners(table: KeywordTable) -> set[str]:
    return {
        entry.path for entry, count in zip(table.entries, table.counts.tolist(), strict=True) if count or entry.listed
    }


def with_findings(old: Confident, batches: Iterable[Findings]) -> Confident:
    """Replace what was known of the photos in `batches`. No photo may be in two of them."""
    codes = {word: code for code, word in enumerate(old.words)}
    seen, checked_at, new, table, own = [], [], [], None, set[str]()
    for batch in batches:
        if batch.snapshot.keywords is not table:
            own = _owners(table := batch.snapshot.keywords)
        ids = batch.snapshot.photos.ids
        seen += ids[batch.rows].tolist()
        checked_at += [batch.snapshot.revision] * len(batch.rows)
        for path, scored in batch.found.items():
            code = codes.setdefault((path, path in own), len(codes))
            new += [(ids[row], code, score) for score, row in scored]
    everyone, first = np.unique(np.append(np.array(seen, np.int64), old.checked), return_index=True)
    stays, columns = ~np.isin(old.photo, seen), np.array(new, float).reshape(-1, 3).T
    photo, word, score = (
        np.append(column[stays], added.astype(column.dtype))
        for column, added in zip((old.photo, old.word, old.score), columns, strict=True)
    )
    return Confident(
        everyone, np.append(np.array(checked_at, np.int64), old.checked_at)[first], tuple(codes), photo, word, score
    )


def _checked_at(known: Confident, snapshot: Snapshot) -> np.ndarray:
    """Return, by row, the revision at which each photo was last checked."""
    revisions = np.full(len(snapshot.photos) + 1, _NEVER)
    revisions[snapshot.photos.positions(known.checked)] = known.checked_at
    return revisions[:-1]


def due(known: Confident, snapshot: Snapshot, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split out the rows to check: those never checked, those in a folder keyworded since, and other outdated ones."""
    folder, rows = snapshot.photos.folder, rows[snapshot.features.present[rows]]
    edited = np.zeros(len(folder.names), np.int64)
    np.maximum.at(edited, folder.codes, snapshot.keywords.edited)
    at, since = _checked_at(known, snapshot)[rows], edited[folder.codes[rows]]
    return rows[at == _NEVER], rows[(at != _NEVER) & (at < since)], rows[(at >= since) & (at < snapshot.revision)]


def queues(known: Confident, snapshot: Snapshot, rows: np.ndarray) -> Queues:
    """Return the queues for `rows`, without done photos, answers given since, and words that are gone or barred."""
    table, own = snapshot.keywords, _owners(snapshot.keywords)
    barred = {entry.path for entry in table.entries if entry.never_suggest or entry.is_category}
    standing = [path if path not in barred and (path in own or not was_own) else None for path, was_own in known.words]
    paths = sorted(set(filter(None, standing)))
    code: dict[str | None, int] = {path: at for at, path in enumerate(paths)}
    word = np.array([code.get(path, -1) for path in standing], int)[known.word]
    row, inside = snapshot.photos.positions(known.photo), np.zeros(len(snapshot.photos) + 1, bool)
    # What was found in a picture that has changed no longer holds.
    inside[rows] = snapshot.features.present[rows] & ~snapshot.photos.done[rows]
    kept = np.flatnonzero(inside[row] & (word >= 0))
    column = np.array([table.column.get(path, -1) for path in paths], int)[word[kept]]
    if (has_column := column >= 0).any():
        answered = csr_array(table.assigned + table.rejected)[row[kept[has_column]], column[has_column]]
        kept = np.delete(kept, np.flatnonzero(has_column)[answered > 0])
    kept = kept[np.lexsort((known.photo[kept], -known.score[kept], word[kept]))]
    lists = zip(paths, np.split(known.photo[kept], np.searchsorted(word[kept], np.arange(1, len(paths)))), strict=False)
    ordered = sorted(lists, key=lambda queue: (queue[0] not in own, -len(queue[1])))
    is_whole = not ((_checked_at(known, snapshot)[rows] == _NEVER) & snapshot.features.present[rows]).any()
    return Queues({path: photos for path, photos in ordered if len(photos)}, own, is_whole)
