import pandas as pd
import pytest

import composite_widget as cw
from tests.support.scripted_server import ScriptedServer, error

KIND = cw.Judge("kind", "Is {{output}} kind?")
BRIEF = cw.Judge("brief", "Is {{output}} brief?")
FRAME = pd.DataFrame({"output": [f"reply {n}" for n in range(6)]})


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def run(server):
    def run(children, frame=FRAME, name="openai:judge", **arguments):
        model = cw.Model(name, base_url=server.base_url)
        return cw.Composite("c", children).run(frame, model=model, cache=False, **arguments)

    return run


def test_only_a_new_child_and_new_rows_run(run):
    first = run([KIND])
    assert run([cw.Child(KIND, 3, name="renamed"), BRIEF], reuse=first).usage.calls == 6
    edited = pd.DataFrame({"answer": ["new", *FRAME["output"][::-1]]})
    again = run([KIND], edited, reuse=first)
    assert (again.usage.calls, again.usage.reused) == (1, 6)
    assert again.score.tolist()[1:] == first.score.tolist()[::-1]


def test_another_rubric_or_model_reuses_nothing(run):
    first = run([KIND])
    assert run([KIND.replace(instructions="Is {{output}} warm?")], reuse=first).usage.calls == 6
    assert run([KIND], name="openai:other", reuse=first).usage.calls == 6


def test_failed_calls_run_again(run, server):
    server.reply = lambda seen: error(400, "No.") if "reply 2" in seen.text else None
    first = run([KIND])
    server.reply = None
    again = run([KIND], reuse=first)
    assert (first.score.count(), again.score.count(), again.usage.calls) == (5, 6, 1)


def test_a_colleague_needs_no_model(run, server):
    server.reply = lambda seen: error(400, "No.") if "reply 2" in seen.text else None
    children = [KIND, cw.Composite("inner", [BRIEF, "one_line"])]
    first = run(children)
    first.save("r.parquet")
    again = cw.Composite("c", children).run(FRAME, reuse="r.parquet")
    pd.testing.assert_frame_equal(again.to_frame(details=True), first.to_frame(details=True))
    assert again.models == {"kind": "openai:judge", "inner": "openai:judge"}
    assert again.usage.calls == 0


class Policy:
    LIMIT = 100


def within_policy(output: str) -> bool:
    return len(output) <= Policy.LIMIT


def test_a_check_runs_again_even_inside_a_nested_composite(run, monkeypatch):
    children = [cw.Composite("inner", [KIND, cw.check(within_policy)], "min")]
    first = run(children)
    monkeypatch.setattr(Policy, "LIMIT", 1)
    again = run(children, reuse=first)
    assert (first.score.sum() > 0, again.score.sum(), again.usage.calls) == (True, 0, 0)


def test_a_version_allows_reuse_until_it_changes(monkeypatch):
    first = cw.check(within_policy, version=1).run(FRAME)
    first.save("r.parquet")
    monkeypatch.setattr(Policy, "LIMIT", 1)
    assert cw.check(within_policy, version=1).run(FRAME, reuse="r.parquet").usage.reused == 6
    assert cw.check(within_policy, version=2).run(FRAME, reuse=first).score.sum() == 0


def test_checks_from_one_factory_do_not_take_each_others_scores():
    def under(limit):
        return cw.check(lambda output: len(output) < limit, name=f"under_{limit}", version=1)

    assert under(2).run(FRAME, reuse=under(100).run(FRAME)).score.sum() == 0


def test_a_cell_that_was_edited_in_place_is_scored_again(run):
    frame = pd.DataFrame({"output": [{"n": 1}, {"n": 2}], "expected": [{"n": 1}, {"n": 2}]})
    first = run([KIND, "json_diff"], frame)
    frame["output"][0]["n"] = 5
    again = run([KIND, "json_diff"], frame, reuse=first)
    assert (again.usage.calls, again.children["json_diff"].tolist()) == (1, [0, 1])


def test_equal_numbers_in_another_unit_are_scored_again(run):
    children = [cw.Child("latency_check", params={"max_ms": 100})]
    first = run(children, [{"latency_ms": 5}])
    assert (first.score[0], run(children, [{"latency_s": 5}], reuse=first).score[0]) == (1, 0)


def test_a_score_of_the_text_alone_is_not_taken_for_one_of_the_whole_cell(run):
    image = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB"
    cells = [image, "charts/q3.png", f"See {image}", ["c/a.png", "c/b.png"], "Hello", {"n": 1}]
    frame = pd.DataFrame({"output": cells})
    again = run([KIND], frame, reuse=run([KIND], frame, media="omit"))
    assert (again.score.notna().tolist(), again.usage.calls) == ([False] * 4 + [True] * 2, 0)


CALL = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}


@pytest.mark.parametrize(
    ("cell", "is_reused"),
    [
        ("User: Hello", True),
        ([{"role": "user", "content": "Hello"}], True),
        ('[{"role": "user", "content": "Hello"}]', True),
        ([{"role": "assistant", "content": None, "tool_calls": [CALL]}], True),
        ("calls/7.wav", False),
        ([{"role": "user", "content": "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAA"}], False),
        ([{"role": "user", "blocks": [{"block_type": "text", "text": "Hello"}]}], False),
        ([{"role": "assistant", "tool_calls": [{"name": "refund", "params": {"n": 1}}]}], False),
    ],
)
def test_an_older_judge_is_reused_only_where_it_saw_the_same(run, monkeypatch, cell, is_reused):
    judge, rows = cw.Judge("calm", "Is {{conversation}} calm?"), [{"conversation": cell}]
    with monkeypatch.context() as earlier:
        earlier.setattr("composite_widget.evals.keys.JUDGE_REVISION", 1)
        first = run([judge], rows, media="omit")
    assert run([judge], rows, reuse=first, media="omit").usage.reused == is_reused


def test_a_number_that_its_file_spells_differently_is_scored_again(run, tmp_path):
    children = [cw.Child("ends_with", params={"text": "0"})]
    (tmp_path / "a.csv").write_text("id,output\n1,0.50\n2,1.50\n")
    (tmp_path / "b.csv").write_text("id,output\n1,0.5\n2,1.5\n")
    run(children, "a.csv").save("r.parquet")
    assert run(children, "b.csv", reuse="r.parquet").score.tolist() == [0, 0]
    assert run(children, "a.csv", reuse="r.parquet").usage.reused == 2
