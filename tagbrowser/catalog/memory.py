"""What each of a photo's files held when it was last read: the base of the three-way merge."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tagbrowser.records import Reading, Source


@dataclass(frozen=True)
class Remembered:
    """The parts of a `Source` that a later one is compared with."""

    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    keywords: Sequence[str] | None = None
    stated: Mapping[str, Mapping[str, str]] | None = None  # None if it has not been read for these yet
    values: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""
    modified: int = 0
    is_stray: bool = False

    def is_file(self, sidecar: Source) -> bool:
        """Whether it is of this very sidecar, untouched since. A catalogue of format 1 knew only the keywords."""
        if self.digest:
            return (self.digest, self.modified) == (sidecar.digest, sidecar.modified)
        return self.keywords is not None and tuple(self.keywords) == sidecar.keywords


Memory = Mapping[str, Remembered]  # by `Source.ending`


def of_source(source: Source) -> Remembered:
    return Remembered(source.lists, source.keywords, source.stated, source.values, source.digest, source.modified)


def after(reading: Reading, before: Memory) -> Memory:
    """A file that cannot be read just now is still taken to hold what it did."""
    found = {s.ending: of_source(s) if s.readable else before.get(s.ending) for s in reading.sources}
    found |= {s.ending: Remembered(digest=s.digest, modified=s.modified, is_stray=True) for s in reading.disowned}
    return {ending: remembered for ending, remembered in found.items() if remembered}


def dumps(memory: Memory) -> str:
    plain = vars(Remembered())
    kept = {key: {name: v for name, v in vars(each).items() if v != plain[name]} for key, each in memory.items()}
    return json.dumps(kept, separators=(",", ":"))


def loads(stored: str) -> Memory:
    return {ending: Remembered(**values) for ending, values in json.loads(stored).items()}
