"""YuNet and SFace, as OpenCV publishes them."""

from tagbrowser.core.models import File, Model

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
MODEL = Model("yunet-2023mar+sface-2021dec", "faces", 128, is_embedding=True, slack=2, files=(DETECTOR, RECOGNISER))
