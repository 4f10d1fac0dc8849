"""Helpers for threads that share locks, memory and the processor."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from tagbrowser.progress import Job

_POLL_SECONDS = 0.05
_HEAVY_SECONDS = 0.15


@contextmanager
def holding(lock: threading.Lock, job: Job) -> Iterator[None]:
    """Hold `lock`. The wait for it can be cancelled."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        job.check()
    with trimming_memory():
        try:
            yield
        finally:
            lock.release()


@contextmanager
def trimming_memory() -> Iterator[None]:
    """Give freed memory back to the system after heavy work. glibc would keep hundreds of megabytes of it."""
    start = time.monotonic()
    try:
        yield
    finally:
        is_heavy = time.monotonic() - start > _HEAVY_SECONDS
        if is_heavy and sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)


def leave_cores_free() -> None:
    """Limit BLAS to half the cores. Its threads spin while they wait, which is ruinous when other work has a core."""
    threadpool_limits(max((os.cpu_count() or 1) // 2, 1), "blas")
