from pathlib import Path

import pytest

from tagbrowser.core.formatting import delivered
from tagbrowser.settings import DeliveryOptions, SaveOptions
from tests import pictures
from tests.exporting.test_delivered_metadata import ORIGINALS, deliver, properties

GEOTAGS = ["geo:lat=48.2082", "GEO:lon=16.37", "geotagged"]


def with_private(library, folder, name):
    pictures.photo(folder / "z.jpg", [f"Kin|{name}"], size=(90, 60))
    library.index(folder)
    library.set_private("Kin")


@pytest.mark.parametrize(
    ("name", "words", "sent"),
    [
        ("Morag", ["Morag"], []),
        ("Morag", ["mORAG"], []),
        ("Bell, Zoë", ["zoe bell"], []),
        ("1042", ["1042"], []),
        ("Florence", ["Italy|Florence"], ["Florence", "Italy"]),
        ("Florence", ["Italy|Florence", "Kin|Florence"], ["Florence", "Italy"]),
        ("Morag", ["Events|Morags party"], ["Events"]),
    ],
)
def test_a_private_name_goes_as_no_keyword_but_a_namesakes(library, folder, name, words, sent):
    pictures.photo(folder / "a.jpg", [*words, "sea"])
    with_private(library, folder, name)
    assert sorted(properties(deliver(library, folder)).items("dc:subject")) == [*sent, "sea"]


@pytest.mark.parametrize(
    ("name", "is_tagged", "caption", "goes"),
    [
        ("Bell, Morag", False, "With morag  bell", False),
        ("Bell, Morag", False, "Morag Bells Boot", False),
        ("Bell, Morag", True, "Morag’s boat", False),
        ("Morag Bell", False, "Left: Bell, Morag", False),
        ("Morag (aunt)", False, "MORAGS BOOT", False),
        ("Max", False, "Maxens Boot", False),
        ("Ольга", False, "Лодка Ольги", False),
        ("Иван", True, "Лодка Ивана", False),
        ("Νίκος", True, "Η βάρκα του Νίκου", False),
        ("Marta", True, "Łódź Marty", False),
        ("Bell, Morag", True, "A bell", True),
        ("Tim", True, "Good times", True),
        ("Rose", False, "Some roses", True),
    ],
)
def test_a_name_is_found_in_its_other_forms(library, folder, name, is_tagged, caption, goes):
    pictures.photo(folder / "a.jpg", [f"Kin|{name}"] * is_tagged, caption=caption)
    with_private(library, folder, name)
    report = deliver(library, folder)
    assert (bool(properties(report).items("dc:description")), not report.lacking_text) == (goes, goes)


@pytest.mark.parametrize("options", [None, ORIGINALS])
def test_a_private_name_in_a_file_name_is_reported(library, folder, options):
    telling = {"2020_morag_bell01.jpg", "WithMoragBell.jpg"}
    for name in (*telling, "bell tower.jpg"):
        pictures.photo(folder / name)
    with_private(library, folder, "Bell, Morag")
    report = deliver(library, folder, options)
    assert {Path(path).name for path in report.with_private_name} == telling
    assert "file name of 2 photos" in delivered(report, "out")


@pytest.mark.parametrize(
    ("keep", "position", "goes"),
    [(False, None, False), (True, None, True), (True, "", False), (True, "48.21,16.37", False)],
)
def test_geotags_go_only_with_the_position_that_they_give(library, folder, keep, position, goes):
    pictures.photo(folder / "a.jpg", ["sea", *GEOTAGS], gps=(48.2082, 16.3738))
    library.index(folder)
    if position is not None:
        library.set_fields(library.ids(), {"position": position})
        library.save(options=SaveOptions(embed=True))
    found = properties(deliver(library, folder, DeliveryOptions(keep_location=keep)))
    assert set(found.items("dc:subject")) == {"sea", *GEOTAGS * goes}
    assert bool(deliver(library, folder, ORIGINALS).with_old_position) == (position is not None)
