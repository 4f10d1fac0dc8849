"""Country, region and town from a position, and places by name. The country goes by borders, the rest by towns."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from tagbrowser.core import zones
from tagbrowser.core.bundled import resource
from tagbrowser.core.keywords import SEPARATOR
from tagbrowser.core.towns import Towns, countries, everyday, on_sphere
from tagbrowser.core.towns import towns as _towns

_NEARBY = 64
_VOTING_TOWNS = 6
_SURE = 0.98
_OFFSHORE_KM = 25  # a boat that is this near to a town, yet in no country's waters, is named by the town


@dataclass(frozen=True)
class Place:
    names: tuple[str, ...]  # from the country down
    level: int  # 0 country, 1 region, 2 town
    probability: float


@lru_cache(maxsize=4096)
def places_at(latitude: float, longitude: float) -> list[Place]:
    """Return the likely country, region and town. Open country has no town, and the high seas have nothing."""
    towns, point = _towns(), on_sphere(np.array([[latitude, longitude]]))[0]
    distances, near = towns.tree.query(point, _NEARBY)
    possible = [countries()[code] for code in zones.countries_at(latitude, longitude) if code in countries()]
    if not possible and distances[0] < _OFFSHORE_KM:
        possible = [towns.above(near[0])[0]]
    is_home = np.any([towns.country[near] == towns.country_named.get(name) for name in possible], axis=0)
    if not is_home.any():
        return [Place((name,), 0, _SURE) for name in possible[:1]]
    distances, near = distances[is_home], near[is_home]
    names, weights = towns.above(near[0]), 1 / (distances[:_VOTING_TOWNS] + 1) ** 2

    def agreement(codes: np.ndarray) -> float:
        return _SURE * float(weights @ (codes[near[:_VOTING_TOWNS]] == codes[near[0]]) / weights.sum()) ** 2

    found = [Place(names[:1], 0, agreement(towns.country))]
    if len(names) > 1:
        found.append(Place(names, 1, agreement(towns.region) / float(1 + (distances[0] / 70) ** 4)))
    if (town := _town(towns, point, near)) and town[0] not in names:
        found.append(Place((*names, town[0]), 2, town[1] * found[-1].probability))
    return [place for place in found if place.probability > 0.3]


def path_at(latitude: float, longitude: float) -> str:
    """Return country, region and town as a keyword path, down to the last level that is more likely than not."""
    likely = [place for place in places_at(round(latitude, 3), round(longitude, 3)) if place.probability > 0.5]
    return SEPARATOR.join(likely[-1].names) if likely else ""


@cache
def _towns_by_key(initial: str, word_key: Callable[[str], str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the towns whose key may start with `initial`, and their keys' hashes. Hashing all takes half a second."""
    towns = _towns()
    first = np.frombuffer(towns.names.lower(), np.uint8)[towns.name_bounds[:-1]]
    some = np.flatnonzero((first == min(ord(initial or " "), 255)) | (first < ord("a")) | (first > ord("z")))
    return some, np.array([hash(word_key(towns.name(town))) for town in some.tolist()])


def near_name(positions: np.ndarray, key: str, word_key: Callable[[str], str]) -> np.ndarray:
    """Mask the positions within 150 km of a country, region or town whose `word_key` is `key`. This is a prefilter."""
    from scipy.spatial import KDTree

    towns = _towns()
    regions = [at for at, names in enumerate(towns.regions) if key in map(word_key, everyday(*names))]
    named, (some, keys) = np.isin(towns.region, regions), _towns_by_key(key[:1], word_key)
    named[some[keys == hash(key)]] = True
    if not named.any():
        return np.zeros(len(positions), bool)
    return np.isfinite(KDTree(towns.points[named]).query(on_sphere(positions), distance_upper_bound=150)[0])


@cache
def _regions_by_key(word_key: Callable[[str], str]) -> dict[str, Counter[tuple[str, ...]]]:
    towns, found = _towns(), defaultdict[str, Counter[tuple[str, ...]]](Counter)
    for region, people in zip(towns.regions, np.bincount(towns.region, towns.people).tolist(), strict=True):
        for names in {everyday(*region)[:1], everyday(*region)} - {()}:
            found[word_key(names[-1])][names] += round(people)
    return dict(found)


def towns_named(key: str, word_key: Callable[[str], str]) -> list[int]:
    some, keys = _towns_by_key(key[:1], word_key)
    return some[keys == hash(key)].tolist()


def places_named(key: str, word_key: Callable[[str], str]) -> Counter[tuple[str, ...]]:
    """Return the countries, regions and towns whose `word_key` is `key`, from the country down, with their people."""
    towns, found = _towns(), _regions_by_key(word_key).get(key, Counter()).copy()
    for town in towns_named(key, word_key):
        above = towns.above(town)
        if key not in map(word_key, above):  # a city that is its own region counts once
            found[*above, towns.name(town)] += int(towns.people[town])
    return found


@cache
def _quarters() -> dict[str, str]:
    """Return the name of the town that each quarter is part of, by the quarter's path."""
    lines = gzip.decompress(resource("quarters.txt.gz").read_bytes()).decode().splitlines()
    return {path: town for path, _, town in (line.partition("\t") for line in lines)}


def _town(towns: Towns, point: np.ndarray, near: np.ndarray) -> tuple[str, float] | None:
    """Name the largest town whose circle holds the point, so a city beats its quarters, or else one just beside it."""
    city = _quarters().get(SEPARATOR.join(towns.levels(near[0])))
    if city and np.linalg.norm(towns.points[near[0]] - point) < 1 + 2 * towns.radius[near[0]]:
        return city, 0.92
    region, seat = int(towns.region[near[0]]), towns.seat[near[0]]
    # A quarter belongs to its municipality's town, though not each village of a wide one.
    if seat not in (-1, near[0]) and np.linalg.norm(towns.points[seat] - point) < 1 + 2 * towns.radius[seat]:
        near = np.array([seat])
    candidates = np.concatenate([near[towns.region[near] == region], towns.cities_in(region)])
    distances, radius = np.linalg.norm(towns.points[candidates] - point, axis=1), towns.radius[candidates]
    if (inside := distances < radius).any():
        return towns.name(candidates[np.argmax(radius * inside)]), 0.92
    reach = distances / (1 + 2 * radius)
    return (towns.name(candidates[np.argmin(reach)]), 0.9 - 0.3 * float(reach.min())) if reach.min() < 1 else None
