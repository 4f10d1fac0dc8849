"""Reads field values from EXIF, and computes the tag edits that follow a change to them."""

import struct

from tagbrowser.core import fields, moments, precedence
from tagbrowser.core.fields import FIELDS, Field, Values
from tagbrowser.media.formats import charset
from tagbrowser.media.formats.ifds import ASCII, BYTE, GPS, RATIONAL, SHORT, UNDEFINED, Exif, Ifd, Part, Tag, Value
from tagbrowser.media.metadata import equipment
from tagbrowser.records import Exposure, Facts

_WINDOWS_KEYWORDS, _WINDOWS_TEXTS, _COMMENT = 0x9C9E, range(0x9C9B, 0x9CA0), 0x9286
_ASCII_PREFIX, _UNICODE_PREFIX = b"ASCII\0\0\0", b"UNICODE\0"  # how a comment names its encoding
_TAKEN, _WHOLE_HOURS = 0x9003, 0x882A  # the second is TIFF/EP's zone
_MODIFIED, _MODIFIED_ZONE, _MODIFIED_FRACTION = 0x132, 0x9010, 0x9290
_ZONES, _FRACTIONS = {_TAKEN: 0x9011, 0x9004: 0x9012}, {_TAKEN: 0x9291, 0x9004: 0x9292}
_VERSION, _VERSION_WITH_ZONES = 0x9000, b"0231"
_RATING, _RATING_PERCENT, _PERCENTS = 0x4746, 0x4749, (0, 1, 25, 50, 75, 99)  # as Windows writes them
_EXTRA_TAGS = {"title": (0xA436,)}  # EXIF 3's ImageTitle
_MIRRORS = {"caption": (0x9C9F,), "creator": (0xA437,)}  # XPSubject and Photographer, which may say something else
# These GPS tags stay valid when the position changes: the version, the time, the movement and the direction.
_GPS_TAGS_KEPT, _DATUM = frozenset({0, 7, 12, 13, 14, 15, 16, 17, 29}), 18

_ISO_TAGS = (Tag.ISOSpeedRatings, Tag.RecommendedExposureIndex, Tag.StandardOutputSensitivity, Tag.ISOSpeed)
_Edits = dict[tuple[Part, int], Value | None]


def stated(exif: Exif) -> dict[str, str]:
    """Return the value of each field that the EXIF has a tag for."""
    found = {}
    for field in FIELDS.values():
        candidates = [value for tag in field.exif if (value := _read(exif, field, tag)) is not None]
        if candidates:
            found[field.name] = next(filter(None, candidates), "")
    if position := _position(exif):
        found["position"] = position
    return found


def _read(exif: Exif, field: Field, tag: int) -> str | None:
    ifd = exif.details if tag in exif.details.entries else exif.main
    if tag not in ifd.entries:
        return None
    if field.kind == "integer":
        return fields.normalised(field, [str(ifd.number(tag))])
    if tag in _WINDOWS_TEXTS:
        text = _windows_text(exif, tag)
    elif tag == _COMMENT:
        text = _comment(ifd)
    else:
        text = (ifd.text(tag) or "") + ((exif.details.text(_ZONES[tag]) or "") if tag in _ZONES else "")
    return fields.normalised(field, text.split(";") if field.kind == "sequence" else [text])


def _comment(ifd: Ifd) -> str:
    """Read UserComment. Its first eight bytes name its encoding; after zeros comes exiv2's text or a maker's binary."""
    data = ifd.text_bytes(_COMMENT)
    if data.startswith(_UNICODE_PREFIX):
        return data[8:].decode(_utf16(ifd), "replace").partition("\0")[0]
    if data.startswith(_ASCII_PREFIX):
        return charset.decoded(data[8:].partition(b"\0")[0])
    text = charset.decoded(data[8:].rstrip(b"\0 "))
    return text if not any(data[:8]) and "".join(text.split()).isprintable() else ""


