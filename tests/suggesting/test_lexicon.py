"""How starter words sit beside the owner's own."""

from collections import Counter
from itertools import chain

from scipy.sparse import csr_array

from tagbrowser.core.keywords import checked, leaf
from tagbrowser.core.snapshot import KeywordTable
from tagbrowser.records import Keyword
from tagbrowser.suggesting.signals.word_vectors import owner_texts
from tagbrowser.suggesting.signals.zero_shot import fixed_texts
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.words.lexicon import make_lexicon
from tagbrowser.suggesting.words.spelling import is_technical, word_key
from tagbrowser.suggesting.words.vocabulary import starter_keywords, starters


def test_every_starter_word_is_a_clean_keyword_with_one_meaning():
    keys = Counter(key for word in starters() for key in set(map(word_key, (leaf(word.path), *word.synonyms))))
    assert [key for key, count in keys.items() if count > 1] == []
    assert len(starters()) > 1700
    assert all(checked(path) == path and not is_technical(path) for path in starter_keywords())


def test_with_no_keywords_the_general_word_comes_with_the_exact_one(album):
    found = album.suggest(album.add("osprey"))
    assert found["animal|bird"].is_new
    assert found["animal|bird|bird of prey|osprey"].is_new


def test_the_owners_word_replaces_ours_and_ours_nest_under_it(album):
    album.add("sparrow", ["Nature|Birds"])
    found = album.suggest(album.add("osprey"))
    assert not found["Nature|Birds"].is_new
    assert found["Nature|Birds|bird of prey|osprey"].is_new
    assert "animal|bird" not in found


def test_an_owner_who_never_nests_gets_flat_words(album):
    assert "osprey" in album.suggest(album.fill(2).add("osprey"))


def test_a_synonym_is_not_offered_as_new(album):
    album.describe("Fischadler", synonyms=("osprey",), listed=True)
    found = album.suggest(album.add("osprey"))
    assert not found["Fischadler"].is_new
    assert not any(leaf(keyword) == "osprey" for keyword in found)


def test_a_word_that_was_only_rejected_is_not_the_owners(album):
    album.add("qx", rejected=["Zorblax", "animal|zebra"])
    found = album.suggest(album.add("zebra zorblax"), top=30)
    assert "Zorblax" not in found
    assert found["animal|zebra"].is_new


def test_accepting_a_starter_word_once_keeps_it_likely_elsewhere(album):
    first, second = album.add("zebra qx1"), album.add("zebra qx2")
    before = album.score(second, "animal|zebra")
    album.pictures[first].keywords.append("animal|zebra")
    assert album.score(second, "animal|zebra") > 0.9 * before > 0.5


def test_headings_of_an_imported_list_are_not_offered(album):
    for path in ("Zone", "Zone|zorblax"):
        album.describe(path, listed=True)
    found = album.suggest(album.add("zone zorblax"), top=30)
    assert "Zone|zorblax" in found
    assert "Zone" not in found


def test_two_paths_that_end_alike_stay_two_keywords(album):
    for _ in range(8):
        album.add("qx1 qx2", ["People|Paris"])
        album.add("qy1 qy2", ["Places|Paris"])
    for shows, right, wrong in (
        ("qy1 qy2", "Places|Paris", "People|Paris"),
        ("qx1 qx2", "People|Paris", "Places|Paris"),
    ):
        row = album.add(shows)
        assert album.score(row, right) > 0.5 > album.score(row, wrong)


def test_no_text_is_embedded_but_those_announced(album, text_tower):
    album.suggester = Suggester(text_tower)
    album.describe("Hund", synonyms=("Köter",), listed=True)
    album.suggest(album.fill(2).add("dog"))
    assert set(text_tower.asked) == {*fixed_texts(), *chain(*owner_texts(album.snapshot().keywords))}


def test_the_first_use_of_a_listed_word_gives_what_a_new_lexicon_would():
    entries = (*(Keyword(path, listed=True) for path in ("Jobs", "Jobs|Acme", "dog", "dogs")), Keyword("fog"))

    def table(*used):
        return KeywordTable.from_files(entries, csr_array([[float(entry.path in used) for entry in entries]]))

    def state(lexicon):
        return {path: (lexicon.is_used[at], lexicon.barred[at]) for at, path in enumerate(lexicon.paths)}

    before = make_lexicon(table())
    later = before.reused_for(table("Jobs", "dog"))
    assert state(later) == state(make_lexicon(table("Jobs", "dog"))) != state(before)
    assert before.reused_for(table("dogs")) is None and before.reused_for(table("fog")) is None
