"""Results go to stdout, for people or as JSON Lines. Notes and progress go to stderr."""

import json
import re
import sys
from collections.abc import Sequence

from tqdm import tqdm

from tagbrowser.core.formatting import counted
from tagbrowser.progress import Progress
from tagbrowser.records import Problem, Results, Step

DONE, FAILED, INCOMPLETE = 0, 1, 3

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# What some readers take for the end of a line, and the bytes of a file name that is not Unicode.
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def _plain(text: str) -> str:
    """Replace control characters, so that a file's name cannot steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def line(text: str) -> None:
    progress_bar.close()
    print(_plain(text))


def json_line(value: object) -> None:
    progress_bar.close()
    print(_RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)))


def result(as_json: bool, row: object, text: str) -> None:
    """Print `row` as JSON, or else `text`."""
    if as_json:
        json_line(row)
    else:
        line(text)


def note(text: str) -> None:
    progress_bar.close()
    print(_plain(text), file=sys.stderr)


def outcome(step: Step | None, nothing: str, prefix: str = "Done. ") -> int:
    photos = f": {counted(step.photos)}" if step and step.photos else ""
    note(f"{prefix}{step.label}{photos}." if step else nothing)
    return status(step.problems if step else ())


def status(problems: Sequence[Problem]) -> int:
    """Name each problem, and give the exit status."""
    for problem in problems:
        note(f"{problem.path}: {problem.reason}")
    return INCOMPLETE if problems else DONE


class _ProgressBar:
    """Shows one bar for each stage, until any other output. Where stderr is a file, it is redrawn only now and then."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None
        self._stage = ""

    def __call__(self, progress: Progress) -> None:
        if self._bar is None or progress.stage != self._stage:
            self.close()
            self._stage, is_bytes, live = progress.stage, progress.unit == "bytes", sys.stderr.isatty()
            self._bar = tqdm(
                desc=progress.stage,
                unit="B" if is_bytes else f" {progress.unit}",
                unit_scale=is_bytes,
                leave=False,
                delay=0.5 if live else 2,
                mininterval=0.1 if live else 10,
                maxinterval=30,
                initial=progress.done,
            )
        self._bar.total = progress.total or None
        self._bar.update(progress.done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


progress_bar = _ProgressBar()


def understood(results: Results) -> None:
    if results.understood:
        note(f"Understood: {'; '.join(each.label for each in results.understood)}. Put words in quotes to keep them.")
