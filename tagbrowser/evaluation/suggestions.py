"""How good are five suggestions for a photo without keywords?"""

from statistics import fmean

import numpy as np

from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.protocols import Protocol, word
from tagbrowser.evaluation.rankers import AUTO, MOST_USED, Rankers, distinct
from tagbrowser.evaluation.tables import Findings, Plot, RankedSample, Table
from tagbrowser.progress import Job
from tagbrowser.ranking.paper import METHODS

_TOP = 5
_SAMPLES = 8


def suggestions(corpus: Corpus, protocol: Protocol, options: Options, job: Job) -> Findings:
    rankers, rows = Rankers(corpus, protocol, options), list(protocol.references)
    given: dict[tuple[str, str | None], list[list[str]]] = {(AUTO, corpus.best): []}
    for done, offered in enumerate(rankers.auto(rows, _TOP, job)):
        job.report("Suggesting by auto", done, len(rows))
        given[AUTO, corpus.best].append(distinct(word(suggestion.keyword) for suggestion in offered))
    given[MOST_USED, None] = [rankers.most_used[:_TOP]] * len(rows)
    for kind in rankers.kinds:
        methods = {name.upper(): (score, rankers.preset(preset)) for name, (preset, score) in METHODS.items()}
        for done, graph in enumerate(rankers.graphs(kind, rows)):
            job.report(f"Suggesting from {kind}", done, len(rows))
            for name, (score, parameters) in methods.items():
                given.setdefault((name, kind), []).append(rankers.in_order(graph, score(graph, parameters))[:_TOP])

    references = list(protocol.references.values())
    table = Table(
        "suggestions",
        "Five suggestions for a photo without keywords",
        f"{protocol.note} p1 is how often the first suggestion is right, p5 the share of the five that are, "
        "and recall the share of a photo's keywords that they find.",
        ("method", "features", "p1", "p5", "recall"),
        [(*method, *_figures(lists, references)) for method, lists in given.items()],
        (Plot("bars", "p5", ("method", "features")),),
    )
    samples = (
        RankedSample(
            rows[at],
            tuple(sorted(references[at])),
            {
                ", ".join(filter(None, method)): [(tag, tag in references[at]) for tag in lists[at]]
                for method, lists in given.items()
            },
        )
        for at in np.random.default_rng(options.seed).permutation(len(rows))[:_SAMPLES]
    )
    return Findings((table,), ranked=tuple(samples))


def _figures(lists: list[list[str]], references: list[frozenset[str]]) -> list[float]:
    each = (
        (
            len(right.intersection(given[:1])),
            len(right.intersection(given)) / _TOP,
            len(right.intersection(given)) / len(right),
        )
        for given, right in zip(lists, references, strict=True)
    )
    return [fmean(column) for column in zip(*each, strict=True)]
