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
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tagbrowser.gui.panel import contents
from tagbrowser.gui.review.review_bar import FLOOR
from tagbrowser.gui.widgets.completion import Completions, completions
from tagbrowser.library import Library
from tagbrowser.records import Keyword
from tagbrowser.suggesting.priors import LIKELY

GOAL = 0.9
SCREEN = 40  # the default window shows at least this many of the smallest thumbnails
WORTH_A_REVIEW = (8, 16)  # in each round through the library: photos seen lacking a word
FEWEST_RIGHT = 2  # on a screen, for the owner to go on with a review
COMMON = 100  # photos with a word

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


def screen_cost(is_right: Sequence[bool], ticked: int) -> int:
    """The first `ticked` photos start so. Click each that is the wrong way, and press Shift+Enter.

    Or first move the line: click the last right photo and press Shift+P, or the first wrong one and Shift+X.
    """

    def clicks(line: int) -> int:
        moving = 0 if line == ticked else 1 if line == 0 else 2  # the first photo is current already
        return moving + is_right[:line].count(False) + is_right[line:].count(True)

    return 1 + min(map(clicks, range(len(is_right) + 1)))


@dataclass
class Owner:
    library: Library
    truth: Truth
    goal: int
    actions: int = 0
    glances: int = 0  # thumbnails looked at, each as often as it was shown
    seen: set[int] = field(default_factory=set)
    given: Counter[str] = field(default_factory=Counter)
    has: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))

    def look_at(self, photos: Sequence[int]) -> None:
        self.glances += len(photos)
        self.seen.update(photos)

    def lacking(self, photo: int) -> set[str]:
        return self.truth[photo] - self.has[photo]

    def note(self, word: str, photos: Iterable[int]) -> None:
        for photo in photos:
            self.has[photo].add(word)
            self.given[word] += 1

    def review(self, word: str, patient: bool) -> int:
        """R, the word and Enter; a screen at a time while that pays; Esc. Returns how many photos got the word."""
        before, last = self.given[word], 0
        self.actions += 1 + typing_cost(word, known_words(self.given)) + 1 + 1
        while self.given.total() < self.goal:
            screen, scores = (found[:SCREEN].tolist() for found in self.library.likely(word, floor=FLOOR))
            self.look_at(screen)
            is_right = [word in self.truth[photo] for photo in screen]
            # One poor screen after a good one is no reason to stop.
            is_poor = sum(is_right) < FEWEST_RIGHT and last < 2 * FEWEST_RIGHT
            if not screen or (is_poor and not any(is_right)):
                break
            right = [photo for photo in screen if word in self.truth[photo]]
            self.library.decide({word: right}, {word: set(screen) - set(right)})
            self.actions += screen_cost(is_right, sum(score >= LIKELY for score in scores))
            self.note(word, right)
            # A common word gets easier once the photos have their other keywords, so its hard half can wait.
            can_wait = not patient and self.given[word] >= COMMON and 2 * len(right) < len(screen)
            if is_poor or can_wait:
                break
            last = len(right)
        return self.given[word] - before

    def visit(self, photo: int, typing: Collection[str]) -> None:
        """Click a photo, accept what it lacks of the suggestions, and type what is left of `typing`."""
        listed = contents.offers(self.library.suggest([photo]))
        offered = self.lacking(photo) & {offer.keyword for offer in listed}
        typed, known = sorted(set(typing) - offered), known_words(self.given)
        self.actions += 1 + len(offered) + bool(typed) + sum(typing_cost(word, known) + 1 for word in typed)
        for group in ("picture", "usual"):  # one key takes a group's likely words, if all are right
            likely = {offer.keyword for offer in listed if offer.group == group and offer.is_likely}
            self.actions -= len(likely) - 1 if likely and likely <= offered else 0
        self.library.decide({word: [photo] for word in offered})
        self.library.add([photo], typed)
        for word in (*offered, *typed):
            self.note(word, [photo])

    def unfinished(self) -> Iterator[int]:
        """Page through the library, whose tiles show their keywords, to each photo that lacks any."""
        ids = list(self.truth)
        for start in range(0, len(ids), SCREEN):
            if self.given.total() >= self.goal:
                return
            self.actions += 1  # Home or Page Down
            self.look_at(ids[start : start + SCREEN])
            yield from (
                one for one in ids[start : start + SCREEN] if self.lacking(one) and self.given.total() < self.goal
            )

    def play(self) -> Iterator[str]:
        """The owner's rounds, each named once it is over."""
        self.actions += 3  # the minus key, for the smallest thumbnails
        for number, enough in enumerate(WORTH_A_REVIEW, 1):
            met, reviewed = Counter[str](), set[str]()
            for photo in self.unfinished():
                met.update(self.lacking(photo))
                for word in sorted(word for word in self.lacking(photo) - reviewed if met[word] >= enough):
                    reviewed.add(word)
                    if self.review(word, patient=number > 1) < FEWEST_RIGHT and word in self.lacking(photo):
                        self.visit(photo, [word])  # it needs an example of this kind
                        self.review(word, patient=number > 1)
            yield f"Round {number} of reviews"
        for fewest in (3, 2, 1):
            for photo in self.unfinished():
                if len(self.lacking(photo)) >= fewest:
                    self.visit(photo, [])
        yield "Suggestions, photo by photo"
        for photo in self.unfinished():
            self.visit(photo, self.lacking(photo))
        yield "Typing the rest"


def bare_copy(dataset: Path, work: Path, scratch: Path) -> Library:
    """A catalogue of the dataset's photos with every keyword taken off. No file is changed."""
    with Library(work / "catalog.sqlite") as library:
        if not library.model.is_installed:
            raise SystemExit("This needs the model: run `tagbrowser model install`.")
        library.index(dataset / "photos")
    library = Library(shutil.copyfile(work / "catalog.sqlite", scratch / "catalog.sqlite"))
    library.delete_keywords([entry.path for entry in library.keywords()])
    library.model.defer_learning()  # as in the window, with an owner who never pauses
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
        for name in owner.play():
            print(f"{name}: {owner.given.total():,} keywords in {owner.actions:,} actions so far", flush=True)
        assigned = [word in truth[photo.id] for photo in library.photos(truth) for word in photo.keywords]
    actions, photos = type_everything(truth, owner.goal)
    print(f"{len(truth):,} photos: {sum(assigned):,} of {total:,} keywords assigned, {assigned.count(False)} wrong\n")
    print("| Way | Actions | Photos looked at | Thumbnails shown |\n|---|---|---|---|")
    print(f"| Typing, with completion | {actions:,} | {photos:,} | {photos:,} |")
    print(f"| Suggestions and reviews | {owner.actions:,} | {len(owner.seen):,} | {owner.glances:,} |")
    print(f"\nRatio of actions: {owner.actions / actions:.3f}")


if __name__ == "__main__":
    main()
