"""Computes a file's metadata after a save. Nothing is removed unless the owner has seen it and removed it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tagbrowser.core import fields, keywords, moments, precedence, privacy
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.errors import MediaError
from tagbrowser.media.formats.container import Blocks, Container
from tagbrowser.media.formats.ifds import Exif, Tag
from tagbrowser.media.metadata import exif, iptc, keyword_fields, source, xmp, xmp_edit, xmp_fields
from tagbrowser.media.metadata.keyword_fields import HIERARCHY, IPTC, KEYWORD_FIELDS, SUBJECT, WINDOWS, Lists
from tagbrowser.media.metadata.xmp import Properties, Value
from tagbrowser.records import Source, Wanted

Changes = dict[str, Value | None]
# A RAW developer's settings belong together, and are never mixed with another set.
_SETTINGS = ("crs:", "darktable:")
_MODIFIED = "xmp:ModifyDate"
_TEXT_KINDS = ("text", "prose", "sequence", "bag")


@dataclass(frozen=True)
class ImageMetadata:
    """The metadata of an image that its sidecar is to repeat, beyond the table of fields."""

    properties: Properties = field(default_factory=Properties)
    texts: Mapping[str, str] = field(default_factory=dict)  # of EXIF, by their names in XMP
    position: str = ""
    camera: Values = field(default_factory=dict)  # the field values in its EXIF, or in a video's tags

    @classmethod
    def of(cls, container: Container, camera: Values) -> "ImageMetadata":
        blocks, main = source.blocks_of(container), container.exif.main
        # digiKam erases these too from a photo whose sidecar lacks them.
        texts = {
            "tiff:Software": fields.plain(main.text(Tag.Software) or ""),
            _MODIFIED: moments.parsed(main.text(Tag.DateTime) or ""),
        }
        properties = xmp.properties_of(blocks.xmp, blocks.extended_xmp)
        position = {**camera, **xmp_fields.stated(properties)["xmp"]}.get("position", "")
        return cls(properties, {name: text for name, text in texts.items() if text}, position, camera)


def flat_words(wanted: Wanted, sources: Sequence[Source], had: Sequence[str]) -> list[str]:
    """List the public levels for a flat keyword field, which now holds the words `had`."""
    return list(dict.fromkeys(map(keywords.leaf, public_keywords(wanted, [each.lists for each in sources], had))))


def public_keywords(wanted: Wanted, files: Sequence[Mapping[str, Sequence[str]]], had: Sequence[str] = ()) -> list[str]:
    """List the keywords, and their parents, that other people may see."""
    excluded = {level for lists in files for level in _excluded_levels(lists)}
    excluded -= {*had, *map(keywords.leaf, wanted.withheld)}
    in_files = {path for lists in files for paths in lists.values() for path in paths}
    return [
        branch
        for branch, keyword in privacy.public_branches(wanted.keywords, wanted.private, wanted.categories)
        if keywords.leaf(branch) not in excluded or (branch == keyword and keyword not in in_files)
    ]


def _excluded_levels(lists: Mapping[str, Sequence[str]]) -> set[str]:
    """Find the levels that a program deliberately left out of dc:subject.

    Programs that keep only their own hierarchy add no leaf to dc:subject, and mean nothing by that.
    """
    if SUBJECT not in lists:
        return set()
    parents = (parent for paths in lists.values() for path in paths for parent in keywords.ancestors(path))
    return set(keywords.all_levels([*lists.get(HIERARCHY, ()), *parents])) - set(keywords.all_levels(lists[SUBJECT]))


def _kept_entries(old: Iterable[str], overruled: Iterable[str], is_flat: bool) -> list[str]:
    kept = {*overruled, *(keywords.all_levels(overruled) if is_flat else ())}
    return [entry for entry in old if entry in kept]


def _keyword_changes(old: Lists, wanted: Wanted, sources: Sequence[Source], overruled: Iterable[str]) -> Changes:
    """Rewrite the keyword fields. The two main ones are written even if empty, so no removed keyword comes back."""
    private = privacy.marks_for([*wanted.keywords, *overruled], wanted.private)
    changes: Changes = {xmp.PRIVATE: {"rdf:Bag": private} if private else None}
    left = {*overruled, *keyword_fields.housekeeping(old)}
    for name, kind in KEYWORD_FIELDS.items():
        if name in old or name in (SUBJECT, HIERARCHY):
            had = old.get(name, ())
            new = flat_words(wanted, sources, had) if kind.is_flat else wanted.keywords
            changes[kind.xmp_name] = kind.write(list(dict.fromkeys([*new, *_kept_entries(had, left, kind.is_flat)])))
    return changes


def _repeat_changes(properties: Properties, wanted: Wanted, sources: Sequence[Source]) -> Changes:
    """Remove the words that have left the flat keywords from the properties that repeat those and are never read."""
    if properties.names.isdisjoint(keyword_fields.REPEATS):
        return {}
    flat = {word for each in sources for name in (SUBJECT, IPTC) for word in each.lists.get(name, ())}
    gone = {word for each in sources for word in source.words_in(each.lists)}
    gone -= set(keywords.all_levels(wanted.keywords))
    gone = (gone | flat) - {*flat_words(wanted, sources, list(flat)), *keywords.all_levels(wanted.overruled)}
    changes: Changes = {}
    for name, is_list in keyword_fields.REPEATS.items():
        texts = properties.items(name) or ()
        had = [word.strip() for text in texts for word in ([text] if is_list else re.split("[;,]", text))]
        if (kept := [word for word in had if keywords.clean(word) not in gone]) != had:
            changes[name] = ({"rdf:Bag": kept} if is_list else ", ".join(kept)) if kept else None
    return changes


def _value_changes(properties: Properties, new: Values, wanted: Wanted, camera: Values) -> Changes:
    """Set the `new` field values, and our own records of exact times and of fields that were emptied on purpose."""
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
    data: bytes, image: ImageMetadata, own: Values, wanted: Wanted, sources: Sequence[Source], extra: Changes
) -> bytes:
    """Return the sidecar `data` (blank for a new one) with `wanted`, and with what it lacks of its image's metadata.

    `own` holds the field values of that image and its other sidecars.
    """
    present, in_image = xmp.properties_of(data), image.properties
    before, _ = source.of_sidecar("", data)
    # The other file of a pair may have another value, which must not replace this image's own in its sidecar.
    lacking = {
        name: wanted.values.get(name, "") if name not in wanted.values or own.get(name, "0") == "0" else own[name]
        for name in {**own, **wanted.values}
        if FIELDS[name].is_copied and name not in before.values
    }
    copies: Changes = {name: text for name, text in image.texts.items() if name not in present.names}
    copies |= _missing_properties(in_image, present, before.is_ours or not present.packets, lacking)
    for name in (code for each in before.values for code in FIELDS[each].codes):
        copies.pop(name, None)  # the image's code for a flag or label may be the one that the sidecar has replaced
    position = wanted.values.get("position", "")
    if "position" in wanted.changed or not precedence.is_equal("position", position, image.position):
        copies = {name: value for name, value in copies.items() if not xmp_fields.is_position(name)}
    if isinstance(text := copies.get(_MODIFIED), str) and (modified := moments.parsed(text)):
        copies[_MODIFIED] = moments.clock(modified)  # exiv2 would shift this one too
    data = xmp_edit.edited(data, copies | extra, xmp_edit.prefixes_in(in_image))

    present, held = xmp.properties_of(data), keyword_fields.from_xmp(present)
    # Immich lays the sidecar over the photo field by field, so each of the photo's keyword fields is needed.
    old = {name: () if held else entries for name, entries in keyword_fields.from_xmp(in_image).items()} | held
    new = {name: before.values[name] for name in precedence.misread_times(before) if wanted.mends_times} | lacking
    new |= {name: wanted.values.get(name, "") for name in wanted.changed}
    changes = _keyword_changes(old, wanted, sources, ()) | _value_changes(present, new, wanted, image.camera)
    return xmp_edit.edited(data, changes | _repeat_changes(present, wanted, sources)) + b"\n"


def _missing_properties(in_image: Properties, present: Properties, is_ours: bool, lacking: Values) -> Changes:
    """Choose the image's properties to copy to its sidecar. Fields are included for their translations, or if blank."""
    skipped = tuple(prefix for prefix in _SETTINGS if not is_ours and any(n.startswith(prefix) for n in present.names))
    existing = set(map(xmp.canonical_name, present.names))
    text_fields = {
        name
        for each in FIELDS.values()
        for name in each.xmp
        if each.name in lacking or (is_ours and each.kind in _TEXT_KINDS and not in_image.text(name))
    }
    copies: Changes = {
        name: in_image.values(name)[0]
        for name in in_image.names
        if xmp.canonical_name(name) not in existing
        and not name.startswith(skipped)
        and (name in text_fields or name not in source.FIELD_PROPERTIES)
    }
    # An exported picture has its history applied already. darktable would apply it a second time.
    return copies | ({"darktable:history_end": "0"} if "darktable:history" in copies else {})


