"""A finished run, photo by photo: what each method got right, got wrong and missed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from tagbrowser.errors import InputError
from tagbrowser.evaluation import by_label
from tagbrowser.evaluation.metrics import average_precision, precision_recall
from tagbrowser.evaluation.run_files import PHOTOS, read_json
from tagbrowser.evaluation.tables import Answer, Task

Verdict = Literal["right", "wrong", "missed"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
Marks = Sequence[tuple[str, Verdict]]  # of one photo: what was given, in its order, and then what was missed
_MOSTLY = 0.9


@dataclass(frozen=True)
class Run:
    folder: str
    tasks: Sequence[Task]


def read_run(path: Path) -> Run:
    """Read a finished run, given its folder or any file in it."""
    path = (path if path.is_dir() else path.parent) / PHOTOS
    found = read_json(path, "folder", "tasks")
    try:
        tasks = [Task(**each) for each in found["tasks"]]
        if tasks and all(map(_is_whole, tasks)):
            return Run(found["folder"], tasks)
    except (TypeError, AttributeError):
        pass
    raise InputError(f"{path} is damaged. Run the evaluation again.")


def _is_whole(task: Task) -> bool:
    has_scores = (
        list(map(len, each)) == list(map(len, task.given.get(name, ()))) for name, each in task.scores.items()
    )
    return all(len(each) == len(task.files) for each in (task.truth, *task.given.values())) and all(has_scores)


@dataclass(frozen=True)
class Cut:
    """Which of a photo's ranked words count as given: the first `k`, or those that reach a `threshold`."""

    k: int | None = None
    threshold: float | None = None


def usual_cut(task: Task) -> Cut:
    """Count as many words as the report did, but only the first where photos have one label each."""
    return Cut(1 if np.mean([len(right) == 1 for right in task.truth]) >= _MOSTLY else task.top)


def answers(task: Task, method: str) -> list[Answer]:
    if method not in task.given:
        raise InputError(f"There is no method “{method}”. There are: {'; '.join(task.given)}.")
    given = task.given[method]
    by_rank = ([1 / rank for rank in range(1, len(words) + 1)] for words in given)
    return list(map(Answer, given, task.scores.get(method) or by_rank))


def judged(task: Task, method: str, cut: Cut | None = None) -> list[Marks]:
    if task.is_clustering:
        return list(map(_marks, _named_clusters(task.truth, task.given[method]), task.truth))
    cut = cut or usual_cut(task)
    least = -np.inf if cut.threshold is None else cut.threshold
    given = ([w for w, score in zip(a.words, a.scores, strict=True) if score >= least] for a in answers(task, method))
    return [_marks(some[: cut.k], truth) for some, truth in zip(given, task.truth, strict=True)]


def curve(task: Task, method: str, label: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return one label's thresholds, precisions and recalls. The photos where it was not ranked come last."""
    scores = by_label.columns(answers(task, method), [label])[label]
    return precision_recall(scores, np.array([label in right for right in task.truth]))


def _marks(given: Sequence[str], truth: Sequence[str]) -> Marks:
    found: list[tuple[str, Verdict]] = [(word, "right" if word in truth else "wrong") for word in given]
    return [*found, *((word, "missed") for word in truth if word not in given)]


def _named_clusters(truth: Sequence[Sequence[str]], given: Sequence[Sequence[str]]) -> list[list[str]]:
    """Name each cluster after a true group, one to one, so that the most photos agree. Other clusters are "extra"."""
    from scipy.optimize import linear_sum_assignment

    (groups, group), (clusters, cluster) = (np.unique(np.ravel(each), return_inverse=True) for each in (truth, given))
    shared = np.zeros((len(clusters), len(groups)))
    np.add.at(shared, (cluster, group), 1)
    matched = zip(*linear_sum_assignment(-shared), strict=True)
    names = {one: str(groups[other]) for one, other in matched if shared[one, other]}
    return [[names.get(at, f"extra cluster {at + 1}")] for at in cluster.tolist()]


def words(marks: Marks, *verdicts: Verdict) -> list[str]:
    return [word for word, verdict in marks if verdict in verdicts]


def quality(marks: Marks) -> float:
    """Score a photo by average precision. Plain precision would punish five suggestions for a photo with one label."""
    return average_precision(words(marks, "right", "wrong"), words(marks, "right", "missed"))


def worst_first(marks: Sequence[Marks]) -> list[int]:
    return sorted(range(len(marks)), key=lambda at: (quality(marks[at]), -len(marks[at])))


def disagreeing(one: Sequence[Marks], other: Sequence[Marks]) -> list[int]:
    """Return the photos on which two methods gave different words, the widest gap in quality first."""
    given = ([set(words(marks, "right", "wrong")) for marks in each] for each in (one, other))
    different = [at for at, (a, b) in enumerate(zip(*given, strict=True)) if a != b]
    return sorted(different, key=lambda at: -abs(quality(one[at]) - quality(other[at])))


def by_keyword(marks: Sequence[Marks]) -> Mapping[str, Mapping[Verdict, list[int]]]:
    """List the photos for each word and verdict."""
    found: dict[str, dict[Verdict, list[int]]] = defaultdict(lambda: {verdict: [] for verdict in VERDICTS})
    for at, each in enumerate(marks):
        for word, verdict in each:
            found[word][verdict].append(at)
    return found


def confusions(marks: Sequence[Marks]) -> Mapping[tuple[str, str], list[int]]:
    """List the photos for each pair of a missed word and a wrongly given one, the commonest pair first."""
    found = {pair: photos for pair, photos in confusion_matrix(marks).items() if all(pair) and pair[0] != pair[1]}
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def confusion_matrix(marks: Sequence[Marks]) -> Mapping[tuple[str, str], list[int]]:
    """List the photos for each pair of a true word and a given one.

    A right word is paired with itself, and each missed one with each wrong one, or with "" if there is none.
    """
    found = defaultdict(list)
    for at, each in enumerate(marks):
        pairs = product(words(each, "missed") or [""], words(each, "wrong") or [""])
        for pair in (*((word, word) for word in words(each, "right")), *filter(any, pairs)):
            found[pair].append(at)
    return dict(found)
