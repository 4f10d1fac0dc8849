"""The English for each action in the undo history. The catalogue stores only the `Action`."""

from collections.abc import Collection

from tagbrowser.core import culling, keywords
from tagbrowser.core.fields import FIELDS
from tagbrowser.records import Action, ActionKind

MOST_NAMED = 3  # more keywords or fields than this are only counted
# The steps after which other photos are there, or the same ones have other paths or look different.
ON_FILES: frozenset[ActionKind] = frozenset(
    {"move_files", "rename_files", "move_folder", "trash", "untrash", "import_card", "turn"}
)

# {0} and {1} are the action's names. `label` defines the other placeholders.
_TEMPLATES: dict[ActionKind, str] = {
    "text": "{0}",
    "add": "Add {keywords}",
    "remove": "Remove {keywords}",
    "accept": "Accept {keywords}",
    "reject": "Reject {keywords}",
    "review": "Review {keywords}",
    "fix": "Fix {keywords}",
    "rename_keyword": "Rename “{0}” to “{1}”",
    "merge_keyword": "Merge “{0}” into “{1}”",
    "move_keywords": "Move {count:,} keywords",
    "merge_keywords": "Merge {count:,} keywords",
    "delete_keywords": "Delete {keywords}",
    "describe_keywords": "Change {keywords}",
    "import_keywords": "Import a list of {count:,} keywords",
    "import_catalog": "Import the catalogue “{file}”",
    "import_labels": "Import the labels of “{file}”",
    "make_private": "Keep {keywords} out of exported files",
    "make_public": "Export {keywords}",
    "set_fields": "Set the {fields}{to_value}",
    "shift_time": "Change the {fields}",
    "clear_fields": "Clear the {fields}",
    "mark_done": "Mark as done",
    "reopen": "Mark as not done",
    "pin": "Put {keywords} first",
    "unpin": "Unpin {keywords}",
    "order_by_relevance": "Order the keywords by relevance",
    "order_as_in_files": "Order the keywords as in the files",
    "accept_drafts": "Accept the drafted {both_fields}",
    "accept_estimates": "Accept the estimated {both_fields}",
    "gather": "Gather the copies’ keywords and stars",
    "name_faces": "Name {keywords}",
    "reject_faces": "Not {keywords}",
    "group_faces": "Group {faces}",
    "ignore_faces": "Ignore {faces}",
    "move_regions": "Move the names in {file} with its changed picture",
    "start_collection": "Start the collection “{0}”",
    "add_to_collection": "Add to “{0}”",
    "remove_from_collection": "Take out of “{0}”",
    "rename_collection": "Rename “{0}” to “{1}”",
    "delete_collection": "Delete the collection “{0}”",
    "save_search": "Save the search “{0}”",
    "drop_missing_edits": "Drop the edits of missing photos",
    "move_missing_edits": "Move the edits of a missing photo",
    "outside_edit": "Another program changed {changes}{in_file}",
    "move_files": "Move to the folder “{file}”",
    "rename_files": "Rename the files as “{0}”",
    "move_folder": "Move the folder “{0}” to “{file}”",
    "trash": "Move to the trash",
    "untrash": "Bring back from the trash",
    "import_card": "Import from “{file}”",
    "turn": "Turn {value}",
}


def on_keywords(kind: ActionKind, paths: Collection[str], most: int = MOST_NAMED) -> Action:
    """Make an action that keeps no more of the keywords than its label shows: their last levels, or their count."""
    return Action(kind, tuple(map(keywords.leaf, paths)) if len(paths) <= most else (), len(paths))


def label(action: Action) -> str:
    """Return the sentence that History shows for an action."""
    fields = [FIELDS[name].label for name in action.fields]
    words = [f"“{name}”" for name in action.names] or [f"{action.count:,} keywords"] * bool(action.count)
    value = "rejected" if action.value == culling.REJECTED else action.value
    text = _TEMPLATES[action.kind].format(
        *action.names,
        count=action.count,
        keywords=", ".join(words),
        faces=f"{action.count:,} face{'s' * (action.count != 1)}",
        fields=", ".join(fields),
        both_fields=" and ".join(fields),
        changes=", ".join([*(fields if len(fields) <= MOST_NAMED else [f"{len(fields):,} fields"]), *words]),
        value=value,
        to_value=value and f" to {value}",
        file=action.file,
        in_file=action.file and f" in {action.file}",
    )
    return text.encode(errors="replace").decode()  # a file's name need not be valid Unicode
