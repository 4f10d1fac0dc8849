"""How good are five suggestions for a photo without keywords?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tagbrowser.evaluation import by_label
from tagbrowser.evaluation.by_label import TOP
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.methods import AUTO, BOUNDS, CEILING, MOST_USED, RANDOM_ORDER, Method
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.predictions import Predictions
from tagbrowser.evaluation.protocols import Protocol
from tagbrowser.evaluation.rankers import Rankers, as_answer, by_probability
from tagbrowser.evaluation.tables import Answer, Findings, Plot, RankedSample, Table, Task, row_name
from tagbrowser.evaluation.uncertainty import Key, with_uncertainty
from tagbrowser.progress import Job

KEPT = 100  # words for each photo and method, to inspect afterwards
AUTO_TOP = 200  # further down, a hit adds less than 0.005 to a photo's figures
BOUNDS_NOTE = (
    f" “{CEILING}” puts the right words first and “{RANDOM_ORDER}” shuffles them all: with features, among the "
    "neighbours' tags, which are all that the graph methods may rank."
)
_SAMPLES = 8


def suggestions(
    corpus: Corpus,
    protocol: Protocol,
    methods: Sequence[Method],
    predictions: Sequence[Predictions],
    options: Options,
    job: Job,
) -> Findings:
    rankers = Rankers(corpus, protocol, options, methods)
    rows, truth = list(protocol.references), list(protocol.references.values())
    labels, given, precisions, scores = {each for right in truth for each in right}, {}, {}, {}
    for key, answers in _answers(corpus, protocol, rankers, predictions, job):
        scores[key] = np.array(
            [by_label.top_figures(one.words, right) for one, right in zip(answers, truth, strict=True)]
        )
        precisions[key] = by_label.average_precisions(by_label.columns(answers, labels), truth)
        given[key] = [answer.first(KEPT) for answer in answers]
    table = Table(
        "suggestions",
        "Five suggestions for a photo without keywords",
        f"{protocol.note} p1 is how often the first suggestion is right, p5 the share of the five that are, "
        "and recall the share of a photo's keywords that they find. mAP is the mean of the keywords' average "
        f"precisions.{BOUNDS_NOTE}",
        ("method", "features", "p1", "p5", "recall", "mAP"),
        [(*key, *each.mean(axis=0).tolist(), by_label.mean(precisions[key])) for key, each in scores.items()],
        (Plot("bars", "p5", ("method", "features"), span=("low", "high")),),
    )
    each_label = Table(
        "suggestions-labels",
        "",
        "",
        ("method", "features", "label", "photos", "AP"),
        [(*key, label, *figures) for key, each in precisions.items() for label, figures in each.items()],
        is_raw=True,
    )
    tested, baselines = {key: each[:, [1, 0, 2]] for key, each in scores.items()}, (options.baseline, MOST_USED)
    tables = with_uncertainty(table, tested, corpus.names(rows), ("p5", "p1", "recall"), baselines, options.seed)
    parameters = {f"suggestions: {each.name}": each.parameters for each in rankers.rankers}
    findings = Findings((*tables, each_label), parameters=parameters)
    return findings + samples("Five suggestions", corpus, protocol, given, TOP, options.seed)


def _answers(
    corpus: Corpus, protocol: Protocol, rankers: Rankers, predictions: Sequence[Predictions], job: Job
) -> Iterator[tuple[Key, list[Answer]]]:
    """Yield each row of the table with its answers to the scored photos."""
    rows, auto = list(protocol.references), []
    for done, offered in enumerate(rankers.auto(rows, AUTO_TOP, job)):
        job.report("Suggesting by auto", done, len(rows))
        shown = TOP if protocol.labels is None else 0  # an owner is shown five that are chosen for variety too
        auto.append(as_answer([*by_probability(offered[:shown]), *by_probability(offered[shown:])]))
    yield (AUTO, corpus.auto_kind), auto
    yield (MOST_USED, None), [rankers.most_used.first(AUTO_TOP)] * len(rows)
    yield (CEILING, None), [Answer.of((each, 1) for each in sorted(right)) for right in protocol.references.values()]
    for kind in rankers.kinds:
        found: dict[Key, list[Answer]] = defaultdict(list)
        for done, (row, graphs) in enumerate(zip(rows, rankers.graphs(kind, rows), strict=True)):
            job.report(f"Suggesting from {kind}", done, len(rows))
            shuffled = rankers.at_random(next(iter(graphs.values())))
            found[CEILING, kind].append(
                Answer.of((each, 1) for each in shuffled.words if each in protocol.references[row])
            )
            found[RANDOM_ORDER, kind].append(shuffled)
            for each in rankers.rankers:
                graph = graphs[each.stage1]
                found[each.name, kind].append(rankers.in_order(graph, rankers.scores(each, graph), each.name))
        yield from found.items()
    for own in predictions:
        own.require(corpus, rows)
        yield (own.name, None), list(map(own.answer, rows))


def samples(
    name: str, corpus: Corpus, protocol: Protocol, given: Mapping[Key, list[Answer]], top: int, seed: int
) -> Findings:
    """Record every scored photo's results for the window, and draw a few at random for the report."""
    rows, truth = list(protocol.references), [tuple(sorted(words)) for words in protocol.references.values()]
    lists = {row_name(key): each for key, each in given.items() if key[0] not in BOUNDS}
    drawn = (
        RankedSample(
            rows[at],
            truth[at],
            {method: [(tag, tag in truth[at]) for tag in each[at].words[:top]] for method, each in lists.items()},
            f"{name}: sample photos",
            (protocol.unfiltered or protocol.visible)[rows[at]] if protocol.has_raw else None,
        )
        for at in np.random.default_rng(seed).permutation(len(rows))[:_SAMPLES]
    )
    words = {method: [answer.words for answer in each] for method, each in lists.items()}
    scores = {method: [list(map(_short, answer.scores)) for answer in each] for method, each in lists.items()}
    task = Task(name, corpus.names(rows), truth, words, scores=scores, top=top)
    return Findings(ranked=tuple(drawn), tasks=(task,))


def _short(score: float) -> float:
    """Round a score to what JSON can hold, and to a length that keeps the file small."""
    return float(f"{score:.8g}") if math.isfinite(score) else -1e300
