"""Edits to the keyword list, which reach every photo."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from tagbrowser.catalog import journal, keyword_list, marks, notes
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import State
from tagbrowser.core import keywords, privacy
from tagbrowser.core.actions import on_keywords
from tagbrowser.editing import changes, collections, order, regions
from tagbrowser.editing.photos import writable
from tagbrowser.errors import InputError
from tagbrowser.records import Action, Keyword, Step

Rewrite = Callable[[str, Mapping[str, str], Collection[str]], str]


def _joined(entry: Keyword, other: Keyword) -> Keyword:
    """Return `entry` with the synonyms and flags of `other` as well."""
    new = [word for word in other.synonyms if word.casefold() != keywords.leaf(entry.path).casefold()]
    merged = (word for word in (*entry.merged, *other.merged) if word in (*entry.synonyms, *new))
    public = {*entry.public_synonyms, *other.public_synonyms}
    return replace(
        entry,
        synonyms=tuple(dict.fromkeys((*entry.synonyms, *new))),
        merged=tuple(dict.fromkeys(word for word in merged if word not in public)),
        never_suggest=entry.never_suggest or other.never_suggest,
        is_category=entry.is_category or other.is_category,
        listed=entry.listed or other.listed,
        is_private=entry.is_private or other.is_private,
        is_person=entry.is_person or other.is_person,
    )


def move(
    connection: Connection, moves: Mapping[str, str], rewrite: Rewrite, synonyms: Collection[str] = ()
) -> Step | None:
    """Rename keywords and all below them. A name that exists merges the two; a longer path nests it.

    `rewrite` gives a saved search's new query from its old one, the moves and the keywords in use. A merged name
    may be a typing slip, so it is exported only if it is among the `synonyms`.
    """
    moves = {keywords.checked(old): writable(new) for old, new in moves.items()}
    entries = keyword_list.entries(connection)
    names = _new_names(entries, moves)
    before = marks.of_photos(connection, marks.photos_marked(connection, names))
    after = {}
    for photo, states in before.items():
        # All leave before any arrives, since a new name may be another's old one.
        after[photo] = {old: state for old, state in states.items() if old not in names or state == State.OVERRULED}
        for path in sorted(states.keys() & names):
            changes.carry_over(after[photo], names[path], states[path])
    in_use = keyword_list.in_use(connection)
    used = {each for path in in_use for each in keywords.lineage(path)}
    arrivals = Counter(moves.values())
    merged = [old for old, new in moves.items() if new != old and (new in used or arrivals[new] > 1)]
    described = {path: Keyword(path) for path in names}
    others = (
        (moves[old], Keyword(old, (keywords.leaf(old),), merged=(keywords.leaf(old),) * (old not in synonyms)))
        for old in merged
    )
    for name, entry in (*((name, entries[path]) for path, name in names.items()), *others):
        described[name] = _joined(described.get(name) or entries.get(name) or Keyword(name), entry)
    hidden = _keep_private(entries, names, described)
    new_names = {path: "" if privacy.is_private(name, hidden) else name for path, name in names.items()}
    values = regions.renamed(connection, before, new_names) + order.following(connection, before, after, names)
    searches = collections.rewritten_searches(connection, lambda query: rewrite(query, moves, in_use))
    action = _move_action(moves, bool(merged))
    if step := journal.apply(connection, action, before, after, described.values(), False, values, names=searches):
        notes.add(connection, notes.RENAMED_KEYWORDS, {**moves, **names})
    return step


def _new_names(paths: Collection[str], moves: Mapping[str, str]) -> dict[str, str]:
    """Return the new path of each keyword that moves. A keyword goes with the nearest of its parents that moves."""
    if absent := moves.keys() - {each for path in paths for each in keywords.lineage(path)}:
        raise InputError(f"There is no keyword “{min(absent)}”.")
    branches = {path: max(filter(moves.__contains__, keywords.lineage(path)), key=len, default="") for path in paths}
    return {path: writable(moves[branch] + path[len(branch) :]) for path, branch in branches.items() if branch}


def _keep_private(entries: Mapping[str, Keyword], names: Mapping[str, str], described: dict[str, Keyword]) -> set[str]:
    """Mark each keyword that leaves a private branch, or it would be exported unnoticed. Return all private ones."""
    was_private = {path for path, entry in entries.items() if entry.is_private}
    private = {path for path, entry in {**entries, **described}.items() if entry.is_private}
    for path, name in sorted(names.items(), key=lambda pair: len(pair[1])):
        if privacy.is_private(path, was_private) and not privacy.is_private(name, private):
            described[name] = replace(described[name], is_private=True)
            private.add(name)
    return private


def _move_action(moves: Mapping[str, str], is_merging: bool) -> Action:
    if len(moves) != 1:
        return Action("merge_keywords" if len(set(moves.values())) == 1 else "move_keywords", count=len(moves))
    return Action("merge_keyword" if is_merging else "rename_keyword", next(iter(moves.items())))


def delete(connection: Connection, branches: Sequence[str]) -> Step | None:
    """Take keywords, and all below them, off every photo and off the list. Rejections stay."""
    entries = keyword_list.entries(connection)
    cut = set(map(keywords.checked, branches))
    deleted = {path for path in entries if not cut.isdisjoint(keywords.lineage(path))}
    before = marks.of_photos(connection, marks.photos_marked(connection, deleted))
    after = {
        photo: {path: state for path, state in states.items() if state < 0 or path not in deleted}
        for photo, states in before.items()
    }
    action = Action("delete_keywords", tuple(branches) if len(branches) == 1 else (), len(branches))
    values = regions.renamed(connection, before, dict.fromkeys(deleted, "")) + order.following(
        connection, before, after
    )
    if step := journal.apply(connection, action, before, after, map(Keyword, deleted), values=values):
        notes.add(connection, notes.RENAMED_KEYWORDS, dict.fromkeys(deleted | cut, ""))
    return step


def describe(connection: Connection, described: Sequence[Keyword]) -> Step | None:
    """Set keywords' synonyms and flags."""
    old, entries = keyword_list.entries(connection), []
    for entry in described:
        path, synonyms = writable(entry.path), tuple(dict.fromkeys(map(keywords.checked, entry.synonyms)))
        merged = tuple(word for word in old.get(path, entry).merged if word in synonyms)
        entries.append(replace(entry, path=path, synonyms=synonyms, merged=merged))
    if len(entries) == 1 and entries[0].is_private != old.get(entries[0].path, Keyword("")).is_private:
        return _store(connection, _privacy_action(entries[0]), entries)
    return _store(connection, on_keywords("describe_keywords", [entry.path for entry in entries], most=1), entries)


