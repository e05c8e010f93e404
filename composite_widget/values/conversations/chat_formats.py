"""A cell as a conversation, or as the tool calls in it."""

import re
from typing import Any

from msgspec.structs import replace

from composite_widget.values.conversations.call_formats import read_call, spelled_calls
from composite_widget.values.conversations.messages import (
    is_speakerless_message,
    looks_like_messages,
    message_turns,
    take_attachments,
)
from composite_widget.values.conversations.parts import CALL_TYPES, NAMES_A_CALL, kind_of
from composite_widget.values.conversations.transcript_text import split_transcript
from composite_widget.values.conversations.turns import EXTRA, ToolCall, Turn, answered_calls
from composite_widget.values.conversations.unread import (
    MESSAGE_METADATA,
    UnreadFields,
    holds_content,
    normalized_keys,
)
from composite_widget.values.literals import parse_saved, unpacked
from composite_widget.values.objects import SEQUENCES, describe, fields_of, items_of

SYSTEM_KEYS = ("system", "instructions", "system_instruction", "systemInstruction", "system_prompt")
_SENT_KEYS = ("messages", "conversations", "conversation", "turns", "contents", "events", "input")
_RETURNED_KEYS = ("choices", "candidates", "output")
_SETTINGS = MESSAGE_METADATA | normalized_keys(
    *("tools", "tool_choice", "tool_config", "functions", "parallel_tool_calls", "max_tool_calls"),
    *("temperature", "top_p", "top_k", "n", "seed", "stop", "stop_sequences", "top_logprobs"),
    *("max_tokens", "max_output_tokens", "max_completion_tokens", "reasoning_effort", "stream"),
    *("stream_options", "frequency_penalty", "presence_penalty", "response_format", "truncation"),
    *("generation_config", "inference_config", "safety_settings", "safety_identifier", "model_id"),
    *("store", "background", "include", "previous_response_id", "prompt_cache_key", "billing"),
    *("prompt_cache_retention", "prompt_cache_options", "prompt_filter_results", "tool_usage"),
    *("anthropic_version", "create_time", "sdk_http_response", "eval_id", "session_input"),
)
# How open models' chat templates write a call. A server may or may not have run it.
_CALL_IN_TEXT = re.compile(r"^(?:<(?:tool_?call|function_?call)>|\[TOOL_CALLS\])\s*[\[{<]", re.M)
_HOW_TO_WRITE_CALLS = "Write calls as a message's tool_calls, each with a name and arguments."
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
    if isinstance(cell, str) and (spelled := spelled_calls(cell)):
        return spelled
    value = unpacked(cell)
    if isinstance(value, str):
        if value.strip() and saved_messages(value) is None and not split_transcript(value):
            raise ValueError(
                f"Expected a conversation or a list of tool calls, but the cell holds "
                f"{describe(cell)}."
            )
    elif (items := _message_list(value)) is not None and not _is_conversation(items):
        try:
            return [read_call(call) for item in items for call in _calls_of_a_turn(item)]
        except ValueError as error:
            raise ValueError(f"The cell {error}.") from None
    return _calls_made(read_conversation(value))


def _calls_of_a_turn(item: object) -> list[Any]:
    """The item as a list of calls. Benchmarks of several turns list each turn's calls apart."""
    if isinstance(item, SEQUENCES) and len({isinstance(call, str) for call in item}) <= 1:
        return items_of(item)
    return [item]


def _calls_made(turns: list[Turn]) -> list[ToolCall]:
    """Every call. Those in one message, or made while another is awaited, share a batch."""
    calls: list[ToolCall] = []
    batch = 0
    answered: set[int] | None = None
    for position, turn in enumerate(turns):
        if turn.extra and turn.role != "user":
            _refuse_unread_calls(turn)
        if not turn.tool_calls:
            continue
        if position and turns[position - 1].tool_calls:
            if answered is None:
                answered = {caller for _, caller, _ in answered_calls(turns)}
            batch = batch if position - 1 in answered else position
        else:
            batch = position
        calls += [replace(call, batch=batch) for call in turn.tool_calls]
    if not calls:
        _refuse_signs_of_calls(turns)
    return calls


