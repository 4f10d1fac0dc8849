import json
from datetime import datetime, timedelta

from PIL import Image

from tagbrowser.library import Library
from tagbrowser.records import Keyword, Nesting
from tests import pictures, toys


def indexed(folder, keywords, days_apart=1):
    for number, words in enumerate(keywords):
        taken = datetime(2020, 1, 1, 12) + timedelta(days=number * days_apart, seconds=10 * number)
        pictures.photo(folder / f"{number}.jpg", words, taken=taken)
    library = Library()
    library.index(folder)
    return library


def parents(library):
    return {each.keyword: each.parent for each in library.propose_hierarchy()}


def test_the_vocabulary_and_namesakes_give_parents_in_one_undo_step(folder):
    words = [["dog"], ["cat"], ["gull", "bird"], ["tulip"], ["america"], ["locations|america|Boston"], ["f/2.8"]]
    with indexed(folder, words) as library:
        before = toys.keywords_by_name(library)
        assert parents(library) == {
            "dog": "animal",
            "cat": "animal",
            "bird": "animal",
            "gull": "bird",
            "america": "locations",
        }
        library.nest(library.propose_hierarchy())
        assert toys.keywords_by_name(library)["2.jpg"] == {"animal|bird", "animal|bird|gull"}
        assert parents(library) == {}
        library.undo()
        assert toys.keywords_by_name(library) == before
        library.nest([Nesting("gull", "bird", "")])
        assert toys.keywords_by_name(library)["2.jpg"] == {"bird", "bird|gull"}


TRIPS = [["Tobermory", "Mull"]] * 4 + [["Mull"]] * 2 + [[f"Other {letter}"] for letter in "abcdefghijklmnopqrst"]


def test_words_that_go_together_on_many_days(folder):
    with indexed(folder, TRIPS) as library:
        assert parents(library) == {"Tobermory": "Mull"}
        library.describe_keyword(Keyword("Mull", is_private=True))
        assert parents(library) == {}


def test_one_shoot_shows_nothing(folder):
    with indexed(folder, TRIPS, days_apart=0) as library:
        assert parents(library) == {}


def test_a_merged_word_stays_as_a_synonym_and_a_private_one_stays_private(folder):
    with indexed(folder, [["ocean"], ["Sea"], ["sea"], ["Family|Anna"]]) as library:
        library.set_private("Family")
        library.move_keywords({"ocean": "sea", "Sea": "sea", "Family|Anna": "People|Anna"})
        entries = {entry.path: (entry, count) for entry, count in library.keywords().items()}
        assert (
            entries["sea"] == (Keyword("sea", ("ocean",), merged=("ocean",)), 3)
            and entries["People|Anna"][0].is_private
        )
        assert len(library.search("keyword:ocean").ids) == 3


def test_the_model_knows_that_hund_is_dog_but_not_if_its_photos_show_none(
    model_folder, shared_data, folder, monkeypatch
):
    monkeypatch.setenv("TAGBROWSER_MODEL", str(model_folder))
    truth = map(json.loads, (shared_data / "mirflickr" / "truth.jsonl").read_text().splitlines())
    rows = [row for row in truth if {"dog", "car"} & set(row["concepts_strict"])]
    dogs, cars = ([row["file"] for row in rows if word in row["concepts_strict"]][:6] for word in ("dog", "car"))
    for number, name in enumerate(dogs + cars):
        words = ["Hund"] if number < 3 else ["Katze"] if number >= len(dogs) else None
        pictures.written(folder / f"{number:02}.jpg", Image.open(shared_data / "mirflickr" / "photos" / name), words)
    with Library() as library:
        library.index(folder)
        offered = {each.keyword for found in library.suggest(library.ids()[3:6]).values() for each in found}
        assert "Hund" in offered and not [word for word in offered if word.endswith("dog")]
        lexicon = toys.statistics(library).lexicon
        assert lexicon.starter[lexicon.paths.index("Katze")] < 0


def test_places_nest_by_the_gazetteer_and_by_their_company(folder):
    words = [["edinburgh", "scotland"], ["perth", "scotland"], ["kathmandu"], ["coast"]]
    with indexed(folder, words) as library:
        found = {each.keyword: (each.parent, each.is_sure) for each in library.propose_hierarchy()}
    assert found == {
        "edinburgh": ("scotland", True),
        "perth": ("scotland", True),  # and not the larger one in Australia
        "scotland": ("United Kingdom", False),
        "kathmandu": ("Nepal", False),
    }


def test_synonyms_and_initials_merge_and_stay_as_exported_synonyms(folder):
    words = [["gull", "bird"], ["gull", "dof"], ["seagull", "depth of field"]]
    with indexed(folder, words) as library:
        merges = library.keywording.propose_merges()
        assert {(each.keyword, each.parent) for each in merges} == {("seagull", "gull"), ("dof", "depth of field")}
        library.nest([*library.propose_hierarchy(), *merges, Nesting("depth of field", "dof", "")])
        assert toys.keywords_by_name(library)["2.jpg"] == toys.keywords_by_name(library)["1.jpg"]
        synonyms = {entry.path: entry.public_synonyms for entry in library.keywords()}
        assert synonyms == {"bird": (), "bird|gull": ("seagull",), "depth of field": ("dof",)}
