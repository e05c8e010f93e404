"""A model call's messages, under each convention that instrumentations record them in."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from composite_widget.sources.traces.payloads import decoded, is_block, messages_in, turns_of
from composite_widget.sources.traces.span import Event
from composite_widget.values.conversations import Turn
from composite_widget.values.conversations.unread import UnreadFields
from composite_widget.values.literals import unpacked

Attributes = Mapping[str, Any]

_INDEXED = re.compile(
    r"(gen_ai\.prompt|gen_ai\.completion|llm\.input_messages|llm\.output_messages"
    r"|llm\.prompts|llm\.completions|retrieval\.documents)\.(\d{1,9})\.(?:message\.|document\.)?(.+)"
)
_INNER_INDEX = re.compile(
    r"(tool_calls|contents)\.(\d{1,9})\.(?:tool_call\.|message_content\.)?(.+)"
)
# OpenInference spells a part's image as image.image.url.
_MEDIA_PATH = re.compile(
    r"(?:(?<=^image)|(?<=^audio)|(?<=^video))\.(?!.*transcript).*|^audio\..*\."
)
_ATTRIBUTE_LIMIT = 128
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")

Indexed = dict[str, dict[int, dict[str, Any]]]


def indexed_lists(attributes: Attributes) -> Indexed:
    """`gen_ai.prompt.0.role` and the like, gathered by list and position."""
    lists: Indexed = {}
    for name, value in attributes.items():
        if match := _INDEXED.match(name):
            lists.setdefault(match[1], {}).setdefault(int(match[2]), {})[match[3]] = value
    return lists


def in_order(items: Mapping[int, dict[str, Any]]) -> list[dict[str, Any]]:
    return [items[position] for position in sorted(items)]


def indexed_prompt(lists: Indexed) -> list[Turn]:
    items = (
        lists.get("llm.input_messages") or lists.get("gen_ai.prompt") or lists.get("llm.prompts")
    )
    return turns_of([_message(fields, "user") for fields in in_order(items or {})])


def lost_its_start(lists: Indexed) -> bool:
    """Whether the first message is incomplete. The SDK keeps a span's newest 128 attributes."""
    items = lists.get("llm.input_messages") or lists.get("gen_ai.prompt")
    return bool(items and "role" not in items.get(0, {}))


def was_cut(lists: Indexed, attributes: Attributes) -> bool:
    items = lists.get("llm.input_messages") or lists.get("gen_ai.prompt")
    return bool(items and 0 not in items and len(attributes) >= _ATTRIBUTE_LIMIT)


def indexed_reply(lists: Indexed) -> list[Turn]:
    items = (
        lists.get("llm.output_messages")
        or lists.get("gen_ai.completion")
        or lists.get("llm.completions")
    )
    return turns_of([_message(fields, "assistant") for fields in in_order(items or {})])


def _message(dotted: dict[str, Any], usual_role: str) -> dict[str, Any]:
    if dotted.keys() == {"role", "content"} and dotted["role"] in ("system", "user", "assistant"):
        return {**dotted, "content": _content(dotted["content"])}
    fields = UnreadFields(dotted)
    content = _content(
        fields.take("content", "content.0", "prompt.text", "completion.text", "user")
    )
    called = fields.take("function_call.name", "function_call_name")
    arguments = fields.take("function_call.arguments", "function_call_arguments_json")
    message: dict[str, Any] = {}
    inner: Indexed = {}
    for name, value in fields.left.items():
        if match := _INNER_INDEX.match(name):
            key = _MEDIA_PATH.sub("", match[3].removeprefix("function."))
            inner.setdefault(match[1], {}).setdefault(int(match[2]), {})[key] = value
        else:
            message[name] = value
    if content is not None:
        message["content"] = content
    if message.get("role") in (None, "", "unknown"):
        message["role"] = usual_role
    if "tool_calls" in inner:
        message["tool_calls"] = in_order(inner["tool_calls"])
    if "contents" in inner:
        listed_apart = ("tool_use",) if "tool_calls" in inner else ()
        parts = in_order(inner["contents"])
        message["parts"] = [part for part in parts if part.get("type") not in listed_apart]
    if called or arguments:
        message["function_call"] = {"name": called, "arguments": arguments}
    return message


def _content(content: Any) -> Any:
    """Blocks that were stored as JSON. A reply that is itself JSON stays as it was written."""
    if not (isinstance(content, str) and content.startswith("[")):
        return content
    blocks = decoded(content)
    return blocks if isinstance(blocks, list) and blocks and all(map(is_block, blocks)) else content


def event_messages(events: Sequence[Event]) -> tuple[list[Turn], list[Turn]]:
    """The prompt and the reply, where each message is an event of its own."""
    prompt: list[Turn] = []
    reply: list[Turn] = []
    for event in events:
        fields = unpacked(event.attributes.get("gen_ai.event.content", event.attributes))
        if not isinstance(fields, Mapping):
            continue
        if match := _MESSAGE_EVENT.fullmatch(event.name):
            # Dotted names, and Jaeger's `event`, describe the event and are not of the message.
            body = {key: fields[key] for key in fields if "." not in key and key != "event"}
            prompt += turns_of(
                [{**body, "role": match[1], "content": _content(fields.get("content"))}]
            )
        elif event.name == "gen_ai.choice" and not reply:
            message = fields.get("message", fields.get("content"))
            whole = decoded(message)
            if not (isinstance(whole, dict) and whole.keys() & {"content", "tool_calls"}):
                whole = {"content": _content(message)}
            calls = {"tool_calls": fields["tool_calls"]} if "tool_calls" in fields else {}
            reply = messages_in({**calls, **whole, "role": "assistant"})
    return prompt, reply
