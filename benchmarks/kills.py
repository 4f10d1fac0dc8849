"""Kill tagbrowser at random moments of its work, and check that nothing was lost or damaged.

    python -m benchmarks.kills [--kills 200] [--seed 0] [--other-drive FOLDER]

A kill counts only if it came after the work began and before it ended. Exits with 1 at the first fault.
It works on generated photos in a temporary folder, without the model.
"""

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from operator import attrgetter
from pathlib import Path

from benchmarks.kill_checks import Fault, Keywords, World
from benchmarks.kill_files import FileWorld
from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions

Call = tuple[str, tuple[object, ...]]  # a method of Library, and its arguments
Worker = Callable[[Path, Sequence[Call], Connection], None]
EDITS = 30


def work(catalog: Path, calls: Sequence[Call], pipe: Connection) -> None:
    """The process that is killed. It confirms each call once that has returned."""
    os.environ["XDG_DATA_HOME"] = str(catalog.parents[1])  # for the trash
    pipe.send("began")
    with Library(catalog) as library:
        for method, arguments in calls:
            attrgetter(method)(library)(*arguments)
            pipe.send("confirmed")
    pipe.send("ended")


class BaseKiller:
    def __init__(self, catalog: Path, rng: random.Random, worker: Worker = work) -> None:
        self._catalog, self._rng, self._worker = catalog, rng, worker
        self.kills: Counter[str] = Counter()
        self.traces: dict[str, Counter[str]] = {}  # what the kills left half done
        self._seconds: dict[str, float] = {}
        self._context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
        self._context.set_forkserver_preload(["tagbrowser.library"])

    def _run(self, kind: str, calls: Sequence[Call]) -> int:
        """Returns how many calls were confirmed. The first run of a kind is only timed."""
        ours, theirs = self._context.Pipe(duplex=False)
        process = self._context.Process(target=self._worker, args=(self._catalog, calls, theirs))
        process.start()
        theirs.close()
        ours.recv()
        start = time.monotonic()
        process.join(self._rng.uniform(0, self._seconds[kind]) if kind in self._seconds else None)
        elapsed, crashed = time.monotonic() - start, process.exitcode
        process.kill()
        process.join()
        messages = []
        with ours, suppress(EOFError):
            while True:
                messages.append(ours.recv())
        if crashed:
            raise Fault(f"The process failed by itself while {kind}.")
        if "ended" in messages:
            self._seconds[kind] = elapsed
        else:
            self._seconds[kind] *= 1.05  # so that the last moments are reached too
            self.kills[kind] += 1
        return messages.count("confirmed")

    def _trace(self, kind: str, name: str, found: bool) -> None:
        self.traces.setdefault(kind, Counter())[name] += found


class FileKiller(BaseKiller):
    """Kills the operations on files. Each must turn out whole or not begun, except an import, which must resume."""

    def __init__(self, world: FileWorld, rng: random.Random) -> None:
        super().__init__(world.catalog, rng)
        self.world = world

    def run(self, kills: int) -> None:
        world, operations = self.world, self.world.operations()
        while self.kills.total() < kills:
            kind = min(operations, key=lambda each: self.kills[each])
            calls, before = [operations[kind]()], world.state()
            self._run(kind, calls)
            self._trace(kind, "files to put in order", world.files() != before.files)
            if kind == "importing a card":
                world.check_resumed(*calls[0][1])
            elif world.check_whole_or_not_begun(before):
                after = world.state()
                self._run(f"undoing {kind}", [("undo", ())])
                self._trace(f"undoing {kind}", "files to put in order", world.files() != after.files)
                world.check_undone(before, after)


