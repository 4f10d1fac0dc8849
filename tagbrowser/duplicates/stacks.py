"""Bursts as stacks, each under its cover."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from tagbrowser.clustering.bursts import Bursts
from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.records import Results, Stack


def best_first(photos: PhotoTable, bursts: Bursts, sharpness: Mapping[int, tuple[float, bool]]) -> list[list[int]]:
    """The ids of each burst. The owner's flags and stars decide, and otherwise sharpness does."""
    rows = np.flatnonzero(bursts.first >= 0)
    flags = np.array([{"pick": 1, "reject": -1}.get(photos.flags.get(row, ""), 0) for row in rows.tolist()])
    sharp = np.array([sharpness.get(id_, (0,))[0] for id_ in photos.ids[rows].tolist()])
    stars = photos.rating[rows]
    rows = rows[np.lexsort((-sharp, -stars, -np.where(stars < 0, -1, flags), bursts.first[rows]))]
    ids, starts = photos.ids[rows].tolist(), np.flatnonzero(np.diff(bursts.first[rows], prepend=-1)).tolist()
    return [ids[start:stop] for start, stop in zip(starts, [*starts[1:], len(ids)], strict=False)]


def stacked(results: Results, bursts: Sequence[Sequence[int]], opened: Collection[int] = ()) -> Results:
    """Each burst lies where its first member did. Only its best is shown, unless it has one of `opened`."""
    results = results.whole or results
    among = np.flatnonzero(np.isin(results.ids, list(chain.from_iterable(bursts))))
    position, wanted = dict(zip(results.ids[among].tolist(), among.tolist(), strict=True)), set(opened)
    place, stacks = np.arange(len(results.ids)), dict[int, Stack]()
    for ids in (tuple(id_ for id_ in burst if id_ in position) for burst in bursts):
        if len(ids) > 1:
            stack, first = Stack(ids, not wanted.isdisjoint(ids)), min(map(position.__getitem__, ids))
            for id_ in ids:
                place[position[id_]] = first if stack.is_open or id_ == ids[0] else -1
            stacks |= dict.fromkeys(ids if stack.is_open else ids[:1], stack)
    shown = np.argsort(place, kind="stable")[np.count_nonzero(place < 0) :]
    bounds = np.searchsorted(place[shown], [(each.start, each.stop) for each in results.sections]).tolist()
    return replace(
        results,
        ids=results.ids[shown],
        ranks=results.ranks[shown],
        by_estimate=results.by_estimate[shown],
        sections=tuple(
            replace(each, start=start, stop=stop)
            for each, (start, stop) in zip(results.sections, bounds, strict=True)
            if stop > start
        ),
        stacks=stacks,
        whole=results,
    )
