"""Records the story once, and lists the disks that a power cut at any moment of it could leave."""

import pickle
import random
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.kill_checks import Fault
from benchmarks.power_cuts import checks, disk, story, tracing
from benchmarks.power_cuts.checks import Moment
from benchmarks.power_cuts.disk import Change, Disk, Flush
from benchmarks.power_cuts.story import ACTS, Act, View
from benchmarks.power_cuts.tracing import Confirmation, Event


class Recording(NamedTuple):
    top: Path  # the catalogue knows its photos by their paths, so each state is laid out here again
    start: Disk
    events: Sequence[Event]
    moments: Sequence[Moment]  # before the first act, and after each


class Cut(NamedTuple):
    act: Act
    allowed: Sequence[Moment]
    flushed: Disk
    pending: Sequence[Change]

    @property
    def is_confirmed(self) -> bool:
        return len(self.allowed) == 1


class State(NamedTuple):
    cut: Cut
    fate: str
    kept: Sequence[Change]


def record(scratch: Path) -> Recording:
    top, confirmations = scratch.resolve() / "disk", scratch.resolve() / "confirmations"
    story.furnish(top)
    command = [sys.executable, "-m", story.__name__, str(top), str(confirmations)]
    start, events = tracing.record(command, top, confirmations)
    moments, now, changes = [Moment(View({}, frozenset(), []), start.tree())], start, list[Change]()
    with confirmations.open("rb") as views:
        for event in events:
            if isinstance(event, Confirmation):
                now, changes = now.after(changes), []
                moments.append(Moment(View(*pickle.load(views)), now.tree()))
            elif not isinstance(event, Flush):
                changes.append(event)
    return Recording(top, start, events, moments)


def cuts(recording: Recording) -> Iterator[Cut]:
    """Cut just before each flush, and just after each confirmation. An earlier cut leaves one of the same states."""
    flushed, pending, done = recording.start, list[Change](), 0
    for event in recording.events:
        if done == len(ACTS):
            return
        if isinstance(event, Confirmation):
            yield Cut(ACTS[done], [recording.moments[done + 1]], flushed, tuple(pending))
            done += 1
        elif isinstance(event, Flush):
            safe, rest = disk.split(pending, partial(disk.is_flushed, event))
            if safe:
                yield Cut(ACTS[done], recording.moments[done : done + 2], flushed, tuple(pending))
                flushed, pending = flushed.after(safe), rest
        else:
            pending.append(event)


def states(cut: Cut, rng: random.Random, mixtures: int) -> list[State]:
    """List what a cut may leave, each selection of changes once."""
    found: dict[tuple[int, ...], State] = {}
    for fate, kept in disk.survivors(cut.pending, rng, mixtures):
        found.setdefault(tuple(map(id, kept)), State(cut, fate, kept))
    return list(found.values())


def fault_in(top: Path, state: State) -> str | None:
    """Start tagbrowser on a state, and say what is wrong, if anything."""
    cut = state.cut
    try:
        with story.surroundings(top):
            checks.check(top, cut.flushed.after(state.kept).tree(), cut.act, cut.allowed)
    except Fault as fault:
        return f"{'After' if cut.is_confirmed else 'During'} “{cut.act.name}”, with {state.fate}: {fault}"
    return None
