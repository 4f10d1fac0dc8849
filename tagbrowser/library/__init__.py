"""The one facade: what the window and the command line use, and the Python API."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from PIL.Image import Image

from tagbrowser.catalog import collections, faces, field_values, folders, journal, locks, photos, troubles
from tagbrowser.catalog.cache import Cache
from tagbrowser.catalog.opening import open_catalog
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.catalog.stores import Readable
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.core.files import AnyPath
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.datasets import imported
from tagbrowser.duplicates import stacks
from tagbrowser.editing import collections as collection_edits
from tagbrowser.editing import faces as face_edits
from tagbrowser.editing import fields as field_edits
from tagbrowser.editing import missing_edits, tree, turning
from tagbrowser.editing import photos as edits
from tagbrowser.editing.regions import Placed
from tagbrowser.errors import FACES_ARE_OFF, NO_TEXT_TOWER, InputError, ModelError
from tagbrowser.exporting import delivery, tables
from tagbrowser.exporting.contents import KeywordSense
from tagbrowser.indexing import analysis, roots, scanning
from tagbrowser.indexing.analysers import Encodes
from tagbrowser.library.cards import Cards
from tagbrowser.library.catalog import Catalog
from tagbrowser.library.clocks import Clocks
from tagbrowser.library.deliveries import Deliveries
from tagbrowser.library.files import Files, follow_folder
from tagbrowser.library.imports import Imports
from tagbrowser.library.indexing import Indexing
from tagbrowser.library.inline import photo_grid
from tagbrowser.library.keywording import Keywording
from tagbrowser.library.labels import Labels
from tagbrowser.library.model import Model
from tagbrowser.library.places import Places
from tagbrowser.library.preferences import Preferences
from tagbrowser.library.review import Review
from tagbrowser.library.scopes import EVERYTHING, Scopes
from tagbrowser.library.text import Text
from tagbrowser.media import lightroom_list
from tagbrowser.media.video import client as video
from tagbrowser.people import listing
from tagbrowser.people.recognition import People
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import (
    DeliveryReport,
    Duplicates,
    Estimate,
    Face,
    FaceGroup,
    Facet,
    Finding,
    Folder,
    IndexReport,
    Keyword,
    Nesting,
    Photo,
    PhotoCollection,
    Problem,
    Repairs,
    Results,
    SaveReport,
    Scope,
    Step,
    Suggestion,
)
from tagbrowser.runtime import questions
from tagbrowser.runtime.duplicates import DuplicateLists
from tagbrowser.runtime.engines import Engine, Engines
from tagbrowser.runtime.faces import Faces, recognised
from tagbrowser.runtime.questions import Ids
from tagbrowser.runtime.stages import Stages
from tagbrowser.runtime.text import TextReading
from tagbrowser.saving import operations, reverts, runs, saves
from tagbrowser.searching import rewriting
from tagbrowser.settings import DeliveryOptions, FeatureKind, SaveOptions, SearchOptions, SuggestOptions, locations
from tagbrowser.suggesting import hierarchy
from tagbrowser.suggesting.classes import Labelled
from tagbrowser.suggesting.words.lexicon import section_of
from tagbrowser.suggesting.words.spelling import is_technical
from tagbrowser.vision.siglip import publisher

Rankings = dict[int, list[Suggestion]]  # by photo


class Library:
    """A catalogue of photos. Photos are named by id. Any thread may call any method; all are synchronous.

    The methods are those of docs/command-line.md. What only the front ends need is in the parts that `__init__`
    attaches. Failures that a user can act on are `TagbrowserError`s. `encoder` stands in for the installed model.
    """

    def __init__(self, catalog: AnyPath | None = None, *, encoder: Encodes | None = None) -> None:
        self.locations = locations(catalog)
        self._database = open_catalog(self.locations.catalog)
        self._thumbnails = Thumbnails(self.locations.catalog)
        self._snapshots, self._cache = Snapshots(self._database), Cache(self._database)
        self._engines = Engines(self._database, self._thumbnails, self._snapshots, self.locations.model, encoder)
        self._faces, reading = Faces(self._snapshots, self.locations.model), TextReading(self.locations.model)
        optional = self._faces.current, reading.current
        self._stages = Stages(
            self._database, self._thumbnails, lambda kind: self._engines.get(kind).analyser, *optional
        )
        self._duplicates = DuplicateLists(self._database, self._stages.bursts)
        self._scopes = Scopes(self._database, self._engines)
        self.catalog = Catalog(self._database, self._stages, self._snapshots, self._scopes)
        self.preferences = Preferences(self._database, self._engines)
        self.model = Model(self._engines, self.locations.model)
        self.indexing = Indexing(self._database, self._engines, self._faces, self._stages)
        self.review = Review(self._ready_engine, self._scopes, self.preferences)
        self.keywording = Keywording(self._database, self._engines, self.preferences)
        self._sense = KeywordSense(self.keywording.in_order, is_technical, section_of)
        self.deliveries = Deliveries(self._database, self.preferences, self._sense)
        self.files = Files(self._database, self._scan)
        self.places = Places(self._database, self._snapshots, self._engines)
        self.clocks = Clocks(self._database, self._engines)
        self.cards = Cards(self._database, self.scan)
        self.imports = Imports(self._database, self.indexing, self.scan)
        self.labels = Labels(self._database)
        self.text = Text(self._database, self._engines, reading, self._stages, self.indexing)
        operations.recover(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Back up the catalogue, store what makes the next start quick, and release its files."""
        self._engines.save_cache()
        self.catalog.back_up()
        self._thumbnails.close()
        video.release()
        self._database.close()

    def preset(self) -> dict[str, str]:
        """Return the owner's stored name and copyright, as values for `set_fields`."""
        return self.preferences.get("preset") or {}

    def set_preset(self, values: Mapping[str, str]) -> None:
        """Store the values that `preset` returns."""
        self.preferences.put("preset", dict(values))

    def learn_keywords(self, job: Job = UNWATCHED, long_lists: bool = True) -> bool:
        """Learn from the library as it is now, after which every answer is what a new process would give.

        The model reads each keyword that is new to it, though without `long_lists` no long list of unused ones, and
        suggestions are fitted anew. Returns whether earlier answers had to do without some of those keywords.
        """
        is_better = self.model.embed_keywords(job, long_lists)
        self.model.refit(job)
        return is_better

    def _ready_engine(self, kind: FeatureKind | None, job: Job, scope: Scope = EVERYTHING) -> Engine:
        """Return the engine for a kind of features, first computing them if they are not the default kind."""
        engine = self._engines.get(kind)
        if kind and engine is not self._engines.get():
            self.analyse(scope.folder, job, features=kind)
        return engine

    # Folders

    def index(self, folder: AnyPath, job: Job = UNWATCHED) -> IndexReport:
        """Add or refresh a folder: `scan`, `analyse`, and then `text.read` if that is on."""
        with self.indexing.lock():
            report = self.scan(folder, job)
            analysed = self.analyse(folder, job, retry=True)
            if report.added or report.changed or analysed:
                self.model.embed_keywords(job, long_lists=False)
            self.text.read(folder, job)
        return replace(report, analysed=analysed, problems=tuple(self.problems(folder)), videos=self.videos(folder))

    def scan(self, folder: AnyPath, job: Job = UNWATCHED) -> IndexReport:
        """Read a folder's new and changed files into the catalogue, and note those that are gone, without decoding."""
        return self._scan(self.indexing.folder_path(folder), job)

    def _scan(self, folder: str, job: Job, is_growing: scanning.IsGrowing | None = None) -> IndexReport:
        with operations.scanning(self._database):
            report = scanning.scan(self._database, folder, job, self._follow_folder, is_growing)
        if report.gone:
            self._stages.prune()
        return report

    def _follow_folder(self, old: str, new: str) -> None:
        self._database.change(follow_folder, old, new)

    def analyse(
        self,
        folder: AnyPath | None = None,
        job: Job = UNWATCHED,
        *,
        features: FeatureKind | None = None,
        retry: bool = False,
        only: Collection[int] | None = None,
        first: Callable[[], Iterable[int]] = tuple,
    ) -> int:
        """Compute the thumbnails, features and faces that photos lack, and return the number of photos analysed.

        `retry` includes photos that failed before, `only` limits it to some ids, and `first` gives ids to do first.
        """
        analysed = self._stages.analyse(features, Readable(self._within(folder), retry), only, first, job)
        if only is None:
            self._engines.unload()
            self._stages.measure_thumbnails(features, job)
        return analysed

    def _within(self, folder: AnyPath | None) -> str | None:
        return None if folder is None else self.indexing.folder_path(folder)

    def folders(self) -> list[Folder]:
        """List the catalogue's folders."""
        return self._database.query(folders.listed)

    def relocate(self, old: AnyPath, new: AnyPath, job: Job = UNWATCHED) -> IndexReport:
        """Record that a folder has moved, and scan it in its new place. Edits, features and history are kept."""
        with self.indexing.lock():
            old, new = self.indexing.folder_path(old), self.indexing.folder_path(new)
            with locks.queued(self._database.path, "scanning"):  # no files are being moved
                roots.relocate(self._database, old, new)
            self._follow_folder(old, new)
            return self.scan(new, job)

    def forget(self, folder: AnyPath, *, discard_unsaved: bool = False) -> int:
        """Remove a folder from the catalogue. Its files are not touched.

        Without `discard_unsaved`, it is refused if that would lose unsaved edits or take photos out of a collection.
        """
        with self.indexing.lock(), operations.scanning(self._database):
            count = self._database.change(roots.forget, self.indexing.folder_path(folder), discard_unsaved)
        self._stages.prune()
        self._cache.clear()
        return count

    def problems(self, folder: AnyPath | None = None) -> list[Problem]:
        """List the files that were skipped, or could not be read, decoded or saved, each with the reason."""
        return self._database.query(troubles.listed, self._within(folder))

    def videos(self, folder: AnyPath | None = None) -> int:
        """Count the videos among the photos."""
        return len(self._database.query(photos.videos, self._within(folder)))

    def missing(self, folder: AnyPath | None = None) -> list[Photo]:
        """List the photos whose files are gone and whose unsaved edits are being kept."""
        return self._database.query(photos.with_missing_edits, self._within(folder))

    def repairs(self) -> Repairs:
        """Report the mistakes of earlier versions that the owner still has to put right."""
        with self._database.read() as connection:
            return Repairs(troubles.count(connection, "shifting"), collections.of_suspects(connection))

    # Photos

    def scope(self, path: AnyPath | int) -> Scope:
        """Return the `Scope` of a folder with its subfolders, or of one photo, given its id or any of its files."""
        path = self._photo(path).path if isinstance(path, int | np.integer) else path
        return self._database.query(roots.scope_of, path)

    def ids(self, scope: Scope = EVERYTHING) -> list[int]:
        """List the ids of the photos in `scope`, oldest first."""
        return self._scopes.ids(scope)

    def count(self, scope: Scope = EVERYTHING) -> int:
        """Count the photos in `scope`."""
        return self._database.query(photos.count, self._scopes.for_sql(scope))

    def photos(self, ids: Iterable[int]) -> list[Photo]:
        """Return what the catalogue records about these photos."""
        return self._database.query(photos.fetch, ids)

    def common_fields(self, ids: Iterable[int], names: Sequence[str]) -> dict[str, str | None]:
        """Return, for each named field, the value that all of these photos share, or None where they differ."""
        return self._database.query(field_values.common, ids, names)

    def _photo(self, photo: Photo | int) -> Photo:
        if found := [photo] if isinstance(photo, Photo) else self.photos([photo]):
            return found[0]
        raise InputError(f"There is no photo with the id {photo}.")

    def thumbnail(self, photo: Photo | int) -> bytes:
        """Return an upright sRGB JPEG of at most 400 pixels a side."""
        return analysis.thumbnail(self._database, self._thumbnails, self._photo(photo))

    def picture(self, photo: Photo | int, size: int | None = None, at: float | None = None) -> Image:
        """Decode a photo as an upright sRGB image, at most `size` pixels a side. `at` is a second of its video."""
        photo = self._photo(photo)
        if photo.movie and at is not None:
            return video.picture(photo.movie, size, at)
        return analysis.picture(self._database, photo, size)

    def snapshot(self, features: FeatureKind | None = None, job: Job = UNWATCHED) -> Snapshot:
        """Return the whole library as read-only arrays, which later changes to the library do not affect."""
        return self._ready_engine(features, job).snapshot(pinned=True)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Return the model's vector for each text."""
        tower = self._engines.get(publisher.MODEL.kind).texts
        if not (tower and tower.has_tower):
            raise ModelError(NO_TEXT_TOWER)
        return tower.of_keywords(texts)

    # Suggestions

    def suggest(self, ids: Ids, options: SuggestOptions | None = None, job: Job = UNWATCHED) -> Rankings:
        """Suggest new keywords for each photo, best first."""
        return self._rank(ids, options or SuggestOptions(), job, own=False)

    def rank_keywords(self, ids: Ids, options: SuggestOptions | None = None, job: Job = UNWATCHED) -> Rankings:
        """Rank each photo's own keywords, most relevant first."""
        return self._rank(ids, options or SuggestOptions(), job, own=True)

    def rank_all(self, ids: Ids, options: SuggestOptions | None = None, job: Job = UNWATCHED) -> Rankings:
        """Rank each photo's own keywords and new ones in one list, as Li et al. do."""
        own, new, top = self.rank_keywords(ids, options, job), self.suggest(ids, options, job), options and options.top
        return {id_: sorted([*own.get(id_, ()), *new[id_]], key=lambda each: -each.score)[: top or None] for id_ in new}

    def _rank(self, ids: Ids, options: SuggestOptions, job: Job, own: bool) -> Rankings:
        options = replace(options, technical=options.technical and self.preferences.suggests_technical())
        return questions.rank(self._ready_engine(options.features, job), ids, options, job, own)

    def backing(self, photo: int, keyword: str | None = None, count: int = 6, job: Job = UNWATCHED) -> list[int]:
        """Return the ids of the photos most like this one that have the keyword or, with None, any keyword."""
        return questions.backing(self._engines.get(), photo, keyword, count, job)

    def likely(
        self, keyword: str, scope: Scope = EVERYTHING, floor: float = 0.05, job: Job = UNWATCHED
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids of the photos that lack a keyword and may deserve it, best first, and their probabilities."""
        return questions.likely(self._engines.get(), keyword, self._scopes.among(scope), floor, job)

    def waiting(self, threshold: float, scope: Scope = EVERYTHING, job: Job = UNWATCHED) -> dict[str, list[int]]:
        """List by keyword the photos where its score reaches `threshold`: longest list and surest photo first."""
        ids, technical = self.ids(scope), self.preferences.suggests_technical()
        return questions.confident_suggestions(self._engines.get(), ids, threshold, technical, "wanted", job)

    def audit(self, scope: Scope = EVERYTHING, job: Job = UNWATCHED) -> list[Finding]:
        """Find missing, doubtful, variant and technical keywords. Nothing changes until `fix` is called."""
        datasets = [
            Labelled(set(each.keywords.values()), {entry.photo: entry.others for entry in each.entries})
            for each in self._database.query(imported.current)
        ]
        return questions.audit(self._engines.get(), self._scopes.among(scope), datasets, job)

    # People

    def install_faces(self, source: AnyPath | None = None, job: Job = UNWATCHED) -> None:
        """Turn finding people on, downloading its models unless `source` has them. Photos then need `analyse`."""
        self._faces.install(Path(source) if source else None, job)

    def uninstall_faces(self) -> None:
        """Turn finding people off, and erase all faces from the catalogue and backups. Keywords and regions stay."""
        with self.indexing.lock():
            self._faces.uninstall()
            self._stages.erase("faces")
        self._engines.get().review.clear()  # its queues record who was recognised in which photo
        self._cache.clear()

    def faces(self, ids: Sequence[int]) -> list[Face]:
        """List the faces in these photos, with their groups and names."""
        return listing.faces_in(self._people(), list(map(int, ids)))

    def face_groups(self, scope: Scope = EVERYTHING) -> list[FaceGroup]:
        """List the groups of faces: the unnamed ones, largest first; then each person; then the ignored faces."""
        return listing.groups(self._people(), np.sort(np.array(self.ids(scope), np.int64)))

    def portrait(self, face: int) -> bytes:
        """Return a small JPEG of a face."""
        return self._database.query(faces.portrait, face)

    def _people(self) -> People:
        if (people := self._engines.get().people()) is None:
            raise ModelError(FACES_ARE_OFF)
        return people

    def _recognised(self, given: Mapping[str, Collection[int]]) -> Placed:
        return recognised(self._engines.get().people(), given) if given and self.indexing.finds_faces else ()

    # Copies and bursts

    def compare(self, job: Job = UNWATCHED) -> None:
        """Look for copies of the photos that are new since the last time, and for the sharpest of each burst."""
        self._stages.compare(self._engines.get().snapshot(), job)

    def duplicates(self, scope: Scope = EVERYTHING, bursts: bool = True) -> list[Duplicates]:
        """List the groups of copies, and the bursts, that have a photo in `scope`. Call `compare` first."""
        return self._duplicates.groups(self._engines.get().snapshot() if bursts else None, set(self.ids(scope)))

    def stacked(self, results: Results, opened: Collection[int] = ()) -> Results:
        """Fold each burst in `results` under its cover photo, except the bursts that contain a photo of `opened`."""
        return stacks.stacked(results, self._duplicates.stacks(self._engines.get().snapshot()), opened)

    # Search

    def search(
        self, query: str = "", scope: Scope = EVERYTHING, options: SearchOptions | None = None, job: Job = UNWATCHED
    ) -> Results:
        """Find the photos in `scope` that match the query, sorted and grouped as `options` say."""
        options = options or SearchOptions()
        engine = self._ready_engine(options.features, job, scope)
        return replace(questions.search(engine, query, self._scopes.among(scope), options, job), as_html=self._as_html)

    def _as_html(self, results: Results) -> str:
        return photo_grid(self.photos, self.thumbnail, results.ids.tolist(), results.by_estimate.tolist())

    def facets(self, name: str, query: str = "", scope: Scope = EVERYTHING, job: Job = UNWATCHED) -> list[Facet]:
        """List the choices for one filter, such as `camera` or `date`, with how many photos each would find."""
        return questions.facets(self._engines.get(), name, query, self._scopes.among(scope), job)

    def narrowed(self, query: str, name: str, choice: str = "", job: Job = UNWATCHED) -> str:
        """Return the query with its terms for the filter `name` replaced by `choice`, the `term` of a `Facet`."""
        return questions.narrowed(self._engines.get(), query, name, choice, job)

    def estimates(
        self, ids: Ids, results: Results | None = None, job: Job = UNWATCHED, *, sources: bool = True
    ) -> dict[int, Estimate]:
        """Estimate the keywords, exposure, date and position that photos lack. A paper's `results` bring their own.

        Without `sources` it is quicker, and does not look for the photos that support the keywords.
        """
        return questions.estimates(self._engines.get(), ids, results, job, sources)

    def acceptable(self, ids: Ids) -> dict[int, dict[str, str]]:
        """Return, by photo, the field values that `accept_estimates` would set."""
        return questions.as_facts(self._engines.get(), ids, ("taken", "position"))

    def similarity_map(
        self, ids: Ids, features: FeatureKind | None = None, job: Job = UNWATCHED
    ) -> dict[int, tuple[float, float]]:
        """Return a point in the unit square for each photo, with similar photos close together."""
        return questions.similarity_map(self._ready_engine(features, job), ids)

    # Edits. Each is one undo step, and returns None if it changed nothing.

    def add(self, ids: Collection[int], keywords: Sequence[str]) -> Step | None:
        """Add keywords to photos. `Mull` means `Places|Mull` if the owner has no other Mull."""
        keywords = edits.as_sequence(keywords)
        given = dict.fromkeys(map(self.catalog.resolve_keyword, keywords), ids) if self.indexing.finds_faces else {}
        return self._database.change(edits.add, ids, keywords, self._recognised(given))

    def remove(self, ids: Collection[int], keywords: Sequence[str]) -> Step | None:
        """Take keywords off photos, and stop suggesting them for those photos."""
        return self._database.change(edits.remove, ids, edits.as_sequence(keywords))

    def reject(self, ids: Collection[int], keywords: Sequence[str]) -> Step | None:
        """Never suggest these keywords for these photos."""
        return self.decide({}, dict.fromkeys(edits.as_sequence(keywords), ids))

    def decide(
        self, accepted: Mapping[str, Collection[int]], rejected: Mapping[str, Collection[int]] | None = None
    ) -> Step | None:
        """Accept and reject suggestions, each keyword on its own photos."""
        return self._database.change(edits.decide, accepted, rejected or {}, self._recognised(accepted))

    def name_faces(
        self, right: Sequence[Face], keyword: str, wrong: Sequence[Face] = (), replace: bool = False
    ) -> Step | None:
        """Give the photos of the `right` faces the keyword and a region. The `wrong` ones leave the group for good."""
        table = self._people().faces if wrong and self.indexing.finds_faces else None
        return self._database.change(face_edits.name, right, keyword, wrong, table, replace)

    def group_faces(self, chosen: Collection[Face]) -> Step | None:
        """Put these faces into one new group, which merges groups, splits one, or stops ignoring them."""
        return self._database.change(face_edits.group, chosen)

    def ignore_faces(self, chosen: Collection[Face]) -> Step | None:
        """Mark these faces as ones that the owner does not want to name."""
        return self._database.change(face_edits.ignore, chosen)

    def set_fields(
        self,
        ids: Collection[int],
        values: Mapping[str, str],
        shift: timedelta | None = None,
        *,
        first: Sequence[str] = (),
    ) -> Step | None:
        """Set fields by their names in `core.fields`. An empty text clears one.

        `shift` moves the capture time. `first` are keywords to pin ahead of the others, in that order.
        """
        runs.read_outdated(self._database, ids)
        return self._database.change(field_edits.set_fields, ids, values, shift, edits.as_sequence(first))

    def turn(self, ids: Collection[int], degrees: int) -> Step | None:
        """Turn photos clockwise by 90, 180 or 270 degrees, by their orientation alone. `analyse` then looks anew."""
        runs.read_outdated(self._database, ids)
        return runs.read_turned(self._database, self._database.change(turning.turn, ids, degrees))

    def accept_estimates(self, ids: Ids, names: Collection[str] = ("taken", "position")) -> Step | None:
        """Record these photos' estimated dates and positions as facts. A range of dates stays a range."""
        runs.read_outdated(self._database, ids)
        names = [names] if isinstance(names, str) else names
        found = questions.as_facts(self._engines.get(), ids, names)
        return self._database.change(field_edits.accept_estimates, names, found)

    def gather(self, groups: Sequence[Sequence[int]]) -> Step | None:
        """Give the first of each group of copies the others' keywords, collections, stars and missing fields."""
        return self._database.change(field_edits.gather, groups)

    def move_waiting(self, missing: int, target: int) -> Step | None:
        """Give the unsaved edits of a photo whose file is gone to the photo `target`."""
        return self._database.change(missing_edits.move, missing, target)

    def drop_waiting(self, ids: Collection[int]) -> Step | None:
        """Discard the unsaved edits of photos whose files are gone."""
        return self._database.change(missing_edits.drop, ids)

    def fix(self, findings: Sequence[Finding]) -> Step | None:
        """Carry out findings of `audit`."""
        return self._database.change(edits.fix, findings)

    def undo(self, job: Job = UNWATCHED) -> Step | None:
        """Take back the last step, and return it."""
        return runs.read_turned(self._database, operations.replay(self._database, True, follow_folder, job))

    def redo(self, job: Job = UNWATCHED) -> Step | None:
        """Make the last undone step again, and return it."""
        return runs.read_turned(self._database, operations.replay(self._database, False, follow_folder, job))

    def history(self, limit: int = 200) -> list[Step]:
        """List the steps, newest first, including those that can be redone."""
        return self._database.query(journal.history, limit)

    # Collections. `collection:NAME` searches one.

    def collections(self) -> list[PhotoCollection]:
        """List the collections and the saved searches."""
        return self._database.query(collections.listed)

    def add_to_collection(self, name: str, ids: Collection[int] = ()) -> Step | None:
        """Put photos into a collection, which is created if there is none of that name."""
        return self._database.change(collection_edits.add, name, ids)

    def remove_from_collection(self, name: str, ids: Collection[int]) -> Step | None:
        """Take photos out of a collection."""
        return self._database.change(collection_edits.remove, name, ids)

    def save_search(self, name: str, query: str) -> Step | None:
        """Save a query as a collection that holds whatever the query finds when it is opened."""
        self.narrowed(query, "")  # raises if the query is malformed
        return self._database.change(collection_edits.save_search, name, query)

    def rename_collection(self, old: str, new: str) -> Step | None:
        """Rename a collection, also in the saved searches that refer to it."""
        return self._database.change(collection_edits.rename, old, new, rewriting.after_collection_rename)

    def delete_collection(self, name: str) -> Step | None:
        """Delete a collection or a saved search. Its photos stay."""
        return self._database.change(collection_edits.delete, name)

    # The keyword list

    def keywords(self) -> dict[Keyword, int]:
        """Return the owner's keywords, and any others that they have described, with the number of photos of each."""
        return self.catalog.keyword_table().owners()

    def rename_keyword(self, old: str, new: str) -> Step | None:
        """Rename a keyword with all below it. This merges if `new` exists, and nests if `new` is a longer path."""
        return self.move_keywords({old: new})

    def move_keywords(self, moves: Mapping[str, str]) -> Step | None:
        """Rename many keywords in one step. A merged word stays as a synonym that is kept out of exported files."""
        return self._database.change(tree.move, moves, rewriting.after_keyword_moves)

    def propose_hierarchy(self, job: Job = UNWATCHED) -> list[Nesting]:
        """Propose parents for the keywords that have none. Nothing changes until `nest` is called."""
        engine = self._engines.get()
        return hierarchy.proposed(engine.suggester.fits.scorer(engine.snapshot(), 1, job).statistics, job)

    def nest(self, nestings: Sequence[Nesting]) -> Step | None:
        """Carry out proposals of `propose_hierarchy` and of `keywording.propose_merges`."""
        synonyms = {each.keyword for each in nestings if each.merges}
        return self._database.change(tree.move, hierarchy.moves(nestings), rewriting.after_keyword_moves, synonyms)

    def delete_keywords(self, branches: Sequence[str]) -> Step | None:
        """Delete keywords, with all below them, from the list and from every photo."""
        return self._database.change(tree.delete, edits.as_sequence(branches))

    def describe_keyword(self, entry: Keyword, *more: Keyword) -> Step | None:
        """Store the synonyms and marks of one or more entries of the keyword list."""
        return self._database.change(tree.describe, [entry, *more])

    def set_private(self, keyword: str, is_private: bool = True) -> Step | None:
        """Keep a keyword, and all below it, out of exported files."""
        return self._database.change(tree.set_private, self.catalog.resolve_keyword(keyword), is_private)

    def import_keywords(self, path: AnyPath) -> Step | None:
        """Add the entries of a Lightroom keyword list."""
        return self._database.change(tree.import_entries, lightroom_list.read(Path(path)))

    def export_keywords(self, path: AnyPath) -> list[str]:
        """Write a Lightroom keyword list, and return a sentence for each kind of thing that it cannot hold."""
        return tables.keyword_list_text(self.keywords(), Path(path))

    # Out of the catalogue

    def save(
        self,
        scope: Scope = EVERYTHING,
        options: SaveOptions | None = None,
        job: Job = UNWATCHED,
        *,
        again: bool = False,
    ) -> SaveReport:
        """Write unsaved edits to the files. By default they go to sidecars, named as the user chose in the window.

        `again` also writes those that are already in sidecars, for when the user has changed `options`.
        """
        options = options or replace(self.preferences.save_options() or SaveOptions(), embed=False, embed_all=False)
        rank = partial(self.keywording.by_relevance, job=job)
        return saves.save(self._database, self._scopes.for_sql(scope), options, again, rank, job)

    def revert(self, scope: Scope, job: Job = UNWATCHED) -> SaveReport:
        """Restore the original bytes of photos that were saved into. The keywords stay in the catalogue, as unsaved."""
        return reverts.revert(self._database, self.ids(scope), job)

    def deliver(
        self, ids: Sequence[int], folder: AnyPath, options: DeliveryOptions | None = None, job: Job = UNWATCHED
    ) -> DeliveryReport:
        """Make copies for other people: by default JPEGs with the current metadata, saved or not, and no position."""
        target = str(Path(folder).expanduser().absolute())
        runs.read_outdated(self._database, ids, job)
        return delivery.deliver(self._database, ids, target, options or DeliveryOptions(), self._sense, job)

    def export_csv(self, path: AnyPath, scope: Scope = EVERYTHING, job: Job = UNWATCHED) -> None:
        """Write each photo's folder, file name, capture time and keywords as CSV."""
        tables.keywords_csv(self._database, self._scopes.for_sql(scope), Path(path), self._sense, job)

    def export_features(
        self, path: AnyPath, scope: Scope = EVERYTHING, features: FeatureKind | None = None, job: Job = UNWATCHED
    ) -> None:
        """Write the analysed photos' paths, features, exposure and keywords as NumPy arrays in an .npz file."""
        snapshot = self.snapshot(features, job)
        tables.features_npz(snapshot, questions.rows_of(snapshot, self._scopes.among(scope)), Path(path))
