"""The owner's moves: every edit, undo, save, delivery and file operation that `Library` has."""

import csv
import shutil
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tagbrowser.errors import InputError
from tagbrowser.records import Finding, Keyword, Nesting, Scope, WrongClock
from tagbrowser.settings import DeliveryOptions, SaveOptions
from tests import tracks
from tests.life import world
from tests.life.base import ANY, SOME, Life, namesakes, pick
from tests.life.model import Moved, leaf
from tests.life.programs import listed

TIMES = ("1987", "2019-07", "2019-07-14T12:50:00+02:00", "2019-07-14T20:50:00+09:30", "2001-03-02T08:15:00", "")
VALUES = {
    "flag": ("reject", "pick", ""),
    "stars": (0, 2, 5),
    "label": ("Red", "Green", ""),
    "done": ("yes", "yes", ""),
    "taken": (*TIMES, "1994/1996"),
    "position": ((), (56.41, -5.47)),
    **dict.fromkeys(("caption", "title", "copyright"), ("", "new")),
}


class Keywording(Life):
    def word(self, number):
        """A new keyword, or an old one that no other shares its last level with, so that typing it is unambiguous."""
        leaves = [leaf(word) for word in self.model.words]
        words = [word for word in self.model.words if leaves.count(leaf(word)) == 1]
        if number >= len(words):
            self.model.words.append(self.model.new_word("word"))
        return words[number] if number < len(words) else self.model.words[-1]

    def used(self, number):
        return pick(sorted({word for photo in self.model.lives for word in self.model.of(photo, "keyword")}), number)

    @rule(some=SOME, number=ANY, how=st.sampled_from(["add", "decide", "fix"]))
    def add(self, some, number, how):
        (photos, ids), word, library = self.chosen(some), self.word(number), self.library
        make = {
            "add": lambda: library.add(ids, [word]),
            "decide": lambda: library.decide({word: ids}),
            "fix": lambda: library.fix([Finding(id_, word, "missing") for id_ in ids]),
        }
        self.edit(make[how], {(photo, "keyword", word): True for photo in photos})

    @rule(some=SOME, number=ANY)
    def remove(self, some, number):
        photos, ids = self.chosen(some)
        if word := pick(sorted({word for photo in photos for word in self.model.of(photo, "keyword")}), number):
            changes = {key: value for photo in photos for key, value in self.model.losing(photo, word).items()}
            self.edit(lambda: self.library.remove(ids, [word]), changes)

    @rule(some=SOME)
    def reject_a_suggestion(self, some):
        photos, ids = self.chosen(some)
        self.edit(lambda: self.library.reject(ids, [self.model.new_word("offer")]), {})
        self.model.touch([(photo,) for photo in photos])

    @rule(some=SOME, number=ANY, how=st.sampled_from(["pin", "pin", "unpin", "as in files"]))
    def order_keywords(self, some, number, how):
        (photos, ids), library = self.chosen(some), self.library
        if not (word := pick(sorted({word for photo in photos for word in self.model.of(photo, "keyword")}), number)):
            return
        make = {
            "pin": lambda: library.set_fields(ids, {}, first=[word]),
            "unpin": lambda: library.keywording.unpin(ids),
            "as in files": lambda: library.keywording.pin_as_in_files(ids),
        }
        before = library.photos(ids)
        self.edit(make[how], {})
        pairs = zip(photos, before, library.photos(ids), strict=True)
        self.model.touch([(photo,) for photo, old, new in pairs if old.facts != new.facts])
        for record in library.keywording.in_order(library.photos(ids)) if how == "pin" else ():
            assert word not in record.keywords or leaf(next(iter(record.keywords))) == leaf(word), "it is not first"

    @rule(number=ANY, other=ANY, how=st.sampled_from(["rename", "merge", "synonym", "nest"]))
    def rename(self, number, other, how):
        old, model, library = self.used(number), self.model, self.library
        if (
            not old
            or (how == "nest" and "|" in old)
            or (new := self.word(other if how in ("merge", "synonym") else 10**6)) == old
        ):
            return
        parent, new = new, f"{new}|{leaf(old)}" if how == "nest" else new
        make = {
            "rename": lambda: library.rename_keyword(old, new),
            "merge": lambda: library.move_keywords({old: new}),
            "synonym": lambda: library.nest([Nesting(old, new, "", merges=True)]),
            "nest": lambda: library.nest([Nesting(old, parent, "")]),
        }
        changes = {("search", name): new for name, word in model.listed("search").items() if word == old}
        is_private = not model.listed("private").keys().isdisjoint((old, new))
        changes |= {("private", old): None, ("private", new): is_private or None}
        for photo in model.having(old):
            faces = {(photo, "face", colour): new for colour, name in model.of(photo, "face").items() if name == old}
            changes |= {(photo, "keyword", old): None, (photo, "keyword", new): True} | faces
        named = [key for key, name in model.facts.items() if key[1] == "face" and name in (old, new)]
        self.edit(make[how], changes | dict.fromkeys(named if is_private else ()))
        if how == "nest":
            model.words[-1] = new
        for life in model.lives.values() if how == "synonym" else ():  # it now goes out with the other word
            life.removed.discard(leaf(old))

    @rule(number=ANY)
    def delete_keyword(self, number):
        if word := self.used(number):
            changes = {key: None for photo in self.model.having(word) for key in self.model.losing(photo, word)}
            self.edit(lambda: self.library.delete_keywords([word]), changes | {("private", word): None})

    @rule(number=ANY, is_private=st.booleans(), through_entry=st.booleans())
    def mark_private(self, number, is_private, through_entry):
        if word := self.used(number):
            entry = next(entry for entry in self.library.keywords() if entry.path == word)
            faces = [key for key, name in self.model.facts.items() if key[1] == "face" and name == word and is_private]
            self.edit(
                lambda: (
                    self.library.describe_keyword(Keyword(**vars(entry) | {"is_private": is_private}))
                    if through_entry
                    else self.library.set_private(word, is_private)
                ),
                {("private", word): is_private or None} | dict.fromkeys(faces),
            )

    @rule()
    def exchange_the_keyword_list(self):
        self.library.export_keywords(self.world.folder / "out.txt")
        (path := self.world.folder / "in.txt").write_text(self.model.new_word("listed"))
        self.edit(lambda: self.library.import_keywords(path), {})

    @rule(number=ANY)
    def import_labels(self, number):
        if (photo := pick(self.at_hand(), number)) is None:
            return
        path, word, source = (
            self.model.lives[photo].path,
            self.word(10**6),
            self.world.folder / f"{next(self.model.clock)}.csv",
        )
        source.write_text(f"file,label,kept\n{path.name},{word},1\n")
        self.edit(lambda: self.library.labels.import_from(path.parent, source).step, {(photo, "keyword", word): True})
        self.library.labels.export_to(path.parent, out := source.with_stem("labels"), like=source)
        assert out.read_text() == source.read_text(), "an export differs from its import"

    @rule(number=ANY, other=ANY, how=st.sampled_from(["name", "name", "group", "ignore"]))
    def sort_faces(self, number, other, how):
        if (photo := pick(self.at_hand(), number)) is None:
            return
        self.library.analyse(only=[(record := self.photo(photo)).id])
        face = pick([face for face in self.library.faces([record.id]) if face.id and not face.name], other)
        if face and how != "name":
            regroup = self.library.group_faces if how == "group" else self.library.ignore_faces
            self.edit(lambda: regroup([face]), {})
        elif face and (colour := world.colour_at(self.library, record, face.box)):
            name = self.word(10**6)
            changes = {(photo, "keyword", name): True, (photo, "face", colour): None if record.is_video else name}
            self.edit(lambda: self.library.name_faces([face], name), changes)


