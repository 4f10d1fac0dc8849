"""Small generated photos and sidecars, made without tagbrowser's own writing code."""

import hashlib
import io
import random
import struct
from datetime import datetime
from pathlib import Path
from xml.sax.saxutils import escape

import imagecodecs
import numpy as np
import piexif
import pillow_heif
from PIL import Image
from PIL.PngImagePlugin import PngInfo

NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "darktable": "http://darktable.sf.net/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
}
XMP_HEADER = b"http://ns.adobe.com/xap/1.0/\0"


def picture(seed=0, size=(64, 48), colour=None):
    """Soft blotches that differ by seed; with `colour`, faint ones around that colour."""
    blotches = Image.frombytes("RGB", (4, 3), random.Random(seed).randbytes(36)).resize(size, Image.Resampling.BILINEAR)
    return blotches if colour is None else Image.blend(Image.new("RGB", size, colour), blotches, 0.08)


def scene(seed, size=(320, 240)):
    """Like `picture`, with detail at several scales."""
    noise, image = random.Random(seed), picture(seed, size)
    for across in (12, 40, 120):
        layer = Image.frombytes("L", (across, across), noise.randbytes(across**2))
        image = Image.blend(image, layer.resize(size, Image.Resampling.BICUBIC).convert("RGB"), 0.2)
    return image


def written(path, image, keywords=None, rating=None, **details):
    """Write this picture. `details` are the arguments of `exif`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    packet = xmp(keywords, rating=rating) if keywords or rating else None
    path.write_bytes(encode(image, path.suffix, packet, exif(**details) if details else None))
    return path


def photo(path, keywords=None, *, seed=None, size=(64, 48), colour=None, packet=None, **details):
    """Write a photo in the format that its extension names, making folders as needed.

    The picture depends on `seed`, by default the file's name. `details` are `rating`, `title` and `caption`, which go
    to XMP, and the arguments of `exif`. `packet` replaces the XMP.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    described = {name: details.pop(name) for name in ("rating", "title", "caption") if name in details}
    if packet is None and (keywords is not None or described):
        packet = xmp(keywords, **described)
    image = picture(ascii(path.name) if seed is None else seed, size, colour)
    path.write_bytes(encode(image, path.suffix, packet, exif(**details) if details else None))
    return path


def encode(image, suffix=".jpg", packet=None, exif_block=None, **options):
    pillow_heif.register_heif_opener()
    kind = Image.registered_extensions()[suffix.lower()]
    if kind == "TIFF":
        tags = Image.Exif()
        tags.load(exif_block or exif())
        if packet:
            tags[700] = packet
        options["exif"] = tags
    elif exif_block:
        options["exif"] = exif_block
    if packet and kind == "PNG":
        options["pnginfo"] = PngInfo()
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", packet.decode())
    elif packet and kind != "TIFF":
        options["xmp"] = packet
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def sidecar(path, keywords=None, **details):
    """Write an XMP file. `details` are the arguments of `xmp`."""
    path = Path(path)
    path.write_bytes(xmp(keywords, **details))
    return path


def bag(name, items):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{escape(item)}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


def xmp(keywords=None, *, rating=None, title=None, caption=None, body=""):
    """A packet with `keywords` as Lightroom writes them (None: no keyword field), and other properties in `body`."""
    if keywords is not None:
        body += bag("dc:subject", dict.fromkeys(level for keyword in keywords for level in keyword.split("|")))
        body += bag("lr:hierarchicalSubject", keywords)
    if rating is not None:
        body += f"<xmp:Rating>{rating}</xmp:Rating>"
    for name, text in (("dc:title", title), ("dc:description", caption)):
        if text is not None:
            body += f'<{name}><rdf:Alt><rdf:li xml:lang="x-default">{escape(text)}</rdf:li></rdf:Alt></{name}>'
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {declarations}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def exif(
    *, taken=None, iso=None, time=None, f_number=None, focal_length=None, camera=None, lens=None, gps=None,
    orientation=None, windows_keywords=None, moment=None,
):  # fmt: skip
    """An EXIF block. `taken` is a datetime, `time` is in seconds and `gps` is (latitude, longitude).

    `moment` is the time as ISO text instead, whose zone is written too.
    """
    taken = datetime.fromisoformat(moment) if moment else taken

    def ratio(value):
        return None if value is None else (round(value * 100_000), 100_000)

    main = {
        piexif.ImageIFD.Model: camera,
        piexif.ImageIFD.Orientation: orientation,
        piexif.ImageIFD.XPKeywords: windows_keywords and tuple(f"{windows_keywords}\0".encode("utf-16-le")),
    }
    details = {
        piexif.ExifIFD.DateTimeOriginal: taken and taken.strftime("%Y:%m:%d %H:%M:%S"),
        piexif.ExifIFD.OffsetTimeOriginal: (moment or "")[19:] or None,
        piexif.ExifIFD.ISOSpeedRatings: iso,
        piexif.ExifIFD.ExposureTime: ratio(time),
        piexif.ExifIFD.FNumber: ratio(f_number),
        piexif.ExifIFD.FocalLength: ratio(focal_length),
        piexif.ExifIFD.LensModel: lens,
    }
    place = {}
    for tag, degrees, signs in zip((1, 3), gps or (), ("NS", "EW"), strict=False):
        place |= {tag: signs[degrees < 0], tag + 1: (ratio(abs(degrees)), (0, 1), (0, 1))}
    directories = {"0th": main, "Exif": details, "GPS": place}
    return piexif.dump({name: {t: v for t, v in tags.items() if v is not None} for name, tags in directories.items()})


