"""Edits to the fields of chosen photos, other than their keywords."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from tagbrowser.catalog import collections, field_values, journal, marks
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import State, held
from tagbrowser.core import culling, fields, moments, precedence
from tagbrowser.core.actions import on_keywords
from tagbrowser.core.fields import Values
from tagbrowser.editing import changes, order
from tagbrowser.editing.regions import Rows
from tagbrowser.errors import InputError
from tagbrowser.records import Action, ActionKind, Step

YEAR = "{year}"  # in a copyright, each photo's own
_GATHERED = ("title", "caption", "creator", "copyright", "label", "position", "sublocation", "city", "state", "country")
_IN_A_LOCATION = {
    "sublocation": "Iptc4xmpExt:Sublocation",
    "city": "Iptc4xmpExt:City",
    "state": "Iptc4xmpExt:ProvinceState",
    "country": "Iptc4xmpExt:CountryName",
}


def _without(value: Any, replaced: Mapping[str, str], coordinates: bool) -> Any:
    """Return a location's structure without the `replaced` members, and with `coordinates` without those too."""
    if isinstance(value, dict):
        gone = {name for name in value if replaced.get(name) == value[name] or (coordinates and "exif:GPS" in name)}
        return {name: _without(value[name], replaced, coordinates) for name in value if name not in gone}
    return [_without(each, replaced, coordinates) for each in value] if isinstance(value, list) else value


def _with_repeats(old: Values, new: Values) -> Values:
    """Extend an edit to the other fields that only repeat a value that it replaces."""
    replaced, repeats = {name: old[name] for name in new.keys() & old.keys() if new[name] != old[name]}, {}
    if "caption" in replaced and old.get("comment") == old["caption"]:
        repeats["comment"] = new["caption"]  # digiKam keeps a caption there too, and falls back on it
    if "taken" in new and "period" not in new:
        first, _, last = new["taken"].partition("/")
        new = {**new, "taken": first, **({"period": last and new["taken"]} if last or "period" in old else {})}
    if new.get("taken") == "" and "digitised" in old:
        repeats["digitised"] = ""  # which would show as the capture time
    members = {member: replaced[name] for name, member in _IN_A_LOCATION.items() if name in replaced}
    for name in old.keys() & ("location_created", "locations_shown"):
        # A new position outdates the camera's location. A cleared one must also leave no trace in those shown.
        drops_gps = "position" in replaced and (name == "location_created" or not new["position"])
        repeats[name] = fields.structure(_without(json.loads(old[name]), members, drops_gps))
    return {**repeats, **new}


def completed(old: Values, new: Values) -> dict[str, str]:
    """Extend an edit of one photo to all the fields that have to change with it."""
    implied = _with_repeats(old, culling.completed(old, new))
    return {name: value for name, value in implied.items() if (name, value) != ("rating", "0") or old.get(name)}


def _rows(connection: Connection, ids: Iterable[int], change: Callable[[int, Values], Values]) -> Rows:
    """Return the `values` for `journal.apply`. `change` gives a photo's new values from its id and its old ones."""
    return [
        (photo, name, old.get(name, ""), value)
        for photo, old in field_values.of_photos(connection, ids).items()
        for name, value in completed(old, change(photo, old)).items()
    ]


def accept_estimates(connection: Connection, names: Iterable[str], estimates: Mapping[int, Values]) -> Step | None:
    """Store each photo's estimated values of the named fields as facts."""
    rows = _rows(connection, estimates, lambda photo, old: estimates[photo])
    return journal.apply(connection, Action("accept_estimates", fields=tuple(names)), values=rows)


def accept_drafts(connection: Connection, names: Iterable[str], drafts: Mapping[int, Values]) -> Step | None:
    """Store each photo's drafted texts in the fields that are empty."""

    def change(photo: int, old: Values) -> Values:
        return {name: fields.checked(name, text) for name, text in drafts[photo].items() if name not in old}

    return journal.apply(
        connection, Action("accept_drafts", fields=tuple(names)), values=_rows(connection, drafts, change)
    )


