import pytest

from tagbrowser.errors import Cancelled
from tagbrowser.progress import Job


def test_a_cancelled_csv_leaves_the_old_file(library, shoots, tmp_path, monkeypatch):
    monkeypatch.setattr("tagbrowser.exporting.tables._BATCH", 5)
    (path := tmp_path / "keywords.csv").write_text("old")
    seen = []
    with pytest.raises(Cancelled):
        library.export_csv(path, job=Job(seen.append, lambda: bool(seen)))
    assert path.read_text() == "old" and seen[0].total == 18
