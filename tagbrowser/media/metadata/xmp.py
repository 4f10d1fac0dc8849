"""Parses XMP into plain values, whatever its prefixes and whichever of RDF's forms it is written in.

A name is `prefix:name` for the namespaces below, and `{namespace}name` for others. A value is a text, or a dict from
names to values. An array is a dict with one of ARRAYS for its key and a list under it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

from lxml import etree

from tagbrowser.errors import MediaError
from tagbrowser.media.limits import MAX_XMP_ATTRIBUTES, MAX_XMP_DEPTH, MAX_XMP_NODES, check_metadata_size

Element = etree._Element
Value = str | dict[str, Any]

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "x": "adobe:ns:meta/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "darktable": "http://darktable.sf.net/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MicrosoftPhoto_1_": "http://ns.microsoft.com/photo/1.0",  # Windows has written it both ways
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "acdsee-rs": "http://ns.acdsee.com/regions/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "tagbrowser": "urn:tagbrowser:xmp:1/",
}
RDF = f"{{{NAMESPACES['rdf']}}}"
ARRAYS = ("rdf:Bag", "rdf:Seq", "rdf:Alt")
TOOLKIT = "tagbrowser"
# Our own properties: the fields that are empty on purpose, and the sidecars that are about another photo.
EMPTIED, DISOWNS = "tagbrowser:Emptied", "tagbrowser:Disowns"
PRIVATE = "tagbrowser:Private"  # the keywords that are kept out of exported files, with all below them
# Marks the packets that we make. A program that edits one keeps this, and one that replaces it does not.
SAVED = "tagbrowser:Saved"

_PREFIXES = {namespace: prefix for prefix, namespace in NAMESPACES.items()}
_SYNTAX = {"rdf:about", "rdf:ID", "rdf:nodeID", "rdf:parseType", "rdf:datatype", "about"}
_MEMBER = re.compile(r"rdf:(?:li|_\d+)")
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\0 \t\r\n]++|<\?[^>]*+>)*+")
_TOO_DEEP = "/*" * (MAX_XMP_DEPTH + 1)
_NESTED = f"The XMP is nested more than {MAX_XMP_DEPTH} deep."
_CROWDED = f"The XMP has more than {MAX_XMP_ATTRIBUTES:,} properties."
# The libxml2 in lxml's Windows wheel compares each attribute of a tag with every other, which takes minutes.
_CROWDED_TAG = re.compile(rb"""<[^\s<>]++(?:[^<>=]++=\s*+(?:"[^"<]*+"|'[^'<]*+')){%d}""" % (MAX_XMP_ATTRIBUTES + 1))


@lru_cache(maxsize=4096)
def name_of(tag: str) -> str:
    """Convert lxml's `{namespace}name` to `prefix:name`, if the namespace is a known one."""
    namespace, _, local = tag[1:].partition("}")
    return f"{_PREFIXES[namespace]}:{local}" if namespace in _PREFIXES else tag


def canonical_name(name: str) -> str:
    """Merge Windows' two namespaces. Other programs take them for one, and refuse a file with a property in both."""
    return name.replace("MicrosoftPhoto_1_:", "MicrosoftPhoto:")


def tag_of(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}" if prefix in NAMESPACES else name


@dataclass(frozen=True)
class Packet:
    """One parsed XMP packet. Only top-level properties count, never those in a face region or a placed file."""

    root: Element
    rdf: Element

    @property
    def toolkit(self) -> str:
        return self.root.get(tag_of("x:xmptk")) or ""

    @cached_property
    def _nodes(self) -> dict[str | None, Element]:
        """The top-level nodes that exist only for a property to refer to, by node ID."""
        named = {node.get(RDF + "nodeID"): node for node in _children(self.rdf) if node.get(RDF + "nodeID")}
        used = {inner.get(RDF + "nodeID") for node in self.rdf for inner in node.iterdescendants("*")} if named else ()
        return {name: node for name, node in named.items() if name in used}

    def descriptions(self) -> list[Element]:
        return [node for node in _children(self.rdf) if node.get(RDF + "nodeID") not in self._nodes]

    def properties(self) -> dict[str, list[Element | str]]:
        """Return the occurrences of each property. It may be an element or an attribute, and may be repeated."""
        found: dict[str, list[Element | str]] = {}
        for description in self.descriptions():
            for tag, text in description.items():
                if (name := name_of(tag)) not in _SYNTAX and not name.startswith(("xml:", "rdf:")):
                    found.setdefault(name, []).append(str(text))
            for child in _children(description):
                found.setdefault(name_of(child.tag), []).append(child)
        return found

    def value(self, occurrence: Element | str) -> Value:
        return occurrence if isinstance(occurrence, str) else self._property_value(occurrence, 0, count())

    def _property_value(self, element: Element, depth: int, steps: Iterator[int]) -> Value:
        if depth > MAX_XMP_DEPTH or next(steps) > MAX_XMP_NODES:  # nodes can refer to each other
            raise MediaError(_NESTED)
        children, form = _children(element), element.get(RDF + "parseType")
        if form == "Collection":
            return {"rdf:Seq": [self._node_value(child, depth, steps) for child in children]}
        if form == "Resource" or (
            not children and not _text(element).strip() and _attributes(element).keys() - {"xml:lang"}
        ):
            return self._node_value(element, depth, steps)
        node = children[0] if children and not form else self._nodes.get(element.get(RDF + "nodeID"))
        if node is not None:
            return self._node_value(node, depth, steps)
        language = element.get(tag_of("xml:lang"))
        return {"rdf:value": _text(element), "xml:lang": language} if language else _text(element)

    def _node_value(self, node: Element, depth: int, steps: Iterator[int]) -> Value:
        found: dict[str, Any] = _attributes(node)
        found |= {name_of(child.tag): None for child in _children(node)}
        members = [value for name, value in found.items() if value is not None and _MEMBER.fullmatch(name)]
        for child in _children(node):
            name, value = name_of(child.tag), self._property_value(child, depth + 1, steps)
            found[name] = value
            members += [value] if _MEMBER.fullmatch(name) else []
        found = {name: value for name, value in found.items() if not _MEMBER.fullmatch(name)}
        if members or name_of(node.tag) in ARRAYS:
            return {name_of(node.tag) if name_of(node.tag) in ARRAYS else "rdf:Bag": members}
        return found


