import csv
import sys

import numpy as np
import pytest

from tagbrowser.core import keywords
from tagbrowser.errors import InputError
from tagbrowser.exporting.targets import text_export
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
    assert sorted(keywords.parse_typed(rows[4][3])) == words
    assert rows[5:] == [[str(shoots / "red"), "red5.jpg", "2020-05-01 12:05:00", ""]]


def test_features_line_up_with_paths_and_keywords(library, shoots, tmp_path, encoder):
    library.export_features(tmp_path / "out.npz", library.scope(shoots / "green"))
    with np.load(tmp_path / "out.npz") as out:
        assert (out["vectors"] @ encoder.embed_texts(["green"])[0] > 0.8).all()
        tagged = {(out["paths"][row][-10:], out["keywords"][column]) for row, column in out["assigned"]}
    assert tagged == {(f"green{n}.jpg", "forest") for n in range(4)}


def test_a_failed_export_leaves_the_old_file(library, folder):
    (folder / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), text_export(folder / "out.csv") as file:
        file.write("half")
        raise KeyboardInterrupt
    for target in (folder, folder / "nowhere" / "out.csv"):
        with pytest.raises(InputError, match="Cannot write"):
            library.export_csv(target)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("out.csv", "old")]


@pytest.mark.parametrize("export", ["export_csv", "export_features", "export_keywords"])
def test_no_export_replaces_a_photo_a_sidecar_or_the_catalogue(library, folder, export):
    photo = pictures.photo(folder / "a.jpg", ["sea"])
    library.index(folder)
    links = [] if sys.platform == "win32" else [folder / "link.csv"]  # there they need a privilege
    for link in links:
        link.symlink_to(photo)
    (folder / "a.jpg.json").write_text("{}")
    catalog = library.locations.catalog
    for target in (
        photo,
        pictures.sidecar(folder / "a.xmp"),
        *links,
        folder / "a.jpg.json",
        catalog,
        f"{catalog}-wal",
    ):
        with pytest.raises(InputError, match="must not replace"):
            getattr(library, export)(target)
    for _ in range(2):
        getattr(library, export)(folder / "out")


def test_an_export_names_no_private_word_and_none_of_other_folders(library, shoots, tmp_path):
    red = library.scope(shoots / "red")
    library.reject(library.ids(red), ["rejected"])
    library.set_private("Places")
    library.export_features(tmp_path / "out.npz", red)
    library.export_csv(tmp_path / "out.csv", red)
    assert library.export_keywords(tmp_path / "out.txt") == ["Left out, since they are private: “Places”."]
    with np.load(tmp_path / "out.npz") as out:
        assert (out["keywords"].tolist(), out["assigned"][:, 1].tolist()) == (["sunset"], [0] * 4)
    assert not any(b"Mull" in (tmp_path / name).read_bytes() for name in ("out.csv", "out.txt"))
