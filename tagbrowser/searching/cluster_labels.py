"""Choosing a distinct label for each cluster: the owner's keywords, else a guess at its subject, else its dates."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.labels import distinctive_keywords, distinctive_words
from tagbrowser.clustering.sampling import unit
from tagbrowser.core import keywords, moments
from tagbrowser.core.snapshot import KeywordTable, PhotoTable, Snapshot
from tagbrowser.core.text import fold_words
from tagbrowser.progress import Job
from tagbrowser.suggesting.priors import IN_PICTURE
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.signals.zero_shot import StarterModel, chance
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.words.lexicon import starters_for
from tagbrowser.suggesting.words.spelling import is_technical, word_key
from tagbrowser.suggesting.words.vocabulary import starters

_KEYWORDS = 3
_GUESSES = 2
_SAMPLE = 24  # photos of a cluster that a guess is made from
_FACT_SHARE = 0.6  # of a cluster's photos must have each of a label's words, or it is a guess about the rest


def name_clusters(
    snapshot: Snapshot,
    suggester: Suggester,
    rows: np.ndarray,
    member: np.ndarray,
    tags: csr_array,
    paths: Sequence[str],
    job: Job,
) -> tuple[list[str], frozenset[int]]:
    """Return the labels, and the numbers of those that are guesses. `tags` has the shape (rows, paths)."""
    if not len(rows):
        return [], frozenset()
    photos = snapshot.photos
    groups = np.split(rows[np.argsort(member, kind="stable")], np.cumsum(np.bincount(member))[:-1])
    equipment = {word for name in (*photos.camera.names, *photos.lens.names) for word in fold_words(name).split()}
    categories = {entry.path for entry in snapshot.keywords.entries if entry.is_category}
    depths = np.array([path.count(keywords.SEPARATOR) for path in paths])
    words, guessed = [], set()
    for at, columns in enumerate(distinctive_keywords(tags, member, depths, _library_shares(snapshot.keywords, paths))):
        shares = tags[member == at].mean(axis=0)
        named = [column for column in columns if paths[column] not in categories]
        facts = _distinct([paths[column] for column in named if shares[column] >= _FACT_SHARE], equipment, _KEYWORDS)
        words.append(facts or _distinct([paths[column] for column in named], equipment, _GUESSES))
        guessed |= {at} if words[-1] and not facts else set()
    leaves = [frozenset(map(keywords.leaf, chosen)) for chosen in words]
    unclear = [at for at, names in enumerate(leaves) if not names or leaves.count(names) > 1]
    if unclear and (tower := suggester.keyword_texts.tower(snapshot.keywords, job)):
        guesses = _guesses(tower.starters, [snapshot.features.vectors[spread(g, _SAMPLE)] for g in groups])
        for at in unclear:
            own = len(words[at])
            candidates = [*map(keywords.leaf, words[at]), *guesses[at]]
            words[at] = _distinct(candidates, set(), max(own + 1, _GUESSES))
            guessed |= {at} if len(words[at]) > own else set()
    labels = [", ".join(map(keywords.leaf, chosen)) for chosen in words]
    return _made_unique(labels, [_dates(photos, group) for group in groups]), frozenset(guessed)


def _library_shares(table: KeywordTable, paths: Sequence[str]) -> np.ndarray:
    """Return the share of keyworded photos at or below each path, shrunk towards 0 in a small library."""
    uses: Counter[str] = Counter()
    for column in np.flatnonzero(table.counts).tolist():
        uses.update(dict.fromkeys(keywords.lineage(table.entries[column].path), table.counts[column]))
    return np.array([uses[path] for path in paths]) / (np.count_nonzero(np.diff(table.assigned.indptr)) + 10)


def _guesses(model: StarterModel, samples: Sequence[np.ndarray]) -> list[list[str]]:
    """Return the starter words that most of each cluster's sample shows, those that set it apart first."""
    words = starters()
    shown = np.array([chance(model.zero_shot(sample).logits).mean(axis=0) for sample in samples])
    shown[:, [word.is_generic for word in words]] /= 2  # anyone would rather name the kind
    found = distinctive_words(shown, unit(model.vectors - model.centre), IN_PICTURE)
    return [[words[word].path for word in some] for some in found]


def _distinct(paths: list[str], equipment: set[str], most: int) -> list[str]:
    """Return the first `most` paths, less camera names and any plural, synonym or relative of an earlier one."""
    chosen: dict[int | str, str] = {}
    for path in paths:
        if len(chosen) == most:
            break
        name = keywords.leaf(path)
        folded = fold_words(name).strip() or name
        technical = is_technical(name) or set(folded.split()) <= equipment
        related = any(keywords.is_within(other, path) or keywords.is_within(path, other) for other in chosen.values())
        if not technical and not related:
            chosen.setdefault(next(iter(starters_for(name, ())), word_key(name)), path)
    return list(chosen.values())


def _dates(photos: PhotoTable, rows: np.ndarray) -> str:
    taken = photos.taken[rows]
    if np.isnan(taken).any():
        return ""
    first, last = moments.day_at(taken.min()), moments.day_at(taken.max())
    if first == last:
        return f"{first.day} {first:%B} {first.year}"
    if first.year != last.year:
        return f"{first.year}–{last.year}"
    return f"{first:%B} {first.year}" if first.month == last.month else f"{first:%B}–{last:%B} {first.year}"


def _made_unique(labels: list[str], dates: list[str]) -> list[str]:
    uses = Counter(labels)
    labels = [
        label if label and uses[label] == 1 else ", ".join(filter(None, (label, when)))
        for label, when in zip(labels, dates, strict=True)
    ]
    if labels == [""]:
        return ["Photos"]
    uses, numbered = Counter(labels), []
    for at, label in enumerate(labels):
        repeat = f" ({labels[: at + 1].count(label)})" if uses[label] > 1 else ""
        numbered.append(label + repeat if label else f"Group {at + 1}")
    return numbered
