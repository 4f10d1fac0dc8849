"""Copying and pasting keywords, importing a keyword list or a dataset's labels, and the exports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.progress import Job, Progress
from tagbrowser.records import LabelReport, Scope

_LIST = "Lightroom keyword list (*.txt)"
_LABELS = "Labels (*.csv *.tsv *.json *.txt)"
_Writer = Callable[[str, Job], list[str] | None]


class KeywordClipboard:
    """Copy and paste of keywords. Both run among the edits, so a paste gets a copy that is still waiting its turn."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._waiting: list[list[str]] = []  # for each such copy, a list that its task fills

    def copy(self) -> None:
        """Put the current photo's keywords on the clipboard, as they would be typed."""
        session, ids, words = self._session, [self._session.current or 0], list[str]()

        def work(job: Job) -> None:
            words.extend(word for photo in session.library.photos(ids) for word in photo.keywords)

        def done(_: None) -> None:
            if words:
                QApplication.clipboard().setText(", ".join(map(keywords.as_typed, words)))
            copied = f"Copied {counted(len(words), 'keyword')}"
            session.show_status(copied if words else "This photo has no keywords to copy")

        self._waiting.append(words)
        session.lanes["edits"].submit(work, done)
        session.lanes["edits"].then(lambda: self._waiting.pop(0))

    def paste(self) -> None:
        library, ids = self._session.library, self._session.selection.tolist()
        text, copies = QApplication.clipboard().text(), self._waiting[::-1]
        self._session.edit(lambda: library.add(ids, next(filter(None, copies), ()) or keywords.parse_typed(text)))


def import_list(session: Session, parent: QWidget) -> None:
    if path := QFileDialog.getOpenFileName(parent, "Import a keyword list", filter=f"{_LIST};;Any file (*)")[0]:
        session.edit(session.library.import_keywords, path)


def _export(session: Session, parent: QWidget, name: str, kind: str, write: _Writer) -> None:
    """Ask for a path, and call `write` with it in a lane. `write` may return remarks on what it left out."""

    def done(remarks: list[str] | None) -> None:
        session.show_status(f"Wrote {path}")
        session.notify(" ".join(remarks or ()), "export")

    def advanced(progress: Progress) -> None:
        session.show_status(f"{progress.stage}: {progress.done:,} of {progress.total:,}…")

    if path := QFileDialog.getSaveFileName(parent, "Export", name, kind)[0]:
        session.lanes["studies"].submit(partial(write, path), done, progress=advanced)


def export_list(session: Session, parent: QWidget) -> None:
    _export(session, parent, "keywords.txt", _LIST, lambda path, job: session.library.export_keywords(path))


def _shown(session: Session, grid: PhotoGrid) -> Scope:
    """Return the scope of the photos on show, including those under the covers of stacks."""
    at, results = session.location, grid.results
    return Scope(ids=tuple(results.unstacked(results.ids).tolist())) if at.shows_photos else at.scope


def export_csv(session: Session, grid: PhotoGrid) -> None:
    scope, parent = _shown(session, grid), grid.window()
    _export(
        session, parent, "keywords.csv", "CSV (*.csv)", lambda path, job: session.library.export_csv(path, scope, job)
    )


def export_features(session: Session, grid: PhotoGrid) -> None:
    scope, kind, library = _shown(session, grid), session.suggest_options.features, session.library

    def write(path: str, job: Job) -> None:
        library.export_features(path, scope, kind, job)

    _export(session, grid.window(), "features.npz", "NumPy (*.npz)", write)


def _dataset_folder(session: Session) -> str:
    """Return the folder that is open, or else the only one. It reads the catalogue, so it is for a lane."""
    folders = [session.location.folder] if session.location.folder else [f.path for f in session.library.folders()]
    if not (outer := [each for each in folders if all(Path(other).is_relative_to(each) for other in folders)]):
        raise InputError("First choose the dataset's folder in the sidebar.")
    return outer[0]


def import_labels(session: Session, parent: QWidget) -> None:
    def done(report: LabelReport) -> None:
        session.announce(report.step)
        session.notify(" ".join(report.remarks), "labels")

    if path := QFileDialog.getOpenFileName(parent, "Import a dataset’s labels", filter=f"{_LABELS};;Any file (*)")[0]:
        session.lanes["edits"].submit(
            lambda job: session.library.labels.import_from(_dataset_folder(session), path), done
        )


def export_labels(session: Session, parent: QWidget) -> None:
    def write(path: str, job: Job) -> list[str]:
        report = session.library.labels.export_to(_dataset_folder(session), path)
        return [f"{counted(report.photos)}, {report.changed:,} of them with mended labels.", *report.remarks]

    def ask(sources: list[str]) -> None:
        last = Path(sources[-1]) if sources else None
        _export(session, parent, str(last.with_stem(f"{last.stem}-mended") if last else "labels.csv"), _LABELS, write)

    session.look_up(session.library.labels.sources, then=ask)
