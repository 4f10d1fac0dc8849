"""Back and Forward."""

from tagbrowser.gui.app.location import Location, Navigation, Visit


def test_back_and_forward_return_to_the_search_and_to_the_photo(user):
    user.click_photo("green3.jpg")
    user.search("name:red")
    user.click_photo("red2.jpg")
    user.press("Ctrl+4")
    assert user.shown() == []
    user.press("Alt+Left")
    assert (user.window.toolbar.search.text(), len(user.shown()), user.selected()) == ("name:red", 6, ["red2.jpg"])
    user.click(user.window.toolbar.back)
    assert (user.window.toolbar.search.text(), len(user.shown()), user.selected()) == ("", 18, ["green3.jpg"])
    assert not user.window.toolbar.back.isEnabled()
    user.press("Alt+Right")
    assert user.selected() == ["red2.jpg"]
    user.search("name:blue")
    assert not user.window.toolbar.forward.isEnabled()


def test_back_returns_into_a_review(user):
    user.workspace.start_review("forest")
    user.wait()
    user.press("Esc")
    assert not user.workspace.review.isVisible()
    user.press("Alt+Left")
    assert user.workspace.review.isVisible() and "forest" in user.workspace.review.title.text()


def test_typing_a_search_and_looking_at_a_photo_leave_one_visit():
    history = Navigation(Visit(Location()))
    for place in (
        Location(query="s"),
        Location(query="sea"),
        Location(query="sea", mode="large"),
        Location(query="sea"),
    ):
        history = history.visiting(place, None)
    assert [visit.location for visit in history.past] == [Location()]
