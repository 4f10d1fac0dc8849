"""SigLIP 2, as Google publishes it."""

from functools import partial

from tagbrowser.core.models import File, Model

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.model"

_file = partial(File, "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
MODEL = Model(
    "siglip2-base-patch16-224@75de2d5",
    "model",
    768,
    is_embedding=True,
    embeds_text=True,
    slack=2,  # it resizes for itself, and resizing twice moves its vectors more than 8-bit arithmetic does
    files=(
        # The weights are one file of 1,500,800,904 bytes: a header, the text tower and then the image tower.
        _file(WEIGHTS, 49_024, "167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777", 0),
        _file(WEIGHTS, 371_536_896, "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5", 1_129_264_008),
        _file(WEIGHTS, 1_129_214_984, "7c168a70cf1f00198775c237a20d458702aeeb62e1c8c381958e50970c9b7d89", 49_024),
        _file(TOKENIZER, 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"),
    ),
)


def image_files() -> tuple[File, ...]:
    return MODEL.files[:2]


def text_files() -> tuple[File, ...]:
    return MODEL.files[0], *MODEL.files[2:]
