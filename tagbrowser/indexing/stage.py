"""What a stage of analysis is, and how its results are stored. The table of stages is in `runtime/stages.py`."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from PIL.Image import Image

from tagbrowser.catalog import photos
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.stores import Store
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.errors import MediaError
from tagbrowser.progress import Job
from tagbrowser.records import ItemKind, Photo
from tagbrowser.vision.runtime import workers


class Plan(NamedTuple):
    """The photos to work on, and the function that computes the result of one."""

    ids: Sequence[int]
    compute: Callable[[Photo], Any]
    batch: int = 64  # photos between two commits


class FromPicture(NamedTuple):
    """Computed by `analyse` from the picture. `compute` also gets a function that decodes it at a larger size."""

    compute: Callable[[Image, Callable[[int], Image]], Any]
    size: int  # of the long side, unless the photo is smaller
    slack: int = 1  # the picture may be this many times larger, which spares a resizing
    # For a video, makes one result from the time and the result of each scene. Without it, one frame stands for all.
    combine: Callable[[Sequence[tuple[float, Any]]], Any] | None = None


class FromThumbnail(NamedTuple):
    """Computed at the end of `analyse` from the thumbnail's JPEG, so also for photos that are offline."""

    compute: Callable[[bytes], Any]


class FromLibrary(NamedTuple):
    """Computed by `compare` from many photos. `plan` also gets a function that lists those without a result."""

    plan: Callable[[Snapshot, Callable[[], list[int]], Job], Plan]


@dataclass(frozen=True, eq=False)
class Stage:
    """One kind of result that is computed for each photo."""

    name: str
    label: str  # shown as progress
    method: FromPicture | FromThumbnail | FromLibrary | None  # None while the stage is turned off
    store: Store | Thumbnails
    version: str = ""  # in a store that records it, the results of another version are stale
    kinds: tuple[ItemKind, ...] = get_args(ItemKind)  # of the items that it applies to
    needs: tuple[str, ...] = ()  # earlier stages, whose results a photo must have first
    runs_alone: bool = False  # it is so slow that `analyse` leaves it to `Stages.run_alone`, after all else
    made_with: str | None = None  # for a cache: the stage whose photos it is computed for
    after_commit: Callable[[Job, bool], None] = lambda job, is_last: None  # for a stage that is FromPicture


def save(database: Database, stage: Stage, results: Sequence[tuple[Photo, Any]]) -> None:
    """Store results, except those of photos that were changed or removed while they were computed."""
    if isinstance(stage.store, Thumbnails):
        stage.store.put({photo.fingerprint: jpeg for photo, jpeg in results})
    elif results:
        with database.write(durable=False) as connection:
            current = photos.fingerprints_by_id(connection, (photo.id for photo, _ in results))
            for photo, result in results:
                if current.get(photo.id) == photo.fingerprint:
                    stage.store.put(connection, stage.version, photo, result)


def run_plan(database: Database, stage: Stage, plan: Plan, job: Job) -> None:
    """Compute and store results in batches, on every core. A photo that cannot be read is left for the next run."""

    def attempt(photo: Photo) -> tuple[Photo, Any] | None:
        try:
            return photo, plan.compute(photo)
        except MediaError:
            return None

    with ThreadPoolExecutor(workers(), thread_name_prefix=stage.name) as pool:
        for start in range(0, len(plan.ids), plan.batch):
            job.report(stage.label, start, len(plan.ids))
            batch = database.query(photos.fetch, plan.ids[start : start + plan.batch])
            save(database, stage, list(filter(None, pool.map(attempt, batch))))
