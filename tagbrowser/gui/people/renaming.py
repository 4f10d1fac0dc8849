"""Deciding whether a new name for a person's faces renames their keyword, and to what."""

from collections.abc import Sequence

from tagbrowser.core import keywords
from tagbrowser.library import Library
from tagbrowser.records import FaceGroup, Scope


def people_only_in(library: Library, folder: str | None, groups: Sequence[FaceGroup]) -> set[str]:
    """Find the people whose keyword is on no photo outside `folder`. Only theirs may be renamed everywhere."""
    photos, table = library.catalog.tables()
    columns = {group.name: table.column[group.name] for group in groups if group.name and group.name in table.column}
    here = table.assigned[photos.rows(library.ids(Scope(folder)))].sum(axis=0) if folder else table.counts
    return {name for name, column in columns.items() if 0 < table.counts[column] == here[column]}


def new_keyword(library: Library, typed: str, old: Sequence[str]) -> str:
    """Return the keyword for a typed name. A new name keeps the old parent: `People|Anna` becomes `People|Anne`."""
    keyword = library.catalog.resolve_keyword(typed)
    is_new = keywords.SEPARATOR not in keyword and keyword not in {each.path for each in library.keywords()}
    return keywords.SEPARATOR.join([*keywords.levels(old[0])[:-1], keyword]) if old and is_new else keyword
