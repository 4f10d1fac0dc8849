"""The three-way merges of the keyword list and of the list of collections, and the names that have changed here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tagbrowser.catalog import collections, keyword_list, notes
from tagbrowser.catalog.database import Connection
from tagbrowser.core import keywords
from tagbrowser.core.text import caseless
from tagbrowser.editing.collections import MAX_NAME
from tagbrowser.importing.contents import Work
from tagbrowser.records import Difference, Keyword, Omission, PhotoCollection
from tagbrowser.searching import rewriting

_FLAGS = ("never_suggest", "is_category", "listed", "is_private", "is_person")
Definitions = Mapping[str, str | None]  # by a collection's name: its query, if it is a saved search


@dataclass(frozen=True)
class Renames:
    """The keywords and collections that the owner has renamed here, or deleted (""), and not used again since."""

    keywords: Mapping[str, str]
    collections: Mapping[str, str]

    @classmethod
    def read(cls, connection: Connection) -> "Renames":
        words, names = (notes.renamed(connection, each) for each in (notes.RENAMED_KEYWORDS, notes.RENAMED_COLLECTIONS))
        in_use = {path for each in keyword_list.in_use(connection) for path in keywords.lineage(each)} if words else ()
        existing = {each.name for each in collections.listed(connection)} if names else ()
        return cls(
            {old: new for old, new in words.items() if old not in in_use},
            {old: new for old, new in names.items() if old not in existing},
        )

    def keyword(self, path: str) -> str:
        """Return a keyword's path here. One that is new below a renamed parent goes with that."""
        branch = max(filter(self.keywords.get, keywords.ancestors(path)), key=len, default="")
        return self.keywords.get(path, self.keywords[branch] + path[len(branch) :] if branch else path)

    def of_work(self, work: Work) -> Work:
        if not (self.keywords or self.collections):
            return work
        marks = sorted(work.keywords.items(), key=lambda mark: mark[1])  # of two that were merged, one that it has wins
        faces = ((face, self.keyword(face.keyword)) for face in work.faces)
        return Work(
            {new: state for path, state in marks if (new := self.keyword(path))},
            work.values,
            list(dict.fromkeys(new for name in work.collections if (new := self.collections.get(name, name)))),
            [face._replace(keyword=new) for face, new in faces if new or not face.keyword],
        )

    def of_definitions(self, given: Definitions, paths: Sequence[str]) -> dict[str, str | None]:
        """Rename collections, and what saved searches refer to. `paths` are the keywords that those may mean."""
        moves = {old: new for old, new in self.keywords.items() if new}

        def rewritten(query: str) -> str:
            for old, new in self.collections.items():
                query = rewriting.after_collection_rename(query, old, new) if new else query
            return rewriting.after_keyword_moves(query, moves, paths) if moves else query

        return {
            new: query and rewritten(query)
            for name, query in given.items()
            if (new := self.collections.get(name, name))
        }


def _merged_words(base: Sequence[str], theirs: Sequence[str], here: Sequence[str]) -> tuple[str, ...]:
    kept = (word for word in here if word in theirs or word not in base)
    return tuple(dict.fromkeys([*kept, *(word for word in theirs if word not in base)]))


def merged_entries(
    base: Iterable[Keyword], theirs: Iterable[Keyword], here: Mapping[str, Keyword], renames: Renames
) -> list[Keyword]:
    """Return the entries of the keyword list that change."""
    before, now = ({entry.path: entry for entry in each} for each in (base, theirs))
    found = dict[str, Keyword]()
    for path in dict.fromkeys([*before, *now]):
        was, entry = before.get(path) or Keyword(path), now.get(path) or Keyword(path)
        if entry != was and (name := renames.keyword(path)):
            own = found.get(name) or here.get(name) or Keyword(name)
            flags = {flag: getattr(entry, flag) for flag in _FLAGS if getattr(entry, flag) != getattr(was, flag)}
            if path not in now:  # it may still be on photos here
                flags.pop("is_private", None)
            synonyms = _merged_words(was.synonyms, entry.synonyms, own.synonyms)
            merged = tuple(word for word in _merged_words(was.merged, entry.merged, own.merged) if word in synonyms)
            found[name] = replace(own, synonyms=synonyms, merged=merged, **flags)
    return [entry for path, entry in found.items() if entry != here.get(path, Keyword(path))]


@dataclass(frozen=True)
class CollectionChanges:
    usable: Mapping[str, PhotoCollection | None]  # by their name there: the collection here, or None if it is new
    created: Definitions
    deleted: Sequence[PhotoCollection]  # saved searches that are replaced or gone
    abandoned: Sequence[PhotoCollection]  # collections that are gone there, to delete if they end up empty


def merged_collections(
    base: Definitions,
    theirs: Definitions,
    existing: Iterable[PhotoCollection],
    differences: list[Difference],
    omissions: list[Omission],
) -> CollectionChanges:
    here = {caseless(each.name): each for each in existing}
    usable, created, deleted, abandoned = {}, dict[str, str | None](), [], list[PhotoCollection]()
    for name, query in theirs.items():
        own = here.get(caseless(name))
        if not 0 < len(name) <= MAX_NAME or (own and (own.query is None) != (query is None)):
            omissions.append(Omission("collection", name[: 2 * MAX_NAME]))
        elif query is None:
            usable[name] = own
            created |= {} if own else {name: None}
        elif own and query not in (own.query, base.get(name)) and own.query != base.get(name):
            differences.append(Difference("", "search", own.query or "", query, "kept"))
        elif query != base.get(name) and not (own and own.query == query):
            created[name] = query
            deleted += [own] if own else []
    staying = set(map(caseless, theirs))
    for name, query in base.items():
        if caseless(name) not in staying and (own := here.get(caseless(name))) and own.query == query:
            (abandoned if query is None else deleted).append(own)
            usable |= {name: own} if query is None else {}
    return CollectionChanges(usable, created, deleted, abandoned)
