"""The moves between catalogues: importing from Lightroom again and again, and taking the work to another computer."""

import shutil

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tagbrowser.library import Library
from tests import catalogues
from tests.life import world
from tests.life.base import SOME, Life


class Importing(Life):
    def begin(self, start):
        self.in_lightroom = {}  # by keyword, the ids of the photos that have it there
        super().begin(start)

    def _write_lightroom(self):
        """Its owner has relinked whatever has moved."""
        (path := self.world.folder / "lightroom" / "photos.lrcat").unlink(missing_ok=True)
        with catalogues.lightroom(path, self.roots[0]) as there:
            for root in self.plugged_in():
                there.root = there.insert("AgLibraryRootFolder", absolutePath=f"{root}/")
                for photo in self.at_hand():
                    if (file := self.model.lives[photo].path).is_relative_to(root):
                        id_ = self.photo(photo).id
                        words = [word for word, ids in self.in_lightroom.items() if id_ in ids]
                        there.photo(file.relative_to(root).as_posix(), words)
        return path

    @rule(some=SOME, has_worked_there=st.booleans())
    def import_from_lightroom(self, some, has_worked_there):
        """Each keyword arrives once. Whatever the owner does to it here, only undoing the import brings it again."""
        if has_worked_there:
            self.in_lightroom[self.model.new_word("lightroom")] = self.chosen(some)[1]
        path, changes, before = self._write_lightroom(), {}, self.disk()
        for photo in self.at_hand():
            id_ = self.photo(photo).id
            for word in (word for word, ids in self.in_lightroom.items() if id_ in ids):
                if ("imported", (word, id_)) not in self.model.facts:
                    changes |= {("imported", (word, id_)): True, (photo, "keyword", word): True}
        source = self.library.imports.read(path)
        self.noticing(lambda: self.library.imports.scan(source), {})
        self.edit(lambda: self.library.imports.apply(source).step, changes)
        assert self.disk() == before

    @rule()
    def travel(self):
        """With the backup, another computer shows all that this one does, saved or not."""
        (place := self.world.folder / "travelling").mkdir(exist_ok=True)
        self.library.catalog.set_backup_folder(place)
        backup = self.library.catalog.back_up_decisions()
        shutil.rmtree(self.world.folder / "laptop", ignore_errors=True)
        with Library(self.world.folder / "laptop" / "catalog.sqlite") as laptop:
            catalogues.take_over(laptop, backup)
            shown, private = world.everything(laptop), {each.path for each in laptop.keywords() if each.is_private}
        for photo in self.at_hand():
            path, belief = self.model.lives[photo].path, self.model.belief(photo)
            assert shown[path] == belief, f"another computer shows {shown[path]}, not {belief}"
        assert private >= self.model.listed("private").keys()
