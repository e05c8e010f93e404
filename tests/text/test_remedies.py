import copy
import json
import pickle
import random
import re
from string import Formatter

import pytest

from composite_widget.cli.advice import FLAGS
from composite_widget.text.errors import FixableError, message_of
from composite_widget.text.phrases import dollars, encodable, shortened
from composite_widget.text.remedies import (
    Remedy,
    advises,
    joined,
    stored_advice,
    with_stored_advice,
    worded,
)
from composite_widget.widget.wording import CONTROLS

INTERFACES = pytest.mark.parametrize("wording", [FLAGS, CONTROLS], ids=["flags", "controls"])


def example(remedy):
    return remedy(**{name: "x" for _, name, _, _ in Formatter().parse(remedy.value) if name})


@INTERFACES
def test_each_interface_words_every_remedy_or_says_that_it_cannot_meet_it(wording):
    assert set(wording) == set(Remedy)
    for remedy in (each for each in Remedy if wording[each] is not None):
        said = worded(example(remedy), wording)
        assert not re.search(r"cw\.|\w\(|=True|=False|=\W|max_cost|base_url", said), said


@INTERFACES
def test_only_remedies_are_reworded_though_a_users_text_reads_like_one(wording):
    draw = random.Random(0)
    for _ in range(200):
        remedies = [example(each) for each in draw.sample(list(Remedy), 3)]
        parts = [*remedies, *map(str, remedies), "{model} \\1 é"]
        draw.shuffle(parts)
        text = joined("|", parts[:-1]) + "|" + parts[-1]
        assert text == "|".join(parts)
        expected = "|".join(worded(part, wording) for part in parts)
        stored = json.loads(json.dumps([text, stored_advice(text)]))
        copies = (
            pickle.loads(pickle.dumps(text)),
            copy.deepcopy(text),
            with_stored_advice(*stored),
        )
        assert {worded(each, wording) for each in (text, *copies)} == {expected}
        assert worded(str(text), wording) == text


@pytest.mark.parametrize(
    "entry",
    [[0, "NEWER", {}], [0, "RAISE_COST_LIMIT", {}], [3, "SEE_ALL_CAUSES", {}], ["a"], None],
)
def test_stored_advice_that_does_not_fit_leaves_the_text_as_stored(entry):
    assert worded(with_stored_advice("see result.errors", [entry]), FLAGS) == "see result.errors"


def test_an_error_reads_as_plain_text_in_python_and_keeps_its_remedy_between_processes():
    error = pickle.loads(pickle.dumps(FixableError("No spans.", Remedy.READ_AS_TABLE())))
    assert type(str(error)) is str
    assert str(error) == "No spans. For an ordinary table, use cw.read_table."
    assert error.problem == "No spans."
    assert worded(message_of(error), CONTROLS).endswith("use the Dataset tab.")


def test_shortening_and_repair_keep_a_remedy():
    text = encodable(" \ud83d  a\n" + "b" * 500 + " " + Remedy.OMIT_MEDIA())
    short = shortened(text, 200)
    assert (len(short), short[:10]) == (200, "\\ud83d a b")
    assert worded(short, FLAGS).endswith("b To judge the text alone, pass --media omit.")
    assert not advises(shortened(text, 30), Remedy.OMIT_MEDIA)


def test_no_cost_reads_as_nothing():
    amounts = (0, 2e-8, 0.000012, 0.012345, 0.05, 0.1, 1234.5)
    shown = "$0 $0.00000002 $0.000012 $0.0123 $0.05 $0.10 $1,234.50"
    assert " ".join(map(dollars, amounts)) == shown
