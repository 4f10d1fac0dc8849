"""Reads a catalogue of Lightroom Classic.

Its tables hold keywords, stars, captions and positions. The other fields are only in a packet of XMP for each photo,
whose copies of the first kind are out of date.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from sqlite3 import Connection

from tagbrowser.catalog.collections import IN_SET
from tagbrowser.catalog.marks import State
from tagbrowser.core import fields, keywords, moments
from tagbrowser.core.regions import Box
from tagbrowser.errors import InputError, MediaError
from tagbrowser.importing.contents import Contents, FaceBox, Item, Work, path_of, slashed
from tagbrowser.importing.sources import common, lightroom_rules
from tagbrowser.media.limits import MAX_METADATA_BYTES
from tagbrowser.media.metadata import xmp_fields
from tagbrowser.progress import Job
from tagbrowser.records import Keyword, Omission

OLDEST, NEWEST = 5, 15
# The corners of the stored picture, clockwise from its top left, are A to D. A code names those that are shown on top.
_ORIENTATIONS = {"AB": 1, "BA": 2, "CD": 3, "DC": 4, "AD": 5, "BC": 6, "CB": 7, "DA": 8}
_FLAGS = {1: "pick", -1: "reject"}
_ELSEWHERE = {"caption", "copyright", "label", "flag", "done", "pinned_keywords", "comment"}
_IN_PACKET = xmp_fields.Selection(
    field
    for field in fields.FIELDS.values()
    if field.is_copied
    and field.name not in _ELSEWHERE
    and (field.kind in ("text", "prose", "sequence", "bag") or field.name == "contact")
)
_HAS_TIME = re.compile(rb":(?:DateTimeOriginal|DateCreated|CreateDate)")
_SET, _SMART = "com.adobe.ag.library.group", "com.adobe.ag.library.smart_collection"
_PHOTOS = """
SELECT image.id_local, masterImage, copyName, absolutePath, pathFromRoot, baseName, extension, fileFormat, fileWidth,
    fileHeight, orientation, rating, pick, colorLabels, captureTime, originalCaptureTime, caption, copyright,
    iif(hasGPS, gpsLatitude, NULL), gpsLongitude, CAST(xmp AS BLOB)
FROM Adobe_images AS image
JOIN AgLibraryFile AS file ON file.id_local = rootFile
JOIN AgLibraryFolder AS folder ON folder.id_local = file.folder
JOIN AgLibraryRootFolder AS root ON root.id_local = rootFolder
LEFT JOIN AgLibraryIPTC AS iptc ON iptc.image = image.id_local
LEFT JOIN AgHarvestedExifMetadata AS exif ON exif.image = image.id_local
LEFT JOIN Adobe_AdditionalMetadata AS more ON more.image = image.id_local
"""


def read(connection: Connection, path: Path, job: Job) -> Contents:
    _check_version(connection, path)
    total, omissions = common.count_photos(connection, "Adobe_images", path), list[Omission]()
    paths = common.keyword_paths(connection.execute("SELECT id_local, parent, name FROM AgLibraryKeyword"), omissions)
    assigned, faces = _assigned(connection, paths), _faces(connection, paths)
    names, definitions = _collections(connection)
    members, items = _members(connection, names), {}
    for row in common.reporting(connection.execute(_PHOTOS), "Reading the catalogue", total, job):
        id_, master, copy_name, root, folder, stem, extension, kind, width, height, orientation = row[:11]
        rating, pick, label, time, first_time, caption, rights, latitude, longitude, packet = row[11:]
        words = assigned.get(id_, {}) | {face.keyword: State.IMPORTED for face in faces.get(id_, ()) if face.keyword}
        said = common.values(rating=common.stars(rating), label=label, caption=caption, copyright=rights)
        said |= common.values(flag=_FLAGS.get(pick))
        in_packet, has_time = _from_packet(packet)
        has_time &= kind != "VIDEO"  # programs disagree on which of a video's times counts
        # An undated photo gets the time of its file.
        times = tuple(filter(None, (moments.parsed(str(each)) for each in (time, first_time) if each)))
        said |= {"taken": times[0]} if times and (has_time or first_time) else {}
        said |= {"position": position} if (position := fields.position(latitude, longitude)) else {}
        item = Item(
            slashed(str(root)),
            str(folder).strip("/"),
            f"{stem}.{extension}",
            Work(words, (in_packet or {}) | said, members.get(id_, []), faces.get(id_, [])),
            times if has_time else (),
            is_time_corrected=bool(first_time),
            size=(width, height) if width and height else None,
            orientation=_ORIENTATIONS.get(orientation, 0),
        )
        if master is not None:
            omissions.append(Omission("virtual_copy", f"{path_of(item)} ({copy_name or 'copy'})"))
        else:
            items[id_] = item
            omissions += [Omission("metadata", path_of(item))] if in_packet is None else []
    tops = connection.execute("SELECT image, min(position) FROM AgLibraryFolderStackImage GROUP BY stack")
    omissions += [Omission("stack", path_of(items[id_])) for id_, _ in tops if id_ in items]
    published = connection.execute(
        "SELECT name FROM AgLibraryPublishedCollection WHERE id_local IN"
        " (SELECT collection FROM AgLibraryPublishedCollectionImage)"
    )
    omissions += [Omission("published", str(name)) for (name,) in published]
    entries = _entries(connection, paths)
    translate = lightroom_rules.Translator(entries, list(names.values()))
    roots = connection.execute("SELECT absolutePath, relativePathFromCatalog FROM AgLibraryRootFolder")
    identity = connection.execute("SELECT min(id_global) FROM AgLibraryKeyword WHERE parent IS NULL").fetchone()[0]
    return Contents(
        "Lightroom",
        str(identity),
        {slashed(str(root)): relative for root, relative in roots},
        list(items.values()),
        entries,
        dict.fromkeys(names.values()) | common.searches(definitions, translate.query, omissions),
        omissions,
    )


def _check_version(connection: Connection, path: Path) -> None:
    row = connection.execute("SELECT value FROM Adobe_variablesTable WHERE name = 'Adobe_DBVersion'").fetchone()
    version = str(row[0]) if row else "none"
    if not OLDEST <= (fields.number(version) or 0) // 100_000 <= NEWEST:
        raise InputError(
            f"{path} is a Lightroom catalogue of an unknown version ({version}). "
            f"Those of Lightroom {OLDEST} to {NEWEST} can be imported."
        )


def _from_packet(stored: bytes | None) -> tuple[dict[str, str] | None, bool]:
    """Return the fields in a photo's XMP, or None if that is damaged, and whether it has a capture time."""
    try:
        data = stored or b""
        if data[:1] == b"\0":  # from Lightroom 7 on, its length and then zlib
            data = zlib.decompressobj().decompress(data[4:], MAX_METADATA_BYTES)
        return _IN_PACKET.read(data), _HAS_TIME.search(data) is not None
    except (zlib.error, MediaError):
        return None, False


