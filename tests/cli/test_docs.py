"""docs/command-line.md against the product."""

import re
import sys
from pathlib import Path

from tagbrowser.cli import main
from tagbrowser.library import Library
from tests import toys

PAGE = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")


def test_the_python_example_keywords_the_untagged_photos(folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example", str(toys.shoots(folder, each=16))])
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    assert toys.as_a_stranger(folder)["blue15.jpg"] == {"sea", "boat"}


def test_every_command_is_described_and_every_method_named_exists():
    assert [command for command in main._COMMANDS if not re.search(f"`{command}[ `]", PAGE)] == []
    methods = re.findall(r"`(\w+)`", PAGE.partition("| For | Methods |")[2])
    assert methods and [name for name in methods if not hasattr(Library, name)] == []
