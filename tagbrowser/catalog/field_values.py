"""Stores each photo's fields other than keywords. A photo is unsaved while a field differs from its files."""

import json
from collections.abc import Collection, Iterable, Sequence

from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision
from tagbrowser.catalog.value_merge import FieldState
from tagbrowser.core import gazetteer, keywords, moments, precedence
from tagbrowser.core.fields import Values
from tagbrowser.records import Facts

# The fields themselves, and what is derived from them for sorting and searching.
COLUMNS = "taken, taken_until, zone, latitude, longitude, rating, captions, mentions, place, fields"
_encoded = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def as_row(values: Values, known_place: tuple[str | None, str | None] = (None, None)) -> tuple[object, ...]:
    """Return the values for `COLUMNS`. Passing the stored `known_place` can spare loading the list of towns."""
    facts, moment = precedence.with_values(Facts(), values), precedence.capture_period(values)
    first, last = moments.span(moment) if moment else (None, None)
    if facts.latitude is None or facts.longitude is None:
        typed = (values.get(name, "").replace(keywords.SEPARATOR, " ") for name in ("country", "state", "city"))
        place = keywords.clean(keywords.SEPARATOR.join(dict.fromkeys(typed))) or None
    elif known_place[0] == values.get("position") and known_place[1] is not None:
        place = known_place[1]
    else:
        place = gazetteer.path_at(facts.latitude, facts.longitude)
    until = last if moment and moments.is_partial(moment) else None
    captions, mentions = (precedence.searched_text(values, kind) or None for kind in ("caption", "mention"))
    stored = _encoded(values)
    zone = moments.offset(moment) if moment and until is None else None
    return first, until, zone, facts.latitude, facts.longitude, facts.rating, captions, mentions, place, stored


def known_place(connection: Connection, photo: int) -> tuple[str | None, str | None]:
    """Return a photo's stored position, and the name of the place there."""
    sql = "SELECT json_extract(fields, '$.position'), place FROM photos WHERE id = ?"
    return connection.execute(sql, (photo,)).fetchone()


def renew_places(connection: Connection, most: int) -> int:
    """Name anew some of the places that an earlier version has named, and return how many there were."""
    sql = "SELECT id, latitude, longitude, place FROM stale_places JOIN photos ON id = photo LIMIT ?"
    rows = connection.execute(sql, (most,)).fetchall()
    found = (
        (id_, old, gazetteer.path_at(latitude, longitude))
        for id_, latitude, longitude, old in rows
        if latitude is not None
    )
    if changed := [(new, id_) for id_, old, new in found if new != old]:
        connection.executemany(
            f"UPDATE photos SET place = ?, revision = {next_revision(connection)} WHERE id = ?", changed
        )
    connection.execute(f"DELETE FROM stale_places WHERE photo {IN_LIST}", (as_list(row[0] for row in rows),))
    return len(rows)


def count_stale_places(connection: Connection) -> int:
    return connection.execute("SELECT count(*) FROM stale_places").fetchone()[0]


def of_photos(connection: Connection, ids: Iterable[int]) -> dict[int, dict[str, str]]:
    rows = connection.execute(f"SELECT id, fields FROM photos WHERE id {IN_LIST}", (as_list(ids),))
    return {photo: json.loads(stored) for photo, stored in rows}


def of_field(connection: Connection, name: str, ids: Iterable[int]) -> dict[int, str]:
    """Return one field's value for those of the photos that have it. This is quick if few do."""
    sql = f"SELECT id, json_extract(fields, ?) FROM photos WHERE instr(fields, ?) AND id {IN_LIST}"
    return {photo: value for photo, value in connection.execute(sql, (f"$.{name}", name, as_list(ids))) if value}


