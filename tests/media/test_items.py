"""Which files are an item's."""

import json
import os

from tagbrowser.media import items
from tests import pictures


def takeout(path):
    path.write_text(json.dumps({"photoTakenTime": {"timestamp": "1563137400"}}))


def described(folder, name):
    reading = items.read_item(items.FolderItems(str(folder)).group(name), name)
    files = items.files_of(reading)
    return reading.kind, {file.source.name: (file.role, *map(os.path.basename, file.shared_with)) for file in files}


def test_each_file_has_its_role(folder):
    pictures.photo(folder / "a.jpg"), pictures.raw(folder / "a.dng"), pictures.photo(folder / "b.jpg")
    pictures.sidecar(folder / "a.jpg.xmp", ["x"]), pictures.sidecar(folder / "a.xmp", ["x"])
    takeout(folder / "a.jpg.json")
    roles = {
        "a.jpg": ("main",),
        "a.dng": ("partner",),
        "a.jpg.xmp": ("sidecar",),
        "a.xmp": ("stem_sidecar",),
        "a.jpg.json": ("takeout",),
    }
    assert described(folder, "a.jpg") == described(folder, "a.dng") == ("still_with_companions", roles)
    assert described(folder, "b.jpg") == ("still", {"b.jpg": ("main",)})


def test_a_file_that_two_items_share_says_so(folder):
    for name in ("a.jpg", "a.png", "b.jpg", "b-edited.jpg", "c.jpg", "c-edited.jpg"):
        pictures.photo(folder / name)
    pictures.sidecar(folder / "a.xmp", ["x"]), pictures.sidecar(folder / "a.jpg.xmp", ["x"])
    for name in ("b.jpg.json", "c.jpg.json", "c-edited.jpg.json"):
        takeout(folder / name)
    expected = {"a.jpg": ("main",), "a.jpg.xmp": ("sidecar",), "a.xmp": ("stem_sidecar", "a.png")}
    assert described(folder, "a.jpg")[1] == expected
    assert described(folder, "b.jpg")[1]["b.jpg.json"] == ("takeout", "b-edited.jpg")
    assert described(folder, "b-edited.jpg")[1]["b.jpg.json"] == ("takeout", "b.jpg")
    assert described(folder, "c.jpg")[1]["c.jpg.json"] == ("takeout",)


def test_the_catalogue_knows_the_kind(library, folder):
    pictures.photo(folder / "a.jpg")
    library.scan(folder)
    ids = library.ids()
    assert library.photos(ids)[0].kind == "still"
    library.add(ids, ["x"]), library.save()
    assert library.photos(ids)[0].kind == "still_with_companions"
