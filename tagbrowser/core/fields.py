"""The table of fields. It drives reading, merging, editing, undo, writing and search: a new field is a new row.

A value is always text, in the one spelling that its kind gives it. "" is a field that was emptied.
"""

import dataclasses
import json
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tagbrowser.core import moments, written_dates, written_positions
from tagbrowser.errors import InputError

Values = Mapping[str, str]  # by field name
Kind = Literal[
    "text",
    "prose",  # text that XMP can hold in several languages
    "sequence",  # texts joined by ITEM_SEPARATOR, in order
    "bag",  # the same, in no order
    "integer",
    "moment",  # see `moments`
    "position",  # "latitude,longitude", in degrees
    "structure",  # any XMP value, as JSON
]
ITEM_SEPARATOR = "; "
DONE = "yes"
MAX_LENGTH = 100_000  # characters that the owner may type. IPTC stops at 2,000.

# What cameras put into ImageDescription when nobody has written a caption. Editors copy it to XMP and IPTC.
_STOCK_CAPTION = re.compile(
    r"(?-i:[A-Z ]*DIGITAL CAMERA)|SONY DSC|default|DCIM[\\/].*|<(?:Digimax|KENOX|Samsung|VLUU).*>|Exif_JPEG\w*",
    re.IGNORECASE,
)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMS = {
    "integer": "Give a whole number from {} to {}.",
    "moment": "Give it as 1987, June 1987, 14 June 1987 12:00, 1987-06-14, 1980s or 1994-1996.",
    "position": "Give a town, or the latitude and the longitude as a map shows them, such as 56.41, -5.47.",
}


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    xmp: tuple[str, ...]  # The first that is present is read. The first is always written, and the others if present.
    iptc: tuple[int, int] | None = None  # the dataset's number in record 2, and its most bytes
    exif: tuple[int, ...] = ()  # tags; those that a file has are kept in step
    search: Literal["caption", "mention"] | None = None  # words find either; the filter caption: only the first
    is_copied: bool = True  # into a sidecar that lacks it
    is_restored: bool = True  # when it vanishes from a photo whose picture is as it was
    is_derived: bool = False  # a save computes it. It is no edit, so the catalogue just follows the files.
    sent: Literal["yes", "located"] | None = None  # goes into delivered copies; "located": only with the position
    bounds: tuple[int, int] = (0, 0)  # of an integer
    # Properties that hold it as a code: for each, what the codes mean. One that a file has is kept in step.
    codes: Mapping[str, Mapping[str, str]] = dataclasses.field(default_factory=dict, hash=False)
    mirrors: tuple[str, ...] = ()  # properties that are not read. One that repeats the field is kept in step.

    @property
    def label(self) -> str:
        return {"taken": "capture time", "done": "done mark"}.get(self.name) or self.name.replace("_", " ")


def _numbered(words: str) -> dict[str, str]:
    return {str(number): word for number, word in enumerate(words.split(","))}


