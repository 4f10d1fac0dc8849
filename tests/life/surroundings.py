"""The moves of the disk, of other programs, and of the process."""

import shutil
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule
from PIL import Image

from tagbrowser.catalog import locks
from tagbrowser.errors import Busy, InputError
from tagbrowser.library.catalog import Catalog
from tagbrowser.records import Scope
from tests.life import programs, world
from tests.life.base import ANY, Life, namesakes, pick
from tests.life.owner import VALUES
from tests.life.programs import sidecar_of

_PROGRAMS = {
    "digiKam": programs.digikam_writes,
    "darktable": programs.darktable_writes,
    "Lightroom": programs.lightroom_writes,
}


class Disk(Life):
    def begin(self, start):
        self.is_upgraded = start == "upgraded"
        self.bin = {}  # by photo, where each of its files was
        super().begin(start)

    def _targets(self, photo, root, rename, with_sidecar=True):
        """Where each of a photo's files would go: into a new folder, and perhaps under a new name."""
        folder = root / self.model.new_word("folder")
        stem = self.model.new_word("name") if rename else self.model.lives[photo].path.stem
        files = [path for path in self.files(photo) if with_sidecar or path.suffix != ".xmp"]
        folder.mkdir()
        return {path: folder / f"{stem}.{path.name.partition('.')[2]}" for path in files}

    @precondition(lambda self: len(self.model.lives) < 12)
    @rule(number=ANY, to=ANY, rename=st.booleans(), with_sidecar=st.booleans(), keep_time=st.booleans())
    def copy(self, number, to, rename, with_sidecar, keep_time):
        if (photo := pick(self.at_hand(), number)) is not None:
            targets, life = (
                self._targets(photo, pick(self.plugged_in(), to), rename, with_sidecar),
                self.model.lives[photo],
            )
            for path, target in targets.items():
                (shutil.copy2 if keep_time else shutil.copyfile)(path, target)
            self.noticing(self.refresh, {})
            self.adopt(copy := self.model.arrive(targets[life.path], life.picture, is_adopted=True))
            self._allow_return(copy, keep_time)

    def _allow_return(self, copy, is_as_old):
        """Nothing tells a copy that kept its time from a twin that was away. A rejected one is not assumed back."""
        record = self.photo(copy)
        for photo in [photo for photo, life in self.model.gone.items() if life.id == record.id]:
            assert is_as_old or self.is_upgraded, "a new file is taken for a deleted one"
            assert self.model.of(photo, "field").get("flag") != "reject", "a copy is taken for a deleted reject"
            self.model.apply({(copy, "in", each): True for each in self.model.of(photo, "in")})
            self.model.lives[copy].changed = next(self.model.clock)
            self.forget_the_past()

    def forget_the_past(self):
        """Where the product may rightly have gone either of two ways, the model stops following what that bears on."""
        self.model.done.clear(), self.model.undone.clear(), self.bin.clear(), self.model.trash.clear()

    def _move(self, photo, root, rename, with_sidecar):
        life = self.model.lives[photo]
        # Without the sidecar that overruled it, a keyword in the photo's own file counts again.
        targets = self._targets(photo, root, rename, with_sidecar or self.photo(photo).overruled)
        for path, target in targets.items():
            path.rename(target)
        life.path = targets[life.path]

    @rule(number=ANY, to=ANY, rename=st.booleans(), with_sidecar=st.booleans())
    def move(self, number, to, rename, with_sidecar):
        if (photo := pick(self.at_hand(), number)) is not None:
            self._move(photo, pick(self.plugged_in(), to), rename, with_sidecar)
            self.noticing(self.refresh, {})

    def delete_files(self, photos):
        """Into the system's bin. At least one photo of each drive stays."""
        for photo in photos:
            root = next(root for root in self.roots if self.model.lives[photo].path.is_relative_to(root))
            if sum(life.path.is_relative_to(root) for life in self.model.lives.values()) > 1:
                (folder := self.world.folder / "bin" / str(next(self.model.clock))).mkdir(parents=True)
                self.model.lives[photo].id = self.photo(photo).id
                self.bin[photo] = {path: path.rename(folder / path.name) for path in self.files(photo)}
                self.model.gone[photo] = self.model.lives.pop(photo)
                yield photo

    def follow_deletions(self, deleted):
        shown = world.everything(self.library)
        for photo in deleted:
            for heir in self.model.may_inherit(photo):
                if shown.get(self.model.lives[heir].path) == self.model.belief(photo) != self.model.belief(heir):
                    self.model.inherit(heir, photo)
                self.forget_the_past()

    @rule(number=ANY, rejects=st.booleans(), and_move=st.none() | ANY)
    def delete(self, number, rejects, and_move):
        """One photo, or all that are rejected. Another may be tidied away before the next refresh."""
        photos = [each for each in self.at_hand() if self.model.of(each, "field").get("flag") == "reject"]
        deleted = list(self.delete_files(photos if rejects else filter(None, [pick(self.at_hand(), number)])))
        if and_move is not None and (moved := pick(self.at_hand(), and_move)):
            self._move(moved, self.plugged_in()[0], False, True)
        self.noticing(self.refresh, {})
        self.follow_deletions(deleted)

    @precondition(lambda self: self.bin and not self.unplugged)
    @rule(number=ANY)
    def take_from_the_bin(self, number):
        photo = pick(self.bin, number)
        if any(map(namesakes, self.bin[photo])):  # the owner has moved another photo there
            return
        for path, held in self.bin.pop(photo).items():
            held.rename(path)
        self.model.lives[photo] = self.model.gone.pop(photo)
        self.noticing(self.refresh, {})

    @rule(number=ANY, crop=st.booleans())
    def edit_the_picture(self, number, crop):
        """A crop by an editor that keeps the metadata, or a turn by the orientation alone."""
        photo = pick(
            (each for each in self.at_hand() if self.model.lives[each].path.suffix in (".jpg", ".png")), number
        )
        if photo is None:
            return
        life = self.model.lives[photo]
        if crop and not life.is_cropped:
            with Image.open(old := Path(shutil.copy(life.path, self.world.folder))) as image:
                image.crop((60, 0, image.width, image.height)).save(life.path, quality=95)
            self.exiftool.write(life.path, "-TagsFromFile", old, "-EXIF", "-XMP")
            life.is_cropped = True
        else:
            turn = next(iter(self.exiftool.read(life.path, "-EXIF:Orientation").values()), 1)
            self.exiftool.write(life.path, f"-EXIF:Orientation={ {1: 6, 6: 3, 3: 8, 8: 1}[turn] }")
        life.picture = next(self.model.clock) if crop else life.picture
        self.noticing(self.refresh, {})

    @precondition(lambda self: not self.unplugged)
    @rule()
    def unplug(self):
        self.unplugged = self.roots[1]
        self.unplugged.rename(self.world.folder / "on the shelf")
        self.unplugged.mkdir()  # its mount point
        self.noticing(self.refresh, {})

    def relocate(self, old, new):
        self.library.relocate(old, new)

    @precondition(lambda self: self.unplugged)
    @rule(under_another_name=st.booleans())
    def plug_in(self, under_another_name):
        old, self.unplugged = self.unplugged, None
        new = self.roots[1] = old.with_name(self.model.new_word("drive")) if under_another_name else old
        old.rmdir()
        (self.world.folder / "on the shelf").rename(new)
        if under_another_name:
            self.relocate(old, new)
            self.model.relocate(old, new)
            self.bin.clear()
        self.noticing(self.refresh, {})


