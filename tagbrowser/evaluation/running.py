"""One evaluation, from a folder to a report."""

import json
import platform
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from tagbrowser.core.files import AnyPath
from tagbrowser.core.formatting import counted
from tagbrowser.datasets import frames, read_dataset
from tagbrowser.datasets.groupings import read_groupings
from tagbrowser.datasets.relevance import Graded, read_relevance
from tagbrowser.datasets.scores import read_scores
from tagbrowser.datasets.vectors import read_vectors
from tagbrowser.errors import InputError
from tagbrowser.evaluation import protocols
from tagbrowser.evaluation.clustering import clustering
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.methods import Method, methods_of
from tagbrowser.evaluation.options import Options, checked
from tagbrowser.evaluation.predictions import Predictions, matched, measured
from tagbrowser.evaluation.queries import given_queries
from tagbrowser.evaluation.ranking import ranking
from tagbrowser.evaluation.report import Report, write_report
from tagbrowser.evaluation.run_files import read_json
from tagbrowser.evaluation.suggestions import suggestions
from tagbrowser.evaluation.tables import Findings
from tagbrowser.library import Library
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.ranking.tag_filter import read_nouns
from tagbrowser.vision.model_files import sha256

SCRATCH_NAME = "evaluation.sqlite"
_NO_MODEL = "The model is not installed, so auto had only colours to go on."
_RECORDED = ("settings", "split", "versions", "digests")  # the parts of results.json that a run is repeated from
_DATA = ("labels", "groupings", "relevance", "scores", "vectors")
_PACKAGES = ("tagbrowser", "numpy", "scipy", "pillow", "onnxruntime")


def evaluate(
    folder: AnyPath,
    out: AnyPath = "tagbrowser-evaluation",
    *,
    library: Library | None = None,
    keep: AnyPath | None = None,
    job: Job = UNWATCHED,
    **options: Any,
) -> Report:
    """Run the experiments on a folder of photos, or again from a results.json, and write the report into `out`.

    `options` are the fields of `Options`. A DataFrame, or a mapping of arrays, may stand for a file of labels, scores
    or vectors, and is stored in `out`. `library` lends the features and unsaved keywords that it has for these
    photos, and is not changed. Other features go into a scratch catalogue, deleted unless `keep` names a folder for it.
    """
    source, last = Path(folder).expanduser(), dict[str, Any]()
    options |= {name: _stored(name, options[name], Path(out).expanduser()) for name in options.keys() & _DATA}
    if source.is_file():
        last = read_json(source, *_RECORDED)
        if not all(isinstance(last[name], dict) for name in _RECORDED) or "folder" not in last["settings"]:
            raise InputError(f"{source} does not say how it was run.")
        recorded = {name: value for name, value in last["settings"].items() if name in vars(Options())}
        # Another seed or other labels ask for another split.
        split = (
            {} if options.keys() & {"seed", "labels", "photos", "scores"} else {"hidden": last["split"].get("hidden")}
        )
        source, options = Path(last["settings"]["folder"]), recorded | split | options
    with ExitStack() as stack:
        users = library or stack.enter_context(Library())
        keep = keep or stack.enter_context(tempfile.TemporaryDirectory(prefix="tagbrowser-"))
        path = Path(keep).expanduser() / SCRATCH_NAME
        if path.exists() and path.samefile(users.locations.catalog):
            raise InputError(f"{path} is the catalogue in use. Keep the evaluation's features in another folder.")
        scratch = stack.enter_context(Library(path))
        report = _run(source, Path(out).expanduser(), users, scratch, checked(options), job)
    before, now = last.get("digests", {}) | last.get("versions", {}), {**report.digests, **report.versions}
    if changed := [name for name, old in before.items() if now.get(name, old) != old]:
        note = f"The figures may differ from those of the first run. These have changed since: {', '.join(changed)}."
        report = replace(report, findings=report.findings + Findings(notes=(note,)))
    job.report("Writing the report", 0, 1, "steps")
    write_report(report, Path(out).expanduser())
    return report


def _stored(option: str, given: Any, out: Path, name: str = "") -> Any:
    """Replace data by the path of a file that holds it, from which the run can be repeated."""
    if isinstance(given, list | tuple):
        return [_stored(option, each, out) for each in given]
    if option not in ("scores", "vectors"):
        return frames.stored(frames.as_sheet(given), out, f"{option}.csv") if frames.is_frame(given) else given
    if isinstance(given, Mapping) and "paths" not in given:  # by the names for their rows
        return [_stored(option, each, out, re.sub(r"[^\w ,=+-]", "_", str(key))) for key, each in given.items()]
    is_data = frames.is_frame(given) or isinstance(given, Mapping)
    return frames.stored(frames.as_arrays(given, option), out, f"{name or option}.npz") if is_data else given


