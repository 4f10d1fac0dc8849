"""The search field, which completes keywords and filters."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from tagbrowser.core import keywords
from tagbrowser.core.text import fold
from tagbrowser.gui.widgets import icons, wording
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.gui.widgets.keyword_entry import KeywordEntry
from tagbrowser.searching.query import FILTERS, canonical_name, quote_filter

_MAX_SHOWN = 10
_LAST_TERM = re.compile(r"""(?<![^\s(,-])(?:(?P<name>\w+):(?: +$)?(?P<value>"[^"]*|[^\s"(),]*)|(?P<word>\w{2,}))$""")
_HELP = (
    "sunset beach      what photos show, and their keywords",
    "Anna on the beach   street no cars   last summer   before 2015   5 stars",
    "vertical   square   panorama   black and white",
    '"old town"   -car   cat OR dog',
    "keyword:Places   folder:Mull   date:2015-05   place:Oban",
    "iso:<400   aperture:2.8   focal:24-70   rating:>=3   label:red   flag:pick",
    "camera:x100   lens:35mm   person:Anna   faces:>2   month:may   text:1234",
)


class SearchEntry(KeywordEntry):
    def __init__(self) -> None:
        super().__init__("Search", Completions())
        self.values: Sequence[tuple[str, str]] = ()  # each with the name of its filter
        self.setClearButtonEnabled(True)
        self.setMinimumWidth(150)
        self.setAcceptDrops(False)  # a dropped picture is for the window
        self.setPlaceholderText("Search, such as: vertical water at dusk")
        self.setToolTip(wording.tooltip(*_HELP))
        self.addAction(icons.icon("search"), self.ActionPosition.LeadingPosition)
        self.completed.connect(self._offer_values)

    def _last_term(self) -> re.Match[str] | None:
        """Match the word or filter at the end, which the query parser would refuse while it is incomplete."""
        text = self.text()
        last = _LAST_TERM.search(text, max(len(text) - 200, 0))
        return None if last is None or text.count('"', 0, last.start()) % 2 else last

    def awaits_value(self) -> bool:
        """Tell whether the text ends in a filter whose value is missing, or is being chosen from the list."""
        last = self._last_term()
        return bool(last and last["name"] and (not last["value"] or self.popup.isVisible()))

    def offers(self) -> tuple[str, list[str]]:
        text, last = self.text(), self._last_term()
        if last is None or self.cursorPosition() < len(text):
            return text, []
        name, typed = canonical_name(last["name"] or ""), (last["word"] or last["value"]).lstrip('"')
        wanted = fold(typed)
        paths = self.completions.matching(typed) if typed else self.completions.paths[:_MAX_SHOWN]
        own = [keywords.leaf(path) for path in paths if path in self.completions.paths[: self.completions.own]]
        found = [quote_filter(name, word) for word in own] if name in ("keyword", "person") else []
        if not name:
            found += [word if word.replace(" ", "").isalnum() else quote_filter("keyword", word) for word in own[:6]]
            found += [f"{each}:" for each in FILTERS if each.startswith(wanted)]
        offered = (pair for pair in self.values if name in ("", pair[0]))
        found += [quote_filter(*pair) for pair in offered if f" {wanted}" in f" {fold(pair[1])}"]
        return text[: last.start()], [each for each in dict.fromkeys(found) if each != last[0]][:_MAX_SHOWN]

    def _offer_values(self) -> None:
        if self.awaits_value():
            self.textEdited.emit(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and not self.popup.isVisible():
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)
