"""What finding people costs, as ratios within one run.

    python -m benchmarks.people CATALOG [FOLDER_OF_CAMERA_JPEGS]

CATALOG was indexed with faces on. Made-up faces are blends of its people, and vary as its faces do.
"""

import argparse
import os
import shutil
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from tagbrowser.clustering.face_groups import grouped
from tagbrowser.clustering.linkage import means
from tagbrowser.core.snapshot import UNGROUPED
from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED
from tagbrowser.settings import locations

SHOOT = 500


def made_up(vectors: np.ndarray, groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors, and whose each is. A few people are in many photos, and a third of the faces are strangers'."""
    random, labels = np.random.default_rng(count), np.unique(groups, return_inverse=True)[1]
    centres, sizes = means(vectors, labels), np.bincount(labels)
    is_known = sizes[labels] > 3
    spread = (vectors - centres[labels])[is_known] / np.sqrt(1 - 1 / sizes[labels][is_known, None])
    known = np.minimum(np.exp(random.random(count) * np.log(count / 10)).astype(int), count // 10)
    person = np.where(random.random(count) < 1 / 3, count + np.arange(count), known)
    person = np.unique(person, return_inverse=True)[1]

    def blends(rows: np.ndarray, number: int, length: float) -> np.ndarray:
        mixed = random.standard_normal((number, len(rows)), np.float32) @ rows.astype(np.float32)
        return mixed * length / np.linalg.norm(mixed, axis=1, keepdims=True)

    apart = float(np.linalg.norm(spread, axis=1).mean())
    faces = blends(centres - centres.mean(axis=0), person.max() + 1, (1 - apart**2) ** 0.5)[person]
    faces += blends(spread[:200], count, apart)
    return faces / np.linalg.norm(faces, axis=1, keepdims=True), person


def pairs(*labels: np.ndarray) -> int:
    sizes = np.unique(np.column_stack(labels), axis=0, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def grouping(vectors: np.ndarray, groups: np.ndarray, count: int) -> float:
    faces, person = made_up(vectors, groups, count)
    photos, none, times = np.arange(count), np.full(count, UNGROUPED), []
    for _ in range(3):
        started = time.perf_counter()
        found = grouped(none, photos, faces, 1, UNWATCHED)
        times.append(time.perf_counter() - started)
    tracemalloc.start()
    grouped(none, photos, faces, 1, UNWATCHED)
    peak = (tracemalloc.get_traced_memory()[1] + faces.nbytes) / 1e6
    tracemalloc.stop()
    started = time.perf_counter()
    grouped(np.where(photos < SHOOT, UNGROUPED, found), photos, faces, found.max() + 1, UNWATCHED)
    shoot, both = time.perf_counter() - started, pairs(found, person)
    print(
        f"{count:,} faces: {min(times):.2f} s, {peak:.0f} MB, precision {both / pairs(found):.3f}, "
        f"recall {both / pairs(person):.3f}; {SHOOT} more: {shoot:.2f} s"
    )
    return min(times)


def indexing(folder: Path) -> None:
    model, times = locations().model, {True: [], False: []}
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(model, Path(scratch, "model"), ignore=shutil.ignore_patterns("faces"), copy_function=os.symlink)
        for run in range(8):
            os.environ["TAGBROWSER_MODEL"] = str(model if run % 2 else Path(scratch, "model"))
            started = time.perf_counter()
            with Library(Path(scratch, f"{run}.sqlite")) as library:
                library.index(folder)
                times[library.indexing.finds_faces].append(time.perf_counter() - started)
    on, off = min(times[True]), min(times[False])
    print(f"Indexing: {on:.2f} s with faces, {off:.2f} s without: {on / off:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("folder", type=Path, nargs="?")
    arguments = parser.parse_args()
    with Library(arguments.catalog) as library:
        if (people := library.model.new_engine().people()) is None:
            raise SystemExit("Finding people is off.")
    small, large = (grouping(people.faces.vectors, people.faces.group, count) for count in (10_000, 100_000))
    print(f"Ten times the faces: {large / small:.1f} times as long")
    if arguments.folder:
        indexing(arguments.folder)


if __name__ == "__main__":
    main()
