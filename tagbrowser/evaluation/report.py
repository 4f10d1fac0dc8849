"""An evaluation as files: a CSV for each table, an SVG for each plot, JSON, and a page that needs nothing else."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from tagbrowser.datasets import frames
from tagbrowser.errors import InputError
from tagbrowser.evaluation import verdicts
from tagbrowser.evaluation.plots import svg
from tagbrowser.evaluation.protocols import word
from tagbrowser.evaluation.run_files import PHOTOS, RESULTS, read_json
from tagbrowser.evaluation.tables import Cell, Findings, RankedSample, Table, Task, formatted
from tagbrowser.exporting.contact_sheet import Tile, contact_sheet
from tagbrowser.exporting.spreadsheet import write_csv
from tagbrowser.exporting.targets import text_export
from tagbrowser.records import Problem

PAGE = "report.html"
_INLINE_SAMPLES = 8
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
table { border-collapse: collapse; margin: .8rem 0 }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #8884; text-align: left }
td.number { text-align: right; font-variant-numeric: tabular-nums }
svg { display: block; max-width: 100%; height: auto; margin: 1rem 0 }
figure { display: flex; flex-wrap: wrap; gap: 1rem; align-items: start; margin: 1.5rem 0 }
figure img { width: 160px; height: 160px; object-fit: contain }
figure table { flex: 1; margin: 0 }
.cluster { border-left: 4px solid #8888; padding-left: .5rem; margin: .6rem 0 }
.cluster img { height: 64px; margin-right: 3px }
"""


@dataclass(frozen=True, repr=False)
class Report:
    dataset: str
    settings: Mapping[str, object]  # all that is needed to get the same figures again
    findings: Findings
    pictures: Mapping[int, tuple[str, bytes]]  # by row, the name and a small JPEG of each sample photo
    problems: tuple[Problem, ...]  # photos that were left out
    folder: str  # that the photos' names are relative to
    versions: Mapping[str, str]
    digests: Mapping[str, str]  # of what went in

    def rows(self, table: str) -> list[dict[str, Cell]]:
        tables = {each.name: each for each in self.findings.tables}
        if table not in tables:
            raise InputError(f"There is no table “{table}”. There are {', '.join(tables)}.")
        return tables[table].records()

    def frame(self, table: str) -> Any:
        """Return a table as a pandas DataFrame."""
        return frames.frame(self.rows(table))

    def confusions(self, method: str, k: int | None = None, threshold: float | None = None) -> list[dict[str, Cell]]:
        """Return the cells of a method's confusion matrix, counting its first `k` words or those from `threshold`."""
        cut = None if k is None and threshold is None else verdicts.Cut(k, threshold)
        cells = verdicts.confusion_matrix(verdicts.judged(self._task(), method, cut))
        return [{"true": true, "given": given, "photos": len(cells[true, given])} for true, given in sorted(cells)]

    def curve(self, method: str, label: str) -> list[dict[str, Cell]]:
        """Return the points of a method's precision-recall curve for one label."""
        if not any(word(label) in right for right in self._task().truth):
            raise InputError(f"No scored photo has the label “{label}”.")
        points = np.column_stack(verdicts.curve(self._task(), method, word(label))).tolist()
        return [dict(zip(("threshold", "precision", "recall"), point, strict=True)) for point in points]

    def _task(self) -> Task:
        if (found := next((task for task in self.findings.tasks if not task.is_clustering), None)) is None:
            raise InputError("This run ranked no keywords.")
        return found

    def __repr__(self) -> str:
        return "\n".join(
            [
                *(line for table in self.findings.shown if not table.is_long for line in as_text(table)),
                *self.findings.notes,
            ]
        )

    def _repr_html_(self) -> str:
        """Show the main tables and some sample photos in a notebook."""
        tables = (table for table in self.findings.shown if not table.is_long)
        parts = [f"<h4>{escape(table.title)}</h4><p>{escape(table.note)}</p>{_table(table)}" for table in tables]
        parts += [f"<p>{escape(note)}</p>" for note in self.findings.notes]
        samples = [each for each in self.findings.ranked if each.photo in self.pictures][:_INLINE_SAMPLES]
        tiles = (Tile(*self.pictures[each.photo], ", ".join(each.reference)) for each in samples)
        return "".join(parts) + contact_sheet(tiles, "Sample photos, with their true labels" * bool(samples))


