"""One tool call, as a provider, an eval library or a benchmark writes it."""

import ast
import re
from typing import Any

from msgspec.structs import replace

from composite_widget.values.conversations.turns import ToolCall
from composite_widget.values.conversations.unread import (
    PART_METADATA,
    UnreadFields,
    normalized_keys,
)
from composite_widget.values.literals import parse_saved, unpacked
from composite_widget.values.objects import describe, fields_of
from composite_widget.values.size_limits import too_deep

ARGUMENT_KEYS = (
    *("arguments", "args", "input", "parameters", "input_parameters", "inputParameters", "kwargs"),
    *("params", "tool_input", "toolInput", "tool_args", "tool_arguments", "tool_kwargs"),
    *("rawInput", "tool.args"),
)
CALL_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId", "id")
NAME_KEYS = ("name", "tool_name", "toolName", "tool", "function", "tool.name")
RESULT_KEYS = ("content", "output", "response", "result", "tool_result", "outputs", "results")

_CALL_METADATA = PART_METADATA | normalized_keys(
    *("view", "step", "turn", "requestor", "action_id", "tool_type", "parsed_arguments")
)
# Keys that are shown, but are known not to hold a call's arguments.
_BESIDE_ARGUMENTS = {"description", "reasoning", "error", "mock_tool_output", *RESULT_KEYS[1:]}
# With any other value, a `type`, `status` or `state` beside a bare name may be an argument.
_PROTOCOL_WORD = re.compile(
    r".*(?:function|tool|call|input|output|approval|result).*|custom|completed?|incomplete|failed"
    r"|error|success|ok|pending|in_progress|searching|interpreting|generating",
    re.IGNORECASE,
)
_OPENAI_KEYS = {"id", "type", "function"}
_SPELLED_CALL = re.compile(r"\s*([\w.:/-]+)\((.*)\)\s*", re.DOTALL)
_SPELLED_CALLS = re.compile(r"\s*\[?\s*(?!array\(|np\.|list\()(?:\w+\.)*[a-z_]\w*\(")
_TOOL_NAME = re.compile(r"(?:(?!: )[^\n?!,(){}\[\]]){1,128}(?<!\.)")


def read_call(call: object) -> ToolCall:
    """One call. Its arguments are None if it gives none, or if an unknown key may hold them."""
    if type(call) is dict and (usual := _openai_call(call)):
        return usual
    call = unpacked(call)
    if isinstance(call, ToolCall):
        return call
    if isinstance(call, str):
        return _call_in_text(call)
    fields = UnreadFields(fields_of(call) or {})
    read = take_call(fields)
    if read is None:
        raise ValueError(f"holds a tool call with no name: {describe(call)}")
    return with_unread_fields(read, fields)


def _openai_call(call: dict[str, Any]) -> ToolCall | None:
    """A short cut for the commonest shape, when it has no other key."""
    function = call.get("function")
    if type(function) is not dict or len(function) != 2 or not call.keys() <= _OPENAI_KEYS:
        return None
    name, arguments, call_id = function.get("name"), function.get("arguments"), call.get("id")
    if (
        type(name) is str
        and type(arguments) is str
        and type(call_id) is str
        and name
        and arguments.strip()
    ):
        return ToolCall(name, unpacked(arguments), call_id)
    return None


def take_call(fields: UnreadFields) -> ToolCall | None:
    """Reads a call's own keys, and leaves the others, such as its result."""
    for wrapper in ("tool_call", "tool_use", "function", "custom"):
        fields.open(wrapper)
    name = fields.take_text(*NAME_KEYS)
    if name is None:
        return None
    arguments = fields.take(*ARGUMENT_KEYS)
    if isinstance(arguments, str):
        arguments = unpacked(arguments) if arguments.strip() else {}
    if arguments is None and isinstance(fields.left.get("id"), int):  # {"name": "track", "id": 7}
        fields.left["numeric id"] = fields.left.pop("id")
    return ToolCall(name, arguments, take_call_id(fields))


def take_call_id(fields: UnreadFields) -> str | None:
    call_id = fields.take(*CALL_ID_KEYS)
    return None if call_id is None else str(call_id)


def with_unread_fields(call: ToolCall, fields: UnreadFields) -> ToolCall:
    rest = fields.rest(_CALL_METADATA)
    if call.arguments is None:
        rest |= {
            key: word
            for key in ("type", "status", "state")
            if isinstance(word := fields.left.get(key), str) and not _PROTOCOL_WORD.fullmatch(word)
        }
    if not rest:
        return call
    more = (unpacked(rest[key]) for key in ("args", "kwargs", "tool_kwargs") if key in rest)
    if any(arguments != call.arguments for arguments in more):  # they are split over two keys
        return replace(call, arguments=None, extra={"arguments given": call.arguments, **rest})
    is_empty = isinstance(call.arguments, dict) and not call.arguments
    if is_empty and any(isinstance(rest[key], dict) for key in rest.keys() - _BESIDE_ARGUMENTS):
        return replace(call, arguments=None, extra=rest)
    return replace(call, extra=rest)


def as_actual_call(call: ToolCall) -> ToolCall:
    """The call with `{}` for absent arguments. Only an expected call uses None, to accept any."""
    return replace(call, arguments={}) if call.arguments is None and not unread_keys(call) else call


def unread_keys(call: ToolCall) -> list[str]:
    """The keys that may hold the arguments of a call whose arguments were not found."""
    if call.arguments is not None or not call.extra:
        return []
    return [str(key) for key in call.extra if key not in _BESIDE_ARGUMENTS]


def spelled_calls(text: str) -> list[ToolCall] | None:
    """The calls in a cell such as `[track(id=7), refund(id=7)]`. Nothing is evaluated."""
    node = _expression(text) if _SPELLED_CALLS.match(text) else None
    nodes = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    calls = [each for each in nodes if isinstance(each, ast.Call)]
    if len(calls) < len(nodes):
        return None
    return [_call_in_text(_source(call)) for call in calls]


def _call_in_text(text: str) -> ToolCall:
    spelled = _SPELLED_CALL.fullmatch(text)
    if spelled is None:
        if not _TOOL_NAME.fullmatch(text.strip()):
            raise ValueError(f"holds {describe(text)}, which is neither a tool's name nor a call")
        return ToolCall(text.strip(), None)
    name, inside = spelled.groups()
    if isinstance(whole := parse_saved(inside), dict):
        return ToolCall(name, whole)
    node = _expression(f"call({inside})")
    if isinstance(node, ast.Call) and not node.args and all(each.arg for each in node.keywords):
        values = parse_saved(f"[{', '.join(_source(each.value) for each in node.keywords)}]")
        if values is not None and len(values) == len(node.keywords):
            names = (each.arg for each in node.keywords)
            return ToolCall(name, dict(zip(names, values, strict=True)))
    return ToolCall(name, None, extra={"unnamed or computed values": inside})


def _expression(text: str) -> ast.expr | None:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _source(node: ast.expr) -> str:
    try:
        return ast.unparse(node)
    except RecursionError:
        raise too_deep() from None
