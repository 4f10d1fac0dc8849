"""Delivers copies of photos for other people. They are new files: nothing in the folder is ever replaced."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from tagbrowser.catalog.database import Database
from tagbrowser.errors import InputError, MediaError
from tagbrowser.exporting import agencies, copying, orders, redaction
from tagbrowser.exporting.contents import KeywordSense
from tagbrowser.exporting.orders import Order, Planner
from tagbrowser.media import items, read
from tagbrowser.media.files import reason
from tagbrowser.media.items import FolderItems, ItemFile
from tagbrowser.progress import Job
from tagbrowser.records import DeliveryReport, Problem
from tagbrowser.settings import DeliveryOptions


def refusals(
    database: Database, ids: Sequence[int], folder: str, options: DeliveryOptions, sense: KeywordSense, job: Job
) -> list[Problem]:
    """List what the agency of `options` would refuse in these photos' copies."""
    orders.check(options)
    batches = Planner(database, folder, options, sense).batches(_distinct(ids), job) if options.csv else ()
    return [problem for batch in batches for order in batch for problem in order.refusals]


def _distinct(ids: Sequence[int]) -> list[int]:
    return list(dict.fromkeys(map(int, ids)))


def deliver(
    database: Database, ids: Sequence[int], folder: str, options: DeliveryOptions, sense: KeywordSense, job: Job
) -> DeliveryReport:
    """Copy photos into a folder. If the job is cancelled, the copies that are complete stay."""
    orders.check(options)
    try:
        os.makedirs(folder, exist_ok=True)
        os.listdir(folder)  # or the names that are taken would be unknown
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}.") from error
    listings = cache(FolderItems)

    def deliver_one(order: Order) -> DeliveryReport:
        try:
            return _copy(order, listings, options)
        except MediaError as error:
            return DeliveryReport((), (Problem(order.photo.path, str(error)),))
        except OSError as error:
            return DeliveryReport((), (Problem(order.photo.path, f"Its copy cannot be written. {reason(error)}"),))

    reports, rows, ids = list[DeliveryReport](), list[agencies.Listing](), _distinct(ids)
    pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="delivering")
    try:
        job.report("Delivering", 0, len(ids))
        for batch in Planner(database, folder, options, sense).batches(ids, job):
            for order, report in zip(batch, pool.map(deliver_one, batch), strict=True):
                reports.append(report)
                rows += [order.listing] if order.listing and report.files else []
                job.report("Delivering", len(reports), len(ids))
    finally:
        pool.shutdown(cancel_futures=True)
    if options.csv and rows:
        reports.append(_write_sheets(agencies.AGENCIES[options.csv], rows, folder))
    return _combined(reports)


def _write_sheets(agency: agencies.Agency, rows: Sequence[agencies.Listing], folder: str) -> DeliveryReport:
    try:
        return DeliveryReport((), (), sheets=tuple(agencies.write(agency, rows, folder)))
    except OSError as error:
        return DeliveryReport((), (Problem(folder, f"The CSV cannot be written. {reason(error)}"),))


def _copy(order: Order, listings: Callable[[str], FolderItems], options: DeliveryOptions) -> DeliveryReport:
    """Deliver one photo, and return the report on it alone."""
    photo, private = order.photo, order.private
    if options.originals:
        files = _files(order, listings)
        path, sources = copying.copy_originals(photo, files, order.target), [file.source for file in files]
        report = DeliveryReport(
            (path,),
            (),
            unsaved=photo.unsaved,
            with_old_position=(path,) * redaction.has_old_position(photo, sources, "position" in order.edited),
            with_removed=(path,) * redaction.has_removed(photo, sources),
            with_private=(path,) * redaction.has_private(private, sources),
        )
    else:
        picture, path = None if photo.is_video else copying.picture_of(photo, options.size), order.copy
        properties, lacks_text = copying.further_properties(
            _files(order, listings), order.said, order.rewritten, private, picture.size if picture else None
        )
        if picture:
            copying.write_jpeg(path, picture, photo, order.said, properties, options)
        else:
            copying.write_video(path, photo, order.said, properties, options)
        is_smaller = picture is not None and max(picture.size) < (options.size or 0)
        report = DeliveryReport((path,), (), smaller=is_smaller, lacking_text=(path,) * lacks_text)
    has_private_name = private.are_in_file_name(os.path.basename(order.target))
    return replace(
        report,
        videos=photo.is_video,
        numbered=order.is_numbered,
        with_private_name=(path,) * has_private_name,
        refusals=order.refusals,
    )


def _combined(reports: Sequence[DeliveryReport]) -> DeliveryReport:
    """Add up the reports' counts, and join their lists."""
    totals: dict[str, Any] = {}
    for name, nothing in vars(DeliveryReport((), ())).items():
        values = [getattr(report, name) for report in reports]
        totals[name] = sum(values) if isinstance(nothing, int) else tuple(chain.from_iterable(values))
    return DeliveryReport(**totals)


def _files(order: Order, listings: Callable[[str], FolderItems]) -> list[ItemFile]:
    """List the photo's files as they are now, without any sidecar that describes another photo."""
    folder, first = os.path.split(order.photo.path)
    read.check_unchanged(order.photo)
    files = items.files_of(items.read_item(listings(folder).group(first), first))
    strays = {each.digest for each in order.baseline.values() if each.is_stray and each.digest}
    return [file for file in files if file.role != "stray" and file.source.digest not in strays]
