"""Finding copies: where the threshold lies, and how the time grows.

    python -m benchmarks.copies CATALOG [SMALL_CATALOG LARGE_CATALOG]

CATALOG has real photos, all different. Each is edited at random and compared with itself, and with the photo that is
most like it. The other two come from `benchmarks.large_catalog`.
"""

import argparse
import io
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from benchmarks.large_catalog import NoiseEncoder
from tagbrowser.duplicates import correlation
from tagbrowser.library import Library

PHOTOS, SHOOT = 400, 500


def edited(picture: Image.Image, chance: random.Random) -> Image.Image:
    """Two edits at once, and then hard compression."""
    width, height = picture.size
    cuts = [chance.uniform(0, 0.15) for _ in range(4)]
    area = (width * cuts[0], height * cuts[1], width * (1 - cuts[2]), height * (1 - cuts[3]))

    def marked(image: Image.Image) -> Image.Image:
        ImageDraw.Draw(image).text((image.width // 2, image.height * 0.8), "PROOF", font_size=image.width // 12)
        return image

    tones = [
        ImageOps.grayscale,
        lambda image: ImageOps.autocontrast(image, 3),
        lambda image: ImageEnhance.Brightness(image).enhance(chance.uniform(0.6, 1.3)),
        marked,
    ]
    shapes = [lambda image: image.crop(area), lambda image: image.reduce(2), ImageOps.mirror, lambda image: image]
    chance.choice(shapes)(chance.choice(tones)(picture.copy())).save(out := io.BytesIO(), "JPEG", quality=60)
    return Image.open(out)


def threshold(catalog: Path) -> None:
    with Library(catalog) as library:
        snapshot, chance = library.snapshot(), random.Random(0)
        rows = np.flatnonzero(snapshot.features.present)[:PHOTOS]
        pictures = [Image.open(io.BytesIO(library.thumbnail(p))) for p in library.photos(snapshot.photos.ids[rows])]
    vectors = snapshot.features.vectors[rows]
    nearest = np.argmax(vectors @ vectors.T - 2 * np.eye(len(rows)), axis=1)
    same = np.array([correlation.likeness(picture, edited(picture, chance)) for picture in pictures])
    other = np.array(
        [correlation.likeness(picture, pictures[at]) for picture, at in zip(pictures, nearest, strict=True)]
    )
    for least in sorted({0.6, 0.7, 0.8, 0.9, correlation.SAME}):
        print(
            f"From {least}: {np.mean(same >= least):.3f} of the copies, {np.sum(other >= least)} of {len(rows)} others"
        )


def comparing(catalog: Path) -> float:
    times = []
    for forgotten in ("", f"WHERE photo <= {SHOOT}"):
        with closing(sqlite3.connect(catalog)) as connection, connection:
            connection.execute(f"DELETE FROM compared {forgotten}")
        with Library(catalog, encoder=NoiseEncoder()) as library:
            library.has_analysed([])  # loads the vectors
            started = time.perf_counter()
            library.compare()
            times.append(time.perf_counter() - started)
            count = library.count()
    print(f"{count:,} photos: {times[0]:.1f} s; a shoot of {SHOOT}: {times[1]:.1f} s")
    return times[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("large", type=Path, nargs="*")
    arguments = parser.parse_args()
    threshold(arguments.catalog)
    if times := [comparing(catalog) for catalog in arguments.large]:
        print(f"The larger takes {times[-1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
