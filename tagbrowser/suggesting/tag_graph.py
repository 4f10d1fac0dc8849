"""The first paper's image-tag graph for one photo, as the window draws it."""

from dataclasses import dataclass

import numpy as np

from tagbrowser.core.snapshot import Snapshot
from tagbrowser.records import Suggestion
from tagbrowser.suggesting.words.spelling import path_key

_MOST_PHOTOS = 20


@dataclass(frozen=True)
class TagGraph:
    photos: tuple[int, ...] = ()  # ids of the similar keyworded photos, most similar first
    similarities: tuple[float, ...] = ()  # parallel to `photos`, 0 to 1
    tags: tuple[Suggestion, ...] = ()  # best first
    edges: tuple[tuple[int, int], ...] = ()  # (index in `photos`, index in `tags`): that photo has that keyword


def tag_graph(snapshot: Snapshot, near: np.ndarray, similarity: np.ndarray, tags: list[Suggestion]) -> TagGraph:
    table, near = snapshot.keywords, near[:_MOST_PHOTOS]
    tags = sorted(tags, key=lambda tag: -tag.score)
    edges = []
    for photo, row in enumerate(near.tolist()):
        said = {key for column in table.on(row) for key in path_key(table.entries[column].path)}
        edges += [(photo, at) for at, tag in enumerate(tags) if path_key(tag.keyword)[-1] in said]
    ids = snapshot.photos.ids[near]
    return TagGraph(tuple(ids.tolist()), tuple(similarity[: len(near)].tolist()), tuple(tags), tuple(edges))
