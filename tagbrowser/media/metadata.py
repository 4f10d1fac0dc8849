"""What one image file or sidecar says."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from dataclasses import fields as record_fields
from typing import Any, TypeVar

from tagbrowser.errors import MediaError
from tagbrowser.media import fields, iptc, jpeg, names, xmp
from tagbrowser.media.container import Container
from tagbrowser.media.files import TRUNCATED, Span, opened, read_sidecar
from tagbrowser.media.formats import read_container
from tagbrowser.media.limits import MAX_METADATA_BYTES, check_metadata_size, check_pixels
from tagbrowser.records import Exposure, Facts, Problem, Source

Record = TypeVar("Record", Facts, Exposure)
FOR_EXTENSION = xmp.PHOTOSHOP + "SidecarForExtension"
_AFTER_PACKET = re.compile(rb"(<\?xpacket end=.[rw].\?>).*", re.DOTALL)


@dataclass(frozen=True)
class FileMetadata:
    source: Source
    facts: Facts = field(default_factory=Facts)
    problems: tuple[Problem, ...] = ()
    fingerprint: str = ""
    for_extension: str = ""  # of the image that a sidecar says it belongs to
    states_capture_time: bool = False
    salvaged: tuple[str, ...] = ()  # the keywords in IPTC or EXIF, of an image whose XMP is unreadable


def first_known(first: Record, *others: Record) -> Record:
    """Each field from the first record that has it."""
    values: dict[str, Any] = {}
    for name in (entry.name for entry in record_fields(first)):
        candidates = [getattr(record, name) for record in (first, *others)]
        known = (value for value in candidates if value is not None)
        values[name] = first_known(*candidates) if name == "exposure" else next(known, None)
    return replace(first, **values)


def of_sidecar(path: str) -> FileMetadata:
    name = os.path.basename(path)
    try:
        properties = properties_of(read_sidecar(path))
        source = Source(name, True, fields.shown(fields.from_xmp(properties)), subject=fields.subject(properties))
    except MediaError as error:
        return FileMetadata(Source(name, True, None, readable=False), problems=(Problem(path, str(error)),))
    return FileMetadata(
        source,
        properties.facts(),
        for_extension=(properties.text(FOR_EXTENSION) or "").lower(),
        states_capture_time=properties.states_capture_time(),
    )


def of_image(path: str) -> FileMetadata:
    try:
        with opened(path) as file:
            return _of_open_image(path, Span.of(file))
    except MediaError as error:
        source = Source(os.path.basename(path), False, None, readable=False)
        return FileMetadata(source, problems=(Problem(path, str(error)),))


def properties_of(*packets: bytes) -> xmp.Properties:
    return xmp.Properties(*(xmp.parse(packet) for packet in packets if not xmp.is_blank(packet)))


def keywords_in_extension(container: Container) -> bytes:
    """A JPEG's extended XMP if keywords overflowed into it. Mostly it is a depth map, which is not worth parsing."""
    if sum(span.size for span in container.extended_xmp) > MAX_METADATA_BYTES:
        return b""
    packet = b"".join(span.read() for span in container.extended_xmp)
    names_of_fields = (b":subject", b":hierarchicalSubject", b":TagsList", b":LastKeyword")
    return packet if any(name in packet for name in names_of_fields) else b""


def embedded(container: Container, name: str = "") -> tuple[Source, Facts]:
    """XMP's keywords, else IPTC's, else those of Windows; but IPTC's if its digest shows that it was edited last."""
    # A program that overwrites a packet with a shorter one may leave the tail of the old one.
    packet = _AFTER_PACKET.sub(rb"\1", container.xmp.read(), count=1) if container.xmp else b""
    properties = properties_of(packet, keywords_in_extension(container))
    found = fields.from_xmp(properties)
    try:
        datasets, edited_last = _iptc(container)
    except MediaError:
        if found is None:
            raise
        datasets, edited_last = [], False
    words = iptc.keywords(datasets)
    legacy_words = fields.without_noise(words or (), found or ()) if datasets else None
    if words is not None and (found is None or edited_last):
        found = fields.after_iptc_edit(found or (), fields.cleaned(words))
    if found is None and (words := container.exif.windows_keywords()):
        found = fields.cleaned(words)
    camera, described, legacy = container.exif.facts(), properties.facts(), iptc.facts(datasets)
    text = first_known(legacy, described, camera) if edited_last else first_known(described, legacy, camera)
    facts = first_known(camera, described, legacy)
    source = Source(name, False, fields.shown(found), subject=fields.subject(properties), iptc=legacy_words)
    return source, replace(facts, rating=text.rating, title=text.title, caption=text.caption)


def _of_open_image(path: str, file: Span) -> FileMetadata:
    name = os.path.basename(path)
    container = read_container(file, names.is_raw(name))
    problems, salvaged = [], None
    try:
        source, facts = embedded(container, name)
    except MediaError as error:
        source, facts = Source(name, False, None, readable=False), container.exif.facts()
        problems.append(Problem(path, str(error)))
        with suppress(MediaError):
            without_xmp, facts = embedded(replace(container, xmp=None, extended_xmp=[]))
            salvaged = without_xmp.keywords
    width, height = container.upright_size
    if width > 0 and height > 0:
        try:
            check_pixels(width, height)
        except MediaError as error:
            problems.append(Problem(path, str(error)))
        facts = replace(facts, width=width, height=height) if max(width, height) < 2**31 else facts
    if file.read(0, 2) == jpeg.START:
        container.picture = [jpeg.without_trailer(container.picture[0])]
    if not (fingerprint := container.fingerprint()):
        problems.append(Problem(path, TRUNCATED))
    return FileMetadata(source, facts, tuple(problems), fingerprint, salvaged=salvaged or ())


def _iptc(container: Container) -> tuple[list[iptc.Dataset], bool]:
    check_metadata_size(sum(span.size for span in container.photoshop))
    resources = iptc.resources(b"".join(span.read() for span in container.photoshop))
    record = container.iptc.read() if container.iptc else iptc.resource(resources, iptc.RECORD) or b""
    return iptc.datasets(record), iptc.edited_since_digest(record, iptc.resource(resources, iptc.DIGEST))
