"""Changes tags in a TIFF file or an EXIF block.

What is replaced is zeroed. A new value takes the place of the old one if it fits, and goes to the end otherwise. The
IFDs and texts at the end are laid out afresh each time, so that saving again and again leaves no holes there.
Nothing else moves: maker notes count their offsets from the start of the block, and may use bytes that no tag claims.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from tagbrowser.errors import MediaError
from tagbrowser.media.files import TRUNCATED
from tagbrowser.media.formats.ifd_layout import Entry, IfdTable
from tagbrowser.media.formats.ifds import DETAILS, GPS, Edits, Tag, Value, value_size
from tagbrowser.media.formats.ranges import Range, Ranges
from tagbrowser.media.formats.splices import Splice

_TEXT_KINDS = (2, 129)
# XMP, IPTC, Photoshop's resources, UserComment and Windows' XP tags
_DESCRIPTIVE = frozenset({700, 33723, 34377, 0x9286, *range(0x9C9B, 0x9CA0)})
_MARGIN = 8  # the size of the largest TIFF number
_OVERLAP = "Its EXIF tags overlap other data, so they cannot be changed safely."
_FIRST_LINK = {False: 4, True: 8}  # where the header points to IFD0, by whether it is a BigTIFF

_Changes = dict[int, dict[int, Value | None]]  # by an IFD's offset, and by tag
_Key = tuple[int, int]  # an IFD's offset, and the index of one of its new entries, or _ITSELF for the IFD
_Tables = Mapping[int, IfdTable]  # by offset
_ITSELF = -1


@dataclass(frozen=True)
class _Piece:
    """Something that needs a place in the file: an IFD, or a value that is too long for its entry."""

    old: Range | None
    size: int
    is_changed: bool
    can_move: bool


def splices(
    data: bytes, tables: _Tables, edits_for: Callable[[IfdTable], Edits], orphans: Iterable[IfdTable] = ()
) -> list[Splice]:
    """Compute the splices that apply `edits_for` to each image's IFD, and erase the `orphans` with their texts."""
    changes = _changes(tables, edits_for)
    orphaned = [extent for table in orphans for extent in (table.extent, *_movable_extents(table))]
    if not changes and not orphaned:
        return []
    if not all(tables[offset].is_whole for offset in changes):
        raise MediaError(TRUNCATED)
    kept = _reachable(tables, changes)
    entries = {offset: _new_entries(table, changes.get(offset, {})) for offset, table in kept.items()}
    pieces = {key: piece for offset in kept for key, piece in _pieces(kept[offset], entries[offset], offset in changes)}
    first = next(iter(tables.values())).ifd
    header = (0, 2 * _FIRST_LINK[first.big])
    pictures = [extent for table in kept.values() for extent in table.picture() if extent[1] <= len(data)]

    freed = [extent for offset in tables.keys() - kept.keys() for extent in tables[offset].extents()]
    for offset in changes.keys() & kept.keys():
        freed += [kept[offset].extent, *kept[offset].value_extents(changes[offset])]
    notes = [extent for table in kept.values() for extent in table.value_extents({Tag.MakerNote})]
    opaque = Ranges([header, *pictures, *notes])
    if any(opaque.overlaps(extent) and data[slice(*extent)].strip(b"\0 ") for extent in freed):
        raise MediaError(_OVERLAP)

    unchanged = [(piece.old, piece.can_move) for piece in pieces.values() if piece.old and not piece.is_changed]
    # Editors cut maker notes short, and their last value then runs on into the zeros that follow.
    margins = [(stop, stop + _MARGIN) for _, stop in notes if data[stop + 1 : stop + _MARGIN] == bytes(_MARGIN - 1)]
    fixed = Ranges([header, *pictures, *margins, *(extent for extent, can_move in unchanged if not can_move)])
    pinned = [piece.old for piece in pieces.values() if piece.old and not piece.can_move]
    movable = [extent for extent, can_move in unchanged if can_move]
    tail = _tail_start(data, [*freed, *orphaned], movable, Ranges([*fixed.parts, *pinned]))
    used = Ranges([*fixed.parts, *movable])
    # What is appended must not be mistaken for the next-IFD link of an IFD that ends without one.
    links = [table.stop for offset, table in kept.items() if not pieces[offset, _ITSELF].can_move]
    offsets, end = _lay_out(pieces, used, tail, max([tail, *links]))
    if end >= 1 << 8 * first.layouts[2].size:
        raise MediaError("The file would outgrow its format.")

    zeroed = [part for extent in Ranges([*freed, *orphaned]).parts for part in used.outside(extent)]
    writes = [(_FIRST_LINK[first.big], first.layouts[2].pack(offsets[first.offset, _ITSELF]))]
    for offset, table in kept.items():
        writes += _encode(data, table, entries[offset], pieces, offsets)
    return _as_splices(data, zeroed, writes, tail, end)