def _utf16(ifd: Ifd) -> str:
    return "utf-16-le" if ifd.order == "<" else "utf-16-be"


def windows_keywords(exif: Exif) -> list[str] | None:
    return _windows_text(exif, _WINDOWS_KEYWORDS).split(";") if _WINDOWS_KEYWORDS in exif.main.entries else None


def _windows_text(exif: Exif, tag: int) -> str:
    return exif.main.text_bytes(tag).decode("utf-16-le", "ignore").partition("\0")[0]


def _position(exif: Exif) -> str | None:
    return fields.position(_degrees(exif, 1, "S"), _degrees(exif, 3, "W"))


def _degrees(exif: Exif, tag: int, negative: str) -> float | None:
    parts = exif.gps.numbers(tag + 1, 3)
    sign = -1 if (exif.gps.text(tag) or "").upper().startswith(negative) else 1
    return sign * sum(part / 60**n for n, part in enumerate(parts)) if parts else None


def facts(exif: Exif) -> Facts:
    """Read the exposure, the equipment and the fraction of the second."""

    def value(tag: int) -> float | None:
        return equipment.positive(exif.details.number(tag)) or equipment.positive(exif.main.number(tag))

    def from_apex(tag: int, power: float) -> float | None:
        stops = exif.details.number(tag)
        return 2 ** (stops * power) if stops and abs(stops) < 30 else None

    return Facts(
        exposure=Exposure(
            iso=equipment.sensitivity(*map(value, _ISO_TAGS)),
            time=value(Tag.ExposureTime) or from_apex(Tag.ShutterSpeedValue, -1),
            f_number=value(Tag.FNumber) or from_apex(Tag.ApertureValue, 0.5),
            focal_length=value(Tag.FocalLength),
        ),
        camera=equipment.camera_name(exif.main.text(Tag.Make), exif.main.text(Tag.Model)),
        lens=equipment.lens_name(exif.details.text(Tag.LensModel)),
        subsecond=fields.number(f"0.{digits}") if (digits := exif.details.text(0x9291) or "").isdecimal() else None,
    )


def with_windows_keywords(words: list[str]) -> _Edits:
    return {("main", _WINDOWS_KEYWORDS): _text_value(Ifd(), _WINDOWS_KEYWORDS, ";".join(words))}


def edits_for(exif: Exif, changed: Values) -> _Edits:
    """Return the edits after which no tag contradicts the changed fields, or keeps their old values."""
    found: _Edits = {}
    for name, value in changed.items():
        field = FIELDS[name]
        if field.kind == "position":
            found |= _position_edits(exif, value)
        elif field.kind == "moment":
            for tag in field.exif:
                found |= _moment_edits(exif, tag, value)
        elif name == "rating":
            found |= _rating_edits(exif, value)
        elif name == "orientation" and value:
            found["main", Tag.Orientation] = Value(SHORT, struct.pack(exif.main.order + "H", int(value)))
        elif field.kind != "integer":
            found |= _text_edits(exif, field, value)
    return found


def _locate(exif: Exif, *tags: int) -> list[tuple[Part, int]]:
    """Find the IFDs that hold these tags. Programs do not agree on which IFD a tag belongs in."""
    parts: dict[Part, Ifd] = {"main": exif.main, "details": exif.details}
    return [(part, tag) for tag in tags for part, ifd in parts.items() if tag in ifd.entries]


def _ascii(text: str) -> Value:
    """Encode an ASCII tag. Its text is in fact UTF-8, as the Metadata Working Group advises."""
    return Value(ASCII, f"{text}\0".encode())


def _text_edits(exif: Exif, field: Field, value: str) -> _Edits:
    was = {_read(exif, field, tag) for tag in field.exif} - {None, ""}
    mirrors = [tag for tag in _MIRRORS.get(field.name, ()) if _read(exif, field, tag) in was]
    places = _locate(exif, *field.exif, *_EXTRA_TAGS.get(field.name, ()), *mirrors)
    # A tag that already has the value is left alone, in its own encoding.
    stale = [(part, tag) for part, tag in places if _read(Exif(getattr(exif, part)), field, tag) != value]
    return {(part, tag): _text_value(exif.main, tag, value) if value else None for part, tag in stale}


