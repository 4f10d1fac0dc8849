"""A file's metadata as a save leaves it. Nothing goes that the owner has not seen and removed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tagbrowser.core import fields, keywords, moments, precedence, privacy
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.errors import MediaError
from tagbrowser.media.formats.container import Blocks, Container
from tagbrowser.media.formats.directories import Exif
from tagbrowser.media.metadata import exif, iptc, keyword_fields, source, xmp, xmp_edit, xmp_fields
from tagbrowser.media.metadata.keyword_fields import HIERARCHY, IPTC, KEYWORD_FIELDS, SUBJECT, WINDOWS, Lists
from tagbrowser.media.metadata.xmp import Properties, Value
from tagbrowser.records import Source, Wanted

Changes = dict[str, Value | None]
# A developer's settings are one whole, and are never mixed with another set.
_SETTINGS = ("crs:", "darktable:")
_MODIFIED = "xmp:ModifyDate"
_WORDED = ("text", "prose", "sequence", "bag")


@dataclass(frozen=True)
class Inside:
    """What an image holds beyond the table of fields."""

    properties: Properties = field(default_factory=Properties)
    texts: Mapping[str, str] = field(default_factory=dict)  # of EXIF, by their names in XMP
    position: str = ""
    camera: Values = field(default_factory=dict)  # what its EXIF says

    @classmethod
    def of(cls, container: Container) -> "Inside":
        blocks, main = source.blocks_of(container), container.exif.main
        # digiKam erases these too from a photo whose sidecar lacks them.
        texts = {
            "tiff:Software": fields.plain(main.text(0x131) or ""),
            _MODIFIED: moments.parsed(main.text(0x132) or ""),
        }
        properties = xmp.properties_of(blocks.xmp, blocks.extended_xmp)
        camera = exif.stated(container.exif)
        position = (camera | xmp_fields.stated(properties)["xmp"]).get("position", "")
        return cls(properties, {name: text for name, text in texts.items() if text}, position, camera)


def flat_words(wanted: Wanted, sources: Sequence[Source], had: Sequence[str]) -> list[str]:
    """The levels for a field that travels with exported pictures, and that `had` these words."""
    return list(dict.fromkeys(map(keywords.leaf, travelling(wanted, [each.lists for each in sources], had))))


def travelling(wanted: Wanted, files: Sequence[Mapping[str, Sequence[str]]], had: Sequence[str] = ()) -> list[str]:
    """The keywords, and their parents, that other people may see."""
    kept_out = {level for lists in files for level in _kept_out(lists)} - {*had, *map(keywords.leaf, wanted.withheld)}
    in_files = {path for lists in files for paths in lists.values() for path in paths}
    return [
        branch
        for branch, keyword in privacy.public_branches(wanted.keywords, wanted.private, wanted.categories)
        if keywords.leaf(branch) not in kept_out or (branch == keyword and keyword not in in_files)
    ]


def _kept_out(lists: Mapping[str, Sequence[str]]) -> set[str]:
    """Programs that keep only their own hierarchy add no leaf to dc:subject, and mean nothing by that."""
    if SUBJECT not in lists:
        return set()
    parents = (parent for paths in lists.values() for path in paths for parent in keywords.ancestors(path))
    return set(keywords.all_levels([*lists.get(HIERARCHY, ()), *parents])) - set(keywords.all_levels(lists[SUBJECT]))


def _staying(old: Iterable[str], overruled: Iterable[str], is_flat: bool) -> list[str]:
    kept = {*overruled, *(keywords.all_levels(overruled) if is_flat else ())}
    return [entry for entry in old if entry in kept]


def _keyword_changes(old: Lists, wanted: Wanted, sources: Sequence[Source], overruled: Iterable[str]) -> Changes:
    """The two main fields are written even when empty: that keeps a removed keyword from coming back."""
    changes: Changes = {}
    left = {*overruled, *keyword_fields.housekeeping(old)}
    for name, kind in KEYWORD_FIELDS.items():
        if name in old or name in (SUBJECT, HIERARCHY):
            had = old.get(name, ())
            new = flat_words(wanted, sources, had) if kind.is_flat else wanted.keywords
            changes[kind.xmp_name] = kind.write(list(dict.fromkeys([*new, *_staying(had, left, kind.is_flat)])))
    return changes


def _repeat_changes(properties: Properties, wanted: Wanted, sources: Sequence[Source]) -> Changes:
    """Some properties only repeat the flat keywords, and are not read. A word that has left those leaves them too."""
    if properties.names.isdisjoint(keyword_fields.REPEATS):
        return {}
    flat = {word for each in sources for name in (SUBJECT, IPTC) for word in each.lists.get(name, ())}
    gone = {word for each in sources for word in source.words_in(each.lists)} - set(
        keywords.all_levels(wanted.keywords)
    )
    gone = (gone | flat) - {*flat_words(wanted, sources, list(flat)), *keywords.all_levels(wanted.overruled)}
    changes: Changes = {}
    for name, is_list in keyword_fields.REPEATS.items():
        had = [
            word.strip()
            for text in properties.items(name) or ()
            for word in ([text] if is_list else re.split("[;,]", text))
        ]
        if (kept := [word for word in had if keywords.clean(word) not in gone]) != had:
            changes[name] = ({"rdf:Bag": kept} if is_list else ", ".join(kept)) if kept else None
    return changes


def _value_changes(properties: Properties, new: Values, wanted: Wanted, camera: Values) -> Changes:
    is_ours = all(packet.toolkit == xmp.TOOLKIT for packet in properties.packets)
    changes: Changes = {xmp.SAVED: "True"} if is_ours else {}
    for name, value in new.items():
        changes |= xmp_fields.changes(properties, FIELDS[name], value, pads=True)
        if name in xmp_fields.TYPED:
            is_plain = moments.has_clock(value) and value in (moments.clock(value), camera.get(name))
            is_exact = value and (name in wanted.changed or not is_plain)
            changes[xmp_fields.TYPED[name]] = value if is_exact else None
    emptied = {name for name in properties.items(xmp.EMPTIED) or () if name != source.KEYWORDS and name not in new}
    emptied |= {name for name, value in new.items() if not value} | (set() if wanted.keywords else {source.KEYWORDS})
    return changes | {xmp.EMPTIED: {"rdf:Bag": sorted(emptied)} if emptied else None}


def sidecar(
    data: bytes, image: Inside, own: Values, wanted: Wanted, sources: Sequence[Source], extra: Changes
) -> bytes:
    """`data`, which is blank for a new sidecar, with `wanted` and with all that it lacks of its image's metadata.

    `own` is what that image and its other sidecars say.
    """
    present, inside = xmp.properties_of(data), image.properties
    before, _ = source.of_sidecar("", data)
    # The other half of a pair may say something else, which a copy must not put in the place of this one's.
    lacking = {
        name: wanted.values.get(name, "") if name not in wanted.values or own.get(name, "0") == "0" else own[name]
        for name in {**own, **wanted.values}
        if FIELDS[name].is_copied and name not in before.values
    }
    copies: Changes = {name: text for name, text in image.texts.items() if name not in present.names}
    copies |= _copies(inside, present, before.is_ours or not present.packets, lacking)
    if "position" in wanted.changed or not precedence.is_equal(
        "position", wanted.values.get("position", ""), image.position
    ):
        copies = {name: value for name, value in copies.items() if not xmp_fields.locates(name)}
    if isinstance(text := copies.get(_MODIFIED), str) and (modified := moments.parsed(text)):
        copies[_MODIFIED] = moments.clock(modified)  # exiv2 would shift this one too
    data = xmp_edit.edited(data, copies | extra, xmp_edit.prefixes_in(inside))

    present, held = xmp.properties_of(data), keyword_fields.from_xmp(present)
    # Immich lays the sidecar over the photo field by field, so each of the photo's keyword fields is needed.
    old = {name: () if held else entries for name, entries in keyword_fields.from_xmp(inside).items()} | held
    new = {name: before.values[name] for name in precedence.shifting(before) if wanted.mends_times} | lacking
    new |= {name: wanted.values.get(name, "") for name in wanted.changed}
    changes = _keyword_changes(old, wanted, sources, ()) | _value_changes(present, new, wanted, image.camera)
    return xmp_edit.edited(data, changes | _repeat_changes(present, wanted, sources)) + b"\n"


def _copies(inside: Properties, present: Properties, is_ours: bool, lacking: Values) -> Changes:
    """Fields of the table are among them for their translations, and so are blank ones."""
    settled = tuple(prefix for prefix in _SETTINGS if not is_ours and any(n.startswith(prefix) for n in present.names))
    there = set(map(xmp.usual_name, present.names))
    worded = {
        name
        for each in FIELDS.values()
        for name in each.xmp
        if each.name in lacking or (is_ours and each.kind in _WORDED and not inside.text(name))
    }
    copies: Changes = {
        name: inside.values(name)[0]
        for name in inside.names
        if xmp.usual_name(name) not in there
        and not name.startswith(settled)
        and (name in worded or name not in source.IN_TABLES)
    }
    # An exported picture has its history applied already. darktable would apply it a second time.
    return copies | ({"darktable:history_end": "0"} if "darktable:history" in copies else {})


def embedded(before: Source, blocks: Blocks, wanted: Wanted, sources: Sequence[Source], tags: Exif) -> Blocks:
    """The blocks to put into an image, whose EXIF is `tags`."""
    properties = xmp.properties_of(blocks.xmp)
    old, new = keyword_fields.from_xmp(properties), {name: wanted.values.get(name, "") for name in wanted.changed}
    changes = _keyword_changes(old, wanted, sources, wanted.overruled)
    changes |= _value_changes(properties, new, wanted, {}) | _repeat_changes(properties, wanted, sources)
    if not changes.keys().isdisjoint(xmp.properties_of(blocks.extended_xmp).names):
        raise MediaError("Its keywords are in extended XMP.")

    def flat(name: str) -> list[str]:
        had = before.lists.get(name, ())
        return list(dict.fromkeys([*flat_words(wanted, sources, had), *_staying(had, wanted.overruled, True)]))

    # The camera's time is what ties the halves of a pair together, unless they record it twice.
    images = [each for each in sources if each.role == "image"]
    is_pair = len(images) > 1 and (bool(new.get("digitised")) or not precedence.were_digitised_together(images))
    # Where another time hides it, the owner has never seen it, so only their own edit replaces it.
    times = ((name, before.stated["exif"].get(name), before.values.get(name)) for name in xmp_fields.TYPED)
    hidden = {name for name, own, shown in times if own and shown and moments.clock(own) != moments.clock(shown)}
    kept = (hidden - wanted.edited) | ({"taken"} if is_pair else set())
    in_exif = exif.in_step(tags, {name: value for name, value in new.items() if name not in kept})
    edited = replace(blocks, xmp=xmp_edit.edited(blocks.xmp, changes), exif=in_exif)
    if WINDOWS in before.lists and set(words := [w for w in flat(WINDOWS) if ";" not in w]) != set(
        before.lists[WINDOWS]
    ):
        edited = replace(edited, exif=in_exif | exif.with_windows_keywords(words))
    record, is_in_step = source.iptc_of(blocks)
    if not record:
        return edited
    record = iptc.edited(record, flat(IPTC), source.words_in(old), new)
    record += bytes(-len(record) % 4 if blocks.iptc else 0)  # a TIFF counts it in longs
    # A stale digest says that IPTC was edited last. It stays so while that is all that keeps a newer text in view.
    refresh = is_in_step or (is_in_step is False and _agree(before.stated, wanted.changed))
    return replace(edited, photoshop=iptc.with_record(blocks.photoshop, record, refresh), iptc=blocks.iptc and record)


def _agree(stated: Mapping[str, Values], but: Iterable[str]) -> bool:
    legacy, modern = stated["iptc"], stated["xmp"]
    return all(
        precedence.is_same(name, legacy[name], modern[name]) for name in (legacy.keys() & modern.keys()) - set(but)
    )
