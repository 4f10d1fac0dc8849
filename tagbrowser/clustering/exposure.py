"""Ranges for an exposure setting that a photo lacks, from the photos that record it.

Ridge regression on the pictures gives each reference photo the settings that it would be guessed to have if its
whole day were unknown. A new photo then takes the weighted median and quantiles of the true values of those
guessed alike, so that it gets a setting that the owner really uses, and the library's median where pictures say
nothing. The same camera and lens count for more, and look-alikes from the same shoot for most.

Fitting is cubic in the references, which the caller samples; a guess is linear in them.
"""

from dataclasses import dataclass, replace

import numpy as np

from tagbrowser.clustering.sampling import unit

COVERAGE = 0.8
FEWEST_REFERENCES = 8

_RIDGE = 3.0
_DAY_EFFECT = 0.3  # what a day's photos share, light and lens, is not evidence about their subjects
_BANDWIDTH = 0.5  # in standard deviations of the guesses at the wanted setting,
_OTHER_BANDWIDTH = 1.0  # and at the others, which are chosen together with it
_SAME_EQUIPMENT = 20.0
_SHOOT_WEIGHT = 10.0  # of an identical picture from the same shoot, where the rest of the library weighs 1
_SHOOT_SOFTNESS = 0.15
_MEDIAN_BAND = 0.1  # within this much weight of the weighted median, the value nearest the library's median is taken
_TAILS = np.linspace(0.2, 0.01, 20)


@dataclass(frozen=True, eq=False)
class ExposureModel:
    """The fitted model of one exposure setting."""

    values: np.ndarray  # (references,) in the setting's own unit, such as seconds
    median: float
    equipment: np.ndarray  # (references, 2) codes of camera and lens; 0 is unknown
    guesses: np.ndarray  # (references, settings) in bandwidths, each made without its own day
    limits: np.ndarray  # (2, settings) lowest and highest guess allowed, so that an odd picture still has neighbours
    centre: np.ndarray
    directions: np.ndarray  # (dimensions, settings) from a picture to its guesses
    tail: float = 0  # the weight left outside each end of a range


def fit(
    vectors: np.ndarray, settings: np.ndarray, wanted: int, days: np.ndarray, equipment: np.ndarray
) -> ExposureModel:
    """Fit the column `wanted` on at least FEWEST_REFERENCES photos that have it. Equal `days` are held out together."""
    if len(np.unique(days)) < 4:
        days = np.arange(len(days))
    centre = vectors.mean(axis=0)
    pictures = unit(vectors - centre)
    target = _standardised(settings)
    same_day = days[:, None] == days
    inverse = np.linalg.inv(pictures @ pictures.T + _DAY_EFFECT * same_day + _RIDGE * np.eye(len(days)))
    weights = inverse @ target
    guesses = np.empty_like(target)
    for day in np.unique(days):
        held = np.flatnonzero(days == day)
        guesses[held] = target[held] - np.linalg.solve(inverse[np.ix_(held, held)], weights[held])
    widths = np.where(np.arange(settings.shape[1]) == wanted, _BANDWIDTH, _OTHER_BANDWIDTH)
    widths *= np.maximum(guesses.std(axis=0), 1e-6)
    guesses /= widths
    values, limits = settings[:, wanted], np.quantile(guesses, [0.03, 0.97], axis=0)
    median = float(np.quantile(values, 0.5, method="higher"))
    model = ExposureModel(values, median, equipment, guesses, limits, centre, pictures.T @ weights / widths)
    return replace(model, tail=_calibrated_tail(model, same_day))


def _standardised(settings: np.ndarray) -> np.ndarray:
    """Convert settings to z-scores of their stops, clipped to ±2, with 0 where unknown."""
    stops = np.ma.log2(np.ma.masked_invalid(settings))
    return np.clip(((stops - stops.mean(axis=0)) / (stops.std(axis=0) + 1e-3)).filled(0), -2, 2).astype(np.float64)


def _calibrated_tail(model: ExposureModel, same_day: np.ndarray) -> float:
    """Find the narrowest ranges that cover COVERAGE of the references, each guessed by picture from other days."""
    weights = _weights(model, model.guesses, np.zeros_like(model.equipment)) * ~same_day
    weights /= weights.sum(axis=1, keepdims=True)
    at_most = (weights * (model.values <= model.values[:, None])).sum(axis=1)
    at_least = (weights * (model.values >= model.values[:, None])).sum(axis=1)
    widest_tail = np.minimum(at_most, at_least)  # that would still leave each reference inside its range
    return float(next((tail for tail in _TAILS if np.mean(widest_tail >= tail) >= COVERAGE), _TAILS[-1]))


def _weights(model: ExposureModel, guesses: np.ndarray, equipment: np.ndarray) -> np.ndarray:
    apart = np.clip(guesses, *model.limits)[:, None] - model.guesses
    weights = np.exp(-0.5 * np.einsum("ijk,ijk->ij", apart, apart)) + 1e-3
    for mine, theirs in zip(equipment.T, model.equipment.T, strict=True):
        weights *= np.where((mine[:, None] == theirs) & (theirs > 0), _SAME_EQUIPMENT, 1)
    return weights / weights.sum(axis=1, keepdims=True)


def guess(
    model: ExposureModel,
    vector: np.ndarray,
    equipment: np.ndarray,
    shoot_vectors: np.ndarray,
    shoot_values: np.ndarray,
    same_shoot: float = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """Return one photo's (value, low, high), and the weights of the references followed by those of its shoot.

    `same_shoot` is how sure it is, from 0 to 1, that those photos are of its shoot.
    """
    picture = unit(vector - model.centre)
    library = _weights(model, picture[None] @ model.directions, equipment[None])[0]
    shoot = _SHOOT_WEIGHT * np.exp((unit(shoot_vectors - model.centre) @ picture - 1) / _SHOOT_SOFTNESS)
    values, weights = np.concatenate([model.values, shoot_values]), np.concatenate([library, same_shoot * shoot])
    order = np.argsort(values)
    mass = np.cumsum(weights[order])
    shares = np.array([model.tail, 0.5 - _MEDIAN_BAND, 0.5 + _MEDIAN_BAND, 1 - model.tail])
    low, below, above, high = values[order[np.searchsorted(mass, mass[-1] * shares)]]
    return np.array([min(max(model.median, below), above), low, high]), weights
