"""The dialog that shows what an operation on files would do, before it is done."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from tagbrowser.core import file_wording
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import forms, kit
from tagbrowser.gui.widgets.picture_list import PictureList, Row
from tagbrowser.library import Library
from tagbrowser.progress import Job, Progress
from tagbrowser.records import FileOperation, FilePlan

Planner = Callable[[Job], FilePlan]


def thumbnail_of(library: Library, photo: int) -> bytes:
    return b"".join(map(library.thumbnail, library.photos([photo])))


def _row(item: FileOperation, warning: str) -> Row:
    (home, name), (folder, new_name) = os.path.split(item.before), os.path.split(item.after)
    if item.before == item.after:
        return Row(item.photo, name, warning or home, bool(warning))
    if home != folder:
        return Row(item.photo or None, name, f"→ {item.after}")
    return Row(item.photo or None, f"{name}  →  {new_name}", ", ".join(new for old, new in item.renamed if old != name))


def _with_rows(planner: Planner, job: Job) -> tuple[FilePlan, list[Row]]:
    """List what needs attention first."""
    plan = planner(job)
    warnings = {each.path: each.reason for each in plan.warnings}
    rows = [Row(None, os.path.basename(each.path), each.reason, True) for each in plan.problems]
    rows += sorted((_row(each, warnings.get(each.before, "")) for each in plan.items), key=lambda row: not row.is_bad)
    return plan, rows


class PlanDialog(Dialog):
    """Add rows to `form`, and have them call `replan`. `planner` reads them, and gives None while they are empty."""

    def __init__(
        self, session: Session, parent: QWidget, title: str, verb: str, start: Callable[[FilePlan], None]
    ) -> None:
        super().__init__(parent.window(), title, 640)
        self._session, self._start = session, start
        self.planner: Callable[[], Planner | None] = lambda: None
        self.plan: FilePlan | None = None
        self.form, self.summary, self.error = forms.form(), kit.label(wrap=True), kit.label(role="bad", wrap=True)
        self.list = PictureList(
            "What would be done", session.lanes["thumbnails"], partial(thumbnail_of, session.library)
        )
        self.despite = QCheckBox()
        self.despite.hide()
        self.despite.toggled.connect(self._enable)
        self.button = self.add_buttons(verb)
        self._plan_soon = kit.delayed(150, self._make_plan, self)
        self.lay_out(self.form, (self.list, 1), self.summary, self.error, self.despite)
        self.resize(680, 520)
        self.replan()

    def replan(self) -> None:
        self.plan = None
        self._session.lanes["studies"].cancel(self)
        self._enable()
        self._plan_soon.start()

    def _make_plan(self) -> None:
        if planner := self.planner():
            work = partial(_with_rows, planner)
            self._session.lanes["studies"].submit(work, self._show, key=self, failed=self._fail, progress=self._wait)
        else:
            self._clear("")

    def _wait(self, progress: Progress) -> None:
        self.summary.setText(f"Looking at the files: {progress.done:,} of {progress.total:,}")

    def _fail(self, error: Exception) -> None:
        self._clear(self._session.explain(error))

    def _clear(self, error: str) -> None:
        self.list.show_rows([])
        self.summary.clear()
        self.error.setText(error)
        self.error.setVisible(bool(error))

    def _show(self, answer: tuple[FilePlan, list[Row]]) -> None:
        self._clear("")
        self.plan, count = answer[0], len(answer[0].warnings)
        self.list.show_rows(answer[1])
        self.despite.setText(
            f"&Also the {count:,} last cop{'y' if count == 1 else 'ies'} with stars, a caption or a collection"
        )
        self.despite.setChecked(False)
        self.despite.setVisible(bool(count))
        self._enable()

    def _agreed(self) -> FilePlan | None:
        return self.plan if self.despite.isChecked() or not self.plan else self.plan.without_warned()

    def _enable(self) -> None:
        plan = self._agreed()
        self.button.setEnabled(bool(plan and plan.batches))
        if plan and self.plan:
            self.summary.setText(file_wording.planned(plan if plan.batches else self.plan))

    def accept(self) -> None:
        if (plan := self._agreed()) and plan.batches:
            self._start(plan)
            super().accept()
