"""Does all that a released version could keep, and tells what a catalogue shows. The released code runs this too.

`python owner.py PHOTOS CATALOGUE ANSWERS` makes the catalogue. It then undoes every step in a copy, and writes what it
saw before the first undo and after each.
"""

import dataclasses
import json
import os
import shutil
import sys
from datetime import datetime
from pathlib import Path

from tagbrowser.library import Library
from tagbrowser.records import Keyword
from tagbrowser.settings import SaveOptions


def _plain(value):
    if isinstance(value, bytes):
        return value.hex()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.isoformat() if isinstance(value, datetime) else dict(value)


def seen(library, is_first_release):
    ids = library.ids()
    found = {
        "photos": {Path(photo.path).name: photo for photo in library.photos(ids)},
        "keywords": {entry.path: [entry, count] for entry, count in library.keywords().items()},
        "history": library.history(),
    }
    if not is_first_release:
        faces = library.faces(ids)
        found |= {
            "faces": faces,
            "portraits": [library.portrait(face.id) for face in faces],
            "collections": library.collections(),
            "missing": library.missing(),
            "preset": library.preset(),
        }
    return json.loads(json.dumps(found, default=_plain))


def _keyword(library, at, folder):
    (listed := folder.parent / "list.txt").write_text("[Places]\n\tScotland\n\t\t{Alba}\nunused\n", encoding="utf-8")
    library.import_keywords(listed)
    library.add([at["embedded"], at["sidecar"], at["unsaved"]], ["Places|Scotland", "Größe"])
    library.save(library.scope(folder / "embedded.jpg"), options=SaveOptions(embed=True))
    library.save(library.scope(folder / "sidecar.jpg"))
    library.remove([at["unsaved"]], ["old"])
    library.reject([at["sidecar"]], ["cat"])
    library.decide({"gull": [at["unsaved"]]}, {"crow": [at["unsaved"]]})
    library.describe_keyword(Keyword("gull", synonyms=("seagull",), never_suggest=True))
    library.rename_keyword("boat", "Boats|ferry")
    library.delete_keywords(["junk"])


def _describe(library, at, folder):
    words = ("title", "caption", "creator", "copyright", "sublocation", "city", "state", "country")
    values = {"rating": "4", "flag": "pick", "label": "Red", "taken": "1987-06", "position": "56.41,-5.47"}
    library.set_fields([at["embedded"], at["sidecar"], at["unsaved"]], values | {name: f"A {name}" for name in words})
    library.set_preset({"creator": "Me", "copyright": "Mine"})
    library.add([at["sidecar"], at["unsaved"]], ["Clients|Smith"])
    library.set_private("Clients")
    library.save(library.scope(folder / "embedded.jpg"), options=SaveOptions(embed=True))
    library.save(library.scope(folder / "sidecar.jpg"))
    library.set_fields([at["sidecar"]], {"title": ""})


def _gather(library, at):
    library.add_to_collection("Good", [at["sidecar"], at["unsaved"], at["embedded"]])
    library.remove_from_collection("Good", [at["embedded"]])
    library.rename_collection("Good", "Best")
    library.save_search("Gulls", "keyword:gull")
    library.add_to_collection("Deleted", [at["embedded"]])
    library.delete_collection("Deleted")


def _name_people(library, at):
    anna, stranger, split = library.faces([at["unsaved"]])
    library.name_faces([anna, library.faces([at["sidecar"]])[0]], "People|Anna")
    library.ignore_faces([stranger])
    library.group_faces([split])


def _live(folder, catalog, is_first_release):
    with Library(catalog) as library:
        library.index(folder)
        at = {Path(photo.path).stem: photo.id for photo in library.photos(library.ids())}
        _keyword(library, at, folder)
        library.add([at["gone"]], ["waiting"])
        if not is_first_release:
            from tagbrowser.runtime import faces
            from tests import toy_faces  # the release's own

            vars(faces).update(toy_faces.installer())
            library.install_faces()
            library.index(folder)
            _name_people(library, at)
            _describe(library, at, folder)
            _gather(library, at)
        os.rename(folder / "gone.jpg", folder.parent / "gone.jpg")
        library.index(folder)
        library.add([at["sidecar"]], ["undone"])
        library.undo()


if __name__ == "__main__":
    photos, made, answers = map(Path, sys.argv[1:])
    is_first = not hasattr(Library, "faces")
    _live(photos, made, is_first)
    with Library(shutil.copytree(made.parent, answers.with_suffix("")) / made.name) as copy:
        states = [seen(copy, is_first)]
        while copy.undo():
            states.append(seen(copy, is_first))
    answers.write_text(json.dumps(states), encoding="utf-8")
