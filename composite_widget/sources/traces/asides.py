"""Model calls that an application makes for itself, before or after it answers the user.

No convention marks them, so they are told by what they are asked. That matters only where no span
records the trace's own answer.
"""

import re
from collections.abc import Sequence

from composite_widget.sources.traces.steps import Step, last_text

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
_ABOUT_THE_CHAT = re.compile(
    rf"(?:{_TITLE}|summar|\bname\b|\btags?\b|\blabel|\brate\b|\bgrade\b|sentiment)"
    rf"[^.\n]{{0,60}}{_CHAT}|(?:suggest|generate)[^.\n]{{0,40}}follow.?up (?:question|prompt)",
    re.IGNORECASE,
)
_SENTENCE_ENDS = (".", "!", "?", "。")
_INSTRUCTION_LENGTH = 200
_LABEL_LENGTH = 100
_MOST_AFTERTHOUGHTS = 5


def prepares(call: Step) -> bool:
    """Whether the call rewrites or routes the question, and so does not answer it."""
    name, system, asked = _instructions(call)
    return any(map(_PREPARES.search, (name, system or asked)))


def without_afterthoughts(calls: Sequence[Step], answer: str) -> list[Step]:
    """The calls up to the one that answered, without a title, summary or grade that follows.

    `answer` is what the trace recorded as its output, if anything.
    """
    for last in range(max(len(calls) - 1 - _MOST_AFTERTHOUGHTS, 0), len(calls) - 1):
        answered = calls[last]
        is_answer = _reply(answered) and not any(turn.tool_calls for turn in answered.reply)
        if is_answer and not prepares(answered):
            later = calls[last + 1 :]
            if all(_is_afterthought(call, answered, answer) for call in later):
                return list(calls[: last + 1])
    return list(calls)


def _is_afterthought(call: Step, answered: Step, answer: str) -> bool:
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
    titles = [text for text in own if is_short and _ASKS_FOR_A_TITLE.search(text)]
    if goes_on and call.system_prompt == answered.system_prompt:  # this may be the user again
        return any(map(_NAMES_THE_CHAT.search, titles))
    if titles or any(map(_ABOUT_THE_CHAT.search, own)):
        return True
    # In any language: it is shown the question and a sentence in reply, and returns a label.
    sent = "\n".join(turn.text for turn in call.prompt)
    quotes_both = bool(question) and question in sent and told in sent.replace(question, "")
    is_label = is_short and not reply.endswith(_SENTENCE_ENDS) and not reply[:1].isdigit()
    return quotes_both and is_label and told.endswith(_SENTENCE_ENDS) and not goes_on


def _instructions(call: Step) -> list[str]:
    texts = (call.span.name, call.system_prompt, last_text(call.prompt, "user") or "")
    return [text[:_INSTRUCTION_LENGTH] for text in texts]


def _reply(call: Step) -> str:
    return (last_text(call.reply, "assistant") or "").strip()
