"""The tokens and cost of a trace's model calls, each counted once however its spans nest."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from composite_widget.models.pricing import PRICE_LIST, Tokens, recorded_listing
from composite_widget.sources.traces.conventions import Attributes
from composite_widget.sources.traces.formats.fields import mapping
from composite_widget.sources.traces.span import Span
from composite_widget.sources.traces.steps import Step, kind_of
from composite_widget.values.conversations.unread import first

USAGE_COLUMNS = ("input_tokens", "output_tokens", "cost", "cost_source")
RECORDED = "recorded"

# Where format readers put what their own fields say.
INPUT, OUTPUT = "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
CACHE_READ = "gen_ai.usage.cache_read.input_tokens"
CACHE_WRITE = "gen_ai.usage.cache_creation.input_tokens"
COST = "gen_ai.usage.cost"

_MLFLOW = "mlflow.chat.tokenUsage"
_NAMES = {
    INPUT: (
        *(INPUT, "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", f"{_MLFLOW}.input_tokens"),
        *("ai.usage.inputTokens", "ai.usage.promptTokens"),
    ),
    OUTPUT: (
        *(OUTPUT, "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
        *(f"{_MLFLOW}.output_tokens", "ai.usage.outputTokens", "ai.usage.completionTokens"),
    ),
    CACHE_READ: (
        *(CACHE_READ, "gen_ai.usage.cache_read_input_tokens", "ai.usage.cachedInputTokens"),
        *("llm.token_count.prompt_details.cache_read", f"{_MLFLOW}.cache_read_input_tokens"),
    ),
    CACHE_WRITE: (
        *(CACHE_WRITE, "gen_ai.usage.cache_creation_input_tokens"),
        *("gen_ai.usage.cache_write.input_tokens", "llm.token_count.prompt_details.cache_write"),
        *(f"{_MLFLOW}.cache_creation_input_tokens", "ai.usage.inputTokenDetails.cacheWriteTokens"),
    ),
    COST: (COST, "llm.cost.total", "mlflow.llm.cost.total_cost"),
}
_AS_JSON = (_MLFLOW, "mlflow.llm.cost")
_LANGFUSE = ("langfuse.observation.usage_details", "langfuse.observation.cost_details")
_ALL_NAMES = frozenset(name for names in _NAMES.values() for name in names).union(
    _AS_JSON, _LANGFUSE
)
_PROVIDER_KEYS = ("gen_ai.provider.name", "llm.provider", "gen_ai.system", "mlflow.llm.provider")
# A model call under one of these is not the call that encloses it.
_MAKES_OWN_CALLS = ("tool", "agent", "retriever", "guardrail")


@dataclass(frozen=True, slots=True)
class CallUsage:
    """One model call, or the total of a span whose calls were not all recorded."""

    span: Span
    input: int | None = None
    output: int | None = None
    cache_read: int = 0
    cache_write: int = 0
    cost: float | None = None  # As recorded.
    model: str | None = None

    @property
    def has_tokens(self) -> bool:
        return self.input is not None and self.output is not None

    @property
    def is_blank(self) -> bool:
        return self.input is None and self.output is None and self.cost is None

    def listed_cost(self) -> float | None:
        if self.input is None or self.output is None or not self.model:
            return None
        provider = str(first(self.span.attributes, _PROVIDER_KEYS) or "").strip('"').lower()
        tokens = Tokens(self.input, self.output, self.cache_read, self.cache_write)
        return recorded_listing(provider, self.model).cost(tokens)


@dataclass(slots=True)
class _Below:
    """The calls under a span: those that it may itself stand for, and those behind its tools."""

    direct: list[CallUsage] = field(default_factory=list)
    apart: list[CallUsage] = field(default_factory=list)


def model_calls(ordered: Sequence[tuple[Span, int]]) -> list[CallUsage]:
    """One trace's calls. `ordered` is its spans in tree order, with their depths."""
    below: dict[int, _Below] = {}
    for span, depth in reversed(ordered):
        calls, kind = below.pop(depth + 1, _Below()), kind_of(span.attributes)
        own = _own_usage(span)
        if kind == "llm":
            # Providers report no usage for a request that they refuse.
            if calls.direct or not (own.is_blank and span.error):
                calls.direct = _reconciled(own, calls.direct)
        elif kind != "embedding" and not own.is_blank:
            calls = _Below(_reconciled(own, _joined(calls.direct, calls.apart)))
        if kind in _MAKES_OWN_CALLS:
            calls = _Below([], _joined(calls.direct, calls.apart))
        beside = below.setdefault(depth, _Below())
        beside.direct = _joined(beside.direct, calls.direct)
        beside.apart = _joined(beside.apart, calls.apart)
    top = below.get(0, _Below())
    return list({_identity(call): call for call in top.direct + top.apart}.values())


