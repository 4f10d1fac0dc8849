"""Figures mean what they seem to, for a researcher's functions and for their own scores."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

from tagbrowser.datasets.scores import read_scores
from tagbrowser.errors import InputError
from tagbrowser.evaluation import metrics
from tagbrowser.evaluation.running import evaluate
from tests import pictures, toys

LABELS = ["sea", "boat", "forest", "lake"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    toys.labelled(folder := tmp_path_factory.mktemp("study"))
    return folder


def truth_of(study):
    with (study / "labels.csv").open() as file:
        return {row["file"]: row["keywords"].split(";") for row in csv.DictReader(file)}


def run(study, out, **options):
    return evaluate(study / "photos", out, **{"labels": study / "labels.csv", "experiments": "suggestions", **options})


def by_row(report, table="suggestions"):
    return {(row["method"], row["features"]): row for row in report.rows(table)}


def part(study, path, numbers, more=""):
    lines = (study / "labels.csv").read_text().split("\n")
    path.write_text("\n".join([lines[0], *(lines[1 + at] + more for at in numbers)]))
    return path


def test_the_truth_scores_the_ceiling_and_no_order_scores_chance(study, tmp_path):
    truth, names = list(truth_of(study).values()), np.array(sorted(LABELS))

    def oracle(graph):
        return np.isin(names[graph.tags], truth[graph.photos[0]]) * 1.0

    def ones(graph):
        return np.ones(len(graph.tags))

    options = {"rankers": [oracle, ones], "features": "hsv", "hidden": list(truth_of(study))[:45]}
    report = run(study, tmp_path, **options, experiments=["suggestions", "ranking"])
    for table, measure in (("suggestions", "p1"), ("li-table-3", "MAP"), ("li-table-4", "NDCG@5")):
        rows = {key[0]: row[measure] for key, row in by_row(report, table).items() if key[1] == "hsv"}
        assert (
            rows["oracle"] == pytest.approx(rows["ceiling"]) and rows["ones"] == rows["random order"] < rows["oracle"]
        )
    assert list(report.rows("suggestions")[0]) == [
        "method",
        "features",
        "p1",
        "p5",
        "low",
        "high",
        "p",
        "recall",
        "mAP",
    ]
    assert by_row(report)["ceiling", None]["p"] is None


def test_two_files_are_the_parts_and_a_label_unseen_in_training_counts(study, tmp_path):
    train, test = part(study, tmp_path / "a.csv", range(31)), part(study, tmp_path / "b.csv", range(30, 60), ";kite")
    report = run(study, tmp_path, labels=[train, test])
    assert len(report.findings.split["scored"]) == 30
    assert by_row(report)["most used", None]["recall"] == pytest.approx((2 / 3 + 1 / 2 + 2 / 3) / 3)
    assert "30 of the 80 hidden keywords are on no other photo" in report.findings.tables[0].note
    assert any("In both parts: 1 photo, such as coast/30.jpg" in note for note in report.findings.notes)
    assert {word for words in report.findings.tasks[0].given["auto, hsv"] for word in words} <= {*LABELS, "kite"}
    assert evaluate(tmp_path / "results.json", tmp_path).rows("suggestions") == report.rows("suggestions")
    for labels, message in (([test, test], "none is left to train on"), ([train, test, test], "one file, or two")):
        with pytest.raises(InputError, match=message):
            run(study, tmp_path, labels=labels)


def test_a_copy_across_the_parts_is_named(tmp_path):
    labels = toys.labelled(tmp_path, 15)
    (tmp_path / "photos" / "coast" / "3.jpg").write_bytes((tmp_path / "photos" / "coast" / "0.jpg").read_bytes())
    notes = evaluate(tmp_path / "photos", tmp_path / "run", labels=labels, experiments="suggestions", hidden="0.jpg")
    assert "coast/0.jpg and its copy coast/3.jpg" in " ".join(notes.findings.notes)


def test_any_row_is_a_baseline(study, tmp_path):
    rows = by_row(run(study, tmp_path, features=["hsv", "descriptors"], baseline="mmra, HSV"))
    assert rows["MMRA", "hsv"]["p"] is None and rows["MMRA", "descriptors"]["p"] and rows["most used", None]["p"]


def test_a_file_in_another_encoding_is_refused_with_its_line(study, tmp_path):
    (tmp_path / "l.csv").write_bytes("file,keywords\r\n0.jpg,sea\r\n1.jpg,forêt\r\n".encode("cp1252"))
    with pytest.raises(InputError, match="line 3: This is not UTF-8"):
        run(study, tmp_path, labels=tmp_path / "l.csv")


def predictions(study):
    """Right about all but the lakes, which it takes for the sea."""
    truth = truth_of(study)
    frame = pd.DataFrame({name: [0.9 * (name in held) for held in truth.values()] for name in LABELS}, list(truth))
    frame["sea"] += frame["lake"] * 1.05
    return frame


def test_scores_from_a_file_an_array_and_a_frame_agree(study, tmp_path):
    frame = predictions(study)
    frame.to_csv(tmp_path / "net.csv", index_label="file")
    arrays = {"paths": frame.index, "labels": LABELS, "scores": frame.to_numpy()}
    options = {"experiments": ["suggestions", "ranking"], "baseline": "net"}
    report = run(study, tmp_path, scores=tmp_path / "net.csv", **options)
    precisions = {row["label"]: row["AP"] for row in report.rows("scores-labels")}
    assert precisions == pytest.approx({"boat": 1, "forest": 1, "lake": 1, "sea": 0.5})
    expected = {"method": "net", "photos": 60, "labels": 4, "mAP": 0.875, "p1": 2 / 3, "p5": 1 / 3, "recall": 1}
    assert report.rows("scores") == [pytest.approx(expected)]
    assert by_row(report)["net", None]["p"] is None and ("net", None) in by_row(report, "li-table-3")

    again = run(study, tmp_path, scores={"arrays": arrays, "frame": frame}, labels=pd.read_csv(study / "labels.csv"))
    assert again.rows("scores") == [pytest.approx(expected | {"method": name}) for name in ("arrays", "frame")]
    assert evaluate(tmp_path / "results.json", tmp_path).rows("suggestions") == again.rows("suggestions")
    assert len(repr(again)) < 5000 and again._repr_html_().count("<img") == 8 and len(again.frame("scores")) == 2


def test_scores_for_some_photos_make_those_the_hidden_ones(study, tmp_path):
    report = run(study, tmp_path, scores=predictions(study)[:30].drop(columns="boat").assign(zebra=0.0))
    assert report.findings.split["scored"] == list(truth_of(study))[:30]
    assert "no column for 1 label, such as “boat”" in (notes := " ".join(report.findings.notes)) and "“zebra”" in notes
    assert {"true": "lake", "given": "sea", "photos": 10} in report.confusions("scores", k=1)
    assert not any(row["given"] == "lake" for row in report.confusions("scores", threshold=0.92))
    assert [(row["precision"], row["recall"]) for row in report.curve("scores", "Sea")][:2] == [(0, 0), (0.5, 1)]
    with pytest.raises(InputError, match="no scores for 1 of the photos to test on"):
        run(study, tmp_path, scores=predictions(study)[:30], hidden=["0.jpg", "31.jpg"])


def test_a_photo_without_labels_counts_against_a_labels_precision(tmp_path):
    labels = toys.labelled(tmp_path, 15)
    pictures.photo(tmp_path / "photos" / "blank.jpg")
    labels.write_text(labels.read_text() + "\nblank.jpg,")
    scores = pd.DataFrame({"forest": [1.0 * ("woods" in f) + 2 * ("blank" in f) for f in truth_of(tmp_path)]})
    report = run(tmp_path, tmp_path / "run", scores=scores.assign(file=list(truth_of(tmp_path))))
    assert {row["label"]: row["AP"] for row in report.rows("scores-labels")}["forest"] == pytest.approx(5 / 6)
    assert json.loads((tmp_path / "run" / "results.json").read_text())["tables"]["scores"]["rows"][0]["photos"] == 16


@pytest.mark.parametrize(
    "text",
    [
        'file,"a, b",photo\nx.jpg,0.5,-1\n',
        "\ufeffMy scores\r\nFilename;a, b;photo\r\nx.jpg;0,5;−1\r\n;;\r\n",
        ',path,"a, b",photo,split\n0,x.jpg,5e-1,-1.0,val',
    ],
)
def test_scores_as_people_save_them(tmp_path, text):
    (tmp_path / "s.csv").write_bytes(text.encode())
    found = read_scores(tmp_path / "s.csv")
    assert (found.paths, found.labels, found.values.tolist()) == (["x.jpg"], ["a, b", "photo"], [[0.5, -1]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,sea\n0.jpg,1\n1.jpg,\n", "line 3: The score for “sea” must be a number"),
        ("file,sea\n0.jpg,nan\n", "line 2: The score for “sea” is nan"),
        ("file,sea,Sea\n0.jpg,1,1\n", "two columns for “sea”"),
        ("file,sea\n0.jpg,1\ncoast/0.jpg,2\n", "line 3: coast/0.jpg has other scores"),
        ("file,0,1\n0.jpg,1,1\n", "No column of"),
        ("file,sea\nother.jpg,1\n", "names none"),
        ("file,sea\n", "has no scores"),
        ("0.jpg,1\n", "line 1: Expected a header"),
    ],
)
def test_unusable_scores(study, tmp_path, text, message):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        run(study, tmp_path, scores=tmp_path / "s.csv")


def test_photos_that_tie_are_taken_together():
    is_right = np.array([True, False, True, False])
    assert metrics.label_average_precision(np.array([3, 2, 2, -np.inf]), is_right) == pytest.approx((1 + 2 / 3) / 2)
    assert metrics.label_average_precision(np.ones(4), is_right) == 0.5
