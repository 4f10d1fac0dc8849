"""Matching free text: as it is recorded, as it was read in a photo, and by what the photos show."""

from dataclasses import dataclass, replace

import numpy as np

from tagbrowser.core.text import UNSPACED
from tagbrowser.ranking.blend import logit
from tagbrowser.searching.own_words import OwnWords, Words
from tagbrowser.searching.scores import NAMED, SURE, WEAKER, Match, all_of, any_of, estimated, exactly, likely
from tagbrowser.searching.text_index import is_filler, is_searchable
from tagbrowser.suggesting.priors import RARE_SHOWN

_SURE_IF_RARE = float(logit(np.array(RARE_SHOWN)))
_RECORDED = 1.0  # added to the score of a photo that has a word which pictures can show
# The odds for a description are multiplied by this power of its number of words: no photo bears out every detail.
_LOOSENESS = 2.3
_LONGEST_NAME = 4  # words
_MOST_WORDS_SPLIT = 3  # in a longer phrase, the words are not looked for one by one


def _unless(rejected: np.ndarray, match: Match) -> Match:
    return Match(np.where(rejected & ~match.recorded, -np.inf, match.scores), match.recorded)


@dataclass(frozen=True)
class Phrases:
    words: OwnWords

    @property
    def sees(self) -> bool:
        """Whether words can be looked for in the pictures."""
        return bool(self.words.suggester.texts and self.words.suggester.texts.has_tower)

    def match(self, pieces: tuple[str, ...]) -> Match:
        """Match words in a row: as they are recorded or were read, or by what they describe."""
        whole, meant = self.words.recorded(" ".join(pieces)), [piece for piece in pieces if not is_filler(piece)]
        if len(pieces) == 1 or not meant:
            return self._word(whole)
        words = [self.words.recorded(piece) for piece in meant]
        has_each = np.logical_and.reduce([word.recorded for word in words])
        if whole.keyworded.any() or self.words.has(whole.text) or self.is_thing(whole.text):
            return self._word(replace(whole, recorded=whole.recorded | has_each))
        # In "Anna on the beach" the model can find the beach, but only the owner knows Anna.
        names, rest = self.names_in(pieces)
        if names:
            subject = [self.match(rest)] if not all(map(is_filler, rest)) else []
            ways = [all_of([*(self._word(self.words.recorded(name)) for name in names), *subject])]
        elif len(meant) == 1 or not self.sees:
            ways = [all_of(map(self._word, words))]
        else:
            ways = [self._described(whole.text, has_each)]
            if len(meant) <= _MOST_WORDS_SPLIT and all(self._is_known(word) for word in words):
                ways.append(all_of(self._word(word, with_suggested=False) for word in words))
        rejected = np.logical_or.reduce([word.rejected for word in (whole, *words)])
        return _unless(rejected, any_of([*ways, exactly(has_each, 0), likely(self.words.read(whole.text))]))

    def is_thing(self, text: str) -> bool:
        return self.sees and self.words.suggester.is_thing(self.words.snapshot, text, self.words.job)

    def _is_known(self, word: Words) -> bool:
        return bool(word.recorded.any()) or self.is_thing(word.text)

    def names_in(self, pieces: tuple[str, ...]) -> tuple[list[str], tuple[str, ...]]:
        """Split words into the longest names among them, and the rest."""
        names, rest, at = [], [], 0
        while at < len(pieces):
            spans = (pieces[at:stop] for stop in range(min(at + _LONGEST_NAME, len(pieces)), at, -1))
            name = next((span for span in spans if self.words.is_name(" ".join(span))), ())
            names += [" ".join(name)] if name else []
            rest += [] if name else [pieces[at]]
            at += len(name) or 1
        return names, tuple(rest)

    def _described(self, text: str, recorded: np.ndarray, is_loose: bool = True) -> Match:
        """Match the photos that show a text, and those that have it recorded."""
        length = len(UNSPACED.sub(" ", text).split()) + len(UNSPACED.findall(text)) // 2  # two characters make a word
        sure = SURE if self.words.suggester.is_common(self.words.snapshot, text, self.words.job) else _SURE_IF_RARE
        sure = min(sure, SURE - is_loose * _LOOSENESS * np.log(max(length, 1)))
        scores = self.words.suggester.pictured(self.words.snapshot, text, self.words.job) - np.float32(sure)
        return Match(np.where(recorded, np.maximum(scores + _RECORDED, 0), scores), recorded)

    def _word(self, word: Words, with_suggested: bool = True) -> Match:
        """Match one keyword, name or thing, of however many words. Finding where it is suggested is slow."""
        text, at_place = word.text, self.words.text_index.at_place(self.words.snapshot, word.text)
        is_thing, ways = self.is_thing(text), [likely(self.words.read(text))]
        if (perhaps_at := self.words.text_index.perhaps_at(self.words.snapshot, text)).any() or at_place.any():
            ways += [exactly(at_place, NAMED), estimated(perhaps_at, NAMED / 2)]
        if not is_thing:
            ways.append(Match(exactly(word.recorded, NAMED).scores + word.keyworded, word.recorded))
        if self.sees and is_searchable(text):
            shown = self._described(text, word.recorded, is_loose=not (is_thing or word.keyworded.any()))
            if not is_thing and self.words.is_name(text):  # any woman looks a little like Anna
                shown = Match(np.minimum(shown.scores, 0) + WEAKER, shown.recorded)
            ways.append(shown)
        if with_suggested:
            paths = self.words.spelled(text)[:1] if is_thing else self.words.most_used(word.columns)
            ways += self.suggested(paths, rough=is_thing)
        return _unless(word.rejected, any_of(ways))

    def suggested(self, paths: list[str], rough: bool = False) -> list[Match]:
        """Match the photos that probably deserve each of these keywords."""
        return [
            likely(self.words.suggester.likelihood(self.words.snapshot, path, self.words.job, rough)) for path in paths
        ]
