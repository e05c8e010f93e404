"""Steps through the builder's form, for tests with and without a browser."""

import threading

from tests.support.widget_client import Client

TASK, ESCALATION = "customer_agent_task_completion", "customer_agent_human_escalation"


def new_composite(builder, *builtins, child_type="mixed"):
    ask = Client(builder)
    ask("shell.create")
    ask("shell.show", screen="editor", mode="composite")
    ask("composite.set_child_type", child_type=child_type)
    for name in builtins:
        ask("composite.add", origin="builtin", name=name)
    return ask


def child_ids(ask):
    return [child["id"] for child in ask.state("composite")["children"]]


def try_row(ask):
    """Press Test Evaluation and wait for its outcome."""
    ask("trial.start")
    wait_for_threads("composite-widget test")
    return ask("trial.outcome")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def build_composite(widget, name, *children):
    """From the Evals list to a named composite of Pass / Fail children."""
    button(widget, "Create evals").click()
    widget.get_by_role("radio", name="Composite").click()
    widget.get_by_role("heading", name="Composite Configuration").wait_for()
    field(widget, "Name").fill(name)
    button(widget, "Add evaluation").click()
    for child in children:
        row = widget.get_by_role("listitem", name=child, exact=True)
        button(row, "Add").click()
        button(row, "Added").wait_for()
    button(widget, "Done").click()


def drafts_set_aside(ask):
    return [draft["id"] for draft in ask.state("drafts")["setAside"]]


def undo(ask, place):
    ask("drafts.undo", removal=ask.state("drafts")["undo"][place]["id"])


def upload(ask, area, name, content, piece=7):
    for offset in range(0, len(content), piece):
        part = [content[offset : offset + piece]]
        ask(f"{area}.receive", upload="u", size=len(content), offset=offset, buffers=part)
    ask(f"{area}.load", name=name, upload="u", size=len(content))


def simulate(ask, **changes):
    """Press Simulate and wait for its outcome."""
    ask("shell.show_source", source="simulation")
    ask("simulation.start", setup=ask("simulation.form")["setup"] | changes)
    wait_for_threads("composite-widget simulation")
    return ask("simulation.outcome")


def wait_for_threads(name):
    for thread in threading.enumerate():
        if thread.name == name:
            thread.join(120)
