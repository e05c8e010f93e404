"""Checks on the tools that an agent called."""

import fnmatch
import re
from typing import Annotated, Literal

from composite_widget.catalog.checks.definition import Family, Maximum, Minimum, about
from composite_widget.catalog.checks.helpers.check_scores import Scores, Verdicts, in_range
from composite_widget.catalog.checks.helpers.column_types import ToolCalls
from composite_widget.catalog.checks.helpers.trajectories import WRONG_ORDER, mismatch, order_fault
from composite_widget.values.conversations import ToolCall

family = Family(
    "Agent",
    "tools",
    aliases={
        "expected": (
            *("expected_tool_calls", "reference_tool_calls", "expected_tools"),
            *("expected_trajectory", "reference_trajectory", "expected_actions"),
        )
    },
    revision=2,
)

Mode = Annotated[
    Literal["strict", "unordered", "subset", "superset"],
    about(
        "Mode",
        "strict: the expected calls in their order. unordered: in any order. "
        "subset: only expected calls, but maybe not all. superset: all of them, and maybe more.",
    ),
]
Ignore = Annotated[
    tuple[str, ...], about("Ignore tools", "Tools to leave out, by name or by a glob like get_*.")
]
Arguments = Annotated[
    Literal["exact", "ignore"], about("Arguments", "Whether a call's arguments must be equal too.")
]
SkipFailed = Annotated[
    bool, about("Skip failed calls", "Leave out the calls whose result was an error.")
]


@family.check()
def tool_call_accuracy(
    conversation: ToolCalls,
    expected: ToolCalls,
    *,
    ignore: Ignore = (),
    arguments: Arguments = "exact",
    skip_failed_calls: SkipFailed = False,
) -> Scores:
    """The tool calls that equal an expected one, in any order, as a share of the calls made or
    the calls expected, whichever are more. 1 means none is missing, extra or wrong."""

    def score(made: list[ToolCall], wanted: list[ToolCall]) -> tuple[float, str, str | None]:
        left = mismatch(made, wanted)
        right = len(made) - len(left.extra) - len(left.wrong)
        return right / max(len(made), len(wanted)) if made or wanted else 1, *left.explained()

    return Scores.each(
        score,
        _kept(conversation, ignore, arguments, skip_failed_calls),
        _kept(expected, ignore, arguments, skip_failed_calls),
    )


@family.check()
def trajectory_match(
    conversation: ToolCalls,
    expected: ToolCalls,
    *,
    mode: Mode = "unordered",
    ignore: Ignore = (),
    arguments: Arguments = "exact",
    skip_failed_calls: SkipFailed = False,
) -> Verdicts:
    """Passes when the tool calls in the conversation are the expected ones. A failure is named as
    missing, extra, wrong arguments or wrong order, with the tool and field. An expected call
    given only by name accepts any arguments, and a null argument equals an absent one. Calls
    made together, as in one message, have no order."""

    def judge(made: list[ToolCall], wanted: list[ToolCall]) -> tuple[bool, str, str | None]:
        left = mismatch(made, wanted)
        reason, category = left.explained(missing=mode != "subset", extra=mode != "superset")
        if not reason and mode == "strict" and (fault := order_fault(made, wanted)):
            return False, fault, WRONG_ORDER
        return not reason, reason, category

    return Verdicts.each(
        judge,
        _kept(conversation, ignore, arguments, skip_failed_calls),
        _kept(expected, ignore, arguments, skip_failed_calls),
    )


@family.check("length")
def step_count(
    conversation: ToolCalls, *, min: Minimum | None = None, max: Maximum | None = None
) -> Verdicts:
    """Passes when the agent took from `min` to `max` steps. A step is one tool call."""
    return in_range([len(calls) for calls in conversation], "tool call", min, max)


def _kept(
    column: ToolCalls, ignore: tuple[str, ...], arguments: str, skip_failed: bool
) -> list[list[ToolCall]]:
    is_ignored = re.compile("|".join(map(fnmatch.translate, ignore)) or "(?!)").match
    return [
        [
            call if arguments == "exact" else ToolCall(call.name, None, batch=call.batch)
            for call in calls
            if not is_ignored(call.name) and not (skip_failed and call.is_error)
        ]
        for calls in column
    ]