def _refuse_signs_of_calls(turns: list[Turn]) -> None:
    """Raise if calls seem to be there but none was read, which would pass for none being made."""
    for before, turn in zip([None, *turns], turns, strict=False):
        is_result = turn.role == "tool" and before is not None and before.role == "assistant"
        if is_result or (turn.role == "assistant" and _CALL_IN_TEXT.search(turn.text)):
            sign = "a tool's result but no call" if is_result else "a tool call written as text"
            raise ValueError(f"The conversation holds {sign}. {_HOW_TO_WRITE_CALLS}")


def _refuse_unread_calls(turn: Turn) -> None:
    for key, value in (turn.extra or {}).items():
        is_expected = str(key).startswith(("expected", "available", "tool-approval"))
        is_nested = isinstance(unpacked(value), (dict, *SEQUENCES))
        if turn.role != "tool" and is_nested and not is_expected and NAMES_A_CALL.search(str(key)):
            raise ValueError(
                f"The conversation holds {key!r}, which may be tool calls in a shape that is not "
                f"known. {_HOW_TO_WRITE_CALLS}"
            )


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
    is_response = isinstance(saved, dict) and saved.get("object") == "response"
    return messages if all_text or is_response or _is_conversation(messages) else None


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
    return looks_like_messages(items) or any(map(_is_other_message, items))


def _is_other_message(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, Turn) or is_speakerless_message(item)
    saved = parse_saved(item)
    return _is_conversation([saved]) if saved else bool(split_transcript(item))


def _message_list(value: object) -> list[Any] | None:
    """The items of a list, or the messages of a request, a response or a record of a chat."""
    if isinstance(value, SEQUENCES):
        return items_of(value)
    whole = fields_of(value)
    if whole is None:
        return None
    if looks_like_messages([whole]) or is_speakerless_message(whole):
        return [value]
    fields = UnreadFields(whole)
    sent, returned = _take_messages(fields, _SENT_KEYS), _take_messages(fields, _RETURNED_KEYS)
    if sent is None and (returned or fields.left.keys() & {"model", *SYSTEM_KEYS}):
        question = fields.take_text("input", "contents")
        sent = [{"role": "user", "content": question}] if question else None
    if sent is None and returned is None:
        return [value]
    if whole.get("object") == "response":  # whose `text` is a setting, and `user` an id
        for key in ("text", "user", "output_text"):
            fields.take(key)
    system = _take_system(fields)
    if attached := take_attachments(fields):  # as vision data sets keep them
        sent = [{"role": "user", "content": attached}, *(sent or ())]
    rest = fields.rest(_SETTINGS)
    unknown = [{"role": "system", EXTRA: rest}] if rest else []
    return [*system, *(sent or ()), *(returned or ()), *unknown]


def _take_messages(fields: UnreadFields, keys: tuple[str, ...]) -> list[Any] | None:
    for key in keys:
        value = unpacked(fields.left.get(key))
        # A bare call has an `input` and an `output` too.
        must_show_it = key in ("input", "output", "events")
        if key == "output" and isinstance(value, dict) and "message" in value:  # Bedrock's reply
            value = [value]
        if isinstance(value, SEQUENCES):
            items = items_of(value)
            if not must_show_it or _is_conversation(items) or any(map(_is_call_item, items)):
                del fields.left[key]
                return items
    return None


def _is_call_item(item: object) -> bool:
    return kind_of(fields_of(item) or {}) in CALL_TYPES


def _take_system(fields: UnreadFields) -> list[Any]:
    """The system prompt, which most APIs keep beside the messages and Gemini's SDK in `config`."""
    if not (fields_of(fields.left.get("config")) or {}).keys().isdisjoint(SYSTEM_KEYS):
        fields.open("config")
    system = fields.take(*SYSTEM_KEYS)
    if not holds_content(system):
        return []
    if isinstance(system, SEQUENCES) and looks_like_messages(items_of(system)):
        return items_of(system)
    content = fields_of(system) or {}
    return [{**(content if "parts" in content else {"content": system}), "role": "system"}]


def _item_turns(item: object) -> list[Turn]:
    if isinstance(item, Turn):
        return [item]
    if isinstance(item, str):
        item = unpacked(item)
        if isinstance(item, str) and (turns := split_transcript(item)):
            return turns
    return message_turns(item)
