import base64
import sys

import pytest

from tagbrowser.media.decode import decode

# One brown, or one grey, converted into each space by its formulas and encoded with cjxl.
FILES = {
    "Display P3": "/wpB8JOQyY0AEogCANQAXeUSAAAVKqOMG7yc6/nyQ4fFtI3rDG21bWFJosg4NkkncEgSa8DGBRiGBwaYOTVrA8GqJAE=",
    "Rec. 2020": "AAAADEpYTCANCocKAAAAFGZ0eXBqeGwgAAAAAGp4bCAAAAAJanhsbAoAAAAxanhsY/8KQfADkKcICAIBAGwASxiL"
    "FUKKBu7FF4gA4BAOGzNL6gAAAAAAAAAA",
    "PQ": "/wpB8JOQR48AEogCANQAXeUSAAAVKqOMG7yc6/nyQ4fFtI3rDG21bWFJosg4NkkncEgSS8DGBRiGgAFmbs59QJpKEgA=",
    "linear": "AAAADEpYTCANCocKAAAAFGZ0eXBqeGwgAAAAAGp4bCAAAAAJanhsbAoAAAAwanhsY/8KQfADULQICAIBAGgASxiL"
    "FUKCBA1eIAKAoZvfZYISAAAAAAAAAAA=",
    "gamma 2": "/wpB8JOQF2iJKQIAEogCANQAXeUSAAAVKqOMG7yc6/nyQ4fFtI3rDG21bWFJosg4NkkncEgSa8DGBRiGBwaYOTVrA8GqJAE=",
    "primaries of its own": "/wpBQECCAIgTiIQARbPgqgX4JAGmTu6tIggIAgEAYABLGIsVwkmDXb5ABAB3Wd4CAAAAAAAAAAA=",
    "linear grey": "/wpB8JMULQIAEogCAMwAXeUSAAAVKqOMG7yc6/nyQ4fFtI3rDG21bWFJosg4NkkncEgSKzDGBRiGAYCZswyjqSQB",
    "ICC": "/wpBQAhvDQMS5gHQVDHaPovqvG5p0McXe4gaFlrEFlqCzKmPsPNk0MWF4bSREO5sYXc2idG1FTIajS6twWsLA5B1"
    "tHVGgJ84d83iwAWukgtgwP+FpRW/shjqOnGRy0oeCgGK1qay0mmmuryz/pL1yg3kso5vgKOvsLmyqaeodFiAtbNl"
    "gKaypaWsOdReK+sb1Wkaa6gAp3r777/zlKfxTqD9Qvrvv/uG+u+//YpgLxcKfJzLuQg+LcGhfIhJhAt5UF83ENoG"
    "FPR8fuatvMy3zMxfz46iyrZ82QE66hWk3CG1Q2itw8dFE+ZyCAIBAGAASxiLFcJJg12+QAQAd1neAgAAAAAAAAAA",
}


@pytest.mark.parametrize("space", FILES)
def test_a_colour_is_the_same_in_every_space(tmp_path, space):
    if space == "ICC" and sys.platform == "win32":
        pytest.skip("libjxl cannot be asked for the profile here.")
    (path := tmp_path / "a.jxl").write_bytes(base64.b64decode(FILES[space]))
    expected = (90, 90, 90) if "grey" in space else (170, 90, 40)
    assert decode(str(path), None).getpixel((4, 4)) == pytest.approx(expected, abs=3)
