"""Importing a card, while its first photos can be culled."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tagbrowser.core import file_wording
from tagbrowser.gui.app.location import Location, Subset
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.card_import import CardImport
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.jobs.file_job import FileJob
from tagbrowser.gui.widgets import kit
from tagbrowser.records import CardReport, Step
from tagbrowser.settings import CardOptions


class Cards(QObject):
    arrived = Signal()  # more photos, in the subset that is on show
    ended = Signal()

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._subset: Subset | None = None
        self.job = FileJob(session, "card", "Importing")
        self.job.finished.connect(self.ended)
        session.files_changed.connect(self._unsay)

    def _unsay(self, step: Step | None) -> None:
        """Once an import is undone, its card can no longer be formatted."""
        if step and step.action.kind == "import_card" and step.undone:
            self._session.withdraw("card")

    def choose(self) -> None:
        if self.job.is_running:
            self._session.show_status("A card is being imported. Wait for it, or cancel it.")
        else:
            CardImport(self._session, self._window, self.start).open()

    def start(self, source: str, folder: str, options: CardOptions) -> None:
        session = self._session
        session.withdraw("card")
        self._subset = None
        again = partial(self.start, source, folder, options)

        def stopped(reason: str) -> None:
            text = f"Do not format the card: the import has stopped. {reason} The photos that were copied stay."
            session.notify(text, "card", "Resume", again)

        def done(report: CardReport) -> bool:
            text = "\n".join(
                [
                    *file_wording.left_alone(report.left),
                    " ".join(file_wording.card_outcome(report, options.second_copy)),
                ]
            )
            if report.left:
                session.notify(text, "card", "Resume", again)
            else:
                left = [*(each.path for each in report.with_status("thrown_away")), *report.others]
                session.notify(text, "card", "What was left…" * bool(left), partial(self._list, left))
            return report.is_verified

        def on_added(ids: Sequence[int]) -> None:
            session.lanes["card"].post(partial(self._show, tuple(ids)))

        self.job.start(partial(session.library.cards.copy, source, folder, options, on_added=on_added), done, stopped)

    def _show(self, ids: tuple[int, ...]) -> None:
        """Go to the first photos that arrive. Later ones join them, unless the user has gone elsewhere."""
        if not ids:
            return
        session, before, self._subset = self._session, self._subset, Subset("Just imported", ids)
        if before:
            session.history = session.history.with_subset(before, self._subset)
            self.arrived.emit()
        else:
            session.go(Location(subset=self._subset))
        session.keywords_changed.emit()

    def _list(self, paths: list[str]) -> None:
        dialog, text = Dialog(self._window, "Left on the card", 640), QPlainTextEdit("\n".join(paths), readOnly=True)
        dialog.add_buttons(None, "Close")
        dialog.lay_out(kit.label("Formatting the card erases these, and they were not copied."), (text, 1))
        dialog.open()
