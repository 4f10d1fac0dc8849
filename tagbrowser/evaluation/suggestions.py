"""How good are five suggestions for a photo without keywords?"""

from collections.abc import Mapping, Sequence

import numpy as np

from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.methods import AUTO, MOST_USED, Method
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.protocols import Protocol, word
from tagbrowser.evaluation.rankers import Rankers, distinct
from tagbrowser.evaluation.tables import Findings, Plot, RankedSample, Table, Task, row_name
from tagbrowser.evaluation.uncertainty import Key, with_uncertainty
from tagbrowser.progress import Job

_TOP = 5
_SAMPLES = 8


def suggestions(corpus: Corpus, protocol: Protocol, methods: Sequence[Method], options: Options, job: Job) -> Findings:
    rankers, rows = Rankers(corpus, protocol, options, methods), list(protocol.references)
    given: dict[Key, list[list[str]]] = {(AUTO, corpus.auto_kind): []}
    for done, offered in enumerate(rankers.auto(rows, _TOP, job)):
        job.report("Suggesting by auto", done, len(rows))
        given[AUTO, corpus.auto_kind].append(distinct(word(suggestion.keyword) for suggestion in offered))
    given[MOST_USED, None] = [rankers.most_used[:_TOP]] * len(rows)
    for kind in rankers.kinds:
        for done, graphs in enumerate(rankers.graphs(kind, rows)):
            job.report(f"Suggesting from {kind}", done, len(rows))
            for each in rankers.rankers:
                order = rankers.in_order(graphs[each.stage1], rankers.scores(each, graphs[each.stage1]), each.name)
                given.setdefault((each.name, kind), []).append(order[:_TOP])

    references = list(protocol.references.values())
    scores = {key: np.array(list(map(_figures, lists, references)), float) for key, lists in given.items()}
    table = Table(
        "suggestions",
        "Five suggestions for a photo without keywords",
        f"{protocol.note} p1 is how often the first suggestion is right, p5 the share of the five that are, "
        "and recall the share of a photo's keywords that they find.",
        ("method", "features", "p1", "p5", "recall"),
        [(*key, *each.mean(axis=0)[[1, 0, 2]].tolist()) for key, each in scores.items()],
        (Plot("bars", "p5", ("method", "features"), span=("low", "high")),),
    )
    baselines = (options.baseline, MOST_USED)
    tables = with_uncertainty(table, scores, corpus.names(rows), ("p5", "p1", "recall"), baselines, options.seed)
    parameters = {f"suggestions: {each.name}": each.parameters for each in rankers.rankers}
    return Findings(tables, parameters=parameters) + samples("Five suggestions", corpus, protocol, given, options.seed)


def samples(name: str, corpus: Corpus, protocol: Protocol, given: Mapping[Key, list[list[str]]], seed: int) -> Findings:
    """Record every scored photo's results for the window, and draw a few at random for the report."""
    rows, truth = list(protocol.references), [tuple(sorted(words)) for words in protocol.references.values()]
    lists = {row_name(key): each for key, each in given.items()}
    drawn = (
        RankedSample(
            rows[at],
            truth[at],
            {method: [(tag, tag in truth[at]) for tag in each[at]] for method, each in lists.items()},
            f"{name}: sample photos",
            (protocol.unfiltered or protocol.visible)[rows[at]] if protocol.has_raw else None,
        )
        for at in np.random.default_rng(seed).permutation(len(rows))[:_SAMPLES]
    )
    return Findings(ranked=tuple(drawn), tasks=(Task(name, corpus.names(rows), truth, lists),))


def _figures(given: list[str], right: frozenset[str]) -> tuple[float, float, float]:
    found = len(right.intersection(given))
    return found / _TOP, len(right.intersection(given[:1])), found / len(right)
