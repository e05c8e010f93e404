"""Messages, text and documents out of what an application passed in or returned."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from composite_widget.values.cells import SEQUENCES, to_json
from composite_widget.values.conversations import Turn
from composite_widget.values.conversations.messages import looks_like_messages, message_turns
from composite_widget.values.limits import TooLarge
from composite_widget.values.literals import parse_json, parse_saved, unpacked

INPUT_KEYS = (
    *("input", "question", "query", "user_input", "user_query", "user_message", "user_prompt"),
    *("prompt", "message", "task", "text", "content", "contents", "inputs", "args", "kwargs"),
)
OUTPUT_KEYS = (
    *("output", "answer", "response", "final_output", "final_answer", "result", "reply", "raw"),
    *("completion", "generation", "output_text", "text", "content", "message", "outputs"),
)
_MESSAGE_KEYS = ("messages", "choices", "generations", "candidates", "contents")
_MESSAGE_BODIES = {"content", "parts", "tool_calls", "kwargs", "data", "message"}
_WRAPPER_KEYS = (
    "input",
    "inputs",
    "output",
    "outputs",
    "kwargs",
    "args",
    "prompt",
    "content",
    "new_message",
)
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "system_prompt")
_DOCUMENT_LISTS = ("documents", "output", "outputs", "results", "nodes", "context")
_DOCUMENT_KEYS = ("page_content", "pageContent", "content", "text", "document", "node", "kwargs")
_PRINTED_DOCUMENT = re.compile(r"page_content='(.*)' metadata=\{", re.DOTALL)
_REPLY_FIELDS = {"content", "refusal", "finish_reason", "usage", "model", "id"}
_SPELLED_CALLS = re.compile(r'\[\s*\{\s*"(?:toolCallId":|function":\s*\{\s*"(?:name|arguments)")')
_BLOCK_TYPES = ("text", "tool_use", "tool_result", "image", "image_url", "input_text", "thinking")
_SEARCH_DEPTH = 6


def decoded(value: Any) -> Any:
    """Tracers store JSON in strings, some of them twice over."""
    for _ in range(2):
        if isinstance(value, str) and value.startswith('"') and value.endswith('"'):
            with suppress(ValueError):
                value = parse_json(value)
    try:
        return unpacked(value)
    except TooLarge:
        return value


def messages_in(value: Any, depth: int = 0) -> list[Turn]:
    """The turns in a request or a response; none if it is not made of messages."""
    if depth > _SEARCH_DEPTH:
        return []
    if isinstance(value, SEQUENCES):
        items = [item for item in value if not _is_tool_definition(item)]
        if looks_like_messages(items) or any(map(_is_response_item, items)):
            return turns_of(items)
        if items and isinstance(items[0], dict) and "toolCallId" in items[0]:
            return turns_of([{"role": "assistant", "tool_calls": items}])
        return messages_in(items[0], depth + 1) if items else []
    if not isinstance(value, Mapping):
        return []
    if value.keys() & _MESSAGE_BODIES and looks_like_messages([value]):
        return turns_of([value])
    for key in (*_MESSAGE_KEYS, *_WRAPPER_KEYS):
        if key in value:
            inner = decoded(value[key])
            if key in ("choices", "candidates") and isinstance(inner, list):
                inner = inner[:1]
            if turns := messages_in(inner, depth + 1):
                return _system_turns(value) + turns
    return []


def turns_of(messages: list[Any]) -> list[Turn]:
    """One unreadable message, such as a provider's own kind of item, does not cost the rest."""
    turns: list[Turn] = []
    for message in map(unpacked, messages):
        try:
            turns += map(_with_spelled_calls, message_turns(message))
        except ValueError:
            # Langfuse may give a tool's result the tool's name as its role.
            follows_a_call = turns and (turns[-1].tool_calls or turns[-1].role == "tool")
            if follows_a_call and isinstance(message, dict) and "role" in message:
                with suppress(ValueError):
                    turns += message_turns({**message, "role": "tool"})
    return turns


