"""Writes labels out: as the imported file with its mended labels, or as a new CSV or COCO file."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from tagbrowser.core.files import replacing
from tagbrowser.core.formatting import counted
from tagbrowser.datasets import coco, label_sheets, mending, nus_wide
from tagbrowser.datasets.changes import UNCHANGED, Changes, Rewritten
from tagbrowser.datasets.imported import Imported, Source
from tagbrowser.datasets.labels import Format
from tagbrowser.errors import InputError
from tagbrowser.exporting.targets import text_export
from tagbrowser.records import LabelReport
from tagbrowser.vision.model_files import sha256

_BY_SUFFIX: Mapping[str, Format] = {".json": "coco", ".csv": "csv", ".tsv": "csv"}


def chosen(imports: Sequence[Imported], target: Path, like: Path | None) -> Imported | None:
    """Choose the import whose labels go into `target`: the one that is named, or else the only one that suits."""
    if like:
        if not (named := _named(imports, like)):
            raise InputError(f"No labels were imported from {like} for these photos.")
        return named[-1]
    implied = _BY_SUFFIX.get(target.suffix.lower())
    suited = _named(imports, target) or [each for each in imports if each.source.format == implied] or imports
    # An import that covers all the photos of an earlier one is taken for its newer version.
    suited = [
        each for at, each in enumerate(suited) if not any(later.photos >= each.photos for later in suited[at + 1 :])
    ]
    if len(suited) > 1:
        names = " and ".join(each.source.name or "a table" for each in suited)
        raise InputError(
            f"These photos have labels from {names}. Start the export's name with one of those, or use --like."
        )
    return suited[0] if suited else None


def _named(imports: Sequence[Imported], path: Path) -> list[Imported]:
    """Find the import of this very file, or else of one that it is named after, as val-mended.json is of val.json."""
    same = [each for each in imports if each.source.path == os.fsencode(os.path.realpath(path))]
    alike = [each for each in imports if each.source.path and path.name.startswith(Path(each.source.name).stem)]
    longest = max((len(each.source.name) for each in alike), default=0)
    return same or [each for each in alike if len(each.source.name) == longest]


def mended(
    imported: Imported, held: Mapping[int, Sequence[str]], target: Path, sources: Sequence[Source]
) -> LabelReport:
    """Write an import's labels as they are now. `held` has the keywords of the photos that are still there."""
    changes, source = mending.changes(imported, held), imported.source
    is_same_kind = target.suffix.lower() == Path(source.name).suffix.lower()
    if source.path and (is_same_kind or _BY_SUFFIX.get(target.suffix.lower(), source.format) == source.format):
        result = _rewritten(source, changes)
    else:
        files = ((os.fsdecode(entry.file), entry.labels) for entry in imported.entries)
        result = Rewritten(_written({file: changes.by_file[file].applied(old) for file, old in files}, target))
    remarks = list(result.remarks)
    if gone := len(imported.photos - held.keys()):
        remarks.append(f"Left as they were: the labels of {counted(gone)} that the catalogue no longer shows.")
    if any(entry.others for entry in imported.entries):
        remarks.append("The keywords that the photos had before the import are no labels, and were not added.")
    remarks += _write(result.text, target, sources)
    changed = sum(change != UNCHANGED for change in changes.by_file.values())
    return LabelReport(len(changes.by_file), changed, tuple(remarks))


def fresh(labels: Mapping[str, Sequence[str]], target: Path, sources: Sequence[Source]) -> LabelReport:
    """Write the keywords of photos that had no import, by file."""
    return LabelReport(len(labels), 0, tuple(_write(_written(labels, target), target, sources)))


def _written(labels: Mapping[str, Sequence[str]], target: Path) -> str:
    if target.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"{target} must end in .csv, or in .json for COCO.")
    return coco.written(labels) if target.suffix.lower() == ".json" else label_sheets.written(labels)


def _rewritten(source: Source, changes: Changes) -> Rewritten:
    path = Path(os.fsdecode(source.path))
    copies = (each for each in (path, _kept_as(path, source.digest)) if each.is_file())
    if (same := next((each for each in copies if digest(each) == source.digest), None)) is None:
        fate = "has changed" if path.exists() else "has gone"
        raise InputError(f"{path} {fate} since it was imported. Import it again, which keeps what you have mended.")
    if source.format == "nus-wide":
        return nus_wide.rewritten(same, changes, path)
    return coco.rewritten(same, changes) if source.format == "coco" else label_sheets.rewritten(same, changes)


def digest(path: Path) -> str:
    try:
        return sha256(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _kept_as(path: Path, content: str) -> Path:
    return path.with_name(f"{path.stem}.before-{content[:8]}{path.suffix}")


def _write(text: str, target: Path, sources: Sequence[Source]) -> list[str]:
    """Write the export. If it takes the place of an imported file, that is first copied aside."""
    real, remarks = Path(os.path.realpath(target)), []
    with text_export(target) as file:
        if real.is_file() and any(each.path == os.fsencode(real) for each in sources):
            kept = _kept_as(real, digest(real))
            if not kept.exists():
                with real.open("rb") as old, replacing(kept) as copy:
                    shutil.copyfileobj(old, copy)
            remarks.append(f"The file as it was is kept as {kept.name}.")
        file.write(text)
    return remarks
