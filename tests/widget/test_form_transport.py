import numpy as np

import composite_widget as cw
from composite_widget.widget.protocol.transport import jsonable
from tests.support.widget_forms import new_composite


def test_a_repeated_request_runs_once_and_a_missed_reply_is_sent_again():
    builder = cw.Builder()
    new_composite(builder)
    sent = []
    builder.send = sent.append
    params = {"origin": "builtin", "name": "is_json"}
    add = {"id": "a", "method": "composite.add", "params": params}
    for message in (add, add, {"waiting": ["a", "b"]}):
        builder._handle_custom_msg(message, [])
    assert builder.composite.names == ["is_json"]
    assert sent == [{"id": "a", "result": None}] * 2 + [{"id": "", "missing": ["b"]}]


def test_values_that_json_lacks_do_not_lose_a_message():
    value = {1: np.array([np.nan, 0.5]), "text": "\ud800", "flag": np.True_}
    assert jsonable(value) == {"1": [None, 0.5], "text": "?", "flag": True}
