"""Descriptions of the models that compute photos' vectors: all that the rest of the program knows of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hub:
    """A site from which models are downloaded."""

    address: str
    variable: str  # of the environment, which may name a mirror
    models: str = ""  # the path of its repositories


HUGGING_FACE = Hub("https://huggingface.co", "HF_ENDPOINT")
MODELSCOPE = Hub("https://www.modelscope.cn", "MODELSCOPE_ENDPOINT", "/models")


@dataclass(frozen=True)
class File:
    """A file to download, or a byte range of one, pinned by revision and hash."""

    repository: str
    revision: str
    name: str
    size: int
    sha256: str
    start: int | None = None  # of a range
    folder: str = ""  # in the repository, with its last slash
    hub: Hub = HUGGING_FACE

    @property
    def saved_as(self) -> str:
        """The file's name in the downloads folder."""
        return self.name if self.start is None else f"{self.name}.{self.start}"


@dataclass(frozen=True)
class Model:
    id: str  # what its vectors are stored under: it changes whenever they do
    kind: str  # its name in options and exports
    dimensions: int
    is_embedding: bool = False  # its vectors have unit length and are compared by cosine; otherwise they are histograms
    embeds_text: bool = False  # it puts texts in the same space
    slack: int = 1  # a picture may reach it this many times larger than a thumbnail
    files: tuple[File, ...] = ()  # to download
