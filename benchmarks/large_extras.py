"""Give a large made-up library text in every tenth photo, and make every twentieth a video of four scenes.

    python -m benchmarks.large_extras LARGE_CATALOG

It is changed in place. The videos' files stay JPEGs, so they can be searched and keyworded, but not played.
"""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.large_catalog import NoiseEncoder, made_up_keywords, noise
from tagbrowser.catalog import features, photos, texts
from tagbrowser.catalog.opening import open_catalog
from tagbrowser.core.keywords import leaf
from tagbrowser.library import Library
from tagbrowser.records import TextLine

_AS_VIDEO = "UPDATE photos SET (kind, duration, revision) = (SELECT 'video', 4, revision FROM counters) WHERE id = ?"
_CORNERS = ((0.1, 0.1), (0.9, 0.1), (0.9, 0.2), (0.1, 0.2))


def add_extras(catalog: Path) -> None:
    with Library(catalog, encoder=NoiseEncoder()) as library:
        snapshot, random = library.snapshot(), np.random.default_rng(0)
    ids, words = snapshot.photos.ids.tolist(), map(leaf, made_up_keywords(random))
    with closing(open_catalog(catalog)) as opened, opened.write() as connection:
        for start in range(0, len(ids), 5000):
            for photo in photos.fetch(connection, ids[start : start + 5000]):
                lines = (f"{next(words)} {random.integers(5000)}" for _ in range(3 * (photo.id % 10 == 0)))
                texts.put(connection, "", photo, [TextLine(line, 0.95, _CORNERS) for line in lines])
        for row in range(7, len(ids), 20):
            scenes = (whole := snapshot.features.vectors[row]) + noise(random, 4, 0.3)
            scenes /= np.linalg.norm(scenes, axis=1, keepdims=True)
            features.put(connection, NoiseEncoder.model.id, ids[row], features.OfVideo(whole, list(enumerate(scenes))))
            connection.execute(_AS_VIDEO, (ids[row],))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", type=Path)
    add_extras(parser.parse_args().catalog)
