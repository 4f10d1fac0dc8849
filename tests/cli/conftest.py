import json

import pytest

from tagbrowser.cli.arguments import parse
from tagbrowser.cli.main import run_command


@pytest.fixture
def run(capsys):
    def run(*words, status=0):
        assert run_command(parse(list(map(str, words)))) == status
        printed = capsys.readouterr()
        return (
            [json.loads(line) for line in printed.out.splitlines()] if "--json" in words else printed.out + printed.err
        )

    return run
