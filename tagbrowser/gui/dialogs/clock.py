"""The dialog that sets one photo's time and shifts others with it, or takes a proposed shift."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from PySide6.QtWidgets import QWidget

from tagbrowser.core import formatting, moments, precedence
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.file_plan import thumbnail_of
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import forms, kit
from tagbrowser.gui.widgets.picture_list import PictureList, Row
from tagbrowser.library.clocks import true_time
from tagbrowser.progress import Job
from tagbrowser.records import Photo, WrongClock


class SetClock(Dialog):
    def __init__(self, session: Session, parent: QWidget, photo: int, selected: list[int]) -> None:
        super().__init__(parent.window(), "Set the clock", 560)
        self._session, self._photo, self._choices = session, list[Photo](), list[list[int]]()
        rows, self.own = forms.form(), kit.label()
        rows.addRow("This photo says", self.own)
        self.entry = forms.add_text(rows, "It was really &taken", hint="Such as 09:02, or 14 June 2024 09:02")
        self.which = kit.choices("Photos", {}, lambda _: self._preview())
        rows.addRow("&Shift with it", self.which)
        self.about, self.outcome = kit.label(wrap=True), kit.label(role="dim", wrap=True)
        self.scenes = PictureList(
            "Scenes that both saw", session.lanes["thumbnails"], partial(thumbnail_of, session.library)
        )
        self.button = self.add_buttons("Shift")
        self.lay_out(rows, self.outcome, self.about, (self.scenes, 1))
        for part in (self.about, self.scenes):
            part.hide()
        self.entry.textChanged.connect(self._preview)
        self.entry.setFocus()
        self._preview()
        library = session.library

        def read(job: Job) -> Callable[[], None]:
            found, trip = library.photos([photo]), library.clocks.trip_of(photo)
            wrong = library.clocks.wrong([photo], job)
            examples = library.photos(id_ for each in wrong for pair in each.examples for id_ in pair)
            return partial(self._show, found, selected, trip, wrong, examples)

        session.lanes["studies"].submit(read, lambda show: show(), key=self)

    def _show(
        self, found: list[Photo], selected: list[int], trip: list[int], wrong: list[WrongClock], examples: list[Photo]
    ) -> None:
        self._photo = found
        for photo in found:
            self.own.setText(formatting.taken(photo.facts) or "No time")
            choices = [(f"The {counted(len(selected))} selected", selected)] * (len(selected) > 1)
            choices += [(f"All {len(trip):,} of that trip by {photo.facts.camera}", trip)] * (len(trip) > 1)
            for text, ids in [*choices, ("No others", [photo.id])]:
                self.which.addItem(text)
                self._choices.append(ids)
            for each in wrong if not self.entry.text() else ():
                self._propose(photo, each, examples)
        self._preview()

    def _propose(self, photo: Photo, wrong: WrongClock, examples: list[Photo]) -> None:
        moment = moments.shifted(moments.clock(precedence.capture_time(photo.facts.fields) or ""), wrong.shift)
        self.entry.setText(moment.replace("T", " "))
        self.entry.selectAll()
        self.which.setCurrentIndex(len(self._choices) - 2)
        self.about.setText(f"{formatting.wrong_clock(wrong)}, since both saw these {len(wrong.examples):,} scenes.")
        self.scenes.show_rows(
            [Row(each.id, formatting.taken(each.facts) or "", each.facts.camera or "") for each in examples]
        )
        for part in (self.about, self.scenes):
            part.show()
        self.resize(self.width(), 560)

    def _preview(self) -> None:
        self.button.setEnabled(False)
        self.outcome.setText("Give the local time of where it was taken.")
        for photo in self._photo if self.entry.text().strip() else ():
            try:
                moment = moments.start(true_time(photo, self.entry.text()))
            except InputError as error:
                self.outcome.setText(str(error))
                return
            by, count = moment - (photo.facts.taken or moment), len(self._choices[self.which.currentIndex()])
            way = "later" if by >= timedelta() else "earlier"
            when = formatting.period(moment.isoformat())
            self.outcome.setText(f"That puts {counted(count)} {formatting.shift(by)} {way}, and this one at {when}.")
            self.button.setEnabled(True)

    def accept(self) -> None:
        if self.button.isEnabled():
            ids = self._choices[self.which.currentIndex()]
            self._session.edit(self._session.library.clocks.set_by, ids, self._photo[0].id, self.entry.text())
            super().accept()
