"""A builder that is closed or replaced leaves nothing behind in the kernel."""

import gc
import logging
import threading
import warnings
import weakref
from types import SimpleNamespace

import comm
import pytest
from IPython.core.events import EventManager, available_events

import composite_widget as cw
from composite_widget.results.record import Record
from composite_widget.widget.results import static_copy
from composite_widget.widget.shell import drafts
from composite_widget.widget.shell.draft_file import NotebookCell
from tests.support.widget_client import Client
from tests.support.widget_forms import try_row
from tests.support.widget_runs import run_all

ROWS = [{"output": "{}"}, {"output": "two\nlines"}]


@pytest.fixture(autouse=True)
def shell(monkeypatch):
    """Every builder is made by the same cell, in a shell with IPython's own events."""
    shell = SimpleNamespace(kernel=None, display_pub=SimpleNamespace(publish=lambda *a, **k: None))
    shell.events = EventManager(shell, available_events)
    monkeypatch.setattr(static_copy, "get_ipython", lambda: shell)
    monkeypatch.setattr(drafts, "this_place", lambda: NotebookCell("a.ipynb", "1"))
    return shell


def used_builder():
    builder = cw.Builder(ROWS, cw.Composite("mine", ["is_json", "one_line"]))
    builder._ipython_display_()
    ask = Client(builder)
    ask("composite.configure", threshold=0.9)
    try_row(ask)
    run_all(ask)
    ask("rows.search", text="two")
    ask("labels.mark", row=ask("labels.of_row", number=1)["id"], passed=True)
    ask("export.write", path="saved", suffix="parquet", overwrite=True)
    ask("views.words", spec={"kind": "comparison", "against": "saved", "path": "saved.parquet"})
    ask("views.plot", spec={"kind": "overview"}, theme="light", width=400)
    return builder


def live_records():
    for thread in threading.enumerate():
        if thread.name.startswith("composite-widget") or isinstance(thread, threading.Timer):
            thread.join(5)
    gc.collect()
    return weakref.WeakSet(found for found in gc.get_objects() if type(found) is Record)


@pytest.mark.parametrize("ending", ["closed", "replaced"])
def test_its_rows_and_results_are_collected(shell, ending):
    before = live_records()
    builder = used_builder()
    frame = weakref.ref(builder._session.frame)
    if ending == "closed":
        builder.close()
    else:
        successor = cw.Builder(ROWS)
        assert successor.composite.threshold == 0.9
        builder._ipython_display_()
    assert builder.result.score.tolist() == [1, 0]
    del builder
    assert not live_records() - before
    assert frame() is None
    assert shell.events.callbacks["post_run_cell"] == []


def test_a_view_of_a_collected_builder_is_still_told_that_it_was_replaced(monkeypatch):
    old = cw.Builder(ROWS)
    channel, gone, sent = old.comm, weakref.ref(old), []
    cw.Builder(ROWS)
    del old
    gc.collect()
    assert gone() is None
    assert comm.get_comm_manager().get_comm(channel.comm_id) is channel

    # ipywidgets 7 sends nothing without a kernel.
    monkeypatch.setattr(type(channel), "kernel", object(), raising=False)
    channel.send = lambda data, buffers=None: sent.append(data)
    request = {"id": "a", "method": "shell.create"}
    for data in ({"method": "request_state"}, {"method": "custom", "content": request}):
        channel.handle_msg({"content": {"data": data}, "buffers": []})
    assert sent[0]["state"]["_shell_state"]["replaced"]
    assert "replaced" in sent[1]["content"]["error"]["message"]


def test_no_warning_or_log_filter_is_left():
    def filters():
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        return list(warnings.filters), [f for log in loggers for f in getattr(log, "filters", ())]

    used_builder().close()  # The libraries that it imports add filters of their own.
    before = filters()
    ask = Client(used_builder())
    ask("shell.create")
    ask("single.choose_editor", editor="check")
    ask("single.write", source='def check(output: str) -> bool:\n    return output is "\\d"\n')
    assert filters() == before
