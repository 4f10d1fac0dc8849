"""Copies for other people. They are new files: nothing in the folder is ever replaced."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import count
from typing import BinaryIO

from PIL import Image

from tagbrowser.catalog import keyword_list, photos, readings
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.memory import Memory
from tagbrowser.core import keywords
from tagbrowser.core.fields import FIELDS
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media import fresh_jpeg, names, read
from tagbrowser.media.decode import decode, shrunk
from tagbrowser.media.files import reason
from tagbrowser.media.metadata import update
from tagbrowser.media.scan import FileGroup, list_folder, stem_groups
from tagbrowser.progress import Job
from tagbrowser.records import DeliveryReport, Keyword, Photo, Problem, Wanted
from tagbrowser.settings import DeliveryOptions

_BATCH = 256
_WHOLE = 2**31


class _Stems:
    """Names that no file in the folder starts with, so that no copy takes on a stranger's sidecar."""

    def __init__(self, folder: str) -> None:
        stems = (names.stem(name) or name for name in map(names.folded, os.listdir(folder)))
        self._taken = {each for stem in stems for each in (stem, names.stem(stem), names.shared_stem(f"{stem}.x"))}
        self._numbers: dict[str, Iterator[int]] = {}

    def take(self, stem: str) -> str:
        numbers, found = self._numbers.setdefault(names.folded(stem), count(2)), stem
        while names.folded(found) in self._taken:
            found = f"{stem}-{next(numbers)}"
        self._taken.add(names.folded(found))
        return found


def deliver(database: Database, ids: Sequence[int], folder: str, options: DeliveryOptions, job: Job) -> DeliveryReport:
    """If it is cancelled, the copies that are whole stay."""
    if options.size is not None and (options.size < 1 or options.originals):
        raise InputError("Originals keep their size." if options.originals else "The size must be 1 or more.")
    try:
        os.makedirs(folder, exist_ok=True)
        stems = _Stems(folder)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}.") from error
    with database.read() as connection:
        listed = _KeywordList(keyword_list.described(connection))
    groups = cache(lambda source: {name: each for each in stem_groups(list_folder(source)) for name in each.images})

    def one(photo: Photo, memory: Memory, stem: str) -> str | Problem:
        try:
            if options.originals:
                return _copy_original(photo, os.path.join(folder, stem), groups)
            return _write_jpeg(photo, os.path.join(folder, stem), listed.words(photo, memory), options)
        except MediaError as error:
            return Problem(photo.path, str(error))
        except OSError as error:
            return Problem(photo.path, f"Its copy cannot be written. {reason(error)}")

    outcomes, remarks, ids = list[str | Problem](), Counter[str](), list(dict.fromkeys(map(int, ids)))
    pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="delivering")
    try:
        for start in range(0, len(ids), _BATCH):
            job.report("Delivering", start, len(ids))
            with database.read() as connection:
                some = photos.fetch(connection, ids[start : start + _BATCH])
                memories = readings.last_read(connection, [photo.id for photo in some])
            named = [stems.take(_stem(photo, options.originals)) for photo in some]
            for at, outcome in enumerate(pool.map(one, some, [memories[photo.id] for photo in some], named)):
                outcomes.append(outcome)
                remarks.update(_remarks(some[at], named[at], options) if isinstance(outcome, str) else {})
                job.report("Delivering", len(outcomes), len(ids))
    finally:
        pool.shutdown(cancel_futures=True)
    files = tuple(each for each in outcomes if isinstance(each, str))
    return DeliveryReport(files, tuple(each for each in outcomes if isinstance(each, Problem)), **remarks)


def _remarks(photo: Photo, stem: str, options: DeliveryOptions) -> dict[str, int]:
    return {
        "unsaved": int(options.originals and photo.unsaved),
        "smaller": int(0 < max(photo.facts.width or 0, photo.facts.height or 0) < (options.size or 0)),
        "numbered": int(stem != _stem(photo, options.originals)),
    }


def _stem(photo: Photo, with_pair: bool) -> str:
    return (names.shared_stem if with_pair else names.stem)(os.path.basename(photo.path))


class _KeywordList:
    def __init__(self, entries: Sequence[Keyword]) -> None:
        self._synonyms = {entry.path: entry.synonyms for entry in entries}
        self._categories = frozenset(entry.path for entry in entries if entry.is_category)
        self._private = frozenset(entry.path for entry in entries if entry.is_private)

    def words(self, photo: Photo, memory: Memory) -> list[str]:
        """Flat, since a hierarchy would give away the levels that are withheld."""
        wanted = Wanted(tuple(photo.keywords), categories=self._categories, private=self._private)
        paths = update.travelling(wanted, [file.lists for file in memory.values() if not file.is_stray])
        return list(dict.fromkeys(w for path in paths for w in (keywords.leaf(path), *self._synonyms.get(path, ()))))


@contextmanager
def _new_file(path: str) -> Iterator[BinaryIO]:
    file = open(path, "xb")  # noqa: SIM115  # outside the try, since a file that is there must not be removed
    try:
        with file:
            yield file
    except BaseException:
        with suppress(OSError):
            os.remove(path)
        raise


def _write_jpeg(photo: Photo, stem: str, words: Sequence[str], options: DeliveryOptions) -> str:
    size, turn = options.size, photo.facts.fields.get("orientation")
    # From twice the size, since the decoders' own ways of shrinking are soft.
    picture = decode(photo.path, size and 2 * size, orientation=int(turn) if turn else None, preview=size or _WHOLE)
    read.check_is_still(photo)
    allowed = ("yes", "located") if options.keep_location else ("yes",)
    values = {name: value for name, value in photo.facts.fields.items() if FIELDS[name].sent in allowed}
    data = fresh_jpeg.encoded(shrunk(picture, size or _WHOLE, Image.Resampling.LANCZOS), words, values, photo.facts)
    with _new_file(f"{stem}.jpg") as file:
        file.write(data)
    return f"{stem}.jpg"


def _copy_original(photo: Photo, stem: str, groups: Callable[[str], Mapping[str, FileGroup]]) -> str:
    """All of its files, or none."""
    folder, first = os.path.split(photo.path)
    read.check_is_still(photo)
    group = groups(folder).get(first)
    reading = next((each for each in read.read_group(group) if photo.path in each.files), None) if group else None
    if reading is None:
        raise MediaError("The file is no longer there.")
    length = len(names.shared_stem(first))
    copies = {each.name: stem + each.name[length:] for each in reading.sources if each.role != "takeout"}
    with ExitStack() as written:
        for name, target in copies.items():
            with open(os.path.join(folder, name), "rb") as source:
                shutil.copyfileobj(source, file := written.enter_context(_new_file(target)))
            file.flush()
            with suppress(OSError):
                shutil.copystat(source.name, target)
    return copies[first]
