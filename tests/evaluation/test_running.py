"""Whole evaluations, on generated photos whose colour gives their keywords away."""

import csv
import json
import re
import shutil
import sys
from dataclasses import replace
from datetime import datetime, timedelta
from types import SimpleNamespace

import lxml.html
import numpy as np
import pytest

from tagbrowser.__main__ import main
from tagbrowser.datasets import read_dataset
from tagbrowser.errors import Cancelled, InputError
from tagbrowser.evaluation import protocols, running
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.running import SCRATCH_NAME
from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED, Job
from tests.pictures import photo

MARKUP = '<script>alert("&")</script>'
SCENES = {"#d03030": ["poppy", MARKUP], "#30a050": ["tree", "moss"], "#3050d0": ["sea", "boat"]}
QUICK = Options(queries=1, step=25)
SUGGESTIONS, RANKING = (replace(QUICK, experiments=(name,)) for name in ("suggestions", "ranking"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three albums of 20 photos. Each of ten days has two photos of each."""
    folder = tmp_path_factory.mktemp("photos")
    for number in range(60):
        scene, (colour, words) = number % 3, list(SCENES.items())[number % 3]
        taken = datetime(2020, 5, 1) + timedelta(days=number // 6, minutes=number)
        exposure = {"iso": 100 * 4**scene, "time": 0.01, "f_number": 4, "focal_length": 35}
        photo(
            folder / f"album {scene}" / f"{number}.jpg", words, colour=colour, taken=taken, caption=words[0], **exposure
        )
    return folder


@pytest.fixture
def annotated(tmp_path):
    """MIRFLICKR's layout. Each photo is tagged with noise, then its scene's words; the first of those is a concept."""
    pictures, concepts = tmp_path / "set" / "mirflickr", tmp_path / "set" / "annotations"
    for made in (pictures / "meta" / "tags_raw", concepts):
        made.mkdir(parents=True)
    for scene, (colour, words) in enumerate(SCENES.items()):
        numbers = range(1 + scene, 31, 3)
        (concepts / f"{words[0]}.txt").write_text("\n".join(map(str, numbers)))
        for number in numbers:
            photo(pictures / f"im{number}.jpg", colour=colour)
            (pictures / "meta" / "tags_raw" / f"tags{number}.txt").write_text(f"D200\n{words[0].title()}\n{words[1]}")
    (concepts / "sea_r1.txt").write_text("3\n6")
    (concepts / "indoor.txt").write_text("1")
    (tmp_path / "index.noun").write_text("poppy\nsea\ntree")
    (tmp_path / "noun.exc").write_text("")
    return tmp_path / "set"


@pytest.fixture
def library():
    with Library() as library:
        yield library


def evaluate(folder, out, library, options, keep=None, job=UNWATCHED):
    return running.evaluate(folder, out, library=library, keep=keep, job=job, **vars(options))


def rows(report, table, **where):
    (found,) = (each for each in report.findings.tables if each.name == table)
    return [row for row in found.records() if where.items() <= row.items()]


def figure(report, table, column, **where):
    (row,) = rows(report, table, **where)
    return row[column]


def test_a_photographers_folder(folder, library, tmp_path):
    before, stages = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}, set()
    report = evaluate(folder, tmp_path, library, QUICK, job=Job(lambda progress: stages.add(progress.stage)))

    assert figure(report, "suggestions", "p1", method="auto") == figure(report, "suggestions", "p1", method="MMRA") == 1
    assert figure(report, "suggestions", "p1", method="most used") == pytest.approx(1 / 3)
    for table in ("li-table-3", "li-table-4"):
        methods = [row["method"] for row in rows(report, table)]
        assert methods == ["auto", "most used", "ceiling", "random order", "MCKA", "RWBA", "ISAA", "MMRA"]
    assert len(rows(report, "li-figure-5-hsv")) == 81
    curve = rows(report, "hirota-tags-descriptors-curves", method="CAGG, kNN by image")
    assert [row["photos without tags"] for row in curve] == [0, 25, 50]
    assert curve[0]["ARI"] == pytest.approx(1)
    assert figure(report, "hirota-exposure-descriptors", "ARI", method="one cluster") == 0
    assert sum(row["rank by FM"] or 0 for row in rows(report, "hirota-tags-descriptors")) == pytest.approx(15)
    assert {"Analysing", "Ranking from hsv", "Clustering descriptors without tags"} <= stages

    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert results["tables"]["suggestions"]["rows"] == rows(report, "suggestions")
    with (tmp_path / "suggestions.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["p5"]) for row in csv.DictReader(file)] == [row["p5"] for row in rows(report, "suggestions")]
    page = lxml.html.fromstring((tmp_path / "report.html").read_bytes())
    assert page.xpath("//svg//polyline") and page.xpath("//figure/img")
    assert all(link.startswith("data:image/jpeg") for link in page.xpath("//@src | //@href"))
    assert MARKUP in page.text_content() and not page.xpath("//script")

    assert library.count() == 0
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


def test_whole_days_are_hidden_with_their_captions(folder, library, tmp_path):
    with Library(tmp_path / "scratch.sqlite") as scratch:
        corpus = Corpus(read_dataset(folder, 10), scratch, library, UNWATCHED)
        first, again, other = (protocols.hidden_keywords(corpus, np.random.default_rng(seed)) for seed in (0, 0, 1))
    hidden, days = list(first.references), corpus.table.taken // 86400
    assert hidden == list(np.flatnonzero(np.isin(days, days[hidden])))
    assert len(hidden) == 12
    assert first.tags[hidden].nnz == 0
    assert sorted([*hidden, *first.table.texts]) == list(range(60))
    assert hidden == list(again.references) != list(other.references)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("days", "how"), [([48, 19, 19, 14], "whole days"), ([99, 1], "one by one")])
def test_a_long_day_never_hides_most_of_the_photos(days, how, seed):
    table = SimpleNamespace(taken=np.repeat(np.arange(len(days)) * 86400.0, days), folder=SimpleNamespace(codes=0))
    hidden, note = protocols._hide(table, np.ones(100, bool), np.random.default_rng(seed))
    assert 20 <= hidden.sum() <= 50
    assert how in note


def test_the_users_features_and_unsaved_keywords_are_used_and_left_alone(folder, library, tmp_path):
    library.index(folder)
    library.add(library.ids(), ["holiday"])
    revision, stages = library.catalog.revision(), set()
    report = evaluate(folder, tmp_path, library, SUGGESTIONS, job=Job(lambda progress: stages.add(progress.stage)))
    assert "Analysing" not in stages
    assert all("holiday" in sample.reference for sample in report.findings.ranked)
    assert library.catalog.revision() == revision


def test_kept_features_give_the_same_figures_with_no_analysis(folder, library, tmp_path):
    options, stages = replace(QUICK, experiments=("clustering",)), set()
    first = evaluate(folder, tmp_path, library, options, tmp_path / "kept")
    again = evaluate(folder, tmp_path, library, options, tmp_path / "kept", Job(lambda p: stages.add(p.stage)))
    assert first.findings == again.findings
    assert "Analysing" not in stages
    with Library(tmp_path / "kept" / SCRATCH_NAME) as same, pytest.raises(InputError, match="catalogue in use"):
        evaluate(folder, tmp_path, same, options, tmp_path / "kept")


def test_the_first_papers_protocol(annotated, library, tmp_path):
    report = evaluate(annotated, tmp_path / "out", library, replace(QUICK, wordnet=tmp_path))
    (note,) = (table.note for table in report.findings.tables if table.name == "li-table-3")
    assert "keeps 3 of 7 tags" in note and "3 of 4 concepts" in note
    assert "22 photos" in note  # only two of the ten with the sea have it in the strict sense
    assert figure(report, "li-table-3", "MAP", method="owner's order, unfiltered") == 1 / 2
    assert figure(report, "li-table-3", "MAP", method="owner's order") == 1
    assert figure(report, "li-table-3", "MAP", method="MMRA", mode="raw") == 1
    assert figure(report, "li-table-3", "MAP", method="most used", mode="all") == pytest.approx(
        (10 + 2 / 2 + 10 / 3) / 22
    )
    assert any(note.startswith("Clustering was not measured") for note in report.findings.notes)


def test_grades_from_a_csv(annotated, library, tmp_path):
    grades = tmp_path / "grades.csv"
    options = replace(RANKING, relevance=grades, tag_filter=False)
    grades.write_text("file,keyword,relevance\nim2.jpg,D200,3\nim2.jpg,unheard of,4\n")
    report = evaluate(annotated, tmp_path / "out", library, options)
    assert figure(report, "li-table-4", "NDCG@5", method="most used") == 1
    grades.write_text("file,keyword,relevance\nim2.jpg,sea,3\nim99.jpg,sea,4\n")
    with pytest.raises(InputError, match=r"grades\.csv, line 3: im99\.jpg is not among"):
        evaluate(annotated, tmp_path / "out", library, options)


def test_a_dataset_says_what_is_hidden(folder, library, tmp_path):
    shutil.copytree(folder, tmp_path / "set" / "photos")
    lines = [
        json.dumps({"file": f"album {n % 3}/{n}.jpg", "keywords": [f"theme {n % 3}"], "keywords_hidden": n < 3})
        for n in range(30)
    ]
    (tmp_path / "set" / "truth.jsonl").write_text("\n".join(lines))
    report = evaluate(tmp_path / "set", tmp_path, library, SUGGESTIONS)
    assert sorted((s.photo, s.reference) for s in report.findings.ranked) == [(n, (f"theme {n}",)) for n in range(3)]
    (tmp_path / "set" / "photos" / "album 1" / "4.jpg").unlink()
    with pytest.raises(InputError, match=r"truth\.jsonl, line 5: There is no photo album 1/4\.jpg"):
        evaluate(tmp_path / "set", tmp_path, library, SUGGESTIONS)


def test_refusals(folder, library, tmp_path):
    with pytest.raises(InputError, match="There are no photos"):
        evaluate(tmp_path, tmp_path / "out", library, QUICK)
    few = photo(tmp_path / "few" / "a.jpg", ["sea"])
    with pytest.raises(InputError, match="at least 10 photos with keywords, not 1"):
        evaluate(few.parent, tmp_path / "out", library, QUICK)
    with pytest.raises(InputError, match="Cannot write the report"):
        evaluate(folder, few, library, QUICK)
    with pytest.raises(Cancelled):
        evaluate(folder, tmp_path / "out", library, QUICK, job=Job(cancelled=lambda: True))
    assert not list((tmp_path / "out").iterdir())


def test_the_command_goes_on_past_a_broken_photo(folder, tmp_path, monkeypatch, capsys):
    shutil.copytree(folder / "album 0", tmp_path / "photos")
    (tmp_path / "photos" / "broken.jpg").write_bytes(b"not a picture")
    words = ["evaluate", str(tmp_path / "photos"), "--out", str(tmp_path / "out"), "--only", "suggestions", "--json"]
    monkeypatch.setattr(sys, "argv", ["tagbrowser", *words])
    assert main() == 3
    printed, notes = capsys.readouterr()
    assert json.loads(printed.splitlines()[0]).items() >= {"table": "suggestions", "method": "auto", "p1": 1}.items()
    assert re.search(r"broken\.jpg: ", notes)
