"""Turn a `Scope` into the forms that the lower layers take."""

import numpy as np

from tagbrowser.catalog import photos
from tagbrowser.catalog.database import Database
from tagbrowser.records import Scope
from tagbrowser.runtime.engines import Engines
from tagbrowser.runtime.questions import Among

EVERYTHING = Scope()


class Scopes:
    def __init__(self, database: Database, engines: Engines) -> None:
        self._database, self._engines = database, engines

    def for_sql(self, scope: Scope) -> Scope:
        """Replace the `unfinished` view, which is an estimate that the catalogue does not store, by its ids."""
        if scope.view != "unfinished":
            return scope
        ids = self._engines.get().unfinished()
        return Scope(scope.folder, ids=tuple((ids if scope.ids is None else np.intersect1d(ids, scope.ids)).tolist()))

    def ids(self, scope: Scope) -> list[int]:
        return self._database.query(photos.ids, self.for_sql(scope))

    def among(self, scope: Scope) -> Among:
        """Return just the folder where that says it all, which spares reading the ids."""
        return scope.folder if scope.view == "all" and scope.ids is None else self.ids(scope)
