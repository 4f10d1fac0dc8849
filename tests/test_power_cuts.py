"""A seeded sample of the power-cut check, proof that it can fail, and its model of a disk."""

import random
import re
from pathlib import Path

import pytest

from benchmarks.power_cuts import disk, replay, story, tracing
from benchmarks.power_cuts.disk import TOP, Disk, Flush, Naming, Node, Writing

# Acts in which the order of flushes matters most, each with a fate that is tried at all of its cuts.
HARDEST = {
    "move": "all kept but one rename",
    "undo of the trash": "all kept but one rename",
    "restore": "all kept but one rename",
    "save after a kill": "only data kept",
}
# An act, the first path of the files or folders whose flushes are left out, and what must then be found.
MISSING_FLUSHES = [
    ("edit", "catalog.sqlite-wal", "lost something that was confirmed"),
    ("backup", "backup.partial", "backup .* is lost"),
    ("save to sidecars", "sidecars/.tagbrowser-*.tmp", "torn or empty"),
    ("save to sidecars", "photos/sidecars", "is not there|wrong content"),
    ("move across drives", "far", "is not there"),
    ("trash", "*.trashinfo", "trashinfo has the wrong content"),
    ("card import", "far/*/.tagbrowser-*.tmp/*", "torn or empty"),
]


def faults(recording, states):
    return filter(None, (replay.fault_in(recording.top, state) for state in states))


def test_power_cuts_lose_nothing_and_a_missing_flush_is_noticed(tmp_path):
    """It is one test, since recording takes half of its time."""
    if obstacle := tracing.obstacle():
        pytest.skip(obstacle)
    recording, rng, sample = replay.record(tmp_path), random.Random(0), []
    cuts = list(replay.cuts(recording))
    for act in story.ACTS:
        *during, confirmed = (cut for cut in cuts if cut.act is act)
        sample += [replay.State(confirmed, "all lost", []), rng.choice(replay.states(rng.choice(during), rng, 1))]
    for cut in (each for each in cuts if each.act.name in HARDEST):
        sample += [state for state in replay.states(cut, rng, 0) if state.fate == HARDEST[cut.act.name]]
    assert list(faults(recording, sample)) == []

    for name, pattern, expected in MISSING_FLUSHES:
        events = [
            each for each in recording.events if not (isinstance(each, Flush) and each.node.first_path.match(pattern))
        ]
        cuts = replay.cuts(recording._replace(events=events))
        cut = next(each for each in cuts if each.act.name == name and each.is_confirmed)
        assert re.search(expected, next(faults(recording, replay.states(cut, rng, 0)), "")), (name, pattern)


def test_the_disk_keeps_a_name_without_its_data_and_one_name_s_changes_in_order():
    file = Node(Path("new"))
    create, rename = Naming(file, None, (TOP, "new")), Naming(file, (TOP, "new"), (TOP, "final"))
    pending = [create, Writing(file, 0, b"data"), rename]
    trees = (Disk({}, {}).after(kept).tree() for _, kept in disk.survivors(pending, random.Random(0), 30))
    found = {tuple((path.name, content.data) for path, content in tree.items()) for tree in trees}
    assert found == {(), *(((name, data),) for name in ("new", "final") for data in (b"", b"data"))}
    assert disk.split(pending, lambda each: disk.is_flushed(Flush(TOP), each)) == ([create, rename], pending[1:2])
