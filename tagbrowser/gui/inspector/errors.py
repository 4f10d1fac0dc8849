"""The errors of an evaluation, by photo and by keyword. The grid shows the photos, with their verdicts."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QTabWidget, QWidget

from tagbrowser.core.formatting import counted
from tagbrowser.datasets.items import file_key
from tagbrowser.evaluation import verdicts
from tagbrowser.evaluation.tables import Task
from tagbrowser.evaluation.verdicts import Marks, Run
from tagbrowser.gui.app.location import Subset
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.canvas import sections_of
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.dialogs.prompts import confirm
from tagbrowser.gui.inspector.curve import Curve
from tagbrowser.gui.inspector.cut import CutChoice
from tagbrowser.gui.inspector.figures import Figure, Figures
from tagbrowser.gui.inspector.matrix import Matrix
from tagbrowser.gui.widgets import kit
from tagbrowser.progress import Job
from tagbrowser.records import Scope

_KEY = "✓ right, ✗ wrong, ○ missed. Click a figure for its photos."
_PHRASES = {"right": "rightly given", "wrong": "wrongly given", "missed": "missed"}


class RunErrors(QWidget):
    opened = Signal()
    changed = Signal()  # the verdicts have changed
    folder_wanted = Signal(str)

    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(accessibleName="Errors of a run")
        self._session, self._workspace = session, workspace
        self._run = Run("", [])
        self._ids: Mapping[str, int] = {}  # by the run's name for a file
        self._marks: list[list[Marks]] = []  # by method and photo
        self.note = kit.ElidedLabel("dim")
        self.task = kit.choices("Experiment", {}, lambda _: self._choose_task())
        self.one, self.other = (kit.choices(name, {}, lambda _: self._judge()) for name in ("Method", "Beside it"))
        for box in (self.task, self.one, self.other):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.worst = kit.button("Worst first", self._show_worst)
        self.differing = kit.button("Disagreements", self._show_differing)
        self.keywords = Figures("By keyword", ("Keyword", "Precision", "Recall", "Right", "Wrong", "Missed"), 1)
        self.confusions = Figures("Confusions", ("Missed", "Given instead", "Photos"), 2)
        self.cut, self.matrix, self.curve, self.details = CutChoice(), Matrix(), Curve(), QTabWidget(documentMode=True)
        self._label = ""  # whose curve is shown
        self.details.setAccessibleName("Details")
        for page in (self.confusions, self.matrix, self.curve):
            self.details.addTab(page, page.accessibleName())
        self.details.setTabToolTip(1, self.matrix.accessibleDescription())
        choices = kit.row((self.task, 1), (self.one, 1), (self.other, 1), self.worst, self.differing, spacing=5)
        top = kit.row(kit.button("Open a run…", self.choose), (self.note, 1), self.cut)
        self.setLayout(kit.column(top, choices, kit.row((self.keywords, 1), (self.details, 1)), margin=6, spacing=4))
        for table in (self.keywords, self.confusions, self.matrix):
            table.chosen.connect(self._show_figure)
        self.keywords.chosen.connect(lambda: self._show_curve(self.keywords.current_name()))
        self.cut.changed.connect(self._judge)
        self.close_run()

    def choose(self) -> None:
        if path := QFileDialog.getOpenFileName(self.window(), "Open a run", filter="A run (results.json)")[0]:
            self.open(path)

    def open(self, path: str) -> None:
        def work(job: Job) -> tuple[Run, bool]:
            run = verdicts.read_run(Path(path))
            unknown = self._known(run).keys() ^ {file for task in run.tasks for file in task.files}
            is_listed = any(run.folder == each.path for each in self._session.library.folders())
            return run, bool(unknown) and os.path.isdir(run.folder) and not is_listed

        self._session.lanes["studies"].submit(work, lambda answer: self._take(*answer), key=self)

    def _known(self, run: Run) -> dict[str, int]:
        library, wanted = self._session.library, {file for task in run.tasks for file in task.files}
        root = library.indexing.folder_path(run.folder)
        photos = library.photos(library.ids(Scope(root)))
        found = ((file_key(os.path.relpath(path, root)), photo.id) for photo in photos for path in photo.files)
        return {file: photo for file, photo in found if file in wanted}

    def _take(self, run: Run, needs_folder: bool) -> None:
        def add() -> None:
            self._run = run
            self.folder_wanted.emit(run.folder)

        if needs_folder:
            text = (
                f"To show this run, its folder must join the catalogue:\n{run.folder}\n\nYour suggestions would then "
                "learn from its keywords. To keep it apart, start tagbrowser with --catalog and another file."
            )
            confirm(self, "Open a run", text, "Add the folder", add)
        else:
            self._run = run
            self._start()

    def catch_up(self) -> None:
        """Show a run that was waiting for its folder to be read."""
        if self._run.tasks and not self._marks:
            self._start()

    def _start(self) -> None:
        run = self._run

        def done(ids: dict[str, int]) -> None:
            self._ids = ids
            _fill(self.task, [task.name for task in self._run.tasks])
            self.opened.emit()
            self._choose_task()

        self._session.lanes["studies"].submit(lambda job: self._known(run), done, key=self)

    def close_run(self) -> None:
        self._session.lanes["studies"].cancel(self)
        self._run, self._marks = Run("", []), []
        for box in (self.task, self.one, self.other):
            box.clear()
        self._show_verdicts()
        self.note.setText("Open the results.json that tagbrowser evaluate wrote.")

    @property
    def _task(self) -> Task:
        return self._run.tasks[self.task.currentIndex()]

    def _choose_task(self) -> None:
        _fill(self.one, list(self._task.given))
        _fill(self.other, [None, *self._task.given])
        self.cut.start_at(verdicts.usual_cut(self._task))
        self._judge()

    def _methods(self) -> list[str]:
        return [box.currentData() for box in (self.one, self.other) if box.currentData() is not None]

    def _judge(self) -> None:
        self._marks = [verdicts.judged(self._task, method, self.cut.cut) for method in self._methods()]
        self._show_verdicts()
        absent = sum(file not in self._ids for file in self._task.files)
        self.note.setText(f"{counted(absent)} cannot be found in {self._run.folder}." if absent else _KEY)
        (self._show_differing if self._marks[1:] else self._show_worst)()

    def _show_verdicts(self) -> None:
        files, first = (self._task.files, self._marks[0]) if self._marks else ((), [])
        by_photo = zip(files, zip(*self._marks, strict=True), strict=True)
        self._workspace.grid.show_verdicts({self._ids[file]: each for file, each in by_photo if file in self._ids})
        self.keywords.show_rows(list(_keyword_rows(first)))
        self.confusions.show_rows(
            [
                [Figure(value, f"“{wrong}” for “{missed}”", photos) for value in (missed, wrong, len(photos))]
                for (missed, wrong), photos in verdicts.confusions(first).items()
            ]
        )
        self.matrix.cells.fill(verdicts.confusion_matrix(first))
        self.cut.setEnabled(bool(self._marks) and not self._task.is_clustering)
        self._show_curve(self._label)
        self.worst.setEnabled(bool(self._marks))
        self.differing.setEnabled(len(self._marks) > 1)
        self.changed.emit()

    def _show_curve(self, label: str) -> None:
        self._label = label
        if not (self.cut.isEnabled() and any(label in right for right in self._task.truth)):
            self.curve.show_curve()
            return
        right, wrong, missed = map(len, verdicts.by_keyword(self._marks[0])[label].values())
        now = (right / (right + missed), right / (right + wrong)) if right or wrong else None
        self.curve.show_curve(label, *verdicts.curve(self._task, self.one.currentData(), label)[1:], now)

    def _show_worst(self) -> None:
        self._show("the worst first", verdicts.worst_first(self._marks[0]))

    def _show_differing(self) -> None:
        self._show("disagreements", verdicts.disagreeing(*self._marks))

    def _show_figure(self, figure: Figure) -> None:
        wanted = set(figure.photos)
        self._show(figure.title, [at for at in verdicts.worst_first(self._marks[0]) if at in wanted])

    def _show(self, title: str, order: Sequence[int]) -> None:
        """Show the run's photos in the grid, in this order. A clustering gets a section for each cluster."""
        task, names = self._task, "  |  ".join(self._methods())
        labels = {at: f"{names}: {title}" for at in order if task.files[at] in self._ids}
        if task.is_clustering:
            clusters = {at: f"{names}: {self._marks[0][at][0][0]}" for at in labels}
            labels = dict(sorted(clusters.items(), key=lambda pair: pair[1]))
        sections = sections_of((label, len(list(members))) for label, members in groupby(labels.values()))
        ids = tuple(self._ids[task.files[at]] for at in labels)
        self._workspace.show_subset(Subset(title, ids, tuple(sections)))


def _fill(box: QComboBox, names: Sequence[str | None]) -> None:
    """Replace a box's choices, and keep the chosen one if it is among them. None is the choice of no method."""
    chosen = box.currentData()
    box.clear()
    for name in names:
        box.addItem("No second method" if name is None else name, name)
    box.setCurrentIndex(names.index(chosen) if chosen in names else 0)


def _keyword_rows(marks: Sequence[Marks]) -> Iterator[Sequence[Figure]]:
    """Yield the table's row for each keyword, those with the most errors first."""
    table = verdicts.by_keyword(marks)
    for word in sorted(table, key=lambda word: -len(table[word]["wrong"]) - len(table[word]["missed"])):
        right, wrong, missed = table[word].values()
        yield (
            Figure(word, f"“{word}”", right + wrong + missed),
            Figure(len(right) / len(right + wrong) if right or wrong else None, f"“{word}” given", right + wrong),
            Figure(len(right) / len(right + missed) if right or missed else None, f"truly “{word}”", right + missed),
            *(Figure(len(photos), f"“{word}” {_PHRASES[verdict]}", photos) for verdict, photos in table[word].items()),
        )
