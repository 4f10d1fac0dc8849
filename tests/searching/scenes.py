"""Small made-up libraries, with a text tower that knows a few subjects and gives margins of the real one's size."""

import re
import zlib
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import Features, KeywordTable, Labels, PhotoTable, Snapshot
from tagbrowser.progress import UNWATCHED
from tagbrowser.records import EXPOSURE_FIELDS, Keyword, Suggestion
from tagbrowser.searching.estimates import Estimator
from tagbrowser.searching.searcher import Searcher
from tagbrowser.settings import SearchOptions
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.vision.siglip.publisher import MODEL

SUBJECTS = ("dog", "beach", "car", "rose", "giraffe")
TRANSLATIONS = {"hund": "dog", "犬": "dog"}
DIMENSIONS = 64
ROOT = Path("/home/anna/Pictures").absolute()
_AXES = np.eye(DIMENSIONS, dtype=np.float32)
_ANY_TEXT, _ANY_PICTURE = _AXES[-1], _AXES[-2]


def _unit(vector):
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def _noise(seed):
    noise = np.zeros(DIMENSIONS)
    noise[len(SUBJECTS) : -2] = np.random.default_rng(seed).normal(size=DIMENSIONS - len(SUBJECTS) - 2)
    return _unit(noise)


def embed_texts(texts):
    return np.array(list(map(_embedded, texts))).reshape(-1, DIMENSIONS)


@cache
def _embedded(text):
    words = [TRANSLATIONS.get(word, word) for word in re.findall(r"\w+", text.lower())]
    axes = [_AXES[SUBJECTS.index(word)] for word in words if word in SUBJECTS]
    meaning = 0.2 * sum(axes) / len(axes) if axes else 0.1 * _noise(zlib.crc32(text.encode()))
    return _unit(_ANY_TEXT + meaning - 0.03 * bool(axes) * _ANY_PICTURE)


def _labels(values):
    names = ("", *sorted(set(values) - {""}))
    return Labels(np.array([names.index(value) for value in values], dtype=np.int64), names)


def _picture(row, shows):
    return _unit(0.7 * _ANY_PICTURE + sum(0.7 * _AXES[SUBJECTS.index(s)] for s in shows.split()) + 0.25 * _noise(row))


def library(photos, entries=()):
    """A snapshot of dicts with any of: shows, keywords, rejected, name, folder, taken, iso, camera, text...

    A photo's id is its position plus 1. `shows=None` is a photo that is not analysed.
    """

    def column(name, default):
        return [photo.get(name, default) for photo in photos]

    known = {entry.path: entry for entry in entries}
    for path in (path for photo in photos for path in (*photo.get("keywords", ()), *photo.get("rejected", ()))):
        known.setdefault(path, Keyword(path))

    def table(name):
        marks = [[path in paths for path in known] for paths in column(name, ())]
        return csr_array(np.array(marks, dtype=np.float32).reshape(len(photos), len(known)))

    epoch = datetime(1970, 1, 1)
    facts = PhotoTable(
        place=_labels(column("place", "")),
        aspect=np.array(column("aspect", 1.5)),
        done=np.array(column("done", False), bool),
        ids=np.arange(1, len(photos) + 1),
        names=[photo.get("name", f"IMG_{row}.jpg") for row, photo in enumerate(photos)],
        folder=_labels([str(ROOT / folder) for folder in column("folder", "")]),
        taken=np.array(
            [(datetime.fromisoformat(t) - epoch).total_seconds() if t else np.nan for t in column("taken", "")]
        ),
        exposure=np.array([column(name, np.nan) for name in EXPOSURE_FIELDS], dtype=float).T,
        zone=np.array(column("zone", np.nan), np.float32),
        subsecond=np.array(column("subsecond", 0), dtype=np.float32),
        position=np.full((len(photos), 2), np.nan),
        camera=_labels(column("camera", "")),
        lens=_labels(column("lens", "")),
        rating=np.array(column("rating", 0), dtype=np.int8),
        texts={row: text for row, text in enumerate(column("text", "")) if text},
    )
    shown = column("shows", "")
    vectors = np.array([_picture(row, shows or "") for row, shows in enumerate(shown)], dtype=np.float32)
    features = Features(MODEL, vectors.reshape(-1, DIMENSIONS), np.array([s is not None for s in shown], dtype=bool))
    return Snapshot(
        1,
        facts,
        features,
        replace(KeywordTable.from_files(tuple(known.values()), table("keywords")), rejected=table("rejected")),
    )


def _likelihood(snapshot, keyword, job=None, rough=False):
    """Likely on whatever looks like a photo that has the keyword."""
    vectors, table = snapshot.features.vectors, snapshot.keywords
    having = table.assigned.toarray()[:, table.column[keyword]] > 0
    alike = (vectors @ vectors[having].T).max(axis=1, initial=0) > 0.9
    return np.where(having, 0, np.where(alike, 0.9, 0.01))


def _guesses(snapshot, rows, job):
    scores = {entry.path: _likelihood(snapshot, entry.path) for entry in snapshot.keywords.entries}
    bare = np.diff(snapshot.keywords.assigned.indptr) == 0
    return {
        row: [Suggestion(path, s[row]) for path, s in scores.items() if s[row] > 0.5 and bare[row]]
        for row in rows.tolist()
    }


def _backing(snapshot, rows, keyword, count, job):
    holders = np.flatnonzero(snapshot.keywords.assigned.toarray()[:, snapshot.keywords.column[keyword]])
    return [holders[:count]] * len(rows)


def _suggester(model):
    """The real one for what pictures show, with simple stand-ins for what it would learn from keywords."""
    texts = SimpleNamespace(
        has_tower=True,
        of_queries=embed_texts,
        of_keywords=lambda texts, *_: embed_texts(texts),
        learn=lambda *_: None,
        usual_spelling={"hund": "Hund", "oban": "Oban", "wet": "wet"}.get,
    )
    suggester = Suggester(texts if model else None)
    suggester.guesses, suggester.likelihood, suggester.backing = _guesses, _likelihood, _backing
    return suggester


def searcher(model=True):
    return Searcher(_suggester(model), SimpleNamespace(read_text=lambda parts: []))


def estimator():
    return Estimator(_suggester(model=True))


def search(snapshot, query="", model=True, **options):
    return searcher(model).search(snapshot, np.arange(len(snapshot.photos)), query, SearchOptions(**options), UNWATCHED)


def found(snapshot, query, model=True, **options):
    """The ids, ascending."""
    return sorted(search(snapshot, query, model, **{"grouping": "none", **options}).ids.tolist())


def sections(results):
    return {section.label: sorted(results.ids[section.start : section.stop].tolist()) for section in results.sections}
