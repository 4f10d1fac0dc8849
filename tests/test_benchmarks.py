"""The benchmarks' made-up inputs are what they claim to be."""

from benchmarks import large_catalog, speed_index
from tagbrowser.library import Library
from tagbrowser.records import IndexReport, Scope
from tests import pictures, toys


def test_a_large_catalogue_is_in_step_with_its_files(library, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(large_catalog.NoiseEncoder, "model", toys.ToyEncoder.model)
    monkeypatch.setattr(large_catalog, "KEYWORDS", 50)
    library.index(toys.shoots(folder, each=34))
    catalog = large_catalog.build(tmp_path / "large", 500, [library.locations.catalog])
    with Library(catalog, encoder=large_catalog.NoiseEncoder()) as large:
        assert large.index(tmp_path / "large" / "photos") == IndexReport(photos=500)
        assert (len(large.keywords()), large.count(Scope(view="unsaved"))) == (50, 0)
        assert large.thumbnail(large.photos([500])[0]).startswith(b"\xff\xd8")


def test_the_files_to_index_are_different_pictures(library, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(speed_index, "FILES", 20)
    pictures.photo(folder / "a.jpg", iso=100)
    speed_index.distinct_files(folder, tmp_path / "distinct")
    assert library.index(tmp_path / "distinct").analysed == 20
    assert len({photo.fingerprint for photo in library.photos(library.ids())}) == 20
