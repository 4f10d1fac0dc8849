"""Whether a keyword reads like a person's name. It is a matter of the word alone, never of a face."""

import re
from collections.abc import Callable, Container, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import compress

import numpy as np

from tagbrowser.core import keywords
from tagbrowser.core.bundled import resource
from tagbrowser.core.snapshot import EmbedTexts

_OF_PEOPLE = re.compile(r"people|persons?|personen|personnes|personas|persone|names|faces|who|friends|family")
_NOT_OF_PEOPLE = re.compile(r"places?|locations?|events?|where|when|what|orte|lieux|lugares|luoghi|pets|animals")
_RIDGE = 0.03


class Reads(IntEnum):
    OTHERWISE = 0
    EITHER_WAY = 1  # as Florence does
    AS_A_NAME = 2


def examples() -> list[list[str]]:
    """Names, and other words."""
    paragraphs = resource("names.txt").read_text(encoding="utf-8").lower().split("\n\n")[1:]
    return [[word.strip() for word in paragraph.split(",")] for paragraph in paragraphs]


class NameReader:
    def __init__(self, embed_texts: EmbedTexts | None, everyday: Callable[[], Container[str]]) -> None:
        """`everyday` gives words for things, in lower case."""
        self._embed, self._everyday, self._known = embed_texts, everyday, dict[str, tuple[Reads, float]]()

    def read(self, paths: Sequence[str]) -> list[tuple[Reads, float]]:
        """Each with a number that is higher the more it is like a name."""
        new = [path for path in paths if path not in self._known]
        plain = {path: self._by_form(path) for path in new}
        self._known |= {path: (found, 2) for path, found in plain.items() if found is not None}
        if self._embed and (unclear := [path for path in new if plain[path] is None]):
            centre, direction = self._rule
            vectors = self._embed([keywords.leaf(path).lower() for path in unclear])
            margins = zip(unclear, ((vectors - centre) @ direction).tolist(), strict=True)
            # Names were fitted to 1, and other words to -1.
            self._known |= {
                path: (Reads((margin > -0.5) + (margin > 0)), margin)
                for path, margin in compress(margins, map(np.any, vectors))
            }
        return [self._known.get(path) or (self._by_spelling(path), 0) for path in paths]

    def _by_form(self, path: str) -> Reads | None:
        *parents, word = keywords.levels(path)
        if re.search(r"\d\d", word) or word in self._everyday():
            return Reads.OTHERWISE
        if any(_NOT_OF_PEOPLE.fullmatch(parent.lower()) for parent in parents):
            return Reads.OTHERWISE
        is_filed = any(_OF_PEOPLE.fullmatch(parent.lower()) for parent in parents)
        return Reads.AS_A_NAME if is_filed and word.lower() not in self._everyday() else None

    def _by_spelling(self, path: str) -> Reads:
        word = keywords.leaf(path)
        if word.lower().split()[-1] in self._everyday():
            return Reads.OTHERWISE
        return Reads.EITHER_WAY if word.islower() else Reads.AS_A_NAME

    @cached_property
    def _rule(self) -> tuple[np.ndarray, np.ndarray]:
        """Ridge regression on the examples' text vectors."""
        assert self._embed
        names, others = examples()
        vectors, targets = self._embed(names + others), np.repeat([1.0, -1.0], [len(names), len(others)])
        centred = vectors - vectors.mean(axis=0)
        weights = np.linalg.solve(centred @ centred.T + _RIDGE * np.eye(len(targets)), targets)
        return vectors.mean(axis=0), weights @ centred
