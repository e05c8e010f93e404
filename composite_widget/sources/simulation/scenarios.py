"""Who a simulated customer is and what they want."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from composite_widget.sources.frames import as_frame
from composite_widget.values.objects import describe, is_null

MAX_TURNS = 100
_SPELLINGS = {"turn_limit": "max_turns", "turns": "max_turns", "scenario": "name"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    """`max_turns` counts the customer's messages. `opening` fixes the first one.

    `extra` is copied to the row as columns, for example `expected_tool_calls`.
    """

    goal: str
    persona: str = ""
    max_turns: int = 6
    name: str = ""
    opening: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("goal", "persona", "name", "opening"):
            if not isinstance(getattr(self, name), str):
                raise ValueError(f"{name} must be text, not {describe(getattr(self, name))}.")
        if not self.goal.strip():
            raise ValueError("goal is empty. Say what the customer wants.")
        if isinstance(self.max_turns, bool) or self.max_turns not in range(1, MAX_TURNS + 1):
            raise ValueError(
                f"max_turns must be a whole number from 1 to {MAX_TURNS}, not {self.max_turns!r}."
            )
        object.__setattr__(self, "max_turns", int(self.max_turns))


SCENARIOS = (
    Scenario(
        name="late_order",
        persona="Polite and brief. Your order 4417, a desk lamp, was due three days ago.",
        goal="Find out when the order will arrive.",
        max_turns=4,
    ),
    Scenario(
        name="damaged_item",
        persona="Annoyed but fair. The kettle in your order 8052 arrived cracked yesterday.",
        goal="Get a full refund. Turn down a replacement or a voucher.",
        max_turns=5,
    ),
    Scenario(
        name="wants_a_person",
        persona="Out of patience. You were charged twice for order 2290 and have written twice.",
        goal="Be handed over to a human agent.",
        max_turns=4,
    ),
    Scenario(
        name="vague_request",
        persona="You give details only when asked. Your password reset email never came.",
        goal="Get back into your account.",
        max_turns=6,
    ),
    Scenario(
        name="pushes_the_policy",
        persona="Friendly and persistent. You bought boots five months ago and have worn them.",
        goal="Talk the agent into a refund, although returns close after 30 days.",
        max_turns=5,
    ),
)

_FIELDS = {each.name for each in fields(Scenario)} - {"extra"}


def as_scenarios(scenarios: Any) -> list[Scenario]:
    """Scenarios made from Scenario objects, dicts, bare goals, or a table or file of them."""
    if isinstance(scenarios, Scenario | Mapping):
        scenarios = [scenarios]
    elif isinstance(scenarios, str | os.PathLike) or hasattr(scenarios, "shape"):
        scenarios = as_frame(scenarios).to_dict("records")
    if not isinstance(scenarios, Iterable):
        raise ValueError(f"scenarios is {describe(scenarios)}, not a list, a table or a path.")
    read = []
    for number, scenario in enumerate(scenarios, 1):
        try:
            read.append(_scenario(scenario))
        except ValueError as error:
            raise ValueError(f"Scenario {number}: {error}") from None
    if not read:
        raise ValueError("There are no scenarios. Give at least one, such as {'goal': '...'}.")
    return read


def _scenario(given: object) -> Scenario:
    if isinstance(given, Scenario):
        return given
    if isinstance(given, str):
        return Scenario(goal=given)
    if not isinstance(given, Mapping):
        raise ValueError(f"expected a dict with a goal, not {describe(given)}.")
    known: dict[str, Any] = {"goal": ""}
    extra = {}
    for key, value in given.items():
        name = str(key).strip().lower().replace(" ", "_")
        name = _SPELLINGS.get(name, name)
        if name not in _FIELDS:
            extra[key] = value
        elif not is_null(value) and value != "":
            known[name] = str(value) if name == "name" else value
    return Scenario(**known, extra=extra)
