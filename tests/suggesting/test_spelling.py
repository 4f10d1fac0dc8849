import pytest

from tagbrowser.suggesting.words.spelling import is_technical, word_key


@pytest.mark.parametrize(
    "spellings",
    [
        "white horse/WhiteHorse/white-horses/white_horse",
        "Zürich/zurich/Zu\u0308rich",
        "city/cities/Cities",
        "child/Children",
        "church/churches",
        "cookie/cookies",
        "Straße/STRASSE",
    ],
)
def test_spellings_of_one_word(spellings):
    assert len(set(map(word_key, spellings.split("/")))) == 1


@pytest.mark.parametrize(
    "words",
    ["glass/glasses", "Andrea/Andreas", "new/news", "1-2/12", "C/C++", "かき/かぎ", "мои/мой", "-/--", "wood/woods"],
)
def test_different_words(words):
    assert len(set(map(word_key, words.split("/")))) == 2


@pytest.mark.parametrize(
    "keyword",
    [
        *("Nikon", "Gear|Canon EOS 5D Mark III", "canoneos400d", "d300s", "50mm", "18-55 mm", "f/2.8", "ISO 400"),
        *("geo:lat=51.5", "IMG_0042", "iPhone 15 Pro", "Fujifilm X-T4", "Sony A7 III"),
    ],
)
def test_technical_keywords(keyword):
    assert is_technical(keyword)


@pytest.mark.parametrize(
    "keyword",
    ["Mount Olympus", "Olympus Mons", "Sonya", "Canongate", "Fuji", "galaxy", "2019", "F1", "3D", "camera", "Route 66"],
)
def test_keywords_that_only_look_technical(keyword):
    assert not is_technical(keyword)
