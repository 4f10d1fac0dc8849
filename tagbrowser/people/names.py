"""Judging whether a keyword reads like a person's name, from the word alone and never from a face."""

import re
from collections.abc import Callable, Container, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tagbrowser.core import keywords
from tagbrowser.core.bundled import resource
from tagbrowser.core.snapshot import EmbedTexts

_OF_PEOPLE = re.compile(r"people|persons?|personen|personnes|personas|persone|names|faces|who|friends|family")
_NOT_OF_PEOPLE = re.compile(r"places?|locations?|events?|where|when|what|orte|lieux|lugares|luoghi|pets|animals")
_RIDGE = 0.03


class Verdict(IntEnum):
    NOT_A_NAME = 0
    AMBIGUOUS = 1  # such as Florence
    NAME = 2


class NameScore(NamedTuple):
    verdict: Verdict
    margin: float  # higher for a word that is more like a name; 0 if only its spelling was judged


def examples() -> list[list[str]]:
    """Return the classifier's training words: a list of names, and a list of other words."""
    paragraphs = resource("names.txt").read_text(encoding="utf-8").lower().split("\n\n")[1:]
    return [[word.strip() for word in paragraph.split(",")] for paragraph in paragraphs]


class NameReader:
    """Scores keywords as names. Threads need no lock: it memoises only final results, which each computes alike."""

    def __init__(self, embed_texts: EmbedTexts | None, everyday: Callable[[], Container[str]]) -> None:
        """`everyday` returns the common nouns, in lower case."""
        self._embed, self._everyday = embed_texts, everyday
        self._final: dict[str, NameScore] = {}
        self._classifier: tuple[np.ndarray, np.ndarray] | None = None

    def read(self, paths: Sequence[str]) -> list[NameScore]:
        """Score each keyword by rule, or else by its text vector. Until it has a vector, its spelling decides."""
        ruled = {path: self._by_rule(path) for path in paths if path not in self._final}
        self._final.update({path: NameScore(verdict, 2) for path, verdict in ruled.items() if verdict is not None})
        if self._embed and (unclear := [path for path, verdict in ruled.items() if verdict is None]):
            self._final.update(self._by_vector(unclear, self._embed))
        return [self._final.get(path) or NameScore(self._by_spelling(path), 0) for path in paths]

    def _by_rule(self, path: str) -> Verdict | None:
        *parents, word = keywords.levels(path)
        if re.search(r"\d\d", word) or word in self._everyday():
            return Verdict.NOT_A_NAME
        if any(_NOT_OF_PEOPLE.fullmatch(parent.lower()) for parent in parents):
            return Verdict.NOT_A_NAME
        is_filed = any(_OF_PEOPLE.fullmatch(parent.lower()) for parent in parents)
        return Verdict.NAME if is_filed and word.lower() not in self._everyday() else None

    def _by_spelling(self, path: str) -> Verdict:
        word = keywords.leaf(path)
        if word.lower().split()[-1] in self._everyday():
            return Verdict.NOT_A_NAME
        return Verdict.AMBIGUOUS if word.islower() else Verdict.NAME

    def _by_vector(self, paths: Sequence[str], embed: EmbedTexts) -> dict[str, NameScore]:
        if not (classifier := self._classifier or _fit_classifier(embed)):
            return {}
        centre, direction = self._classifier = classifier
        vectors = zip(paths, embed([keywords.leaf(path).lower() for path in paths]), strict=True)
        margins = {path: float((vector - centre) @ direction) for path, vector in vectors if vector.any()}
        return {path: NameScore(Verdict((margin > -0.5) + (margin > 0)), margin) for path, margin in margins.items()}


def _fit_classifier(embed: EmbedTexts) -> tuple[np.ndarray, np.ndarray] | None:
    """Fit a ridge regression from text vectors to 1 for names and -1 for other words. None until all have vectors."""
    names, others = examples()
    vectors, targets = embed(names + others), np.repeat([1.0, -1.0], [len(names), len(others)])
    if not vectors.any(axis=1).all():
        return None
    centred = vectors - vectors.mean(axis=0)
    weights = np.linalg.solve(centred @ centred.T + _RIDGE * np.eye(len(targets)), targets)
    return vectors.mean(axis=0), weights @ centred
