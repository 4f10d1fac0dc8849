"""What the speed benchmarks share: a row of the table, and a child process's time and memory."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile

import psutil


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    baseline: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {' | '.join((self.work, self.measured, self.baseline, self.result, self.target, verdict))} |"


HEADER = "| Work | Measured | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def faster(work: str, ours: float, theirs: float, target: float | None) -> Row:
    ratio = theirs / ours
    verdict = (f"≥ {target:g}×", ratio >= target) if target else ()
    return Row(work, duration(ours), duration(theirs), f"{ratio:.1f}× as fast", *verdict)


def slower(work: str, ours: float, baseline: float, target: float | None) -> Row:
    ratio = ours / baseline
    verdict = (f"≤ {target:g}×", ratio <= target) if target else ()
    return Row(work, duration(ours), duration(baseline), f"{ratio:.1f}× as long", *verdict)


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    peak_bytes: int


def run(command: Sequence[object], processor_time: bool, environment: Mapping[str, str] | None = None) -> Run:
    """Resident memory is sampled every 20 ms, with that of any process that the command starts."""
    peak, used, start = 0, 0.0, time.perf_counter()
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        process = psutil.Popen([str(word) for word in command], stdout=output, stderr=errors, env=environment)
        family, samples = [process], 0
        while process.poll() is None:
            with suppress(psutil.Error):
                if samples % 25 == 0:  # looking for children means reading every process
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                used = max(used, sum(process.cpu_times()[:4]))
            samples += 1
            time.sleep(0.02)
        seconds = used if processor_time else time.perf_counter() - start
        output.seek(0), errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{subprocess.list2cmdline(map(str, command[:5]))} failed:\n{errors.read()[-2000:]}")
        return Run(output.read(), seconds, peak)


def print_columns(columns: Sequence[Sequence[tuple[str, str]]]) -> None:
    """As a Markdown table. Each column has the same names in the same order."""
    for row in zip(*columns, strict=True):
        print(f"| {' | '.join((row[0][0], *(cell for _, cell in row)))} |")
