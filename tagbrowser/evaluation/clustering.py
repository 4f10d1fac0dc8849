"""The experiments of Hirota et al. (2012): clustering quality as photos lose their tags or their exposure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tagbrowser.clustering.paper import Appearance, cluster_photos
from tagbrowser.core.parameters import Value
from tagbrowser.core.snapshot import Features, Labels
from tagbrowser.evaluation import metrics
from tagbrowser.evaluation.corpus import Corpus, snapshot_of, tag_matrix, take
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.queries import RESULT_SIZE, Queries, Query, draw_queries
from tagbrowser.evaluation.rankers import AUTO, MOST_USED
from tagbrowser.evaluation.tables import ClusteredSample, Findings, Plot, Table
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.settings import FeatureKind, SearchOptions

MEASURES = {"FM": metrics.fowlkes_mallows, "VI": metrics.variation_of_information, "ARI": metrics.adjusted_rand}
_NO_REMOVAL = {"alpha": 0, "beta": 0}
# The five ways of estimating that the paper ranks against each other, the one that it found best first.
ESTIMATORS: Mapping[str, Mapping[str, Mapping[str, Value]]] = {
    "tags": {
        "noise removal α=1.0": {"alpha": 1.0, "beta": 0},
        "noise removal α=0.25": {"alpha": 0.25, "beta": 0},
        "kNN by exposure": {**_NO_REMOVAL, "tags_by": "exposure"},
        "kNN by image": _NO_REMOVAL,
        "random": {**_NO_REMOVAL, "tags_by": "random"},
    },
    "exposure": {
        "noise removal β=0.4": {"alpha": 0, "beta": 0.4},
        "noise removal β=0.5": {"alpha": 0, "beta": 0.5},
        "kNN by tags": {**_NO_REMOVAL, "exposure_by": "tags"},
        "kNN by image": _NO_REMOVAL,
        "random": {**_NO_REMOVAL, "exposure_by": "random"},
    },
}
_FIGURES = {"tags": "7, 8, 11 and 12", "exposure": "9, 10, 13 and 14"}
_MOST_USED_TAGS = 5


@dataclass(frozen=True, eq=False)
class _Result:
    """One query's photos, with what is left of their metadata."""

    query: Query
    appearance: Appearance
    best: Features  # those that `auto` uses
    keywords: list[tuple[str, ...]]
    exposure: np.ndarray


_Variant = Callable[[_Result], np.ndarray]


def clustering(corpus: Corpus, options: Options, job: Job) -> Findings:
    drawn = draw_queries(corpus, options.queries, np.random.default_rng(options.seed))
    if drawn is None:
        need = f"{RESULT_SIZE} keyworded photos in two or more themes, folders or days"
        return Findings(notes=(f"Clustering was not measured: it needs {need}.",))
    findings = Findings(
        notes=() if drawn.with_exposure else ("Too few photos record their exposure to measure its loss.",)
    )
    kinds: tuple[FeatureKind, ...] = options.features or ("descriptors",)
    for kind in kinds:
        results = _results(corpus, drawn, kind)
        for lost in ("tags", "exposure") if drawn.with_exposure else ("tags",):
            findings += _experiment(results, _variants(corpus, drawn, lost, options), lost, drawn.note, options, job)
    labels, query = _auto(corpus, results[0]), results[0].query
    title = f"The clusters of auto for {f'“{query.keyword}”' if query.keyword else 'a random draw'}"
    sample = ClusteredSample(title, [query.rows[labels == label].tolist() for label in np.unique(labels)])
    return findings + Findings(clustered=(sample,))


def _results(corpus: Corpus, drawn: Queries, kind: FeatureKind) -> list[_Result]:
    rows = np.unique([query.rows for query in drawn.queries])
    own, best = corpus.features_of(kind, rows), corpus.features_of(corpus.best, rows)
    results = []
    for query in drawn.queries:
        at = np.searchsorted(rows, query.rows)
        results.append(
            _Result(
                query,
                Appearance(own.vectors[at], kind, own.present[at]),
                Features(best.model, best.vectors[at], best.present[at]),
                [corpus.items[row].keywords for row in query.rows],
                np.where(drawn.with_exposure, corpus.table.exposure[query.rows], np.nan),
            )
        )
    return results


def _variants(corpus: Corpus, drawn: Queries, lost: str, options: Options) -> dict[str, _Variant]:
    def published(method: str, parameters: Mapping[str, Value], paper: bool = options.paper) -> _Variant:
        def labels(result: _Result) -> np.ndarray:
            seeded = {**parameters, "seed": (options.seed + int(result.query.rows.sum())) % 1_000_000}
            tags = tag_matrix(result.keywords)[1]
            return cluster_photos(
                result.appearance, tags, result.exposure, method, paper=paper, parameters=seeded
            ).labels

        return labels

    estimators = {n: p for n, p in ESTIMATORS[lost].items() if drawn.with_exposure or p.get("tags_by") != "exposure"}
    (best_name, best), plain = next(iter(estimators.items())), published("cagg", _NO_REMOVAL)
    return {
        AUTO: lambda result: _auto(corpus, result),
        **{f"CAGG, {name}": published("cagg", parameters) for name, parameters in estimators.items()},
        f"CAGG, {MOST_USED}": lambda result: plain(_filled_with_most_used(result)),
        **({} if options.paper else {"CAGG, the paper's preset": published("cagg", {}, paper=True)}),
        f"AGG, {best_name}": published("agg", best),
        "AGG, random": published("agg", estimators["random"]),
        "Maxmin": published("maxmin", _NO_REMOVAL),
        "one cluster": lambda result: np.zeros(RESULT_SIZE, int),
    }


