"""What 8-bit vectors and our lists of similar photos lose, beside usearch's graph.

    uv run --with usearch python -m benchmarks.neighbours LARGE_CATALOG

Recall is of each photo's nearest by the stored vectors, about the library's mean. Every search has one thread.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from usearch.index import Index

from benchmarks.large_catalog import NoiseEncoder
from benchmarks.measuring import duration, megabytes
from tagbrowser.library import Library
from tagbrowser.suggesting.signals.batch import NEIGHBOURS
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, blocks, fit_space, spread

CHECKED = 96


def searches(stored: NeighbourIndex, packed: NeighbourIndex) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each way's neighbours of the checked photos, and its seconds for a photo."""
    present = stored.features.present
    rows = spread(everyone := np.flatnonzero(present), CHECKED)
    for name, index in (("Every photo, float32", stored), ("Every photo, 8 bits", packed)):
        start = time.perf_counter()
        found = [next(index.neighbours(row, present, NEIGHBOURS)).near[0] for row in rows[:, None]]
        yield name, np.array(found), (time.perf_counter() - start) / len(rows)

    start, near = time.perf_counter(), np.zeros((len(present), NEIGHBOURS), np.intp)
    for batch in packed.neighbours(everyone, present, NEIGHBOURS):
        near[batch.rows] = batch.near
    yield "Our lists, for all photos", near[rows], (time.perf_counter() - start) / len(everyone)

    start, graph = time.perf_counter(), Index(ndim=stored.dimensions, metric="cos", dtype="i8")
    for some in blocks(everyone):
        graph.add(some, stored.unit(some), threads=1)
    built, start = time.perf_counter() - start, time.perf_counter()
    keys = graph.search(stored.unit(rows), NEIGHBOURS + 1, threads=1).keys
    name = f"usearch, 8 bits, after {duration(built)} of building {megabytes(graph.memory_usage)}"
    yield name, keys, (time.perf_counter() - start) / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", type=Path)
    with Library(parser.parse_args().catalog, encoder=NoiseEncoder()) as library, threadpool_limits(1):
        snapshots = library.snapshot(), library.model.new_engine().snapshot()
        indexes = [NeighbourIndex(fit_space(each), each.features) for each in snapshots]
        true = None
        for name, found, seconds in searches(*indexes):
            true = found if true is None else true
            recall = np.mean([np.isin(right, some).mean() for right, some in zip(true, found, strict=True)])
            print(f"| {name} | {recall:.3f} | {seconds * 1000:.2f} ms |", flush=True)


if __name__ == "__main__":
    main()
