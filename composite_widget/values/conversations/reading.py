"""A cell as a conversation, or as the tool calls in it."""

import re
from typing import Any

from msgspec.structs import replace

from composite_widget.values.cells import SEQUENCES, describe, fields_of, items_of
from composite_widget.values.conversations.messages import (
    first,
    looks_like_messages,
    message_turns,
    read_call,
)
from composite_widget.values.conversations.transcript import split_transcript
from composite_widget.values.conversations.turns import ToolCall, Turn, answered_calls
from composite_widget.values.literals import parse_saved, unpacked

_MESSAGE_LIST_KEYS = ("messages", "conversations", "conversation", "turns", "contents", "choices")
_OPENS_MESSAGES = re.compile(r"""\s*\[\s*\{\s*["'](?:role|from|content|type|lc)["']\s*:""")


def read_conversation(cell: object) -> list[Turn]:
    """The turns in a cell. Text with no speaker labels is one turn by the user."""
    if isinstance(cell, str):
        saved = saved_messages(cell)
        if saved is None:
            return linked(split_transcript(cell) or ([Turn("user", cell)] if cell else []))
        cell = saved
    messages = _message_list(cell)
    if messages is None:
        raise ValueError(
            f"Expected a conversation (a list of messages, or text), but the cell holds "
            f"{describe(cell)}."
        )
    turns: list[Turn] = []
    for number, message in enumerate(messages, 1):
        try:
            turns += _item_turns(message)
        except ValueError as error:
            raise ValueError(f"Message {number} of the conversation {error}.") from None
    return linked(turns)


def tool_calls(cell: object) -> list[ToolCall]:
    """The calls that a conversation makes, or those in a bare list of calls or of tool names."""
    value = unpacked(cell)
    if isinstance(value, str):
        if value.strip() and saved_messages(value) is None and not split_transcript(value):
            raise ValueError(
                f"Expected a conversation or a list of tool calls, but the cell holds "
                f"{describe(cell)}."
            )
    elif (items := _message_list(value)) is not None and not _is_conversation(items):
        try:
            return [read_call(item) for item in items]
        except ValueError as error:
            raise ValueError(f"The cell {error}.") from None
    return [call for turn in read_conversation(value) for call in turn.tool_calls]


def saved_messages(text: str) -> list[Any] | None:
    """The messages that a text spells as JSON or a repr, or None if it is ordinary text."""
    saved = parse_saved(text)
    if saved is None:
        if _OPENS_MESSAGES.match(text):
            raise ValueError(
                f"The cell starts as a list of messages but is cut short or malformed after "
                f"{len(text):,} characters at most. A spreadsheet keeps only 32,767 in a cell; "
                "save long conversations as JSON Lines or Parquet."
            )
        return None
    messages = _message_list(saved) or []
    all_text = isinstance(saved, list) and all(isinstance(item, str) for item in saved)
    return messages if all_text or _is_conversation(messages) else None


def linked(turns: list[Turn]) -> list[Turn]:
    """Give each result its tool's name, and each call its result's failure."""
    for position, caller, number in list(answered_calls(turns)):
        result, calls = turns[position], turns[caller].tool_calls
        call = calls[number]
        if result.tool_name != call.name:
            turns[position] = replace(result, tool_name=call.name)
        if result.is_error:
            marked = (*calls[:number], replace(call, is_error=True), *calls[number + 1 :])
            turns[caller] = replace(turns[caller], tool_calls=marked)
    return turns


def _is_conversation(items: list[Any]) -> bool:
    return looks_like_messages(items) or any(
        str((fields_of(item) or {}).get("type")).endswith("call_output") for item in items
    )


def _message_list(value: object) -> list[Any] | None:
    if isinstance(value, SEQUENCES):
        return items_of(value)
    fields = fields_of(value)
    if fields is None:
        return None
    messages = first(fields, _MESSAGE_LIST_KEYS)
    if not isinstance(messages, SEQUENCES):
        return [value]
    system = fields.get("system")  # Anthropic and ShareGPT keep it beside the messages
    has_system = isinstance(system, (str, *SEQUENCES)) and len(system)
    return [{"role": "system", "content": system}] * bool(has_system) + items_of(messages)


def _item_turns(item: object) -> list[Turn]:
    if isinstance(item, Turn):
        return [item]
    if isinstance(item, str):
        item = unpacked(item)
        if isinstance(item, str) and (turns := split_transcript(item)):
            return turns
    return message_turns(item)
