"""The fields for a delivery's options, with the presets that fill them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from tagbrowser.core.patterns import IN_NAMES
from tagbrowser.exporting.agencies import AGENCIES
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import ask_text
from tagbrowser.gui.panel.own_keywords import CAP
from tagbrowser.gui.widgets import kit
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.media.delivered_jpeg import QUALITY
from tagbrowser.settings import DeliveryOptions

_FORMS = {
    "sized": "JPEG copies, reduced",
    "full": "JPEG copies, full size",
    "originals": "The originals, with sidecars",
}


def _number(low: int, high: int, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, suffix=suffix)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    return box


class DeliveryForm(QWidget):
    """A watermark, names and a CSV come only from a preset or from typing, so that none goes out unnoticed."""

    changed = Signal()

    def __init__(self, session: Session, rows: QFormLayout, parent: QWidget) -> None:
        super().__init__(parent, visible=False)
        self._session, self._settings, self._presets = session, session.settings, dict[str, DeliveryOptions]()
        self.preset = kit.choices("Preset", {"": "None"}, self._use_preset)
        self.form = kit.choices("Form", _FORMS, lambda _: self._sync())
        self.form.setCurrentIndex(max(self.form.findData(self._settings.get("delivered form", "")), 0))
        self.pixels, self.quality = _number(16, 65_500, " pixels on the long side"), _number(1, 100)
        self.cap, self.names, self.watermark = _number(0, 999), QLineEdit(), QLineEdit(placeholderText="None")
        self.cap.setSpecialValueText("All")
        self.pixels.setValue(self._settings.get("delivered size", 2048))
        self.quality.setValue(QUALITY)
        self.cap.setValue(self._settings.get(CAP, 0))
        self.names.setPlaceholderText(" ".join(f"{{{name}}}" for name in IN_NAMES))
        agencies = {"": "None"} | {key: f"For {agency.name}" for key, agency in AGENCIES.items()}
        self.csv = kit.choices("CSV", agencies, lambda _: self._sync())
        self.location = QCheckBox("&Keep the GPS position")  # never remembered, or positions could go out unnoticed
        self.delete = kit.button("Delete", lambda: self._store(self.preset.currentData(), None))
        label = kit.label("P&reset")
        label.setBuddy(self.preset)
        rows.addRow(label, kit.row((self.preset, 1), kit.button("Keep as…", self._ask_for_name), self.delete))
        fields = {"&As": self.form, "&Size": self.pixels, "&Quality": self.quality, "&Names": self.names}
        fields |= {"&Watermark": self.watermark, "&Most keywords": self.cap, "CS&V": self.csv, "": self.location}
        for text, field in fields.items():
            rows.addRow(text, field)
        for signal in (
            self.pixels.valueChanged,
            self.cap.valueChanged,
            self.names.textChanged,
            self.watermark.textChanged,
        ):
            signal.connect(self._sync)
        self._sync()
        self._load("")

    def options(self) -> DeliveryOptions:
        form, names = self.form.currentData(), self.names.text().strip() or DeliveryOptions.names
        if form == "originals":
            return DeliveryOptions(originals=True, names=names)
        return DeliveryOptions(
            size=self.pixels.value() if form == "sized" else None,
            keep_location=self.location.isChecked(),
            names=names,
            quality=self.quality.value(),
            watermark=self.watermark.text().strip(),
            max_keywords=self.cap.value() or None,
            csv=self.csv.currentData() or None,
        )

    def remember(self) -> None:
        self._settings.put("delivered form", self.form.currentData())
        self._settings.put("delivered size", self.pixels.value())

    def _sync(self) -> None:
        form = self.form.currentData()
        self.pixels.setEnabled(form == "sized")
        for field in (self.quality, self.watermark, self.cap, self.csv, self.location):
            field.setEnabled(form != "originals")
        self.delete.setEnabled(bool(self.preset.currentData()))
        self.changed.emit()

    def _load(self, chosen: str) -> None:
        def show(presets: dict[str, DeliveryOptions]) -> None:
            self._presets = presets
            self.preset.clear()
            for name in ("", *presets):
                self.preset.addItem(name or "None", name)
            self.preset.setCurrentIndex(max(self.preset.findData(chosen), 0))
            self._sync()

        self._session.look_up(self._session.library.deliveries.presets, then=show, key=self)

    def _use_preset(self, name: str) -> None:
        options = self._presets.get(name) or DeliveryOptions(self.pixels.value())
        self.form.setCurrentIndex(
            self.form.findData("originals" if options.originals else "sized" if options.size else "full")
        )
        self.csv.setCurrentIndex(self.csv.findData(options.csv or ""))
        self.pixels.setValue(options.size or self.pixels.value())
        self.quality.setValue(options.quality or QUALITY)
        self.cap.setValue(options.max_keywords or self._settings.get(CAP, 0))
        self.names.setText("" if options.names == DeliveryOptions.names else options.names)
        self.watermark.setText(options.watermark)
        self._sync()

    def _ask_for_name(self) -> None:
        def keep(name: str) -> None:
            self._store(name.strip(), self.options())

        ask_text(self, "Keep as a preset", "The preset’s name:", Completions(), keep, self.preset.currentData())

    def _store(self, name: str, options: DeliveryOptions | None) -> None:
        deliveries = self._session.library.deliveries
        self._session.lanes["edits"].submit(lambda job: deliveries.set_preset(name, options))
        self._load(name if options else "")
