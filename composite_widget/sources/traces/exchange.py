"""What the user asked and was told in one trace, out of all that happened under it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from composite_widget.sources.traces import payloads
from composite_widget.sources.traces.cast import cast_of
from composite_widget.sources.traces.steps import Step, last_text
from composite_widget.sources.traces.threads import Thread, spoken
from composite_widget.sources.traces.timeline import timeline
from composite_widget.values.conversations import Turn

_PRINTED_OBJECT = re.compile(r"\w+=|[\w.]+\(\w+=|<[\w.]+ object")
_OBSERVATION = re.compile(r"\s*(?:Observation|Tool (?:result|response|output)):", re.IGNORECASE)


@dataclass(slots=True)
class Exchange:
    input: str | None = None
    output: str | None = None
    turns: list[Turn] = field(default_factory=list)
    agent_prompt: str = ""
    documents: list[str] = field(default_factory=list)
    model: str | None = None


def span_exchange(step: Step) -> Exchange:
    """One span by itself."""
    exchange = Exchange(agent_prompt=step.system_prompt, documents=step.documents, model=step.model)
    if step.kind == "tool":
        call, result = step.tool_turns()
        arguments = None if step.input is None else payloads.as_recorded(step.input)
        return Exchange(arguments, None if step.output is None else result.text, [call, result])
    exchange.input, exchange.output = _asked(step), _answered(step, None)
    if step.kind == "llm":
        exchange.turns = spoken(step.prompt) + step.reply
    elif step.input is not None or step.output is not None or step.prompt:
        exchange.turns = _framed(step, step, exchange, [])
    return exchange


def trace_exchange(ordered: Sequence[tuple[Step, int]]) -> Exchange:
    cast = cast_of(ordered)
    opener, closer, threads = cast.opener, cast.closer, cast.threads
    main = _main_thread(threads, closer)
    reply = last_text([turn for _, turn in main.turns], "assistant") if main else None
    exchange = Exchange(
        input=_plain_question(opener) if opener else None,
        output=_answered(closer, reply) if closer else None,
        documents=list(dict.fromkeys(text for step, _ in ordered for text in step.documents)),
        model=main.calls[-1].model if main else None,
    )
    prompts = [*(main.calls if main else ()), *cast.wrappers]
    exchange.agent_prompt = next(filter(None, (step.system_prompt for step in prompts)), "")
    heard = _heard_threads(threads, main, exchange)
    turns = timeline(threads, heard, cast.tools)
    if heard:
        if exchange.input:
            turns = _without_template(turns, exchange.input)
        exchange.input = exchange.input or _question(turns)
        if exchange.output is None:
            exchange.output = _final_reply(turns)
        elif not _says(reply, exchange.output):
            turns.append(Turn("assistant", exchange.output))
        exchange.turns = turns
    else:
        exchange.input = _asked(opener) if opener else None
        exchange.output = reply if exchange.output is None else exchange.output
        exchange.turns = _framed(opener, closer, exchange, turns)
    return exchange


def _main_thread(threads: list[Thread], closer: Step | None) -> Thread | None:
    """The one that gave the trace's answer; failing that the longest, and then the last."""
    answer = _answered(closer, None) if closer else None

    def claim(thread: Thread) -> tuple[bool, int, int]:
        reply = last_text(thread.calls[-1].reply, "assistant")
        return answer is not None and _says(reply, answer), len(thread.turns), thread.end

    return max(reversed(threads), key=claim, default=None)


def _heard_threads(threads: list[Thread], main: Thread | None, exchange: Exchange) -> set[Thread]:
    """Threads that are talk with the user, unlike a router's or a summariser's private prompts."""
    if main is None:
        return set()
    if exchange.input is not None:
        said = (turn.text for _, turn in main.turns if turn.role == "user")
        return {main} if any(exchange.input.strip() in text for text in said) else set()
    system = main.calls[0].system_prompt
    return {thread for thread in threads if thread.calls[0].system_prompt == system}


def _without_template(turns: list[Turn], question: str) -> list[Turn]:
    """The user's own words, in place of the prompt that the application wrapped them in."""
    for at in reversed(range(len(turns))):
        if turns[at].role == "user" and question.strip() in turns[at].text:
            return [*turns[:at], Turn("user", question), *turns[at + 1 :]]
    return turns


def _framed(
    opener: Step | None, closer: Step | None, exchange: Exchange, middle: list[Turn]
) -> list[Turn]:
    """A conversation from a span's own input and output, around the tool calls between them."""
    before = spoken(opener.prompt) if opener else []
    after = spoken(closer.reply) if closer else []
    if any(turn.role == "user" for turn in after):  # a graph returns its whole state
        return after
    if not before and exchange.input is not None:
        before = [Turn("user", exchange.input)]
    if any(turn.tool_calls for turn in after) and not middle:
        return before + after
    return (
        before + middle + ([] if exchange.output is None else [Turn("assistant", exchange.output)])
    )


def _plain_question(step: Step) -> str | None:
    return _question(step.prompt) or payloads.main_text(
        payloads.decoded(step.input), payloads.INPUT_KEYS
    )


def _asked(step: Step) -> str | None:
    text = _plain_question(step)
    return text if text is not None or step.input is None else payloads.as_recorded(step.input)


def _answered(step: Step, reply: str | None) -> str | None:
    """A span's output as text. `reply` stands in for an object that only wraps it."""
    if step.reply or step.kind == "llm":
        return _final_reply(step.reply)
    if step.output is None:
        return None
    value = payloads.decoded(step.output)
    if reply is not None and value == payloads.decoded(reply):
        return reply
    if step.span.attributes.get("output.mime_type") == "text/plain":
        value = step.output
    text = payloads.main_text(value, payloads.OUTPUT_KEYS)
    if text is not None and not _PRINTED_OBJECT.match(text):
        return text
    whole = payloads.as_recorded(step.output) if text is None else text
    start = (reply or "").partition("\n")[0][:40]
    return reply if len(start) > 3 and start in whole else whole


def _question(turns: Sequence[Turn]) -> str | None:
    return last_text([turn for turn in turns if not _OBSERVATION.match(turn.text)], "user")


def _final_reply(turns: Sequence[Turn]) -> str | None:
    """The answer to the last question. An answer to an earlier one is not this one's."""
    asked = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=0)
    said_nothing = any(turn.role == "assistant" and not turn.tool_calls for turn in turns[asked:])
    return last_text(turns[asked:], "assistant") or ("" if said_nothing else None)


def _says(reply: str | None, answer: str) -> bool:
    return reply is not None and answer.strip() in reply
