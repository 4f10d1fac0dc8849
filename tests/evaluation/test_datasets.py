import pytest

from tagbrowser.datasets import read_dataset
from tagbrowser.datasets.relevance import read_relevance
from tagbrowser.errors import InputError
from tagbrowser.records import Exposure

GOOD = '{"file": "a.jpg", "keywords": ["sea"]}'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def test_truth_as_windows_saves_it(tmp_path):
    line = (
        r'{"file": ".\\Mull\\b.jpg", "keywords": [" loch ", "loch", 2015], "keywords_hidden": true, "theme": 7.0,'
        '"concepts": ["sky"], "concepts_strict": null, "exposure": {"iso": 100, "time": null}}'
    )
    write(tmp_path, {"truth.jsonl": f"\ufeff{GOOD}\r\n\r\n{line}\r\n", "photos/a.jpg": ""})
    first, second = read_dataset(tmp_path, 10).items
    assert (first.file, first.keywords, first.hidden, first.group) == ("a.jpg", ("sea",), False, None)
    assert (second.file, second.keywords, second.hidden, second.group) == ("Mull/b.jpg", ("loch", "2015"), True, "7")
    assert (second.concepts, second.exposure) == (("sky",), Exposure(iso=100))
    assert read_dataset(tmp_path, 1).items == (first,)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"file": "b.jpg",', "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "must be an object"),
        ('{"keywords": []}', "“file” must be"),
        ('{"file": "b.jpg", "tags": []}', "“keywords” is missing"),
        ('{"file": "b.jpg", "keywords": "sea, sky"}', "must be a list of words"),
        ('{"file": "b.jpg", "keywords": [], "keywords_hidden": "false"}', "true or false"),
        ('{"file": "b.jpg", "keywords": [], "exposure": {"time": "1/250"}}', "“time” must be a number"),
        ('{"file": "b.jpg", "keywords": [], "exposure": {"iso": NaN}}', "“iso” must be a number"),
        (GOOD, "a.jpg is listed twice"),
    ],
    ids=lambda value: value[:30],
)
def test_malformed_truth_names_the_file_and_line(tmp_path, line, message):
    write(tmp_path, {"truth.jsonl": f"{GOOD}\n\n{line}\n", "photos/a.jpg": ""})
    with pytest.raises(InputError, match=rf"truth\.jsonl, line 3: .*{message}"):
        read_dataset(tmp_path, 10)


def mirflickr(folder, annotations):
    return write(
        folder,
        {
            **{f"mirflickr/im{number}.jpg": "" for number in (1, 2, 10)},
            "mirflickr/meta/tags_raw/tags1.txt": b"Golden Gate\r\ncaf\xe9\r\nsky\r\n",
            "mirflickr/meta/tags_raw/tags2.txt": "",
            "mirflickr/meta/tags_raw/tags10.txt": "dog\r\n",
            f"{annotations}/README.txt": "About the annotations.",
            f"{annotations}/dog.txt": "2\r\n10\r\n24000\r\n",
            f"{annotations}/dog_r1.txt": "10\r\n",
        },
    )


@pytest.mark.parametrize("annotations", ["mirflickr25k_annotations_v080", "mirflickr/annotations", "."])
@pytest.mark.parametrize("named", [".", "mirflickr"])
def test_mirflickr(tmp_path, annotations, named):
    dataset = read_dataset(mirflickr(tmp_path / "set", annotations) / named, 10)
    assert [(item.file, item.keywords, item.concepts, item.strict) for item in dataset.items] == [
        ("im1.jpg", ("Golden Gate", "caf\ufffd", "sky"), (), ()),
        ("im2.jpg", (), ("dog",), ()),
        ("im10.jpg", ("dog",), ("dog",), ("dog",)),
    ]
    assert [item.file for item in read_dataset(dataset.photos, 2).items] == ["im1.jpg", "im2.jpg"]


def test_malformed_mirflickr(tmp_path):
    folder = mirflickr(tmp_path / "set", "annotations")
    (folder / "mirflickr/meta/tags_raw/tags2.txt").unlink()
    with pytest.raises(InputError, match=r"Cannot read .*tags2\.txt"):
        read_dataset(folder, 10)
    write(folder, {"annotations/sky.txt": "1\nim2\n"})
    with pytest.raises(InputError, match=r"sky\.txt, line 2: .*“im2”"):
        read_dataset(folder, 10)
    (folder / "annotations/dog_r1.txt").unlink()
    with pytest.raises(InputError, match="annotations are missing"):
        read_dataset(folder, 10)


@pytest.mark.parametrize(
    "text",
    [
        'file,keyword,relevance\nMull/a.jpg,"Sea, calm",4\nMull/a.jpg,sky,0\n',
        "\ufeffsep=;\r\nMy grades\r\n\r\nRelevance; File ;Note;Keyword\r\n"
        "4,0;Mull\\a.jpg;;Sea, calm\r\n;;;\r\n0;Mull/a.jpg;x;sky",
        '"file"\t"keyword"\t"relevance"\rMull/a.jpg\tsea, calm\t4.0\t\rMull/a.jpg\tsky\t0\rfile\tkeyword\trelevance\r',
    ],
)
def test_relevance_as_spreadsheets_save_it(tmp_path, text):
    graded = read_relevance(write(tmp_path, {"r.csv": text}) / "r.csv")
    assert {file: entry.grades for file, entry in graded.items()} == {"Mull/a.jpg": {"sea,calm": 4, "sky": 0}}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.jpg,sky,5", "from 0 to 4, not “5”"),
        ("a.jpg,sky,2.5", "from 0 to 4"),
        ("a.jpg,sky", "from 0 to 4"),
        ("a.jpg,sky,2,5", "more cells"),
        (",sky,2", "cannot be empty"),
        ("a.jpg,Sea,1", "another relevance"),
        ('a.jpg,"sky,1', "not valid CSV"),
    ],
)
def test_malformed_relevance_names_the_file_and_line(tmp_path, row, message):
    write(tmp_path, {"r.csv": f"file,keyword,relevance\na.jpg,sea,4\n{row}\n"})
    with pytest.raises(InputError, match=rf"r\.csv, line 3: .*{message}"):
        read_relevance(tmp_path / "r.csv")


def test_relevance_needs_its_header(tmp_path):
    with pytest.raises(InputError, match="line 1: Expected a header"):
        read_relevance(write(tmp_path, {"r.csv": "a.jpg,sea,4\n"}) / "r.csv")
