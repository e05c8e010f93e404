"""Messages, text and documents out of what an application passed in or returned."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from composite_widget.values.conversations import Turn
from composite_widget.values.conversations.chat_formats import SYSTEM_KEYS
from composite_widget.values.conversations.messages import looks_like_messages, message_turns
from composite_widget.values.conversations.unread import (
    UnreadFields,
    first,
    holds_content,
    normalized_keys,
)
from composite_widget.values.literals import parse_json, parse_saved, unpacked
from composite_widget.values.media import marked
from composite_widget.values.objects import SEQUENCES, to_json
from composite_widget.values.size_limits import TooLarge

INPUT_KEYS = (
    *("input", "question", "query", "user_input", "user_query", "user_message", "user_prompt"),
    *("prompt", "message", "task", "text", "content", "contents", "inputs", "args", "kwargs"),
)
OUTPUT_KEYS = (
    *("output", "answer", "response", "final_output", "final_answer", "result", "reply", "raw"),
    *("completion", "generation", "output_text", "text", "content", "message", "outputs"),
)
_MESSAGE_KEYS = ("messages", "choices", "generations", "candidates", "contents")
_MESSAGE_BODIES = {"content", "parts", "blocks", "tool_calls", "kwargs", "data", "message"}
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
# What a chain returns beside its answer: what it was given or retrieved, and ids and usage.
_ANSWER_METADATA = normalized_keys(
    *("context", "documents", "source_documents", "source_nodes", "chat_history", "history"),
    *("messages", "intermediate_steps", "tasks_output", "usage", "token_usage", "usage_metadata"),
    *("id", "run_id", "session_id", "thread_id", "model", "role", "type", "finish_reason"),
    *("stop_reason", "response_metadata"),
)
_GRAPH_METADATA = _ANSWER_METADATA | normalized_keys(
    *("next", "route", "jump_to", "sender", "active_agent", "remaining_steps", "is_last_step"),
    *("llm_calls", "model_call_count", "tool_call_count"),
)
_NOT_ASKED = _ANSWER_METADATA | normalized_keys(*SYSTEM_KEYS, "user_id", "agent_scratchpad")
_DOCUMENT_LISTS = ("documents", "output", "outputs", "results", "nodes", "context")
_DOCUMENT_KEYS = ("page_content", "pageContent", "content", "text", "document", "node", "kwargs")
_PRINTED_DOCUMENT = re.compile(r"page_content='(.*)' metadata=\{", re.DOTALL)
_REPLY_FIELDS = {"content", "refusal", "finish_reason", "usage", "model", "id"}
_SPELLED_CALLS = re.compile(
    r'\[\s*\{\s*"(?:toolCallId":|tool\.name":|function":\s*\{\s*"(?:name|arguments)")'
)
_BLOCK_TYPES = ("text", "tool_use", "tool_result", "image", "image_url", "input_text", "thinking")
_SEARCH_DEPTH = 6


def decoded(value: Any) -> Any:
    """The value, parsed if it is JSON in a string. Some tracers encode it twice."""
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
    if ("role" in value or value.keys() & _MESSAGE_BODIES) and _is_message(value):
        return turns_of([value])
    for key in (*_MESSAGE_KEYS, *_WRAPPER_KEYS):
        if key in value:
            inner = decoded(value[key])
            if key in ("choices", "candidates") and isinstance(inner, list):
                inner = inner[:1]
            if turns := messages_in(inner, depth + 1):
                return request_system_turns(value) + turns
    return []


def _is_message(value: Mapping[str, Any]) -> bool:
    """Whether this is a message, and not a function's arguments that have a `role` too."""
    is_spoken = value.keys() & _MESSAGE_BODIES or value.get("role") == "assistant"
    return bool(is_spoken) and looks_like_messages([value])


def turns_of(messages: list[Any]) -> list[Turn]:
    """The messages as turns. One that is not understood is kept as its JSON."""
    turns: list[Turn] = []
    for message in map(unpacked, messages):
        try:
            turns += map(_with_spelled_calls, message_turns(message))
        except TooLarge:
            raise
        except ValueError:
            # Langfuse may give a tool's result the tool's name as its role.
            follows_a_call = turns and (turns[-1].tool_calls or turns[-1].role == "tool")
            is_result = isinstance(message, dict) and message.get("role") not in (None, "assistant")
            if follows_a_call and is_result:
                turns += message_turns({**message, "role": "tool"})
            elif holds_content(message):
                whole = marked(message)
                extra = whole if isinstance(whole, dict) else {"message": whole}
                turns.append(Turn("assistant", extra=extra))
    return turns


def _with_spelled_calls(turn: Turn) -> Turn:
    """The turn, with any tool calls that a tracer wrote into its text as JSON read as calls."""
    if turn.role == "user" or not _SPELLED_CALLS.match(turn.text):
        return turn
    with suppress(ValueError):
        return message_turns({"role": "assistant", "tool_calls": parse_json(turn.text)})[0]
    return turn


