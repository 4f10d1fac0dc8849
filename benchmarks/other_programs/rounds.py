"""The rounds with one program in one time zone."""

import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.other_programs import exiftool, judging
from benchmarks.other_programs.darktable import Darktable
from benchmarks.other_programs.digikam import DigiKam
from benchmarks.other_programs.here import Here
from benchmarks.other_programs.judging import Difference
from benchmarks.other_programs.stories import ALL_ROUNDS, SEEN, SEPARATOR, Story, Values

Program = DigiKam | Darktable


@dataclass
class Findings:
    differences: dict[Difference, dict[str, str]] = field(default_factory=dict)  # by photo, when it first showed
    compared: int = 0


class Rounds:
    def __init__(self, program: Program, here: Here, photos: Path, stories: list[Story], steps: Path | None) -> None:
        """`steps` gets a copy of the files after each."""
        self._program, self._here, self._photos, self._steps = program, here, photos, steps
        self._pairs = [(story, photos / story.file(False), photos / story.file(True)) for story in stories]
        self._findings, self._reader = Findings(), exiftool.Reader(photos)
        self._first: dict[Path, Values] = {}

    def play(self) -> Findings:
        born = self._reader.tags()
        self._judge(0, "start", shown=False)
        for number in ALL_ROUNDS:
            self._edit_here(number)
            self._judge(number, "a saved", shown=False)
            self._program.read()
            self._judge(number, "b read")
            self._program.write(number)
            self._judge(number, "c written")
            self._judge_writing(number)
            if changes := self._changes(number, is_here=False):
                self._program.edit(changes)
                self._judge(number, "d edited", is_after_there=True)
        self._judge_other_tags(born)
        return self._findings

    def _changes(self, number: int, is_here: bool) -> dict[Path, tuple[Values, Values]]:
        return {
            path: (story.after(story.made(number, not is_here)), edit.values)
            for story, *paths in self._pairs
            for edit in story.edits
            for path in paths
            if (edit.round, edit.is_here) == (number, is_here)
        }

    def _edit_here(self, number: int) -> None:
        time.sleep(2)  # the programs take a file that changed sooner than this after their own write for unchanged
        changes = self._changes(number, is_here=True)
        self._here.edit({ours: changes[ours][1] for _, ours, _ in self._pairs if ours in changes})
        for problem in self._here.save({ours for story, ours, _ in self._pairs if story.saving == "inside"}):
            self._findings.differences[Difference("tagbrowser", "save", "", problem, False)] = {}
        exiftool.edit(
            (control, story.saving == "inside", *changes[control])
            for story, _, control in self._pairs
            if control in changes and not story.picture
        )

    def _judge(self, number: int, step: str, shown: bool = True, is_after_there: bool = False) -> None:
        when = f"{number}{step}"
        if self._steps:
            shutil.copytree(self._photos, self._steps / when)
        self._here.refresh()
        held, shows = self._here.held(), self._program.shown() if shown else {}
        in_exif = {path: exiftool.exif_values(tags) for path, tags in self._reader.tags().items()}
        for story, ours, control in self._pairs:
            if story.picture:
                self._judge_camera(ours, held[ours], when)
                continue
            edits, found, own = story.made(number, is_after_there), [], []
            if shows:
                mine, own = (
                    self._visible(judging.wrongly_shown(story, edits, shows[path])) for path in (ours, control)
                )
                found += judging.against_control(self._program.name, mine, own)
            both = (judging.wrong_in_exif(story, edits, in_exif[path]) for path in (ours, control))
            found += judging.against_control("EXIF", *both)
            # The program's mistake excuses ours only where it failed to make an edit of its own.
            theirs = {name: not edit.is_here for edit in edits for name in edit.values}
            own = [wrong for wrong in own if theirs.get(wrong[0])]
            found += judging.against_control("tagbrowser", judging.wrongly_held(story, edits, held[ours]), own)
            self._findings.compared += sum(len(values.get(ours, ())) for values in (held, shows, in_exif))
            self._note(found, ours, when)

    def _judge_camera(self, photo: Path, held: Values, when: str) -> None:
        """All that we first read in it stays, and keywords are only added. Its faces are judged by its tags."""
        first, names = self._first.setdefault(photo, held), sorted(held.keys() - {"keywords", "face"})
        self._findings.compared += len(names)
        changed = [(name, first[name], held[name]) for name in names if held[name] != first[name]]
        # digiKam files the keyword of a face under People.
        leaves = {path.rpartition("|")[2] for path in held["keywords"].split(SEPARATOR)}
        gone = {path for path in first["keywords"].split(SEPARATOR) if path and path.rpartition("|")[2] not in leaves}
        changed += [("keyword", word, "") for word in sorted(gone)]
        self._note(judging.against_control("tagbrowser", changed, []), photo, when)

    def _visible(self, wrong: list[judging.Wrong]) -> list[judging.Wrong]:
        return [item for item in wrong if item != ("flag", "pick", "") or self._program.can_edit("flag", "", "pick")]

    def _judge_writing(self, number: int) -> None:
        """A program may read a sidecar of ours, and then fail in silence to write it."""

        def lacking(photo: Path) -> list[judging.Wrong]:
            files = (file for file in (Path(f"{photo}.xmp"), photo) if file.exists())
            return [] if any(SEEN[number].encode() in file.read_bytes() for file in files) else [("write", "done", "")]

        for _, ours, control in self._pairs:
            self._note(judging.against_control(self._program.name, lacking(ours), lacking(control)), ours, f"{number}c")

    def _judge_other_tags(self, born: Mapping[Path, exiftool.Tags]) -> None:
        now = self._reader.tags()
        for story, *paths in self._pairs:
            edited = exiftool.names({"keywords", *(name for edit in story.edits for name in edit.values)})
            both = (judging.lost_tags(born[path], now[path], edited) for path in paths)
            self._findings.compared += len(born[paths[0]])
            self._note(judging.against_control("the photo", *both), paths[0], "end")

    def _note(self, found: list[Difference], photo: Path, when: str) -> None:
        for difference in found:
            self._findings.differences.setdefault(difference, {}).setdefault(photo.stem, when)
