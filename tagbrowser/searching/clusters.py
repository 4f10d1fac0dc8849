"""Grouping search results into labelled clusters, by the default method or by the paper's."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering import auto, paper
from tagbrowser.clustering.estimation import Estimates
from tagbrowser.clustering.sampling import spread
from tagbrowser.core import keywords
from tagbrowser.core.snapshot import KeywordTable, Snapshot
from tagbrowser.errors import InputError
from tagbrowser.progress import Job
from tagbrowser.records import EXPOSURE_FIELDS, Estimate, Range
from tagbrowser.searching.arranging import Groups
from tagbrowser.searching.cluster_labels import name_clusters
from tagbrowser.settings import SearchOptions
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.words.spelling import word_key


def by_cluster(
    snapshot: Snapshot, suggester: Suggester, ranked: np.ndarray, options: SearchOptions, job: Job, best_first: bool
) -> tuple[Groups, Mapping[int, Estimate] | None]:
    """Cluster the rows `ranked`. Also return the estimates that the paper's method made, if it was used.

    With `best_first`, the cluster of the best match comes first. Otherwise the largest does.
    """
    analysed = np.flatnonzero(snapshot.features.present[ranked])
    analysed = analysed[np.argsort(ranked[analysed])]  # so that the clusters do not depend on the order of display
    rows = ranked[analysed]
    tags, paths = _with_ancestors(snapshot.keywords, rows)
    estimates = None
    if options.clustering == "auto":
        found = _automatic(snapshot, rows, tags, options, job)
    else:
        found, estimates = _by_paper(snapshot, rows, options)
    job.check()
    inside = np.flatnonzero(found != auto.OTHER)
    found = found[inside]
    sizes = np.bincount(found)
    first = np.full(len(sizes), len(ranked))
    np.minimum.at(first, found, analysed[inside])
    found = np.argsort(np.argsort(first if best_first else -sizes, kind="stable"))[found]
    labels, guessed = name_clusters(snapshot, suggester, rows[inside], found, tags[inside], paths, job)
    member = np.full(len(ranked), len(labels) + 1)
    member[analysed] = len(labels)
    member[analysed[inside]] = found
    return Groups(member, [*labels, "Other photos", "Not analysed"], guessed, len(labels) + 1), estimates


def automatic_labels(snapshot: Snapshot, job: Job) -> np.ndarray:
    """Return every photo's cluster number. Photos that fit no cluster or have no features share `auto.OTHER`."""
    rows, labels = np.flatnonzero(snapshot.features.present), np.full(len(snapshot.photos), auto.OTHER)
    labels[rows] = _automatic(snapshot, rows, _with_ancestors(snapshot.keywords, rows)[0], SearchOptions(), job)
    return labels


def _automatic(snapshot: Snapshot, rows: np.ndarray, tags: csr_array, options: SearchOptions, job: Job) -> np.ndarray:
    if options.parameters:
        raise InputError(f"The auto clustering has no parameter “{next(iter(options.parameters))}”.")
    if not len(rows):
        return rows
    features, photos = snapshot.features, snapshot.photos
    library = np.flatnonzero(features.present)
    library_mean = features.comparable(library[spread(len(library), 2000)]).mean(axis=0)
    conditions = auto.shooting_conditions(photos.exposure[rows], photos.taken[rows])
    return auto.cluster(lambda at: features.comparable(rows[at]) - library_mean, tags, conditions, options.detail, job)


def _with_ancestors(table: KeywordTable, rows: np.ndarray) -> tuple[csr_array, list[str]]:
    """Return the photos' keyword matrix with ancestors added, so that osprey and heron share Birds, and its paths."""
    tags = table.assigned[rows]
    paths: dict[str, int] = {}
    links = [
        (column, paths.setdefault(path, len(paths)))
        for column in np.flatnonzero(np.bincount(tags.indices)).tolist()
        for path in keywords.lineage(table.entries[column].path)
    ]
    places = np.array(links, dtype=np.int64).reshape(-1, 2).T
    implied = csr_array((np.ones(len(links), np.float32), tuple(places)), shape=(len(table.entries), len(paths)))
    return csr_array(tags @ implied).sign(), list(paths)


def _by_paper(snapshot: Snapshot, rows: np.ndarray, options: SearchOptions) -> tuple[np.ndarray, dict[int, Estimate]]:
    if not len(rows):
        return rows, {}
    paper.check_size(len(rows))
    appearance = paper.Appearance(snapshot.features.vectors[rows], snapshot.features.kind)
    given = appearance, snapshot.keywords.assigned[rows], snapshot.photos.exposure[rows], options.clustering
    clusters = paper.cluster_photos(*given, paper=options.paper, parameters=options.parameters, detail=options.detail)
    guesses = clusters.estimates
    estimates = {
        int(snapshot.photos.ids[rows[at]]): _paper_estimate(snapshot, rows, guesses, at)
        for at in sorted({*guesses.tags_from, *guesses.exposure_from})
    }
    return clusters.labels, estimates


def _paper_estimate(snapshot: Snapshot, rows: np.ndarray, guesses: Estimates, at: int) -> Estimate:
    """Build one photo's `Estimate`. The paper gives single values, so a range spans the values' source photos."""
    table, photos = snapshot.keywords, snapshot.photos
    refused = {_leaf_key(table.entries[column].path) for column in table.rejected[[rows[at]]].indices}
    entries = (table.entries[column] for column in guesses.tags[[at]].indices)
    words = tuple(entry.path for entry in entries if not entry.never_suggest and _leaf_key(entry.path) not in refused)
    word_rows, exposure_rows = (rows[found.get(at, [])] for found in (guesses.tags_from, guesses.exposure_from))
    ranges = {}
    for name, value, seen in zip(EXPOSURE_FIELDS, guesses.exposure[at], photos.exposure[exposure_rows].T, strict=True):
        if not np.isnan(value):
            span = np.append(seen[seen > 0], value)
            ranges[name] = Range(float(value), float(span.min()), float(span.max()))
    word_ids, exposure_ids = (tuple(photos.ids[found].tolist()) for found in (word_rows, exposure_rows))
    return Estimate(words, ranges, word_ids if words else (), exposure_ids)


def _leaf_key(keyword: str) -> str:
    return word_key(keywords.leaf(keyword))
