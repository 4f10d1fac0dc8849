"""One evaluation, from a folder to a report."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from tagbrowser.errors import InputError
from tagbrowser.evaluation import protocols
from tagbrowser.evaluation.clustering import clustering
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.datasets import read_dataset
from tagbrowser.evaluation.datasets.relevance import Graded, read_relevance
from tagbrowser.evaluation.options import Options
from tagbrowser.evaluation.ranking import ranking
from tagbrowser.evaluation.report import Report, write_report
from tagbrowser.evaluation.suggestions import suggestions
from tagbrowser.evaluation.tables import Findings
from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.ranking.tag_filter import read_nouns

SCRATCH_NAME = "evaluation.sqlite"


def evaluate(
    folder: Path,
    out: Path,
    library: Library,
    options: Options,
    keep: Path | None = None,
    job: Job = UNWATCHED,
) -> Report:
    """Run the experiments on a dataset or a keyworded folder, and write the report's files into `out`.

    `library` lends the features and unsaved keywords that it has for these photos, and is not changed.
    Other features are computed in a scratch catalogue, which is deleted unless `keep` names a folder for it.
    """
    # Whatever can be refused is read first, before minutes are spent on the pictures.
    dataset = read_dataset(folder, options.photos)
    graded = read_relevance(options.relevance) if options.relevance else {}
    has_concepts = any(item.concepts or item.strict for item in dataset.items or ())
    filtered = has_concepts and options.tag_filter and "ranking" in options.experiments
    nouns = read_nouns(options.wordnet) if filtered else None
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(f"Cannot write the report into {out}: {error.strerror}.") from error

    with _scratch(keep, library) as scratch:
        corpus = Corpus(dataset, scratch, library, job)
        protocols.check_graded(corpus, graded)
        findings = _experiments(corpus, has_concepts, nouns, graded, options, job)
        shown = [sample.photo for sample in findings.ranked]
        shown += [row for sample in findings.clustered for cluster in sample.clusters for row in cluster]
        settings = {name: str(value) if isinstance(value, Path) else value for name, value in asdict(options).items()}
        settings |= {"photos": len(corpus.items), "auto's features": corpus.best, "version": version("tagbrowser")}
        report = Report(dataset.name, settings, findings, corpus.pictures(shown), corpus.problems())
    job.report("Writing the report", 0, 1, "steps")
    write_report(report, out)
    return report


@contextmanager
def _scratch(keep: Path | None, users: Library) -> Iterator[Library]:
    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tagbrowser-")))
        path = folder.expanduser() / SCRATCH_NAME
        if path.exists() and path.samefile(users.locations.catalog):
            raise InputError(f"{path} is the catalogue in use. Keep the evaluation's features in another folder.")
        yield stack.enter_context(Library(path))


def _experiments(
    corpus: Corpus,
    has_concepts: bool,
    nouns: frozenset[str] | None,
    graded: Mapping[str, Graded],
    options: Options,
    job: Job,
) -> Findings:
    hidden = cache(lambda: protocols.hidden_keywords(corpus, np.random.default_rng(options.seed)))
    findings = Findings()
    if not corpus.engine().texts:
        findings += Findings(notes=("The model is not installed, so auto had only colours to go on.",))
    if "suggestions" in options.experiments:
        findings += suggestions(corpus, hidden(), options, job)
    if "ranking" in options.experiments:
        protocol = protocols.annotated_concepts(corpus, nouns, options.paper) if has_concepts else hidden()
        findings += ranking(
            corpus, protocols.with_grades(protocol, corpus, graded) if graded else protocol, options, job
        )
    if "clustering" in options.experiments:
        findings += clustering(corpus, options, job)
    return findings
