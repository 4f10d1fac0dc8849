"""The photos that every life starts with, and the product as the owner sees it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import pytest

from tagbrowser.core import precedence
from tagbrowser.library import Library
from tagbrowser.runtime import faces, text
from tests import pictures, toy_faces, toy_text, videos
from tests.life.programs import ExifTool

ROOTS = ("home", "drive")
_SYDNEY = (
    "-GPSLatitude=33.8568",
    "-GPSLatitudeRef=S",
    "-GPSLongitude=151.2153",
    "-GPSLongitudeRef=E",
    "-OffsetTimeOriginal=+10:00",
)
# Run by a released version, on the photos below.
_RELEASED = """
import sys
from tagbrowser.library import Library
with Library(sys.argv[1]) as library:
    for root in sys.argv[2:]:
        library.scan(root)
    ids = library.ids()
    library.add(ids[::2], ["earlierx"]), library.set_fields(ids[1:3], {"caption": "earlier captionx", "rating": "2"})
    library.save()
    library.add(ids[-2:], ["unsavedx"]), library.add_to_collection("Earlier", ids[:2])
"""


def _make_photos(folder, exiftool):
    """Each format that is written into, a RAW+JPEG pair, an undated scan, and two identical files."""
    home, drive = (folder / root for root in ROOTS)
    made = [home / "a.jpg", home / "b.tif", home / "trip" / "c.png", drive / "d.webp", drive / "pair.jpg"]
    for minute, path in enumerate(made):
        taken = datetime(2019, 7, 14, 20, 50 + minute)
        toy_faces.photo(path, "red blue", ["harbourx", "Placesx|Obanx"], taken=taken, camera="Test camera")
        exiftool.write(path, *_SYDNEY, "-XMP:Description=first captionx", "-EXIF:ImageDescription=first captionx")
    pictures.raw(drive / "pair.dng", taken=taken)
    exiftool.write(pictures.raw(drive / "e.dng", taken=datetime(2019, 7, 14, 20, 58)), *_SYDNEY)
    toy_faces.photo(home / "trip" / "scan.jpg", "red blue")
    shutil.copy2(home / "a.jpg", drive / "a.jpg")


def _make_videos(folder):
    home, drive = (folder / root for root in ROOTS)
    tags = {"location": "-33.8568+151.2153/", "com.apple.quicktime.creationdate": "2019-07-14T21:10:00+1000"}
    videos.clip(home / "clip.mov", tags=tags)
    videos.live_still(drive / "live.jpg", "AAAAAA", taken=datetime(2019, 7, 14, 21, 10, 1), gps=(-33.8567, 151.2154))
    videos.live_movie(drive / "live.mov", "AAAAAA", **tags)


class World:
    """A place for one life after another. `released` is the source of a released version, to upgrade from."""

    def __init__(self, folder, exiftool, released=None):
        self.folder, self.exiftool = folder / "now", exiftool
        self.catalog, self.starts = self.folder / "data" / "catalog.sqlite", {"new": folder / "new"}
        _make_photos(self.folder, exiftool)
        _make_videos(shutil.copytree(self.folder, self.starts["new"]))  # no released version has videos
        if released:
            call = [sys.executable, "-c", _RELEASED, self.catalog, *(self.folder / root for root in ROOTS)]
            subprocess.run(call, cwd=released, env={**os.environ, "PYTHONPATH": str(released)}, check=True)
            self.starts["upgraded"] = shutil.copytree(self.folder, folder / "upgraded")

    def reset(self, start):
        shutil.rmtree(self.folder)
        shutil.copytree(self.starts[start], self.folder)
        if start == "upgraded":  # as if these were the very files that the released version read
            with closing(sqlite3.connect(self.catalog)) as database, database:
                rows = database.execute("SELECT photos.id, path, name FROM photos JOIN folders ON folders.id = folder")
                for photo, status in [(photo, os.stat(os.path.join(*path))) for photo, *path in rows]:
                    inode = f"{status.st_dev}:{status.st_ino}"
                    database.execute("UPDATE readings SET inode = ? WHERE photo = ?", (inode, photo))
        return [self.folder / root for root in ROOTS]


@contextmanager
def world(folder, released=None):
    """With toys in place of the models for faces and text."""
    with ExifTool() as exiftool, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(Path(folder, "data")))  # for the trash
        for module, toy in ((faces, toy_faces), (text, toy_text)):
            for name, stand_in in toy.installer().items():
                patch.setattr(module, name, stand_in)
        yield World(Path(folder), exiftool, released)


def seen(photo):
    """A photo as the window shows it, in the model's terms."""
    values = photo.facts.fields
    is_minus_one = values.get("rating") == "-1"
    fields = {name: values.get(name) for name in ("title", "caption", "copyright", "label", "done")} | {
        "taken": precedence.capture_period(values) if "taken" in values else None,
        "stars": int(values.get("stars_before" if is_minus_one else "rating") or 0),
        "flag": "reject" if is_minus_one else values.get("flag"),
        "position": "position" in values and tuple(round(float(each), 4) for each in values["position"].split(",")),
    }
    shown = {name: value for name, value in fields.items() if value}
    return {"keywords": set(photo.keywords), **shown, "collections": set(photo.collections)}


def everything(library):
    return {Path(photo.path): seen(photo) for photo in library.photos(library.ids())}


def in_a_new_catalogue(catalog, roots):
    shutil.rmtree(catalog.parent, ignore_errors=True)
    with Library(catalog) as library:
        for root in roots:
            library.scan(root)
        return everything(library)


def colour_at(library, photo, box):
    """Whose face is in the middle of a box, if anyone's."""
    picture = library.picture(photo)
    red, _, blue = picture.getpixel(((box[0] + box[2] / 2) * picture.width, (box[1] + box[3] / 2) * picture.height))
    return "red" if red - blue > 150 else "blue" if blue - red > 150 else None
