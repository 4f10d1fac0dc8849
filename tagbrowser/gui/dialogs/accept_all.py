"""The dialog that accepts every suggestion above a confidence. It first shows their number and a sample."""

import os
import random
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.gui.widgets.strip import PhotoStrip
from tagbrowser.progress import Progress
from tagbrowser.records import Scope

_SAMPLE = 12


class AcceptAll(Dialog):
    def __init__(self, session: Session, parent: QWidget, scope: Scope) -> None:
        super().__init__(parent, "Accept confident suggestions", 800)
        self._session, self._scope = session, scope
        self._waiting: dict[str, list[int]] = {}
        self._unticked: set[str] = set()
        self.confidence = kit.slider("Least confidence", 50, 99, 240)
        self.confidence.setValue(90)
        self.figure, self.count = kit.label(role="strong"), kit.label(wrap=True)
        self.words = QListWidget()
        self.words.setAccessibleName("Keywords to accept")
        self.words.setMaximumWidth(220)
        self.words.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sample = PhotoStrip(session, "A random sample", QSize(128, 96), rows=3, captioned=True)
        self.accept_button = self.add_buttons("Accept")
        folder = f"“{os.path.basename(scope.folder)}”" if scope.folder else "all folders"
        where = folder if scope.ids is None else f"the {counted(len(scope.ids))} shown"
        lead = kit.row(kit.label("At least"), self.confidence, self.figure, kit.label(f"in {where}"), 1)
        sample = kit.holder(kit.column(kit.label("A random sample", "heading"), self.sample, 1))
        self.lay_out(lead, self.count, kit.row(self.words, (sample, 1), spacing=14))
        self._load_soon = kit.delayed(250, self._load, self)
        self.confidence.valueChanged.connect(self._start_over)
        self.words.itemChanged.connect(self._tick)
        self._start_over()

    def _chosen(self) -> dict[str, list[int]]:
        return {word: ids for word, ids in self._waiting.items() if word not in self._unticked}

    def _start_over(self) -> None:
        self.figure.setText(f"{self.confidence.value()}% sure")
        self._session.lanes["studies"].cancel(self)
        self._show({})
        self.count.setText("Counting…")
        self._load_soon.start()

    def _load(self) -> None:
        work = partial(self._session.library.waiting, self.confidence.value() / 100, self._scope)
        self._session.lanes["studies"].submit(work, self._show, key=self, progress=self._progress)

    def _progress(self, progress: Progress) -> None:
        self.count.setText(f"Counting: {progress.done:,} of {progress.total:,} photos…")

    def _show(self, waiting: dict[str, list[int]]) -> None:
        self._waiting = waiting
        self.words.clear()
        for word, ids in waiting.items():
            item = QListWidgetItem(f"{keywords.leaf(word)} · {len(ids):,}")
            item.setCheckState(Qt.CheckState.Unchecked if word in self._unticked else Qt.CheckState.Checked)
            item.setToolTip(wording.tooltip(wording.path_of(word)))
            self.words.addItem(item)
        self._preview()

    def _tick(self, item: QListWidgetItem) -> None:
        word = list(self._waiting)[self.words.row(item)]
        (self._unticked.discard if item.checkState() == Qt.CheckState.Checked else self._unticked.add)(word)
        self._preview()

    def _preview(self) -> None:
        chosen = self._chosen()
        total, photos = sum(map(len, chosen.values())), len({photo for ids in chosen.values() for photo in ids})
        self.accept_button.setEnabled(total > 0)
        self.accept_button.setText(f"Accept {total:,}" if total else "Accept")
        summary = f"{counted(total, 'keyword')} on {counted(photos)}. One undo takes them all back."
        self.count.setText(summary if total else "No suggestion is that sure. Try a lower confidence.")
        pick = random.Random(0)
        words = pick.sample(list(chosen), min(_SAMPLE, total), counts=list(map(len, chosen.values()))) if total else []
        pairs = list(dict.fromkeys((pick.choice(chosen[word]), word) for word in words))
        self.sample.show_photos([photo for photo, _ in pairs], [keywords.leaf(word) for _, word in pairs])

    def accept(self) -> None:
        self._session.edit(self._session.library.decide, self._chosen())
        super().accept()
