"""The facts that EXIF records."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime

from tagbrowser.media.files import Span
from tagbrowser.media.tiff import Directory, first_directory
from tagbrowser.records import Exposure, Facts

HEADER = b"Exif\0\0"

_DATE = re.compile(r"(\d{4})[-:/.]?(\d\d)[-:/.]?(\d\d)(?:[T ]?(\d\d):?(\d\d)(?::?(\d\d))?)?")
# What cameras put into ImageDescription when nobody has written a caption. Editors copy it to XMP and IPTC.
_STOCK_CAPTION = re.compile(r".*DIGITAL CAMERA|SONY DSC|default|DCIM[\\/].*|<.*>|Exif_JPEG\w*", re.IGNORECASE)


@dataclass(frozen=True)
class Exif:
    main: Directory = field(default_factory=Directory)
    details: Directory = field(default_factory=Directory)
    gps: Directory = field(default_factory=Directory)

    @classmethod
    def under(cls, main: Directory) -> "Exif":
        return cls(main, main.child(0x8769), main.child(0x8825))

    @classmethod
    def parse(cls, block: bytes) -> "Exif":
        return cls.under(first_directory(Span.of(block.removeprefix(HEADER))))

    @property
    def orientation(self) -> int:
        value = self.main.integer(0x112)
        return value if 1 <= value <= 8 else 1

    def windows_keywords(self) -> list[str] | None:
        return text.split(";") if (text := self._windows_text(0x9C9E)) else None

    def facts(self) -> Facts:
        main, details = self.main, self.details
        latitude, longitude = place(self._degrees(1, "S"), self._degrees(3, "W"))
        return Facts(
            taken=moment(details.text(0x9003) or main.text(0x9003)) or moment(details.text(0x9004)),
            exposure=self._exposure(),
            latitude=latitude,
            longitude=longitude,
            camera=camera_name(main.text(0x10F), main.text(0x110)),
            lens=lens_name(details.text(0xA434)),
            rating=stars(main.number(0x4746)),
            title=self._windows_text(0x9C9B),
            caption=real_caption(main.text(0x10E)),
        )

    def _exposure(self) -> Exposure:
        def value(tag: int) -> float | None:
            return positive(self.details.number(tag)) or positive(self.main.number(tag))

        def from_apex(tag: int, power: float) -> float | None:
            stops = self.details.number(tag)
            return 2 ** (stops * power) if stops and abs(stops) < 30 else None

        iso = value(0x8827)
        return Exposure(
            iso=iso if iso and iso != 65535 else value(0x8832) or value(0x8833) or iso,  # the first has 16 bits
            time=value(0x829A) or from_apex(0x9201, -1),
            f_number=value(0x829D) or from_apex(0x9202, 0.5),
            focal_length=value(0x920A),
        )

    def _degrees(self, tag: int, negative: str) -> float | None:
        parts = self.gps.numbers(tag + 1, 3)
        sign = -1 if (self.gps.text(tag) or "").upper().startswith(negative) else 1
        return sign * sum(part / 60**n for n, part in enumerate(parts)) if parts else None

    def _windows_text(self, tag: int) -> str | None:
        return self.main.text_bytes(tag).decode("utf-16-le", "ignore").partition("\0")[0].strip() or None


def positive(value: float | None) -> float | None:
    return value if value and value > 0 and math.isfinite(value) else None


def stars(value: float | None) -> int | None:
    return round(value) if value is not None and -1 <= value <= 5 else None


def moment(text: str | None) -> datetime | None:
    """A date as EXIF, XMP or IPTC spells it, on the camera's clock: any time zone is dropped."""
    match = _DATE.match(text or "")
    if not match:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def place(latitude: float | None, longitude: float | None) -> tuple[float | None, float | None]:
    """Both or neither. Cameras without a fix record 0, 0."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return None, None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else (None, None)


def camera_name(make: str | None, model: str | None) -> str | None:
    """The model, with the brand in front unless it is there already: "NIKON CORPORATION" makes the "NIKON D70"."""
    brand = next(iter((make or "").replace(",", " ").split()), "")
    if not model or any(word.lower() in model.lower().split() for word in (make or "").split()):
        return model or make
    return model if model.lower().startswith(brand.lower()) else f"{brand} {model}"


def real_caption(text: str | None) -> str | None:
    return None if not text or _STOCK_CAPTION.fullmatch(text) else text


def lens_name(text: str | None) -> str | None:
    """Cameras record dashes or zeros for a lens without contacts."""
    return text if text and text.strip("-0. mf/") else None
