"""What could not be done is seen, and does not happen later."""

from tagbrowser.catalog import locks
from tagbrowser.errors import CatalogError
from tagbrowser.records import Scope


def test_a_removal_that_was_refused_takes_no_later_keywords(user, library, shoots):
    user.add("early")
    user.click_row(user.window.sidebar.folders, str(shoots))
    with locks.exclusive(library.locations.catalog, "indexing"):
        user.menu("File", "Remove folder from the catalogue")
        user.click_button("Remove")
    user.click_photo("blue1.jpg")
    user.add("later")
    assert "not done" in user.notice()
    user.click_button("Try again")
    assert "Ask again" in user.notice()
    user.press("F5")
    assert library.count(Scope(view="unsaved")) == 2


def test_the_question_names_the_collections_that_would_lose_photos(user, library, shoots):
    library.add_to_collection("Best <b>", library.ids()[:1])
    user.click_row(user.window.sidebar.folders, str(shoots))
    user.menu("File", "Remove folder from the catalogue")
    assert any("“Best <b>”" in getattr(each, "text", str)() for each in user.dialog.children())
    user.click_button("Remove")
    assert not library.ids()


def test_the_window_stays_open_to_show_an_edit_that_failed(user, library, monkeypatch):
    def full(*arguments):
        raise CatalogError("The disk is full.")

    monkeypatch.setattr(library, "set_fields", full)
    user.press("5", wait=False)
    user.press("Ctrl+Q")
    assert user.window.isVisible() and user.notice() == "The disk is full."
    assert user.window.close()
