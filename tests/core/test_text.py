import pytest

from tagbrowser.core.text import fold
from tagbrowser.searching.text_index import FoldedTexts


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("مَدْرَسَةٌ", "مدرسه"),
        ("إسكندرية", "اسكندرية"),
        ("القرآن", "القران"),
        ("بحـــر", "بحر"),
        ("مؤتمر", "موتمر"),
        ("کوی", "كوي"),
        ("بحر، رمل", "بحر"),
        ("יְרוּשָׁלַיִם", "ירושלים"),
        ("ܫܠܵܡܵܐ", "ܫܠܡܐ"),
        ("доро́га", "дорога"),
        ("Украї́на", "Україна"),
        ("Leucht\u00adturm", "leuchtturm"),
    ],
)
def test_marks_that_writers_may_leave_out_make_no_difference(written, typed):
    assert FoldedTexts([written, "other"]).with_word(typed).tolist() == [True, False]


@pytest.mark.parametrize(
    ("one", "other"),
    [("कल", "काल"), ("जरा", "ज़रा"), ("ป่า", "ปา"), ("がき", "かき"), ("мой", "мои"), ("ќе", "ке"), ("їх", "іх")],
)
def test_marks_that_make_another_letter_count(one, other):
    assert fold(one) != fold(other)
