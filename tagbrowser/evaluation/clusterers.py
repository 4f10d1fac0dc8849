"""Running one clustering method on one search result, some of whose metadata may have been removed."""

from dataclasses import dataclass, replace

import numpy as np

from tagbrowser.clustering.paper import Appearance, cluster_photos, parameter_table
from tagbrowser.clustering.sampling import unit
from tagbrowser.core.parameters import Value
from tagbrowser.core.snapshot import Features, PhotoTable
from tagbrowser.errors import InputError
from tagbrowser.evaluation import metrics
from tagbrowser.evaluation.corpus import snapshot_of, tag_matrix
from tagbrowser.evaluation.methods import AUTO, ONE_CLUSTER, Method
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.queries import Query
from tagbrowser.progress import UNWATCHED
from tagbrowser.searching.clusters import automatic_labels

_MOST_USED_TAGS = 5


@dataclass(frozen=True, eq=False)
class Result:
    query: Query
    appearance: Appearance
    features: Features
    table: PhotoTable  # without the dates, places and folders that would give the groups away
    keywords: list[tuple[str, ...]]
    exposure: np.ndarray

    def without(self, lost: str, gone: np.ndarray) -> "Result":
        if lost == "exposure":
            return replace(self, exposure=np.where(gone[:, None], np.nan, self.exposure))
        return replace(self, keywords=[() if out else held for held, out in zip(self.keywords, gone, strict=True)])


@dataclass(frozen=True, eq=False)
class Outcome:
    labels: np.ndarray
    estimated: list[set[str]] | None = None  # each photo's estimated tags, from a method that makes them


def clustered(method: Method, result: Result, options: Options) -> Outcome:
    if method.base == ONE_CLUSTER:
        return Outcome(np.zeros(len(result.keywords), int))
    result = _filled_with_most_used(result) if method.fills_most_used else result
    (names, tags), features = tag_matrix(result.keywords), result.features
    if method.base == AUTO:
        features = replace(features, vectors=unit(features.vectors[:])) if features.model.is_embedding else features
        snapshot = snapshot_of(replace(result.table, exposure=result.exposure), features, names, tags)
        return Outcome(automatic_labels(snapshot, UNWATCHED))
    if not isinstance(method.base, str):
        labels = method.base(features.vectors[:].copy(), tags, result.exposure.copy(), **method.parameters)
        try:
            metrics.adjusted_rand(result.query.groups[0], labels)
        except (InputError, ValueError) as error:
            raise InputError(f"{method.name} must return one label for each photo. {error}") from error
        return Outcome(np.asarray(labels))
    seeded = {"seed": (options.seed + int(result.query.rows.sum())) % 1_000_000, **method.parameters}
    paper = options.paper or method.is_unscaled
    found = cluster_photos(result.appearance, tags, result.exposure, method.base, paper=paper, parameters=seeded)
    guesses = np.split(found.estimates.tags.indices, found.estimates.tags.indptr[1:-1])
    return Outcome(found.labels, [{names[at] for at in each} for each in guesses])


def resolved(method: Method, photos: int, options: Options) -> dict[str, Value]:
    """Return a method's parameters for a result of this size, without the seed, which differs for each result."""
    if not isinstance(method.base, str):
        return {**method.base.defaults, **method.parameters}
    if method.base in (AUTO, ONE_CLUSTER):
        return {}
    table = parameter_table(method.base, None if options.paper or method.is_unscaled else photos)
    return {**{each.name: each.default for each in table if each.name != "seed"}, **method.parameters}


def _filled_with_most_used(result: Result) -> Result:
    """Give photos without keywords the result's most used ones, and fill missing exposure with the median."""
    names, tags = tag_matrix(result.keywords)
    usual = tuple(names[at] for at in np.argsort(-tags.sum(axis=0), kind="stable")[:_MOST_USED_TAGS])
    median = np.ma.median(np.ma.masked_invalid(result.exposure), axis=0).filled(np.nan)
    exposure = np.where(np.isnan(result.exposure), median, result.exposure)
    return replace(result, keywords=[held or usual for held in result.keywords], exposure=exposure)
