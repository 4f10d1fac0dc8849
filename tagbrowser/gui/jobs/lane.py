"""The window's scheduler: background threads, called lanes, that each run one task at a time.

There is one rule of ordering. A task starts only when the tasks that were submitted before it have ended, in its own
lane and in the lanes that its lane follows. Nothing else waits for a lane, so neither a task nor the GUI thread can.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, Signal, Slot
from shiboken6 import isValid

from tagbrowser.core.threads import trimming_memory
from tagbrowser.errors import Cancelled
from tagbrowser.progress import Job, Progress

T = TypeVar("T")
_Failed = Callable[[Exception], None]
_PROGRESS_SECONDS = 0.1


@dataclass(eq=False)
class _Task:
    work: Callable[[Job], Any]
    done: Callable[[Any], None] | None
    failed: Callable[[Exception], None]
    progress: Callable[[Progress], None] | None
    key: Hashable
    prerequisites: list[threading.Event]  # the `ended` of the earlier tasks in the lanes that its lane follows
    ended: threading.Event = field(default_factory=threading.Event)  # finished or cancelled
    was_cancelled: bool = False
    reported_at: float = 0

    def cancel(self) -> None:
        self.was_cancelled = True
        self.ended.set()

    def is_cancelled(self) -> bool:
        return self.was_cancelled or not isValid(self.key)


class Lane(QThread):
    """A thread with a queue of tasks. Call its methods on the GUI thread, except `post`."""

    _posted = Signal(object)

    def __init__(self, name: str, follows: Sequence["Lane"], failed: _Failed, parent: QObject, is_low: bool) -> None:
        """Make a lane. `failed` gets the errors of tasks with no handler, and `is_low` lowers the thread's priority."""
        super().__init__(parent)
        self.setObjectName(name)
        self.setStackSize(16 * 2**20)  # macOS would give it 512 kB, which LAPACK overflows
        self._follows, self._failed, self._is_low_priority = follows, failed, is_low
        self._queue: SimpleQueue[_Task | None] = SimpleQueue()  # None ends the thread
        self._pending: list[_Task] = []  # submitted, and their outcome not yet delivered
        self.is_stopping = False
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
        """Queue `work`. The three callbacks run on the GUI thread, and never after the task has been cancelled.

        A task cancels any other with its `key`. If the key is a Qt object, deleting that cancels the task too.
        """
        if self.is_stopping:
            return
        self.cancel(key)
        prerequisites = [earlier.ended for lane in self._follows for earlier in lane._pending]
        task = _Task(work, done, failed or self._failed, progress, key, prerequisites)
        self._pending.append(task)
        self._queue.put(task)
        if not self.isRunning():
            self.start()

    def then(self, callback: Callable[[], Any], key: Hashable = None) -> None:
        """Call `callback` on the GUI thread when a task that was submitted now would start."""
        self.submit(lambda job: None, lambda _: callback(), key=key)

    def cancel(self, key: Hashable) -> None:
        for task in self._pending:
            if key is not None and task.key == key:
                task.cancel()

    def post(self, callback: Callable[[], None]) -> None:
        """Run `callback` on the GUI thread, even if the task that calls this has been cancelled by then."""
        self._posted.emit(callback)

    def is_busy(self) -> bool:
        return bool(self._pending)

    def begin_stopping(self, finish: bool) -> None:
        """Make the thread end: after its tasks with `finish`, and otherwise by cancelling them."""
        self.is_stopping = True
        for task in () if finish else self._pending:
            task.cancel()
        self._queue.put(None)

    def run(self) -> None:
        if self._is_low_priority and sys.platform == "linux":
            os.nice(10)  # Qt's priorities do nothing on Linux. This affects only this thread and those that it starts.
        elif self._is_low_priority:
            self.setPriority(QThread.Priority.LowPriority)
        while task := self._queue.get():
            for earlier in task.prerequisites:
                earlier.wait()
            with trimming_memory():
                # Posted first, so that the GUI thread gets this outcome before that of any task that waited for it.
                self.post(partial(self._close, task, self._perform(task)))
                task.ended.set()
                del task  # or an idle lane would keep its arrays alive

    def _perform(self, task: _Task) -> Callable[[], None] | None:
        """Run the task, and return the callback that delivers its outcome."""
        if task.is_cancelled():
            return None
        try:
            result = task.work(Job(partial(self._report, task), task.is_cancelled))
        except Cancelled:
            return None
        except Exception as error:
            return partial(task.failed, error)
        return partial(task.done, result) if task.done else None

    def _report(self, task: _Task, progress: Progress) -> None:
        if task.progress and time.monotonic() - task.reported_at > _PROGRESS_SECONDS:
            task.reported_at = time.monotonic()
            self.post(partial(self._call_unless_cancelled, task, partial(task.progress, progress)))

    def _close(self, task: _Task, outcome: Callable[[], None] | None) -> None:
        self._pending.remove(task)
        self._call_unless_cancelled(task, outcome)

    def _call_unless_cancelled(self, task: _Task, callback: Callable[[], None] | None) -> None:
        if callback and not task.is_cancelled():
            callback()

    @Slot(object)
    def _deliver(self, callback: Callable[[], None]) -> None:
        if not self.is_stopping:
            callback()
