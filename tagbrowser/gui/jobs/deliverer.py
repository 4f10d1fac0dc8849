"""Delivering copies in the background, with its progress in the status bar."""

import os
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tagbrowser.core.formatting import by_reason, counted, delivered, refused, some_names
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.widgets import file_manager, kit
from tagbrowser.progress import Progress
from tagbrowser.records import DeliveryReport
from tagbrowser.settings import DeliveryOptions

_MAX_REASONS = 5


class Deliverer(QWidget):
    finished = Signal(bool)  # False if there is a problem or warning that the user must read

    def __init__(self, session: Session) -> None:
        super().__init__(visible=False)
        self._session, self._lane, self._folder = session, session.lanes["delivery"], ""
        self.text, self.bar = kit.label(), kit.progress_bar("Delivering")
        self.setLayout(kit.row(self.bar, self.text, kit.button("Cancel", self.cancel, "quiet")))

    def start(self, ids: list[int], folder: str, options: DeliveryOptions) -> None:
        self._folder, work = folder, partial(self._session.library.deliver, ids, folder, options)
        self._show(Progress("Delivering", 0, len(ids)))
        self.show()
        self._session.withdraw("delivery")
        self._lane.submit(work, self._done, key=self, progress=self._show, failed=self._fail)

    def cancel(self) -> None:
        self._lane.cancel(self)
        self._end(f"The delivery was cancelled. The copies that were finished are in {self._folder}.", False)

    def _show(self, progress: Progress) -> None:
        self.bar.setRange(0, progress.total)
        self.bar.setValue(progress.done)
        self.text.setText(f"Delivering {progress.done:,} of {progress.total:,}")

    def _done(self, report: DeliveryReport) -> None:
        lines = [delivered(report, self._folder), *refused(report.refusals)]
        for reason, names in list(by_reason(report.problems).items())[:_MAX_REASONS]:
            lines.append(f"Not delivered, {counted(len(names))}: {some_names(names)}. {reason}")
        self._end(
            "\n".join(lines), not (report.problems or report.refusals or report.gives_away or report.with_private_name)
        )

    def _fail(self, error: Exception) -> None:
        self._end(f"The delivery has stopped. {self._session.explain(error)}", False)

    def _end(self, text: str, has_succeeded: bool) -> None:
        self.hide()
        folder = self._folder

        def announce(has_folder: bool) -> None:
            show = partial(file_manager.show, folder)
            self._session.notify(text, "delivery", "Show the folder" if has_folder else "", show)

        self._session.lanes["disk"].submit(lambda job: os.path.isdir(folder), announce, key=self)
        self.finished.emit(has_succeeded)