class OtherPrograms(Life):
    @rule(
        number=ANY,
        program=st.sampled_from(list(_PROGRAMS)),
        name=st.sampled_from(["nothing", "add", "remove", "caption", "title", "stars", "flag", "label"]),
        choice=ANY,
    )
    def edit_elsewhere(self, number, program, name, choice):
        photo, writes = pick(self.at_hand(), number), _PROGRAMS[program]
        if photo is None or len((record := self.photo(photo)).files) > 1:
            return
        path = Path(record.path)
        if (program == "darktable" and not sidecar_of(path).exists()) or (
            program == "digiKam" and path.suffix != ".jpg"
        ):
            return
        settings, changes = self._edit_elsewhere(photo, record, writes, name, choice)
        writes(self.exiftool, path, *settings)
        self.noticing(self.refresh, changes)

    def _edit_elsewhere(self, photo, record, writes, name, choice):
        """Another program shows the files, so on a photo that is unsaved here the owner only adds what is new."""
        if name == "add":
            self.model.words.append(word := self.model.new_word("theirs"))
            return [f"-XMP-dc:Subject+={word}", f"-XMP-lr:HierarchicalSubject+={word}"], {
                (photo, "keyword", word): True
            }
        if name == "remove" and not record.unsaved and not self.model.of(photo, "face"):
            word = pick(sorted(word for word in self.model.of(photo, "keyword") if "|" not in word), choice)
            settings = [f"-XMP-dc:Subject-={word}", f"-XMP-lr:HierarchicalSubject-={word}"]
            return (settings, self.model.losing(photo, word)) if word else ([], {})
        value = pick(VALUES.get(name, [None]), choice)
        is_new, value = value == "new", self.model.new_word("theirs") if value == "new" else value
        is_same = (value or None) == self.model.of(photo, "field").get(name)
        if name not in VALUES or is_same or (record.unsaved and not is_new):
            return [], {}
        settings = programs.settings(writes, name, value)
        return (settings, self.model.setting(photo, name, value)) if settings else ([], {})


