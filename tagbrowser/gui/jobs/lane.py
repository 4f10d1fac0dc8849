"""A background thread that does one task at a time and reports on the GUI thread."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QThread, Signal, Slot

from tagbrowser.core.turns import tidily
from tagbrowser.errors import Cancelled
from tagbrowser.progress import Job, Progress

T = TypeVar("T")
_PROGRESS_SECONDS = 0.1


@dataclass(eq=False)
class _Task:
    work: Callable[[Job], Any]
    done: Callable[[Any], None] | None
    failed: Callable[[Exception], None]
    progress: Callable[[Progress], None] | None
    key: Hashable
    cancelled: threading.Event = field(default_factory=threading.Event)
    reported: float = 0
    has_failed: bool = False


class Lane(QThread):
    """A task supersedes any other with its key: that one is cancelled, and nothing more is heard from it."""

    _posted = Signal(object)

    def __init__(self, name: str, failed: Callable[[Exception], None], parent: QObject, humble: bool = False) -> None:
        """A `humble` lane gives way to the others for the processor."""
        super().__init__(parent)
        self.setObjectName(name)
        self.setStackSize(16 * 2**20)  # macOS would give it 512 kB, which LAPACK overflows
        self._failed, self._is_humble = failed, humble
        self._queue: deque[_Task] = deque()
        self._open: list[_Task] = []  # submitted, and not yet heard from; the GUI thread's own
        self._running: _Task | None = None
        self._changed = threading.Condition()
        self._stopping = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], None] | None = None,
        *,
        key: Hashable = None,
        failed: Callable[[Exception], None] | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> None:
        if self._stopping:
            return
        self.cancel(key)
        task = _Task(work, done, failed or self._failed, progress, key)
        self._open.append(task)
        with self._changed:
            self._queue.append(task)
            self._changed.notify_all()
        if not self.isRunning():
            self.start()

    def cancel(self, key: Hashable) -> None:
        for task in self._open:
            if key is not None and task.key == key:
                task.cancelled.set()

    def post(self, callback: Callable[[], None]) -> None:
        """From inside a task: run `callback` on the GUI thread, even if the task has been superseded by then."""
        self._posted.emit(callback)

    def is_busy(self) -> bool:
        return bool(self._open)

    def wait_until_idle(self) -> None:
        """For other lanes' tasks, which must see what this one was asked to do before them."""
        with self._changed:
            self._changed.wait_for(lambda: not self._queue and self._running is None)

    def finish(self) -> bool:
        """On the GUI thread: wait for every task, hear from each, and return whether all of them succeeded."""
        has_succeeded = True
        while (tasks := list(self._open)) and not self._stopping:
            self.wait_until_idle()
            QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)
            has_succeeded &= not any(task.has_failed for task in tasks)
        return has_succeeded

    def begin_stopping(self, finish: bool) -> None:
        """Follow this with `wait`. With `finish`, what was submitted is still done."""
        with self._changed:
            self._stopping = True
            for task in () if finish else self._open:
                task.cancelled.set()
            self._changed.notify_all()

    def run(self) -> None:
        if self._is_humble and sys.platform == "linux":
            os.nice(10)  # Qt's priorities do nothing here. This is for one thread, and those that it starts.
        elif self._is_humble:
            self.setPriority(QThread.Priority.LowPriority)
        while True:
            with self._changed:
                self._running = None
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._queue or self._stopping)
                if not self._queue:
                    return
                self._running = self._queue.popleft()
            with tidily():
                self.post(partial(self._close, self._running, self._perform(self._running)))

    def _perform(self, task: _Task) -> Callable[[], None] | None:
        if task.cancelled.is_set():
            return None
        try:
            result = task.work(Job(partial(self._report, task), task.cancelled.is_set))
        except Cancelled:
            return None
        except Exception as error:
            task.has_failed = True
            return partial(task.failed, error)
        return partial(task.done, result) if task.done else None

    def _report(self, task: _Task, progress: Progress) -> None:
        if task.progress and time.monotonic() - task.reported > _PROGRESS_SECONDS:
            task.reported = time.monotonic()
            self.post(partial(self._tell, task, partial(task.progress, progress)))

    def _close(self, task: _Task, outcome: Callable[[], None] | None) -> None:
        self._open.remove(task)
        self._tell(task, outcome)

    def _tell(self, task: _Task, callback: Callable[[], None] | None) -> None:
        if callback and not task.cancelled.is_set():
            callback()

    @Slot(object)
    def _deliver(self, callback: Callable[[], None]) -> None:
        if not self._stopping:
            callback()
