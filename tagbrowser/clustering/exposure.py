"""Ranges for an exposure setting that a photo lacks, from the photos that record it.

Ridge regression on the pictures gives each reference photo the value that it would be guessed to have if its
whole day were unknown. A new photo then takes the weighted median and quantiles of the true values of those
guessed alike, so that it gets a setting that the owner really uses, and the library's median where pictures say
nothing. The same camera and lens count for more, and so do look-alikes from the same shoot.

Fitting is cubic in the references, which the caller samples; a guess is linear in them.
"""

from dataclasses import dataclass, replace

import numpy as np

COVERAGE = 0.8
FEWEST_REFERENCES = 8

_RIDGE = 3.0
_DAY_EFFECT = 0.3  # what a day's photos share, light and lens, is not evidence about their subjects
_BANDWIDTH = 0.5  # in standard deviations of the guesses
_SAME_EQUIPMENT = 20.0
_SHOOT_WEIGHT = 10.0  # of an identical picture from the same shoot, where the rest of the library weighs 1
_SHOOT_SOFTNESS = 0.15
_DOUBT = 0.1  # within this much weight of the weighted median, the value nearest the library's median is taken
_TAILS = np.linspace(0.2, 0.01, 20)


@dataclass(frozen=True, eq=False)
class ExposureModel:
    """One setting. The arrays have a row for each reference photo, in ascending order of `values`."""

    values: np.ndarray
    equipment: np.ndarray  # (references, 2) codes of camera and lens; 0 is unknown
    guesses: np.ndarray  # each made without its own day
    centre: np.ndarray
    direction: np.ndarray
    tail: float  # the weight left outside each end of a range
    order: np.ndarray  # where each row was in the input


def _unit(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    centred = vectors - centre
    return centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-9)


def fit(vectors: np.ndarray, values: np.ndarray, days: np.ndarray, equipment: np.ndarray) -> ExposureModel:
    """From at least FEWEST_REFERENCES photos with positive `values`. Equal `days` are held out together."""
    order = np.argsort(values, kind="stable")
    values, days, equipment = values[order], days[order], equipment[order]
    if len(np.unique(days)) < 4:
        days = np.arange(len(days))
    centre = vectors.mean(axis=0)
    pictures = _unit(vectors[order], centre)
    stops = np.log2(values)
    target = np.clip((stops - stops.mean()) / max(stops.std(), 1e-6), -2, 2)
    same_day = days[:, None] == days
    inverse = np.linalg.inv(pictures @ pictures.T + _DAY_EFFECT * same_day + _RIDGE * np.eye(len(days)))
    weights = inverse @ target
    guesses = np.empty(len(days))
    for day in np.unique(days):
        held = np.flatnonzero(days == day)
        guesses[held] = target[held] - np.linalg.solve(inverse[np.ix_(held, held)], weights[held])
    model = ExposureModel(values, equipment, guesses, centre, pictures.T @ weights, _TAILS[-1], order)
    return replace(model, tail=_calibrated_tail(model, same_day))


def _calibrated_tail(model: ExposureModel, same_day: np.ndarray) -> float:
    """The narrowest ranges that hold COVERAGE of the references, each guessed from other days and by picture alone."""
    weights = _weights(model, model.guesses, np.zeros_like(model.equipment)) * ~same_day
    weights /= weights.sum(axis=1, keepdims=True)
    at_most = (weights * (model.values <= model.values[:, None])).sum(axis=1)
    at_least = (weights * (model.values >= model.values[:, None])).sum(axis=1)
    depth = np.minimum(at_most, at_least)
    return float(next((tail for tail in _TAILS if np.mean(depth >= tail) >= COVERAGE), _TAILS[-1]))


def _weights(model: ExposureModel, guesses: np.ndarray, equipment: np.ndarray) -> np.ndarray:
    spread = _BANDWIDTH * max(model.guesses.std(), 1e-6)
    # A picture unlike any other is treated like the most extreme few, not like the single most extreme.
    guesses = np.clip(guesses, *np.quantile(model.guesses, [0.03, 0.97]))
    weights = np.exp(-0.5 * ((guesses[:, None] - model.guesses) / spread) ** 2) + 1e-3
    for mine, theirs in zip(equipment.T, model.equipment.T, strict=True):
        weights *= np.where((mine[:, None] == theirs) & (theirs > 0), _SAME_EQUIPMENT, 1)
    return weights / weights.sum(axis=1, keepdims=True)


def guess(
    model: ExposureModel, vector: np.ndarray, equipment: np.ndarray, shoot_vectors: np.ndarray, shoot_values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One photo's (value, low, high), and the weight of each reference as given to `fit`, then of each of its shoot."""
    picture = _unit(vector, model.centre)
    library = _weights(model, np.array([picture @ model.direction]), equipment[None])[0]
    shoot = _SHOOT_WEIGHT * np.exp((_unit(shoot_vectors, model.centre) @ picture - 1) / _SHOOT_SOFTNESS)
    values = np.concatenate([model.values, shoot_values])
    order = np.argsort(values, kind="stable")
    mass = np.cumsum(np.concatenate([library, shoot])[order])
    shares = np.array([model.tail, 0.5 - _DOUBT, 0.5 + _DOUBT, 1 - model.tail])
    low, below, above, high = values[order[np.searchsorted(mass, mass[-1] * shares)]]
    value = np.clip(model.values[len(model.values) // 2], below, above)
    as_given = np.empty_like(library)
    as_given[model.order] = library
    return np.array([value, low, high]), np.concatenate([as_given, shoot])
