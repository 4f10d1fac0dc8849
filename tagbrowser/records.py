"""The frozen values that pass between layers. Paths are absolute strings; keywords are as in `core.keywords`."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

Origin = Literal["file", "typed", "accepted", "imported"]
# A companion is a RAW partner, a sidecar or Takeout's JSON. A Live Photo is a still with a movie.
ItemKind = Literal["still", "still_with_companions", "live", "video"]
# What is done to an item, or to a whole folder. To rename an item is to move it.
OperationKind = Literal["move", "move_folder", "trash", "untrash"]
# What is done to one file. A "copy" to another drive is followed by a "discard" of its source, once the step is made.
TransferKind = Literal["rename", "copy", "discard", "trash", "untrash"]
# What a step of the undo history did. "text" is a step from before catalogue format 7, which stored only a sentence.
ActionKind = Literal[
    "text", "add", "remove", "accept", "reject", "review", "fix", "rename_keyword", "merge_keyword", "move_keywords",
    "merge_keywords", "delete_keywords", "describe_keywords", "import_keywords", "make_private", "make_public",
    "set_fields", "shift_time", "clear_fields", "accept_estimates", "gather", "name_faces", "reject_faces",
    "group_faces", "ignore_faces", "move_regions", "start_collection", "add_to_collection", "remove_from_collection",
    "rename_collection", "delete_collection", "save_search", "drop_missing_edits", "move_missing_edits",
    "import_labels",
    "outside_edit", "move_files", "mark_done", "reopen", "pin", "unpin", "order_by_relevance",
    "order_as_in_files", "accept_drafts", "import_catalog", "rename_files", "move_folder", "trash", "untrash",
    "import_card", "turn",
]  # fmt: skip
TRACK_POINT = np.dtype([("time", "<f8"), ("position", "<f4", 2), ("is_joined", "?")])  # see `Track`
EXPOSURE_FIELDS = ("iso", "time", "f_number", "focal_length")


@dataclass(frozen=True)
class Exposure:
    iso: float | None = None
    time: float | None = None  # seconds
    f_number: float | None = None
    focal_length: float | None = None  # millimetres


@dataclass(frozen=True)
class Facts:
    """What a photo's files record, other than keywords."""

    width: int | None = None  # of the upright picture
    height: int | None = None
    taken: datetime | None = None  # the camera's clock, with no time zone
    exposure: Exposure = Exposure()
    latitude: float | None = None
    longitude: float | None = None
    camera: str | None = None
    lens: str | None = None
    rating: int | None = None  # -1 (rejected) to 5
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)  # by their names in `core.fields`
    subsecond: float | None = None  # the fraction of a second that the camera recorded with its time
    turn: int | None = None  # as an EXIF orientation, for a format that turns its own pixels and has no such field
    translations: str | None = None  # the title and caption in other languages, one a line
    duration: float | None = None  # of a video, in seconds

    @property
    def title(self) -> str | None:
        return self.fields.get("title")

    @property
    def caption(self) -> str | None:
        return self.fields.get("caption")


@dataclass(frozen=True)
class Problem:
    """A file that was skipped, or not read or saved in full."""

    path: str
    reason: str


@dataclass(frozen=True)
class Source:
    """The metadata of one file: an image, a sidecar or Google Takeout's JSON."""

    name: str  # the file's name, without its folder
    role: Literal["image", "sidecar", "takeout"]
    # Each field as it stands. A later reading is compared with these, field by field.
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # keyword fields, without housekeeping
    stated: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # other fields, by format, such as "exif"
    # The result of merging those fields.
    keywords: tuple[str, ...] | None = None  # None if it has no keyword field
    listed: frozenset[str] = frozenset()  # the keywords that the hierarchy field lists on their own
    values: Mapping[str, str] = field(default_factory=dict)
    facts: Facts = Facts()  # the camera's: the size as stored, the exposure and the equipment
    properties: frozenset[str] = frozenset()  # the names of its other XMP properties
    readable: bool = True  # False if its metadata could not be parsed, so that not all of it is known
    ending: str = ""  # the end of its name, such as ".jpg.xmp", which a rename leaves alone
    modified: int = 0  # in nanoseconds
    private: tuple[str, ...] = ()  # the keywords that it marks as private
    live_id: str = ""  # the same in both halves of a Live Photo
    # Only for a sidecar.
    describes: tuple[str, ...] = ()  # the names of its own images
    is_ours: bool = False  # made by tagbrowser, and not rewritten by another program since
    toolkit: str = ""  # the library that wrote it last
    digest: str = ""
    disowns: tuple[str, ...] = ()  # the digests of sidecars beside it that are about another photo

    @property
    def is_sidecar(self) -> bool:
        return self.role == "sidecar"


