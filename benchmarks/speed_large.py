"""The timings of `benchmarks.speed` on one large catalogue, in a process of their own so that its memory can be seen.

Prints seconds by name, as JSON. The catalogue is edited, so give it a copy.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from statistics import median

import numpy as np
from PIL import Image

from tagbrowser.library import Library
from tagbrowser.settings import SearchOptions

QUERIES = ("a dog on a beach", "city at night", "two people", "snowy hills", "old car", "a red flower", "street food")


def bare_walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                bare_walk(entry.path)
            else:
                entry.stat()


class Timings:
    def __init__(self, catalog: str, clock: Callable[[], float]) -> None:
        self._clock = clock
        start = clock()
        self._library = library = Library(catalog)
        self._ids = library.catalog.browse().ids
        library.photos(self._ids[:60])
        self.seconds = {"open": clock() - start}

    def _time(self, action: Callable[[], object]) -> float:
        start = self._clock()
        action()
        return self._clock() - start

    def _median(self, name: str, actions: Iterable[Callable[[], object]]) -> None:
        self.seconds[name] = median(map(self._time, actions))

    def rescan(self) -> None:
        (root,) = (folder.path for folder in self._library.folders() if folder.is_root)
        report = self._library.index(root)
        assert report.photos == len(self._ids) and not (report.added or report.changed or report.analysed), report
        walks, rescans = [], []
        for _ in range(3):
            walks.append(self._time(partial(bare_walk, root)))
            rescans.append(self._time(partial(self._library.index, root)))
        self.seconds |= {"walk": median(walks), "rescan": median(rescans)}

    def load(self) -> None:
        """What the other timings need first."""
        library = self._library
        self.seconds["first suggestion"] = self._time(lambda: library.suggest(self._ids[:1]))

    def bare_pass(self) -> None:
        """The baseline of two other timings. Its float32 vectors are more than the product ever holds."""
        vectors = self._library.snapshot().features.vectors
        self._median("pass", (partial(np.matmul, vectors, vectors[row]) for row in range(21)))

    def suggest(self) -> None:
        library, seconds = self._library, []
        for at in np.random.default_rng(0).integers(len(self._ids) - 1, size=21):
            photo, following = self._ids[at : at + 2].tolist()
            offered = [each.keyword for each in library.suggest([photo])[photo]]
            library.decide({offered[0] if offered else "accepted": [photo]})
            seconds.append(self._time(partial(library.suggest, [following])))
        self.seconds["suggest"] = median(seconds)

    def search(self) -> None:
        def search(query: str) -> None:
            assert len(self._library.search(query, options=SearchOptions(limit=1000)).ids) == 1000

        search("the first search loads the text tower")
        self._median("new search", (partial(search, query) for query in QUERIES))
        self._median("search", (partial(search, query) for query in QUERIES))

    def edit(self) -> None:
        """Each with the snapshot's catching up, which the next suggestion would otherwise pay for."""
        library, adds, undos = self._library, [], []
        for turn in range(3):
            some = self._ids[turn * 5000 :][:10_000].tolist()
            adds.append(self._time(lambda some=some: (library.add(some, ["Bulk|keyword"]), library.catalog.tables())))
            undos.append(self._time(lambda: (library.undo(), library.catalog.tables())))
        self.seconds |= {"add": median(adds), "undo": median(undos)}

    def whole(self) -> None:
        uses = self._library.keywords()
        commonest = sorted(uses, key=uses.__getitem__)[-3:]
        self.seconds["cluster"] = self._time(self._library.search)
        self.seconds["rank"] = max(self._time(partial(self._library.likely, entry.path)) for entry in commonest)

    def memory(self) -> None:
        """Both towers loaded, beside whatever the other timings have left."""
        self._library.model.new_engine().analyser.describe(Image.new("RGB", (400, 300)))
        self._library.search("both towers", options=SearchOptions(limit=1000))
        self._library.search()


def main(catalog: str, clock: str, *parts: str) -> None:
    timings = Timings(catalog, getattr(time, clock))
    if "rescan" in parts:
        timings.rescan()
    if set(parts) - {"rescan"}:
        timings.load()
    for part in ("memory", "suggest", "search", "edit", "whole"):
        if part in parts:
            getattr(timings, part)()
    if {"suggest", "search"} & set(parts):
        timings.bare_pass()
    print(json.dumps(timings.seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
