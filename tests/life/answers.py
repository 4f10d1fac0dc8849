"""The invariant that answers have no past: once learning has settled, they are those of a new process with no cache."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis.stateful import invariant

from tagbrowser.catalog import snapshots
from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.settings import SearchOptions, SuggestOptions
from tagbrowser.suggesting import fits
from tests.life.base import Life
from tests.toys import ToyEncoder

ASKED_EVERY, COMPARED_EVERY = 3, 18  # moves
TOLERANCE = 0.01


def answers(library):
    """Every score by what it is of, and the answers that are no scores."""
    ids, scores = library.ids(), {}
    for kind, ask in (("new", library.suggest), ("own", library.rank_keywords)):
        for photo, found in ask(ids, SuggestOptions(top=20)).items():
            scores |= {(kind, photo, each.keyword): each.score for each in found}
            scores |= {("seen", photo, each.keyword): each.in_picture or 0 for each in found[:5]}
    for keyword in sorted(entry.path for entry in library.keywords())[:2]:
        scores |= {("likely", photo, keyword): score for photo, score in zip(*library.likely(keyword), strict=True)}
    list(library.review.steps(everything=True))
    queues = {word: set(photos.tolist()) for word, photos in library.review.queues().photos.items()}
    return scores, {
        "unfinished": library.ids(Scope(view="unfinished")),
        "search": library.search("red").ids.tolist(),
        "text": library.search("runner 1987", options=SearchOptions(weaker=True)).ids.tolist(),
        "duplicates": library.duplicates(),
        "to review": queues,
        "estimates": library.estimates(ids),
        "faces": library.faces(ids),
    }


class Asking(Life):
    """Asks as the window does, whose answers come from older fits while the next is being made."""

    moves = 0

    def pretend(self, is_large):
        """A large library's tables and vectors are cached too, and its vectors packed."""
        self.patches = pytest.MonkeyPatch()
        if is_large:
            self.patches.setattr(snapshots, "LARGE", 1)
            self.patches.setattr(fits, "LARGE", 1)

    def teardown(self):
        super().teardown()
        if hasattr(self, "patches"):
            self.patches.undo()

    @invariant()
    def answers_have_no_past(self):
        self.moves += 1
        self.library.model.defer_learning()
        if self.moves % COMPARED_EVERY == 0:
            self.library.learn_keywords()
            (scores, others), (expected, expected_others) = answers(self.library), self._of_a_new_process()
            pairs = {key: (scores.get(key, 0), expected.get(key, 0)) for key in scores | expected}
            assert not (wrong := {key: (a, b) for key, (a, b) in pairs.items() if abs(a - b) > TOLERANCE}), wrong
            for name, found in others.items():
                assert found == expected_others[name], (name, found, expected_others[name])
        elif self.moves % ASKED_EVERY == 0:
            self.library.suggest(self.library.ids())

    def _of_a_new_process(self):
        folder = self.world.folder / "new process"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        with closing(sqlite3.connect(self.world.catalog)) as source, closing(sqlite3.connect(folder / "c")) as copy:
            source.backup(copy)
        with Library(folder / "c", encoder=ToyEncoder()) as library:
            return answers(library)
