"""resources/icon.svg in each system's format."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from installers.product import ROOT

SVG = ROOT / "resources" / "icon.svg"


def render(target: Path, size: int) -> Path:
    """The extension chooses PNG, ICO or ICNS. The last two also hold smaller sizes."""
    canvas = QImage(size, size, QImage.Format.Format_RGBA8888)
    canvas.fill(Qt.GlobalColor.transparent)
    with QPainter(canvas) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    target.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGBA", (size, size), bytes(canvas.constBits())).save(target)
    return target
