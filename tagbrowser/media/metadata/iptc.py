"""Reads and edits IPTC records (IIM), which are lists of numbered datasets."""

import hashlib
import re
import struct
from collections.abc import Collection, Mapping, Sequence

from tagbrowser.core import fields
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.core.keywords import clean
from tagbrowser.errors import MediaError
from tagbrowser.media.formats import charset, resources
from tagbrowser.media.limits import check_parts

RECORD, DIGEST = 0x404, 0x425  # IDs of image resources
KEYWORD_BYTES = 64

Tag = tuple[int, int]
Dataset = tuple[Tag, bytes]
_CHARSET, _KEYWORD = (1, 90), (2, 25)
_TIME_OF = {55: 60, 62: 63}  # by the dataset of its date
_BINARY = {(2, 0), (2, 125), (2, 200), (2, 201), (2, 202)}
_LIMITS = {KEYWORD_BYTES, *(field.iptc[1] for field in FIELDS.values() if field.iptc)}
_UTF8 = b"\x1b%G"
_DAMAGED = "The IPTC metadata is damaged."


def datasets(record: bytes) -> list[Dataset]:
    found: list[Dataset] = []
    at, end = 0, len(record.rstrip(b"\0"))
    while at < end:
        if record[at] != 0x1C or at + 5 > len(record):
            raise MediaError(_DAMAGED)
        group, number, size = struct.unpack_from(">BBH", record, at + 1)
        at += 5
        if size & 0x8000:  # the length of the length
            at, size = at + (size & 0x7FFF), int.from_bytes(record[at : at + (size & 0x7FFF)], "big")
        if at + size > len(record):
            raise MediaError(_DAMAGED)
        found.append(((group, number), record[at : at + size]))
        at += size
        check_parts(len(found))
    return found


def _values_of(found: Sequence[Dataset], tag: Tag) -> list[bytes]:
    return [value.rstrip(b"\0") for key, value in found if key == tag]


def keywords(found: Sequence[Dataset], known: Collection[str]) -> list[str] | None:
    """Read the keywords, or None. `known` are the words in XMP, which has them uncut and in the right encoding."""
    return [_recovered(value, KEYWORD_BYTES, known) for value in _values_of(found, _KEYWORD)] or None


def stated(found: Sequence[Dataset], known: Values) -> dict[str, str]:
    """Return the value of each field that the record has a dataset for. `known` are the values in XMP."""
    result = {}
    for field in FIELDS.values() if found else ():
        if field.iptc and (raw := _values_of(found, (2, field.iptc[0]))):
            texts = [_recovered(each, field.iptc[1], fields.items(field, known.get(field.name, ""))) for each in raw]
            if field.kind == "moment":
                texts = [" ".join([texts[0], *map(_text, _values_of(found, (2, _TIME_OF[field.iptc[0]]))[:1])])]
            if (value := fields.normalised(field, texts)) is not None:
                result[field.name] = value
    return result


def _recovered(value: bytes, limit: int, known: Collection[str]) -> str:
    """Decode a value, or return the known text that it garbles: cut short, in another code page, or with ? in it."""
    text, is_full = fields.plain(_text(value)), len(value) > limit - 4
    if text in known or not (is_full or "?" in text or not _is_utf8(value)):
        return text
    # In any code page a letter takes one or two bytes, and ASCII is ASCII.
    runs = re.split(r"([^\0->@-~]+)" if not _is_utf8(value) else r"(\?+)", text)
    pattern = "".join(
        rf"[^\0-~]{{{(len(run) + 1) // 2},{len(run)}}}" if at % 2 else re.escape(run) for at, run in enumerate(runs)
    )
    matches = re.compile(pattern).match if is_full else re.compile(pattern).fullmatch
    return next((other for other in known if (is_full and other.startswith(text)) or matches(other)), text)


def matches_digest(record: bytes, digest: bytes | None) -> bool | None:
    """Tell whether the record matches its digest, or return None if there is no digest.

    Programs that write XMP store a digest of the IPTC beside it. A program that knows only IPTC leaves that stale.
    """
    if not digest or len(digest) != 16 or not any(digest):
        return None
    return digest in (_digest(record), _digest(record.rstrip(b"\0")))


