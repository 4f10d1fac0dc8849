"""A keyword that a photo lacks counts against it only as far as the photo is finished."""

import numpy as np
import pytest

from tagbrowser.progress import UNWATCHED

SHOWN = ("dog grass", "boat harbour", "castle hill", "tiger bamboo")


def needing_work(album):
    snapshot = album.snapshot()
    return np.flatnonzero(album.suggester.fits.completeness(snapshot.photos, snapshot.keywords).needs_work).tolist()


def new_shoot(album, day=50, each=5):
    return [album.add(shows, day=day) for shows in SHOWN * each]


@pytest.mark.parametrize("origin", ["typed", "keywords"])
@pytest.mark.parametrize("day", [50, None])
@pytest.mark.parametrize("words", [["Jobs|4711"], ["Smith wedding", "2024", "import", "client", "to sort"]])
def test_keywords_on_a_whole_shoot_change_no_suggestion_and_finish_no_photo(album, origin, day, words):
    shoot = new_shoot(album.fill(), day)
    before = [album.score(row, shows.split()[0]) for row, shows in zip(shoot, SHOWN, strict=False)]
    for row in shoot:
        getattr(album.pictures[row], origin).extend(words)
    after = [album.score(row, shows.split()[0]) for row, shows in zip(shoot, SHOWN, strict=False)]
    assert min(before) > 0.7
    assert after == pytest.approx(before, abs=0.02)
    assert needing_work(album) == shoot


def test_an_import_that_adds_the_owners_usual_housekeeping_finishes_no_photo(album):
    for picture in album.fill().pictures:
        picture.keywords += ["website", "archive"]
    shoot = new_shoot(album)
    for row in shoot:
        album.pictures[row].keywords += ["website", "archive"]
    assert needing_work(album) == shoot
    assert album.score(shoot[0], "dog") > 0.7


def test_a_photo_needs_no_more_work_once_it_has_keywords_of_its_own(album):
    shoot = new_shoot(album.fill())
    for row in shoot:
        album.pictures[row].typed.append("Jobs|4711")
    album.pictures[shoot[0]].accepted += ["dog", "grass"]
    assert needing_work(album) == shoot[1:]


def test_a_job_keyword_on_finished_photos_leaves_them_finished(album):
    for picture in album.fill().pictures:
        picture.typed.append("Archive 2020")
    assert needing_work(album) == []


def test_one_jobs_name_is_not_offered_on_the_next_job(album):
    first, second = new_shoot(album.fill(), 50), new_shoot(album, 80)
    for row in first[1:]:
        album.pictures[row].typed.append("Jobs|4711")
    assert album.score(first[0], "Jobs|4711") > 0.5
    assert max(album.score(row, "Jobs|4711") for row in second[:4]) < 0.25


