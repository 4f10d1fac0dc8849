"""The main window: it connects its parts, restores where the user was, and closes without losing work."""

import os
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QCursor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from tagbrowser.gui.app.garbage import Collector
from tagbrowser.gui.app.location import VIEWS, Location
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.app.repairs import RepairNotices
from tagbrowser.gui.app.session import LaneName, Session
from tagbrowser.gui.app.toolbar import GROUPINGS, ORDERS
from tagbrowser.gui.browse.grid.canvas import DEFAULT_TILE
from tagbrowser.gui.browse.welcome import icon
from tagbrowser.gui.menus.bar import build_menus
from tagbrowser.gui.panel.suggestions import HEADINGS
from tagbrowser.gui.sidebar.summary import Counts, KeywordSummary
from tagbrowser.gui.widgets import kit, theme
from tagbrowser.library import Library
from tagbrowser.ranking import gaussian_process
from tagbrowser.records import Step

_AWAITED: tuple[LaneName, ...] = ("edits", "thumbnails", "disk", "playing", "suggestions", "records")


class Window(WindowParts):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.setWindowTitle("tagbrowser")
        self.setWindowIcon(icon())
        self.setAcceptDrops(True)
        self._seen_revision: int | None = None
        self._is_closing = False
        session = Session(library, self)
        library.model.defer_learning()
        if library.folders():  # fit while the window is being built; the first suggestion reports any error
            session.lanes["suggestions"].submit(library.model.warm_up, failed=lambda error: None)
            session.lanes["suggestions"].submit(lambda job: gaussian_process.warm_up())
        try:
            theme.apply(session.settings.get("theme", "system"))
            self.build_parts(session)
            self.repairs = RepairNotices(session, self.saver.save, self.workspace.show_everywhere)
            self.commands = build_menus(self)
            self._connect()
        except BaseException:
            session.stop()  # Qt would abort on a thread that is still running
            raise

    def _connect(self) -> None:
        workspace, sidebar, toolbar = self.workspace, self.sidebar, self.toolbar
        toolbar.box.searched.connect(workspace.search)
        toolbar.commanded.connect(lambda id_: self.commands.actions[id_].trigger())
        workspace.found.save_wanted.connect(sidebar.collections.save_search)
        sidebar.searched.connect(workspace.show_everywhere)
        sidebar.values_changed.connect(lambda values: setattr(toolbar.search, "values", values))
        workspace.map.toggled.connect(toolbar.buttons["map"].setChecked)
        toolbar.arranged.connect(workspace.arrange)
        toolbar.search.dismissed.connect(workspace.focus_page)
        toolbar.tile.valueChanged.connect(workspace.grid.set_tile_size)
        sidebar.views.chosen.connect(workspace.show_view)
        sidebar.folders.chosen.connect(lambda folder: workspace.show_folder(folder or None))
        sidebar.keywords.chosen.connect(workspace.show_keyword)
        sidebar.counted.connect(self._show_counts)
        sidebar.words_changed.connect(self._show_words)
        workspace.welcome.folder_wanted.connect(self.folders.choose)
        workspace.welcome.import_wanted.connect(self.importer.choose)
        workspace.welcome.catalogue_chosen.connect(self.importer.open)
        self.importer.scanning.connect(partial(self._show_opened, None))
        self.importer.imported.connect(lambda: self.session.go(self.session.location, again=True))
        self.folders.catalogue_dropped.connect(self.importer.open)
        self.folders.tracks_dropped.connect(workspace.map.add_tracks)
        self.folders.backups_found.connect(self.importer.offer)
        self.session.moved.connect(self._show_location)
        workspace.grid.add_to_all.connect(self.panel.entry.setFocus)
        workspace.banner.installed.connect(self.indexer.run)
        workspace.text_banner.installed.connect(self.indexer.run)
        workspace.people.banner.installed.connect(self.indexer.run)
        self.panel.entry.textEdited.connect(workspace.grid.touched)
        for field in (self.panel.entry, toolbar.search):
            field.textEdited.connect(self._preload_text_tower)
        self.saver.finished.connect(self._close_if_asked)
        self.deliverer.finished.connect(self._close_if_asked)
        self.session.edit_failed.connect(partial(self._close_if_asked, False))
        self.folders.picture_dropped.connect(workspace.show_similar_to_file)
        self.commands.about_to_run.connect(self.panel.describe.apply)
        self.panel.describe.advanced.connect(workspace.advance)
        self.panel.finished_typing.connect(workspace.focus_page)
        self.panel.offers.backing.activated.connect(workspace.peek_at)
        self.folders.opened.connect(self._show_opened)
        self.saver.problems_wanted.connect(lambda: self.session.go(Location(view="problems"), again=True))
        self.indexer.read_some.connect(workspace.browser.add_new_photos)
        self.indexer.read_all.connect(self._on_folders_read)
        self.indexer.read_all.connect(self.inspector.errors.catch_up)
        self.inspector.errors.folder_wanted.connect(self.folders.open)
        self.indexer.finished.connect(workspace.browser.catch_up)
        self.indexer.became_idle.connect(workspace.to_review.catch_up)
        self._connect_files()

    def _connect_files(self) -> None:
        session, cards, organiser, tree = self.session, self.cards, self.organiser, self.sidebar.folders
        self.workspace.welcome.card_wanted.connect(cards.choose)
        tree.photos_dropped.connect(lambda ids, folder: organiser.move(self.workspace.with_stacked(ids), folder))
        self.workspace.duplicates.trash_wanted.connect(organiser.trash)
        tree.folder_dropped.connect(organiser.move_folder)
        cards.arrived.connect(self.workspace.browser.follow_files)
        cards.ended.connect(self.indexer.run)
        for job in (cards.job, organiser.job):
            job.finished.connect(self._close_if_asked)
        session.files_changed.connect(self._follow_files)

    def _follow_files(self, step: Step | None) -> None:
        session = self.session
        session.photos_changed.emit()
        self.workspace.browser.follow_files(step)
        if step and step.action.kind == "move_folder" and step.undone:  # the folder on show may be no more
            session.go(replace(session.location, folder=None), again=True)
        self.indexer.catch_up()

    def start(self, folder: str | None) -> None:
        """Open `folder`, or go back to where the user was."""
        settings, browser = self.session.settings, self.workspace.browser
        self.restoreGeometry(settings.get_bytes("geometry"))
        for name, splitter in self.splitters.items():
            splitter.restoreState(settings.get_bytes(name))
        self.toolbar.tile.setValue(settings.get("tile", DEFAULT_TILE))
        grouping, order, view = settings.get("grouping", ""), settings.get("order", ""), settings.get("view", "")
        if grouping in GROUPINGS and order in ORDERS:
            browser.options = replace(browser.options, grouping=grouping, order=order, detail=settings.get("detail", 0))
        browser.wanted_photo = settings.get("photo", 0) or None
        if not (folder and self.folders.open_at_launch(folder)):
            if not self.session.library.folders():
                self._show_location()
                imports, show = self.session.library.imports, self.workspace.welcome.show_catalogues
                self.session.lanes["disk"].submit(lambda job: imports.in_usual_places(), show)
            else:
                view = view if view in VIEWS else "all"
                self.session.go(Location(settings.get("folder", "") or None, view, settings.get("query", "")))
                # Look for changes only after the first thumbnails and suggestions, which the user is waiting for.
                lane = self.session.lanes["suggestions"]
                kit.delayed(700, lambda: lane.then(partial(self.folders.refresh, None)), self).start()
        self.workspace.focus_page()
        Collector(self._activity, self).start()

    def _activity(self) -> object:
        session, scrolled = self.session, self.workspace.grid.verticalScrollBar().value()
        if not any(session.lanes[name].is_busy() for name in _AWAITED):
            return session.location, session.current, scrolled, QCursor.pos(), self.panel.entry.text()
        return None

    def is_settled(self) -> bool:
        """Tell whether all work has been done and drawn. Tests and benchmarks wait for this."""
        if self._is_working():
            return False
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)  # painting is what asks for thumbnails
        return not self._is_working()

    def _is_working(self) -> bool:
        return self.session.is_busy() or any(timer.isActive() for timer in self.findChildren(QTimer, kit.DELAYED))

    def _remember(self) -> None:
        settings, browser = self.session.settings, self.workspace.browser
        settings.put_bytes("geometry", self.saveGeometry())
        for name, splitter in self.splitters.items():
            settings.put_bytes(name, splitter.saveState())
        at = self.session.location
        place = {"folder": at.folder or "", "view": at.view, "query": at.query, "photo": self.session.current or 0}
        look = {name: getattr(browser.options, name) for name in ("grouping", "order", "detail")}
        for name, value in (place | look | {"tile": self.toolbar.tile.value()}).items():
            settings.put(name, value)

    def _preload_text_tower(self, typed: str) -> None:
        library, lane = self.session.library, self.session.lanes["learning"]
        if len(typed) == 1:  # an error here is reported when the text is used
            lane.submit(lambda job: library.model.load_text_tower(), key=self, failed=lambda error: None)

    def _show_opened(self, folder: str | None) -> None:
        self.session.is_reading = True
        self.session.go(Location(folder), again=True)
        self.workspace.focus_page()

    def _on_folders_read(self) -> None:
        self.session.is_reading = False
        self.workspace.browser.catch_up()

    def _show_location(self) -> None:
        at, keys = self.session.location, self.commands.keys
        for part in (self.sidebar, self.panel, self.toolbar, self.status):
            part.setHidden(at.mode == "welcome" or part in self.full_screen.hidden)
        for id_, button in self.toolbar.buttons.items():
            button.setToolTip(f"{button.accessibleName()}  {keys(id_)}")
        self.setWindowTitle(f"{os.path.basename(at.folder)} – tagbrowser" if at.folder else "tagbrowser")
        self.panel.offers.hint.setText(f"{keys('accept-1')} accepts")
        self.panel.offers.hint.setToolTip(f"{keys('reject-1')} rejects")
        self.panel.offers.list.accept_all_keys = {group: keys(f"accept-{group}") for group in HEADINGS}
        tick = keys("tick")
        self.workspace.duplicates.hint.setText(f"{tick} picks another to keep. {keys('select-all')} selects all.")
        self.workspace.review.hint.setText(
            f"Click or {keys('tick')} ticks, {keys('strike')} strikes out. {keys('accept-rest')} accepts those ticked; "
            f"{keys('accept-only')} also rejects the others."
        )

    def _show_counts(self, counts: Counts) -> None:
        self.saver.show_count(counts.unsaved)
        self.repairs.show(counts)
        self.status.show_counts(counts)
        self.workspace.problems.show_problems(counts.problems)

    def _show_words(self, words: KeywordSummary) -> None:
        for entry in (self.panel.entry, self.toolbar.search, self.workspace.people.entry, self.workspace.large.boxes):
            entry.completions = words.completions
        self.session.keyword_uses = words.uses
        self.workspace.grid.viewport().update()

    def _dropped_paths(self, event: QDropEvent) -> list[str]:
        urls = [] if event.source() else event.mimeData().urls()
        return [url.toLocalFile() for url in urls if url.isLocalFile()]

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self._dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the sender would delete the folder
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.folders.open_dropped(self._dropped_paths(event))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def changeEvent(self, event: QEvent) -> None:
        """Reload when the window is activated, if another process has changed the catalogue meanwhile."""
        if event.type() == QEvent.Type.ActivationChange and self.isVisible():
            library, compare = self.session.library, partial(self._compare_revision, self.isActiveWindow())
            self.session.look_up(library.catalog.revision, then=compare)
        super().changeEvent(event)

    def _compare_revision(self, is_active: bool, revision: int) -> None:
        if is_active and self._seen_revision not in (None, revision):
            self.session.keywords_changed.emit()
        self._seen_revision = revision

    def _close_if_asked(self, has_succeeded: bool) -> None:
        """Go on with a postponed close, unless there is a failure that the user must see."""
        was_asked, self._is_closing = self._is_closing, False
        self.session.withdraw("closing")
        if was_asked and has_succeeded:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Close without a question: unsaved keywords are in the catalogue, and indexing resumes next time."""
        lanes = self.session.lanes
        jobs: dict[LaneName, str] = {
            "saving": "move" if self.organiser.job.is_running else "save",
            "delivery": "delivery",
            "card": "import",
        }
        if not self._is_closing and (job := next((jobs[name] for name in jobs if lanes[name].is_busy()), None)):
            self.session.notify(f"Closing when the {job} is done.", "closing", "Close now", self.close)
        elif self._wait_for_edits():
            self.session.notify("Closing when the last edit is done.", "closing")
        else:
            self._shut_down()
        self._is_closing = not self.isHidden()
        event.setAccepted(self.isHidden())

    def _wait_for_edits(self) -> bool:
        """Arrange to close after the edits, and return whether there are any. A review or Describe may add one."""
        self.workspace.review.stop()
        self.panel.describe.apply()
        if is_busy := self.session.lanes["edits"].is_busy():
            self.session.lanes["edits"].then(partial(self._close_if_asked, True), key=self)
        return is_busy

    def _shut_down(self) -> None:
        if self.isVisible():
            self.full_screen.leave()
            self._remember()
        self.hide()
        self.session.stop()
        self.watching.stop()