def common(connection: Connection, ids: Iterable[int], names: Sequence[str]) -> dict[str, str | None]:
    """Return each named field's value if all of these photos have the same, and None where they differ."""
    values = (f"coalesce(json_extract(fields, '$.' || ?{number}), '')" for number in range(1, len(names) + 1))
    columns = ", ".join(f"iif(min({value}) = max({value}), min({value}), NULL)" for value in values)
    row = connection.execute(f"SELECT {columns} FROM photos WHERE id {IN_LIST}", (*names, as_list(ids))).fetchone()
    return dict(zip(names, row, strict=True))


def state(connection: Connection, photo: int) -> FieldState:
    sql = "SELECT field, on_disk, is_edited, cleared FROM field_marks WHERE photo = ?"
    rows = connection.execute(sql, (photo,)).fetchall()
    return FieldState(
        of_photos(connection, [photo])[photo],
        {name: on_disk for name, on_disk, _, _ in rows if on_disk is not None},
        {name for name, _, is_edited, _ in rows if is_edited},
        {name: cleared for name, _, is_edited, cleared in rows if is_edited and cleared},
    )


def edited(connection: Connection, photo: int) -> set[str]:
    """Name the fields of a photo that the owner has set."""
    sql = "SELECT field FROM field_marks WHERE photo = ? AND is_edited"
    return {name for (name,) in connection.execute(sql, (photo,))}


def edited_by_photo(connection: Connection, ids: Iterable[int]) -> dict[int, list[str]]:
    """Name the fields that the owner has set, for those of the photos that have any."""
    sql = f"SELECT photo, group_concat(field) FROM field_marks WHERE is_edited AND photo {IN_LIST} GROUP BY photo"
    return {photo: names.split(",") for photo, names in connection.execute(sql, (as_list(ids),))}


def set_marks(connection: Connection, photo: int, on_disk: Values, edited: Collection[str]) -> None:
    """Store which of a photo's fields are unsaved, with what its files say, and which the owner has set."""
    names = sorted({*on_disk, *edited})
    connection.execute(f"DELETE FROM field_marks WHERE photo = ? AND field NOT {IN_LIST}", (photo, json.dumps(names)))
    connection.executemany(
        "INSERT INTO field_marks VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE SET on_disk = ?3, is_edited = ?4",
        [(photo, name, on_disk.get(name), name in edited) for name in names],
    )


def set_values(connection: Connection, rows: Collection[tuple[int, str, str]]) -> None:
    """Store the owner's edits. Each row is a photo's id, a field's name and its new value."""
    if not rows:
        return
    photos = of_photos(connection, {row[0] for row in rows})
    connection.executemany(
        "INSERT INTO field_marks VALUES (?1, ?2, nullif(?3, ?4), 1, iif(?4 = '', ?3, NULL)) ON CONFLICT DO UPDATE"
        " SET on_disk = nullif(coalesce(on_disk, ?3), ?4), is_edited = 1, cleared = excluded.cleared",
        [(photo, name, photos[photo].get(name, ""), value) for photo, name, value in rows],
    )
    sql = f"SELECT id, place FROM photos WHERE latitude IS NOT NULL AND id {IN_LIST}"
    places = {id_: (photos[id_].get("position"), place) for id_, place in connection.execute(sql, (as_list(photos),))}
    for photo, name, value in rows:
        photos[photo][name] = value
    # The size and the fingerprint depend on the orientation, and only a new reading gives them.
    turned = (as_list(photo for photo, name, _ in rows if name == "orientation"),)
    connection.execute(f"UPDATE readings SET stamp = NULL WHERE photo {IN_LIST}", turned)
    connection.execute(
        f"UPDATE folders SET stamp = NULL WHERE id IN (SELECT folder FROM photos WHERE id {IN_LIST})", turned
    )
    revision = next_revision(connection)
    connection.executemany(
        f"UPDATE photos SET (revision, {COLUMNS}) = (?{', ?' * len(COLUMNS.split())}) WHERE id = ?",
        (
            (revision, *as_row({name: v for name, v in values.items() if v}, places.get(photo, (None, None))), photo)
            for photo, values in photos.items()
        ),
    )
