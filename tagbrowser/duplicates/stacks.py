"""Bursts as stacks, each under its cover."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.records import Results


def cover_first(
    photos: PhotoTable, rows: Sequence[int], sharpness: Mapping[int, tuple[float, bool]]
) -> tuple[int, ...]:
    """Ids. The owner's flags and stars choose the cover, and otherwise sharpness does."""
    ids = photos.ids[rows].tolist()
    merits = [
        (
            photos.rating[row] >= 0 and photos.flags.get(row) != "reject",
            photos.flags.get(row) == "pick",
            photos.rating[row],
            sharpness.get(id_, (0,))[0],
        )
        for row, id_ in zip(rows, ids, strict=True)
    ]
    cover = ids.pop(merits.index(max(merits)))
    return cover, *ids


def stacked(results: Results, stacks: Sequence[tuple[int, ...]]) -> Results:
    """With only the first of each stack that is among them."""
    found = set(results.ids.tolist())
    here = [members for stack in stacks if len(members := tuple(id_ for id_ in stack if id_ in found)) > 1]
    is_shown = ~np.isin(results.ids, [id_ for members in here for id_ in members[1:]])
    before = np.append(0, np.cumsum(is_shown)).tolist()
    sections = (replace(each, start=before[each.start], stop=before[each.stop]) for each in results.sections)
    return replace(
        results,
        ids=results.ids[is_shown],
        ranks=results.ranks[is_shown],
        by_estimate=results.by_estimate[is_shown],
        sections=tuple(each for each in sections if each.stop > each.start),
        stacks={members[0]: members for members in here},
    )


def toggled(results: Results, photo: int) -> Results:
    """With the stack that has this photo opened in its place, or closed."""
    stack = next((members for members in results.stacks.values() if photo in members), None)
    if stack is None:
        return results
    if np.isin(stack[1], results.ids):
        return replace(stacked(results, [stack]), stacks=results.stacks)
    at, more = int(np.flatnonzero(results.ids == stack[0])[0]) + 1, len(stack) - 1
    return replace(
        results,
        ids=np.insert(results.ids, at, stack[1:]),
        ranks=np.insert(results.ranks, at, [results.ranks[at - 1]] * more),
        by_estimate=np.insert(results.by_estimate, at, [results.by_estimate[at - 1]] * more),
        sections=tuple(
            replace(each, start=each.start + more * (each.start >= at), stop=each.stop + more * (each.stop >= at))
            for each in results.sections
        ),
    )
