"""Questions put to an engine. Callers name photos by id; the suggester and the searcher, by row of a snapshot."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from tagbrowser.core import fields, moments
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.media import disk
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Estimate, Facet, Finding, Results, Section, Suggestion
from tagbrowser.runtime.engines import Engine
from tagbrowser.searching import wrong_clocks
from tagbrowser.searching.date_and_place import date_and_place
from tagbrowser.settings import SearchOptions, SuggestOptions
from tagbrowser.suggesting.audit import audit as audit_rows
from tagbrowser.suggesting.classes import Labelled
from tagbrowser.suggesting.suggester import NewWords
from tagbrowser.suggesting.tag_graph import TagGraph

Ids = Sequence[int] | np.ndarray
Among = Ids | str | None  # these photos, those of a folder and its subfolders, or all


def rows_of(snapshot: Snapshot, among: Among) -> np.ndarray:
    """Return the rows of these photos, ascending."""
    table = snapshot.photos
    if among is None:
        return np.arange(len(table))
    if isinstance(among, str):
        inside = np.array([disk.is_inside(folder, among) for folder in table.folder.names])
        return np.flatnonzero(inside[table.folder.codes])
    return np.sort(table.rows(among))


def rank(engine: Engine, ids: Ids, options: SuggestOptions, job: Job, own: bool) -> dict[int, list[Suggestion]]:
    """Return each photo's suggestions or, with `own`, its keywords in order."""
    rows = (snapshot := engine.snapshot()).photos.rows(ids)
    ranked = (engine.suggester.rank_own if own else engine.suggester.suggest)(snapshot, rows, options, job)
    return dict(zip(snapshot.photos.ids[rows].tolist(), ranked, strict=True))


def order(engine: Engine, ids: Ids, job: Job) -> dict[int, list[Suggestion]]:
    """Return each photo's keywords with the subject first, and then by relevance."""
    rows = (snapshot := engine.snapshot()).photos.rows(ids)
    return dict(zip(snapshot.photos.ids[rows].tolist(), engine.suggester.order_own(snapshot, rows, job), strict=True))


def backing(engine: Engine, photo: int, keyword: str | None, count: int, job: Job) -> list[int]:
    snapshot = engine.snapshot()
    rows = engine.suggester.backing(snapshot, snapshot.photos.rows([photo]), keyword, count, job)
    return snapshot.photos.ids[rows[0]].tolist() if rows else []


def graph(engine: Engine, photo: int, options: SuggestOptions, job: Job) -> TagGraph:
    rows = (snapshot := engine.snapshot()).photos.rows([photo])
    return engine.suggester.graph(snapshot, int(rows[0]), options, job) if len(rows) else TagGraph()


def likely(engine: Engine, keyword: str, among: Among, floor: float, job: Job) -> tuple[np.ndarray, np.ndarray]:
    rows = rows_of(snapshot := engine.snapshot(), among)
    scores = engine.suggester.likelihood(snapshot, keyword, job)[rows]
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero((scores >= floor) & (scores > 0))]
    return snapshot.photos.ids[rows[order]], scores[order]


def confident_suggestions(
    engine: Engine, ids: Ids, threshold: float, technical: bool, new: NewWords, job: Job
) -> dict[str, list[int]]:
    """Return each keyword's photos that are not done, best first. The keyword with the most photos comes first."""
    snapshot = engine.snapshot()
    rows = snapshot.photos.rows(ids)
    found = engine.suggester.confident(snapshot, rows[~snapshot.photos.done[rows]], threshold, job, technical, new)
    return {
        word: snapshot.photos.ids[[row for _, row in sorted((-score, row) for score, row in found[word])]].tolist()
        for word in sorted(found, key=lambda word: (-len(found[word]), word))
    }


def audit(engine: Engine, among: Among, datasets: Sequence[Labelled], job: Job) -> list[Finding]:
    return audit_rows(engine.suggester, snapshot := engine.snapshot(), rows_of(snapshot, among), job, datasets)


def unranked(revision: int, ids: Ids) -> Results:
    """Return these photos as results, in the order given and in one section."""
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


def estimates(engine: Engine, ids: Ids, results: Results | None, job: Job, sources: bool = True) -> dict[int, Estimate]:
    if results is not None and results.estimates is not None:
        return {int(id_): results.estimates.get(int(id_), Estimate()) for id_ in ids}
    rows = (snapshot := engine.snapshot()).photos.rows(ids)
    found = dict(
        zip(snapshot.photos.ids[rows].tolist(), engine.estimator.estimates(snapshot, rows, job, sources), strict=True)
    )
    # No camera exposed a screenshot, and a video has no one exposure.
    screens = engine.lookups.screenshots([id_ for id_, each in found.items() if each.exposure])
    unexposed = (*screens, *snapshot.photos.ids[rows[snapshot.photos.is_video[rows]]].tolist())
    return found | {id_: replace(found[id_], exposure={}, exposure_from=()) for id_ in unexposed}


def as_facts(engine: Engine, ids: Ids, names: Collection[str]) -> dict[int, dict[str, str]]:
    """Return, by photo, the estimated date and position as the values of fields.

    A position that comes from a clock which seems to be wrong is left out.
    """
    snapshot, found = engine.snapshot(), {}
    known = date_and_place(snapshot)
    rows = known.among(snapshot.photos.rows(ids))
    placed = rows[~np.isnan(known.positions.km[rows])]
    mistimed = {id_ for each in wrong_clocks.found(snapshot, placed, UNWATCHED) for id_ in each.ids}
    for row, id_ in zip(rows.tolist(), snapshot.photos.ids[rows].tolist(), strict=True):
        estimate = known.estimate(row)
        position = None if id_ in mistimed else estimate.position
        values = {
            "taken": estimate.taken and moments.covering(estimate.taken.low, estimate.taken.high),
            "position": position and fields.position(position.latitude, position.longitude),
        }
        found[id_] = {name: value for name in names if (value := values[name])}
    return found


def similarity_map(engine: Engine, ids: Ids) -> dict[int, tuple[float, float]]:
    with engine.searcher() as (searcher, snapshot):
        rows = snapshot.photos.rows(ids)
        points = searcher.similarity_map(snapshot, rows).tolist()
    return {id_: (x, y) for id_, (x, y) in zip(snapshot.photos.ids[rows].tolist(), points, strict=True)}
