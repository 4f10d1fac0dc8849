"""The panel, and many photos at once."""

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tagbrowser.gui.browse.grid.tiles import link_box
from tagbrowser.gui.jobs.learner import Learner
from tagbrowser.gui.panel.chips import cross_box
from tagbrowser.library import Library
from tests import pictures
from tests.gui.user import CONTROL, LEFT, SHIFT
from tests.toys import SmallToyEncoder, keywords_by_name


def having(user, keyword):
    return {name for name, words in keywords_by_name(user.library).items() if keyword in words}


def test_numbers_and_rows_stay_put_when_suggestions_are_decided(user):
    user.click_photo("blue5.jpg")
    before, place = user.offers(), user.panel.offers.list.mapToGlobal(user.panel.offers.list.pos())
    user.press("Alt+1", "Alt+Shift+2")
    assert user.offers()[: len(before)] == before
    assert user.panel.offers.list.mapToGlobal(user.panel.offers.list.pos()) == place
    assert [offer.state for offer in user.panel.offers.list.offers[:2]] == ["everywhere", "rejected"]
    assert user.chips() == before[:1]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert [offer.state for offer in user.panel.offers.list.offers[:2]] == ["open", "open"]


def test_suggestions_are_fitted_anew_after_a_pause_and_the_list_on_show_stays(user, qtbot):
    fits = user.library._engines.get().suggester.fits
    user.window.findChild(Learner)._lull.setInterval(0)
    user.click_photo("blue5.jpg")
    before = fits._fit
    user.press("Alt+1")
    shown = list(user.panel.offers.list.offers)
    qtbot.waitUntil(lambda: fits._fit is not before, timeout=30_000)
    user.wait()
    assert user.panel.offers.list.offers == shown
    with Library(encoder=SmallToyEncoder()) as fresh:
        ids = fresh.ids()
        assert user.library.suggest(ids) == fresh.suggest(ids)


def test_typing_separates_nests_and_quotes(user):
    user.add('People > "Surname, Firstname", gull|young, nest')
    assert keywords_by_name(user.library)["blue0.jpg"] - {"sea", "boat"} == {
        "People|Surname, Firstname",
        "gull|young",
        "nest",
    }
    assert user.grid.hasFocus()


@pytest.mark.parametrize(
    ("typed", "keys", "expected"),
    [("mu", ["Tab", "Return"], "Places|Mull"), ("fo", ["Down", "Return"], "forest"), ("sun", ["Return"], "sun")],
)
def test_completion_is_taken_only_when_asked_for(user, typed, keys, expected):
    user.press("Ctrl+K")
    user.type(typed)
    assert user.panel.entry.popup.isVisible()
    user.press(*keys)
    assert keywords_by_name(user.library)["blue0.jpg"] == {"sea", "boat", expected}


def test_a_mistake_in_typing_is_named_and_the_text_kept(user):
    user.add('"Surname, Firstname')
    assert "not closed" in user.notice() and user.panel.entry.text() == '"Surname, Firstname'


def test_a_keyword_comes_off_by_mouse_or_by_key(user):
    chips = user.panel.keywords
    user.click(chips.viewport(), cross_box(chips.visualItemRect(chips.item(0))).center())
    assert len(user.chips()) == 1
    user.press("Ctrl+Shift+K", "Delete", "Esc")
    assert keywords_by_name(user.library)["blue0.jpg"] == set() and user.grid.hasFocus()


def test_no_key_deletes_a_file_or_a_keyword_from_the_grid(user, shoots):
    before = keywords_by_name(user.library)
    user.press("Ctrl+A", "Delete", "Backspace", "Shift+Delete", "Ctrl+Delete", "Ctrl+Backspace", "Ctrl+X", "X")
    assert len(list(shoots.rglob("*.jpg"))) == 18 and keywords_by_name(user.library) == before