@dataclass(frozen=True)
class Reading:
    """One photo as its files describe it now."""

    path: str  # the file that is decoded: the JPEG of a RAW+JPEG pair
    files: tuple[str, ...]  # every image file of the photo, `path` first
    # Hashes of the picture alone, which survive moving and re-tagging: one for each of the eight orientations, and
    # then any others that a catalogue may know it by. Empty if it is unreadable.
    fingerprints: tuple[str, ...]
    sources: tuple[Source, ...] = ()  # the images first
    keywords: tuple[str, ...] = ()  # merged from the sources, as by a program that has never seen them
    values: Mapping[str, str] = field(default_factory=dict)  # the same for the other fields
    stored: Facts = Facts()  # the same for what the camera recorded
    shot: float | None = None  # by the camera's own clock, in seconds from 1970: no correction changes it
    shares_stem: bool = False  # with an unrelated file, so that IMG.xmp would be ambiguous
    disowned: tuple[Source, ...] = ()  # sidecars under its name that are about another photo
    problems: tuple[Problem, ...] = ()
    neighbours: tuple[str, ...] = ()  # the names of other items' images that have its stem or its Takeout JSON
    movie: str | None = None  # the one of `files` that is a video

    @property
    def kind(self) -> ItemKind:
        if self.movie:
            return "video" if self.movie == self.path else "live"
        return "still_with_companions" if len(self.sources) > 1 else "still"

    @property
    def fingerprint(self) -> str:
        return self.fingerprint_at(self.values)

    def fingerprint_at(self, values: Mapping[str, str]) -> str:
        return self.fingerprints[int(values.get("orientation") or 1) - 1] if self.fingerprints else ""


@dataclass(frozen=True)
class Wanted:
    """What a save is to leave in a photo's files."""

    keywords: tuple[str, ...]
    values: Mapping[str, str] = field(default_factory=dict)
    changed: frozenset[str] = frozenset()  # the fields to write even over another value
    edited: frozenset[str] = frozenset()  # the fields that the owner has set, saved or not
    revised: frozenset[str] = frozenset()  # `edited`, and the fields that another program has changed
    overruled: frozenset[str] = frozenset()  # keywords to leave where they are
    categories: frozenset[str] = frozenset()
    private: frozenset[str] = frozenset()
    withheld: frozenset[str] = frozenset()  # keywords that an earlier save, and no other program, kept out
    mends_times: bool = False  # rewrite a sidecar's times in the form that no program shifts


@dataclass(frozen=True)
class Photo:
    """One photo as the catalogue knows it. Nothing here is estimated."""

    id: int
    path: str
    files: tuple[str, ...]
    fingerprint: str
    facts: Facts
    keywords: Mapping[str, Origin]
    rejected: tuple[str, ...]
    unsaved: bool
    offline: bool
    problem: str | None  # why it could not be read or decoded
    save_error: str | None
    overruled: tuple[str, ...] = ()  # keywords in one of its files that a sidecar or a newer field leaves out
    outdated: str | None = None  # why its files need saving, if that is not for an edit
    collections: tuple[str, ...] = ()
    kind: ItemKind = "still"
    place: str = ""  # of its position, as country|region|town, as far as that can be told

    @property
    def is_video(self) -> bool:
        return self.kind == "video"

    @property
    def movie(self) -> str | None:
        """The file that can be played: a video, or a Live Photo's movie."""
        return self.files[-1] if self.kind in ("video", "live") else None

    @property
    def is_done(self) -> bool:
        """Whether the owner has said that its keywords are finished."""
        return "done" in self.facts.fields


