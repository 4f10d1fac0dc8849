"""The dialog that shows what is new on a card, and asks where it goes."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QCheckBox, QWidget

from tagbrowser.core import file_wording, keywords
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import forms, kit
from tagbrowser.gui.widgets.picture_list import PICTURE, PictureList, Row
from tagbrowser.library.cards import Card
from tagbrowser.progress import Job, Progress
from tagbrowser.records import CardItem, CardReport
from tagbrowser.settings import CardOptions


def _row(item: CardItem, folder: str) -> Row:
    endings = "".join(f" + {os.path.splitext(path)[1][1:]}" for path in item.files[1:])
    title = os.path.basename(item.path) + endings
    if item.status == "new":
        return Row(item.path, title, f"→ {os.path.relpath(item.target or folder, folder)}")
    return Row(item.path, title, os.path.join(*(item.target or "").split(os.sep)[-2:]) or "You rejected and removed it")


class CardImport(Dialog):
    def __init__(self, session: Session, parent: QWidget, start: Callable[[str, str, CardOptions], None]) -> None:
        super().__init__(parent, "Import a card", 720)
        self._session, self._start, self._lane = session, start, session.lanes["card"]
        self._card: Card | None = None
        self._preset: dict[str, str] = {}
        last, rows = session.settings.get("card", dict[str, str]()), forms.form()
        pictures = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
        self.source = forms.add_folder(rows, "&From", hint="A card, or any folder. It is never changed.")
        self.folder = forms.add_folder(rows, "&To", last.get("to") or session.location.folder or pictures)
        self.folders = forms.add_text(rows, "F&olders", last.get("folders", CardOptions.folders), "No subfolders")
        self.names = forms.add_text(
            rows, "&Names", last.get("names", ""), "As on the card, or a pattern such as {date}-{n}"
        )
        self.keywords = forms.add_text(rows, "&Keywords", hint="For every photo, such as the job")
        self.second = forms.add_folder(rows, "&Second copy", last.get("second", ""), "None")
        self.preset = QCheckBox("Add your name and &copyright")
        rows.addRow("", self.preset)
        for entry in (self.folders, self.names):
            entry.setToolTip(forms.PLACEHOLDERS)
        load = partial(session.library.cards.thumbnail, size=2 * PICTURE.width())
        self.new, self.known = (PictureList(name, session.lanes["disk"], load) for name in ("New", "Not new"))
        self.summary, self.error = kit.label(wrap=True), kit.label(role="bad", wrap=True)
        self.button = self.add_buttons("Import")
        lists = (kit.column(kit.label(each.accessibleName(), "heading"), (each, 1)) for each in (self.new, self.known))
        self.lay_out(rows, (kit.holder(kit.row(*lists)), 1), self.summary, self.error)
        self.resize(820, 660)
        self._plan_soon = kit.delayed(200, self._plan, self)
        for entry in (self.source, self.folder, self.folders, self.names, self.keywords, self.second):
            entry.textChanged.connect(self._replan)
        self._replan()
        session.look_up(session.library.preset, then=partial(self._offer_preset, "preset" in last), key=self.preset)
        session.lanes["disk"].submit(lambda job: session.library.cards.plugged_in(), self._propose, key=self.source)

    def _offer_preset(self, was_used: bool, preset: dict[str, str]) -> None:
        self._preset = preset
        self.preset.setEnabled(bool(preset))
        self.preset.setChecked(bool(preset) and was_used)
        self.preset.setToolTip("" if preset else "Keep them first, under Photo › Describe")

    def _propose(self, cards: list[str]) -> None:
        if cards and not self.source.text():
            self.source.setText(cards[0])

    def _options(self) -> CardOptions:
        return CardOptions(
            self.folders.text().strip(),
            self.names.text().strip() or CardOptions.names,
            tuple(keywords.parse_typed(self.keywords.text())),
            self._preset if self.preset.isChecked() else {},
            forms.folder_in(self.second) or None,
        )

    def _replan(self) -> None:
        self._lane.cancel(self)
        self.button.setEnabled(False)
        self._plan_soon.start()

    def _plan(self) -> None:
        source, folder, cards = forms.folder_in(self.source), forms.folder_in(self.folder), self._session.library.cards
        try:
            options = self._options()
        except InputError as error:
            return self._fail(error)

        def work(job: Job) -> tuple[CardReport, list[Row], list[Row]]:
            if not (self._card and self._card.folder == os.path.normpath(source)):
                self._card = cards.read(source, job)
            report = cards.plan(self._card, folder, options)
            left = [Row(None, os.path.basename(each.path), each.reason, True) for each in report.left]
            old = [_row(each, folder) for each in report.items if each.status != "new"]
            return report, [_row(each, folder) for each in report.with_status("new")], left + old

        if source and folder:
            return self._lane.submit(work, self._show, key=self, failed=self._fail, progress=self._wait)
        return self._clear("")

    def _wait(self, progress: Progress) -> None:
        self.summary.setText(f"Reading the card: {progress.done:,} so far")

    def _fail(self, error: Exception) -> None:
        self._clear(self._session.explain(error))

    def _clear(self, error: str) -> None:
        self.new.show_rows([])
        self.known.show_rows([])
        self.summary.clear()
        self.error.setText(error)
        self.error.setVisible(bool(error))

    def _show(self, answer: tuple[CardReport, list[Row], list[Row]]) -> None:
        report, new, known = answer
        self._clear("")
        self.new.show_rows(new)
        self.known.show_rows(known)
        self.summary.setText(" ".join(file_wording.card_plan(report)))
        self.button.setText("Import" if new or not report.items else "Verify your copies")
        self.button.setEnabled(bool(report.items))

    def accept(self) -> None:
        options, folder = self._options(), forms.folder_in(self.folder)
        kept = {"to": folder, "folders": options.folders, "names": self.names.text(), "second": self.second.text()}
        self._session.settings.put("card", kept | ({"preset": "yes"} if options.fields else {}))
        self._start(forms.folder_in(self.source), folder, options)
        super().accept()
