"""What a run would take, worked out with nothing sent."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from composite_widget.judging.cache import ReplyCache
from composite_widget.judging.calls import (
    Call,
    RowTexts,
    fits,
    judge_of,
    pending_by_row,
    shared_values,
    sharing_a_prefix,
)
from composite_widget.judging.chat import PREAMBLE, tokens_in
from composite_widget.judging.lane import SURELY_TOO_LONG, Lane
from composite_widget.models.connection import Tokens
from composite_widget.models.pricing import MIN_CACHED_TOKENS


@dataclass(repr=False)
class Estimate:
    """Tokens are estimated from the size of the text. Reasoning, if a model does any, is extra."""

    calls: int = 0
    cache_hits: int = 0  # Cells that the cache or an equal row will answer.
    input_tokens: int = 0
    cached_input_tokens: int = 0  # The part of the input that an earlier call of its row sends.
    output_tokens: int = 0
    cost: float | None = 0.0  # Dollars. None when a model that is needed has no known price.
    too_long_rows: list[int] = field(default_factory=list)  # Positions in the data.
    models: list[str] = field(default_factory=list)
    unpriced_models: list[str] = field(default_factory=list)
    at_most: bool = False  # `verdict_only` will skip some of the calls.
    has_own_checks: bool = False  # They may call a model themselves, unseen.

    @property
    def too_long(self) -> int:
        """How many rows are too long for a model that they need."""
        return len(self.too_long_rows)

    def __repr__(self) -> str:
        lines = [f"{'At most ' * self.at_most}{_count(self.calls, 'call')}"]
        if self.models:
            lines[0] += f" to {', '.join(self.models)}"
        if self.cache_hits:
            lines[0] += f"; {_count(self.cache_hits, 'cell')} answered from the cache"
        if self.calls:
            lines.append(
                f"About {self.input_tokens:,} input and {self.output_tokens:,} output tokens"
            )
        if self.cost is None:
            lines.append(
                f"Cost unknown: no price is known for {', '.join(self.unpriced_models)}. "
                "Give it as cw.Model(..., price=(input, output))"
            )
        elif self.cost or not self.has_own_checks:
            lines.append(f"About {dollars(self.cost)}" if self.cost else "No cost")
        if self.has_own_checks:
            lines.append("Your checks' own calls and costs are not counted")
        if self.too_long:
            lines.append(f"{_count(self.too_long, 'row')} too long for the model")
        return ".\n".join(lines) + "."


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.6f}".rstrip("0").rstrip(".")


def estimate(lanes: Sequence[Lane], cache: ReplyCache) -> Estimate:
    total = Estimate()
    too_long: set[int] = set()
    for lane in lanes:
        calls_before = total.calls
        seen: set[bytes] = set()
        for row, tasks in pending_by_row(lane.tasks):
            texts: RowTexts = {}
            needed = []
            for task in tasks:
                call = lane.call_for(task, row, texts)
                if isinstance(call, ValueError):
                    continue
                size = sum(map(tokens_in, call.request.values.values()))
                reply = cache.get(call.key)
                if reply and fits(reply, judge_of(task)):
                    total.cache_hits += 1
                    continue
                if size > (window := lane.longest_input(judge_of(task)) or size):
                    too_long.add(row)
                if size > window * SURELY_TOO_LONG:
                    continue
                if call.key in seen:
                    total.cache_hits += 1
                else:
                    seen.add(call.key)
                    needed.append(call)
            for group in sharing_a_prefix(needed):
                _add(total, lane, group)
        if total.calls > calls_before and lane.name not in total.models:
            total.models.append(lane.name)
            if lane.listing.rates is None:
                total.unpriced_models.append(lane.name)
    total.too_long_rows = sorted(too_long)
    return total


def _add(total: Estimate, lane: Lane, group: Sequence[Call]) -> None:
    """The first call writes its values to the provider's prefix cache; the others read them."""
    first = group[0].request
    for call in group:
        expected = lane.expected_tokens(call.request)
        own = _cacheable(*call.request.values.values())
        read = (
            0 if call.request is first else _cacheable(*shared_values(first, call.request).values())
        )
        cost = lane.listing.cost(Tokens(expected.input, expected.output, read, own - read))
        total.calls += 1
        total.input_tokens += expected.input
        total.cached_input_tokens += read
        total.output_tokens += expected.output
        total.cost = None if cost is None or total.cost is None else total.cost + cost


def _cacheable(*values: str) -> int:
    size = sum(map(tokens_in, (PREAMBLE, *values)))
    return size if size >= MIN_CACHED_TOKENS else 0


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
