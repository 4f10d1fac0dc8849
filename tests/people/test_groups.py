"""Groups of faces, and erasing them."""

import numpy as np
import pytest

from tagbrowser.clustering import linkage
from tagbrowser.errors import ModelError
from tagbrowser.progress import UNWATCHED
from tests.toy_faces import album


def sizes(library):
    return [(len(group.faces), group.name or group.is_ignored) for group in library.face_groups()]


def test_the_owners_groups_outlast_a_new_shoot_and_undo(people, folder):
    album(people, folder, *[("red blue",)] * 3, ("red lime",))
    assert sizes(people) == [(4, False), (3, False), (1, False)]
    red, blue, lime = people.face_groups()
    people.group_faces([*blue.faces, *lime.faces])
    people.group_faces(red.faces[:1])
    before = people.faces(people.ids())
    (new,) = album(people, folder, ("blue cyan",))
    assert [face for face in people.faces(people.ids()) if face.photo != new] == before
    assert sizes(people) == [(5, False), (3, False), (1, False), (1, False)]
    people.undo()
    people.ignore_faces(red.faces)
    assert sizes(people) == [(5, False), (1, False), (4, True)]


def test_naming_a_group_is_one_step_and_the_struck_face_is_not_offered_it(people, folder):
    album(people, folder, *[("red",)] * 4)
    wrong, *right = people.face_groups()[0].faces
    assert people.name_faces(right, "Anna", [wrong]).photos == 4
    assert [(group.name, group.guess, len(group.faces)) for group in people.face_groups()] == [
        (None, None, 1),
        ("Anna", None, 3),
    ]
    people.undo()
    assert sizes(people) == [(4, False)] and not people.keywords()


def test_a_library_catches_up_without_analysing_again(library, folder, encoder, request):
    album(library, folder, ("red",), ("red",))
    with pytest.raises(ModelError, match="model install faces"):
        library.face_groups()
    request.getfixturevalue("people")
    assert (library.indexing.count_unanalysed(), library.analyse(), len(encoder.pictures)) == (2, 2, 2)
    assert sizes(library) == [(2, False)]


def test_no_face_reaches_a_file_and_turning_it_off_erases_every_copy(people, folder):
    album(people, folder, ("red", "Anna"), ("red blue",))
    faces = people.faces(people.ids())
    vectors = people.model.new_engine().people().faces.vectors.astype("<f2")
    traces = [*(vector.tobytes() for vector in vectors), *(people.portrait(face.id) for face in faces)]
    people.name_faces(faces[1:2], "Anna")
    people.save()
    people.export_features(folder / "features.npz")
    people.catalog.back_up()

    def holding(top):
        return [path for path in top.rglob("*") if path.is_file() and any(t in path.read_bytes() for t in traces)]

    home = people.locations.catalog.parent
    assert not holding(folder) and any("backups" in str(path) for path in holding(home))
    people.uninstall_faces()
    assert not holding(home)
    assert [list(photo.keywords) for photo in people.photos(people.ids())] == [["Anna"], ["Anna"]]


def test_linkage_in_cells_finds_what_exact_linkage_does(monkeypatch):
    random = np.random.default_rng(0)
    person = random.integers(60, size=900)
    vectors = random.standard_normal((60, 128))[person] + 0.7 * random.standard_normal((900, 128))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    monkeypatch.setattr(linkage, "_CELL", 100)
    labels = linkage.linked(vectors, np.arange(900), 0.43, UNWATCHED)
    assert len(set(labels)) == len(set(zip(labels, person, strict=True))) == 60
