"""People's names. Where a photo was searched for faces, the faces decide, and not what else the picture is like."""

from collections.abc import Mapping, Sequence

import numpy as np

from tagbrowser.core.snapshot import positions
from tagbrowser.people.recognition import Match, People
from tagbrowser.records import Suggestion


def _searched(people: People, ids: np.ndarray) -> np.ndarray:
    return positions(people.faces.scanned, ids) >= 0


def _suggestible(people: People, matches: Sequence[Match]) -> Mapping[str, float]:
    def is_wanted(keyword: str) -> bool:
        return (
            keyword not in people.table.column or not people.table.entries[people.table.column[keyword]].never_suggest
        )

    return {each.keyword: each.probability for each in matches if not each.is_on_photo and is_wanted(each.keyword)}


def with_names(
    people: People, rows: np.ndarray, offered: Sequence[list[tuple[Suggestion, int]]], least: float
) -> list[list[tuple[Suggestion, int]]]:
    """Add the recognised people to each row's offers, and lower the names whose face is not there. Best first."""
    ids, found = people.photos.ids[rows], []
    matches = people.matches(ids)
    for photo, is_searched, offers in zip(ids.tolist(), _searched(people, ids).tolist(), offered, strict=True):
        listed = {suggestion.keyword: (suggestion, word) for suggestion, word in offers}
        for keyword in filter(people.is_person, listed) if is_searched else ():
            suggestion, word = listed[keyword]
            listed[keyword] = (
                Suggestion(keyword, suggestion.score * float(people.hidden_face_share(keyword)), suggestion.is_new),
                word,
            )
        for keyword, chance in _suggestible(people, matches.get(photo, ())).items():
            known, word = listed.get(keyword, (Suggestion(keyword, 0), -1))
            if chance >= least:
                listed[keyword] = Suggestion(keyword, max(chance, known.score), in_picture=chance, adds=chance), word
        found.append(sorted(listed.values(), key=lambda offer: -offer[0].score))
    return found


def likelihood(people: People, keyword: str, scores: np.ndarray) -> np.ndarray:
    """Return a keyword's `scores` on every row, raised or lowered by what the faces say."""
    scores = scores * np.where(_searched(people, people.photos.ids), np.float32(people.hidden_face_share(keyword)), 1)
    matches = people.matches(people.candidate_photos(keyword))
    for row, found in zip(people.photos.positions(list(matches)).tolist(), matches.values(), strict=True):
        scores[row] = max(scores[row], _suggestible(people, found).get(keyword, 0))
    return scores


def backing(people: People, row: int, keyword: str) -> np.ndarray | None:
    """Return the rows whose face of this name is most like one in this photo, or None if it has no such face."""
    photo, faces = int(people.photos.ids[row]), people.faces
    for match in people.matches([photo]).get(photo, ()):
        if match.keyword == keyword and match.face >= 0:
            examples = np.array(people.examples[keyword])
            ids = faces.photo[examples[np.argsort(faces.vectors[examples] @ -faces.vectors[match.face])]]
            return people.photos.rows(ids[ids != photo])
    return None
