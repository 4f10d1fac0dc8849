"""Failures that a user can act on. Each message is a whole sentence that names the cause."""

from pathlib import Path

FACES_ARE_OFF = "Finding people is off. Turn it on in the People view, or run: tagbrowser model install faces"
NO_TEXT_TOWER = "Only part of the model is installed. Finish that in the window, or run: tagbrowser model install"


class TagbrowserError(Exception):
    """The base of the errors that front ends show as they are, with no traceback."""


class Cancelled(TagbrowserError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class InputError(TagbrowserError):
    """A keyword, query, parameter, list or dataset that cannot be used as given."""


class MediaError(TagbrowserError):
    """One file cannot be read or written. The message leaves out the path: the caller shows it."""


class FileChanged(MediaError):
    def __init__(self) -> None:
        super().__init__("Another program changed the file while it was being saved. Save again.")


class ModelError(TagbrowserError):
    """The model is missing, or could not be downloaded, prepared or loaded."""


class CatalogError(TagbrowserError):
    """The catalogue cannot be opened or changed."""


class Busy(CatalogError):
    """Another running tagbrowser is doing the same job on this catalogue."""


class DamagedCatalog(CatalogError):
    """The catalogue is corrupt. `backup` is the newest sound copy, if there is one."""

    def __init__(self, message: str, backup: Path | None) -> None:
        super().__init__(message)
        self.backup = backup
