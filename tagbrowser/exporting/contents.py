"""What a delivered JPEG says: its keywords in order, and those of its fields that may go out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tagbrowser.core.fields import FIELDS
from tagbrowser.exporting.redaction import PrivateNames
from tagbrowser.records import Photo


@dataclass(frozen=True)
class KeywordSense:
    """What the layers above know about keywords."""

    in_order: Callable[[Sequence[Photo]], list[Photo]]
    is_technical: Callable[[str], bool]
    section: Callable[[str], str]  # of the starter vocabulary, or ""


@dataclass(frozen=True)
class Contents:
    words: Sequence[str]
    values: dict[str, str]
    lacks_text: bool  # something was left out because it names a private keyword


def contents(photo: Photo, words: Sequence[str], private: PrivateNames, keep_location: bool) -> Contents:
    allowed = ("yes", "located") if keep_location else ("yes",)
    sent = {name: value for name, value in photo.facts.fields.items() if FIELDS[name].sent in allowed}
    values = {name: value for name, value in sent.items() if not private.are_in_field(name, value)}
    public = [word for word in words if not private.are_in_keyword(word)]
    return Contents(public, values, len(values) < len(sent) or len(public) < len(words))