@dataclass(frozen=True)
class Shortfall:
    """Why a photo needs work. Keywords count for less here if many other photos have them too."""

    keywords: int  # all that it has
    counted: float
    needed: float


@dataclass(frozen=True)
class PhotoCollection:
    id: int
    name: str
    query: str | None = None  # of a saved search
    photos: int | None = None  # None for a saved search


@dataclass(frozen=True)
class Repairs:
    shifting: int = 0  # photos that are unsaved because other programs would shift the time in their sidecars
    suspects: PhotoCollection | None = None  # photos that may be rejected only because a deleted duplicate was


@dataclass(frozen=True)
class Facet:
    """One way to narrow a search."""

    path: tuple[str, ...]  # labels to show, from the top down: ("2015", "May")
    term: str  # as it would be typed
    photos: int


@dataclass(frozen=True)
class Nesting:
    """A proposal to move a keyword."""

    keyword: str
    parent: str  # its current path, if it exists
    reason: str
    is_sure: bool = True
    merges: bool = False  # it becomes a synonym of `parent`, and does not go under it


@dataclass(frozen=True)
class Folder:
    path: str
    photos: int  # directly in it
    offline: bool
    is_root: bool  # opened by the user


@dataclass(frozen=True)
class Scope:
    """Which photos a question is about."""

    folder: str | None = None  # with its subfolders; None is the whole library
    view: Literal["all", "untagged", "unfinished", "unsaved", "overruled", "problems"] = "all"
    ids: tuple[int, ...] | None = None  # only these


@dataclass(frozen=True)
class Keyword:
    """An entry of the owner's keyword list."""

    path: str
    synonyms: tuple[str, ...] = ()
    never_suggest: bool = False
    is_category: bool = False  # Lightroom's [category]: it only holds other keywords
    listed: bool = False  # imported or set up by the owner, so theirs even while it is on no photo
    is_private: bool = False  # kept out of exported files, with all below it
    merged: tuple[str, ...] = ()  # the synonyms that are former names. They may be typos, and are not exported.
    is_person: bool = False  # the owner says so, here or in the catalogue that it was imported from

    @property
    def public_synonyms(self) -> tuple[str, ...]:
        return tuple(word for word in self.synonyms if word not in self.merged)


@dataclass(frozen=True)
class Suggestion:
    keyword: str
    score: float  # 0 to 1; a calibrated probability with the `auto` method
    is_new: bool = False  # from the starter vocabulary or GPS: not yet one of the owner's words
    in_picture: float | None = None  # the probability that the picture shows it; None for what no picture can tell
    adds: float = field(default=0, compare=False)  # what it says of the picture beyond the list's words that say more
    trust: float = field(default=1, compare=False)  # that the word means what `in_picture` takes it to mean

    @property
    def seen(self) -> float:
        """`in_picture`, lowered for a seldom used word that the model may have misread, unless it scores well too."""
        shown = self.in_picture or 0
        return max(shown * self.trust, min(shown, self.score))


@dataclass(frozen=True, slots=True)
class Face:
    id: int | None  # None for a region in which the model found no face
    photo: int
    box: tuple[float, float, float, float]  # left, top, width and height, in fractions of the upright picture
    group: int | None = None
    name: str | None = None  # a keyword of the photo, or the name of a region
    is_confirmed: bool = False  # a region says so. Otherwise it is our estimate that the name means this face.
    guess: str | None = None  # a likely name that the photo does not have
    is_ignored: bool = False


@dataclass(frozen=True, slots=True)
class TextLine:
    """A line of text that was read in a photo. It is an estimate."""

    text: str
    certainty: float  # the probability of its least certain character
    corners: tuple[tuple[float, float], ...]  # clockwise from the top left, in fractions of the upright picture


@dataclass(frozen=True)
class FaceGroup:
    faces: tuple[Face, ...]
    name: str | None = None
    guess: str | None = None
    is_ignored: bool = False


@dataclass(frozen=True)
class Finding:
    """A proposal about a keyword on a photo."""

    photo: int
    keyword: str
    problem: Literal["missing", "doubtful", "variant", "technical"]
    replacement: str | None = None
    score: float | None = None  # the keyword's probability on this photo, for missing and doubtful


