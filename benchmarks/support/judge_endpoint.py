"""A scripted endpoint in a process of its own, so that its CPU time is not counted as ours."""

import json
import multiprocessing
from contextlib import contextmanager

from tests.support.scripted_server import Completion, ScriptedServer


def in_the_form_asked(seen):
    """The peers ask for a tool call, or for a schema of their own."""
    fields = {"choice": "pass", "reasons": "Polite.", "label": "pass", "explanation": "Polite."}
    if tools := seen.body.get("tools"):
        function = {"name": tools[0]["function"]["name"], "arguments": json.dumps(fields)}
        calls = [{"id": "1", "type": "function", "function": function}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
        return Completion("", extra={"choices": [choice]})
    return None if seen.labels else json.dumps({"label": "pass", "explanation": "Polite."})


def _serve(pipe, settings):
    with ScriptedServer(in_the_form_asked, record=False, **settings) as server:
        pipe.send(server.base_url)
        pipe.recv()
        pipe.send({"requests": server.count, "refused": server.turned_away})


@contextmanager
def endpoint(**settings):
    """Yields a dict with `base_url`, which gains `requests` and `refused` at the end."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, settings), daemon=True)
    process.start()
    facts = {"base_url": ours.recv()}
    try:
        yield facts
    finally:
        ours.send(None)
        facts.update(ours.recv())
        process.join()
