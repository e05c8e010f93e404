"""What one span did, read from its attributes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, TypeGuard

from composite_widget.sources.traces import conventions, payloads
from composite_widget.sources.traces.conventions import Attributes
from composite_widget.sources.traces.payloads import decoded, messages_in
from composite_widget.sources.traces.span import Span
from composite_widget.values.conversations import ToolCall, Turn
from composite_widget.values.conversations.unread import first
from composite_widget.values.literals import parse_json
from composite_widget.values.media import with_marks

Kind = Literal["llm", "tool", "retriever", "agent", "embedding", "guardrail", "chain", "other"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("llm", "generation", "chat", "chat_model", "generate_content"), "llm"),
    **dict.fromkeys(("text_completion", "completion", "call_llm"), "llm"),
    **dict.fromkeys(("tool", "execute_tool", "ai.toolcall"), "tool"),
    **dict.fromkeys(("retriever", "retrieval"), "retriever"),
    **dict.fromkeys(("agent", "invoke_agent"), "agent"),
    **dict.fromkeys(("embedding", "embeddings"), "embedding"),
    **dict.fromkeys(("guardrail", "evaluator"), "guardrail"),
    **dict.fromkeys(("chain", "workflow", "task", "invoke_workflow"), "chain"),
}
_KIND_KEYS = (
    *("openinference.span.kind", "gen_ai.operation.name", "langfuse.observation.type"),
    *("langsmith.span.kind", "llm.request.type", "traceloop.span.kind", "mlflow.spanType"),
    "ai.operationId",
)
_ONLY_MODEL_CALLS = (
    *("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.prompt", "gen_ai.completion"),
    *("gen_ai.prompt.0.content", "gen_ai.completion.0.content", "ai.prompt.messages"),
    *("llm.input_messages.0.message.role", "gcp.vertex.agent.llm_request", "gen_ai.request.model"),
)
_INPUT_KEYS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args"),
    *("tool_arguments", "gen_ai.retrieval.query.text", "gen_ai.input.messages", "input.value"),
    *("langfuse.observation.input", "traceloop.entity.input", "mlflow.spanInputs", "input"),
    *("gen_ai.prompt", "gcp.vertex.agent.llm_request", "ai.prompt.messages", "ai.prompt"),
    *("gen_ai.tool.args", "gen_ai.tool.arguments", "gen_ai.tool.input"),
)
_OUTPUT_KEYS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result"),
    *("tool_response", "gen_ai.retrieval.documents", "gen_ai.output.messages", "output.value"),
    *("langfuse.observation.output", "traceloop.entity.output", "mlflow.spanOutputs", "output"),
    *("gen_ai.completion", "gcp.vertex.agent.llm_response", "ai.response.text", "final_result"),
    *("ai.response.object", "ai.result.text", "ai.result.object"),
    *("gen_ai.tool.result", "gen_ai.tool.output", "gen_ai.output"),
)
_TOOL_NAME_KEYS = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_CALL_ID_KEYS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_MODEL_KEYS = (
    "gen_ai.response.model",
    "gen_ai.request.model",
    "llm.model_name",
    "mlflow.llm.model",
    "ai.model.id",
)
_MESSAGE_LIST_KEYS = ("gen_ai.input.messages", "gen_ai.output.messages", "ai.prompt.messages")
_MLFLOW_JSON_KEYS = ("mlflow.spanInputs", "mlflow.spanOutputs")


@dataclass(slots=True)
class Step:
    """`input` and `output` are as recorded; `prompt` and `reply` are the messages among them."""

    span: Span
    kind: Kind
    input: Any = None
    output: Any = None
    prompt: list[Turn] = field(default_factory=list)
    reply: list[Turn] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    # The SDK's limit on attributes cost the prompt its first messages.
    is_cut: bool = False
    # Lists of messages that are not valid JSON, as when a limit on length cut them short.
    broken: tuple[str, ...] = ()

    @property
    def start(self) -> int:
        return self.span.start or 0

    @property
    def end(self) -> int:
        return self.span.end or self.start

    @property
    def system_prompt(self) -> str:
        texts = dict.fromkeys(turn.whole_text for turn in self.prompt if turn.role == "system")
        return "\n\n".join(texts)

    @property
    def model(self) -> str | None:
        model = first(self.span.attributes, _MODEL_KEYS)
        if model is None and self.kind == "llm" and "mlflow.spanType" in self.span.attributes:
            request = decoded(self.input)
            model = self.span.attributes.get("model")
            model = model or (request.get("model") if isinstance(request, dict) else None)
        return None if model is None else str(decoded(model))

    @property
    def tool_name(self) -> str:
        name = first(self.span.attributes, _TOOL_NAME_KEYS)
        return str(name or self.span.name.removeprefix("execute_tool "))

    @property
    def call_id(self) -> str | None:
        call_id = first(self.span.attributes, _CALL_ID_KEYS)
        return None if call_id is None else str(call_id)

    def tool_turns(self) -> tuple[Turn, Turn]:
        """A tool span as a call and its result."""
        name, call_id = self.tool_name, self.call_id
        arguments = payloads.call_arguments(self.input)
        call = ToolCall(name, {} if arguments is None else arguments, call_id)
        # Neither is a call with no arguments, nor one with wrong ones.
        if self.input is None and self.output is None and not self.reply:
            call = ToolCall(name, None, call_id, extra={"unrecorded arguments": True})
        elif payloads.is_by_position(arguments):
            call = ToolCall(name, None, call_id, extra=dict(arguments))
        results = [turn.whole_text for turn in self.reply if turn.role == "tool"]
        output = results[0] if results else self.output
        text = (self.span.error or "") if output is None else payloads.as_recorded(output)
        failed = self.span.error is not None or any(turn.is_error for turn in self.reply)
        return Turn("assistant", "", (call,)), Turn("tool", text, (), name, call_id, failed)


def kind_of(attributes: Attributes) -> Kind:
    named = False
    for key in _KIND_KEYS:
        if key in attributes:
            name = str(attributes[key]).strip('"').lower()
            if name in _KINDS:
                return _KINDS[name]
            named |= key == "gen_ai.operation.name"
    if "retrieval.documents.0.document.content" in attributes:
        return "retriever"
    if "gen_ai.tool.name" in attributes or "tool.name" in attributes:
        return "tool"
    return "llm" if not named and not attributes.keys().isdisjoint(_ONLY_MODEL_CALLS) else "other"


def read_step(span: Span) -> Step:
    attributes = span.attributes
    for event in span.events:
        if event.name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            attributes = {**event.attributes, **attributes}
    if "mlflow.spanType" in attributes:  # MLflow stores every value as JSON, even text and null
        stored = {key: attributes[key] for key in _MLFLOW_JSON_KEYS if key in attributes}
        attributes = {**attributes, **{key: _unquoted(value) for key, value in stored.items()}}
    step = Step(
        span, kind_of(attributes), first(attributes, _INPUT_KEYS), first(attributes, _OUTPUT_KEYS)
    )
    if step.kind == "embedding":
        return step
    lists = conventions.indexed_lists(attributes) if step.kind != "other" else {}
    if step.kind == "retriever":
        documents = conventions.in_order(lists.get("retrieval.documents", {}))
        step.documents = payloads.documents_in(documents or decoded(step.output))
        return step
    if lists:
        step.prompt, step.reply = (
            conventions.indexed_prompt(lists),
            conventions.indexed_reply(lists),
        )
        step.is_cut = conventions.was_cut(lists, attributes)
    if span.events:
        _add_events(step, *conventions.event_messages(span.events))
    if step.input is not None and (not step.prompt or conventions.lost_its_start(lists)):
        whole = messages_in(decoded(step.input))
        step.prompt, step.is_cut = whole or step.prompt, step.is_cut and not whole
    if step.output is not None and not step.reply:
        step.reply = messages_in(decoded(step.output))
    if not (step.prompt and step.reply):
        recorded = (attributes.get(key) for key in _MESSAGE_LIST_KEYS)
        step.broken = tuple(filter(_is_broken_list, recorded))
    if step.kind == "llm":
        _complete_model_call(step, attributes)
    instructions = attributes.get("gen_ai.system_instructions")
    if instructions is not None and not step.system_prompt:
        step.prompt = payloads.system_turns(instructions) + step.prompt
    elif step.kind != "tool" and step.input is not None and not step.system_prompt:
        step.prompt = _system_in(step.input) + step.prompt
    return step


def trace_level_step(span: Span, asked: Any = None, told: Any = None) -> Step:
    """A trace's own input or output, where that is recorded apart from any span's."""
    prompt = messages_in(decoded(asked))
    has_system = any(turn.role == "system" for turn in prompt)
    prompt = prompt if has_system else _system_in(asked) + prompt
    return Step(span, "chain", asked, told, prompt, messages_in(decoded(told)))


def _is_broken_list(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and value.startswith("[{") and isinstance(decoded(value), str)


def _system_in(arguments: Any) -> list[Turn]:
    if isinstance(arguments, str) and "system" not in arguments and "instruct" not in arguments:
        return []
    request = decoded(arguments)
    return (
        payloads.request_system_turns(request)
        if isinstance(request, dict) and len(request) > 1
        else []
    )


def _unquoted(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        return parse_json(value) if value == "null" or value.startswith('"') else value
    return value


def _add_events(step: Step, prompt: list[Turn], reply: list[Turn]) -> None:
    if step.kind != "tool":
        step.prompt, step.reply = step.prompt or prompt, step.reply or reply
    elif step.input is None and step.output is None:
        step.input, step.output = last_text(prompt, "tool"), last_text(reply, "assistant")


def _complete_model_call(step: Step, attributes: Attributes) -> None:
    """Fill in a prompt or reply that was recorded as bare text, as a completion's is."""
    if not step.prompt and step.input is not None:
        text = payloads.main_text(decoded(step.input), payloads.INPUT_KEYS)
        text = with_marks(text, step.input) if text else payloads.as_recorded(step.input)
        step.prompt = [Turn("user", text)]
    if not step.reply and step.output is not None:
        step.reply = payloads.completion_turns(step.output)
    if calls := attributes.get("ai.response.toolCalls"):
        step.reply += messages_in({"role": "assistant", "tool_calls": calls})
    said = [turn for turn in step.reply if turn.whole_text or turn.tool_calls]
    if not any(turn.whole_text for turn in step.prompt):  # roles were recorded, but no content
        step.prompt, step.reply = [], said
    step.reply = said or step.reply


def last_text(turns: Sequence[Turn], role: str) -> str | None:
    return next((turn.text for turn in reversed(turns) if turn.role == role and turn.text), None)
