"""Stands in for a kill: from some point on, the process can change nothing more."""

import os
import shutil
from contextlib import suppress
from itertools import count

import pytest

from tagbrowser.catalog.database import Database
from tagbrowser.media import atomic


class Killed(BaseException):
    pass


def is_killed(work, after):
    """Run `work` in a process that can change nothing more after that many renames, removals and transactions."""
    effects = count()

    def mortal(effect):
        def run(*arguments, **options):
            if next(effects) >= after:
                raise Killed
            return effect(*arguments, **options)

        return run

    with pytest.MonkeyPatch.context() as patched, suppress(Killed):
        for owner, name in ((Database, "write"), (atomic, "_rename_exclusively"), (os, "remove"), (shutil, "rmtree")):
            patched.setattr(owner, name, mortal(getattr(owner, name)))
        work()
        return False
    return True
