import numpy as np
import pytest

from tagbrowser.errors import InputError
from tagbrowser.ranking.tag_filter import INSTALLED_WORDNET, TagFilter, filter_tags, is_noun, read_nouns


@pytest.fixture
def nouns(tmp_path):
    (tmp_path / "dict").mkdir()
    index = ["  1 licence", "100 n 1", "cloud n 2", "goose n 3", "sunset n 3", "tree n 3"]
    (tmp_path / "dict" / "index.noun").write_text("\n".join(index))
    (tmp_path / "dict" / "noun.exc").write_text("geese goose\n")
    return read_nouns(tmp_path)


def test_only_frequent_nouns_stay_and_spellings_merge(nouns):
    uses = {
        "Sun set": [1, 1, 0],
        "sunset": [1, 0, 0],
        "Nature|Clouds": [1, 1, 1],
        "geese": [0, 1, 1],
        "tree": [1, 0, 0],
        "100": [1, 1, 1],
        "licence": [1, 1, 1],
    }
    filtered = filter_tags(np.array(list(uses.values())).T, list(uses), nouns, TagFilter(min_uses=2))
    assert list(filtered.column) == [0, 0, 2, 3, -1, -1, -1]
    assert list(filtered.tags.sum(axis=0)) == [2, 0, 3, 2, 0, 0, 0]


def test_the_threshold_is_scaled_to_the_library():
    assert [TagFilter.scaled(photos).min_uses for photos in (200, 2000, 10_000, 200_000)] == [2, 4, 20, 20]


def test_a_missing_wordnet_says_how_to_get_it(tmp_path):
    with pytest.raises(InputError, match="Install wordnet-base"):
        read_nouns(tmp_path)


@pytest.mark.skipif(not INSTALLED_WORDNET.is_dir(), reason="wordnet-base is not installed")
def test_the_installed_wordnet():
    nouns = read_nouns()
    assert all(is_noun(word, nouns) for word in ("sky", "skies", "children", "tokyo"))
    assert not any(is_noun(word, nouns) for word in ("d200", "geotagged", "beautiful", "1000"))
