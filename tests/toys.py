"""A stand-in for the model, and a small library to try things on."""

import os
import tempfile
import threading
import zlib
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageFilter

from tagbrowser.errors import ModelError
from tagbrowser.progress import UNWATCHED
from tagbrowser.vision.siglip import starter_vectors
from tagbrowser.vision.siglip.publisher import MODEL
from tests import pictures

_RANDOM = np.random.default_rng(0)
_WAVES = _RANDOM.normal(size=(3, MODEL.dimensions)) * 4, _RANDOM.uniform(0, 2 * np.pi, MODEL.dimensions)


def _unit(vector):
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def statistics(library):
    """What the suggester knows of a library."""
    engine = library._engines.get()
    return engine.suggester.fits.scorer(engine.snapshot(), 1, UNWATCHED).statistics


class ToyEncoder:
    """Sees only colours. A text is like a picture if it names its colour ("red"); any other is like nothing."""

    workers = 2
    model = replace(MODEL, id="toy")
    _picture_weights = _text_weights = 1  # of each dimension

    def __init__(self):
        self.pictures = []  # the size of each picture that it was shown
        self.texts = []

    def embed_pictures(self, images):
        self.pictures += [image.size for image in images]
        return np.array([self._of_colours(i.resize((4, 3), Image.Resampling.BOX)) for i in images])

    def embed_texts(self, texts):
        self.texts += texts
        return np.array([self._of_text(text) for text in texts], np.float32).reshape(-1, self.model.dimensions)

    def _of_colours(self, colours):
        waves = np.cos(np.reshape(colours, (-1, 3)) / 255 @ _WAVES[0] + _WAVES[1]).mean(axis=0)
        return _unit(waves[: self.model.dimensions] * self._picture_weights)

    def _of_text(self, text):
        words = [word.strip(".,") for word in text.lower().split()]
        colours = [ImageColor.getrgb(word) for word in words if word in ImageColor.colormap]
        if colours:
            return self._of_colours(colours)
        random = np.random.default_rng(zlib.crc32(text.encode(errors="replace")))
        return _unit(random.normal(size=self.model.dimensions) * self._text_weights)


class SmallToyEncoder(ToyEncoder):
    """With a quarter of the dimensions, so that the fit that every window starts takes less than half as long."""

    model = replace(MODEL, id="small toy", dimensions=192)
    # Pictures use only the first two thirds. A text that is like nothing has little weight there, so that its cosine
    # with a picture is as small as it would be among 768 dimensions.
    _picture_weights, _text_weights = np.repeat([1, 0], [128, 64]), np.repeat([0.1**0.5, 1], [128, 64])


@cache
def shipped_vectors(model, load=starter_vectors.load):
    """`starter_vectors.load`, for the toys too. Without them each new library would embed some 2,000 captions."""
    for toy in (ToyEncoder, SmallToyEncoder):
        if model == toy.model:
            texts = list(load(MODEL))
            return dict(zip(texts, toy().embed_texts(texts).astype(np.float16), strict=True))
    return load(model)


class Towers(ToyEncoder):
    """Under the real model's id, so that it has the shipped vectors, and installed a tower at a time."""

    model = MODEL

    def __init__(self):
        super().__init__()
        self.image_tower, self.has_text_tower, self.replaced = "absent", False, []
        self.text_arrives = threading.Event()
        self.text_arrives.set()

    def is_installed(self, folder):
        return self.image_tower != "absent"

    def install_image_tower(self, folder, source, job):
        self.replaced.append(self.image_tower)
        self.image_tower = "sound"

    def install_text_tower(self, folder, source, job):
        while not self.text_arrives.wait(0.01):
            job.report("Downloading", 1, 2, "bytes")
        self.has_text_tower = True

    def embed_pictures(self, images):
        if self.image_tower != "sound":
            raise ModelError("The model is damaged.")
        return super().embed_pictures(images)

    def embed_texts(self, texts):
        if not self.has_text_tower:
            raise ModelError("There is no text tower.")
        return super().embed_texts(texts)


SHOOTS = {"red": ["sunset", "Places|Mull"], "green": ["forest"], "blue": ["sea", "boat"]}


def shoots(folder, each=6, untagged=2):
    """A subfolder for each of SHOOTS, a week apart: red/red0.jpg and so on.

    The last `untagged` photos of each have neither keywords nor exposure.
    """
    for week, (colour, keywords) in enumerate(SHOOTS.items()):
        for number in range(each):
            taken = datetime(2020, 5, 1, 12) + timedelta(weeks=week, minutes=number)
            known = {"keywords": keywords, "iso": 100 * 2**week, "time": 0.004, "f_number": 8, "focal_length": 35}
            details = known if number < each - untagged else {}
            pictures.photo(folder / colour / f"{colour}{number}.jpg", colour=colour, taken=taken, **details)
    return folder


def burst(folder, seed=0, count=3, sharp=1, start=datetime(2020, 6, 1, 12), name="burst"):
    """burst0.jpg and so on, a second apart. All but one are blurred."""
    for number in range(count):
        image = pictures.scene(seed).crop((number, 0, 310 + number, 240))
        image = image if number == sharp else image.filter(ImageFilter.GaussianBlur(1.2))
        pictures.written(folder / f"{name}{number}.jpg", image, taken=start + timedelta(seconds=number), camera="A")
    return folder


def two_cameras(folder, hours):
    """A phone in Boston from 9:00 and a camera saw three scenes. The camera's clock is so many hours ahead."""
    for number, colour in enumerate(("red", "green", "blue")):
        taken, position = datetime(2024, 5, 1, 9, 25 * number), (42.36 + number / 100, -71.06)
        pictures.photo(folder / f"phone{number}.jpg", colour=colour, taken=taken, gps=position, camera="Phone")
        taken += timedelta(hours=hours, seconds=20)
        pictures.photo(folder / f"camera{number}.jpg", colour=colour, taken=taken, camera="Camera")
    return folder


def labelled(folder, count=60):
    """`photos`, which have no keywords, and the labels.csv that is returned. The third scene looks like the first."""
    scenes = [("coast", "blue", "sea;boat"), ("woods", "green", "forest"), ("lakes", "blue", "lake;boat")]
    lines = ["file,keywords"]
    for number in range(count):
        name, colour, words = scenes[number % 3]
        pictures.photo(folder / "photos" / name / f"{number}.jpg", colour=colour)
        lines.append(f"{name}/{number}.jpg,{words}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder / "labels.csv"


def photo_at(library, path):
    """The catalogue's photo for a file."""
    (photo,) = library.photos(library.ids(library.scope(path)))
    return photo


def keywords_by_name(library):
    """{file name: set of keywords} for the whole catalogue."""
    return {Path(photo.path).name: set(photo.keywords) for photo in library.photos(library.ids())}


def retag(path, keywords, **details):
    """What another program does: the same picture, with other keywords and a later modification time."""
    before = path.stat().st_mtime_ns if path.exists() else 0
    (pictures.sidecar if path.suffix == ".xmp" else pictures.photo)(path, keywords, **details)
    later = max(before + 1_000_000_000, path.stat().st_mtime_ns)
    os.utime(path, ns=(later, later))


def as_a_stranger(folder):
    """{file name: set of keywords} as a fresh catalogue reads them from the files."""
    from tagbrowser.library import Library

    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "catalog.sqlite")) as fresh:
        fresh.scan(folder)
        return keywords_by_name(fresh)


def contents(folder):
    """{relative path: bytes} of every file."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
