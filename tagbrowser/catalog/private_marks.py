"""Makes private the keywords that files mark as private, so that the mark reaches another catalogue.

A file can only set the mark. An old copy that lacks it must not make a name public on every photo.
"""

from collections.abc import Sequence, Set
from dataclasses import replace

from tagbrowser.catalog import baselines, journal, keyword_list, marks, withholding
from tagbrowser.catalog.database import Connection
from tagbrowser.core.actions import on_keywords
from tagbrowser.core.privacy import marks_for
from tagbrowser.records import Keyword, Source


def in_files(sources: Sequence[Source]) -> list[tuple[Source, str]]:
    """List the marks that count, each with its file: a sidecar decides over its image."""
    overruled = {name for each in sources if each.keywords is not None for name in each.describes}
    deciding = (each for each in sources if each.private and each.name not in overruled)
    return [(each, branch) for each in deciding for branch in marks_for(each.keywords or (), set(each.private))]


def adopt(connection: Connection, photo: int, marked: Set[str], is_new: bool) -> None:
    """Take over the marks that have appeared in a photo's files. That is a step in History if other photos change."""
    for branch in sorted(marked - withholding.rules(connection).private) if marked else ():
        others = marks.photos_marked(connection, keyword_list.within(connection, branch)) - {photo}
        files = (file for _, each in baselines.of_photos(connection, others) for file in each.values())
        if is_new and any(branch in file.private for file in files):
            continue  # the owner has taken off a mark that their files still have
        entry = replace(keyword_list.entries(connection).get(branch, Keyword(branch)), is_private=True)
        if others or not is_new:
            journal.apply(connection, on_keywords("make_private", [branch]), entries=[entry])
        else:
            (id_,) = keyword_list.ids(connection, [branch]).values()
            keyword_list.set_details(connection, [(id_, keyword_list.details(entry))])
