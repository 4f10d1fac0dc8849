"""Phrasing, weaker matches, and the text in photos."""

import pytest
from PySide6.QtWidgets import QApplication

from tests import pictures, toy_text
from tests.toys import keywords_by_name, photo_at


def chips(user):
    return [chip for chip in user.workspace.found.chips if chip.isVisible()]


def test_what_was_understood_shows_as_a_chip_that_a_click_takes_back(user):
    user.search("sunste May 2020")
    assert [chip.text() for chip in chips(user)] == ["sunset, for “sunste”  ×", "May 2020  ×"]
    assert {name[:3] for name in user.shown()} == {"red"}
    assert user.workspace.filters.buttons["date"].text() == "2020-05"
    user.click(chips(user)[0])
    assert user.window.session.location.query == '"sunste" May 2020' and len(chips(user)) == 1
    assert user.shown() == []


@pytest.fixture
def reader(launch, library, folder, monkeypatch):
    """A user who has turned reading on, in a library of three photos."""
    for name, stand_in in toy_text.installer().items():
        monkeypatch.setattr(f"tagbrowser.runtime.text.{name}", stand_in)
    for colour in toy_text.SIGNS:
        pictures.photo(folder / f"{colour}.jpg", colour=colour, caption="At the quay")
    user = launch(library, folder)
    assert not user.panel.text.isVisible()
    user.menu("File", "Read the text in photos")
    assert "modelscope.cn" in user.workspace.text_banner.text.text() and not library.text.is_on
    user.click_button("Read text")
    return user


def test_an_empty_result_offers_the_weaker_matches_until_the_query_changes(reader):
    reader.search("30798")
    assert reader.shown() == [] and "1 photo that may match" in reader.grid.empty_text
    reader.click_button("Show 1 weaker")
    assert reader.shown() == ["blue.jpg"] and reader.grid.results.sections[-1].label == "Weaker matches"
    reader.search("30794")
    assert reader.shown() == []


def test_text_is_found_shown_copied_and_accepted(reader, library, folder):
    reader.search("edinburgh")
    assert reader.shown() == ["red.jpg"] and reader.panel.text.found.text().startswith("≈ NO ENTRY · Runner 1987")
    reader.press("E", "Ctrl+Shift+T")
    assert QApplication.clipboard().text().splitlines()[:2] == ["NO ENTRY", "Runner 1987"]
    assert not any(keywords_by_name(library).values())
    for button in ("Add as keywords", "Add to the caption"):
        reader.press("Ctrl+T")
        reader.dialog.text.setFocus()
        reader.press("Ctrl+Home", "Shift+End")
        reader.click_button(button)
    photo = photo_at(library, folder / "red.jpg")
    assert (list(photo.keywords), photo.facts.fields["caption"]) == (["NO ENTRY"], "At the quay\nNO ENTRY")
    reader.press("Ctrl+,")
    reader.click_button("Turn off")
    reader.click_button("Erase")
    assert not library.text.is_on and not reader.panel.text.isVisible()
    assert keywords_by_name(library)["red.jpg"] == {"NO ENTRY"}
