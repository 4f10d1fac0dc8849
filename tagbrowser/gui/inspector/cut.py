"""The choice of how many of a photo's ranked words count as given."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox, QWidget

from tagbrowser.evaluation.verdicts import Cut
from tagbrowser.gui.widgets import kit


class CutChoice(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.by = kit.choices("Count", {"k": "The first", "threshold": "Scores from"}, lambda _: self._choose())
        self.k = QSpinBox(minimum=1, maximum=100)
        self.threshold = QDoubleSpinBox(decimals=3, minimum=-1e6, maximum=1e6, singleStep=0.05, value=0.5)
        self.threshold.setFixedWidth(6 * self.fontMetrics().height())
        for box, name in ((self.k, "How many"), (self.threshold, "Threshold")):
            box.setAccessibleName(name)
            box.setKeyboardTracking(False)
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            box.valueChanged.connect(lambda: self.changed.emit())
        self.setLayout(kit.row(self.by, self.k, self.threshold, spacing=4))
        self.threshold.hide()

    def _choose(self) -> None:
        self.k.setVisible(self.by.currentData() == "k")
        self.threshold.setHidden(self.by.currentData() == "k")
        self.changed.emit()

    def start_at(self, cut: Cut) -> None:
        self.blockSignals(True)
        self.k.setValue(cut.k or 1)
        self.blockSignals(False)

    @property
    def cut(self) -> Cut:
        return Cut(k=self.k.value()) if self.by.currentData() == "k" else Cut(threshold=self.threshold.value())
