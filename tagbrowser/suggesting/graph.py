"""The first paper's image-tag graph for one photo, as the window draws it."""

from dataclasses import dataclass

from tagbrowser.records import Suggestion


@dataclass(frozen=True)
class TagGraph:
    photos: tuple[int, ...] = ()  # ids of the similar keyworded photos, most similar first
    similarities: tuple[float, ...] = ()  # parallel to `photos`, 0 to 1
    tags: tuple[Suggestion, ...] = ()  # best first
    edges: tuple[tuple[int, int], ...] = ()  # (index in `photos`, index in `tags`): that photo has that keyword
