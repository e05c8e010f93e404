"""One message, in any provider's shape, as turns."""

import re
from collections.abc import Mapping
from typing import Any

from composite_widget.values.cells import SEQUENCES, describe, fields_of, is_null, to_json
from composite_widget.values.conversations.turns import (
    ROLES,
    Role,
    ToolCall,
    Turn,
    reads_as_error,
)
from composite_widget.values.literals import unpacked
from composite_widget.values.media import mark, part_kind

Fields = Mapping[str, Any]

_ROLE_KEYS = ("role", "from", "speaker", "sender", "author", "type")
_CONTENT_KEYS = ("content", "value", "parts", "contents", "text", "message", "utterance")
_ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "input_parameters", "kwargs")
_CALL_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId", "id")
_NAME_KEYS = ("name", "tool_name", "toolName", "tool")
_RESULT_KEYS = ("content", "output", "response", "result")
_CALL_TYPES = {
    *("function_call", "custom_tool_call", "tool_call", "tool-call"),
    *("tool_use", "server_tool_use", "mcp_tool_use"),
}
_RESULT_TYPES = ("tool_result", "tool-result", "call_output", "tool_call_response")
_HIDDEN_TYPES = {"thinking", "redacted_thinking", "reasoning", "step-start", "mcp_list_tools"}
_CLASS_SUFFIX = re.compile(r"message(?:chunk)?$")


