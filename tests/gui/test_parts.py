"""The pieces that need no window."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from tagbrowser.core import keywords
from tagbrowser.gui.app.application import open_library
from tagbrowser.gui.app.system_check import obstacle
from tagbrowser.gui.browse.grid.geometry import Geometry
from tagbrowser.gui.jobs.lane import Lane
from tagbrowser.gui.sidebar import summary
from tagbrowser.gui.widgets.completion import completions, split_last
from tagbrowser.library import Library
from tagbrowser.records import Keyword, Section
from tests import toys

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack Qt's libraries")


@given(st.lists(st.tuples(st.integers(1, 12), st.booleans()), min_size=1, max_size=6), st.integers(50, 900))
def test_each_shown_tile_is_found_where_it_lies_and_the_keys_visit_them_in_order(groups, width):
    stops = np.cumsum([size for size, _ in groups]).tolist()
    sections = [Section("label", stop - size, stop) for (size, _), stop in zip(groups, stops, strict=True)]
    geometry = Geometry(sections, [at for at, (_, hidden) in enumerate(groups) if hidden], width, 100, 20, 30)
    shown = np.flatnonzero(geometry.shown()).tolist()
    assert [at for _, span in geometry.between(0, geometry.height) for at in span] == shown
    for position, following in zip(shown, shown[1:] + shown[-1:], strict=True):
        x, y = geometry.corner(position)
        assert geometry.position_at(x, y) == geometry.position_at(x, y + geometry.cell_height - 1) == position
        assert geometry.beside(position, 1) == following
        assert geometry.above_or_below(position, 1) in shown[shown.index(position) :]


def test_completion_prefers_the_owners_words_and_ignores_case_and_accents():
    known = completions(
        {Keyword("Places|Föhr"): 1, Keyword("fog"): 9, Keyword("old fort"): 20}, ["Nature|forest", "Sky|Fog"]
    )
    assert known.matching("FO") == ["fog", "Places|Föhr", "old fort", "Nature|forest"]
    assert known.matching("places > f") == ["Places|Föhr"]
    assert split_last('a, "b, c", "d, e') == ('a, "b, c", ', '"d, e')


@given(st.text(alphabet="ab ,;>|東", min_size=1).map(keywords.clean).filter(bool))
def test_a_keyword_that_is_copied_is_pasted_as_itself(keyword):
    assert keywords.parse_typed(keywords.as_typed(keyword)) == [keyword]


def test_a_superseded_task_is_not_heard_from_and_results_arrive_on_the_gui_thread(qtbot):
    heard, gate, owner = [], threading.Event(), QObject()
    lane = Lane("test", (), heard.append, owner, is_low=False)
    for answer in ("old", "new"):
        lane.submit(
            lambda job, answer=answer: gate.wait() and answer,
            lambda x: heard.append((x, threading.current_thread())),
            key=1,
        )
    gate.set()
    qtbot.waitUntil(lambda: not lane.is_busy())
    lane.begin_stopping(finish=False)
    lane.wait()
    assert heard == [("new", threading.main_thread())]


@linux_only
def test_a_missing_library_gives_the_line_that_installs_it(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name == "apt")
    message = obstacle({"DISPLAY": ":0"}, lambda library: "cursor" not in library and "EGL" not in library)
    assert message.endswith("sudo apt install libegl1 libxcb-cursor0")
    assert obstacle({"QT_QPA_PLATFORM": "offscreen"}, lambda library: "xcb" not in library) is None


def run_window(**environment):
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    call = [sys.executable, "-m", "tagbrowser"]
    return subprocess.run(call, env=kept | environment, capture_output=True, text=True, timeout=60)


@linux_only
@pytest.mark.parametrize("environment", [{}, {"DISPLAY": "/no/such/display:0"}])
def test_with_no_display_there_is_a_message_and_no_abort(environment):
    done = run_window(**environment)
    assert done.returncode == 1 and done.stderr.splitlines()[-1].startswith(("tagbrowser: ", "  sudo "))


def test_a_second_window_is_refused_plainly():
    with Library() as library, library.catalog.window_lock():
        done = run_window(QT_QPA_PLATFORM="offscreen")
    assert done.returncode == 1 and "already open" in done.stderr


def test_a_damaged_catalogue_offers_its_backup(qtbot, folder):
    toys.shoots(folder)
    with Library() as library:
        library.index(folder)
    library.locations.catalog.write_bytes(b"ruin" * 5000)
    QTimer.singleShot(0, lambda: qtbot.keyClick(QApplication.activeModalWidget(), "\r"))
    with open_library(None) as restored:
        assert restored.count() == 18


def test_the_keyword_tree_follows_counts_as_if_it_were_made_anew(library, shoots):
    def seen(words):
        return list(words.nodes), words.completions, dict(words.entries), words.uses

    library.describe_keyword(Keyword("Jobs|Acme", listed=True))
    words, ids = summary.words(library), library.ids()
    for edit, keyword in [(library.add, "sea"), (library.add, "Jobs|Acme"), (library.remove, "sea")]:
        edit(ids, [keyword])
        before, words = words, summary.words(library, words)
        assert seen(before) != seen(words) == seen(summary.words(library))
        assert (words.branches is before.branches) == (edit == library.add)
