"""The one shape that every conversation is read into."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct, field

from composite_widget.values.literals import parse_saved
from composite_widget.values.objects import to_json

Role = Literal["system", "user", "assistant", "tool"]

ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer", "client", "caller", "prompter"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "chatgpt", "model", "bot", "chatbot"), "assistant"),
    **dict.fromkeys(("agent", "support", "support agent", "ai assistant"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "ipython"), "tool"),
    **dict.fromkeys(("function_response", "tool_response", "tool-response", "tool_result"), "tool"),
}

# Where `to_messages` keeps what was not understood.
EXTRA = "unread_fields"

_ERROR_TEXT = re.compile(
    r"\s*(?:(?i:error)\s*(?::|$|(?:executing|calling|invoking|running|code:)\s)"
    r"|[\w.]{0,80}(?:Error|Exception)[:(]|Traceback \(most recent|An error occurred)"
)


class ToolCall(Struct, frozen=True):
    """`arguments` is a dict; text if the model wrote no valid JSON; None if only a name is given.

    `is_error` says whether the call's result was an error, and `extra` holds the keys that were
    not understood. Calls of one `batch` were made together, in no order.
    """

    name: str
    arguments: Any = field(default_factory=dict)
    id: str | None = None
    is_error: bool = False
    extra: dict[str, Any] | None = None
    batch: int | None = None


class Turn(Struct, frozen=True):
    """One message. `tool_name`, `call_id` and `is_error` describe a tool's result.

    `extra` holds the keys that were not understood, which a judge reads as JSON after the text.
    """

    role: Role
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_name: str | None = None
    call_id: str | None = None
    is_error: bool = False
    speaker: str | None = None
    extra: dict[str, Any] | None = None

    @property
    def whole_text(self) -> str:
        if not self.extra:
            return self.text
        return f"{self.text}\n{to_json(self.extra)}" if self.text else to_json(self.extra)


def reads_as_error(result: str) -> bool:
    """OpenAI's messages have no error flag, so tools say it in their text."""
    if not result.startswith("{"):
        return _ERROR_TEXT.match(result) is not None
    if "error" not in result and '"success"' not in result and "isError" not in result:
        return False
    fields = parse_saved(result)
    return isinstance(fields, dict) and bool(
        fields.get("error")
        or fields.get("isError")
        or fields.get("status") == "error"
        or fields.get("success") is False
    )


def answered_calls(turns: Sequence[Turn]) -> Iterator[tuple[int, int, int]]:
    """For each tool result: its position, that of the turn that called, and which call it was.

    A result finds its call by id; without one, it answers the first open call of its name.
    """
    by_id: dict[str, tuple[int, int]] = {}
    open_calls: dict[tuple[int, int], ToolCall] = {}
    for position, turn in enumerate(turns):
        if turn.role == "tool":
            place = by_id.pop(turn.call_id or "", None) or next(
                (at for at, call in open_calls.items() if _could_answer(turn, call)), None
            )
            if place is not None:
                open_calls.pop(place, None)
                yield position, *place
            continue
        if open_calls and (turn.role == "user" or turns[position - 1].role == "tool"):
            open_calls.clear()
        for number, call in enumerate(turn.tool_calls):
            open_calls[position, number] = call
            if call.id and by_id.get(call.id) not in open_calls:
                by_id[call.id] = position, number


def _could_answer(result: Turn, call: ToolCall) -> bool:
    return result.tool_name in (None, call.name)


def to_messages(turns: Iterable[Turn]) -> list[dict[str, Any]]:
    """OpenAI Chat Completions messages. A failure that its text does not show gets `is_error`."""
    return [_message(turn) for turn in turns]


def _message(turn: Turn) -> dict[str, Any]:
    message: dict[str, Any] = {"role": turn.role, "content": turn.text}
    if turn.tool_calls:
        message["content"] = turn.text or None
        message["tool_calls"] = [_call(call) for call in turn.tool_calls]
    if turn.role == "tool":
        message["tool_call_id"] = turn.call_id
    if name := turn.tool_name or turn.speaker:
        message["name"] = name
    if turn.is_error and not reads_as_error(turn.text):
        message["is_error"] = True
    if turn.extra:  # as text, since a Parquet column cannot hold dicts of every shape
        message[EXTRA] = to_json(turn.extra)
    return message


def _call(call: ToolCall) -> dict[str, Any]:
    is_unread = call.arguments is None and call.extra
    arguments = None if is_unread else arguments_text(call) or "{}"
    function = {"name": call.name, "arguments": arguments}
    extra = {EXTRA: to_json(call.extra)} if call.extra else {}
    return {"id": call.id, "type": "function", "function": function, **extra}


def arguments_text(call: ToolCall) -> str:
    if call.arguments is None:
        return to_json(call.extra) if call.extra else ""
    return call.arguments if isinstance(call.arguments, str) else to_json(call.arguments)
