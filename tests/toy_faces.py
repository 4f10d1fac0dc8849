"""A stand-in for the face models: a face is a square of colour on grey, and the colour says whose it is."""

import zlib
from datetime import datetime
from types import SimpleNamespace

import numpy as np
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage

from tagbrowser.core.regions import Box, DetectedFace
from tagbrowser.vision.faces.publisher import MODEL
from tests import pictures

COLOURS = ("red", "lime", "blue", "yellow", "cyan", "magenta")
SIZE = (200, 100)
_STORED_AS = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}  # Pillow's transposition that each orientation undoes


def box(place):
    return Box(0.05 + 0.3 * place, 0.1, 0.2, 0.4)


def photo(path, colours, keywords=None, packet=None, **details):
    """Up to three people, from the left."""
    image = pictures.picture(path.name, SIZE).convert("L").convert("RGB")
    for place, colour in enumerate(colours.split()):
        left, top, width, height = np.multiply(box(place), SIZE * 2).round()
        ImageDraw.Draw(image).rectangle((left, top, left + width - 1, top + height - 1), colour)
    if turn := details.get("orientation", 1) - 1:
        image = image.transpose(_STORED_AS[turn + 1])
    packet = packet or (keywords and pictures.xmp(keywords))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pictures.encode(image, path.suffix, packet, pictures.exif(**details) if details else None))
    return path


def _direction(seed):
    vector = np.random.default_rng(zlib.crc32(seed)).standard_normal(MODEL.dimensions)
    return vector / np.linalg.norm(vector)


class ToyFinder:
    model, size = MODEL, 1024

    def __init__(self, folder):
        pass

    def find(self, picture, larger):
        pixels, found = np.asarray(picture).astype(int), []
        for rows, columns in ndimage.find_objects(ndimage.label(np.ptp(pixels, axis=2) > 127)[0]):
            mean = pixels[rows, columns].mean(axis=(0, 1))
            colour = min(COLOURS, key=lambda name: np.abs(ImageColor.getrgb(name) - mean).sum())
            vector = _direction(colour.encode()) + 0.5 * _direction(pixels.tobytes() + colour.encode())
            corners = np.divide((columns.start, rows.start, columns.stop, rows.stop), picture.size * 2).tolist()
            portrait = pictures.encode(Image.new("RGB", (8, 8), colour))
            found.append(DetectedFace(Box.between(*corners), vector / np.linalg.norm(vector), portrait))
        return found


def installer():
    installed = set()
    install = SimpleNamespace(
        install=lambda folder, source, job: installed.add(folder),
        uninstall=installed.discard,
        is_installed=installed.__contains__,
    )
    return {"FACE_MODELS": install, "Finder": ToyFinder}


def album(library, folder, *photos):
    """Each is the colours, then the keywords, then a day of 2020. Returns their ids, in that order."""
    first = len(list(folder.glob("*.jpg")))
    paths = [folder / f"{first + n:03}.jpg" for n in range(len(photos))]
    for path, (colours, *more) in zip(paths, photos, strict=True):
        keywords, day = (*more, None, None)[:2]
        photo(
            path,
            colours,
            keywords and keywords.split(","),
            **({"taken": datetime.strptime(f"2020:{day}", "%Y:%m:%d")} if day else {}),
        )
    library.index(folder)
    return [library.ids(library.scope(path))[0] for path in paths]
