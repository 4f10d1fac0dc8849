"""Questions put to an engine. Callers name photos by id; the suggester and the searcher, by row of a snapshot."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from tagbrowser.core import fields, moments
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.media import disk
from tagbrowser.progress import Job
from tagbrowser.records import Estimate, Facet, Finding, Results, Section, Suggestion
from tagbrowser.runtime.engines import Engine
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.settings import SearchOptions, SuggestOptions
from tagbrowser.suggesting.audit import audit as audit_rows
from tagbrowser.suggesting.suggester import NewWords
from tagbrowser.suggesting.tag_graph import TagGraph

Ids = Sequence[int] | np.ndarray
Among = Ids | str | None  # these photos, those of a folder and its subfolders, or all

_PHOTOS_A_TURN = 512


def rows_of(snapshot: Snapshot, among: Among) -> np.ndarray:
    """Ascending."""
    table = snapshot.photos
    if among is None:
        return np.arange(len(table))
    if isinstance(among, str):
        inside = np.array([disk.is_inside(folder, among) for folder in table.folder.names])
        return np.flatnonzero(inside[table.folder.codes])
    return np.sort(table.rows(among))


def _in_turns(ids: Ids, stage: str, job: Job) -> Iterator[Ids]:
    """Long work in pieces, so that a question about one photo need not wait for all of it."""
    for start in range(0, len(ids), _PHOTOS_A_TURN):
        if start:
            job.report(stage, start, len(ids))
            time.sleep(0.001)  # locks are not fair: let a waiting thread have it
        yield ids[start : start + _PHOTOS_A_TURN]


def _by_likeness(engine: Engine, ids: Ids, job: Job) -> Ids:
    """A turn of similar photos is scored several times faster."""
    if len(ids) <= _PHOTOS_A_TURN:
        return ids
    with engine.suggester(job) as (suggester, snapshot):
        return snapshot.photos.ids[suggester.by_likeness(snapshot, snapshot.photos.rows(ids))]


def rank(engine: Engine, ids: Ids, options: SuggestOptions, job: Job, own: bool) -> dict[int, list[Suggestion]]:
    found: dict[int, list[Suggestion]] = {}
    for some in _in_turns(_by_likeness(engine, ids, job) if options.method == "auto" else ids, "Suggesting", job):
        with engine.suggester(job) as (suggester, snapshot):
            rows = snapshot.photos.rows(some)
            if own:
                ranked = suggester.rank_own(snapshot, rows, options)
            else:
                ranked = suggester.suggest(snapshot, rows, options, Job(cancelled=job.cancelled))
        found.update(zip(snapshot.photos.ids[rows].tolist(), ranked, strict=True))
    return {id_: found[id_] for id_ in map(int, ids) if id_ in found}


def backing(engine: Engine, photo: int, keyword: str | None, count: int, job: Job) -> list[int]:
    with engine.suggester(job) as (suggester, snapshot):
        rows = suggester.backing(snapshot, snapshot.photos.rows([photo]), keyword, count)
    return snapshot.photos.ids[rows[0]].tolist() if rows else []


def graph(engine: Engine, photo: int, options: SuggestOptions, job: Job) -> TagGraph:
    with engine.suggester(job) as (suggester, snapshot):
        rows = snapshot.photos.rows([photo])
        return suggester.graph(snapshot, int(rows[0]), options) if len(rows) else TagGraph()


def likely(engine: Engine, keyword: str, among: Among, floor: float, job: Job) -> tuple[np.ndarray, np.ndarray]:
    with engine.suggester(job) as (suggester, snapshot):
        rows = rows_of(snapshot, among)
        scores = suggester.likelihood(snapshot, keyword)[rows]
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero((scores >= floor) & (scores > 0))]
    return snapshot.photos.ids[rows[order]], scores[order]


def waiting(
    engine: Engine, ids: Ids, threshold: float, technical: bool, new: NewWords, job: Job
) -> dict[str, list[int]]:
    found: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for some in _in_turns(_by_likeness(engine, ids, job), "Looking for suggestions", job):
        with engine.suggester(job) as (suggester, snapshot):
            rows = snapshot.photos.rows(some)
            turn = suggester.confident(snapshot, rows, threshold, Job(cancelled=job.cancelled), technical, new)
        for keyword, scored in turn.items():
            found[keyword] += [(-score, int(snapshot.photos.ids[row])) for score, row in scored]
    longest_first = sorted(found, key=lambda word: (-len(found[word]), word))
    return {word: [photo for _, photo in sorted(found[word])] for word in longest_first}


def audit(engine: Engine, among: Among, job: Job) -> list[Finding]:
    with engine.suggester(job) as (suggester, snapshot):
        return audit_rows(suggester, snapshot, rows_of(snapshot, among), job)


def unranked(revision: int, ids: Ids) -> Results:
    """These photos as they come, in one section."""
    count = len(ids)
    sections = (Section("", 0, count),) if count else ()
    return Results(revision, np.array(ids, np.int64), np.arange(1, count + 1), np.zeros(count, bool), sections)


def search(engine: Engine, query: str, among: Among, options: SearchOptions, job: Job) -> Results:
    with engine.searcher(job) as (searcher, snapshot):
        return searcher.search(snapshot, rows_of(snapshot, among), query, options, job)


def facets(engine: Engine, name: str, query: str, among: Among, job: Job) -> list[Facet]:
    with engine.searcher(job) as (searcher, snapshot):
        return searcher.facets(snapshot, rows_of(snapshot, among), name, query, job)


def narrowed(engine: Engine, query: str, name: str, choice: str, job: Job) -> str:
    with engine.searcher(job) as (searcher, snapshot):
        return searcher.narrowed(snapshot, query, name, choice, job)


def estimates(engine: Engine, ids: Ids, results: Results | None, job: Job) -> dict[int, Estimate]:
    if results is not None and results.estimates is not None:
        return {int(id_): results.estimates.get(int(id_), Estimate()) for id_ in ids}
    found: dict[int, Estimate] = {}
    for some in _in_turns(_by_likeness(engine, ids, job), "Estimating", job):
        with engine.estimator(job) as (estimator, snapshot):
            rows = snapshot.photos.rows(some)
            found.update(zip(snapshot.photos.ids[rows].tolist(), estimator.estimates(snapshot, rows, job), strict=True))
    return found


def as_facts(engine: Engine, ids: Ids, names: Collection[str]) -> dict[int, dict[str, str]]:
    """By photo, the estimated date and position as the values of fields."""
    snapshot, found = engine.snapshot(), {}
    known = date_and_place(snapshot)
    for row in known.among(snapshot.photos.rows(ids)).tolist():
        estimate = known.estimate(row)
        values = {
            "taken": estimate.taken and moments.covering(estimate.taken.low, estimate.taken.high),
            "position": estimate.position and fields.position(estimate.position.latitude, estimate.position.longitude),
        }
        found[int(snapshot.photos.ids[row])] = {name: value for name in names if (value := values[name])}
    return found


def similarity_map(engine: Engine, ids: Ids) -> dict[int, tuple[float, float]]:
    with engine.searcher() as (searcher, snapshot):
        rows = snapshot.photos.rows(ids)
        points = searcher.similarity_map(snapshot, rows).tolist()
    return {id_: (x, y) for id_, (x, y) in zip(snapshot.photos.ids[rows].tolist(), points, strict=True)}