def segment(marker, payload):
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def with_segments(jpeg, *segments):
    return jpeg[:2] + b"".join(segments) + jpeg[2:]


def iptc(keywords, *, encoding="utf-8", marked=True, caption=None, digest=None):
    """A JPEG segment of IPTC. `digest` is None for none, True for the right one, or the bytes to store."""
    datasets = [(1, 90, b"\x1b%G")] if marked else []
    datasets += [(2, 0, b"\0\4"), *((2, 25, keyword.encode(encoding)) for keyword in keywords)]
    datasets += [(2, 120, caption.encode(encoding))] if caption else []
    record = b"".join(struct.pack(">BBBH", 0x1C, a, b, len(value)) + value for a, b, value in datasets)
    resources = {0x404: record}
    if digest:
        resources[0x425] = hashlib.md5(record).digest() if digest is True else digest
    blocks = (b"8BIM" + struct.pack(">HHI", n, 0, len(v)) + v + b"\0" * (len(v) % 2) for n, v in resources.items())
    return segment(0xED, b"Photoshop 3.0\0" + b"".join(blocks))


def raw(path, *, seed=None, size=(96, 64), camera="Test camera", taken=None, orientation=1, preview=None):
    """Write a small DNG, under any RAW extension: red sensor data, and the image `preview` embedded as a JPEG."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = random.Random(ascii(path.name) if seed is None else seed)
    width, height = size
    values = [(4000 if y % 2 or x % 2 else 50000) + noise.randrange(999) for y in range(height) for x in range(width)]
    data = bytearray(b"II*\0\0\0\0\0")

    def put(block):
        data.extend(block + b"\0" * (len(block) % 2))
        return len(data) - len(block) - len(block) % 2

    def directory(tags):
        entries = b""
        for tag, (code, items) in sorted(tags.items()):
            packed = items if code == "s" else struct.pack(f"<{len(items)}{code}", *items)
            field = packed.ljust(4, b"\0") if len(packed) <= 4 else struct.pack("<I", put(packed))
            entries += struct.pack("<HHI", tag, " BsHI".index(code), len(items)) + field
        return put(struct.pack("<H", len(tags)) + entries + b"\0\0\0\0")

    def image(block, shape, kind, bits, compression, photometric):
        longs = {254: kind, 256: shape[0], 257: shape[1], 273: put(block), 278: shape[1], 279: len(block)}
        shorts = {258: bits, 259: [compression], 262: [photometric], 277: [len(bits)]}
        return {t: ("I", [v]) for t, v in longs.items()} | {t: ("H", v) for t, v in shorts.items()}

    tags = image(struct.pack(f"<{len(values)}H", *values), size, 0, [16], 1, 32803)
    tags |= {33421: ("H", [2, 2]), 33422: ("B", [0, 1, 1, 2])}
    if preview:
        tags = image(encode(preview), preview.size, 1, [8, 8, 8], 7, 6) | {330: ("I", [directory(tags)])}
    tags |= {271: ("s", b"Test\0"), 272: ("s", camera.encode() + b"\0"), 274: ("H", [orientation])}
    tags |= {50706: ("B", [1, 4, 0, 0]), 50728: ("H", [1, 1, 1])}  # the DNG version, and a neutral white
    if taken:
        tags[34665] = ("I", [directory({36867: ("s", taken.strftime("%Y:%m:%d %H:%M:%S").encode() + b"\0")})])
    data[4:8] = struct.pack("<I", directory(tags))
    path.write_bytes(data)
    return path


def psd(image, depth=8, packed=True, packet=None):
    """The bytes of a flattened RGB Photoshop file."""
    planes = np.asarray(image).transpose(2, 0, 1).astype(np.uint32) * (257 if depth == 16 else 1)
    rows = [row.tobytes() for plane in planes.astype(f">u{depth // 8}") for row in plane]
    if packed:
        rows = [imagecodecs.packbits_encode(row) for row in rows]
        rows.insert(0, struct.pack(f">{len(rows)}H", *map(len, rows)))
    resources = (
        b"8BIM" + struct.pack(">HHI", 0x424, 0, len(packet)) + packet + bytes(len(packet) % 2) if packet else b""
    )
    header = struct.pack(">4sH6xHIIHHII", b"8BPS", 1, 3, image.height, image.width, depth, 3, 0, len(resources))
    return header + resources + struct.pack(">IH", 0, packed) + b"".join(rows)


def other_format(path, image):
    """Write a GIF, BMP, JPEG 2000, JPEG XL or PSD."""
    if path.suffix in (".jxl", ".psd"):
        path.write_bytes(psd(image) if path.suffix == ".psd" else imagecodecs.jpegxl_encode(np.asarray(image)))
    else:
        image.save(path)
    return path
