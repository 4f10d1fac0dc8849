"""Whether names stay on the right faces when another program changes the picture and leaves its regions.

    python -m benchmarks.changed_pictures FOLDER_OF_GROUP_PHOTOS FOLDER_OF_FACE_MODELS

Each face is named and saved, and the picture is then changed. Names are counted in the catalogue that knew the
photo before, and in a new one that has only the files.
"""

import argparse
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from tagbrowser.core.regions import Box
from tagbrowser.library import Library

PHOTOS = 12
WHOLE = Box(0, 0, 1, 1)
# The part that is kept, an orientation that is then applied to the pixels, and a scale.
CHANGES: dict[str, tuple[Box, int, float]] = {
    "resized": (WHOLE, 1, 0.6),
    "cropped": (Box(1 / 3, 0, 2 / 3, 1), 1, 1),
    "cropped to two thirds, same shape": (Box(1 / 3, 1 / 6, 2 / 3, 2 / 3), 1, 1),
    "cropped to 0.85, same shape": (Box(0.15, 0.075, 0.85, 0.85), 1, 1),
    "flipped": (WHOLE, 2, 1),
    "turned over": (WHOLE, 3, 1),
}
_TRANSPOSE = {2: Image.Transpose.FLIP_LEFT_RIGHT, 3: Image.Transpose.ROTATE_180}


def redraw(path: Path, part: Box, orientation: int, scale: float) -> None:
    with Image.open(path) as image:
        left, top, width, height = (round(at * side) for at, side in zip(part, image.size * 2, strict=True))
        changed = image.resize(
            (round(width * scale), round(height * scale)), box=(left, top, left + width, top + height)
        )
    (changed.transpose(_TRANSPOSE[orientation]) if orientation > 1 else changed).save(path, quality=92)


def where(box: Box, part: Box, orientation: int) -> Box:
    left, top = (box.left - part.left) / part.width, (box.top - part.top) / part.height
    return Box(left, top, box.width / part.width, box.height / part.height).turned(orientation)


def counted(library: Library, truth: Callable[[str], Box]) -> str:
    counts = Counter(
        "right" if Box(*face.box).is_same_face(truth(face.name)) else "wrong" if face.id else "on no face"
        for face in library.faces(library.ids())
        if face.is_confirmed and face.name
    )
    return ", ".join(f"{counts[kind]} {kind}" for kind in ("right", "wrong", "on no face"))


def measure(originals: list[Path], scratch: Path, models: Path, part: Box, orientation: int, scale: float) -> None:
    (photos := scratch / "photos").mkdir(parents=True)
    for path in originals:
        shutil.copy(path, photos)
    with Library(scratch / "old.sqlite") as old, Library(scratch / "new.sqlite") as new:
        for library in (old, new):
            library.install_faces(models)
        old.index(photos)
        truth = {}
        for number, face in enumerate(old.faces(old.ids())):
            old.name_faces([face], f"Person {number}")
            truth[f"Person {number}"] = where(Box(*face.box), part, orientation)
        old.save()
        for path in originals:
            redraw(photos / path.name, part, orientation, scale)
        for name, library in (("known", old), ("new", new)):
            library.index(photos)
            print(f"  {name}: of {len(truth)}, {counted(library, truth.__getitem__)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("models", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TAGBROWSER_MODEL"] = f"{scratch}/model"
        for name, change in CHANGES.items():
            print(name)
            measure(sorted(given.photos.glob("*.jpg"))[:PHOTOS], Path(scratch, name), given.models, *change)


if __name__ == "__main__":
    main()