def test_answers_move_the_rest_of_the_shoot_at_once_and_other_days_less(album):
    random = np.random.default_rng(0)
    for at, picture in enumerate(album.fill(30).pictures):
        picture.taken = at // 5 * 10 * 86_400.0
        picture.keywords += ["Mull"] * (at // 5 % 3 == 0) + ["Skye"] * int(random.random() < 0.5)
    shoot, later = new_shoot(album, 400), new_shoot(album, 500, each=1)
    before = {word: (album.score(shoot[-1], word), album.score(later[0], word)) for word in ("Mull", "Skye")}
    for row in shoot[:4]:
        album.pictures[row].accepted.append("Mull")
        album.pictures[row].rejected.append("Skye")
    rise, fall = (np.subtract((album.score(shoot[-1], w), album.score(later[0], w)), before[w]) for w in before)
    assert rise[0] > 0.15 and rise[0] > 2 * rise[1]
    assert fall[0] < -0.15 and fall[0] < 2 * fall[1]


def test_the_subject_is_named_however_many_habits_the_owner_has(album):
    habits = [f"Habit{n}" for n in range(20)]
    for picture in album.fill().pictures:
        picture.keywords += habits
    found = album.suggest(album.add("zebra"))
    assert len(found) == 16 and len(found.keys() & habits) >= 8
    (zebra,) = (suggestion for keyword, suggestion in found.items() if keyword.endswith("zebra"))
    assert zebra.in_picture > 0.8 and zebra.is_new
    assert max(found[word].in_picture or 0 for word in found.keys() & habits) < 0.1
    assert not found.keys() & {"animal"}


def test_rejections_lower_what_is_said_to_be_in_like_pictures(album):
    album.fill()
    toys = [album.add("zebra qx1 qx2") for _ in range(5)]
    (keyword,) = (word for word in album.suggest(toys[0]) if word.endswith("zebra"))
    assert album.suggest(toys[0])[keyword].in_picture > 0.7
    for row in toys[1:]:
        album.pictures[row].rejected.append(keyword)
    assert album.suggest(toys[0], top=60)[keyword].in_picture < 0.5


def test_a_tile_gets_what_tells_its_photo_apart_until_it_is_finished(album):
    for picture in album.fill().pictures:
        picture.keywords += ["website", "archive"]
    rows = np.array([album.add("boat harbour", day=3), 0])
    guesses = album.suggester.guesses(album.snapshot(), rows)
    begun = guesses[rows[0]]
    assert {guess.keyword for guess in begun[:2]} == {"boat", "harbour"}
    assert not {guess.keyword for guess in begun} & {"website", "archive"}
    assert rows[1] not in guesses


def test_a_subject_waits_for_review_even_if_the_owner_seldom_takes_new_words(album):
    for at in range(200):
        album.add("zebra" if at % 2 else "volcano", [f"Team{at % 7}", f"Coach{at % 11}"])
    rows = np.array([album.add("zebra")])
    wanted, pictured = (
        {
            word.rpartition("|")[2]
            for word in album.suggester.confident(album.snapshot(), rows, 0.6, UNWATCHED, True, new)
        }
        for new in ("wanted", "pictured")
    )
    assert "zebra" in pictured - wanted


def test_a_word_on_one_finished_photo_and_a_few_others_is_not_offered_everywhere(album):
    album.fill(40)
    for n in range(30):
        album.pictures[6 * n].keywords.append(f"Rare{n}")
        for word in (f"Rare{n}", f"Late{n}"):
            album.add(f"{word} x{n}", accepted=[word, f"Other{n}"][: 1 + n % 2 * (word[0] == "L")])
            album.add(f"{word} y{n}", accepted=[word])
    row = album.add("dog grass", ["dog"])
    assert max(album.score(row, f"Late{n}") for n in range(0, 30, 5)) < 0.1


def test_a_done_photo_is_learned_from_unless_it_has_no_keyword_of_its_own(album):
    shoot = new_shoot(album.fill())
    album.pictures[shoot[0]].accepted.append("dog")
    assert not album.statistics().labelled[shoot].any()
    for row in shoot[:2]:
        album.pictures[row].is_done = True
    assert album.statistics().labelled[shoot[:2]].tolist() == [True, False] and needing_work(album) == shoot[2:]


def test_nothing_is_likely_on_a_photo_that_is_not_analysed(album):
    shoot = new_shoot(album.fill())
    for row in shoot[1:]:
        album.pictures[row].typed.append("Jobs|4711")
    album.pictures[shoot[0]].vector = None
    found = album.suggest(shoot[0], top=20).values()
    assert max(each.score for each in found) < 0.4 and not any(each.in_picture for each in found)
    assert album.suggester.guesses(album.snapshot(), np.array(shoot[:1])) == {shoot[0]: []}
    assert album.suggester.likelihood(album.snapshot(), "Jobs|4711")[shoot[0]] < 0.4


def test_a_synonym_adds_little_to_the_word_above_it(album):
    for picture in album.fill().pictures:
        picture.keywords += ["harbor", "port"] * ("harbour" in picture.keywords)
    row = album.add("boat harbour")
    adds = sorted(
        (each.adds for word, each in album.suggest(row).items() if word in ("harbour", "harbor", "port")), reverse=True
    )
    assert adds[0] > 5 * adds[1] > 0
    assert "boat" in [guess.keyword for guess in album.suggester.guesses(album.snapshot(), np.array([row]))[row][:2]]