def _auto(corpus: Corpus, result: _Result) -> np.ndarray:
    """On a library of this result alone, without the dates, places and folders that would give the groups away."""
    table, rows = take(corpus.table, result.query.rows), np.arange(RESULT_SIZE)
    table = replace(
        table,
        exposure=result.exposure,
        taken=np.full(RESULT_SIZE, np.nan),
        position=np.full((RESULT_SIZE, 2), np.nan),
        folder=Labels(np.zeros(RESULT_SIZE, int), ("",)),
        texts={},
    )
    snapshot, labels = snapshot_of(table, result.best, *tag_matrix(result.keywords)), np.zeros(RESULT_SIZE, int)
    with corpus.engine().searcher() as (searcher, _):
        found = searcher.search(snapshot, rows, "", SearchOptions(), UNWATCHED)
    for label, section in enumerate(found.sections):
        labels[found.ids[section.start : section.stop]] = label
    return labels


def _filled_with_most_used(result: _Result) -> _Result:
    """The result's most used keywords where a photo has none, and its median exposure."""
    names, tags = tag_matrix(result.keywords)
    usual = tuple(names[at] for at in np.argsort(-tags.sum(axis=0), kind="stable")[:_MOST_USED_TAGS])
    median = np.ma.median(np.ma.masked_invalid(result.exposure), axis=0).filled(np.nan)
    exposure = np.where(np.isnan(result.exposure), median, result.exposure)
    return replace(result, keywords=[held or usual for held in result.keywords], exposure=exposure)


def _without(result: _Result, lost: str, gone: np.ndarray) -> _Result:
    if lost == "exposure":
        return replace(result, exposure=np.where(gone[:, None], np.nan, result.exposure))
    return replace(result, keywords=[() if out else held for held, out in zip(result.keywords, gone, strict=True)])


def _experiment(
    results: list[_Result], variants: Mapping[str, _Variant], lost: str, note: str, options: Options, job: Job
) -> Findings:
    kind, random = results[0].appearance.kind, np.random.default_rng(options.seed)
    removed = [*range(0, RESULT_SIZE, options.step), RESULT_SIZE]
    scores = np.zeros((len(variants), len(removed), len(MEASURES)))
    for done, whole in enumerate(results):
        turn = random.permutation(RESULT_SIZE)
        for step, count in enumerate(removed):
            job.report(
                f"Clustering {kind} without {lost}", done * len(removed) + step, len(results) * len(removed), "steps"
            )
            result = _without(whole, lost, turn < count)
            for at, variant in enumerate(variants.values()):
                labels = variant(result)
                scores[at, step] += [
                    measure(whole.query.groups, labels) / len(results) for measure in MEASURES.values()
                ]
    names = list(variants)
    ranked = [at for at, name in enumerate(names) if name.removeprefix("CAGG, ") in ESTIMATORS[lost]]
    ranks = dict(zip(ranked, average_ranks(scores[ranked] * [-1, 1, -1]).tolist(), strict=True))
    summary = Table(
        f"hirota-{lost}-{kind}",
        f"Clustering as {lost} go{'es' * (lost == 'exposure')} missing, on {kind} (Hirota et al.)",
        f"{note} Means as 0 to {RESULT_SIZE} photos lose their {lost}. FM is Fowlkes-Mallows and ARI the adjusted Rand "
        "index, both better high; VI is the variation of information, better low. Ranks are averages among the paper's "
        "ways of estimating. CAGG has must-links and AGG none. auto uses its own features, but no dates or folders.",
        ("method", *MEASURES, *(f"rank by {measure}" for measure in MEASURES)),
        [(name, *scores[at].mean(axis=0).tolist(), *ranks.get(at, [None] * 3)) for at, name in enumerate(names)],
    )
    curves = Table(
        f"{summary.name}-curves",
        f"The curves for {lost}, on {kind} (Hirota et al., Figures {_FIGURES[lost]})",
        f"Each point is the mean over {len(results)} results.",
        ("method", f"photos without {lost}", *MEASURES),
        [(name, count, *scores[at, i].tolist()) for at, name in enumerate(names) for i, count in enumerate(removed)],
        tuple(Plot("lines", measure, ("method",), f"photos without {lost}") for measure in MEASURES),
        is_long=True,
    )
    return Findings((summary, curves))


def average_ranks(costs: np.ndarray) -> np.ndarray:
    """From (methods, steps, measures), each method's mean place (methods, measures). Ties share their places."""
    costs = costs.round(9)
    beaten, tied = ((compare(costs[:, None], costs)).sum(axis=1) for compare in (np.greater, np.equal))
    return (beaten + (tied + 1) / 2).mean(axis=1)
