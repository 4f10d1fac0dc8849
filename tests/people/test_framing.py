"""No name on the wrong face, whatever was done to the picture under its regions."""

import json
import subprocess
from datetime import datetime

import pillow_heif
import pytest
from PIL import Image

from tagbrowser.core.regions import Box
from tagbrowser.library import Library
from tagbrowser.records import Face
from tests import pictures, toy_faces
from tests.people import marked
from tests.toy_faces import box

ANNA = {"Anna": 0}


def both(area, size):
    return marked.mwg(("Anna", area), size=size) + marked.windows(("Anna", area))


@pytest.fixture
def afresh(people, folder, tmp_path, encoder):
    """What a new catalogue makes of the saved files."""

    def read():
        people.save()
        with Library(tmp_path / "new.sqlite", encoder=encoder) as new:
            new.index(folder)
            return marked.confirmed(new)

    return read


@pytest.mark.parametrize(
    ("orientation", "area", "size", "found"),
    [
        (1, box(0), (800, 400), ANNA),  # resized
        (1, box(0), None, ANNA),
        (1, box(0), (202, 101), ANNA),  # a RAW's edge
        (1, box(0), (300, 100), {}),  # cropped
        (1, Box(0.1, 0.2, 0.1, 0.2), (400, 200), {}),  # cropped to the same shape, so the face is too large
        (1, Box(0.2, 0.6, 0.1, 0.2), (400, 200), {}),
        (6, box(0), (200, 100), ANNA),  # given for the upright picture
        (6, box(0), None, ANNA),
        (3, box(0), (200, 100), ANNA),
        (6, box(0).turned_back(6), (200, 100), ANNA),  # turned by digiKam, which leaves the size
        (1, box(0), (100, 200), ANNA),
        (1, box(0).turned_back(6), (100, 200), ANNA),  # the pixels were turned, and nothing else
        (1, box(0).turned_back(8), (100, 200), ANNA),
        (1, Box(0.4, 0.4, 0.1, 0.1), (100, 200), {}),
    ],
)
def test_the_stated_size_and_the_faces_decide(people, folder, afresh, orientation, area, size, found):
    toy_faces.photo(folder / "a.jpg", "red lime blue", packet=marked.packet(both(area, size)), orientation=orientation)
    people.index(folder)
    assert marked.confirmed(people) == found
    people.name_faces([face for face in people.faces(people.ids()) if face.id][2:], "Cleo")
    assert marked.confirmed(people) == afresh() == found | {"Cleo": 2}
    assert (folder / "a.jpg.xmp").read_text().count(">Anna<") == 2


def test_a_turn_that_fits_two_faces_names_neither(people, folder):
    image, left = Image.new("RGB", (200, 100), "grey"), Box(0.1, 0.3, 0.2, 0.4)
    image.paste("red", (20, 30, 60, 70))
    image.paste("blue", (140, 30, 180, 70))
    packet = marked.packet(both(left.turned_back(6), (100, 200)))
    (folder / "a.jpg").write_bytes(pictures.encode(image, packet=packet))
    people.index(folder)
    assert marked.confirmed(people) == {}


@pytest.mark.parametrize(("area", "found"), [(box(0), ANNA), (Box(0.1, 0.2, 0.1, 0.2), {})])
def test_a_windows_region_alone_must_fit_its_face(people, folder, area, found):
    toy_faces.photo(folder / "a.jpg", "red lime", packet=marked.packet(marked.windows(("Anna", area))))
    people.index(folder)
    assert marked.confirmed(people) == found


def test_a_stale_name_that_is_given_again_has_one_region(people, folder, afresh):
    toy_faces.photo(folder / "a.jpg", "red lime", packet=marked.packet(both(box(0), (300, 100))))
    people.index(folder)
    people.name_faces(people.faces(people.ids())[1:], "Anna")
    assert afresh() == {"Anna": 1}
    assert people.photos(people.ids())[0].facts.fields["regions"].count("Anna") == 1


def test_a_drawn_box_stays_where_it_was_drawn(people, folder, afresh):
    toy_faces.photo(folder / "a.jpg", "red", orientation=3)
    people.index(folder)
    people.name_faces([Face(None, people.ids()[0], box(0).turned(3))], "Anna")
    assert afresh() == {"Anna": 2}