class Describing(Life):
    @rule(some=SOME, name=st.sampled_from(list(VALUES)), number=ANY)
    def set_field(self, some, name, number):
        (photos, ids), value = self.chosen(some), pick(VALUES[name], number)
        value = self.model.new_word(name) if value == "new" else value
        typed = {"rating" if name == "stars" else name: ",".join(map(str, value)) if name == "position" else str(value)}
        changes = {key: new for photo in photos for key, new in self.model.setting(photo, name, value).items()}
        self.edit(lambda: self.library.set_fields(ids, typed), changes)

    @rule(some=SOME)
    def shift_the_clock(self, some):
        (photos, ids), by, changes = self.chosen(some), timedelta(minutes=97), {}
        for photo in photos:
            if "T" in (taken := self.model.of(photo, "field").get("taken", "")):
                changes[photo, "field", "taken"] = (datetime.fromisoformat(taken) + by).isoformat()
        self.edit(lambda: self.library.set_fields(ids, {}, by), changes)

    def as_shown(self, photos):
        """For an edit whose outcome is the product's to work out: these photos may change, and no others."""
        shown = [self.model.taking_on(photo, world.seen(self.photo(photo))) for photo in photos]
        return {key: value for changes in shown for key, value in changes.items()}

    @rule(some=SOME, is_proposed=st.booleans())
    def set_the_clock(self, some, is_proposed):
        """Five minutes is a clock's drift, which changes no zone."""
        (photos, ids), by, clocks = self.chosen(some), timedelta(minutes=5), self.library.clocks
        times = {photo: self.model.of(photo, "field").get("taken", "") for photo in photos}
        new = {
            photo: (datetime.fromisoformat(taken) + by).isoformat() for photo, taken in times.items() if "T" in taken
        }
        changes = {(photo, "field", "taken"): taken for photo, taken in new.items()}
        if is_proposed:
            self.edit(lambda: clocks.mend(WrongClock("A", "B", tuple(ids), by, "", ())), changes)
        elif photos[0] in new:
            self.edit(lambda: clocks.set_by(ids, ids[0], new[photos[0]][11:19]), changes)

    @rule()
    def add_or_remove_a_track(self):
        """It changes estimates alone."""
        if added := self.library.places.tracks():
            self.library.places.remove_track(added[0])
        else:
            walk = tracks.northward(datetime(2019, 7, 14, 10, 30), (-33.9, 151.2), 60)
            self.library.places.add_track(tracks.written(self.world.folder / "walk.gpx", walk))

    @rule()
    def accept_estimates(self):
        photos, ids = self.chosen(range(len(self.model.lives)))
        lacking = [photo for photo in photos if not {"taken", "position"} <= self.model.of(photo, "field").keys()]
        self.edit(lambda: self.library.accept_estimates(ids), lambda: self.as_shown(lacking))
        cleared = self.model.listed("cleared").keys() & photos
        assert not [photo for photo in cleared if "position" in self.model.of(photo, "field")], "a position is back"

    @rule(some=SOME, seen=st.booleans())
    def accept_drafts(self, some, seen):
        """Only an empty title or caption is filled, and never with a private word."""
        (photos, ids), keywording = self.chosen(some), self.library.keywording
        keywording.set_patterns({"title": "Drafted in {month}", "caption": "Draft from {year}"})
        drafts, changes = self.library.keywording.drafts(ids), {}
        for photo, id_ in zip(photos, ids, strict=True):
            assert self.model.of(photo, "field").keys().isdisjoint(drafts.get(id_, ()))
            private = [leaf(word) for word in self.model.listed("private") if word in self.model.of(photo, "keyword")]
            assert not [word for word in private if word in str(drafts.get(id_))]
            changes |= {(photo, "field", name): text for name, text in drafts.get(id_, {}).items()}
        library = self.library
        self.edit(
            lambda: library.keywording.accept_these(drafts) if seen else library.keywording.accept_drafts(ids), changes
        )

    @rule(gather=st.booleans())
    def sort_out_duplicates(self, gather):
        """As the Duplicates view does it."""
        groups = [group.ids for group in self.library.duplicates(bursts=False)]
        numbers = {self.photo(photo).id: photo for photo in self.model.lives}
        if gather:
            pairs = ((numbers[ids[0]], numbers[id_]) for ids in groups for id_ in ids[1:])
            names = self.model.listed("collection")
            joined = {
                (kept, "in", each): True
                for kept, other in pairs
                for each in self.model.of(other, "in")
                if each in names
            }
            self.edit(
                lambda: self.library.gather(groups), lambda: joined | self.as_shown(numbers[ids[0]] for ids in groups)
            )
        else:
            others = [id_ for ids in groups for id_ in ids[1:]]
            changes = {(numbers[id_], "field", "flag"): "reject" for id_ in others}
            self.edit(lambda: self.library.set_fields(others, {"flag": "reject"}), changes)

    @precondition(lambda self: self.model.gone)
    @rule(number=ANY, drop=st.booleans())
    def settle_a_missing_photo(self, number, drop):
        if missing := pick(self.library.missing(), number):
            (photo,), (id_,) = self.chosen([number])
            if drop:
                self.edit(lambda: self.library.drop_waiting([missing.id]), {})
            else:
                self.edit(lambda: self.library.move_waiting(missing.id, id_), lambda: self.as_shown([photo]))
                self.model.apply({("cleared", photo): None})
            self.bin.clear()  # the model does not follow what that does to a photo that is gone


