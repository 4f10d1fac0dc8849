"""Painting tiles and section headers, and describing tiles in words."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPixmap

from tagbrowser.core import culling, formatting, keywords
from tagbrowser.evaluation.verdicts import Marks
from tagbrowser.gui.browse.grid import verdicts
from tagbrowser.gui.widgets import drawing, icons, marks, wording
from tagbrowser.gui.widgets.theme import Colours
from tagbrowser.records import CopyFile, Estimate, Photo, Section, Stack

ADD_TO_ALL = "Add keyword to all"
UNTICKED = "Left out as unlikely"
_PADDING = 7
_BADGE_FILL, _BADGE_TEXT = "#c8181818", "#f0f0f0"  # on the photo, so the same in both themes


@dataclass(frozen=True)
class Tile:
    photo: Photo | None
    estimate: Estimate | None
    pixmap: QPixmap | None = None
    failure: str = ""
    words: Sequence[str] = ()  # its keywords, in the order to show
    selected: bool = False
    focused: bool = False
    by_estimate: bool = False
    among_facts: bool = True  # False if every result matches by an estimate, which the results bar then says once
    highlighted: bool = False
    struck: bool = False
    unticked: bool = False
    score: float | None = None
    stack: Stack | None = None
    is_keeper: bool | None = None  # among copies
    file: CopyFile = field(default_factory=CopyFile)
    verdicts: Sequence[Marks] = ()  # of one or two methods, while a run is open
    is_in_target: bool = False  # the collection that B adds to
    at: float | None = None  # the second of a video that is shown, if that is not its poster


def small_font(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(max(font.pointSizeF() - 1, 8))
    return small


def caption_height(font: QFont, verdict_lines: int = 0, has_copies: bool = False) -> int:
    line = QFontMetrics(small_font(font)).height()
    return max((3 if has_copies else 2) * (line + 4), verdict_lines * (line + 1)) + 4


def picture_box(cell: QRect, caption: int) -> QRect:
    return cell.adjusted(_PADDING, _PADDING, -_PADDING, -caption - _PADDING // 2)


def guessed_keywords(photo: Photo, estimate: Estimate | None) -> list[str]:
    """List the estimated keywords, less any that the photo has gained or rejected since the estimate."""
    return [k for k in (estimate.keywords if estimate else ()) if k not in photo.rejected and k not in photo.keywords]


def guessed_exposure(estimate: Estimate | None) -> list[str]:
    return [formatting.setting_range(*item) for item in estimate.exposure.items()] if estimate else []


def guessed_date_and_position(photo: Photo, estimate: Estimate | None) -> dict[str, str]:
    """Word the estimated date and position that a photo lacks, by the name of the field."""
    when, where = (estimate.taken, estimate.position) if estimate else (None, None)
    return ({"taken": formatting.estimated_date(when)} if when else {}) | (
        {"position": formatting.estimated_position(where)} if where and photo.facts.latitude is None else {}
    )


def describe_stack(photo: int, stack: Stack | None) -> str:
    if stack is None:
        return ""
    return f"{'The best of' if photo == stack.ids[0] and stack.is_compared else 'One of'} a burst of {len(stack.ids)}"


def _about_copy(tile: Tile, photo: Photo) -> list[str]:
    role = "Keep" if tile.is_keeper else "Another name for the same file" if tile.file.is_link else "A copy"
    drive = f"On the drive {tile.file.drive}" if tile.file.drive else ""
    return [f"{role}: {os.path.dirname(photo.path)}", formatting.sizes(photo.facts, tile.file.size), drive]


def describe(tile: Tile) -> list[str]:
    """Describe a tile in lines of text, for tooltips and screen readers."""
    photo = tile.photo
    if photo is None:
        return []
    guesses = [*map(keywords.leaf, guessed_keywords(photo, tile.estimate)), *guessed_exposure(tile.estimate)]
    guesses += guessed_date_and_position(photo, tile.estimate).values()
    names = [keywords.leaf(keyword) for keyword in tile.words]
    lines = [
        " + ".join(map(os.path.basename, photo.files)),
        f"A video of {formatting.length(photo.facts.duration)}" if photo.facts.duration else "",
        *(() if tile.is_keeper is None else _about_copy(tile, photo)),
        formatting.marks(photo.facts.fields),
        describe_stack(photo.id, tile.stack),
        *verdicts.spoken(tile.verdicts),
        f"In {', '.join(photo.collections)}" if photo.collections else "",
        ", ".join(names[:12]) + ("…" if names[12:] else "") or "No keywords",
        f"Estimated, not recorded: {', '.join(guesses)}" if guesses else "",
        "Found by an estimate, not by anything recorded" if tile.by_estimate else "",
        "Struck out" if tile.struck else UNTICKED if tile.unticked else "",
        "Offline" if photo.offline else photo.problem or "",
        f"Not saved: {photo.save_error}" if photo.save_error else "Not saved yet" if photo.unsaved else "",
    ]
    return [line for line in lines if line]


def paint_tile(painter: QPainter, cell: QRect, caption: int, tile: Tile, colours: Colours) -> None:
    frame, box = cell.adjusted(2, 2, -2, -2), picture_box(cell, caption)
    is_rejected = tile.photo is not None and culling.is_rejected(tile.photo.facts.fields)
    if tile.stack and tile.stack.is_open:
        painter.fillRect(cell.adjusted(0, 2, 0, -2), QColor(colours.raised))
    if tile.selected or tile.focused:
        outline = drawing.pen(colours.accent, 2) if tile.focused else None
        drawing.rounded(painter, frame, colours.chosen if tile.selected else None, outline)
    if tile.pixmap:
        painter.setOpacity(0.3 if tile.struck or is_rejected else 0.7 if tile.unticked else 1)
        box = drawing.picture(painter, box, tile.pixmap)
        painter.setOpacity(1)
    else:
        painter.fillRect(box, QColor(colours.raised))
        if tile.failure:
            drawing.text(painter, box, "No preview", colours.dim, drawing.CENTRED)
    if tile.highlighted:
        drawing.rounded(painter, box.adjusted(-3, -3, 3, 3), None, drawing.pen(colours.good, 3), radius=3)
    if tile.struck:
        drawing.cross(painter, box, colours.bad, arm=min(box.width(), box.height()) / 5, width=4)
    elif tile.score is not None:
        _paint_checkbox(painter, QRect(box.right() - 23, box.bottom() - 23, 20, 20), not tile.unticked, colours)
    if tile.photo:
        _paint_badges(painter, box, tile.photo, colours)
        if tile.at is not None and (duration := tile.photo.facts.duration):
            played = max(round(box.width() * min(tile.at / duration, 1)), 3)
            painter.fillRect(box.x(), box.bottom() - 2, played, 3, QColor(colours.accent))
        if tile.is_in_target:
            icons.paint(painter, QRect(box.x() + 2, box.y() - 3, 18, 18), "bookmark", colours.accent, filled=True)
    _paint_below(painter, cell, caption, tile, colours)


def _paint_below(painter: QPainter, cell: QRect, caption: int, tile: Tile, colours: Colours) -> None:
    if tile.verdicts:
        below = QRect(cell.x() + _PADDING, cell.bottom() - caption, cell.width() - 2 * _PADDING, caption - 4)
        verdicts.paint(painter, below, tile.verdicts, colours)
    elif tile.photo:
        height = painter.fontMetrics().height() + 4
        line = QRect(cell.x() + _PADDING, cell.bottom() - caption, cell.width() - 2 * _PADDING, height - 2)
        first = line
        if tile.stack and tile.photo.id == tile.stack.ids[0]:
            _paint_stack(painter, badge := stack_box(cell, caption), tile.stack, colours)
            first = line.adjusted(0, 0, -badge.width() - 4, 0)
        _paint_captions(painter, first, line.translated(0, height), tile, tile.photo, colours)


def _paint_checkbox(painter: QPainter, box: QRect, is_ticked: bool, colours: Colours) -> None:
    fill = colours.accent if is_ticked else _BADGE_FILL
    drawing.rounded(painter, box, fill, drawing.pen(_BADGE_TEXT, 1.5), radius=4)
    if is_ticked:
        drawing.tick(painter, box, _BADGE_TEXT)


def _kind(photo: Photo) -> str:
    if photo.is_video:
        return f"▶ {formatting.length(max(photo.facts.duration or 0, 1))}"
    is_live = photo.kind == "live"
    return " ".join(["Live"] * is_live + ["RAW+"] * (len(photo.files) > 1 + is_live))


def _paint_badges(painter: QPainter, box: QRect, photo: Photo, colours: Colours) -> None:
    metrics = painter.fontMetrics()
    height = metrics.height() + 2
    state = "offline" if photo.offline else "not saved" if photo.save_error else "problem" if photo.problem else ""
    if words := state or _kind(photo):
        badge = QRect(box.x() + 3, box.bottom() - height - 2, drawing.pill_width(metrics, words), height)
        drawing.pill(painter, badge, words, _BADGE_TEXT, _BADGE_FILL)
    if photo.unsaved:
        dot = QRect(box.right() - 14, box.y() + 4, 11, 11)
        drawing.rounded(painter, dot, colours.accent, drawing.pen(_BADGE_TEXT, 1.5), radius=6)


def stack_box(cell: QRect, caption: int) -> QRect:
    """Return the box of a stack's count, at the end of the first caption line."""
    return QRect(cell.right() - _PADDING - 36, cell.bottom() - caption, 36, (caption - 4) // 2 - 2)


def _paint_stack(painter: QPainter, box: QRect, stack: Stack, colours: Colours) -> None:
    drawing.rounded(painter, box, colours.hover, radius=4)
    icons.paint(painter, QRect(box.x() + 3, box.center().y() - 5, 12, 12), "layers", colours.text)
    count = str(len(stack.ids)) if len(stack.ids) < 100 else "…"
    drawing.text(painter, box.adjusted(15, 0, 0, 0), count, colours.text, drawing.CENTRED)


def _paint_captions(painter: QPainter, first: QRect, second: QRect, tile: Tile, photo: Photo, colours: Colours) -> None:
    """Paint the lines under a picture. Estimates go here, and never on the picture."""
    guesses = [keywords.leaf(keyword) for keyword in guessed_keywords(photo, tile.estimate)]
    if tile.is_keeper is not None:
        name = ("Keep · " if tile.is_keeper else "Link · " * tile.file.is_link) + os.path.basename(photo.path)
        third = second.translated(0, second.y() - first.y())
        first = marks.paint(painter, first, photo.facts.fields, colours)
        drawing.text(painter, first, name, colours.good if tile.is_keeper else colours.text)
        drawing.text(painter, second, formatting.sizes(photo.facts, tile.file.size), colours.text)
        where = _copy_location(painter.fontMetrics(), third.width(), photo, tile.file)
        drawing.text(painter, third, where, colours.dim)
        return
    second = marks.paint(painter, second, photo.facts.fields, colours)
    if (tile.by_estimate and tile.among_facts) or tile.score is not None:
        strength = "match" if tile.score is None else wording.percent(tile.score)
        second = _paint_estimates(painter, second, [strength], colours)
    if photo.keywords:
        drawing.text(painter, first, ", ".join(map(keywords.leaf, tile.words)), colours.text)
    elif guesses:
        _paint_estimates(painter, first, guesses, colours)
    else:
        drawing.text(painter, first, "No keywords", colours.dim)
    date = [text for name, text in guessed_date_and_position(photo, tile.estimate).items() if name == "taken"]
    if below := (guesses if photo.keywords else []) or date + guessed_exposure(tile.estimate):
        _paint_estimates(painter, second, below, colours)
    else:
        drawing.text(painter, second, os.path.basename(photo.path), colours.dim)


def _copy_location(metrics: QFontMetrics, width: int, photo: Photo, file: CopyFile) -> str:
    """Word where a copy is: the drive's name, and as much of the end of the folder as fits."""
    folder, drive = os.path.dirname(photo.path), file.drive or ""
    name = os.path.basename(drive) or drive.rstrip(os.sep)  # none for the system's own
    start = f"{name} › " if name else ""
    rest = folder.removeprefix(drive).lstrip(os.sep) if name else folder
    return start + metrics.elidedText(rest, Qt.TextElideMode.ElideLeft, width - metrics.horizontalAdvance(start))


def _paint_estimates(painter: QPainter, line: QRect, guesses: list[str], colours: Colours) -> QRect:
    """Paint as many estimates as fit, and return the rest of the line."""
    for at, words in enumerate(guesses):
        if line.width() < (painter.fontMetrics().horizontalAdvance(drawing.estimated(words)) if at else 40):
            break
        line = line.adjusted(drawing.estimate(painter, line, words, colours) + 8, 0, 0, 0)
    return line


def link_box(header: QRect, metrics: QFontMetrics) -> QRect:
    return header.adjusted(header.width() - metrics.horizontalAdvance(ADD_TO_ALL) - 24, 6, -12, 0)


def paint_header(
    painter: QPainter, box: QRect, section: Section, is_open: bool, linked: bool, colours: Colours
) -> None:
    link = link_box(box, painter.fontMetrics())
    if linked:
        drawing.text(painter, link, ADD_TO_ALL, colours.accent, drawing.RIGHT)
    middle = QPointF(box.x() + 20, link.center().y() + 1)
    points = [(-4, -2), (0, 2), (4, -2)] if is_open else [(-2, -4), (2, 0), (-2, 4)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(drawing.pen(colours.dim, 1.6))
    painter.drawPolyline([middle + QPointF(*point) for point in points])

    plain, count = painter.font(), f"{section.stop - section.start:,}"
    room = link.x() - box.x() - 32 - painter.fontMetrics().horizontalAdvance(count) - 20
    painter.setFont(drawing.bold(plain))
    if section.estimated:
        width = drawing.estimate(painter, QRect(box.x() + 32, link.y(), room, link.height()), section.label, colours)
    else:
        width = min(painter.fontMetrics().horizontalAdvance(section.label) + 1, room)
        drawing.text(painter, QRect(box.x() + 32, link.y(), width, link.height()), section.label, colours.text)
    painter.setFont(plain)
    painter.setPen(QColor(colours.dim))
    painter.drawText(QRect(box.x() + 42 + width, link.y(), 100, link.height()), Qt.AlignmentFlag.AlignVCenter, count)
