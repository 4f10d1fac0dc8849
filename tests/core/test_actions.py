from typing import get_args

import pytest

from tagbrowser.core import actions
from tagbrowser.records import Action, ActionKind


def test_every_kind_of_action_has_a_sentence_of_its_own():
    labels = {actions.label(Action(kind, ("a", "b"), 2, ("title",))) for kind in get_args(ActionKind)}
    assert len(labels) == len(get_args(ActionKind)) - 1  # a keyword and a collection are renamed in the same words


@pytest.mark.parametrize(
    ("action", "label"),
    [
        (actions.on_keywords("add", ["Places|Mull", "{0}"]), "Add “Mull”, “{0}”"),
        (actions.on_keywords("remove", [*"abcd"]), "Remove 4 keywords"),
        (Action("set_fields", fields=("rating",), value="-1"), "Set the rating to rejected"),
        (Action("ignore_faces", count=1), "Ignore 1 face"),
        (Action("outside_edit", ("a",), 1, ("title",), file="\udcff"), "Another program changed title, “a” in ?"),
    ],
)
def test_labels(action, label):
    assert actions.label(action) == label


def test_an_action_keeps_no_name_that_its_label_leaves_out():
    assert actions.on_keywords("add", ["Family|Anna"]).names == ("Anna",)
    assert actions.on_keywords("add", [*"abcd"]).names == ()
