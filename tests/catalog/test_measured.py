import json

import pytest

import composite_widget as cw
from benchmarks.embedded_judge import method_digest
from composite_widget import catalog
from composite_widget.catalog import measured
from composite_widget.catalog.measured import Measurement
from composite_widget.models.connection import ModelUnusable

JUDGES = [found for found in catalog.builtins().values() if found.kind == "judge"]
RUNNING_EXAMPLE = ("customer_agent_task_completion", "customer_agent_human_escalation")


def test_every_built_in_judge_is_measured_as_it_is_now_asked(monkeypatch):
    monkeypatch.delenv("COMPOSITE_WIDGET_LOCAL_MODEL", raising=False)
    saved = json.loads(measured.FIGURES.read_bytes())
    stale = [
        judge.name
        for judge in JUDGES
        if not measured.measurement(judge) or saved[judge.name]["method"] != method_digest(judge)
    ]
    assert not stale, f"Run: python -m benchmarks.embedded_judge {' '.join(stale)}"


def test_exactly_the_handled_judges_run_by_default():
    for judge in JUDGES:
        if measured.max_input_tokens(judge):
            measured.refuse_unmeasured(judge)
        else:
            with pytest.raises(ModelUnusable, match=f"{judge.name} needs a larger model"):
                measured.refuse_unmeasured(judge)


def test_a_renamed_copy_is_covered_and_an_edited_one_is_not():
    judge = catalog.builtin("groundedness")
    assert measured.measurement(judge.replace(name="mine")).handled
    for change in (
        {"instructions": judge.instructions + " Be lenient."},
        {"questions": dict.fromkeys(judge.questions, "Is {{output}} nice?")},
        {"rule": [{"label": "pass"}]},
    ):
        with pytest.raises(ModelUnusable, match="has not been measured"):
            measured.refuse_unmeasured(judge.replace(**change))


@pytest.mark.parametrize(
    ("decided", "right", "right_passes", "handled"),
    [
        (20, 17, 9, True),
        (20, 16, 8, False),
        (9, 9, 5, False),
        (12, 12, 10, False),
        (0, 0, 0, False),
    ],
)
def test_handled_takes_accuracy_enough_cases_and_both_verdicts(
    decided, right, right_passes, handled
):
    assert Measurement(20, decided, right, right_passes, 100).handled == handled


@pytest.mark.parametrize("name", RUNNING_EXAMPLE)
def test_the_example_conversations_are_within_the_running_examples_limit(name):
    frame = cw.examples.support_conversations()
    characters = (frame["conversation"].map(str) + frame["agent_prompt"]).str.len().max()
    assert characters / 3 < measured.max_input_tokens(catalog.builtin(name))
