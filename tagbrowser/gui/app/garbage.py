"""Makes Python's full garbage collections in the user's pauses. In a large library one stops every thread for 0.2 s."""

import gc
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

DUE, OVERDUE = 100, 2000  # collections of the middle generation. At the second, Python makes one whatever is going on.
_PAUSE = 3000  # milliseconds


class Collector(QTimer):
    """`activity` returns something that changes with whatever the user does, or None while there is work in hand."""

    def __init__(self, activity: Callable[[], object], parent: QObject) -> None:
        super().__init__(parent, interval=_PAUSE)
        self._activity, self._last = activity, object()
        self.timeout.connect(self.look)

    def look(self) -> None:
        last, self._last = self._last, self._activity()
        if last is not None and last == self._last and gc.get_count()[2] >= DUE:
            gc.collect()
