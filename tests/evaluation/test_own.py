"""A researcher's own labels, vectors, functions and parameters."""

import csv
import json
import os
from xml.etree import ElementTree

import numpy as np
import pytest

from tagbrowser.datasets import read_dataset
from tagbrowser.errors import InputError
from tagbrowser.evaluation import uncertainty
from tagbrowser.evaluation.running import evaluate
from tests import pictures, toys


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    toys.labelled(folder := tmp_path_factory.mktemp("study"))
    files = [line.split(",")[0] for line in (folder / "labels.csv").read_text().split()[1:]]
    np.savez(
        folder / "oracle.npz", paths=[str(folder / "photos" / f) for f in files], vectors=np.eye(3)[np.arange(60) % 3]
    )
    (folder / "methods.py").write_text(
        "def votes(graph, power=1.0):\n    return graph.similarity**power @ graph.links\n"
    )
    return folder


def run(study, out, **options):
    return evaluate(study / "photos", out, **{"labels": study / "labels.csv", "experiments": "suggestions", **options})


def labels_in(folder, name, text):
    for file in ("x/0001_11.jpg", "y/0002_22.jpg"):
        pictures.photo(folder / "photos" / file)
    (folder / name).write_text(text)
    return {item.file[0]: item.keywords for item in read_dataset(folder / "photos", 10, [str(folder / name)]).items}


COCO = {
    "images": [{"id": n, "file_name": name} for n, name in enumerate(["0001_11.jpg", "0002_22.jpg", "absent.jpg"])],
    "categories": [{"id": 1, "name": "sea"}, {"id": 2, "name": "boat"}],
    "annotations": [{"image_id": i, "category_id": c} for i, c in ((0, 1), (0, 2), (0, 2), (1, 2), (2, 1))],
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "file,keywords\nx/0001_11.jpg,sea; boat\n0002_22.JPG,boat\n"),
        ("a.csv", "My labels\n\nFilename;Tags\nC:\\data\\x\\0001_11.jpg;sea;boat\ny\\0002_22.jpg;boat\n;\n"),
        ("a.txt", "label\timage\nsea\t0001_11.jpg\nboat\t0002_22.jpg\nboat\t0001_11.jpg\n"),
        ("a.csv", 'folder,file,taken,keywords\n/old/x,0001_11.jpg,,"sea, boat"\n/old/y,0002_22.jpg,,boat'),
        ("a.json", json.dumps(COCO)),
        ("All_Tags.txt", "11      sea boat\n33 absent\n22      boat \n"),
    ],
)
def test_each_form_of_labels(tmp_path, name, text):
    assert labels_in(tmp_path, name, text) == {"x": ("sea", "boat"), "y": ("boat",)}