def test_with_several_selected_accepting_applies_where_suggested_and_again_to_all(user):
    user.click_photo("blue3.jpg")
    user.click_photo("blue5.jpg", SHIFT)
    user.click_photo("red0.jpg", CONTROL)
    assert "sea, 1 of 4" in user.chips()
    suggestions, number = user.panel.offers.list, user.number_of("sea")
    assert suggestions.strength(suggestions.offers[number - 1]) == "2 of 4"
    user.choose("sea")
    user.press("Return")
    assert "red0.jpg" not in having(user, "sea") and {"blue4.jpg", "blue5.jpg"} < having(user, "sea")
    assert [name for at, name in enumerate(user.shown()) if user.grid.tile(at).highlighted] == [
        "blue4.jpg",
        "blue5.jpg",
    ]
    user.press("Return")
    assert "sea, 4 of 4" in user.chips()
    user.press("Ctrl+Z", "Ctrl+Z")
    assert len(having(user, "sea")) == 4


def test_a_held_delete_key_does_not_undo_an_acceptance(user):
    user.click_photo("blue5.jpg")
    user.choose("sea")
    user.press("Return")
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Delete, Qt.KeyboardModifier.NoModifier, autorep=True)
    QApplication.sendEvent(user.panel.offers.list, held)
    user.wait()
    assert "blue5.jpg" in having(user, "sea")
    user.press("Delete")
    assert "blue5.jpg" not in having(user, "sea")


def test_a_groups_header_adds_a_keyword_to_all_of_it(user):
    user.menu("View", "Group", "By folder")
    user.click(user.grid.viewport(), link_box(user.grid.header_box(0), user.grid.fontMetrics()).center())
    user.type("Tiree")
    user.press("Return")
    assert having(user, "Tiree") == {f"blue{number}.jpg" for number in range(6)}


def test_keywords_are_copied_and_pasted_as_one_step(user):
    user.add('"Smith, J"')
    user.press("Ctrl+C")
    user.click_photo("red4.jpg")
    user.press("Shift+Right", "Ctrl+V")
    assert keywords_by_name(user.library)["red5.jpg"] == {"sea", "boat", "Smith, J"}
    user.press("Ctrl+Z")
    assert having(user, "Smith, J") == {"blue0.jpg"}


def test_one_key_goes_to_the_next_photo_that_needs_work(user):
    user.press("N")
    assert user.selected() == ["blue4.jpg"]
    user.press("N", "N")
    assert user.selected() == ["green4.jpg"]


def test_review_accepts_what_is_not_struck_out_and_rejects_the_rest(user):
    user.press("R")
    user.type("forest")
    user.press("Return")
    assert set(user.shown()[:2]) == {"green4.jpg", "green5.jpg"}
    first, second, *rest = user.shown()
    user.press("Right", "Shift+X")
    user.click_photo(first)
    user.click_photo(second)
    user.press("Return")
    assert having(user, "forest") - {f"green{number}.jpg" for number in range(4)} == {second}
    assert not {first, second, *rest} & set(user.shown())
    user.press("Ctrl+Z")
    assert {first, second} <= set(user.shown())
    user.press("Esc")
    assert len(user.shown()) == 18 and user.grid.struck is None