class Collecting(Life):
    @rule(some=SOME, number=ANY, how=st.sampled_from(["add", "add", "remove", "rename", "delete"]))
    def collect(self, some, number, how):
        (photos, ids), names, library = self.chosen(some), self.model.listed("collection"), self.library
        key, new = pick(names, number), self.model.new_word("Set")
        if key is None or (how == "add" and number > 8):
            key, how = next(self.model.clock), "add"
        name, members = names.get(key, new), [(photo, "in", key) for photo in photos]
        make, changes = {
            "add": (
                lambda: library.add_to_collection(name, ids),
                dict.fromkeys(members, True) | {("collection", key): name},
            ),
            "remove": (lambda: library.remove_from_collection(name, ids), dict.fromkeys(members)),
            "rename": (lambda: library.rename_collection(name, new), {("collection", key): new}),
            "delete": (lambda: library.delete_collection(name), {("collection", key): None}),
        }[how]
        self.edit(make, changes)

    @rule(number=ANY)
    def save_search(self, number):
        if word := self.used(number):
            name = self.model.new_word("Search")
            self.edit(lambda: self.library.save_search(name, f'keyword:"{word}"'), {("search", name): word})

    @precondition(lambda self: self.model.listed("search"))
    @rule()
    def open_saved_searches(self):
        for name, word in self.model.listed("search").items():
            found = {Path(each.path) for each in self.library.photos(self.library.search(f"collection:{name}").ids)}
            assert found >= {
                self.model.lives[each].path for each in self.model.having(word) if each in self.model.lives
            }


