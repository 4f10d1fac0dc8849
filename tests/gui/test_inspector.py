import pytest
from PySide6.QtCore import QPoint, Qt


@pytest.fixture
def inspector(user):
    assert not user.window.inspector.isVisible()
    user.click_photo("blue5.jpg")
    user.press("Ctrl+I")
    return user.window.inspector


def turn_to(user, page):
    tabs = user.window.inspector.tabs
    user.click(tabs.tabBar(), tabs.tabBar().tabRect(tabs.indexOf(page)).center())


def choose(user, box, text):
    box.setFocus()
    user.press("Home")
    while not box.currentText().lower().startswith(text):
        assert box.currentIndex() < box.count() - 1
        user.press("Down")


def test_every_method_ranks_the_selected_photo_side_by_side(user, inspector):
    table = inspector.rankings.table
    for column in range(table.columnCount()):
        assert "sea" in {table.item(row, column).text().split()[1] for row in range(5) if table.item(row, column)}


def test_a_method_and_its_parameters_apply_at_once(user, inspector):
    choose(user, inspector.controls.method, "isaa")
    turn_to(user, inspector.graph)
    assert len(inspector.graph.graph.photos) > 1
    assert user.panel.offers.heading.text() == "Suggestions by ISAA"
    inspector.controls.ranking_form.fields["neighbours"].setFocus()
    user.press("Ctrl+A")
    user.type("1")
    user.press("Return")
    assert len(inspector.graph.graph.photos) == 1


@pytest.mark.parametrize("method", ["cagg", "agg", "maxmin"])
def test_the_papers_clusterings_arrange_the_grid_on_any_features(user, inspector, method):
    choose(user, inspector.controls.features, "six")
    choose(user, inspector.controls.clustering, method)
    assert user.grid.results.estimates and len(user.grid.results.sections) > 1 and len(user.shown()) == 18


def test_the_graph_joins_similar_photos_to_their_keywords(user, inspector):
    turn_to(user, inspector.graph)
    graph = inspector.graph.graph
    nearest = {graph.tags[tag].keyword for photo, tag in graph.edges if photo == 0}
    assert user.names(graph.photos[:1])[0].startswith("blue") and nearest == {"sea", "boat"}


def test_a_click_on_the_map_selects_in_the_grid(user, inspector):
    turn_to(user, inspector.map)
    points = inspector.map.points()
    at = int(points[:, 0].argmin())
    user.click(inspector.map, QPoint(*points[at].round().astype(int).tolist()))
    assert len(points) == 18 and user.selected()[0][:3] == user.names(inspector.map.ids)[at][:3]


def test_each_estimate_shows_the_photos_that_it_came_from(user, inspector):
    turn_to(user, inspector.sources)
    listed = inspector.sources.estimates
    (row,) = listed.findItems("≈ sea", Qt.MatchFlag.MatchExactly)
    user.click(listed.viewport(), listed.visualItemRect(row).center())
    assert {name[:4] for name in user.names(inspector.sources.strip.ids)} == {"blue"}


def test_closing_it_brings_the_default_method_back(user, inspector):
    choose(user, inspector.controls.method, "mmra")
    user.press("Ctrl+I")
    assert user.panel.offers.heading.text() == "Suggestions"
