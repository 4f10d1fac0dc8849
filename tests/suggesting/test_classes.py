"""The audit of a set with one label a photo."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from tagbrowser.suggesting.classes import DOUBTED_BELOW, label_chances
from tests import pictures, toys

CLASSES = {"red": "fire", "green": "leaf", "blue": "water"}


def one_each(folder, in_files=True, by_day=False):
    """Ten photos of each class. The first red one is labelled as water."""
    lines = ["file,label"]
    for number in range(30):
        colour = list(CLASSES)[number % 3]
        label = "water" if number == 0 else CLASSES[colour]
        taken = datetime(2020, 1, 1, 12) + timedelta(list(CLASSES.values()).index(label)) if by_day else None
        own = [label] if in_files else ["Mine", f"roll {number % 2}", *[CLASSES[colour]] * (number < 9)]
        pictures.photo(folder / f"{number}.jpg", own, colour=colour, taken=taken)
        lines.append(f"{number}.jpg,{label}")
    (folder.parent / "labels.csv").write_text("\n".join(lines))


@pytest.mark.parametrize("in_files", [True, False])
def test_a_wrong_label_comes_first_with_the_right_one(library, folder, in_files):
    one_each(folder, in_files)
    library.index(folder)
    if not in_files:
        library.labels.import_from(folder, folder.parent / "labels.csv")
    first, *others = library.audit()
    assert (first.photo, first.keyword, first.replacement) == (
        toys.photo_at(library, folder / "0.jpg").id,
        "water",
        "fire",
    )
    assert not [each for each in others if each.keyword in CLASSES.values()]
    assert library.audit(library.scope(first.photo))[0] == first
    library.fix([first])
    (photo,) = library.photos([first.photo])
    assert "fire" in photo.keywords and photo.rejected == ("water",)


def test_the_name_of_a_days_shoot_is_no_class(library, folder):
    one_each(folder, by_day=True)
    library.index(folder)
    assert not [each for each in library.audit() if each.replacement]


def test_classes_that_the_pictures_do_not_tell_apart_raise_no_doubts():
    random = np.random.default_rng(0)
    vectors, labels = random.normal(size=(300, 32)).astype(np.float32), random.integers(0, 5, 300)
    assert np.mean(label_chances(vectors, np.arange(300), labels)[0] < DOUBTED_BELOW) < 0.02
