"""`library.review`: suggestions laid out for checking, as queues of confident ones or as one photo's tag graph."""

from collections.abc import Callable, Iterator

from tagbrowser.library.preferences import Preferences
from tagbrowser.library.scopes import EVERYTHING, Scopes
from tagbrowser.progress import UNWATCHED, Job, Progress
from tagbrowser.records import Queues, Scope, Shortfall
from tagbrowser.runtime import questions
from tagbrowser.runtime.engines import Engine
from tagbrowser.settings import FeatureKind, SuggestOptions
from tagbrowser.suggesting.tag_graph import TagGraph


class Review:
    def __init__(
        self, engine: Callable[[FeatureKind | None, Job], Engine], scopes: Scopes, preferences: Preferences
    ) -> None:
        self._engine, self._scopes, self._preferences = engine, scopes, preferences

    def queues(self, scope: Scope = EVERYTHING) -> Queues:
        """Return the confident suggestions as `steps` last found them, less those answered since. This is quick."""
        snapshot = (engine := self._engine(None, UNWATCHED)).snapshot()
        return engine.review.queues(snapshot, questions.rows_of(snapshot, self._scopes.among(scope)))

    def steps(self, scope: Scope = EVERYTHING, job: Job = UNWATCHED, *, everything: bool) -> Iterator[Progress]:
        """Update the queues a few photos a step: new photos, folders keyworded since, then `everything` else."""
        snapshot = (engine := self._engine(None, job)).snapshot()
        rows = questions.rows_of(snapshot, self._scopes.among(scope))
        return engine.review.steps(snapshot, rows, everything, self._preferences.suggests_technical(), job)

    def shortfall(self, photo: int) -> Shortfall | None:
        """Return why a photo is in Needs work, or None if it is not."""
        return self._engine(None, UNWATCHED).shortfall(photo)

    def graph(self, photo: int, options: SuggestOptions, job: Job = UNWATCHED) -> TagGraph:
        """Return the graph of images and tags from which a published method ranks this photo's keywords."""
        return questions.graph(self._engine(options.features, job), photo, options, job)