def _changes(tables: _Tables, edits_for: Callable[[IfdTable], Edits]) -> _Changes:
    """Collect the edits by IFD, leaving out those that change nothing."""
    found: _Changes = {}
    pictures = [table.ifd for table in tables.values() if table.is_picture]
    for picture in pictures:
        offsets = {"main": picture.offset, "details": picture.integer(DETAILS), "gps": picture.integer(GPS)}
        for (part, tag), value in edits_for(tables[picture.offset]).items():
            if table := tables.get(offsets[part]):
                old, span = table.ifd.entries.get(tag), table.ifd.span(tag)
                is_same = value and old and span and (old[0], span.size) == (value.kind, len(value.data))
                if (old or value) and not (value and span and is_same and span.read() == value.data):
                    found.setdefault(offsets[part], {}).setdefault(tag, value)
    for picture in pictures:  # an IFD with no tags is not valid
        changed = found.get(offset := picture.integer(DETAILS), {})
        if changed and not any(changed.values()) and changed.keys() == tables[offset].ifd.entries.keys():
            found.setdefault(picture.offset, {})[DETAILS] = None
    return found


def _reachable(tables: _Tables, changes: _Changes) -> dict[int, IfdTable]:
    """Return the IFDs that are still reachable from IFD0 after the changes."""
    found, pending = {}, [next(iter(tables))]
    while pending:
        if (offset := pending.pop()) in tables and offset not in found:
            found[offset] = tables[offset]
            pending += [child for tag, child, _ in tables[offset].children() if tag not in changes.get(offset, {})]
    return found


def _can_move(table: IfdTable, entry: Entry) -> bool:
    return entry.kind in _TEXT_KINDS or entry.tag in _DESCRIPTIVE or table.role == "gps"


def _movable_extents(table: IfdTable) -> list[Range]:
    return [extent for entry in table.entries if _can_move(table, entry) and (extent := table.extent_of(entry))]


def _new_entries(table: IfdTable, changed: Mapping[int, Value | None]) -> list[tuple[Entry, Value | None]]:
    """List the entries after the changes, each with its new value, if any. An added entry points to no old value."""
    found: list[tuple[Entry, Value | None]] = [(entry, None) for entry in table.entries if entry.tag not in changed]
    for tag, value in changed.items():
        if value:
            blank = Entry(tag, value.kind, 0, bytes(table.ifd.layouts[2].size))
            at = next((n for n, (entry, _) in enumerate(found) if entry.tag > tag), len(found))
            found.insert(at, (next((entry for entry in table.entries if entry.tag == tag), blank), value))
    return found


def _pieces(table: IfdTable, entries: list[tuple[Entry, Value | None]], is_changed: bool) -> list[tuple[_Key, _Piece]]:
    offset, (count, layout, link) = table.ifd.offset, table.ifd.layouts
    # Only these IFDs have exactly one pointer to them, in a known place.
    can_move = table.role in ("first", "details", "gps") and table.is_whole
    size = count.size + len(entries) * layout.size + link.size
    size = table.extent[1] - offset if len(entries) == len(table.entries) and not can_move else size
    found = [((offset, _ITSELF), _Piece(table.extent, size, is_changed, can_move))]
    for n, (entry, value) in enumerate(entries):
        extent = table.extent_of(entry)
        if value and len(value.data) > link.size:
            found.append(((offset, n), _Piece(extent, len(value.data), True, True)))
        elif extent and not value:
            found.append(((offset, n), _Piece(extent, extent[1] - extent[0], False, _can_move(table, entry))))
    return found


