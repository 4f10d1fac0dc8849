"""Thresholds, each the best of a grid on cases whose right answer is known because they were made up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.sparse import csr_array, hstack

from benchmarks.priors.optimising import deviances
from benchmarks.priors.sources import Source, draws
from tagbrowser.core.snapshot import KeywordTable
from tagbrowser.progress import UNWATCHED
from tagbrowser.ranking.blend import sigmoid
from tagbrowser.records import Keyword
from tagbrowser.suggesting.blend import fitted
from tagbrowser.suggesting.blend.folds import held_out
from tagbrowser.suggesting.priors import CompletenessPrior, Priors, UptakePrior
from tagbrowser.suggesting.relevance import relevances
from tagbrowser.suggesting.signals.completeness import Completeness, completeness, own_keywords
from tagbrowser.suggesting.signals.context import Context
from tagbrowser.suggesting.signals.neighbours import spread
from tagbrowser.suggesting.suggester import Suggester

# To learn from an unfinished photo silences the suggestions for its shoot. To pass over a finished one costs little.
TOO_SOON = 10
AS_GOOD = 1.005  # of two penalties whose costs are this close, the stronger is the safer
MOST_LOST = 0.03  # the share of a source's own keyworded photos that may be taken for unfinished
# A job keyword or an import's few words, and a share of each photo's own. Work is seldom read again half done.
IN_FILES = ((1, 0), (3, 0), (5, 0), (1, 0.3), (3, 0.3))
HERE = ((1, 0), (3, 0.3), (1, 0.3), (1, 0.5), (1, 0.7))


@dataclass(frozen=True, eq=False)
class Case:
    """A finished library, with new photos on which work has only begun."""

    context: Context
    table: KeywordTable
    new: np.ndarray
    old: np.ndarray

    def cost(self, is_finished: np.ndarray, too_soon: float) -> float:
        return too_soon * is_finished[self.new].mean() + (~is_finished[self.old]).mean()


def _cases(source: Source, stages: Sequence[tuple[int, float]], is_here: bool) -> Iterator[Case]:
    random, context = np.random.default_rng(2), Context.of(source.snapshot.photos)
    for library, new in draws(source, (110, 110, 1000), 80, random):
        photo, column = source.keywords_of(new).nonzero()
        # The commonest words come first, as they do among suggestions.
        order = np.lexsort((-source.snapshot.keywords.counts[column], photo))
        place, sizes = np.argsort(order) - np.searchsorted(photo, photo), np.bincount(photo)[photo]
        for (blanket, share), habit in product(stages, (0, 0.7)):
            kept, shape = place < np.floor(share * sizes), source.snapshot.keywords.assigned.shape
            some = csr_array((np.ones(kept.sum(), np.float32), (photo[kept], column[kept])), shape)
            job = csr_array(np.isin(np.arange(shape[0]), new)[:, None] * np.ones(blanket, np.float32))
            finished, begun = source.keywords_of(library), csr_array(hstack([some, job]))
            # An import's words may be new, or the housekeeping that most of the library has.
            habitual = np.isin(np.arange(shape[0]), library)[:, None] * (random.random(job.shape) < habit)
            finished = csr_array(hstack([finished, csr_array(habitual, dtype=np.float32)]))
            some.resize(begun.shape)
            typed = begun - some
            table = KeywordTable.from_files(tuple(Keyword(str(n)) for n in range(begun.shape[1])), finished + begun)
            yield Case(
                context, replace(table, typed=typed, in_bulk=typed, accepted=some) if is_here else table, new, library
            )


def _completeness(table: KeywordTable, context: Context, prior: CompletenessPrior) -> Completeness:
    return completeness(table, context, np.zeros(table.assigned.shape[0], bool), prior)


def fit_completeness(sources: Sequence[Source], start: CompletenessPrior) -> CompletenessPrior:
    usual = [
        own_keywords([s.snapshot.keywords.assigned], Context.of(s.snapshot.photos))[0].sum() / len(s.keyworded)
        for s in sources
    ]
    prior = replace(start, usual_keywords=float(np.mean(usual)))
    cases = [case for source in sources for case in _cases(source, IN_FILES, is_here=False)]

    whole = [(s.snapshot.keywords, Context.of(s.snapshot.photos), s.keyworded) for s in sources]

    def cost(prior: CompletenessPrior) -> tuple[float, float]:
        lost = max(1 - _completeness(table, context, prior).finished[rows].mean() for table, context, rows in whole)
        too_soon = sum(_completeness(case.table, case.context, prior).finished[case.new].mean() for case in cases)
        return max(lost, MOST_LOST), too_soon

    grid = product((0.2, 0.4, 0.6, 0.8), (0.1, 0.3, 0.5, 0.7), (0.2, 0.3, 0.4, 0.5, 0.6, 0.7))
    prior = min((replace(prior, fewest_own=a, photo_share=b, cohort_share=c) for a, b, c in grid), key=cost)

    cases = [case for source in sources for case in _cases(source, HERE, is_here=True)]
    found = [_completeness(case.table, case.context, prior) for case in cases]

    def best(measures: list[np.ndarray], too_soon: float) -> float:
        bars = np.arange(0.1, 2, 0.05)
        return float(
            min(bars, key=lambda bar: sum(c.cost(m >= bar, too_soon) for c, m in zip(cases, measures, strict=True)))
        )

    progress, effort = [each.progress for each in found], [each.effort for each in found]
    return replace(prior, finished_here=best(progress, TOO_SOON), well_begun=best(effort, 1))


def fit_uptake(sources: Sequence[Source], priors: Priors) -> UptakePrior:
    """By how well the starter words that a library lacks are predicted on new photos."""
    cases = [(s, *draw) for s in sources for draw in draws(s, (1, 2, 4, 8, 30, 110), 40, np.random.default_rng(3))]
    known = [(source.statistics(np.append(library, new), priors), new) for source, library, new in cases]
    known = [(all_.without(np.sort(new[all_.labelled[new]])), new) for all_, new in known]

    def cost(uptake: UptakePrior) -> float:
        total = 0.0
        for statistics, new in known:
            # Here a word is new even if another of the new photos has it.
            tried = replace(statistics, priors=replace(priors, uptake=uptake))
            vars(tried)["uses"] = tried.counts
            for fold in held_out(tried, new, 0) if tried.labelled_count else ():
                is_new = (fold.weights > 0) & (fold.signals["new"] > 0)
                assert fold.truth is not None
                total += deviances(sigmoid(fold.offset[is_new]), fold.truth[is_new], fold.weights[is_new])
        return total

    grid = product((2, 5, 10, 20, 40), (2, 8, 32, 128))
    return min((replace(priors.uptake, owner_weight=a, word_weight=b) for a, b in grid), key=cost)


def fit_l2_penalty(sources: Sequence[Source], priors: Priors) -> float:
    """By how well a library's own fit predicts new photos."""
    costs, random = dict.fromkeys((1.0, 2.0, 4.0, 8.0, 16.0, 32.0), 0.0), np.random.default_rng(4)
    for source in sources:
        for library, new in draws(source, (30, 110, 110, 400), 80, random):
            both = source.statistics(np.append(library, new), priors)
            statistics = both.without(np.sort(new[both.labelled[new]]))
            learned = fitted.examples_of(fitted.training_folds(statistics), priors.model_weights)
            tested = fitted.examples_of(held_out(statistics, new, 0), priors.model_weights)
            for penalty in costs if learned and tested else ():
                assert learned and tested
                weights = learned.fit(np.array(list(priors.model_weights.values())), penalty)
                predicted = sigmoid(tested.offset + tested.signals @ weights)
                costs[penalty] += deviances(predicted, tested.truth, tested.weights) / (tested.weights @ tested.truth)
    return max(penalty for penalty, cost in costs.items() if cost <= AS_GOOD * min(costs.values()))


