"""Where the real digiKam puts a face that was named here, in each of the eight orientations.

    xvfb-run python -m benchmarks.digikam_faces

Each is saved once to a sidecar and once into its JPEG. Exits with 1 if any is more than two pixels out.
Then faces that are written as digiKam writes them are edited here, and it must see just the names that are left.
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


def _as_digikam(path: Path, size: tuple[int, int], *faces: tuple[str, float]) -> None:
    """Each face is a name, and the left edge of its box."""
    areas = (f"{{Area={{X={x + 0.1},Y=0.3,W=0.2,H=0.2,Unit=normalized}},Name={name},Type=Face}}" for name, x in faces)
    rectangles = (f"{{PersonDisplayName={name},Rectangle={x}|, 0.2|, 0.2|, 0.2}}" for name, x in faces)
    Image.effect_noise(UPRIGHT, 20).save(path)
    tags = (
        f"-RegionInfo={{AppliedToDimensions={{W={size[0]},H={size[1]},Unit=pixel}},RegionList=[{','.join(areas)}]}}",
        f"-RegionInfoMP={{Regions=[{','.join(rectangles)}]}}",
        *(f"-XMP:Subject={name}" for name, _ in faces),
    )
    subprocess.run(["exiftool", "-q", "-overwrite_original", *tags, path], check=True)


def misnamed(scratch: Path) -> int:
    (photos := scratch / "photos").mkdir(parents=True)
    _as_digikam(photos / "renamed.jpg", UPRIGHT, ("Ada", 0.1))
    _as_digikam(photos / "removed.jpg", UPRIGHT, ("Bea", 0.1), ("Carl", 0.6))
    _as_digikam(photos / "cropped.jpg", (900, 400), ("Dora", 0.1))
    with Library(scratch / "catalog.sqlite") as library:
        library.scan(photos)
        library.rename_keyword("Ada", "Adele")
        library.delete_keywords(["Bea"])
        library.name_faces([Face(None, library.ids(library.scope(photos / "cropped.jpg"))[0], BOX)], "Emil")
        library.save()
    digikam = DigiKam(scratch / "home", photos)
    digikam.faces(3)
    sql = "SELECT name FROM ImageTagProperties JOIN Tags ON id = tagid WHERE property = 'tagRegion'"
    placed = sorted(str(name) for (name,) in digikam.ask(sql))
    tagged = {name for (name,) in digikam.ask("SELECT name FROM ImageTags JOIN Tags ON id = tagid")}
    print("Faces:", *placed, "\nCame back:", *tagged & {"Ada", "Bea"})
    return (placed != ["Adele", "Carl", "Emil"]) + len(tagged & {"Ada", "Bea"})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen("openbox", stderr=subprocess.DEVNULL) as desktop:
        try:
            sys.exit(bool(misplaced(Path(folder)) + misnamed(Path(folder, "names"))))
        finally:
            desktop.terminate()
