"""The ways in which endpoints limit calls, for a scripted server or a simulated one."""

import copy
import math
import random
from collections import deque
from dataclasses import dataclass, field


@dataclass
class Bucket:
    """Holds `seconds` worth of its limit a minute, and refills steadily."""

    per_minute: float
    seconds: float = 60
    unit: str = "requests"
    used: float = 0.0
    at: float = 0.0

    @property
    def size(self):
        return self.per_minute * self.seconds / 60

    def wait(self, now, cost):
        self.used = max(self.used - (now - self.at) * self.per_minute / 60, 0)
        self.at = now
        return max(self.used + cost - self.size, 0) * 60 / self.per_minute

    def take(self, cost):
        self.used += cost

    def reset(self):
        return self.used * 60 / self.per_minute


class FixedWindow(Bucket):
    def wait(self, now, cost):
        if now // self.seconds > self.at // self.seconds:
            self.used = 0
        self.at = now
        return self.reset() if self.used + cost > self.size else 0

    def reset(self):
        return self.seconds - self.at % self.seconds


@dataclass
class SlidingWindow(Bucket):
    taken: deque = field(default_factory=deque)

    def wait(self, now, cost):
        while self.taken and self.taken[0][0] <= now - self.seconds:
            self.used -= self.taken.popleft()[1]
        self.at, over = now, self.used + cost - self.size
        if over <= 0:
            return 0
        for at, size in self.taken:
            if (over := over - size) <= 0:
                return at + self.seconds - now
        return self.seconds

    def take(self, cost):
        self.used += cost
        self.taken.append((self.at, cost))

    def reset(self):
        return self.taken[-1][0] + self.seconds - self.at if self.taken else 0


class Limits:
    """`says` is "nothing", "retry-after", or whose headers to send too: "openai" or "anthropic"."""

    def __init__(self, *rules, says="nothing"):
        self.rules, self.says = copy.deepcopy(rules), says

    def admit(self, now, tokens):
        """Whether the call is taken, and the response's headers."""
        wait = self._wait_or_take(now, tokens)
        headers = {"retry-after": str(math.ceil(wait))} if wait and self.says != "nothing" else {}
        for rule in self.rules if self.says in ("openai", "anthropic") else ():
            # A limit that is enforced by the second is still stated by the minute.
            stated = {"limit": rule.per_minute, "remaining": rule.per_minute - rule.used}
            for part, number in stated.items():
                headers[self._name(rule.unit, part)] = str(math.floor(number))
            if self.says == "openai":
                headers[self._name(rule.unit, "reset")] = f"{rule.reset():.3f}s"
        return not wait, headers

    def soonest_end(self, sizes, latencies):
        """When a client that knew the rules would be done, sending the calls in order."""
        fresh, now, end = Limits(*self.rules), 0.0, 0.0
        for tokens, latency in zip(sizes, latencies, strict=True):
            while wait := fresh._wait_or_take(now, tokens):
                now += wait + 1e-9
            end = max(end, now + latency)
        return end

    def _wait_or_take(self, now, tokens):
        costs = [(rule, tokens if rule.unit == "tokens" else 1) for rule in self.rules]
        wait = max((rule.wait(now, cost) for rule, cost in costs), default=0)
        for rule, cost in () if wait else costs:
            rule.take(cost)
        return wait

    def _name(self, unit, part):
        if self.says == "openai":
            return f"x-ratelimit-{part}-{unit}"
        return f"anthropic-ratelimit-{unit.replace('tokens', 'input-tokens')}-{part}"


def mixed_sizes(rows, seed=0):
    """Tokens of each row: most have a few hundred, and one in twenty has thousands."""
    draw = random.Random(seed)
    return [
        draw.randint(4000, 16_000) if draw.random() < 0.05 else draw.randint(200, 900)
        for _ in range(rows)
    ]
