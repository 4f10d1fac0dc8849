"""Notices about files and rejections that need repair although the owner has edited nothing."""

from collections.abc import Callable
from functools import partial

from tagbrowser.core import formatting
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.sidebar.summary import Counts
from tagbrowser.searching.query import quote_filter


class RepairNotices:
    """Shows each notice only when its count changes, so that a dismissed notice stays dismissed."""

    def __init__(self, session: Session, save: Callable[[], None], search: Callable[[str], None]) -> None:
        self._session, self._save, self._search = session, save, search
        self._shown: dict[str, int] = {}  # the last count of each topic

    def show(self, counts: Counts) -> None:
        if self._session.lanes["saving"].is_busy():
            return
        suspects = counts.repairs.suspects
        now = {"sidecars": counts.incomplete, "times": counts.repairs.shifting}
        now["suspects"] = (suspects.photos or 0) if suspects else 0
        changed = [topic for topic, count in now.items() if self._shown.get(topic, 0) != count]
        self._shown = now
        # The notice of mistaken rejections stays on top, since a save would write them to files.
        for topic in [*changed, "suspects"] if any(now[topic] for topic in changed) else changed:
            self._notify(topic, now[topic], suspects.name if suspects else "")

    def _notify(self, topic: str, count: int, collection: str) -> None:
        notify = self._session.notify
        if not count:
            self._session.withdraw(topic)
        elif topic == "sidecars":
            notify(f"{formatting.incomplete_sidecars(count)} Saving completes the sidecars.", topic, "Save", self._save)
        elif topic == "times":
            notify(f"{formatting.shifting_sidecars(count)} Saving mends them.", topic, "Save", self._save)
        else:
            show = partial(self._search, quote_filter("collection", collection))
            notify(formatting.suspect_rejections(count, collection), topic, "Show", show)
