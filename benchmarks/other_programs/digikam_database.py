"""Where digiKam 7.9 keeps each field: in its database, and in its templates."""

import re
from collections.abc import Mapping
from datetime import date
from sqlite3 import Connection
from xml.etree.ElementTree import Element, SubElement

from benchmarks.other_programs import stories
from benchmarks.other_programs.stories import BOX, PEOPLE, PLACE_NAMES, SIZE, Values

_INTERNAL = "_Digikam_Internal_Tags_"
_FLAGS = {"": "None", "pick": "Accepted", "reject": "Rejected"}
_COMMENTS = {"caption": 1, "title": 3}
_RIGHTS = {"creator": "creator", "copyright": "copyrightNotice"}
_PLACES = dict(zip(PLACE_NAMES, ("location", "city", "provinceState", "country"), strict=True))
IN_TEMPLATES = frozenset((*_RIGHTS, *_PLACES))


def tag_paths(database: Connection) -> dict[int, str]:
    tags = {tag: (parent, name) for tag, parent, name in database.execute("SELECT id, pid, name FROM Tags")}

    def path(tag: int) -> str:
        parent, name = tags[tag]
        return f"{path(parent)}|{name}" if parent > 0 else name

    return {tag: path(tag) for tag in tags}


def tag_id(database: Connection, path: str) -> int:
    tag = 0
    for name in path.split("|"):
        database.execute("INSERT OR IGNORE INTO Tags (pid, name) VALUES (?, ?)", (tag, name))
        [(tag,)] = database.execute("SELECT id FROM Tags WHERE pid = ? AND name = ?", (tag, name))
    return tag


def shown(database: Connection, photo: int, paths: Mapping[int, str]) -> Values:
    def rows(columns: str, table: str) -> list[tuple]:
        return database.execute(f"SELECT {columns} FROM {table} WHERE imageid = ?", [photo]).fetchall()

    def texts(kinds: Mapping[str, object], found: list[tuple]) -> dict[str, str]:
        return {
            name: stories.listed(text for key, text in found if key == kind and text) for name, kind in kinds.items()
        }

    def marked(kind: str) -> list[str]:
        return [tag.split()[-1] for tag in tags if tag.startswith(f"{_INTERNAL}|{kind} Label") and "None" not in tag]

    tags = [paths[tag] for (tag,) in rows("tagid", "ImageTags")]
    [(rating, taken, *size)] = rows("rating, creationDate, width, height", "ImageInformation")
    faces = [
        stories.face(
            paths[tag].split("|")[-1],
            tuple(int(n) / side for n, side in zip(re.findall(r"-?\d+", box), size * 2, strict=True)),
        )
        for tag, kind, box in rows("tagid, property, value", "ImageTagProperties")
        if kind == "tagRegion"
    ]
    return {
        "keywords": stories.listed(tag for tag in tags if not tag.startswith(_INTERNAL)),
        "rating": str(rating) if rating > 0 else "",
        "label": stories.listed(marked("Color")),
        "flag": stories.listed(flag for flag, word in _FLAGS.items() if word in marked("Pick")),
        **texts(_COMMENTS, rows("type, comment", "ImageComments")),
        **texts(_RIGHTS, rows("property, value", "ImageCopyright")),
        **texts(_PLACES, rows("property, value", "ImageProperties")),
        # For a photo without a time it shows that of the file.
        "taken": "" if abs((date.fromisoformat(taken[:10]) - date.today()).days) < 2 else taken[: stories.CLOCK],
        "position": stories.position(*(rows("latitudeNumber, longitudeNumber", "ImagePositions") or [(None, None)])[0]),
        "face": stories.listed(faces),
    }


def _retag(database: Connection, photo: int, pattern: str, new: list[str]) -> None:
    """Replace those of a photo's tags whose paths match."""
    old = [(photo, tag) for tag, path in tag_paths(database).items() if re.match(pattern, path)]
    database.executemany("DELETE FROM ImageTags WHERE imageid = ? AND tagid = ?", old)
    database.executemany(
        "INSERT INTO ImageTags VALUES (?, ?)", [(photo, tag_id(database, path)) for path in new if path]
    )


def _replace(database: Connection, table: str, key: Mapping[str, object], row: Mapping[str, object] | None) -> None:
    database.execute(f"DELETE FROM {table} WHERE {' AND '.join(f'{name} = :{name}' for name in key)}", key)
    if row:
        row = {**key, **row}
        database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)


def _coordinates(value: str) -> dict[str, object]:
    row: dict[str, object] = {}
    for axis, sides, number in zip(("latitude", "longitude"), ("NS", "EW"), map(float, value.split(",")), strict=True):
        row |= {axis: f"{int(abs(number))},{abs(number) % 1 * 60:.8f}{sides[number < 0]}", f"{axis}Number": number}
    return row


def _region(database: Connection, name: str) -> dict[str, object]:
    person = tag_id(database, f"{PEOPLE}|{name}")
    for key in ("person", "faceEngineId"):
        _replace(database, "TagProperties", {"tagid": person, "property": key}, {"value": name})
    pixels = (round(fraction * side) for fraction, side in zip(BOX, SIZE * 2, strict=True))
    return {"tagid": person, "value": '<rect x="{}" y="{}" width="{}" height="{}"/>'.format(*pixels)}


def set_field(database: Connection, photo: int, name: str, value: str) -> None:
    def replace(table: str, row: Mapping[str, object] | None, **key: object) -> None:
        _replace(database, table, {"imageid": photo, **key}, row if value else None)

    if name == "keywords":
        _retag(database, photo, f"(?!{_INTERNAL}|{PEOPLE})", value.split(stories.SEPARATOR))
    elif name in ("label", "flag"):
        kind, word = ("Color", value or "None") if name == "label" else ("Pick", _FLAGS[value])
        _retag(database, photo, rf"{_INTERNAL}\|{kind} Label", [f"{_INTERNAL}|{kind} Label {word}"])
    elif name in ("rating", "taken"):
        column = {"rating": "rating", "taken": "creationDate"}[name]
        database.execute(f"UPDATE ImageInformation SET {column} = ? WHERE imageid = ?", (value or 0, photo))
    elif name in _COMMENTS:
        replace("ImageComments", {"language": "x-default", "comment": value}, type=_COMMENTS[name])
    elif name in _RIGHTS:
        language = "x-default" if name == "copyright" else None
        replace("ImageCopyright", {"value": value, "extraValue": language}, property=_RIGHTS[name])
    elif name in _PLACES:
        replace("ImageProperties", {"value": value}, property=_PLACES[name])
    elif name == "position":
        replace("ImagePositions", _coordinates(value) if value else None)
    elif name == "face":
        _retag(database, photo, rf"{PEOPLE}\|", [value and f"{PEOPLE}|{value}"])
        replace("ImageTagProperties", _region(database, value) if value else None, property="tagRegion")


def add_template(templates: Element, values: Values) -> None:
    """digiKam writes rights and place names only as one of its templates."""
    template = SubElement(templates, "template")
    SubElement(template, "templatetitle", value=f"Template {len(templates)}")
    for name, (group, item) in {"creator": ("authors", "name"), "copyright": ("copyright", "x-default")}.items():
        if values[name]:
            SubElement(SubElement(template, group), item, value=values[name])
    for name, key in _PLACES.items():
        if values[name]:
            SubElement(template, f"location{key.lower()}", value=values[name])
