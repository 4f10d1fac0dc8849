"""People's names in a photo's fields other than keywords: three forms of regions, and the list of people shown.

Names are compared without regard to case. An edit returns only the fields that it changes, with their new values.
"""

from collections.abc import Iterable, Mapping

from tagbrowser.core import fields, keywords, region_forms
from tagbrowser.core.fields import Values
from tagbrowser.core.region_forms import RegionList

PEOPLE = "people"
FIELDS = (*(form.field for form in region_forms.FORMS), PEOPLE)


def key(name: str) -> str:
    return keywords.clean(name).casefold()


def key_of_keyword(keyword: str) -> str:
    return key(keywords.leaf(keyword))


def _people(values: Values) -> list[str]:
    return fields.items(fields.FIELDS[PEOPLE], values.get(PEOPLE, ""))


def listed(values: Values) -> list[str]:
    """Return every name in the regions and in the list of people shown."""
    in_regions = (each.name(entry) for each in region_forms.lists(values) for entry in each.entries)
    return list(dict.fromkeys(filter(None, (*in_regions, *_people(values)))))


def renamed(values: Values, new_names: Mapping[str, str]) -> dict[str, str]:
    """Rename people. A new name of "" removes the old one, though another program's area stays, unnamed."""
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
    """Add a name to the list of people shown. A photo that has no such list gets none."""
    people = _people(values)
    is_lacking = people and key(name) not in map(key, people)
    return {PEOPLE: fields.ITEM_SEPARATOR.join([*people, name])} if is_lacking else {}


def propagated(values: Values, on_disk: Values, news: Values) -> dict[str, str]:
    """Repeat in the other region lists what a program did to one of them: renaming or removing a face.

    `news` has the fields that it changed from `on_disk`. A list that vanished whole says nothing about the others.
    """
    new_names = {}
    for now in region_forms.lists(news):
        was, faces = RegionList(now.form, on_disk), [(now.box(entry), now.name(entry)) for entry in now.entries]
        for entry in was.entries:
            if (old := was.name(entry)) and (box := was.box(entry)):
                there = [name for other, name in faces if other and name and other.is_same_face(box)]
                has_only_moved = not there and any(name == old for _, name in faces)
                if old not in there and not has_only_moved:
                    new_names[old] = next(iter(there), "")
    others = {form.field: values.get(form.field, "") for form in region_forms.FORMS if form.field not in news}
    return renamed(others, new_names) if new_names else {}
