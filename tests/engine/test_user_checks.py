import asyncio
import math
import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPMethod
from pathlib import Path

import numpy as np
import openai
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.api.runner import planned
from composite_widget.runtime import user_calls
from tests.support.scripted_server import ScriptedServer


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


@pytest.mark.parametrize("suffix", [None, "csv", "parquet", "jsonl"])
def test_a_typed_argument_is_the_same_from_every_container(suffix):
    @cw.check
    def shows(output: str, context: str, meta: dict[str, int], count: int) -> bool:
        return True, repr((output, context, meta, count))

    row = {"output": {"role": "assistant", "content": "Hi"}, "context": ["a", "b"]}
    data = pd.DataFrame([row | {"meta": {"a": 1}, "count": 3}, row | {"meta": {"b": 2}}])
    if suffix:
        writers = {"jsonl": partial(data.to_json, orient="records", lines=True)}
        (writers.get(suffix) or partial(getattr(data, f"to_{suffix}"), index=False))(f"t.{suffix}")
    reason = shows.run(f"t.{suffix}" if suffix else data).reasons["shows"][0]
    assert reason == repr(("Hi", "[1] a\n\n[2] b", {"a": 1}, 3))


def test_a_number_in_a_file_stays_one_unless_the_check_asks_for_text(tmp_path):
    @cw.check
    def beats(input: str, output, expected) -> bool:
        return output > expected, input

    (tmp_path / "t.csv").write_text("input,output,expected\n0.50,10,9\n")
    result = beats.run("t.csv")
    assert (result.passed[0], result.reasons["beats"][0]) == (True, "0.50")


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


class Metric:
    """Keeps its last score, as many libraries' metrics do."""

    def measure(self, case):
        self.score = case
        time.sleep(0.003)


def test_checks_that_share_an_object_each_get_their_own_rows_score():
    metric = Metric()

    def measured(output: float) -> float:
        metric.measure(output)
        return metric.score

    async def halved(output: float) -> float:
        await asyncio.to_thread(metric.measure, output / 2)
        return metric.score

    composite = cw.Composite("c", [cw.check(measured), cw.check(halved)])
    tables = [[{"output": n / size} for n in range(20)] for size in (20, 40)]
    with ThreadPoolExecutor(2) as two_runs:
        for rows, result in zip(tables, two_runs.map(composite.run, tables), strict=True):
            assert result.children.values.tolist() == [[r["output"], r["output"] / 2] for r in rows]


def test_a_check_may_run_an_eval():
    @cw.check
    async def inner(output: str) -> bool:
        return output == "yes"

    @cw.check
    async def outer(output: str) -> bool:
        return bool(inner.run([{"output": output}]).passed[0])

    assert outer.run([{"output": "yes"}, {"output": "no"}]).score.tolist() == [1, 0]


@pytest.mark.parametrize("concurrency", [None, 4])
def test_checks_that_a_check_runs_take_turns_too(concurrency):
    metric = Metric()

    def scaled(name, factor):
        return cw.check(lambda output: metric.measure(output * factor) or metric.score, name=name)

    both = cw.Composite("both", [scaled("half", 0.5), scaled("whole", 1)])

    @cw.check(concurrency=concurrency)
    def outer(output: float) -> float:
        return both.run([{"output": output}]).children["half"][0]

    assert outer.run([{"output": n / 8} for n in range(8)]).score.tolist() == [
        n / 16 for n in range(8)
    ]


def test_a_check_may_run_an_eval_on_a_thread_of_its_own(monkeypatch):
    monkeypatch.setattr(user_calls, "_PATIENCE_SECONDS", 0.01)

    @cw.check(timeout=60)
    def outer(output: str) -> bool:
        with ThreadPoolExecutor(1) as pool:
            return bool(pool.submit(cw.check(spins).run, [{"output": output}]).result().passed[0])

    assert outer.run([{"output": "a"}, {"output": "b"}]).score.tolist() == [1, 1]


