import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from PIL import ImageDraw, ImageEnhance, ImageOps

from tagbrowser.duplicates import correlation
from tagbrowser.library import Library
from tests import pictures, toys
from tests.toys import photo_at

NOON = datetime(2020, 6, 1, 12)


def stamped(image):
    ImageDraw.Draw(image).text((10, 200), "proof", font_size=28)
    return image


EDITS = {
    "smaller": lambda image: image.reduce(2),
    "cropped": lambda image: image.crop((40, 10, 300, 200)),
    "square": lambda image: image.crop((40, 0, 280, 240)),
    "turned": lambda image: image.rotate(270, expand=True),
    "mirrored": ImageOps.mirror,
    "grey": ImageOps.grayscale,
    "darker": lambda image: ImageEnhance.Brightness(image).enhance(0.6),
    "stamped": stamped,
}


def groups(library, folder):
    library.index(folder)
    library.compare()
    return [(each.kind, [Path(p.path).name for p in library.photos(each.ids)]) for each in library.duplicates()]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_alike_and_another_picture_is_not(edit):
    assert correlation.match(pictures.scene(1), EDITS[edit](pictures.scene(1))).likeness >= correlation.SAME
    assert correlation.match(pictures.scene(2), EDITS[edit](pictures.scene(1))).likeness < 0.5


def test_identical_files_and_edits_share_a_group_and_the_original_is_kept(library, folder):
    pictures.written(folder / "a mailed.jpg", pictures.scene(1).reduce(2))
    shutil.copy(pictures.written(folder / "z.jpg", pictures.scene(1), camera="A"), folder / "z copy.jpg")
    shutil.copy(pictures.written(folder / "y.jpg", pictures.scene(2)), folder / "y (1).jpg")
    pictures.written(folder / "other.jpg", pictures.scene(3))
    assert sorted(groups(library, folder)) == [
        ("copy", ["z.jpg", "z copy.jpg", "a mailed.jpg"]),
        ("identical", ["y.jpg", "y (1).jpg"]),
    ]


def test_exposures_from_a_tripod_are_a_burst_and_a_copy_does_not_unite_them(library, folder):
    for number, seconds in enumerate((0, 0, 1)):
        image = ImageEnhance.Brightness(pictures.scene(1)).enhance(1 + number / 100)
        pictures.written(folder / f"IMG_000{number}.jpg", image, taken=NOON + timedelta(seconds=seconds), camera="A")
    pictures.written(folder / "web.jpg", pictures.scene(1).reduce(2))
    found = dict(groups(library, folder))
    assert len(found["copy"]) == 2 and found["copy"][1] == "web.jpg" and len(found["burst"]) == 3


@pytest.mark.parametrize("beside", ["", "jpegs"])
def test_a_raw_and_its_jpeg_are_no_copies(library, folder, beside):
    pictures.raw(folder / "IMG.dng", taken=NOON, preview=pictures.scene(1), size=(320, 240))
    pictures.written(folder / beside / "IMG.jpg", pictures.scene(1), taken=NOON, camera="Test camera")
    assert groups(library, folder) == []


def test_a_new_shoot_is_compared_without_redoing_the_rest(library, folder, monkeypatch):
    for seed in range(4):
        pictures.written(folder / f"{seed}.jpg", pictures.scene(seed))
        pictures.written(folder / f"{seed} small.jpg", pictures.scene(seed).reduce(2))
    assert len(groups(library, folder)) == 4
    sizes, match = [], correlation.match
    monkeypatch.setattr(correlation, "match", lambda a, b: sizes.append({a.size, b.size}) or match(a, b))
    pictures.written(folder / "new" / "late.jpg", pictures.scene(0).resize((200, 150)))
    assert ("copy", ["0.jpg", "late.jpg", "0 small.jpg"]) in groups(library, folder)
    assert sizes and all((200, 150) in pair for pair in sizes)


def test_a_copy_that_is_replaced_by_another_picture_leaves_its_group(library, folder):
    pictures.written(folder / "a.jpg", pictures.scene(1))
    pictures.written(folder / "b.jpg", pictures.scene(1).reduce(2))
    assert groups(library, folder)
    pictures.written(folder / "b.jpg", pictures.scene(2))
    assert groups(library, folder) == []


def test_gathering_is_one_step_and_respects_a_rejection(library, folder):
    best = pictures.written(folder / "a.jpg", pictures.scene(1), ["sea"], rating=2)
    pictures.written(folder / "b.jpg", pictures.scene(1).reduce(2), ["boat", "gull"], rating=4)
    groups(library, folder)
    library.reject([photo_at(library, best).id], ["gull"])
    library.gather([each.ids for each in library.duplicates()])
    assert (set(photo_at(library, best).keywords), photo_at(library, best).facts.rating) == ({"sea", "boat"}, 4)
    library.undo()
    assert (set(photo_at(library, best).keywords), photo_at(library, best).facts.rating) == ({"sea"}, 2)


def test_the_sharpest_leads_a_burst_until_the_owner_picks(library, folder):
    toys.burst(folder, count=4, sharp=2)
    pictures.photo(folder / "elsewhere.jpg", colour="red", taken=NOON + timedelta(seconds=4), camera="A")
    toys.burst(folder, count=1, sharp=0, start=NOON + timedelta(minutes=5), name="later")
    ((kind, names),) = groups(library, folder)
    assert (kind, names[0], len(names)) == ("burst", "burst2.jpg", 4)
    library.set_fields([photo_at(library, folder / "burst0.jpg").id], {"flag": "pick"})
    assert groups(library, folder)[0][1][0] == "burst0.jpg"


def test_a_burst_counts_once_as_evidence(library, folder):
    toys.burst(toys.shoots(folder, untagged=0), count=6)
    for number in range(6):
        pictures.sidecar(folder / f"burst{number}.jpg.xmp", ["gull", "pier"] if number < 4 else ["seal", "rock"])
    library.index(folder)
    frames = [photo_at(library, folder / f"burst{number}.jpg").id for number in range(6)]
    statistics = toys.statistics(library)
    assert statistics.labelled[statistics.snapshot.photos.rows(frames)].sum() == 2


def test_nothing_to_compare_and_no_model(folder):
    with Library() as library:
        assert groups(library, folder) == []
        assert not len(library.stacked(library.search()).ids)
        pictures.written(folder / "a.jpg", pictures.scene(1))
        pictures.written(folder / "b.jpg", pictures.scene(1).reduce(2))
        assert groups(library, folder) == [("copy", ["a.jpg", "b.jpg"])]
