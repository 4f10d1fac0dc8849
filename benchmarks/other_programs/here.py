"""tagbrowser's side, through its Python API."""

import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from benchmarks.other_programs import stories
from benchmarks.other_programs.stories import ADDED, BOX, PEOPLE, SEPARATOR, USUAL, Values
from tagbrowser.core import culling, precedence
from tagbrowser.library import Library
from tagbrowser.records import Face, Photo, Scope
from tagbrowser.settings import SaveOptions


class Here:
    def __init__(self, library: Library, folders: Collection[Path]) -> None:
        self._library, self._folders = library, folders

    def _photos(self) -> dict[Path, Photo]:
        return {Path(photo.path): photo for photo in self._library.photos(self._library.ids())}

    def refresh(self) -> None:
        for folder in self._folders:
            self._library.scan(folder)

    def edit(self, changes: Mapping[Path, Values]) -> None:
        library, photos = self._library, self._photos()
        for path, changed in changes.items():
            ids, held = [photos[path].id], set(photos[path].keywords)
            people = {keyword for keyword in held if keyword.startswith(f"{PEOPLE}|")}
            if ADDED in changed:
                library.add(ids, [changed[ADDED]])
            elif "keywords" in changed:
                wanted = set(filter(None, changed["keywords"].split(SEPARATOR)))
                for change, keywords in ((library.remove, held - people - wanted), (library.add, wanted - held)):
                    if keywords:
                        change(ids, sorted(keywords))
            elif changed.get("face"):
                face = Face(None, ids[0], BOX, name=min(people, default=None), is_confirmed=bool(people))
                library.name_faces([face], f"{PEOPLE}|{changed['face']}")
            elif "face" in changed:
                library.remove(ids, sorted(people))
            else:
                library.set_fields(ids, changed)

    def save(self, inside: Collection[Path]) -> list[str]:
        """Returns what could not be saved."""
        photos, problems = self._photos(), []
        for embed in (False, True):
            ids = tuple(photo.id for path, photo in photos.items() if (path in inside) == embed)
            problems += self._library.save(Scope(ids=ids), SaveOptions(embed=embed)).problems
        return [f"{problem.path}: {problem.reason}" for problem in problems]

    def held(self) -> dict[Path, Values]:
        return {path: _held(photo) for path, photo in self._photos().items()}


def _held(photo: Photo) -> Values:
    fields, words = photo.facts.fields, {keyword.split("|")[-1] for keyword in photo.keywords}
    return {
        **{name: fields.get(name, "") for name in USUAL},
        "keywords": stories.listed(photo.keywords),
        "rating": str(culling.stars(fields) or ""),
        "flag": culling.flag(fields),
        "taken": precedence.capture_time(fields) or "",
        "position": stories.position(photo.facts.latitude, photo.facts.longitude),
        "face": stories.listed(_faces(fields.get("regions") or "{}", words)),
    }


def _faces(regions: str, words: set[str]) -> Iterator[str]:
    """From the field, since `Library.faces` needs the face models. A name counts while the photo has its keyword."""
    for entries in json.loads(regions).get("mwg-rs:RegionList", {}).values():
        for entry in entries:
            if entry.get("mwg-rs:Name") in words:
                x, y, width, height = (float(entry["mwg-rs:Area"][f"stArea:{key}"]) for key in "xywh")
                yield stories.face(entry["mwg-rs:Name"], (x - width / 2, y - height / 2, width, height))
