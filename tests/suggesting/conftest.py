"""Small made-up libraries, in which a photo's vector is the sum of the things that it shows."""

import re
import zlib
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import Features, KeywordTable, Labels, PhotoTable, Snapshot
from tagbrowser.indexing.analysers import BUILT_IN
from tagbrowser.progress import UNWATCHED
from tagbrowser.records import Keyword
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.vision.siglip.publisher import MODEL

DIMENSIONS = 160
SCENES = {"dog": "grass", "boat": "harbour", "castle": "hill", "pizza": "restaurant", "tiger": "bamboo"}


@cache
def thing(word):
    return np.append(0, np.random.default_rng(zlib.crc32(word.encode())).standard_normal(DIMENSIONS - 1)).astype(
        np.float32
    )


def embed_texts(texts):
    words = [set(re.findall(r"\w+", text.lower())) - {"a", "an", "the", "of", "photo"} or {"nothing"} for text in texts]
    vectors = np.array([sum(map(thing, sorted(some))) for some in words])
    # As in the real model, most of a text's vector is in a direction that no picture has.
    vectors = 0.22 * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[:, 0] = np.sqrt(1 - 0.22**2)
    return vectors


class ToyTexts:
    """Stands in for the catalogue's text vectors."""

    has_tower = True

    def __init__(self):
        self.asked = []

    def learn(self, texts, job):
        """There is no store to fill."""

    of_queries = staticmethod(embed_texts)

    def of_keywords(self, texts, job=None, most=None):
        self.asked += texts
        return embed_texts(texts)


def labels(values):
    names = tuple(dict.fromkeys(["", *values]))
    return Labels(np.array([names.index(value) for value in values], np.int32), names)


@dataclass
class Picture:
    vector: np.ndarray | None
    keywords: list
    rejected: list = field(default_factory=list)
    typed: list = field(default_factory=list)
    accepted: list = field(default_factory=list)
    taken: float = np.nan
    position: tuple = (np.nan, np.nan)
    folder: str = "/photos"
    camera: str = ""
    focal_length: float = np.nan
    is_done: bool = False


class Album:
    """Like the catalogue, it only appends rows and columns, and keeps the parts of a snapshot that did not change."""

    def __init__(self):
        self.pictures, self.entries = [], {}
        self.kind = "model"
        self.suggester = Suggester(ToyTexts())
        self._random, self._last = np.random.default_rng(0), None

    def add(self, shows, keywords=(), day=None, **facts):
        vector = None
        if shows is not None:
            vector = sum(map(thing, shows.split())) + 0.6 * self._random.standard_normal(DIMENSIONS)
            vector[0] = 0
            vector /= np.linalg.norm(vector)
        taken = np.nan if day is None else (day + 0.5) * 86_400 + 10 * len(self.pictures)
        self.pictures.append(Picture(vector, list(keywords), taken=taken, **facts))
        return len(self.pictures) - 1

    def fill(self, each=14):
        """Five subjects, each with its setting as keywords: mostly its usual one, and now and then another."""
        for turn in range(each):
            settings = np.roll(list(SCENES.values()), turn // 2 if turn % 2 else 0).tolist()
            for subject, setting in zip(SCENES, settings, strict=True):
                self.add(f"{subject} {setting}", [subject, setting])
        return self

    def describe(self, path, **details):
        self.entries[path] = Keyword(path, **details)

    def snapshot(self):
        for picture in self.pictures:
            for path in (*picture.keywords, *picture.typed, *picture.accepted, *picture.rejected):
                self.entries.setdefault(path, Keyword(path))
        entries, last = tuple(self.entries.values()), self._last
        entries = last.keywords.entries if last and last.keywords.entries == entries else entries
        marks = {name: self._marks(name) for name in ("rejected", "typed", "accepted")}
        table = KeywordTable.from_files(entries, self._marks("keywords") + marks["typed"] + marks["accepted"])
        in_bulk = csr_array(marks["typed"] * (marks["typed"].sum(axis=0) > 5))
        table = replace(table, **marks, in_bulk=in_bulk)
        new = Snapshot(last.revision + 1 if last else 0, self._photos(), self._features(), table)
        is_same = last and np.array_equal(last.features.vectors, new.features.vectors)
        if is_same and np.array_equal(last.photos.done, new.photos.done):
            new = replace(new, photos=last.photos, features=last.features)
        self._last = new
        return new

    def suggest(self, row, **options):
        found = self.suggester.suggest(self.snapshot(), np.array([row]), SuggestOptions(**options))[0]
        return {suggestion.keyword: suggestion for suggestion in found}

    def statistics(self):
        return self.suggester.fits.scorer(self.snapshot(), 1, UNWATCHED).statistics

    def score(self, row, keyword):
        found = self.suggest(row, top=40)
        return found[keyword].score if keyword in found else 0

    def _marks(self, name):
        marks = [[path in getattr(picture, name) for path in self.entries] for picture in self.pictures]
        return csr_array(np.array(marks, np.float32).reshape(len(self.pictures), len(self.entries)))

    def _features(self):
        vectors = [np.zeros(DIMENSIONS) if picture.vector is None else picture.vector for picture in self.pictures]
        vectors = np.array(vectors, np.float32).reshape(-1, DIMENSIONS)
        if self.kind != "model":
            vectors = np.maximum(vectors, 0) / np.maximum(np.maximum(vectors, 0).sum(axis=1, keepdims=True), 1e-9)
        return Features(MODEL if self.kind == "model" else BUILT_IN[0].model, vectors, vectors.any(axis=1))

    def _photos(self):
        count = len(self.pictures)
        return PhotoTable(
            ids=np.arange(count) + 100,
            names=["photo.jpg"] * count,
            folder=labels([picture.folder for picture in self.pictures]),
            taken=np.array([picture.taken for picture in self.pictures], float),
            exposure=np.array([[np.nan] * 3 + [picture.focal_length] for picture in self.pictures]).reshape(-1, 4),
            position=np.array([picture.position for picture in self.pictures], float).reshape(-1, 2),
            camera=labels([picture.camera for picture in self.pictures]),
            lens=labels([""] * count),
            rating=np.zeros(count, np.int8),
            aspect=np.ones(count),
            zone=np.full(count, np.nan),
            subsecond=np.zeros(count, np.float32),
            done=np.array([picture.is_done for picture in self.pictures], bool),
            texts={},
            place=labels([""] * count),
        )


@pytest.fixture
def album():
    return Album()


@pytest.fixture
def text_tower():
    return ToyTexts()
