"""Notices of what needs putting right though the owner has edited nothing."""

from collections.abc import Callable
from functools import partial

from tagbrowser.core import formatting
from tagbrowser.gui.app.session import Notice, Session
from tagbrowser.gui.sidebar.summary import Counts
from tagbrowser.searching.query import quote_filter


class RepairNotices:
    """Each is shown when its count changes, so that one that was dismissed stays so."""

    def __init__(self, session: Session, save: Callable[[], None], search: Callable[[str], None]) -> None:
        self._session, self._save, self._search = session, save, search
        self._shown: dict[str, str] = {}

    def show(self, counts: Counts) -> None:
        if self._session.lanes["saving"].is_busy():
            return
        incomplete, shifting, suspects = counts.incomplete, counts.repairs.shifting, counts.repairs.suspects
        text = f"{formatting.incomplete_sidecars(incomplete)} Saving completes the sidecars." * bool(incomplete)
        self._tell(Notice(text, "sidecars", "Save", self._save))
        text = f"{formatting.shifting_sidecars(shifting)} Saving mends them." * bool(shifting)
        self._tell(Notice(text, "times", "Save", self._save))
        if suspects:
            look = partial(self._search, quote_filter("collection", suspects.name))
            self._tell(
                Notice(formatting.suspect_rejections(suspects.photos or 0, suspects.name), "suspects", "Show", look)
            )
        else:
            self._tell(Notice("", "suspects"))

    def _tell(self, notice: Notice) -> None:
        if self._shown.get(notice.topic, "") != notice.text:
            self._shown[notice.topic] = notice.text
            self._session.noticed.emit(notice)