@pytest.mark.parametrize("orientation", [3, 6, 8, 5])
def test_a_heics_regions_are_of_its_stored_pixels(people, folder, tmp_path, exiftool, orientation):
    stored = Image.open(toy_faces.photo(tmp_path / "a.jpg", "red lime blue", orientation=orientation))
    heic = pillow_heif.from_bytes("RGB", stored.size, stored.tobytes())
    heic.save(folder / "a.heic", exif=stored.getexif().tobytes(), quality=95)
    sidecar = folder / "a.heic.xmp"
    sidecar.write_bytes(marked.packet(marked.mwg(("Anna", box(0).turned_back(orientation)), size=stored.size)))
    people.index(folder)
    assert marked.confirmed(people) == ANNA
    people.name_faces(people.faces(people.ids())[2:], "Cleo")
    people.save()
    (tags,) = json.loads(subprocess.check_output([exiftool, "-j", "-n", "-struct", "-RegionInfo", sidecar]))
    area, size = tags["RegionInfo"]["RegionList"][1]["Area"], tags["RegionInfo"]["AppliedToDimensions"]
    assert (size["W"], size["H"]) == stored.size
    assert stored.getpixel((area["X"] * size["W"], area["Y"] * size["H"])) == pytest.approx((0, 0, 255), abs=20)


def redrawn(library, folder, change):
    path = folder / "a.jpg"
    with Image.open(path) as image:
        changed = change(image.copy())
    changed.save(path, quality=95)
    library.index(folder)


@pytest.fixture
def two_named(people, folder):
    toy_faces.photo(folder / "a.jpg", "red lime blue")
    people.index(folder)
    for face, name in zip(people.faces(people.ids()), ("Anna", "Ben"), strict=False):
        people.name_faces([face], name)
    people.save()
    return people


def shifted(image):
    """Each stands where a neighbour did, in a picture of the same size."""
    image.paste(image.crop((60, 0, 260, 100)))
    return image


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda image: image.transpose(Image.FLIP_LEFT_RIGHT), {"Anna": 2, "Ben": 1}),
        (lambda image: image.crop((60, 0, 200, 100)), {"Ben": 0}),
        (lambda image: image.crop((0, 0, 120, 60)), {"Anna": 0, "Ben": 2}),
        (shifted, {"Ben": 0}),
    ],
)
def test_names_follow_their_faces_in_a_changed_picture(two_named, folder, afresh, change, found):
    redrawn(two_named, folder, change)
    assert marked.confirmed(two_named) == afresh() == found
    assert "Anna" in two_named.photos(two_named.ids())[0].facts.fields["regions"]
    assert "a.jpg" in two_named.history()[0].label


@pytest.mark.parametrize("change", [lambda image: image.resize((400, 200)), lambda image: image.point(lambda v: v - 9)])
def test_a_picture_whose_faces_stay_needs_no_saving(two_named, folder, change):
    redrawn(two_named, folder, change)
    assert marked.confirmed(two_named) == {"Anna": 0, "Ben": 1} and not two_named.photos(two_named.ids())[0].unsaved


def test_regions_that_came_with_the_new_picture_are_the_other_programs_word(two_named, folder):
    (folder / "a.jpg.xmp").write_bytes(marked.packet(marked.mwg(("Anna", box(1))), ["Anna"]))
    redrawn(two_named, folder, shifted)
    assert marked.confirmed(two_named) == {"Anna": 1}


@pytest.mark.parametrize(("size", "found"), [((100, 200), {"Anna": 0, "Cleo": 2}), ((100, 300), {})])
def test_a_raws_regions_stay_right_for_it_beside_an_exported_jpeg(people, folder, exiftool, size, found):
    taken, sidecar = datetime(2020, 5, 1), folder / "a.xmp"
    pictures.raw(folder / "a.dng", size=size, orientation=6, taken=taken)
    toy_faces.photo(folder / "a.jpg", "red lime blue", taken=taken)
    sidecar.write_bytes(marked.packet(both(box(0).turned_back(6), size)))
    people.index(folder)
    people.name_faces(people.faces(people.ids())[2:], "Cleo")
    people.save()
    assert len(people.ids()) == 1 and marked.confirmed(people) == found
    (tags,) = json.loads(subprocess.check_output([exiftool, "-j", "-n", "-struct", "-RegionInfo", sidecar]))
    centres = [float(region["Area"][key]) for region in tags["RegionInfo"]["RegionList"] for key in "XY"]
    assert centres == pytest.approx([0.3, 0.85, 0.3, 0.25][: 4 if found else 2], abs=0.02)
