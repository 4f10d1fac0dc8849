"""Builds the EXIF of a delivered copy from scratch. Pillow's writer cannot store the lens's name as UTF-8 text."""

import struct
from collections.abc import Mapping
from fractions import Fraction

from PIL.ExifTags import GPS, IFD

from tagbrowser.core import moments
from tagbrowser.core.fields import Values
from tagbrowser.media.formats.ifds import ASCII, BYTE, LONG, RATIONAL, SHORT, UNDEFINED, Exif, Tag, Value, value_size
from tagbrowser.records import Facts

_SOFTWARE, _VERSION, _DPI = "tagbrowser", "0232", 300
_HEADER = b"MM\0*\0\0\0\x08"
_LAYOUT = {Tag.XResolution, Tag.YResolution, Tag.ResolutionUnit, Tag.YCbCrPositioning}
Tags = Mapping[int, Value | None]


def encode(values: Values, camera: Facts, original: Exif, size: tuple[int, int]) -> bytes:
    """Build the EXIF block. From `original` come only the makers' names, the model and the fraction of the second."""
    taken, exposure = values.get("taken", ""), camera.exposure
    details: dict[int, Value | None] = {
        Tag.ExifVersion: Value(UNDEFINED, _VERSION.encode()),
        Tag.FlashPixVersion: Value(UNDEFINED, b"0100"),
        Tag.ComponentsConfiguration: Value(UNDEFINED, b"\1\2\3\0"),  # YCbCr
        Tag.ColorSpace: _short(1),  # sRGB
        Tag.ExifImageWidth: _short(size[0]),
        Tag.ExifImageHeight: _short(size[1]),
        Tag.ISOSpeedRatings: _short(min(round(exposure.iso), 2**16 - 1)) if exposure.iso else None,
        Tag.ExposureTime: _rationals(exposure.time),
        Tag.FNumber: _rationals(exposure.f_number),
        Tag.FocalLength: _rationals(exposure.focal_length),
        Tag.LensMake: _text(original.details.text(Tag.LensMake) if camera.lens else None),
        Tag.LensModel: _text(camera.lens),
    }
    if moments.has_clock(taken):
        fraction = original.details.text(Tag.SubsecTimeOriginal) or ""
        details[Tag.DateTimeOriginal] = _text(taken[:19].replace("-", ":").replace("T", " "))
        details[Tag.OffsetTimeOriginal] = _text(taken[19:].replace("Z", "+00:00"))
        details[Tag.SubsecTimeOriginal] = _text(fraction if fraction.isdecimal() else None)
    make, model = original.main.text(Tag.Make), original.main.text(Tag.Model)
    main: Tags = {
        Tag.XResolution: _rationals(_DPI),
        Tag.YResolution: _rationals(_DPI),
        Tag.ResolutionUnit: _short(2),  # inches
        Tag.YCbCrPositioning: _short(1),
        Tag.Software: _text(_SOFTWARE),
        Tag.Make: _text(make),
        Tag.Model: _text(model if make or model else camera.camera),
        Tag.Artist: _text(values.get("creator")),
        Tag.Copyright: _text(values.get("copyright")),
    }
    position = values.get("position")
    return _block(main, {IFD.Exif: details} | ({IFD.GPSInfo: _gps(position)} if position else {}))


def is_ours(exif: Exif) -> bool:
    """Tell whether this is a delivered copy's EXIF. Those of version 0.1.0 do not name us, but have just these tags."""
    tags, details = exif.main.entries.keys(), exif.details
    return exif.main.text(Tag.Software) == _SOFTWARE or (
        _LAYOUT <= tags <= {*_LAYOUT, Tag.Model, Tag.Artist, Tag.Copyright, IFD.Exif, IFD.GPSInfo}
        and (details.text(Tag.ExifVersion), exif.main.number(Tag.XResolution)) == (_VERSION, _DPI)
        and Tag.ComponentsConfiguration not in details.entries
    )


def _gps(position: str) -> Tags:
    latitude, longitude = map(float, position.split(","))
    return {
        GPS.GPSVersionID: Value(BYTE, b"\2\3\0\0"),
        GPS.GPSLatitudeRef: _text("NS"[latitude < 0]),
        GPS.GPSLatitude: _sexagesimal(latitude),
        GPS.GPSLongitudeRef: _text("EW"[longitude < 0]),
        GPS.GPSLongitude: _sexagesimal(longitude),
    }


def _text(value: str | None) -> Value | None:
    return Value(ASCII, value.encode()[:2000].decode(errors="ignore").encode() + b"\0") if value else None


def _short(value: int) -> Value:
    return Value(SHORT, struct.pack(">H", value))


def _rationals(*values: float | None) -> Value | None:
    fractions = [Fraction(each).limit_denominator(2**16) for each in values if each is not None and each < 2**16]
    data = b"".join(struct.pack(">II", *each.as_integer_ratio()) for each in fractions)
    return Value(RATIONAL, data) if data else None


def _sexagesimal(degrees: float) -> Value | None:
    minutes, seconds = divmod(abs(degrees) * 3600, 60)
    return _rationals(*divmod(minutes, 60), seconds)


def _block(main: Tags, children: Mapping[int, Tags]) -> bytes:
    """Encode IFD0 and its child IFDs. IFD0 is measured first, since it points past itself to the others."""
    pointers = dict.fromkeys(children, Value(LONG, bytes(4)))
    start, rest = len(_HEADER) + len(_encode_ifd({**main, **pointers}, 0)), b""
    for tag, child in children.items():
        pointers[tag] = Value(LONG, struct.pack(">I", start + len(rest)))
        rest += _encode_ifd(child, start + len(rest))
    return b"Exif\0\0" + _HEADER + _encode_ifd({**main, **pointers}, len(_HEADER)) + rest


def _encode_ifd(tags: Tags, start: int) -> bytes:
    present = {tag: value for tag in sorted(tags) if (value := tags[tag])}
    entries, tail = struct.pack(">H", len(present)), b""
    for tag, value in present.items():
        place = value.data
        if len(value.data) > 4:
            place = struct.pack(">I", start + 2 + 12 * len(present) + 4 + len(tail))
            tail += value.data + bytes(len(value.data) % 2)
        entries += struct.pack(">HHI4s", tag, value.kind, len(value.data) // value_size(value.kind), place)
    return entries + bytes(4) + tail
