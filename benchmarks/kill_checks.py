"""The photos that `benchmarks.kills` works on, and what must be true of them. Files are judged without tagbrowser."""

import io
import random
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image

from tagbrowser.library import Library
from tagbrowser.records import Scope
from tests import pictures

Keywords = dict[Path, frozenset[str]]
KINDS = ("jpg", "tif", "png", "webp")
PHOTOS, REPLACED, MOVED = 32, 10, 8  # in all; and before each index


class Fault(Exception):
    pass


def sidecar_of(photo: Path) -> Path:
    return photo.with_name(f"{photo.name}.xmp")


def keywords_in(packet: bytes) -> frozenset[str]:
    items = ElementTree.fromstring(packet).iterfind(".//{*}hierarchicalSubject//{*}li")
    return frozenset(item.text or "" for item in items)


def pixels_and_keywords(photo: bytes) -> tuple[bytes, frozenset[str]]:
    with Image.open(io.BytesIO(photo)) as image:
        return image.tobytes(), keywords_in(image.info["xmp"])


class World:
    """One folder is saved to sidecars. The other is saved into its files, half of which have a sidecar too."""

    def __init__(self, root: Path, rng: random.Random) -> None:
        self.photos, self.catalog = root / "photos", root / "data" / "catalog.sqlite"
        self.expected: Keywords = {}
        self.ids: dict[Path, int] = {}
        self._originals: dict[Path, bytes] = {}
        self._rng, self._made = rng, 0
        for _ in range(PHOTOS):
            self._make()
        with Library(self.catalog) as library:
            library.index(self.photos)
            self.check_catalog(library, [self.expected])

    def _make(self) -> None:
        self._made = number = self._made + 1
        path = self.photos / ("sidecars", "embedded")[number % 2] / f"{number}.{KINDS[number // 4 % 4]}"
        taken = datetime(2020, 1, 1) + timedelta(minutes=number)
        self._originals[path] = pictures.photo(path, ["from the file"], size=(480, 320), taken=taken).read_bytes()
        self.expected[path] = frozenset(["from the file"])
        if number % 4 < 2:
            pictures.sidecar(sidecar_of(path), ["from the file"], rating=3)

    def shuffle_files(self) -> None:
        """Delete, renumber and add photos, as their owner might between two runs."""
        self.expected = dict(self.expected)
        for path in self._rng.sample(sorted(self.expected), REPLACED):
            path.unlink()
            sidecar_of(path).unlink(missing_ok=True)
            del self.expected[path], self._originals[path]
        for folder in sorted(self.photos.iterdir()):
            here = [path for path in sorted(self.expected) if path.parent == folder]
            kind = self._rng.choice(here).suffix if here else ""
            chain = [path for path in here if path.suffix == kind][: MOVED // 2]
            for source, target in zip(chain, [folder / f"moved {self._made}{kind}", *chain], strict=False):
                source.rename(target)
                if sidecar_of(source).exists():
                    sidecar_of(source).rename(sidecar_of(target))
                self.expected[target], self._originals[target] = self.expected.pop(source), self._originals.pop(source)
        for _ in range(REPLACED):
            self._make()

    def strays(self) -> set[Path]:
        found = {path for path in self.photos.rglob("*") if not path.is_dir()}
        return found - {*self.expected, *map(sidecar_of, self.expected)}

    @contextmanager
    def restarted(self) -> Iterator[Library]:
        """Every file must be whole as the kill left it, and nothing stray may outlast the next start."""
        for path, original in self._originals.items():
            try:
                if (now := path.read_bytes()) != original:
                    if path.parent.name == "sidecars":
                        raise Fault(f"{path} was written, though only sidecars were asked for.")
                    if pixels_and_keywords(now)[0] != pixels_and_keywords(original)[0]:
                        raise Fault(f"The picture in {path} has changed.")
                if sidecar_of(path).exists():
                    keywords_in(sidecar_of(path).read_bytes())
            except (OSError, ElementTree.ParseError, KeyError) as error:
                raise Fault(f"{path} or its sidecar is damaged: {error}") from error
        with Library(self.catalog) as library:
            if strays := self.strays():
                raise Fault(f"{strays.pop()} was left behind.")
            yield library
        for database in (self.catalog, *self.catalog.parent.glob("*.backups/*.sqlite")):
            with closing(sqlite3.connect(database)) as connection:
                if connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                    raise Fault(f"{database} is damaged.")

    def check_catalog(self, library: Library, allowed: Sequence[Keywords]) -> None:
        photos = library.photos(library.ids())
        found = {Path(photo.path): frozenset(photo.keywords) for photo in photos}
        if len(found) != len(photos) or found not in allowed:
            wrong = sorted(path for path in {*found, *allowed[0]} if found.get(path) != allowed[0].get(path))
            raise Fault(f"The catalogue has lost an edit, or has a photo twice: {wrong[:3]}")
        self.expected, self.ids = found, {Path(photo.path): photo.id for photo in photos}

    def check_saved(self, folder: Path) -> None:
        for path in (path for path in self.expected if path.parent == folder):
            held = [keywords_in(sidecar_of(path).read_bytes())] if sidecar_of(path).exists() else []
            if folder.name == "embedded" or not held:
                held.append(pixels_and_keywords(path.read_bytes())[1])
            if set(held) != {self.expected[path]}:
                raise Fault(f"{path} counts as saved, but its files hold {held}, not {self.expected[path]}.")

    def check_revert(self) -> None:
        with Library(self.catalog) as library:
            library.revert(Scope())
        if changed := [path for path, original in self._originals.items() if path.read_bytes() != original]:
            raise Fault(f"{changed[0]} could not be given its original bytes back.")