def test_a_review_accepts_only_photos_that_have_been_on_screen(user, shoots):
    for number in range(6, 90):
        pictures.photo(shoots / "green" / f"green{number}.jpg", colour="green")
    user.press("F5", "R")
    user.type("forest")
    user.press("Return")
    first_screen, shown = user.names(user.grid.visible_ids), user.shown()
    user.press("End", "Return")
    accepted = having(user, "forest")
    assert {first_screen[0], shown[-1]} < accepted and shown[len(shown) // 2] not in accepted


def test_to_review_ranks_keywords_by_waiting_photos(user, shoots):
    for number in range(6, 9):
        pictures.photo(shoots / "green" / f"green{number}.jpg", colour="green")
    user.search("keyword:sea")
    user.press("F5", "Ctrl+3")
    assert not user.window.toolbar.search.text()
    words = user.workspace.to_review.words
    assert words.index("forest") < words.index("sea")
    user.press(*["Down"] * words.index("forest"), "Return")
    assert user.window.session.location.review == "forest"
    user.press("Return", "Esc")
    assert user.workspace.to_review.hasFocus() and "forest" not in user.workspace.to_review.words


def test_accepting_all_above_a_confidence_is_previewed_and_is_one_step(user):
    before = keywords_by_name(user.library)
    user.press("Ctrl+Shift+A")
    dialog = user.dialog
    dialog.confidence.setFocus()
    user.press("Home")
    promised = int(dialog.accept_button.text().split()[1])
    assert promised and dialog.sample.ids and keywords_by_name(user.library) == before
    user.click_button("Accept")
    assert sum(map(len, keywords_by_name(user.library).values())) == sum(map(len, before.values())) + promised
    user.press("Ctrl+Z")
    assert keywords_by_name(user.library) == before


def test_the_history_goes_back_and_forward_several_steps(user):
    for word in ("one", "two", "three"):
        user.add(word)
    user.press("Ctrl+Shift+H")
    assert user.dialog.table.topLevelItem(0).text(0) == "Add “three”"
    user.press("Down")
    user.click_button("Undo this")
    assert keywords_by_name(user.library)["blue0.jpg"] == {"sea", "boat", "one"}
    user.press("Up")
    user.click_button("Redo up")
    assert "three" in keywords_by_name(user.library)["blue0.jpg"]


def test_the_audit_proposes_and_fixes_only_what_is_not_struck_out(user):
    user.click_photo("green4.jpg")
    user.press("Shift+Right")
    user.add("Forest")
    user.press("Ctrl+Shift+C")
    dialog = user.dialog
    assert dialog.tree.currentItem().text(0) == "Forest → forest"
    QTest.mouseClick(dialog.grid.viewport(), LEFT, pos=dialog.grid.cell(0).center())
    assert dialog.fix_button.text() == "Replace 1"
    user.press("Return")
    assert len(having(user, "Forest")) == 1 and len(having(user, "forest")) == 5
    user.press("Esc", "Ctrl+Z")
    assert len(having(user, "Forest")) == 2


def test_a_suggestion_can_be_banished_from_every_photo(user):
    user.click_photo("green5.jpg")
    user.choose("forest")
    user.menu("Photo", "Never suggest this")
    user.click_photo("green4.jpg")
    assert "forest" not in user.offers()


def test_a_backing_photo_can_be_looked_at_without_losing_ones_place(user):
    user.click_photo("green5.jpg")
    user.choose("forest")
    user.click(user.panel.offers.backing, QPoint(20, 20))
    assert user.dialog.keywords.text() == "forest"
    user.press("Esc")
    assert user.selected() == ["green5.jpg"]


def test_to_review_is_ready_before_it_is_opened(user):
    queues = user.library.review.queues()
    assert queues.is_whole and len(queues.photos["forest"]) == 2


def test_a_review_uses_the_nested_keyword_that_a_bare_name_means_and_keeps_strikes_on_leaving(user):
    user.press("R")
    user.type("Mull")
    user.press("Return")
    assert user.window.session.location.review == "Places|Mull"
    (struck,) = user.library.photos(user.grid.selected_ids())
    user.press("X", "Esc")
    assert user.library.photos([struck.id])[0].rejected == ("Places|Mull",) and len(having(user, "Places|Mull")) == 4


def test_keys_typed_ahead_of_a_search_reach_its_results_and_not_the_old_ones(user):
    user.press("Ctrl+F")
    user.type("folder:red")
    user.press("Ctrl+A", "Backspace")
    with user.library._engines.get().searcher():
        user.window.toolbar.search.setText("folder:green")
        user.press("Return", "Ctrl+A", "Ctrl+K", wait=False)
        assert not user.selected()
    user.wait()
    user.type("Argyll")
    user.press("Return")
    assert having(user, "Argyll") == {f"green{number}.jpg" for number in range(6)}


def test_the_keyboard_shows_which_photos_a_suggestion_is_for_before_accepting(user):
    user.press("A", "Ctrl+J")
    offer = user.panel.offers.list.offers[0]
    assert {photo for at, photo in enumerate(user.grid.results.ids) if user.grid.tile(at).highlighted} == set(
        offer.photos
    )


def test_the_text_tower_loads_while_a_keyword_is_being_typed(user, encoder):
    user.panel.entry.setFocus()
    encoder.texts.clear()
    user.type("kingfisher")
    assert encoder.texts == [""]
