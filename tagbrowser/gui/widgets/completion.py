"""Which keywords to offer for what has been typed so far."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tagbrowser.core import keywords
from tagbrowser.core.text import fold
from tagbrowser.records import Keyword

_MAX_SHOWN = 10
_BEFORE_LAST = re.compile(r'(?:(?:"[^"]*"|“[^”]*”|[^,，、;"“])*[,，、;])*\s*')


def split_last(text: str) -> tuple[str, str]:
    """Split typed text into the finished keywords and the one that is being typed."""
    match = _BEFORE_LAST.match(text)
    end = match.end() if match else 0
    return text[:end], text[end:]


@dataclass(frozen=True)
class Completions:
    """The owner's keywords by how much they are used, then the starter vocabulary."""

    paths: Sequence[str] = ()
    names: Sequence[str] = ()  # folded: the last level and the synonyms, each after a line break
    folded_paths: Sequence[str] = ()
    own: int = 0  # how many of the first entries are the owner's

    @classmethod
    def of_names(cls, names: Sequence[str]) -> "Completions":
        return cls(names, [fold(f"\n{name}\n") for name in names], list(map(fold, names)), len(names))

    def by_use(self, uses: Mapping[str, int]) -> "Completions":
        """Return a copy with the owner's keywords sorted by these counts."""
        order = sorted(range(self.own), key=lambda at: (-uses[self.paths[at]], self.paths[at]))
        lists = self.paths, self.names, self.folded_paths
        paths, names, folded = ([*map(each.__getitem__, order), *each[self.own :]] for each in lists)
        return Completions(paths, names, folded, self.own)

    def matching(self, typed: str) -> list[str]:
        wanted = fold(keywords.clean(typed.replace(">", keywords.SEPARATOR).strip('"“” ')))
        if not wanted:
            return []
        if ">" in typed or keywords.SEPARATOR in typed:
            return [self.paths[at] for at, folded in enumerate(self.folded_paths) if wanted in folded][:_MAX_SHOWN]
        ranked = [
            (at >= self.own, f"\n{wanted}\n" not in names, f"\n{wanted}" not in names, at)
            for at, names in enumerate(self.names)
            if wanted in names and (f"\n{wanted}" in names or f" {wanted}" in names or not wanted.isascii())
        ]
        return [self.paths[rank[-1]] for rank in sorted(ranked)[:_MAX_SHOWN]]


def completions(own: Mapping[Keyword, int], starter: Sequence[str]) -> Completions:
    entries = [entry for entry, count in own.items() if (count or entry.listed) and not entry.is_category]
    taken = {keywords.leaf(entry.path).casefold() for entry in entries}
    count = len(entries)
    entries += [Keyword(path) for path in starter if keywords.leaf(path).casefold() not in taken]
    names = [fold("\n".join(["", keywords.leaf(entry.path), *entry.synonyms, ""])) for entry in entries]
    paths = [entry.path for entry in entries]
    return Completions(paths, names, list(map(fold, paths)), count).by_use({entry.path: own[entry] for entry in own})
