"""Changes the photos of results without rearranging the others."""

from dataclasses import replace

import numpy as np

from tagbrowser.records import Results, Section


def relabelled(results: Results) -> Results:
    """Relabel the section of unanalysed photos, which stay in it although they may have been analysed by now."""
    sections = (replace(s, label="Not arranged yet") if s.unanalysed else s for s in results.sections)
    return replace(results, sections=tuple(sections), whole=results.whole and relabelled(results.whole))


def only(results: Results, present: np.ndarray) -> Results:
    """Drop the photos that are not among the ids `present` from results that have no stacks."""
    kept = np.isin(results.ids, present)
    before = np.concatenate([[0], np.cumsum(kept)]).tolist()
    sections = (replace(each, start=before[each.start], stop=before[each.stop]) for each in results.sections)
    arrays = {name: getattr(results, name)[kept] for name in ("ids", "ranks", "by_estimate")}
    return replace(results, sections=tuple(each for each in sections if each.stop > each.start), **arrays)


def appended(results: Results, listed: np.ndarray) -> Results:
    """Add those of the ids `listed` that results without stacks lack, in a last section."""
    if not len(new := listed[~np.isin(listed, results.ids)]):
        return results
    ids, sections = np.concatenate([results.ids, new]), list(results.sections)
    label = "Just read" if any(section.label for section in sections) else ""
    start = sections.pop().start if sections and (sections[-1].just_read or not label) else len(results.ids)
    return replace(
        results,
        ids=ids,
        ranks=np.arange(1, len(ids) + 1),
        by_estimate=np.zeros(len(ids), bool),
        sections=(*sections, Section(label, start, len(ids), just_read=True)),
    )
