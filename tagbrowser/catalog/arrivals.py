"""Records other programs' edits in the undo history, as one step for a whole refresh or save."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tagbrowser.catalog import journal, keyword_list
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.marks import State
from tagbrowser.core import actions
from tagbrowser.records import Action


class Arrivals:
    """Collects the edits that one run finds. They join one step for as long as that step is the newest."""

    def __init__(self) -> None:
        self.count = 0  # of the photos that changed
        self._step, self._action = 0, Action("outside_edit")
        self._photos: set[int] = set()
        self._fields: dict[str, None] = {}
        self._keywords: dict[str, None] = {}

    def record(
        self,
        connection: Connection,
        photo: int,
        name: str,
        marks: Mapping[str, tuple[State, State]],
        values: Sequence[tuple[str, str, str]],
    ) -> None:
        """Journal the changes already made to a photo, given as each keyword's and field's state before and after."""
        if not (marks or values):
            return
        is_growing = photo not in self._photos and journal.is_newest(connection, self._step, self._action)
        if not is_growing:
            self._photos, self._fields, self._keywords = set(), {}, {}
        self.count += 1
        self._photos.add(photo)
        self._fields |= dict.fromkeys("flag" if row[0] == "stars_before" else row[0] for row in values)
        self._keywords |= dict.fromkeys(marks)
        action = actions.on_keywords("outside_edit", self._keywords)
        self._action = replace(action, fields=tuple(self._fields), file="" if is_growing else name)
        if is_growing:
            journal.amend(connection, self._step, self._action, len(self._photos))
        else:
            self._step = journal.begin(connection, self._action, 1)
        ids = keyword_list.ids(connection, marks)
        rows = [(photo, ids[word], *map(int, pair)) for word, pair in marks.items()]
        journal.add_rows(connection, self._step, "marks", rows)
        journal.add_rows(connection, self._step, "values", [(photo, *row, True) for row in values])
        journal.touch(connection, [photo])
