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
    is_meant: list[bool] = []

    def send() -> None:
        is_meant.append(True)
        window.close()

    window.workspace.show_subset(Subset(title, ids, tuple(sections_of([(title, len(ids))]))))
    window.session.notify("The photos that you select here go back to your notebook.", "choosing", "Send back", send)
    window.workspace.grid.touched.connect(lambda: is_meant.append(True))
    yield
    selected = window.session.selection.tolist()
    # The grid starts with its first photo selected, which nobody has chosen.
    chosen = selected if is_meant or selected != list(ids[:1]) else []
    path.write_text(json.dumps({"ids": window.workspace.with_stacked(chosen)}))
