"""The bar that counts a search's results, offers the weaker ones, and shows how its words were understood."""

from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QSizePolicy

from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.widgets import kit, wording

_MOST_CHIPS = 6


class ResultsBar(kit.Bar):
    save_wanted = Signal()
    weaker_toggled = Signal()
    searched = Signal(str)

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__("line")
        self._session, self._grid = session, grid
        self.count, self.guessed = kit.label(role="dim"), kit.label(role="estimate")
        self.more = kit.button("", session.look_everywhere, "quiet")
        save = kit.button("Save this search…", self.save_wanted.emit, "quiet")
        self.weaker = kit.button("", self.weaker_toggled.emit, "quiet")
        self.chips = [kit.tool("", "", partial(self._take_back, at), "×") for at in range(_MOST_CHIPS)]
        for chip in self.chips:
            chip.setProperty("chosen", True)
            chip.hide()
        line = kit.row(*self.chips, self.count, self.guessed, self.weaker, self.more, 1, save)
        line.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)  # many chips must not widen the window
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        line.setContentsMargins(10, 3, 4, 3)
        self.setLayout(line)
        session.moved.connect(self._sync)
        grid.results_changed.connect(self._count)

    def _sync(self) -> None:
        at = self._session.location
        self.setVisible(bool(at.query) and at.shows_results and not at.is_close_up)

    def _take_back(self, at: int) -> None:
        self.searched.emit(self._grid.results.understood[at].literal)

    def _count(self) -> None:
        results = self._grid.results.whole or self._grid.results
        for chip, reading in zip_longest(self.chips, results.understood[:_MOST_CHIPS]):
            chip.setVisible(reading is not None)
            if reading:
                chip.setText(f"{wording.literal(kit.elided(self, reading.label, 200))}  ×")
                chip.setAccessibleName(f"Understood as {reading.label}. Look for the words as typed instead")
                chip.setToolTip(
                    wording.tooltip(f"Understood as {reading.term}", "Click to look for the words as typed.")
                )
        has_weaker = any(section.is_weaker for section in results.sections)
        self.weaker.setText("Hide weaker matches" if has_weaker else f"Show {results.weaker:,} weaker")
        self.weaker.setVisible(has_weaker or results.weaker > 0)
        guessed = int(results.by_estimate.sum())
        self.count.setText(counted(len(results.ids)))
        self.guessed.setText(f"≈ {'all' if guessed == len(results.ids) else f'{guessed:,}'} by an estimate")
        self.guessed.setVisible(guessed > 0)
        where = "other folders" if self._session.location.is_whole_folder else "the library"
        self.more.setText(f"{results.elsewhere:,} {'more ' * bool(len(results.ids))}in {where}")
        self.more.setVisible(results.elsewhere > 0)
