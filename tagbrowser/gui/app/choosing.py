"""The window as a notebook opens it: on a list of photos, to give a selection back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagbrowser.gui.app.location import Subset
from tagbrowser.gui.app.window import Window
from tagbrowser.gui.browse.grid.canvas import sections_of


@contextmanager
def choosing(window: Window, path: Path) -> Iterator[None]:
    """Show the photos that a JSON file lists, and afterwards replace its list by the selected ones."""
    asked = json.loads(path.read_text(encoding="utf-8"))
    ids, title = tuple(asked["ids"]), asked["title"]
    window.workspace.show_subset(Subset(title, ids, tuple(sections_of([(title, len(ids))]))))
    window.session.notify(
        "The photos that you select here go back to your notebook.", "choosing", "Send back", window.close
    )
    yield
    path.write_text(json.dumps({"ids": window.workspace.with_stacked(window.session.selection.tolist())}))