def _run(folder: Path, out: Path, users: Library, scratch: Library, options: Options, job: Job) -> Report:
    # Every input that can be invalid is read first, before minutes are spent on the pictures.
    dataset, methods = read_dataset(folder, options.photos, options.labels), methods_of(options)
    graded = read_relevance(options.relevance) if options.relevance else {}
    groupings = read_groupings(options.groupings) if options.groupings else None
    vectors, scores = list(map(read_vectors, options.vectors)), list(map(read_scores, options.scores))
    has_concepts = any(item.concepts or item.strict for item in dataset.items or ())
    filters_tags = has_concepts and options.tag_filter and "ranking" in options.experiments
    nouns = read_nouns(options.wordnet) if filters_tags else None
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(f"Cannot write the report into {out}: {error.strerror}.") from error
    corpus = Corpus(dataset, scratch, users, job, vectors)
    grades = {corpus.row_of(file, entry.where): entry for file, entry in graded.items()}
    given = given_queries(corpus, groupings) if groupings else None
    own = [matched(name, each, corpus, options.seed) for name, each in zip(methods.predictions, scores, strict=True)]

    tested = [row for row, item in enumerate(corpus.items) if item.hidden]
    findings = measured(corpus, own, has_concepts, tested)
    findings = _tag_experiments(corpus, has_concepts, nouns, grades, methods.rankers, own, options, job) + findings
    if "clustering" in options.experiments:
        findings += clustering(corpus, given, methods.clusterers, options, job)
    if not findings.tables or (options.clusterers and not findings.clustered):
        raise InputError(" ".join(findings.notes) or "Nothing was measured: no experiment was chosen.")
    model = corpus.engine().analyser.model
    notes = (*dataset.notes, *_unused_baseline(options.baseline, findings), *[_NO_MODEL] * (not model.embeds_text))
    findings += Findings(notes=notes)
    shown = [sample.photo for sample in findings.ranked]
    shown += [row for sample in findings.clustered for cluster in sample.clusters for row in cluster]
    settings = json.loads(json.dumps(vars(options) | {"hidden": [], **methods.sources}, default=_for_json))
    settings |= {"folder": str(folder.absolute()), "photos taken": len(corpus.items)}
    settings["auto's features"] = corpus.auto_kind
    versions = {name: version(name) for name in _PACKAGES} | {"python": platform.python_version(), "model": model.id}
    files = filter(None, (*options.vectors, *options.scores, options.relevance, options.groupings))
    digests = {"the photos and their labels": corpus.digest(), **{str(path): sha256(path) for path in files}}
    settings["version"] = versions["tagbrowser"]
    pictures, problems = corpus.pictures(shown), tuple(scratch.problems(dataset.photos))
    return Report(dataset.name, settings, findings, pictures, problems, corpus.root, versions, digests)


def _unused_baseline(baseline: str | None, findings: Findings) -> list[str]:
    rows = (row for table in findings.shown if "p" in table.header for row in table.records())
    names = {name.casefold() for row in rows for name in (str(row["method"]), f"{row['method']}, {row['features']}")}
    is_used = not baseline or baseline.casefold() in names
    return [] if is_used else [f"No table has a row “{baseline}”, so each is tested against its usual baseline."]


def _for_json(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else dict(value) if isinstance(value, Mapping) else str(value)


def _tag_experiments(
    corpus: Corpus,
    has_concepts: bool,
    nouns: frozenset[str] | None,
    grades: Mapping[int, Graded],
    methods: Sequence[Method],
    own: Sequence[Predictions],
    options: Options,
    job: Job,
) -> Findings:
    findings = Findings()
    if "suggestions" in options.experiments or ("ranking" in options.experiments and not has_concepts):
        predicted = np.all([each.sources >= 0 for each in own], axis=0) if own else None
        protocol = protocols.hidden_keywords(corpus, np.random.default_rng(options.seed), options.hidden, predicted)
        split = {"hidden": corpus.names(protocol.hidden), "scored": corpus.names(protocol.references)}
        leaked = corpus.copies_outside(protocol.hidden)
        notes = [
            f"In both parts: {counted(len(leaked), 'picture')}, such as {one} and its copy {other}. "
            "That flatters every method that learns from the photos."
            for one, other in leaked[:1]
        ]
        findings = Findings(notes=tuple(notes), split=split)
    if "suggestions" in options.experiments:
        findings += suggestions(corpus, protocol, methods, own, options, job)
    if "ranking" in options.experiments:
        protocol = protocols.annotated_concepts(corpus, nouns, options.paper) if has_concepts else protocol
        protocol = protocols.with_grades(protocol, grades) if grades else protocol
        findings += ranking(corpus, protocol, methods, own, options, job)
    return findings
