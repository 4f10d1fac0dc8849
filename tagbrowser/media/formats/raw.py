"""Reads camera RAW files, other than Canon's CR3. Most are built on TIFF."""

from dataclasses import replace

from tagbrowser.media.files import Span
from tagbrowser.media.formats import jpeg, tiff
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Ifd, Tag, first_ifd

_MAX_IFDS = 16
_PHOTOMETRIC, _SENSOR = 262, (32803, 34892)  # a tag, and its values for a colour filter array and for linear RAW


def read(file: Span) -> Container:
    head = file.read(0, 16)
    if head.startswith(b"FUJIFILM"):
        return _read_fujifilm(file)
    if head.startswith(b"IIU\0"):
        return _read_panasonic(first_ifd(file))
    if head.startswith(b"\0MRM"):
        return _read_minolta(file)
    if not head.startswith((b"II", b"MM")) or head[6:14] == b"HEAPCCDR":
        return Container(picture=[file])  # CRW, X3F and others that only the decoder understands
    main = first_ifd(file)
    found = [main, *map(main.at, main.integers(Tag.SubIFDs, _MAX_IFDS))]
    link = main.next_offset
    while link and len(found) < _MAX_IFDS:
        found.append(main.at(link))
        link = found[-1].next_offset
    # The sensor's data is the largest. Previews are no use: editors rewrite those of a DNG.
    sensor = max(found, key=lambda ifd: (ifd.integer(_PHOTOMETRIC) in _SENSOR, sum(s.size for s in tiff.picture(ifd))))
    container = tiff.container_of(main, sensor)
    recorded = [container.exif.details.integer(tag) for tag in (Tag.ExifImageWidth, Tag.ExifImageHeight)]
    for size in (sensor.integers(Tag.DefaultCropSize, 2), recorded):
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


def _read_panasonic(main: Ifd) -> Container:
    preview = main.span(0x2E)  # JpgFromRaw
    container = jpeg.read(preview) if preview and preview.size else tiff.container_of(main)
    top, left, bottom, right = map(main.integer, (4, 5, 6, 7))
    sensor = main.data.part(main.integer(0x118) or main.integer(Tag.StripOffsets))
    xmp = main.span(Tag.XMLPacket) or container.xmp
    return replace(container, width=right - left, height=bottom - top, xmp=xmp, picture=[sensor])


def _read_minolta(file: Span) -> Container:
    sensor = 8 + file.unpack(">I", 4)[0]
    container, at = Container(), 8
    for _ in range(_MAX_IFDS):
        name, size = file.unpack(">4sI", at)
        if name == b"\0TTW":
            container = tiff.container_of(first_ifd(file.part(at + 8, size)))
        if (at := at + 8 + size) >= sensor:
            break
    return replace(container, picture=[file.part(sensor)])
