"""The owner's moves from the card to the trash."""

import shutil
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tagbrowser.errors import InputError
from tagbrowser.settings import CardOptions
from tests import pictures, toy_faces
from tests.life.base import ANY, SOME, namesakes, pick
from tests.life.model import FolderMoved, Moved, Trashed
from tests.life.owner import Undoing


class Organising(Undoing):
    def is_away(self, *paths):
        return bool(self.unplugged) and any(path.is_relative_to(self.unplugged) for path in paths)

    @rule(some=SOME)
    def rename_files(self, some):
        (photos, ids), lives, stem = self.chosen(some), self.model.lives, self.model.new_word("named")
        order = [id_ for id_ in self.library.ids() if id_ in ids]
        ways = {
            photo: (old := lives[photo].path, old.with_stem(f"{stem}-{order.index(id_) + 1:03}"))
            for photo, id_ in zip(photos, ids, strict=True)
            if photo in self.at_hand()
        }
        with self.moving({photo: new for photo, (_, new) in ways.items()}), suppress(InputError):
            self.library.files.rename(ids, f"{stem}-{{n}}")
            self.model.record(Moved(ways))

    @rule(number=ANY, to=ANY)
    def move_a_folder(self, number, to):
        if old := pick(
            sorted({self.model.lives[each].path.parent for each in self.at_hand()} - set(self.roots)), number
        ):
            with self.moving_folder(old, new := pick(self.plugged_in(), to) / self.model.new_word("folder")):
                self.library.files.move_folder(old, new)
            self.model.record(FolderMoved({"folder": (old, new)}))

    @contextmanager
    def moving_folder(self, old, new):
        def moved(path):
            return new / path.relative_to(old) if path.is_relative_to(old) else path

        before = self.disk()
        yield
        assert self.disk() == {moved(path): data for path, data in before.items()}
        for life in (*self.model.lives.values(), *self.model.gone.values()):
            life.path = moved(life.path)
        self.bin.clear()

    @rule(some=SOME, degrees=st.sampled_from([90, 180, 270]))
    def turn(self, some, degrees):
        photos, ids = self.chosen(some)
        turned = [each for each in photos if each in self.at_hand() and not self.photo(each).is_video]
        sizes, before = {each: self.library.picture(self.photo(each)).size for each in turned}, self.disk()
        with suppress(InputError):
            self.edited(
                self.library.turn(ids, degrees), {(each, "turned", next(self.model.clock)): True for each in turned}
            )
        for each, size in sizes.items():
            assert self.library.picture(self.photo(each)).size == size[:: 1 if degrees == 180 else -1]
        assert self.disk() == before

    @contextmanager
    def trashing(self, photos):
        """Check that all the files of these photos go, and no others."""
        before, files = self.disk(), {photo: self.files(photo) for photo in photos}
        for photo in photos:
            self.model.lives[photo].id = self.photo(photo).id
        yield
        assert self.disk() == {
            path: before[path] for path in before.keys() - {each for own in files.values() for each in own}
        }
        for photo in photos:
            self.model.gone[photo] = self.model.lives.pop(photo)
            self.model.trash[photo] = {path.name: before[path] for path in files[photo]}

    @contextmanager
    def returning(self, photos):
        before, gone = self.disk(), self.model.gone
        yield
        for photo in photos:
            before |= {gone[photo].path.with_name(name): data for name, data in self.model.trash.pop(photo).items()}
            self.model.lives[photo] = gone.pop(photo)
        assert self.disk() == before

    def leaves_a_photo_on_each_drive(self, going):
        staying = [life.path for photo, life in self.model.lives.items() if photo not in going]
        return all(any(path.is_relative_to(root) for path in staying) for root in self.roots)

    @rule(number=ANY, reject_first=st.booleans())
    def trash_the_rejected(self, number, reject_first):
        if reject_first:
            (photo,), ids = self.chosen([number])
            self.edit(lambda: self.library.set_fields(ids, {"flag": "reject"}), {(photo, "field", "flag"): "reject"})
        going = [each for each in self.at_hand() if self.model.of(each, "field").get("flag") == "reject"]
        if self.leaves_a_photo_on_each_drive(going):
            with self.trashing(going), suppress(InputError):
                if self.library.files.trash(self.library.ids()):
                    self.model.record(Trashed(going, is_arrival=False))

    @precondition(lambda self: self.model.trash)
    @rule(number=ANY)
    def bring_back(self, number):
        life = self.model.gone[photo := pick(self.model.trash, number)]
        if not (self.is_away(life.path) or namesakes(life.path)):
            assert life.id in [each.id for each in self.library.files.in_trash()]
            with self.returning([photo]):
                self.library.files.bring_back([life.id])
            self.model.record(Trashed([photo], is_arrival=True))

    @precondition(lambda self: len(self.model.lives) < 12)
    @rule(to=ANY, known=ANY)
    def import_a_card(self, to, known):
        """It has a new pair, and a photo that the library has."""
        card, root, job = self.world.folder / "card", pick(self.plugged_in(), to), self.model.new_word("job")
        shutil.rmtree(card, ignore_errors=True)
        stem, taken = self.model.new_word("DSC"), datetime(2021, 3, 4) + timedelta(minutes=next(self.model.clock))
        toy_faces.photo(card / f"{stem}.jpg", "red blue", taken=taken), pictures.raw(card / f"{stem}.dng", taken=taken)
        new = {root / "2021" / taken.date().isoformat() / path.name: path.read_bytes() for path in card.iterdir()}
        if (photo := pick(self.at_hand(), known)) is not None:
            for path in self.photo(photo).files:
                shutil.copy2(path, card)
        before, report = self.disk(), self.library.cards.copy(card, root, CardOptions(keywords=(job,)))
        assert report.is_verified and self.disk() == before | new
        (record,) = self.library.photos(report.copied)
        assert list(record.keywords) == [job]
        self.adopt(photo := self.model.arrive(Path(record.path), changed=next(self.model.clock)))
        self.model.record(Trashed([photo], is_arrival=True))

    def replay(self, call, step, undo):
        if isinstance(step, FolderMoved) and step.paths:
            old, new = step.paths["folder"][:: -1 if undo else 1]
            is_blocked, checking = self.is_away(old, new) or new.exists(), self.moving_folder(old, new)
        elif isinstance(step, Trashed) and step.is_arrival == undo:
            if not self.leaves_a_photo_on_each_drive(due := step.photos & self.model.lives.keys()):
                return
            is_blocked = self.is_away(*(self.model.lives[each].path for each in due))
            checking = None if is_blocked else self.trashing(due)
        elif isinstance(step, Trashed):
            paths = [self.model.gone[each].path for each in step.photos & self.model.gone.keys()]
            is_blocked = self.is_away(*paths) or any(map(namesakes, paths))
            checking = self.returning(step.photos & self.model.trash.keys())
        else:
            super().replay(call, step, undo)
            return
        if not is_blocked:
            with checking:
                assert call()
            self.model.replay(undo)
