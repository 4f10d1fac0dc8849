"""Preferences, with what takes room on the disk."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog, confirm
from tagbrowser.gui.dialogs.save_choice import SaveChoice
from tagbrowser.gui.widgets import file_manager, kit, theme, wording

_THEMES = {"system": "As the system", "dark": "Dark", "light": "Light"}


class Preferences(Dialog):
    def __init__(
        self, session: Session, parent: QWidget, install: Callable[[], None], uninstall: Callable[[], None]
    ) -> None:
        super().__init__(parent, "Preferences", 540)
        self._session, self._install, self._uninstall = session, install, uninstall
        library = session.library
        self.theme = kit.choices("Theme", _THEMES, self._set_theme)
        self.theme.setCurrentIndex(self.theme.findData(session.memory.get("theme", "system")))
        self.technical = QCheckBox("Suggest technical keywords that I use, such as camera names")
        self.technical.setChecked(library.offers_technical())
        self.technical.toggled.connect(self._set_technical)
        self.saving, self.model, self.thumbnails, self.catalogue = (kit.label() for _ in range(4))
        self.clear_button = kit.button("Clear", self._clear_thumbnails)
        model_button = kit.button("Remove…" if library.has_model else "Install", self._change_model)
        show = kit.button("Show", lambda: file_manager.reveal(str(library.locations.catalog)))
        form = QFormLayout(verticalSpacing=12, horizontalSpacing=16)
        form.addRow("Theme", kit.row(self.theme, 1))
        form.addRow("Saving", kit.row(self.saving, 1, kit.button("Change…", self._choose_saving)))
        form.addRow("Suggestions", self.technical)
        form.addRow("Model", kit.row(self.model, 1, model_button))
        form.addRow("Thumbnails", kit.row(self.thumbnails, 1, self.clear_button))
        form.addRow("Catalogue", kit.row(self.catalogue, 1, show))
        self.add_buttons(None, "Close")
        self.lay_out(form)
        self._fill()

    def done(self, result: int) -> None:
        self._session.lanes["studies"].cancel(self)
        super().done(result)

    def _fill(self) -> None:
        library = self._session.library
        use, options = library.disk_use(), library.save_options()
        where = (
            "Inside photos, otherwise to sidecars"
            if options and (options.embed or options.embed_all)
            else "To sidecars"
        )
        self.saving.setText(where if options else "You are asked at the first save")
        self.model.setText(f"SigLIP 2, {wording.size(use['model'])}" if library.has_model else "Not installed")
        self.thumbnails.setText(f"{wording.size(use['thumbnails'])}, made again when needed")
        self.catalogue.setText(wording.size(use["catalogue"]))

    def _set_theme(self, choice: str) -> None:
        self._session.memory.put("theme", choice)
        theme.apply(choice)

    def _set_technical(self, offered: bool) -> None:
        self._session.library.set_offers_technical(offered)
        self._session.method_changed.emit()

    def _choose_saving(self) -> None:
        choice = SaveChoice(self._session, self, "OK")
        choice.accepted.connect(self._fill)
        choice.open()

    def _clear_thumbnails(self) -> None:
        library = self._session.library
        self._session.lanes["studies"].submit(lambda job: library.clear_thumbnails(), lambda _: self._fill(), key=self)

    def _change_model(self) -> None:
        def remove() -> None:
            self._uninstall()
            self.accept()

        if self._session.library.has_model:
            text = "Suggestions and search will go by colour alone. Installing it again means downloading it again."
            confirm(self, "Remove the model", text, "Remove", remove)
        else:
            self._install()
            self.accept()
