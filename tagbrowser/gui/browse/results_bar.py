"""The bar that counts a search's results, in the current folder and elsewhere."""

from PySide6.QtCore import Signal

from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.widgets import kit


class ResultsBar(kit.Bar):
    save_wanted = Signal()

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__("line")
        self._session, self._grid = session, grid
        self.count, self.guessed = kit.label(role="dim"), kit.label(role="estimate")
        self.more = kit.button("", session.look_everywhere, "quiet")
        save = kit.button("Save this search…", self.save_wanted.emit, "quiet")
        line = kit.row(self.count, self.guessed, self.more, 1, save)
        line.setContentsMargins(10, 3, 4, 3)
        self.setLayout(line)
        session.moved.connect(self._sync)
        grid.results_changed.connect(self._count)

    def _sync(self) -> None:
        at = self._session.location
        self.setVisible(bool(at.query) and at.shows_results and not at.is_close_up)

    def _count(self) -> None:
        results = self._grid.results.whole or self._grid.results
        guessed = int(results.by_estimate.sum())
        self.count.setText(counted(len(results.ids)))
        self.guessed.setText(f"≈ {'all' if guessed == len(results.ids) else f'{guessed:,}'} by an estimate")
        self.guessed.setVisible(guessed > 0)
        where = "other folders" if self._session.location.is_whole_folder else "the library"
        self.more.setText(f"{results.elsewhere:,} {'more ' * bool(len(results.ids))}in {where}")
        self.more.setVisible(results.elsewhere > 0)
