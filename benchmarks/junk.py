"""Fits `resources/junk.json`, or measures it on other pictures.

    python -m benchmarks.junk --photos FOLDER... --screenshots FOLDER [--faces FOLDER] [--write]

The photos are taken to be sharp, and copies of them are blurred here. `--faces` needs the face models, and portraits.
"""

import argparse
import json
import random
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage, optimize

from tagbrowser.core.bundled import resource
from tagbrowser.indexing.analysis import THUMBNAIL_SIZE, thumbnail_jpeg
from tagbrowser.library import Library
from tagbrowser.media.decode import shrunk
from tagbrowser.searching import junk
from tagbrowser.vision.looks import LOOK, look

_MOST = 400  # pictures from each folder
_RARITY = 20  # ordinary photos for each bad one, which the thresholds assume
_RADII = (1.2, 1.5, 2, 3, 5)  # of a blur, in pixels of the thumbnail


def _pictures(folder: Path, smallest: int = 200) -> list[Image.Image]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    random.Random(0).shuffle(paths)
    large = (each for each in map(Image.open, paths) if min(each.size) >= smallest)
    return [each.convert("RGB") for each, _ in zip(large, range(_MOST), strict=False)]


def _looks(pictures: list[Image.Image]) -> np.ndarray:
    for each in (copies := [picture.copy() for picture in pictures]):
        each.thumbnail((THUMBNAIL_SIZE,) * 2)
    return np.frombuffer(b"".join(look(thumbnail_jpeg(each)) for each in copies), LOOK)


def _defocused(picture: Image.Image, at: int) -> Image.Image:
    return picture.filter(ImageFilter.GaussianBlur(_RADII[at % len(_RADII)] * max(picture.size) / THUMBNAIL_SIZE))


def _shaken(picture: Image.Image, at: int) -> Image.Image:
    return Image.fromarray(ndimage.uniform_filter1d(np.asarray(picture), max(picture.size) // 30, axis=at % 2))


def _through(inside: Image.Image, outside: Image.Image, box: np.ndarray) -> Image.Image:
    """Show one picture within an ellipse round the box, and the other outside it."""
    mask, margin = Image.new("L", inside.size), box[2:] / 3
    corners = np.concatenate([box[:2] - margin, box[:2] + box[2:] + margin]) * (inside.size * 2)
    ImageDraw.Draw(mask).ellipse(corners.tolist(), 255)
    return Image.composite(inside, outside, mask.filter(ImageFilter.GaussianBlur(3)))


def _isolated(picture: Image.Image, cells: np.ndarray) -> Image.Image:
    """Blur all but a subject, which is where the picture has its finest detail."""
    row, column = np.unravel_index(cells.argmax(), cells.shape)
    return _through(picture, _defocused(picture, -1), np.array([column - 0.25, row - 0.25, 1.5, 1.5]) / len(cells))


def _threshold(good: np.ndarray, bad: np.ndarray) -> float:
    """Return the value below which calling a picture bad makes the fewest mistakes."""
    return float(min(range(256), key=lambda at: _RARITY * (good < at).mean() + (bad >= at).mean()))


def _weights(photos: np.ndarray, screens: np.ndarray) -> list[float]:
    def loss(weights: np.ndarray) -> float:
        wrong = (np.logaddexp(0, sign * junk.drawn_odds(each, weights.tolist())).mean() for sign, each in pairs)
        return float(np.dot((_RARITY, 1), list(wrong)) + 1e-3 * weights[:-1] @ weights[:-1])

    pairs = ((1, photos), (-1, screens))
    return optimize.minimize(loss, np.zeros(photos["drawn"].shape[1] + 1)).x.round(2).tolist()


def _faces(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return the sharpness of faces as they are, and of the same faces blurred against their sharp background."""
    with Library() as library:
        finder = library._faces.current()
    assert finder, "install the face models first"
    found = [
        (each, np.array(face.box)) for each in _pictures(folder) for face in finder.find(each, partial(shrunk, each))
    ]
    found = [(each, box) for each, box in found if box[2:].min() >= junk._SUBJECT]
    missed = [_through(_defocused(each, at), each, box) for at, (each, box) in enumerate(found)]
    sharp, soft = (
        np.array(
            [junk.face_sharpness(cells, box) for cells, (_, box) in zip(_looks(some)["cells"], found, strict=True)]
        )
        for some in ([each for each, _ in found], missed)
    )
    return sharp, soft


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=Path, nargs="+", required=True)
    parser.add_argument("--screenshots", type=Path, required=True)
    parser.add_argument("--faces", type=Path)
    parser.add_argument("--write", action="store_true", help="fit the numbers to these pictures")
    args = parser.parse_args()
    pictures = [each for folder in args.photos for each in _pictures(folder)]
    photos, screens = _looks(pictures), _looks(_pictures(args.screenshots, THUMBNAIL_SIZE))
    defocused, shaken = (_looks([blur(each, at) for at, each in enumerate(pictures)]) for blur in (_defocused, _shaken))
    isolated = _looks(list(map(_isolated, pictures, photos["cells"])))
    faces = _faces(args.faces) if args.faces else None
    numbers = junk.fitted()
    if args.write:
        good, bad = (np.concatenate(some)["sharpness"] for some in ((photos, isolated), (defocused, shaken)))
        least_face = _threshold(*faces) if faces else numbers.least_face_sharpness
        numbers = junk.Fitted(_threshold(good, bad), least_face, _weights(photos, screens))
        resource("junk.json").write_text(json.dumps(numbers._asdict(), indent=1) + "\n")
    sets = {"as they are": photos, "soft background": isolated, "defocused": defocused, "shaken": shaken}
    for name, some in sets.items():
        print(f"called blurry, {name}: {(some['sharpness'] < numbers.least_sharpness).mean():.1%} of {len(some)}")
    for name, values in zip(("sharp faces", "soft faces"), faces or (), strict=False):
        print(f"called blurry, {name}: {(values < numbers.least_face_sharpness).mean():.1%} of {len(values)}")
    for name, some in (("photos", photos), ("screenshots", screens)):
        share = (junk.drawn_odds(some, numbers.drawn_weights) > 0).mean()
        print(f"look like a screen, {name}: {share:.1%} of {len(some)}")


if __name__ == "__main__":
    main()
