"""The part of the side panel with the selection's keywords: their order, their number, and whether that is enough."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from tagbrowser.core import fields, keyword_order, keywords
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.tiles import guessed_keywords
from tagbrowser.gui.panel.chips import Chip, ChipList
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.records import Estimate, Photo, Shortfall

CAP = "keyword cap"  # the window's setting; 0 is none
_ORIGINS = {
    "file": "Read from the file",
    "typed": "Typed by you",
    "accepted": "A suggestion that you accepted",
    "imported": "Imported from another catalogue",
}
_OVERRULED = (
    "In the photo’s file, but its sidecar or a newer field leaves it out.\n"
    "Click or Enter takes it; × or Delete drops it. Until then, saving leaves it where it is."
)
_ESTIMATED = "Not recorded: estimated, and never saved.\nAccept the suggestion below to make it a keyword."
_COUNTING = (
    "A keyword counts for less the more of your photos have it,",
    "and for nothing if it was typed on many photos at once.",
    "Mark the photo as done, and it leaves Needs work for good.",
)


def why_it_needs_work(shortfall: Shortfall) -> str:
    if not shortfall.keywords:
        return "Needs work: it has no keywords"
    telling, needed = int(shortfall.counted + 0.5), max(int(shortfall.needed + 0.5), 1)
    if (telling := min(telling, needed - 1)) >= shortfall.keywords:
        return f"Needs work: about {needed} would do"
    return f"Needs work: {telling or 'none'} of them set it apart, and {needed} would do"


class OwnKeywords(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.heading, self.state, self.chips = kit.ElidedLabel("heading"), kit.ElidedLabel("dim"), ChipList("Keywords")
        self.chips.setAccessibleDescription(
            "Delete takes a keyword off, Enter pins it first, Ctrl and an arrow move it."
        )
        self.done = kit.button("Done", self._toggle_done, "quiet")
        self._is_done = False
        header = kit.row((self.heading, 1), self.done)
        self.setLayout(kit.column(header, (self.chips, 1), self.state, spacing=2))
        library = session.library
        self.chips.removed.connect(lambda word: session.edit(library.remove, self._ids(), [word]))
        self.chips.taken.connect(lambda word: session.edit(library.add, self._ids(), [word]))
        self.chips.pin_toggled.connect(self.toggle_pin)
        self.chips.moved.connect(self._pin)

    def _ids(self) -> list[int]:
        return self._session.selection.tolist()

    def mark_done(self, is_done: bool) -> None:
        self._session.edit(self._session.library.set_fields, self._ids(), {"done": fields.DONE * is_done})

    def _toggle_done(self) -> None:
        self.mark_done(not self._is_done)

    def _pin(self, words: Sequence[str]) -> None:
        library, ids = self._session.library, self._ids()
        self._session.edit(lambda: library.set_fields(ids, {}, first=words))

    def toggle_pin(self, keyword: str) -> None:
        """Put a keyword first or, if it is pinned, leave it to relevance again."""
        if any(chip.is_pinned and chip.keyword == keyword for chip in self.chips.chips):
            self._session.edit(self._session.library.keywording.unpin, self._ids(), [keyword])
        else:
            self._pin([keyword])

    def start_over(self) -> None:
        self.heading.setText("Keywords")
        self.done.setEnabled(bool(len(self._session.selection)))
        self.show_state(False, None)
        self.chips.show_chips([])

    def show_state(self, is_done: bool, shortfall: Shortfall | None) -> None:
        self._is_done = is_done
        self.done.setText("Not done" if is_done else "Done")
        self.state.setText("Done" if is_done else why_it_needs_work(shortfall) if shortfall else "")
        self.state.setToolTip(wording.tooltip(self.state.text(), *_COUNTING) if shortfall else "")

    def show_photo(self, photo: Photo, by_relevance: Sequence[str], estimate: Estimate | None) -> None:
        order = keyword_order.ordered(photo.keywords, photo.facts.fields, by_relevance)
        pinned, cap = keyword_order.pinned(order, photo.facts.fields), self._session.settings.get(CAP, 0) or len(order)
        chips = [
            Chip(keywords.leaf(word), "keyword", word, _about(photo, word), word in pinned, is_cut=at >= cap)
            for at, word in enumerate(order)
        ]
        how = f", {len(order) - cap} over the cap" if len(order) > cap else ", most relevant first" * (len(order) > 1)
        self.heading.setText(counted(len(order), "keyword") + how if order else "No keywords yet")
        chips += [
            Chip(f"+ {keywords.leaf(word)} (in the file)", "overruled", word, f"{wording.path_of(word)}\n{_OVERRULED}")
            for word in photo.overruled
        ]
        guessed = guessed_keywords(photo, estimate)
        self.chips.show_chips(chips + [Chip(keywords.leaf(word), "estimate", word, _ESTIMATED) for word in guessed])

    def show_counts(self, counts: Mapping[str, int]) -> None:
        total = len(self._session.selection)
        self.heading.setText("Keywords" if counts else "No keywords yet")
        texts = {word: f"{keywords.leaf(word)}, {count:,} of {total:,}" for word, count in counts.items()}
        self.chips.show_chips([Chip(text, "keyword", word, wording.path_of(word)) for word, text in texts.items()])


def _about(photo: Photo, keyword: str) -> str:
    return f"{wording.path_of(keyword)}\n{_ORIGINS[photo.keywords[keyword]]}\nDrag it to pin it in another place"
