"""The dialog that asks, at the first save, which other program should read the keywords."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit
from tagbrowser.settings import SaveOptions


@dataclass(frozen=True)
class Program:
    label: str
    options: SaveOptions
    description: str
    caveat: str


_FULL = "Keywords go to a sidecar beside each photo, named like IMG.CR2.xmp. Your photo files are not changed."
_STEM = "a sidecar named like IMG.xmp"
# By the name that is stored in the window's settings.
PROGRAMS = {
    "other": Program(
        "Another program, or none",
        SaveOptions(),
        _FULL,
        "Programs that look only inside the photo, such as Windows Explorer, will not see them.",
    ),
    "Lightroom Classic": Program(
        "Lightroom Classic",
        SaveOptions(embed=True, sidecar_name="stem", embed_all=True),
        "Keywords go inside JPEG, DNG, TIFF, PNG and WebP files, because Lightroom looks nowhere else for them. The "
        f"picture itself is not touched, and the original bytes can be restored. Every other photo gets {_STEM}.",
        "Lightroom will not see the keywords of HEIC files, or of the few files that are unsafe to write into, which a "
        "save names. In Lightroom, save metadata to files before you save here; afterwards, read metadata from files.",
    ),
    "Capture One": Program(
        "Capture One",
        SaveOptions(sidecar_name="stem"),
        f"Each photo gets {_STEM}. Your photo files are not changed.",
        "Capture One will not see them until you load the metadata there. Nor will it see those of unrelated files "
        "that share a name, which get sidecars named like IMG.jpg.xmp.",
    ),
    "darktable": Program(
        "darktable",
        SaveOptions(),
        _FULL,
        "For photos that it has already imported, darktable will not see them, and will write over them, unless "
        "“look for updated XMP files on startup” is on in its preferences. Close darktable before you save.",
    ),
    "digiKam": Program(
        "digiKam",
        SaveOptions(),
        _FULL,
        "In digiKam’s metadata settings, turn on “Read from sidecar files”, “Rescan file when files are modified” "
        "and “Clean up the metadata from the database when rescan files”, or it writes its old keywords over yours.",
    ),
}


def chosen_program(session: Session) -> Program | None:
    return PROGRAMS.get(session.settings.get("program", ""))


def is_settled(program: Program | None, options: SaveOptions | None) -> bool:
    """Tell whether a save needs no question. It is asked again if `program` now writes into more kinds of file."""
    return options is not None and not (program and options.embed and program.options.embed_all > options.embed_all)


class SaveChoice(Dialog):
    def __init__(self, session: Session, parent: QWidget, verb: str = "Save") -> None:
        super().__init__(parent, "How keywords are saved", 520)
        self._session = session
        self._group = QButtonGroup(self)
        self.choices = {name: QRadioButton(program.label) for name, program in PROGRAMS.items()}
        self.text = kit.label(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setMinimumHeight(9 * self.fontMetrics().lineSpacing())
        for choice in self.choices.values():
            self._group.addButton(choice)
        self._group.buttonToggled.connect(self._explain)
        self.add_buttons(verb)
        question = kit.label("Which other program do you work in?", "strong")
        later = kit.label("You can change this in Preferences.", "dim")
        self.lay_out(question, kit.column(*self.choices.values()), (self.text, 1), later)
        chosen = self.choices.get(session.settings.get("program", "")) or next(iter(self.choices.values()))
        chosen.setChecked(True)
        chosen.setFocus()

    def _name(self) -> str:
        return next(name for name, choice in self.choices.items() if choice.isChecked())

    def _explain(self) -> None:
        program = PROGRAMS[self._name()]
        self.text.setText(f"{program.description}\n\n{program.caveat}")
        self.choices[self._name()].setAccessibleDescription(self.text.text())

    def accept(self) -> None:
        library, options = self._session.library, PROGRAMS[self._name()].options
        self._session.lanes["edits"].submit(lambda job: library.preferences.set_save_options(options))
        self._session.settings.put("program", self._name())
        super().accept()
