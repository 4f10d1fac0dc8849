"""`library.model`: installing the image and text model, and controlling the work that it does."""

from collections.abc import Callable
from pathlib import Path

from tagbrowser.core.files import AnyPath
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.runtime.engines import Engine, Engines
from tagbrowser.settings import FeatureKind
from tagbrowser.vision.siglip import install


class Model:
    def __init__(self, engines: Engines, folder: Path) -> None:
        self._engines, self._folder = engines, folder

    @property
    def is_installed(self) -> bool:
        return self._engines.encoder is not None

    @property
    def has_text_tower(self) -> bool:
        """Tell whether the text half is installed. Without it the model suggests, but cannot search by picture."""
        return bool((texts := self._engines.get().texts) and texts.has_tower)

    @property
    def needs_repair(self) -> bool:
        """Tell whether version 0.1.0 installed it, slightly wrong for many processors. `install` repairs that."""
        return self._engines.needs_repair

    def install(
        self, source: AnyPath | None = None, job: Job = UNWATCHED, on_usable: Callable[[], None] = lambda: None
    ) -> None:
        """Download the model, or take its files from the folder `source`. Photos then need `Library.analyse`.

        `on_usable` is called as soon as photos can be analysed, while the text tower is still to come.
        """
        self._engines.install(Path(source) if source else None, job, on_usable)

    def uninstall(self) -> None:
        self._engines.uninstall()

    def disk_use(self) -> int:
        return install.disk_use(self._folder)

    def defer_learning(self) -> None:
        """Stop answers from waiting for a new fit or for new keywords. Call `embed_keywords` and `refit` later."""
        self._engines.deferred.set()

    def load_text_tower(self) -> None:
        """Load the text tower ahead of a new keyword or phrase, since loading takes a second."""
        if (texts := self._engines.get().texts) and texts.has_tower:
            texts.warm_up()

    def embed_keywords(self, job: Job = UNWATCHED, long_lists: bool = True) -> bool:
        """Embed the keywords that are new to the model. Returns whether the last answer had to do without some."""
        return self._engines.get().embed_keywords(job, long_lists)

    def refit(self, job: Job = UNWATCHED) -> None:
        """Fit suggestions to the library as it is now, unless they are. Other threads go on getting answers."""
        (engine := self._engines.get()).prepare_search(engine.suggester.fits.refit(engine.snapshot(), job), job)

    def warm_up(self, job: Job = UNWATCHED) -> None:
        """Fit what suggestions need. `Library.close` stores the fit for the next process."""
        snapshot = (engine := self._engines.get()).snapshot()
        engine.prepare_search(engine.suggester.fits.scorer(snapshot, len(snapshot.photos), job), job)

    def interrupt(self) -> None:
        """Make long work that takes no `Job` raise `Cancelled` soon. Call it ahead of `Library.close`."""
        self._engines.stopping.set()

    def new_engine(self, kind: FeatureKind | None = None) -> Engine:
        """Return a suggester and a searcher that have learned nothing, for experiments on altered snapshots."""
        return self._engines.new(kind)
