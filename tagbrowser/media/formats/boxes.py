"""Reads files made of nested boxes (ISO base media): HEIC, AVIF, JPEG 2000 and Canon's CR3."""

from collections.abc import Iterator

from tagbrowser.errors import MediaError
from tagbrowser.media.files import TRUNCATED, Span
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Exif, Tag, first_ifd
from tagbrowser.media.limits import check_parts, limited_steps

JPEG_2000 = (b"\xff\x4f\xff\x51", b"\0\0\0\x0cjP  ")  # the signatures of a bare codestream, and of one in boxes
_JP2_EXIF, _JP2_IPTC = b"JpgTiffExif->JP2", bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38")
_CANON = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_IMAGE_ITEMS = (b"hvc1", b"av01", b"avc1", b"vvc1", b"jpeg", b"unci")
_ORIENTATIONS = ((1, 8, 3, 6), (2, 7, 4, 5))  # by mirroring, then by quarter turns to the left


def children(parent: Span) -> Iterator[tuple[bytes, Span]]:
    """Yield the type and payload of each box in `parent`. A `uuid` box has its UUID in place of a type."""
    at = 0
    for _ in limited_steps():
        if at + 8 > parent.size:
            return
        size, name = parent.unpack(">I4s", at)
        header = 16 if size == 1 else 8
        size = parent.unpack(">Q", at + 8)[0] if size == 1 else size or parent.size - at
        if size < header:
            return
        body = parent.part(at + header, size - header)
        yield (body.read(0, 16), body.part(16)) if name == b"uuid" else (name, body)
        at += size


def by_type(parent: Span | None, skip: int = 0) -> dict[bytes, Span]:
    """Return the payload of the first box of each type in `parent`, after its first `skip` bytes."""
    return dict(reversed(list(children(parent.part(skip))))) if parent else {}


class _Cursor:
    """A reader of consecutive big-endian numbers in a full box, which starts with a version and flags."""

    def __init__(self, box: Span) -> None:
        self.data, self.at, self.steps = box.read(), 0, 0
        self.version, self.flags = self.take(1), self.take(3)

    def take(self, size: int) -> int:
        self.at += size
        self.steps += 1
        check_parts(self.steps)
        if self.at > len(self.data):
            raise MediaError(TRUNCATED)
        return int.from_bytes(self.data[self.at - size : self.at], "big")


def read_heif(file: Span) -> Container:
    meta = by_type(by_type(file).get(b"meta"), 4)
    if not {b"iinf", b"iloc", b"pitm"} <= meta.keys():
        raise MediaError(TRUNCATED)
    container = Container(turn=1)
    extents = _extents(_Cursor(meta[b"iloc"]), file, meta.get(b"idat", file.part(0, 0)))
    cursor = _Cursor(meta[b"pitm"])
    primary = cursor.take(4 if cursor.version else 2)
    blocks: dict[str, Span] = {}
    described = _descriptions(meta.get(b"iref"))
    for item, kind, details in sorted(_items(meta[b"iinf"])):
        spans = extents.get(item)
        if spans and kind in _IMAGE_ITEMS:
            container.picture += spans
        elif not spans or primary not in described.get(item, {primary}):
            continue  # a depth or gain map has metadata of its own
        elif kind == b"Exif":
            blocks.setdefault("exif", spans[0])
        elif kind == b"mime" and b"application/rdf+xml" in details:
            blocks.setdefault("xmp", spans[0])
    if block := blocks.get("exif"):
        container.exif = Exif.parse(block.read(4 + int.from_bytes(block.read(0, 4), "big")))
    container.xmp = blocks.get("xmp")
    _apply_properties(container, meta.get(b"iprp"), primary)
    return container


