"""What the owner believes about their library, in plain dictionaries. It shares no code with the product.

`facts` is flat, so that an undo step is just the entries that it changed:

    (photo, "keyword", path): True      (photo, "field", name): value     (photo, "in", collection): True
    (photo, "face", colour): name       ("collection", number): name      ("search", name): keyword
    ("private", keyword): True          ("cleared", photo): True, for a position
"""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

FIELDS = ("title", "caption", "copyright", "stars", "label", "flag", "taken", "position", "done")


def leaf(keyword):
    return keyword.rpartition("|")[2]


@dataclass
class Life:
    """Of one photo on the disk."""

    path: Path
    picture: int  # shared by identical copies
    arrived: int
    changed: int = 0
    is_adopted: bool = False  # its files were written for another photo, or for another catalogue
    is_cropped: bool = False
    id: int | None = None  # the product's, once it is gone
    typed: set = field(default_factory=set)  # the fields whose values the owner gave here
    removed: set = field(default_factory=set)  # texts that the owner took off it


class Moved(dict):
    """A step that changed no fact, and moved files. `paths` has each photo's path before and after."""

    def __init__(self, paths):
        self.paths = paths


class FolderMoved(Moved):
    """`paths` has one entry, for the folder."""


class Trashed(dict):
    """A step that put photos into the trash or, if it `is_arrival`, whose undo does."""

    def __init__(self, photos, is_arrival):
        self.photos, self.is_arrival = set(photos), is_arrival


class Model:
    def __init__(self):
        self.facts, self.lives, self.gone = {}, {}, {}
        self.done, self.undone = [], []  # each step is {key: (before, after)}
        self.words = []  # every keyword that there has been
        self.merged = set()
        self.trash = {}  # for some of `gone`, the bytes of their files by name
        self.clock = count(1)

    def new_word(self, stem):
        """One that is in no file by chance, and is no part of another."""
        return f"{stem}{next(self.clock):03}x"

    def arrive(self, path, picture=None, **more):
        photo = next(self.clock)
        self.lives[photo] = Life(path, picture or photo, photo, **more)
        return photo

    def of(self, photo, kind):
        return {key[2]: value for key, value in self.facts.items() if key[:2] == (photo, kind)}

    def listed(self, kind):
        return {key[1]: value for key, value in self.facts.items() if key[0] == kind}

    def having(self, keyword):
        """Photos that are gone too, since an edit of the keyword list reaches them."""
        return [key[0] for key in self.facts if key[1:] == ("keyword", keyword)]

    def belief(self, photo):
        names = self.listed("collection")
        return {
            "keywords": set(self.of(photo, "keyword")),
            **self.of(photo, "field"),
            "collections": {names[each] for each in self.of(photo, "in") if each in names},
        }

    def taking_on(self, photo, seen):
        """The changes that give a photo these keywords and fields."""
        changes = {(photo, "keyword", word): None for word in self.of(photo, "keyword")}
        changes |= {(photo, "keyword", word): True for word in seen["keywords"]}
        return changes | {(photo, "field", name): seen.get(name) for name in FIELDS}

    def setting(self, photo, name, value):
        """Stars take back a rejection, and a rejection keeps the stars."""
        changes = {(photo, "field", name): value or None}
        if name == "stars" and self.facts.get((photo, "field", "flag")) == "reject":
            changes[photo, "field", "flag"] = None
        if name == "position" and (value or (photo, "field", name) in self.facts):
            changes["cleared", photo] = not value or None
        return changes

    def losing(self, photo, keyword):
        """A name leaves a face with its keyword."""
        faces = {(photo, "face", colour): None for colour, name in self.of(photo, "face").items() if name == keyword}
        return {(photo, "keyword", keyword): None} | faces

    def apply(self, changes):
        """None removes an entry. Returns what did change."""
        step = {key: (self.facts.get(key), value) for key, value in changes.items() if self.facts.get(key) != value}
        for key, (_, value) in step.items():
            self.facts[key] = value
            if value is None:
                del self.facts[key]
        return step

    def record(self, step):
        self.done.append(step)
        self.undone.clear()
        self.touch(step)

    def touch(self, step):
        for photo in {key[0] for key in step} & self.lives.keys():
            self.lives[photo].changed = next(self.clock)

    def replay(self, undo):
        source, target = (self.done, self.undone) if undo else (self.undone, self.done)
        target.append(step := source.pop())
        self.apply({key: pair[not undo] for key, pair in step.items()})
        self.touch(step)
        for key in (key for key in step if key[0] in self.lives):
            self.lives[key[0]].typed.discard(key[2])

    def relocate(self, old, new):
        def moved(path):
            return new / path.relative_to(old) if path.is_relative_to(old) else path

        for life in (*self.lives.values(), *self.gone.values()):
            life.path = moved(life.path)
        for step in (step for step in (*self.done, *self.undone) if isinstance(step, Moved)):
            step.paths = {photo: tuple(map(moved, pair)) for photo, pair in step.paths.items()}

    def may_inherit(self, photo):
        """The copies to which a deleted photo may in effect have moved: newer than its work, with none of their own."""
        gone = self.gone[photo]
        if self.facts.get((photo, "field", "flag")) == "reject":
            return []
        twins = ((other, life) for other, life in self.lives.items() if life.picture == gone.picture)
        return [other for other, life in twins if life.arrived > gone.changed > 0 and not life.changed]

    def inherit(self, heir, photo):
        passed_on = {(heir, *key[1:]): value for key, value in self.facts.items() if key[0] == photo}
        self.apply({key: None for key in self.facts if key[0] == heir} | passed_on)
        self.lives[heir].changed = next(self.clock)

    def forget(self, root):
        """The catalogue no longer knows what was in the trash from there, nor how its folders have moved."""
        self.trash = {
            photo: files for photo, files in self.trash.items() if not self.gone[photo].path.is_relative_to(root)
        }
        for step in (step for step in (*self.done, *self.undone) if isinstance(step, FolderMoved)):
            if any(path.is_relative_to(root) for pair in step.paths.values() for path in pair):
                step.paths = {}

    def start_over(self, photo):
        """The catalogue has met it anew, so no step of the history is about it."""
        for step in (*self.done, *self.undone):
            for key in [key for key in step if photo in key[:2]]:
                del step[key]
            getattr(step, "paths", {}).pop(photo, None)
            getattr(step, "photos", set()).discard(photo)
        self.facts = {key: value for key, value in self.facts.items() if key[:2] != (photo, "in")}
        self.lives[photo].arrived, self.lives[photo].changed = next(self.clock), 0
        self.lives[photo].is_adopted, self.lives[photo].typed, self.lives[photo].removed = True, set(), set()
