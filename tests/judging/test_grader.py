import asyncio

from composite_widget.judging.choice import Graders
from composite_widget.judging.request import MediaPart, Request
from composite_widget.scoring.cells import Status
from tests.support.judging import POLITE, model_at

HELLO = {"output": ("Hello.",)}


def asked(server, requests):
    async def ask_all():
        grader = Graders().of(POLITE, model_at(server))
        try:
            return await asyncio.gather(*map(grader.ask, requests))
        finally:
            await grader.close()

    return asyncio.run(ask_all())


def test_each_sample_is_a_call_of_its_own_at_the_providers_temperature(server):
    replies = asked(server, [Request(POLITE, HELLO, sample) for sample in (0, 0, 1, 2, 2)])
    temperatures = [request.body.get("temperature") for request in server.requests]
    assert sorted(temperatures, key=str) == [0, None, None]
    assert {reply.judged_by for reply in replies} == {"openai:judge"}


def test_a_key_follows_what_media_holds_and_where_it_stands(server):
    cat, dog = (MediaPart("image/png", digest, bytes) for digest in (b"cat", b"dog"))
    layouts = [("ab",), ("ab", cat), ("ab", dog), (cat, "ab"), ("a", cat, "b")]
    grader = Graders().of(POLITE, model_at(server))
    keys = {grader.cache_key(Request(POLITE, {"output": parts})) for parts in layouts * 2}
    assert len(keys) == len(layouts)


def test_a_model_that_reads_only_text_is_never_sent_the_text_without_its_media(server):
    picture = MediaPart("image/png", b"cat", bytes)
    (reply,) = asked(server, [Request(POLITE, {"output": ("See:", picture)})])
    assert (reply.status, server.count) == (Status.ERROR, 0)


def test_a_cell_names_its_model_whether_called_or_cached(server):
    for calls in (1, 0):
        result = POLITE.run([{"output": "Hello."}, {"output": None}], model=model_at(server))
        assert result.usage.calls == calls
        assert result.record.children["polite"].cells.judged_by.tolist() == ["openai:judge", None]
