"""Stage 2 of each ranking method against its loop version, at the first paper's size: 100 photos and 600 tags.

Run from the project's root: python -m benchmarks.papers
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from tagbrowser.ranking.graph import Collection, Graph, graph_of
from tagbrowser.ranking.paper import METHODS
from tests.ranking import loops

LEAST_RATIO = {"mmra": 50, "rwba": 50}


def paper_sized_graph() -> Graph:
    """100 of 10,000 photos, with 600 of 808 tags between them and about the paper's 963 links."""
    random = np.random.default_rng(0)
    popularity = 1 / (np.arange(808) + 10)
    tags = random.random((10_000, 808)) < 4 * popularity / popularity.sum()
    tags[:100, 600:] = False
    tags[random.integers(100, size=600), np.arange(600)] = True
    similarity = np.append(1, np.sort(random.uniform(0.5, 0.9, 99))[::-1])
    return graph_of(Collection(np.zeros((10_000, 1)), tags), np.arange(100), similarity)


def seconds(work: Callable[[], object]) -> float:
    """The best CPU time of a call, over three batches of at least 0.2 s."""
    times = []
    for _ in range(3):
        start, calls = time.process_time(), 0
        while (spent := time.process_time() - start) < 0.2:
            work()
            calls += 1
        times.append(spent / calls)
    return min(times)


def main() -> int:
    graph = paper_sized_graph()
    library = [set(map(int, held)) for held in graph.collection.tags.tolil().rows]
    plain = [library[photo] for photo in graph.photos], graph.similarity.tolist(), loops.holders(library)
    print(f"{len(graph.photos)} photos, {len(graph.tags)} tags, {graph.links.nnz} links")
    failed = False
    for name, (preset, method) in METHODS.items():
        slow = partial(getattr(loops, name), *plain)
        np.testing.assert_allclose(method(graph, preset()), slow(), atol=1e-9)
        # `replace` makes a new graph, so that no call gains from what the last one cached.
        fast, loop = seconds(lambda m=method, p=preset: m(replace(graph), p())), seconds(slow)
        short = loop / fast < LEAST_RATIO.get(name, 0)
        failed |= short
        print(f"{name}  {fast * 1000:6.2f} ms  loops {loop * 1000:7.1f} ms  {loop / fast:4.0f}x{'  TOO SLOW' * short}")
    return int(failed)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
