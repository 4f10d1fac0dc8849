"""Build a large made-up library from the real embeddings of indexed catalogues, with noise added.

    python -m benchmarks.large_catalog TARGET_FOLDER PHOTOS SOURCE_CATALOG...

It is for measuring speed and memory, never quality. Each shoot is a folder of noisy variants of a few similar source
photos, with their keywords, exposure and thumbnails, and with made-up dates, places and names. The files are hard links
to the source thumbnails, so a refresh finds nothing changed. The keywords' text vectors are noise.
"""

import argparse
import json
import os
import shutil
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from PIL.Image import Image

from tagbrowser.catalog import cache, database, field_values, folders, keyword_list
from tagbrowser.catalog.opening import open_catalog
from tagbrowser.catalog.photos import RECORDED
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core import keywords, moments
from tagbrowser.library import Library
from tagbrowser.media import disk
from tagbrowser.media.scan import list_folder, stem_groups
from tagbrowser.records import Photo
from tagbrowser.vision.chroma import chroma
from tagbrowser.vision.looks import look
from tagbrowser.vision.siglip.publisher import MODEL

KEYWORDS = 5000
REAL_KEYWORDS = 2000  # at most; names of people, places and events make up the rest
SHOOT_NOISE, PHOTO_NOISE = 0.25, 0.3  # the lengths of the vectors added to a unit one
UNTAGGED_SHOOTS = 0.3
STRIPPED = 50  # one photo in so many lacks the camera's time, as copies do
FIRST_DAY, YEARS = datetime(2012, 1, 1, tzinfo=UTC).timestamp(), 12
SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]


class NoiseEncoder:
    """Stands in for the model, whose text tower would take minutes over 5,000 made-up keywords."""

    model, workers = MODEL, 1

    def embed_pictures(self, pictures: Sequence[Image]) -> np.ndarray:
        raise AssertionError("every photo of a large catalogue has its vector")

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        seeds = (np.random.default_rng(zlib.crc32(text.encode())) for text in texts)
        return np.array([noise(rng, 1, 1)[0] for rng in seeds], np.float32).reshape(-1, MODEL.dimensions)


@dataclass(frozen=True)
class Sources:
    photos: list[Photo]
    jpegs: list[bytes]
    vectors: np.ndarray


@dataclass(frozen=True)
class Shoot:
    start: float
    originals: np.ndarray  # for each photo, its row in Sources
    keywords: list[list[str]]


def noise(rng: np.random.Generator, count: int, length: float) -> np.ndarray:
    vectors = rng.standard_normal((count, MODEL.dimensions), np.float32)
    return vectors * (length / np.linalg.norm(vectors, axis=1, keepdims=True))


def read_sources(catalogs: Sequence[Path]) -> Sources:
    photos, jpegs, vectors = [], [], []
    for catalog in catalogs:
        with Library(catalog, encoder=NoiseEncoder()) as library:
            snapshot = library.snapshot()
            analysed = library.photos(snapshot.photos.ids[snapshot.features.present])
            photos += analysed
            jpegs += map(library.thumbnail, analysed)
            vectors.append(snapshot.features.vectors[snapshot.features.present])
    if len(photos) < 100:
        raise SystemExit("The source catalogues need at least 100 photos that were indexed with the model.")
    return Sources(photos, jpegs, np.concatenate(vectors))


def made_up_keywords(rng: np.random.Generator) -> Iterator[str]:
    def name(syllables: int) -> str:
        return "".join(SYLLABLES[at] for at in rng.integers(len(SYLLABLES), size=syllables)).title()

    regions = [name(3) for _ in range(40)]
    while True:
        yield f"Places|{regions[rng.integers(len(regions))]}|{name(4)}"
        yield f"People|{name(2)} {name(3)}"
        yield f"Events|{name(4)}"


