import numpy as np
import pytest

from tagbrowser.errors import Cancelled, InputError
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting.suggester import Suggester

METHODS = ("auto", "vote", "mmra", "isaa", "rwba", "mcka")


@pytest.mark.parametrize("method", ["auto", "vote", "mmra"])
def test_a_photo_gets_the_keywords_of_photos_like_it(album, method):
    row = album.fill().add("boat harbour")
    assert set(album.suggest(row, method=method, top=2)) == {"boat", "harbour"}


@pytest.mark.parametrize("kind", ["hsv", "descriptors"])
def test_it_learns_without_the_model(album, kind):
    album.kind = kind
    found = album.suggest(album.fill().add("castle hill"))
    assert set(list(found)[:2]) == {"castle", "hill"}
    assert not any(suggestion.is_new for suggestion in found.values())


@pytest.mark.parametrize("method", METHODS)
def test_what_is_there_rejected_or_refused_is_not_offered(album, method):
    for _ in range(12):
        album.add("dog grass", ["dog", "grass", "Rex", "Pets", "garden", "Nikon", "Home", "collar"])
    album.describe("Rex", never_suggest=True)
    album.describe("Pets", is_category=True)
    row = album.fill(3).add("dog grass", ["Home|Gardens", "Grass"], rejected=["animal|dogs"])
    found = album.suggest(row, method=method, top=9, technical=False)
    assert "collar" in found
    assert not found.keys() & {"dog", "animal|dog", "grass", "Rex", "Pets", "garden", "Nikon", "Home"}
    assert "Nikon" in album.suggest(row, method=method, top=9)


@pytest.mark.parametrize("method", METHODS)
def test_top_gives_exactly_that_many_best_first(album, method):
    scores = [s.score for s in album.suggest(album.fill().add("dog grass"), method=method, top=9).values()]
    assert len(scores) == 9
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["model", "hsv"])
def test_libraries_with_next_to_nothing_in_them(album, method, kind):
    album.kind, options = kind, SuggestOptions(method=method)
    for shows, keywords in [(None, []), ("dog", []), (None, ["Rex"]), ("dog", ["Rex"]), ("dog", ["Rex", "dog"])]:
        assert album.suggester.suggest(album.snapshot(), np.arange(0), options) == []
        album.add(shows, keywords)
        snapshot, rows = album.snapshot(), np.arange(len(album.pictures))
        assert all(0 <= s.score <= 1 for some in album.suggester.suggest(snapshot, rows, options) for s in some)
        assert {s.keyword for s in album.suggester.rank_own(snapshot, rows, options)[-1]} == set(keywords)
        assert np.isfinite(album.suggester.likelihood(snapshot, "Rex")).all()
        assert snapshot.photos.ids[-1] not in album.suggester.graph(snapshot, rows[-1], options).photos


def test_only_the_usual_spelling_is_offered(album):
    for spelling in ["sail boats"] * 7 + ["Sailboat", "sail-boat"] * 3:
        album.add("boat harbour", [spelling, "harbour"])
    found = album.suggest(album.add("boat harbour"), top=20)
    assert [keyword for keyword in found if keyword.lower().startswith("sail")] == ["sail boats"]


def test_a_parent_gives_way_to_a_child_that_is_as_likely(album):
    for at in range(20):
        album.add("heather", ["Places|Scotland|Mull" if at else "Places|Scotland", "walk"])
    found = album.suggest(album.fill(4).add("heather"))
    assert "Places|Scotland|Mull" in found
    assert "Places|Scotland" not in found


def test_an_acceptance_informs_the_next_photo_at_once(album):
    album.fill()
    first, second, unlike = album.add("qx1 qx2 qx3"), album.add("qx1 qx2 qx3"), album.add("pizza restaurant")
    album.suggest(second)
    album.pictures[first].keywords.append("雪だるま")
    assert "雪だるま" in album.suggest(second)
    assert "雪だるま" not in album.suggest(unlike)


@pytest.mark.parametrize("others_have", [[], ["dog"]])
def test_one_example_of_a_name_is_offered_on_the_rest_of_that_shoot_only(album, others_have):
    for day in range(12):
        for shows in ("dog grass", "boat harbour", "castle hill"):
            album.add(shows, shows.split(), day=day)
    shoot = [album.add(shows, others_have, day=50) for shows in ("dog grass", "boat harbour", "castle hill") * 3]
    another_day = album.add("castle hill", day=90)
    album.suggest(shoot[0])
    album.pictures[shoot[0]].typed.append("Åsa")
    assert all("Åsa" in album.suggest(row) for row in shoot[1:])
    assert album.score(another_day, "Åsa") < min(album.score(row, "Åsa") for row in shoot[1:]) / 2


def test_a_rejection_counts_most_on_photos_like_that_one(album):
    album.fill()
    odd, twin, usual = album.add("dog grass qx1 qx2"), album.add("dog grass qx1 qx2"), album.add("dog grass")
    before = album.score(twin, "dog"), album.score(usual, "dog")
    album.pictures[odd].rejected.append("dog")
    assert album.score(twin, "dog") < 0.75 * before[0]
    assert album.score(usual, "dog") > 0.8 * before[1]


def test_keywording_one_word_at_a_time_does_not_put_it_on_everything(album):
    for _ in range(30):
        album.add("dog grass", ["Rex"])
    others = [album.add(f"qx{at % 20} qy{at % 7}") for at in range(100)]
    dog = album.add("dog grass")
    scores = album.suggester.likelihood(album.snapshot(), "Rex")
    assert scores[dog] > 0.7
    assert np.median(scores[others]) < 0.05


