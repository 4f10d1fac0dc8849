import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "research.md"


def test_the_examples_print_what_their_comments_say(capsys):
    code = "".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    promised = re.findall(r"^print\(.*  # (.*)$", code, re.MULTILINE)
    exec(compile(code, PAGE.name, "exec"), {})
    assert promised
    assert capsys.readouterr().out.splitlines() == promised
