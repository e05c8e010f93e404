"""Signs that a column found by its name is not the one meant.

They only ever lead to a question for the user. No column is chosen by them.
"""

import re
from collections.abc import Mapping

from composite_widget.values.cells import fields_of
from composite_widget.values.literals import unpacked


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ANSWER = _set(
    "output answer ans response resp completion prediction pred predicted generation generated "
    "reply hypothesis candidate actual"
)
_MODEL_MADE = _set("model generated generation prediction pred predicted actual llm")
_MODEL_FAMILY = _set("gpt chatgpt claude gemini gemma llama mistral mixtral qwen deepseek")
_REFERENCE = _set(
    "expected reference ref gold golden ground truth groundtruth gt true correct ideal target "
    "desired"
)
_QUESTION = _set("input question query prompt instruction request message")
_ASKER = _set("user customer human")
_PASSAGES = _set("context document doc passage chunk")
_FILLER = _set("text str string content final the")
# `answer_length` and `has_response` are about an answer, and hold none.
_ABOUT = _set(
    "id idx index key name time timestamp date at ms sec second latency duration len length size "
    "count num token word char cost price score rating grade rank metric prob probability logprob "
    "confidence relevance relevancy correctness similarity quality accuracy type kind format "
    "schema mode status code error reason reasoning rationale explanation feedback comment note "
    "category language lang version start end offset url path file metadata header usage config "
    "template option choice is has no"
)


def could_hold(variable: str, column: str, *, holds_text: bool) -> bool:
    """Whether a column's name suggests the variable, as `generated_answer` suggests `output`."""
    words = _words(column)
    telling = set(words) - _FILLER
    if not telling or telling & _ABOUT:
        return False
    if variable == "expected":
        return bool(telling & _REFERENCE) and telling <= _REFERENCE | _ANSWER
    if telling & _REFERENCE:
        return False
    if variable == "output" and telling & _ANSWER:
        # A number may be an answer, but `answer_helpfulness` is a measure of one.
        return holds_text or words[-1] in _ANSWER | _MODEL_MADE | _MODEL_FAMILY
    if variable == "output":
        return holds_text and bool(telling & _MODEL_FAMILY)
    if variable == "input":
        return holds_text and bool(telling & _QUESTION) and telling <= _QUESTION | _ASKER
    return variable == "context" and holds_text and bool(telling & _PASSAGES)


def is_model_made(column: str) -> bool:
    return not _MODEL_MADE.isdisjoint(_words(column))


def _words(column: str) -> list[str]:
    """Singular and in lower case, without digits or a lone letter: `Answers_v2` is `answer`."""
    found = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column))
    kept = _ABOUT | _ANSWER
    return [word if word in kept else word.removesuffix("s") for word in found if len(word) > 1]


def reply_path(cell: object) -> str | None:
    """Where the reply is, if the cell is a provider's whole response and not the reply itself."""
    try:
        fields: Mapping[str, object] = fields_of(unpacked(cell)) or {}
    except ValueError:
        return None
    if {"status_code", "body"} <= fields.keys():  # A line of OpenAI's batch output.
        return f"body.{reply_path(fields['body']) or 'choices.0.message.content'}"
    if "choices" in fields and fields.keys() & {"object", "usage", "model"}:
        is_legacy = fields.get("object") == "text_completion"
        return "choices.0.text" if is_legacy else "choices.0.message.content"
    if "output" in fields and fields.get("object") == "response":
        return "output.-1.content.0.text"
    if "candidates" in fields and fields.keys() & {"usageMetadata", "usage_metadata"}:
        return "candidates.0.content.parts.0.text"
    if {"output", "stopReason"} <= fields.keys():  # Bedrock
        return "output.message.content.0.text"
    if {"model", "done"} <= fields.keys() and fields.keys() & {"message", "response"}:  # Ollama
        return "message.content" if "message" in fields else "response"
    if fields.get("type") == "succeeded" and "message" in fields:  # Anthropic's batch output
        return "message.content.-1.text"
    return None
