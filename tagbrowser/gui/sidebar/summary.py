"""The counts and trees that the sidebar shows, worked out off the GUI thread."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core import keywords
from tagbrowser.core.snapshot import KeywordTable, PhotoTable
from tagbrowser.gui.widgets import wording
from tagbrowser.gui.widgets.completion import Completions, completions
from tagbrowser.library import Library
from tagbrowser.records import Facet, Folder, Keyword, PhotoCollection, Problem, Scope
from tagbrowser.searching import facets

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
    incomplete: int  # of those, for their sidecars
    problems: list[Problem]
    folders: Sequence[Folder]
    folder_nodes: Sequence[Node]
    collections: Sequence[PhotoCollection] = ()
    videos: int = 0


@dataclass(frozen=True)
class Words:
    entries: Mapping[str, Keyword]
    nodes: Sequence[Node]
    completions: Completions
    uses: Mapping[str, int]


def counts(library: Library, folder: str | None) -> Counts:
    problems, folders = library.problems(folder), library.folders()
    views = {
        "all": library.count(Scope(folder)),
        "untagged": library.count(Scope(folder, "untagged")),
        "unfinished": library.count(Scope(folder, "unfinished")),
        "unsaved": library.count(Scope(folder, "unsaved")),
        "overruled": library.count(Scope(folder, "overruled")),
        "problems": len(problems),
    }
    return Counts(
        views,
        library.count(Scope(view="unsaved")),
        library.incomplete_sidecars(),
        problems,
        folders,
        folder_nodes(folders),
        library.collections(),
        library.videos(folder),
    )


def folder_nodes(folders: Sequence[Folder]) -> list[Node]:
    """Parents first. Each counts its subfolders too."""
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
    """What the search field can complete, each with the name of its filter."""
    terms = (term.partition(":") for name in facets.NAMES for term in facets.fixed(name))
    known = {
        "collection": [each.name for each in collections],
        "place": dict.fromkeys(keywords.all_levels(photos.place.names[1:])),
        "camera": photos.camera.names[1:],
        "lens": photos.lens.names[1:],
        "type": ("jpeg", "raw", "heic", "png", "tiff"),
    }
    return [*((name, value) for name in known for value in known[name]), *((name, value) for name, _, value in terms)]


def _branch_counts(table: KeywordTable, paths: Sequence[str]) -> list[int]:
    """Photos that have each path or anything below it, each counted once."""
    index = {path: at for at, path in enumerate(paths)}
    pairs = [
        (column, index[branch])
        for column, entry in enumerate(table.entries)
        for branch in (entry.path, *keywords.ancestors(entry.path))
        if branch in index
    ]
    if not pairs:
        return [0] * len(paths)
    below = csr_array((np.ones(len(pairs), np.float32), np.array(pairs).T), shape=(len(table.entries), len(paths)))
    return np.bincount((table.assigned @ below).indices, minlength=len(paths)).tolist()


def _about(entry: Keyword) -> str:
    synonyms = f"Synonyms: {', '.join(entry.synonyms)}" if entry.synonyms else ""
    flags = {
        "Never suggested": entry.never_suggest,
        "Kept out of exported files": entry.is_private,
        "A category": entry.is_category,
    }
    return "\n".join(filter(None, (wording.path_of(entry.path), synonyms, *filter(flags.get, flags))))


def words(library: Library) -> Words:
    own = library.keywords()
    entries = {parent: Keyword(parent) for entry in own for parent in keywords.ancestors(entry.path)}
    entries |= {entry.path: entry for entry in own}
    paths = keywords.in_tree_order(entries)
    nodes = [
        Node(
            key=path,
            parent=path.rpartition(keywords.SEPARATOR)[0] or None,
            label=keywords.leaf(path) + " ⊘" * entries[path].never_suggest + " (private)" * entries[path].is_private,
            count=count,
            about=_about(entries[path]),
            is_dim=not count or entries[path].never_suggest,
        )
        for path, count in zip(paths, _branch_counts(library.keyword_table(), paths), strict=True)
    ]
    return Words(entries, nodes, completions(own, library.starter_keywords()), {e.path: own[e] for e in own})
