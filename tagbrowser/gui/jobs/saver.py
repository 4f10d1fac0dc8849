"""Saving in the background, and the button that always shows how much is unsaved."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton

from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs import save_choice
from tagbrowser.gui.dialogs.prompts import confirm
from tagbrowser.library.scopes import EVERYTHING
from tagbrowser.progress import Job, Progress
from tagbrowser.records import SaveReport, Scope

_REVERT = (
    "Selected photos that keywords were saved into get back exactly the bytes they had before. "
    "The keywords stay in tagbrowser, as unsaved."
)


class Saver(QPushButton):
    problems_wanted = Signal()
    finished = Signal(bool)  # whether every photo was written

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty("primary", True)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("Save 8,888 photos") + 36)
        self._session, self._lane = session, session.lanes["saving"]
        self.setToolTip("Write the unsaved keywords of every folder to files")
        self.clicked.connect(lambda: self.save())
        self.show_count(0)

    def show_count(self, unsaved: int) -> None:
        if not self._lane.is_busy():
            self.setText(f"Save {counted(unsaved)}" if unsaved else "All saved")
            self.setEnabled(unsaved > 0)

    def save(self, again: bool = False, scope: Scope = EVERYTHING) -> None:
        """Save edits to files. With `again`, saved photos are also rewritten, as the preferences now say."""
        library, program = self._session.library, save_choice.chosen_program(self._session)

        def work(job: Job) -> SaveReport | None:
            options = library.preferences.save_options()
            return library.save(scope, options, job, again=again) if save_choice.is_settled(program, options) else None

        def done(report: SaveReport | None) -> None:
            if report is None:
                self._ask_how(partial(self.save, again, scope))
            else:
                self._saved(report)

        self._lane.submit(work, done, failed=self._failed, progress=self._progress)
        self.setText("Saving…")
        self.setEnabled(False)

    def _ask_how(self, save: Callable[[], None]) -> None:
        self._end(False)
        if not any(each.isVisible() for each in self.window().findChildren(save_choice.SaveChoice)):
            choice = save_choice.SaveChoice(self._session, self.window())
            choice.accepted.connect(save)
            choice.open()

    def save_selected(self) -> None:
        self.save(scope=Scope(ids=tuple(self._session.selection.tolist())))

    def save_again(self) -> None:
        text = "Write every photo’s keywords as Preferences now says, saved or not? Use this after changing programs."
        confirm(self, "Save all photos again", text, "Save all", lambda: self.save(again=True))

    def revert(self) -> None:
        session, scope = self._session, Scope(ids=tuple(self._session.selection.tolist()))

        def done(report: SaveReport) -> None:
            session.show_status(f"Restored the original bytes of {counted(report.photos)}")
            self._report_problems(report, "Not restored")

        start = partial(self._lane.submit, partial(session.library.revert, scope), done, failed=self._failed)
        confirm(self, "Restore original files", _REVERT, "Restore", start)

    def _progress(self, progress: Progress) -> None:
        self.setText(f"Saving: {progress.total - progress.done:,} to go")

    def _saved(self, report: SaveReport) -> None:
        inside = f", {report.embedded:,} of them inside the photo" if report.embedded else " to sidecars"
        if report.photos or not report.problems:
            self._session.show_status(f"Saved {counted(report.photos)}{inside}" if report.photos else "Nothing to save")
        names = ", ".join(os.path.basename(each.path) for each in report.fallbacks[:3])
        names += ", …" if report.fallbacks[3:] else ""
        reasons = " ".join(list(dict.fromkeys(each.reason for each in report.fallbacks))[:3])
        text = f"{counted(len(report.fallbacks), 'file')} got a sidecar instead, which Lightroom ignores: {names}."
        self._session.notify(f"{text} {reasons}" if names else "", "fallbacks")
        self._report_problems(report, "Not saved")

    def _report_problems(self, report: SaveReport, lead: str) -> None:
        text = ""
        if report.problems:
            count = counted(len(report.problems))
            text = f"{lead}: {count}. {report.problems[0].reason} The keywords are kept here, and you can try again."
        self._session.notify(text, "saving", "Show", self.problems_wanted.emit)
        self._end(not report.problems)

    def _failed(self, error: Exception) -> None:
        self._session.report(error)
        self._end(False)

    def _end(self, has_succeeded: bool) -> None:
        self._session.keywords_changed.emit()
        self.finished.emit(has_succeeded)
