"""Delivers one photo or video, as a clean new file or as copies of its own files."""

import filecmp
import os
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from PIL import Image

from tagbrowser.core import moments, precedence
from tagbrowser.errors import MediaError
from tagbrowser.exporting import watermark
from tagbrowser.exporting.contents import Contents
from tagbrowser.exporting.redaction import PrivateNames
from tagbrowser.media import delivered_exif, delivered_jpeg, items, names
from tagbrowser.media.decode import decode
from tagbrowser.media.files import opened, read_sidecar
from tagbrowser.media.formats.detect import read_container
from tagbrowser.media.items import ItemFile
from tagbrowser.media.metadata import delivered, source, xmp
from tagbrowser.media.read import MOVIE_JSON
from tagbrowser.media.video import client
from tagbrowser.records import Photo
from tagbrowser.settings import DeliveryOptions

_WHOLE = 2**31
_takeout_lock = threading.Lock()


@contextmanager
def new_file(path: str) -> Iterator[BinaryIO]:
    """Create a file that must not exist yet, and remove it again if writing fails."""
    file = open(path, "xb")  # noqa: SIM115  # outside the try, since a file that is there must not be removed
    try:
        with file:
            yield file
    except BaseException:
        with suppress(OSError):
            os.remove(path)
        raise


def picture_of(photo: Photo, size: int | None) -> Image.Image:
    turn = photo.facts.fields.get("orientation")
    picture = decode(photo.path, size, orientation=int(turn) if turn else None, preview=size or _WHOLE, sharp=True)
    delivered_jpeg.check_size(picture.size)
    return picture


def further_properties(
    files: Sequence[ItemFile], said: Contents, replaced: Set[str], private: PrivateNames, size: tuple[int, int] | None
) -> tuple[dict[str, xmp.Value], bool]:
    """Return the XMP that a copy gets beside its fields, and whether a text was left out for naming a private keyword.

    The fields in `replaced` go without their translations. `size` is that of a JPEG copy.
    """
    left_out = [said.lacks_text]

    def may_go(is_private: bool) -> bool:
        left_out.append(is_private)
        return not is_private

    packets = _packets(files)
    rights = delivered.rights(packets).items()
    properties = {name: value for name, value in rights if name in delivered.HOLDERS or may_go(private.are_in(value))}
    as_found = {name: value for name, value in said.values.items() if name not in replaced}
    properties |= delivered.translated(packets, as_found, lambda name, text: may_go(private.are_in_field(name, text)))
    return properties | (delivered.panorama(packets, size) if size else {}), any(left_out)


def write_jpeg(
    path: str,
    picture: Image.Image,
    photo: Photo,
    said: Contents,
    properties: Mapping[str, xmp.Value],
    options: DeliveryOptions,
) -> None:
    with opened(photo.path) as original:
        tags = read_container(original, photo.path).exif
        exif = delivered_exif.encode(said.values, photo.facts, tags, picture.size)
    picture = watermark.marked(picture, options.watermark) if options.watermark else picture
    data = delivered_jpeg.encode(picture, said.words, said.values, properties, exif, options.quality)
    with new_file(path) as file:
        file.write(data)


def write_video(
    path: str, photo: Photo, said: Contents, properties: Mapping[str, xmp.Value], options: DeliveryOptions
) -> None:
    """Write a video's picture and sound as they are coded, and its metadata into a sidecar."""
    if options.watermark:
        raise MediaError("A video cannot be given a watermark, so it was left out.")
    taken = precedence.capture_time(photo.facts.fields) or ""
    values = {"taken": taken, **said.values} if taken else said.values
    header = taken + "Z" * (not moments.zone(taken)) if moments.has_clock(taken) else None  # as a camera writes it
    with new_file(path), new_file(f"{path}.xmp") as sidecar:
        client.copy_streams(photo.path, path, names.extension(path), header)
        sidecar.write(delivered_jpeg.xmp_packet(said.words, values, properties))


def _packets(files: Sequence[ItemFile]) -> list[xmp.Properties]:
    """Read the files' XMP: the newest sidecar's first, and the images' last."""
    found = []
    for each in sorted(files, key=lambda each: (0, -each.source.modified) if each.role in items.SIDECARS else (1, 0)):
        with suppress(MediaError):  # indexing has reported it
            if each.role in items.SIDECARS:
                found.append(xmp.properties_of(read_sidecar(each.path)))
            elif each.role in items.IMAGES:
                with opened(each.path) as file:
                    blocks = source.blocks_of(read_container(file, each.path))
                found.append(xmp.properties_of(blocks.xmp, blocks.extended_xmp))
    return found


def copy_originals(photo: Photo, files: Sequence[ItemFile], stem: str) -> str:
    """Copy all of a photo's files or none, and return the path of the main file's copy."""
    first = os.path.basename(photo.path)
    copy = stem + names.ending(first, first)
    with ExitStack() as written:

        def write(path: str, target: str) -> None:
            with open(path, "rb") as original:
                shutil.copyfileobj(original, file := written.enter_context(new_file(target)))
            file.flush()
            with suppress(OSError):
                shutil.copystat(original.name, target)

        for each in (each for each in files if each.role != "takeout"):
            write(each.path, stem + names.ending(each.source.name, first))
        for each in (each for each in files if each.role == "takeout"):
            described = os.path.basename(photo.files[-1]) if each.source.ending == MOVIE_JSON else first
            renamed = os.path.basename(stem) + names.ending(described, first)
            target = os.path.join(os.path.dirname(stem), _takeout_name(each.source.name, described, renamed))
            with _takeout_lock:  # Takeout cuts long names short, so a photo and its edit may share one
                if not (os.path.isfile(target) and filecmp.cmp(each.path, target, False)):
                    write(each.path, target)
    return copy


def _takeout_name(record: str, original: str, copy: str) -> str:
    """Name the copy of a Takeout JSON file, keeping its name if possible.

    An edited photo uses its original's JSON, whose name it cannot keep: another delivered photo may get that name.
    """
    is_its_own = record.startswith(names.stem(original).partition("(")[0])
    return record if copy == original and is_its_own else names.takeout_names(copy)[1]
