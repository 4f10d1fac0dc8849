"""The table of keyword fields: how each program stores a hierarchy, and how one file's fields are combined."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lxml import etree

from tagbrowser.core import keywords
from tagbrowser.core.keywords import SEPARATOR
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media.limits import MAX_KEYWORDS
from tagbrowser.media.metadata import xmp
from tagbrowser.media.metadata.xmp import Properties, Value

Lists = Mapping[str, tuple[str, ...]]
SUBJECT, HIERARCHY, IPTC, WINDOWS = "subject", "hierarchy", "iptc", "windows"
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_Tree = dict[str, tuple[bool, Any]]  # by level: whether it is assigned, and the tree below it


def _tree(paths: Sequence[str]) -> _Tree:
    root: _Tree = {}
    for path in paths:
        branch, (*parents, last) = root, keywords.levels(path)
        for level in parents:
            branch = branch.setdefault(level, (False, {}))[1]
        branch[last] = (True, branch.get(last, (True, {}))[1])
    return root


def _slashed(path: str) -> str:
    """Spell a path as digiKam does, with slashes between levels and a backslash for a slash in a name."""
    return path.replace("/", "\\").replace(SEPARATOR, "/")


def _from_categories(value: Value) -> Iterator[str]:
    """Read ACDSee's tree, which is XML inside the text of a property. digiKam writes it too, without escaping &."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    for text in filter(str.strip, xmp.texts(value)):
        try:
            root = etree.fromstring(_BARE_AMPERSAND.sub("&amp;", text).encode(), parser)
        except etree.XMLSyntaxError:
            yield "" if text.lstrip().startswith("<") else text
            continue
        for node in root.iter("Category"):
            if node.get("Assigned") == "1" or not len(node):
                lineage = [*reversed(list(node.iterancestors("Category"))), node]
                yield SEPARATOR.join(each.text or "" for each in lineage)


def _to_categories(paths: Sequence[str]) -> Value:
    def add_children(parent: xmp.Element, tree: _Tree) -> xmp.Element:
        for level, (is_assigned, below) in tree.items():
            add_children(etree.SubElement(parent, "Category", Assigned=str(int(is_assigned))), below).text = level
        return parent

    return etree.tostring(add_children(etree.Element("Categories"), _tree(paths)), encoding="unicode")


def _from_mwg(value: Value, above: str = "") -> Iterator[str]:
    """Read the assigned paths from the Metadata Working Group's nested structures."""
    below = value.get("mwg-kw:Children" if above else "mwg-kw:Hierarchy") if isinstance(value, dict) else None
    for node in (node for node in xmp.members(below) if isinstance(node, dict)):
        path = above + "".join(xmp.texts(node.get("mwg-kw:Keyword")))
        children = list(_from_mwg(node, path + SEPARATOR))
        applied = "".join(xmp.texts(node.get("mwg-kw:Applied"))).strip().lower()
        yield from [path] * (applied == "true" or (not applied and not children)) + children


def _to_mwg(paths: Sequence[str]) -> Value:
    def nodes(tree: _Tree) -> Value:
        return {"rdf:Bag": [node(level, *held) for level, held in tree.items()]}

    def node(level: str, is_assigned: bool, below: _Tree) -> Value:
        children = {"mwg-kw:Applied": str(is_assigned), "mwg-kw:Children": nodes(below)} if below else {}
        return {"mwg-kw:Keyword": level, **children}

    return {"mwg-kw:Hierarchy": nodes(_tree(paths))}


def _bag(texts: Sequence[str]) -> Value:
    return {"rdf:Bag": list(texts)}


@dataclass(frozen=True)
class KeywordField:
    name: str
    xmp_name: str
    read: Callable[[Value], Iterable[str]] = xmp.texts
    write: Callable[[Sequence[str]], Value] = _bag
    is_flat: bool = False  # it holds single levels, not paths, and other programs put it into exported pictures
    is_slashed: bool = False
    is_hierarchy: bool = False  # a word that it lists on its own is a keyword of its own


def _slashed_field(name: str, property_name: str, kind: str = "rdf:Bag", is_hierarchy: bool = False) -> KeywordField:
    def write(paths: Sequence[str]) -> Value:
        return {kind: [_slashed(path) for path in paths]}

    return KeywordField(name, property_name, write=write, is_slashed=True, is_hierarchy=is_hierarchy)


