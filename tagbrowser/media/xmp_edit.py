"""Changing the keyword fields of an XMP packet, and nothing else in it."""

from collections.abc import Sequence
from typing import Any

from lxml import etree

from tagbrowser import keywords
from tagbrowser.media import fields, xmp
from tagbrowser.media.xmp import RDF, Element, Packet

_PREFIXES = {xmp.DC: "dc", xmp.LIGHTROOM: "lr", xmp.BASIC: "xmp", xmp.PHOTOSHOP: "photoshop"}
_CATALOG_SETS = tuple(
    f"{{{space}}}CatalogSets"
    for space in ("http://ns.iview-multimedia.com/mediapro/1.0/", "http://ns.microsoft.com/expressionmedia/1.0/")
)
_ACDSEE = "{http://ns.acdsee.com/iptc/1.0/}"
_EMPTY = b"""<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="tagbrowser">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""
    xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def with_keywords(data: bytes, wanted: Sequence[str], seed: dict[str, str] | None = None) -> bytes:
    """`data`, or a new packet if that is blank, holding `wanted` and its own housekeeping tags. `seed` is added."""
    packet = xmp.parse(_EMPTY if xmp.is_blank(data) else data)
    before = fields.from_xmp(xmp.Properties(packet)) or ()
    paths = list(dict.fromkeys([*wanted, *filter(keywords.is_housekeeping, before)]))
    flat, slashed = fields.levels(paths), [fields.slashed(path) for path in paths]
    # Written even when empty: that is what keeps a removed keyword from coming back out of IPTC or the image.
    _set(packet, fields.FLAT, flat)
    _set(packet, fields.PATHS, paths)
    copies: dict[str, Sequence[str]] = {
        **dict.fromkeys(fields.SLASHED, slashed),
        **{space + "LastKeywordIPTC": slashed for space in fields.WINDOWS},
        **dict.fromkeys((*_CATALOG_SETS, _ACDSEE + "keywords"), paths),
        _ACDSEE + "categories": _categories(paths),
    }
    present = packet.properties()
    for name, value in copies.items():
        if name in present:
            _set(packet, name, value)
    for name, text in (seed or {}).items():
        _set(packet, name, text)
    return _serialise(packet.root, declared=data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<?xml"))


def _set(packet: Packet, name: str, value: Sequence[str]) -> None:
    """A string is a simple property, and any other sequence an array."""
    element = _only_element(packet, name)
    if isinstance(value, str):
        element.clear(keep_tail=True)  # type: ignore[call-arg]
        element.text = value
        return
    kind = RDF + ("Seq" if element.find(RDF + "Seq") is not None else "Bag")
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    array = etree.SubElement(element, kind)
    for text in value:
        etree.SubElement(array, RDF + "li").text = text
    etree.indent(element, " ", level=3)


def _only_element(packet: Packet, name: str) -> Element:
    """The property's one element: repeats and the attribute form are dropped, and a missing one is made."""
    descriptions = packet.descriptions() or [etree.SubElement(packet.rdf, RDF + "Description", {RDF + "about": ""})]
    elements = [element for description in descriptions for element in description.iterchildren(name)]
    for description in descriptions:
        description.attrib.pop(name, "")
        for repeat in [element for element in description.iterchildren(name) if element is not elements[0]]:
            description.remove(repeat)
    if elements:
        return elements[0]
    space = name[1 : name.index("}")]
    home = next((description for description in descriptions if space in description.nsmap.values()), descriptions[0])
    declare = {} if space in home.nsmap.values() else {_PREFIXES.get(f"{{{space}}}", "ns"): space}
    if len(home):
        home[-1].tail = "\n   "
    else:
        home.text = "\n   "
    element = etree.SubElement(home, name, nsmap=declare)
    element.tail = "\n  "
    return element


def _categories(paths: Sequence[str]) -> str:
    """ACDSee's tree, which is XML inside the text of a property. digiKam writes it too."""
    root = etree.Element("Categories")
    nodes: dict[str, Element] = {}
    for path in paths:
        parent = root
        for branch in (*keywords.ancestors(path), path):
            if branch not in nodes:
                nodes[branch] = etree.SubElement(parent, "Category", Assigned="0")
                nodes[branch].text = keywords.leaf(branch)
            parent = nodes[branch]
        parent.set("Assigned", "1")
    return etree.tostring(root, encoding="unicode")


def _serialise(root: Element, declared: bool) -> bytes:
    """With the instructions and comments around the root, each on its line."""
    nodes: list[Any] = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
    lines = ['<?xml version="1.0" encoding="UTF-8"?>'] if declared else []
    return "\n".join(lines + [etree.tostring(node, encoding="unicode", with_tail=False) for node in nodes]).encode()