def test_runs_of_one_check_take_turns_however_long_a_call_is(monkeypatch):
    monkeypatch.setattr(user_calls, "_PATIENCE_SECONDS", 0)
    metric, started = Metric(), threading.Event()

    @cw.check
    def slow(output: float) -> float:
        metric.measure(output)
        started.set()
        time.sleep(0.2)
        return metric.score

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(slow.run, [{"output": 0.25}])
        started.wait(30)
        second = pool.submit(slow.run, [{"output": 0.75}])
    assert (first.result().score[0], second.result().score[0]) == (0.25, 0.75)


def test_a_run_never_waits_for_the_event_loop_that_it_blocks():
    async def main():
        started, release = asyncio.Event(), asyncio.Event()

        @cw.check(timeout=60)
        async def waits(output: str) -> bool:
            started.set()
            return await release.wait()

        background = asyncio.ensure_future(waits.arun([{"output": "a"}]))
        await started.wait()
        assert cw.check(spins).run([{"output": "a"}]).passed[0]
        with pytest.raises(RuntimeError, match=r"waits is in use .* arun"):
            waits.run([{"output": "b"}])
        release.set()
        return await background

    assert asyncio.run(main()).passed[0]


def test_an_async_check_keeps_its_loop_when_another_check_runs_it():
    loops = set()

    @cw.check
    async def inner(output: str) -> bool:
        loops.add(asyncio.get_running_loop())
        return True

    cw.check(lambda output: inner.run([{"output": output}]).score[0], name="outer").run(
        [{"output": "a"}, {"output": "b"}]
    )
    assert len(loops) == 1


SORT_KEY = "customer_id"


@pytest.mark.parametrize(
    ("message", "stored"),
    [
        ("401 for https://shop.test/?key=from-env-123", "401 for https://shop.test/?key=…"),
        ("Bad token 9f8e7d6c5b", "Bad token …"),
        ("Incorrect API key: sk-proj-abcdefghijklmnopqrst", "Incorrect API key: …"),
        ("No route to postgres://me:hunter2@db/shop", "No route to postgres://…@db/shop"),
        ("No customer_id", "No customer_id"),
    ],
)
def test_an_error_keeps_no_secret(monkeypatch, message, stored):
    monkeypatch.setenv("SHOP_API_KEY", "from-env-123")

    def calls(output, token="9f8e7d6c5b".lower()):  # noqa: B008
        raise ValueError(message)

    assert cw.check(calls).run([{"output": "a"}]).errors["calls"][0] == f"ValueError: {stored}"


def test_an_error_that_cannot_be_printed_spoils_only_its_cell():
    class Unprintable(Exception):
        def __str__(self):
            return self.missing

    @cw.check
    def fails(output: str) -> bool:
        if output == "a":
            raise Unprintable
        return True

    result = fails.run([{"output": "a"}, {"output": "b"}])
    assert result.errors["fails"].tolist() == ["Unprintable", None]


def test_an_async_client_made_once_serves_every_run():
    with ScriptedServer() as server:
        client = openai.AsyncOpenAI(base_url=server.base_url, api_key="none", max_retries=0)

        @cw.check
        async def asks(output: str) -> bool:
            messages = [{"role": "user", "content": output}]
            return bool(await client.chat.completions.create(model="m", messages=messages))

        for _ in range(2):
            assert asks.run([{"output": "a"}, {"output": "b"}]).score.tolist() == [1, 1]


def test_arun_keeps_an_async_check_on_the_callers_loop():
    async def main():
        loop = asyncio.get_running_loop()

        @cw.check
        async def same_loop(output: str) -> bool:
            return asyncio.get_running_loop() is loop

        return await same_loop.arun([{"output": ""}])

    assert asyncio.run(main()).passed[0]


def spins(output: str) -> bool:
    while output == "hang":
        pass
    return True


async def waits_forever(output: str) -> bool:
    return output != "hang" or await asyncio.Event().wait()


async def blocks_its_loop(output: str) -> bool:
    return spins(output)


@pytest.mark.parametrize("function", [spins, waits_forever, blocks_its_loop])
@pytest.mark.parametrize("concurrency", [None, 2])
def test_a_timeout_ends_a_hung_row(function, concurrency):
    check = cw.check(function, timeout=1, concurrency=concurrency)
    result = check.run([{"output": text} for text in ("a", "hang")], progress=False)
    assert result.errors[check.name].tolist() == [None, "The check timed out after 1 s."]
    assert check.run([{"output": "b"}]).passed[0]


