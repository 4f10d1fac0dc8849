"""Problems in the keywords that photos already have. Each finding is only a proposal."""

from collections.abc import Iterator

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.records import Finding
from tagbrowser.snapshot import Snapshot
from tagbrowser.suggesting.habits import Habits
from tagbrowser.suggesting.knowledge import Knowledge
from tagbrowser.suggesting.relevance import relevances
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.variants import slips, spellings

MISSING_FROM = 0.8
_DOUBTFUL_BELOW = 0.004  # for a word that every photo has
_PERHAPS_SEEN = 0.2


def audit(suggester: Suggester, snapshot: Snapshot, rows: np.ndarray, job: Job) -> list[Finding]:
    """Findings for those of `rows` that have keywords, in the order of the photos' ids."""
    rows = np.asarray(rows, np.intp)
    rows = rows[np.diff(snapshot.keywords.assigned.indptr)[rows] > 0]
    if not len(rows):
        return []
    knowledge, habits = suggester.fitted(snapshot, len(snapshot.photos))
    findings = [*_misspelled(knowledge, rows), *_doubtful(knowledge, habits, rows, job)]
    fixed = {(finding.photo, finding.replacement) for finding in findings}
    for keyword, found in suggester.confident(snapshot, rows, MISSING_FROM, job, technical=False, new=False).items():
        missing = (Finding(int(snapshot.photos.ids[row]), keyword, "missing", score=score) for score, row in found)
        findings += [finding for finding in missing if (finding.photo, keyword) not in fixed]
    return sorted(findings, key=lambda finding: (finding.photo, finding.problem, finding.keyword))


def _misspelled(knowledge: Knowledge, rows: np.ndarray) -> Iterator[Finding]:
    lexicon, table, ids = knowledge.lexicon, knowledge.snapshot.keywords, knowledge.snapshot.photos.ids
    replacements, meant = spellings(lexicon, table.counts), slips(knowledge)
    technical = np.zeros(len(table.entries), bool)
    for column in np.flatnonzero(table.counts).tolist():
        word = lexicon.spelled(lexicon.keys[column])[0]
        technical[column] = lexicon.technical[word]
        if word in meant:
            replacements[column] = lexicon.paths[meant[word]]
    photo, columns = table.assigned[rows].nonzero()
    faulty = technical[columns] | np.isin(columns, list(replacements))
    for id_, column in zip(ids[rows[photo[faulty]]].tolist(), columns[faulty].tolist(), strict=True):
        if technical[column]:
            yield Finding(id_, table.entries[column].path, "technical")
        else:
            yield Finding(id_, table.entries[column].path, "variant", replacements[column])


def _doubtful(knowledge: Knowledge, habits: Habits, rows: np.ndarray, job: Job) -> Iterator[Finding]:
    """Keywords that are very unlikely on their photo, and that the text tower does not see there either.

    The rarer a word, the less likely it is on any photo, so the lower the bar. A name that the picture says nothing
    about stays above it.
    """
    snapshot = knowledge.snapshot
    for own in relevances(knowledge, habits, rows[snapshot.features.present[rows]], job):
        share = own.others / knowledge.taught
        bar = min(_DOUBTFUL_BELOW * share**0.5, share / 8)
        if own.probability < bar and own.seen < _PERHAPS_SEEN and not own.is_technical:
            yield Finding(
                int(snapshot.photos.ids[own.row]),
                snapshot.keywords.entries[own.column].path,
                "doubtful",
                score=own.probability,
            )
