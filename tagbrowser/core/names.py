"""People's names in a photo's fields other than keywords: three forms of regions, and the list of people shown.

Names are compared without regard to case. An edit returns only the fields that it changes, with their new values.
"""

from collections.abc import Iterable, Mapping

from tagbrowser.core import fields, keywords, region_forms
from tagbrowser.core.fields import Values

PEOPLE = "people"
FIELDS = (*(form.field for form in region_forms.FORMS), PEOPLE)


def key(name: str) -> str:
    return keywords.clean(name).casefold()


def _people(values: Values) -> list[str]:
    return fields.items(fields.FIELDS[PEOPLE], values.get(PEOPLE, ""))


def listed(values: Values) -> list[str]:
    """Every name that these values give out."""
    in_regions = (each.name(entry) for each in region_forms.lists(values) for entry in each.entries)
    return list(dict.fromkeys(filter(None, (*in_regions, *_people(values)))))


def renamed(values: Values, new_names: Mapping[str, str]) -> dict[str, str]:
    """Where the new name is "", the old one is taken out; another program's area stays, unnamed."""
    by_key, changes = {key(old): new for old, new in new_names.items()}, dict[str, str]()
    for regions in region_forms.lists(values):
        entries = list[region_forms.Entry]()
        for entry in regions.entries:
            new = by_key.get(key(regions.name(entry)))
            entries += [entry] if new is None else [entry | {regions.form.name: new}] if new else regions.unnamed(entry)
        changes |= regions.changed(entries)
    people = [by_key.get(key(name), name) for name in _people(values)]
    if people != _people(values):
        changes[PEOPLE] = fields.ITEM_SEPARATOR.join(dict.fromkeys(filter(None, people)))
    return changes


def without(values: Values, names: Iterable[str]) -> dict[str, str]:
    return renamed(values, dict.fromkeys(names, ""))


def with_person(values: Values, name: str) -> dict[str, str]:
    """A list of the people shown gains this one. A photo that has no such list gets none."""
    people = _people(values)
    is_lacking = people and key(name) not in map(key, people)
    return {PEOPLE: fields.ITEM_SEPARATOR.join([*people, name])} if is_lacking else {}