def test_nus_wides_tables_and_concepts(tmp_path):
    beside = {
        "Concepts81.txt": "sea\nboat",
        "Imagelist.txt": "x\\0001_11.jpg\ny\\0002_22.jpg",
        "Labels_sky.txt": "0\n1",
    }
    for name, text in beside.items():
        (tmp_path / name).write_text(text)
    assert labels_in(tmp_path, "AllTags81.txt", "1 1\n0 1\n") == {"x": ("sea", "boat"), "y": ("boat",)}
    items = read_dataset(tmp_path / "photos", 10, [str(tmp_path / "AllTags81.txt")]).items
    assert [item.concepts for item in items] == [(), ("sky",)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "file,keywords\n0001_11.jpg,sea\ny/0001_11.jpg,sea", "line 3: y/0001_11.jpg is not among"),
        ("a.csv", "file,keywords\n0001_11.jpg,sea,boat", "line 2: There are more cells"),
        ("a.csv", 'file,keywords\n0001_11.jpg,"sea, boat"', "line 2: Is “sea, boat” one keyword"),
        ("a.csv", 'file,keywords\n0001_11.jpg,"sea\n0002_22.jpg,boat\n', "line 2: This is not valid CSV"),
        ("a.csv", "file,keywords,split\n0001_11.jpg,sea,later", "line 2: The split"),
        ("a.csv", "0001_11.jpg,sea", "line 1: Expected a header"),
        ("a.csv", "file,keywords", "names no photo"),
        ("a.json", '{\n"images": [,', "line 2: This is not JSON"),
        ("a.json", "[]", "“images” is missing"),
        (
            "a.json",
            json.dumps(COCO | {"categories": COCO["categories"][:1]}),
            "entry 2 of “annotations”: There is no cat",
        ),
        ("a.txt", "11 sea\nboat", "line 2: Expected the photo's number"),
    ],
)
def test_a_malformed_file_is_refused_with_its_place(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        labels_in(tmp_path, name, text)


def test_a_class_folder_tells_auto_nothing(study, tmp_path):
    report = run(study, tmp_path, labels="folders", hidden=[f"{n}.jpg" for n in range(30)])
    assert 1 / 3 < report.rows("suggestions")[0]["p1"] < 0.9  # the coast and the lakes look alike


def test_each_becomes_a_row_and_the_run_repeats_from_its_results(study, tmp_path):
    options = {"vectors": study / "oracle.npz", "rankers": f"{study / 'methods.py'}:votes", "baseline": "mcka"}
    report = run(
        study, tmp_path, **options, parameters={"mmra.alpha": "0.5", "power": 3}, experiments=["suggestions", "ranking"]
    )
    rows = {(row["method"], row["features"]): row for row in report.rows("suggestions")}
    assert rows["votes", "oracle"]["p1"] == rows["votes, power=3.0", "oracle"]["p1"] == 1
    assert rows["MCKA", "oracle"]["p"] is None and ("MMRA, alpha=0.5", "hsv") in rows
    with (tmp_path / "suggestions-samples.csv").open(encoding="utf-8-sig") as file:
        each = [float(row["p5"]) for row in csv.DictReader(file) if row["method"] == "auto"]
    assert rows["auto", "hsv"]["low"] <= np.mean(each) == pytest.approx(rows["auto", "hsv"]["p5"])
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["parameters"]["ranking: MMRA, alpha=0.5"].items() >= {"alpha": 0.5, "neighbours": 10}.items()
    assert len(results["split"]["hidden"]) == len(each) == 12 and results["versions"]["numpy"] == np.__version__
    assert ElementTree.parse(tmp_path / "suggestions-p5.svg").getroot().tag == "{http://www.w3.org/2000/svg}svg"

    (tmp_path / "li-notes.csv").write_text("mine")
    again = evaluate(tmp_path / "results.json", tmp_path, experiments="suggestions")
    assert again.rows("suggestions") == report.rows("suggestions") and again.findings.notes == report.findings.notes
    assert [name for name in os.listdir(tmp_path) if name.startswith("li-")] == ["li-notes.csv"]


def test_a_repeat_says_that_its_labels_have_changed(study, tmp_path):
    (labels := tmp_path / "labels.csv").write_text((study / "labels.csv").read_text())
    run(study, tmp_path, labels=labels)
    labels.write_text(labels.read_text().replace("forest", "wood"))
    assert "their labels" in evaluate(tmp_path / "results.json", tmp_path).findings.notes[-1]


def test_several_peoples_groupings(study, tmp_path):
    def largest(features, tags, exposure):
        return features.argmax(axis=1)

    lines = [
        f"water,{who},{n}.jpg,{n % 3 if who == 'first' else n % 3 == 1}"
        for who in ("first", "second")
        for n in range(18)
    ]
    (groupings := tmp_path / "groups.csv").write_text("\n".join(["query,assessor,file,group", *lines]))
    options = {"experiments": "clustering", "groupings": groupings, "vectors": study / "oracle.npz", "step": 25}
    report = run(study, tmp_path, **options, clusterers=largest, features="hsv")
    (point, *_) = (row for row in report.rows("hirota-tags-oracle-curves") if row["method"] == "largest")
    assert point["ARI best"] == 1 > point["ARI"] == pytest.approx((1 + point["ARI worst"]) / 2)
    assert {row["features"] for row in report.rows("hirota-tags-hsv")} == {"hsv"}
    wrong = {row["method"]: row["wrong estimates"] for row in report.rows("hirota-tags-oracle-estimates")}
    assert wrong["CAGG, kNN by image"] < wrong["CAGG, random"]
    assert [row["tags"] for row in report.rows("hirota-figure-4") if row["tags"]] == [3, 1]
    groupings.write_text(groupings.read_text().rpartition("\n")[0])
    with pytest.raises(InputError, match="line 19: second has not grouped"):
        run(study, tmp_path, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rankers": lambda graph: graph.local_counts * np.nan}, "must be finite"),
        ({"rankers": lambda graph: graph.similarity}, "must have the shape"),
        ({"rankers": lambda graph: 1 / 0}, r"test_own.py, line \d+: ZeroDivisionError"),
        ({"rankers": "nowhere:votes"}, "No module named"),
        ({"rankers": "json:votes"}, "has no function"),
        ({"clusterers": lambda *_: [0], "experiments": "clustering", "queries": 1}, "one label for each photo"),
        ({"clusterers": lambda *_: [0]}, "would not be measured"),
        ({"parameters": {"alfa": 1}}, "No method of this run has a parameter"),
        ({"parameters": {"alpha": 7}}, "from 0 to 1"),
        ({"baseline": "chance"}, "There is no method"),
        ({"experiments": "clustering", "photos": 20}, "Clustering was not measured"),
        ({"seeds": 3}, "There is no option"),
    ],
)
def test_refusals(study, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(study, tmp_path, **options)
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"paths": ["0.jpg"], "vectors": np.ones((1, 3))}, "no vector for 59"),
        ({"paths": ["0.jpg"], "vectors": np.full((1, 3), np.nan)}, "row 0"),
        ({"paths": np.array(["0.jpg"], object), "vectors": np.ones((1, 3))}, "plain arrays"),
        ({"vectors": np.ones((1, 3))}, "needs the arrays"),
    ],
)
def test_unusable_vectors(study, tmp_path, arrays, message):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(InputError, match=message):
        run(study, tmp_path, vectors=tmp_path / "bad.npz")


def test_the_intervals_and_tests_agree_with_theory():
    values = np.random.default_rng(0).normal(size=(400, 1))
    assert uncertainty.bootstrap(values, 0).ravel() == pytest.approx(
        values.mean() + np.array([-0.098, 0.098]), abs=0.01
    )
    assert uncertainty.sign_flip(np.array([[1.0, 0]] * 5), 0) == pytest.approx([2 / 32, 1], abs=0.01)
    assert uncertainty.holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