def usage_cells(calls: Collection[CallUsage]) -> dict[str, Any]:
    """A row's totals. One is null unless every call has it: a part would read as the whole."""
    cost = _total(call.listed_cost() if call.cost is None else call.cost for call in calls)
    sources = {PRICE_LIST if call.cost is None else RECORDED for call in calls}
    return {
        "input_tokens": _total(call.input for call in calls),
        "output_tokens": _total(call.output for call in calls),
        "cost": cost,
        "cost_source": None if cost is None else " and ".join(sorted(sources, reverse=True)),
    }


def langfuse_usage(usage: Any, costs: Any) -> dict[str, Any]:
    """Langfuse's details as attributes. It counts each type with `input` in its name as input."""
    counts = {str(key): _amount(value) or 0 for key, value in mapping(usage).items()}

    def summed(*words: str) -> Any:
        return _total(n for key, n in counts.items() if any(word in key for word in words))

    dollars = mapping(costs)
    found = {
        INPUT: summed("input") or counts.get("prompt_tokens"),
        OUTPUT: counts.get("completion_tokens", summed("output")),
        CACHE_READ: summed("cache_read", "input_cached"),
        CACHE_WRITE: summed("cache_creation", "cache_write"),
        COST: dollars["total"] if "total" in dollars else _total(map(_amount, dollars.values())),
    }
    return {name: value for name, value in found.items() if value is not None}


def _reconciled(own: CallUsage, inner: list[CallUsage]) -> list[CallUsage]:
    """The calls that a span encloses. Its own figures only fill in what theirs lack."""
    if not inner:
        return [own]
    if own.is_blank and (len(inner) > 1 or inner[0].model):
        return inner
    tokens = _total(call.input for call in inner), _total(call.output for call in inner)
    if None in tokens:
        # A total that is less than its known parts has left some out.
        covers_them = (own.input or 0) >= sum(call.input or 0 for call in inner)
        if not covers_them or (not own.has_tokens and own.cost is None):
            return inner
        models = {call.model or own.model for call in inner}
        cost = own.cost or _total(call.cost for call in inner)
        return [replace(own, cost=cost, model=models.pop() if len(models) == 1 else None)]
    is_their_total = not own.has_tokens or (own.input, own.output) == tokens
    if len(inner) == 1:
        (call,) = inner
        cost = call.cost or (own.cost if is_their_total else None)
        return [replace(call, cost=cost, model=call.model or own.model)]
    if own.cost and is_their_total and any(call.cost is None for call in inner):
        return [replace(own, input=tokens[0], output=tokens[1])]
    return inner


def _own_usage(span: Span) -> CallUsage:
    attributes = span.attributes
    if attributes.keys().isdisjoint(_ALL_NAMES):
        return CallUsage(span, model=_model_of(span))
    attributes = _with_nested(attributes)
    said = {name: _amount(first(attributes, names)) for name, names in _NAMES.items()}
    read, written = int(said[CACHE_READ] or 0), int(said[CACHE_WRITE] or 0)
    asked, wrote = (
        None if said[name] is None else int(said[name] or 0) for name in (INPUT, OUTPUT)
    )
    if asked is not None and read + written > asked:  # Anthropic's own count leaves out the cache.
        asked += read + written
    if not asked:  # No call has an empty prompt: exporters write 0 for what they do not know.
        asked, wrote = None, wrote or None
    return CallUsage(span, asked, wrote, read, written, said[COST] or None, _model_of(span))


def _model_of(span: Span) -> str | None:
    return Step(span, "other").model


def _with_nested(attributes: Attributes) -> Attributes:
    nested = langfuse_usage(*map(attributes.get, _LANGFUSE))
    for name in _AS_JSON:
        nested |= {f"{name}.{key}": value for key, value in mapping(attributes.get(name)).items()}
    return {**nested, **attributes}


def _identity(call: CallUsage) -> object:
    """Two instrumentations can record one response side by side."""
    response = call.span.attributes.get("gen_ai.response.id")
    return (str(response), call.input, call.output) if response else call.span.span_id


def _amount(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None


def _total(amounts: Iterable[Any]) -> Any:
    listed = list(amounts)
    return None if not listed or None in listed else sum(listed)


def _joined(one: list[CallUsage], other: list[CallUsage]) -> list[CallUsage]:
    """The longer list takes the shorter, so that a deep trace is not copied at every level."""
    longer, shorter = (one, other) if len(one) >= len(other) else (other, one)
    longer += shorter
    return longer
