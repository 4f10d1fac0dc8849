"""Moving, renaming and trashing. Each shows its plan first."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QListView, QWidget

from tagbrowser.core import file_wording
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.file_plan import PlanDialog, Planner
from tagbrowser.gui.dialogs.prompts import Confirmation, Dialog
from tagbrowser.gui.jobs.file_job import FileJob
from tagbrowser.gui.widgets import forms, kit
from tagbrowser.gui.widgets.picture_list import PictureList, Row
from tagbrowser.media import disk
from tagbrowser.progress import Job
from tagbrowser.records import FilePlan, Scope, Step, TrashedPhoto

_MOST_AT_ONCE = 500  # photos: more than this, or any copying, would hold up the edits that come after


class Organiser(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window, self._files = session, window, session.library.files
        self.job = FileJob(session, "saving", "Moving files")

    def _dialog(self, title: str, verb: str) -> PlanDialog:
        return PlanDialog(self._session, self._window, title, verb, self._carry_out)

    def move(self, ids: list[int], folder: str | None = None) -> None:
        dialog, start = self._dialog(f"Move {counted(len(ids))}", "Move"), self._session.location.folder
        entry = forms.add_folder(dialog.form, "&To", folder or "", "A folder, which need not exist yet")

        def planner() -> Planner | None:
            target = forms.folder_in(entry, start or "~")
            return partial(self._files.plan_move, ids, target) if target else None

        dialog.planner = planner
        entry.textChanged.connect(dialog.replan)
        entry.setFocus()
        dialog.open()

    def rename(self, ids: list[int]) -> None:
        dialog, settings = self._dialog(f"Rename {counted(len(ids))}", "Rename"), self._session.settings
        entry = forms.add_text(dialog.form, "&Names", settings.get("rename", "{date}-{n}"))
        dialog.form.addRow("", kit.label(f"There are {forms.PLACEHOLDERS}.", "dim", wrap=True))
        dialog.planner = lambda: partial(self._files.plan_rename, ids, entry.text()) if entry.text().strip() else None
        dialog.accepted.connect(lambda: settings.put("rename", entry.text()))
        entry.textChanged.connect(dialog.replan)
        entry.setFocus()
        entry.selectAll()
        dialog.open()

    def move_folder(self, old: str, into: str | None = None) -> None:
        dialog, (parent, name) = self._dialog(f"Move or rename “{os.path.basename(old)}”", "Move"), os.path.split(old)
        named, inside = forms.add_text(dialog.form, "&Name", name), forms.add_folder(dialog.form, "&In", into or parent)

        def planner() -> Planner | None:
            name, place = named.text().strip(), forms.folder_in(inside, parent)
            if not (name and place):
                return None
            # Not `join`, which takes a name such as "D:2020" for another drive.
            return partial(self._files.plan_folder_move, old, os.path.join(place, "") + name)

        dialog.planner = planner
        for entry in (named, inside):
            entry.textChanged.connect(dialog.replan)
        named.setFocus()
        named.selectAll()
        dialog.open()

    def trash(self) -> None:
        """Offer the rejected photos of the folder, or of all. Neither the view nor the selection counts."""
        dialog, folder = (
            self._dialog("Move rejected photos to the trash", "Move to the trash"),
            self._session.location.folder,
        )
        choices = {folder: f"In “{os.path.basename(folder)}” and its subfolders"} if folder else {}
        where = kit.choices("Where", choices | {"": "In all folders"}, lambda _: dialog.replan())
        dialog.form.addRow("&Rejected photos", where)

        def plan(scope: Scope, job: Job) -> FilePlan:
            return self._files.plan_trash(self._session.library.ids(scope), job)

        dialog.planner = lambda: partial(plan, Scope(where.currentData() or None))
        dialog.open()

    def bring_back(self) -> None:
        session, dialog = self._session, Dialog(self._window, "Bring back from the trash", 640)
        photos, note = PictureList("In the trash", session.lanes["thumbnails"], bytes), kit.label("Looking…", wrap=True)
        photos.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        button, ids = dialog.add_buttons("Bring back"), list[int]()
        button.setEnabled(False)

        def show(found: list[TrashedPhoto]) -> None:
            ids.extend(each.id for each in found)
            when = (f"{os.path.dirname(each.path)} · {each.when.day} {each.when:%b %Y %H:%M}" for each in found)
            photos.show_rows([Row(None, os.path.basename(e.path), text) for e, text in zip(found, when, strict=True)])
            note.setText(
                "Select those to put back where they were." if found else "None of your photos is in the trash."
            )

        def chosen() -> list[int]:
            return [ids[index.row()] for index in photos.selectedIndexes()]

        def accept() -> None:
            some = chosen()
            session.edit(lambda: self._files.apply(self._files.plan_bring_back(some)))

        photos.selectionModel().selectionChanged.connect(lambda: button.setEnabled(bool(chosen())))
        dialog.accepted.connect(accept)
        dialog.lay_out(note, (photos, 1))
        session.lanes["studies"].submit(lambda job: self._files.in_trash(), show, key=dialog)
        dialog.open()

    def replay(self, undo: bool, then: Callable[[], None]) -> None:
        """Undo or redo. If that would move files to the trash, ask first: no single key may do that."""
        session, library = self._session, self._session.library
        move, verb = (library.undo, "Undo") if undo else (library.redo, "Redo")

        def attempt(agreed: Step | None) -> Step | None:
            if (step := self._files.next_into_trash(undo)) is None or (agreed and agreed.id == step.id):
                return move()
            session.lanes["edits"].post(partial(ask, step))
            return None

        def ask(step: Step) -> None:
            if not any(each.isVisible() for each in self._window.findChildren(Confirmation)):
                text = f"{verb} “{step.label}”? That moves {counted(step.photos)} to the trash."
                dialog = Confirmation(self._window, verb, text, "Move to the trash")
                dialog.accepted.connect(partial(submit, step))
                dialog.open()

        def submit(agreed: Step | None) -> None:
            session.edit(attempt, agreed, then=then, prefix=f"{verb}ne: ")

        submit(None)

    def _carry_out(self, plan: FilePlan) -> None:
        session = self._session

        def follow() -> None:
            at, item = session.location, plan.items[0]
            if item.kind == "move_folder" and at.folder and disk.is_inside(at.folder, item.before):
                session.go(replace(at, folder=item.after + at.folder[len(item.before) :]))
            elif item.kind == "trash":
                session.show_status(f"Moved {counted(len(plan.items))} to the trash. {file_wording.freed(plan)}")

        def done(step: Step | None) -> bool:
            session.announce(step)
            follow()
            return not (step and step.problems)

        is_copying = any(batch.transfers[0].kind == "copy" for batch in plan.batches)
        if self.job.is_running:
            session.notify("Other files are being moved, so this was not done. Ask again afterwards.", "files")
        elif is_copying or len(plan.items) > _MOST_AT_ONCE or session.lanes["saving"].is_busy():
            self.job.start(
                partial(self._files.apply, plan), done, lambda why: session.notify(f"No file was moved. {why}", "files")
            )
        else:
            session.edit(self._files.apply, plan, then=follow)
