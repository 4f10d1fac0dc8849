"""Keyworded folders, and the smaller libraries that are drawn from them. Only keywords in the files are read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array

from benchmarks.large_catalog import made_up_keywords
from tagbrowser.core.keywords import leaf
from tagbrowser.core.snapshot import EmbedTexts, KeywordTable, Labels, Snapshot
from tagbrowser.indexing.text_vectors import TextVectors
from tagbrowser.library import Library
from tagbrowser.records import Keyword
from tagbrowser.settings import FeatureKind
from tagbrowser.suggesting.priors import Priors
from tagbrowser.suggesting.signals.basis import TextTower, fit_basis
from tagbrowser.suggesting.signals.completeness import completeness
from tagbrowser.suggesting.signals.context import DAY, Context
from tagbrowser.suggesting.signals.neighbours import NeighbourIndex, fit_space
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.signals.zero_shot import StarterModel


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    snapshot: Snapshot
    texts: TextVectors | None

    @cached_property
    def embed_texts(self) -> EmbedTexts:
        assert self.texts
        embed = cache(self.texts.of_keywords)
        return lambda texts: embed(tuple(texts))

    @property
    def keyworded(self) -> np.ndarray:
        return np.flatnonzero((np.diff(self.snapshot.keywords.assigned.indptr) > 0) & self.snapshot.features.present)

    def keywords_of(self, rows: np.ndarray) -> csr_array:
        """The table of keywords, with the other rows emptied."""
        mask = np.isin(np.arange(len(self.snapshot.photos)), rows).astype(np.float32)
        return csr_array(diags_array(mask) @ self.snapshot.keywords.assigned).sorted_indices()

    def with_keywords(self, cells: csr_array) -> Snapshot:
        return replace(self.snapshot, keywords=KeywordTable.from_files(self.snapshot.keywords.entries, cells))

    def with_private_words(self) -> "Source":
        """With every third word replaced by a name, as a dog is by "Rex": only the photos can teach what that means."""
        names = made_up_keywords(np.random.default_rng(0))
        entries = [
            Keyword(leaf(next(names))) if at % 3 == 1 else old for at, old in enumerate(self.snapshot.keywords.entries)
        ]
        table = KeywordTable.from_files(tuple(entries), self.snapshot.keywords.assigned)
        return replace(self, snapshot=replace(self.snapshot, keywords=table))

    def refiled(self, new: np.ndarray, random: np.random.Generator) -> "Source":
        """With the new photos, and some days of the others, in one folder of everything, as a card or a year is."""
        photos = self.snapshot.photos
        day = np.unique(np.nan_to_num(photos.taken) // DAY, return_inverse=True)[1]
        is_moved = np.isin(np.arange(len(photos)), new) | (random.random(day.max() + 1)[day] < random.random())
        folder = Labels(
            np.where(is_moved, len(photos.folder.names), photos.folder.codes), (*photos.folder.names, "inbox")
        )
        return replace(self, snapshot=replace(self.snapshot, photos=replace(photos, folder=folder)))

    def statistics(self, rows: np.ndarray, priors: Priors) -> LibraryStatistics:
        """Of a library in which just these photos have their keywords."""
        snapshot = self.with_keywords(self.keywords_of(rows))
        tower = self.texts and TextTower(StarterModel(self.embed_texts, priors.zero_shot), self.embed_texts)
        done = completeness(snapshot.keywords, Context.of(snapshot.photos), snapshot.photos.done, priors.completeness)
        return LibraryStatistics(snapshot, fit_basis(snapshot, done, tower), done, tower and tower.starters, priors)


def load(dataset: Path, work: Path, kind: FeatureKind) -> Source:
    library = Library(work / dataset.name / "catalog.sqlite")
    if not library.model.is_installed:
        raise SystemExit("This needs the model: run `tagbrowser model install`.")
    library.index(dataset / "photos")
    return Source(dataset.name, library.snapshot(kind), library.model.new_engine(kind).texts)


def draws(
    source: Source, sizes: tuple[int, ...], new: int, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, ...]]:
    """A library of each size with up to `new` photos to be keyworded, in three ways.

    The library is any of the photos; or whole shoots, so that the new ones are of other days; or all of one subject.
    """
    rows, index = source.keyworded, NeighbourIndex(fit_space(source.snapshot), source.snapshot.features)
    shoot = Context.of(source.snapshot.photos).groups["shoot"].codes[rows]
    for size in (size for size in sizes if size <= 0.75 * len(rows)):
        anyhow = random.permutation(rows)
        yield anyhow[:size], anyhow[size : size + new]
        places = np.where(shoot >= 0, random.random(shoot.max() + 2)[shoot], random.random(len(rows)))
        by_shoot = rows[np.argsort(places, kind="stable")]
        yield by_shoot[:size], by_shoot[size:][-new:]
        if size < 0.2 * len(rows):
            alike = rows[np.argsort(-index.unit(rows) @ index.unit(anyhow[:1])[0])]
            close = random.permutation(alike[: size + new // 4])
            yield close[:size], np.append(close[size:], random.permutation(alike[len(close) :])[: 3 * new // 4])
