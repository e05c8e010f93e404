import asyncio
import gc
import random

import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.engine.judges import prompt_for
from composite_widget.engine.options import RunOptions
from composite_widget.engine.run import Run
from composite_widget.evals.model import StoredModel
from composite_widget.judging.choice import UnconfirmedModel
from composite_widget.scoring.cells import Status
from composite_widget.scoring.combine import AGGREGATIONS
from tests.support.billing import Bill
from tests.support.judging import POLITE, model_at, row_of, rows, run
from tests.support.scripted_server import HANG, ScriptedServer, error, verdict

FIVE = cw.Composite("five", [cw.Judge(f"j{n}", f"Rule {n}: {{{{output}}}}?") for n in range(5)])


def test_labels_become_scores(server):
    tone = cw.Judge("tone", "{{output}}?", "choices", {"warm": 1, "dry": 0.5}, multiple=True)
    clear = cw.Judge("clear", "{{output}}?", "score")
    children = [tone, cw.Child(tone, name="stern", params={"choices": {"dry": 0}}), clear]
    server.reply = lambda seen: verdict("4" if "4" in seen.labels else "dry, WARM", "Because.")
    result = run(server, rows(1), cw.Composite("all", children, child_type="mixed"))
    assert result.children.iloc[0].tolist() == [0.75, 0.5, 0.75]
    assert set(result.reasons.iloc[0]) == {"Because."}
    assert server.count == 2


def test_odd_cells(server):
    judge = cw.Judge("fits", "{{output}} for {{input}}?", optional=["input"])
    outputs = pd.Series(["", "half \ud83d", b"bytes", None, "a"], dtype=object)
    frame = pd.DataFrame({"output": outputs, "input": [None, None, "q", "q", "q"]})
    result = run(server, frame, judge)
    assert result.score.notna().tolist() == [True, True, False, False, True]
    assert sorted(len(seen.messages) for seen in server.requests) == [3, 3, 4]


def test_the_preview_is_what_is_sent_whatever_the_siblings(server):
    judge = FIVE.children[2].eval
    preview = [m["content"] for m in prompt_for(judge, {"output": "row 0."}, model_at(server))]
    run(server, rows(1), judge, cache=False)
    run(server, rows(1), FIVE, cache=False)
    alone, with_siblings = (seen.body for seen in server.requests if seen.messages == preview)
    assert alone == with_siblings


@pytest.mark.parametrize("name", ["openai:judge", "openai:gpt-6-luna", "anthropic:judge"])
def test_the_judges_of_a_row_share_its_prefix(name):
    with ScriptedServer(bill := Bill()) as server:
        run(server, rows(8, "word " * 2400), FIVE, name)
    assert bill.separate / bill.billed > 2.7


def test_short_rows_do_not_wait_for_a_sibling():
    everyone = asyncio.Barrier(5)

    async def together(seen):
        await everyone.wait()

    with ScriptedServer(together) as server:
        assert run(server, rows(1), FIVE).score.notna().all()


def test_the_garbage_collector_is_left_as_it_was(server):
    before = gc.get_threshold()

    async def two_at_once():
        model = model_at(server)
        await asyncio.gather(*(e.arun(rows(9), model=model) for e in (POLITE, FIVE)))

    asyncio.run(two_at_once())
    assert gc.get_threshold() == before


def test_a_childs_own_model_wins(server):
    own = cw.Child(POLITE, name="own", model=model_at(server, "openai:own"))
    run(server, rows(1), cw.Composite("both", [POLITE, own]))
    assert sorted(seen.model for seen in server.requests) == ["judge", "own"]


def test_a_stored_model_needs_confirming_and_keeps_to_its_private_endpoint(server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    stored = StoredModel("openai:judge", private_endpoint=True)
    saved = cw.Composite("saved", [cw.Child(POLITE, model=stored)])
    for named in (None, model_at(server, "openai:other"), "openai:judge"):
        with pytest.raises(UnconfirmedModel, match="confirm=") as raised:
            saved.estimate(rows(1), model=named)
        assert "pass model=cw.Model('openai:judge', base_url=...)" in str(raised.value)
    assert saved.run(rows(1), confirm=model_at(server)).usage.calls == 1
    assert run(server, rows(2), saved).usage.calls == 1


def test_a_cancelled_run_keeps_what_finished_and_leaves_the_rest_pending(server):
    server.reply = lambda seen: HANG if row_of(seen) >= 10 else None

    async def cancelled():
        job = Run(cw.Composite("one", [POLITE]), rows(50), RunOptions(model=model_at(server)))
        running = asyncio.ensure_future(job.execute())
        while job.progress()[0] < 10:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        job.cancel()
        job.cancel()
        record = await running
        await asyncio.sleep(0.01)
        assert len(asyncio.all_tasks()) == 1
        return record.children["polite"].cells.status.tolist()

    assert asyncio.run(cancelled()) == [Status.SCORED] * 10 + [Status.PENDING] * 40


def test_verdict_only_asks_only_what_can_matter(server):
    server.reply = lambda seen: verdict("pass")
    light, gate = cw.Child(FIVE.children[0].eval), cw.Child(cw.Column("gate"), required=True)
    composite = cw.Composite("c", [light, cw.Child(POLITE, weight=3), gate], child_type="mixed")
    result = run(server, rows(4).assign(gate=[1, 0, 1, 0]), composite, verdict_only=True)
    assert result.passed.tolist() == [True, False, True, False]
    assert (result.usage.calls, result.usage.calls_saved) == (2, 6)


def random_composite(generator, names, depth):
    def child():
        name = next(names)
        kind = generator.choice(["pass_fail", "score", "column", *["nested"] * depth])
        if kind == "nested":
            inner = random_composite(generator, names, depth - 1)
        elif kind == "column":
            inner = cw.Column("known")
        else:
            inner = cw.Judge(name, name + " {{output}}?", kind)
        weight, threshold = generator.choice([0, 1, 3]), generator.choice([0, 0.5, 1])
        return cw.Child(inner, weight, threshold, generator.random() < 0.2, name)

    children = [child().replace(weight=1), *(child() for _ in range(generator.randint(1, 2)))]
    rule = generator.choice(AGGREGATIONS), generator.choice([0, 0.3, 0.5, 0.8, 1])
    return cw.Composite(next(names), children, *rule, "mixed")


def test_verdict_only_never_changes_a_verdict(server):
    server.reply = lambda seen: error(400) if hash_of(seen) % 9 == 0 else None
    generator, saved = random.Random(0), 0
    frame = rows(12).assign(known=[0, 0.5, 1, None] * 3)
    for _ in range(25):
        composite = random_composite(generator, (f"n{n}" for n in range(99)), depth=1)
        quick = run(server, frame, composite, verdict_only=True, cache=False)
        assert quick.passed.equals(run(server, frame, composite).passed), composite
        saved += quick.usage.calls_saved
    assert saved > 100


def hash_of(seen):
    return sum(seen.text.encode())
