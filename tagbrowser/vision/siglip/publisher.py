"""SigLIP 2, as Google publishes it."""

from functools import partial

from tagbrowser.core.models import File, Model, TextThresholds

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.model"

_file = partial(File, "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
MODEL = Model(
    "siglip2-base-patch16-224@75de2d5",
    "model",
    768,
    is_embedding=True,
    text=TextThresholds(familiar=0.29, convincing=0.115, below_best=0.04, cut_limits=(0.012, 0.04)),
    slack=2,  # it resizes for itself, and resizing twice moves its vectors more than 8-bit arithmetic does
    files=(
        _file(TOKENIZER, 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"),
        _file(WEIGHTS, 1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
    ),
)
