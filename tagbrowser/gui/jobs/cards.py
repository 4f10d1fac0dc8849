"""Importing a card, while its first photos can be culled."""

import time
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tagbrowser.core import file_wording
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.card_import import CardImport
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.jobs.file_job import FileJob
from tagbrowser.gui.widgets import kit
from tagbrowser.records import CardReport
from tagbrowser.settings import CardOptions

_SHOW_SECONDS = 0.7


class Cards(QObject):
    began = Signal(object)  # with the folder that the photos go to
    arrived = Signal()  # some of them
    ended = Signal()

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window, self._shown = session, window, 0.0
        self.job = FileJob(session, "card", "Importing")
        self.job.advanced.connect(self._show_arrivals)
        self.job.finished.connect(self.ended)

    def choose(self) -> None:
        if self.job.is_running:
            self._session.show_status("A card is being imported. Wait for it, or cancel it.")
        else:
            CardImport(self._session, self._window, self.start).open()

    def start(self, source: str, folder: str, options: CardOptions) -> None:
        session = self._session
        session.withdraw("card")
        session.lanes["card"].submit(lambda job: session.library.indexing.folder_path(folder), self.began.emit)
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

        self.job.start(partial(session.library.cards.copy, source, folder, options), done, stopped)

    def _show_arrivals(self) -> None:
        if time.monotonic() - self._shown > _SHOW_SECONDS:
            self._shown = time.monotonic()
            self.arrived.emit()

    def _list(self, paths: list[str]) -> None:
        dialog, text = Dialog(self._window, "Left on the card", 640), QPlainTextEdit("\n".join(paths), readOnly=True)
        dialog.add_buttons(None, "Close")
        dialog.lay_out(kit.label("Formatting the card erases these, and they were not copied."), (text, 1))
        dialog.open()
