"""Drives digiKam 7.9. Its commands are given over D-Bus, as if chosen from its menus."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import connect
from subprocess import Popen
from xml.etree.ElementTree import Element, ElementTree

from benchmarks.other_programs import digikam_database, stories
from benchmarks.other_programs.desktop import Desktop, ask, peek, wait_until_idle
from benchmarks.other_programs.stories import SEEN, Values

_WRITTEN = (
    "Tags",
    "FaceTags",
    "Rating",
    "Pick Label",
    "Color Label",
    "EXIF Comments",
    "Date Time",
    "Template",
    "Position",
)
_PHOTOS = "SELECT Images.id, relativePath, name FROM Images JOIN Albums ON Albums.id = album WHERE status = 1"


class DigiKam:
    name = "digiKam"
    settings: Mapping[str, str] = {
        "Use XMP Sidecar For Reading": "true",
        "Rescan File If Modified": "true",
        "Clear Metadata If Rescan": "true",  # or it keeps what was removed here, and writes it back
        "Metadata Writing Mode": "2",  # to item and sidecar
        **{f"Save {what}": "true" for what in _WRITTEN},
    }

    def __init__(self, desktop: Desktop, photos: Path, settings: Mapping[str, str] = settings) -> None:
        self._desktop, self._photos, self._settings = desktop, photos, settings
        self._database = desktop.home / "digikam4.db"
        self._database.touch()
        self._configure(0)
        with desktop.running("digikam"):
            desktop.wait_for(lambda: desktop.title().startswith("Configure"), "digiKam to make its database")
        root = f"volumeid:?path={photos}"
        ask(self._database, "INSERT INTO AlbumRoots VALUES (1, 'photos', 0, 1, ?, '/')", root)
        with closing(connect(self._database)) as database, database:
            self._seen = {number: digikam_database.tag_id(database, word) for number, word in SEEN.items()}
            shortcuts = [(tag, f"Ctrl+Alt+F{number}") for number, tag in self._seen.items()]
            database.executemany("INSERT INTO TagProperties VALUES (?, 'tagKeyboardShortcut', ?)", shortcuts)

    @staticmethod
    def can_edit(field: str, old: str, value: str) -> bool:
        return field != "taken" or len(value) == stories.CLOCK

    def read(self) -> None:
        with self._running():
            pass

    def write(self, number: int) -> None:
        """Put that round's keyword on every photo."""
        self._command(self._photos, f"tagshortcut-{self._seen[number]}")

    def edit(self, changes: Mapping[Path, tuple[Values, Values]]) -> None:
        """For each photo of one folder, all its new values and those of them that changed."""
        templates = Element("templatelist")
        ids, shown = self._ids(), self.shown()
        with closing(connect(self._database)) as database, database:
            for path, (_, changed) in changes.items():
                for name, value in changed.items():
                    digikam_database.set_field(database, ids[path], name, value)
                if changed.keys() & digikam_database.IN_TEMPLATES:
                    digikam_database.add_template(templates, {**shown[path], **changed})
        file = self._desktop.home / ".local/share/digikam/template.xml"
        file.parent.mkdir(parents=True, exist_ok=True)
        ElementTree(templates).write(file, encoding="utf-8")
        self._command(Path(os.path.commonpath(list(changes))), "image_write_metadata")

    def shown(self) -> dict[Path, Values]:
        with closing(connect(self._database)) as database:
            paths = digikam_database.tag_paths(database)
            return {path: digikam_database.shown(database, photo, paths) for path, photo in self._ids().items()}

    def _ids(self) -> dict[Path, int]:
        return {self._photos / folder[1:] / name: photo for photo, folder, name in ask(self._database, _PHOTOS)}

    def _configure(self, album: int) -> None:
        home = f"{self._desktop.home}/"
        databases = {f"Database Name{kind}": home for kind in ("", " Thumbnails", " Face", " Similarity")}
        groups = {
            "General Settings": {"Version": "7.9.0", "Show Splash": "false", "Scan At Start": "true"},
            "Database Settings": {"Database Type": "QSQLITE", **databases},
            "Album Settings": {"Recursive Albums": "true"},
            "Digikam Left Sidebar": {"ActiveTab": 1},  # so that turning to the albums opens the selected one
            "AlbumFolderView Sidebar": {"CurrentIndex": album, "Selection": album},
            "Metadata Settings": self._settings,
        }
        lines = [
            line for name, group in groups.items() for line in (f"[{name}]", *(f"{k}={v}" for k, v in group.items()))
        ]
        (self._desktop.home / ".config").mkdir(exist_ok=True)
        (self._desktop.home / ".config/digikamrc").write_text("\n".join(lines) + "\n")

    @contextmanager
    def _running(self, album: int = 0) -> Iterator["Popen[str]"]:
        """Once it has looked for new and changed files."""
        desktop, long_ago = self._desktop, "2000-01-01T00:00:00"
        self._configure(album)
        ask(self._database, "REPLACE INTO Settings VALUES ('Scanned', ?)", long_ago)
        with desktop.running("digikam") as process:
            desktop.wait_for(lambda: desktop.title().startswith("Download"), "digiKam's offer of its face models")
            desktop.run("xdotool", "key", "Escape")
            unscanned = "SELECT 1 FROM Settings WHERE keyword = 'Scanned' AND value = ?"
            desktop.wait_for(lambda: not peek(self._database, unscanned, long_ago), "digiKam's scan")
            wait_until_idle(process)
            yield process

    def _command(self, folder: Path, action: str) -> None:
        """On all the photos in a folder."""

        def times() -> list[int]:
            return [
                max(file.stat().st_mtime_ns for file in (path, Path(f"{path}.xmp")) if file.exists()) for path in paths
            ]

        paths, relative = list(folder.rglob("*.jpg")), "/" + "/".join(folder.relative_to(self._photos).parts)
        [(album,)] = ask(self._database, "SELECT id FROM Albums WHERE relativePath = ?", relative)
        with self._running(album) as process:
            before = times()
            for name in ("browse_album", "selectAll", action):
                wait_until_idle(process)
                call = ("/digikam/Digikam", "org.kde.KMainWindow.activateAction", f"string:{name}")
                self._desktop.run("dbus-send", "--print-reply", f"--dest=org.kde.digikam-{process.pid}", *call)
            self._desktop.wait_for(lambda: all(map(int.__ne__, before, times())), "digiKam to write every photo", 180)
            wait_until_idle(process)
