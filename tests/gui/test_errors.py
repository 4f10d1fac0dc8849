"""An evaluation's errors in the window, as docs/research.md leads to them."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tagbrowser.evaluation import verdicts
from tagbrowser.evaluation.running import evaluate
from tests import toys
from tests.gui.test_inspector import choose, turn_to


def mine(graph):
    return graph.similarity @ graph.links


@pytest.fixture
def researcher(launch, library, shoots, tmp_path, monkeypatch):
    labels = toys.labelled(tmp_path / "study")
    options = {"experiments": ["suggestions", "clustering"], "features": "hsv", "queries": 1, "step": 50}
    evaluate(labels.with_name("photos"), tmp_path / "run", labels=labels, rankers=mine, **options)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(tmp_path / "run" / "results.json"), ""))
    user = launch(library, shoots)
    user.menu("File", "Open a run of an evaluation")
    user.click_button("Add the folder")
    return user


def click_cell(user, table, word, column):
    row = [each[0].value for each in table.figures.rows].index(word)
    table.scrollTo(index := table.figures.index(row, column))
    user.click(table.viewport(), table.visualRect(index).center())
    return table.figures.rows[row][column].value


def marks_shown(user):
    return [user.grid.tile(at).verdicts for at in range(len(user.grid.results.ids))]


def test_from_a_run_to_the_worst_photos_and_a_keywords_false_positives(researcher):
    user, errors = researcher, researcher.window.inspector.errors
    choose(user, errors.one, "mine")
    scores = [verdicts.quality(marks) for (marks,) in marks_shown(user)]
    assert len(scores) == 12 and scores == sorted(scores) and scores[0] < scores[-1]
    assert click_cell(user, errors.keywords, "sea", 4) == len(user.shown()) > 0
    assert all(("sea", "wrong") in marks for (marks,) in marks_shown(user))
    choose(user, errors.other, "most used")
    assert marks_shown(user) and all(set(one) != set(other) for one, other in marks_shown(user))
    user.press("Ctrl+I")
    assert not user.grid.verdicts


def test_two_clusterings_side_by_side(researcher):
    user, errors = researcher, researcher.window.inspector.errors
    choose(user, errors.task, "clusters")
    choose(user, errors.one, "one cluster")
    assert len(user.grid.results.sections) == 1 and len(user.shown()) == 50
    missed = errors.confusions.figures.rows[0][0].value
    assert click_cell(user, errors.confusions, missed, 2) == len(user.shown())
    choose(user, errors.other, "auto")
    assert 0 < len(user.shown()) < 50 and all(one[0][0] != other[0][0] for one, other in marks_shown(user))


def test_the_map_colours_by_error_zooms_and_narrows_the_grid(researcher):
    user, page = researcher, researcher.window.inspector.map
    turn_to(user, page)
    choose(user, page.colour, "by error")
    assert page.colouring.legend and "Not in an open run" not in page.colouring.legend
    choose(user, page.colour, "by label")
    assert "forest" in page.colouring.legend
    points = page.points()
    QTest.mouseMove(page, QPoint(*points[0].round().astype(int).tolist()))
    assert page.pointed in page.ids

    middle = int(np.median(points[:, 0]))
    corners = [QPoint(1, 35), QPoint(middle, 35), QPoint(middle, page.height() - 1), QPoint(1, page.height() - 1)]
    QTest.mousePress(page, Qt.MouseButton.LeftButton, pos=corners[0])
    for corner in corners[1:]:
        QTest.mouseMove(page, corner)
    QTest.mouseRelease(page, Qt.MouseButton.LeftButton, pos=corners[-1])
    user.wait()
    assert set(user.grid.results.ids) == set(page.ids[points[:, 0] < middle]) and len(page.ids) == 12
    page.zoom(2)
    assert np.ptp(page.points()[:, 0]) == pytest.approx(2 * np.ptp(points[:, 0]))


def test_the_map_follows_the_features(user):
    inspector = user.window.inspector
    user.press("Ctrl+I")
    turn_to(user, inspector.map)
    before = dict(zip(inspector.map.ids.tolist(), inspector.map.points().tolist(), strict=True))
    choose(user, inspector.controls.features, "six")
    after = dict(zip(inspector.map.ids.tolist(), inspector.map.points().tolist(), strict=True))
    assert before.keys() == after.keys() and before != after


def test_the_cut_decides_the_confusions_and_the_curve_follows_the_keyword(researcher):
    user, errors = researcher, researcher.window.inspector.errors
    choose(user, errors.one, "mine")
    assert errors.cut.k.value() == 5 and not errors.confusions.figures.rows
    errors.cut.k.setFocus()
    for _ in range(3):
        user.press("Down")
    assert all(len(verdicts.words(marks, "right", "wrong")) <= 2 for (marks,) in marks_shown(user))
    missed, given, count = (each.value for each in errors.confusions.figures.rows[0])
    user.click(errors.details.tabBar(), errors.details.tabBar().tabRect(1).center())
    cell = errors.matrix.cells.index(*map(errors.matrix.cells.words.index, (missed, given)))
    errors.matrix.scrollTo(cell)
    user.click(errors.matrix.viewport(), errors.matrix.visualRect(cell).center())
    assert len(user.shown()) == count
    click_cell(user, errors.keywords, "forest", 0)
    assert errors.curve.title == "forest: AP 1.000"
    choose(user, errors.cut.by, "scores")
    errors.cut.threshold.setValue(1000)
    user.wait()
    assert not any(verdicts.words(marks, "right", "wrong") for (marks,) in marks_shown(user))
