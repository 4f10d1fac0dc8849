"""Give a large made-up library a face for every second photo, and name its commonest people.

    python -m benchmarks.large_faces LARGE_CATALOG SOURCE_CATALOG

Finding people must be on, and SOURCE_CATALOG indexed with it. LARGE_CATALOG is changed in place.
"""

import argparse
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.large_catalog import NoiseEncoder
from benchmarks.people import made_up
from tagbrowser.catalog import faces
from tagbrowser.catalog.opening import open_catalog
from tagbrowser.core.regions import Box, DetectedFace
from tagbrowser.library import Library
from tagbrowser.vision.faces.publisher import MODEL

NAMED = 100
MOST_IN_A_PHOTO = 8


def add_faces(catalog: Path, source: Path) -> None:
    with Library(source) as library:
        if (people := library.model.new_engine().people()) is None:
            raise SystemExit("Finding people is off.")
        portraits = [library.portrait(face) for face in people.faces.ids.tolist()]
    with Library(catalog, encoder=NoiseEncoder()) as library:
        ids = library.ids()
    found, random = defaultdict[int, list[DetectedFace]](list), np.random.default_rng(0)
    vectors, whose = made_up(people.faces.vectors, people.faces.group, len(ids) // 2)
    showing = random.choice(ids, len(ids) // 3, replace=False)
    for photo, vector, person in zip(random.choice(showing, len(whose)).tolist(), vectors, whose, strict=True):
        if (place := len(found[photo])) < MOST_IN_A_PHOTO:
            box = Box(place / MOST_IN_A_PHOTO, 0.3, 0.1, 0.15)
            found[photo].append(DetectedFace(box, vector, portraits[person % len(portraits)]))
    with closing(open_catalog(catalog)) as opened, opened.write() as connection:
        for photo in ids:
            faces.put(connection, MODEL.id, photo, found[photo])


def name_people(catalog: Path) -> None:
    """In two photos of three: the others are left for suggestions."""
    with Library(catalog, encoder=NoiseEncoder()) as library:
        library.analyse()
        for number, group in enumerate(library.face_groups()[:NAMED]):
            name = f"People|Person {chr(65 + number // 26)}{chr(97 + number % 26)}"
            library.name_faces([face for face in group.faces if face.photo % 3], name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("source", type=Path)
    arguments = parser.parse_args()
    add_faces(arguments.catalog, arguments.source)
    name_people(arguments.catalog)