def _children(element: Element) -> list[Element]:
    return list(element.iterchildren("*"))


def _attributes(element: Element) -> dict[str, Any]:
    return {name: text for tag, text in element.items() if (name := name_of(tag)) not in _SYNTAX}


def _text(element: Element) -> str:
    """Return all of an element's text, from both sides of any comment."""
    return (element.text or "") if not len(element) else str(element.xpath("string()"))


def members(value: Value | None) -> list[Value]:
    """List an array's members, with the default language first. Any other value is its own only member."""
    while isinstance(value, dict) and "rdf:value" in value:
        value = value["rdf:value"]
    for kind in ARRAYS if isinstance(value, dict) else ():
        if isinstance(value, dict) and kind in value:
            is_other = [kind == "rdf:Alt" and language(each) != "x-default" for each in value[kind]]
            return [value[kind][at] for at in sorted(range(len(is_other)), key=is_other.__getitem__)]
    return [] if value is None else [value]


def language(value: Value) -> str | None:
    return value.get("xml:lang") if isinstance(value, dict) else None


def texts(value: Value | None) -> list[str]:
    plain = (inner for member in members(value) for inner in members(member))
    return [text for text in plain if isinstance(text, str)]


class Properties:
    """The properties of one or more packets. Each is taken from the first packet that has it."""

    def __init__(self, *packets: Packet) -> None:
        self.packets = packets
        self._found = {name: (each, found) for each in reversed(packets) for name, found in each.properties().items()}
        self.names = self._found.keys()

    def values(self, name: str) -> list[Value]:
        packet, occurrences = self._found.get(name, (None, ()))
        return [packet.value(each) for each in occurrences if packet]

    def items(self, name: str) -> list[str] | None:
        """List a property's texts, or return None if it is absent."""
        return [text for value in self.values(name) for text in texts(value)] if name in self._found else None

    def text(self, *names: str) -> str | None:
        return next(filter(None, (text.strip() for name in names for text in self.items(name) or ())), None)


def properties_of(*packets: bytes) -> Properties:
    return Properties(*(parse(packet) for packet in packets if not is_blank(packet)))


def is_blank(data: bytes) -> bool:
    """Tell whether the data has no XML elements. digiKam can leave a sidecar with only the start of a packet."""
    return _BLANK.fullmatch(data) is not None


def parse(data: bytes) -> Packet:
    """Parse a packet without resolving entities. Raise MediaError if it is malformed or over a limit."""
    check_metadata_size(len(data))
    if data.count(b"<") - data.count(b"</") + data.count(b"=") > MAX_XMP_NODES:
        raise MediaError(f"The XMP has more than {MAX_XMP_NODES:,} elements and attributes.")
    if data.count(b"=") > MAX_XMP_ATTRIBUTES and _CROWDED_TAG.search(data.replace(b"\0", b"")):
        raise MediaError(_CROWDED)
    if b"\0" not in data[:4]:  # in UTF-16 the zeros are part of the text
        data = data.strip(b"\0 \t\r\n")
    # A parser for each call, since threads cannot share one. huge_tree allows the long text of a depth map.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, strip_cdata=False)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise MediaError(_NESTED) from None
        raise MediaError(f"The XMP is not well-formed: {' '.join(error.msg.split())[:200]}.") from None
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise MediaError("The XMP has a document type declaration, which XMP does not allow.")
    if root.xpath(_TOO_DEEP):
        raise MediaError(_NESTED)
    rdf = next(root.iter(RDF + "RDF"), None)
    if rdf is None and name_of(root.tag) in ("x:xmpmeta", "x:xapmeta") and not len(root):
        rdf = etree.SubElement(root, RDF + "RDF", nsmap={"rdf": NAMESPACES["rdf"]})
    if rdf is None:
        raise MediaError("This is XML, but not XMP.")
    for another in list(rdf.itersiblings(RDF + "RDF")):
        rdf.extend(another)
        another.getparent().remove(another)  # type: ignore[union-attr]
    if sum(len(description.attrib) for description in rdf) > MAX_XMP_ATTRIBUTES:
        raise MediaError(_CROWDED)
    return Packet(root, rdf)
