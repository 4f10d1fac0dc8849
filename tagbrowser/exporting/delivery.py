"""Copies for other people. They are new files: nothing in the folder is ever replaced."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import count

from tagbrowser.catalog import field_values, keyword_list, photos, readings, rewording, withholding
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.memory import Memory
from tagbrowser.errors import InputError, MediaError
from tagbrowser.exporting import copying, discretion
from tagbrowser.media import items, names, read
from tagbrowser.media.files import reason
from tagbrowser.media.items import FolderItems, ItemFile
from tagbrowser.progress import Job
from tagbrowser.records import DeliveryReport, Photo, Problem
from tagbrowser.settings import DeliveryOptions

_BATCH = 256


@dataclass(frozen=True)
class _Delivered:
    """One photo, with what the report says of it."""

    path: str
    is_numbered: bool
    is_smaller: bool = False
    is_unsaved: bool = False
    lacks_text: bool = False
    has_old_position: bool = False
    has_removed: bool = False
    has_private: bool = False
    has_private_name: bool = False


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
        listed = discretion.KeywordList(keyword_list.entries(connection).values())
    listings = cache(FolderItems)

    def one(
        photo: Photo, stem: str, memory: Memory, withheld: frozenset[str], replaced: set[str], edited: set[str]
    ) -> _Delivered | Problem:
        target, is_numbered = os.path.join(folder, stem), stem != _stem(photo, options.originals)
        secrets = listed.secrets(photo)
        has_private_name = secrets.are_in_file_name(stem)
        try:
            if options.originals:
                files = _files(photo, memory, listings)
                sources = [file.source for file in files]
                return _Delivered(
                    copying.copy_originals(photo, files, target),
                    is_numbered,
                    is_unsaved=photo.unsaved,
                    has_old_position=discretion.has_old_position(photo, sources, "position" in edited),
                    has_removed=discretion.has_removed(photo, sources),
                    has_private=discretion.has_private(secrets, sources),
                    has_private_name=has_private_name,
                )
            picture, path = copying.picture_of(photo, options.size), f"{target}.jpg"
            files, words = _files(photo, memory, listings), listed.words(photo, memory, withheld, options.keep_location)
            lacks_text = copying.write_jpeg(path, picture, photo, files, words, replaced, secrets, options)
            return _Delivered(
                path,
                is_numbered,
                max(picture.size) < (options.size or 0),
                lacks_text=lacks_text or bool(listed.flat_twins(photo)),
                has_private_name=has_private_name,
            )
        except MediaError as error:
            return Problem(photo.path, str(error))
        except OSError as error:
            return Problem(photo.path, f"Its copy cannot be written. {reason(error)}")

    outcomes, ids = list[_Delivered | Problem](), list(dict.fromkeys(map(int, ids)))
    pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="delivering")
    try:
        for start in range(0, len(ids), _BATCH):
            job.report("Delivering", start, len(ids))
            with database.read() as connection:
                some = photos.fetch(connection, ids[start : start + _BATCH])
                there = [photo.id for photo in some]
                memories, withheld = readings.last_read(connection, there), withholding.withheld(connection, there)
                replaced = rewording.replaced(connection, there)
                edited = {id_: field_values.edited(connection, id_) for id_ in there}
            named = [stems.take(_stem(photo, options.originals)) for photo in some]
            known = ([each[id_] for id_ in there] for each in (memories, withheld, replaced, edited))
            for outcome in pool.map(one, some, named, *known):
                outcomes.append(outcome)
                job.report("Delivering", len(outcomes), len(ids))
    finally:
        pool.shutdown(cancel_futures=True)
    return _report(outcomes)


def _report(outcomes: Sequence[_Delivered | Problem]) -> DeliveryReport:
    done = [each for each in outcomes if isinstance(each, _Delivered)]
    return DeliveryReport(
        tuple(each.path for each in done),
        tuple(each for each in outcomes if isinstance(each, Problem)),
        unsaved=sum(each.is_unsaved for each in done),
        smaller=sum(each.is_smaller for each in done),
        numbered=sum(each.is_numbered for each in done),
        lacking_text=tuple(each.path for each in done if each.lacks_text),
        with_old_position=tuple(each.path for each in done if each.has_old_position),
        with_removed=tuple(each.path for each in done if each.has_removed),
        with_private=tuple(each.path for each in done if each.has_private),
        with_private_name=tuple(each.path for each in done if each.has_private_name),
    )


def _stem(photo: Photo, with_pair: bool) -> str:
    return (names.shared_stem if with_pair else names.stem)(os.path.basename(photo.path))


def _files(photo: Photo, memory: Memory, listings: Callable[[str], FolderItems]) -> list[ItemFile]:
    """As they are now, without a sidecar that is about another photo."""
    folder, first = os.path.split(photo.path)
    read.check_is_still(photo)
    files = items.files_of(items.read_item(listings(folder).group(first), first))
    strays = {each.digest for each in memory.values() if each.is_stray and each.digest}
    return [file for file in files if file.role != "stray" and file.source.digest not in strays]
