"""Where the window is, as one frozen value that widgets draw, and the history of locations for Back and Forward."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from tagbrowser.core.text import caseless
from tagbrowser.errors import InputError
from tagbrowser.records import Scope, Section
from tagbrowser.searching.query import Filter, Finds, located

TO_REVIEW, PEOPLE = LIST_VIEWS = "review", "people"  # the views that show something else in place of photos
DUPLICATES = "duplicates"
UNSEARCHABLE = (*LIST_VIEWS, DUPLICATES)
VIEWS = {
    "all": "All photos",
    "untagged": "No keywords",
    "unfinished": "Needs work",
    "review": "To review",
    "people": "People",
    "duplicates": "Duplicates",
    "unsaved": "Unsaved",
    "overruled": "Overruled keywords",
    "problems": "Problems",
}
_MAX_VISITS = 200
Mode = Literal["welcome", "grid", "large", "compare"]


def filters_in(query: str, name: str, finds: Finds = lambda term: False) -> list[tuple[str, int, int]]:
    """List the value, start and stop of each filter of this name. A malformed query has none."""
    try:
        tokens = located(query, finds)
    except InputError:
        return []
    return [(each.value, start, stop) for each, start, stop in tokens if isinstance(each, Filter) and each.name == name]


@dataclass(frozen=True)
class Subset:
    """A fixed list of photos that is shown in place of a folder."""

    title: str
    ids: tuple[int, ...]
    sections: tuple[Section, ...] = ()  # if given, the photos keep this order and grouping


@dataclass(frozen=True)
class Location:
    folder: str | None = None  # None: every folder
    view: str = "all"  # a view of `Scope`, or one of UNSEARCHABLE
    query: str = ""
    mode: Mode = "grid"
    review: str | None = None  # the keyword under review
    subset: Subset | None = None

    @property
    def scope(self) -> Scope:
        view = cast(Any, "all" if self.view in UNSEARCHABLE else self.view)
        return Scope(self.folder, view, self.subset.ids if self.subset else None)

    @property
    def is_whole_folder(self) -> bool:
        return self.scope == Scope(self.folder)

    @property
    def shows_results(self) -> bool:
        """Tell whether the grid shows the results of the view and the query."""
        return self.mode != "welcome" and self.view not in LIST_VIEWS and self.review is None

    @property
    def shows_photos(self) -> bool:
        return self.shows_results or self.review is not None

    @property
    def is_close_up(self) -> bool:
        return self.mode in ("large", "compare")

    def collection(self, names: Collection[str] = ()) -> str | None:
        """Name the collection that the query starts with. One of `names` is recognised in any case, and unquoted."""
        known = {caseless(name): name for name in names}
        found = filters_in(self.query, "collection", lambda term: caseless(term.value) in known)
        return next((known.get(caseless(name), name) for name, start, _ in found if start == 0), None)

    def has_photos_of(self, other: "Location") -> bool:
        return replace(self, mode=other.mode) == other and self.shows_photos == other.shows_photos

    def everywhere(self) -> "Location":
        view = self.view if self.view in UNSEARCHABLE else "all"
        return replace(self, folder=None, subset=None, view=view, mode="grid")

    def one_level_up(self) -> "Location":
        """Return where Esc leads: out of the large view, or else the review, or else the search, or else the subset."""
        if self.is_close_up:
            return replace(self, mode="grid")
        if self.review is not None:
            return replace(self, review=None)
        return replace(self, query="") if self.query else replace(self, subset=None)


@dataclass(frozen=True)
class Visit:
    location: Location
    photo: int | None = None  # the current photo when the location was left


@dataclass(frozen=True)
class Navigation:
    now: Visit
    past: tuple[Visit, ...] = ()  # in both, the nearest is last
    future: tuple[Visit, ...] = ()

    def visiting(self, new: Location, photo: int | None) -> "Navigation":
        """Return the history after going to `new`. `photo` is the current photo of the location that is left."""
        old = self.now.location
        if new == old:
            return replace(self, now=Visit(new))
        if old.is_close_up and self.past and self.past[-1].location == new == old.one_level_up():
            return self.back(photo)
        # A search that is still being typed is one visit.
        shorter, longer = sorted((old.query, new.query), key=len)
        is_retyped = bool(shorter) and longer.startswith(shorter) and replace(old, query=new.query) == new
        past = self.past if is_retyped or old.mode == "welcome" else (*self.past[-_MAX_VISITS:], Visit(old, photo))
        return Navigation(Visit(new), past)

    def with_subset(self, old: Subset, new: Subset) -> "Navigation":
        """Return the history with a subset that has grown, wherever it was visited."""

        def grown(visit: Visit) -> Visit:
            return (
                replace(visit, location=replace(visit.location, subset=new)) if visit.location.subset is old else visit
            )

        return Navigation(grown(self.now), tuple(map(grown, self.past)), tuple(map(grown, self.future)))

    def back(self, photo: int | None) -> "Navigation":
        left = Visit(self.now.location, photo)
        return Navigation(self.past[-1], self.past[:-1], (*self.future, left)) if self.past else self

    def forward(self, photo: int | None) -> "Navigation":
        left = Visit(self.now.location, photo)
        return Navigation(self.future[-1], (*self.past, left), self.future[:-1]) if self.future else self
