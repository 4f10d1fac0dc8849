"""Computing the counts and trees that the sidebar shows. These functions run in a lane."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core import keywords
from tagbrowser.core.snapshot import KeywordTable, PhotoTable
from tagbrowser.gui.app.location import Location
from tagbrowser.gui.widgets import wording
from tagbrowser.gui.widgets.completion import Completions, completions
from tagbrowser.library import Library
from tagbrowser.records import Facet, Folder, Keyword, PhotoCollection, Problem, Repairs, Scope
from tagbrowser.searching import facets
from tagbrowser.suggesting.words.lexicon import ones_table
from tagbrowser.suggesting.words.vocabulary import starter_keywords

ALL_FOLDERS = ""


@dataclass(frozen=True)
class Node:
    key: str
    parent: str | None
    label: str
    count: int | None
    about: str = ""
    is_dim: bool = False
    icon: str = ""


@dataclass(frozen=True)
class Counts:
    views: Mapping[str, int]
    unsaved: int  # in the whole library
    incomplete: int  # how many of those are unsaved because their sidecars are incomplete
    problems: list[Problem]
    folder_nodes: Sequence[Node]
    collections: Sequence[PhotoCollection] = ()
    repairs: Repairs = field(default_factory=Repairs)


@dataclass(frozen=True)
class KeywordSummary:
    entries: Mapping[str, Keyword]
    nodes: Sequence[Node]
    completions: Completions
    uses: Mapping[str, int]
    # The inputs, kept for the next update.
    table: KeywordTable
    branches: csr_array


_NO_CELLS = csr_array((0, 0), dtype=np.float32)
NO_KEYWORDS = KeywordSummary({}, (), Completions(), {}, KeywordTable.from_files((), _NO_CELLS), _NO_CELLS)


def counts(library: Library, folder: str | None) -> Counts:
    problems, counted = library.problems(folder), ("all", "untagged", "unfinished", "unsaved", "overruled")
    views = {view: library.count(Location(folder, view).scope) for view in counted} | {"problems": len(problems)}
    return Counts(
        views,
        library.count(Scope(view="unsaved")),
        library.indexing.count_incomplete_sidecars(),
        problems,
        folder_nodes(library.folders()),
        library.collections(),
        library.repairs(),
    )


def folder_nodes(folders: Sequence[Folder]) -> list[Node]:
    """Make the folder tree, parents first. Each count includes the subfolders."""
    roots = {folder.path for folder in folders if folder.is_root}
    offline = {folder.path for folder in folders if folder.offline}
    totals: Counter[str] = Counter()
    parents: dict[str, str] = {}
    for folder in folders:
        chain = [folder.path]
        while (above := os.path.dirname(chain[-1])) != chain[-1]:
            chain.append(above)
        top = max((depth for depth, path in enumerate(chain) if path in roots), default=0)
        parents |= dict(zip(chain[: top + 1], [*chain[1 : top + 1], ALL_FOLDERS], strict=True))
        totals.update(dict.fromkeys(chain[: top + 1], folder.photos))
    nodes = [Node(ALL_FOLDERS, None, "All folders", sum(folder.photos for folder in folders))]
    for path in sorted(parents, key=lambda path: [(part.casefold(), part) for part in path.split(os.sep)]):
        label = (os.path.basename(path) or path) + (" (offline)" if path in offline else "")
        nodes.append(Node(path, parents[path], label, totals[path], path, path in offline))
    return nodes


def facet_nodes(found: Sequence[Facet]) -> list[Node]:
    terms = {each.path: each.term for each in found}
    return [Node(each.term, terms.get(each.path[:-1]), each.path[-1], each.photos) for each in found]


def filter_values(photos: PhotoTable, collections: Sequence[PhotoCollection]) -> list[tuple[str, str]]:
    """List the (filter, value) pairs that the search field can complete."""
    terms = (term.partition(":") for name in facets.NAMES for term in facets.fixed(name))
    known = {
        "collection": [each.name for each in collections],
        "place": dict.fromkeys(keywords.all_levels(photos.place.names[1:])),
        "camera": photos.camera.names[1:],
        "lens": photos.lens.names[1:],
        "type": ("jpeg", "raw", "heic", "png", "tiff"),
    }
    return [*((name, value) for name in known for value in known[name]), *((name, value) for name, _, value in terms)]


def _branches(table: KeywordTable, paths: Sequence[str]) -> csr_array:
    """Return a (keywords, paths) matrix with a one where the keyword is the path or lies below it."""
    index = {path: at for at, path in enumerate(paths)}
    lineages = (keywords.lineage(entry.path) for entry in table.entries)
    return ones_table(([index[branch] for branch in each if branch in index] for each in lineages), len(paths))


def _about(entry: Keyword) -> str:
    synonyms = f"Synonyms: {', '.join(entry.public_synonyms)}" if entry.public_synonyms else ""
    former = f"Also found as {', '.join(entry.merged)}" if entry.merged else ""
    flags = {
        "Never suggested": entry.never_suggest,
        "Kept out of exported files": entry.is_private,
        "A category": entry.is_category,
        "A person": entry.is_person,
    }
    return "\n".join(filter(None, (wording.path_of(entry.path), synonyms, former, *filter(flags.get, flags))))


def _node(entry: Keyword, count: int) -> Node:
    return Node(
        key=entry.path,
        parent=entry.path.rpartition(keywords.SEPARATOR)[0] or None,
        label=keywords.leaf(entry.path) + " ⊘" * entry.never_suggest + " (private)" * entry.is_private,
        count=count,
        about=_about(entry),
        is_dim=not count or entry.never_suggest,
    )


def words(library: Library, before: KeywordSummary = NO_KEYWORDS) -> KeywordSummary:
    """Summarise the keywords, reusing `before`. Most edits change only counts, which is quick for any list."""
    table, old = library.catalog.keyword_table(), before.table
    if table is old:
        return before
    uses = dict(zip(table.column, table.counts.tolist(), strict=True))
    if table.entries is old.entries and _same_are_shown(old, table):
        entries, branches, known = before.entries, before.branches, {node.key: node for node in before.nodes}
        paths, completing = list(known), before.completions.by_use(uses)
    else:
        own, known = table.owners(), {}
        entries = {parent: Keyword(parent) for entry in own for parent in keywords.ancestors(entry.path)}
        entries |= {entry.path: entry for entry in own}
        paths = keywords.in_tree_order(entries)
        branches, completing = _branches(table, paths), completions(own, starter_keywords())
    # A photo counts once for a branch, however many of its keywords it has.
    counts = np.bincount((table.assigned @ branches).indices, minlength=len(paths)).tolist()
    nodes = [
        known[path] if path in known and known[path].count == count else _node(entries[path], count)
        for path, count in zip(paths, counts, strict=True)
    ]
    return KeywordSummary(entries, nodes, completing, uses, table, branches)


def _same_are_shown(old: KeywordTable, new: KeywordTable) -> bool:
    return all(new.entries[column].listed for column in np.flatnonzero((old.counts > 0) != (new.counts > 0)))
