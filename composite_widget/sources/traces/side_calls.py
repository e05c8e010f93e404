"""Model calls that an application makes for itself, before or after it answers the user.

No convention marks them, so they are told by what they are asked. That matters only where no span
records the trace's own answer.
"""

import re
from collections.abc import Sequence

from composite_widget.sources.traces.steps import Step, last_text
from composite_widget.sources.traces.threads import CallThread
from composite_widget.values.objects import describe

_PREPARES = re.compile(
    r"(?:rewrit|rephras|reformulat|condens|expand)\w*\W+(?:\w+\W+){0,6}?(?:quer|question)"
    r"|query.?rewrit|standalone question|search quer|^(?:rewrite|classify|route|router)(?![a-z])"
    r"|you are an? (?:\w+ )?(?:router|classifier)",
    re.IGNORECASE,
)
# "Title: Returns" is a retrieved page's heading, and no request for one.
_TITLE = (
    r"(?<![a-z])(?:title|titel|titre|t[ií]tulo|titolo|заголов|标题|タイトル|제목)(?!\w*\W?:\s*\S)"
)
_CHAT = r"(?:conversation|chat|thread|exchange|dialog)"
_ASKS_FOR_A_TITLE = re.compile(_TITLE, re.IGNORECASE)
_NAMES_THE_CHAT = re.compile(_CHAT, re.IGNORECASE)
# Orders only: "Your name is Ada, a chat assistant" and "the summary of the chat" order nothing.
_ABOUT_THE_CHAT = re.compile(
    rf"(?:{_TITLE}|summari[sz]e\b|(?:write|create|generate|give|update)[^.\n]{{0,30}}(?:summary|tags)"
    rf"|\b(?:name|tag|label|rate|grade) th|sentiment)[^.\n]{{0,60}}{_CHAT}"
    r"|(?:suggest|generate)[^.\n]{0,40}follow.?up (?:question|prompt)",
    re.IGNORECASE,
)
_FULL_STOPS = (".", "。")
_SENTENCE_ENDS = (*_FULL_STOPS, "!", "?", "！", "？")
_INSTRUCTION_LENGTH = 200
_LABEL_LENGTH = 100
_MAX_TRAILING_CALLS = 5


def is_preprocessing(call: Step) -> bool:
    """Whether the call rewrites or routes the question, and so does not answer it."""
    name, system, asked = _instructions(call)
    return any(map(_PREPARES.search, (name, system or asked)))


def without_trailing_side_calls(calls: Sequence[Step], answer: str) -> list[Step]:
    """The calls up to the one that answered, without a title, summary or grade that follows.

    `answer` is what the trace recorded as its output, if anything.
    """
    for last in range(max(len(calls) - 1 - _MAX_TRAILING_CALLS, 0), len(calls) - 1):
        answered = calls[last]
        is_answer = _reply(answered) and not any(turn.tool_calls for turn in answered.reply)
        if is_answer and not is_preprocessing(answered):
            later = calls[last + 1 :]
            if all(_is_side_call(call, answered, answer) for call in later):
                return list(calls[: last + 1])
    return list(calls)


def _is_side_call(call: Step, answered: Step, answer: str) -> bool:
    reply, told = _reply(call), _reply(answered)
    if reply and reply in answer and told not in answer:
        return False
    question = last_text(answered.prompt, "user") or ""
    goes_on = any(turn.role == "assistant" for turn in call.prompt)
    shared = (question, answered.system_prompt)
    own = [text for text in _instructions(call) if not any(old.startswith(text) for old in shared)]
    if question:
        own = [text.replace(question, " ") for text in own]
    is_short = len(reply) <= _LABEL_LENGTH and not any(turn.tool_calls for turn in call.reply)
    may_be_a_title = is_short and not reply.endswith(_FULL_STOPS)
    titles = [text for text in own if may_be_a_title and _ASKS_FOR_A_TITLE.search(text)]
    if goes_on and call.system_prompt == answered.system_prompt:  # this may be the user again
        return any(map(_NAMES_THE_CHAT.search, titles))
    sent = "\n".join(turn.text for turn in call.prompt)
    is_shown_the_answer = told in (sent.replace(question, "") if question else sent)
    if titles or (is_shown_the_answer and any(map(_ABOUT_THE_CHAT.search, own))):
        return True
    # In any language: the trace's output is known, and this is a label for it.
    return bool(answer) and is_shown_the_answer and not goes_on and _is_label_after(reply, told)


def ambiguous_answer(threads: Sequence[CallThread]) -> str | None:
    """An error message if either of the last two replies may be the trace's answer.

    A label after a sentence may be its title or grade, or the answer picked out of it.
    """
    if len(threads) < 2 or len(threads[-1].calls) > 1:
        return None
    earlier, last = threads[-2].calls[-1], threads[-1].calls[0]
    told, reply = _reply(earlier), _reply(last)
    is_apart = all(turn.role in ("system", "user") for turn in last.prompt)
    if not (is_apart and _is_label_after(reply, told)) or is_preprocessing(earlier):
        return None
    return (
        f"No span records the trace's output, which may be {describe(told)} or "
        f"{describe(reply)}. Record it on the root span, or score by span."
    )


def _is_label_after(reply: str, told: str) -> bool:
    is_label = 0 < len(reply) <= _LABEL_LENGTH and not reply.endswith(_SENTENCE_ENDS)
    is_prose = told.endswith((*_FULL_STOPS, "!")) or (told.endswith("?") and ". " in told)
    return is_label and is_prose


def _instructions(call: Step) -> list[str]:
    texts = (call.span.name, call.system_prompt, last_text(call.prompt, "user") or "")
    return [text[:_INSTRUCTION_LENGTH] for text in texts]


def _reply(call: Step) -> str:
    return (last_text(call.reply, "assistant") or "").strip()
