"""What a model said, when a cell holds its whole message or response."""

from typing import Any

from composite_widget.values.conversations import read_conversation
from composite_widget.values.objects import SEQUENCES, fields_of, is_null, items_of
from composite_widget.values.size_limits import MAX_DEPTH, too_deep

# Text that holds none of these is no saved message, so it need not be parsed.
SAVED_REPLY = r"""["'](?:assistant|model|ai|AIMessage|(?:output_)?text|body)["']|^\[?AIMessage"""

_TYPES = ("assistant", "ai", "AIMessage", "AIMessageChunk")
_ROLES = (*_TYPES, "model")  # As a type, "model" is no provider's word for the assistant.
_CONTENTS = ("content", "parts", "blocks", "tool_calls", "refusal")
# Where a provider's response, and each of its choices, keeps the message.
_ENVELOPES = ("choices", "candidates", "message")
# Keys so common that they lead to the message only beside another: batch lines, Bedrock, Gemini.
_ENVELOPES_BESIDE = (
    *(("status_code", "body"), ("custom_id", "response"), ("custom_id", "result")),
    *(("stopReason", "output"), ("finishReason", "content"), ("finish_reason", "content")),
)


def reply_text(value: object, variable: str) -> str | None:
    """The text of the assistant's message in `value`, or None if it is not one such message."""
    messages = _messages(value)
    if messages is None:
        return None
    turns = read_conversation(messages)
    if any(turn.tool_calls or turn.role != "assistant" for turn in turns):
        raise ValueError(
            f"{variable} holds a message with tool calls, and this check reads one text. "
            "Map it to the message's content or to its calls."
        )
    return "\n".join(turn.text or turn.whole_text for turn in turns)


def _messages(value: Any) -> list[Any] | None:
    for _ in range(MAX_DEPTH):
        if isinstance(value, SEQUENCES):
            items = items_of(value)
            if items and all(map(_is_text_part, items)):
                return [{"role": "assistant", "content": items}]
            if len(items) != 1:
                return None
            value = items[0]
            continue
        fields = {k: v for k, v in (fields_of(value) or {}).items() if not is_null(v)}
        speaker = fields.get("role", fields.get("type"))
        if isinstance(speaker, str) and speaker in (_ROLES if "role" in fields else _TYPES):
            return [fields] if any(key in fields for key in _CONTENTS) else None
        if str(fields.get("object")) == "response" and "output" in fields:
            return items_of(fields["output"])
        if {"model", "done"} <= fields.keys() and "response" in fields:  # Ollama's generate
            return [{"role": "assistant", "content": fields["response"]}]
        if {"status_code", "request_id", "body"} <= fields.keys() and fields["status_code"] != 200:
            raise ValueError(f"The request failed with status {fields['status_code']}: no reply.")
        keys = [*_ENVELOPES, *(key for sign, key in _ENVELOPES_BESIDE if sign in fields)]
        value = next((fields[key] for key in keys if key in fields), None)
        if value is None or isinstance(value, str):
            return None
    raise too_deep()


def _is_text_part(item: object) -> bool:
    fields = fields_of(item) or {}
    filled = {key for key, value in fields.items() if not is_null(value)}
    is_text = str(fields.get("type")) in ("text", "output_text")
    return is_text and filled - {"annotations", "citations", "logprobs", "index"} == {
        "type",
        "text",
    }
