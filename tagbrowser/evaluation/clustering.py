"""The experiments of Hirota et al. (2012): clustering quality as photos lose their tags or their exposure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from tagbrowser.clustering.paper import Appearance
from tagbrowser.evaluation import metrics
from tagbrowser.evaluation.clusterers import Result, clustered, resolved
from tagbrowser.evaluation.corpus import Corpus, take, without_folders
from tagbrowser.evaluation.methods import AUTO, Method
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.queries import RESULT_SIZE, Queries, Query, draw_queries
from tagbrowser.evaluation.tables import ClusteredSample, Findings, Plot, Table, Task, row_name
from tagbrowser.evaluation.uncertainty import Key, bootstrap, with_uncertainty
from tagbrowser.progress import Job

MEASURES = {"FM": metrics.fowlkes_mallows, "VI": metrics.variation_of_information, "ARI": metrics.adjusted_rand}
_AS_COSTS = np.array([-1, 1, -1])
_FIGURES = {"tags": "7, 8, 11 and 12", "exposure": "9, 10, 13 and 14"}


def clustering(
    corpus: Corpus, given: Queries | None, methods: Mapping[str, Sequence[Method]], options: Options, job: Job
) -> Findings:
    drawn = given or draw_queries(corpus, options.queries, np.random.default_rng(options.seed))
    if drawn is None:
        need = f"{RESULT_SIZE} keyworded photos in two or more themes, folders or days, or --groupings"
        return Findings(notes=(f"Clustering was not measured: it needs {need}.",))
    usable = methods if drawn.with_exposure else {"tags": list(filterfalse(_needs_exposure, methods["tags"]))}
    sizes = sorted({len(query.rows) for query in drawn.queries})
    findings = Findings(
        (_tag_frequency(corpus, drawn),),
        notes=() if drawn.with_exposure else ("Too few photos record their exposure to measure its loss.",),
        parameters={
            f"clustering {size} photos without {lost}: {each.name}": resolved(each, size, options)
            for size in sizes
            for lost in usable
            for each in usable[lost]
        },
        split={"results": [{"query": query.keyword, "files": corpus.names(query.rows)} for query in drawn.queries]},
    )
    whole: list[dict[Key, np.ndarray]] = [{} for _ in drawn.queries]  # each method's labels, with nothing missing
    kinds = (*(options.features or dict.fromkeys(("descriptors", corpus.auto_kind))), *corpus.imported_features)
    for kind in kinds:
        results = _results(corpus, drawn, kind)
        for lost in usable:
            experiment = _Experiment(results, usable[lost], kind, lost, options, job)
            findings += Findings(experiment.tables(drawn.note))
            for labels, found in zip(whole, experiment.whole, strict=True) if lost == "tags" else ():
                labels.update(found)
    return findings + _samples(corpus, drawn, whole, corpus.auto_kind if corpus.auto_kind in kinds else kinds[0])


def _needs_exposure(method: Method) -> bool:
    return method.is_ranked and method.parameters.get("tags_by") == "exposure"


def _results(corpus: Corpus, drawn: Queries, kind: str) -> list[Result]:
    rows = np.unique(np.concatenate([query.rows for query in drawn.queries]))
    found, results = corpus.features_of(kind, rows), []
    for query in drawn.queries:
        at, unknown = np.searchsorted(rows, query.rows), np.full((len(query.rows), 2), np.nan)
        features = replace(found, vectors=found.vectors[at], present=found.present[at])
        appearance = Appearance(features.vectors[:], features.kind, features.present)
        table = replace(without_folders(take(corpus.table, query.rows)), taken=unknown[:, 0], position=unknown)
        keywords = [corpus.items[row].keywords for row in query.rows]
        exposure = np.where(drawn.with_exposure, corpus.table.exposure[query.rows], np.nan)
        results.append(Result(query, appearance, features, table, keywords, exposure))
    return results


def _names(queries: Iterable[Query]) -> list[str]:
    return [query.keyword or f"draw {number}" for number, query in enumerate(queries, 1)]


def _samples(corpus: Corpus, drawn: Queries, whole: Sequence[Mapping[Key, np.ndarray]], kind: str) -> Findings:
    tasks = (
        Task(
            f"Clusters of “{name}”" + f", assessor {number}" * (len(query.groups) > 1),
            corpus.names(query.rows),
            groups[:, None].tolist(),
            {row_name(key): labels.astype(str)[:, None].tolist() for key, labels in found.items()},
            is_clustering=True,
        )
        for name, query, found in zip(_names(drawn.queries), drawn.queries, whole, strict=True)
        for number, groups in enumerate(query.groups, 1)
    )
    labels, rows = whole[0][AUTO, kind], drawn.queries[0].rows
    title = f"The clusters of auto for “{_names(drawn.queries)[0]}”"
    sample = ClusteredSample(title, [rows[labels == label].tolist() for label in np.unique(labels)])
    return Findings(clustered=(sample,), tasks=tuple(tasks))


def _tag_frequency(corpus: Corpus, drawn: Queries) -> Table:
    tags: Counter[int] = Counter()
    for query in drawn.queries:
        tags.update(Counter(tag for row in query.rows for tag in corpus.items[row].keywords).values())
    return Table(
        "hirota-figure-4",
        "Tag frequency in the results (Hirota et al., Figure 4)",
        "How many tags of a result, on average, are on just so many of its photos.",
        ("photos with the tag", "tags"),
        [(photos, tags[photos] / len(drawn.queries)) for photos in range(1, max(tags, default=0) + 1)],
        (Plot("lines", "tags", (), "photos with the tag"),),
        is_long=True,
    )


class _Experiment:
    """Scores every method on one kind of features, while each result loses more and more of one kind of metadata."""

    def __init__(
        self, results: list[Result], methods: Sequence[Method], kind: str, lost: str, options: Options, job: Job
    ) -> None:
        self._results, self._kind, self._lost, self._options = results, kind, lost, options
        self._methods = [each.name for each in methods]
        self._ranked = [at for at, each in enumerate(methods) if each.is_ranked]
        self._removed = [*range(0, RESULT_SIZE, options.step), RESULT_SIZE]
        # By result, method and step: the mean, the best and the worst over the assessors, of each measure.
        self._scores = np.zeros((len(results), len(methods), len(self._removed), 3, len(MEASURES)))
        self._estimates: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(4))
        self.whole: list[dict[Key, np.ndarray]] = [{} for _ in results]
        random, steps = np.random.default_rng(options.seed), len(self._removed)
        for done, whole in enumerate(results):
            order, truths = random.permutation(len(whole.keywords)), whole.query.groups
            for step, count in enumerate(self._removed):
                job.report(f"Clustering {kind} without {lost}", done * steps + step, len(results) * steps, "steps")
                result = whole.without(lost, gone := order < round(count * len(order) / RESULT_SIZE))
                for at, method in enumerate(methods):
                    found = clustered(method, result, options)
                    costs = _AS_COSTS * [[m(true, found.labels) for m in MEASURES.values()] for true in truths]
                    self._scores[done, at, step] = _AS_COSTS * [costs.mean(0), costs.min(0), costs.max(0)]
                    self.whole[done].setdefault((method.name, kind), found.labels)
                    if lost == "tags" and found.estimated and not gone.all() and not method.fills_most_used:
                        self._count_estimates(method.name, whole, gone, found.estimated)

    def _count_estimates(self, method: str, whole: Result, gone: np.ndarray, estimated: Sequence[set[str]]) -> None:
        vocabulary = len({tag for held in whole.keywords for tag in held})
        for at in np.flatnonzero(gone).tolist():
            true, guessed = set(whole.keywords[at]), estimated[at]
            self._estimates[method] += len(guessed & true), len(guessed - true), len(true), vocabulary - len(true)

    def tables(self, note: str) -> tuple[Table, ...]:
        lost, kind, means = self._lost, self._kind, self._scores[..., 0, :].mean(axis=0)
        ranks = dict(zip(self._ranked, average_ranks(means[self._ranked] * _AS_COSTS).tolist(), strict=True))
        summary = Table(
            re.sub(r"[^\w.]+", "-", f"hirota-{lost}-{kind}"),
            f"Clustering as {lost} go{'es' * (lost == 'exposure')} missing, on {kind} (Hirota et al.)",
            f"{note} Means as 0 to {RESULT_SIZE} in {RESULT_SIZE} photos lose their {lost}. FM is Fowlkes-Mallows and "
            "ARI the adjusted Rand index, both better high; VI is the variation of information, better low. Ranks are "
            "averages among the paper's ways of estimating. CAGG has must-links and AGG none. auto is given no dates "
            "or folders.",
            ("method", "features", *MEASURES, *(f"rank by {measure}" for measure in MEASURES)),
            [
                (name, kind, *means[at].mean(axis=0).tolist(), *ranks.get(at, [None] * 3))
                for at, name in enumerate(self._methods)
            ],
        )
        scores: dict[Key, np.ndarray] = {
            (name, kind): self._scores[:, at, :, 0, ::-1].mean(axis=1) for at, name in enumerate(self._methods)
        }
        samples, baselines = _names(each.query for each in self._results), (self._options.baseline, "CAGG, random")
        tested = with_uncertainty(summary, scores, samples, list(MEASURES)[::-1], baselines, self._options.seed)
        return (*tested, self._curves(summary.name), *([self._estimated_tags(summary.name)] if self._estimates else []))

    def _curves(self, name: str) -> Table:
        lost, count, means = self._lost, len(self._results), self._scores.mean(axis=0)
        if any(len(result.query.groups) > 1 for result in self._results):
            ends, what = ("best", "worst"), "from the best to the worst of the people's groupings"
            spans = means[:, :, 1:]
        else:
            found = bootstrap(self._scores[..., 0, :].reshape(count, -1), self._options.seed)
            ends, what = ("low", "high"), "its 95% interval"
            spans = np.moveaxis(found.reshape(2, *means[:, :, 0].shape), 0, 2)
        return Table(
            f"{name}-curves",
            f"The curves for {lost}, on {self._kind} (Hirota et al., Figures {_FIGURES[lost]})",
            f"Each point is the mean over {count} results, and the band is {what}. The other methods are faint.",
            ("method", f"photos without {lost}", *MEASURES, *(f"{m} {end}" for end in ends for m in MEASURES)),
            [
                (method, removed, *means[at, step, 0].tolist(), *spans[at, step].ravel().tolist())
                for at, method in enumerate(self._methods)
                for step, removed in enumerate(self._removed)
            ],
            tuple(
                Plot("panels", m, ("method",), f"photos without {lost}", (f"{m} {ends[0]}", f"{m} {ends[1]}"))
                for m in MEASURES
            ),
            is_long=True,
        )

    def _estimated_tags(self, name: str) -> Table:
        def share(part: float, whole: float) -> float | None:
            return float(part / whole) if whole else None

        return Table(
            f"{name}-estimates",
            f"The estimated tags, on {self._kind} (Hirota et al., section 4.3)",
            "Of the estimates, the share that is wrong; of the removed tags, the share that came back; and of the "
            "result's tags that a photo did not have, the share that it was wrongly given.",
            ("method", "features", "wrong estimates", "recall", "wrongly given"),
            [
                (method, self._kind, share(wrong, right + wrong), share(right, true), share(wrong, absent))
                for method, (right, wrong, true, absent) in self._estimates.items()
            ],
        )


def average_ranks(costs: np.ndarray) -> np.ndarray:
    """Turn (methods, steps, measures) costs into mean ranks (methods, measures). Ties share their ranks."""
    costs = costs.round(9)
    beaten, tied = ((compare(costs[:, None], costs)).sum(axis=1) for compare in (np.greater, np.equal))
    return (beaten + (tied + 1) / 2).mean(axis=1)
