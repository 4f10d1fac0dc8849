"""Neutral greys, dark or light, so that the photos carry the colour. Amber is kept for estimates."""

from dataclasses import asdict, dataclass
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from tagbrowser.core.bundled import resource


@dataclass(frozen=True)
class Colours:
    window: str
    canvas: str  # behind photos
    field: str
    raised: str  # tiles, chips and buttons
    hover: str
    line: str
    text: str
    dim: str
    accent: str
    on_accent: str
    chosen: str  # behind what is selected
    estimate: str
    good: str
    bad: str


DARK = Colours(
    window="#262626", canvas="#191919", field="#1c1c1c", raised="#363636", hover="#424242", line="#404040",
    text="#e6e6e6", dim="#a0a0a0", accent="#5aa2f5", on_accent="#0c1826", chosen="#2c4260",
    estimate="#c9ab74", good="#6cc785", bad="#f08078",
)  # fmt: skip
LIGHT = Colours(
    window="#f4f4f4", canvas="#e4e4e4", field="#ffffff", raised="#e2e2e2", hover="#d4d4d4", line="#cccccc",
    text="#1c1c1c", dim="#5e5e5e", accent="#1a66c4", on_accent="#ffffff", chosen="#c3dafa",
    estimate="#7d5716", good="#1c7a38", bad="#bd2a20",
)  # fmt: skip

_SHEET = """
QToolBar {{ border: none; border-bottom: 1px solid {line}; padding: 4px 8px; spacing: 8px; background: {window}; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle {{ background: {line}; }}
QLineEdit, QPlainTextEdit, QSpinBox {{ background: {field}; border: 1px solid {line}; border-radius: 5px;
    padding: 4px 6px; placeholder-text-color: {dim}; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {accent}; }}
QPushButton {{ background: {raised}; border: 1px solid {raised}; border-radius: 5px; padding: 4px 12px; }}
QPushButton:hover {{ background: {hover}; }}
QPushButton:focus {{ border-color: {text}; }}
QPushButton[primary="true"] {{ background: {accent}; color: {on_accent}; font-weight: 600; }}
QPushButton[quiet="true"] {{ background: transparent; border-color: transparent; color: {accent}; padding: 1px 6px; }}
QPushButton[quiet="true"]:focus {{ border-color: {accent}; }}
QPushButton:disabled {{ background: transparent; border-color: {line}; color: {dim}; font-weight: 400; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px; }}
QToolButton:hover {{ background: {hover}; }}
QToolButton:checked, QToolButton[chosen="true"] {{ background: {chosen}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton::menu-indicator {{ image: none; width: 0; }}
QToolButton#qt_toolbar_ext_button, QLineEdit QToolButton {{ padding: 0; }}
QToolBar#filters {{ padding: 2px 4px; spacing: 1px; }}
QMenu {{ menu-scrollable: 1; background: {window}; border: 1px solid {line}; }}
QMenu::item:selected {{ background: {chosen}; }}
QListView#completions::item {{ padding: 3px; }}
QListView#completions::item:selected {{ background: {chosen}; }}
QListView#completions {{ background: {window}; border: 1px solid {line}; }}
QTabBar[flat="true"]::tab {{ color: {dim}; font-weight: 600; padding: 0 0 3px; margin-right: 14px;
    border-bottom: 2px solid transparent; }}
QTabBar[flat="true"]::tab:selected {{ color: {text}; border-color: {dim}; }}
QTabBar[flat="true"]::tab:selected:focus {{ border-color: {accent}; }}
QFrame[role="line"] {{ border-bottom: 1px solid {line}; }}
QComboBox {{ background: {raised}; border: 1px solid {raised}; border-radius: 5px; padding: 4px 8px; }}
QComboBox:focus {{ border-color: {accent}; }}
QComboBox::drop-down {{ border: none; width: 22px; }}
QComboBox::down-arrow {{ image: url("{chevron}"); width: 12px; height: 12px; }}
QCheckBox::indicator, QRadioButton::indicator, QAbstractItemView::indicator {{ width: 12px; height: 12px;
    border: 1px solid {dim}; border-radius: 3px; background: {field}; }}
QRadioButton::indicator {{ border-radius: 7px; }}
QCheckBox::indicator:checked, QRadioButton::indicator:checked, QAbstractItemView::indicator:checked {{
    image: url("{tick}"); background: #2a75d6; border-color: #2a75d6; }}
QAbstractItemView::indicator:indeterminate {{ background: {dim}; }}
QLabel[role="dim"] {{ color: {dim}; }}
QLabel[role="heading"] {{ color: {dim}; font-weight: 600; }}
QLabel[role="strong"] {{ font-weight: 600; }}
QLabel[role="title"] {{ font-size: 20pt; font-weight: 600; }}
QLabel[role="bad"] {{ color: {bad}; }}
QLabel[role="estimate"] {{ color: {estimate}; border-bottom: 1px dotted {estimate}; }}
QFrame[role="bar"] {{ background: {chosen}; }}
QWidget[role="canvas"] {{ background: {canvas}; }}
QAbstractItemView[flat="true"] {{ background: transparent; border: none; }}
QTreeView[flat="true"]::item {{ padding: 2px 0; }}
QProgressBar {{ background: {raised}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QSlider::groove:horizontal {{ height: 4px; background: {hover}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {dim}; }}
QSlider::handle:horizontal:focus {{ background: {accent}; }}
QSlider::handle:horizontal:disabled {{ background: {hover}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: #808080; border-radius: 3px; margin: 3px; min-height: 28px; min-width: 6px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
"""
_ROLES = {
    "window": ("Window", "AlternateBase"),
    "field": ("Base", "ToolTipBase"),
    "raised": ("Button",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "dim": ("PlaceholderText",),
    "chosen": ("Highlight",),
    "accent": ("Link", "Accent"),
}


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply(choice: str) -> None:
    """Apply the theme "dark", "light" or "system" to the whole application."""
    application = cast(QApplication, QApplication.instance())
    system_is_light = application.styleHints().colorScheme() == Qt.ColorScheme.Light
    chosen = LIGHT if choice == "light" or (choice == "system" and system_is_light) else DARK
    palette = QPalette(QColor(chosen.raised), QColor(chosen.window))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(getattr(chosen, name)))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor("#858585"))
    images = {name: resource(f"{name}.svg").as_posix() for name in ("chevron", "tick")}
    sheet = _SHEET.format(**asdict(chosen), **images)
    if application.styleSheet() != sheet:
        application.setStyle("Fusion")
        application.setPalette(palette)
        application.setStyleSheet(sheet)
