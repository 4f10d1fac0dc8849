"""A researcher's own scores, set against the photos of an evaluation, and measured on all that they cover."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tagbrowser.core.formatting import counted
from tagbrowser.datasets.items import Item, malformed
from tagbrowser.datasets.scores import Scores
from tagbrowser.errors import InputError
from tagbrowser.evaluation import by_label
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.protocols import word
from tagbrowser.evaluation.rankers import by_score
from tagbrowser.evaluation.tables import Answer, Cell, Findings, Table

_PRINTED_LABELS = 100


@dataclass(frozen=True, eq=False)
class Predictions:
    name: str
    scores: Scores
    words: np.ndarray  # by column
    sources: np.ndarray  # by the corpus's row: the row of the scores, or -1
    strays: int  # rows for photos that are not evaluated
    seed: int

    def answer(self, row: int) -> Answer:
        return by_score(self.words, self.scores.values[self.sources[row]], self.seed, row)

    def lacking(self, rows: Collection[int]) -> list[int]:
        return [row for row in rows if self.sources[row] < 0]

    def require(self, corpus: Corpus, rows: Collection[int]) -> None:
        if lacking := corpus.names(self.lacking(rows)):
            raise InputError(
                f"{self.scores.source} has no scores for {len(lacking):,} of the photos to test on, "
                f"such as {lacking[0]}."
            )


def matched(name: str, scores: Scores, corpus: Corpus, seed: int) -> Predictions:
    """Find the photo of each row, and the label of each column."""
    words, sources, strays = list(map(word, scores.labels)), np.full(len(corpus.items), -1), 0
    if twice := [each for each, count in Counter(words).items() if count > 1]:
        raise InputError(f"{scores.source} has two columns for “{twice[0]}”.")
    labels = {each for item in corpus.items for each in map(word, (*item.keywords, *item.concepts))}
    if labels and labels.isdisjoint(words):
        raise InputError(f"No column of {scores.source} is named after a label, such as “{min(labels)}”.")
    for at, (path, where) in enumerate(zip(scores.paths, scores.places, strict=True)):
        if (row := corpus.rows.get(corpus.files.find(path, where) or "")) is None:
            strays += 1
        elif sources[row] >= 0 and not np.array_equal(scores.values[at], scores.values[sources[row]]):
            raise malformed(where, f"{path} has other scores above.")
        else:
            sources[row] = at
    if strays == len(scores.paths):
        raise InputError(f"{scores.source} names none of the evaluated photos, such as {corpus.items[0].file}.")
    return Predictions(name, scores, np.array(words, object), sources, strays, seed)


def measured(corpus: Corpus, predictions: Sequence[Predictions], has_concepts: bool, split: Sequence[int]) -> Findings:
    """Measure each matrix on every photo of the test part, or with no split on every photo that it covers."""
    summary, each_label, notes = list[Sequence[Cell]](), list[Sequence[Cell]](), list[str]()
    for each in predictions:
        each.require(corpus, split)
        rows = list(split) or np.flatnonzero(each.sources >= 0).tolist()
        truth = [_truth(corpus.items[row], has_concepts) for row in rows]
        if not any(truth):
            raise InputError(f"None of the photos that {each.scores.source} is tested on has a label.")
        column = dict(zip(each.words, each.scores.values[each.sources[rows]].T, strict=True))
        found = by_label.average_precisions(column, truth)
        pairs = ((each.answer(row).words, right) for row, right in zip(rows, truth, strict=True) if right)
        figures = np.mean([by_label.top_figures(*pair) for pair in pairs], axis=0).tolist()
        summary.append((each.name, len(rows), len(found), by_label.mean(found), *figures))
        each_label += [(each.name, label, *figures) for label, figures in found.items()]
        notes += _notes(each, found)
    tables = (
        Table(
            "scores",
            "Your scores, over all labels",
            f"On every photo {'of the test part' if split else 'that has scores'}. mAP is the mean of the labels' "
            "average precisions, for which photos without a label count too.",
            ("method", "photos", "labels", "mAP", "p1", "p5", "recall"),
            summary,
        ),
        Table(
            "scores-labels",
            "Your scores, by label",
            "AP is the area under the label's precision-recall curve.",
            ("method", "label", "photos", "AP"),
            each_label,
            is_long=len(each_label) > _PRINTED_LABELS,
        ),
    )
    return Findings(tables, tuple(notes)) if predictions else Findings()


def _truth(item: Item, has_concepts: bool) -> frozenset[str]:
    return frozenset(map(word, (*item.concepts, *item.strict) if has_concepts else item.keywords))


def _notes(each: Predictions, labels: Mapping[str, object]) -> list[str]:
    name, columns = each.scores.source.name, set(each.words)
    notes = [f"Left out: {counted(each.strays, 'row')} of {name}, for photos that are not evaluated."] * bool(
        each.strays
    )
    if lacking := sorted(labels.keys() - columns):
        notes.append(f"{name} has no column for {counted(len(lacking), 'label')}, such as “{lacking[0]}”: all missed.")
    if unused := sorted(columns - labels.keys()):
        notes.append(
            f"No photo that was tested on has the label of {counted(len(unused), 'column')} of {name}, such as "
            f"“{unused[0]}”. Those have no AP, and are wrong where they are given."
        )
    return notes
