"""The baseline: Pillow and transformers on PyTorch, in float32 and in batches, as the model card does it.

Run it with an interpreter that has torch, transformers and pillow. It imports nothing from tagbrowser.
The .npz that it writes has `pictures` and `texts` (unit rows), `token_ids`, and the `seconds` and `cpu_seconds`
spent in the image model alone.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoProcessor
from transformers.image_utils import load_image

MODEL = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
BATCH = 8


def unit(batches: list[torch.Tensor]) -> np.ndarray:
    return torch.nn.functional.normalize(torch.cat(batches)).numpy()


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the .npz to write")
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--texts", type=Path, help="a JSON list of texts to embed as well")
    parser.add_argument("--source", default=MODEL, help="a folder of the publisher's files, instead of the hub")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    model = AutoModel.from_pretrained(arguments.source, revision=REVISION, dtype=torch.float32).eval()
    processor = AutoProcessor.from_pretrained(arguments.source, revision=REVISION)
    model.get_image_features(pixel_values=torch.zeros(1, 3, 224, 224))  # pages the weights in, untimed

    batches, seconds, cpu_seconds = [], 0.0, 0.0
    for start in range(0, len(arguments.photos), BATCH):
        images = [load_image(str(photo)) for photo in arguments.photos[start : start + BATCH]]
        inputs = processor(images=images, return_tensors="pt")
        wall, cpu = time.perf_counter(), time.process_time()
        batches.append(model.get_image_features(**inputs).pooler_output)
        seconds += time.perf_counter() - wall
        cpu_seconds += time.process_time() - cpu
    results = {"pictures": unit(batches), "seconds": seconds, "cpu_seconds": cpu_seconds}

    if arguments.texts:
        # The model was trained on lower-case text, padded to 64 tokens.
        texts = [text.lower() for text in json.loads(arguments.texts.read_bytes())]
        ids = processor(text=texts, padding="max_length", max_length=64, truncation=True, return_tensors="pt").input_ids
        results["texts"] = unit([model.get_text_features(input_ids=part).pooler_output for part in ids.split(BATCH)])
        results["token_ids"] = ids.numpy()
    np.savez(arguments.output, **results)


if __name__ == "__main__":
    main()
