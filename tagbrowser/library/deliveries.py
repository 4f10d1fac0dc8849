"""`library.deliveries`: the owner's named ways to deliver, and what an agency would refuse."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from tagbrowser.catalog.database import Database
from tagbrowser.core.files import AnyPath
from tagbrowser.errors import InputError
from tagbrowser.exporting import delivery, orders
from tagbrowser.exporting.agencies import AGENCIES
from tagbrowser.exporting.contents import KeywordSense
from tagbrowser.library.preferences import Preferences
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Problem
from tagbrowser.settings import DeliveryOptions

_LONGEST_NAME = 100


class Deliveries:
    def __init__(self, database: Database, preferences: Preferences, sense: KeywordSense) -> None:
        self._database, self._preferences, self._sense = database, preferences, sense

    def presets(self) -> dict[str, DeliveryOptions]:
        """Return the presets by name: one for each agency, and the owner's."""
        stored = (self._preferences.get("deliveries") or {}).items()
        built_in = {agency.name: DeliveryOptions(csv=key) for key, agency in AGENCIES.items()}
        return built_in | {name: DeliveryOptions(**values) for name, values in stored}

    def set_preset(self, name: str, options: DeliveryOptions | None) -> None:
        """Keep a preset, or with None delete it. No preset keeps the position, which could go out unnoticed."""
        if not 0 < len(name := name.strip()) <= _LONGEST_NAME:
            raise InputError(f"A preset's name has 1 to {_LONGEST_NAME} characters.")
        stored = self._preferences.get("deliveries") or {}
        stored.pop(name, None)
        if options:
            orders.check(options)
            stored[name] = asdict(replace(options, keep_location=False))
        self._preferences.put("deliveries", stored)

    def refusals(
        self, ids: Sequence[int], folder: AnyPath, options: DeliveryOptions, job: Job = UNWATCHED
    ) -> list[Problem]:
        """List what the agency of `options.csv` would refuse if these were delivered. Invalid options raise."""
        return delivery.refusals(self._database, ids, str(Path(folder).expanduser()), options, self._sense, job)
