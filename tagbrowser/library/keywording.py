"""`library.keywording`: the order of each photo's keywords, drafted titles and captions, and synonyms to merge."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from tagbrowser.catalog import photos, withholding
from tagbrowser.catalog.database import Database
from tagbrowser.core import keyword_order, patterns, privacy
from tagbrowser.core.keywords import SEPARATOR
from tagbrowser.editing import fields as field_edits
from tagbrowser.editing import order
from tagbrowser.editing.photos import as_sequence
from tagbrowser.errors import InputError, ModelError
from tagbrowser.library.preferences import Preferences
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Nesting, Photo, Step, Suggestion
from tagbrowser.runtime import questions
from tagbrowser.runtime.engines import Engine, Engines
from tagbrowser.saving import runs
from tagbrowser.suggesting import drafts, synonyms

DRAFTED = tuple(drafts.DEFAULT_PATTERNS)
_SUBJECT = 0.4  # of `Suggestion.adds`, which no word for weather, light or technique reaches


class Keywording:
    def __init__(self, database: Database, engines: Engines, preferences: Preferences) -> None:
        self._database, self._engines, self._preferences = database, engines, preferences

    def in_order(self, records: Sequence[Photo], job: Job = UNWATCHED) -> list[Photo]:
        """Return the photos with their `keywords` in the order in which they are delivered: pinned, then relevant."""
        open_ids = [each.id for each in records if keyword_order.needs_ranking(each.keywords, each.facts.fields)]
        ranked = self.by_relevance(open_ids, job)
        return [_reordered(photo, ranked.get(photo.id, ())) for photo in records]

    def by_relevance(self, ids: Sequence[int], job: Job = UNWATCHED) -> dict[int, list[str]]:
        """Return each photo's keywords, the subject first and then the most relevant, whatever is pinned."""
        return {id_: [each.keyword for each in ranked] for id_, ranked in self._ranked(ids, job).items()}

    def _ranked(self, ids: Sequence[int], job: Job) -> dict[int, list[Suggestion]]:
        with suppress(ModelError):  # a damaged model must not stop a save, a listing or a delivery
            if ids:
                return questions.order(self._engines.get(), ids, Job(cancelled=job.cancelled))
        return {id_: [] for id_ in ids}

    def unpin(self, ids: Collection[int], keywords: Sequence[str] | None = None) -> Step | None:
        """Order these keywords, or with None all, by relevance again. `Library.set_fields` pins them."""
        return self._database.change(order.unpin, ids, None if keywords is None else as_sequence(keywords))

    def pin_as_in_files(self, ids: Collection[int]) -> Step | None:
        """Pin the keywords in the order that they were given in another program, where they are not just by name."""
        return self._database.change(order.pin_as_in_files, ids)

    def patterns(self) -> dict[str, str]:
        """Return the patterns by which the title and the caption are drafted."""
        return drafts.DEFAULT_PATTERNS | (self._preferences.get("drafts") or {})

    def set_patterns(self, chosen: Mapping[str, str]) -> None:
        """Change the pattern of the title or the caption. An empty one stands for the default."""
        for name, pattern in chosen.items():
            _check_name(name)
            patterns.check(pattern, drafts.PLACEHOLDERS)
        merged = {**(self._preferences.get("drafts") or {}), **chosen}
        self._preferences.put("drafts", {name: pattern for name, pattern in merged.items() if pattern.strip()})

    def drafts(
        self, ids: Sequence[int], names: Collection[str] = DRAFTED, job: Job = UNWATCHED
    ) -> dict[int, dict[str, str]]:
        """Draft the titles and captions that photos lack, from their people, subject, place and date."""
        templates = {
            name: self.patterns()[_check_name(name)] for name in ([names] if isinstance(names, str) else names)
        }
        private = self._database.query(withholding.rules).private
        lacking = [
            each for each in self._database.query(photos.fetch, ids) if templates.keys() - each.facts.fields.keys()
        ]
        engine, ranked = self._engines.get(), self._ranked([each.id for each in lacking], job)
        words = list({word for photo in lacking for word in photo.keywords})
        people, found = _people(engine, words), {}
        for photo in lacking:
            job.check()
            own = ranked.get(photo.id, [])
            ordered = _reordered(photo, [each.keyword for each in own]).keywords
            public = [word for word in ordered if not privacy.is_private(word, private)]
            pictured = {each.keyword for each in own if each.adds >= _SUBJECT}
            pictured |= set(keyword_order.pinned(ordered, photo.facts.fields)[:1])  # the owner says what it is of
            wanted = {name: pattern for name, pattern in templates.items() if name not in photo.facts.fields}
            if texts := drafts.drafted(wanted, public, people, pictured, photo.facts):
                found[photo.id] = texts
        return found

    def accept_drafts(self, ids: Sequence[int], names: Collection[str] = DRAFTED) -> Step | None:
        """Give photos the `drafts` of the fields that they lack."""
        runs.read_outdated(self._database, ids)
        return self.accept_these(self.drafts(ids, names))

    def accept_these(self, texts: Mapping[int, Mapping[str, str]]) -> Step | None:
        """Give photos drafts that the owner has seen, in the fields that are still empty."""
        names = [name for name in DRAFTED if any(name in each for each in texts.values())]
        return self._database.change(field_edits.accept_drafts, names, texts)

    def propose_merges(self, job: Job = UNWATCHED) -> list[Nesting]:
        """Propose to merge keywords that mean the same. `Library.nest` carries them out."""
        engine = self._engines.get()
        return synonyms.proposed(engine.suggester.fits.scorer(engine.snapshot(), 1, job).statistics)


def _people(engine: Engine, words: Sequence[str]) -> set[str]:
    """Return the keywords that are people. A flat one in lower case, such as `dof`, must be known by its face."""
    faces = engine.people()
    named = engine.suggester.people_among(engine.snapshot(), words)
    return {word for word in named if not word.islower() or SEPARATOR in word or (faces and faces.is_person(word))}


def _check_name(name: str) -> str:
    if name not in DRAFTED:
        raise InputError(f"There is no draft of “{name}”, only of the title and the caption.")
    return name


def _reordered(photo: Photo, by_relevance: Sequence[str]) -> Photo:
    words = keyword_order.ordered(photo.keywords, photo.facts.fields, by_relevance)
    return replace(photo, keywords={word: photo.keywords[word] for word in words})
