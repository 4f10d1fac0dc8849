"""Finds a name in a text, in the forms in which people write it."""

import re
from collections.abc import Iterable

_UNSPACED = "\u0e00"  # from here on, many scripts put nothing between words
_LETTER = r"[^\W_\u0e00-\U0010ffff]"
_BESIDE_NUMBER = r"(?<=\d)(?=\D)|(?<=\D)(?=\d)"  # Anna2020
_GAP = r"[\s,_-]"
_REMARK = re.compile(r"\s*\(.*\)$")
# What a word ends in, and what stands for that in its genitive and other cases. The first that fits counts.
_CASES = (
    ("[ая]", "[аяыиеую]|о[йю]|е[йю]|ин[аоы]?"),
    ("[йь]", "[йьяюие]|ем"),
    ("(?<=[б-щ])", "[ауеы]?|[ое]м|[ое]в[аоы]?|ым"),
    ("ο[ςσ]", "ο[ςσυ]?"),
    ("(?<=[αηάή])[ςσ]?", "[ςσ]?"),
    ("(?<=[sxzß])", "(?:es|ens)?"),
    ("", "s?"),
)
# Polish, Czech and Finnish. They also make other words and names, so they count only where the name is expected.
_LIKELY_CASES = (("(?<=[a-z]{3})a", "a[sn]?|[yie]"), ("(?<=[a-z]{3}[b-df-hj-np-rtvw])", "(?:s|a|in|ov[aoy])?"))


def forms(name: str) -> set[str]:
    """Return a name's variants: “Smith, Anna” is also “Anna Smith” and the reverse; “Anna (sister)” is also “Anna”."""
    bare = _REMARK.sub("", name) or name
    before, comma, after = bare.partition(",") if "," in bare else bare.rpartition(" ")
    turned = f"{after.strip()}{' ' if comma == ',' else ', '}{before.strip()}"
    return {name, bare, turned} if before.strip() and after.strip() else {name, bare}


def given_name(name: str) -> list[str]:
    """Return the given name in a list, if a comma shows which part that is."""
    return _REMARK.sub("", name).partition(",")[2].split()[:1]


def pattern(names: Iterable[str], is_expected: bool = False) -> re.Pattern[str]:
    """Compile a pattern that finds the names as whole words, the longest first, and in their grammatical cases.

    A number or a lone letter, such as a grade, is not taken for a name. `is_expected` allows the endings in
    `_LIKELY_CASES` too.
    """
    usable = {name for name in names if sum(map(str.isalpha, name)) > 1 or name >= _UNSPACED}
    cases = (*_LIKELY_CASES, *_CASES) if is_expected else _CASES
    spaced, unspaced = list[str](), list[str]()
    for name in sorted(usable, key=len, reverse=True):
        words = [_inflected(word, cases) for word in re.split(f"{_GAP}+", name) if word]
        # Several words are the name in any letter case, where one may be a common noun.
        found = f"(?i:{f'{_GAP}*'.join(words)})" if len(words) > 1 else words[0]
        (spaced if name[-1] < _UNSPACED else unspaced).append(found)
    end = f"(?:(?!{_LETTER})|{_BESIDE_NUMBER})"
    start = f"(?:(?<!{_LETTER})|{_BESIDE_NUMBER}|(?=[{_UNSPACED}-\U0010ffff]))"
    return re.compile(f"{start}(?:(?:{'|'.join(spaced) or '(?!)'}){end}|{'|'.join(unspaced) or '(?!)'})")


def _inflected(word: str, cases: Iterable[tuple[str, str]]) -> str:
    for ending, endings in cases:
        if found := re.search(f"(?:{ending})$", word, re.IGNORECASE):
            return f"{re.escape(word[: found.start()])}(?i:{re.escape(found[0])}|{endings})"
    return re.escape(word)