class Undoing(Life):
    @precondition(lambda self: self.model.done)
    @rule()
    def undo(self):
        self.replay(self.library.undo, self.model.done[-1], undo=True)

    @precondition(lambda self: self.model.undone)
    @rule()
    def redo(self):
        self.replay(self.library.redo, self.model.undone[-1], undo=False)

    def replay(self, call, step, undo):
        """A photo's files follow if they are still where the step left them. An obstacle stops the whole step."""
        lives, ways = self.model.lives, {p: way[:: -1 if undo else 1] for p, way in getattr(step, "paths", {}).items()}
        due = {photo: new for photo, (old, new) in ways.items() if photo in lives and lives[photo].path == old}
        is_away = self.unplugged and any(path.is_relative_to(self.unplugged) for photo in due for path in ways[photo])
        may_be_refused, before = is_away or any(map(namesakes, due.values())), self.disk()
        try:
            with self.moving(due):
                assert call()
        except InputError:
            assert may_be_refused and self.disk() == before
        else:
            assert not is_away
            self.model.replay(undo)

    def disk(self):
        return {path: path.read_bytes() for root in self.plugged_in() for path in root.rglob("*.*")}

    @contextmanager
    def moving(self, targets):
        """Check that all the files of these photos, and no others, go beside their target paths, unchanged."""
        before = self.disk()
        ways = {
            path: new.with_name(f"{new.stem}.{path.name.partition('.')[2]}")
            for photo, new in targets.items()
            for path in self.files(photo)
        }
        yield
        assert self.disk() == {ways.get(path, path): data for path, data in before.items()}
        assert len(self.disk()) == len(before), "a file was overwritten"
        for photo, path in targets.items():
            self.model.lives[photo].path = path

    @rule(some=SOME, to=ANY, refresh=st.booleans())
    def move_files(self, some, to, refresh):
        """Into a folder that has photos, or a new one."""
        (photos, ids), lives, at_hand = self.chosen(some), self.model.lives, self.at_hand()
        new = pick(self.plugged_in(), to) / self.model.new_word("moved")
        folder = pick([*sorted({lives[photo].path.parent for photo in at_hand}), new, new], to)
        leaving = [photo for photo in photos if photo in at_hand and lives[photo].path.parent != folder]
        stems = [lives[photo].path.stem for photo in leaving]
        ways = {
            photo: (old, folder / old.name)
            for photo in leaving
            if stems.count((old := lives[photo].path).stem) == 1 and not namesakes(folder / old.name)
        }
        step = None
        with self.moving({photo: new for photo, (_, new) in ways.items()}), suppress(InputError):
            step = self.library.files.move(ids, folder)
        assert (step.photos if step else 0) == len(ways)
        if step:
            self.model.record(Moved(ways))
        if refresh:
            self.noticing(self.refresh, {})


