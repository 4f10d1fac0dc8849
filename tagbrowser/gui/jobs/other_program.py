"""Opening the selected photos in an editor."""

import os
import sys

from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QFileDialog, QWidget

from tagbrowser.core.formatting import unsaved_originals
from tagbrowser.gui.app.session import Session
from tagbrowser.media import names
from tagbrowser.records import Photo

_MAX_PHOTOS = 200  # Windows limits a command to 32,767 characters
_DIALOG = {"win32": (os.environ.get("PROGRAMFILES", ""), "Programs (*.exe)"), "darwin": ("/Applications", "*.app")}


def open_in(session: Session, parent: QWidget, ids: list[int], ask: bool = False) -> None:
    """Open photos in the program that was chosen last, or ask for one. Of a RAW+JPEG pair, the RAW is opened."""
    if len(ids) > _MAX_PHOTOS:
        session.notify(f"At most {_MAX_PHOTOS} photos can be opened at once.", "program")
        return
    last = "" if ask else session.settings.get("editor", "")

    def done(answer: tuple[bool, list[Photo]]) -> None:
        exists, photos = answer
        where = _DIALOG.get(sys.platform, ("/usr/bin", ""))
        if program := last if exists else QFileDialog.getOpenFileName(parent, "Choose a program", *where)[0]:
            _start(session, program, photos)

    session.lanes["records"].submit(lambda job: (os.path.exists(last), session.library.photos(ids)), done)


def _start(session: Session, program: str, photos: list[Photo]) -> None:
    paths = [max(photo.files, key=names.is_raw) for photo in photos]
    command = ["/usr/bin/open", "-a", program] if program.endswith(".app") else [program]
    if QProcess.startDetached(command[0], [*command[1:], *paths])[0]:
        session.settings.put("editor", program)
        text = unsaved_originals(sum(photo.unsaved for photo in photos))
    else:
        text = f"{program} cannot be started: it is not a program, or you may not run it."
    session.notify(text, "program")
