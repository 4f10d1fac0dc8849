"""How long jobs report and stop."""

from collections.abc import Callable
from dataclasses import dataclass

from tagbrowser.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    stage: str  # for people: "Reading", "Analysing", "Downloading"
    done: int
    total: int  # 0 while unknown
    unit: str = "photos"  # or "bytes", "steps"


@dataclass(frozen=True)
class Job:
    """The callbacks through which a long job reports and is cancelled. `cancelled` may block, which pauses the job."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    cancelled: Callable[[], bool] = lambda: False

    def check(self) -> None:
        if self.cancelled():
            raise Cancelled

    def report(self, stage: str, done: int, total: int, unit: str = "photos") -> None:
        """Tell the caller how far the job is, and stop here if it was cancelled."""
        self.on_progress(Progress(stage, done, total, unit))
        self.check()


UNWATCHED = Job()
