"""Every method's ranking for the selected photo, side by side."""

from dataclasses import replace
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from tagbrowser.core import keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.inspector.controls import method_name
from tagbrowser.gui.inspector.page import Page
from tagbrowser.gui.widgets import kit
from tagbrowser.progress import Job
from tagbrowser.records import Suggestion
from tagbrowser.settings import Method

_METHODS: tuple[Method, ...] = get_args(Method)
_ROWS = 20
_WHICH = {"suggest": "New keywords", "rank_keywords": "Those it has", "rank_all": "Both in one list"}


class Rankings(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Rankings")
        self.which = kit.choices("Which keywords", _WHICH, lambda _: self.reload())
        self.table = QTableWidget(0, len(_METHODS))
        self.table.setAccessibleName("Rankings")
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setHorizontalHeaderLabels([method_name(method) for method in _METHODS])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.setLayout(kit.column(kit.row((self.note, 1), self.which), self.table, margin=6))
        for signal in (session.selection_changed, session.method_changed, session.keywords_changed):
            signal.connect(self.reload)

    def load(self) -> None:
        photo, options, library = self.session.current, self.session.suggest_options, self.session.library
        rank = getattr(library, self.which.currentData())
        self.table.setRowCount(0)
        if photo is None:
            self.note.setText("Select a photo.")
            return

        def work(job: Job) -> list[list[Suggestion]]:
            each = (
                replace(options, method=m, top=_ROWS, parameters=options.parameters if m == options.method else {})
                for m in _METHODS
            )
            return [rank([photo], chosen, job).get(photo, []) for chosen in each]

        self.ask(work, self._show)

    def _show(self, columns: list[list[Suggestion]]) -> None:
        about = "Auto gives probabilities. The others' scores compare only within their column."
        self.note.setText(about if any(columns) else "No method has anything to rank for this photo.")
        self.table.setRowCount(max(map(len, columns)))
        for column, ranked in enumerate(columns):
            for row, suggestion in enumerate(ranked):
                text = f"{suggestion.score:.2f}  {keywords.leaf(suggestion.keyword)}"
                self.table.setItem(row, column, QTableWidgetItem(text))