def _tail_start(data: bytes, freed: list[Range], movable: list[Range], fixed: Ranges) -> int:
    """Find the start of the range at the end of the data that holds only freed or movable bytes."""
    padded = ((start, stop + (stop % 2 and data[stop : stop + 1] == b"\0")) for start, stop in (*freed, *movable))
    start, stop = (Ranges(padded).parts or [(0, 0)])[-1]
    if stop < len(data):
        return len(data)
    start = max(start, fixed.parts[-1][1])
    for extent in sorted(movable):
        start = extent[1] if extent[0] < start < extent[1] else start
    return start


def _lay_out(pieces: Mapping[_Key, _Piece], used: Ranges, tail: int, end: int) -> tuple[dict[_Key, int], int]:
    """Return each piece's offset and the new total length. What does not fit before `tail` is appended at `end`."""
    offsets, taken, appended = {}, 0, []
    for key, piece in sorted(pieces.items(), key=lambda item: item[1].old or (tail, tail)):
        start, stop = piece.old or (tail, tail)
        if not piece.can_move and piece.is_changed and (piece.size > stop - start or used.overlaps((start, stop))):
            raise MediaError(_OVERLAP)
        fits = taken <= start and start + piece.size <= min(stop, tail) and not used.overlaps((start, stop))
        if not piece.can_move or (fits if piece.is_changed else start < tail):
            offsets[key], taken = start, max(taken, start + piece.size) if piece.is_changed else taken
        else:
            appended.append(key)
    for key in appended:
        offsets[key] = end + end % 2
        end = offsets[key] + pieces[key].size
    return offsets, end + end % 2 if appended else tail


def _encode(
    data: bytes,
    table: IfdTable,
    entries: list[tuple[Entry, Value | None]],
    pieces: Mapping[_Key, _Piece],
    offsets: Mapping[_Key, int],
) -> list[tuple[int, bytes]]:
    """Encode an IFD and those of its values that are new or movable, each with its offset."""
    ifd, (count, layout, link) = table.ifd, table.ifd.layouts
    found, packed = [], []
    for n, (entry, value) in enumerate(entries):
        if value:
            entry = Entry(entry.tag, value.kind, len(value.data) // value_size(value.kind), value.data)
        if (key := (ifd.offset, n)) in pieces:
            entry = entry._replace(field=link.pack(offsets[key]))
            if pieces[key].can_move:
                found.append((offsets[key], value.data if value else data[slice(*pieces[key].old or (0, 0))]))
        elif entry.tag in (DETAILS, GPS):
            was = ifd.integer(entry.tag)
            if (now := offsets.get((was, _ITSELF), was)) != was:
                entry = Entry(entry.tag, 16 if ifd.big else 4, 1, link.pack(now))
        packed.append(layout.pack(*entry))
    piece, offset = pieces[ifd.offset, _ITSELF], offsets[ifd.offset, _ITSELF]
    stored = count.pack(len(entries)) + b"".join(packed) + link.pack(ifd.next_offset if table.is_picture else 0)
    # An IFD that keeps its place and length may lack a next-IFD link, and then must not gain one.
    is_same_length = offset == ifd.offset and len(entries) == len(table.entries)
    whole = stored[: table.extent[1] - offset if is_same_length else piece.size]
    return [*found, (offset, whole)] if table.is_whole else found


def _as_splices(data: bytes, zeroed: list[Range], writes: list[tuple[int, bytes]], tail: int, end: int) -> list[Splice]:
    """Turn the zeroed ranges, and the writes over them, into splices. Everything from `tail` on is replaced."""
    content = bytearray(memoryview(data)[:tail]) + bytes(end - tail)
    for start, stop in zeroed:
        content[start : min(stop, tail)] = bytes(max(min(stop, tail) - start, 0))
    for start, new in writes:
        content[start : start + len(new)] = new
    touched = Ranges([*zeroed, *((start, start + len(new)) for start, new in writes)])
    found = [Splice(a, min(b, tail), bytes(content[a : min(b, tail)])) for a, b in touched.parts if a < tail]
    found.append(Splice(tail, len(data), bytes(content[tail:])))
    return [each for each in found if data[each.start : each.stop] != each.new]