class Process(Life):
    @rule(lose_cache=st.booleans())
    def restart(self, lose_cache):
        self.library.close()
        if lose_cache:
            shutil.rmtree(f"{self.world.catalog}.cache", ignore_errors=True)
            Path(f"{self.world.catalog}.thumbnails").unlink(missing_ok=True)
        self.library = self.open()

    @rule()
    def restore_the_backup(self):
        self.library.catalog.back_up()
        self.library.close()
        copy = shutil.copy(self.world.catalog, self.world.folder / "backup.sqlite")
        Catalog.restore(self.world.catalog, Path(copy))
        self.library = self.open()

    @rule()
    def index(self):
        """Until now, edits came before the analysis."""
        self.noticing(lambda: [self.library.index(root) for root in self.plugged_in()], {})

    @rule()
    def turn_people_off_and_on(self):
        self.library.uninstall_faces()
        self.library.install_faces()

    @rule()
    def turn_text_off_and_on(self):
        self.library.text.uninstall()
        self.library.text.install()
        assert not self.library.text.lines(self.library.ids())
        self.library.text.read()

    @rule(what=st.sampled_from(["save", "index", "forget"]))
    def be_refused(self, what):
        root, library = self.roots[0], self.library
        call = {
            "save": library.save,
            "index": lambda: library.index(root),
            "forget": lambda: library.forget(root, discard_unsaved=True),
        }
        with locks.exclusive(self.world.catalog, "saving" if what == "save" else "indexing"), pytest.raises(Busy):
            call[what]()

    @precondition(lambda self: not self.unplugged)
    @rule(number=ANY)
    def forget_and_open_again(self, number):
        """Unless that is refused, it loses nothing."""
        root = pick(self.roots, number)
        was_unsaved = self.library.count(Scope(str(root), "unsaved"))
        try:
            self.library.forget(root)
        except InputError:
            return
        assert not was_unsaved
        self.noticing(self.refresh, {})
        self.no_surprise()
        self.bin.clear()
        self.model.forget(root)
        for photo, life in self.model.lives.items():
            if life.path.is_relative_to(root):
                self.model.start_over(photo)