def setting(connection: Connection, ids: Collection[int], new: Values, shift: timedelta | None = None) -> Rows:
    """Return the `values` for `journal.apply` that give photos these values, which have been checked."""

    def change(photo: int, old: Values) -> Values:
        own, moment = dict(new), precedence.capture_time({**old, **new}) or ""
        if shift and moments.has_clock(moment):
            own["taken"] = moments.shifted(moment, shift)
        if YEAR in own.get("copyright", ""):
            year = own.get("taken", moment)[:4]
            own["copyright"] = own["copyright"].replace(YEAR if year else f"{YEAR} ", year).replace(YEAR, "").strip()
        return own

    return _rows(connection, ids, change)


def set_fields(
    connection: Connection,
    ids: Collection[int],
    typed: Values,
    shift: timedelta | None = None,
    first: Sequence[str] = (),
) -> Step | None:
    """Set fields of photos. An empty text clears one.

    `shift` moves each capture time that is known to the second, and `first` are keywords to pin.
    """
    new = {name: fields.checked(name, text) for name, text in typed.items()}
    if shift and "taken" in new:
        raise InputError("Either set the capture time or shift it.")
    names = (*new, "taken") if shift else tuple(new)
    kind: ActionKind = "set_fields" if any(new.values()) else "shift_time" if shift else "clear_fields"
    if names == ("done",):
        kind = "mark_done" if new["done"] else "reopen"
    value = new[names[0]] if names in (("rating",), ("label",), ("flag",)) else ""  # History shows these
    rows = setting(connection, ids, new, shift) + (order.pinning(connection, ids, first) if first else [])
    action = Action(kind, fields=names, value=value) if names else on_keywords("pin", first)
    return journal.apply(connection, action, values=rows)


def _gathered(own: Values, others: Sequence[Values]) -> Values:
    """Return what a photo takes from its copies: the fields that it lacks, and the highest rating."""
    lacking = (name for name in _GATHERED if name not in own)
    found = {name: value for name in lacking if (value := next((each[name] for each in others if name in each), ""))}
    most = max(map(culling.stars, others), default=0)
    return found | ({"rating": str(most)} if most > culling.stars(own) else {})


def gather(connection: Connection, groups: Sequence[Sequence[int]]) -> Step | None:
    """Give the first of each group the others' keywords and collections, the most stars, and the fields it lacks."""
    everyone = {photo for group in groups for photo in group}
    before, values = marks.of_photos(connection, everyone), field_values.of_photos(connection, everyone)
    collected, after, new, members = collections.of_photos(connection, everyone), {}, {}, []
    for best, *others in (group for group in groups if group[0] in before):
        after[best], others = dict(before[best]), [other for other in others if other in before]
        for keyword in (word for other in others for word in held(before[other])):
            if after[best].get(keyword) != State.REJECTED:
                changes.add(after[best], keyword, State.TYPED)
        cleared = field_values.edited(connection, best) - values[best].keys()
        new[best] = _gathered(dict.fromkeys(cleared, "") | values[best], [values[other] for other in others])
        joining = {each for other in others for each in collected[other]} - collected[best].keys()
        members += [(best, each, False, True) for each in sorted(joining)]
    rows = _rows(connection, new, lambda photo, old: new[photo])
    return journal.apply(connection, Action("gather"), before, after, values=rows, members=members)


def retime(connection: Connection, ids: Collection[int], by: timedelta, zone: str) -> Step | None:
    """Shift capture times. Those that have a zone get this one instead, unless it is empty."""

    def change(photo: int, old: Values) -> Values:
        if not moments.has_clock(moment := precedence.capture_time(old) or ""):
            return {}
        new = moments.shifted(moment, by)
        return {"taken": moments.clock(new) + zone if zone and moments.zone(new) else new}

    return journal.apply(connection, Action("shift_time", fields=("taken",)), values=_rows(connection, ids, change))
