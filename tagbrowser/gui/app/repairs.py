"""Notices of what needs putting right though the owner has edited nothing."""

from collections.abc import Callable
from functools import partial

from tagbrowser.core import formatting
from tagbrowser.gui.app.session import Notice, Session
from tagbrowser.gui.sidebar.summary import Counts
from tagbrowser.records import PhotoCollection
from tagbrowser.searching.query import quote_filter


class RepairNotices:
    """Each is shown when its count changes, so that one that was dismissed stays so."""

    def __init__(self, session: Session, save: Callable[[], None], search: Callable[[str], None]) -> None:
        self._session, self._save, self._search = session, save, search
        self._shown: dict[str, str] = {}

    def show(self, counts: Counts) -> None:
        if self._session.lanes["saving"].is_busy():
            return
        incomplete, shifting = counts.incomplete, counts.repairs.shifting
        completes = f"{formatting.incomplete_sidecars(incomplete)} Saving completes the sidecars." * bool(incomplete)
        mends = f"{formatting.shifting_sidecars(shifting)} Saving mends them." * bool(shifting)
        suspects = self._of_suspects(counts.repairs.suspects)
        notices = (
            Notice(completes, "sidecars", "Save", self._save),
            Notice(mends, "times", "Save", self._save),
            suspects,
        )
        new = [notice for notice in notices if self._shown.get(notice.topic, "") != notice.text]
        # It stays on top, since a save would write the mistaken rejections to files.
        for notice in [*new, suspects] if any(notice.text for notice in new) else new:
            self._shown[notice.topic] = notice.text
            self._session.noticed.emit(notice)

    def _of_suspects(self, collection: PhotoCollection | None) -> Notice:
        if collection is None:
            return Notice("", "suspects")
        text = formatting.suspect_rejections(collection.photos or 0, collection.name)
        return Notice(text, "suspects", "Show", partial(self._search, quote_filter("collection", collection.name)))