@dataclass(frozen=True)
class Range:
    """An estimate, with bounds that hold the true value four times in five."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Position:
    latitude: float
    longitude: float
    km: float  # how far off it may be
    place: str = ""  # as `Photo.place`


@dataclass(frozen=True, eq=False)
class Track:
    """A GPS log. The arrays have a row for each point, in the order of time."""

    id: int
    path: str  # only a name, for one that is in no folder of the library
    times: np.ndarray  # seconds from 1970, in UTC
    positions: np.ndarray
    is_joined: np.ndarray  # to the next point, with no gap between them


@dataclass(frozen=True, eq=False)
class MapPoints:
    """The photos that have a position, recorded or estimated. The arrays are parallel."""

    ids: np.ndarray
    positions: np.ndarray
    km: np.ndarray  # how far off an estimate may be; NaN for a fact


@dataclass(frozen=True)
class WrongClock:
    """A camera that saw the same scenes as another, always the same time apart."""

    camera: str
    reference: str  # the other camera
    ids: tuple[int, ...]  # its photos of that trip
    shift: timedelta  # that puts them right
    zone: str  # the other camera's, or ""
    examples: tuple[tuple[int, int], ...]  # for each such scene, a photo of each


@dataclass(frozen=True)
class CopyFile:
    """The facts about a copy's file that help to choose between copies."""

    size: int | None = None  # in bytes. None, like the drive, while the file is out of reach.
    drive: str | None = None  # its mount point, or its letter
    is_link: bool = False  # only another name for a file of the same group


@dataclass(frozen=True)
class Duplicates:
    kind: Literal["identical", "copy", "burst"]
    ids: tuple[int, ...]  # the one to keep first; the rest of a burst in the order taken
    files: tuple[CopyFile, ...] = ()  # of copies, one for each of `ids`


@dataclass(frozen=True)
class Estimate:
    """Guesses at what one photo lacks. Never stored, never written to a file."""

    keywords: tuple[str, ...] = ()
    exposure: Mapping[str, Range] = field(default_factory=dict)  # by name in EXPOSURE_FIELDS
    keywords_from: tuple[int, ...] = ()  # ids of the photos that the guesses came from
    exposure_from: tuple[int, ...] = ()
    taken: Range | None = None  # in seconds from 1970; its bounds are those of the clue
    taken_why: str = ""  # the clue, in words
    position: Position | None = None
    position_why: str = ""  # in words


@dataclass(frozen=True)
class Section:
    """A cluster, day or folder: `Results.ids[start:stop]`."""

    label: str
    start: int
    stop: int
    estimated: bool = False  # the label has words that are guesses, not keywords on these photos
    unanalysed: bool = False  # these photos could not be clustered, since they have no features yet
    just_read: bool = False  # the window has appended these photos while their folder is being read
    is_weaker: bool = False  # these photos are no sure matches


@dataclass(frozen=True)
class Understood:
    """Some words of a search, and what they were taken to mean."""

    label: str  # for the user: "May 2015"
    term: str  # in the query language: date:2015-05
    literal: str  # the whole search, with these words in quotes so that they are looked for as they are


@dataclass(frozen=True)
class Stack:
    ids: tuple[int, ...]  # the cover first
    is_open: bool
    as_taken: tuple[int, ...] = ()  # the same photos, oldest first
    is_compared: bool = True  # False while the cover is not yet known to be the best


@dataclass(frozen=True, eq=False)
class Results:
    """Photos in the order shown. The three arrays are parallel."""

    revision: int
    ids: np.ndarray
    ranks: np.ndarray  # 1 is the best match
    by_estimate: np.ndarray  # True where no recorded fact matches the query
    sections: tuple[Section, ...]
    estimates: Mapping[int, Estimate] | None = None  # by id, when the method makes its own from the results alone
    note: str = ""  # for the user, such as why nothing was found
    stacks: Mapping[int, Stack] = field(default_factory=dict)  # by id, for the photos that are in a stack
    whole: "Results | None" = None  # the results before bursts were stacked
    elsewhere: int = 0  # how many more match outside the scope
    weaker: int = 0  # how many more match less surely, and were left out
    understood: tuple[Understood, ...] = ()
    plain_query: str = ""  # with those in the query language
    moments: Mapping[int, float] = field(default_factory=dict)  # by id, the second of a video that matches best
    as_html: "Callable[[Results], str] | None" = field(default=None, repr=False)  # by the library that found them

    def _repr_html_(self) -> str | None:
        """Show the first photos in a notebook."""
        return self.as_html(self) if self.as_html else None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"as_html": None}  # a library cannot be pickled

    def unstacked(self, ids: np.ndarray) -> np.ndarray:
        """These photos, and all that lie under them in closed stacks."""
        covers = ids[np.isin(ids, list(self.stacks))].tolist()
        under = [id_ for stack in map(self.stacks.__getitem__, covers) if not stack.is_open for id_ in stack.ids[1:]]
        return np.append(ids, np.array(under, np.int64))


