"""What EXIF records."""

import struct

from tagbrowser.core import fields, moments
from tagbrowser.core.fields import FIELDS, Field, Values
from tagbrowser.media.formats.directories import Exif
from tagbrowser.media.metadata import equipment
from tagbrowser.records import Exposure, Facts

_WINDOWS_KEYWORDS, _WINDOWS_TEXTS, _COMMENT = 0x9C9E, range(0x9C9B, 0x9CA0), 0x9286
_RATIONAL = 5
_ZONES = {0x9003: 0x9011, 0x9004: 0x9012}


def stated(exif: Exif) -> dict[str, str]:
    found = {}
    for field in FIELDS.values():
        candidates = [value for tag in field.exif if (value := _read(exif, field, tag)) is not None]
        if candidates:
            found[field.name] = next(filter(None, candidates), "")
    if position := fields.position(_degrees(exif, 1, "S"), _degrees(exif, 3, "W")):
        found["position"] = position
    return found


def _read(exif: Exif, field: Field, tag: int) -> str | None:
    directory = exif.details if tag in exif.details.entries else exif.main
    if tag not in directory.entries:
        return None
    if field.kind == "integer":
        return fields.spelled(field, [str(directory.number(tag))])
    if tag in _WINDOWS_TEXTS:
        text = _windows_text(exif, tag)
    elif tag == _COMMENT:  # its first eight bytes name its encoding. Without one, it is a maker's binary data.
        data, order = directory.text_bytes(tag), "le" if directory.order == "<" else "be"
        encoding = {b"ASCII\0\0\0": "utf-8", b"UNICODE\0": f"utf-16-{order}"}.get(data[:8])
        text = data[8:].decode(encoding, "replace").partition("\0")[0] if encoding else ""
    else:
        text = (directory.text(tag) or "") + ((exif.details.text(_ZONES[tag]) or "") if tag in _ZONES else "")
    return fields.spelled(field, text.split(";") if field.kind == "sequence" else [text])


def windows_keywords(exif: Exif) -> list[str] | None:
    return _windows_text(exif, _WINDOWS_KEYWORDS).split(";") if _WINDOWS_KEYWORDS in exif.main.entries else None


def _windows_text(exif: Exif, tag: int) -> str:
    return exif.main.text_bytes(tag).decode("utf-16-le", "ignore").partition("\0")[0]


def _degrees(exif: Exif, tag: int, negative: str) -> float | None:
    parts = exif.gps.numbers(tag + 1, 3)
    sign = -1 if (exif.gps.text(tag) or "").upper().startswith(negative) else 1
    return sign * sum(part / 60**n for n, part in enumerate(parts)) if parts else None


def facts(exif: Exif) -> Facts:
    def value(tag: int) -> float | None:
        return equipment.positive(exif.details.number(tag)) or equipment.positive(exif.main.number(tag))

    def from_apex(tag: int, power: float) -> float | None:
        stops = exif.details.number(tag)
        return 2 ** (stops * power) if stops and abs(stops) < 30 else None

    return Facts(
        exposure=Exposure(
            iso=equipment.sensitivity(*map(value, (0x8827, 0x8832, 0x8831, 0x8833))),
            time=value(0x829A) or from_apex(0x9201, -1),
            f_number=value(0x829D) or from_apex(0x9202, 0.5),
            focal_length=value(0x920A),
        ),
        camera=equipment.camera_name(exif.main.text(0x10F), exif.main.text(0x110)),
        lens=equipment.lens_name(exif.details.text(0xA434)),
        subsecond=fields.number(f"0.{digits}") if (digits := exif.details.text(0x9291) or "").isdecimal() else None,
    )


def with_windows_keywords(words: list[str]) -> dict[int, bytes]:
    return {_WINDOWS_KEYWORDS: f"{';'.join(words)}\0".encode("utf-16-le")}


def in_step(exif: Exif, changed: Values) -> dict[int, bytes]:
    """New values for those of its tags that would otherwise contradict these fields."""
    found = {}
    for name, value in changed.items():
        field = FIELDS[name]
        for tag in (tag for tag in field.exif if tag in exif.main.entries or tag in exif.details.entries):
            if field.kind == "moment" and moments.has_clock(value):
                found[tag] = f"{value[:10].replace('-', ':')} {value[11:19]}\0".encode()
            elif field.kind in ("prose", "sequence") and tag != _COMMENT:
                found[tag] = f"{value}\0".encode("utf-16-le" if tag in _WINDOWS_TEXTS else "utf-8")
    if "position" in changed and all(exif.gps.entries.get(tag, (0,))[0] == _RATIONAL for tag in (2, 4)):
        found |= dict.fromkeys((2, 4), b"")
        for tag, letters, degrees in zip(
            (1, 3), ("NS", "EW"), filter(None, changed["position"].split(",")), strict=False
        ):
            minutes, millionths = divmod(round(abs(float(degrees)) * 3600e6), 60_000_000)
            found[tag + 1] = struct.pack(
                f"{exif.gps.order}6I", minutes // 60, 1, minutes % 60, 1, millionths, 1_000_000
            )
            found |= {tag: f"{letters[float(degrees) < 0]}\0".encode()} if tag in exif.gps.entries else {}
    return found
