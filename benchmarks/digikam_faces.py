"""Where the real digiKam puts a face that was named here, in each of the eight orientations.

    xvfb-run python -m benchmarks.digikam_faces

Each is saved once to a sidecar and once into its JPEG. Exits with 1 if any is more than two pixels out.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.digikam import DigiKam
from tagbrowser.library import Library
from tagbrowser.records import Face, Scope
from tagbrowser.settings import SaveOptions

BOX, UPRIGHT = (0.1, 0.2, 0.15, 0.3), (600, 400)


def misplaced(scratch: Path) -> int:
    (photos := scratch / "photos").mkdir()
    for orientation in range(1, 9):
        for shade, kind in enumerate(("sidecar", "inside")):
            exif, size = Image.Exif(), UPRIGHT[::-1] if orientation > 4 else UPRIGHT
            exif[0x112] = orientation
            Image.new("RGB", size, (30 * orientation, 200 * shade, 0)).save(
                photos / f"{kind} {orientation}.jpg", exif=exif
            )
    with Library(scratch / "catalog.sqlite") as library:
        library.scan(photos)
        library.name_faces([Face(None, photo, BOX) for photo in library.ids()], "People|Anna")
        inside = tuple(photo.id for photo in library.photos(library.ids()) if "inside" in Path(photo.path).name)
        library.save(Scope(ids=inside), SaveOptions(embed=True))
        library.save()
    found, wanted, wrong = DigiKam(scratch / "home", photos).faces(16), np.multiply(BOX, UPRIGHT * 2), 0
    for name, rectangle in sorted(found.items()):
        is_right = np.allclose(list(map(int, re.findall(r"-?\d+", str(rectangle)))), wanted, atol=2)
        wrong += not is_right
        print(name, "right" if is_right else f"{rectangle}, not {wanted}")
    return wrong


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen("openbox", stderr=subprocess.DEVNULL) as desktop:
        try:
            sys.exit(bool(misplaced(Path(folder))))
        finally:
            desktop.terminate()
