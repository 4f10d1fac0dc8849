"""The starter vocabulary: words to offer before the owner has their own. Its file explains the format."""

import re
from dataclasses import dataclass
from functools import cache

from tagbrowser.core.bundled import resource
from tagbrowser.core.keywords import SEPARATOR
from tagbrowser.core.plurals import singular

_LINE = re.compile(
    r"(?P<tabs>\t*)(?P<word>[^*?^{=]+?)(?: (?P<mark>[*?]+))?(?P<generic> \^)?"
    r"(?: \{(?P<synonyms>.+)\})?(?: = (?P<shows>.+))?"
)
EASILY_MISTAKEN, EXACT, COMMON, EVERYWHERE = range(4)
_COMMONNESS = {"?": EASILY_MISTAKEN, None: EXACT, "*": COMMON, "**": EVERYWHERE}
# Sections of the file. The words of all others name things.
SETTINGS = ("Landscape", "Places and buildings", "Activities")
CIRCUMSTANCES = ("Sky and weather", "Events", "Light and colour", "Genre and technique")


@dataclass(frozen=True)
class Starter:
    path: str
    ancestors: tuple[int, ...]  # their indices, from the top down. They come before it.
    commonness: int  # one of the four above
    is_generic: bool  # a heading such as `animal`, where anyone would name the kind
    synonyms: tuple[str, ...]
    captions: tuple[str, ...]  # a photo that fits any one of them shows the word
    section: str  # the heading that it stands under in the file

    @property
    def parent(self) -> int:
        return self.ancestors[-1] if self.ancestors else -1


def caption(subject: str) -> str:
    """Return the sentence that stands for a word in the text tower."""
    return subject[1:-1] if subject.startswith('"') else f"a photo of {subject.lower()}."


@cache
def starters() -> tuple[Starter, ...]:
    found: list[Starter] = []
    branch: list[int] = []
    section = ""
    for line in resource("vocabulary.txt").read_text(encoding="utf-8").splitlines():
        section = line.strip("[]") if line.startswith("[") else section
        if line.startswith(("#", "[")) or not (match := _LINE.fullmatch(line)):
            continue
        del branch[len(match["tabs"]) :]
        parent = branch[-1] if branch else -1
        branch.append(len(found))
        found.append(
            Starter(
                path=found[parent].path + SEPARATOR + match["word"] if parent >= 0 else match["word"],
                ancestors=tuple(branch[:-1]),
                commonness=_COMMONNESS[match["mark"]],
                is_generic=bool(match["generic"]),
                synonyms=tuple(match["synonyms"].split(", ")) if match["synonyms"] else (),
                captions=tuple(map(caption, (match["shows"] or match["word"]).split("; "))),
                section=section,
            )
        )
    return tuple(found)


def starter_keywords() -> list[str]:
    return [starter.path for starter in starters()]


def starter_texts() -> list[str]:
    """Return every text that is embedded for the starter vocabulary."""
    return [text for starter in starters() for text in starter.captions]


@cache
def everyday_words() -> frozenset[str]:
    return frozenset(word.lower() for each in starters() for word in (*each.path.split(SEPARATOR), *each.synonyms))


@cache
def english_words() -> frozenset[str]:
    """Return every word that the vocabulary's file uses for a name, a synonym or a caption."""
    texts = (text for each in starters() for text in (each.path, *each.synonyms, *each.captions))
    return frozenset(singular(word) for text in texts for word in re.findall(r"\w+", text.lower()))
