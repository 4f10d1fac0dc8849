"""The part of the side panel with the selected photos' metadata, and estimates for what they lack."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from tagbrowser.core import culling, formatting
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.tiles import guessed_date_and_position, guessed_exposure
from tagbrowser.gui.dialogs.clock import SetClock
from tagbrowser.gui.panel.chips import Chip, ChipList
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.records import Estimate, Photo, WrongClock

_EXPOSURE = "Not recorded. Estimated from similar photos:\nthe true value is in this range four times in five."
_ACCEPT = "Click or Enter makes it a fact, which a save then writes."
_NOUNS = {"taken": "date", "position": "position"}
_PLACE = ("sublocation", "city", "state", "country")
DESCRIBED = ("title", "caption", *_PLACE, "creator", "copyright")
_CLOCK = "clock"  # the key of the chip that proposes a shift
_NOTHING = "No caption, place or rights"


def _problem(photo: Photo) -> str:
    if photo.offline:
        return "Offline. Keywords are kept until it is back."
    return f"Not saved: {photo.save_error}" if photo.save_error else photo.problem or ""


def title(photo: Photo) -> str:
    return f"{' + '.join(map(os.path.basename, photo.files))}  {'★' * culling.stars(photo.facts.fields)}".strip()


def summary(photo: Photo) -> list[str]:
    facts = photo.facts
    size = f"{facts.width}×{facts.height}" if facts.width else None
    outdated = "Needs saving" if photo.outdated and not _problem(photo) else None
    length = formatting.length(max(facts.duration, 1)) if facts.duration else None
    parts = (_problem(photo), formatting.taken(facts), length, outdated, facts.camera, facts.lens, size)
    return [part for part in parts if part]


def _offer(name: str, text: str, estimate: Estimate) -> Chip:
    why = estimate.taken_why if name == "taken" else estimate.position_why
    place = formatting.place(estimate.position.place) if name == "position" and estimate.position else ""
    return Chip(text, "offer", name, "\n".join(filter(None, (place, f"Estimated from {why}.", _ACCEPT))))


class About(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.title, self.summary = kit.ElidedLabel("strong"), kit.label(role="dim", wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.summary.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.chips, self.description = ChipList("Exposure, date and position"), kit.ElidedLabel()
        self.setLayout(kit.column(self.title, self.summary, self.chips, self.description, spacing=2))
        self.chips.taken.connect(lambda name: self.set_clock() if name == _CLOCK else self.accept(name))
        self.wrong_clocks: Sequence[WrongClock] = ()

    def accept(self, name: str) -> None:
        self._session.edit(self._session.library.accept_estimates, self._session.selection, [name])

    def set_clock(self) -> None:
        ids, current = self._session.selection.tolist(), self._session.current
        SetClock(self._session, self, current if current in ids else ids[0], ids).open()

    def start_over(self, count: int) -> None:
        self.wrong_clocks = ()
        self.title.setText(f"{counted(count)} selected" if count > 1 else "" if count else "No photo is selected")
        for label in (self.summary, self.description):
            label.clear()
            label.setToolTip("")
        self.chips.show_chips([])

    def show_photo(self, photo: Photo, estimate: Estimate | None, count: int) -> None:
        """Show one photo. `count` is the number selected, which is more than one for the cover of a stack."""
        facts, lines = photo.facts, summary(photo)
        self.title.setText(title(photo) + f"  and {count - 1} more" * (count > 1))
        self.title.setToolTip(wording.tooltip(*photo.files, formatting.marks(facts.fields)))
        self.summary.setText(" · ".join(lines))
        self.summary.setToolTip(wording.tooltip(*(line[:200] for line in lines), photo.outdated or ""))
        values = {name: facts.fields.get(name, "") for name in DESCRIBED}
        if facts.latitude is not None and not any(map(values.get, _PLACE[1:])):
            values["place"] = formatting.place(photo.place) or f"{facts.latitude:.3f}, {facts.longitude:.3f}"
        self._describe({name: values[name] for name in (*DESCRIBED[:3], "place", *DESCRIBED[3:]) if name in values})
        guessed = guessed_date_and_position(photo, estimate)
        if self.wrong_clocks:
            guessed.pop("position", None)  # it would be where the owner was at another hour
        self.chips.show_chips(
            [
                *(
                    Chip(
                        f"Clock {formatting.shift(each.shift)} off",
                        "offer",
                        _CLOCK,
                        f"{formatting.wrong_clock(each)}.\nClick to see why, and to put it right.",
                    )
                    for each in self.wrong_clocks
                ),
                *(_offer(name, text, estimate) for name, text in guessed.items() if estimate),
                *(Chip(text, "fact") for text in formatting.exposure(facts.exposure)),
                *(Chip(text, "estimate", about=_EXPOSURE) for text in guessed_exposure(estimate)),
            ]
        )

    def show_several(self, common: Mapping[str, str | None], acceptable: Mapping[int, Mapping[str, str]]) -> None:
        self._describe(common)
        counts = Counter(name for values in acceptable.values() for name in values)
        about = f"Each photo has an estimate of its own.\n{_ACCEPT}"
        self.chips.show_chips([Chip(counted(n, _NOUNS[name]), "offer", name, about) for name, n in counts.items()])

    def _describe(self, values: Mapping[str, str | None]) -> None:
        texts = {name: " ".join(value.split())[:200] for name, value in values.items() if value}
        mixed = [name for name, value in values.items() if value is None]
        parts = [*texts.values(), f"Mixed: {', '.join(mixed)}" if mixed else ""]
        self.description.setText(" · ".join(filter(None, parts)) or _NOTHING)
        lines = (f"{name.capitalize()}: {text}" for name, text in texts.items())
        self.description.setToolTip(wording.tooltip(*lines, parts[-1]) if any(parts) else "")
