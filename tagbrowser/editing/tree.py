"""Edits to the keyword list, which reach every photo."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tagbrowser.catalog import journal, keyword_list, marks, readings, troubles
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.marks import State
from tagbrowser.core import keywords
from tagbrowser.editing import changes, regions
from tagbrowser.editing.photos import writable
from tagbrowser.errors import InputError
from tagbrowser.records import Keyword, Problem, Step


def _joined(entry: Keyword, other: Keyword) -> Keyword:
    """`entry`, with what was said about `other` as well."""
    return replace(
        entry,
        synonyms=tuple(dict.fromkeys(entry.synonyms + other.synonyms)),
        never_suggest=entry.never_suggest or other.never_suggest,
        is_category=entry.is_category or other.is_category,
        listed=entry.listed or other.listed,
        is_private=entry.is_private or other.is_private,
    )


def rename(database: Database, old: str, new: str) -> Step | None:
    """Rename a keyword and all below it. A name that exists merges the two; a longer path nests it."""
    old, new = keywords.checked(old), writable(new)
    with database.write() as connection:
        entries = keyword_list.entries(connection)
        names = {path: writable(new + path[len(old) :]) for path in entries if keywords.is_within(path, old)}
        if not names:
            raise InputError(f"There is no keyword “{old}”.")
        before = marks.of_photos(connection, marks.photos_marked(connection, names))
        after = {}
        for photo, states in before.items():
            # All leave before any arrives, since a new name may be another's old one.
            after[photo] = {
                path: state for path, state in states.items() if path not in names or state == State.OVERRULED
            }
            for path in states.keys() & names:
                changes.carry(after[photo], names[path], states[path])
        described = {path: Keyword(path) for path in names}
        for path, name in names.items():
            described[name] = _joined(described.get(name) or entries.get(name) or Keyword(name), entries[path])
        merging = new != old and any(keywords.is_within(path, new) for path in keyword_list.in_use(connection))
        label = f"Merge “{old}” into “{new}”" if merging else f"Rename “{old}” to “{new}”"
        hidden = {path for path, entry in (entries | described).items() if entry.is_private}
        new_names = {path: "" if hidden.intersection(keywords.lineage(name)) else name for path, name in names.items()}
        values = regions.renamed(connection, dict.fromkeys(before, new_names))
        return journal.apply(connection, label, before, after, described.values(), False, values)


def delete(database: Database, branches: Sequence[str]) -> Step | None:
    """Take keywords, and all below them, off every photo and off the list. Rejections stay."""
    with database.write() as connection:
        entries = keyword_list.entries(connection)
        cut = set(map(keywords.checked, branches))
        doomed = {path for path in entries if not cut.isdisjoint([path, *keywords.ancestors(path)])}
        before = marks.of_photos(connection, marks.photos_marked(connection, doomed))
        after = {
            photo: {path: state for path, state in states.items() if state < 0 or path not in doomed}
            for photo, states in before.items()
        }
        label = f"Delete “{branches[0]}”" if len(branches) == 1 else f"Delete {len(branches)} keywords"
        values = regions.following(connection, before, after)
        return journal.apply(connection, label, before, after, map(Keyword, doomed), values=values)


def describe(database: Database, entry: Keyword) -> Step | None:
    """Set a keyword's synonyms and flags."""
    synonyms = tuple(dict.fromkeys(map(keywords.checked, entry.synonyms)))
    entry = replace(entry, path=writable(entry.path), synonyms=synonyms)
    with database.write() as connection:
        return _store(connection, f"Change “{keywords.leaf(entry.path)}”", [entry])


def set_private(database: Database, keyword: str, is_private: bool) -> Step | None:
    with database.write() as connection:
        entries = keyword_list.entries(connection)
        if not any(keywords.is_within(path, keyword) for path in entries):
            raise InputError(f"There is no keyword “{keyword}”.")
        label = (
            f"Keep “{keywords.leaf(keyword)}” out of exported files"
            if is_private
            else f"Export “{keywords.leaf(keyword)}”"
        )
        return _store(connection, label, [replace(entries.get(keyword) or Keyword(keyword), is_private=is_private)])


def import_entries(database: Database, imported: Iterable[Keyword]) -> Step | None:
    with database.write() as connection:
        entries = keyword_list.entries(connection)
        joined = [
            _joined(entries.get(entry.path) or Keyword(entry.path), entry)
            for entry in imported
            if not keywords.is_housekeeping(entry.path)
        ]
        return _store(connection, f"Import a list of {len(joined):,} keywords", joined)


def _store(connection: Connection, label: str, changed: Sequence[Keyword]) -> Step | None:
    """A photo whose files give out a word that is now withheld becomes unsaved."""
    entries = keyword_list.entries(connection)
    pairs = [(entry, entries.get(entry.path) or Keyword(entry.path)) for entry in changed]
    private = {new.path for new, old in pairs if new.is_private > old.is_private}
    withheld = private | {new.path for new, old in pairs if new.is_category > old.is_category}
    below = [path for path in entries if not withheld.isdisjoint(keywords.lineage(path))]
    words = set(
        map(keywords.leaf, [*withheld, *(path for path in below if not private.isdisjoint(keywords.lineage(path)))])
    )
    for photo in readings.giving_out(connection, marks.photos_marked(connection, below), words):
        troubles.record(connection, photo, "leaking", [Problem("", troubles.LEAKING)])
    hidden = {path: "" for path in below if not private.isdisjoint(keywords.lineage(path))}
    values = regions.renamed(connection, dict.fromkeys(marks.photos_marked(connection, hidden), hidden))
    return journal.apply(connection, label, entries=changed, values=values)
