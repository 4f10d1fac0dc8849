"""Any mix of fields and files, and any order of our edits, another program's edits and saves."""

import io
import os
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, IptcImagePlugin

from tagbrowser.library import Library
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.toys import as_a_stranger

XMP = ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList", "mediapro:CatalogSets")
PLACES = [*(("jpeg", name) for name in (*XMP, "iptc")), *(("sidecar", name) for name in XMP)]
WORDS = st.sampled_from(["sea", "boat", "heron", "Föhr", "gull"])


class OtherProgram:
    """Reads and writes the files without tagbrowser: {file: {field: words}}, with the caption under "caption"."""

    def __init__(self, folder):
        self.paths, self.clock = {"jpeg": folder / "a.jpg", "sidecar": folder / "a.jpg.xmp"}, 10**18
        self.legacy_caption = None

    def read(self):
        files = {}
        if self.paths["sidecar"].exists():
            files["sidecar"] = self._fields(self.paths["sidecar"].read_bytes())
        with Image.open(io.BytesIO(self.paths["jpeg"].read_bytes())) as image:
            files["jpeg"] = self._fields(image.info["xmp"])
            record = IptcImagePlugin.getiptcinfo(image) or {}
            self.legacy_caption = record.get((2, 120), b"").decode()
            if words := record.get((2, 25)):
                files["jpeg"]["iptc"] = [word.decode() for word in (words if isinstance(words, list) else [words])]
        return files

    def _fields(self, packet):
        root, names = ElementTree.fromstring(packet), {name: name for name in XMP} | {"caption": "dc:description"}
        found = {name: root.find(f".//{tag}", pictures.NAMESPACES) for name, tag in names.items()}
        return {
            name: [li.text or "" for li in each.iterfind(".//{*}li")]
            for name, each in found.items()
            if each is not None
        }

    def write(self, file, fields, digest=None):
        body = "".join(pictures.bag(name, fields[name]) for name in XMP if name in fields)
        data = pictures.xmp(caption=next(iter(fields.get("caption", ())), None), body=body)
        if file == "jpeg":
            data = pictures.encode(pictures.picture(), packet=data)
            data = pictures.with_segments(
                data,
                *[pictures.iptc(fields["iptc"], digest=digest, caption=self.legacy_caption)]
                if "iptc" in fields
                else (),
            )
        self.paths[file].write_bytes(data)
        self.clock += 10**9
        os.utime(self.paths[file], ns=(self.clock, self.clock))


def words_in(fields):
    return {word for name, words in fields.items() if name != "caption" for word in words}


class Story:
    def __init__(self, library, folder, start, digest):
        self.library, self.folder, self.other, self.digest = library, folder, OtherProgram(folder), digest
        for file in {"jpeg", *(file for file, _ in start)}:
            self.other.write(file, {name: sorted(words) for (its, name), words in start.items() if its == file}, digest)
        library.scan(folder)
        self.ids, self.caption = library.ids(), None
        self.removed = set()  # by somebody, and not added again since
        assert self.shown() == set().union(*start.values())

    def photo(self):
        return self.library.photos(self.ids)[0]

    def shown(self):
        return {*self.photo().keywords, *self.photo().overruled}

    def add(self, word):
        self.library.add(self.ids, [word])
        self.removed.discard(word)

    def remove(self, word):
        if self.library.remove(self.ids, [word]):
            self.removed.add(word)

    def describe(self, word):
        self.library.set_fields(self.ids, {"caption": word})
        self.caption = word

    def save(self, embed):
        before = self.other.read()
        assert self.library.save(options=SaveOptions(embed=embed)).problems == ()
        after = self.other.read()
        for file, fields in before.items():
            assert words_in(fields) - self.removed <= words_in(after[file])
        assert not self.photo().unsaved
        assert as_a_stranger(self.folder)["a.jpg"] == set(self.photo().keywords)

    def _change(self, file, change):
        fields = self.other.read().get(file, {})
        change(fields)
        self.other.write(file, fields, self.digest)
        self.library.scan(self.folder)

    def they_add(self, place, word):
        file, name = place
        is_news = all(word not in words_in(fields) for fields in self.other.read().values())
        self._change(file, lambda fields: fields.setdefault(name, []).append(word))
        assert not is_news or word in self.shown()
        self.removed -= self.shown()

    def they_remove(self, place, word):
        file, name = place
        held = self.other.read().get(file, {}).get(name, [])
        if word in held and (name != "iptc" or len(held) > 1):
            was_own = word in self.photo().keywords and name != "iptc"
            self._change(file, lambda fields: fields.update({name: [each for each in held if each != word]}))
            assert not (was_own and word in self.photo().keywords)
            self.removed |= {word} - self.shown()

    def they_describe(self, file, word):
        is_news = all(fields.get("caption") != [word] for fields in self.other.read().values())
        self._change(file, lambda fields: fields.update(caption=[word]))
        self.caption = word if is_news else self.photo().facts.caption

    def they_strip(self, place):
        """All of a file's XMP, or its IPTC."""
        names = ["iptc"] if place[1] == "iptc" else [*XMP, "caption"]
        self._accident(lambda: self._change(place[0], lambda fields: [fields.pop(name, 0) for name in names]))

    def they_lose_the_sidecar(self):
        self._accident(lambda: (self.other.paths["sidecar"].unlink(missing_ok=True), self.library.scan(self.folder)))

    def _accident(self, happen):
        """Overruled keywords live in the files alone, so they go with the field that held them."""
        own, overruled = set(self.photo().keywords), set(self.photo().overruled)
        happen()
        assert own <= set(self.photo().keywords)
        self.removed |= overruled - set().union(*map(words_in, self.other.read().values()))


STEPS = st.one_of(
    st.tuples(st.sampled_from(["add", "remove", "describe"]), WORDS),
    st.tuples(st.just("save"), st.booleans()),
    st.tuples(st.sampled_from(["they_add", "they_remove"]), st.sampled_from(PLACES), WORDS),
    st.tuples(st.just("they_describe"), st.sampled_from(["jpeg", "sidecar"]), WORDS),
    st.tuples(st.just("they_strip"), st.sampled_from(PLACES)),
    st.tuples(st.just("they_lose_the_sidecar")),
)


@settings(max_examples=int(os.environ.get("TAGBROWSER_EXAMPLES", 60)))
@given(
    st.dictionaries(st.sampled_from(PLACES), st.sets(WORDS, max_size=3), max_size=5),
    st.sampled_from([None, True, b"a stale digest.."]),
    st.lists(STEPS, min_size=4, max_size=12),
    st.booleans(),
)
def test_nothing_disappears_that_nobody_removed(start, digest, steps, embed):
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "catalog.sqlite")) as library:
        (folder := Path(scratch, "photos")).mkdir()
        story = Story(library, folder, start, digest)
        for verb, *arguments in [*steps, ("save", embed)]:
            before = story.shown()
            getattr(story, verb)(*arguments)
            assert before - story.removed <= story.shown()
            assert story.removed.isdisjoint(story.shown())
            assert story.photo().facts.caption == story.caption
