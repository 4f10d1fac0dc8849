"""Plans a delivery: each copy's name and contents, and what an agency would object to. Nothing is written here."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from tagbrowser.catalog import baselines, field_values, journal, keyword_list, photos, withholding
from tagbrowser.catalog.baselines import Baseline
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.core import patterns
from tagbrowser.core.fields import FIELDS
from tagbrowser.errors import InputError
from tagbrowser.exporting import agencies, redaction, watermark
from tagbrowser.exporting.agencies import AGENCIES, Listing
from tagbrowser.exporting.contents import Contents, KeywordSense, contents
from tagbrowser.media import names
from tagbrowser.progress import Job
from tagbrowser.records import Photo, Problem, Scope
from tagbrowser.settings import DeliveryOptions

_BATCH = 256


@dataclass(frozen=True)
class Order:
    """One photo to deliver, with what the catalogue knows of it."""

    photo: Photo
    target: str  # the copy's path, without an extension
    is_numbered: bool  # since its name was taken
    said: Contents
    private: redaction.PrivateNames
    baseline: Baseline
    edited: set[str]  # the fields that the owner has set
    rewritten: set[str]  # the texts that the owner has replaced, so that the translations in its files no longer fit
    listing: Listing | None  # for an agency
    refusals: tuple[Problem, ...]

    @property
    def copy(self) -> str:
        return self.target + _extension(self.photo)


def _extension(photo: Photo) -> str:
    """Return the ending of a copy that is not of the original."""
    return f".{names.extension(photo.path)}" if photo.is_video else ".jpg"


class _Stems:
    """Hands out stems that no file in the folder has, so that no copy takes on a stranger's sidecar."""

    def __init__(self, folder: str) -> None:
        there: list[str] = []
        with suppress(OSError):
            there = os.listdir(folder)
        stems = (names.stem(name) or name for name in map(names.folded, there))
        self._taken = {each for stem in stems for each in (stem, names.stem(stem), names.shared_stem(f"{stem}.x"))}
        self._numbers: dict[str, Iterator[int]] = {}

    def take(self, stem: str) -> str:
        numbers, found = self._numbers.setdefault(names.folded(stem), count(2)), stem
        while names.folded(found) in self._taken:
            found = f"{stem}-{next(numbers)}"
        self._taken.add(names.folded(found))
        return found


def check(options: DeliveryOptions) -> None:
    """Raise `InputError` if the options are invalid, or do not go together."""
    if options.originals and options.size is not None:
        raise InputError("Originals keep their size.")
    if options.originals and (options.quality or options.watermark or options.max_keywords or options.csv):
        raise InputError("Originals go as they are. A quality, a watermark, a cap and a CSV are for JPEG copies.")
    for name, value in (("size", options.size), ("number of keywords", options.max_keywords)):
        if value is not None and value < 1:
            raise InputError(f"The {name} must be 1 or more.")
    if options.quality is not None and not 1 <= options.quality <= 100:
        raise InputError("The quality must be from 1 to 100.")
    if options.csv and options.csv not in AGENCIES:
        raise InputError(f"There is no agency “{options.csv}”. There are {' and '.join(AGENCIES)}.")
    patterns.check(options.names, patterns.IN_NAMES)
    if options.watermark:
        watermark.check(options.watermark)


class Planner:
    def __init__(self, database: Database, folder: str, options: DeliveryOptions, sense: KeywordSense) -> None:
        self._database, self._folder, self._options, self._sense = database, folder, options, sense
        self._stems, self._agency = _Stems(folder), AGENCIES[options.csv] if options.csv else None
        self._listed = redaction.KeywordList(database.query(keyword_list.entries).values())

    def batches(self, ids: Sequence[int], job: Job) -> Iterator[list[Order]]:
        as_taken = self._database.query(photos.ids, Scope(ids=tuple(ids)))
        numbers = {id_: number for number, id_ in enumerate(as_taken, 1)}
        for start in range(0, len(ids), _BATCH):
            job.check()
            batch = self._database.query(photos.fetch, ids[start : start + _BATCH])
            batch = batch if self._options.originals else self._sense.in_order(batch)
            with self._database.read() as connection:
                orders = [self._order(connection, photo, numbers.get(photo.id, 0)) for photo in batch]
            yield orders

    def _order(self, connection: Connection, photo: Photo, number: int) -> Order:
        id_, options, agency = photo.id, self._options, self._agency
        edited, replaced = field_values.edited(connection, id_), journal.changed_fields(connection, id_)
        rewritten = {name for name in edited if replaced.get(name) and FIELDS[name].kind == "prose"}
        ((_, baseline),) = baselines.of_photos(connection, [id_])
        private, withheld = self._listed.private_names(photo), withholding.withheld(connection, [id_])[id_]
        said = contents(
            photo, self._listed.words(photo, baseline, withheld, options.keep_location), private, options.keep_location
        )
        said = replace(
            said,
            words=self._capped(said.words),
            lacks_text=said.lacks_text or bool(self._listed.flattened_private(photo)),
        )
        wanted = self._stem(photo, said, number)
        target, listing, refusals = os.path.join(self._folder, stem := self._stems.take(wanted)), None, []
        if agency:
            sections = list(map(self._sense.section, said.words))
            listing = agencies.listing(agency, target + _extension(photo), said.values, said.words, sections)
            reasons = agencies.objections(agency, listing, _pixels(photo, options.size), bool(options.watermark))
            refusals = [Problem(photo.path, reason) for reason in reasons]
        return Order(
            photo, target, stem != wanted, said, private, baseline, edited, rewritten, listing, tuple(refusals)
        )

    def _capped(self, words: Sequence[str]) -> Sequence[str]:
        """Keep the first keywords. An agency gets no camera or lens, and no word twice."""
        if self._agency:
            distinct = {word.casefold(): word for word in reversed(words) if not self._sense.is_technical(word)}
            words = [word for word in words if distinct.get(word.casefold()) == word][: self._agency.keywords[-1]]
        return words[: self._options.max_keywords]

    def _stem(self, photo: Photo, said: Contents, number: int) -> str:
        name = (names.shared_stem if self._options.originals else names.stem)(os.path.basename(photo.path))
        if self._options.names.strip() in ("", DeliveryOptions.names):
            return name
        public = {
            field: value for field, value in photo.facts.fields.items() if field != "title" or field in said.values
        }
        return patterns.file_stem(self._options.names, name, replace(photo.facts, fields=public), number)


def _pixels(photo: Photo, size: int | None) -> int | None:
    """Return the number of pixels that a photo's copy will have, if its size is known."""
    width, height = photo.facts.width, photo.facts.height
    return (
        round(width * height * min((size or max(width, height)) / max(width, height), 1) ** 2)
        if width and height and not photo.is_video
        else None
    )
