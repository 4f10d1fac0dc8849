"""What the methods may see, which photos they are asked about, and what counts as right."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.keywords import leaf
from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.datasets.items import Item
from tagbrowser.datasets.relevance import Graded
from tagbrowser.errors import InputError
from tagbrowser.evaluation.corpus import Corpus, tag_matrix, without_folders
from tagbrowser.ranking.tag_filter import TagFilter, filter_tags, spelling

FEWEST_KEYWORDED = 10
MOST_HIDDEN_SCORED = 2000
_HIDDEN_SHARE, _MOST_HIDDEN_SHARE = 0.2, 0.5
_STRICT_GRADE, _LOOSE_GRADE = 4, 2


@dataclass(frozen=True, eq=False)
class Protocol:
    """The visible tags and right answers of one experiment. Tags are compared by `word`: `Animals|Bird` is `bird`."""

    note: str
    table: PhotoTable
    visible: Sequence[tuple[str, ...]]  # by row, the tags that the methods see, in the owner's order
    names: list[str]
    tags: csr_array  # `visible` as (photos, names)
    references: Mapping[int, frozenset[str]]  # the right words for each row that is scored
    grades: Mapping[int, Mapping[str, int]] = field(default_factory=dict)  # by row and word, for NDCG
    grades_note: str = ""
    has_raw: bool = False  # the scored photos keep their own tags, which can then be ordered
    unfiltered: Sequence[tuple[str, ...]] = ()  # `visible` before the tag filter, if there was one
    hidden: Sequence[int] = ()
    labels: frozenset[str] | None = None  # if the right words come from a fixed set


def word(tag: str) -> str:
    return leaf(tag).casefold()


def hidden_keywords(
    corpus: Corpus, random: np.random.Generator, chosen: Sequence[str] = (), predicted: np.ndarray | None = None
) -> Protocol:
    """Build the protocol in which some photos lose their keywords and captions, and the methods guess the keywords.

    `chosen` are the files to hide. `predicted` marks the photos that the researcher has scores for.
    """
    items = corpus.items
    keyworded = np.array([bool(item.keywords) for item in items])
    if keyworded.sum() < FEWEST_KEYWORDED:
        raise InputError(
            f"An evaluation needs at least {FEWEST_KEYWORDED} photos with keywords, not {keyworded.sum()}."
            + " If their labels are in a file or are the folders' names, give --labels." * corpus.is_own_folder
        )
    hidden, how = np.array([item.hidden for item in items]), "as the dataset says"
    # The same scored photos whether the split is drawn now or given.
    order = random.spawn(1)[0].permutation(len(items))
    table = without_folders(corpus.table) if corpus.has_own_labels else corpus.table
    if chosen:
        hidden, how = np.isin(np.arange(len(items)), [corpus.row_of(file, "The split") for file in chosen]), "as given"
    elif not hidden.any():
        if predicted is not None and np.count_nonzero(keyworded & ~predicted) >= FEWEST_KEYWORDED:
            hidden, how = predicted, "being those that have scores"
        else:
            hidden, how = _hide(table, keyworded, random)
            hidden = hidden if predicted is None else hidden & predicted
    visible = [() if gone else item.keywords for item, gone in zip(items, hidden, strict=True)]
    names, tags = tag_matrix(visible)
    known, analysed = set(map(word, names)), corpus.features(corpus.auto_kind).present
    wanted = {int(row): frozenset(map(word, items[row].keywords)) for row in np.flatnonzero(hidden & analysed)}
    if all(map(known.isdisjoint, wanted.values())):
        raise InputError("No hidden photo shares a keyword with the other photos, so there is nothing to measure.")
    unseen = _unseen(wanted.values(), known, corpus.has_own_labels)
    wanted = wanted if corpus.has_own_labels else {row: words & known for row, words in wanted.items()}
    rows = [row for row, words in wanted.items() if words]
    references = {row: wanted[row] for row in sorted(order[np.isin(order, rows)][:MOST_HIDDEN_SCORED].tolist())}
    return Protocol(
        f"The keywords of {np.count_nonzero(hidden & keyworded):,} of {keyworded.sum():,} keyworded photos are hidden, "
        f"{how}; {len(references):,} of them are scored. A fitting keyword that a photo lacks counts as wrong.{unseen}",
        replace(table, texts={row: text for row, text in table.texts.items() if not hidden[row]}),
        visible,
        names,
        tags,
        references,
        {row: dict.fromkeys(words, 1) for row, words in references.items()},
        "There are no graded judgements: a hidden keyword has relevance 1, and any other 0.",
        hidden=np.flatnonzero(hidden).tolist(),
        labels=frozenset(word(each) for item in items for each in item.keywords) if corpus.has_own_labels else None,
    )


def _unseen(hidden: Collection[frozenset[str]], known: set[str], are_counted: bool) -> str:
    """Say what becomes of the hidden keywords that no other photo has."""
    if not (count := sum(len(words - known) for words in hidden)):
        return ""
    fate = "count all the same" if are_counted else "are not counted"
    return f" {count:,} of the {sum(map(len, hidden)):,} hidden keywords are on no other photo, and {fate}."


def _hide(table: PhotoTable, keyworded: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, str]:
    """Choose about a fifth of the keyworded photos, by whole days, since a shot from the same minute gives one away."""
    day_or_folder = np.where(np.isnan(table.taken), table.folder.codes + 0.5, table.taken // 86400)
    days = np.unique(day_or_folder, return_inverse=True)[1]
    sizes = np.bincount(days, keyworded)
    shares, chosen, share = sizes / keyworded.sum(), [], 0.0
    for day in random.permutation(np.flatnonzero(sizes)):
        if share < _HIDDEN_SHARE and share + shares[day] <= _MOST_HIDDEN_SHARE:
            chosen.append(day)
            share += shares[day]
    if share >= _HIDDEN_SHARE / 4:
        return np.isin(days, chosen), "by whole days (or folders, where there is no date)"
    singles = random.permutation(np.flatnonzero(keyworded))[: round(_HIDDEN_SHARE * keyworded.sum())]
    return np.isin(np.arange(len(days)), singles), "one by one for want of separate days, which flatters the figures"


def annotated_concepts(corpus: Corpus, nouns: frozenset[str] | None, paper: bool) -> Protocol:
    """Build Li et al.'s protocol: photos keep their tags, and annotated concepts are right. `nouns` filters tags."""
    items = corpus.items
    visible = [tuple(dict.fromkeys(map(spelling, item.keywords))) for item in items]
    names, tags = tag_matrix(visible)
    filtering, unfiltered = "No tag filter is used", visible if nouns is not None else ()
    if nouns is not None:
        sizes = TagFilter() if paper else TagFilter.scaled(len(items))
        kept = {names[at] for at in np.flatnonzero(filter_tags(tags, names, nouns, sizes).column >= 0)}
        filtering = (
            f"The tag filter keeps {len(kept):,} of {len(names):,} tags (nouns with {sizes.min_uses} uses or more)"
        )
        visible = [tuple(tag for tag in held if tag in kept) for held in visible]
        names, tags = tag_matrix(visible)
    concepts = {spelling(concept) for item in items for concept in (*item.concepts, *item.strict)}
    usable, with_strict = concepts.intersection(names), {spelling(c) for item in items for c in item.strict}
    analysed = corpus.features(corpus.auto_kind).present
    graded = {row: _graded(item, usable) for row, item in enumerate(items) if analysed[row]}
    references = {
        row: frozenset(word for word, grade in grades.items() if grade == _STRICT_GRADE or word not in with_strict)
        for row, grades in graded.items()
    }
    references = {row: words for row, words in references.items() if words}
    if not references:
        raise InputError(f"None of the dataset's concepts occurs as a tag. {filtering}.")
    return Protocol(
        f"All {len(items):,} photos keep their tags. {filtering}. Right answers are the {len(usable)} of "
        f"{len(concepts)} concepts that occur among those, in their strict version where there is one; "
        f"{len(references):,} photos have one and are scored.",
        without_folders(corpus.table) if corpus.has_own_labels else corpus.table,
        visible,
        names,
        tags,
        references,
        {row: grades for row, grades in graded.items() if grades},
        f"Relevance is derived from the concepts, not judged for each tag: {_STRICT_GRADE} for a strict concept, "
        f"{_LOOSE_GRADE} for one that is only loose, and 0 for every other tag, however fitting.",
        has_raw=True,
        unfiltered=unfiltered,
    )


def _graded(item: Item, usable: set[str]) -> dict[str, int]:
    grades = dict.fromkeys(map(spelling, item.concepts), _LOOSE_GRADE)
    grades |= dict.fromkeys(map(spelling, item.strict), _STRICT_GRADE)
    return {concept: grade for concept, grade in grades.items() if concept in usable}


def with_grades(protocol: Protocol, graded: Mapping[int, Graded]) -> Protocol:
    """Replace the derived grades by a CSV's. A keyword that no method could rank is left out."""
    words = {spelling(name): word(name) for name in protocol.names}
    grades, left_out, total = {}, 0, sum(len(each.grades) for each in graded.values())
    for row in sorted(graded):
        given = graded[row].grades
        left_out += len(given.keys() - words.keys())
        if relevant := {words[name]: grade for name, grade in given.items() if grade and name in words}:
            grades[row] = relevant
    if not grades:
        raise InputError("No keyword with a relevance above 0 is among the tags that the methods rank.")
    note = f"Relevance is from the CSV. Left out: {left_out:,} of its {total:,} grades, for unranked tags."
    return replace(protocol, grades=grades, grades_note=note)
