"""Names in files: read from other programs, and written for them."""

import json
import subprocess

import pytest

from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import toy_faces
from tests.toy_faces import album, box

OTHERS = (
    "-RegionInfo={AppliedToDimensions={W=200,H=100,Unit=pixel},RegionList=["
    "{Area={X=0.75,Y=0.3,W=0.25,H=0.5,Unit=normalized},Name=Granny,Type=Face,Rotation=0.1},"
    "{Area={X=0.15,Y=0.3,W=0.2,H=0.4,Unit=normalized},Name=Rex,Type=Pet}]}"
)


@pytest.fixture
def regions(exiftool):
    def read(path):
        (tags,) = json.loads(subprocess.check_output([exiftool, "-j", "-n", "-struct", "-RegionInfo", path]))
        return tags.get("RegionInfo", {"RegionList": []})

    return read


def named(library, photo):
    return [(face.name, face.is_confirmed) for face in library.faces([photo])]


@pytest.mark.parametrize(
    ("orientation", "centre"),
    list(
        enumerate(
            [(0.15, 0.3), (0.85, 0.3), (0.85, 0.7), (0.15, 0.7), (0.3, 0.15), (0.3, 0.85), (0.7, 0.85), (0.7, 0.15)], 1
        )
    ),
)
def test_a_region_is_of_the_pixels_as_stored(people, folder, tmp_path, encoder, regions, orientation, centre):
    path = toy_faces.photo(folder / "a.jpg", "red", orientation=orientation)
    people.index(folder)
    people.name_faces(people.faces(people.ids()), "People|Anna <&>")
    people.save()
    written = regions(f"{path}.xmp")
    (region,) = written["RegionList"]
    assert (region["Name"], region["Type"]) == ("Anna <&>", "Face")
    assert (region["Area"]["X"], region["Area"]["Y"]) == pytest.approx(centre, abs=0.02)
    assert written["AppliedToDimensions"]["W"] == (100 if orientation > 4 else 200)
    assert people.count(Scope(view="unsaved")) == 0
    with Library(tmp_path / "new.sqlite", encoder=encoder) as new:
        new.index(folder)
        assert named(new, new.ids()[0]) == [("People|Anna <&>", True)]


@pytest.mark.parametrize("embed", [False, True])
def test_other_programs_regions_teach_and_stay(people, folder, exiftool, regions, embed):
    path = toy_faces.photo(folder / "a.jpg", "red lime blue")
    windows = "-RegionInfoMP={Regions=[{PersonDisplayName=Carl,Rectangle=0.35|, 0.1|, 0.2|, 0.4}]}"
    subprocess.run([exiftool, "-q", "-overwrite_original", OTHERS, windows, path], check=True)
    before, (other,) = regions(path)["RegionList"], album(people, folder, ("blue lime",))
    (photo,) = set(people.ids()) - {other}
    assert named(people, photo) == [(None, False), ("Carl", True), ("Granny", True)]
    assert [face.guess for face in people.faces([other])] == ["Granny", "Carl"]
    assert people.search("person:granny").by_estimate.tolist().count(False) == 1
    people.name_faces(people.faces([photo])[:1], "Anna")
    people.save(options=SaveOptions(embed=embed))
    *kept, ours = regions(path if embed else f"{path}.xmp")["RegionList"]
    assert (kept, ours["Name"]) == (before, "Anna")


def test_a_region_follows_its_keyword_through_edits_and_undo(people, folder):
    *_, photo = album(people, folder, ("red", "People|Anna"), ("red", "People|Anna"), ("blue red",))

    def region():
        return "".join(face.name for face in people.faces([photo]) if face.is_confirmed)

    people.decide({"People|Anna": [photo]})
    assert named(people, photo) == [(None, False), ("People|Anna", True)]
    people.rename_keyword("People|Anna", "People|Anne")
    assert region() == "People|Anne"
    for edit in (
        lambda: people.remove([photo], ["Anne"]),
        lambda: people.delete_keywords(["People"]),
        lambda: people.set_private("People"),
        lambda: people.name_faces([], "Anne", people.faces([photo])[1:]),
    ):
        edit()
        assert "Anne" not in str(people.photos([photo])[0].facts.fields)
        people.undo()
        assert region() == "People|Anne"
    people.undo()
    people.undo()
    assert not people.photos([photo])[0].unsaved


def test_a_private_name_gets_no_region(people, folder):
    _, photo = album(people, folder, ("red", "Anna"), ("red",))
    people.set_private("Anna")
    people.name_faces(people.faces([photo]), "Anna")
    people.save()
    assert b"mwg-rs" not in (folder / "001.jpg.xmp").read_bytes()


def test_names_survive_a_move_and_the_loss_of_every_face(people, folder):
    (photo,) = album(people, folder, ("blue red",))
    red = people.faces([photo])[1]
    people.name_faces([red, type(red)(None, photo, box(2))], "Anna")
    people.name_faces([red], "Ben")
    (folder / "sub").mkdir()
    (folder / "000.jpg").rename(folder / "sub" / "moved.jpg")
    people.uninstall_faces()
    people.install_faces()
    people.index(folder)
    assert named(people, photo) == [(None, False), ("Ben", True), ("Anna", True)]


@pytest.mark.parametrize("embed", [False, True])
def test_the_last_region_goes_cleanly(people, folder, tmp_path, encoder, exiftool, embed):
    (photo,) = album(people, folder, ("red",))
    for edit in (lambda: people.name_faces(people.faces([photo]), "Anna"), lambda: people.remove([photo], ["Anna"])):
        edit()
        assert people.save(options=SaveOptions(embed=embed)).photos == 1
    path = folder / ("000.jpg" if embed else "000.jpg.xmp")
    assert b"Anna" not in path.read_bytes() and not people.photos([photo])[0].unsaved
    assert b"Improper" not in subprocess.check_output([exiftool, "-validate", "-warning", "-a", "-RegionInfo", path])
