from tagbrowser import captions
from tagbrowser.records import Exposure, Range


def test_exposure_is_written_as_photographers_write_it():
    assert captions.exposure(Exposure(100, 0.004, 2.8, 35.4)) == ["ISO 100", "1/250 s", "f/2.8", "35 mm"]
    assert captions.exposure(Exposure(time=2.0, f_number=8.0)) == ["2 s", "f/8"]


def test_a_guess_is_a_range_unless_its_ends_read_the_same():
    assert captions.guess("iso", Range(200, 100, 400)) == "ISO 100–400"
    assert captions.guess("f_number", Range(8, 7.99, 8.01)) == "f/8"
