"""Translates digiKam's saved searches, which are XML, into our query language."""

from collections.abc import Mapping
from datetime import timedelta

from lxml import etree

from tagbrowser.core import moments
from tagbrowser.importing.sources.common import Inexpressible, all_of, any_of, with_keywords
from tagbrowser.searching.query import quote_filter, quoted

_COMPARISONS = {"equal": "", "lessthan": "<", "lessthanequal": "<=", "greaterthan": ">", "greaterthanequal": ">="}
_MEASURES = {"rating": "rating", "sensitivity": "iso", "focallength": "focal", "aperture": "aperture"}
_PARTS_OF = {"filename": "name", "albumname": "folder"}


class Translator:
    def __init__(self, paths: Mapping[int, str], labels: Mapping[int, str]) -> None:
        """`paths` has the keyword of each tag, and `labels` the term of each tag that is a label or a flag."""
        self._paths, self._labels = paths, labels

    def query(self, xml: str) -> str:
        try:
            root = etree.fromstring(xml.encode(), etree.XMLParser(resolve_entities=False, no_network=True))
        except etree.XMLSyntaxError:
            raise Inexpressible from None
        return self._group(root, "or")

    def _group(self, group: etree._Element, usual: str) -> str:
        """Join the parts as SQL does, where `and` binds more closely than `or`."""
        alternatives: list[list[str]] = []
        for part in group.iterchildren("group", "field"):
            operator = part.get("operator") or usual
            term = self._group(part, part.get("fieldoperator") or "and") if part.tag == "group" else self._field(part)
            if operator.startswith("or") or not alternatives:
                alternatives.append([])
            alternatives[-1].append(f"-({term})" if operator.endswith("not") else term)
        return any_of(map(all_of, alternatives))

    def _field(self, field: etree._Element) -> str:
        name, relation = field.get("name") or "", field.get("relation") or "equal"
        given = [each.text or "" for each in field] or [field.text or ""]
        if name == "creationdate":
            return _period(relation, given)
        if name in _MEASURES:
            given = [str(max(int(each), 0)) for each in given] if name == "rating" else given  # -1 is no rating
            if relation in ("interval", "oneof"):
                values = ["..".join(given)] if relation == "interval" else given
                return any_of(f"{_MEASURES[name]}:{value}" for value in values)
            return f"{_MEASURES[name]}:{_COMPARISONS[relation]}{given[0]}"
        if name == "labels" and relation in ("equal", "intree"):  # any one of them, colour or flag
            return any_of(self._labels[int(tag)] for tag in given)
        if name == "tagid":
            join = {"equal": any_of, "oneof": any_of, "intree": any_of, "allof": all_of}[relation]
            return join(quote_filter("keyword", self._paths[int(tag)]) for tag in given)
        if name in ("notag", "nottagged"):
            return "-keyword:*"
        if relation != "like":
            raise Inexpressible
        if name == "tagname":
            return with_keywords(self._paths.values(), lambda leaf: given[0].casefold() in leaf)
        return f"({quoted(given[0])})" if name == "keyword" else quote_filter(_PARTS_OF[name], given[0])


def _period(relation: str, given: list[str]) -> str:
    """Translate a range of times whose ends are at midnight, since our search goes by whole days."""
    ends = [moments.start(moments.parsed(each) or "") for each in given]
    if any(end != end.replace(hour=0, minute=0, second=0) for end in ends):
        raise Inexpressible
    if relation in ("interval", "intervalopen"):
        return f"date:{ends[0]:%Y-%m-%d}..{ends[1] - timedelta(days=1):%Y-%m-%d}"
    return f"date:{ {'greaterthan': '>=', 'lessthan': '<'}[relation.removesuffix('equal')] }{ends[0]:%Y-%m-%d}"