def _assigned(connection: Connection, paths: Mapping[int, str]) -> dict[int, dict[str, int]]:
    found = defaultdict[int, dict[str, int]](dict)
    for image, tag in connection.execute("SELECT image, tag FROM AgLibraryKeywordImage"):
        if tag in paths:
            found[image][paths[tag]] = State.IMPORTED
    return found


def _entries(connection: Connection, paths: Mapping[int, str]) -> list[Keyword]:
    """List the keywords. One that is not exported is private, or a category if a keyword below it is exported."""
    synonyms = defaultdict[int, list[str]](list)
    for id_, name in connection.execute("SELECT keyword, name FROM AgLibraryKeywordSynonym ORDER BY id_local"):
        synonyms[id_] += filter(None, [keywords.clean(str(name or ""))[: keywords.MAX_LENGTH]])
    sql = "SELECT id_local, includeOnExport, includeParents, includeSynonyms, keywordType FROM AgLibraryKeyword"
    rows = [row for row in connection.execute(sql) if row[0] in paths]
    exported = [(paths[id_], with_parents) for id_, is_exported, with_parents, *_ in rows if is_exported]
    above_exported = {parent for path, _ in exported for parent in keywords.ancestors(path)}
    held_back = {parent for path, with_parents in exported if not with_parents for parent in keywords.ancestors(path)}
    return [
        Keyword(
            paths[id_],
            own := tuple(dict.fromkeys(synonyms[id_])),
            listed=True,
            is_category=paths[id_] in held_back or (not is_exported and paths[id_] in above_exported),
            is_private=not is_exported and paths[id_] not in above_exported,
            merged=() if with_synonyms else own,
            is_person=kind == "person",
        )
        for id_, is_exported, _, with_synonyms, kind in rows
    ]


def _faces(connection: Connection, paths: Mapping[int, str]) -> dict[int, list[FaceBox]]:
    """Return the faces whose name the owner has confirmed. Lightroom 5 has their tables, with other columns, unused."""
    found = defaultdict[int, list[FaceBox]](list)
    if connection.execute("SELECT 1 FROM AgLibraryKeywordFace").fetchone():
        for image, tag, orientation, *corners in connection.execute(
            "SELECT image, tag, imageOrientation, tl_x, tl_y, br_x, br_y FROM AgLibraryKeywordFace"
            " JOIN AgLibraryFace AS box ON box.id_local = face"
            " WHERE userPick AND NOT coalesce(userReject, 0) AND NOT coalesce(ignored, 0) ORDER BY box.id_local"
        ):
            if tag in paths and None not in corners and (box := Box.between(*corners)).area:
                found[image].append(FaceBox(paths[tag], box, _ORIENTATIONS.get(orientation, 0)))
    return found


def _collections(connection: Connection) -> tuple[dict[int, str], dict[str, str]]:
    """Return the names of the collections by id, and the rules of the smart ones by name. A name has its sets."""
    levels = common.levels_by_id(connection.execute("SELECT id_local, parent, name FROM AgLibraryCollection"))
    rows = connection.execute(
        "SELECT own.id_local, creationId, systemOnly, CAST(content AS TEXT),"
        " own.id_local IN (SELECT collection FROM AgLibraryCollectionImage) FROM AgLibraryCollection AS own"
        " LEFT JOIN AgLibraryCollectionContent ON collection = own.id_local"
        " AND owningModule = 'ag.library.smart_collection' ORDER BY own.id_local"
    )
    names, definitions, taken = {}, {}, set[str]()
    for id_, kind, is_system, rules, has_photos in rows:
        name = " ".join(fields.plain(IN_SET.join(levels[id_])).split())
        if kind == _SMART:
            definitions[common.unique(name, taken)] = rules
        elif kind != _SET and not is_system:
            names[id_] = common.unique(name, taken)
        elif has_photos and name == "quick collection":
            names[id_] = common.unique(name.capitalize(), taken)
    return names, definitions


def _members(connection: Connection, names: Mapping[int, str]) -> dict[int, list[str]]:
    found = defaultdict[int, list[str]](list)
    for image, collection in connection.execute(
        "SELECT DISTINCT coalesce(masterImage, image), collection FROM AgLibraryCollectionImage"
        " JOIN Adobe_images AS photo ON photo.id_local = image ORDER BY collection"
    ):
        found[image] += [names[collection]] if collection in names else []
    return found