COLOURS = ("Red", "Yellow", "Green", "Blue", "Purple")
# Lightroom and Bridge name a label in their own language.
_TRANSLATED = {
    "Red": "Rot Rouge Rojo Rosso Rood Röd Vermelho Czerwony Красный レッド 赤 红色 紅色 빨강 สีแดง",
    "Yellow": "Gelb Jaune Amarillo Giallo Geel Gul Amarelo Żółty Желтый イエロー 黄 黄色 黃色 노랑 สีเหลือง",
    "Green": "Grün Vert Verde Groen Grön Zielony Зеленый グリーン 緑 绿色 綠色 초록 녹색 สีเขียว",
    "Blue": "Blau Bleu Azul Blu Blauw Blå Niebieski Синий ブルー 青 蓝色 藍色 파랑 สีน้ำเงิน",
    "Purple": "Lila Violett Violet Morado Púrpura Viola Porpora Paars Roxo Fioletowy Лиловый Фиолетовый "
    "パープル 紫 紫色 자주 สีม่วง",
}
_LABEL_NAMES = {name.casefold(): colour for colour in COLOURS for name in (colour, *_TRANSLATED[colour].split())}
_NO_LABEL = ("nocolor", "no color", "none")
_LABELS = {
    "darktable:colorlabels": _numbered("Red,Yellow,Green,Blue,Purple"),
    "digiKam:ColorLabel": _numbered(",Red,Orange,Yellow,Green,Blue,Purple,Gray,Black,White"),
    "photoshop:LabelColor": {colour.lower(): colour for colour in COLOURS},
}
_FLAGS = {
    "xmpDM:pick": {"0": "", "1": "pick", "-1": "reject"},
    "xmpDM:good": {"True": "pick", "False": "reject"},
    "digiKam:PickLabel": {"0": "", "1": "reject", "3": "pick"},
}
_ROWS = (
    Field("title", "prose", ("dc:title",), (5, 64), (0x9C9B,),
          search="caption", sent="yes", mirrors=("acdsee:caption",)),
    Field("caption", "prose", ("dc:description", "tiff:ImageDescription"), (120, 2000), (0x10E,),
          search="caption", sent="yes", mirrors=("acdsee:notes",)),
    Field("headline", "text", ("photoshop:Headline",), (105, 256), search="caption", sent="yes"),
    Field("creator", "sequence", ("dc:creator",), (80, 32), (0x13B, 0x9C9D),
          sent="yes", mirrors=("tiff:Artist", "acdsee:author")),
    Field("copyright", "prose", ("dc:rights", "tiff:Copyright"), (116, 128), (0x8298,), sent="yes"),
    Field("rating", "integer", ("xmp:Rating",), exif=(0x4746,), bounds=(-1, 5)),
    Field("stars_before", "integer", ("tagbrowser:StarsBefore",), bounds=(1, 5)),  # while the rating says rejected
    Field("label", "text", ("xmp:Label",), codes=_LABELS),
    Field("flag", "text", ("xmpDM:pick",), codes=_FLAGS),
    Field("done", "text", ("tagbrowser:Done",), codes={"tagbrowser:Done": {"True": DONE}}),  # its keywords are finished
    Field("pinned_keywords", "text", ("tagbrowser:PinnedKeywords",)),  # see `keyword_order`
    Field("keyword_order", "text", ("tagbrowser:KeywordOrder",), is_copied=False, is_derived=True),
    Field("taken", "moment", ("photoshop:DateCreated", "exif:DateTimeOriginal"), (55, 8), (0x9003,), sent="yes"),
    # Where `taken` is only the start of a range, for which XMP has no form: see `precedence.capture_period`.
    Field("period", "text", ("tagbrowser:Period",), sent="yes"),
    Field("digitised", "moment", ("xmp:CreateDate", "exif:DateTimeDigitized"), (62, 8), (0x9004,)),
    # People strip a position on purpose, and putting it back would give it away.
    Field("position", "position", ("exif:GPSLatitude", "exif:GPSLongitude"), is_restored=False, sent="located"),
    # A copy would go on turning the picture after another program has turned the photo itself.
    Field("orientation", "integer", ("tiff:Orientation",), is_copied=False, bounds=(1, 8)),
    Field("sublocation", "text", ("Iptc4xmpCore:Location",), (92, 32), search="mention", sent="located"),
    Field("city", "text", ("photoshop:City",), (90, 32), search="mention", sent="yes"),
    Field("state", "text", ("photoshop:State",), (95, 32), search="mention", sent="yes"),
    Field("country", "text", ("photoshop:Country",), (101, 64), search="mention", sent="yes"),
    Field("country_code", "text", ("Iptc4xmpCore:CountryCode",), (100, 3), sent="yes"),
    Field("locations_shown", "structure", ("Iptc4xmpExt:LocationShown",), search="mention"),
    Field("location_created", "structure", ("Iptc4xmpExt:LocationCreated",), search="mention"),
    Field("event", "prose", ("Iptc4xmpExt:Event",), search="mention", sent="yes"),
    Field("people", "bag", ("Iptc4xmpExt:PersonInImage",), search="mention"),
    Field("regions", "structure", ("mwg-rs:Regions",), search="mention"),
    Field("windows_regions", "structure", ("MP:RegionInfo",), search="mention"),
    Field("acdsee_regions", "structure", ("acdsee-rs:Regions",), search="mention"),
    Field("comment", "prose", ("exif:UserComment",), exif=(0x9286, 0x9C9C)),
    Field("alt_text", "prose", ("Iptc4xmpCore:AltTextAccessibility",), search="mention", sent="yes"),
    Field("creator_title", "text", ("photoshop:AuthorsPosition",), (85, 32), sent="yes"),
    Field("contact", "structure", ("Iptc4xmpCore:CreatorContactInfo",), sent="yes"),
    Field("usage_terms", "prose", ("xmpRights:UsageTerms",), sent="yes"),
    Field("rights_page", "text", ("xmpRights:WebStatement",), sent="yes"),
    Field("credit", "text", ("photoshop:Credit",), (110, 32), sent="yes"),
    Field("source", "text", ("photoshop:Source",), (115, 32), sent="yes"),
    Field("caption_writer", "text", ("photoshop:CaptionWriter",), (122, 32)),
    Field("instructions", "text", ("photoshop:Instructions",), (40, 256)),
    Field("job", "text", ("photoshop:TransmissionReference",), (103, 32)),
    Field("urgency", "text", ("photoshop:Urgency",), (10, 1)),
    Field("category", "text", ("photoshop:Category",), (15, 3)),
    Field("other_categories", "bag", ("photoshop:SupplementalCategories",), (20, 32)),
    Field("genre", "text", ("Iptc4xmpCore:IntellectualGenre",), (4, 68), sent="yes"),
    Field("subject_codes", "bag", ("Iptc4xmpCore:SubjectCode",), (12, 236), sent="yes"),
)  # fmt: skip
FIELDS = {row.name: row for row in _ROWS}


