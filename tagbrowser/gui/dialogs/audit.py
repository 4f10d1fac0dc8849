"""The dialog that lists likely mistakes in keywords. Each fix is only proposed, and is one undo step."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tagbrowser.core import keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.canvas import plain_results, sections_of
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.sidebar.summary import Node
from tagbrowser.gui.sidebar.tree import CountTree
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.progress import Progress
from tagbrowser.records import Finding, Scope

_KINDS = {
    "variant": ("Variants", "Replace", "These look like other spellings of a keyword that you use more."),
    "mistaken": ("Mistaken", "Replace", "These photos look like those with another label."),
    "doubtful": ("Doubtful", "Remove", "The keyword does not seem to fit these photos."),
    "missing": ("Missing", "Add", "These photos very likely deserve a keyword that they lack."),
    "technical": ("Technical", "Remove", "These say how a photo was made or filed, not what it shows."),
}


def _kind(finding: Finding) -> str:
    return "mistaken" if finding.problem == "doubtful" and finding.replacement else finding.problem


def _proposal(finding: Finding) -> str:
    name = keywords.leaf(finding.keyword)
    if finding.replacement is None:
        return name
    other = keywords.leaf(finding.replacement)
    return f"{name} → {other if other != name else wording.path_of(finding.replacement)}"


def _grouped(findings: Sequence[Finding]) -> dict[str, dict[str, list[Finding]]]:
    """Group findings by kind and then by proposal, the largest group first."""
    groups: dict[str, dict[str, list[Finding]]] = {kind: defaultdict(list) for kind in _KINDS}
    for finding in findings:
        groups[_kind(finding)][f"{finding.keyword}\n{finding.replacement or ''}"].append(finding)
    return {kind: dict(sorted(words.items(), key=lambda item: -len(item[1]))) for kind, words in groups.items()}


class Audit(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Check keywords", 860)
        self.resize(1040, 620)
        self._session = session
        self._findings: list[Finding] = []
        self._shown: list[Finding] = []
        self.tree, self.grid = CountTree("Problems", open_levels=1), PhotoGrid(session)
        self.grid.set_tile_size(150)
        self.explanation = kit.label(wrap=True)
        self.fix_button = kit.button("Fix", self._fix, "primary")
        self.fix_button.setEnabled(False)
        split = kit.split(Qt.Orientation.Horizontal, (self.tree, 270), (self.grid, 740))
        self.add_buttons(None, "Close").setAutoDefault(False)
        self.lay_out(kit.row((self.explanation, 1), self.fix_button), (split, 1))
        self.fix_button.setDefault(True)
        self.tree.entered_row.connect(self.fix_button.click)
        self.tree.currentItemChanged.connect(self._show_group)
        self.grid.struck_changed.connect(self._name_button)
        self.explanation.setText("Checking…")
        work = partial(session.library.audit, Scope(session.location.folder))
        session.lanes["studies"].submit(work, self._show, key=self, progress=self._progress)

    def _progress(self, progress: Progress) -> None:
        self.explanation.setText(f"Checking: {progress.done:,} of {progress.total:,}…")

    def _show(self, findings: list[Finding]) -> None:
        self._findings, nodes = findings, []
        for kind, words in _grouped(findings).items():
            if kind == "mistaken" and not words:  # only a set with one label a photo has these
                continue
            nodes.append(Node(kind, None, _KINDS[kind][0], sum(map(len, words.values())), is_dim=not words))
            nodes += [
                Node(f"{kind}:{w}", kind, _proposal(found[0]), len(found), wording.path_of(found[0].keyword))
                for w, found in words.items()
            ]
        self.tree.show_nodes(nodes)
        if self.tree.current_key() is None or not self._in_current_group():
            self.tree.mark(next((node.key for node in nodes if node.parent), "variant"))
        self._show_group()

    def _in_current_group(self) -> list[list[Finding]]:
        kind, _, word = (self.tree.current_key() or "variant").partition(":")
        return [found for keyword, found in _grouped(self._findings)[kind].items() if word in ("", keyword)]

    def _show_group(self) -> None:
        groups = self._in_current_group()
        self._shown = [finding for found in groups for finding in found]
        sections = sections_of((_proposal(found[0]), len(found)) for found in groups)
        self.grid.struck = set()
        self.grid.empty_text = "Nothing of this kind was found." if self._findings else "No problems were found."
        ids = np.array([finding.photo for finding in self._shown])
        self.grid.show_results(plain_results(ids, *sections), estimates=False)
        advice = " Click a photo, or press Space on it, to leave it as it is."
        self.explanation.setText(_KINDS[_kind(self._shown[0])][2] + advice if self._shown else "")
        self._name_button()

    def _chosen(self) -> list[Finding]:
        return [finding for finding in self._shown if finding.photo not in (self.grid.struck or ())]

    def _name_button(self) -> None:
        chosen = self._chosen()
        self.fix_button.setEnabled(bool(chosen))
        self.fix_button.setText(f"{_KINDS[_kind(chosen[0])][1]} {len(chosen):,}" if chosen else "Fix")

    def _fix(self) -> None:
        self._session.edit(self._session.library.fix, self._chosen())
        settled = set(self._shown)
        self._show([finding for finding in self._findings if finding not in settled])
