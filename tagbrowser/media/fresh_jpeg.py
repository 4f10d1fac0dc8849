"""A new JPEG that holds a picture and the metadata that it is given, and nothing of the file that it came from."""

import io
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from PIL import ExifTags, Image, ImageCms
from PIL.TiffImagePlugin import IFDRational

from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import jpeg, resources
from tagbrowser.media.formats.directories import Exif
from tagbrowser.media.metadata import iptc, update, xmp, xmp_edit, xmp_fields
from tagbrowser.records import Facts

_QUALITY, _DPI = 92, 300
_LONGEST_SIDE = 65_500
_IPTC_VERSION = b"\x1c\x02\x00\x00\x02\x00\x04"
Tag, GPS = ExifTags.Base, ExifTags.GPS
_SOFTWARE = "tagbrowser"
_LAYOUT: dict[int, Any] = {
    Tag.XResolution: IFDRational(_DPI),
    Tag.YResolution: IFDRational(_DPI),
    Tag.ResolutionUnit: 2,
    Tag.YCbCrPositioning: 1,
}
_DIRECTORIES = (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo)


def encoded(picture: Image.Image, words: Sequence[str], values: Values, camera: Facts) -> bytes:
    """`picture` is upright sRGB. Of `camera`, only the exposure and the names of the equipment are used."""
    if max(picture.size) > _LONGEST_SIDE:
        raise MediaError(f"A JPEG has at most {_LONGEST_SIDE:,} pixels a side. Choose a size.")
    changes: update.Changes = {"dc:subject": {"rdf:Bag": list(words)}} if words else {}
    for name, value in values.items():
        changes |= {key: new for key, new in xmp_fields.changes(xmp.Properties(), FIELDS[name], value).items() if new}
    block = resources.encode(iptc.RECORD, b"") + resources.encode(iptc.DIGEST, b"")
    block = iptc.with_record(block, iptc.edited(_IPTC_VERSION, words, (), values), refresh_digest=True)
    extra = jpeg.build(jpeg.XMP, xmp_edit.edited(b"", changes)) + jpeg.build(jpeg.PHOTOSHOP, block)
    exif, out = _exif(values, camera, picture.size), io.BytesIO()
    picture.save(out, "JPEG", quality=_QUALITY, subsampling=0, icc_profile=_srgb(), exif=exif, comment=b"")
    data = out.getvalue()
    at = next(each.stop for each in jpeg.segments(Span.of(data)) if each.is_a(jpeg.EXIF))
    return data[:at] + extra + data[at:]


def is_ours(exif: Exif) -> bool:
    """Whether this is the EXIF of such a JPEG. Those of version 0.1.0 do not name us, but have just these tags."""
    tags, details = exif.main.entries.keys(), exif.details
    is_unsigned = {*_LAYOUT} <= tags <= {*_LAYOUT, Tag.Model, Tag.Artist, Tag.Copyright, *_DIRECTORIES}
    return exif.main.text(Tag.Software) == _SOFTWARE or (
        is_unsigned
        and (details.text(Tag.ExifVersion), exif.main.number(Tag.XResolution)) == ("0232", _DPI)
        and Tag.ComponentsConfiguration not in details.entries
    )


@cache
def _srgb() -> bytes:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def _rational(value: float | None) -> IFDRational | None:
    if value is None or value >= 2**16:
        return None
    return IFDRational(*Fraction(value).limit_denominator(2**16).as_integer_ratio())


def _exif(values: Values, camera: Facts, size: tuple[int, int]) -> Image.Exif:
    def text(value: str | None) -> bytes | None:
        return value.encode()[:2000].decode(errors="ignore").encode() if value else None

    taken, exposure = values.get("taken", ""), camera.exposure
    details = {
        Tag.ExifVersion: b"0232",
        Tag.FlashPixVersion: b"0100",
        Tag.ColorSpace: 1,  # sRGB
        Tag.ExifImageWidth: size[0],
        Tag.ExifImageHeight: size[1],
        Tag.DateTimeOriginal: taken[:19].replace("-", ":").replace("T", " ") if "T" in taken else None,
        Tag.ISOSpeedRatings: min(round(exposure.iso), 2**16 - 1) if exposure.iso else None,
        Tag.ExposureTime: _rational(exposure.time),
        Tag.FNumber: _rational(exposure.f_number),
        Tag.FocalLength: _rational(exposure.focal_length),
        Tag.LensModel: text(camera.lens),
    }
    main: dict[int, Any] = {
        **_LAYOUT,
        Tag.Software: _SOFTWARE,
        Tag.Model: text(camera.camera),
        Tag.Artist: text(values.get("creator")),
        Tag.Copyright: text(values.get("copyright")),
        ExifTags.IFD.Exif: {tag: value for tag, value in details.items() if value},
    }
    if position := values.get("position"):
        latitude, longitude = map(float, position.split(","))
        main[ExifTags.IFD.GPSInfo] = {
            GPS.GPSVersionID: b"\2\3\0\0",
            GPS.GPSLatitudeRef: "NS"[latitude < 0],
            GPS.GPSLatitude: _sexagesimal(latitude),
            GPS.GPSLongitudeRef: "EW"[longitude < 0],
            GPS.GPSLongitude: _sexagesimal(longitude),
        }
    found = Image.Exif()
    found.update({tag: value for tag, value in main.items() if value})
    return found


def _sexagesimal(degrees: float) -> tuple[IFDRational | None, ...]:
    minutes, seconds = divmod(abs(degrees) * 3600, 60)
    return tuple(map(_rational, (*divmod(minutes, 60), seconds)))
