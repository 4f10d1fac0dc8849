"""The dialog that shows what another catalogue holds and how that differs from the files, and then imports it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QHeaderView, QTreeWidgetItem, QWidget
from shiboken6 import isValid

from tagbrowser.core import import_wording
from tagbrowser.errors import Cancelled
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.jobs.indexer import Indexer, describe
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.library.imports import Source
from tagbrowser.progress import Job
from tagbrowser.records import ImportReport

T = TypeVar("T")
_MOST_NAMED = 500  # under one heading; the copied report has all
_OPEN_IF_AT_MOST = 8
_NEXT = "Next, its folders are opened here and compared with it. Nothing is imported until you have seen the result."


def _can_match(report: ImportReport) -> bool:
    """Tell whether any photo may be found. Our own catalogues know theirs by fingerprint, wherever they are."""
    return report.program == "tagbrowser" or any(each.found for each in report.folders)


class CatalogImport(Dialog):
    """Has two stages, each with its report: what was read, and what an import would change."""

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        path: Path,
        indexer: Indexer,
        show_library: Callable[[], object],
        take_over: Callable[[Source, bool], object],
    ) -> None:
        super().__init__(parent, "Import a catalogue", 820)
        self._session, self._imports, self._indexer = session, session.library.imports, indexer
        self._show_library, self._take_over = show_library, take_over
        self._source: Source | None = None
        self._report: ImportReport | None = None
        self._is_scanned = False
        self.heading, self.found, self.note = kit.ElidedLabel("strong"), kit.label(wrap=True), kit.label(wrap=True)
        self.heading.setText(path.name)
        self.folders = kit.table("Its folders", "Folder there", "Photos", "Here")
        self.folders.setMaximumHeight(130)
        for column, mode in enumerate((QHeaderView.ResizeMode.Stretch, QHeaderView.ResizeMode.ResizeToContents)):
            self.folders.header().setSectionResizeMode(column, mode)
        self.folders.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.folders.itemActivated.connect(self._locate)
        self.details = kit.table("What differs, and what is not taken over", "")
        self.details.setHeaderHidden(True)
        self.details.setRootIsDecorated(True)
        self.details.setMinimumHeight(220)
        self.keep_files = QCheckBox("Where the two differ, keep what the &files say")
        self.keep_files.hide()
        self.keep_files.clicked.connect(self._compare)
        self.bar = kit.progress_bar("Progress")
        self.bar.setRange(0, 0)
        self.locate = self.add_action("&Locate folder…", self._locate)
        self.copy = self.add_action("Copy the &report", self._copy)
        self.proceed = self.add_buttons("Compare with the files")
        state = kit.row(self.bar, (self.note, 1))
        self.lay_out(self.heading, self.found, self.folders, (self.details, 1), self.keep_files, state)
        self._find(lambda job: self._imports.read(path, job=job))

    def _start(self, text: str, work: Callable[[Job], T], done: Callable[[T], None]) -> None:
        self._set_state(text, is_busy=True)
        self._session.lanes["studies"].submit(
            work, done, key=self, failed=self._fail, progress=lambda now: self.note.setText(describe(now, 0, 0))
        )

    def _set_state(self, text: str, is_busy: bool, role: str = "") -> None:
        self.note.setText(text)
        self.note.setProperty("role", role)
        self.note.style().polish(self.note)
        self.bar.setVisible(is_busy)
        is_ready = self._report is not None and not is_busy
        for widget in (self.locate, self.copy, self.keep_files, self.folders):
            widget.setEnabled(is_ready)
        self.proceed.setEnabled(is_ready and self._report is not None and _can_match(self._report))

    def _fail(self, error: Exception) -> None:
        self._is_scanned = False
        self.proceed.setText("Compare with the files")
        self._set_state(self._session.explain(error), is_busy=False, role="bad")

    def _find(self, find: Callable[[Job], Source]) -> None:
        def work(job: Job) -> tuple[Source, ImportReport]:
            return (source := find(job)), self._imports.summary(source)

        def done(answer: tuple[Source, ImportReport]) -> None:
            self._source, self._is_scanned = answer[0], False
            missing = sum(each.found is None for each in answer[1].folders)
            self._show(answer[1], import_wording.not_found(missing) if missing else _NEXT)

        self._start("Reading…", work, done)

    def _locate(self) -> None:
        if self._source and self._report and self._report.folders:
            source, old = self._source, self._report.folders[max(self.folders.currentIndex().row(), 0)].path
            if new := QFileDialog.getExistingDirectory(self, f"Where is “{old}” now?"):
                self._find(lambda job: self._imports.with_roots(source, {old: new}))

    def _show(self, report: ImportReport, text: str) -> None:
        self._report = report
        self.heading.setText(f"{self._source and self._source.path.name}, a catalogue of {report.program}")
        self.found.setText(
            "  ·  ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in import_wording.found(report))
        )
        self.folders.clear()
        for folder in report.folders:
            item = QTreeWidgetItem(self.folders, [folder.path, f"{folder.photos:,}", folder.found or "Not found"])
            item.setToolTip(0, wording.tooltip(folder.path))
            item.setToolTip(2, wording.tooltip(item.text(2)))
        first = next((row for row, each in enumerate(report.folders) if each.found is None), 0)
        self.folders.setCurrentIndex(self.folders.model().index(first, 0))
        self.details.clear()
        for heading, names in import_wording.details(report, _MOST_NAMED).items():
            item = QTreeWidgetItem(self.details, [heading])
            item.setToolTip(0, wording.tooltip(heading))
            for name in names:
                QTreeWidgetItem(item, [name]).setToolTip(0, wording.tooltip(name))
            item.setExpanded(len(names) <= _OPEN_IF_AT_MOST)
        is_any_replaced = any(each.outcome == "replaced" for each in report.differences)
        self.keep_files.setVisible(is_any_replaced or self.keep_files.isChecked())
        self.proceed.setText("Import" if self._is_scanned else "Compare with the files")
        self._set_state(text, is_busy=False)
        (self.proceed if self.proceed.isEnabled() else self.locate).setFocus()

    def _copy(self) -> None:
        if self._report:
            lines = [*import_wording.summary_lines(self._report), *import_wording.detail_lines(self._report, None)]
            QApplication.clipboard().setText("\n".join(lines))

    def _scan(self, source: Source) -> None:
        """Open the folders as the window opens any. That goes on if the dialog is closed."""
        lane = self._session.lanes["indexing"]

        def request(job: Job) -> None:
            then: Callable[[], None] = self._compare
            try:
                self._imports.scan(source, job)
            except Cancelled:
                raise
            except Exception as error:
                then = partial(self._fail, error)
            lane.post(lambda: then() if isValid(self) and self.isVisible() else None)

        self._set_state("Reading the photos’ files…", is_busy=True)
        self._show_library()
        self._indexer.run(request)

    def _compare(self) -> None:
        def done(report: ImportReport) -> None:
            self._is_scanned = True
            self._show(report, f"{import_wording.outcome(report)} No file changes until you save.")

        if self._source:
            self._start("Comparing…", partial(self._imports.compare, self._source, self.keep_files.isChecked()), done)

    def accept(self) -> None:
        if self._source and self._is_scanned:
            self._take_over(self._source, self.keep_files.isChecked())
            super().accept()
        elif self._source:
            self._scan(self._source)
