"""The dialogs that are shown when the window cannot open."""

from pathlib import Path

from tagbrowser.errors import DamagedCatalog
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit

QUIT, RESTORE, START_AFRESH = 0, 1, 2
_SAFE = "Your photos are not affected, and keywords that were saved are read back from them. The damaged file is kept."


def refusal(text: str) -> Dialog:
    dialog = Dialog(None, "tagbrowser")
    dialog.add_buttons(None, "Close")
    dialog.lay_out(kit.label(text, wrap=True))
    return dialog


def damage(error: DamagedCatalog) -> Dialog:
    """Make the dialog for a damaged catalogue. Its result is QUIT, RESTORE or START_AFRESH."""
    dialog = Dialog(None, "The catalogue is damaged", 520)
    dialog.add_buttons("Restore the backup" if error.backup else None, "Quit")
    dialog.add_action("Start an empty catalogue", lambda: dialog.done(START_AFRESH))
    dialog.lay_out(kit.label(str(error), wrap=True), kit.label(_SAFE, "dim", wrap=True))
    return dialog


def deleted(backup: Path) -> Dialog:
    """Make the dialog for a deleted catalogue. Any result but RESTORE means to go on with an empty one."""
    dialog = Dialog(None, "The catalogue is missing", 520)
    dialog.add_buttons("Restore the backup", "Start an empty catalogue")
    text = (
        f"There is a backup from {backup.stem}, with your folders, unsaved keywords and history. It is kept either way."
    )
    dialog.lay_out(kit.label(text, wrap=True), kit.label(str(backup), "dim", wrap=True))
    return dialog
