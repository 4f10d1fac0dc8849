"""Finds the two halves of Live Photos in a folder. They share an identifier, and need not share a stem."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from tagbrowser.errors import MediaError
from tagbrowser.media import names, scan
from tagbrowser.media.files import opened
from tagbrowser.media.formats.detect import read_container
from tagbrowser.media.metadata import video
from tagbrowser.media.scan import Entry, FileGroup, Listing

_STILLS, _MOVIES = names.JPEG | names.HEIF | {"dng"}, ("mov", "mp4")


@lru_cache(maxsize=100_000)
def _identifier(folder: str, entry: Entry) -> str:
    with suppress(MediaError), opened(os.path.join(folder, entry[0])) as file:
        return video.identifier(read_container(file, entry[0]))
    return ""


class LivePairs:
    """Joins groups of files by their Live Photos. It opens few files, and none in a folder with no movie."""

    def __init__(self, listing: Listing, groups: Sequence[FileGroup]) -> None:
        self._listing, self._groups = listing, groups
        self._has_movies = any(names.extension(entry[0]) in _MOVIES for entry in listing.entries)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry[0]: entry for entry in self._listing.entries}

    def _unpaired(self, group: FileGroup) -> dict[str, bool]:
        """Return the identifiers of which the group has only one half, and whether that is the movie."""
        halves = defaultdict(set)
        for name in group.images:
            if (kind := names.extension(name)) in _STILLS or kind in _MOVIES:
                halves[_identifier(self._listing.folder, self._entries[name])].add(kind in _MOVIES)
        return {identifier: kinds.pop() for identifier, kinds in halves.items() if identifier and len(kinds) == 1}

    @cached_property
    def _joined(self) -> dict[FileGroup, FileGroup]:
        waiting, members = defaultdict(list), dict[FileGroup, frozenset[FileGroup]]()
        for group in (each for each in self._groups if any(map(names.is_video, each.images))):
            for identifier in (each for each, is_movie in self._unpaired(group).items() if is_movie):
                waiting[identifier].append(group)
        for group in self._groups if waiting else ():
            for identifier, is_movie in self._unpaired(group).items():
                if not is_movie and waiting.get(identifier):
                    other = waiting[identifier].pop(0)
                    both = members.get(group, frozenset([group])) | members.get(other, frozenset([other]))
                    members |= dict.fromkeys(both, both)
        whole = {some: scan.merged(some, self._entries) for some in set(members.values())}
        return {group: whole[some] for group, some in members.items()}

    def complete(self, group: FileGroup) -> FileGroup:
        """Return a group with the files of any other that has the second half of one of its Live Photos."""
        return self._joined.get(group, group) if self._has_movies and self._unpaired(group) else group
