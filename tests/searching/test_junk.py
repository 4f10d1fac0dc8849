"""Screenshots, blur, and black and blown frames."""

from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from tagbrowser.records import Scope
from tests import pictures, toy_faces

SIZE = (800, 600)


def textured(seed):
    grain = np.random.default_rng(seed).integers(40, 220, (SIZE[1] // 6, SIZE[0] // 6, 3), dtype=np.uint8)
    return Image.fromarray(grain).resize(SIZE, Image.Resampling.NEAREST).rotate(7)


def messages():
    draw = ImageDraw.Draw(picture := Image.new("RGB", (600, 900), "white"))
    for row in range(9):
        draw.rectangle((30, 20 + 96 * row, 570, 96 + 96 * row), "#e4e8ee")
        draw.text(
            (44, 30 + 96 * row), f"See you at {row}, by the harbour\nand bring the tickets", "black", font_size=22
        )
    return picture


@pytest.fixture
def found(library, folder):
    soft = textured(1).filter(ImageFilter.GaussianBlur(9))
    isolated = soft.copy()
    isolated.paste(textured(2).crop((300, 200, 480, 380)), (300, 200))
    camera = {"camera": "X100", "iso": 200, "taken": datetime(2020, 1, 1)}
    shots = {
        "sharp": textured(0),
        "soft": soft,
        "isolated": isolated,
        "cap": textured(3).point(lambda value: value // 12),
        "flash": textured(4).point(lambda value: 244 + value // 20),
        "photo of a page": messages(),
    }
    for name, picture in shots.items():
        pictures.written(folder / f"{name}.jpg", picture, **camera)
    for at in range(30):
        pictures.written(folder / f"more{at}.jpg", textured(10 + at).reduce(4), **camera)
    textured(5).save(folder / "Bildschirmfoto 1.jpg"), messages().save(folder / "forwarded.jpg")
    textured(6).resize((1170, 2532)).save(folder / "IMG_1.PNG"), textured(7).save(folder / "scan.png")
    library.index(folder)

    def found(query):
        results = library.search(query)
        assert results.by_estimate.all()
        return sorted(Path(photo.path).stem for photo in library.photos(results.ids))

    return found


def test_each_kind_is_an_estimate_that_rejects_nothing(library, found):
    assert found("type:blurry") == found("blurry") == found("out of focus photos") == ["soft"]
    assert (found("type:black"), found("blown frames")) == (["cap"], ["flash"])
    assert found("type:screenshot") == found("screenshots") == ["Bildschirmfoto 1", "IMG_1", "forwarded"]
    assert len(found("type:junk")) == 6 and not library.count(Scope(view="unsaved"))
    assert not library.search("blurred background").understood
    counts = {facet.term: facet.photos for facet in library.facets("type")}
    assert (counts["type:screenshot"], counts["type:blurry"]) == (3, 1)
    estimates = library.estimates(library.ids())
    assert [photo.path[-8:] for photo in library.photos(id_ for id_ in estimates if estimates[id_].exposure)] == [
        "scan.png"
    ]


def test_a_soft_face_before_a_sharp_background_is_out_of_focus(people, folder):
    for name, radius in (("sharp", 0), ("missed", 12)):
        picture, face = textured(0).convert("L").convert("RGB"), Image.new("RGB", (400, 450), "grey")
        ImageDraw.Draw(face).ellipse((80, 70, 320, 380), toy_faces.COLOURS[0])
        picture.paste(face.filter(ImageFilter.GaussianBlur(radius)), (200, 75))
        picture.save(folder / f"{name}.jpg")
    people.index(folder)
    assert [photo.path[-10:] for photo in people.photos(people.search("type:blurry").ids)] == ["missed.jpg"]
