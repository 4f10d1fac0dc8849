"""The controls that choose methods and their parameters. Each change applies at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QFrame, QScrollArea, QWidget

from tagbrowser.core.parameters import Parameter, Value
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.progress import Job
from tagbrowser.settings import Clustering, Method

_FEATURES = {"": "Default", "model": "The model", "hsv": "HSV histogram", "descriptors": "Six descriptors"}


def method_name(method: str) -> str:
    return method.capitalize() if method in ("auto", "vote", "maxmin") else method.upper()


class ParameterForm(QWidget):
    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__()
        self.hide()
        self._changed = changed
        self._form = QFormLayout(self)
        self._form.setContentsMargins(12, 0, 0, 0)
        self.values: dict[str, Value] = {}  # only what the user has set
        self.fields: dict[str, QWidget] = {}

    def show_parameters(self, parameters: Sequence[Parameter]) -> None:
        self.values, self.fields = {}, {}
        self.setVisible(bool(parameters))
        while self._form.rowCount():
            self._form.removeRow(0)
        for parameter in parameters:
            field = self.fields[parameter.name] = self._field(parameter)
            field.setAccessibleName(parameter.name)
            field.setToolTip(wording.tooltip(parameter.help))
            self._form.addRow(parameter.name, field)

    def _field(self, parameter: Parameter) -> QWidget:
        def set_to(value: Value) -> None:
            self.values[parameter.name] = value
            self._changed()

        if parameter.choices:
            box = kit.choices(parameter.name, {choice: choice for choice in parameter.choices}, set_to)
            box.setCurrentIndex(box.findData(parameter.default))
            return box
        is_whole = isinstance(parameter.default, int)
        spin = QDoubleSpinBox(decimals=0 if is_whole else 3)
        spin.setLineEdit(kit.Entry())
        spin.setKeyboardTracking(False)
        spin.setMaximumWidth(110)
        spin.setRange(parameter.low, parameter.high)
        spin.setSingleStep(1 if is_whole or parameter.high > 10 else 0.05)
        spin.setValue(float(parameter.default))
        spin.valueChanged.connect(set_to)
        return spin


class Controls(QScrollArea):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Methods")
        self.setFixedWidth(300)
        self._session, self._workspace = session, workspace
        methods, clusterings = ({name: method_name(name) for name in get_args(kind)} for kind in (Method, Clustering))
        self.method = kit.choices("Suggestions", methods, self._new_method)
        self.clustering = kit.choices("Clusters", clusterings, self._new_clustering)
        self.features = kit.choices("Features", _FEATURES, lambda _: self._apply_both())
        self.paper = QCheckBox("The papers’ own sizes and tag filter")
        self.paper.toggled.connect(self._new_preset)
        self.ranking_form = ParameterForm(self._apply_ranking)
        self.clustering_form = ParameterForm(self._apply_clustering)
        form = QFormLayout()
        form.addRow("Features", self.features)
        form.addRow(self.paper)
        form.addRow("Suggestions", self.method)
        form.addRow(self.ranking_form)
        form.addRow("Clusters", self.clustering)
        form.addRow(self.clustering_form)
        self.setWidget(kit.holder(form))

    def reset(self) -> None:
        boxes = (self.method, self.clustering, self.features)
        if self.paper.isChecked() or any(box.currentIndex() for box in boxes):
            for box in boxes:
                box.setCurrentIndex(0)
            self.paper.setChecked(False)
            self._new_preset()

    def _new_preset(self) -> None:
        self._new_method(self.method.currentData())
        self._new_clustering(self.clustering.currentData())

    def _new_method(self, method: str) -> None:
        from tagbrowser.ranking.paper import parameter_table

        library, is_as_published = self._session.library, self.paper.isChecked()

        def work(job: Job) -> Sequence[Parameter]:
            tagged = int(np.count_nonzero(np.diff(library.catalog.keyword_table().assigned.indptr)))
            return parameter_table(method, None if is_as_published else tagged)

        self._session.cancel(self)
        self.ranking_form.show_parameters(())
        if method not in ("auto", "vote"):
            self._session.lanes["records"].submit(work, self.ranking_form.show_parameters, key=self)
        self._apply_ranking()

    def _new_clustering(self, method: str) -> None:
        from tagbrowser.clustering.paper import parameter_table

        photos = None if self.paper.isChecked() else len(self._workspace.grid.results.ids)
        self.clustering_form.show_parameters(() if method == "auto" else parameter_table(method, photos))
        self._apply_clustering()

    def _shared(self) -> dict[str, Any]:
        return {"features": self.features.currentData() or None, "paper": self.paper.isChecked()}

    def _apply_both(self) -> None:
        self._apply_ranking()
        self._apply_clustering()

    def _apply_ranking(self) -> None:
        session, values = self._session, dict(self.ranking_form.values)
        session.suggest_options = replace(
            session.suggest_options, method=self.method.currentData(), parameters=values, **self._shared()
        )
        session.method_changed.emit()

    def _apply_clustering(self) -> None:
        chosen = {"clustering": self.clustering.currentData(), "parameters": dict(self.clustering_form.values)}
        self._workspace.arrange({"grouping": "clusters", **chosen, **self._shared()})
