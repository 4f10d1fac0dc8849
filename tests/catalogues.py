"""Catalogues of Lightroom and digiKam, with just the tables and columns that an import reads."""

import os
import sqlite3
import struct
import zlib
from contextlib import closing, contextmanager
from pathlib import Path

from tests import pictures

_LIGHTROOM = {
    "Adobe_variablesTable": "name, value",
    "AgLibraryRootFolder": "absolutePath, relativePathFromCatalog",
    "AgLibraryFolder": "rootFolder, pathFromRoot",
    "AgLibraryFile": "folder, baseName, extension",
    "Adobe_images": "rootFile, masterImage, copyName, fileFormat, fileWidth, fileHeight, orientation, rating, pick,"
    " colorLabels, captureTime, originalCaptureTime",
    "AgLibraryIPTC": "image INTEGER UNIQUE, caption, copyright",
    "AgHarvestedExifMetadata": "image INTEGER UNIQUE, hasGPS, gpsLatitude, gpsLongitude",
    "Adobe_AdditionalMetadata": "image INTEGER UNIQUE, xmp",
    "AgLibraryKeyword": "id_global, parent, name, keywordType, includeOnExport DEFAULT 1, includeParents DEFAULT 1,"
    " includeSynonyms DEFAULT 1",
    "AgLibraryKeywordImage": "image, tag",
    "AgLibraryKeywordSynonym": "keyword, name",
    "AgLibraryFace": "image, imageOrientation, tl_x, tl_y, br_x, br_y, ignored",
    "AgLibraryKeywordFace": "face, tag, userPick, userReject",
    "AgLibraryCollection": "parent, name, creationId, systemOnly",
    "AgLibraryCollectionContent": "collection, owningModule, content",
    "AgLibraryCollectionImage": "collection, image",
    "AgLibraryFolderStackImage": "stack, image, position",
    "AgLibraryPublishedCollection": "name",
    "AgLibraryPublishedCollectionImage": "collection",
}
_DIGIKAM = {
    "Settings": "keyword, value",
    "AlbumRoots": "identifier, specificPath",
    "Albums": "albumRoot, relativePath, caption, collection",
    "Images": "album, name, status DEFAULT 1, category DEFAULT 1, modificationDate",
    "ImageInformation": "imageid INTEGER UNIQUE, rating, creationDate, digitizationDate, orientation, width, height",
    "ImagePositions": "imageid INTEGER UNIQUE, latitudeNumber, longitudeNumber",
    "ImageComments": "imageid, type, language, comment",
    "ImageCopyright": "imageid, property, value, extraValue",
    "ImageProperties": "imageid, property, value",
    "ImageRelations": "subject, object, type",
    "Tags": "pid, name",
    "TagProperties": "tagid, property, value",
    "ImageTags": "imageid, tagid",
    "ImageTagProperties": "imageid, tagid, property, value",
    "Searches": "type, name, query",
}


class _Catalogue:
    def __init__(self, path, tables, key):
        self.path, self._known = Path(path), {}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.execute("PRAGMA synchronous = OFF")
        for table, columns in tables.items():
            self.connection.execute(f"CREATE TABLE {table} ({key} INTEGER PRIMARY KEY, {columns})")

    def insert(self, table, **values):
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self.connection.execute(sql, tuple(values.values())).lastrowid

    def once(self, table, **values):
        if (key := (table, *values.items())) not in self._known:
            self._known[key] = self.insert(table, **values)
        return self._known[key]

    def run(self, sql, *values):
        self.connection.execute(sql, values)


