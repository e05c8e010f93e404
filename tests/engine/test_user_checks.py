import asyncio
import math
import threading

import numpy as np
import pytest

import composite_widget as cw


def test_the_signature_gives_variables_and_type_and_it_can_still_be_called():
    @cw.check
    def cites(output: str, context: list[str] | None = None) -> tuple[bool, str]:
        """Names an order."""
        return "#" in output, f"context: {context}"

    assert (cites.variables, cites.optional_variables) == (("output",), ("context",))
    assert (cites.output_type, cites.description) == ("pass_fail", "Names an order.")
    assert cites("#1")[0]
    result = cites.run([{"output": "#1", "context": "['a']"}, {"output": 5, "context": None}])
    assert result.reasons["cites"].tolist() == ["context: ['a']", "context: None"]
    assert result.passed.tolist() == [True, False]


@pytest.mark.parametrize(
    ("returned", "score", "error"),
    [
        (np.float32(0.5), 0.5, None),
        (1.0000000000000004, 1, None),
        (True, 1, None),
        (1.5, math.nan, "1.5 is not a score"),
        (math.nan, math.nan, "nan is not a score"),
        (None, math.nan, "returned None"),
        ("0.5", math.nan, "returned '0.5'"),
    ],
)
def test_only_a_number_from_0_to_1_is_a_score(returned, score, error):
    @cw.check
    def gives(output: str) -> float:
        return returned

    result = gives.run([{"output": ""}])
    assert result.score[0] == pytest.approx(score, nan_ok=True, abs=0)
    assert error in result.errors["gives"][0] if error else result.errors["gives"][0] is None


def test_a_pass_fail_check_must_give_true_or_false():
    @cw.check
    def half(output: str) -> bool:
        return 0.5

    assert "not True or False" in half.run([{"output": ""}]).errors["half"][0]


@pytest.mark.parametrize("fault", [KeyError("gone"), SystemExit(3)])
def test_a_check_that_raises_spoils_only_its_cell(fault):
    @cw.check
    def fragile(output: str) -> bool:
        if output == "bad":
            raise fault
        return True

    result = cw.Composite("c", [fragile, "one_line"]).run([{"output": "ok"}, {"output": "bad"}])
    assert result.children.count().tolist() == [1, 2]
    assert result.errors["fragile"][1].startswith(type(fault).__name__)


def test_a_check_cannot_change_the_data():
    @cw.check
    def greedy(items) -> bool:
        return bool(items.pop())

    rows = [{"items": [1, 2]}]
    assert greedy.run(rows).passed[0]
    assert rows == [{"items": [1, 2]}]


def test_params_set_an_argument():
    @cw.check
    def short(output: str, limit: int = 100) -> bool:
        return len(output) <= limit

    children = [short, cw.Child(short, name="tiny", params={"limit": 2})]
    assert cw.Composite("c", children).run([{"output": "abc"}]).children.loc[0].tolist() == [1, 0]


def test_concurrency_lets_rows_and_children_run_at_the_same_time():
    everyone = threading.Barrier(8)

    @cw.check(concurrency=4)
    def waits(output: str) -> bool:
        return everyone.wait(20) >= 0

    composite = cw.Composite("c", [waits, cw.Child(waits, name="again")])
    assert composite.run([{"output": ""}] * 4, progress=False).score.tolist() == [1] * 4


def test_async_rows_run_at_the_same_time():
    everyone = asyncio.Barrier(4)

    @cw.check(concurrency=4)
    async def waits(output: str) -> tuple[float, str, str]:
        await asyncio.wait_for(everyone.wait(), 20)
        return 0.25, "why", "kind"

    result = waits.run([{"output": ""}] * 4)
    assert result.score.tolist() == [0.25] * 4
    assert result.categories["waits"][0] == "kind"


def test_source_is_read_without_running_and_its_errors_have_lines():
    with pytest.raises(ValueError, match="Line 2"):
        cw.Check.from_source("def f(output):\n    return (")
    check = cw.Check.from_source("raise OSError('ran')\n@cw.check\ndef f(output) -> bool: ...")
    with pytest.raises(ValueError, match=r"Line 1.*ran"):
        check.run([{"output": ""}])
    check = cw.Check.from_source("@cw.check\ndef f(output: float) -> float:\n    return 1 / output")
    errors = check.run([{"output": "2"}, {"output": "0"}]).errors["f"].tolist()
    assert errors == [None, "ZeroDivisionError: division by zero (line 3)"]
