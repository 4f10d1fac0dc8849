"""Telling formats apart, and the readers for TIFF and the RAW formats built on it."""

from dataclasses import replace

from tagbrowser.errors import MediaError
from tagbrowser.media import boxes, chunked, jpeg
from tagbrowser.media.container import Container
from tagbrowser.media.exif import Exif
from tagbrowser.media.files import TRUNCATED, Span
from tagbrowser.media.tiff import Directory, first_directory

_MAX_DIRECTORIES = 16
_PICTURE_TAGS = ((273, 279), (324, 325), (513, 514))  # offsets and lengths of strips, tiles, or a JPEG


def read_container(file: Span, is_raw: bool) -> Container:
    """By content, since phones and browsers put any format under `.jpg`. Only the name tells a RAW from a TIFF."""
    head = file.read(0, 16)
    if not head:
        raise MediaError("The file is empty.")
    if head.startswith(jpeg.START):
        return jpeg.read(file)
    if head.startswith(chunked.PNG_START):
        return chunked.read_png(file)
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return chunked.read_webp(file)
    if head[4:8] == b"ftyp":
        return boxes.read_cr3(file) if head[8:12] == b"crx " else boxes.read_heif(file)
    if is_raw:
        return _read_raw(file, head)
    if head.startswith((b"II", b"MM")):
        return _read_tiff(first_directory(file))
    raise MediaError("This is not a picture in a format that tagbrowser reads.")


def _read_tiff(main: Directory, picture: Directory | None = None) -> Container:
    if not main.entries:
        raise MediaError(TRUNCATED)
    picture = picture or main
    resources = main.span(34377)
    return Container(
        picture.integer(256),
        picture.integer(257),
        exif=Exif.under(main),
        xmp=main.span(700),
        iptc=main.span(33723),
        photoshop=[resources] if resources else [],
        picture=_picture(picture),
    )


def _picture(directory: Directory) -> list[Span]:
    for offsets, lengths in _PICTURE_TAGS:
        if offsets in directory.entries:
            pairs = zip(directory.integers(offsets), directory.integers(lengths), strict=False)
            return [directory.data.part(offset, length) for offset, length in pairs]
    return []


def _read_raw(file: Span, head: bytes) -> Container:
    if head.startswith(b"FUJIFILM"):
        return _read_fujifilm(file)
    if head.startswith(b"IIU\0"):
        return _read_panasonic(first_directory(file))
    if head.startswith(b"\0MRM"):
        return _read_minolta(file)
    if not head.startswith((b"II", b"MM")) or head[6:14] == b"HEAPCCDR":
        return Container(picture=[file])  # CRW, X3F and others that only the decoder understands
    main = first_directory(file)
    directories = [main, *map(main.at, main.integers(330, _MAX_DIRECTORIES))]
    link = main.following
    while link and len(directories) < _MAX_DIRECTORIES:
        directories.append(main.at(link))
        link = directories[-1].following
    # The sensor's data is the largest. Previews are no use: editors rewrite those of a DNG.
    sensor = max(directories, key=lambda d: (d.integer(262) in (32803, 34892), sum(s.size for s in _picture(d))))
    container = _read_tiff(main, sensor)
    details = container.exif.details
    for size in (sensor.integers(50720, 2), [details.integer(0xA002), details.integer(0xA003)]):
        # The developed picture is a little smaller than the sensor. Anything much smaller is a preview's size.
        if len(size) == 2 and min(size) > 0 and size[0] * 2 > container.width:
            container.width, container.height = size
            break
    return container


def _read_fujifilm(file: Span) -> Container:
    preview, preview_size, table, table_size, sensor, sensor_size = file.unpack(">6I", 84)
    container = jpeg.read(file.part(preview, preview_size))
    container.picture = [file.part(sensor, sensor_size)]
    container.width = container.height = 0  # not the preview's
    records, at = file.part(table, min(table_size, 4096)), 4
    while at + 8 <= records.size:
        tag, size, height, width = records.unpack(">4H", at)
        if tag == 0x111 and width < 2 * height:  # the cropped size, unless the sensor's grid is diagonal
            container.width, container.height = width, height
        at += 4 + size
    return container


def _read_panasonic(main: Directory) -> Container:
    preview = main.span(0x2E)
    container = jpeg.read(preview) if preview and preview.size else _read_tiff(main)
    top, left, bottom, right = map(main.integer, (4, 5, 6, 7))
    sensor = main.data.part(main.integer(0x118) or main.integer(273))
    return replace(
        container, width=right - left, height=bottom - top, xmp=main.span(700) or container.xmp, picture=[sensor]
    )


def _read_minolta(file: Span) -> Container:
    sensor = 8 + file.unpack(">I", 4)[0]
    container, at = Container(), 8
    for _ in range(_MAX_DIRECTORIES):
        name, size = file.unpack(">4sI", at)
        if name == b"\0TTW":
            container = _read_tiff(first_directory(file.part(at + 8, size)))
        if (at := at + 8 + size) >= sensor:
            break
    return replace(container, picture=[file.part(sensor)])