def embedded(before: Source, blocks: Blocks, wanted: Wanted, sources: Sequence[Source], tags: Exif) -> Blocks:
    """Return the new metadata blocks for an image, whose EXIF is `tags`."""
    properties = xmp.properties_of(blocks.xmp)
    old, new = keyword_fields.from_xmp(properties), {name: wanted.values.get(name, "") for name in wanted.changed}
    changes = _keyword_changes(old, wanted, sources, wanted.overruled)
    changes |= _value_changes(properties, new, wanted, {}) | _repeat_changes(properties, wanted, sources)
    if not changes.keys().isdisjoint(xmp.properties_of(blocks.extended_xmp).names):
        raise MediaError("Its keywords are in extended XMP.")

    def flat(name: str) -> list[str]:
        had = before.lists.get(name, ())
        return list(dict.fromkeys([*flat_words(wanted, sources, had), *_kept_entries(had, wanted.overruled, True)]))

    # The files of a pair are matched by their EXIF capture time, so it stays unless the digitised time matches them.
    images = [each for each in sources if each.role == "image"]
    is_pair = len(images) > 1 and (bool(new.get("digitised")) or not precedence.were_digitised_together(images))
    # The owner has never seen an EXIF time that another time overrides, so only their own edit replaces it.
    times = ((name, before.stated["exif"].get(name), before.values.get(name)) for name in xmp_fields.TYPED)
    hidden = {name for name, own, shown in times if own and shown and moments.clock(own) != moments.clock(shown)}
    kept = (hidden - wanted.edited) | ({"taken"} if is_pair else set())
    in_exif = exif.edits_for(tags, {name: value for name, value in new.items() if name not in kept})
    if WINDOWS in before.lists:
        words = [word for word in flat(WINDOWS) if ";" not in word]
        in_exif |= exif.with_windows_keywords(words) if set(words) != set(before.lists[WINDOWS]) else {}
    edited = replace(blocks, xmp=xmp_edit.edited(blocks.xmp, changes), exif=in_exif)
    record, matches_digest = source.iptc_of(blocks)
    if not record:
        return edited
    record = iptc.edited(record, flat(IPTC), source.words_in(old), new)
    record += bytes(-len(record) % 4 if blocks.iptc else 0)  # a TIFF counts it in longs
    # A stale digest says that IPTC was edited last. It stays stale while a newer IPTC text depends on that.
    refresh = matches_digest or (matches_digest is False and _iptc_agrees_with_xmp(before.stated, wanted.changed))
    return replace(edited, photoshop=iptc.with_record(blocks.photoshop, record, refresh), iptc=blocks.iptc and record)


def _iptc_agrees_with_xmp(stated: Mapping[str, Values], ignored: Iterable[str]) -> bool:
    shared = (stated["iptc"].keys() & stated["xmp"].keys()) - set(ignored)
    return all(precedence.restates(name, stated["iptc"][name], stated["xmp"][name]) for name in shared)
