"""The People view: name a whole group at once, after striking out the wrong faces."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QListView, QWidget

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import one_keyword
from tagbrowser.gui.jobs.model_banner import ModelBanner, faces_offer
from tagbrowser.gui.people import renaming
from tagbrowser.gui.people.portraits import FaceGrid, Portraits
from tagbrowser.gui.widgets import drawing, kit
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.gui.widgets.keyword_entry import KeywordEntry
from tagbrowser.progress import Job
from tagbrowser.records import FaceGroup, Scope, Step

_MAX_UNNAMED = 2000
_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


def _title(group: FaceGroup) -> str:
    guess = drawing.estimated(keywords.leaf(group.guess)) if group.guess else "Unnamed"
    return "Ignored" if group.is_ignored else keywords.leaf(group.name) if group.name else guess


def _listed(groups: Sequence[FaceGroup]) -> list[FaceGroup]:
    """Order the groups for the list. Unnamed single faces are mostly strangers, so they follow the people."""
    unnamed = [group for group in groups if not (group.name or group.is_ignored)][:_MAX_UNNAMED]
    return sorted(
        [*unnamed, *(group for group in groups if group.name or group.is_ignored)],
        key=lambda group: (group.is_ignored, len(group.faces) == 1 and not group.name),
    )


class PeoplePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.groups: list[FaceGroup] = []
        self._only_here: set[str] = set()  # the people who are in no other folder
        self.banner = ModelBanner(session, faces_offer)
        self.list = QListView(uniformItemSizes=True)
        kit.flatten(self.list, "Groups of faces")
        self._covers = Portraits(session, self.list)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setIconSize(QSize(44, 44))
        self.list.setFixedWidth(190)
        self.faces, self.entry = FaceGrid(session), KeywordEntry("Name", Completions())
        self.entry.setPlaceholderText("Who is this?")
        self.hint, self.message = kit.ElidedLabel("dim"), kit.label(role="dim", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.name_button, self.wrong_button = kit.button("", self.name, "primary"), kit.button("", self._take_out)
        self.merge_button, self.ignore_button = kit.button("Merge", self._merge), kit.button("", self._ignore)
        buttons = kit.row(self.wrong_button, self.merge_button, self.ignore_button, 1)
        right = kit.column(kit.row((self.entry, 1), self.name_button), buttons, self.hint, (self.faces, 1))
        self._body = kit.holder(kit.row(self.list, right, margin=8))
        self.setLayout(kit.column(self.banner, (self._body, 1), (self.message, 1), spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for part in (self.list, self.faces):
            part.installEventFilter(self)
        self.list.selectionModel().selectionChanged.connect(self._show_chosen)
        self.banner.installed.connect(self.setFocus)
        self.list.activated.connect(lambda: self.entry.setFocus())
        self.faces.selectionModel().selectionChanged.connect(self._show_buttons)
        self.entry.textEdited.connect(self._show_buttons)
        self.entry.completed.connect(self._show_buttons)
        self.entry.entered.connect(self.name)
        self.entry.dismissed.connect(self.list.setFocus)
        session.keywords_changed.connect(self.load)
        session.photos_changed.connect(self.load)

    def start_over(self) -> None:
        self._show([], "Looking for people…" if self._session.library.indexing.finds_faces else "")
        self.load()

    def load(self) -> None:
        session, folder = self._session, self._session.location.folder
        self.banner.setVisible(not session.library.indexing.finds_faces)

        def work(job: Job) -> tuple[list[FaceGroup], str, set[str]]:
            if not session.library.indexing.finds_faces:
                return [], "", set()
            found = _listed(session.library.face_groups(Scope(folder)))
            is_early = not found and session.library.indexing.count_unanalysed()
            message = "Faces appear here as the photos are analysed." if is_early else "No face was found here."
            return found, message, renaming.people_only_in(session.library, folder, found)

        def done(answer: tuple[list[FaceGroup], str, set[str]]) -> None:
            groups, message, self._only_here = answer
            # The groups must not change while the user is typing a name or striking out faces.
            if not (self.entry.isModified() or self.faces.selectionModel().hasSelection()):
                self._show(groups, message)

        if self.isVisible():
            session.lanes["studies"].submit(work, done, key=self)

    def _chosen(self) -> list[FaceGroup]:
        return [self.groups[index.row()] for index in self.list.selectionModel().selectedIndexes()]

    def _show(self, groups: list[FaceGroup], message: str = "") -> None:
        """Show the groups. The chosen group stays chosen; if it is gone, the one that took its row is."""
        row, was = max(self.list.currentIndex().row(), 0), {group.faces[-1].id for group in self._chosen()[:1]}
        holding = (at for at, group in enumerate(groups) if was and not was.isdisjoint(face.id for face in group.faces))
        names = {group.name for group in self._chosen()[:1] if group.name}
        same = chain((at for at, group in enumerate(groups) if group.name in names), holding)
        self.groups = groups
        labels = [f"{_title(group)}\n{counted(len(group.faces), 'face')}" for group in groups]
        self._covers.show([group.faces[-1] for group in groups], labels)
        self.list.setCurrentIndex(self._covers.index(next(same, min(row, len(groups) - 1))))
        self._show_chosen()
        self.message.setText(message)
        self.message.setVisible(not groups)
        if self.isAncestorOf(self.window().focusWidget()) and not groups:
            self.setFocus()
        self._body.setVisible(bool(groups))
        if groups and self.window().focusWidget() is self:
            self.list.setFocus()

    def _show_chosen(self) -> None:
        chosen = self._chosen()
        self.faces.portraits.show([face for group in chosen for face in group.faces])
        self.entry.setText(keywords.as_typed(next(filter(None, (group.name or group.guess for group in chosen)), "")))
        self.entry.selectAll()
        self._show_buttons()

    def _show_buttons(self) -> None:
        chosen, (right, wrong) = self._chosen(), self.faces.kept_and_struck()
        name = chosen[0].name if len(chosen) == 1 else None
        verb = "Confirm" if name and self._is_typed(name) else "Name"
        renames = f"{'Rename' if name else 'Merge as one'} everywhere"
        self.name_button.setText(renames if self._renamed() else f"{verb} {counted(len(right), 'face')}")
        self.name_button.setEnabled(bool(right))
        self.wrong_button.setText("Not this person" if name else "Split off")
        self.wrong_button.setEnabled(bool(wrong))
        are_unnamed = bool(right) and not any(group.name for group in chosen)
        self.merge_button.setEnabled(are_unnamed and len(chosen) > 1)
        self.ignore_button.setText("Stop ignoring" if [g.is_ignored for g in chosen] == [True] else "Ignore")
        self.ignore_button.setEnabled(are_unnamed)
        guessed = " ≈ marks a face that was worked out from its photo’s keywords." if name else ""
        self.hint.setText(f"Click the faces that are someone else.{guessed}")

    def _is_typed(self, name: str) -> bool:
        return self.entry.text().strip() in (keywords.as_typed(name), keywords.leaf(name))

    def _renamed(self) -> list[str]:
        """List the keywords that the typed name would replace on every photo, even where no face was found."""
        names = [group.name or "" for group in self._chosen()]
        is_whole = self._only_here.issuperset(names) and not self.faces.selectionModel().hasSelection()
        return names if is_whole and not all(map(self._is_typed, names)) else []

    def _edit(self, change: Callable[[], Step | None], go_on: bool) -> None:
        """Queue an edit. With `go_on`, show the next group at once, so that the next typed name applies to it."""
        chosen = set(map(id, self._chosen())) if go_on else set()
        self._session.lanes["studies"].cancel(self)
        self._session.edit(change)
        self._show([group for group in self.groups if id(group) not in chosen])

    def name(self) -> None:
        right, wrong = self.faces.kept_and_struck()
        try:
            keyword = one_keyword(self.entry.text())
        except InputError as error:
            self.hint.setText(str(error))
            self.entry.setFocus()
        else:
            library, renamed = self._session.library, self._renamed()
            old = [group.name for group in self._chosen() if group.name]
            kept = next(filter(self._is_typed, old), None)

            def change() -> Step | None:
                new = kept or renaming.new_keyword(library, keyword, old)
                if renamed:
                    return library.move_keywords({name: new for name in renamed if name != new})
                return library.name_faces(right, new, wrong, replace=True)

            self._edit(change, not old)

    def _take_out(self) -> None:
        library, chosen, wrong = self._session.library, self._chosen(), self.faces.kept_and_struck()[1]
        name = chosen[0].name if len(chosen) == 1 else None
        self._edit(partial(library.name_faces, [], name, wrong) if name else partial(library.group_faces, wrong), False)

    def _merge(self) -> None:
        self._edit(partial(self._session.library.group_faces, self.faces.kept_and_struck()[0]), False)

    def _ignore(self) -> None:
        library, is_ignored = self._session.library, [group.is_ignored for group in self._chosen()] == [True]
        change = library.group_faces if is_ignored else library.ignore_faces
        self._edit(partial(change, self.faces.kept_and_struck()[0]), True)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.groups:
            self.list.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Send letters to the name field, so that they start a name and run no command."""
        if not (isinstance(event, QKeyEvent) and event.text().isalpha()) or event.modifiers() & _MODIFIERS:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self.entry.setFocus()
            self.entry.keyPressEvent(event)
        return True

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._session.lanes["studies"].cancel(self)
