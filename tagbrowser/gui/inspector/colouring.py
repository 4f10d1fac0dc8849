"""The ways to colour the similarity map's dots, each with its legend."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from tagbrowser.core import keywords
from tagbrowser.evaluation import verdicts
from tagbrowser.evaluation.verdicts import Marks

_GOLDEN = 0.381966  # the golden angle, as a fraction of the hue circle, spreads any number of hues evenly
_MAX_LABELS = 12
_GREY = "#808080"
_ERRORS = {"All right": "#0072b2", "Mostly right": "#56b4e9", "Mostly wrong": "#e69f00", "All wrong": "#d55e00"}


@dataclass(frozen=True, eq=False)
class Colouring:
    legend: Mapping[str, str]  # the colour for each name
    codes: np.ndarray  # each photo's place in the legend


def _coloured(names: Sequence[str], colours: Mapping[str, str], rest: str) -> Colouring:
    used = {name if name in colours else rest for name in names}
    legend = {name: colour for name, colour in {**colours, rest: _GREY}.items() if name in used}
    places = {name: at for at, name in enumerate(legend)}
    return Colouring(legend, np.array([places[name if name in colours else rest] for name in names], int))


def _hues(names: Sequence[str]) -> dict[str, str]:
    return {name: QColor.fromHsvF(at * _GOLDEN % 1, 0.7 - 0.2 * (at % 2), 0.85).name() for at, name in enumerate(names)}


def by_group(labels: Sequence[str]) -> Colouring:
    return _coloured(labels, _hues(list(dict.fromkeys(filter(None, labels)))), "Photos")


def by_label(held: Sequence[Sequence[str]]) -> Colouring:
    """Colour each photo by the rarest of its common labels. Labels that nearly all photos have are left out."""
    counts = Counter(keywords.leaf(word) for words in held for word in words)
    common = [word for word, count in counts.most_common() if count < 0.9 * len(held)][:_MAX_LABELS]
    names = [max((w for w in map(keywords.leaf, words) if w in common), key=common.index, default="") for words in held]
    return _coloured(names, _hues(common), "Other or none")


def by_error(marks: Sequence[Marks | None]) -> Colouring:
    def name(each: Marks) -> str:
        score = verdicts.quality(each)
        return list(_ERRORS)[(score < 1) + (score < 0.5) + (score == 0)]

    return _coloured([name(each) if each else "" for each in marks], _ERRORS, "Not in an open run")
