"""The first screen."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from tagbrowser.core.bundled import resource
from tagbrowser.gui.widgets import kit

_STEPS = (
    ("Open a folder of photos", "Subfolders come along, and so do the keywords that your photos have."),
    ("Accept or reject the suggestions", "tagbrowser learns your own words from each one, on this computer."),
    ("Save when you are ready", "No file changes until then. Lightroom, darktable and digiKam can read the result."),
)


def icon() -> QIcon:
    return QIcon(str(resource("icon.svg")))


class Welcome(QWidget):
    folder_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setProperty("role", "canvas")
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
        start = kit.row(self.open_button, kit.label("or drop one on this window", "dim"), 1, spacing=12)
        self.setLayout(kit.row(1, kit.column(2, masthead, steps, start, 3, spacing=28), 1))
