"""Saved searches, collections and the marks of the keyword list outlast what happens around them."""

from datetime import datetime

import pytest

from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.searching import rewriting
from tests import pictures
from tests.toys import photo_at

IN_USE = ["Places|Mul|Tobermory", "polar bear", "Anna", "People|Paris", "Places|Paris"]


@pytest.mark.parametrize(
    ("query", "moves", "expected"),
    [
        ("tag:mul -flag:reject", {"Places|Mul": "Places|Mull"}, 'keyword:"Places|Mull" -flag:reject'),
        ('keyword:"Mul > Tobermory"', {"Places|Mul": "Mull"}, 'keyword:"Mull|Tobermory"'),
        ("keyword:polar bear 2019", {"polar bear": "Eisbär"}, "keyword:Eisbär 2019"),
        ("a polar bear, Anna", {"polar bear": "ice bear", "Anna": "Anne"}, 'a "ice bear", Anne'),
        ("-person:Paris", {"People|Paris": "People|Pat"}, '-(person:Paris OR person:"People|Pat")'),
        ("keyword:Anna Anna", {"Anna": "People|Anna"}, "keyword:Anna Anna"),
        ("keyword:Places caption:Mul", {"Places|Mul": "Mull"}, "keyword:Places caption:Mul"),
    ],
)
def test_a_query_follows_its_keywords(query, moves, expected):
    assert rewriting.after_keyword_moves(query, moves, IN_USE) == expected


def found(library, name):
    return len(library.search(f"collection:{name}").ids)


def test_a_saved_search_follows_a_rename_and_its_undo(library, shoots):
    library.save_search("Woods", "keyword:forest")
    library.add_to_collection("Best", library.ids()[:2]), library.save_search("Of", "collection:best")
    library.rename_keyword("forest", "wood"), library.rename_collection("Best", "Finest")
    assert (found(library, "Woods"), found(library, "Of")) == (4, 2)
    library.undo(), library.undo()
    assert (found(library, "Woods"), found(library, "Of")) == (4, 2)


def test_a_saved_search_follows_its_folder(library, shoots, tmp_path):
    library.save_search("Path", f'folder:"{shoots / "red"}"'), library.save_search("Name", "folder:green")
    library.relocate(shoots, moved := shoots.rename(tmp_path / "elsewhere"))
    assert (found(library, "Path"), found(library, "Name")) == (6, 6)
    (moved / "red").rename(moved / "dusk"), (moved / "green").rename(moved / "trees")
    library.scan(moved)
    assert (found(library, "Path"), found(library, "Name")) == (6, 6)


def test_a_folder_with_collected_photos_is_not_forgotten_unasked(library, shoots):
    library.add_to_collection("Best", library.ids(Scope(str(shoots / "red"))))
    assert library.forget(shoots / "blue") == 6
    with pytest.raises(InputError, match="“Best”"):
        library.forget(shoots)
    assert library.forget(shoots, discard_unsaved=True) == 12


def test_taking_back_private_puts_the_keyword_back(library, folder):
    path = pictures.photo(folder / "a.jpg", ["People|Anna", "sea"])
    library.scan(folder)
    library.set_private("Anna"), library.undo()
    assert not photo_at(library, path).unsaved
    library.redo(), library.save()
    assert b">Anna<" not in (folder / "a.jpg.xmp").read_bytes()
    library.undo()
    assert "no longer private" in photo_at(library, path).outdated
    library.save()
    assert b">Anna<" in (folder / "a.jpg.xmp").read_bytes() and not photo_at(library, path).unsaved


def test_a_private_name_that_arrives_later_is_kept_out_too(library, folder):
    pictures.photo(folder / "a.jpg", ["Anna"])
    library.scan(folder)
    library.set_private("Anna"), library.save()
    path = pictures.photo(
        folder / "b.jpg", packet=pictures.xmp(body=pictures.bag("Iptc4xmpExt:PersonInImage", ["Anna", "Bo"]))
    )
    library.scan(folder)
    assert photo_at(library, path).unsaved
    library.save()
    assert b"Anna" not in (saved := (folder / "b.jpg.xmp").read_bytes()) and b">Bo<" in saved
    assert not photo_at(library, path).unsaved


def test_a_merged_slip_finds_its_photos_and_goes_to_nobody(library, folder, tmp_path):
    pictures.photo(folder / "a.jpg", ["heron"]), pictures.photo(folder / "b.jpg", ["herron"])
    library.scan(folder)
    library.rename_keyword("herron", "heron")
    assert len(library.search("keyword:herron").ids) == 2
    library.deliver(library.ids(), tmp_path / "out"), library.export_keywords(tmp_path / "out" / "list.txt")
    assert [b"herron" in path.read_bytes() for path in (tmp_path / "out").iterdir()] == [False] * 3


def test_a_cleared_position_is_not_estimated_back(library, folder, tmp_path):
    for minute in range(3):
        pictures.photo(folder / f"{minute}.jpg", taken=datetime(2020, 5, 1, 12, minute), gps=(56.41, -5.47))
    pictures.photo(folder / "3.jpg", taken=datetime(2020, 5, 1, 12, 3))
    library.scan(folder)
    ids = library.ids()
    library.set_fields(ids[3:], {"position": "1,2"}), library.undo()
    library.set_fields(ids[1:2], {"position": ""}), library.save()
    with Library(tmp_path / "other.sqlite") as other:
        other.scan(folder)
        assert list(library.acceptable(ids)) == ids[3:] and list(other.acceptable(other.ids())) == other.ids()[3:]


def test_a_text_is_one_keyword(library, shoots):
    ids = library.ids()[:1]
    assert library.add(ids, "tiger").label == "Add “tiger”" and library.remove(ids, "tiger").label == "Remove “tiger”"


def test_gathering_saves_what_only_a_duplicate_has(library, folder):
    pictures.photo(folder / "a.jpg", seed=0, title="Own", gps=(1, 2))
    pictures.photo(folder / "b.jpg", seed=0, title="Other", caption="Gran", gps=(1, 2))
    library.scan(folder)
    kept, other = library.ids()
    library.set_fields([kept], {"position": ""}), library.add_to_collection("Best", [other])
    library.gather([[kept, other]])
    (photo,) = library.photos([kept])
    assert (photo.facts.title, photo.facts.caption, photo.facts.latitude, photo.collections) == (
        "Own",
        "Gran",
        None,
        ("Best",),
    )
