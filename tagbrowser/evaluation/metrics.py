"""How good a ranking is (Li et al., section 4.2) and how alike two clusterings are (Hirota et al., section 4.1)."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from tagbrowser.errors import InputError

Tag = TypeVar("Tag")
Labels = Sequence[int] | Sequence[str] | np.ndarray


def _ranks(ranking: Iterable[Tag]) -> dict[Tag, int]:
    """Return each tag's first rank, from 1. A repeated tag takes up a rank, and earns nothing there."""
    places: dict[Tag, int] = {}
    for rank, tag in enumerate(ranking, 1):
        places.setdefault(tag, rank)
    return places


def _tags(reference: Collection[Tag]) -> set[Tag]:
    if isinstance(reference, str) or getattr(reference, "dtype", None) == np.bool_:
        raise InputError("The reference must be a collection of tags, not one text or a mask.")
    return set(reference)


def _hits(ranking: Iterable[Tag], reference: Collection[Tag]) -> list[int]:
    places = _ranks(ranking)
    return sorted(places[tag] for tag in _tags(reference) if tag in places)


def average_precision(ranking: Iterable[Tag], reference: Collection[Tag]) -> float:
    """Average the precision at each reference tag over all of them. One that is not ranked counts 0."""
    return sum(found / rank for found, rank in enumerate(_hits(ranking, reference), 1)) / max(len(_tags(reference)), 1)


def first_relevant(ranking: Iterable[Tag], reference: Collection[Tag]) -> float:
    """Compute PFRR: 1 / the rank of the first reference tag, or 0 if none is ranked."""
    return 1 / min(_hits(ranking, reference), default=math.inf)


def last_relevant(ranking: Iterable[Tag], reference: Collection[Tag]) -> float:
    """Compute PLRR: 1 / the rank of the last reference tag that is ranked, or 0 if none is."""
    return 1 / max(_hits(ranking, reference), default=math.inf)


def ndcg(ranking: Sequence[Tag], grades: Mapping[Tag, float], k: int) -> float:
    """Divide the discounted gain of the first `k` tags by that of the best order of all graded tags."""
    if k < 1 or not all(0 <= grade < 1000 for grade in grades.values()):
        raise InputError("NDCG needs a k of 1 or more, and grades of 0 or more.")

    def gain(levels: Iterable[tuple[int, float]]) -> float:
        return sum((2.0**level - 1) / math.log2(1 + rank) for rank, level in levels)

    best = gain(enumerate(sorted(grades.values(), reverse=True)[:k], 1))
    return gain((rank, grades.get(tag, 0)) for tag, rank in _ranks(ranking[:k]).items()) / best if best else 0.0


def precision_recall(scores: np.ndarray, is_right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each distinct score of one label, highest first, and the precision and recall of the photos down to it."""
    order = np.argsort(-scores, kind="stable")
    last = np.flatnonzero(np.append(scores[order][1:] != scores[order][:-1], True))  # photos that tie come together
    found = np.cumsum(is_right[order])[last]
    return scores[order][last], found / (last + 1), found / max(found[-1], 1)


def label_average_precision(scores: np.ndarray, is_right: np.ndarray) -> float:
    """Compute the area under one label's precision-recall curve, as a sum of steps with no interpolation."""
    _, precision, recall = precision_recall(scores, is_right)
    return float(np.diff(recall, prepend=0) @ precision)


def fowlkes_mallows(a: Labels, b: Labels) -> float:
    """Compute the geometric mean of precision and recall over the pairs that are together. Higher is better."""
    both, in_a, in_b = map(_pairs, _sizes(a, b))
    return both / math.sqrt(in_a * in_b) if both else 0.0


def adjusted_rand(a: Labels, b: Labels) -> float:
    """Measure agreement on pairs beyond chance: 1 for equal clusterings, and 0 for one big cluster."""
    both, in_a, in_b = map(_pairs, _sizes(a, b))
    if both == in_a == in_b:
        return 1.0
    chance = in_a * in_b / math.comb(len(a), 2)
    return (both - chance) / ((in_a + in_b) / 2 - chance)


def variation_of_information(a: Labels, b: Labels) -> float:
    """Measure what each clustering leaves unknown about the other, in nats. Lower is better."""
    joint, of_a, of_b = (-float(sizes @ np.log(sizes / len(a))) / len(a) for sizes in _sizes(a, b))
    return max(2 * joint - of_a - of_b, 0.0)


def _sizes(a: Labels, b: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sizes of the clusters' intersections, of the clusters of `a`, and of the clusters of `b`."""
    a, b = np.asarray(a), np.asarray(b)
    if a.shape != b.shape or a.ndim != 1 or not len(a):
        raise InputError(
            f"Two clusterings need one label each for the same photos, not the shapes {a.shape} and {b.shape}."
        )
    if any(each.dtype == object or (each != each).any() for each in (a, b)):
        raise InputError("Labels must be all numbers or all texts, with no NaN or None.")
    one, other = (np.unique(labels, return_inverse=True)[1] for labels in (a, b))
    return np.unique(one * len(b) + other, return_counts=True)[1], np.bincount(one), np.bincount(other)


def _pairs(sizes: np.ndarray) -> int:
    return int(sizes @ (sizes - 1)) // 2
