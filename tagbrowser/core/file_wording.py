"""The sentences in which the window and the command line describe work on files."""

import os
from collections.abc import Sequence

from tagbrowser.core import formatting
from tagbrowser.core.formatting import counted, file_size
from tagbrowser.records import CardItem, CardReport, FilePlan, Problem

_MOST_REASONS = 4


def planned(plan: FilePlan) -> str:
    """Say what a plan does, for a preview."""
    files = sum(len(batch.transfers) for batch in plan.batches)
    what, kind = f"{counted(len(plan.items))} ({counted(files, 'file')})", plan.action.kind
    if not plan.batches:
        sentence = "No photo there is rejected." if kind == "trash" and not plan.problems else "Nothing would change."
    elif kind == "trash":
        sentence = (
            f"To the trash: {counted(len(plan.items), 'rejected photo')} ({counted(files, 'file')}). {freed(plan)}"
        )
    elif kind == "move_folder":
        sentence = f"The folder moves to {plan.items[0].after}, with every file in it."
    else:
        sentence = (
            f"To {'rename' if kind == 'rename_files' else 'bring back' if kind == 'untrash' else 'move'}: {what}."
        )
    crossing = f"{file_size(plan.size)} is copied to another drive, and verified before it leaves this one."
    remarks = [crossing] * bool(plan.size and kind != "trash")
    remarks += [f"{plan.opens} becomes part of the library."] * bool(plan.opens)
    return " ".join([sentence, *remarks, *[f"Left as they are: {len(plan.problems):,}."] * bool(plan.problems)])


def left_alone(problems: Sequence[Problem]) -> list[str]:
    """Word what was left out, a line for each of the first few reasons."""
    reasons = list(formatting.by_reason(problems).items())
    lines = [f"Left alone: {formatting.some_names(paths, 3)}. {reason}" for reason, paths in reasons[:_MOST_REASONS]]
    more = sum(len(paths) for _, paths in reasons[_MOST_REASONS:])
    return lines + [f"And {more:,} more."] * bool(more)


def freed(plan: FilePlan) -> str:
    return f"Emptying the trash then frees {file_size(plan.size)}."


def _items(items: list[CardItem]) -> str:
    return formatting.items(len(items), sum(each.is_video for each in items))


def card_plan(report: CardReport) -> list[str]:
    new, known = report.with_status("new"), report.with_status("known")
    if not report.items:
        return ["There are no photos or videos there."]
    size = file_size(sum(each.size for each in new))
    return [
        (f"New: {_items(new)}, {size}." if new else "Nothing is new.")
        + f" You have {_items(known)} already." * bool(known),
        *[f"{file_size(report.lacking_room)} of that will not fit."] * bool(report.lacking_room),
        *_not_copied(report),
    ]


def _not_copied(report: CardReport) -> list[str]:
    thrown = [each.path for each in report.with_status("thrown_away")]
    groups = (
        ("Not copied again, since you rejected and removed them", thrown),
        ("Other files, which are not copied", report.others),
    )
    return [f"{words}: {formatting.some_names(paths)}." for words, paths in groups if paths]


def card_outcome(report: CardReport, second_copy: str | None) -> list[str]:
    if not (report.items or report.left):
        return ["There are no photos or videos there, so nothing was copied.", *_not_copied(report)]
    left = {each.path for each in report.left}
    new, known = ([each for each in report.with_status(status) if each.path not in left] for status in ("new", "known"))
    twice = f", also to {os.path.basename(second_copy)}" if second_copy else ""
    lines = [f"Copied and verified {_items(new)}{twice}." if new else "Nothing was copied."]
    lines += [f"Your copies of {_items(known)} match the card."] * bool(known) + _not_copied(report)
    if not report.is_verified:
        return [
            *lines,
            f"Do not format the card: {len(report.left):,} could not be copied or checked. Import it again to go on.",
        ]
    return [*lines, "The card can be formatted" + (", unless you want those." if _not_copied(report) else ".")]
