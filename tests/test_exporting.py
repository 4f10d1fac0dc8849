import csv

import numpy as np
import pytest

from tagbrowser import keywords
from tagbrowser.errors import InputError
from tagbrowser.textfiles import replacing
from tests import pictures


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("formula", ["=1+1", "+44", "-2+3", "@SUM(A1)", "＝1"])
def test_no_cell_is_a_formula(library, folder, tmp_path, formula):
    pictures.photo(folder / f"{formula}.jpg", [formula])
    library.scan(folder)
    library.export_csv(tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv")[1] == [str(folder), f"'{formula}.jpg", "", f"'{formula}"]


def test_keywords_can_be_pasted_back_and_no_estimate_is_among_them(library, shoots, tmp_path):
    words = ["Föhr", "People|Surname, Firstname", "x;=1"]
    library.add(library.ids(library.scope(shoots / "red" / "red4.jpg")), words)
    library.export_csv(tmp_path / "out.csv", library.scope(shoots / "red"))
    header, *rows = cells(tmp_path / "out.csv")
    assert header == ["folder", "file", "taken", "keywords"]
    assert keywords.parse_typed(rows[4][3]) == words
    assert rows[5:] == [[str(shoots / "red"), "red5.jpg", "2020-05-01 12:05:00", ""]]


def test_features_line_up_with_paths_and_keywords(library, shoots, tmp_path, encoder):
    library.export_features(tmp_path / "out.npz", library.scope(shoots / "green"))
    with np.load(tmp_path / "out.npz") as out:
        assert (out["vectors"] @ encoder.embed_texts(["green"])[0] > 0.8).all()
        tagged = {(out["paths"][row][-10:], out["keywords"][column]) for row, column in out["assigned"]}
    assert tagged == {(f"green{n}.jpg", "forest") for n in range(4)}


def test_a_failed_export_leaves_the_old_file(library, folder):
    (folder / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(folder / "out.csv") as file:
        file.write("half")
        raise KeyboardInterrupt
    for target in (folder, folder / "nowhere" / "out.csv"):
        with pytest.raises(InputError, match="Cannot write"):
            library.export_csv(target)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("out.csv", "old")]
