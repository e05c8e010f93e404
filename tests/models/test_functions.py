"""`Model.from_function`."""

import asyncio
import threading
import time

import dask.dataframe as dd
import pytest

import composite_widget as cw
from composite_widget.api.python_code import as_python
from composite_widget.engine.options import RunOptions
from composite_widget.engine.run import Run
from composite_widget.models.connect import open_chat
from composite_widget.runtime.blocking import run_in_background
from tests.support.judging import POLITE, rows
from tests.support.scripted_server import verdict


def run(model, count=4, **arguments):
    return POLITE.run(rows(count), model=model, progress=False, **arguments)


def odd_rows_pass(messages):
    assert [message["role"] for message in messages] == ["system", "user", "user"]
    return verdict("pass" if int(messages[1]["content"].split("row ")[1][0]) % 2 else "fail")


async def awaited(messages):
    return odd_rows_pass(messages)


@pytest.mark.parametrize("function", [odd_rows_pass, awaited])
def test_it_judges(function):
    result = run(cw.Model.from_function(function, name="mine"))
    assert result.score.tolist() == [0, 1, 0, 1]
    assert set(result.judged_by["polite"]) == {"function:mine"}
    assert (result.usage.calls, result.usage.cost) == (4, None)
    assert run(cw.Model.from_function(function, price=(1, 1))).usage.cost > 0


def test_it_chats():
    connection = open_chat(cw.Model.from_function(lambda m: m[-1]["content"].upper(), "loud"))
    messages = [{"role": "user", "content": "hi"}]
    assert asyncio.run(connection.chat(messages, max_tokens=9, seed=0)) == "HI"


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: cw.Jury([model], samples=1)])
def test_its_replies_outlive_a_run_only_under_a_version(wrap):
    said = ["pass"]

    def mine(messages):
        return verdict(said[0])

    def edited(messages):
        return verdict("fail", said[0])

    def model(function=mine, **arguments):
        return wrap(cw.Model.from_function(function, "mine", **arguments))

    plain, versioned = run(model()), run(model(version=1))
    versioned.save("result.parquet")
    said[0] = "fail"
    assert run(model(), reuse=plain).score.max() == 0
    assert run(model(version=1)).score.min() == 1
    assert run(model(version=1), reuse="result.parquet", cache=False).score.min() == 1
    assert run(model(version=2), reuse=versioned).score.max() == 0
    assert run(model(edited, version=1), reuse=versioned).score.max() == 0


def test_functions_from_one_factory_do_not_share_replies_unawares():
    def answering(label):
        return lambda messages: verdict(label)

    class Client:
        def ask(self, messages):
            return verdict("pass")

    for function in (answering("pass"), Client().ask):
        with pytest.raises(ValueError, match="Give each its own"):
            cw.Model.from_function(function, version=1)
    assert cw.Model.from_function(odd_rows_pass, version=1).name == "function:odd_rows_pass@1"
    for label, score in {"pass": 1, "fail": 0}.items():
        assert run(cw.Model.from_function(answering(label), label, version=1)).score[0] == score


@pytest.mark.parametrize(("concurrency", "peak"), [(None, 1), (4, 4)])
def test_it_takes_one_call_at_a_time_unless_told(concurrency, peak):
    inside, counts, together = [], [], threading.Barrier(peak)

    def slow(messages):
        inside.append(None)
        together.wait(30)
        time.sleep(0.01)
        counts.append(len(inside))
        inside.pop()
        return verdict("pass")

    assert run(cw.Model.from_function(slow, concurrency=concurrency), 8).score.notna().all()
    assert max(counts) == peak


def raises_with_a_key(messages):
    raise PermissionError("Refused sk-0123456789abcdefgh at https://gateway.example/v1")


async def cancels_itself(messages):
    raise asyncio.CancelledError


def hangs(messages):
    while True:
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (raises_with_a_key, "raised PermissionError: Refused … at …"),
        (lambda messages: {"label": "pass"}, "returned a dict"),
        (lambda messages: "It is polite.", "replied in prose"),
        (cancels_itself, "raised CancelledError"),
        (hangs, "no reply in 0.2 s"),
    ],
)
def test_a_failure_is_no_score(function, cause):
    timeout = 0.2 if function is hangs else None
    result = run(cw.Model.from_function(function, "mine", timeout=timeout), 1)
    assert result.score.isna().all()
    assert cause in result.errors["polite"][0]


def test_one_that_always_fails_stops_the_run():
    with pytest.raises(ValueError, match="failed 50 times in a row"):
        run(cw.Model.from_function(raises_with_a_key), 200)


@pytest.mark.parametrize("waits", [True, False])
def test_a_cancel_waits_for_the_call_under_way(waits):
    entered, release = threading.Event(), threading.Event()

    def held(messages):
        entered.set()
        while not release.wait(0.01):
            pass
        return verdict("pass")

    options = RunOptions(model=cw.Model.from_function(held, "held", version=1))
    job = Run(cw.Composite("one", [POLITE]), rows(5), options)
    outcome = run_in_background(job.execute())
    assert entered.wait(30)
    job.cancel()
    release.set() if waits else job.cancel()
    usage = outcome.result().usage
    release.set()
    assert (usage.calls, usage.abandoned) == ((1, 0) if waits else (0, 1))
    assert run(options.model, 5).usage.cache_hits == waits


def test_a_saved_eval_names_it_and_needs_it_again():
    model = cw.Model.from_function(odd_rows_pass, "mine", version=2)
    composite = cw.Composite("mine", [cw.Child(POLITE, model=model)])
    cw.Library("library").save(composite)
    saved = cw.Library("library").get("mine")
    with pytest.raises(ValueError, match="'function:mine@2', a Python function"):
        saved.run(rows(2))
    assert saved.run(rows(2), confirm=[model]).score.tolist() == [0, 1]
    names = {"odd_rows_pass": odd_rows_pass}
    exec(as_python(composite), names)
    assert names["composite"] == composite


def test_it_goes_to_dask():
    frame = dd.from_pandas(rows(4), npartitions=2)
    model = cw.Model.from_function(lambda m: odd_rows_pass(m), "mine", concurrency=2)
    assert POLITE.run(frame, model=model).compute()["score"].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cw.Model("function:mine"), "from_function"),
        (lambda: cw.Model.from_function(lambda messages: ""), "Give the function a name"),
        (lambda: cw.Model.from_function(awaited, "a@1"), "Give the function a name"),
        (lambda: cw.Model.from_function(lambda: "", "a"), "takes one argument"),
        (lambda: cw.Model.from_function("openai:m", "a"), "takes one argument"),
        (lambda: cw.Model.from_function(awaited).replace(params={"a": 1}), "takes no params"),
    ],
)
def test_what_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