def _items(iinf: Span) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield the id, the type and the rest of each item info entry."""
    for _, entry in children(iinf.part(6 if iinf.read(0, 1) == b"\0" else 8)):
        item, kind = entry.unpack(">I2x4s" if entry.read(0, 1) == b"\3" else ">H2x4s", 4)
        yield item, kind, entry.read(12, 200)


def _descriptions(iref: Span | None) -> dict[int, set[int]]:
    """Map each metadata item to the image items that it describes."""
    found: dict[int, set[int]] = {}
    for name, box in children(iref.part(4)) if iref else ():
        if iref and name == b"cdsc":
            code = "H" if iref.read(0, 1) == b"\0" else "I"
            item, targets = box.unpack(f">{code}H")
            found.setdefault(item, set()).update(box.unpack(f">{code}H{targets}{code}")[2:])
    return found


def _extents(iloc: _Cursor, file: Span, idat: Span) -> dict[int, list[Span]]:
    """Map each item to the places where its data is stored."""
    offset_size, length_size = divmod(iloc.take(1), 16)
    base_size, index_size = divmod(iloc.take(1), 16)
    id_size = 4 if iloc.version == 2 else 2
    found: dict[int, list[Span]] = {}
    for _ in range(iloc.take(id_size)):
        spans = found[iloc.take(id_size)] = []
        origin = idat if iloc.version and iloc.take(2) & 15 == 1 else file
        iloc.take(2)
        base = iloc.take(base_size)
        for _ in range(iloc.take(2)):
            iloc.take(index_size if iloc.version else 0)
            spans.append(origin.part(base + iloc.take(offset_size), iloc.take(length_size) or None))
    return found


def _properties(iprp: Span | None, primary: int) -> list[tuple[bytes, Span]]:
    parts = by_type(iprp)
    if not {b"ipco", b"ipma"} <= parts.keys():
        return []
    properties, ipma = list(children(parts[b"ipco"])), _Cursor(parts[b"ipma"])
    size, mask = (2, 0x7FFF) if ipma.flags & 1 else (1, 0x7F)
    for _ in range(ipma.take(4)):
        item = ipma.take(4 if ipma.version else 2)
        numbers = [ipma.take(size) & mask for _ in range(ipma.take(1))]
        if item == primary:
            return [properties[n - 1] for n in numbers if 0 < n <= len(properties)]
    return []


def _apply_properties(container: Container, iprp: Span | None, primary: int) -> None:
    """Set size, colour and orientation from the item properties. EXIF's orientation counts only if they have none."""
    turns = mirrored = 0
    properties = _properties(iprp, primary)
    for name, box in properties:
        if name == b"ispe" and not container.width:
            container.width, container.height = box.unpack(">II", 4)
        elif name == b"clap":
            width, per_width, height, per_height = box.unpack(">4I")
            cropped = (width // (per_width or 1), height // (per_height or 1))
            container.width, container.height = cropped[::-1] if turns % 2 else cropped
        elif name == b"colr" and box.read(0, 4) == b"nclx":
            container.colour_codes = box.unpack(">HH", 4)
        elif name == b"irot":
            turns += box.unpack("B")[0]
        elif name == b"imir":
            mirrored = 1
            turns += 0 if box.unpack("B")[0] & 1 else 2
    container.turn = _ORIENTATIONS[mirrored][turns % 4]
    if not any(name in (b"irot", b"imir") for name, _ in properties) and not _was_rotated_upright(container):
        container.turn, container.is_turn_from_exif = container.exif.orientation, True


def _was_rotated_upright(container: Container) -> bool:
    """Detect pixels that a converter rotated under old EXIF: tall, though the sensor or recorded size is wide."""
    exif = container.exif
    width, height = map(exif.details.integer, (Tag.ExifImageWidth, Tag.ExifImageHeight))
    was_wide = width > height or exif.main.text(Tag.Model) is not None
    return exif.orientation > 4 and container.height > container.width and was_wide


def read_cr3(file: Span) -> Container:
    top = by_type(file)
    canon = by_type(by_type(top.get(b"moov")).get(_CANON))
    main, details, gps = (first_ifd(canon.get(name, file.part(0, 0))) for name in (b"CMT1", b"CMT2", b"CMT4"))
    width, height = main.integer(Tag.ImageWidth), main.integer(Tag.ImageLength)
    picture = [top[b"mdat"]] if b"mdat" in top else []
    return Container(width, height, exif=Exif(main, details, gps), xmp=top.get(XMP), picture=picture)


def read_jpeg_2000(file: Span) -> Container:
    top = {b"jp2c": file} if file.read(0, 4) == JPEG_2000[0] else by_type(file)
    if b"jp2c" not in top:
        raise MediaError(TRUNCATED)
    right, bottom, left, upper = top[b"jp2c"].unpack(">4I", 8)
    exif = Exif.parse(top[_JP2_EXIF].read()) if _JP2_EXIF in top else Exif()
    width, height = right - left, bottom - upper
    return Container(width, height, exif=exif, xmp=top.get(XMP), iptc=top.get(_JP2_IPTC), picture=[top[b"jp2c"]])