def fit_doubtful(sources: Sequence[Source], priors: Priors) -> float:
    """By F1, when one photo in ten has been given a keyword of a photo unlike it."""
    random, cases = np.random.default_rng(5), []
    for source in sources:
        rows, vectors = spread(source.keyworded, 1500), source.snapshot.features.vectors
        cells, planted = source.keywords_of(rows).tolil(), set()
        for row in rows[::10].tolist():
            alike = rows[np.argsort(-vectors[rows] @ vectors[row])[: len(rows) // 30]]
            fitting = source.snapshot.keywords.assigned[alike].indices
            planted.add(
                cell := (
                    row,
                    int(random.choice([c for c in source.keywords_of(rows).indices if c not in fitting] or [0])),
                )
            )
            cells[cell] = 1
        scorer = Suggester(source.texts, priors).fits.refit(source.with_keywords(csr_array(cells)), UNWATCHED)
        count = scorer.statistics.labelled_count
        cases += [(own, count, (own.row, own.column) in planted) for own in relevances(scorer, rows, UNWATCHED)]
    is_planted = np.array([case[2] for case in cases])

    def f1(bar: float) -> float:
        doubted = np.array([own.is_doubtful(count, bar) for own, count, _ in cases])
        return float(2 * (doubted & is_planted).sum() / (doubted.sum() + is_planted.sum()))

    return float(max(np.geomspace(0.0005, 0.05, 25), key=f1))
