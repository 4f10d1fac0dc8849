"""Reads digiKam's `digikam4.db`. Its labels and flags are tags under a hidden one."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from sqlite3 import Connection
from urllib.parse import unquote

from tagbrowser.catalog.marks import State
from tagbrowser.core import fields, keywords, moments
from tagbrowser.core.regions import Box
from tagbrowser.errors import InputError
from tagbrowser.importing.contents import Contents, FaceBox, Item, Work, path_of, slashed
from tagbrowser.importing.sources import common, digikam_rules
from tagbrowser.progress import Job
from tagbrowser.records import Keyword, Omission

OLDEST, NEWEST = 7, 17  # versions of its database, from digiKam 4 to digiKam 8
_INTERNAL = "_Digikam_Internal_Tags_"
_COLOURS = {name: name for name in ("Red", "Orange", "Yellow", "Green", "Blue", "Gray", "Black", "White")}
_MARKS = {f"Color Label {name}": ("label", own) for name, own in (_COLOURS | {"Magenta": "Purple"}).items()}
_MARKS |= {"Pick Label Accepted": ("flag", "pick"), "Pick Label Rejected": ("flag", "reject")}
_PENDING = f"{_INTERNAL}|Pick Label Pending"
_STAND_INS = "('internalTag', 'unknownPerson', 'unconfirmedPerson', 'ignoredPerson')"
_TEXTS = {
    1: "caption", 2: "headline", 3: "title",
    "creator": "creator", "copyrightNotice": "copyright", "rightsUsageTerms": "usage_terms", "provider": "credit",
    "source": "source", "creatorJobTitle": "creator_title", "instructions": "instructions",
    "location": "sublocation", "city": "city", "provinceState": "state", "country": "country",
    "countryCode": "country_code", "intellectualGenre": "genre", "jobId": "job",
}  # fmt: skip
_IMAGE, _VIDEO, _GROUPED = 1, 2, 2
_SAME_SECONDS = 2
_PHOTOS = """
SELECT Images.id, albumRoot, relativePath, name, category, Images.modificationDate, rating, creationDate,
    digitizationDate, info.orientation, width, height, latitudeNumber, longitudeNumber
FROM Images JOIN Albums ON Albums.id = album
LEFT JOIN ImageInformation AS info ON info.imageid = Images.id
LEFT JOIN ImagePositions AS position ON position.imageid = Images.id
WHERE status = 1
"""


def read(connection: Connection, path: Path, job: Job) -> Contents:
    settings = dict(connection.execute("SELECT keyword, value FROM Settings"))
    if not OLDEST <= (fields.number(version := str(settings.get("DBVersion", "none"))) or 0) <= NEWEST:
        raise InputError(
            f"{path} is a digiKam database of an unknown version ({version}). "
            f"Versions {OLDEST} to {NEWEST} can be imported."
        )
    total, omissions = common.count_photos(connection, "Images", path), list[Omission]()
    tags = common.keyword_paths(connection.execute("SELECT id, pid, name FROM Tags WHERE id > 0"), omissions)
    hidden = {tag for (tag,) in connection.execute(f"SELECT tagid FROM TagProperties WHERE property IN {_STAND_INS}")}
    paths = {tag: each for tag, each in tags.items() if tag not in hidden and not keywords.is_within(each, _INTERNAL)}
    marks = {tag: _MARKS[name] for tag in tags.keys() - paths if (name := keywords.leaf(tags[tag])) in _MARKS}
    roots = {
        id_: _root(*row) for id_, *row in connection.execute("SELECT id, identifier, specificPath FROM AlbumRoots")
    }
    (texts, translated), regions, tagged, items = _texts(connection), _regions(connection), defaultdict(list), {}
    for image, tag in connection.execute("SELECT imageid, tagid FROM ImageTags"):
        tagged[image].append(tag)
    for row in common.reporting(connection.execute(_PHOTOS), "Reading the catalogue", total, job):
        id_, root, folder, name, category, modified, rating, created, digitised, turn, width, height, *position = row
        if root not in roots or category not in (_IMAGE, _VIDEO):
            continue
        own, size = tagged.get(id_, ()), (width, height) if width and height else None
        said = texts.get(id_, {}) | common.values(rating=common.stars(rating), position=fields.position(*position))
        said |= dict(marks[tag] for tag in own if tag in marks)
        taken, scanned = moments.parsed(created or ""), moments.parsed(digitised or "")
        if category == _VIDEO and taken == scanned:  # programs disagree on which of a video's times counts
            taken = scanned = None
        said |= {"taken": taken} if taken and (scanned or not _is_time_of_file(created, modified)) else {}
        faces = _faces(regions.get(id_, []), paths, size, turn or 1)
        words = [*(paths[tag] for tag in own if tag in paths), *(face.keyword for face in faces if face.keyword)]
        item = Item(
            roots[root],
            str(folder).strip("/"),
            str(name),
            Work(dict.fromkeys(words, State.IMPORTED), said, [], faces),
            (taken, scanned) if taken and scanned and category == _IMAGE else (),
            is_time_corrected=taken != scanned,
            size=size,
            orientation=turn or 0,
        )
        items[id_] = item
        omissions += [Omission("translation", path_of(item))] if id_ in translated else []
        omissions += [Omission("pending", path_of(item)) for tag in own if tags.get(tag) == _PENDING]
    tops = connection.execute("SELECT DISTINCT object FROM ImageRelations WHERE type = ?", (_GROUPED,))
    omissions += [Omission("stack", path_of(items[id_])) for (id_,) in tops if id_ in items]
    described = connection.execute("SELECT relativePath FROM Albums WHERE caption != '' OR collection != ''")
    omissions += [Omission("album_text", str(album)) for (album,) in described]
    saved = connection.execute("SELECT name, query FROM Searches WHERE name NOT GLOB '_Current_*' AND type < 6")
    taken_names = set[str]()
    definitions = {common.unique(" ".join(fields.plain(str(name)).split()), taken_names): xml for name, xml in saved}
    terms = {tag: f"{field}:{value.lower()}" for tag, (field, value) in marks.items()}
    return Contents(
        "digiKam",
        str(settings.get("databaseUUID")),
        dict.fromkeys(roots.values()),
        list(items.values()),
        _entries(connection, paths),
        common.searches(definitions, digikam_rules.Translator(paths, terms).query, omissions),
        omissions,
    )


def _root(identifier: str, below: str) -> str:
    """Return a collection's folder. For a drive that is known by its UUID, that is only the path on the drive."""
    mount = re.search(r"[?&](?:mount)?path=([^&]*)", identifier or "")
    return slashed(slashed(unquote(mount[1]) if mount else "/").rstrip("/") + (below or "/"))