class Writing(Life):
    @rule(inside=st.booleans())
    def save(self, inside):
        def save():
            report = self.library.save(options=SaveOptions(embed_all=inside))
            assert self.unplugged or not report.problems, report.problems

        self.check_save(save)

    @rule()
    def revert(self):
        self.library.revert(Scope())

    @rule(originals=st.booleans(), keep_location=st.booleans())
    def deliver(self, originals, keep_location):
        photos, out = self.at_hand()[:4], self.world.folder / "client"
        shutil.rmtree(out, ignore_errors=True)
        options = DeliveryOptions(keep_location=keep_location, originals=originals)
        report = self.library.deliver([self.photo(photo).id for photo in photos], out, options)
        assert not report.problems, report.problems
        for photo, copy in zip(photos, map(Path, report.files), strict=True):
            if originals:
                assert copy.read_bytes() == self.model.lives[photo].path.read_bytes()
            else:
                self.check_nothing_removed_is_in(photo, copy)
                assert self.exiftool.read(copy, "-XMP:Description").get("XMP-dc:Description") == self.model.belief(
                    photo
                ).get("caption")

    @rule(agency=st.sampled_from(["adobe", "shutterstock"]))
    def deliver_to_an_agency(self, agency):
        """The copies and the CSV have the same keywords, in the order that the catalogue gives."""
        photos, out = self.at_hand()[:3], self.world.folder / "agency"
        shutil.rmtree(out, ignore_errors=True)
        records = self.library.keywording.in_order([self.photo(photo) for photo in photos])
        options = DeliveryOptions(csv=agency, names="{n}-{title}")
        report = self.library.deliver([each.id for each in records], out, options)
        rows = [row for sheet in report.sheets for row in csv.DictReader(Path(sheet).read_text().splitlines())]
        for photo, record, copy, row in zip(photos, records, map(Path, report.files), rows, strict=True):
            self.check_nothing_removed_is_in(photo, copy)
            words = listed(self.exiftool.read(copy, "-XMP:Subject").get("XMP-dc:Subject"))
            assert (row["Filename"], row["Keywords"]) == (copy.name, ",".join(words))
            own = [word for word in dict.fromkeys(map(leaf, record.keywords)) if word in words]
            assert words[: len(own)] == own or self.model.listed("private")

    @rule()
    def export(self):
        self.library.export_csv(path := self.world.folder / "keywords.csv")
        assert not [word for word in self.model.listed("private") if f",{word}" in path.read_text().replace(" ", "")]
        self.library.export_features(self.world.folder / "features.npz")
