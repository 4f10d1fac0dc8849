"""The banner that offers to install a model, and shows the progress of that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFrame

from tagbrowser.core.models import File
from tagbrowser.errors import TagbrowserError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.library import Library
from tagbrowser.progress import Job, Progress
from tagbrowser.vision import model_files
from tagbrowser.vision.faces import publisher as faces
from tagbrowser.vision.siglip import publisher as siglip
from tagbrowser.vision.text.publisher import TEXT_MODELS


@dataclass(frozen=True)
class ModelOffer:
    files: Sequence[File]
    why: str
    verb: str
    install: Callable[[Path | None, Job, Callable[[], None]], None]  # calls back when photos can be analysed
    is_installed: bool

    @property
    def text(self) -> str:
        size, site = wording.size(model_files.size(self.files)), urlsplit(self.files[0].hub.address).hostname
        return f"{self.why} It is one download of {size} from {site}. Your photos never leave this computer."


def main_offer(library: Library) -> ModelOffer:
    if library.model.needs_repair:
        why = (
            "Version 0.1.0 installed the model in a way that makes suggestions and search slightly worse on many "
            "processors. Mend it, and your photos are then analysed again."
        )
        return ModelOffer(siglip.MODEL.files, why, "Mend", library.model.install, False)
    if library.model.is_installed and not library.model.has_text_tower:
        why = "Install the rest of the model, to search by what photos show and for better suggestions in your words."
        return ModelOffer(siglip.text_files(), why, "Install the rest", library.model.install, False)
    why = "Install the SigLIP 2 model for far better suggestions, and to search by what photos show."
    return ModelOffer(siglip.MODEL.files, why, "Install", library.model.install, library.model.is_installed)


def faces_offer(library: Library) -> ModelOffer:
    why = "Find faces, and learn who is who from the names in your keywords. You can erase them in the preferences."
    is_on, install = library.indexing.finds_faces, library.install_faces
    return ModelOffer(faces.FACE_MODELS.files, why, "Find people", lambda source, job, _: install(source, job), is_on)


def text_offer(library: Library) -> ModelOffer:
    why = "Read the signs, documents and race numbers in your photos, so that a search finds them."
    text = library.text
    return ModelOffer(TEXT_MODELS.files, why, "Read text", lambda source, job, _: text.install(source, job), text.is_on)


class ModelBanner(QFrame):
    installed = Signal()

    def __init__(self, session: Session, offer: Callable[[Library], ModelOffer]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._session, self._lane, self._make_offer = session, session.lanes["model"], offer
        self._offer, self._is_usable = offer(session.library), False
        self.text, self.bar = kit.label(wrap=True), kit.progress_bar("Installing the model")
        self.bar.setMaximum(1000)
        self.install_button = kit.button(self._offer.verb, self.install, "primary")
        self.later_button = kit.button("Not now", self.hide)
        self.cancel_button = kit.button("Cancel", self._offer_again)
        parts = (self.text, 1), self.bar, self.install_button, self.later_button, self.cancel_button
        self.setLayout(kit.row(*parts, margin=8))
        self._show_state(self._offer.text, working=False)
        if self._offer.is_installed:
            self.hide()

    def install(self, source: Path | None = None) -> None:
        if self.cancel_button.isVisible():
            return
        self._show_state("Starting…", working=True)
        self.show()
        install, usable = self._offer.install, partial(self._lane.post, self._begin_to_use)
        self._is_usable = False
        self._lane.submit(
            lambda job: install(source, job, usable), self._done, key=self, failed=self._failed, progress=self._progress
        )

    def _begin_to_use(self) -> None:
        self._is_usable = True
        self.installed.emit()

    def install_from_folder(self) -> None:
        names = " and ".join(dict.fromkeys(file.name for file in self._offer.files))
        if folder := QFileDialog.getExistingDirectory(self, f"Folder with {names}"):
            self.install(Path(folder))

    def _show_state(self, text: str, working: bool) -> None:
        self.text.setText(text)
        self.install_button.setText(self._offer.verb)
        self.bar.setValue(0)
        for part in (self.bar, self.cancel_button):
            part.setVisible(working)
        for button in (self.install_button, self.later_button):
            button.setVisible(not working)

    def _progress(self, progress: Progress) -> None:
        done, total = wording.size(progress.done), wording.size(progress.total)
        amount = f": {done} of {total}" if progress.unit == "bytes" else "…"
        rest = "Suggestions work now. Search by picture needs the rest of the model. " if self._is_usable else ""
        self.text.setText(rest + progress.stage + amount)
        self.bar.setValue(1000 * progress.done // max(progress.total, 1))

    def _offer_again(self, failure: str = "") -> None:
        """End the installation, and offer what is still missing."""

        def show(offer: ModelOffer) -> None:
            self._offer = offer
            self._show_state(failure or offer.text, working=False)

        show(self._offer)
        self._lane.submit(lambda job: self._make_offer(self._session.library), show, key=self)

    def _failed(self, error: Exception) -> None:
        is_expected = isinstance(error, TagbrowserError)
        what = "The rest of the model" if self._is_usable else "The model"
        self._offer_again(f"{what} was not installed. {error if is_expected else ''}")
        if not is_expected:
            self._session.report(error)

    def _done(self, _: None) -> None:
        self._offer_again()
        self.hide()
        self._session.show_status("The model is installed")
        self.installed.emit()
