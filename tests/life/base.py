"""What every state machine of a library's life shares: the product beside the model, and the invariants."""

from dataclasses import replace
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant

from tagbrowser.core import keyword_order
from tagbrowser.library import Library
from tagbrowser.records import Scope
from tests.life import programs, world
from tests.life.model import Model, leaf
from tests.life.programs import listed, sidecar_of
from tests.toys import ToyEncoder

ANY = st.integers(0, 11)  # stands for one of whatever there is
SOME = st.sets(ANY, min_size=1, max_size=3) | st.just(set(range(12)))


def pick(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


def namesakes(path):
    """The files beside a path that have its stem."""
    return list(path.parent.glob(f"{path.name.partition('.')[0]}.*"))


class Life(RuleBasedStateMachine):
    world = None  # set by whoever runs it

    def begin(self, start):
        self.roots, self.unplugged, self.exiftool = self.world.reset(start), None, self.world.exiftool
        self.model, self.library = Model(), self.open()
        self.library.install_faces()
        self.library.text.install()
        if start == "new":
            self.refresh()
        pictures = {}
        for photo in self.library.photos(self.library.ids()):
            number = self.model.arrive(Path(photo.path), pictures.get(photo.fingerprint))
            pictures.setdefault(photo.fingerprint, number)
            self.model.lives[number].arrived, self.model.lives[number].changed = 0, start != "new"
            self.adopt(number)
            self.model.apply({(number, "in", 0): bool(photo.collections) or None})
        self.model.apply({("collection", 0): next((each.name for each in self.library.collections()), None)})

    def open(self):
        return Library(self.world.catalog, encoder=ToyEncoder())

    def teardown(self):
        if hasattr(self, "library"):
            self.library.close()

    # Between the model and the product

    def at_hand(self):
        """The photos whose files can be reached."""
        lives = self.model.lives.items()
        return [photo for photo, life in lives if not (self.unplugged and life.path.is_relative_to(self.unplugged))]

    def plugged_in(self):
        return [root for root in self.roots if root != self.unplugged]

    def photo(self, number):
        path = str(self.model.lives[number].path)
        return next(photo for photo in self.library.photos(self.library.ids()) if photo.path == path)

    def chosen(self, numbers):
        """Some photos: their numbers in the model, and their ids."""
        photos = sorted({pick(self.model.lives, number) for number in numbers})
        ids = {photo.path: photo.id for photo in self.library.photos(self.library.ids())}
        return photos, [ids[str(self.model.lives[photo].path)] for photo in photos]

    def files(self, number):
        images = list(map(Path, self.photo(number).files))
        return [*images, *filter(Path.exists, map(sidecar_of, images))]

    def adopt(self, number):
        """Believe what the product shows of a photo that is new to it."""
        shown = world.seen(self.photo(number))
        self.model.apply(self.model.taking_on(number, shown))
        self.model.words += sorted(shown["keywords"] - set(self.model.words))

    def refresh(self):
        self.library.indexing.check_drives()
        for root in self.plugged_in():
            self.library.scan(root)

    def edited(self, step, changes):
        """Bring the model into step with an edit by the owner."""
        changed = self.model.apply(changes)
        assert step or not any(key[0] not in self.model.gone for key in changed), "an edit made no step"
        if step:
            self.model.record(changed)
        for (photo, *what), (old, _) in changed.items():
            if photo in self.model.lives and what[0] == "field":
                self.model.lives[photo].typed.add(what[1])
            if photo in self.model.lives and old and what[0] in ("keyword", "field"):
                self.model.lives[photo].removed.add(leaf(what[1]) if what[0] == "keyword" else old)

    def noticing(self, notice, changes):
        """Let the product notice what another program did. What that changed must be a step in the history."""
        steps = self.library.history()
        notice()
        new = [step for step in self.library.history() if step not in steps]
        changed = self.model.apply(changes)
        assert new or not changed, "another program's edit is no step in the history"
        for photo, kind, name in (key for key in changed if len(key) == 3):
            self.model.lives[photo].typed -= {name} if kind == "field" else set()
        for at in range(len(new)):  # one that the model cannot see, such as digiKam's copy of a caption, is empty
            self.model.record({} if at else changed)

    def state(self):
        """All that an undo must bring back."""
        photos = [replace(each, save_error=None) for each in self.library.photos(self.library.ids())]
        searches = sorted((each.name, each.query, each.photos) for each in self.library.collections())
        faces = [(face.id, face.group, face.is_ignored) for face in self.library.faces(self.library.ids())]
        missing = [each.id for each in self.library.missing()]
        return photos, self.library.keywords(), searches, faces, missing, self.library.acceptable(self.library.ids())

    def edit(self, make, changes):
        """Make an edit, and check that its undo is exact. `changes` may be worked out afterwards, by a function."""
        before = self.state() if next(self.model.clock) % 2 else None
        needing = set(self.library.ids(Scope(view="unfinished")))
        step = make()
        if step and step.action.kind in ("add", "accept", "reject", "mark_done", "pin"):
            assert set(self.library.ids(Scope(view="unfinished"))) <= needing, "Needs work has grown"
        if step and before:
            after = self.state()
            assert self.library.undo().id == step.id and self.state() == before, "undo is not exact"
            assert self.library.redo().id == step.id and self.state() == after, "redo is not exact"
        self.edited(step, changes() if callable(changes) else changes)

    # The invariants

    @invariant()
    def no_surprise(self):
        shown = world.everything(self.library)
        believed = {life.path: self.model.belief(photo) for photo, life in self.model.lives.items()}
        wrong = {path: (believed.get(path), shown.get(path)) for path in {*shown, *believed}}
        assert not (wrong := {str(path): pair for path, pair in wrong.items() if pair[0] != pair[1]}), wrong

    @invariant()
    def names_are_on_their_faces(self):
        for number in (each for each in self.at_hand() if self.model.of(each, "face")):
            photo, believed = self.photo(number), self.model.of(number, "face").items()
            faces = [face for face in self.library.faces([photo.id]) if face.is_confirmed]
            shown = {(world.colour_at(self.library, photo, face.box), leaf(face.name)) for face in faces}
            believed = {(colour, leaf(name)) for colour, name in believed}
            assert shown <= believed or self.model.lives[number].is_adopted, "a name is on the wrong face"
            assert believed <= shown or self.model.lives[number].is_cropped, "a face has lost its name"

    def pinned(self, photo):
        return keyword_order.pinned(sorted(photo.keywords), photo.facts.fields)

    def check_save(self, save):
        """Saved is saved, and removed is gone."""
        before = {path: path.read_bytes() for number in self.at_hand() for path in self.files(number)}
        pinned = {number: self.pinned(self.photo(number)) for number in self.at_hand()}
        save()
        assert all(each.offline for each in self.library.photos(self.library.ids(Scope(view="unsaved")))), "unsaved"
        fresh = world.in_a_new_catalogue(self.world.folder / "other" / "catalog.sqlite", self.plugged_in())
        for number in self.at_hand():
            life, belief = self.model.lives[number], self.model.belief(number) | {"collections": set()}
            assert fresh[life.path] == belief, f"a new catalogue reads {fresh[life.path]}, not {belief}"
            for path in (path for path in self.files(number) if path.read_bytes() != before.get(path)):
                self._check_values(number, path)
                words = listed(self.exiftool.read(path, "-XMP:HierarchicalSubject").get("XMP-lr:HierarchicalSubject"))
                assert words[: len(pinned[number])] == pinned[number], f"{path} has lost the order"
                self.check_nothing_removed_is_in(number, path)

    def _check_values(self, number, path):
        belief, tags = self.model.belief(number), self.exiftool.read(path, "-XMP:all")
        private = {leaf(word) for word in self.model.listed("private")}
        words, public = set(listed(tags.get("XMP-dc:Subject"))), set(map(leaf, belief["keywords"])) - private
        assert (
            set(listed(tags.get("XMP-lr:HierarchicalSubject"))) - set(self.photo(number).overruled)
            == belief["keywords"]
        ), path
        assert words >= public or self.model.lives[number].is_adopted, f"{path} holds back {public - words}"
        # What another program put in the sidecar need not reach the photo, nor one half of a pair the other.
        is_whole = path.suffix == ".xmp" and path.stem == self.model.lives[number].path.name
        stars = -1 if belief.get("flag") == "reject" else belief.get("stars", 0)
        for name, tag in (("title", "Title"), ("caption", "Description"), ("copyright", "Rights")):
            if is_whole or name in self.model.lives[number].typed:
                assert tags.get(f"XMP-dc:{tag}") == belief.get(name), (path, name)
        assert not is_whole or tags.get("XMP-xmp:Rating", 0) == stars, (path, "stars")
        if self.model.lives[number].is_adopted and not tags.get("XMP-tagbrowser:Saved"):
            return  # nothing shows that this sidecar's time is from an earlier tagbrowser
        if path.name.endswith(".mov.xmp") and not is_whole and "taken" not in self.model.lives[number].typed:
            return  # a Live Photo's movie keeps its own time
        if path.suffix == ".xmp" and (taken := belief.get("taken")) and (clock := programs.clock_in_exiv2(path)):
            expected = taken.partition("/")[0][:19].replace("-", ":").replace("T", " ")
            assert clock.startswith(expected), f"exiv2 reads {clock} for {taken}"

    def check_nothing_removed_is_in(self, number, path):
        belief, data = self.model.belief(number), path.read_bytes()
        texts = (each for each in self.model.lives[number].removed if isinstance(each, str) and each.endswith("x"))
        assert not (left := [text for text in texts if text not in str(belief) and text.encode() in data]), (path, left)
        if ("cleared", number) in self.model.facts:
            assert not self.exiftool.read(path, "-GPSLatitude", "-GPSLongitude"), f"{path} still has its position"
        private = {leaf(word) for word in self.model.listed("private") if word in belief["keywords"]}
        travelling = str(self.exiftool.read(path, "-Subject", "-Keywords", "-RegionName", "-PersonInImage"))
        public = str([word for word in belief["keywords"] if word not in self.model.listed("private")])
        assert not [word for word in private if word in travelling and word not in public], (path, travelling)
