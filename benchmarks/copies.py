"""Finding copies: where the threshold lies, and how the time grows.

    python -m benchmarks.copies CATALOG [SMALL_CATALOG LARGE_CATALOG]

CATALOG has real photos, all different. Each is edited at random and compared with itself, and with the photo that is
most like it. Then a patch is moved across each, and made-up pages that differ in one digit are compared.
The other two come from `benchmarks.large_catalog`.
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
from tagbrowser.duplicates import correlation, judging
from tagbrowser.indexing.analysis import THUMBNAIL_SIZE
from tagbrowser.library import Library
from tagbrowser.media.decode import shrunk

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
    return compressed(chance.choice(shapes)(chance.choice(tones)(picture.copy())), 60)


def compressed(picture: Image.Image, quality: int) -> Image.Image:
    picture.save(out := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(out)


def frames(picture: Image.Image, subject: Image.Image, share: float) -> list[Image.Image]:
    """Two, between which a subject of this share of the width moves by half of its own."""
    side, found = round(picture.width * share), [picture.copy(), picture.copy()]
    for step, frame in enumerate(found):
        frame.paste(subject.resize((side, side)), (picture.width // 3 + step * side // 2, picture.height // 3))
    return found


def page(size: tuple[int, int], letters: int, total: str) -> Image.Image:
    chance, draw = random.Random(letters), ImageDraw.Draw(sheet := Image.new("RGB", size, "white"))
    draw.rectangle((0, 0, size[0], size[1] // 12), "navy")
    lines = ["".join(chance.choices("abcdefghiklmnoprstu    ", k=40)) for _ in range(20)]
    draw.multiline_text((size[0] // 10, size[1] // 8), "\n\n".join([total, *lines]), "black", font_size=letters)
    return sheet


def are_copies(one: Image.Image, other: Image.Image) -> bool:
    def at(side: int) -> judging.Pair:
        return shrunk(one, side), shrunk(other, side)

    first, second = (compressed(each, 78) for each in at(THUMBNAIL_SIZE))
    return judging.likeness((first, second), at, have_one_size=one.size == other.size) > 0


def pages() -> None:
    kinds = (((2480, 3508), 40), ((1240, 1754), 22), ((1080, 2340), 34), ((1920, 1080), 14))
    same, other = [], []
    for size, letters in kinds:
        sheet = page(size, letters, "136.50")
        same += [are_copies(sheet, compressed(shrunk(sheet, side), 70)) for side in (max(size), 1600, 800)]
        other += [are_copies(sheet, page(size, letters, total)) for total in ("138.50", "186.50", "742.19")]
    print(f"Pages: {sum(same)} of {len(same)} compressed copies, {sum(other)} of {len(other)} with another total")


def threshold(catalog: Path) -> None:
    with Library(catalog) as library:
        snapshot, chance = library.snapshot(), random.Random(0)
        rows = np.flatnonzero(snapshot.features.present)[:PHOTOS]
        pictures = [Image.open(io.BytesIO(library.thumbnail(p))) for p in library.photos(snapshot.photos.ids[rows])]
    vectors = snapshot.features.vectors[rows]
    nearest = np.argmax(vectors @ vectors.T - 2 * np.eye(len(rows)), axis=1)
    edits = [edited(picture, chance) for picture in pictures]
    same = np.array([correlation.match(*pair).likeness for pair in zip(pictures, edits, strict=True)])
    other = np.array(
        [correlation.match(picture, pictures[at]).likeness for picture, at in zip(pictures, nearest, strict=True)]
    )
    for least in sorted({0.6, 0.7, 0.8, 0.9, correlation.SAME}):
        print(
            f"From {least}: {np.mean(same >= least):.3f} of the copies, {np.sum(other >= least)} of {len(rows)} others"
        )
    print(f"After the look for differences: {sum(map(are_copies, pictures, edits))} of {len(rows)} copies")
    for share in (0.1, 0.05, 0.025):
        wrong = sum(are_copies(*frames(picture, chance.choice(pictures), share)) for picture in pictures)
        print(f"A subject of {share:.1%} of the width has moved: {wrong} of {len(rows)} are taken for copies")


def comparing(catalog: Path) -> float:
    times = []
    for forgotten in ("", f"WHERE photo <= {SHOOT}"):
        with closing(sqlite3.connect(catalog)) as connection, connection:
            connection.execute(f"DELETE FROM compared {forgotten}")
        with Library(catalog, encoder=NoiseEncoder()) as library:
            library.indexing.any_analysed([])  # loads the vectors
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
    pages()
    if times := [comparing(catalog) for catalog in arguments.large]:
        print(f"The larger takes {times[-1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
