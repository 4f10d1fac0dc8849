"""Reads the keywords and field values of one image file or sidecar into a `Source`."""

import hashlib
import re
import threading
from collections.abc import Mapping, Set
from dataclasses import replace

from tagbrowser.core import keywords, precedence
from tagbrowser.core.fields import FIELDS
from tagbrowser.errors import MediaError
from tagbrowser.media.formats import resources
from tagbrowser.media.formats.container import Blocks, Container
from tagbrowser.media.limits import MAX_METADATA_BYTES, check_metadata_size
from tagbrowser.media.metadata import exif, iptc, keyword_fields, video, xmp, xmp_fields
from tagbrowser.media.metadata.keyword_fields import IPTC, SUBJECT, WINDOWS, Lists
from tagbrowser.records import Source

FOR_EXTENSION = "photoshop:SidecarForExtension"
KEYWORDS = "keywords"  # the name of the keywords in the list of emptied fields
_AFTER_PACKET = re.compile(rb"(<\?xpacket end=.[rw].\?>).*", re.DOTALL)
FIELD_PROPERTIES = (
    keyword_fields.NAMES
    | xmp_fields.NAMES
    | {xmp.EMPTIED, xmp.DISOWNS, xmp.PRIVATE, FOR_EXTENSION, *xmp_fields.TYPED.values()}
)
_last = threading.local()
_MIRRORS = {*keyword_fields.REPEATS, *(name for field in FIELDS.values() for name in (*field.codes, *field.mirrors))}
_WORTH_PARSING = re.compile("|".join(f"<[\\w-]+:{name.partition(':')[2]}[ >]" for name in FIELD_PROPERTIES).encode())


def blocks_of(container: Container) -> Blocks:
    check_metadata_size(sum(span.size for span in container.photoshop))
    # A program that overwrites a packet with a shorter one may leave the tail of the old one.
    packet = _AFTER_PACKET.sub(rb"\1", container.xmp.read(), count=1) if container.xmp else b""
    fits = sum(span.size for span in container.extended_xmp) <= MAX_METADATA_BYTES
    extension = b"".join(span.read() for span in container.extended_xmp) if fits else b""
    resources = b"".join(span.read() for span in container.photoshop)
    record = container.iptc.read() if container.iptc else b""
    return Blocks(packet, extension if _WORTH_PARSING.search(extension) else b"", resources, record)


def iptc_of(blocks: Blocks) -> tuple[bytes, bool | None]:
    """Return the IPTC record, and whether it matches its digest, which means that XMP was written after it."""
    found = resources.parse(blocks.photoshop)
    record = blocks.iptc or resources.find(found, iptc.RECORD) or b""
    return record, iptc.matches_digest(record, resources.find(found, iptc.DIGEST))


def words_in(lists: Lists) -> dict[str, None]:
    return dict.fromkeys(keywords.all_levels(word for each in lists.values() for word in each))


def of_sidecar(name: str, data: bytes) -> tuple[Source, str]:
    """Read a sidecar. Also return the extension of the image that it says it belongs to."""
    properties = xmp.properties_of(data)
    emptied = set(properties.items(xmp.EMPTIED) or ())
    # We always write a keyword field, and programs drop one that is empty.
    has_keyword_field = KEYWORDS in emptied or xmp.SAVED in properties.names
    lists = keyword_fields.without_housekeeping(keyword_fields.from_xmp(properties), has_keyword_field)
    lists = lists or ({SUBJECT: ()} if has_keyword_field else {})
    stated, toolkit = xmp_fields.stated(properties), next((packet.toolkit for packet in properties.packets), "")
    # A blank is no deliberate value in our sidecars, which copy a photo's blanks, nor in anyone's time or position.
    blank = set() if toolkit == xmp.TOOLKIT else stated["xmp"].keys() - {"taken", "digitised", "position"}
    source = Source(
        name,
        "sidecar",
        lists,
        stated,
        *keyword_fields.joined(lists),
        # digiKam drops the blank property of a field that we emptied.
        values=dict.fromkeys(sorted(emptied & FIELDS.keys()), "") | _resolved(stated, emptied | blank),
        facts=xmp_fields.facts(properties),
        properties=_other_properties(properties),
        private=keyword_fields.cleaned(properties.items(xmp.PRIVATE) or ()),
        is_ours=toolkit == xmp.TOOLKIT,
        toolkit=toolkit,
        digest=hashlib.sha256(data).hexdigest()[:32],
        disowns=tuple(properties.items(xmp.DISOWNS) or ()),
    )
    return source, (properties.text(FOR_EXTENSION) or "").lower()


