"""YuNet and SFace, as OpenCV publishes them."""

from tagbrowser.core.models import File, Model
from tagbrowser.vision.small_models import SmallModels

DETECTOR = File(
    "opencv/face_detection_yunet",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    "face_detection_yunet_2023mar.onnx",
    232_589,
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
RECOGNISER = File(
    "opencv/face_recognition_sface",
    "main",  # the checksum pins it
    "face_recognition_sface_2021dec_int8bq.onnx",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
MODEL = Model("yunet-2023mar+sface-2021dec", "faces", 128, is_embedding=True, slack=2)


def _prepared(file: File, published: bytes) -> bytes:
    """Rewrite a graph so that its weights are constants, which ONNX Runtime can fold, and not inputs."""
    import onnx

    model = onnx.load_from_string(published)
    graph = model.graph
    picture = graph.input[0]
    del graph.input[:], graph.value_info[:]
    if file == DETECTOR:  # so that it takes pictures of any size
        for dimension, name in zip(picture.type.tensor_type.shape.dim[2:], ("height", "width"), strict=True):
            dimension.dim_param = name
        for output in graph.output:
            output.type.tensor_type.ClearField("shape")
    graph.input.append(picture)
    model.ir_version = max(model.ir_version, 4)  # before that, every weight had to be an input
    return model.SerializeToString()


# The recogniser's 8-bit weights run faster once they are folded into floats.
FACE_MODELS = SmallModels("faces", (DETECTOR, RECOGNISER), _prepared, {"session.disable_quant_qdq": "1"})
