"""The status bar: the progress of long jobs, short messages, the count of photos and the legend."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar, QWidget

from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.sidebar.summary import Counts
from tagbrowser.gui.widgets import kit

_REMARK_MILLISECONDS = 8000
_SLOW_EDIT_MILLISECONDS = 1500


class StatusBar(QStatusBar):
    def __init__(self, session: Session, workspace: Workspace, jobs: Sequence[QWidget]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._grid, self._is_searching = workspace.grid, False
        self.remark, self.count = kit.ElidedLabel(), kit.label(role="dim")
        self.problems = kit.button("", lambda: workspace.show_view("problems"), "quiet")
        self.problems.hide()
        legend = kit.row(kit.label("≈ estimated", "estimate"), kit.label("not recorded", "dim"), spacing=5)
        line = kit.row(*jobs, (self.remark, 1), self.problems, self.count, legend, spacing=16)
        line.setContentsMargins(8, 1, 8, 1)
        self.addPermanentWidget(kit.holder(line), 1)
        self.setFixedHeight(self.fontMetrics().height() + 14)
        self._forget = QTimer(self, singleShot=True, interval=_REMARK_MILLISECONDS)
        self._forget.timeout.connect(self.remark.clear)
        self._edits, self._slow_edit = session.lanes["edits"], QTimer(self, interval=_SLOW_EDIT_MILLISECONDS)
        self._slow_edit.timeout.connect(self._explain_slow_edit)
        session.edit_queued.connect(lambda: self._edits.is_busy() or self._slow_edit.start())
        session.edit_failed.connect(self.remark.clear)
        session.status_posted.connect(self._tell)
        workspace.grid.selection_changed.connect(self._recount)
        workspace.browser.busy_changed.connect(self._set_searching)
        session.moved.connect(lambda: self.count.setVisible(workspace.shows_photos()))

    def show_counts(self, counts: Counts) -> None:
        self.problems.setText(f"{counted(len(counts.problems), 'file')} skipped or not saved")
        self.problems.setVisible(bool(counts.problems))

    def _tell(self, text: str) -> None:
        self.remark.setText(text)
        self._forget.start()

    def _explain_slow_edit(self) -> None:
        if self._edits.is_busy():
            self._tell("Waiting for an edit to finish. What you do meanwhile follows in order.")
        else:
            self._slow_edit.stop()

    def _set_searching(self, is_searching: bool) -> None:
        self._is_searching = is_searching
        self._recount()

    def _recount(self) -> None:
        results = self._grid.results
        self.count.setText("Arranging…" if self._is_searching else counted(len((results.whole or results).ids)))