def first(fields: Fields, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = fields.get(key)
        if value is not None and not is_null(value):
            return value
    return None


def looks_like_messages(items: list[Any]) -> bool:
    """Whether any item has a speaker, which a list of bare tool calls or documents has not."""
    return any(
        (fields := _message_fields(item)) is not None and _role(fields) is not None
        for item in items
    )


def message_turns(message: object) -> list[Turn]:
    """Several turns where a message carries tool results, as Anthropic's do."""
    fields = _message_fields(message)
    if fields is None:
        raise ValueError(f"is {describe(message)}, not a dict with a role and content")
    role = _role(fields)
    if role is None:
        return _turns_without_speaker(fields)
    content = first(fields, _CONTENT_KEYS)
    if role == "tool" and not _holds_results(content):
        return [_result(fields, content)]
    turns = _content_turns(role, content)
    extra = fields.get("additional_kwargs")
    extra = extra if isinstance(extra, dict) and extra else fields
    calls = _listed_calls(fields, extra) if role == "assistant" else ()
    if calls or not turns:
        # LangChain lists a call twice: among the content blocks, and in tool_calls.
        text = "\n".join(turn.text for turn in turns if turn.text)
        text = text or str(first(extra, ("refusal",)) or "")
        turns = [Turn(role, text, calls)]
    speaker = fields.get("name")
    if speaker and isinstance(speaker, str) and turns[0].role != "tool":
        turns[0] = Turn(role, turns[0].text, turns[0].tool_calls, speaker=speaker)
    return turns


def read_call(call: object) -> ToolCall:
    call = unpacked(call)
    if isinstance(call, ToolCall):
        return call
    if isinstance(call, str):
        return ToolCall(call, None)
    fields = fields_of(call) or {}
    inner = fields_of(first(fields, ("function", "custom"))) or fields
    name = first(inner, (*_NAME_KEYS, "function"))
    if not isinstance(name, str):
        raise ValueError(f"holds a tool call with no name: {describe(call)}")
    arguments = first(inner, _ARGUMENT_KEYS)
    if isinstance(arguments, str):
        arguments = unpacked(arguments) if arguments.strip() else {}
    return ToolCall(name, arguments, _call_id(fields))


def _message_fields(message: object) -> Fields | None:
    if isinstance(message, dict) and message.get("role"):
        return message
    if isinstance(message, SEQUENCES):
        is_pair = len(message) == 2 and isinstance(message[0], str)
        return {"role": message[0], "content": message[1]} if is_pair else None
    fields = fields_of(message)
    if fields is None:
        return None
    if isinstance(fields.get("kwargs"), dict) and isinstance(fields.get("id"), SEQUENCES):
        return {"type": fields["id"][-1], **fields["kwargs"]}  # LangChain's dumpd
    if isinstance(fields.get("data"), dict) and "type" in fields:
        return {"type": fields["type"], **fields["data"]}  # LangChain's messages_to_dict
    if isinstance(fields.get("message"), dict):  # a completion's choice
        return _message_fields(fields["message"])
    return fields


def _role(fields: Fields) -> Role | None:
    for key in _ROLE_KEYS:
        name = fields.get(key)
        if isinstance(name, str):
            if key == "type" and name == "function" and "content" not in fields:
                return None  # a bare OpenAI tool call
            role = ROLES.get(name) or ROLES.get(_CLASS_SUFFIX.sub("", name.strip().lower()))
            if role:
                return role
    return None


def _turns_without_speaker(fields: Fields) -> list[Turn]:
    """ShareGPT's function calls, and the items of OpenAI's Responses API."""
    speaker = first(fields, _ROLE_KEYS[:-1])
    if speaker in ("function_call", "tool_call"):
        calls = unpacked(first(fields, _CONTENT_KEYS))
        listed = calls if isinstance(calls, list) else [calls]
        return [Turn("assistant", "", tuple(map(_made_call, listed)))]
    if speaker is not None:
        raise ValueError(f"has the role {speaker!r}, not system, user, assistant or tool")
    kind = str(fields.get("type"))
    if kind in _HIDDEN_TYPES or kind in _CALL_TYPES or kind.endswith(_RESULT_TYPES):
        return _content_turns("assistant", [fields])
    if kind.endswith("_call"):  # a tool that the provider runs, with its result in the same item
        arguments = first(fields, (*_ARGUMENT_KEYS, "action", "queries", "code"))
        name = fields.get("name") or kind.removesuffix("_call")
        call = _made_call({**fields, "name": name, "arguments": arguments})
        output = first(fields, ("error", "output", "outputs", "results"))
        results = [] if output is None else [_result(fields, output)]
        return [Turn("assistant", "", (call,)), *results]
    raise ValueError(f"has no role: it is {describe(dict(fields))}")


def _made_call(call: object) -> ToolCall:
    made = read_call(call)
    return ToolCall(made.name, {}, made.id) if made.arguments is None else made


def _listed_calls(fields: Fields, extra: Fields) -> tuple[ToolCall, ...]:
    for holder in (fields, extra):
        calls: list[Any] = []
        for key in ("tool_calls", "toolCalls", "invalid_tool_calls", "function_call"):
            listed = holder.get(key)
            if listed is not None and not is_null(listed := unpacked(listed)):
                calls.extend(listed if isinstance(listed, SEQUENCES) else [listed])
        if calls or extra is fields:
            break
    return tuple([_made_call(call) for call in calls if call])


def _content_turns(role: Role, content: Any) -> list[Turn]:
    if isinstance(content, str):
        return [Turn(role, content)]
    if content is None:
        return []
    turns: list[Turn] = []
    texts: list[str] = []
    calls: list[ToolCall] = []

    def close_turn() -> None:
        if texts or calls:
            turns.append(Turn("assistant" if calls else role, "\n".join(texts), tuple(calls)))
            texts.clear()
            calls.clear()

    for block in content if isinstance(content, SEQUENCES) else [content]:
        fields = fields_of(block) or {}
        if (result := _result_block(fields)) is not None:
            close_turn()
            turns.append(_result(result, first(result, _RESULT_KEYS)))
        elif (call := _call_block(fields)) is not None:
            calls.append(_made_call(call))
        elif text := _block_text(block):
            texts.append(text)
    close_turn()
    return turns


def _call_block(block: Fields) -> Fields | None:
    if str(block.get("type")) in _CALL_TYPES:
        return block
    return fields_of(first(block, ("function_call", "functionCall", "toolUse")))


def _result_block(block: Fields) -> Fields | None:
    if str(block.get("type")).endswith(_RESULT_TYPES):
        return block
    return fields_of(first(block, ("function_response", "functionResponse", "toolResult")))


def _holds_results(content: Any) -> bool:
    return isinstance(content, SEQUENCES) and any(
        _result_block(fields_of(block) or {}) is not None for block in content
    )


def _result(fields: Fields, content: Any) -> Turn:
    text = _result_text(content)
    failed = (
        first(fields, ("is_error", "isError", "error"))
        or fields.get("status") in ("error", "failed")
        or reads_as_error(text)
    )
    name = first(fields, _NAME_KEYS)
    return Turn("tool", text, (), str(name) if name else None, _call_id(fields), bool(failed))


def _result_text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, SEQUENCES) and len(content) and all(map(_is_block, content)):
        return "\n".join(map(_block_text, content))
    return to_json(content)


def _is_block(item: object) -> bool:
    fields = fields_of(item) or {}
    kind = str(fields.get("type"))
    return (
        kind in ("text", "input_text", "output_text", "image", "image_url", "input_image")
        and first(fields, ("text", "content", "source", "image_url", "data")) is not None
    ) or fields.keys() == {"text"}


def _block_text(block: object) -> str:
    """What a reader of the chat sees: no private reasoning, and a mark in place of media."""
    fields = fields_of(block)
    if fields is None:
        return "" if is_null(block) else str(block)
    kind = str(fields.get("type") or next((key for key in fields if fields[key] is not None), ""))
    if kind in _HIDDEN_TYPES or "reasoning" in kind.lower() or fields.get("thought") is True:
        return ""
    source = fields_of(fields.get("source")) or {}
    if source.get("type") == "text":
        return str(source.get("data"))
    if media := part_kind(fields):
        return mark(media)
    is_text = "type" in fields or kind == "text" or fields.get("text") is not None
    text = first(fields, ("text", "content", "refusal")) if is_text else None
    if isinstance(text, Mapping):  # the Assistants API
        text = text.get("value")
    return text if isinstance(text, str) else to_json(fields)


def _call_id(fields: Fields) -> str | None:
    call_id = first(fields, _CALL_ID_KEYS)
    return None if call_id is None else str(call_id)
