import os
import re
import shlex
import sys
from pathlib import Path

from tagbrowser.cli.arguments import parse
from tagbrowser.cli.main import run_command
from tests import toys

PAGE = (Path(__file__).parents[2] / "docs" / "research.md").read_text(encoding="utf-8")


def test_the_examples_run_and_print_what_their_comments_say(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    labels = toys.labelled(tmp_path)
    assert labels.read_text().startswith(re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1])
    Path("mine.py").write_text(re.search(r'title="mine.py"\n(.*?)```', PAGE, re.DOTALL)[1])
    commands = re.findall(r"tagbrowser (evaluate \S+ --[^`\n]*)", PAGE)
    assert [run_command(parse(shlex.split(command))) for command in commands] == [0, 0]
    assert capsys.readouterr().out.count("votes, power=8.0") == 2

    code = "".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
    promised = re.findall(r"^print\(.*  # (.*)$", code, re.MULTILINE)
    exec(compile(code, "research.md", "exec"), {})
    assert promised and capsys.readouterr().out.splitlines() == promised
    assert "hirota-tags-colours.csv" in os.listdir("run")