def _is_time_of_file(created: str, modified: str | None) -> bool:
    """Tell whether an undated photo only has its file's time. One that the owner types has no fraction of a second."""
    times = [moments.span(time)[0] for each in (created, modified) if (time := moments.parsed(each or ""))]
    has_fraction = re.search(r"\.\d*[1-9]", created) is not None
    return has_fraction or (len(times) == 2 and abs(times[0] - times[1]) <= _SAME_SECONDS)


def _texts(connection: Connection) -> tuple[dict[int, dict[str, str]], set[int]]:
    """Return each photo's texts by field, and the photos that have some in further languages."""
    found, translated = defaultdict[int, dict[str, str]](dict), set()
    for image, kind, text, _ in connection.execute(
        "SELECT imageid, type, comment, language IS NOT 'x-default' FROM ImageComments UNION ALL"
        " SELECT imageid, property, value, extraValue IS NOT 'x-default' FROM ImageCopyright UNION ALL"
        " SELECT imageid, property, value, 0 FROM ImageProperties ORDER BY 4"
    ):
        for name, value in common.values(**{_TEXTS[kind]: text}).items() if kind in _TEXTS else ():
            if (first := found[image].setdefault(name, value)) != value and name == "creator":
                found[image][name] = first + fields.ITEM_SEPARATOR + value
            elif first != value:
                translated.add(image)
    return found, translated


def _regions(connection: Connection) -> dict[int, list[tuple[int | None, str]]]:
    """Return each photo's confirmed faces with their tags, and its ignored ones with None."""
    found = defaultdict(list)
    for image, tag, rectangle in connection.execute(
        "SELECT imageid, iif(property = 'tagRegion', tagid, NULL), value FROM ImageTagProperties"
        " WHERE property IN ('tagRegion', 'ignoredFace')"
    ):
        found[image].append((tag, str(rectangle)))
    return found


def _faces(
    regions: list[tuple[int | None, str]], paths: Mapping[int, str], size: tuple[int, int] | None, turn: int
) -> list[FaceBox]:
    """Convert rectangles, which are in pixels of the picture as digiKam shows it."""
    found = []
    for tag, rectangle in regions:
        numbers = {name: int(number) for name, number in re.findall(r'(\w+)="(-?\d+)"', rectangle)}
        if size and (tag is None or tag in paths) and numbers.keys() >= {"x", "y", "width", "height"}:
            (wide, high), x, y = size[::-1] if turn > 4 else size, numbers["x"], numbers["y"]
            box = Box.between(x / wide, y / high, (x + numbers["width"]) / wide, (y + numbers["height"]) / high)
            found += [FaceBox("" if tag is None else paths[tag], box, turn)] if box.area else []
    return found


def _entries(connection: Connection, paths: Mapping[int, str]) -> list[Keyword]:
    """List the tags, but not `People`, which digiKam makes by itself."""
    people = {tag for (tag,) in connection.execute("SELECT tagid FROM TagProperties WHERE property = 'person'")}
    sql = "SELECT pid FROM Tags JOIN TagProperties ON tagid = Tags.id WHERE property = 'unknownPerson'"
    unused = {tag for (tag,) in connection.execute(sql)}
    return [Keyword(path, listed=True, is_person=tag in people) for tag, path in paths.items() if tag not in unused]