class Lightroom(_Catalogue):
    def __init__(self, path, root, version="1300000", relative=None, identity="A1"):
        """`root` is the top folder as the catalogue has it."""
        super().__init__(path, _LIGHTROOM, "id_local")
        self.insert("Adobe_variablesTable", name="Adobe_DBVersion", value=version)
        self.root = self.insert("AgLibraryRootFolder", absolutePath=f"{root}/", relativePathFromCatalog=relative)
        self._top = self.insert("AgLibraryKeyword", id_global=identity)

    def keyword(self, path, *synonyms, **columns):
        node = self._top
        for name in path.split("|"):
            node = self.once("AgLibraryKeyword", parent=node, name=name)
        for column, value in columns.items():
            self.run(f"UPDATE AgLibraryKeyword SET {column} = ? WHERE id_local = ?", value, node)
        for name in synonyms:
            self.insert("AgLibraryKeywordSynonym", keyword=node, name=name)
        return node

    def photo(self, name, keywords=(), title=None, caption=None, gps=None, packet=None, **columns):
        """Add the file at this path below the root. `columns` are those of `Adobe_images`."""
        folder, (stem, extension) = os.path.dirname(name), os.path.basename(name).rsplit(".", 1)
        folder = self.once("AgLibraryFolder", rootFolder=self.root, pathFromRoot=folder and f"{folder}/")
        file = self.once("AgLibraryFile", folder=folder, baseName=stem, extension=extension)
        image = self.insert("Adobe_images", rootFile=file, **columns)
        self.insert("AgLibraryIPTC", image=image, caption=caption)
        if gps:
            self.insert("AgHarvestedExifMetadata", image=image, hasGPS=1, gpsLatitude=gps[0], gpsLongitude=gps[1])
        time = columns.get("captureTime")
        body = f"<exif:DateTimeOriginal>{time}</exif:DateTimeOriginal>" if time else ""
        packet = packet or pictures.xmp(title=title, body=body)
        self.insert("Adobe_AdditionalMetadata", image=image, xmp=struct.pack(">I", len(packet)) + zlib.compress(packet))
        self.tag(image, *keywords)
        return image

    def tag(self, image, *keywords):
        for keyword in keywords:
            self.insert("AgLibraryKeywordImage", image=image, tag=self.keyword(keyword))

    def untag(self, image, keyword):
        self.run("DELETE FROM AgLibraryKeywordImage WHERE image = ? AND tag = ?", image, self.keyword(keyword))

    def set(self, image, caption=..., **columns):
        if caption is not ...:
            self.run("UPDATE AgLibraryIPTC SET caption = ? WHERE image = ?", caption, image)
        for column, value in columns.items():
            self.run(f"UPDATE Adobe_images SET {column} = ? WHERE id_local = ?", value, image)

    def face(self, image, name, corners, is_confirmed=True, orientation="AB"):
        box = dict(zip(("tl_x", "tl_y", "br_x", "br_y"), corners, strict=True))
        face = self.insert("AgLibraryFace", image=image, imageOrientation=orientation, **box)
        tag = self.keyword(name, keywordType="person")
        self.insert("AgLibraryKeywordFace", face=face, tag=tag, userPick=int(is_confirmed))

    def collection(self, path, *images, rules=None):
        """`path` has the sets before the name, with |. With `rules`, in Lua, it is a smart collection."""
        node, (*sets, name) = None, path.split("|")
        for each in sets:
            node = self.once("AgLibraryCollection", parent=node, name=each, creationId="com.adobe.ag.library.group")
        kind = "com.adobe.ag.library." + ("smart_collection" if rules else "collection")
        node = self.once("AgLibraryCollection", parent=node, name=name, creationId=kind)
        if rules:
            module = "ag.library.smart_collection"
            self.insert("AgLibraryCollectionContent", collection=node, owningModule=module, content=f"s = {rules}")
        for image in images:
            self.insert("AgLibraryCollectionImage", collection=node, image=image)
        return node


class DigiKam(_Catalogue):
    def __init__(self, path, root, version="14"):
        super().__init__(path, _DIGIKAM, "id")
        self.insert("Settings", keyword="DBVersion", value=version)
        self.insert("Settings", keyword="databaseUUID", value="{d1}")
        self.root = self.insert("AlbumRoots", identifier="volumeid:?uuid=1234", specificPath=str(root))

    def keyword(self, path, *properties):
        node = 0
        for name in path.split("|"):
            node = self.once("Tags", pid=node, name=name)
        for each in properties:
            self.once("TagProperties", tagid=node, property=each)
        return node

    def photo(self, name, keywords=(), marks=(), title=None, caption=None, gps=None, modified=None, **information):
        """`marks` are such as "Color Label Red". `information` has columns of `ImageInformation`."""
        album = self.once("Albums", albumRoot=self.root, relativePath="/" + os.path.dirname(name))
        image = self.insert("Images", album=album, name=os.path.basename(name), modificationDate=modified)
        self.insert("ImageInformation", imageid=image, **information)
        for keyword in (*keywords, *(f"_Digikam_Internal_Tags_|{mark}" for mark in marks)):
            self.insert("ImageTags", imageid=image, tagid=self.keyword(keyword))
        for kind, text in ((1, caption), (3, title)):
            if text:
                self.insert("ImageComments", imageid=image, type=kind, language="x-default", comment=text)
        if gps:
            self.insert("ImagePositions", imageid=image, latitudeNumber=gps[0], longitudeNumber=gps[1])
        return image

    def face(self, image, name, x, y, width, height, kind="tagRegion"):
        role = {"tagRegion": "person", "ignoredFace": "ignoredPerson", "autodetectedFace": "unknownPerson"}[kind]
        rectangle = f'<rect x="{x}" y="{y}" width="{width}" height="{height}"/>'
        self.insert("ImageTagProperties", imageid=image, tagid=self.keyword(name, role), property=kind, value=rectangle)
        self.insert("ImageTags", imageid=image, tagid=self.keyword(name))


@contextmanager
def lightroom(*arguments, **options):
    catalogue = Lightroom(*arguments, **options)
    with closing(catalogue.connection):
        yield catalogue


def take_over(library, path, roots=None, keep_files=False):
    """Import a catalogue as the command does, and return the report."""
    source = library.imports.read(path, roots)
    library.imports.scan(source)
    return library.imports.apply(source, keep_files)
