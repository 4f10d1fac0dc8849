"""What arrives from other programs is a step in the history: one step for a whole refresh or save."""

import time
from collections.abc import Iterable, Mapping, Sequence

from tagbrowser.catalog import journal, keyword_list
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.folders import storable
from tagbrowser.catalog.marks import State
from tagbrowser.core import keywords
from tagbrowser.core.fields import FIELDS

_MOST_NAMED = 3


class Arrivals:
    """The step of one run. It grows for as long as it is the newest."""

    def __init__(self) -> None:
        self._step: tuple[int, str] | None = None  # its id and label
        self.count = 0  # of the photos that changed
        self._photos: dict[int, str] = {}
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
        """Note changes that have been made to a photo: each keyword's and each field's state before and after."""
        if not (marks or values):
            return
        newest = connection.execute("SELECT id, label, undone FROM steps ORDER BY id DESC LIMIT 1").fetchone()
        if self._step is None or newest != (*self._step, 0) or photo in self._photos:
            self._photos, self._fields, self._keywords = {}, {}, {}
            step = journal.begin(connection, "", 0)
        else:
            step = self._step[0]
        ids = keyword_list.ids(connection, marks)
        journal.add_rows(
            connection, step, "marks", [(photo, ids[word], *map(int, pair)) for word, pair in marks.items()]
        )
        journal.add_rows(connection, step, "values", [(photo, *row, True) for row in values])
        journal.touch(connection, [photo])
        self.count += 1
        self._photos[photo] = name
        self._fields |= dict.fromkeys("flag" if row[0] == "stars_before" else row[0] for row in values)
        self._keywords |= dict.fromkeys(marks)
        self._step = (step, storable(self._label()))
        sql = "UPDATE steps SET (label, photos, made) = (?, ?, ?) WHERE id = ?"
        connection.execute(sql, (self._step[1], len(self._photos), time.time(), step))

    def _label(self) -> str:
        named = _named((FIELDS[name].label for name in self._fields), len(self._fields), "fields")
        named += _named((f"“{keywords.leaf(word)}”" for word in self._keywords), len(self._keywords), "keywords")
        where = f" in {next(iter(self._photos.values()))}" if len(self._photos) == 1 else ""
        return f"Another program changed {', '.join(named)}{where}"


def _named(names: Iterable[str], count: int, kind: str) -> list[str]:
    return list(names) if count <= _MOST_NAMED else [f"{count:,} {kind}"]
