"""The three formats in which files list regions: the Metadata Working Group's (MWG), Windows' and ACDSee's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tagbrowser.core import fields
from tagbrowser.core.fields import Values
from tagbrowser.core.regions import Box

Entry = dict[str, Any]  # one region, as its file has it
Size = tuple[float, float]

_EXTENSIONS, _OURS, _FORMER_AREA = "mwg-rs:Extensions", "tagbrowser:Confirmed", "tagbrowser:FormerArea"
_ASSIGNED = "acdsee-rs:NameAssignType"
# Other properties that identify the person, and so are removed with the name.
_IDENTITY = ("MPReg:PersonEmailDigest", "MPReg:PersonLiveIdCID", "MPReg:PersonSourceID", _ASSIGNED)


@dataclass(frozen=True)
class Form:
    """One format's field and XMP property names. Windows' has no type or dimensions, and its area is one text."""

    field: str
    members: str
    name: str
    area: str
    type: str = ""
    dimensions: str = ""
    in_area: str = ""  # the prefix of x, y, w and h
    in_dimensions: str = ""


MWG = Form(
    "regions",
    members="mwg-rs:RegionList",
    name="mwg-rs:Name",
    area="mwg-rs:Area",
    type="mwg-rs:Type",
    dimensions="mwg-rs:AppliedToDimensions",
    in_area="stArea:",
    in_dimensions="stDim:",
)
WINDOWS = Form("windows_regions", "MPRI:Regions", "MPReg:PersonDisplayName", "MPReg:Rectangle")
ACDSEE = Form(
    "acdsee_regions",
    members="acdsee-rs:RegionList",
    name="acdsee-rs:Name",
    area="acdsee-rs:DLYArea",
    type="acdsee-rs:Type",
    dimensions="acdsee-rs:AppliedToDimensions",
    in_area="{http://ns.acdsee.com/sType/Area#}",
    in_dimensions="{http://ns.acdsee.com/sType/Dimensions#}",
)
FORMS = (WINDOWS, MWG, ACDSEE)  # where they disagree, digiKam goes by the first


def _structure(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _numbers(*texts: Any) -> list[float]:
    """Parse numbers, or return none if any is invalid. Some programs write a decimal comma."""
    numbers = [fields.number(text.replace(",", ".")) if isinstance(text, str) else None for text in texts]
    return [number for number in numbers if number is not None] if None not in numbers else []


def _parts(value: Any) -> dict[str, Any]:
    """Return the members of a structure by their names without the namespace."""
    return {key.rpartition(":")[2].rpartition("}")[2]: part for key, part in _structure(value).items()}


class RegionList:
    """A photo's regions in one format. The methods return new entries, and change nothing."""

    def __init__(self, form: Form, values: Values) -> None:
        self.form, self._text = form, values.get(form.field, "")
        self._whole = _structure(json.loads(self._text)) if self._text else {}
        arrays = _structure(self._whole.get(form.members)).items()
        self._kind, members = next(((kind, each) for kind, each in arrays if isinstance(each, list)), ("rdf:Bag", []))
        self.entries: list[Entry] = [member for member in members if isinstance(member, dict)]
        size = _numbers(*map(_parts(self._whole.get(form.dimensions)).get, "wh"))
        self.size: Size | None = (size[0], size[1]) if size and min(size) > 0 else None

    def name(self, entry: Entry) -> str:
        name = entry.get(self.form.name)
        name = name.get("rdf:value") if isinstance(name, dict) else name
        return fields.plain(name) if isinstance(name, str) else ""

    def is_face(self, entry: Entry) -> bool:
        """Tell a face from a pet, a barcode or a focus point."""
        return entry.get(self.form.type, "Face") == "Face"

    def box(self, entry: Entry) -> Box | None:
        """Return an entry's area in the list's own frame, or None if it has no readable area."""
        area = entry.get(self.form.area)
        numbers = _numbers(*(str(area).split(",") if self.form is WINDOWS else map(_parts(area).get, "xywh")))
        if len(numbers) != 4:
            return None
        if self.form is not WINDOWS and max(numbers) > 2:  # in pixels
            if not self.size:
                return None
            numbers = [number / side for number, side in zip(numbers, self.size * 2, strict=True)]
        x, y, width, height = numbers
        left, top = (x, y) if self.form is WINDOWS else (x - width / 2, y - height / 2)
        box = Box.between(left, top, left + width, top + height)
        return box if box.area else None

    def new(self, name: str) -> Entry:
        """Make an entry for a face that has no area yet."""
        entry: Entry = {self.form.type: "Face"} if self.form.type else {}
        return self.named(entry | ({_EXTENSIONS: {_OURS: "True"}} if self.form is MWG else {}), name)

    def named(self, entry: Entry, name: str) -> Entry:
        """Return the entry with this name, marked as given by the owner."""
        own = entry if self.name(entry) == name else _without(entry, *_IDENTITY)
        return own | {self.form.name: name} | ({_ASSIGNED: "manual"} if self.form is ACDSEE else {})

    def unnamed(self, entry: Entry) -> list[Entry]:
        """Return the entry without its name if another program drew its area, and otherwise nothing."""
        is_kept = self.form.area in entry and not is_ours(entry)
        return [_without(entry, self.form.name, *_IDENTITY)] if is_kept else []

    def at(self, entry: Entry, box: Box) -> Entry:
        if self.form is WINDOWS:
            return entry | {self.form.area: ", ".join(f"{number:.5f}" for number in box)}
        numbers = zip("xywh", (*box.centre, box.width, box.height), strict=True)
        area = {f"{self.form.in_area}{key}": f"{number:.5f}" for key, number in numbers}
        return entry | {self.form.area: area | ({"stArea:unit": "normalized"} if self.form is MWG else {})}

    def set_aside(self, entry: Entry) -> Entry:
        """Return the entry with its area moved into a note, which no program reads as a place in the picture."""
        if (area := entry.get(self.form.area)) is None:
            return entry
        parts = ", ".join(f"{key}={n}" for key, n in _parts(area).items())
        note = {_FORMER_AREA: (parts or str(area)) + (" of {:g} by {:g}".format(*self.size) if self.size else "")}
        more = {_EXTENSIONS: _structure(entry.get(_EXTENSIONS)) | note} if self.form is MWG else note
        return _without(entry, self.form.area, "acdsee-rs:ALGArea") | more

    def changed(self, entries: Sequence[Entry], size: Size | None = None) -> dict[str, str]:
        """Return the field's new value for these entries and this picture size, or {} if nothing changes."""
        whole, prefix = self._whole, self.form.in_dimensions
        if size and size != self.size and self.form.dimensions:
            sides = {f"{prefix}{key}": f"{side:.0f}" for key, side in zip("wh", size, strict=True)}
            whole = whole | {self.form.dimensions: sides | {f"{prefix}unit": "pixel"}}
        elif list(entries) == self.entries:
            return {}
        # digiKam stops reading at the first region without a name, and an iPhone writes such ones.
        ordered = sorted(entries, key=lambda entry: (not self.name(entry), self.form.area not in entry))
        whole = whole | {self.form.members: {self._kind: ordered}}
        return {self.form.field: fields.structure(whole) if entries else ""}


def lists(values: Values) -> list[RegionList]:
    """Return the region lists that the photo has."""
    return [RegionList(form, values) for form in FORMS if values.get(form.field)]


def is_ours(entry: Entry) -> bool:
    return _OURS in _structure(entry.get(_EXTENSIONS))


def is_guess(entry: Entry) -> bool:
    """Tell whether ACDSee only suggested the entry's name, or its user denied it."""
    return entry.get(_ASSIGNED, "manual") != "manual"


def _without(entry: Entry, *keys: str) -> Entry:
    return {key: value for key, value in entry.items() if key not in keys}
