"""Indexing in the background, with its progress in the status bar."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tagbrowser.core.formatting import counted
from tagbrowser.errors import Cancelled, InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs.learner import Learner
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.progress import Job, Progress

_RATE_SECONDS = 20
_MAX_SIGNAL_SECONDS = 30


class Indexer(QWidget):
    """Runs scans and then the analysis. A new request cancels the run under way, and starts one that covers both."""

    read_some = Signal()
    read_all = Signal()
    finished = Signal()  # a run has ended that analysed or compared photos
    became_idle = Signal()  # any run has ended, or has only text left to read

    def __init__(self, session: Session, visible_ids: Callable[[], Iterable[int]]) -> None:
        super().__init__(visible=False)
        self._session, self._lane, self._visible_ids = session, session.lanes["indexing"], visible_ids
        self._requests: deque[Callable[[Job], object]] = deque()
        self._unpaused = threading.Event()
        self._samples: deque[tuple[float, int]] = deque()
        self._progress, self._began, self._last_signal = Progress("", 0, 0), 0.0, 0.0
        self._is_reading = self._is_behind = False
        self._has_worked = False  # whether the run has reported progress after reading the folders
        self.text, self.bar = kit.label(), kit.progress_bar("Indexing")
        self.pause_button = kit.button("Pause", self.toggle_pause, "quiet")
        self.setLayout(kit.row(self.bar, self.text, self.pause_button))
        self._learner = Learner(session)

    def run(self, *requests: Callable[[Job], object]) -> None:
        """Run these requests, then any earlier ones that are unfinished, and then analyse the photos that need it."""
        self._session.withdraw("indexing")
        self._requests.extendleft(reversed(requests))
        self._unpaused.set()
        self.pause_button.setText("Pause")
        self._began = time.monotonic()
        self._samples.clear()
        self._is_reading, self._has_worked = True, False
        self._show(Progress("Reading", 0, 0))
        self.show()
        work = partial(self._work, list(self._requests), self._session.location.folder)
        self._lane.submit(work, self._finish, key=self, failed=self._fail, progress=self._show)

    def catch_up(self) -> None:
        """Analyse any photos that have just come or changed. A pause stays in force."""

        def done(count: int) -> None:
            if count and self.isVisible() and not self._unpaused.is_set():
                self._is_behind = True
            elif count:
                self.run()

        count = self._session.library.indexing.count_unanalysed
        self._session.lanes["watching"].submit(lambda job: count(), done, key=self)

    def toggle_pause(self) -> None:
        if self._unpaused.is_set():
            self._unpaused.clear()
            self.text.setText(f"Paused · {describe(self._progress, 0, 0)}")
        else:
            self._samples.clear()
            self._unpaused.set()
        self.pause_button.setText("Pause" if self._unpaused.is_set() else "Resume")

    def _work(self, requests: list[Callable[[Job], object]], folder: str | None, outer: Job) -> int:
        def cancelled() -> bool:
            while not self._unpaused.wait(0.05) and not outer.cancelled():
                pass
            return outer.cancelled()

        library, job = self._session.library, Job(outer.on_progress, cancelled)
        has_failed = False
        for request in filter(self._requests.__contains__, requests):  # the cancelled run may have finished one
            try:
                request(job)
            except InputError as error:
                self._lane.post(partial(self._session.report, error))
            except Cancelled:
                raise  # by a new run, which repeats this request
            except Exception as error:
                # A failed request is dropped: retried unasked much later, it could do something unintended.
                self._lane.post(partial(self._offer_retry, request, error))
                has_failed = True
            self._requests.remove(request)
            job.check()
        self._lane.post(self._on_folders_read)
        if has_failed:
            return 0
        with library.indexing.lock():
            analysed = library.analyse(folder, job, retry=True, first=self._visible_ids)
            analysed += library.analyse(None, job, first=self._visible_ids) if folder else 0
        library.compare(job)
        is_better = library.model.embed_keywords(job)
        library.model.refit(outer)  # which cannot be paused, since a question may be waiting for it
        self._lane.post(partial(self._learner.on_embedded, is_better))
        library.catalog.back_up()
        if library.text.is_on and library.text.count_unread():
            self._lane.post(partial(self._announce, analysed))  # since reading may go on for hours
            with library.indexing.lock():
                library.text.read(None, job, self._visible_ids)
            return 0
        return analysed

    def _offer_retry(self, request: Callable[[Job], object], error: Exception) -> None:
        text = f"That was not done. {self._session.explain(error)}"
        self._session.notify(text, "indexing", "Try again", partial(self.run, request))

    def _on_folders_read(self) -> None:
        self._is_reading = bool(self._requests)
        self._session.photos_changed.emit()
        self._session.keywords_changed.emit()
        self.read_all.emit()

    def _finish(self, analysed: int) -> None:
        self.hide()
        self._announce(analysed)
        if self._is_behind:
            self._is_behind = False
            self.run()

    def _announce(self, analysed: int) -> None:
        self._session.photos_changed.emit()
        if analysed:
            self._session.show_status(f"Analysed {counted(analysed)}")
        if analysed or self._has_worked:
            self.finished.emit()
        self.became_idle.emit()

    def _fail(self, error: Exception) -> None:
        self.hide()
        self._on_folders_read()
        text = f"Indexing has stopped. {self._session.explain(error)}"
        self._session.notify(text, "indexing", "Try again", self.run)

    def _show(self, progress: Progress) -> None:
        now = time.monotonic()
        self._has_worked = not self._is_reading
        if progress.total != self._progress.total or progress.done < self._progress.done:  # a new stage
            self._samples.clear()
        self._progress = progress
        self._samples.append((now, progress.done))
        while now - self._samples[0][0] > _RATE_SECONDS:
            self._samples.popleft()
        self.bar.setRange(0, progress.total)
        self.bar.setValue(progress.done)
        if self._unpaused.is_set():
            self.text.setText(describe(progress, progress.done - self._samples[0][1], now - self._samples[0][0]))
        self._session.indexing_advanced.emit()
        # Each signal makes the window reload, so they are sent less and less often in a long run.
        if progress.done and now - self._last_signal > min(0.4 + (now - self._began) / 5, _MAX_SIGNAL_SECONDS):
            self._last_signal = now
            self._session.photos_changed.emit()
            if self._is_reading:
                self.read_some.emit()


def describe(progress: Progress, gained: int, seconds: float) -> str:
    count = f"{progress.done:,} of {progress.total:,}" if progress.total else counted(progress.done)
    parts = [f"{progress.stage} {count}" if progress.done or progress.total else "Looking for changes"]
    if gained > 0 and seconds >= 1:
        rate = gained / seconds
        parts.append(f"{rate:,.0f} a second" if rate >= 2 else f"{rate * 60:.0f} a minute")
        if progress.total > progress.done:
            parts.append(f"{wording.duration((progress.total - progress.done) / rate)} left")
    return " · ".join(parts)
