"""The window's part of `tagbrowser self-test`."""

from io import BytesIO

from PIL import Image
from PySide6.QtCore import qVersion
from PySide6.QtGui import QFontDatabase, QImage
from PySide6.QtWidgets import QApplication

from tagbrowser.errors import TagbrowserError
from tagbrowser.gui.app.application import make_application
from tagbrowser.gui.app.window import Window
from tagbrowser.gui.browse.welcome import icon
from tagbrowser.library import Library


def draw_window(library: Library) -> str:
    """Draw the first screen without showing it, to check Qt's plug-ins. Return Qt's version and platform."""
    if QApplication.instance() is None:
        make_application()
    platform = QApplication.platformName()
    if platform != "offscreen" and not QFontDatabase.families():
        raise TagbrowserError("No font is installed.")
    if icon().pixmap(64).isNull():
        raise TagbrowserError("Qt cannot draw the icon: its SVG plug-in or icon.svg is missing.")
    portrait = BytesIO()
    Image.new("RGB", (8, 8)).save(portrait, "JPEG")
    if QImage.fromData(portrait.getvalue()).isNull():
        raise TagbrowserError("Qt cannot draw faces: its JPEG plug-in is missing.")
    window = Window(library)
    try:
        window.start(None)
        if window.grab().isNull():
            raise TagbrowserError("Qt drew nothing.")
    finally:
        window.close()
    return f"Qt {qVersion()}, on {platform}"
