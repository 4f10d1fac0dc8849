from contextlib import closing
from datetime import datetime

import pytest

from tagbrowser.errors import InputError
from tagbrowser.records import Omission
from tests import catalogues, pictures, toy_faces, toys
from tests.catalogues import take_over


@pytest.fixture
def there(folder):
    for name in "abc":
        pictures.photo(folder / "trip" / f"{name}.jpg")
    with closing((catalogue := catalogues.DigiKam(folder / "digikam4.db", folder)).connection):
        yield catalogue


def test_the_work_arrives_without_digikams_own_tags(library, folder, there):
    marks = ["Color Label Magenta", "Pick Label Accepted", "Scanned for Faces"]
    a = there.photo("trip/a.jpg", ["Places|Mull"], marks, "Tobermory", "A harbour", (56.6, -6.1), rating=4)
    there.photo("trip/b.jpg", marks=["Pick Label Pending", "Color Label None"], rating=-1)
    there.insert("ImageComments", imageid=a, type=1, language="de-DE", comment="Ein Hafen")
    there.insert("ImageCopyright", imageid=a, property="copyrightNotice", value="© Me", extraValue="x-default")
    report = take_over(library, there.path)
    assert report.omissions == [
        Omission("translation", f"{folder.as_posix()}/trip/a.jpg"),
        Omission("pending", f"{folder.as_posix()}/trip/b.jpg"),
    ]
    assert sorted(each.path for each in library.keywords()) == ["Places", "Places|Mull"]
    said = {"title": "Tobermory", "caption": "A harbour", "rating": "4", "flag": "pick", "label": "Purple"}
    assert toys.photo_at(library, folder / "trip/a.jpg").facts.fields.items() >= (said | {"copyright": "© Me"}).items()
    assert not toys.photo_at(library, folder / "trip/b.jpg").unsaved


def test_a_corrected_time_arrives_and_the_time_of_a_file_does_not(library, folder, there):
    pictures.photo(folder / "trip/a.jpg", taken=datetime(2019, 7, 14, 20, 50))
    there.photo("trip/a.jpg", creationDate="2019-07-14T22:50:00.000", digitizationDate="2019-07-14T20:50:00.000")
    there.photo("trip/b.jpg", creationDate="2024-01-05T10:00:01.000", modified="2024-01-05T10:00:01.000")
    there.photo("trip/c.jpg", creationDate="1987-06-01T12:00:00.000", modified="2024-01-05T10:00:01.000")
    take_over(library, there.path)
    times = [toys.photo_at(library, folder / f"trip/{name}.jpg").facts.fields.get("taken") for name in "abc"]
    assert times == ["2019-07-14T22:50:00", None, "1987-06-01T12:00:00"]


@pytest.mark.parametrize("is_analysed", [False, True])
@pytest.mark.parametrize("turn", [1, 6])
def test_faces_are_named_or_ignored(people, folder, there, turn, is_analysed):
    path = toy_faces.photo(folder / "trip/a.jpg", "red blue lime", orientation=turn)
    size = dict(zip(("width", "height"), toy_faces.SIZE[:: -1 if turn == 6 else 1], strict=True))
    image = there.photo("trip/a.jpg", orientation=turn, **size)
    there.face(image, "People|Anna", 10, 10, 40, 40)
    there.face(image, "People|Ignored", 70, 10, 40, 40, "ignoredFace")
    there.face(image, "People|Unknown", 130, 10, 40, 40, "autodetectedFace")
    if is_analysed:
        people.index(folder)
    take_over(people, there.path), people.index(folder)
    photo = toys.photo_at(people, path)
    assert set(photo.keywords) == {"People|Anna"}
    faces = [(face.name, face.is_ignored) for face in people.faces([photo.id])]
    assert faces == [("People|Anna", False), (None, True), (None, False)]


def test_saved_searches(library, folder, there):
    there.photo("trip/a.jpg", ["Places|Mull"], rating=4), there.photo("trip/b.jpg", ["Places|Iona"], rating=1)
    stars = '<field name="rating" relation="greaterthanequal">3</field>'
    tag = f'<field name="tagid" relation="intree">{there.keyword("Places")}</field>'
    for name, xml in {"Good": stars + tag, "Placed": tag, "Odd": '<field name="colordepth">8</field>'}.items():
        there.insert("Searches", type=2, name=name, query=f"<search><group>{xml}</group></search>")
    assert take_over(library, there.path).omissions == [Omission("search", "Odd")]
    assert [len(library.search(f"collection:{name}").ids) for name in ("Good", "Placed")] == [1, 2]


def test_an_unknown_version_is_refused(library, there):
    there.run("UPDATE Settings SET value = '99' WHERE keyword = 'DBVersion'")
    with pytest.raises(InputError, match=r"digikam4.db is a digiKam database of an unknown version \(99\)"):
        library.imports.read(there.path)


def test_the_usual_places(library, tmp_path, monkeypatch, there):
    monkeypatch.setenv("HOME", str(tmp_path)), monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setattr("platformdirs.user_config_path", lambda: tmp_path)
    (tmp_path / "digikamrc").write_text(f"[Database Settings]\nDatabase Name={there.path.parent}/\n")
    with catalogues.lightroom(tmp_path / "Pictures" / "Lightroom" / "My.lrcat", "D:/") as other:
        assert set(library.imports.in_usual_places()) == {there.path, other.path}
