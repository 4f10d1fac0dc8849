"""The map with its bar, kept in step with the grid."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QToolButton, QWidget

from tagbrowser.core import outlines
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.location import Location, filters_in
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.map import piles, tiles, viewport
from tagbrowser.gui.map.view import MapView
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.progress import Job
from tagbrowser.records import Track
from tagbrowser.searching import areas

_WEB_MAP = "https://www.openstreetmap.org/?mlat={0:.5f}&mlon={1:.5f}#map=15/{0:.5f}/{1:.5f}"


def _without_area(query: str) -> str:
    for _, start, stop in reversed(filters_in(query, "area")):
        query = query[:start] + query[stop:]
    return query.strip()


class MapPane(QWidget):
    searched = Signal(str)
    toggled = Signal(bool)

    def __init__(self, session: Session, grid: PhotoGrid, with_stacked: Callable[[list[int]], list[int]]) -> None:
        super().__init__(minimumWidth=240, visible=False)
        self._session, self._grid, self._with_stacked = session, grid, with_stacked
        self.view, self.count = MapView(session), kit.ElidedLabel("dim")
        self._tracks: tuple[Track, ...] = ()
        self._fitted_to: Location | None = None
        self.draw = kit.tool("lasso", "Draw round an area, to see only its photos. Or hold Shift.")
        self.draw.setCheckable(True)
        self.everywhere = kit.button("Clear the area", partial(self._narrow, ""), "quiet")
        self.tracks = kit.tool("route", "Tracks")
        self.tracks.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.tracks.setMenu(menu := QMenu(self.tracks))
        tools = (
            kit.tool("plus", "Zoom in", lambda: self.view.go_to(self.view.at.zoomed(1))),
            kit.tool("minus", "Zoom out", lambda: self.view.go_to(self.view.at.zoomed(-1))),
            kit.tool("maximize", "Show all the photos", self.view.fit),
            self.draw,
            self.tracks,
            kit.tool(
                "external-link",
                "Open in a web map, which tells openstreetmap.org the photo’s position",
                self.open_in_web,
            ),
        )
        self.setLayout(
            kit.column(
                kit.row(*tools, (self.count, 1), self.everywhere, margin=4, spacing=2), (self.view, 1), spacing=0
            )
        )
        self._load_soon = kit.delayed(30, self._load, self)
        menu.aboutToShow.connect(partial(self._list_tracks, menu))
        self.draw.toggled.connect(lambda is_on: setattr(self.view, "is_drawing", is_on))
        self.view.area_drawn.connect(lambda corners: self._narrow(areas.term(corners)))
        self.view.pile_chosen.connect(self._select)
        self.view.dropped.connect(self._place)
        for changed in (grid.results_changed, session.keywords_changed, session.photos_changed):
            changed.connect(lambda: self.isVisible() and self._load_soon.start())

    def showEvent(self, event: QShowEvent) -> None:
        self.toggled.emit(True)
        self._load_soon.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.toggled.emit(False)
        self.view.backdrop.clear()

    def _load(self) -> None:
        session, view, at, known = self._session, self.view, self._session.location, self._tracks
        ids, size, now = (self._grid.results.whole or self._grid.results).ids, (view.width(), view.height()), view.at
        view.area, place = None, Location(at.folder, at.view, _without_area(at.query), subset=at.subset)
        for value, _, _ in filters_in(at.query, "area")[:1]:
            with suppress(InputError):  # which the search reports
                view.area = outlines.projected(areas.parsed(value))
        self.everywhere.setVisible(view.area is not None)
        refits = place != self._fitted_to

        def work(job: Job) -> Callable[[], None]:
            shown, tracks = session.library.places.on_map(ids), session.library.places.tracks()
            points, lines = outlines.projected(shown.positions), None if tracks is known else tiles.lines_of(tracks)
            # Photos with no place leave the map where it is, ready to have them dropped on it.
            fitted = viewport.fitting(points, *size) if refits and len(points) else None
            gathered = piles.gathered(points, ~np.isnan(shown.km), (fitted or now).zoom)

            def show() -> None:
                self._tracks, self._fitted_to = tracks, place if len(points) else self._fitted_to
                if lines:
                    view.backdrop.show_tracks(lines)
                view.show_points(shown, points, gathered, (fitted or now).zoom, fitted or view.at)
                lacking = len(ids) - len(points)
                self.count.setText(f" {counted(len(points))} here" + f", {lacking:,} with no position" * bool(lacking))

            return show

        session.lanes["studies"].submit(work, lambda show: show(), key=self)

    def _narrow(self, term: str) -> None:
        self.draw.setChecked(False)
        self.searched.emit(f"{_without_area(self._session.location.query)} {term}")

    def _select(self, ids: np.ndarray) -> None:
        results, wanted = self._grid.results, set(ids.tolist())
        covers = [
            cover for cover, stack in results.stacks.items() if not (stack.is_open or wanted.isdisjoint(stack.ids))
        ]
        self._grid.select_positions(np.flatnonzero(np.isin(results.ids, np.append(ids, covers))))
        self._grid.setFocus()

    def _place(self, ids: list[int], latitude: float, longitude: float) -> None:
        self._session.edit(
            self._session.library.set_fields, self._with_stacked(ids), {"position": f"{latitude},{longitude}"}
        )

    def open_in_web(self) -> None:
        session = self._session

        def show(positions: np.ndarray) -> None:
            if len(positions):
                QDesktopServices.openUrl(QUrl(_WEB_MAP.format(*positions[0])))
            else:
                session.show_status("Select a photo that has a position")

        ids = [session.current or 0]
        session.lanes["studies"].submit(lambda job: session.library.places.on_map(ids).positions, show)

    def choose_tracks(self) -> None:
        self.add_tracks(QFileDialog.getOpenFileNames(self.window(), "Add tracks", "", "GPS tracks (*.gpx *.GPX)")[0])

    def add_tracks(self, paths: list[str]) -> None:
        session = self._session

        def add(path: str, job: Job) -> int:
            return session.library.places.add_track(path)

        def done(path: str, count: int) -> None:
            hint = (
                ""
                if count
                else " None was taken during it, or the camera’s clock was wrong: see Photo › Set the clock."
            )
            session.notify(
                f"{os.path.basename(path)} gives an estimated position to {counted(count)}.{hint}", f"track {path}"
            )
            session.keywords_changed.emit()

        for path in paths:
            session.lanes["edits"].submit(partial(add, path), partial(done, path))

    def _list_tracks(self, menu: QMenu) -> None:
        session = self._session

        def remove(track: Track) -> None:
            session.lanes["edits"].submit(
                lambda job: session.library.places.remove_track(track), lambda _: session.keywords_changed.emit()
            )

        menu.clear()
        menu.addAction("Add a track…", self.choose_tracks)
        for track in (each for each in self._tracks if not os.path.isabs(each.path)):
            menu.addAction(wording.literal(f"Remove {track.path}"), partial(remove, track))
