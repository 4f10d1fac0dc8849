"""The commands and their options."""

import argparse
import difflib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from tagbrowser.cli import evaluate
from tagbrowser.settings import AgencyName, CardOptions, Clustering, FeatureKind, Method

_EPILOG = """\
With a FOLDER or nothing in place of a command, tagbrowser opens its window.
Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but some files were skipped or not saved."""
_CATALOG_HELP = "use this catalogue (default: TAGBROWSER_CATALOG, or the one in your data folder)"


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"tagbrowser {version('tagbrowser')}")
        parser.exit()


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number of at least 1")
    return int(text)


def _old_and_new(text: str) -> tuple[str, str]:
    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "=" and 0 < at < len(text) - 1]
    if not splits:
        raise argparse.ArgumentTypeError(f"“{text}” is not of the form OLD=NEW")
    return next((pair for pair in splits if os.path.isdir(pair[1])), splits[0])  # a folder's name may have a = too


def _command(
    commands: Any, name: str, summary: str, *, path: bool = False, json: bool = False
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--catalog", type=Path, metavar="FILE", default=argparse.SUPPRESS, help=_CATALOG_HELP)
    if path:
        parser.add_argument("path", metavar="PATH", help="a photo, or a folder with its subfolders")
    if json:
        parser.add_argument("--json", action="store_true", help="print JSON Lines")
    return parser


def _features_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--features", choices=get_args(FeatureKind), help="default: model if installed, else hsv")


def _method_options(parser: argparse.ArgumentParser) -> None:
    _features_option(parser)
    parser.add_argument("--paper", action="store_true", help="use the paper's own parameters, unscaled")
    parser.add_argument(
        "--set",
        type=evaluate.assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a method's parameter",
    )


def _add_questions(commands: Any) -> None:
    _command(commands, "list", "Show photos and their recorded metadata.", path=True, json=True)
    suggest = _command(commands, "suggest", "Rank new keywords for photos.", path=True, json=True)
    suggest.add_argument("--top", type=_count, metavar="N", help="the best N, however weak")
    suggest.add_argument("--more", action="store_true", help="up to 50 that are worth having")
    suggest.add_argument("--method", choices=get_args(Method), default="auto")
    which = suggest.add_mutually_exclusive_group()
    which.add_argument("--own", action="store_true", help="rank the keywords that the photos have instead")
    which.add_argument("--all", action="store_true", help="rank those and new ones in one list")
    suggest.add_argument("--wordnet", type=Path, metavar="FOLDER", help="WordNet, for the tag filter of --paper")
    _method_options(suggest)
    search = _command(commands, "search", "Find photos, in clusters.", path=True, json=True)
    search.add_argument("query", metavar="QUERY", nargs="?", default="", help="an empty query is every photo")
    search.add_argument("--limit", type=_count, metavar="N", help="the best N, however weak")
    search.add_argument("--weaker", action="store_true", help="also the photos that are no sure matches")
    search.add_argument("--clustering", choices=get_args(Clustering), default="auto")
    search.add_argument("--detail", type=int, choices=range(-3, 4), default=0, help="fewer or more clusters")
    _method_options(search)
    _command(commands, "faces", "List faces, with their groups and names.", path=True, json=True)
    _command(commands, "duplicates", "List identical files, edited copies and bursts.", path=True, json=True)
    audit = _command(commands, "audit", "Find problems in existing keywords.", path=True, json=True)
    audit.add_argument(
        "--fix",
        action="append",
        default=[],
        choices=("missing", "doubtful", "variant", "technical"),
        help="carry out the proposals of this kind, as one undo step",
    )


def _add_edits(commands: Any) -> None:
    for name, summary in (
        ("add", "Add keywords, or accept suggested ones."),
        ("remove", "Take keywords off photos."),
        ("reject", "Never suggest these keywords for these photos."),
    ):
        edit = _command(commands, name, summary, path=True)
        edit.add_argument("keywords", metavar="KEYWORD", nargs="+", help="levels are joined by |, as in Places|Mull")
    change = _command(commands, "set", "Edit stars, captions, dates and places. An empty text clears one.", path=True)
    change.add_argument("--rating", choices=(*"012345", "rejected", ""), metavar="0..5|rejected")
    change.add_argument("--flag", choices=("pick", "reject", ""), metavar="pick|reject")
    change.add_argument("--done", choices=("yes", "no"), help="say that its keywords are finished")
    change.add_argument("--first", nargs="+", default=[], metavar="KEYWORD", help="put these first, in this order")
    for name in ("label", "title", "caption", "creator", "copyright", "sublocation", "city", "state", "country"):
        change.add_argument(f"--{name}", metavar="TEXT")
    change.add_argument("--taken", metavar="WHEN", help="such as 1987-06-14T12:00:00, 14 June 1975 or 1970s")
    change.add_argument("--shift", metavar="=-01:30:00", help="move the capture time, also by days: =+365d")
    change.add_argument("--gps", dest="position", metavar="=PLACE", help="a town, or a position as a map gives it")
    change.add_argument("--turn", type=int, choices=(90, 180, 270), help="clockwise, by the orientation alone")
    change.add_argument("--preset", action="store_true", help="the name and copyright that were kept in the window")
    accept = _command(commands, "accept", "Make facts of estimated dates and places, or of drafted texts.", path=True)
    accept.add_argument("names", nargs="+", choices=("taken", "position", "title", "caption"))
    clock = _command(commands, "clock", "Find cameras whose clock was wrong, or put one right.", path=True, json=True)
    way = clock.add_mutually_exclusive_group()
    way.add_argument("--fix", action="store_true", help="shift the photos as proposed")
    way.add_argument("--by", nargs=2, metavar=("PHOTO", "WHEN"), help="PHOTO was taken then; shift the others with it")
    clock.add_argument("--query", default="", help="only the photos that this search finds")
    tracks = _command(commands, "tracks", "Show the GPS tracks, or add one from outside the library.", json=True)
    tracks.add_argument("--add", nargs="+", default=[], metavar="FILE")
    tracks.add_argument("--remove", nargs="+", default=[], metavar="NAME", help="one that was added")
    drafts = _command(commands, "drafts", "Show the drafted titles and captions.", path=True, json=True)
    for name in ("title", "caption"):
        drafts.add_argument(f"--{name}", metavar="PATTERN", help="draft by this pattern from now on")
    order = _command(commands, "order", "Order photos' keywords by relevance, or as in their files.", path=True)
    order.add_argument("by", choices=("relevance", "files"))
    _command(commands, "undo", "Take back the last edit.")
    _command(commands, "redo", "Make the last undone edit again.")
    save = _command(commands, "save", "Write unsaved keywords to sidecars.", path=True)
    save.add_argument("--embed", action="store_true", help="write into JPEGs, where that is safe")
    save.add_argument("--embed-all", action="store_true", help="and into DNG, TIFF, PNG and WebP files")
    save.add_argument("--sidecar-name", choices=("full", "stem"), help="name a new one IMG.jpg.xmp, or IMG.xmp")
    save.add_argument("--again", action="store_true", help="also write keywords that are already in sidecars")
    _command(commands, "revert", "Give photos that were saved into their original bytes back.", path=True)
    missing = _command(
        commands, "missing", "Show, move or drop the unsaved keywords of photos that are gone.", json=True
    )
    missing.add_argument("path", metavar="PATH", nargs="?", help="where a photo was, or a folder (default: all)")
    fate = missing.add_mutually_exclusive_group()
    fate.add_argument("--move-to", metavar="PHOTO", help="give them to this photo")
    fate.add_argument("--drop", action="store_true")


def _add_collections(commands: Any) -> None:
    parser = _command(commands, "collection", "Gather photos. collection:NAME searches one.")
    actions = parser.add_subparsers(dest="action", required=True)
    _command(actions, "list", "Show the collections and saved searches.", json=True)
    for action, summary, more in (
        ("add", "Put photos into a collection, starting it if need be.", ["path"]),
        ("remove", "Take photos out of a collection.", ["path"]),
        ("save", "Keep a search as a collection that stays current.", ["query"]),
        ("rename", "Rename a collection.", ["new"]),
        ("delete", "Delete a collection. Its photos stay.", []),
    ):
        each = _command(actions, action, summary)
        for name in ("name", *more):
            each.add_argument(name, metavar=name.upper())
        if more == ["path"]:
            each.add_argument("--query", default="", help="only the photos that this search finds")


def _add_files(commands: Any) -> None:
    card = _command(commands, "import", "Copy what is new from a card, verify it, and index it.", json=True)
    card.add_argument("source", metavar="SOURCE", help="the card, or any folder; it is never changed")
    card.add_argument("folder", metavar="FOLDER", help="where the photos go")
    card.add_argument("--folders", default=CardOptions.folders, metavar="PATTERN", help="default: %(default)s")
    card.add_argument("--names", default=CardOptions.names, metavar="PATTERN", help="such as {date}-{n}")
    card.add_argument("--keyword", action="append", default=[], help="give every photo this keyword")
    card.add_argument("--preset", action="store_true", help="and the name and copyright that were kept in the window")
    card.add_argument("--second-copy", metavar="FOLDER", help="also copy the files there")
    move = _command(commands, "move", "Move photos, with all their files.", path=True, json=True)
    move.add_argument("folder", metavar="FOLDER", help="where they go, in the subfolders that they have under PATH")
    move.add_argument("--whole-folder", action="store_true", help="PATH itself becomes FOLDER, with every file in it")
    rename = _command(commands, "rename", "Rename photos, with all their files.", path=True, json=True)
    rename.add_argument("pattern", metavar="PATTERN", help="such as {date}-{n}; also {name}, {title} and {camera}")
    trash = _command(commands, "trash", "Move the rejected photos to the trash.", path=True, json=True)
    trash.add_argument("--bring-back", action="store_true", help="return the photos that were there from the trash")
    for each in (move, rename, trash):
        each.add_argument("--query", default="", help="only the photos that this search finds")
    for each in (card, move, rename, trash):
        each.add_argument("--dry-run", action="store_true", help="only show what would be done")


def _add_upkeep(commands: Any) -> None:
    _command(commands, "index", "Add or refresh a folder.").add_argument("folder", metavar="FOLDER")
    _command(commands, "folders", "Show the opened folders.")
    relocate = _command(commands, "relocate", "Say where a folder has moved to.")
    relocate.add_argument("old", metavar="OLD")
    relocate.add_argument("new", metavar="NEW")
    forget = _command(commands, "forget", "Remove a folder from the catalogue. Its files stay.")
    forget.add_argument("folder", metavar="FOLDER")
    forget.add_argument(
        "--discard-unsaved", action="store_true", help="even if it has unsaved edits, or photos in collections"
    )
    restore = _command(commands, "restore", "Replace a damaged catalogue by its backup.").add_mutually_exclusive_group()
    restore.add_argument("--from", dest="backup", type=Path, metavar="FILE", help="this backup, not the newest")
    restore.add_argument("--empty", action="store_true", help="start an empty catalogue instead")
    backup = _command(commands, "backup", "Also back up your decisions to a folder, from now on.")
    where = backup.add_mutually_exclusive_group()
    where.add_argument("folder", metavar="FOLDER", nargs="?", help="such as the photos' drive (default: the last one)")
    where.add_argument("--off", action="store_true", help="stop that; the backups there stay")
    model = _command(commands, "model", "Install, show or remove the model.")
    model.add_argument("action", choices=("install", "status", "remove"))
    model.add_argument("which", nargs="?", choices=("faces", "text"), help="those that find people, or read text")
    model.add_argument("--from", dest="source", type=Path, metavar="FOLDER", help="install from files, offline")
    _command(commands, "self-test", "Check this installation.")


def _add_exchange(commands: Any) -> None:
    keywords = _command(commands, "keywords", "Show the keyword list, or exchange it with Lightroom.", json=True)
    direction = keywords.add_mutually_exclusive_group()
    direction.add_argument("--import", dest="source", type=Path, metavar="FILE")
    direction.add_argument("--export", dest="target", type=Path, metavar="FILE")
    direction.add_argument("--private", metavar="KEYWORD", help="keep it, and all below it, out of exported files")
    direction.add_argument("--not-private", metavar="KEYWORD")
    summary = "Take over the work in a catalogue of Lightroom, digiKam or tagbrowser."
    other = _command(commands, "import-catalog", summary, json=True)
    other.add_argument("file", type=Path, metavar="FILE")
    other.add_argument(
        "--root", type=_old_and_new, action="append", default=[], metavar="OLD=NEW", help="where a folder is now"
    )
    other.add_argument("--keep-files", action="store_true", help="where a photo's files say otherwise, they count")
    other.add_argument("--dry-run", action="store_true", help="only show what would be taken, and what would not")
    deliver = _command(commands, "deliver", "Make JPEG copies for other people.", path=True, json=True)
    deliver.add_argument("folder", metavar="FOLDER", help="where they go; nothing there is replaced")
    deliver.add_argument("--query", default="", help="only the photos that this search finds")
    deliver.add_argument("--keep-location", action="store_true", help="leave the position in")
    deliver.add_argument("--preset", metavar="NAME", help="start from the options of this name")
    deliver.add_argument("--keep-as", metavar="NAME", help="keep these options as a preset")
    deliver.add_argument("--csv", choices=get_args(AgencyName), help="also write this agency's spreadsheet")
    deliver.add_argument("--max-keywords", type=_count, metavar="N", help="only the first so many")
    deliver.add_argument("--names", metavar="PATTERN", help="such as {date}-{n}; also {name}, {title} and {camera}")
    deliver.add_argument("--quality", type=_count, metavar="N", help="up to 100 (default: 92)")
    deliver.add_argument("--watermark", metavar="TEXT")
    deliver.add_argument("--dry-run", action="store_true", help="only say what the agency would refuse")
    form = deliver.add_mutually_exclusive_group()
    form.add_argument("--size", type=_count, metavar="PIXELS", help="of the long side, at most (default: full size)")
    form.add_argument("--originals", action="store_true", help="copy the files as they are, with their sidecars")
    export = _command(commands, "export", "Write photos' keywords (FILE.csv) or features (FILE.npz).", path=True)
    export.add_argument("file", type=Path, metavar="FILE")
    _features_option(export)
    labels = _command(commands, "labels", "Import a dataset's labels as keywords, or export them as they came.")
    labels.add_argument("direction", choices=("import", "export"))
    labels.add_argument("folder", metavar="FOLDER")
    labels.add_argument("file", metavar="FILE", help="a CSV, COCO JSON or NUS-WIDE's tags")
    labels.add_argument("--like", metavar="FILE", help="which imported file to export, if there were several")
    evaluate.add_arguments(_command(commands, "evaluate", "Measure the methods, and your own, on labelled photos."))


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tagbrowser",
        description="Keyword a photo library offline, in your own words.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    parser.add_argument("--catalog", type=Path, metavar="FILE", help=_CATALOG_HELP)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    window = _command(commands, "window", "Open the window.")
    window.add_argument("folder", metavar="FOLDER", nargs="?")
    window.add_argument("--choose", type=Path, help=argparse.SUPPRESS)  # how `notebook.select` asks for a selection
    for add in (_add_questions, _add_edits, _add_collections, _add_files, _add_upkeep, _add_exchange):
        add(commands)

    words = list(argv)
    at = 2 if words[:1] == ["--catalog"] else 1 if words and words[0].startswith("--catalog=") else 0
    if len(words) <= at or not (words[at] in commands.choices or words[at].startswith("-")):
        if len(words) > at and not os.path.exists(words[at]):
            for meant in difflib.get_close_matches(words[at], commands.choices, 1):
                parser.error(f"there is no command or folder “{words[at]}”. Did you mean “{meant}”?")
        words.insert(at, "window")
    args, extra = parser.parse_known_args(words)
    # A query may start with a minus, which argparse takes for an option.
    if args.command == "search" and not args.query and len(extra) == 1 and not extra[0].startswith("--"):
        args.query = extra.pop()
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return args
