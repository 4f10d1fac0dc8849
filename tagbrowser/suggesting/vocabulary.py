"""The starter vocabulary: words to offer before the owner has their own."""

from tagbrowser.bundled import resource
from tagbrowser.keywords import leaf


def starter_keywords() -> list[str]:
    return resource("vocabulary.txt").read_text(encoding="utf-8").splitlines()


def starter_texts() -> list[str]:
    return [leaf(keyword) for keyword in starter_keywords()]
