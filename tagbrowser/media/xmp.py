"""Parsing XMP, and reading its properties by namespace, whatever the prefix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from tagbrowser.errors import MediaError
from tagbrowser.media import exif
from tagbrowser.media.limits import MAX_XMP_ATTRIBUTES, MAX_XMP_DEPTH, MAX_XMP_NODES, check_metadata_size
from tagbrowser.records import Exposure, Facts

Element = etree._Element

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
DC = "{http://purl.org/dc/elements/1.1/}"
LIGHTROOM = "{http://ns.adobe.com/lightroom/1.0/}"
BASIC = "{http://ns.adobe.com/xap/1.0/}"
PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_EXIF_EX = "{http://cipa.jp/exif/1.0/}"
_AUX = "{http://ns.adobe.com/exif/1.0/aux/}"
_TIFF = "{http://ns.adobe.com/tiff/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

_COORDINATE = re.compile(r"(\d+(?:\.\d*)?)(?:,(\d+(?:\.\d*)?))?(?:,(\d+(?:\.\d*)?))?\s*([NSEW])")
_TOO_DEEP = "/*" * (MAX_XMP_DEPTH + 1)


@dataclass(frozen=True)
class Packet:
    """Only the photo's own properties count, never those nested in a face region or a placed file."""

    root: Element
    rdf: Element

    def descriptions(self) -> list[Element]:
        return [child for child in self.rdf if isinstance(child.tag, str)]

    def properties(self) -> dict[str, list[Element | str]]:
        """Each may be an element or an attribute, and may be repeated."""
        found: dict[str, list[Element | str]] = {}
        for description in self.descriptions():
            for name, value in description.items():
                found.setdefault(str(name), []).append(str(value))
            for child in description:
                found.setdefault(child.tag, []).append(child)
        return found


class Properties:
    def __init__(self, *packets: Packet) -> None:
        self._found = {name: values for packet in reversed(packets) for name, values in packet.properties().items()}

    def items(self, name: str) -> list[str] | None:
        """None if the property is absent."""
        values = self._found.get(name)
        return None if values is None else [text for value in values for text in _texts(value)]

    def text(self, *names: str) -> str | None:
        texts = (text.strip() for name in names for text in self.items(name) or ())
        return next(filter(None, texts), None)

    def number(self, *names: str) -> float | None:
        top, _, bottom = (self.text(*names) or "").partition("/")
        try:
            return float(top) / float(bottom or 1)
        except (ValueError, ZeroDivisionError):
            return None

    def facts(self) -> Facts:
        latitude, longitude = exif.place(*(_degrees(self.text(_EXIF + n)) for n in ("GPSLatitude", "GPSLongitude")))
        return Facts(
            taken=exif.moment(self.text(_EXIF + "DateTimeOriginal", PHOTOSHOP + "DateCreated", BASIC + "CreateDate")),
            exposure=Exposure(
                exif.positive(self.number(_EXIF + "ISOSpeedRatings", _EXIF_EX + "PhotographicSensitivity")),
                *(exif.positive(self.number(_EXIF + name)) for name in ("ExposureTime", "FNumber", "FocalLength")),
            ),
            latitude=latitude,
            longitude=longitude,
            camera=exif.camera_name(self.text(_TIFF + "Make"), self.text(_TIFF + "Model")),
            lens=exif.lens_name(self.text(_EXIF_EX + "LensModel", _AUX + "Lens")),
            rating=exif.stars(self.number(BASIC + "Rating")),
            title=self.text(DC + "title"),
            caption=exif.real_caption(self.text(DC + "description")),
        )

    def states_capture_time(self) -> bool:
        """As against a bare date, or the time when the file was made."""
        return ":" in (self.text(_EXIF + "DateTimeOriginal", PHOTOSHOP + "DateCreated") or "")[10:]


def is_blank(data: bytes) -> bool:
    return not data.removeprefix(b"\xef\xbb\xbf").strip(b"\0 \t\r\n")


def parse(data: bytes) -> Packet:
    check_metadata_size(len(data))
    if data.count(b"<") - data.count(b"</") + data.count(b"=") > MAX_XMP_NODES:
        raise MediaError(f"The XMP has more than {MAX_XMP_NODES:,} elements and attributes.")
    if b"\0" not in data[:4]:  # in UTF-16 the zeros are part of the text
        data = data.strip(b"\0 \t\r\n")
    # A parser for each call, since threads cannot share one. huge_tree allows the long text of a depth map.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, strip_cdata=False)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise MediaError(f"The XMP is nested more than {MAX_XMP_DEPTH} deep.") from None
        raise MediaError(f"The XMP is not well-formed: {' '.join(error.msg.split())[:200]}.") from None
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise MediaError("The XMP has a document type declaration, which XMP does not allow.")
    if root.xpath(_TOO_DEEP):
        raise MediaError(f"The XMP is nested more than {MAX_XMP_DEPTH} deep.")
    rdf = next(root.iter(RDF + "RDF"), None)
    if rdf is None and root.tag in ("{adobe:ns:meta/}xmpmeta", "{adobe:ns:meta/}xapmeta") and not len(root):
        rdf = etree.SubElement(root, RDF + "RDF", nsmap={"rdf": RDF[1:-1]})
    if rdf is None:
        raise MediaError("This is XML, but not XMP.")
    if sum(len(description.attrib) for description in rdf) > MAX_XMP_ATTRIBUTES:
        raise MediaError(f"The XMP has more than {MAX_XMP_ATTRIBUTES:,} properties.")
    return Packet(root, rdf)


def _texts(value: Element | str) -> Iterator[str]:
    if isinstance(value, str):
        yield value
        return
    array = next(value.iterchildren(RDF + "Bag", RDF + "Seq", RDF + "Alt"), None)
    items = [value] if array is None else list(array.iterchildren(RDF + "li"))
    if array is not None and array.tag == RDF + "Alt":
        items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
    for item in items:
        if len(item):  # a value with qualifiers, or text around a comment
            holder = next(item.iter(RDF + "value"), item)
            yield (holder.text or "") + "".join(child.tail or "" for child in holder)
        else:
            yield item.text or item.get(RDF + "value") or ""


def _degrees(text: str | None) -> float | None:
    match = _COORDINATE.fullmatch(text or "") if len(text or "") < 100 else None
    if not match:
        return None
    degrees = sum(float(part or 0) / 60**n for n, part in enumerate(match.groups()[:3]))
    return -degrees if match[4] in "SW" else degrees
