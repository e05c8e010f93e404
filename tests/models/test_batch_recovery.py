"""A batch job is paid for once, however its run ends and whoever comes back for it."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support.batch_runs import (
    ANTHROPIC,
    OPENAI,
    batch_model,
    hurry,
    once_each,
    started,
    times_submitted,
)
from tests.support.batch_server import BatchServer
from tests.support.judging import POLITE, row_of, rows, run
from tests.support.scripted_server import DROP, verdict
from tests.support.widget_runs import wait_until

both = pytest.mark.parametrize("name", [OPENAI, ANTHROPIC])


@pytest.fixture
def server(monkeypatch):
    hurry(monkeypatch)
    with BatchServer(lambda seen: verdict("fail" if row_of(seen) % 2 else "pass")) as server:
        yield server


@pytest.fixture(scope="module")
def forker():
    command = [sys.executable, "-m", "tests.support.batch_runs"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:
        yield process


def in_a_process(forker, server, name, cache=True):
    """Starts a run of four rows, and gives its process id."""
    asked = {
        "name": name,
        "url": server.base_url,
        "rows": 4,
        "cache": cache,
        "folder": str(folder()),
    }
    print(json.dumps(asked), file=forker.stdin, flush=True)
    return int(forker.stdout.readline())


def folder():
    return Path(os.environ["COMPOSITE_WIDGET_CACHE_DIR"])


def stored():
    return [path for path in folder().glob("batch-jobs/*/*") if path.name != "lock"]


def scores(server, name, frame=None, **arguments):
    frame = rows(4) if frame is None else frame
    result = run(server, frame, model=batch_model(server, name), **arguments)
    return result.children["polite"].tolist()


def cancelled_while_waiting(server, name, **options):
    server.is_held = True
    job, record = started(batch_model(server, name), rows(4), **options)
    wait_until(lambda: job.control.setup and "in progress" in job.control.setup.note)
    job.cancel()
    record = record.result(60)
    server.is_held = False
    return record


KILLS = [
    (name, when, step)
    for name in (OPENAI, ANTHROPIC)
    for when, step in [
        ("after", "upload"),
        ("before", "create"),
        ("after", "create"),
        ("after", "poll"),
        ("after", "download"),
        ("after", "delete"),
    ]
    if (name, step) != (ANTHROPIC, "upload")
]


@pytest.mark.parametrize("cache", [True, False])
@pytest.mark.parametrize(("name", "when", "step"), KILLS)
def test_a_killed_process_leaves_a_job_that_the_next_run_collects(
    forker, server, name, when, step, cache
):
    is_known = threading.Event()

    def kill(reached):
        if reached != step:
            return None
        is_known.wait(60)
        os.kill(process, signal.SIGKILL)
        return DROP

    setattr(server, when, kill)
    process = in_a_process(forker, server, name, cache)
    is_known.set()
    assert int(forker.stdout.readline()) == -signal.SIGKILL
    setattr(server, when, None)
    assert scores(server, name, cache=cache) == [1, 0, 1, 0]
    assert (times_submitted(server), server.is_clean, stored()) == (once_each(4), True, [])


@both
@pytest.mark.parametrize("cache", [True, False])
def test_two_processes_share_one_job(forker, server, name, cache):
    server.is_held = True
    in_a_process(forker, server, name, cache)
    _, record = started(batch_model(server, name), rows(4), cache=cache)
    wait_until(lambda: len(list(folder().glob("batch-jobs/*/*.live"))) == 2)
    server.is_held = False
    assert record.result(60).children["polite"].cells.scores.tolist() == [1, 0, 1, 0]
    assert int(forker.stdout.readline()) == 0
    assert (server.sizes, server.is_clean) == ([4], True)


@both
@pytest.mark.parametrize("cache", [True, False])
def test_a_cancelled_run_is_collected_with_fewer_more_and_reordered_rows(server, name, cache):
    assert cancelled_while_waiting(server, name, cache=cache).usage.left_in_batches == 4
    estimate = POLITE.estimate(rows(6), model=batch_model(server, name), cache=cache)
    assert (estimate.calls, estimate.already_submitted) == (6, 4)
    assert scores(server, name, rows(1), cache=cache) == [1]
    assert server.is_clean
    assert scores(server, name, rows(6)[:0:-1], cache=cache) == [0, 1, 0, 1, 0]
    assert (times_submitted(server), stored()) == (once_each(6), [])


def test_without_the_cache_a_run_that_finished_is_not_repeated_from_the_store(server):
    for _ in range(2):
        scores(server, OPENAI, cache=False)
    assert server.sizes == [4, 4]


def test_a_budget_never_refuses_what_is_paid_for(server):
    cancelled_while_waiting(server, OPENAI)
    result = run(server, rows(4), model=batch_model(server, price=(9, 9)), max_cost=1e-9)
    assert (result.children["polite"].tolist(), server.sizes) == ([1, 0, 1, 0], [4])


def test_a_second_try_is_collected_without_paying_for_the_first_again(server):
    def reply(seen):
        server.is_held = len(server.sizes) == 1
        return verdict("pass") if '"enum"' in json.dumps(seen.body) else "Hmm."

    server.reply = reply
    job, record = started(batch_model(server), rows(4))
    wait_until(lambda: job.control.setup and "batch_1" in job.control.setup.note)
    job.cancel()
    record.result(60)
    server.is_held = False
    assert (scores(server, OPENAI), server.sizes, stored()) == ([1] * 4, [4, 4], [])


@both
@pytest.mark.parametrize("damage", [lambda _: b"", lambda held: held.replace(b"cw-", b"cx-", 1)])
def test_damage_to_every_file_loses_no_job(server, name, damage):
    cancelled_while_waiting(server, name)
    for path in stored():
        path.write_bytes(damage(path.read_bytes()))
    assert scores(server, name, rows(5)) == [1, 0, 1, 0, 1]
    assert (times_submitted(server), server.is_clean) == (once_each(5), True)


def test_another_programs_job_of_the_same_size_is_neither_taken_nor_deleted(server):
    body = {"model": "x", "messages": [{"role": "user", "content": "row 9."}]}

    def among_strangers(step):
        if step == "create" and not server.created:
            for _ in range(3):
                server.add_job(True, dict.fromkeys("abcd", body))
            return DROP
        return None

    server.before = among_strangers
    assert scores(server, ANTHROPIC) == [1, 0, 1, 0]
    assert (len(server.created), len(server.jobs)) == (4, 3)


def test_no_key_address_or_row_is_stored(server, monkeypatch):
    monkeypatch.setenv("THE_KEY", "hunter2-hunter2")
    server.is_held = True
    job, record = started(batch_model(server, api_key_env="THE_KEY"), rows(4))
    wait_until(lambda: "poll" in server.steps)
    job.cancel()
    record.result(60)
    held = "".join(str(path.relative_to(folder())) + path.read_text() for path in stored())
    assert "batch_0" in held
    assert not [secret for secret in ("hunter2", "127.0.0.1", "row 1") if secret in held]


def test_nothing_is_submitted_that_cannot_be_recorded(server):
    folder().mkdir()
    (folder() / "batch-jobs").touch()
    with pytest.raises(ValueError, match="cannot be recorded"):
        scores(server, OPENAI)
    assert not server.steps
