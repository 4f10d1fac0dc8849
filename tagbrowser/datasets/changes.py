"""How the labels in a dataset's file are to change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Change:
    """What became of one photo's labels. They are spelled as `keywords.clean` spells them."""

    replaced: Mapping[str, str] = field(default_factory=dict)  # by another, or by "" if it was removed
    added: tuple[str, ...] = ()

    def applied(self, labels: Iterable[str]) -> list[str]:
        kept = (self.replaced.get(label, label) for label in labels)
        return list(dict.fromkeys(filter(None, (*kept, *self.added))))


@dataclass(frozen=True)
class Changes:
    by_file: Mapping[str, Change]  # of every photo that the file was found to name
    renamed: Mapping[str, str]  # the labels that have another name throughout


@dataclass(frozen=True)
class Rewritten:
    text: str
    remarks: tuple[str, ...] = ()  # on what the format could not hold


UNCHANGED = Change()
