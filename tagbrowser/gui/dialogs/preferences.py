"""The Preferences dialog, which also shows the disk space in use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLayout, QPushButton, QSpinBox, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog, confirm
from tagbrowser.gui.dialogs.save_choice import SaveChoice
from tagbrowser.gui.panel.own_keywords import CAP
from tagbrowser.gui.widgets import file_manager, kit, theme, wording
from tagbrowser.settings import SaveOptions

_THEMES = {"system": "As the system", "dark": "Dark", "light": "Light"}
_NO_MODEL = "Suggestions and search will go by colour alone. Installing it again means downloading it again."
_NO_TEXT = "All text that was read is erased from the catalogue and from its backups. What you have accepted stays."
_BACKUPS = "A backup on the photos’ drive takes your collections and other decisions along to another computer."
_NO_PEOPLE = (
    "Every face, and how you have grouped them, is erased from the catalogue and from its backups. "
    "Keywords stay, and so do the boxes that you have named."
)


@dataclass(frozen=True)
class Switch:
    on: Callable[[], None]
    off: Callable[[], None]


class Preferences(Dialog):
    def __init__(self, session: Session, parent: QWidget, model: Switch, people: Switch, text: Switch) -> None:
        super().__init__(parent, "Preferences", 540)
        self._session = session
        library = session.library
        self.theme = kit.choices("Theme", _THEMES, self._set_theme)
        self.theme.setCurrentIndex(self.theme.findData(session.settings.get("theme", "system")))
        self.technical = QCheckBox("Suggest technical keywords that I use, such as camera names")
        self.technical.setEnabled(False)
        self.technical.clicked.connect(self._set_technical)
        self.cap = QSpinBox(maximum=999, value=session.settings.get(CAP, 0))
        self.cap.setSpecialValueText("All")
        self.cap.setAccessibleName("The most keywords in a delivered copy")
        self.cap.valueChanged.connect(self._set_cap)
        self.saving, self.model, self.thumbnails, self.catalogue = (kit.label() for _ in range(4))
        self.clear_button = kit.button("Clear", self._clear_thumbnails)
        model_button = kit.button("Install", partial(self._switch, model.on))
        if library.model.is_installed:
            model_button = self._off_button("Remove…", "Remove the model", _NO_MODEL, "Remove", model)
        show = kit.button("Show", lambda: file_manager.reveal(str(library.locations.catalog)))
        form = QFormLayout(verticalSpacing=12, horizontalSpacing=16)
        form.addRow("Theme", kit.row(self.theme, 1))
        form.addRow("Saving", kit.row(self.saving, 1, kit.button("Change…", self._choose_saving)))
        form.addRow("Suggestions", self.technical)
        form.addRow("Keywords", kit.row(kit.label("The most in a delivered copy"), 1, self.cap))
        form.addRow("Model", kit.row(self.model, 1, model_button))
        form.addRow(
            "People",
            self._optional(library.indexing.finds_faces, people, "Faces are found", "Stop finding people", _NO_PEOPLE),
        )
        form.addRow(
            "Text", self._optional(library.text.is_on, text, "Text in photos is read", "Stop reading text", _NO_TEXT)
        )
        form.addRow("Thumbnails", kit.row(self.thumbnails, 1, self.clear_button))
        form.addRow("Catalogue", kit.row(self.catalogue, 1, show))
        self.backups, self.stop_backups = kit.ElidedLabel(), kit.button("Stop", partial(self._set_backups, None))
        self.choose_backups = kit.button("Choose…", self._choose_backups)
        self.stop_backups.hide()
        form.addRow("Backups", kit.row((self.backups, 1), self.stop_backups, self.choose_backups))
        self.add_buttons(None, "Close")
        self.lay_out(form)
        self._load()

    def _optional(self, is_on: bool, switch: Switch, state: str, title: str, warning: str) -> QLayout:
        if is_on:
            return kit.row(kit.label(state), 1, self._off_button("Turn off…", title, warning, "Erase", switch))
        button = kit.button("Turn on", partial(self._switch, switch.on))
        return kit.row(kit.label("Off. Turning it on downloads two small models"), 1, button)

    def _off_button(self, text: str, title: str, warning: str, verb: str, switch: Switch) -> QPushButton:
        return kit.button(text, lambda: confirm(self, title, warning, verb, lambda: self._switch(switch.off)))

    def _load(self) -> None:
        library = self._session.library
        self._session.lanes["records"].submit(
            lambda job: (
                library.catalog.disk_use(),
                library.preferences.save_options(),
                library.preferences.suggests_technical(),
                library.catalog.backup_folder(),
            ),
            lambda answer: self._fill(*answer),
            key=self,
        )

    def _fill(
        self, use: Mapping[str, int], options: SaveOptions | None, offers_technical: bool, backups: str | None
    ) -> None:
        library = self._session.library
        self.backups.setText(f"Also in {backups}" if backups else "Only beside the catalogue")
        self.backups.setToolTip(wording.tooltip(backups or _BACKUPS))
        self.stop_backups.setVisible(bool(backups))
        self.technical.setEnabled(True)
        self.technical.setChecked(offers_technical)
        embeds = options and (options.embed or options.embed_all)
        where = "Inside photos, otherwise to sidecars" if embeds else "To sidecars"
        self.saving.setText(where if options else "You are asked at the first save")
        size = wording.size(library.model.disk_use())
        self.model.setText(f"SigLIP 2, {size}" if library.model.is_installed else "Not installed")
        self.thumbnails.setText(f"{wording.size(use['thumbnails'])}, made again when needed")
        self.catalogue.setText(wording.size(use["catalogue"]))

    def _set_theme(self, choice: str) -> None:
        self._session.settings.put("theme", choice)
        theme.apply(choice)

    def _set_cap(self, cap: int) -> None:
        self._session.settings.put(CAP, cap)
        self._session.keywords_changed.emit()

    def _set_technical(self, offered: bool) -> None:
        library = self._session.library
        self._session.lanes["edits"].submit(lambda job: library.preferences.set_suggests_technical(offered))
        self._session.method_changed.emit()
        self._load()

    def _choose_saving(self) -> None:
        choice = SaveChoice(self._session, self, "OK")
        choice.accepted.connect(self._load)
        choice.open()

    def _choose_backups(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A folder for backups, such as on the photos’ drive"):
            self._set_backups(folder)

    def _set_backups(self, folder: str | None) -> None:
        session = self._session
        session.lanes["edits"].submit(
            lambda job: session.library.catalog.set_backup_folder(folder), lambda _: session.keywords_changed.emit()
        )
        self._load()

    def _clear_thumbnails(self) -> None:
        catalog = self._session.library.catalog
        self._session.lanes["studies"].submit(lambda job: catalog.clear_thumbnails(), lambda _: self._load(), key=self)

    def _switch(self, action: Callable[[], None]) -> None:
        self.accept()
        action()
