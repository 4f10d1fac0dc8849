"""Compare the installed model with transformers on PyTorch: agreement on 100 photos and 100 texts, and speed.

    python -m benchmarks.model PHOTO_FOLDER --reference-python PYTHON_WITH_TORCH

Exits with 1 if either mean cosine is below 0.99. Speed is reported, not judged: it depends on the processor.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tagbrowser.errors import ModelError
from tagbrowser.settings import locations
from tagbrowser.vision.siglip.encoder import Encoder
from tagbrowser.vision.siglip.inputs import SIDE

COUNT = 100
MIN_COSINE = 0.99

SUBJECTS = (
    *("sunset", "a red squirrel", "Edinburgh Castle", "a wedding cake", "fog", "two children on a swing"),
    *("a steam train", "the Milky Way", "street food", "a kingfisher", "autumn leaves", "a lighthouse", "graffiti"),
    *("Grandma's 80th birthday", "a glacier", "a jazz band", "tulips", "a football match", "an empty car park"),
    "a black-and-white cat",
)
FRAMES = ("{}", "a photo of {}.", "{} at night", "a blurry close-up of {}, taken with a phone")
OTHER_TEXTS = (
    *("Straße im Schnee", "coucher de soleil sur la mer", "niños jugando en la playa", "città vecchia"),
    *("łódź na jeziorze", "İstanbul Boğazı", "зимний лес", "Ελληνικό νησί", "桜と富士山", "长城", "서울의 야경"),
    *("غروب الشمس في الصحراء", "חוף הים", "ताज महल", "ตลาดน้ำ", "🐶 🏖️", "50mm f/1.8 ISO 3200", "Places|UK|Mull"),
    "  stray   spaces ",
    "a very long caption that goes on about the harbour, " * 10,
)
TEXTS = [*(frame.format(subject) for subject in SUBJECTS for frame in FRAMES), *OTHER_TEXTS]


def sample(folder: Path) -> list[Path]:
    photos = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    if len(photos) < COUNT:
        sys.exit(f"{folder} has {len(photos)} JPEGs, and the check needs {COUNT}.")
    return photos[:: len(photos) // COUNT][:COUNT]


def run_reference(python: str, source: str | None, photos: list[Path], threads: int) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as scratch:
        texts, output = Path(scratch, "texts.json"), Path(scratch, "reference.npz")
        texts.write_text(json.dumps(TEXTS))
        command = [python, Path(__file__).with_name("reference.py"), output, *photos, "--texts", texts]
        command += ["--threads", str(threads), *(["--source", source] if source else [])]
        if subprocess.run(command).returncode:
            sys.exit("The reference failed. --reference-python needs torch, transformers and pillow.")
        with np.load(output) as arrays:
            return dict(arrays)


def squashed(photo: Path) -> Image.Image:
    """Resized here, because neither side's timing includes that."""
    with Image.open(photo) as picture:
        return ImageOps.exif_transpose(picture).convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)


def timed(encoder: Encoder, pictures: list[Image.Image], threads: int) -> tuple[np.ndarray, dict[str, float]]:
    wall, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(threads) as pool:
        vectors = np.concatenate(list(pool.map(lambda picture: encoder.embed_pictures([picture]), pictures)))
    return vectors, {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}


def agrees(name: str, ours: np.ndarray, theirs: np.ndarray) -> bool:
    cosines = (ours * theirs).sum(axis=1)
    print(f"{len(cosines)} {name}: mean cosine {cosines.mean():.4f}, lowest {cosines.min():.4f}")
    return bool(cosines.mean() >= MIN_COSINE)


def main() -> int:
    encoder = Encoder(locations().model)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path, help="a folder with at least 100 JPEGs")
    parser.add_argument("--reference-python", default=sys.executable, help="has torch, transformers and pillow")
    parser.add_argument("--source", help="a folder of the publisher's files, instead of the hub")
    parser.add_argument("--threads", type=int, default=encoder.workers, help="for both sides (default: every core)")
    arguments = parser.parse_args()

    photos = sample(arguments.photos)
    pictures = [squashed(photo) for photo in photos]
    encoder.embed_pictures(pictures[:1])
    encoder.embed_texts(TEXTS[:1])
    # Before and after the reference, so that a drift in the computer's speed favours neither side.
    vectors, before = timed(encoder, pictures, arguments.threads)
    reference = run_reference(arguments.reference_python, arguments.source, photos, arguments.threads)
    _, after = timed(encoder, pictures, arguments.threads)
    cpu = time.process_time()
    texts = encoder.embed_texts(TEXTS)
    print(f"One text: {(time.process_time() - cpu) / len(TEXTS) * 1000:.0f} ms")

    for key, label in (("seconds", "elapsed"), ("cpu_seconds", "processor time")):
        ours, theirs = (before[key] + after[key]) / 2 / COUNT * 1000, reference[key] / COUNT * 1000
        print(
            f"One photo, {label}, threads={arguments.threads}: "
            f"{ours:.1f} ms against PyTorch's {theirs:.1f}, {theirs / ours:.2f} times as fast"
        )
    passed = [agrees("photos", vectors, reference["pictures"]), agrees("texts", texts, reference["texts"])]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ModelError as error:
        sys.exit(str(error))
