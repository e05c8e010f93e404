"""Reading a dict so that no key is lost: whatever is not taken is left over, to be shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from composite_widget.values.conversations.turns import EXTRA
from composite_widget.values.literals import unpacked
from composite_widget.values.media import OPAQUE_KEYS, marked
from composite_widget.values.objects import fields_of, is_null

Fields = Mapping[str, Any]


def normalized_keys(*names: str) -> frozenset[str]:
    """The names in lower case with no underscores, so `tool_call_id` matches `toolCallId`."""
    return frozenset(name.replace("_", "").lower() for name in names)


# The only keys that are left out unread. Anything that could be a tool's argument stays off the
# first list, which also applies to calls.
PART_METADATA = normalized_keys(
    *OPAQUE_KEYS,
    *("id", "type", "block_type", "part_kind", "content_type"),
    *("index", "status", "state", "logprobs", "internal"),
    *("cache_control", "cache_breakpoint", "provider_metadata", "call_provider_metadata"),
    *("result_provider_metadata", "provider_options", "provider_executed", "provider_details"),
    *("provider_name", "provider_specific_fields", "extra_content", "extras", "thought"),
    *("caller", "created_by", "server_label", "media_resolution", "video_metadata"),
)
MESSAGE_METADATA = PART_METADATA | normalized_keys(
    *("uuid", "message_id", "parent_id", "run_id", "thread_id", "session_id", "conversation_id"),
    *("user_id", "invocation_id", "assistant_id", "execution_id", "response_id", "tool_call_id"),
    *("timestamp", "time", "created", "created_at", "updated_at", "completed_at", "expires_at"),
    *("creation_timestamp", "duration", "latency_ms", "turn_idx", "turn", "weight", "requestor"),
    *("model", "model_version", "object", "usage", "usage_metadata", "cost", "token_count"),
    *("finish_reason", "stop_reason", "stop_sequence", "service_tier", "system_fingerprint"),
    *("metadata", "response_metadata", "raw_data", "safety_ratings", "avg_logprobs", "phase"),
    *("content_filter_results", "lc", "example", "parsed", "chunk_position", "__openai_role__"),
    *("tool_call_chunks", "tracking_id"),
    *("gen_ai.system", "gen_ai.provider.name", "gen_ai.message.index", "event.name", "metrics"),
    *("from_history", "stop_after_tool_call", "done", "done_reason", "total_duration"),
    *("load_duration", "eval_count", "eval_duration", "prompt_eval_count", "prompt_eval_duration"),
    # Private reasoning, and LangChain's `artifact`, which no model is sent.
    *("reasoning", "reasoning_content", "reasoning_details", "thinking", "thinking_blocks"),
    "artifact",
)


class UnreadFields:
    """The keys of a message, part or call that have not been read yet."""

    __slots__ = ("_restored", "left")

    def __init__(self, fields: Fields) -> None:
        self.left = {key: value for key, value in fields.items() if value is not None}
        self._restored = unpacked(self.left.pop(EXTRA)) if EXTRA in self.left else None

    def take(self, *keys: str) -> Any:
        """The first of `keys` that holds something, or failing that the first empty one."""
        empty = None
        left = self.left
        for key in keys:
            if not left:
                break
            if key in left:
                value = left.pop(key)
                if holds_content(value):
                    return value
                if empty is None and not is_null(value):
                    empty = value
        return empty

    def take_text(self, *keys: str) -> str | None:
        for key in keys:
            if isinstance(value := self.left.get(key), str) and value:
                return str(self.left.pop(key))
        return None

    def open(self, *keys: str) -> bool:
        """Bring the keys of an inner dict up to this level. Its own win a clash of names."""
        for key in keys:
            value = self.left.get(key)
            if value is not None and (inner := fields_of(value)) is not None:
                del self.left[key]
                self.left = merged(dict(inner), self.left)
                return True
        return False

    def rest(self, ignored: frozenset[str]) -> dict[str, Any]:
        """The fields that hold something and were not taken, except the `ignored` keys."""
        if not self.left and self._restored is None:
            return {}
        rest = {
            key: marked(value)
            for key, value in self.left.items()
            if str(key).replace("_", "").lower() not in ignored and holds_content(value)
        }
        restored = self._restored
        if not holds_content(restored):
            return rest
        return merged(rest, restored if isinstance(restored, dict) else {EXTRA: restored})


def merged(fields: dict[str, Any], more: Fields) -> dict[str, Any]:
    """`fields`, with `more` added. A name that is taken gets an underscore, then a number."""
    for key, value in more.items():
        if key not in fields or not holds_content(fields[key]):
            fields[key] = value
        elif holds_content(value) and not (isinstance(value, str) and value == str(fields[key])):
            fields[f"{key}_{len(fields)}" if f"{key}_" in fields else f"{key}_"] = value
    return fields


def holds_content(value: object) -> bool:
    if isinstance(value, (str, dict, list, tuple)):
        return bool(value)
    if isinstance(value, np.ndarray):
        return value.size > 0
    return not (value is None or is_null(value) or callable(value))


def first(fields: Fields, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = fields.get(key)
        if value is not None and not is_null(value):
            return value
    return None
