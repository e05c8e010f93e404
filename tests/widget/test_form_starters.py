import pytest

import composite_widget as cw
from tests.support.widget_client import Client
from tests.support.widget_forms import try_row

CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


@pytest.mark.parametrize(
    ("row", "offered"),
    [
        (
            {"question": "Why?", "contexts": ["So."], "response": "So."},
            ["rag_answers", "safety", "clean_text"],
        ),
        ({"messages": CHAT}, ["support_agent", "conversation_quality"]),
        (
            {"output": '{"a": 1}', "expected": '{"a": 1}'},
            ["structured_output", "safety", "clean_text"],
        ),
        ({"output": "Oslo", "expected": "Oslo"}, ["reference_match", "safety", "clean_text"]),
        ({"output": "Oslo"}, ["safety", "clean_text"]),
        ({"price": 3}, []),
    ],
)
def test_what_is_offered_fits_the_columns_and_opens_as_a_mapped_draft(row, offered):
    ask = Client(cw.Builder([row]))
    assert [starter["name"] for starter in ask("starters.offered")] == offered
    for name in offered:
        ask("starters.open", name=name)
        shell = ask.state("shell")
        assert (shell["name"], shell["unsaved"], shell["faults"]) == (name, True, {})
        assert not any(variable["fault"] for variable in ask.state("data_pane")["variables"])


def test_what_needs_no_key_comes_first_and_a_taken_name_is_avoided():
    row = {"input": "Why?", "context": "So.", "output": "So.", "expected": "So."}
    ask = Client(cw.Builder([row], model="openai:judge"))
    assert ask("starters.offered")[0]["name"] == "reference_match"
    for name in ("reference_match", "reference_match_2"):
        ask("starters.open", name="reference_match")
        assert try_row(ask)["overall"]["verdict"] == "passed"
        ask("shell.save")
        assert ask.state("shell")["saved"]["name"] == name


def test_with_no_data_three_are_offered():
    assert len(Client(cw.Builder())("starters.offered")) == 3
