"""A throwaway copy of a dataset's catalogue, with the truth about each photo."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagbrowser.catalog import marks
from tagbrowser.datasets.items import Item
from tagbrowser.datasets.truth import read_truth
from tagbrowser.evaluation.protocols import word
from tagbrowser.library import Library
from tagbrowser.settings import SuggestOptions


@dataclass(frozen=True)
class Trial:
    library: Library
    items: dict[int, Item]  # by id
    options: SuggestOptions
    dataset: Path

    def hidden_words(self) -> dict[int, set[str]]:
        """What each photo with hidden keywords should get, of the words that the library has."""
        known = {word(entry.path) for entry in self.library.keywords()}
        found = {id_: known & set(map(word, item.keywords)) for id_, item in self.items.items() if item.hidden}
        return {id_: words for id_, words in found.items() if words}

    def take_keywords_off(self) -> None:
        """As if the dataset's files had none. Removing them as a user does would count as rejecting them."""
        with self.library._database.write() as connection:
            for id_, states in marks.of_photos(connection, self.items).items():
                marks.assign(connection, id_, dict.fromkeys(states, marks.State.NONE))


@contextmanager
def trial(dataset: Path, beside: Path | None, work: Path, options: SuggestOptions) -> Iterator[Trial]:
    """The catalogue in `work` is kept, so that the photos are analysed once. No photo's file is changed."""
    truth = read_truth(dataset, first=10**9)
    catalog = work / "+".join(folder.name for folder in (dataset, beside) if folder) / "catalog.sqlite"
    with Library(catalog) as library:
        if not library.model.is_installed:
            raise SystemExit("This needs the model: run `tagbrowser model install`.")
        for folder in filter(None, (dataset, beside)):
            library.index(folder / "photos")
    with tempfile.TemporaryDirectory() as scratch, Library(shutil.copy(catalog, scratch)) as library:
        by_path = {photo.path: photo.id for photo in library.photos(library.ids())}
        yield Trial(library, {by_path[str(truth.photos / item.file)]: item for item in truth.items}, options, dataset)


def calibration_error(scores: Sequence[float], right: Sequence[bool]) -> float:
    """The expected gap between score and hit rate, in five bins."""
    bins = np.digitize(scores, [0.2, 0.4, 0.6, 0.8])
    return float(np.abs(np.bincount(bins, np.subtract(scores, right))).sum() / len(scores))
