"""The grid's contents and painting. `view` adds the mouse and the keyboard."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from tagbrowser.core import keyword_order
from tagbrowser.evaluation.verdicts import Marks
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid import tiles
from tagbrowser.gui.browse.grid.accessibility import AccessibleTiles
from tagbrowser.gui.browse.grid.details import Details
from tagbrowser.gui.browse.grid.geometry import Geometry
from tagbrowser.gui.jobs.frames import VideoFrames
from tagbrowser.gui.jobs.images import ImageCache
from tagbrowser.gui.widgets import drawing, theme
from tagbrowser.records import CopyFile, Photo, Results, Section

DEFAULT_TILE = 180
_MAX_VERDICT_LINES = 8


def plain_results(ids: np.ndarray, *sections: Section) -> Results:
    """Wrap photos that did not come from a search as `Results`."""
    sections = tuple(section for section in sections or (Section("", 0, len(ids)),) if section.stop > section.start)
    return Results(0, np.asarray(ids, np.int64), np.arange(1, len(ids) + 1), np.zeros(len(ids), bool), sections)


def sections_of(groups: Iterable[tuple[str, int]]) -> list[Section]:
    """Make consecutive sections from their labels and sizes."""
    stop = 0
    return [Section(label, stop, stop := stop + size) for label, size in groups]


def _covers(results: Results) -> dict[int, int]:
    return {id_: cover for cover, stack in results.stacks.items() if not stack.is_open for id_ in stack.ids}


def _caption_words(photo: Photo, uses: Mapping[str, int]) -> list[str]:
    """A caption is short, so after the pinned keywords come the rarest, which say most."""
    rarest = sorted(photo.keywords, key=lambda word: uses.get(word, 0))
    return list(dict.fromkeys([*keyword_order.pinned(rarest, photo.facts.fields), *rarest]))


class GridCanvas(QAbstractScrollArea):
    results_changed = Signal()
    selection_changed = Signal()
    drawn = Signal(object)  # while photos are being struck out: the ids of those whose picture is on screen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Photos")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or its coming and going would reflow
        self.setProperty("role", "canvas")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._session = session
        self.images = ImageCache(session, self.viewport(), megabytes=24)
        self.frames = VideoFrames(session, self.viewport(), most=200)
        self.scrubbed: tuple[int, float] | None = None  # the video under the pointer, and the second that is there
        self.details = Details(session, self)
        self.details.arrived.connect(self.viewport().update)
        self.details.arrived.connect(self._announce)
        self.results = plain_results(np.zeros(0))
        self.selected = np.zeros(0, bool)
        self.position: int | None = None  # of the current photo
        self.collapsed: set[int] = set()
        self.visible_ids: list[int] = []
        self.empty_text = ""
        self.struck: set[int] | None = None  # a set while the user is striking photos out
        self.unticked: set[int] = set()  # in a review: neither ticked nor struck out
        self.scores: Mapping[int, float] = {}
        self.keepers: frozenset[int] | None = None  # a set while copies are shown
        self.copy_files: Mapping[int, CopyFile] = {}
        self._highlighted: frozenset[int] = frozenset()
        self.verdicts: Mapping[int, Sequence[Marks]] = {}
        self._has_facts, self._verdict_lines = True, 0
        self._tile = DEFAULT_TILE
        self.tiling = self._measure()
        self._accessible_tiles = AccessibleTiles(self.viewport(), self._named_tiles)

    @property
    def current(self) -> int | None:
        return None if self.position is None else int(self.results.ids[self.position])

    @property
    def caption(self) -> int:
        return tiles.caption_height(self.font(), self._verdict_lines, has_copies=self.keepers is not None)

    def show_copies(self, keepers: frozenset[int] | None, files: Mapping[int, CopyFile]) -> None:
        """Mark the photo to keep in each group of copies. `keepers` is None outside the Duplicates view."""
        caption, self.keepers, self.copy_files = self.caption, keepers, files
        if caption != self.caption:
            self._lay_out(self._anchor())
        self.viewport().update()

    def show_verdicts(self, verdicts: Mapping[int, Sequence[Marks]]) -> None:
        """Show the verdicts of one or two evaluated methods under each photo."""
        self.verdicts = verdicts
        lines = (len(marks) if each[1:] else (len(marks) + 1) // 2 for each in verdicts.values() for marks in each)
        self._verdict_lines = min(max(lines, default=0), _MAX_VERDICT_LINES)
        self._lay_out(self._anchor())

    @property
    def has_links(self) -> bool:
        return self.struck is None and self.keepers is None

    def selected_ids(self) -> np.ndarray:
        return self.results.ids[self.selected]

    def position_of(self, photo: int | None) -> int | None:
        found = np.flatnonzero(self.results.ids == (photo or 0))  # ids start at 1
        return int(found[0]) if len(found) else None

    def position_or_cover(self, photo: int | None) -> int | None:
        """Find a photo, or else the cover that it lies under."""
        position = self.position_of(photo)
        return self.position_of(_covers(self.results).get(photo)) if photo and position is None else position

    def show_results(self, results: Results, *, keep_place: bool = False, estimates: bool = True) -> None:
        """Show other photos. A selected photo stays selected, or if it is now under a cover, the cover is."""
        selection, current, anchor = self.selected_ids(), self.current, self._anchor()
        if results.stacks and not np.isin(selection, results.ids).all():
            covers = _covers(results)
            selection = np.array([covers.get(id_, id_) for id_ in selection.tolist()], np.int64)
        self.results, self.selected = results, np.isin(results.ids, selection)
        self.position = self.position_or_cover(current)
        self.collapsed, self._has_facts = set(), not results.by_estimate.all()
        self.details.estimate_for(results if estimates else None)
        self._lay_out(anchor if keep_place else None)
        if not keep_place:
            self.verticalScrollBar().setValue(0)
        self.results_changed.emit()
        self._on_selection_changed()

    def forget_selection(self) -> None:
        self.selected[:] = False
        self._on_selection_changed()

    def set_tile_size(self, size: int) -> None:
        anchor, self._tile = self._anchor(), size
        self._lay_out(anchor)

    def set_collapsed(self, sections: set[int]) -> None:
        """Collapse these sections and deselect their photos, so that an edit reaches only visible photos."""
        self.collapsed = sections
        self._lay_out(None)
        self.selected &= self.tiling.shown()
        self._on_selection_changed()

    def highlight(self, ids: frozenset[int]) -> None:
        self._highlighted = ids
        self.viewport().update()

    def reveal(self, position: int) -> None:
        top, bar = self.tiling.corner(position)[1], self.verticalScrollBar()
        lowest = top + self.tiling.cell_height - self.viewport().height()
        bar.setValue(min(max(bar.value(), lowest), top - self.tiling.header))

    def cell(self, position: int) -> QRect:
        x, y = self.tiling.corner(position)
        return QRect(x, y - self.verticalScrollBar().value(), self.tiling.cell_width, self.tiling.cell_height)

    def header_box(self, section: int) -> QRect:
        top = self.tiling.top_of(section) - self.verticalScrollBar().value()
        return QRect(0, top, self.viewport().width(), self.tiling.header)

    def position_at(self, point: QPoint) -> int | None:
        return self.tiling.position_at(point.x(), point.y() + self.verticalScrollBar().value())

    def tile(self, position: int) -> tiles.Tile:
        photo = int(self.results.ids[position])
        record, uses = self.details.photos.get(photo), self._session.keyword_uses
        return tiles.Tile(
            record,
            self.details.estimates.get(photo),
            self.images.get(photo),
            self.images.failure(photo),
            words=_caption_words(record, uses) if record else (),
            selected=bool(self.selected[position]),
            focused=position == self.position,
            by_estimate=bool(self.results.by_estimate[position]),
            among_facts=self._has_facts,
            highlighted=photo in self._highlighted,
            struck=photo in (self.struck or ()),
            unticked=photo in self.unticked,
            score=self.scores.get(photo),
            is_in_target=bool(record and self._session.target in record.collections),
            verdicts=self.verdicts.get(photo, ()),
            stack=self.results.stacks.get(photo),
            is_keeper=None if self.keepers is None else photo in self.keepers,
            file=self.copy_files.get(photo, CopyFile()),
        )

    def _at_its_moment(self, position: int) -> tiles.Tile:
        """Return a tile, which for a video shows the frame under the pointer, or else the one that the search found."""
        tile = self.tile(position)
        if not (tile.photo and tile.photo.is_video):
            return tile
        at = dict([self.scrubbed] if self.scrubbed else []).get(tile.photo.id, self.results.moments.get(tile.photo.id))
        size = tiles.picture_box(self.cell(position), self.caption).size()
        return tile if at is None else replace(tile, pixmap=self.frames.get(tile.photo, at, size) or tile.pixmap, at=at)

    def _on_selection_changed(self) -> None:
        self.viewport().update()
        self._announce()
        self.selection_changed.emit()

    def _announce(self) -> None:
        """Describe the current photo in the accessible name, which screen readers speak whenever it changes."""
        name = f"Photos: {len(self.results.ids):,}"
        if self.position is not None:
            group = self.results.sections[self.tiling.section_of(self.position)]
            label = f"estimated group {group.label}" if group.estimated else group.label
            place = f"Photo {self.position + 1:,} of {len(self.results.ids):,}"
            chosen = f"{np.count_nonzero(self.selected):,} selected"
            name = ". ".join(filter(None, [*tiles.describe(self.tile(self.position)), place, label, chosen]))
        if name != self.accessibleName():
            self.setAccessibleName(name)

    def _named_tiles(self) -> list[tuple[QRect, str]]:
        return [(self.cell(at), ". ".join(tiles.describe(self.tile(at)))) for at in self._on_screen()]

    def _on_screen(self, height: int | None = None) -> list[int]:
        top = self.verticalScrollBar().value()
        return [at for _, span in self.tiling.between(top, top + (height or self.viewport().height())) for at in span]

    def _measure(self) -> Geometry:
        header, caption = self.fontMetrics().height() + 20, self.caption
        return Geometry(self.results.sections, self.collapsed, self.viewport().width(), self._tile, caption, header)

    def _anchor(self) -> tuple[int, int] | None:
        """Return a visible photo, preferably the current one, and its y. A new layout keeps it at that height."""
        if not (self.verticalScrollBar().value() and (shown := self._on_screen())):
            return None
        position = self.position if self.position in shown else shown[0]
        return int(self.results.ids[position]), self.cell(position).y()

    def _lay_out(self, anchor: tuple[int, int] | None) -> None:
        self.tiling, bar = self._measure(), self.verticalScrollBar()
        bar.setRange(0, max(self.tiling.height - self.viewport().height(), 0))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(self.tiling.cell_height // 4)
        if anchor and (position := self.position_of(anchor[0])) is not None:
            bar.setValue(self.tiling.corner(position)[1] - anchor[1])
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        was_shown = self.position in self._on_screen(event.oldSize().height())
        self._lay_out(self._anchor())
        if was_shown and self.position is not None and self.cell(self.position).y() > event.size().height() - 40:
            self.reveal(self.position)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area, caption = theme.colours(), self.viewport().rect(), self.caption
        top, positions = self.verticalScrollBar().value(), self._on_screen()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, QColor(colours.canvas))
            if not len(self.results.ids):
                drawing.message(painter, area, self.empty_text, colours)
            for section, _ in self.tiling.between(top, top + area.height()):
                if self.results.sections[section].label:
                    box, is_open = self.header_box(section), section not in self.collapsed
                    tiles.paint_header(painter, box, self.results.sections[section], is_open, self.has_links, colours)
            painter.setFont(tiles.small_font(self.font()))
            for position in positions:
                tiles.paint_tile(painter, self.cell(position), caption, self._at_its_moment(position), colours)
        self._request_visible(top, area.height())
        self._accessible_tiles.update_soon()
        if self.struck is not None:
            boxes = ((at, tiles.picture_box(self.cell(at), caption)) for at in positions)
            whole = (int(self.results.ids[at]) for at, box in boxes if area.contains(box.adjusted(0, 12, 0, -12)))
            self.drawn.emit([photo for photo in whole if self.images.get(photo)])

    def _ids_between(self, top: int, bottom: int) -> list[int]:
        spans = self.tiling.between(top, bottom)
        return [id_ for _, span in spans for id_ in self.results.ids[span.start : span.stop].tolist()]

    def _request_visible(self, top: int, height: int) -> None:
        """Request the photos on screen, then the screen below, then the row above."""
        around = self._ids_between(top, top + 2 * height) + self._ids_between(top - self.tiling.cell_height, top)
        self.request(self._ids_between(top, top + height), around)

    def request(self, visible: list[int], nearby: list[int]) -> None:
        """Request thumbnails and records. The large view calls this too."""
        self.visible_ids, around = visible, list(dict.fromkeys(visible + nearby))
        cell = QRect(0, 0, self.tiling.cell_width, self.tiling.cell_height)
        self.images.request(around, tiles.picture_box(cell, self.caption).size())
        self.details.request(visible, around[len(visible) :])
