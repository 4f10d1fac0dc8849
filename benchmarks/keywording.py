"""How many actions it takes to keyword a library, against typing each photo's keywords with completion.

    python -m benchmarks.keywording DATASET --work FOLDER

A simulated owner knows every photo's true keywords and starts with none assigned. It plays through the calls that
the window makes, sees only what a window of the default size would show, and pays for each key press and click.
DATASET holds photos/ and truth.jsonl. The catalogue in --work is kept, so that the photos are analysed only once.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from tagbrowser.gui.completion import Completions, completions
from tagbrowser.gui.review import FLOOR
from tagbrowser.library import Library
from tagbrowser.records import Keyword

GOAL = 0.9
SCREEN = 20  # five columns by four rows: the default window, with the default thumbnails
GIVE_UP_BELOW = 0.1  # the owner leaves a review when fewer of a screen's photos than this are right

Truth = dict[int, set[str]]


def typing_cost(word: str, known: Completions) -> int:
    """The fewest keys that enter a word, without the comma or Enter after it."""
    best = len(word)
    for typed in range(1, len(word)):
        offered = known.matching(word[:typed])
        if word in offered:
            best = min(best, typed + offered.index(word) + 1)  # Down that often, or Tab for the first
    return best


def known_words(uses: Counter[str]) -> Completions:
    return completions({Keyword(word): count for word, count in uses.items()}, [])


def type_everything(truth: Truth, goal: int) -> tuple[int, int]:
    """The baseline's actions and photos: Ctrl+K, the keywords with commas between, Enter, Right."""
    actions, photos, uses = 0, 0, Counter[str]()
    for words in truth.values():
        if uses.total() >= goal:
            break
        known = known_words(uses)
        actions += 1 + bool(words) + sum(typing_cost(word, known) + 1 for word in words)
        photos += 1
        uses.update(words)
    return actions, photos


def screen_cost(is_right: Sequence[bool]) -> int:
    """Click the wrong ones, or strike out from some photo on and click the right ones back. Then Enter."""
    # To strike from a photo on: a click, which strikes it, and Shift+X. The first is current already.
    return 1 + min(
        is_right[:cut].count(False) + (0 if cut == len(is_right) else 1 if cut == 0 else 2) + is_right[cut:].count(True)
        for cut in range(len(is_right) + 1)
    )


@dataclass
class Owner:
    library: Library
    truth: Truth
    goal: int
    actions: int = 0
    glances: int = 0  # thumbnails looked at, each as often as it was shown
    seen: set[int] = field(default_factory=set)
    given: Counter[str] = field(default_factory=Counter)
    reviewed: set[str] = field(default_factory=set)

    def look_at(self, photos: Sequence[int]) -> None:
        self.glances += len(photos)
        self.seen.update(photos)

    def review(self, word: str) -> None:
        """R, the word and Enter; a screen at a time while that pays; Esc."""
        self.reviewed.add(word)
        self.actions += 1 + typing_cost(word, known_words(self.given)) + 1 + 1
        while self.given.total() < self.goal:
            screen = self.library.likely(word, floor=FLOOR)[0][:SCREEN].tolist()
            self.look_at(screen)
            is_right = [word in self.truth[photo] for photo in screen]
            if not any(is_right):
                return
            right = [photo for photo in screen if word in self.truth[photo]]
            self.library.decide({word: right}, {word: set(screen) - set(right)})
            self.actions += screen_cost(is_right)
            self.given[word] += len(right)
            if len(right) < GIVE_UP_BELOW * SCREEN:
                return

    def visit(self, photo: int) -> None:
        """Click a photo that lacks something, accept or type what it lacks, and review any word that is new."""
        lacking = self.truth[photo] - set(self.library.photos([photo])[0].keywords)
        if not lacking:
            return
        offered = {suggestion.keyword for suggestion in self.library.suggest([photo])[photo][:9]}
        typed, known = sorted(lacking - offered), known_words(self.given)
        self.actions += 1 + len(lacking & offered) + bool(typed) + sum(typing_cost(word, known) + 1 for word in typed)
        self.library.decide({word: [photo] for word in lacking & offered})
        self.library.add([photo], typed)
        self.given.update(lacking)
        for word in sorted(lacking - self.reviewed):
            self.review(word)

    def play(self) -> None:
        """Page through the library, whose tiles show their keywords, and stop at each photo that lacks any."""
        ids = list(self.truth)
        with tqdm(total=self.goal, unit=" keywords", mininterval=5) as bar:
            for start in range(0, len(ids), SCREEN):
                self.actions += 1  # Page Down
                self.look_at(ids[start : start + SCREEN])
                for photo in ids[start : start + SCREEN]:
                    if self.given.total() >= self.goal:
                        return
                    self.visit(photo)
                    bar.set_postfix(actions=self.actions, refresh=False)
                    bar.update(self.given.total() - bar.n)


def bare_copy(dataset: Path, work: Path, scratch: Path) -> Library:
    """A catalogue of the dataset's photos with every keyword taken off. No file is changed."""
    with Library(work / "catalog.sqlite") as library:
        if not library.has_model:
            raise SystemExit("This needs the model: run `tagbrowser model install`.")
        library.index(dataset / "photos")
    library = Library(shutil.copyfile(work / "catalog.sqlite", scratch / "catalog.sqlite"))
    library.delete_keywords([entry.path for entry in library.keywords()])
    return library


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    rows = map(json.loads, (args.dataset / "truth.jsonl").read_text(encoding="utf-8").splitlines())
    by_path = {str((args.dataset / "photos").resolve() / row["file"]): set(row["keywords"]) for row in rows}
    with tempfile.TemporaryDirectory() as scratch, bare_copy(args.dataset, args.work, Path(scratch)) as library:
        truth = {photo.id: by_path[photo.path] for photo in library.photos(library.ids())}
        total = sum(map(len, truth.values()))
        owner = Owner(library, truth, round(GOAL * total))
        owner.play()
        assigned = [word in truth[photo.id] for photo in library.photos(truth) for word in photo.keywords]
    actions, photos = type_everything(truth, owner.goal)
    print(f"{len(truth):,} photos: {sum(assigned):,} of {total:,} keywords assigned, {assigned.count(False)} wrong\n")
    print("| Way | Actions | Photos looked at | Thumbnails shown |\n|---|---|---|---|")
    print(f"| Typing, with completion | {actions:,} | {photos:,} | {photos:,} |")
    print(f"| Suggestions and reviews | {owner.actions:,} | {len(owner.seen):,} | {owner.glances:,} |")
    print(f"\nRatio of actions: {owner.actions / actions:.3f}")


if __name__ == "__main__":
    main()
