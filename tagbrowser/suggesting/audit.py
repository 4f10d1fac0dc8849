"""Problems in the keywords that photos already have."""

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.records import Finding
from tagbrowser.settings import SuggestOptions
from tagbrowser.snapshot import Snapshot
from tagbrowser.suggesting.suggester import Suggester


def audit(suggester: Suggester, snapshot: Snapshot, rows: np.ndarray, job: Job) -> list[Finding]:
    ids = snapshot.photos.ids
    waiting = suggester.waiting(snapshot, rows, 0.8, job)
    findings = [Finding(int(ids[row]), keyword, "missing") for keyword, found in waiting.items() for row in found]
    for row, own in zip(rows, suggester.rank_own(snapshot, rows, SuggestOptions()), strict=True):
        findings += [Finding(int(ids[row]), s.keyword, "doubtful", score=s.score) for s in own if s.score < 0.002]
    return findings
