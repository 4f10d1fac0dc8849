from tagbrowser.core import formatting
from tagbrowser.records import Exposure, Range


def test_exposure_is_written_as_photographers_write_it():
    assert formatting.exposure(Exposure(100, 0.004, 2.8, 35.4)) == ["ISO 100", "1/250 s", "f/2.8", "35 mm"]
    assert formatting.exposure(Exposure(time=2.0, f_number=8.0)) == ["2 s", "f/8"]


def test_a_guess_is_a_range_unless_its_ends_read_the_same():
    assert formatting.setting_range("iso", Range(200, 100, 400)) == "ISO 100–400"
    assert formatting.setting_range("f_number", Range(8, 7.99, 8.01)) == "f/8"


def test_a_guess_is_widened_to_values_that_cameras_have():
    assert formatting.setting_range("iso", Range(200, 110, 923)) == "ISO 100–1000"
    assert formatting.setting_range("time", Range(0.01, 1 / 887, 7.3)) == "1/1000–8 s"
    assert formatting.setting_range("focal_length", Range(5, 4.2, 31)) == "4.2–35 mm"
    assert formatting.setting_range("time", Range(60, 45, 120)) == "45–120 s"
