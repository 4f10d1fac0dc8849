"""IPTC records, and the Photoshop image resources that carry them."""

import hashlib
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tagbrowser.errors import MediaError
from tagbrowser.media.exif import moment, real_caption
from tagbrowser.media.limits import check_parts
from tagbrowser.records import Facts

RECORD, DIGEST = 0x404, 0x425  # numbers of image resources
KEYWORD_BYTES = 64

Dataset = tuple[tuple[int, int], bytes]
_CHARSET, _KEYWORD = (1, 90), (2, 25)
_TITLE, _DATE, _TIME, _CAPTION = (2, 5), (2, 55), (2, 60), (2, 120)
_BINARY = {(2, 0), (2, 125), (2, 200), (2, 201), (2, 202)}
_UTF8 = b"\x1b%G"
_SIGNATURES = (b"8BIM", b"PHUT", b"AgHg", b"DCSR", b"MeSa")
_DAMAGED = "The IPTC metadata is damaged."
# Windows reads the five bytes that cp1252 leaves out as control characters.
_CP1252 = {n: bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(0x80, 0xA0)}


@dataclass(frozen=True)
class Resource:
    number: int | None  # None for another program's, whose numbers mean other things
    data: bytes
    encoded: bytes


def resources(block: bytes) -> list[Resource]:
    found: list[Resource] = []
    at, end = 0, len(block.rstrip(b"\0"))
    while at < end:
        if block[at : at + 4] not in _SIGNATURES or at + 12 > len(block):
            raise MediaError(_DAMAGED)
        start = at + 6 + (block[at + 6] + 2) // 2 * 2 + 4  # past a name of even length, and the size
        stop = start + int.from_bytes(block[start - 4 : start], "big")
        if stop > len(block):
            raise MediaError(_DAMAGED)
        number = int.from_bytes(block[at + 4 : at + 6], "big") if block.startswith(b"8BIM", at) else None
        padding = (stop - start) % 2
        found.append(Resource(number, block[start:stop], block[at:stop] + b"\0" * padding))
        # Some programs leave the padding out.
        at = stop if block[stop : stop + 4] in _SIGNATURES else stop + padding
        check_parts(len(found))
    return found


def resource(found: Iterable[Resource], number: int) -> bytes | None:
    return next((item.data for item in found if item.number == number), None)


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


def texts(found: Sequence[Dataset], tag: tuple[int, int]) -> list[str]:
    return [_text(value).rstrip("\0") for key, value in found if key == tag]


def keywords(found: Sequence[Dataset]) -> list[str] | None:
    return texts(found, _KEYWORD) or None


def facts(found: Sequence[Dataset]) -> Facts:
    title, caption, date, time = (next(iter(texts(found, tag)), "").strip() for tag in (_TITLE, _CAPTION, _DATE, _TIME))
    return Facts(taken=moment(f"{date} {time}"), title=title or None, caption=real_caption(caption))


def edited_since_digest(record: bytes, digest: bytes | None) -> bool:
    """Programs that write XMP store a digest of the IPTC beside it. One that knows only IPTC leaves that stale."""
    if not digest or len(digest) != 16 or not any(digest):
        return False
    return digest not in (_digest(record), _digest(record.rstrip(b"\0")))


def cut(word: str) -> str:
    return word.encode()[:KEYWORD_BYTES].decode("utf-8", "ignore").rstrip()


def with_keywords(block: bytes, words: Iterable[str]) -> bytes:
    """The image resources with new keywords and a fresh digest; as they are, if they hold no IPTC."""
    found = resources(block)
    records = [item.data for item in found if item.number == RECORD]
    if not records:
        return block
    if len(records) > 1:
        raise MediaError("The file has more than one IPTC record.")
    record = b"".join(map(_encode_dataset, _replace_keywords(datasets(records[0]), words)))
    fresh = {RECORD: _encode_resource(RECORD, record), DIGEST: _encode_resource(DIGEST, _digest(record))}
    encoded = [fresh.get(item.number or 0, item.encoded) for item in found]
    return b"".join(encoded) + (fresh[DIGEST] if resource(found, DIGEST) is None else b"")


def _replace_keywords(found: list[Dataset], words: Iterable[str]) -> list[Dataset]:
    new = [(_KEYWORD, word.encode()) for word in dict.fromkeys(map(cut, words))]
    kept = [dataset for dataset in found if dataset[0] != _KEYWORD]
    foreign = [value for key, value in kept if _is_text(key) and not value.isascii()]
    # A record already in UTF-8 without saying so is left that way: the marker would change how its other text is read.
    in_utf8 = (_CHARSET, _UTF8) in kept or (foreign and all(_text(value).encode() == value for value in foreign))
    if not in_utf8 and not all(value.isascii() for _, value in new):
        kept = [(key, _text(value).encode() if _is_text(key) else value) for key, value in kept if key != _CHARSET]
        kept = _insert(kept, [(_CHARSET, _UTF8)], _CHARSET)
    return _insert(kept, new, _KEYWORD)


def _insert(found: list[Dataset], new: list[Dataset], tag: tuple[int, int]) -> list[Dataset]:
    at = next((n for n, (key, _) in enumerate(found) if key > tag), len(found))
    return found[:at] + new + found[at:]


def _is_text(tag: tuple[int, int]) -> bool:
    return tag[0] == 2 and tag not in _BINARY


def _text(value: bytes) -> str:
    """UTF-8 or cp1252, whatever the marker says: programs leave it out, and write cp1252 under it."""
    try:
        return value.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and (
            len(value) == KEYWORD_BYTES and not value[: error.start].isascii()
        ):
            return value[: error.start].decode()  # UTF-8 that was cut inside a character
        return value.decode("latin-1").translate(_CP1252)


def _digest(record: bytes) -> bytes:
    return hashlib.md5(record, usedforsecurity=False).digest()


def _encode_dataset(dataset: Dataset) -> bytes:
    tag, value = dataset
    size = struct.pack(">H", len(value)) if len(value) < 0x8000 else struct.pack(">HI", 0x8004, len(value))
    return bytes([0x1C, *tag]) + size + value


def _encode_resource(number: int, data: bytes) -> bytes:
    return b"8BIM" + struct.pack(">HHI", number, 0, len(data)) + data + b"\0" * (len(data) % 2)
