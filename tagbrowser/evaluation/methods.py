"""The methods of one run: the papers', the researcher's, and each again with the parameters that were set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from tagbrowser.clustering import paper as hirota
from tagbrowser.core.parameters import Value
from tagbrowser.errors import InputError
from tagbrowser.evaluation.custom import CustomFunction, ParameterOverrides, loaded
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.tables import row_name
from tagbrowser.ranking import paper as li
from tagbrowser.ranking.graph import Stage1
from tagbrowser.settings import FeatureKind

AUTO, IN_PICTURE, MOST_USED, ONE_CLUSTER = "auto", "auto, in the picture", "most used", "one cluster"
OWNERS, UNFILTERED = "owner's order", "owner's order, unfiltered"
CEILING, RANDOM_ORDER = BOUNDS = "ceiling", "random order"  # not methods, but the limits of what one can score
_NO_REMOVAL = {"alpha": 0, "beta": 0}
# The five ways of estimating that Hirota et al. rank against each other, the one that they found best first.
ESTIMATORS: Mapping[str, Mapping[str, Mapping[str, Value]]] = {
    "tags": {
        "noise removal α=1.0": {"alpha": 1.0, "beta": 0},
        "noise removal α=0.25": {"alpha": 0.25, "beta": 0},
        "kNN by exposure": {**_NO_REMOVAL, "tags_by": "exposure"},
        "kNN by image": _NO_REMOVAL,
        "random": {**_NO_REMOVAL, "tags_by": "random"},
    },
    "exposure": {
        "noise removal β=0.4": {"alpha": 0, "beta": 0.4},
        "noise removal β=0.5": {"alpha": 0, "beta": 0.5},
        "kNN by tags": {**_NO_REMOVAL, "exposure_by": "tags"},
        "kNN by image": _NO_REMOVAL,
        "random": {**_NO_REMOVAL, "exposure_by": "random"},
    },
}


@dataclass(frozen=True)
class Method:
    name: str
    base: str | CustomFunction  # the key of a built-in method, or the researcher's function
    parameters: Mapping[str, Value] = field(default_factory=dict)
    is_ranked: bool = False  # one of ESTIMATORS, which are ranked against each other
    is_unscaled: bool = False  # uses the paper's parameters, whatever the number of photos
    fills_most_used: bool = False  # a photo without tags is first given the most used ones


@dataclass(frozen=True)
class Methods:
    rankers: Sequence[Method]
    clusterers: Mapping[str, Sequence[Method]]  # by the kind of metadata that is removed
    sources: Mapping[str, list[str]]  # of the researcher's functions, by option
    predictions: Sequence[str]  # the row's name for each file of scores


def methods_of(options: Options) -> Methods:
    """List the methods that the options ask for. An unknown parameter or baseline raises `InputError`."""
    settings, rankers, clusterers = ParameterOverrides(options.parameters), list[Method](), dict[str, list[Method]]()
    fixed = [AUTO, IN_PICTURE, MOST_USED, OWNERS, UNFILTERED, ONE_CLUSTER, "Maxmin", *map(str.upper, li.METHODS)]
    fixed += BOUNDS
    for path in options.scores:
        fixed.append(next(name for name in (path.stem, path.name, str(path)) if name not in fixed))
    predictions = fixed[len(fixed) - len(options.scores) :]
    own = {name: loaded(getattr(options, name), fixed) for name in ("rankers", "clusterers")}
    if {"suggestions", "ranking"} & set(options.experiments):
        for key in li.METHODS:
            rankers += _with_variant(key.upper(), key, settings.of(key, li.parameter_table(key)))
        for each in own["rankers"]:
            rankers += _with_variant(each.name, each, settings.of(each.name, Stage1().table()) | settings.of_own(each))
    if "clustering" in options.experiments:
        more = list[Method]()
        for key, name in (("cagg", "CAGG"), ("agg", "AGG"), ("maxmin", "Maxmin")):
            more += _with_variant(name, key, settings.of(key, hirota.parameter_table(key)))[1:]
        for each in own["clusterers"]:
            more += _with_variant(each.name, each, settings.of_own(each))
        clusterers = {lost: [*_published(lost, options.paper), *more] for lost in ESTIMATORS}
    settings.check()
    for name, used in (("rankers", rankers), ("clusterers", clusterers)):
        if own[name] and not used:
            raise InputError(f"{own[name][0].name} would not be measured: its experiment is not among those chosen.")
    known = dict.fromkeys([*fixed, *(m.name for m in rankers), *(m.name for some in clusterers.values() for m in some)])
    _check_baseline(options, list(known))
    return Methods(rankers, clusterers, {name: [each.source for each in own[name]] for name in own}, predictions)


def _check_baseline(options: Options, methods: list[str]) -> None:
    kinds = [None, *get_args(FeatureKind), *(name for path in options.vectors for name in (path.stem, path.name))]
    rows = {row_name((method, kind)).casefold() for method in methods for kind in kinds}
    if options.baseline and options.baseline.casefold() not in rows:
        raise InputError(
            f"There is no method “{options.baseline}” to be the baseline. There are: {'; '.join(methods)}. "
            "For one row, add its features, as in “MMRA, hsv”."
        )


def _with_variant(name: str, base: str | CustomFunction, values: Mapping[str, Value]) -> list[Method]:
    variant = f"{name}, {' '.join(f'{key}={value}' for key, value in values.items())}"
    return [Method(name, base), *([Method(variant, base, values)] if values else [])]


def _published(lost: str, paper: bool) -> list[Method]:
    estimators = ESTIMATORS[lost]
    best = next(iter(estimators))
    return [
        Method(AUTO, AUTO),
        *(Method(f"CAGG, {name}", "cagg", parameters, is_ranked=True) for name, parameters in estimators.items()),
        Method(f"CAGG, {MOST_USED}", "cagg", _NO_REMOVAL, fills_most_used=True),
        *([] if paper else [Method("CAGG, the paper's preset", "cagg", is_unscaled=True)]),
        Method(f"AGG, {best}", "agg", estimators[best]),
        Method("AGG, random", "agg", estimators["random"]),
        Method("Maxmin", "maxmin", _NO_REMOVAL),
        Method(ONE_CLUSTER, ONE_CLUSTER),
    ]