def items(field: Field, value: str) -> list[str]:
    """Split a value into its texts. Only a sequence or a bag has more than one."""
    parts = value.split(ITEM_SEPARATOR) if field.kind in ("sequence", "bag") else [value]
    return [part for part in parts if part]


def plain(text: str) -> str:
    """Normalise a text's line ends and Unicode, and remove the characters that XML cannot hold."""
    return unicodedata.normalize("NFC", _NOT_IN_XML.sub("", re.sub("\r\n?", "\n", text))).strip()


def normalised(field: Field, texts: Sequence[str]) -> str | None:
    """Normalise the texts read for a field, from any format, into its value. Return None if they are invalid."""
    texts = [text for text in map(plain, texts) if text]
    if not texts:
        return ""
    if field.kind in ("sequence", "bag"):
        return ITEM_SEPARATOR.join(texts)
    if field.kind == "moment":
        return moments.parsed(texts[0])
    if field.kind == "integer":
        value = number(texts[0])
        return str(round(value)) if value is not None and field.bounds[0] <= value <= field.bounds[1] else None
    if field.kind == "position":
        return position(*map(number, texts[0].partition(",")[::2]))
    if field.name == "label":
        return None if texts[0].casefold() in _NO_LABEL else _LABEL_NAMES.get(texts[0].casefold(), texts[0])
    return None if field.name == "caption" and _STOCK_CAPTION.fullmatch(texts[0]) else texts[0]


def structure(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False, separators=(",", ":")) if value else ""


def checked(name: str, typed: str) -> str:
    """Turn what the owner typed into a field's value, or raise `InputError`."""
    field = FIELDS.get(name)
    if field is None or field.kind == "structure" or not field.is_copied:
        raise InputError(f"There is no field “{name}” that can be set.")
    if len(typed) > MAX_LENGTH:
        raise InputError(f"The {field.label} is longer than {MAX_LENGTH:,} characters.")
    typed = "" if (name, typed) == ("done", "no") else typed
    if typed and field.xmp[0] in field.codes and typed not in (choices := field.codes[field.xmp[0]].values()):
        raise InputError(f"“{typed}” is no {field.label}. Give {' or '.join(filter(None, choices))}, or nothing.")
    known = (word for codes in field.codes.values() for word in codes.values())
    typed = next((word for word in known if word.lower() == typed.lower()), typed)
    typed = "" if name == "label" and typed.casefold() in _NO_LABEL else typed
    value = normalised(field, typed.split(";") if field.kind in ("sequence", "bag") else [typed])
    if (
        typed.strip()
        and field.kind == "moment"
        and not (value and moments.is_whole(typed) and _is_as_typed(value, typed))
    ):
        value = written_dates.typed(typed)
        value = None if name != "taken" and "/" in (value or "") else value
    elif value is None and field.kind == "position":
        value = position(*written_positions.parsed(typed) or (None, None))
    if value is None:
        form = _FORMS.get(field.kind, "That is what cameras write when there is none.").format(*field.bounds)
        raise InputError(f"“{typed}” is no {field.label}. {form}")
    return value


def _is_as_typed(moment: str, typed: str) -> bool:
    """Tell `1998-00`, which files use for an unknown month, from what a person means by it."""
    return len(moment) > len("1998") or not re.fullmatch(r"\d{4}-00", typed.strip())


def number(text: str | None) -> float | None:
    top, _, bottom = (text or "").partition("/")
    try:
        value = float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return None
    return value if math.isfinite(value) else None


def position(latitude: float | None, longitude: float | None) -> str | None:
    """Format a position, or return None if it is invalid or 0, 0, which cameras without a fix record."""
    if latitude is None or longitude is None or not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return None
    return f"{float(latitude)!r},{float(longitude)!r}" if latitude or longitude else None
