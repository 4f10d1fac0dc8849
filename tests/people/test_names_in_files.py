"""Every place where a file keeps a name follows an edit."""

import json
import subprocess

import pytest

from tagbrowser.core import names
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import toy_faces
from tests.people import marked
from tests.toy_faces import box

TWO = ("Anna", box(0)), ("Ben", box(1))


def opened(library, folder, body, keywords=("People|Anna", "People|Ben")):
    path = toy_faces.photo(folder / "a.jpg", "red lime blue", packet=marked.packet(body, list(keywords)))
    library.index(folder)
    return path


def by_field(library):
    values = library.photos(library.ids())[0].facts.fields
    return [sorted(names.listed({field: values.get(field, "")})) for field in names.FIELDS]


def faces(library):
    return library.faces(library.ids())


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (lambda library: library.rename_keyword("People|Anna", "People|Cleo"), ["Ben", "Cleo"]),
        (lambda library: library.rename_keyword("People|Anna", "People|Ben"), ["Ben"]),
        (lambda library: library.remove(library.ids(), ["Anna"]), ["Ben"]),
        (lambda library: library.delete_keywords(["People|Anna"]), ["Ben"]),
        (lambda library: library.set_private("People|Anna"), ["Ben"]),
        (lambda library: library.name_faces([], "Anna", faces(library)[:1]), ["Ben"]),
        (lambda library: library.name_faces(faces(library)[:1], "Cleo"), ["Ben", "Cleo"]),
        (lambda library: library.name_faces(faces(library)[2:], "Cleo"), ["Anna", "Ben", "Cleo"]),
    ],
)
def test_all_forms_follow_an_edit_and_its_undo(people, folder, edit, left):
    opened(people, folder, marked.everywhere(*TWO))
    before = people.photos(people.ids())[0].facts.fields
    edit(people)
    assert by_field(people) == [left] * 4
    people.undo()
    assert people.photos(people.ids())[0].facts.fields == before


@pytest.mark.parametrize("embed", [False, True])
def test_a_removed_name_is_in_no_byte_and_its_area_stays(people, folder, exiftool, embed):
    path = opened(people, folder, marked.everywhere(("ANNA", box(0)), ("Ben", box(1))))
    people.remove(people.ids(), ["Anna"])
    people.save(options=SaveOptions(embed=embed))
    path = path if embed else folder / "a.jpg.xmp"
    (tags,) = json.loads(subprocess.check_output([exiftool, "-j", "-struct", "-XMP:all", path]))
    assert b"anna" not in path.read_bytes().lower() and tags["PersonInImage"] == ["Ben"]
    # In this order, since digiKam reads no further than the first without a name.
    assert [region.get("Name") for region in tags["RegionInfo"]["RegionList"]] == ["Ben", None]
    assert [region.get("PersonDisplayName") for region in tags["RegionInfoMP"]["Regions"]] == ["Ben", None]
    assert not people.count(Scope(view="unsaved"))


def test_a_name_moves_to_another_face_in_all_forms(people, folder):
    opened(people, folder, marked.everywhere(*TWO))
    people.name_faces(faces(people)[2:], "Anna")
    assert marked.confirmed(people) == {"People|Ben": 1, "People|Anna": 2}
    assert by_field(people) == [["Anna", "Ben"]] * 4


def test_rejecting_a_name_that_only_a_region_gave_takes_it_out(people, folder):
    opened(people, folder, marked.everywhere(*TWO), ["Ben"])
    people.reject(people.ids(), ["Anna"])
    assert by_field(people) == [["Ben"]] * 4


def test_a_namesake_leaves_the_face_alone(people, folder):
    opened(people, folder, marked.everywhere(*TWO), ["People|Anna", "Boats|Anna"])
    people.rename_keyword("Boats|Anna", "Boats|Annie")
    people.undo()
    people.remove(people.ids(), ["Boats|Anna"])
    assert by_field(people) == [["Anna", "Ben"]] * 4


def test_names_follow_while_finding_people_is_off(library, folder):
    opened(library, folder, marked.windows(("Anna", None)) + marked.shown("Anna"))
    library.delete_keywords(["People"])
    assert names.listed(library.photos(library.ids())[0].facts.fields) == []


@pytest.mark.parametrize(("keywords", "name"), [([], "Bea"), (["Anna", "Bea"], "Bea"), (["Anna"], "Anna")])
def test_where_forms_disagree_the_keyword_decides_and_then_windows(people, folder, keywords, name):
    opened(people, folder, marked.mwg(("Anna", box(0))) + marked.windows(("Bea", box(0))), keywords)
    assert marked.confirmed(people) == {name: 0}
    people.name_faces(faces(people)[:1], name)
    assert by_field(people)[:2] == [[name], [name]]


@pytest.mark.parametrize(("assigned", "found"), [("manual", {"Anna": 0}), ("auto", {}), ("denied", {})])
def test_only_what_acdsees_user_said_is_a_fact(people, folder, assigned, found):
    opened(people, folder, marked.acdsee(("Anna", box(0)), assigned=assigned), [])
    assert marked.confirmed(people) == found


def test_naming_a_group_takes_no_name_from_a_face_outside_it(people, folder):
    together, alone = toy_faces.album(people, folder, ("red blue",), ("blue",))
    red, *blue = people.faces([together, alone])
    people.name_faces([red], "Anna")
    people.name_faces(blue, "Anna")
    assert [face.is_confirmed for face in people.faces([together, alone])] == [True, False, True]


@pytest.mark.parametrize(("edited", "stale"), [(marked.mwg, marked.windows), (marked.windows, marked.mwg)])
@pytest.mark.parametrize("left", [[("Cleo", box(0)), TWO[1]], [TWO[1]], [("Ben", box(0)), ("Anna", box(1))]])
def test_another_programs_edit_of_one_form_reaches_the_other(people, folder, edited, stale, left):
    toy_faces.photo(folder / "a.jpg", "red lime")
    for body in (edited(*TWO), edited(*left)):
        (folder / "a.jpg.xmp").write_bytes(marked.packet(body + stale(*TWO), ["Anna", "Ben"]))
        people.index(folder)
    assert marked.confirmed(people) == {name: [box(0), box(1)].index(at) for name, at in left}
    assert people.save().photos == 1 and not people.count(Scope(view="unsaved"))
    assert by_field(people)[:2] == [sorted(name for name, _ in left)] * 2
