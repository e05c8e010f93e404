"""The limits that an endpoint states in its headers, mirrored so that no call need be refused."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from composite_widget.models.providers.faults import seconds_in

MINUTE = 60.0
# This share of a limit is left unused, since calls may arrive in another order than they left.
RESERVE = 0.01


@dataclass(frozen=True, slots=True)
class Load:
    """What calls count for under each kind of limit."""

    requests: int = 0
    input_tokens: int = 0
    tokens: int = 0  # Input, and the most output that was asked for.

    def plus(self, other: "Load", times: int = 1) -> "Load":
        return Load(
            self.requests + times * other.requests,
            self.input_tokens + times * other.input_tokens,
            self.tokens + times * other.tokens,
        )


# Each family of headers, with a gap for `limit`, `remaining` or `reset`, and what it counts.
_FAMILIES = [
    ([family.format(part) for part in ("limit", "remaining", "reset")], unit)
    for family, unit in {
        "x-ratelimit-{}-requests": "requests",  # OpenAI, Azure, Groq and most gateways.
        "x-ratelimit-{}-tokens": "tokens",
        "x-ratelimit-{}-project-tokens": "tokens",
        "x-ratelimit-{}-tokens-minute": "tokens",  # Cerebras.
        "x-ratelimit-{}": "requests",  # OpenRouter.
        "anthropic-ratelimit-requests-{}": "requests",
        "anthropic-ratelimit-input-tokens-{}": "input_tokens",
    }.items()
]


@dataclass(slots=True)
class _Bucket:
    unit: str
    limit: float
    level: float
    at: float  # When it was at that level.
    heard_of: float  # When the call was sent whose response last told of it.

    def level_at(self, now: float) -> float:
        return min(self.level + (now - self.at) * self.limit / MINUTE, self.limit)


class StatedLimits:
    """Takes each limit for a bucket that refills in a minute, and corrects it by each response.

    So a wrong guess, of a call's tokens or of who else uses the key, lasts only one call's time.
    """

    def __init__(self) -> None:
        self.sent = Load()  # All attempts so far.
        self._buckets: dict[str, _Bucket] = {}
        self._refill_faster: set[str] = set()
        self._latest_headers: Mapping[str, str] = {}

    def unspent_limit(self, now: float) -> float:
        """The limit of requests a minute, if most of it is left. Refusals then suggest that it is
        enforced by the second."""
        buckets = (b for b in self._buckets.values() if b.unit == "requests")
        return min((b.limit for b in buckets if b.level_at(now) > b.limit / 2), default=math.inf)

    def was_spent_for(self, load: Load) -> bool:
        """Whether the latest response says that too little of some limit is left."""
        return any(
            (left := _count(self._latest_headers.get(remaining_name, ""))) is not None
            and left < getattr(load, unit)
            for (_, remaining_name, _), unit in _FAMILIES
        )

    def can_ever_hold(self, load: Load) -> bool:
        return all(getattr(load, b.unit) <= b.limit for b in self._buckets.values())

    def seconds_until_room(self, load: Load, now: float) -> float:
        wait = 0.0
        for bucket in self._buckets.values():
            needed = getattr(load, bucket.unit) + RESERVE * bucket.limit
            lacking = min(needed, bucket.limit) - bucket.level_at(now)
            wait = max(wait, lacking * MINUTE / bucket.limit)
        return wait

    def take(self, load: Load, now: float) -> None:
        self.sent = self.sent.plus(load)
        for bucket in self._buckets.values():
            bucket.level = bucket.level_at(now) - getattr(load, bucket.unit)
            bucket.at = now

    def hear(self, headers: Mapping[str, str], sent_at: float, sent_by_then: Load) -> None:
        """Headers tell of the moment when their call arrived, so later calls are taken off."""
        self._latest_headers = headers
        for (name, remaining_name, reset_name), unit in _FAMILIES:
            if name not in headers or name in self._refill_faster:
                continue
            limit, remaining = _count(headers[name]), _count(headers.get(remaining_name, ""))
            known = self._buckets.get(name)
            if not limit or remaining is None or (known and known.heard_of > sent_at):
                continue
            reset = seconds_in(headers.get(reset_name, ""))
            if reset and 2 * (reset + 1) < MINUTE * (1 - remaining / limit):
                # A fixed window, or a limit by the second. Its refusals will set the pace.
                self._refill_faster.add(name)
                self._buckets.pop(name, None)
            else:
                since = getattr(self.sent, unit) - getattr(sent_by_then, unit)
                self._buckets[name] = _Bucket(unit, limit, remaining - since, sent_at, sent_at)


def _count(text: str) -> float | None:
    """Azure sends -1 for a number that it does not know."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