def system_turns(instructions: Any) -> list[Turn]:
    if isinstance(instructions, str) and (parts := parse_saved(instructions)):
        is_content = isinstance(parts, list) or "parts" in parts
        instructions = parts if is_content else instructions
    if isinstance(instructions, Mapping):
        instructions = instructions.get("parts") or instructions.get("content") or instructions
    return turns_of([{"role": "system", "content": instructions}]) if instructions else []


def request_system_turns(request: Any) -> list[Turn]:
    """The system prompt that a request or a function's arguments hold beside the question."""
    if not isinstance(request, Mapping) or "usage" in request:  # a response echoes its own
        return []
    holders = (request, request.get("config"), request.get("kwargs"))
    found = (first(holder, SYSTEM_KEYS) for holder in holders if isinstance(holder, Mapping))
    return system_turns(next(filter(holds_content, found), None))


def _is_tool_definition(item: Any) -> bool:
    """Whether this is a tool that the model was offered, which Langfuse lists among messages."""
    content = item.get("content") if isinstance(item, dict) and item.get("role") == "tool" else None
    return isinstance(content, dict) and (
        content.get("type") == "function" or "input_schema" in content
    )


def is_block(block: Any) -> bool:
    return isinstance(block, dict) and (
        block.get("type") in _BLOCK_TYPES
        or list(block) in (["text"], ["toolUse"], ["toolResult"], ["reasoningContent"])
        or isinstance(marked(block), str)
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


def sole_answer(value: Any, given: Any, reply: str | None, depth: int = 0) -> str | None:
    """The text in a function's result, if the result says nothing else. `given` is its input."""
    if isinstance(value, str) or depth > _SEARCH_DEPTH:
        return value if isinstance(value, str) else None
    if isinstance(value, list | tuple):
        return sole_answer(value[0], given, reply, depth + 1) if len(value) == 1 else None
    if not isinstance(value, Mapping):
        return None
    fields = UnreadFields(
        {key: item for key, item in value.items() if not _echoes(key, item, given)}
    )
    if "source_nodes" in value:  # LlamaIndex's metadata is that of the nodes
        fields.take("metadata")
    said = fields.rest(_ANSWER_METADATA)
    if len({as_recorded(item) for item in said.values()}) != 1:
        return None
    text = sole_answer(next(iter(said.values())), given, reply, depth + 1)
    return text if depth or text == reply or not said.keys().isdisjoint(OUTPUT_KEYS) else None


def other_state(state: Any, given: Any) -> dict[str, Any]:
    """What a graph wrote to its state, other than its messages and metadata."""
    if not isinstance(state, Mapping) or "messages" not in state:
        return {}
    written = {key: item for key, item in state.items() if not _echoes(key, item, given)}
    return UnreadFields(written).rest(_GRAPH_METADATA)


def other_arguments(arguments: Any, question: str) -> dict[str, str]:
    """A function's other texts, except its system prompt, history and documents."""
    if not isinstance(arguments, Mapping) or "messages" in arguments:
        return {}
    if isinstance(named := arguments.get("kwargs"), Mapping):
        arguments = named
    return {
        key: item
        for key, item in arguments.items()
        if isinstance(item, str)
        and item.strip()
        and item not in question
        and normalized_keys(str(key)).isdisjoint(_NOT_ASKED)
    }


def _echoes(key: str, item: Any, given: Any) -> bool:
    if key in OUTPUT_KEYS:
        return False
    sent = given.get(key) if isinstance(given, Mapping) else given
    return key in ("input", "question", "query") or as_recorded(sent) == as_recorded(item)


def call_arguments(recorded: Any) -> Any:
    """A tool's arguments, out of the wrapper that a tracer put around them."""
    value = decoded(recorded)
    if not isinstance(value, Mapping):
        return value
    if value.keys() >= {"args", "kwargs"} and isinstance(value["kwargs"], Mapping):
        return value if is_by_position(value) else value["kwargs"]
    key = "inputs" if "input_str" in value else next(iter(value), None)
    is_wrapped = "input_str" in value or (len(value) == 1 and key in ("input", "inputs", "kwargs"))
    inner = decoded(value.get(key)) if is_wrapped else None
    return inner if isinstance(inner, Mapping) else value


def is_by_position(arguments: Any) -> bool:
    return (
        isinstance(arguments, Mapping)
        and isinstance(arguments.get("kwargs"), Mapping)
        and holds_content(arguments.get("args"))
    )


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
        is_envelope = "output" not in value or len(UnreadFields(value).rest(_ANSWER_METADATA)) == 1
        if wrapped and is_envelope and (text := main_text(wrapped, OUTPUT_KEYS)) is not None:
            return [Turn("assistant", text)]
    elif isinstance(value, list) and value and all(map(is_block, value)):
        return turns_of([{"role": "assistant", "content": value}])
    text = value if isinstance(value, str) else as_recorded(output)
    return [_with_spelled_calls(Turn("assistant", text))]