_ROWS = (
    KeywordField(HIERARCHY, "lr:hierarchicalSubject", is_hierarchy=True),
    KeywordField("mwg", "mwg-kw:Keywords", _from_mwg, _to_mwg, is_hierarchy=True),
    KeywordField("acdsee", "acdsee:categories", _from_categories, _to_categories),
    KeywordField("acdsee keywords", "acdsee:keywords"),
    KeywordField("media pro", "mediapro:CatalogSets"),
    KeywordField("expression media", "expressionmedia:CatalogSets"),
    KeywordField(SUBJECT, "dc:subject", is_flat=True),
    # These come last, since the others tell whether a slash is part of a name.
    _slashed_field("digikam", "digiKam:TagsList", "rdf:Seq", is_hierarchy=True),
    _slashed_field("windows xmp", "MicrosoftPhoto:LastKeywordXMP"),
    _slashed_field("windows iptc", "MicrosoftPhoto:LastKeywordIPTC"),
    _slashed_field("old windows xmp", "MicrosoftPhoto_1_:LastKeywordXMP"),
    _slashed_field("old windows iptc", "MicrosoftPhoto_1_:LastKeywordIPTC"),
)
KEYWORD_FIELDS = {field.name: field for field in _ROWS}
NAMES = frozenset(field.xmp_name for field in _ROWS)
# Properties that only repeat the flat keywords, each with whether it is a list, and not one text.
REPEATS = {"lr:weightedFlatSubject": True, "{http://ns.adobe.com/pdf/1.3/}Keywords": False, "xmp:Keywords": False}


def cleaned(texts: Iterable[str]) -> tuple[str, ...]:
    """Normalise keywords and drop blanks and repeats. Raise MediaError if there are too many or one is invalid."""
    texts = list(texts)
    if len(texts) > MAX_KEYWORDS:
        raise MediaError(f"There are more than {MAX_KEYWORDS:,} keywords.")
    try:
        # Cut first, so that a megabyte of text is refused without working through it.
        starts = (text.strip()[: 8 * keywords.MAX_LENGTH] for text in texts)
        return tuple(dict.fromkeys(keywords.checked(text) for text in starts if keywords.clean(text)))
    except InputError as error:
        raise MediaError(str(error)) from None


def from_xmp(properties: Properties) -> dict[str, tuple[str, ...]]:
    """Read each keyword field that is present, including other programs' housekeeping tags."""
    lists: dict[str, tuple[str, ...]] = {}
    for field in (field for field in _ROWS if field.xmp_name in properties.names):
        found = cleaned(text for value in properties.values(field.xmp_name) for text in field.read(value))
        lists[field.name] = _unslashed(found, lists) if field.is_slashed else found
    return lists


def _unslashed(texts: Sequence[str], others: Lists) -> tuple[str, ...]:
    """Convert slashed paths to ours. The other fields tell which slashes are part of a name."""
    known = [path for paths in reversed(list(others.values())) for path in paths]
    spellings = {text: path for path in known for text in (path.replace(SEPARATOR, "/"), _slashed(path))}
    levels = {_slashed(level): level for level in keywords.all_levels(known)}

    def path_of(text: str) -> str:
        return SEPARATOR.join(levels.get(level, level.replace("\\", "/")) for level in text.split("/"))

    return cleaned(spellings.get(text) or path_of(text) for text in texts)


def housekeeping(lists: Lists) -> list[str]:
    return list(dict.fromkeys(path for paths in lists.values() for path in paths if keywords.is_housekeeping(path)))


def without_housekeeping(lists: Lists, is_emptied: bool) -> dict[str, tuple[str, ...]]:
    """Remove housekeeping tags. If nothing else is left, the fields count as absent, unless we emptied them."""
    tags = housekeeping(lists)
    # The single levels of darktable's tags go too, but "exported" listed as a path of its own is the owner's word.
    own = keywords.all_levels(path for path in lists.get(HIERARCHY, ()) if path not in tags)
    noise = {*tags, *keywords.all_levels(tags)} - set(own)
    shown = {name: tuple(word for word in words if word not in noise) for name, words in lists.items()}
    return {} if tags and not is_emptied and not any(shown.values()) else shown


def joined(lists: Lists) -> tuple[tuple[str, ...] | None, frozenset[str]]:
    """Return the keywords of all these fields together, and those that a hierarchy lists on their own."""
    listed = frozenset(path for field in _ROWS if field.is_hierarchy for path in lists.get(field.name, ()))
    return (keywords.collapse((path for paths in lists.values() for path in paths), listed) if lists else None), listed
