"""The files that Google publishes, pinned by revision and checksum."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.model"


@dataclass(frozen=True)
class File:
    name: str
    size: int
    sha256: str


FILES = (
    File(TOKENIZER, 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"),
    File(WEIGHTS, 1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
)


def sha256(file: Path, on_progress: Callable[[int], None] = lambda done: None) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(4_000_000):
            digest.update(block)
            on_progress(stream.tell())
    return digest.hexdigest()