def set_private(connection: Connection, keyword: str, is_private: bool) -> Step | None:
    entries = keyword_list.entries(connection)
    if not any(keywords.is_within(path, keyword) for path in entries):
        raise InputError(f"There is no keyword “{keyword}”.")
    entry = replace(entries.get(keyword) or Keyword(keyword), is_private=is_private)
    return _store(connection, _privacy_action(entry), [entry])


def _privacy_action(entry: Keyword) -> Action:
    return on_keywords("make_private" if entry.is_private else "make_public", [entry.path])


def import_entries(connection: Connection, imported: Iterable[Keyword]) -> Step | None:
    entries = keyword_list.entries(connection)
    wanted = (entry for entry in imported if not keywords.is_housekeeping(entry.path))
    joined = [_joined(entries.get(entry.path) or Keyword(entry.path), entry) for entry in wanted]
    return _store(connection, Action("import_keywords", count=len(joined)), joined)


def _store(connection: Connection, action: Action, changed: Sequence[Keyword]) -> Step | None:
    """Store changed keywords. A name that becomes private is removed from every photo's faces and people."""
    entries = keyword_list.entries(connection)
    private = {new.path for new in changed if new.is_private > entries.get(new.path, Keyword(new.path)).is_private}
    hidden = {path: "" for path in entries if privacy.is_private(path, private)}
    values = regions.renamed(connection, marks.photos_marked(connection, hidden), hidden)
    return journal.apply(connection, action, entries=changed, values=values)
