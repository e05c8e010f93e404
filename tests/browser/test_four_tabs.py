import asyncio
import json
import subprocess
import sys
import threading

import pandas as pd
import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from playwright.sync_api import expect

import composite_widget as cw
from tests.support.scripted_server import ScriptedServer, verdict
from tests.support.small_traces import spans_of

NOTEBOOK = """\
import pandas as pd
import composite_widget as cw

def shop_agent(messages):
    return "Gladly, it ships today."

composite = cw.Composite("replies", [
    cw.Child(cw.Judge("warm", "Is {{output}} warm?"), weight=3),
    cw.Child("contains", params={"text": "12"}),
])
model = cw.Model("openai:judge", base_url="BASE_URL")
rows = pd.DataFrame({"output": ["Gladly: order 12."]})
b = cw.Builder(rows, composite, model=model, agent=shop_agent, app=lambda output: "Order 12.")
b"""
ANSWERS = ["Order 12.", "Gladly.", "No.", "Gladly: order 12."]
SCORES = [0.25, 0.75, 0, 1]


@pytest.fixture
def server(monkeypatch):
    """A judge that passes what says Gladly, and a customer who waits to write a second time."""
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-tests")

    async def reply(seen):
        if seen.labels:
            return verdict("pass" if "Gladly" in seen.text else "fail")
        if "Gladly" not in seen.text:
            return "Where is my lamp?"
        await asyncio.to_thread(server.carry_on.wait, 120)
        return "[END]"

    with ScriptedServer(reply) as server:
        server.carry_on = threading.Event()
        yield server
        server.carry_on.set()


def test_each_tab_is_tested_and_the_saved_composite_scores_alike_everywhere(open_notebook, server):
    notebook = open_notebook(NOTEBOOK.replace("BASE_URL", server.base_url))
    widget = notebook.widget
    result = widget.get_by_role("group", name="Test result")

    def button(name):
        return widget.get_by_role("button", name=name, exact=True)

    def show_tab(name):
        widget.get_by_role("tab", name=name).click()
        expect(result).to_be_hidden()

    def expect_test_to_score(score):
        button("Test Evaluation").click()
        expect(result.locator(".trial-score")).to_have_text(score)

    # Dataset: an upload larger than one message may be, and then the frame again.
    large = notebook.folder / "large.csv"
    large.write_text("output,notes\n" + f"No.,{'x' * 999}\n" * 12_000)
    with notebook.page.expect_file_chooser() as choosing:
        button("Upload").click()
    choosing.value.set_files(large)
    expect(widget.get_by_text("Showing large.csv, 12,000 rows")).to_be_visible()
    expect_test_to_score("0")
    button("Back to the data passed in").click()
    expect(result).to_be_hidden()
    expect_test_to_score("1")

    button("Run app").click()
    expect(widget.get_by_text("Kept the data's output as previous_output")).to_be_visible()
    expect_test_to_score("0.25")

    show_tab("Simulation")
    button("Simulate").click()
    expect(widget.get_by_role("log")).to_contain_text("Gladly, it ships today.")
    server.carry_on.set()
    expect(widget.get_by_text("The customer ended it")).to_be_visible()
    expect_test_to_score("0.75")

    show_tab("Custom")
    widget.get_by_role("textbox", name="output", exact=True).fill("Gladly, 12 it is.")
    expect_test_to_score("1")

    spans = spans_of([("Where is it?", answer) for answer in ANSWERS])
    (traces := notebook.folder / "spans.json").write_text(json.dumps(spans))
    show_tab("Tracing")
    widget.get_by_label("Traces path").fill("spans.json")
    notebook.page.keyboard.press("Enter")
    expect(widget.get_by_role("list", name="Span tree")).to_contain_text("look_up")
    expect_test_to_score("0.25")

    button("Save Evaluation").click()
    expect(widget.get_by_text("Saved replies as version 1")).to_be_visible()
    button("Run all").click()
    button("Start run").click()
    widget.get_by_test_id("run-usage").wait_for()

    model = cw.Model("openai:judge", base_url=server.base_url)
    library = cw.Library(notebook.folder / "evals")
    in_python = library.get("replies").run(cw.read_traces(traces), model=model, cache=False)
    assert notebook.value("b.result.score.tolist()") == SCORES
    assert in_python.score.tolist() == SCORES
    assert from_the_command_line(notebook.folder, server) == SCORES
    assert from_live_traces(spans, library, model) == SCORES


def from_the_command_line(folder, server):
    command = [sys.executable, "-m", "composite_widget", "run", "replies", "spans.json", "--traces"]
    command += ["--out", "x.jsonl", "--model", "openai:judge", "--base-url", server.base_url]
    subprocess.run([*command, "--no-cache"], cwd=folder, check=True, capture_output=True)
    return pd.read_json(folder / "x.jsonl", lines=True)["score"].tolist()


def from_live_traces(spans, library, model):
    scores, provider = [], TracerProvider(shutdown_on_exit=False)
    processor = cw.EvalSpanProcessor(
        "replies",
        library=library,
        model=model,
        cache=False,
        on_result=lambda result: scores.extend(result.score),
    )
    provider.add_span_processor(processor)
    tracer = provider.get_tracer("shop")
    for root in (span for span in spans if span["parent_id"] is None):
        live = tracer.start_span(root["name"], attributes=root["attributes"])
        within = trace.set_span_in_context(live)
        for child in (span for span in spans if span["parent_id"] == root["span_id"]):
            tracer.start_span(child["name"], within, attributes=child["attributes"]).end()
        live.end()
    provider.shutdown()
    return scores