def of_image(name: str, container: Container, blocks: Blocks) -> Source:
    """Read an image's XMP, IPTC and EXIF. IPTC and Windows keywords are overruled where XMP is taken to be newer.

    A save reads each file twice before writing it and twice after, so the same bytes are parsed only once in a row.
    """
    if not container.is_described_by_bytes:
        return _of_image(name, container, blocks)
    inputs = name, blocks, container.exif.main.data.read(), container.width, container.height
    if (last := getattr(_last, "image", None)) is None or last[0] != inputs:
        last = _last.image = inputs, _of_image(name, container, blocks)
    return last[1]


def _of_image(name: str, container: Container, blocks: Blocks) -> Source:
    properties = xmp.properties_of(blocks.xmp, blocks.extended_xmp)
    lists, emptied = keyword_fields.from_xmp(properties), set(properties.items(xmp.EMPTIED) or ())
    try:
        record, matches_digest = iptc_of(blocks)
        datasets = iptc.datasets(record)
    except MediaError:
        if not lists:
            raise
        datasets, matches_digest = [], None
    overruled = {IPTC} if matches_digest and lists else set()
    if datasets and (words := iptc.keywords(datasets, words_in(lists))):
        lists[IPTC] = keyword_fields.cleaned(words)
    if (words := video.keywords(container) if container.tags else exif.windows_keywords(container.exif)) is not None:
        overruled |= {WINDOWS} if lists else set()
        lists[WINDOWS] = keyword_fields.cleaned(words)
    lists = keyword_fields.without_housekeeping(lists, KEYWORDS in emptied)
    stated = _stated(name, container, properties, datasets, matches_digest)
    in_tags = [video.facts(container)] if container.tags else []
    recorded = precedence.camera_facts([exif.facts(container.exif), *in_tags, xmp_fields.facts(properties)])
    recorded = replace(recorded, turn=container.turn, duration=container.duration)
    width, height = container.upright_size if container.turn else (container.width, container.height)
    is_size_valid = 0 < min(width, height) <= max(width, height) < 2**31
    return Source(
        name,
        "image",
        lists,
        stated,
        *keyword_fields.joined({field: each for field, each in lists.items() if field not in overruled}),
        values=_resolved(stated, emptied),
        facts=replace(recorded, width=width, height=height) if is_size_valid else recorded,
        properties=_other_properties(properties),
        private=keyword_fields.cleaned(properties.items(xmp.PRIVATE) or ()),
        live_id=video.identifier(container),
    )


def _other_properties(properties: xmp.Properties) -> frozenset[str]:
    """Return the names of the properties that belong to no field, and that no edit adds or removes."""
    others = properties.names - FIELD_PROPERTIES - _MIRRORS
    return frozenset(xmp.canonical_name(name) for name in others if not xmp_fields.is_position(name))


def _stated(
    name: str,
    container: Container,
    properties: xmp.Properties,
    datasets: list[iptc.Dataset],
    matches_digest: bool | None,
) -> dict[str, dict[str, str]]:
    """Return the field values by block, in order of precedence. What the owner typed comes before the camera's."""
    places = xmp_fields.stated(properties)
    typed = {precedence.TYPED: places.pop(precedence.TYPED)} if precedence.TYPED in places else {}
    main = places.pop("xmp")
    from_iptc, from_exif = iptc.stated(datasets, places["other xmp"] | main), exif.stated(container.exif)
    if container.tags:  # a video's tags stand for its EXIF
        from_exif = video.stated(container, name) | {
            key: v for key, v in from_exif.items() if v and key != "orientation"
        }
    main.pop("orientation", None)  # no decoder heeds it there
    from_exif |= {} if container.turn else {"orientation": str(container.orientation)}
    edited_last = {"iptc": from_iptc} if matches_digest is False else {}
    return edited_last | typed | {"xmp": main, "iptc": from_iptc, "exif": from_exif} | places


def _resolved(stated: Mapping[str, Mapping[str, str]], may_be_empty: Set[str]) -> dict[str, str]:
    """Choose one value for each field. Programs leave stray empty fields, so those count only in `may_be_empty`."""
    candidates: dict[str, list[str]] = {}
    for place in stated.values():
        for name, value in place.items():
            if value or name in may_be_empty:
                candidates.setdefault(name, []).append(value)
    typed, from_exif = stated.get(precedence.TYPED, {}), stated.get("exif", {})
    return {
        name: values[0] if values[0] == typed.get(name) else precedence.best_value(name, values, from_exif.get(name))
        for name, values in candidates.items()
    }