@dataclass(frozen=True)
class Action:
    """What a step did. `core.actions` puts it into words."""

    kind: ActionKind
    names: tuple[str, ...] = ()  # of keywords or collections; for a rename, the old one and the new
    count: int = 0  # of keywords or faces
    fields: tuple[str, ...] = ()  # by their names in `core.fields`
    value: str = ""  # the rating, label or flag that was set
    file: str = ""  # the name of a file or folder


@dataclass(frozen=True)
class Step:
    """One entry of the undo history."""

    id: int
    label: str
    photos: int
    when: datetime
    undone: bool
    action: Action
    problems: tuple[Problem, ...] = ()  # photos whose files were left alone just now. The history does not keep these.


@dataclass(frozen=True)
class LabelReport:
    """What an import or export of a dataset's labels did."""

    photos: int  # that the file names
    changed: int  # of those: in the catalogue by an import, or in the file by an export
    remarks: tuple[str, ...] = ()  # on what was left out
    step: Step | None = None


@dataclass(frozen=True)
class FileOperation:
    """Work on all of an item's files, or on a folder."""

    kind: OperationKind
    photo: int  # 0 for a folder
    before: str  # paths of the main file. For the trash, both are its place in the library.
    after: str
    renamed: tuple[tuple[str, str], ...] = ()  # the old and the new name of each of its files, where they differ

    def reversed(self) -> "FileOperation":
        kind: OperationKind = "untrash" if self.kind == "trash" else "trash" if self.kind == "untrash" else self.kind
        return FileOperation(kind, self.photo, self.after, self.before, tuple((new, old) for old, new in self.renamed))


@dataclass(frozen=True)
class Transfer:
    """Work on one file."""

    kind: TransferKind
    before: str  # paths
    after: str


@dataclass(frozen=True)
class FileBatch:
    """The unit that is done wholly or not at all: one item, several that share a file, or a folder."""

    items: Sequence[FileOperation]
    transfers: Sequence[Transfer]  # one for each file
    size: int = 0  # bytes that it copies or, in the trash, that emptying it frees


@dataclass(frozen=True)
class FilePlan:
    """What an operation would do now."""

    batches: Sequence[FileBatch] = ()
    obstacles: Sequence[Problem] = ()  # which the owner can remove
    skipped: Sequence[Problem] = ()  # items to which the operation no longer applies
    warnings: Sequence[Problem] = ()  # items that it includes, though the owner may not mean to
    opens: str | None = None  # a folder that becomes part of the library
    action: Action = Action("move_files")

    @property
    def items(self) -> list[FileOperation]:
        return [each for batch in self.batches for each in batch.items]

    @property
    def size(self) -> int:
        return sum(batch.size for batch in self.batches)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (*self.skipped, *self.obstacles)

    def without_warned(self) -> "FilePlan":
        warned = {each.path for each in self.warnings}
        return replace(self, batches=[each for each in self.batches if each.items[0].before not in warned], warnings=())


@dataclass(frozen=True)
class TrashedPhoto:
    id: int
    path: str  # where it was
    when: datetime


@dataclass(frozen=True)
class CardItem:
    """A photo or a video on a card."""

    path: str  # of its main file
    files: tuple[str, ...]  # with its sidecars
    size: int  # bytes
    # "known": the library has it. "thrown_away": the owner rejected it, and it has gone from the library.
    status: Literal["new", "known", "thrown_away"]
    target: str | None  # where it goes, or where the library has it
    is_video: bool = False


