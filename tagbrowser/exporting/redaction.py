"""Decides which words may go into a delivered copy, and finds what a photo's original files would reveal."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tagbrowser.catalog.baselines import Baseline
from tagbrowser.core import keywords, names, precedence, privacy, text
from tagbrowser.core.fields import FIELDS
from tagbrowser.exporting import geotags, mentions
from tagbrowser.media.metadata import update
from tagbrowser.records import Keyword, Photo, Source, Wanted

# The owner signs with these on purpose, and may well be a private keyword on the family's photos.
_CREDITS = ("creator", "copyright", "credit", "contact")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[.+]")  # in a file's name


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(inner)


@dataclass(frozen=True)
class PrivateNames:
    """Finds private names in the texts of one photo."""

    own: re.Pattern[str]  # its own private keywords, folded: they count however they are written
    others: re.Pattern[str]  # the rest count only as they are spelled, so that a Rose does not hide a rose
    in_any_case: re.Pattern[str]  # the rest again, folded
    public: frozenset[str]  # the levels of its public keywords, folded: on this photo, a namesake means those

    def are_in(self, value: Any) -> bool:
        """Return whether a private name is in a text, or in any nesting of lists and dictionaries of texts."""
        return any(self.own.search(text.fold(each)) or self._has_other(self.others, each) for each in _texts(value))

    def are_in_keyword(self, word: str) -> bool:
        """Return whether a keyword has a private name. Places|Paris does not, even beside a private People|Paris."""
        folded = text.fold(word)
        is_namesake = folded in self.public and self.in_any_case.fullmatch(folded)
        return not is_namesake and self.are_in(word)

    def are_in_file_name(self, stem: str) -> bool:
        ways = {text.fold(each) for each in (stem, _WORD_BREAK.sub(" ", stem))}
        return any(self.own.search(each) or self._has_other(self.in_any_case, each) for each in ways)

    def _has_other(self, pattern: re.Pattern[str], words: str) -> bool:
        return any(not mentions.pattern(self.public).fullmatch(text.fold(each)) for each in pattern.findall(words))

    def are_in_field(self, name: str, value: str) -> bool:
        is_worded = FIELDS[name].kind not in ("integer", "moment", "position")
        return is_worded and name not in _CREDITS and self.are_in(_parsed(name, value))


def _parsed(name: str, value: str) -> Any:
    return json.loads(value) if FIELDS[name].kind == "structure" and value else value


class KeywordList:
    def __init__(self, entries: Iterable[Keyword]) -> None:
        self._entries = {entry.path: entry for entry in entries}
        self._categories = frozenset(path for path, entry in self._entries.items() if entry.is_category)
        self._private = frozenset(path for path, entry in self._entries.items() if entry.is_private)
        branches = {branch for path in self._entries for branch in keywords.lineage(path)} if self._private else ()
        called = {form for path in branches if self._is_private(path) for form in self._forms(path)}
        self._folded = frozenset(map(text.fold, called))
        ways = (way for name in called for way in ((name,) if " " in name else (name, name.upper(), name.title())))
        self._names = mentions.pattern(ways)
        self._in_any_case = mentions.pattern(self._folded)

    def _is_private(self, path: str) -> bool:
        return privacy.is_private(path, self._private)

    def _forms(self, path: str) -> set[str]:
        called = keywords.leaf(path), *self._entries.get(path, Keyword(path)).synonyms
        return {form for name in called for form in mentions.forms(name)}

    def flattened_private(self, photo: Photo) -> list[str]:
        """List the photo's keywords that are a private one without its parents, as some programs write it."""
        flat = (path for path in photo.keywords if keywords.SEPARATOR not in path and not self._is_private(path))
        return [path for path in flat if text.fold(path) in self._folded]

    def private_names(self, photo: Photo) -> PrivateNames:
        hidden = {*filter(self._is_private, photo.keywords), *self.flattened_private(photo)}
        public = frozenset(map(text.fold, keywords.all_levels(photo.keywords.keys() - hidden)))
        own = {text.fold(form) for path in hidden for form in self._forms(path)}
        own |= {text.fold(name) for path in hidden for name in mentions.given_name(keywords.leaf(path))} - public
        return PrivateNames(mentions.pattern(own, is_expected=True), self._names, self._in_any_case, public)

    def words(self, photo: Photo, baseline: Baseline, withheld: frozenset[str], keep_location: bool) -> list[str]:
        """List the keywords for a delivered JPEG: the photo's own in their order, then parents, then synonyms.

        They are flat, since a hierarchy would reveal withheld levels.
        """
        left_out = set(self.flattened_private(photo))
        if not (keep_location and geotags.match_position(keywords.all_levels(photo.keywords), photo.facts)):
            left_out |= {path for path in photo.keywords if any(map(geotags.is_geotag, keywords.all_levels([path])))}
        sent = tuple(path for path in photo.keywords if path not in left_out)
        wanted = Wanted(sent, categories=self._categories, private=self._private, withheld=withheld)
        paths = update.public_keywords(wanted, [file.lists for file in baseline.values() if not file.is_stray])
        synonyms = (word for path in paths for word in self._entries.get(path, Keyword(path)).public_synonyms)
        return list(dict.fromkeys([*map(keywords.leaf, paths), *synonyms]))


def has_old_position(photo: Photo, files: Sequence[Source], was_edited: bool) -> bool:
    """Return whether the files hold a position that the owner has cleared or moved."""
    tags = list(filter(geotags.is_geotag, _words(files)))
    if was_edited and any(":" in tag for tag in tags) and not geotags.match_position(tags, photo.facts):
        return True
    now = photo.facts.fields.get("position", "")
    return any(name == "position" and not precedence.restates(name, value, now) for name, value in _stated(files))


def has_removed(photo: Photo, files: Sequence[Source]) -> bool:
    """Return whether the files hold a removed keyword or name, or the text of a field that is now empty."""
    now = photo.facts.fields
    words = _parts(keywords.all_levels(photo.keywords))
    people = {names.key(name) for name in names.listed(now)}
    named = {names.key(each) for name, value in _stated(files) for each in names.listed({name: value})}
    texts = (name for name, _ in _stated(files) if FIELDS[name].kind in ("text", "prose") and FIELDS[name].search)
    return not (_parts(_words(files)) <= words and named <= people and all(map(now.get, texts)))


def has_private(private_names: PrivateNames, files: Sequence[Source]) -> bool:
    return private_names.are_in(_words(files)) or any(private_names.are_in_field(*pair) for pair in _stated(files))


def _parts(words: Iterable[str]) -> set[str]:
    """Split words at commas, since some programs join keywords with commas and others cut them there."""
    return {text.caseless(part) for word in words for part in word.split(",")}


def _words(files: Sequence[Source]) -> list[str]:
    return keywords.all_levels(word for file in files for words in file.lists.values() for word in words)


def _stated(files: Sequence[Source]) -> Iterator[tuple[str, str]]:
    places = (place for file in files for place in file.stated.values())
    return ((name, value) for place in places for name, value in place.items() if value)
