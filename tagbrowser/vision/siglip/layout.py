"""The layout of the model's folder, which may hold other people's files too.

An installation is one subfolder. The manifest names it and is replaced in one step, so there is always either the
old installation or the new one. The text tower is added to it later, and counts once the manifest lists it.
"""

import json
import os
import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from tagbrowser.core.files import replacing
from tagbrowser.vision.siglip.publisher import MODEL

FORMAT = 1

MANIFEST = "manifest.json"
LOCK = "tagbrowser-model.lock"
DOWNLOAD = "tagbrowser-model-download"
OWN_SUBFOLDER = re.compile(r"tagbrowser-model-(download|[0-9a-f]{8})")

# Within an installation. Each graph has a .weights file beside it, and each tower a .npz of probes.
IMAGE_GRAPH = "image.onnx"
ACCELERATED_GRAPH = "accelerated.onnx"
TEXT_GRAPH = "text.onnx"
TOKEN_TABLE = "text.tokens.npy"
TOKENIZER = "text.tokenizer"


@dataclass(frozen=True)
class Manifest:
    subfolder: str
    sha256: dict[str, str]  # by file name
    precision: dict[str, str]  # by graph
    cosine: dict[str, float]  # by graph: the mean cosine to float32 on the probes
    accelerator: str | None  # the ONNX Runtime provider that runs ACCELERATED_GRAPH
    model: str = MODEL.id
    format: int = FORMAT
    follows_flawed: bool = False  # see `flaws`

    @property
    def has_text_tower(self) -> bool:
        return TEXT_GRAPH in self.sha256

    def without_text_tower(self) -> "Manifest":
        return replace(self, sha256={name: each for name, each in self.sha256.items() if not name.startswith("text.")})


def read_manifest(folder: Path) -> Manifest | None:
    """Read the manifest, or return None if it is absent, damaged or another program's."""
    try:
        manifest = Manifest(**json.loads((folder / MANIFEST).read_bytes()))
        ours = (manifest.model, manifest.format) == (MODEL.id, FORMAT) and OWN_SUBFOLDER.fullmatch(manifest.subfolder)
    except (OSError, ValueError, TypeError):
        return None
    return manifest if ours else None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    for file in (folder / manifest.subfolder).iterdir():  # so that a power cut cannot leave a manifest without them
        with suppress(PermissionError), file.open("r+b") as stream:  # Windows: in use, so written long since
            os.fsync(stream.fileno())
    with replacing(folder / MANIFEST, folder / manifest.subfolder / MANIFEST) as draft:
        draft.write(json.dumps(asdict(manifest), indent=2).encode())


def new_subfolder(folder: Path) -> Path:
    subfolder = folder / f"tagbrowser-model-{secrets.token_hex(4)}"
    subfolder.mkdir()
    return subfolder


def own_subfolders(folder: Path) -> list[Path]:
    return [path for path in folder.glob("tagbrowser-model-*") if OWN_SUBFOLDER.fullmatch(path.name)]


def has_foreign_manifest(folder: Path) -> bool:
    """Return whether the manifest is another program's. An unreadable one beside an installation is ours, damaged."""
    has_installation = any(path.name != DOWNLOAD for path in own_subfolders(folder))
    return (folder / MANIFEST).exists() and read_manifest(folder) is None and not has_installation