@dataclass(frozen=True)
class CardReport:
    items: Sequence[CardItem]  # in the order taken
    left: Sequence[Problem]  # photos and videos of which there is no verified copy
    others: Sequence[str]  # files that are no photos or videos, and are not copied
    lacking_room: int = 0  # bytes, in a plan
    copied: Sequence[int] = ()  # the ids of the new photos
    is_verified: bool = False  # it is no plan, and each item is copied, known or thrown away

    def with_status(self, status: str) -> list[CardItem]:
        return [each for each in self.items if each.status == status]


@dataclass(frozen=True)
class IndexReport:
    photos: int = 0  # in the folder now
    added: int = 0
    changed: int = 0
    moved: int = 0
    gone: int = 0
    analysed: int = 0
    problems: tuple[Problem, ...] = ()
    videos: int = 0  # how many of the photos are videos
    edited_elsewhere: int = field(default=0, compare=False)  # photos that took another program's edits


@dataclass(frozen=True)
class DeliveryReport:
    files: tuple[str, ...]  # one for each photo that was delivered
    problems: tuple[Problem, ...]
    unsaved: int = 0  # originals whose files lack some of their edits
    smaller: int = 0  # copies that are smaller than the size that was asked for
    numbered: int = 0  # copies that got a number, since their name was taken
    # These are among `files`.
    lacking_text: tuple[str, ...] = ()  # copies from which a text was left out, since it names a private keyword
    with_old_position: tuple[str, ...] = ()  # originals that still hold a position that was cleared or moved,
    with_removed: tuple[str, ...] = ()  # or a keyword, a name or a text that was removed,
    with_private: tuple[str, ...] = ()  # or a private keyword
    with_private_name: tuple[str, ...] = ()  # copies or originals whose file name has a private keyword
    sheets: tuple[str, ...] = ()  # the agency's CSV files
    refusals: tuple[Problem, ...] = ()  # what the agency would refuse, by original. These were delivered all the same.

    @property
    def gives_away(self) -> bool:
        return bool(self.with_old_position or self.with_removed or self.with_private)

    videos: int = 0  # how many of the files are videos


@dataclass(frozen=True)
class SaveReport:
    photos: int  # written
    embedded: int  # of those, inside the photo's own file
    problems: tuple[Problem, ...]  # not written: their edits are kept
    fallbacks: tuple[Problem, ...] = ()  # given a sidecar, since writing into them could not be shown safe


@dataclass(frozen=True)
class Queues:
    """For each keyword, the photos where it is confidently suggested, surest first. The owner's keywords come first."""

    photos: Mapping[str, np.ndarray]
    own: Set[str]
    is_whole: bool  # False while some photos have not been scored yet


Program = Literal["Lightroom", "digiKam", "tagbrowser"]
# Why something in another catalogue is not imported. `core.import_wording` has the sentence for each.
OmissionKind = Literal[
    "folder", "file", "other_photo", "virtual_copy", "stack", "turn", "search", "published", "keyword",
    "collection", "metadata", "translation", "pending", "album_text", "face", "private_face", "rejection", "waiting",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Omission:
    """Something in another catalogue that an import cannot take over."""

    kind: OmissionKind
    name: str


@dataclass(frozen=True, slots=True)
class Difference:
    """A value on which another catalogue and this library disagree."""

    path: str  # of the photo; "" for a saved search
    what: str  # a field's name, or "keyword", "face", "collection" or "search"
    here: str
    there: str
    outcome: Literal["replaced", "kept"]


@dataclass(frozen=True)
class SourceFolder:
    """A top folder of another catalogue."""

    path: str  # as that catalogue has it, with forward slashes
    photos: int
    found: str | None  # where it is on this computer


@dataclass(frozen=True)
class ImportReport:
    program: Program
    folders: tuple[SourceFolder, ...]
    found: Mapping[str, int]  # how many of each thing the catalogue has, by a key of `core.import_wording.THINGS`
    omissions: Sequence[Omission]
    # These are known once its folders have been scanned.
    matched: int = 0  # photos
    changed: int = 0
    differences: Sequence[Difference] = ()
    step: Step | None = None  # None for a preview, and if nothing changed
