"""The steps that the tests of this package share."""

import json
import os
import re
import subprocess
from dataclasses import replace

from hypothesis import strategies as st

from tagbrowser.core import keywords, precedence
from tagbrowser.media import read, scan, write
from tagbrowser.media.files import Span
from tagbrowser.media.formats import jpeg, jpeg_embed, splices
from tagbrowser.media.metadata import reviser, source, update
from tagbrowser.records import Wanted
from tagbrowser.settings import SaveOptions


def readings(folder):
    groups = scan.stem_groups(scan.list_folder(str(folder)))
    return [reading for group in groups for reading in read.read_group(group)]


def reading_of(path):
    groups = scan.stem_groups(scan.list_folder(str(path.parent)))
    group = next(group for group in groups if path.name in group.images)
    return next(reading for reading in read.read_group(group) if str(path) in reading.files)


def plan(reading, keywords, **options):
    return write.plan(reading, Wanted(tuple(keywords), reading.values), SaveOptions(**options)).writes


def save(path, keywords, **options):
    writes = plan(reading_of(path), keywords, **options)
    for planned in writes:
        write.commit(planned, "test")
    return writes


def facts_of(path):
    reading = reading_of(path)
    stored = reading.stored
    turned = replace(stored, width=stored.height, height=stored.width)
    return precedence.with_values(turned if precedence.orientation(reading.values) > 4 else stored, reading.values)


def embedded(data, keywords):
    """A JPEG's bytes with these keywords."""
    container = jpeg.read(Span.of(data))
    old = source.blocks_of(container)
    before = source.of_image("", container, old)
    new = update.embedded(before, old, Wanted(tuple(keywords)), [before], container.exif)
    changes = sorted(jpeg_embed.splices(data, old, new, reviser.SaveReviser.of(before, Wanted(tuple(keywords)))))
    return splices.apply(data, changes), changes


def said_by(data):
    container = jpeg.read(Span.of(data))
    return source.of_image("", container, source.blocks_of(container))


def names_in(folder):
    return sorted(os.listdir(folder))


def tags(exiftool, *paths):
    call = [exiftool, "-q", "-j", "-n", "-a", "-G1", *map(str, paths)]
    return json.loads(subprocess.run(call, capture_output=True).stdout)


_levels = st.text(st.characters() | st.sampled_from("/\\,;&<>\"' ö東"), min_size=1, max_size=30)
_keywords = st.lists(_levels, min_size=1, max_size=3).map(lambda levels: keywords.clean("|".join(levels)))
keyword_lists = st.lists(_keywords.filter(bool), max_size=6).map(lambda paths: tuple(dict.fromkeys(paths)))


def subjects(path):
    """The flat keywords of a JPEG in their order: its sidecar's if it has one, read with no code of the product's."""
    sidecar = path.with_name(f"{path.name}.xmp")
    data = (sidecar if sidecar.exists() else path).read_bytes()
    return re.findall("<rdf:li>(.*?)</rdf:li>", re.search(b"<dc:subject.*?</dc:subject>", data, re.DOTALL)[0].decode())
