"""A round trip through the real digiKam, judged by exiftool.

    xvfb-run python -m benchmarks.digikam FOLDER_OF_JPEGS

Copies of the photos get a caption, rights, a place and a face, and a keyword saved to a sidecar. digiKam imports them
and gives them five stars, which it writes into both files. A second save here, and a second rating there, follow.
Exits with 1 if a photo lacks a value at the end that its control, which had no sidecar, still has.
Needs digikam, exiftool, xdotool, openbox and D-Bus.
digiKam's help browser does not start as root.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tagbrowser.library import Library

FACE = "{Area={X=0.5,Y=0.5,W=0.2,H=0.3,Unit=normalized},Name=Granny,Type=Face}"
GIVEN = (
    *("-XMP:Title=Harbour", "-XMP:Description=Low tide", "-EXIF:Artist=Studio", "-EXIF:Copyright=(c) Studio"),
    *("-IPTC:City=Oban", "-IPTC:Headline=Fair", "-IPTC:Credit=Press", "-XMP-plus:LicensorName=Agency"),
    f"-XMP-mwg-rs:RegionInfo={{AppliedToDimensions={{W=96,H=64,Unit=pixel}},RegionList=[{FACE}]}}",
)
CONTROL = "control "
IDENTIFIER = "XMP-rdf:About"  # of one version of one file, which a sidecar is not
SETTINGS = """[General Settings]
Version=7.9.0
Show Splash=false
Scan At Start=true
[Database Settings]
Database Type=QSQLITE
Database Name={home}/
Database Name Thumbnails={home}/
Database Name Face={home}/
Database Name Similarity={home}/
[Album Settings]
Database File Path={home}/
[Metadata Settings]
Save Tags=true
Save Rating=true
Metadata Writing Mode=2
Use XMP Sidecar For Reading=true
Rescan File If Modified=true
"""


def tags(folder: Path) -> dict[str, dict[str, object]]:
    found = subprocess.run(["exiftool", "-q", "-j", "-n", "-G1", "-ext", "jpg", folder], capture_output=True).stdout
    return {Path(row.pop("SourceFile")).name: row for row in json.loads(found)}


def wait_for(condition: Callable[[], object], what: str, meanwhile: Callable[[], object] = lambda: None) -> None:
    for _ in range(40):
        with suppress(sqlite3.Error):
            if condition():
                return
        meanwhile()
        time.sleep(2)
    raise SystemExit(f"digiKam never came to {what}.")


class DigiKam:
    def __init__(self, home: Path, photos: Path) -> None:
        self._home, self._photos = home, photos
        (home / ".config").mkdir(parents=True)
        (home / ".config" / "digikamrc").write_text(SETTINGS.format(home=home))
        with self._running():
            wait_for(lambda: self.ask("SELECT * FROM Settings") and self._has_window(), "make its database")
        self.ask(f"INSERT INTO AlbumRoots VALUES (1, 'photos', 0, 1, 'volumeid:?path={photos}', '/')")

    def ask(self, sql: str) -> list[tuple[object, ...]]:
        with closing(sqlite3.connect(self._home / "digikam4.db", isolation_level=None)) as database:
            return database.execute(sql).fetchall()

    def _has_window(self) -> bool:
        return not subprocess.run(
            ["xdotool", "search", "--onlyvisible", "--class", "digikam"], capture_output=True
        ).returncode

    @contextmanager
    def _running(self) -> Iterator[None]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("QT_", "XDG_"))}
        call = ["dbus-run-session", "digikam"]
        process = subprocess.Popen(
            call,
            env=environment | {"HOME": str(self._home), "LANG": "C.UTF-8"},
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield
        finally:
            os.killpg(process.pid, 9)
            process.wait()

    def faces(self, count: int) -> dict[object, object]:
        """Once it has read that many: the rectangle of each, by its file's name."""
        sql = "SELECT name, value FROM ImageTagProperties JOIN Images ON id = imageid WHERE property = 'tagRegion'"
        with self._running():
            wait_for(lambda: len(self.ask(sql)) >= count, "read the faces")
        return {row[0]: row[1] for row in self.ask(sql)}

    def rate(self, stars: int, keyword: str) -> None:
        """Once it shows `keyword` on every photo but the controls."""
        count = len(list(self._photos.glob("*.jpg"))) // 2
        tagged = f"SELECT 1 FROM ImageTags JOIN Tags ON id = tagid WHERE name = '{keyword}'"

        def press() -> None:
            # Escape declines its offer to download its own models.
            album = "key Escape sleep 1 getactivewindow mousemove --window %1 105 120 click 1 sleep 2"
            photos = "getactivewindow mousemove --window %1 600 300 click 1 sleep 1"
            for script in (album, photos, f"key --delay 800 Home shift+End ctrl+{stars} sleep 8"):
                subprocess.run(["xdotool", *script.split()], check=False)

        with self._running():
            wait_for(lambda: len(self.ask(tagged)) == count, f"show “{keyword}”")
            wait_for(
                lambda: all(row.get("XMP-xmp:Rating") == stars for row in tags(self._photos).values()), "write", press
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    originals = sorted(parser.parse_args().folder.glob("*.jpg"))
    with tempfile.TemporaryDirectory() as scratch, subprocess.Popen("openbox", stderr=subprocess.DEVNULL) as desktop:
        try:
            return round_trip(Path(scratch), originals)
        finally:
            desktop.terminate()


def round_trip(scratch: Path, originals: list[Path]) -> int:
    (photos := scratch / "photos").mkdir()
    for path in originals:
        for name in (path.name, CONTROL + path.name):
            shutil.copyfile(path, photos / name)
    # The comment keeps digiKam from taking a control for a copy.
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *GIVEN, "-Comment<FileName", photos], check=False)
    before, digikam, lost = tags(photos), DigiKam(scratch / "home", photos), []
    with Library(scratch / "catalog.sqlite") as library:
        for stars, keyword in ((5, "Bands|AC/DC|live"), (2, "second save")):
            library.scan(photos)
            library.add([p.id for p in library.photos(library.ids()) if CONTROL not in p.path], [keyword])
            library.save()
            ours = {photo.path: set(photo.keywords) for photo in library.photos(library.ids())}
            digikam.rate(stars, keyword.split("|")[-1])
            library.scan(photos)
            for photo in library.photos(library.ids()):
                if (gone := ours[photo.path] - set(photo.keywords)) or photo.facts.rating != stars:
                    lost.append(f"{photo.path}: tagbrowser lacks {gone or 'the stars'}")
    after, held = (
        tags(photos),
        {
            path.name: {tag for tag, value in before[path.name].items() if value != ""} - {IDENTIFIER}
            for path in originals
        },
    )
    for name in held:
        if gone := (held[name] & after[CONTROL + name].keys()) - after[name].keys():
            lost.append(f"{name}: { {tag: before[name][tag] for tag in sorted(gone)} }")
    print(*lost, f"{len(held)} photos, {sum(map(len, held.values())):,} tags: {len(lost)} with a loss.", sep="\n")
    return bool(lost)


if __name__ == "__main__":
    sys.exit(main())
