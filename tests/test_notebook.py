"""tagbrowser from a notebook."""

import json
import pickle
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tagbrowser import notebook
from tagbrowser.errors import InputError
from tagbrowser.records import Scope
from tests import pictures, toys

EXAMPLE = Path(__file__).parents[1] / "docs" / "mending-labels.ipynb"


def test_the_example_goes_from_coco_and_scores_to_mended_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, files = ["fire", "leaf", "water"], [f"{number}.jpg" for number in range(30)]
    for number, file in enumerate(files):
        pictures.photo(Path("photos", file), colour=("red", "green", "blue")[number % 3])
    right = [{"id": n, "image_id": n, "category_id": n % 3, "bbox": [n, 1, 2, 3]} for n in range(30)]
    coco = {
        "images": [{"id": n, "file_name": file} for n, file in enumerate(files)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
        "annotations": [right[0] | {"category_id": 2}, *right[1:]],
    }
    Path("instances.json").write_text(json.dumps(coco))
    scores = pd.DataFrame(np.eye(3)[np.arange(30) % 3] * 0.96 + 0.01, files, names)
    scores.loc["1.jpg"] = 0.99, 0.01, 0.01  # here it is the model that is wrong
    scores.to_csv("model.csv", index_label="file")

    def select(library, photos, title):
        assert set(photos.file) == {"0.jpg", "1.jpg"}
        return photos.id[photos.file == "0.jpg"].tolist()

    monkeypatch.setattr(notebook, "select", select)
    cells = [
        "".join(cell["source"]) for cell in json.loads(EXAMPLE.read_text())["cells"] if cell["cell_type"] == "code"
    ]
    exec(compile("\n".join(cells), EXAMPLE.name, "exec"), {})
    assert json.loads(Path("instances-mended.json").read_text()) == coco | {"annotations": right}


@pytest.fixture
def shoots(library, folder):
    library.index(toys.shoots(folder))
    return library


def test_results_show_as_photos_with_their_text_escaped(shoots):
    shoots.add(shoots.ids(), ["<b>x</b>"])
    html = (results := shoots.search("forest"))._repr_html_()
    assert html.count("<img") == len(results.ids) > 0 and "&lt;b&gt;x" in html and "<b>x" not in html
    assert html.count("matches by estimate") == results.by_estimate.sum()
    assert pickle.loads(pickle.dumps(results)).ids.tolist() == results.ids.tolist()
    assert "The first 2 of 18 photos" in notebook.grid(shoots, shoots.ids(), range(18), most=2)._repr_html_()


def test_answers_come_out_as_frames(shoots):
    found = notebook.frame(shoots, results := shoots.search("keyword:forest"))
    assert found.id.tolist() == results.ids.tolist() and found.keywords[0] == ["forest"] and "rank" in found
    untagged = shoots.ids(Scope(view="untagged"))
    assert {"keyword", "score", "path"} <= set(notebook.frame(shoots, shoots.suggest(untagged)))
    assert "estimated_exposure" in notebook.frame(shoots, shoots.estimates(untagged))
    assert notebook.frame(shoots, found).id.tolist() == found.id.tolist() and "id" in notebook.frame(shoots, [])


@pytest.mark.parametrize("kind", [np.array, pd.Index, lambda ids: pd.Series(ids, [100, 50, 70])])
def test_whatever_takes_photos_takes_their_ids_as_pandas_holds_them(shoots, tmp_path, kind):
    plain = shoots.ids()[3:6]
    ids, one = kind(plain), np.int64(plain[0])
    for ask in (shoots.suggest, shoots.rank_keywords, shoots.rank_all, shoots.estimates, shoots.photos):
        assert ask(ids) == ask(plain)
    for ask in (shoots.acceptable, shoots.similarity_map, lambda ids: shoots.common_fields(ids, ["title"])):
        assert ask(ids) == ask(plain)
    assert shoots.ids(Scope(ids=ids)) == shoots.search(scope=Scope(ids=ids)).ids.tolist() == plain
    assert shoots.thumbnail(one) == shoots.thumbnail(shoots.photos(plain)[0]) and shoots.picture(one, 20).width == 20
    assert shoots.backing(one) == shoots.backing(plain[0]) and shoots.ids(shoots.scope(one)) == plain[:1]
    steps = [
        shoots.add(ids, ["a"]),
        shoots.remove(ids, ["a"]),
        shoots.reject(ids, ["b"]),
        shoots.decide({"c": ids}),
        shoots.set_fields(ids, {"title": "d"}, timedelta(hours=1), first=["c"]),
        shoots.turn(ids, 90),
        shoots.add_to_collection("e", ids),
        shoots.remove_from_collection("e", ids),
    ]
    assert [step.photos for step in steps] == [3] * len(steps)
    assert len(shoots.deliver(ids, tmp_path / "out").files) == 3 and shoots.save(Scope(ids=ids)).photos == 3
    with pytest.raises(InputError, match="no photo with the id 999"):
        shoots.thumbnail(999)


def test_select_says_why_the_window_did_not_open(shoots, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    with shoots.catalog.window_lock(), pytest.raises(InputError, match="already open"):
        notebook.select(shoots, shoots.ids())


def test_pandas_is_no_dependency():
    script = "import sys, tagbrowser.notebook, tagbrowser.evaluation.running; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
