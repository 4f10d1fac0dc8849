"""Builds the JPEG of a delivered copy from a picture and given metadata, with nothing else of the original file."""

import io
from collections.abc import Mapping, Sequence
from functools import cache

from PIL import Image, ImageCms

from tagbrowser.core import moments
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import jpeg, resources
from tagbrowser.media.metadata import delivered, iptc, update, xmp, xmp_edit, xmp_fields

QUALITY = 92
_LONGEST_SIDE = 65_500
_IPTC_VERSION = b"\x1c\x02\x00\x00\x02\x00\x04"


def encode(
    picture: Image.Image,
    words: Sequence[str],
    values: Values,
    properties: Mapping[str, xmp.Value],
    exif: bytes,
    quality: int | None = None,
) -> bytes:
    """Encode `picture`, which is upright sRGB. `properties` go into the XMP as they are, and override `values`."""
    packet = xmp_packet(words, values, properties)
    block = resources.encode(iptc.RECORD, b"") + resources.encode(iptc.DIGEST, b"")
    block = iptc.with_record(block, iptc.edited(_IPTC_VERSION, words, (), _for_iptc(values)), refresh_digest=True)
    extra, out = jpeg.build(jpeg.XMP, packet) + jpeg.build(jpeg.PHOTOSHOP, block), io.BytesIO()
    picture.save(out, "JPEG", quality=quality or QUALITY, subsampling=0, icc_profile=_srgb(), exif=exif, comment=b"")
    data = out.getvalue()
    at = next(each.stop for each in jpeg.segments(Span.of(data)) if each.is_a(jpeg.EXIF))
    return data[:at] + extra + data[at:]


def xmp_packet(words: Sequence[str], values: Values, properties: Mapping[str, xmp.Value]) -> bytes:
    changes: update.Changes = {"dc:subject": {"rdf:Bag": list(words)}} if words else {}
    for name, value in values.items():
        changes |= {key: new for key, new in xmp_fields.changes(xmp.Properties(), FIELDS[name], value).items() if new}
    return xmp_edit.edited(b"", {**changes, **properties}, delivered.PREFIXES)


def check_size(size: tuple[int, int]) -> None:
    if max(size) > _LONGEST_SIDE:
        raise MediaError(f"A JPEG has at most {_LONGEST_SIDE:,} pixels a side. Choose a size.")


def _for_iptc(values: Values) -> Values:
    """Leave to XMP what IPTC cannot hold: a time without a zone, and a country code of two letters."""
    found = {name: value for name, value in values.items() if name != "country_code" or len(value) == 3}
    taken = values.get("taken", "")
    return found if moments.zone(taken) else found | {"taken": taken.partition("T")[0]}


@cache
def _srgb() -> bytes:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