def _text_value(ifd: Ifd, tag: int, text: str) -> Value:
    if tag in _WINDOWS_TEXTS:
        return Value(BYTE, f"{text}\0".encode("utf-16-le"))
    if tag == _COMMENT:
        data = _ASCII_PREFIX + text.encode() if text.isascii() else _UNICODE_PREFIX + text.encode(_utf16(ifd))
        return Value(UNDEFINED, data)
    return _ascii(text)


def _rating_edits(exif: Exif, value: str) -> _Edits:
    """Edit the rating tags that exist. EXIF has no value for "rejected", so such a photo has no stars there."""
    stars = max(int(value or 0), 0)
    numbers = {_RATING: stars, _RATING_PERCENT: _PERCENTS[stars]}
    return {
        (part, tag): Value(SHORT, struct.pack(exif.main.order + "H", numbers[tag])) if value else None
        for part, tag in _locate(exif, *numbers)
    }


def _date_time(moment: str) -> Value:
    return _ascii(f"{moment[:10].replace('-', ':')} {moment[11:19]}")


def _moment_edits(exif: Exif, tag: int, value: str) -> _Edits:
    """Edit a time. EXIF cannot hold a year alone: an existing tag gets its first second, lest it show another time."""
    zones = (_ZONES[tag], _WHOLE_HOURS) if tag == _TAKEN else (_ZONES[tag],)
    if not moments.has_clock(value):
        # Cameras give their time as that of the last change too, and digiKam falls back on that.
        is_repeated = exif.main.text(_MODIFIED) in (exif.details.text(tag), exif.main.text(tag))
        repeats = (_MODIFIED, _MODIFIED_ZONE, _MODIFIED_FRACTION) if is_repeated and not value else ()
        gone: _Edits = dict.fromkeys(_locate(exif, tag, _FRACTIONS[tag], *zones, *repeats))
        return gone | dict.fromkeys(_locate(exif, tag), _date_time(moments.clock(value))) if value else gone
    if _read(exif, FIELDS["taken"], tag) == value:
        return {}
    # A capture time is added even if its tag is absent, since an earlier save may have removed it.
    places = _locate(exif, tag) or ([("details", tag)] if tag == _TAKEN and exif.details.entries else [])
    found: _Edits = dict.fromkeys(_locate(exif, *zones))
    found |= dict.fromkeys(places, _date_time(value))
    if (zone := value[19:].replace("Z", "+00:00")) and places and exif.details.entries:
        found["details", _ZONES[tag]] = _ascii(zone)
        if b"" < exif.details.text_bytes(_VERSION) < _VERSION_WITH_ZONES:
            found["details", _VERSION] = Value(UNDEFINED, _VERSION_WITH_ZONES)
    return found


def _position_edits(exif: Exif, value: str) -> _Edits:
    if not value:
        return {("main", GPS): None} if GPS in exif.main.entries else {}
    if not exif.gps.entries or precedence.restates("position", value, _position(exif) or ""):
        return {}
    found: _Edits = {("gps", tag): None for tag in exif.gps.entries if tag not in _GPS_TAGS_KEPT}
    for tag, letters, degrees in zip((1, 3), ("NS", "EW"), map(float, value.split(",")), strict=True):
        minutes, millionths = divmod(round(abs(degrees) * 3600e6), 60_000_000)
        parts = struct.pack(f"{exif.gps.order}6I", minutes // 60, 1, minutes % 60, 1, millionths, 1_000_000)
        found |= {("gps", tag): _ascii(letters[degrees < 0]), ("gps", tag + 1): Value(RATIONAL, parts)}
    if _DATUM in exif.gps.entries:
        found["gps", _DATUM] = _ascii("WGS-84")
    return found
