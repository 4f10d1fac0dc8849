"""Runs one command, and turns its failure into a message and an exit status."""

import argparse
import errno
import os
import shlex
import sys
from collections.abc import Callable
from contextlib import closing

from tagbrowser.cli import collections, edits, evaluate, files, imports, labels, maintenance, output, questions, travels
from tagbrowser.errors import DamagedCatalog, TagbrowserError
from tagbrowser.library import Library
from tagbrowser.progress import Job

_INTERRUPTED = 130
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
# A command that may leave files out returns its exit status.
_COMMANDS: dict[str, Callable[[argparse.Namespace, Library, Job], int | None]] = {
    "list": questions.list_photos,
    "suggest": questions.suggest,
    "search": questions.search,
    "faces": questions.faces,
    "duplicates": questions.duplicates,
    "set": edits.set_fields,
    "accept": edits.accept,
    "clock": travels.clock,
    "tracks": travels.tracks,
    "drafts": edits.drafts,
    "order": edits.order,
    "audit": questions.audit,
    **dict.fromkeys(("add", "remove", "reject"), edits.change),
    "undo": edits.undo,
    "redo": edits.redo,
    "save": edits.save,
    "revert": edits.revert,
    "missing": edits.missing,
    "keywords": edits.keyword_list,
    "export": questions.export,
    "collection": collections.collection,
    "deliver": collections.deliver,
    "import-catalog": imports.import_catalog,
    "backup": imports.backup,
    "import": files.import_card,
    "move": files.move,
    "rename": files.rename,
    "trash": files.trash,
    "index": maintenance.index,
    "folders": maintenance.folders,
    "relocate": maintenance.relocate,
    "forget": maintenance.forget,
    "model": maintenance.model,
    "labels": labels.labels,
    "evaluate": evaluate.run,
}


def run_command(args: argparse.Namespace) -> int:
    try:
        status = _run(args)
        sys.stdout.flush()
        return status
    except DamagedCatalog as error:
        advice = "`tagbrowser restore` brings the backup back; " if error.backup else ""
        output.note(f"tagbrowser: {error} {advice}`tagbrowser restore --empty` starts a new catalogue.")
    except TagbrowserError as error:
        output.note(f"tagbrowser: {error}")
    except KeyboardInterrupt:
        output.note("Stopped. What was finished is kept.")
        return _INTERRUPTED
    except OSError as error:
        if error.filename or error.errno not in _CLOSED_PIPE:
            output.note(f"tagbrowser: {error}")
            return output.FAILED
        # As in `tagbrowser list | head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return output.DONE
    return output.FAILED


def _run(args: argparse.Namespace) -> int:
    if args.command == "restore":
        return maintenance.restore(args)
    with Library(args.catalog) as library, closing(output.progress_bar) as bar:
        if backup := library.catalog.orphaned_backup():
            output.note(
                "The catalogue was missing, so an empty one has been started. Its unsaved keywords are in a backup. "
                f"To bring that back: tagbrowser restore --from {shlex.quote(str(backup))}"
            )
        return _COMMANDS[args.command](args, library, Job(bar)) or output.DONE
