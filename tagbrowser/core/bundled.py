"""Where the files of resources/ are: inside the package once installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def resource(name: str) -> Path:
    installed = _PACKAGE / "resources"
    return (installed if installed.is_dir() else _PACKAGE.parent / "resources") / name


def manual() -> Path:
    """Return the folder that holds README.md and docs/."""
    return resource("manual") if resource("manual").is_dir() else _PACKAGE.parent
