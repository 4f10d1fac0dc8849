import math

import pytest

from tests import pictures


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_parent_of_several_keywords_on_most_photos_leaves_the_scores_sound(library, folder):
    for number in range(8):
        people = [f"People|{name}" for name in ("Anna", "Bert", "Carl")] if number else ["dog", "sofa", "home"]
        pictures.photo(folder / f"{number}.jpg", [*people, f"word {number % 3}"], camera="A")
    pictures.photo(folder / "new.jpg", camera="A")
    library.index(folder)
    scores = [each.score for some in library.suggest(library.ids()).values() for each in some]
    assert scores and all(map(math.isfinite, scores))
