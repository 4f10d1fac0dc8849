"""The blend's prior weights: one logistic regression over libraries of many sizes, with each source counting alike."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from benchmarks.priors.sources import Source, draws
from tagbrowser.suggesting.blend.fitted import Examples, examples_of
from tagbrowser.suggesting.blend.folds import held_out
from tagbrowser.suggesting.priors import Priors

SIZES = (1, 2, 4, 8, 16, 32, 64, 110, 150, 400, 1000, 3000)
# A signal that no source has takes the weight of one that says much the same.
LIKE = {"spot": "days", "area": "days", "in caption": "in folder name"}
# A photo recurs in many draws, so each source is counted as this many keywords, and no more.
KEYWORDS_A_SOURCE = 2500
TOWARDS_ZERO = 4.0  # the ridge penalty, which shares the weight out among signals that say the same
# These can only speak for a word. A weight below zero would be an accident of the sources.
NEVER_AGAINST = ("vote", "closest", "twin", "hours", "days", "visit", "lens", "season")


def source_examples(source: Source, priors: Priors, names: Sequence[str]) -> Examples:
    random, folds = np.random.default_rng(0), []
    rounds = 1 if len(source.keyworded) > 1000 else 5
    for library, new in draws(source, SIZES * rounds, 60, random):
        filed = source.refiled(new, random) if random.random() < 0.5 else source
        statistics = filed.statistics(np.append(library, new), priors)
        new = new[statistics.labelled[new]]
        if 0 < len(new) < statistics.labelled_count:
            folds += held_out(statistics.without(np.sort(new)), new, len(folds))
    found = examples_of(folds, dict.fromkeys(names, 0.0))
    assert found, f"{source.name} has no finished photos"
    return replace(found, weights=found.weights * KEYWORDS_A_SOURCE / (found.weights @ found.truth))


def fit_weights(sources: Sequence[Source], priors: Priors, names: Sequence[str]) -> dict[str, float]:
    each = [astuple(source_examples(source, priors, names)) for source in sources]
    examples = Examples(*map(np.concatenate, zip(*each, strict=True)))
    return regress(examples, names)


def regress(examples: Examples, names: Sequence[str]) -> dict[str, float]:
    penalty, is_bounded = np.full(len(names), TOWARDS_ZERO), np.isin(names, NEVER_AGAINST)
    while (wrong := ((fitted := examples.fit(np.zeros(len(names)), penalty)) < -1e-3) & is_bounded).any():
        penalty[wrong] = 1e9
    weights = dict(zip(names, fitted.round(3).tolist(), strict=True))
    return weights | {name: weights[like] for name, like in LIKE.items() if not weights[name]}