def test_keywords_on_the_photo_bring_those_that_go_with_them(album):
    for at in range(90):
        album.add(f"qx{at}", [f"team{at % 6}", f"coach{at % 6}"])
    found = album.suggest(album.add("qy", ["team4"]))
    assert next(iter(found)) == "coach4"


def test_a_folder_named_after_a_keyword_raises_it(album):
    album.fill(4).add("qx", ["New Zealand", "ferry"])
    named, plain = album.add("qy", folder="/a/2019 new zealand trip"), album.add("qy", folder="/a/2019 trip")
    assert album.score(named, "New Zealand") > 2 * album.score(plain, "New Zealand")


def test_scores_are_calibrated_to_how_often_the_owner_gives_a_word(album):
    random = np.random.default_rng(1)
    for at in range(300):
        album.add(f"qx{at % 3}", [f"always{at % 3}", "base"] + [f"seldom{at % 3}"] * int(random.random() < 0.3))
    rows = [album.add("qx0") for _ in range(8)]
    assert np.mean([album.score(row, "always0") for row in rows]) > 0.9
    assert 0.2 < np.mean([album.score(row, "seldom0") for row in rows]) < 0.42


def test_the_same_library_gives_the_same_answer_alone_or_in_a_batch(album, text_tower):
    rows = np.array([album.fill(6).add("dog grass"), album.add("boat hill", ["boat"]), album.add("pizza")])
    together = Suggester(text_tower).suggest(album.snapshot(), rows, SuggestOptions(top=3))
    for row, found in zip(rows, together, strict=True):
        alone = {keyword: suggestion.score for keyword, suggestion in album.suggest(row, top=3).items()}
        assert alone == pytest.approx({s.keyword: s.score for s in found}, abs=1e-3)


def test_confident_lists_what_is_suggested_strongly_enough(album):
    album.fill()
    dogs, boat = [album.add("dog grass") for _ in range(3)], album.add("boat harbour")
    found = album.suggester.confident(album.snapshot(), np.arange(len(album.pictures)), 0.7, UNWATCHED, technical=True)
    assert {keyword: sorted(row for _, row in pairs) for keyword, pairs in found.items()} == {
        **{"dog": dogs, "grass": dogs},
        **{"boat": [boat], "harbour": [boat]},
    }
    with pytest.raises(Cancelled):
        album.suggester.confident(album.snapshot(), np.array(dogs), 0.7, Job(cancelled=lambda: True), technical=True)


@pytest.mark.parametrize("method", ["auto", "vote", "mmra"])
def test_own_keywords_are_ranked_by_how_well_they_suit(album, method):
    row = album.fill().add("tiger bamboo", ["Nikon", "pizza", "tiger"])
    ranked = album.suggester.rank_own(album.snapshot(), np.array([row]), SuggestOptions(method=method))[0]
    assert [own.keyword for own in ranked][:1] == ["tiger"]


def test_the_camera_is_the_least_relevant_keyword(album):
    for picture in album.fill().pictures:
        picture.keywords[:0] = ["Nikon", "outing"]
    ranked = album.suggester.rank_own(album.snapshot(), np.array([0]), SuggestOptions())[0]
    assert [own.keyword for own in ranked][2:] == ["outing", "Nikon"]


def test_gear_that_the_camera_contradicts_is_not_offered(album):
    for at in range(20):
        album.add("dog grass", ["dog", "nikon", "50mm", f"Walk{at % 9}"], camera="NIKON D300S", focal_length=50)
    same = album.add("dog grass", camera="NIKON D300S", focal_length=50)
    other_lens = album.add("dog grass", camera="NIKON Z6", focal_length=200)
    phone, unknown = album.add("dog grass", camera="Pixel", focal_length=4.7), album.add("dog grass")
    gear = {"nikon", "50mm"}
    assert [{word for word in gear if album.score(row, word) > 0.3} for row in (same, other_lens, phone, unknown)] == [
        gear,
        {"nikon"},
        set(),
        gear,
    ]


def test_backing_photos_have_the_keyword_or_one_under_it(album):
    album.fill(3)
    near, far = album.add("qx1 qx2", ["Isles|Mull"]), album.add("qx1 qy1 qy2", ["Isles"])
    row = album.add("qx1 qx2", ["Isles"])
    assert album.suggester.backing(album.snapshot(), np.array([row]), "Isles", 5)[0].tolist() == [near, far]
    each = album.suggester.backing(album.snapshot(), np.array([row, near]), "Isles", 1)
    assert [some.tolist() for some in each] == [[near], [row]]
    assert album.suggester.backing(album.snapshot(), np.array([row]), None, 1)[0].tolist() == [near]
    assert not len(album.suggester.backing(album.snapshot(), np.array([row]), "never used", 5)[0])


@pytest.mark.parametrize("method", ["auto", "mmra"])
def test_the_graph_links_photos_to_the_keywords_that_they_have(album, method):
    row = album.fill().add("dog grass")
    graph = album.suggester.graph(album.snapshot(), row, SuggestOptions(method=method))
    assert graph.edges
    assert all(
        graph.tags[tag].keyword in album.pictures[graph.photos[photo] - 100].keywords for photo, tag in graph.edges
    )


@pytest.mark.parametrize("method", METHODS)
def test_an_unknown_parameter_is_refused(album, method):
    with pytest.raises(InputError, match="“omega”"):
        album.suggest(album.fill(2).add("dog"), method=method, parameters={"omega": 1})


def test_the_papers_preset_keeps_only_nouns(album, tmp_path):
    (tmp_path / "index.noun").write_text("dog n\n")
    (tmp_path / "noun.exc").write_text("")
    row = album.fill(4).add("dog grass")
    assert list(album.suggest(row, method="isaa", paper=True, wordnet=tmp_path, parameters={"min_uses": 2})) == ["dog"]
