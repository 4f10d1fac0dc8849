"""Tracks which photos need saving because of private keywords and categories, which must not travel with a picture.

A photo is unsaved while its files expose such a keyword, lack its mark, or still withhold one that has become public.
"""

import json
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass

from tagbrowser.catalog import baselines, faces, field_values, keyword_list, marks, troubles
from tagbrowser.catalog.baselines import Baseline
from tagbrowser.catalog.database import IN_LIST, Connection, as_list
from tagbrowser.catalog.keyword_merge import FLAT
from tagbrowser.catalog.marks import Marks, State
from tagbrowser.core import keywords, names, privacy
from tagbrowser.records import Problem

# Spelled as in the index keywords_withheld, so that SQLite uses it.
_WITHHELD = """instr(details, '"is_private"') OR instr(details, '"is_category"')"""


@dataclass(frozen=True)
class Rules:
    private: frozenset[str]
    categories: frozenset[str]


NO_RULES = Rules(frozenset(), frozenset())


def rules(connection: Connection) -> Rules:
    rows = connection.execute(f"SELECT path, details FROM keywords WHERE {_WITHHELD}")
    entries = [keyword_list.entry(*row) for row in rows]
    private = frozenset(entry.path for entry in entries if entry.is_private)
    return Rules(private, frozenset(entry.path for entry in entries if entry.is_category))


def withheld(connection: Connection, ids: Iterable[int]) -> dict[int, frozenset[str]]:
    """Return, by photo, the keywords that its last save kept out of the fields that travel."""
    rows = connection.execute(f"SELECT photo, withheld FROM readings WHERE photo {IN_LIST}", (as_list(ids),))
    return {photo: frozenset(json.loads(stored)) for photo, stored in rows}


def set_withheld(connection: Connection, photo: int, branches: Iterable[str]) -> None:
    connection.execute("UPDATE readings SET withheld = ? WHERE photo = ?", (json.dumps(sorted(branches)), photo))


def review_affected(connection: Connection, old: Rules, renamed: Iterable[int]) -> None:
    """Review the photos that a change from the `old` rules affects, and those whose people were `renamed`."""
    new, photos = rules(connection), set(renamed)
    if changed := (old.private ^ new.private) | (old.categories ^ new.categories):
        below = [path for branch in changed for path in keyword_list.within(connection, branch)]
        photos |= marks.photos_on_disk(connection, below)
        photos.update(faces.mentioning(connection, set(map(names.key_of_keyword, below))))
    if photos:
        review(connection, photos)


def review(connection: Connection, ids: Collection[int]) -> None:
    """Record for each of these photos whether the rules call for saving it."""
    now, held_back = rules(connection), withheld(connection, ids)
    connection.execute(f"DELETE FROM troubles WHERE stage = 'leaking' AND photo {IN_LIST}", (as_list(ids),))
    sql = f"""SELECT 1 FROM readings WHERE photo {IN_LIST} AND instr(sources, '"private":[')"""
    if not (now != NO_RULES or any(held_back.values()) or connection.execute(sql, (as_list(ids),)).fetchone()):
        return
    states, with_names = marks.of_photos(connection, ids), private_names(connection, ids, now)
    for photo, files in baselines.of_photos(connection, ids):
        reason = troubles.LEAKING if photo in with_names else _reason(states[photo], files, held_back[photo], now)
        if reason:
            troubles.record(connection, photo, "leaking", [Problem("", reason)])


def private_names(connection: Connection, ids: Collection[int], now: Rules) -> dict[int, list[str]]:
    """Return, by photo, the private names among its faces and people, except namesakes of its public keywords."""
    named = faces.with_names(connection, ids) if now.private else []
    if not named:
        return {}
    below = (path for branch in now.private for path in keyword_list.within(connection, branch))
    secret, states, found = set(map(names.key_of_keyword, below)), marks.of_photos(connection, named), {}
    for photo, values in field_values.of_photos(connection, named).items():
        public = {names.key_of_keyword(k) for k in marks.held(states[photo]) if not privacy.is_private(k, now.private)}
        found[photo] = [n for n in names.listed(values) if names.key(n) in secret and names.key(n) not in public]
    return {photo: each for photo, each in found.items() if each}


def _reason(states: Marks, files: Baseline, held_back: Set[str], now: Rules) -> str | None:
    """Return why a photo needs saving, if it does. Only its files' keywords count: with others it is unsaved anyway."""
    # A save to a sidecar cannot change what the photo itself holds.
    deciding = [each for ending, each in files.items() if ending.endswith(".xmp") and each.lists] or files.values()
    has = [keyword for file in deciding for keyword in file.keywords or ()]
    public = {branch for branch, _ in privacy.public_branches(has, now.private, now.categories)}
    branches = {branch for keyword in has for branch in keywords.lineage(keyword)}
    secret = {each for each in branches if each in now.categories or privacy.is_private(each, now.private)}
    overruled = keywords.all_levels(keyword for keyword, state in states.items() if state == State.OVERRULED)
    words = set(map(keywords.leaf, secret)) - {*map(keywords.leaf, public), *overruled}
    if any(not words.isdisjoint(file.lists.get(name, ())) for file in deciding for name in FLAT):
        return troubles.LEAKING
    marked = {branch for file in deciding for branch in file.private if branch in branches}
    if held_back & public or marked - now.private:
        return troubles.WITHHOLDING
    return troubles.UNMARKED if set(privacy.marks_for(has, now.private)) - marked else None