def test_a_call_that_cannot_be_stopped_is_counted_and_changes_nothing_later():
    release, went_on = threading.Lock(), []
    release.acquire()

    @cw.check(timeout=1)
    def stuck(output: str) -> bool:
        if output == "hang":
            release.acquire()
            went_on.append(output)
        return True

    result = stuck.run([{"output": text} for text in ("hang", "a")], progress=False)
    release.release()
    assert (result.passed.tolist(), result.usage.still_running) == ([pd.NA, True], 1)
    time.sleep(0.2)
    assert (went_on, release.locked()) == ([], True)


def test_cancelling_a_run_stops_a_check_that_has_no_timeout():
    started, ended = threading.Event(), threading.Event()

    @cw.check
    def endless(output: str) -> bool:
        try:
            started.set()
            return spins(output)
        finally:
            ended.set()

    run = planned(endless, [{"output": "hang"}], None, {})
    threading.Thread(target=lambda: started.wait(30) and run.cancel()).start()
    assert asyncio.run(run.execute()).stopped
    assert ended.wait(30)


def test_a_computed_default_reaches_no_file(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "s3cret-t0ken")

    @cw.check(version="a", timeout=9)
    def calls(output: str, limit=-1, token=os.environ["MY_TOKEN"]) -> bool:
        return len(token) == 12

    saved = cw.Library().save(calls)
    assert (saved, saved.defaults) == (calls, {"limit": -1, "token": None})
    bound = cw.check(partial(calls.function, token=os.environ["MY_TOKEN"]), name="bound")
    result = cw.Composite("c", [saved, bound]).run([{"output": ""}])
    assert result.score[0] == 1
    for name in ("r.parquet", "r.html"):
        result.export(name)
    files = [path for path in Path.cwd().rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cret" in path.read_bytes()]


@cw.check
def shows(output: str, table=None) -> bool:
    return True, repr(table)


@pytest.mark.parametrize("table", [{2: 1.0}, ("a", "b"), {"a": [(1, None)]}, {3}, b"x", {"2": [1]}])
def test_a_parameter_is_saved_unchanged(table):
    cw.Library().save(cw.Composite("c", [cw.Child(shows, params={"table": table})]))
    result = cw.Library().get("c").run([{"output": ""}])
    again = cw.Result.load(result.save("r.parquet")).composite.run([{"output": ""}])
    assert result.reasons["shows"][0] == again.reasons["shows"][0] == repr(table)


def test_a_parameter_that_cannot_be_saved_is_refused_and_never_replaced_by_its_default():
    composite = cw.Composite("c", [cw.Child(shows, params={"table": np.ones(2)})])
    with pytest.raises(ValueError, match="table is a ndarray"):
        cw.Library().save(composite)
    stored = cw.Result.load(composite.run([{"output": ""}]).save("r.parquet"))
    with pytest.raises(ValueError, match="without its source or its parameters"):
        stored.composite.run([{"output": ""}])


def reads(output: str, table=None) -> bool:
    return bool(table)


@pytest.mark.parametrize("table", [Counter(a=1), {"a": [HTTPMethod.GET]}])
def test_a_parameter_that_only_equals_its_saved_form_is_refused(table):
    with pytest.raises(ValueError, match="cannot be saved unchanged"):
        cw.Library().save(cw.Composite("c", [cw.Child(cw.check(reads), params={"table": table})]))


@pytest.mark.parametrize("table", [np.int64(2), np.float64(0.5), [np.float64(0.5)]])
def test_a_number_from_pandas_is_saved_as_a_parameter(table):
    cw.Library().save(cw.Composite("c", [cw.Child(cw.check(reads), params={"table": table})]))
    assert cw.Library().get("c").children[0].params == {"table": table}


def test_a_parameter_that_cannot_be_copied_is_named():
    with pytest.raises(ValueError, match="parameter table is a lock"):
        cw.Child(cw.check(reads), params={"table": threading.Lock()})
