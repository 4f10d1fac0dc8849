"""The state machine of `tests/life`, with the window's own keys and clicks for the owner's moves."""

import os
from contextlib import ExitStack
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule

from tagbrowser.catalog import locks
from tagbrowser.settings import SaveOptions
from tests.life import machine, world
from tests.life.base import ANY, pick
from tests.life.surroundings import Disk, OtherPrograms

KEYS = {"2": ("stars", 2), "0": ("stars", 0), "X": ("flag", "reject"), "P": ("flag", "pick"), "U": ("flag", "")}


class WindowLife(Disk, OtherPrograms):
    launch = None

    @initialize()
    def start(self):
        self.user, self.other_process, self.is_locked = None, ExitStack(), False
        self.begin("new")
        self.library.preferences.set_save_options(SaveOptions())
        self.user = type(self).launch(self.library)

    def teardown(self):
        if getattr(self, "user", None):
            self.other_process.close()
            self.user.window.close()
        super().teardown()

    def refresh(self):
        self.let_go()
        if not self.user:
            return super().refresh()
        self.show("all")
        return self.user.press("F5")

    def show(self, view):
        self.user.click_row(self.user.window.sidebar.folders, "")
        self.user.click_row(self.user.window.sidebar.views, view)

    def select(self, number):
        self.show("all")
        grid = self.user.grid
        grid.reveal(position := number % len(grid.results.ids))
        self.user.click(grid.viewport(), grid.cell(position).center())
        return self.numbers(self.user.workspace.cull_targets())

    def numbers(self, ids):
        paths = {Path(photo.path) for photo in self.library.photos(ids)}
        return [photo for photo, life in self.model.lives.items() if life.path in paths]

    def by_hand(self, act, changes):
        steps = self.library.history()
        act()
        self.edited(self.library.history() != steps, changes)

    @rule(number=ANY)
    def type_a_keyword(self, number):
        photos, word = self.select(number), self.model.new_word("typed")
        self.by_hand(lambda: self.user.add(word), {(photo, "keyword", word): True for photo in photos})

    @rule(number=ANY, key=st.sampled_from(list(KEYS)))
    def cull(self, number, key):
        changes = [self.model.setting(photo, *KEYS[key]) for photo in self.select(number)]
        self.by_hand(lambda: self.user.press(key), {key: value for each in changes for key, value in each.items()})

    @precondition(lambda self: not self.unplugged)  # the command passes over copies that it cannot look at
    @rule()
    def reject_the_duplicates(self):
        self.show("duplicates")
        others = [id_ for group in self.library.duplicates(bursts=False) for id_ in group.ids[1:]]
        if set(others) <= set(self.user.grid.results.ids.tolist()) and others:
            self.user.click(self.user.grid.viewport(), self.user.grid.cell(0).center())
            changes = {(photo, "field", "flag"): "reject" for photo in self.numbers(others)}
            self.by_hand(lambda: self.user.press("Ctrl+A", "Shift+K"), changes)

    @rule(undo=st.booleans())
    def undo_or_redo(self, undo):
        if self.model.done if undo else self.model.undone:
            self.select(0)
            self.user.press("Ctrl+Z" if undo else "Ctrl+Shift+Z")
            self.model.replay(undo)

    @rule()
    def save(self):
        self.check_save(lambda: self.user.press("Ctrl+S"))

    @rule()
    def press_f5(self):
        self.noticing(self.refresh, {})

    @rule()
    def close_and_open(self):
        self.user.window.close()
        self.library.close()
        self.library = self.open()
        self.user = type(self).launch(self.library)

    def let_go(self):
        self.other_process.close()
        self.is_locked = False

    @precondition(lambda self: not self.is_locked)
    @rule()
    def another_process_starts_indexing(self):
        self.user.wait()
        self.other_process.enter_context(locks.exclusive(self.world.catalog, "indexing"))
        self.is_locked = True

    @precondition(lambda self: not self.unplugged)
    @rule(number=ANY)
    def remove_a_folder(self, number):
        """If it is refused, nothing comes of it, then or later. Otherwise the folder is opened again."""
        root = pick(self.roots, number)
        self.user.click_row(self.user.window.sidebar.folders, os.fspath(root))
        self.user.menu("File", "Remove folder from the catalogue")
        self.user.click_button("Remove")
        if self.is_locked:
            assert "already indexing" in self.user.notice()
            return
        assert not [path for path in world.everything(self.library) if path.is_relative_to(root)]
        self.user.window.folders.open(os.fspath(root))
        self.user.wait()
        self.bin.clear()
        for photo in [photo for photo, life in self.model.lives.items() if life.path.is_relative_to(root)]:
            self.model.start_over(photo)
            self.adopt(photo)

    def relocate(self, old, new):
        self.let_go()
        self.user.window.indexer.run(lambda job: self.library.relocate(old, new, job))
        self.user.wait()


def test_a_few_lives(launch, tmp_path, exiftool, exiv2):
    WindowLife.launch = launch
    with world.world(tmp_path) as place:
        lives = int(os.environ.get("TAGBROWSER_EXAMPLES", 2))
        machine.live(WindowLife, place, lives, moves=20, number=int(os.environ.get("TAGBROWSER_SEED", 0)))
