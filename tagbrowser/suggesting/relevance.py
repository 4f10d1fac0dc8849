"""How well the keywords that a photo has suit it, each judged as if it were not there."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.suggesting.auto import owner_scores
from tagbrowser.suggesting.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.evidence import Hearing
from tagbrowser.suggesting.habits import Habits
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.texts import chance


@dataclass(frozen=True)
class Relevance:
    at: int  # where the photo stands among the rows asked about
    row: int
    column: int
    probability: float  # that it would have been suggested and accepted
    seen: float  # that it is in the picture, by the text tower; 0 without one
    others: int  # photos that have the word
    is_technical: bool

    @property
    def relevance(self) -> float:
        """What the picture shows comes first, then what is merely true of it, and the camera last."""
        return 0 if self.is_technical else 0.45 * self.probability + 0.55 * self.seen


def relevances(knowledge: Knowledge, habits: Habits, rows: np.ndarray, job: Job) -> Iterator[Relevance]:
    table, lexicon = knowledge.snapshot.keywords, knowledge.lexicon
    keyworded, done = np.flatnonzero(knowledge.sizes[rows]), 0
    for found in knowledge.space.neighbours(rows[keyworded], knowledge.teachers, NEIGHBOURS):
        columns = [table.on(row).tolist() for row in found.rows.tolist()]
        own = [[lexicon.spelled(lexicon.keys[column])[0] for column in some] for some in columns]
        width = max(len(set(some)) for some in own)
        # Each photo needs as many distinct words as the fullest: the first of the lexicon make up the number.
        words = [list(dict.fromkeys([*some, *range(width)]))[:width] for some in own]
        hearing = Hearing(Batch(knowledge, found), np.array(words))
        scores = owner_scores(hearing, habits)
        seen = chance(hearing.text_logits) if knowledge.texts else np.zeros_like(scores)
        for photo, at in enumerate(keyworded[found.at].tolist()):
            for column, word in zip(columns[photo], own[photo], strict=True):
                cell = photo, words[photo].index(word)
                yield Relevance(
                    at=at,
                    row=int(rows[at]),
                    column=column,
                    probability=float(scores[cell]),
                    seen=float(seen[cell]),
                    others=int(hearing.counts[cell]),
                    is_technical=bool(lexicon.technical[word]),
                )
        done += len(found.rows)
        job.report("Checking", done, len(keyworded))
