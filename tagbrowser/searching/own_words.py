"""What the words of a query mean in one library: which are the owner's names, and which have a slip in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagbrowser.core import keywords, plurals
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.core.text import fold_words
from tagbrowser.progress import Job
from tagbrowser.searching import filters
from tagbrowser.searching.lookups import Lookups
from tagbrowser.searching.read_text import text_probabilities
from tagbrowser.searching.text_index import TextIndex, is_filler
from tagbrowser.suggesting.priors import SURELY_SHOWN
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.words.vocabulary import english_words, everyday_words

_MOST_KEYWORDS = 3  # a word such as "Places" is in hundreds, and estimating each costs a pass over the library
_TWO_SLIPS = 9  # letters, from which a word may have two


@dataclass(frozen=True, eq=False)
class Words:
    """A word or phrase, with masks of the rows where it is a keyword, is recorded anywhere, or was rejected."""

    text: str
    columns: np.ndarray  # mask of the keywords that hold it
    keyworded: np.ndarray
    recorded: np.ndarray
    rejected: np.ndarray


def is_english(text: str) -> bool:
    """Tell whether the starter vocabulary has all of these words, if only in a caption."""
    return all(plurals.singular(word) in english_words() for word in text.lower().split())


@dataclass(frozen=True)
class OwnWords:
    snapshot: Snapshot
    text_index: TextIndex
    suggester: Suggester
    lookups: Lookups
    job: Job

    def recorded(self, text: str) -> Words:
        table = self.snapshot.keywords
        columns = self.text_index.keywords(self.snapshot).with_word(text)
        if keywords.SEPARATOR in text or ">" in text:
            columns |= filters.keyword_columns(table, text)
        keyworded = filters.having(table.assigned, columns)
        recorded = keyworded | self.text_index.outside_keywords(self.snapshot, text)
        rejected = filters.having(table.rejected, self.text_index.naming(self.snapshot, text))
        return Words(text, columns, keyworded, recorded, rejected & ~recorded)

    def read(self, text: str, only_text: bool = False) -> np.ndarray:
        """Return the probability that each photo has these words written in it. `only_text` allows more slips."""
        return text_probabilities(self.snapshot.photos, self.lookups, text, is_english(text) and not only_text)

    def most_used(self, columns: np.ndarray) -> list[str]:
        """Return the few most used keywords of a mask of them."""
        table = self.snapshot.keywords
        used = np.flatnonzero(columns & (table.counts > 0))
        chosen = used[np.argsort(-table.counts[used], kind="stable")][:_MOST_KEYWORDS]
        return [table.entries[column].path for column in chosen]

    def spelled(self, text: str) -> list[str]:
        """Return the keywords in use whose last level is just this text."""
        return self.most_used(self.text_index.naming(self.snapshot, text))

    def has(self, text: str) -> bool:
        """Tell whether a text is a keyword, a place, part of a person's name, or a sign that was read."""
        if self.spelled(text) or self.text_index.is_place(self.snapshot, text):
            return True
        if " " not in text:
            return self._is_person(text)
        return text.lower().startswith("no ") and bool((self.read(text) >= SURELY_SHOWN).any())

    def _is_person(self, word: str) -> bool:
        holding = self.most_used(self.text_index.keywords(self.snapshot).with_word(word))
        named = [path for path in holding if fold_words(word).strip() in fold_words(keywords.leaf(path)).split()]
        return bool(named and self.suggester.people_among(self.snapshot, named))

    def is_name(self, text: str) -> bool:
        """Tell whether a text is the name of someone or somewhere in the library, which no picture could tell."""
        is_word, spelled = " " not in text, self.spelled(text)
        if text.lower() in everyday_words() or (is_word and (is_filler(text) or (not spelled and is_english(text)))):
            return False
        if self.text_index.is_place(self.snapshot, text):
            return True
        if not (spelled or is_word) or not self.recorded(text).recorded.any():
            return False
        if self.suggester.is_thing(self.snapshot, spelled[0] if spelled else text, self.job):
            return False
        if any(keywords.leaf(each)[:1].isupper() for each in (text, *spelled)) or (is_word and self._is_person(text)):
            return True
        return bool(spelled) and not (self._usual_spelling(text.split()[0]) or "").islower()  # scotland, not rusty

    def _usual_spelling(self, word: str) -> str | None:
        return self.suggester.texts.usual_spelling(word) if self.suggester.texts else None

    @cached_property
    def is_southern(self) -> bool:
        """Whether most of the photos with a position were taken south of the equator."""
        return bool(np.nansum(np.sign(self.snapshot.photos.position[:, 0])) < 0)

    def respelled(self, word: str) -> str | None:
        """Return the keyword, name, place or everyday word that a word is a slip away from, if it is no word itself."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        typed = fold_words(word).strip()
        if is_english(word) or len(typed) < 4:
            return None
        known, most = self.text_index.vocabulary(self.snapshot), 1 + (len(typed) >= _TWO_SLIPS)
        close = process.extractOne(typed, known.keys(), scorer=OSA.distance, score_cutoff=most)
        if not (close and close[1]) or self.recorded(word).recorded.any() or (self.read(word) >= SURELY_SHOWN).any():
            return None
        # Hund is a slip away from hand, but the model knows it.
        return None if self._usual_spelling(word) else known[close[0]]
