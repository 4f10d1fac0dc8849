"""Works out, from the keywords that photos have now, how the labels of an imported file have been mended."""

import os
from collections.abc import Mapping, Sequence

from tagbrowser.core import keywords
from tagbrowser.datasets.changes import UNCHANGED, Change, Changes
from tagbrowser.datasets.imported import Entry, Imported


def changes(imported: Imported, held: Mapping[int, Sequence[str]]) -> Changes:
    """Compare an import with each photo's keywords. A photo that is not in `held` keeps its labels."""
    labels = _Labels(imported.keywords)
    renamed = {old: new for old, now in imported.keywords.items() if now and (new := labels.of(now, old)) != old}
    by_file = {
        os.fsdecode(entry.file): _change(entry, held[entry.photo], imported.keywords, labels)
        if entry.photo in held
        else Change({old: renamed[old] for old in entry.labels if old in renamed})
        for entry in imported.entries
    }
    return Changes(by_file, renamed)


class _Labels:
    """Spells keywords as one dataset's labels."""

    def __init__(self, meant: Mapping[str, str]) -> None:
        self._has_levels = any(keywords.SEPARATOR in label for label in meant)
        self._by_keyword = {now: label for label, now in meant.items() if self._is_spelled(now, label)}
        self._by_text = {label.casefold(): label for label in self._by_keyword.values()}

    def _is_spelled(self, keyword: str, label: str) -> bool:
        """Tell whether a keyword is still that label: putting `dog` under `Animals` does not rename it."""
        return keyword == label or keyword.endswith(keywords.SEPARATOR + label)

    def of(self, keyword: str, label: str = "") -> str:
        """Return the label for a keyword. `label` is the one that it came from, if any."""
        if label and self._is_spelled(keyword, label):
            return label
        text = keyword if self._has_levels else keywords.leaf(keyword)
        return self._by_keyword.get(keyword) or self._by_text.get(text.casefold(), text)


def _change(entry: Entry, held: Sequence[str], meant: Mapping[str, str], labels: _Labels) -> Change:
    shown, own = {*held, *keywords.implied(held)}, {meant[label] for label in entry.labels}
    now = {old: labels.of(meant[old], old) if meant[old] in shown else "" for old in entry.labels}
    gained = dict.fromkeys(labels.of(each) for each in held if each not in own and each not in entry.others)
    now = {old: new or (old if old in gained else "") for old, new in now.items()}  # deleted, and then typed again
    added = [label for label in gained if label not in now.values()]
    if now and not added and not any(now.values()):  # the right label may have been on the photo already
        added = list(dict.fromkeys(labels.of(each) for each in held if each in meant.values()))
    if len(now) == len(added) == 1 and not any(now.values()):  # its only label has become another
        return Change({entry.labels[0]: added[0]})
    replaced = {old: new for old, new in now.items() if new != old}
    return Change(replaced, tuple(added)) if replaced or added else UNCHANGED