def plan_shoots(sources: Sources, count: int, rng: np.random.Generator) -> list[Shoot]:
    uses = Counter(keyword for photo in sources.photos for keyword in photo.keywords)
    kept = {keyword for keyword, _ in uses.most_common(REAL_KEYWORDS)}
    own = [[keyword for keyword in photo.keywords if keyword in kept] for photo in sources.photos]
    ends = np.cumsum(np.clip(rng.lognormal(4, 0.9, count), 3, 1500).astype(int))
    sizes = np.diff([0, *ends[ends < count], count])
    shoots, tagged = [], []
    for size, day in zip(sizes, np.sort(rng.integers(YEARS * 365, size=len(sizes))), strict=True):
        alike = np.argsort(-(sources.vectors @ rng.choice(sources.vectors)))[: max(size, 20)]
        originals = rng.choice(alike, size)
        is_tagged = not tagged or rng.random() > UNTAGGED_SHOOTS
        words = [list(own[row]) if is_tagged else [] for row in originals]
        shoots.append(Shoot(FIRST_DAY + day * 86400.0 + rng.integers(8, 16) * 3600, originals, words))
        tagged += shoots[-1:] * is_tagged
    used = {keyword for shoot in tagged for words in shoot.keywords for keyword in words}
    for keyword in made_up_keywords(rng):
        if len(used) >= KEYWORDS:
            break
        if keyword not in used:
            used.add(keyword)
            for at in rng.integers(len(tagged), size=min(rng.zipf(2), 30)):
                start = rng.integers(len(tagged[at].keywords))
                for words in tagged[at].keywords[start : start + rng.integers(1, 4 + count // 4000)]:
                    words.append(keyword)
    return shoots


class Builder:
    def __init__(self, target: Path, sources: Sources, rng: np.random.Generator) -> None:
        self._root, self._originals = target / "photos", target / "originals"
        self._sources, self._rng, self._count = sources, rng, 0
        self._originals.mkdir(parents=True)
        self._measured = [(chroma(jpeg), look(jpeg)) for jpeg in sources.jpegs]  # once, not for each variant
        for row, jpeg in enumerate(sources.jpegs):
            (self._originals / f"{row}.jpg").write_bytes(jpeg)

    def add(self, connection: database.Connection, thumbnails: Thumbnails, shoot: Shoot) -> None:
        rng, size = self._rng, len(shoot.originals)
        day = datetime.fromtimestamp(shoot.start, UTC)
        folder = self._root / f"{day:%Y}" / f"{day:%Y-%m-%d} shoot {self._count}"
        folder.mkdir(parents=True)
        ids = range(self._count + 1, self._count + size + 1)
        self._count += size
        for id_, row in zip(ids, shoot.originals, strict=True):
            os.link(self._originals / f"{row}.jpg", folder / f"IMG_{id_:07}.jpg")
        listing = list_folder(str(folder))
        folder_id, revision = folders.ensure(connection, str(folder)), database.next_revision(connection)
        folders.finish(connection, folder_id, listing.stamp, ())
        vectors = self._sources.vectors[shoot.originals] + noise(rng, 1, SHOOT_NOISE) + noise(rng, size, PHOTO_NOISE)
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")
        times = (shoot.start + np.cumsum(rng.exponential(60, size)).round()).tolist()
        position = {"position": f"{rng.uniform(40, 55)},{rng.uniform(-3, 20)}"} if rng.random() < 0.3 else {}
        keyword_ids = keyword_list.ids(connection, (word for words in shoot.keywords for word in words))
        jpegs = {}
        for at, (id_, group) in enumerate(zip(ids, stem_groups(listing), strict=True)):
            facts, fingerprint = self._sources.photos[shoot.originals[at]].facts, rng.bytes(16).hex()
            jpegs[fingerprint] = self._sources.jpegs[shoot.originals[at]]
            values = {"taken": moments.at(times[at]), "rating": str(id_ % 6), "orientation": "1", **position}
            row = (id_, folder_id, group.images[0].encode(), revision, fingerprint, facts.width, facts.height)
            row += (
                *astuple(facts.exposure),
                facts.camera,
                facts.lens,
                None,
                None,
                None,
                None,
                *field_values.as_row(values),
            )
            columns = f"id, folder, name, revision, fingerprint, {RECORDED}, {field_values.COLUMNS}"
            connection.execute(f"INSERT INTO photos ({columns}) VALUES ({', '.join('?' * len(row))})", row)
            sql = "INSERT INTO readings (photo, stamp, files, shot, sources) VALUES (?, ?, ?, ?, '{\".jpg\": {}}')"
            shot = times[at] if id_ % STRIPPED else None
            connection.execute(sql, (id_, group.stamp, json.dumps(group.images), shot))
            sql = "INSERT INTO features VALUES (?, ?, ?, ?)"
            connection.execute(sql, (id_, NoiseEncoder.model.id, revision, vectors[at].tobytes()))
            marks = [(id_, keyword_ids[word]) for word in keywords.collapse(shoot.keywords[at])]
            connection.executemany("INSERT INTO marks VALUES (?, ?, 1, 1)", marks)
            connection.execute("INSERT INTO marked VALUES (?, ?)", (id_, revision))
            for table, value in zip(("chromas", "looks"), self._measured[shoot.originals[at]], strict=True):
                connection.execute(f"INSERT INTO {table} VALUES (?, ?)", (fingerprint, value))
        thumbnails.put(jpegs)


def build(target: Path, count: int, source_catalogs: Sequence[Path]) -> Path:
    """Returns the catalogue. One that an earlier run finished is kept."""
    target = Path(disk.absolute_forms(target)[-1])
    catalog, unfinished = target / "catalog.sqlite", target / "unfinished"
    if unfinished.exists():
        shutil.rmtree(target)
    if not catalog.exists():
        if target.exists() and any(target.iterdir()):
            raise SystemExit(f"{target} is not empty.")
        rng, sources = np.random.default_rng(count), read_sources(source_catalogs)
        target.mkdir(parents=True, exist_ok=True)
        unfinished.touch()
        builder = Builder(target, sources, rng)
        with closing(open_catalog(catalog)) as opened, closing(Thumbnails(catalog)) as thumbnails:
            for shoot in plan_shoots(sources, count, rng):
                with opened.write() as connection:
                    builder.add(connection, thumbnails, shoot)
        unfinished.unlink()
    with Library(catalog, encoder=NoiseEncoder()) as library:
        library.scan(target / "photos")
        library.learn_keywords()
    return catalog


def settled_copy(catalog: Path, folder: Path) -> Path:
    """To be edited. It is as the window leaves it after its background work, which takes minutes, once."""
    with Library(catalog, encoder=NoiseEncoder()) as library:
        library.learn_keywords()
        library.analyse()
        library.compare()
        library.model.warm_up()
        list(library.review.steps(everything=False))
    copy = Path(shutil.copyfile(catalog, folder / "catalog.sqlite"))
    shutil.copytree(cache.folder(catalog), cache.folder(copy))
    os.symlink(f"{catalog.absolute()}.thumbnails", f"{copy}.thumbnails")
    return copy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", type=Path, help="an empty folder; 200,000 photos take about 5 GB")
    parser.add_argument("photos", type=int)
    parser.add_argument("sources", type=Path, nargs="+", help="catalogues indexed with the model")
    arguments = parser.parse_args()
    print(build(arguments.target, arguments.photos, arguments.sources))