def with_record(block: bytes, record: bytes, refresh_digest: bool) -> bytes:
    """Return the image resources with `record` in place of their IPTC record, if they have one."""
    found = resources.parse(block)
    if sum(item.number == RECORD for item in found) > 1:
        raise MediaError("The file has more than one IPTC record.")
    fresh = {RECORD: record} | ({DIGEST: _digest(record)} if refresh_digest else {})
    return b"".join(
        resources.encode(item.number, fresh[item.number]) if item.number in fresh else item.encoded for item in found
    )


def edited(record: bytes, words: Sequence[str], known: Collection[str], changed: Values) -> bytes:
    """Return the record with these keywords and values. Bytes that we did not write are never converted."""
    found = datasets(record)
    as_written: dict[str, list[bytes]] = {}
    for value in _values_of(found, _KEYWORD):
        as_written.setdefault(clean(_recovered(value, KEYWORD_BYTES, known)), []).append(value)
    encoded = (value for word in words for value in as_written.get(word) or [_truncated(word, KEYWORD_BYTES)])
    new = {_KEYWORD: list(dict.fromkeys(encoded))}
    new |= _datasets_for(changed, found)
    kept = [dataset for dataset in found if dataset[0] not in new]
    old = {value for _, value in found}
    if any(not value.isascii() for each in new.values() for value in each if value not in old):
        staying = [value for key, value in kept if _is_text(key)]
        staying += [value for each in new.values() for value in each if value in old]
        if not all(map(_is_utf8, staying)):
            raise MediaError("Its IPTC text is in a code page that cannot hold the new text.")
        # A record in UTF-8 that does not say so is left that way: the marker would change how its other text is read.
        if all(value.isascii() for value in staying):
            kept = _insert([each for each in kept if each[0] != _CHARSET], [(_CHARSET, _UTF8)], _CHARSET)
    for tag, each in new.items():
        kept = _insert(kept, [(tag, value) for value in each], tag)
    return record if sorted(kept) == sorted(found) else b"".join(map(_encode_dataset, kept))


def _datasets_for(changed: Values, found: Sequence[Dataset]) -> Mapping[Tag, list[bytes]]:
    new = {}
    for field, value in ((FIELDS[name], value) for name, value in changed.items()):
        if field.iptc and field.kind == "moment":
            day, _, time = value.partition("T")
            clock = time.replace(":", "").replace("Z", "+0000")
            new[2, field.iptc[0]] = [day.replace("-", "").ljust(8, "0").encode()] if day else []
            # IPTC's time must have a zone, and exiv2 takes none for UTC. It is omitted only if the record did so.
            lengths = {len("120000+0200"), *map(len, _values_of(found, (2, _TIME_OF[field.iptc[0]])))}
            new[2, _TIME_OF[field.iptc[0]]] = [clock.encode()] if clock and len(clock) in lengths else []
        elif field.iptc:
            new[2, field.iptc[0]] = [_truncated(item, field.iptc[1]) for item in fields.items(field, value)]
    return new


def _truncated(text: str, limit: int) -> bytes:
    return text.encode()[:limit].decode("utf-8", "ignore").encode()


def _is_utf8(value: bytes) -> bool:
    return value.startswith(_text(value).encode())


def _insert(found: list[Dataset], new: list[Dataset], tag: Tag) -> list[Dataset]:
    at = next((n for n, (key, _) in enumerate(found) if key > tag), len(found))
    return found[:at] + new + found[at:]


def _is_text(tag: Tag) -> bool:
    return tag[0] == 2 and tag not in _BINARY


def _text(value: bytes) -> str:
    """Decode as UTF-8 or cp1252, ignoring the charset marker: programs omit it, and write cp1252 under it."""
    return charset.decoded(value, may_be_cut=len(value) in _LIMITS)


def _digest(record: bytes) -> bytes:
    return hashlib.md5(record, usedforsecurity=False).digest()


def _encode_dataset(dataset: Dataset) -> bytes:
    tag, value = dataset
    size = struct.pack(">H", len(value)) if len(value) < 0x8000 else struct.pack(">HI", 0x8004, len(value))
    return bytes([0x1C, *tag]) + size + value
