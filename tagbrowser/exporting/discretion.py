"""What other people may learn of a photo, and what its own files would tell them besides."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tagbrowser.catalog.memory import Memory
from tagbrowser.core import keywords, names, precedence, privacy, text
from tagbrowser.core.fields import FIELDS
from tagbrowser.media.metadata import update
from tagbrowser.records import Keyword, Photo, Source, Wanted

# The owner signs with these on purpose, and may well be a private keyword on the family's photos.
_CREDITS = ("creator", "copyright", "credit", "contact")
_UNSPACED = "\u0e00"  # from here on, many scripts put nothing between words
_LETTER = r"[^\W_\u0e00-\U0010ffff]"


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Finds them as whole words, the longest first. A number or a lone letter, such as a grade, names nothing."""
    telling = (name for name in names if sum(map(str.isalpha, name)) > 1 or name >= _UNSPACED)
    ends = (
        re.escape(name) + (f"(?!{_LETTER})" if name[-1] < _UNSPACED else "")
        for name in sorted(telling, key=len, reverse=True)
    )
    return re.compile(f"(?:(?<!{_LETTER})|(?=[{_UNSPACED}-\U0010ffff]))(?:{'|'.join(ends) or '(?!)'})")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(inner)


@dataclass(frozen=True)
class Secrets:
    """The private names, as they bear on one photo."""

    own: re.Pattern[str]  # its own private keywords, folded: they count however they are written
    others: re.Pattern[str]  # the rest count only as they are spelled, so that a Rose does not hide a rose
    public: frozenset[str]  # those of the rest that are also the name of a public keyword of it

    def are_in(self, value: Any) -> bool:
        """`value` is a text, or any nesting of them."""
        return any(
            self.own.search(text.fold(each)) or not self.public.issuperset(self.others.findall(each))
            for each in _texts(value)
        )

    def are_in_field(self, name: str, value: str) -> bool:
        is_worded = FIELDS[name].kind not in ("integer", "moment", "position")
        return is_worded and name not in _CREDITS and self.are_in(_parsed(name, value))


def _parsed(name: str, value: str) -> Any:
    return json.loads(value) if FIELDS[name].kind == "structure" and value else value


class KeywordList:
    def __init__(self, entries: Iterable[Keyword]) -> None:
        """`entries` are all the keywords."""
        self._entries = {entry.path: entry for entry in entries}
        self._categories = frozenset(path for path, entry in self._entries.items() if entry.is_category)
        self._private = frozenset(path for path, entry in self._entries.items() if entry.is_private)
        branches = {branch for path in self._entries for branch in keywords.lineage(path)} if self._private else ()
        self._names = _pattern({name for path in branches if self._is_private(path) for name in self._called(path)})

    def _is_private(self, path: str) -> bool:
        return privacy.is_private(path, self._private)

    def _called(self, path: str) -> tuple[str, ...]:
        return keywords.leaf(path), *self._entries.get(path, Keyword(path)).synonyms

    def secrets(self, photo: Photo) -> Secrets:
        own = {text.fold(name) for path in filter(self._is_private, photo.keywords) for name in self._called(path)}
        public = frozenset(keywords.all_levels(path for path in photo.keywords if not self._is_private(path)))
        return Secrets(_pattern(own), self._names, public)

    def words(self, photo: Photo, memory: Memory, withheld: frozenset[str]) -> list[str]:
        """Flat, since a hierarchy would give away the levels that are withheld."""
        wanted = Wanted(tuple(photo.keywords), categories=self._categories, private=self._private, withheld=withheld)
        paths = update.travelling(wanted, [file.lists for file in memory.values() if not file.is_stray])
        entries = (self._entries.get(path, Keyword(path)) for path in paths)
        return list(dict.fromkeys(w for each in entries for w in (keywords.leaf(each.path), *each.public_synonyms)))


def has_old_position(photo: Photo, files: Sequence[Source]) -> bool:
    """One that the owner has cleared or moved."""
    now = photo.facts.fields.get("position", "")
    return any(name == "position" and not precedence.is_same(name, value, now) for name, value in _stated(files))


def has_removed(photo: Photo, files: Sequence[Source]) -> bool:
    """A keyword, a name, or the text of a field that is now empty."""
    now = photo.facts.fields
    words = _parts(keywords.all_levels(photo.keywords))
    people = {names.key(name) for name in names.listed(now)}
    return (
        not _parts(_words(files)) <= words
        or any(names.key(each) not in people for name, value in _stated(files) for each in names.listed({name: value}))
        or any(
            FIELDS[name].kind in ("text", "prose") and FIELDS[name].search and not now.get(name)
            for name, _ in _stated(files)
        )
    )


def has_private(secrets: Secrets, files: Sequence[Source]) -> bool:
    return secrets.are_in(_words(files)) or any(secrets.are_in_field(*pair) for pair in _stated(files))


def _parts(words: Iterable[str]) -> set[str]:
    """Some programs join keywords with commas, and others cut them there."""
    return {text.caseless(part) for word in words for part in word.split(",")}


def _words(files: Sequence[Source]) -> list[str]:
    return keywords.all_levels(word for file in files for words in file.lists.values() for word in words)


def _stated(files: Sequence[Source]) -> Iterator[tuple[str, str]]:
    places = (place for file in files for place in file.stated.values())
    return ((name, value) for place in places for name, value in place.items() if value)
