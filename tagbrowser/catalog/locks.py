"""Jobs that only one process may do on a catalogue at a time. A lock ends with its process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tagbrowser.errors import Busy, CatalogError


@contextmanager
def _held(catalog: Path, name: str, wait: float, refusal: str) -> Iterator[None]:
    lock = FileLock(catalog.with_name(f"{catalog.name}.{name}.lock"), timeout=wait)
    try:
        lock.acquire()
    except Timeout:
        raise Busy(refusal) from None
    except OSError as error:
        raise CatalogError(f"Cannot write in the catalogue's folder {catalog.parent}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def exclusive(catalog: Path, activity: str) -> Iterator[None]:
    """Refuse at once if it is taken. `activity` is a word such as "indexing"."""
    with _held(catalog, activity, 0, f"Another tagbrowser is already {activity} this catalogue ({catalog})."):
        yield


@contextmanager
def queued(catalog: Path, name: str) -> Iterator[None]:
    with _held(catalog, name, 120, f"Another tagbrowser is holding this catalogue ({catalog}). Try again later."):
        yield
