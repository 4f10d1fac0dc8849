"""Dates and positions as people write them."""

import pytest

from tagbrowser.core import fields, formatting, written_dates, written_positions
from tagbrowser.errors import InputError


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        *((text, "1975-06-14") for text in ("14 June 1975", "June 14th, 1975", "14.6.1975", "14/06/75", "6/14/1975")),
        *(
            (text, "1975-06-14")
            for text in ("14. Juni 1975", "14 de junio de 1975", "1975年6月14日", "Sat, 14 Jun 1975")
        ),
        ("June 1975", "1975-06"),
        ("Christmas 1984", "1984-12"),
        ("14 June 1975 at 2:30 pm", "1975-06-14T14:30:00"),
        ("1970s", "1970/1979"),
        ("the late ’60s", "1966/1969"),
        ("Summer '89", "1989-06/1989-08"),
        ("Winter 1989/90", "1989-12/1990-02"),
        ("1994-1996", "1994/1996"),
        ("1994 – 96", "1994/1996"),
        ("c. 1975", "1973/1977"),
        ("14-16 June 1975", "1975-06-14/1975-06-16"),
    ],
)
def test_a_typed_date_is_read_and_shown_in_a_form_that_is_read_alike(text, moment):
    assert fields.checked("taken", text) == moment == fields.checked("taken", formatting.period(moment))


@pytest.mark.parametrize("text", ["31 February 1975", "soon", "1996-1994", "June", "14 June 1975 or so", "1970s 14:00"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InputError):
        fields.checked("taken", text)


def test_a_date_that_reads_both_ways_is_refused_by_its_cause():
    with pytest.raises(InputError, match="either number could be the month"):
        fields.checked("taken", "03/04/1975")


@pytest.mark.parametrize(
    ("folder", "moment"),
    [
        ("Wedding 14 June 1975", "1975-06-14"),
        ("1994-1996 School", "1994/1996"),
        ("2015/05/19", "2015-05-19"),
        ("2015-05 Mull", "2015-05"),
        ("Slides/1970s", "1970/1979"),
        ("Scanned 2021/Summer '89", "1989-06/1989-08"),
        ("1992/Scanned 2021", "1992"),
        ("03-04-1975", "1975"),
        *(
            (name, None)
            for name in ("Export 2048 px", "1920x1080", "Web 2000px", "Roll 1984", "Plans 2090", "Route 66")
        ),
    ],
)
def test_a_folder_gives_only_a_date_of_its_pictures(folder, moment):
    assert written_dates.in_folder(folder.split("/")) == moment


def test_summer_is_in_january_in_the_south():
    assert written_dates.in_folder(["Summer 1989-90"], is_southern=True) == "1989-12/1990-02"


@pytest.mark.parametrize(
    "text",
    [
        "56.41, -5.47",
        "56,41 −5,47",
        "56°24'36.0\"N 5°28'12.0\"W",
        "56° 24′ 36″ N, 5° 28′ 12″ W",
        "N 56° 24.600 W 005° 28.200",
        "5.47° W, 56.41° N",
        "lat: 56.41 lon: -5.47",
        "geo:56.41,-5.47",
        "https://www.openstreetmap.org/#map=15/56.41/-5.47",
        "https://www.google.com/maps/place/Oban/@56.5,-5.6,14z/data=!3d56.41!4d-5.47",
    ],
)
def test_a_position_as_a_map_gives_it(text):
    assert written_positions.parsed(text) == pytest.approx((56.41, -5.47))


@pytest.mark.parametrize(
    ("text", "position"),
    [("Cologne", (50.9, 7)), ("münchen", (48.1, 11.6)), ("Perth, Scotland", (56.4, -3.4)), ("Paris", (48.9, 2.3))],
)
def test_a_town_gives_its_middle(text, position):
    assert written_positions.parsed(text) == pytest.approx(position, abs=0.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Springfield", "several towns"), ("https://maps.example/abc", "link"), ("56 N 5 S", ""), ("91, 0", "")],
)
def test_what_is_no_one_position_is_refused(text, cause):
    with pytest.raises(InputError, match=cause or None):
        fields.checked("position", text)
