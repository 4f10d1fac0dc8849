"""A model that version 0.1.0 installed."""

from tagbrowser.library import Library
from tests import toys


def test_mending_has_each_catalogues_photos_analysed_again_once(flawed_towers, folder, tmp_path):
    toys.shoots(folder, each=2)
    with Library(tmp_path / "other.sqlite") as other:
        other.index(folder)
    with Library() as library:
        library.index(folder)
        assert (library.model.needs_repair, library.indexing.count_unanalysed()) == (True, 0)
        flawed_towers.texts.clear()
        library.model.install()
        assert (library.model.needs_repair, flawed_towers.replaced, library.indexing.count_unanalysed()) == (
            False,
            ["sound"],
            6,
        )
        assert library.snapshot().features.present.all()  # the old ones serve meanwhile
        assert library.index(folder).analysed == 6 and flawed_towers.texts
    with Library() as library, Library(tmp_path / "other.sqlite") as other:
        assert (library.indexing.count_unanalysed(), other.indexing.count_unanalysed()) == (0, 6)


def test_removing_and_installing_mends_too(flawed_towers, folder):
    with Library() as library:
        library.index(toys.shoots(folder, each=1))
        library.model.uninstall()
        assert not library.model.needs_repair
        library.model.install()
        assert library.indexing.count_unanalysed() == 3
