"""A new stage of analysis is one row of the table."""

import numpy as np
import pytest

from tagbrowser.catalog import stores
from tagbrowser.indexing import analysis
from tagbrowser.indexing.stage import FromPicture, Stage
from tagbrowser.progress import Job
from tagbrowser.runtime.stages import Stages
from tests import pictures, toys


class Widths:
    """A stage that measures the width of the picture that it is given."""

    def __init__(self, library, monkeypatch, table):
        self.library, self.monkeypatch, self.table, self.seen = library, monkeypatch, table, []
        with library._database.write() as connection:  # what its migration would do
            connection.execute("CREATE TABLE widths (fingerprint TEXT PRIMARY KEY, value)")

    def add_row(self, **more):
        store = stores.VECTORS if self.table == "features" else stores.by_fingerprint("widths")
        row = Stage("widths", "Measuring widths", FromPicture(self.compute, 600), store, "widths-1", **more)
        rows = Stages.table
        self.monkeypatch.setattr(Stages, "table", lambda *given: [*rows(*given), row])

    def compute(self, picture, larger):
        self.seen.append(picture.width)
        return np.array([picture.width])

    def stored(self):
        own = "features WHERE model = 'widths-1'" if self.table == "features" else "widths"
        with self.library._database.read() as connection:
            return connection.execute(f"SELECT count(*) FROM {own}").fetchone()[0]


@pytest.fixture(params=["features", "widths"])
def widths(library, monkeypatch, request):
    return Widths(library, monkeypatch, request.param)


def test_a_new_row_is_computed_counted_reported_redone_and_forgotten(library, folder, encoder, widths):
    path = pictures.photo(folder / "a.jpg", size=(900, 600))
    pictures.photo(folder / "b.jpg", size=(80, 60))
    library.index(folder)
    widths.add_row()
    assert library.indexing.count_unanalysed() == 2

    progress = []
    assert library.analyse(job=Job(progress.append)) == 2
    assert (sorted(widths.seen), widths.stored(), len(encoder.pictures)) == ([80, 600], 2, 2)
    assert {(each.stage, each.total) for each in progress} == {("Measuring widths", 2)}
    assert library.indexing.count_unanalysed() == 0

    toys.retag(path, ["sea"], size=(900, 600))
    report = library.index(folder)
    assert (report.changed, report.analysed) == (1, 0)

    toys.retag(path, ["sea"], size=(300, 200))
    assert (library.index(folder).analysed, widths.seen[2:]) == (1, [300])

    library.forget(folder)
    assert widths.stored() == 0


@pytest.mark.parametrize(("needs", "decodings"), [((), 1), (("features",), 2)])
def test_stages_share_one_decoding_unless_one_needs_anothers_result(
    people, folder, widths, monkeypatch, needs, decodings
):
    pictures.photo(folder / "a.jpg", size=(900, 600))
    widths.add_row(needs=needs)
    decoded, decode = [], analysis.decode
    monkeypatch.setattr(analysis, "decode", lambda *given: decoded.append(given) or decode(*given))
    assert (people.index(folder).analysed, widths.seen, len(decoded)) == (1, [600], decodings)


def test_a_stage_is_computed_only_for_its_kinds_of_item(library, folder, widths):
    widths.add_row(kinds=("still_with_companions",))
    pictures.photo(folder / "a.jpg", size=(80, 60))
    pictures.photo(folder / "b.jpg", size=(90, 60))
    pictures.sidecar(folder / "b.jpg.xmp", ["sea"])
    library.index(folder)
    assert (widths.seen, library.indexing.count_unanalysed()) == ([90], 0)


def test_erasing_a_stage_leaves_the_others(library, folder, encoder, widths):
    widths.add_row()
    pictures.photo(folder / "a.jpg")
    library.index(folder)
    library._stages.erase("widths")
    assert (widths.stored(), library.analyse(), len(encoder.pictures)) == (0, 1, 1)


def test_every_table_of_results_is_empty_once_its_folder_is_forgotten(people, folder):
    pictures.written(toys.burst(folder) / "small.jpg", pictures.scene(0).reduce(2))
    people.index(folder)
    people.compare()
    tables = {"features", "face_scans", "chromas", "sharpness", "compared"}

    def filled():
        with people._database.read() as connection:
            return {table for table in tables if connection.execute(f"SELECT 1 FROM {table}").fetchone()}

    assert filled() == tables
    people.forget(folder)
    assert not filled()
