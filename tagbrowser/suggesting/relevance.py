"""How well the keywords that a photo has suit it, each judged as if it were not there."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.suggesting.blend.scores import Scorer, Scores, prominence
from tagbrowser.suggesting.priors import DOUBTFUL_SHARE, PERHAPS_SEEN, SEEN_FIRST
from tagbrowser.suggesting.signals.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.signals.candidates import CandidateSignals
from tagbrowser.suggesting.signals.zero_shot import chance
from tagbrowser.suggesting.subjects import worth


@dataclass(frozen=True)
class Relevance:
    at: int  # where the photo stands among the rows asked about
    row: int
    column: int
    probability: float  # that it would have been suggested and accepted
    seen: float  # that it is in the picture, by the text tower; 0 without one
    others: int  # photos that have the word
    is_technical: bool
    worth: float  # as a word for the picture: see `subjects.worth`

    def is_doubtful(self, labelled_count: int, bar: float) -> bool:
        """Tell whether the keyword is very unlikely on its photo, and the text tower does not see it there either.

        The rarer a word, the less likely it is on any photo, so the lower the bar. A name that the picture says nothing
        about is about as likely as its share, and stays above it.
        """
        share = self.others / max(labelled_count, 1)
        is_unlikely = self.probability < min(bar * share**0.5, DOUBTFUL_SHARE * share)
        return is_unlikely and self.seen < PERHAPS_SEEN and not self.is_technical

    @property
    def relevance(self) -> float:
        """The sort key: what the picture shows comes first, then what is merely true of it, and the camera last."""
        return 0 if self.is_technical else self.probability + SEEN_FIRST * (self.seen - self.probability)


def relevances(scorer: Scorer, rows: np.ndarray, job: Job) -> Iterator[Relevance]:
    """Judge each keyword on each of `rows`."""
    statistics = scorer.statistics
    table, lexicon = statistics.snapshot.keywords, statistics.lexicon
    keyworded, done = np.flatnonzero(statistics.sizes[rows]), 0
    for found in statistics.index.neighbours(rows[keyworded], statistics.labelled, NEIGHBOURS):
        columns = [table.on(row).tolist() for row in found.rows.tolist()]
        own = [lexicon.word_of[some].tolist() for some in columns]
        width = max(len(set(some)) for some in own)
        # Each photo needs as many distinct words as the fullest: the first of the lexicon make up the number.
        words = [list(dict.fromkeys([*some, *range(width)]))[:width] for some in own]
        candidates = CandidateSignals(batch := Batch(statistics, found), np.array(words))
        scores = scorer.blend.probabilities(candidates)
        seen = chance(candidates.text_logits) if statistics.texts else np.zeros_like(scores)
        shown = np.where(statistics.is_thing[candidates.words], seen, 0)
        worths = worth(statistics, Scores(candidates.words, scores, shown, prominence(batch, candidates.words)))
        for photo, at in enumerate(keyworded[found.at].tolist()):
            for column, word in zip(columns[photo], own[photo], strict=True):
                cell = photo, words[photo].index(word)
                yield Relevance(
                    at=at,
                    row=int(rows[at]),
                    column=column,
                    probability=float(scores[cell]),
                    seen=float(seen[cell]),
                    others=int(candidates.counts[cell]),
                    is_technical=bool(lexicon.technical[word]),
                    worth=float(worths[cell]),
                )
        done += len(found.rows)
        job.report("Checking", done, len(keyworded))
