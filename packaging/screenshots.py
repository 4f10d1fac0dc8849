"""Takes the manual's pictures of the window. It needs the model, and photos from two Debian packages:

    apt-get download lomiri-wallpapers-16.04 lomiri-wallpapers-20.04
    for each in lomiri-*.deb; do dpkg -x $each unpacked; done
    xvfb-run -s "-screen 0 1600x1000x24" python packaging/screenshots.py unpacked/usr/share/backgrounds

The photos are credited in docs/pictures.md. Their keywords, dates and positions are made up here.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageQt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QRadioButton, QWidget

from tagbrowser.gui.app.application import make_application
from tagbrowser.gui.app.window import Window
from tagbrowser.gui.dialogs.card_import import CardImport
from tagbrowser.gui.dialogs.deliver import Deliver
from tagbrowser.gui.widgets import theme
from tagbrowser.library import Library
from tagbrowser.settings import locations

DOCS = Path(__file__).parents[1] / "docs"
SIZE = (1320, 780)
MOST_BYTES = 150_000


@dataclass(frozen=True)
class Sample:
    source: str  # the start of the wallpaper's name
    folder: str
    taken: str
    keywords: tuple[str, ...] = ()
    position: str = ""
    stars: int = 0


SAMPLES = (
    Sample("aitzgorri", "Spain", "05:11 09:20", ("Places|Spain", "mountain", "forest", "hiking"), "42.96,-2.33", 4),
    Sample("life", "Spain", "05:11 12:05", ("Places|Spain", "stream", "forest", "hiking"), "43.03,-2.18", 3),
    Sample("sunset", "Spain", "05:11 20:40", ("Places|Spain", "sunset", "mountain", "hiking"), "43.13,-2.11", 5),
    Sample("picosdeeuropa", "Spain", "05:13 11:15", ("Places|Spain",), "43.16,-4.81", 4),
    Sample("friends", "Spain", "05:13 16:30", (), "43.15,-4.62"),
    Sample("Bridge", "Spain", "05:14 10:10", (), "43.44,-3.79"),
    Sample("Kleiber", "Garden", "06:02 08:45", ("Wildlife|bird", "tree", "garden"), stars=4),
    Sample("Dragonfly", "Garden", "06:02 11:30"),
    Sample("seeding", "Garden", "06:02 19:50"),
    Sample("Picture_0B", "Studio", "07:20 10:00", ("still life", "fig", "bowl"), stars=5),
    Sample("Picture_1A", "Studio", "07:20 11:10", ("still life", "paintbrush", "paint")),
    Sample("Wine", "Studio", "07:20 14:25"),
    Sample("greentock", "Studio", "07:20 15:40"),
    Sample("free", "Studio", "07:20 16:55"),
)


def name_of(sample: Sample) -> str:
    return f"IMG_{2101 + SAMPLES.index(sample)}.jpg"


def write_photo(wallpapers: Path, sample: Sample, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2024:{sample.taken}:00"
    with Image.open(next(wallpapers.glob(f"{sample.source}_by_*.jpg"))) as picture:
        picture.convert("RGB").save(folder / name_of(sample), quality=92, exif=exif)


class Camera:
    """Works the window by its keys, and takes pictures of it."""

    def __init__(self, library: Library, out: Path) -> None:
        self.library, self.out, self.window = library, out, Window(library)
        self.window.start(None)
        theme.apply("dark")
        self.window.show()
        self.settle()

    @property
    def front(self) -> QWidget:
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible()), self.window)

    def wait_for(self, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 300
        while not holds():
            if time.monotonic() > deadline:
                raise SystemExit("The window did not settle.")
            QApplication.processEvents()
            time.sleep(0.01)  # unlike QTest.qWait, this lets the workers run

    def settle(self) -> None:
        soonest = time.monotonic() + 0.3
        self.wait_for(lambda: time.monotonic() > soonest and self.window.is_settled())

    def press(self, *shortcuts: str) -> None:
        for shortcut in shortcuts:
            self.front.activateWindow()  # there may be no window manager to do that
            self.wait_for(self.front.isActiveWindow)
            keys = QKeySequence(shortcut)[0]  # type: ignore[index]
            QTest.keyClick(self.front.windowHandle(), keys.key(), keys.keyboardModifiers())
            self.settle()

    def enter(self, shortcut: str, text: str) -> None:
        self.press(shortcut)
        self.front.activateWindow()
        self.wait_for(self.front.isActiveWindow)
        QTest.keyClicks(QApplication.focusWidget() or self.front, text)
        self.press("Return")

    def run(self, command: str) -> None:
        self.window.commands.actions[command].trigger()
        self.settle()

    def go_to(self, source: str) -> None:
        name = name_of(next(each for each in SAMPLES if each.source == source))
        shown = [self.library.photos([id_])[0].path for id_ in self.window.workspace.grid.results.ids.tolist()]
        self.press("Home", *["Right"] * [os.path.basename(path) for path in shown].index(name))

    def take(self, name: str) -> None:
        self.window.statusBar().clearMessage()
        self.settle()
        picture, path = ImageQt.fromqpixmap(self.front.grab()).convert("RGB"), self.out / f"{name}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        for quality in range(88, 40, -4):
            picture.save(path, quality=quality, optimize=True, subsampling=0)
            if path.stat().st_size <= MOST_BYTES:
                break
        print(f"{path}: {path.stat().st_size // 1000} kB")


def fill(camera: Camera, wallpapers: Path, pictures: Path) -> None:
    library = camera.library
    for sample in SAMPLES:
        write_photo(wallpapers, sample, pictures / sample.folder)
    library.index(str(pictures))
    for sample in SAMPLES:
        ids = library.ids(library.scope(str(pictures / sample.folder / name_of(sample))))
        if sample.keywords:
            library.add(ids, sample.keywords)
        fields = {"position": sample.position, "rating": str(sample.stars or "")}
        if given := {name: value for name, value in fields.items() if value}:
            library.set_fields(ids, given)
    library.learn_keywords()
    camera.window.folders.open(str(pictures))
    camera.settle()
    camera.window.session.keywords_changed.emit()
    camera.run("grouping-none")
    camera.run("order-oldest")


def browse(camera: Camera) -> None:
    camera.window.toolbar.tile.setValue(160)
    camera.go_to("picosdeeuropa")
    camera.take("screenshot")
    camera.go_to("aitzgorri")
    camera.press("Shift+Right", "Shift+Right", "Shift+Right", "V")
    camera.take("guide/pictures/compare")
    camera.press("G")
    camera.window.toolbar.tile.setValue(210)
    camera.enter("R", "landscape")
    camera.take("guide/pictures/review")
    camera.press("Esc")
    camera.enter("Ctrl+F", "mountains in May 2024")
    camera.take("guide/pictures/search")
    camera.run("back")
    camera.window.workspace.focus_page()
    camera.window.toolbar.tile.setValue(110)
    camera.go_to("sunset")
    camera.press("Ctrl+M")
    camera.window.resize(1560, SIZE[1])
    camera.window.workspace.split.setSizes([1, 1000])
    camera.window.workspace.map.view.setFocus()
    camera.press("Home")
    camera.window.workspace.focus_page()
    camera.take("guide/pictures/map")
    camera.press("Ctrl+M", "E", "D")
    camera.window.resize(*SIZE)
    camera.take("guide/pictures/describe")
    camera.press("Esc", "G")


def dialogs(camera: Camera) -> None:
    """Folders are typed with ~, so that no picture shows where this ran."""
    camera.press("Ctrl+S")
    next(each for each in camera.front.findChildren(QRadioButton) if "Lightroom" in each.text()).click()
    camera.take("guide/pictures/save")
    camera.press("Esc", "Ctrl+A", "Ctrl+Shift+E")
    deliver = camera.front
    assert isinstance(deliver, Deliver)
    deliver.folder.setText("~/Deliveries/Spring brochure")
    camera.take("guide/pictures/deliver")
    camera.press("Esc")


def welcome(camera: Camera) -> None:
    camera.window.resize(860, 520)
    camera.take("guide/pictures/welcome")
    camera.window.resize(*SIZE)


def card(camera: Camera, wallpapers: Path, home: Path) -> None:
    """Show a card of which the library has two photos. The others are not in it yet."""
    for sample in SAMPLES[:6]:
        write_photo(wallpapers, sample, home / "Card" / "DCIM")
    for sample in SAMPLES[:2]:
        write_photo(wallpapers, sample, home / "Pictures" / sample.folder)
    camera.window.folders.open(str(home / "Pictures"))
    camera.settle()
    camera.press("Ctrl+Shift+I")
    dialog = camera.front
    assert isinstance(dialog, CardImport)
    typed: dict[QLineEdit, str] = {dialog.source: "~/Card", dialog.folder: "~/Pictures", dialog.keywords: "Spain"}
    for field, text in typed.items():
        field.setText(text)
    dialog.resize(760, 620)
    camera.take("guide/pictures/card")
    camera.press("Esc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wallpapers", type=Path)
    parser.add_argument("--out", type=Path, default=DOCS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        os.environ |= {"TAGBROWSER_MODEL": str(locations(None).model), "HOME": scratch}
        make_application()
        with Library(home / "catalog.sqlite") as library:
            if not library.model.is_installed:
                raise SystemExit("Install the model first: tagbrowser model install")
            camera = Camera(library, arguments.out)
            try:
                welcome(camera)
                card(camera, arguments.wallpapers, home)
                fill(camera, arguments.wallpapers, home / "Pictures")
                browse(camera)
                dialogs(camera)
            finally:
                camera.window.session.stop()


if __name__ == "__main__":
    main()