class Killer(BaseKiller):
    def __init__(self, world: World, rng: random.Random, worker: Worker = work) -> None:
        super().__init__(world.catalog, rng, worker)
        self.world = world

    def indexing(self, kind: str) -> None:
        world = self.world
        world.shuffle_files()
        self._run(kind, [("index", (world.photos,))])
        with world.restarted() as library:
            report = library.index(world.photos)
            self._trace(kind, "files still to read", bool(report.added or report.moved or report.gone))
            self._trace(kind, "photos still to analyse", bool(report.analysed))
            if not library.snapshot().features.present.all():
                raise Fault("A photo was left without features.")
            world.check_catalog(library, [world.expected])

    def editing(self, kind: str) -> None:
        calls, states = self._edits(EDITS)
        confirmed = self._run(kind, calls)
        self._trace(kind, "some edits made and some not", 0 < confirmed < len(calls))
        with self.world.restarted() as library:
            # The edit under way may have been made or not, but never in part.
            self.world.check_catalog(library, states[confirmed : confirmed + 2])

    def saving(self, kind: str) -> None:
        world, embed = self.world, kind == "embedding"
        calls, states = self._edits(3)
        with Library(world.catalog) as library:
            for method, arguments in calls:
                getattr(library, method)(*arguments)
            world.check_catalog(library, states[-1:])
            scope = library.scope(world.photos / ("embedded" if embed else "sidecars"))
            pending = library.count(Scope(scope.folder, "unsaved"))
        self._run(kind, [("save", (scope, SaveOptions(embed_all=embed)))])
        self._trace(kind, "a temporary file to clear up", bool(world.strays()))
        with world.restarted() as library:
            world.check_catalog(library, [world.expected])
            unsaved = library.photos(library.ids(Scope(scope.folder, "unsaved")))
            self._trace(kind, "some photos saved and some not", 0 < len(unsaved) < pending)
            if problems := library.save(scope, SaveOptions(embed_all=embed)).problems:
                raise Fault(f"Saving again failed: {problems[0]}")
            world.check_saved(Path(str(scope.folder)))

    def _edits(self, count: int) -> tuple[list[Call], list[Keywords]]:
        """Random edits, and the keywords that the photos should have before the first and after each."""
        rng, ids = self._rng, self.world.ids
        calls: list[Call] = []
        states = [self.world.expected]
        while len(calls) < count:
            before, new = states[-1], f"word {rng.getrandbits(40)}"
            in_use = sorted(set().union(*before.values()))
            old, some = rng.choice(in_use), rng.sample(sorted(before), len(before) // 2)
            verb = rng.choice(["add", "rename_keyword", "undo", "add" if len(in_use) < 8 else "remove"])
            if verb == "add":
                calls.append((verb, ([ids[path] for path in some], [new])))
                states.append(before | {path: before[path] | {new} for path in some})
            elif verb == "remove":
                calls.append((verb, (list(ids.values()), [old])))
                states.append({path: words - {old} for path, words in before.items()})
            elif verb == "rename_keyword":
                calls.append((verb, (old, new)))
                states.append({path: words ^ {old, new} if old in words else words for path, words in before.items()})
            elif calls and calls[-1][0] != "undo":
                calls.append((verb, ()))
                states.append(states[-2])
        return calls, states

    def run(self, kills: int) -> None:
        rounds = {"indexing": self.indexing, "editing": self.editing, "saving": self.saving, "embedding": self.saving}
        while self.kills.total() < kills:
            kind = min(rounds, key=lambda each: self.kills[each])
            rounds[kind](kind)
        self.world.check_revert()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--other-drive", type=Path, help="a folder on another drive, to move photos to")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory(dir=arguments.other_drive) as far:
        root = Path(scratch).resolve()
        os.environ |= {"TAGBROWSER_MODEL": str(root / "no model"), "XDG_DATA_HOME": str(root / "files")}
        killers = Killer(World(root, rng), rng), FileKiller(FileWorld(root / "files", Path(far).resolve()), rng)
        try:
            for killer in killers:
                killer.run(arguments.kills)
        except Fault as fault:
            print(f"FAULT after {killer.kills.total()} kills: {fault}")
            return 1
    print("| Work | Kills | Of which left |\n|---|---|---|")
    for killer in killers:
        for kind, count in killer.kills.items():
            print(f"| {kind} | {count} | {'; '.join(f'{name}: {n}' for name, n in killer.traces[kind].items())} |")
    print("No confirmed edit was lost, no file damaged, and no stray file left after a restart.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