def _with_spelled_calls(turn: Turn) -> Turn:
    """Some tracers write a message's tool calls into its text, as JSON."""
    if turn.role == "user" or not _SPELLED_CALLS.match(turn.text):
        return turn
    with suppress(ValueError):
        return message_turns({"role": "assistant", "tool_calls": parse_json(turn.text)})[0]
    return turn


def system_turns(instructions: Any) -> list[Turn]:
    if isinstance(instructions, str) and (parts := parse_saved(instructions)):
        instructions = parts if isinstance(parts, list) else instructions
    if isinstance(instructions, Mapping):
        instructions = instructions.get("parts") or instructions.get("content")
    return turns_of([{"role": "system", "content": instructions}]) if instructions else []


def _system_turns(request: Mapping[str, Any]) -> list[Turn]:
    if "usage" in request:  # a response, which echoes its instructions
        return []
    config = request.get("config")
    holder = config if isinstance(config, Mapping) else request
    return system_turns(next((holder[key] for key in _SYSTEM_KEYS if key in holder), None))


def _is_tool_definition(item: Any) -> bool:
    """Langfuse lists the tools that a model was offered among its messages."""
    content = item.get("content") if isinstance(item, dict) and item.get("role") == "tool" else None
    return isinstance(content, dict) and (
        content.get("type") == "function" or "input_schema" in content
    )


def is_block(block: Any) -> bool:
    return isinstance(block, dict) and (
        block.get("type") in _BLOCK_TYPES or list(block) in (["text"], ["toolUse"], ["toolResult"])
    )


def _is_response_item(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in ("function_call", "function_call_output")


def main_text(value: Any, keys: tuple[str, ...], depth: int = 0) -> str | None:
    """The question in a function's arguments, or the answer in its result, where that is plain."""
    if isinstance(value, str):
        return value
    if depth > _SEARCH_DEPTH:
        return None
    if isinstance(value, Mapping):
        inner = [value[key] for key in keys if key in value]
        if len(value) == 1 and (keys is INPUT_KEYS or depth):
            inner = list(value.values())
    else:
        inner = list(value) if isinstance(value, list | tuple) and len(value) == 1 else []
    return next(filter(None, (main_text(item, keys, depth + 1) for item in inner)), None)


def as_recorded(value: Any) -> str:
    if isinstance(value, str) and value.startswith(('"{', '"[')):  # JSON stored twice over
        value = decoded(value)
    return value if isinstance(value, str) else to_json(value)


def documents_in(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = next((value[key] for key in _DOCUMENT_LISTS if key in value), [value])
    items = value if isinstance(value, SEQUENCES) else [value]
    return [_document(item) for item in items if item is not None]


def _document(item: Any) -> str:
    for _ in range(_SEARCH_DEPTH):
        if not isinstance(item, Mapping):
            break
        key = next((key for key in _DOCUMENT_KEYS if item.get(key)), None)
        if key is None:
            break
        item = item[key]
    printed = _PRINTED_DOCUMENT.match(item) if isinstance(item, str) else None
    return printed[1] if printed else as_recorded(item)


def completion_turns(output: Any) -> list[Turn]:
    """A model's reply that names no role. One that is the model's own JSON stays whole."""
    value = decoded(output)
    if isinstance(value, Mapping):
        if value.keys() & {"tool_calls", "toolCalls"} or "content" in value.keys() <= _REPLY_FIELDS:
            return turns_of([{**value, "role": "assistant"}])
        wrapped = [value[key] for key in ("choices", "generations", "output") if key in value]
        if wrapped and (text := main_text(wrapped, OUTPUT_KEYS)) is not None:
            return [Turn("assistant", text)]
    elif isinstance(value, list) and value and all(map(is_block, value)):
        return turns_of([{"role": "assistant", "content": value}])
    text = value if isinstance(value, str) else as_recorded(output)
    return [_with_spelled_calls(Turn("assistant", text))]
