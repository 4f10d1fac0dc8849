"""Measures of one method's answers to many photos: its first five, and how well each label orders the photos."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from tagbrowser.evaluation.metrics import label_average_precision
from tagbrowser.evaluation.tables import Answer

TOP = 5
Precisions = Mapping[str, tuple[int, float]]  # by label: how many photos have it, and its average precision


def top_figures(given: Sequence[str], right: frozenset[str]) -> tuple[float, float, float]:
    """Return one photo's p1, p5 and recall."""
    found = len(right.intersection(given[:TOP]))
    return len(right.intersection(given[:1])), found / TOP, found / len(right)


def columns(answers: Sequence[Answer], labels: Iterable[str]) -> dict[str, np.ndarray]:
    """Return each label's score on each photo, which is -inf where the method did not rank it."""
    found = {label: np.full(len(answers), -np.inf) for label in labels}
    for at, answer in enumerate(answers):
        for word, score in zip(answer.words, answer.scores, strict=True):
            if word in found:
                found[word][at] = score
    return found


def average_precisions(scores: Mapping[str, np.ndarray], truth: Sequence[Collection[str]]) -> Precisions:
    """Measure each label that some photo has. One without scores ties on all photos."""
    holders, found = defaultdict(list), {}
    for at, right in enumerate(truth):
        for label in right:
            holders[label].append(at)
    for label in sorted(holders):
        is_right = np.zeros(len(truth), bool)
        is_right[holders[label]] = True
        found[label] = len(holders[label]), label_average_precision(scores.get(label, np.zeros(len(truth))), is_right)
    return found


def mean(precisions: Precisions) -> float:
    return float(np.mean([precision for _, precision in precisions.values()]))
