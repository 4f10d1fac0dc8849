"""Problems in the keywords that photos already have. Each finding is only a proposal."""

from collections.abc import Iterator, Sequence

import numpy as np

from tagbrowser.core.snapshot import Snapshot
from tagbrowser.progress import Job
from tagbrowser.records import Finding
from tagbrowser.suggesting import classes
from tagbrowser.suggesting.blend.scores import Scorer
from tagbrowser.suggesting.priors import MISSING_FROM
from tagbrowser.suggesting.relevance import relevances
from tagbrowser.suggesting.signals.statistics import LibraryStatistics
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.variants import slips, spellings


def audit(
    suggester: Suggester, snapshot: Snapshot, rows: np.ndarray, job: Job, datasets: Sequence[classes.Labelled] = ()
) -> list[Finding]:
    """Audit those of `rows` that have keywords. Wrong classes come first, by sureness, and then the rest by photo."""
    rows = np.asarray(rows, np.intp)
    rows = rows[np.diff(snapshot.keywords.assigned.indptr)[rows] > 0]
    if not len(rows):
        return []
    scorer = suggester.fits.scorer(snapshot, len(rows), job)
    wrong, judged = classes.mislabelled(snapshot, rows, datasets, job)
    findings = [*wrong, *_misspelled(scorer.statistics, rows), *filter(judged.leaves, _doubtful(scorer, rows, job))]
    if people := suggester.people(snapshot):  # what a picture is like says nothing against a name
        findings = [each for each in findings if each.problem != "doubtful" or not people.is_person(each.keyword)]
    fixed = {(finding.photo, finding.replacement) for finding in findings}
    for keyword, found in suggester.confident(snapshot, rows, MISSING_FROM, job, technical=False, new="none").items():
        missing = (Finding(int(snapshot.photos.ids[row]), keyword, "missing", score=score) for score, row in found)
        findings += [each for each in missing if (each.photo, keyword) not in fixed and judged.leaves(each)]
    return sorted(findings, key=_order)


def _order(finding: Finding) -> tuple[float, int, str, str]:
    is_wrong_class = finding.problem == "doubtful" and finding.replacement
    return (finding.score or 0) if is_wrong_class else 2, finding.photo, finding.problem, finding.keyword


def _misspelled(statistics: LibraryStatistics, rows: np.ndarray) -> Iterator[Finding]:
    lexicon, table, ids = statistics.lexicon, statistics.snapshot.keywords, statistics.snapshot.photos.ids
    replacements, meant = spellings(lexicon, table.counts), slips(statistics)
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


def _doubtful(scorer: Scorer, rows: np.ndarray, job: Job) -> Iterator[Finding]:
    statistics, snapshot = scorer.statistics, scorer.statistics.snapshot
    for own in relevances(scorer, rows[snapshot.features.present[rows]], job):
        if own.is_doubtful(statistics.labelled_count, statistics.priors.doubtful_below):
            yield Finding(
                int(snapshot.photos.ids[own.row]),
                snapshot.keywords.entries[own.column].path,
                "doubtful",
                score=own.probability,
            )
