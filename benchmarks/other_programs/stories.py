"""What happens to each photo. Values are text, spelled as in tagbrowser's table of fields, and "" is none."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

Values = Mapping[str, str]
Saving = Literal["sidecar", "inside"]
CanEdit = Callable[[str, str, str], bool]  # whether a program can take a field from one value to another
ROUNDS = (1, 2)
SEPARATOR = "; "
PLACE_NAMES = ("sublocation", "city", "state", "country")
ALL_ROUNDS = (*ROUNDS, 3)  # the last has no edits, and shows what came of the others
SEEN = {number: f"seen {number}" for number in ALL_ROUNDS}  # a program adds it, so that it writes every photo
ADDED = "added keyword"  # in place of a field, for a photo whose other keywords stay
PEOPLE = "People"
SIZE, BOX = (100, 80), (0.1, 0.2, 0.3, 0.4)  # of a picture, and of its face as left, top, width and height
CLOCK = len("2019-07-14T20:55:10")

# Every photo has all of these, but for the field that its story is about. So each field is also a bystander.
USUAL = {
    "keywords": "Places|Australia|Sydney; harbour",
    "rating": "3",
    "label": "Red",
    "flag": "",
    "title": "Harbour",
    "caption": "Low tide",
    "creator": "Ann Lee",
    "copyright": "(c) Ann Lee",
    "taken": "2019-07-14T20:55:10+10:00",
    "position": "-33.8568,151.2153",
    **dict(zip(PLACE_NAMES, ("The Rocks", "Sydney", "New South Wales", "Australia"), strict=True)),
    "face": "Anna",
}


@dataclass(frozen=True)
class Subject:
    name: str
    first: Values
    second: Values
    plots: tuple[str, ...] = ()  # () is all
    others: Values = field(default_factory=dict)  # where they are not the usual ones


def _usual(name: str, second: str) -> Subject:
    return Subject(name, {name: USUAL[name]}, {name: second})


# The value at the start, and who gives which in each round: 1 is the first value, 2 the second and 0 none.
PLOTS = {
    "set here, changed there": "0 here:1 there:2",
    "set here, cleared there": "0 here:1 there:0",
    "changed here": "1 here:2 -",
    "cleared here": "1 here:0 -",
    "set there, changed here": "0 there:1 here:2",
    "set there, cleared here": "0 there:1 here:0",
    "changed there": "1 there:2 -",
    "cleared there": "1 there:0 -",
    "set here later": "0 - here:1",
    "changed here later": "1 - here:2",
    "cleared here later": "1 - here:0",
}
_TWICE = {"changed here twice": "1 here:2 here:2"}  # so that the program reads the control again too
_FROM_NONE = tuple(name for name, plot in PLOTS.items() if plot.startswith("0"))
_CHANGED_HERE = ("changed here", "changed here later")
SUBJECTS = (
    # Without a face, so that clearing leaves no keyword at all.
    replace(_usual("keywords", "Places|Österreich|Wien; harbour; night"), others={"face": ""}),
    Subject("odd keywords", {"keywords": "harbour"}, {"keywords": "Bands|AC/DC; Lee, Ann"}, tuple(_TWICE)),
    _usual("rating", "5"),
    _usual("label", "Green"),
    Subject("pick", {"flag": "pick"}, {"flag": "reject"}),
    Subject("rejection", {"flag": "reject"}, {"flag": "pick"}, _FROM_NONE),
    _usual("title", "Föhn"),
    _usual("caption", "Snow & ice in Währing"),
    _usual("creator", "Jörg Maß"),
    _usual("copyright", "© Jörg Maß"),
    Subject("zoned time", {"taken": USUAL["taken"]}, {"taken": "2021-03-02T08:15:00+11:00"}),
    Subject("plain time", {"taken": USUAL["taken"][:CLOCK]}, {"taken": "2018-03-02T08:15:00"}),
    Subject("zone", {"taken": USUAL["taken"]}, {"taken": "2019-07-14T18:55:10+08:00"}, _CHANGED_HERE),
    Subject("year", {"taken": USUAL["taken"]}, {"taken": "1987"}, _CHANGED_HERE),
    Subject("year of a scan", {"taken": "1987"}, {"taken": "1987-06-14T12:00:00"}, (_FROM_NONE[0], _FROM_NONE[-1])),
    _usual("position", "48.2082,16.3738"),
    Subject(
        "place names",
        {name: USUAL[name] for name in PLACE_NAMES},
        dict(zip(PLACE_NAMES, ("Währing", "Vienna", "Wien", "Austria"), strict=True)),
    ),
    _usual("face", "Berta"),
)


@dataclass(frozen=True)
class Edit:
    round: int
    is_here: bool
    values: Values


@dataclass(frozen=True)
class Story:
    name: str
    saving: Saving
    start: Values
    edits: tuple[Edit, ...]
    picture: Path | None = None  # a camera's JPEG, which keeps its own values, in place of a drawn one

    def file(self, is_control: bool) -> Path:
        """Those that the program edits in one round share a folder, so that it can select them."""
        folder = next((f"there {edit.round}" for edit in self.edits if not edit.is_here), "here")
        return Path(folder, "control" if is_control else "ours", f"{self.name} ({self.saving}).jpg")

    def made(self, number: int, is_after_there: bool) -> list[Edit]:
        """The edits so far. In each round those here come first."""
        return [e for e in self.edits if e.round < number or (e.round == number and (e.is_here or is_after_there))]

    def after(self, edits: list[Edit]) -> dict[str, str]:
        return {name: value for values in (self.start, *(e.values for e in edits)) for name, value in values.items()}


def keywords(values: Values) -> list[str]:
    """With that of the face."""
    return sorted(filter(None, [*values["keywords"].split(SEPARATOR), values["face"] and f"{PEOPLE}|{values['face']}"]))


def listed(found: Iterable[str]) -> str:
    return SEPARATOR.join(sorted(set(found) - set(SEEN.values())))


def clock(moment: str) -> str:
    """Without its zone, and at its first second if it is vague."""
    return moment and (moment + "-01-01T00:00:00"[len(moment) - 4 :])[:CLOCK]


def position(latitude: float | None, longitude: float | None) -> str:
    return "" if latitude is None or longitude is None else f"{latitude:.4f},{longitude:.4f}"


def face(name: str, box: tuple[float, ...]) -> str:
    """Its name, and its place if that is the wrong one."""
    return name if all(abs(a - b) < 0.03 for a, b in zip(box, BOX, strict=True)) else f"{name} at {box}"


def _story(subject: Subject, plot: str, can_edit: CanEdit) -> Story | None:
    """It ends before an edit there that the program cannot make."""
    values = {"0": dict.fromkeys(subject.first, ""), "1": subject.first, "2": subject.second}
    start, *moves = (PLOTS | _TWICE)[plot].split()
    now, edits = values[start], list[Edit]()
    for number, move in zip(ROUNDS, moves, strict=True):
        who, _, which = move.partition(":")
        if who == "here":
            edits.append(Edit(number, True, now := values[which]))
        elif who == "there":
            new = {name: text[:CLOCK] if name == "taken" else text for name, text in values[which].items()}  # no zone
            if not all(can_edit(name, now[name], text) for name, text in new.items()):
                plot = plot.partition(",")[0]
                break
            edits.append(Edit(number, False, now := new))
    return (
        Story(f"{subject.name} {plot}", "sidecar", {**USUAL, **subject.others, **values[start]}, tuple(edits))
        if edits
        else None
    )


def stories(can_edit: CanEdit, pictures: Iterable[Path] = ()) -> list[Story]:
    """Each once with saves to a sidecar, and once with saves inside the photo."""
    told = (_story(subject, plot, can_edit) for subject in SUBJECTS for plot in subject.plots or PLOTS)
    twice = tuple(Edit(number, True, {ADDED: f"Bands|live {number}"}) for number in ROUNDS)
    cameras = [Story(f"camera {path.stem}", "sidecar", USUAL, twice, path) for path in pictures]
    distinct = {story.name: story for story in (*told, *cameras) if story}
    return [replace(story, saving=saving) for story in distinct.values() for saving in ("sidecar", "inside")]
