"""The first screen."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QSizePolicy, QWidget

from tagbrowser.core.bundled import resource
from tagbrowser.gui.widgets import kit, wording

_MOST_CATALOGUES = 4
_STEPS = (
    ("Open a folder of photos", "Subfolders come along, and so do the keywords that your photos have."),
    ("Accept or reject the suggestions", "tagbrowser learns your own words from each one, on this computer."),
    ("Save when you are ready", "No file changes until then. Lightroom, darktable and digiKam can read the result."),
)


def icon() -> QIcon:
    return QIcon(str(resource("icon.svg")))


class Welcome(QWidget):
    folder_wanted = Signal()
    card_wanted = Signal()
    import_wanted = Signal()
    catalogue_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setProperty("role", "canvas")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)  # or it limits the other pages
        mark = QLabel()
        mark.setPixmap(icon().pixmap(64))
        steps = QGridLayout()
        steps.setHorizontalSpacing(16)
        steps.setVerticalSpacing(14)
        for at, (title, text) in enumerate(_STEPS):
            steps.addWidget(kit.label(str(at + 1), "title"), at, 0, Qt.AlignmentFlag.AlignRight)
            steps.addLayout(kit.column(kit.label(title, "strong"), kit.label(text, "dim"), spacing=1), at, 1)
        self.open_button = kit.button("Open a folder…", self.folder_wanted.emit, "primary")
        self.open_button.setAutoDefault(True)
        self.open_button.setMinimumHeight(36)
        self.setFocusProxy(self.open_button)
        masthead = kit.row(mark, kit.label("Keyword your photos,\nin your own words", "title"), 1, spacing=16)
        card = kit.button("Import a card…", self.card_wanted.emit)
        card.setMinimumHeight(36)
        start = kit.row(self.open_button, card, kit.label("or drop a folder on this window", "dim"), 1, spacing=12)
        self.import_button = kit.button("Import a catalogue…", self.import_wanted.emit)
        self.catalogues: list[QPushButton] = []
        self._imports = kit.column(
            kit.label("Coming from Lightroom or digiKam?", "strong"),
            kit.label("Your keywords are probably in its catalogue, and not in the photos’ files.", "dim"),
            kit.row(self.import_button, 1),
        )
        self.setLayout(kit.row(1, kit.column(2, masthead, steps, start, self._imports, 3, spacing=28), 1))

    def show_catalogues(self, paths: Sequence[Path]) -> None:
        """Offer the catalogues that were found on this computer."""
        for path in paths[:_MOST_CATALOGUES]:
            text = kit.elided(self, f"Import {path.name}, in {path.parent.name}…", 480)
            button = kit.button(wording.literal(text), partial(self.catalogue_chosen.emit, path))
            button.setToolTip(wording.tooltip(str(path)))
            self._imports.insertLayout(self._imports.count() - 1, kit.row(button, 1))
            self.catalogues.append(button)
            self.import_button.setText("Import another catalogue…")
