import re
from pathlib import Path

from tagbrowser.library import Library


def test_the_public_methods_are_exactly_the_documented_ones():
    page = (Path(__file__).parents[1] / "docs" / "command-line.md").read_text(encoding="utf-8")
    table = page.partition("| For | Methods |")[2].partition("\n\n")[0]
    assert {name for name in vars(Library) if not name.startswith("_")} == set(re.findall(r"`(\w+)`", table))
