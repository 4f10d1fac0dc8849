"""The options of an evaluation. They are saved as JSON, so that a run can be repeated."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_args

from tagbrowser.core.parameters import Parameter, Value
from tagbrowser.errors import InputError
from tagbrowser.settings import FeatureKind

EXPERIMENTS = ("suggestions", "ranking", "clustering")
LIMITS = {"seed": (0, 999_999), "photos": (10, 200_000), "queries": (1, 1000), "step": (1, 50)}
Function = Callable[..., Any] | str  # or its name, as MODULE:FUNCTION
_FILES = ("relevance", "wordnet", "groupings")
_LISTS = ("experiments", "features", "vectors", "scores", "rankers", "clusterers", "hidden")


@dataclass(frozen=True)
class Options:
    experiments: tuple[str, ...] = EXPERIMENTS
    features: tuple[FeatureKind, ...] = ()  # for the papers' methods; empty leaves it to each experiment
    paper: bool = False  # the papers' own parameters, unscaled
    seed: int = 0
    photos: int = 10_000  # how many of a dataset's photos to take
    queries: int = 30  # results to cluster
    step: int = 5  # photos between the points of the clustering curves
    relevance: Path | None = None
    wordnet: Path | None = None
    tag_filter: bool = True
    labels: tuple[str, ...] = ()  # "folders", a file, or the files of the parts to train and to test on
    groupings: Path | None = None
    vectors: tuple[Path, ...] = ()
    scores: tuple[Path, ...] = ()
    rankers: tuple[Function, ...] = ()
    clusterers: tuple[Function, ...] = ()
    parameters: Mapping[str, Value] = field(default_factory=dict)  # by NAME, or by METHOD.NAME
    baseline: str | None = None  # the method or row that the others are tested against
    hidden: tuple[str, ...] = ()  # the files to test on, in place of a random split


def checked(given: Mapping[str, Any]) -> Options:
    """Validate options given loosely: a path may be a text, and a list may be just its one item."""
    known = [each.name for each in fields(Options)]
    if unknown := given.keys() - known:
        raise InputError(f"There is no option “{min(unknown)}”. There are {', '.join(known)}.")
    values = {name: value for name, value in given.items() if value is not None}
    for name in values.keys() & _LISTS:
        values[name] = tuple(dict.fromkeys(values[name] if isinstance(values[name], list | tuple) else [values[name]]))
    values |= {name: _absolute(values[name]) for name in values.keys() & _FILES}
    values |= {name: tuple(map(_absolute, values.get(name, ()))) for name in ("vectors", "scores")}
    values["labels"] = _labels(values.get("labels", ()))
    for name in values.keys() & LIMITS:
        values[name] = Parameter(name, 0, "", *LIMITS[name]).checked(values[name])
    for name, choices in (("experiments", EXPERIMENTS), ("features", get_args(FeatureKind))):
        for value in values.get(name, ()):
            Parameter(name, "", "", choices=choices).checked(value)
    if not isinstance(values.get("parameters", {}), Mapping):
        raise InputError("The parameters must be a mapping from names to values.")
    return Options(**values)


def _labels(given: Any) -> tuple[str, ...]:
    parts = list(given) if isinstance(given, list | tuple) else [given]
    if len(parts) > 2 or (parts[1:] and "folders" in parts):
        raise InputError("The labels are one file, or two: first the part to train on, then the part to test on.")
    return tuple(each if each == "folders" else str(_absolute(each)) for each in parts)


def _absolute(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not {type(path).__name__}.")
    return Path(path).expanduser().absolute()
