"""Changes some properties of an XMP packet, and leaves the rest of it as it is."""

from collections.abc import Iterator, Mapping
from typing import Any

from lxml import etree

from tagbrowser.media.metadata import xmp
from tagbrowser.media.metadata.xmp import RDF, Element, Packet, Value

_EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{xmp.TOOLKIT}">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""
    xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
_AS_ATTRIBUTES = ("xml:lang", "rdf:resource")


def edited(data: bytes, changes: Mapping[str, Value | None], prefixes: Mapping[str, str] | None = None) -> bytes:
    """Return `data`, or a new packet if that is blank, with these properties set. None removes a property.

    `prefixes` are for namespaces that we have no prefix of our own for.
    """
    packet = xmp.parse(_EMPTY if xmp.is_blank(data) else data)
    known = {**(prefixes or {}), **{namespace: prefix for prefix, namespace in xmp.NAMESPACES.items()}}
    present = packet.properties()
    for name, value in changes.items():
        if [packet.value(each) for each in present.get(name, ())] != ([] if value is None else [value]):
            _set(packet, name, value, known)
    return _serialise(packet.root, declared=data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<?xml"))


def prefixes_in(properties: xmp.Properties) -> dict[str, str]:
    """Map each namespace that the packets declare to its prefix."""
    elements = (element for packet in properties.packets for element in packet.root.iter("*"))
    return {namespace: prefix for element in elements for prefix, namespace in element.nsmap.items() if prefix}


def _set(packet: Packet, name: str, value: Value | None, prefixes: Mapping[str, str]) -> None:
    """Write a property as one element, and drop any repeats and attribute forms of it."""
    tag = xmp.tag_of(name)
    descriptions = packet.descriptions() or [etree.SubElement(packet.rdf, RDF + "Description", {RDF + "about": ""})]
    old = [element for description in descriptions for element in description.iterchildren(tag)]
    for description in descriptions:
        description.attrib.pop(tag, "")
    if value is not None:
        namespace = etree.QName(tag).namespace
        parent = next((each for each in descriptions if namespace in each.nsmap.values()), descriptions[0])
        element = _append_property(old[0].getparent() if old else parent, name, value, prefixes)  # type: ignore[arg-type]
        if old:
            old[0].addprevious(element)
            element.tail = old[0].tail
        _fill(element, value)
        etree.indent(element, " ", level=3)
    for element in old:
        element.getparent().remove(element)  # type: ignore[union-attr]


def _append_property(parent: Element, name: str, value: Value, prefixes: Mapping[str, str]) -> Element:
    used = {etree.QName(xmp.tag_of(each)).namespace for each in (name, *_names(value))}
    undeclared = used - {None, xmp.NAMESPACES["xml"], *parent.nsmap.values()}
    declared = {prefixes[each]: each for each in sorted(map(str, undeclared)) if each in prefixes}
    if len(parent):
        parent[-1].tail = "\n   "
    else:
        parent.text = "\n   "
    element = etree.SubElement(parent, xmp.tag_of(name), nsmap=declared)
    element.tail = "\n  "
    return element


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _names(inner)


def _fill(element: Element, value: Value) -> None:
    if isinstance(value, str):
        element.text = value
        return
    for name in value.keys() & _AS_ATTRIBUTES:
        element.set(xmp.tag_of(name), value[name])
    rest = {name: inner for name, inner in value.items() if name not in _AS_ATTRIBUTES}
    if kind := next((kind for kind in xmp.ARRAYS if kind in rest), None):
        array = etree.SubElement(element, xmp.tag_of(kind))
        for member in rest[kind]:
            _fill(etree.SubElement(array, RDF + "li"), member)
    elif rest.keys() == {"rdf:value"}:
        _fill(element, rest["rdf:value"])
    elif rest or not value:
        element.set(RDF + "parseType", "Resource")
        for name, inner in rest.items():
            _fill(etree.SubElement(element, xmp.tag_of(name)), inner)


def _serialise(root: Element, declared: bool) -> bytes:
    """Encode the root with the processing instructions and comments around it, each on its own line."""
    nodes: list[Any] = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
    lines = ['<?xml version="1.0" encoding="UTF-8"?>'] if declared else []
    return "\n".join(lines + [etree.tostring(node, encoding="unicode", with_tail=False) for node in nodes]).encode()
