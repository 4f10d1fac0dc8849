"""The rows of a dialog's form: a line of text, or a folder with a button to choose it."""

import os

from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit

from tagbrowser.gui.widgets import kit

PLACEHOLDERS = "{name}, {year}, {month}, {day}, {date}, {time}, {camera}, {title} and {n}, which counts from 001"


def form() -> QFormLayout:
    return QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)


def add_text(rows: QFormLayout, label: str, text: str = "", hint: str = "") -> QLineEdit:
    entry = QLineEdit(text, placeholderText=hint)
    entry.setAccessibleName(label.replace("&", ""))
    rows.addRow(label, entry)
    return entry


def add_folder(rows: QFormLayout, label: str, text: str = "", hint: str = "") -> QLineEdit:
    entry, buddy = QLineEdit(text, placeholderText=hint), kit.label(label)
    entry.setAccessibleName(label.replace("&", ""))
    buddy.setBuddy(entry)

    def choose() -> None:
        if folder := QFileDialog.getExistingDirectory(entry, "Choose a folder", entry.text()):
            entry.setText(folder)

    rows.addRow(buddy, kit.row((entry, 1), kit.button("Choose…", choose)))
    return entry


def folder_in(entry: QLineEdit, start: str = "~") -> str:
    """Return the folder that was typed, or "". A relative one is taken from `start`."""
    typed = entry.text().strip()
    return typed and os.path.join(os.path.expanduser(start), os.path.expanduser(typed))
