import pytest

from tagbrowser.errors import InputError
from tagbrowser.media import lightroom_list
from tagbrowser.records import Keyword

LIST = "Animals\n\tbird\n\t\t{Vogel}\n\t\tred kite\n[People]\n\tMüller, Anna\nsea\n\t{ocean}\n"
ENTRIES = [
    Keyword("Animals", listed=True),
    Keyword("Animals|bird", ("Vogel",), listed=True),
    Keyword("Animals|bird|red kite", listed=True),
    Keyword("People", is_category=True, listed=True),
    Keyword("People|Müller, Anna", listed=True),
    Keyword("sea", ("ocean",), listed=True),
]


@pytest.fixture
def file(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "list.txt").write_bytes(text.encode(encoding))
        return tmp_path / "list.txt"

    return written


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        LIST.rstrip(),
        "\ufeff" + LIST.replace("\n", "\r\n"),
        LIST.replace("\n", "\r"),
        LIST.replace("\n", " \n\t\n\n"),
        LIST.replace("\t", "  "),
        LIST.replace("\t\t{", "        {"),
        LIST.replace("\t", "\u00a0" * 4),
        LIST.replace("ü", "u\u0308"),
        LIST.replace("\n", "\t\t\n").replace("Müller, Anna", '"Müller, Anna"'),
        "".join(f"\t{line}\n" for line in LIST.splitlines()),
    ],
)
def test_as_editors_and_spreadsheets_save_it(file, text):
    assert lightroom_list.read(file(text)) == ENTRIES


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (LIST, "cp1252", "not UTF-8"),
        (LIST, "utf-16", "not UTF-8"),
        ("sea\n", "utf-16-le", "not UTF-8"),
        ("\n\t\n", "utf-8", "no keywords"),
        ("sea\n{ocean}\n", "utf-8", "line 2: The synonym"),
        ("a\n    b\n  c\n", "utf-8", "line 3: The indentation"),
        ("a\tb\n", "utf-8", "line 1: There is a tab"),
        ("Include On Export,Export Containing Keywords\nY,Y,sea\n", "utf-8", "plain list"),
        ("".join("\t" * depth + "a\n" for depth in range(40)), "utf-8", "line 33: .* levels"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(file, text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        lightroom_list.read(file(text, encoding))


def test_a_list_past_the_limit_is_refused(file, monkeypatch):
    monkeypatch.setattr(lightroom_list, "MAX_BYTES", 20)
    with pytest.raises(InputError, match="the limit"):
        lightroom_list.read(file(LIST))


def test_import_is_one_step_and_export_gives_the_list_back(library, file, tmp_path):
    assert library.import_keywords(file(LIST))
    assert library.import_keywords(file(LIST)) is None
    library.export_keywords(tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == LIST
    library.undo()
    assert library.keywords() == {}


def test_export_has_the_keywords_of_photos_but_not_rejected_ones(library, shoots, tmp_path):
    library.reject(library.ids(), ["rejected"])
    library.export_keywords(tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "boat\nforest\nPlaces\n\tMull\nsea\nsunset\n"


def test_a_list_comes_back_as_it_went_out_or_says_what_it_cannot_hold(library, shoots, tmp_path):
    odd = ['"Quoted"', "Include on export", "a|[b] c", '12" record']
    library.add(library.ids(), [*odd, "[sic]", "a|{b}|c"])
    library.describe_keyword(Keyword("sea", ("{ocean}",), never_suggest=True))
    remarks = " ".join(library.export_keywords(tmp_path / "out.txt"))
    back = {entry.path: entry for entry in lightroom_list.read(tmp_path / "out.txt")}
    assert back.keys() == {*odd, "a", "boat", "forest", "Places", "Places|Mull", "sea", "sunset"}
    assert back["sea"].synonyms == ("{ocean}",)
    assert all(f"“{word}”" in remarks for word in ("[sic]", "a|{b}", "sea"))
