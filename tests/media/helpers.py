"""The steps that the tests of this package share."""

import json
import os
import subprocess

from hypothesis import strategies as st

from tagbrowser import keywords
from tagbrowser.media import read, scan, write
from tagbrowser.settings import SaveOptions


def readings(folder):
    groups = scan.stem_groups(scan.list_folder(str(folder)))
    return [reading for group in groups for reading in read.read_group(group)]


def reading_of(path):
    groups = scan.stem_groups(scan.list_folder(str(path.parent)))
    group = next(group for group in groups if path.name in group.images)
    return next(reading for reading in read.read_group(group) if str(path) in reading.files)


def save(path, wanted, **options):
    writes = write.plan(reading_of(path), wanted, SaveOptions(**options))
    for planned in writes:
        write.commit(planned)
    return writes


def names_in(folder):
    return sorted(os.listdir(folder))


def tags(exiftool, *paths):
    call = [exiftool, "-q", "-j", "-n", "-a", "-G1", *map(str, paths)]
    return json.loads(subprocess.run(call, capture_output=True).stdout)


_levels = st.text(st.characters() | st.sampled_from("/,;&<>\"' ö東"), min_size=1, max_size=30)
_keywords = st.lists(_levels, min_size=1, max_size=3).map(lambda levels: keywords.clean("|".join(levels)))
keyword_lists = st.lists(_keywords.filter(bool), max_size=6).map(keywords.collapse)
