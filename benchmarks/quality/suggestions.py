"""Suggestions and the audit."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import fmean

from benchmarks.quality.trial import Trial, calibration_error
from tagbrowser.evaluation.protocols import word
from tagbrowser.records import Scope
from tagbrowser.suggesting.priors import LIKELY
from tagbrowser.suggesting.words.spelling import word_key
from tagbrowser.suggesting.words.vocabulary import starter_keywords

FEWEST_EXAMPLES = 10


def suggest(trial: Trial) -> dict[str, float]:
    """Five suggestions for each photo whose keywords are hidden. F1 is of precision and recall averaged by keyword."""
    wanted = trial.hidden_words()
    found = trial.library.suggest(list(wanted), replace(trial.options, top=5))
    offers = [(word(s.keyword), s.score, word(s.keyword) in wanted[id_]) for id_ in wanted for s in found[id_]]
    names, scores, right = zip(*offers, strict=True)
    offered, hits = Counter(names), Counter(name for name, _, is_right in offers if is_right)
    due = Counter(name for words in wanted.values() for name in words)
    precision, recall = (fmean(hits[name] / (among[name] or 1) for name in due) for among in (offered, due))
    return {
        "precision of five": sum(right) / (5 * len(wanted)),
        "F1": 2 * precision * recall / (precision + recall),
        "calibration error": calibration_error(scores, right),
    }


def telling(trial: Trial) -> dict[str, float]:
    """Recall in five suggestions without the easy words, which are on over a fifth of the photos, as a camera is.

    The baseline always offers the five commonest of the other words.
    """
    visible = [set(map(word, item.keywords)) for item in trial.items.values() if not item.hidden]
    counts = Counter(name for words in visible for name in words)
    words = [name for name, count in sorted(counts.items(), key=lambda c: (-c[1], c[0])) if count <= len(visible) / 5]
    wanted = {id_: due.intersection(words) for id_, due in trial.hidden_words().items()}
    found, known = trial.library.suggest(list(wanted), replace(trial.options, top=60)), set(words)
    given = {
        id_: [name for name in dict.fromkeys(word(s.keyword) for s in found[id_]) if name in known] for id_ in wanted
    }
    total = sum(map(len, wanted.values()))
    return {
        "recall": sum(len(due.intersection(given[id_][:5])) for id_, due in wanted.items()) / total,
        "baseline": sum(len(due.intersection(words[:5])) for due in wanted.values()) / total,
    }


def shoot(trial: Trial) -> dict[str, float]:
    """The hidden photos get a job keyword. Then the best three suggestions of each are answered, four times over."""
    library, wanted = trial.library, trial.hidden_words()
    ids, due = list(wanted), sum(map(len, wanted.values()))

    def right_among(top: int | None, floor: float) -> int:
        found = library.suggest(ids, replace(trial.options, top=top))
        return sum(len(wanted[id_] & {word(s.keyword) for s in found[id_] if s.score >= floor}) for id_ in ids)

    unaided, likely_before = right_among(12, 0), right_among(None, LIKELY)
    library.add(ids, ["Jobs|Trial"])
    likely_after, needing = right_among(None, LIKELY), library.count(Scope(view="unfinished", ids=tuple(ids)))
    scores, right = [], []
    for _ in range(4):
        answers: dict[bool, dict[str, list[int]]] = {True: defaultdict(list), False: defaultdict(list)}
        for id_, ranked in library.suggest(ids, trial.options).items():
            for suggestion in ranked[:3]:
                scores.append(suggestion.score)
                right.append(word(suggestion.keyword) in wanted[id_])
                answers[right[-1]][suggestion.keyword].append(id_)
        library.decide(answers[True], answers[False])
    return {
        "kept": likely_after / likely_before,
        "still need work": needing / len(ids),
        "reached": sum(right) / due,
        "unaided": unaided / due,
        "calibration error": calibration_error(scores, right),
    }


def subjects(trial: Trial) -> dict[str, float]:
    """With the dataset's own keywords taken off: does the list that the window shows name each photo's subjects?

    The subjects are those of its strict concepts that are starter words. A wrong offer is of none of its concepts.
    """
    library, ids = trial.library, list(trial.items)
    trial.take_keywords_off()
    found = {
        id_: {word_key(word(s.keyword)) for s in ranked} for id_, ranked in library.suggest(ids, trial.options).items()
    }
    examples = Counter(concept for item in trial.items.values() for concept in item.strict)
    words = {word_key(word(path)) for path in starter_keywords()}
    names = [name for name, count in examples.items() if count >= FEWEST_EXAMPLES and word_key(name) in words]
    return {
        "subjects": len(names),
        "recall": fmean(
            fmean(word_key(n) in found[i] for i, item in trial.items.items() if n in item.strict) for n in names
        ),
        "precision": fmean(
            n in item.concepts for i, item in trial.items.items() for n in names if word_key(n) in found[i]
        ),
    }


def audit(trial: Trial) -> dict[str, float]:
    """One photo in ten is given a keyword that its theme never has. Is that found doubtful, and little else?"""
    pick, by_theme = random.Random(0), defaultdict(set)
    visible = {id_: item for id_, item in trial.items.items() if item.keywords and not item.hidden}
    for item in visible.values():
        by_theme[item.group].update(item.keywords)
    uses = [keyword for item in visible.values() for keyword in item.keywords]
    planted = {
        (id_, pick.choice([k for k in uses if k not in by_theme[visible[id_].group]])) for id_ in list(visible)[::10]
    }
    for id_, keyword in planted:
        trial.library.add([id_], [keyword])
    doubted = {(found.photo, found.keyword) for found in trial.library.audit() if found.problem == "doubtful"}
    return {"recall": len(doubted & planted) / len(planted), "precision": len(doubted & planted) / len(doubted)}