def write_report(report: Report, folder: Path) -> None:
    findings, before = report.findings, _last_files(folder)
    plots = {f"{t.name}-{plot.y.replace('@', '')}.svg": svg(t, plot) for t in findings.tables for plot in t.plots}
    files = [*(f"{table.name}.csv" for table in findings.tables), *filter(plots.get, plots), PAGE, PHOTOS]
    results = {
        "dataset": report.dataset,
        "settings": report.settings,
        "parameters": findings.parameters,
        "split": findings.split,
        "versions": report.versions,
        "digests": report.digests,
        "notes": findings.notes,
        "files": files,
        "tables": {t.name: {"title": t.title, "note": t.note, "rows": t.records()} for t in findings.shown},
    }
    for name in before.difference(files):
        with suppress(FileNotFoundError):
            (folder / name).unlink()
    texts = {
        RESULTS: json.dumps(results, indent=1),  # first, so that it lists whatever else gets written
        PHOTOS: json.dumps({"folder": report.folder, "tasks": list(map(vars, findings.tasks))}),
        PAGE: "\n".join(_page(report)),
        **{name: plot for name, plot in plots.items() if plot},
    }
    for name, text in texts.items():
        with text_export(folder / name) as file:
            file.write(text)
    for table in findings.tables:
        write_csv(folder / f"{table.name}.csv", table.header, table.rows)


def _last_files(folder: Path) -> set[str]:
    """Return the files that an earlier run recorded writing here. No other file is ever deleted."""
    with suppress(InputError):
        last = read_json(folder / RESULTS, "tables")
        names = map(str, last.get("files") or (f"{table}.csv" for table in last["tables"]))
        return {name for name in names if re.fullmatch(r"(suggestions|scores|li-|hirota-)[\w.-]*\.(csv|svg)", name)}
    return set()


def _page(report: Report) -> Iterator[str]:
    title, findings = escape(f"tagbrowser on {report.dataset}"), report.findings
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>"
    yield from (f"<p>{escape(note)}</p>" for note in findings.notes)
    for table in findings.shown:
        yield f"<h2>{escape(table.title)}</h2><p>{escape(table.note)}</p>"
        yield from (svg(table, plot) for plot in table.plots)
        yield f"<details><summary>The figures</summary>{_table(table)}</details>" if table.is_long else _table(table)
    for heading, samples in groupby(findings.ranked, lambda sample: sample.heading):
        yield f"<h2>{escape(heading)}</h2><p>Drawn at random. A right keyword is bold and ticked.</p>"
        yield from (_ranked(report, sample) for sample in samples)
    for sample in findings.clustered:
        yield f"<h2>{escape(sample.title)}</h2>"
        for cluster in sample.clusters:
            yield f'<div class="cluster">{"".join(_picture(report, row) for row in cluster)}</div>'
    yield f"<h2>Settings</h2><p>{escape('; '.join(f'{name}: {value}' for name, value in report.settings.items()))}</p>"


def _table(table: Table) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in table.header)
    rows = (
        "".join(f"<td{'' if isinstance(cell, str) else ' class=number'}>{escape(formatted(cell))}</td>" for cell in row)
        for row in table.rows
    )
    return f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _ranked(report: Report, sample: RankedSample) -> str:
    lines = {} if sample.own is None else {"its own tags": escape(", ".join(sample.own) or "none")}
    lines |= {"truth": escape(", ".join(sample.reference))} | {
        method: ", ".join(f"<b>{escape(tag)} ✓</b>" if right else escape(tag) for tag, right in tags)
        for method, tags in sample.rankings.items()
    }
    rows = "".join(f"<tr><th>{escape(method)}</th><td>{tags}</td></tr>" for method, tags in lines.items())
    return f"<figure>{_picture(report, sample.photo)}<table>{rows}</table></figure>"


def _picture(report: Report, row: int) -> str:
    if row not in report.pictures:
        return ""
    name, jpeg = report.pictures[row]
    source = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    return f'<img alt="{escape(name)}" title="{escape(name)}" src="{source}">'


def as_text(table: Table) -> list[str]:
    """Format a table as lines for a terminal."""
    rows = [table.header, *([formatted(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [table.title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), ""]
