"""Folding each burst into a stack, under its best frame."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from tagbrowser.clustering.bursts import Bursts, bursts
from tagbrowser.core.snapshot import PhotoTable, Snapshot
from tagbrowser.records import Results, Stack


class BurstCache:
    """Memoises the bursts of the latest snapshot. Threads need no lock, since `bursts` checks what it is given."""

    _last: Bursts | None = None

    def of(self, snapshot: Snapshot) -> Bursts:
        found = self._last = bursts(snapshot.photos, snapshot.features, self._last)
        return found


class Burst(NamedTuple):
    """The ids of one burst's frames, in two orders."""

    best_first: list[int]
    as_taken: list[int]
    is_compared: bool = True  # False until the sharpness of all frames is known

    def under_cover(self, keep: Callable[[int], bool]) -> tuple[int, ...]:
        """Return the frames that pass `keep`: the best first, and then the rest in the order taken."""
        cover = list(islice(filter(keep, self.best_first), 1))
        return (*cover, *(id_ for id_ in self.as_taken if keep(id_) and id_ not in cover))


def ranked(photos: PhotoTable, bursts: Bursts, sharpness: Mapping[int, tuple[float, bool]]) -> list[Burst]:
    """Rank the frames of each burst by the owner's flags and stars, and then by sharpness."""
    rows = np.flatnonzero(bursts.first >= 0)
    rows = rows[photos.in_time(rows)]
    rows = rows[np.argsort(bursts.first[rows], kind="stable")]
    flags = np.array([{"pick": 1, "reject": -1}.get(photos.flags.get(row, ""), 0) for row in rows.tolist()])
    sharp = np.array([sharpness.get(id_, (0,))[0] for id_ in photos.ids[rows].tolist()])
    stars = photos.rating[rows]
    best = photos.ids[rows[np.lexsort((-sharp, -stars, -np.where(stars < 0, -1, flags), bursts.first[rows]))]].tolist()
    ids, starts = photos.ids[rows].tolist(), np.flatnonzero(np.diff(bursts.first[rows], prepend=-1)).tolist()
    spans = (slice(*bounds) for bounds in pairwise([*starts, len(ids)]))
    return [Burst(best[span], ids[span], all(map(sharpness.__contains__, ids[span]))) for span in spans]


def restacked(results: Results, opened: Collection[int], cover: int | None = None) -> Results:
    """Open or close the stacks of stacked results, without the catalogue. `cover` goes on top of its stack."""
    stacks = {stack.ids[0]: stack for stack in results.stacks.values()}.values()
    bursts = [
        Burst([cover if cover and cover in each.ids else each.ids[0]], list(each.as_taken), each.is_compared)
        for each in stacks
    ]
    return stacked(results, bursts, opened)


def stacked(results: Results, bursts: Sequence[Burst], opened: Collection[int] = ()) -> Results:
    """Show only the best frame of each burst, in the place of its first frame in the results.

    A burst that has any of `opened` is shown whole, in the order taken.
    """
    results = results.whole or results
    among = np.flatnonzero(np.isin(results.ids, list(chain.from_iterable(each.as_taken for each in bursts))))
    position, wanted = dict(zip(results.ids[among].tolist(), among.tolist(), strict=True)), set(opened)
    place, frame, stacks = np.arange(len(results.ids)), np.zeros(len(results.ids), int), dict[int, Stack]()
    for burst in bursts:
        if len(ids := burst.under_cover(position.__contains__)) > 1:
            as_taken = tuple(filter(position.__contains__, burst.as_taken))
            stack = Stack(ids, not wanted.isdisjoint(ids), as_taken, burst.is_compared)
            first = min(map(position.__getitem__, ids))
            for number, id_ in enumerate(stack.as_taken):
                frame[position[id_]] = number
                place[position[id_]] = first if stack.is_open or id_ == ids[0] else -1
            stacks |= dict.fromkeys(ids if stack.is_open else ids[:1], stack)
    shown = np.lexsort((frame, place))[np.count_nonzero(place < 0) :]
    bounds = np.searchsorted(place[shown], [(each.start, each.stop) for each in results.sections]).tolist()
    spans = zip(results.sections, bounds, strict=True)
    sections = tuple(replace(each, start=start, stop=stop) for each, (start, stop) in spans if stop > start)
    kept = replace(results, ids=results.ids[shown], ranks=results.ranks[shown], by_estimate=results.by_estimate[shown])
    return replace(kept, sections=sections, stacks=stacks, whole=results)
