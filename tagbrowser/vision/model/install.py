"""Installing and removing the model."""

from pathlib import Path

from tagbrowser.vision.model import layout

MODEL_ID = "siglip2-base-patch16-224@75de2d5"
DOWNLOAD_BYTES = 1_500_800_904 + 4_241_003


def is_installed(folder: Path) -> bool:
    return (folder / layout.MANIFEST).is_file()
