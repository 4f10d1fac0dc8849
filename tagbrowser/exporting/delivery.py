"""Delivers copies of photos for other people. They are new files: nothing in the folder is ever replaced."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, count
from typing import Any

from tagbrowser.catalog import baselines, field_values, journal, keyword_list, photos, withholding
from tagbrowser.catalog.baselines import Baseline
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.core.fields import FIELDS
from tagbrowser.errors import InputError, MediaError
from tagbrowser.exporting import copying, redaction
from tagbrowser.media import items, names, read
from tagbrowser.media.files import reason
from tagbrowser.media.items import FolderItems, ItemFile
from tagbrowser.progress import Job
from tagbrowser.records import DeliveryReport, Photo, Problem
from tagbrowser.settings import DeliveryOptions

_BATCH = 256


@dataclass(frozen=True)
class _Order:
    """One photo to deliver, with what the catalogue knows of it."""

    photo: Photo
    target: str  # the copy's path, without an extension
    baseline: Baseline
    withheld: frozenset[str]  # the keywords that its last save kept out of the fields that travel
    edited: set[str]  # the fields that the owner has set
    rewritten: set[str]  # the texts that the owner has replaced, so that the translations in its files no longer fit


class _Stems:
    """Hands out stems that no file in the folder has, so that no copy takes on a stranger's sidecar."""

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
    """Copy photos into a folder. If the job is cancelled, the copies that are complete stay."""
    if options.size is not None and (options.size < 1 or options.originals):
        raise InputError("Originals keep their size." if options.originals else "The size must be 1 or more.")
    try:
        os.makedirs(folder, exist_ok=True)
        stems = _Stems(folder)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}.") from error
    listed = redaction.KeywordList(database.query(keyword_list.entries).values())
    listings = cache(FolderItems)

    def deliver_one(order: _Order) -> DeliveryReport:
        try:
            return _copy(order, listed, listings, options)
        except MediaError as error:
            return DeliveryReport((), (Problem(order.photo.path, str(error)),))
        except OSError as error:
            return DeliveryReport((), (Problem(order.photo.path, f"Its copy cannot be written. {reason(error)}"),))

    reports, ids = list[DeliveryReport](), list(dict.fromkeys(map(int, ids)))
    pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="delivering")
    try:
        for start in range(0, len(ids), _BATCH):
            job.report("Delivering", start, len(ids))
            with database.read() as connection:
                orders = [
                    _order(connection, photo, os.path.join(folder, stems.take(_stem(photo, options.originals))))
                    for photo in photos.fetch(connection, ids[start : start + _BATCH])
                ]
            for report in pool.map(deliver_one, orders):
                reports.append(report)
                job.report("Delivering", len(reports), len(ids))
    finally:
        pool.shutdown(cancel_futures=True)
    return _combined(reports)


def _order(connection: Connection, photo: Photo, target: str) -> _Order:
    id_ = photo.id
    edited, replaced = field_values.edited(connection, id_), journal.changed_fields(connection, id_)
    rewritten = {name for name in edited if replaced.get(name) and FIELDS[name].kind == "prose"}
    ((_, baseline),) = baselines.of_photos(connection, [id_])
    return _Order(photo, target, baseline, withholding.withheld(connection, [id_])[id_], edited, rewritten)


def _copy(
    order: _Order, listed: redaction.KeywordList, listings: Callable[[str], FolderItems], options: DeliveryOptions
) -> DeliveryReport:
    """Deliver one photo, and return the report on it alone."""
    photo, stem, private_names = order.photo, os.path.basename(order.target), listed.private_names(order.photo)
    if options.originals:
        files = _files(order, listings)
        path, sources = copying.copy_originals(photo, files, order.target), [file.source for file in files]
        report = DeliveryReport(
            (path,),
            (),
            unsaved=photo.unsaved,
            with_old_position=(path,) * redaction.has_old_position(photo, sources, "position" in order.edited),
            with_removed=(path,) * redaction.has_removed(photo, sources),
            with_private=(path,) * redaction.has_private(private_names, sources),
        )
    else:
        picture, path, files = copying.picture_of(photo, options.size), f"{order.target}.jpg", _files(order, listings)
        words = listed.words(photo, order.baseline, order.withheld, options.keep_location)
        lacks_text = copying.write_jpeg(path, picture, photo, files, words, order.rewritten, private_names, options)
        lacking = (path,) if lacks_text or listed.flattened_private(photo) else ()
        report = DeliveryReport((path,), (), smaller=max(picture.size) < (options.size or 0), lacking_text=lacking)
    is_numbered = stem != _stem(photo, options.originals)
    return replace(report, numbered=is_numbered, with_private_name=(path,) * private_names.are_in_file_name(stem))


def _combined(reports: Sequence[DeliveryReport]) -> DeliveryReport:
    """Add up the reports' counts, and join their lists."""
    totals: dict[str, Any] = {}
    for name, nothing in vars(DeliveryReport((), ())).items():
        values = [getattr(report, name) for report in reports]
        totals[name] = sum(values) if isinstance(nothing, int) else tuple(chain.from_iterable(values))
    return DeliveryReport(**totals)


def _stem(photo: Photo, with_pair: bool) -> str:
    return (names.shared_stem if with_pair else names.stem)(os.path.basename(photo.path))


def _files(order: _Order, listings: Callable[[str], FolderItems]) -> list[ItemFile]:
    """List the photo's files as they are now, without any sidecar that describes another photo."""
    folder, first = os.path.split(order.photo.path)
    read.check_unchanged(order.photo)
    files = items.files_of(items.read_item(listings(folder).group(first), first))
    strays = {each.digest for each in order.baseline.values() if each.is_stray and each.digest}
    return [file for file in files if file.role != "stray" and file.source.digest not in strays]
