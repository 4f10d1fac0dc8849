"""What the parts of the window share: the library, the lanes, the location, the selection and the change signals."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Literal, TypeVar, TypeVarTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagbrowser.core.actions import ON_FILES
from tagbrowser.core.file_wording import left_alone
from tagbrowser.core.formatting import counted
from tagbrowser.errors import TagbrowserError
from tagbrowser.gui.app.location import Location, Navigation, Visit
from tagbrowser.gui.app.window_settings import WindowSettings
from tagbrowser.gui.jobs.lane import Lane
from tagbrowser.library import Library
from tagbrowser.records import Step
from tagbrowser.settings import SuggestOptions

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
LaneName = Literal[
    "edits", "thumbnails", "disk", "records", "counts", "suggestions", "studies", "saving", "delivery", "indexing",
    "model", "search", "background", "learning", "playing", "card", "watching", "map",
]  # fmt: skip
# The lanes that each lane follows. Work that the user waits for never queues behind long work of another kind.
_FOLLOWS: dict[LaneName, tuple[LaneName, ...]] = {
    "edits": (),
    # No edit changes what these read, so they go on while an edit is held up.
    "thumbnails": (),
    "disk": (),  # full-size pictures, and every look at a drive, which may be asleep
    "playing": (),
    "map": (),
    "records": ("edits",),  # quick look-ups
    "counts": ("edits",),
    "suggestions": ("edits",),
    "studies": ("edits",),  # slow questions of dialogs, menus and pages
    "saving": ("edits",),
    "delivery": ("edits",),
    "indexing": ("edits",),
    "card": ("edits",),
    "watching": ("edits",),
    "model": ("edits",),  # downloads, and backups to the owner's folder
    # These also leave the processor to the suggestions for the selection.
    "search": ("edits", "suggestions"),
    "background": ("edits", "suggestions", "search"),  # short steps that nobody waits for
    "learning": ("edits", "suggestions"),
}
# Only lanes that seldom hold the GIL: a thread that is descheduled while it holds it stalls the window.
_LOW_PRIORITY = ("indexing", "model", "learning")


@dataclass(frozen=True)
class Notice:
    """A message that stays until it is dismissed or replaced by another of its topic. Empty text withdraws it."""

    text: str
    topic: str = "failure"
    button: str = ""
    action: Callable[[], object] | None = None


class Session(QObject):
    edit_queued = Signal()
    edit_failed = Signal()
    keywords_changed = Signal()  # by an edit, a save or another program
    photos_changed = Signal()  # by indexing
    files_changed = Signal(object)  # by this step, just made or undone, or with None by another program
    indexing_advanced = Signal()  # several times a second
    moved = Signal(object, bool)  # the location that was left, and whether to load the photos again
    selection_changed = Signal()
    method_changed = Signal()
    highlighted = Signal(object)  # the ids of the photos that a suggestion or keyword is about
    notice_posted = Signal(object)
    status_posted = Signal(str)  # a short message for the status bar

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.library = library
        self.settings = WindowSettings(library.locations.catalog, self)
        self.lanes: dict[LaneName, Lane] = {}
        for name, follows in _FOLLOWS.items():
            failed = self._report_failed_edit if name == "edits" else self.report
            self.lanes[name] = Lane(name, [self.lanes[each] for each in follows], failed, self, name in _LOW_PRIORITY)
        self.history = Navigation(Visit(Location(mode="welcome")))
        self.is_reading = False  # a folder that was just opened is being read, so an empty grid may yet fill
        self.selection = np.zeros(0, np.int64)
        self.current: int | None = None
        self.suggest_options = SuggestOptions()
        self.keyword_uses: Mapping[str, int] = {}
        self.target: str = self.settings.get("target", "Quick collection")  # the collection that B adds to

    def set_target(self, name: str) -> None:
        self.target = name
        self.settings.put("target", name)
        self.keywords_changed.emit()

    @property
    def location(self) -> Location:
        return self.history.now.location

    def go(self, new: Location, again: bool = False) -> None:
        """Move to a location. With `again`, its photos are loaded even if the window is there already."""
        self._move(self.history.visiting(new, self.current), again)

    def look_everywhere(self) -> None:
        self.go(self.location.everywhere())

    def back(self) -> None:
        self._move(self.history.back(self.current), False)

    def forward(self) -> None:
        self._move(self.history.forward(self.current), False)

    def _move(self, history: Navigation, again: bool) -> None:
        left, self.history = self.location, history
        self.moved.emit(left, again)

    def select(self, ids: np.ndarray, current: int | None) -> None:
        if current != self.current or not np.array_equal(ids, self.selection):
            self.selection, self.current = ids, current
            self.selection_changed.emit()

    def look_up(self, read: Callable[[*Ts], T], *args: *Ts, then: Callable[[T], None], key: object = None) -> None:
        """Run a quick `read(*args)` in the records lane, and pass its result to `then`."""
        self.lanes["records"].submit(lambda job: read(*args), then, key=key)

    def edit(
        self, change: Callable[[*Ts], Step | None], *args: *Ts, then: Callable[[], None] | None = None, prefix: str = ""
    ) -> None:
        """Queue `change(*args)`. When it is done, name it in the status bar after `prefix`, and call `then`."""

        def done(step: Step | None) -> None:
            self.announce(step, prefix)
            if then:
                then()

        self.edit_queued.emit()
        self.lanes["edits"].submit(lambda job: change(*args), done)

    def announce(self, step: Step | None, prefix: str = "") -> None:
        """Name a step that has been made, undone or redone, and have the window show its effects."""
        photos = f": {counted(step.photos)}" if step and step.photos else ""
        self.show_status(f"{prefix}{step.label}{photos}" if step else "Nothing changed")
        if step and step.action.kind in ON_FILES:
            self.notify("\n".join(left_alone(step.problems)), "files")
            self.files_changed.emit(step)
        self.keywords_changed.emit()

    def _report_failed_edit(self, error: Exception) -> None:
        self.report(error)
        self.edit_failed.emit()
        self.keywords_changed.emit()  # widgets that showed the edit in advance must show the catalogue again

    def cancel(self, *keys: object) -> None:
        """Cancel the tasks with these keys in every lane."""
        for lane, key in product(self.lanes.values(), keys):
            lane.cancel(key)

    def show_status(self, text: str) -> None:
        self.status_posted.emit(text)

    def notify(self, text: str, topic: str, button: str = "", action: Callable[[], object] | None = None) -> None:
        self.notice_posted.emit(Notice(text, topic, button, action))

    def withdraw(self, topic: str) -> None:
        self.notice_posted.emit(Notice("", topic))

    def report(self, error: BaseException) -> None:
        self.notice_posted.emit(Notice(self.explain(error)))

    def explain(self, error: BaseException) -> str:
        """Word an error for the user. An unexpected one is also logged."""
        if isinstance(error, TagbrowserError):
            return str(error)
        logging.getLogger(__name__).error("Unexpected error", exc_info=error)
        cause = str(error)[:200].rstrip(".") or type(error).__name__
        log = self.library.locations.log
        return f"Something went wrong: {cause}. Your photos and keywords are safe. The details are in {log}"

    def is_busy(self) -> bool:
        return any(lane.is_busy() for lane in self.lanes.values())

    def stop(self) -> None:
        self.library.model.interrupt()
        for name, lane in self.lanes.items():
            lane.begin_stopping(finish=name == "edits")
        for lane in self.lanes.values():
            lane.wait()
        self.settings.sync()
