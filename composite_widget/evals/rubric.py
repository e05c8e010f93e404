"""The parts of a judge, and what can be wrong with each.

Each `*_faults` function lists every fault in one part. `Judge` raises the first, and the widget's
form shows them all, each beside its field.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

from composite_widget.evals import validation
from composite_widget.evals.base import in_fixed_order
from composite_widget.evals.validation import FieldError, FrozenDict
from composite_widget.scoring.not_applicable import NOT_APPLICABLE, ChoiceScore

VARIABLE = re.compile(r"\{\{\s*([^\W\d]\w*(?:\.\w+)*)\s*\}\}")
_BRACED_WORDS = re.compile(r"\{\{\s*([\w][\w .-]*?)\s*\}\}")


class Example(TypedDict):
    values: Mapping[str, Any]
    label: str
    reason: NotRequired[str]


class Case(TypedDict):
    """One line of a rule. The first case whose answers all hold gives the label."""

    when: NotRequired[Mapping[str, bool]]
    label: str


class RubricFault(NamedTuple):
    path: str  # The argument, then the place in it, such as "choices.1.score".
    code: str  # Lets a form use words of its own.
    message: str


Faults = Iterator[RubricFault]


def variables_in(instructions: str) -> tuple[str, ...]:
    return in_fixed_order(set(VARIABLE.findall(instructions)))


def with_references(text: str) -> str:
    """Each `{{variable}}` as `<variable>`, which is how a prompt refers to a value of the row."""
    return VARIABLE.sub(r"<\1>", text)


def instruction_faults(instructions: str, optional: Collection[str]) -> Faults:
    for words in _BRACED_WORDS.findall(instructions):
        if not VARIABLE.fullmatch(braced := "{{" + words + "}}"):
            yield RubricFault(
                "instructions",
                "bad_variable",
                f"{braced} is not a variable's name. Use letters, digits and _, "
                "starting with a letter; it still finds a column spelled with spaces.",
            )
    variables = variables_in(instructions)
    for name in optional:
        if name not in variables:
            message = f"The instructions do not use the optional {name}."
            yield RubricFault("optional", "unused_optional", message)
    if not variables:
        message = "The instructions must refer to the row with a variable, such as {{output}}."
        yield RubricFault("instructions", "no_variable", message)
    elif set(variables) <= set(optional):
        message = "At least one variable must be required, and optional holds them all."
        yield RubricFault("optional", "all_optional", message)


def choice_faults(choices: Sequence[tuple[str, object]], multiple: bool) -> Faults:
    """`choices` are pairs of a label and its score."""
    if len(choices) < 2:
        message = "Give at least two choices with their scores, such as {'good': 1, 'bad': 0}."
        yield RubricFault("choices", "few_choices", message)
    seen: set[str] = set()
    for position, (text, score) in enumerate(choices):
        label = text.strip().casefold()
        if not label or label in seen:
            code = "repeated_label" if label else "blank_label"
            message = "Each choice needs its own label; case does not count."
            yield RubricFault(f"choices.{position}.label", code, message)
        seen.add(label)
        if multiple and "," in label:
            message = "When several choices may be picked, none can hold a comma."
            yield RubricFault("choices", "comma", message)
        try:
            choice_score(score)
        except FieldError as error:
            yield RubricFault(f"choices.{position}.score", "bad_score", str(error))
    if choices and all(is_not_applicable(score) for _, score in choices):
        yield RubricFault("choices", "no_score", "At least one choice needs a score from 0 to 1.")


def choice_score(score: object) -> ChoiceScore:
    if is_not_applicable(score):
        return NOT_APPLICABLE
    return validation.number_between(score, 0, 1, "choices")


def is_not_applicable(score: object) -> bool:
    """True of `cw.NOT_APPLICABLE`, and of the text that a file or a form holds for it."""
    return isinstance(score, str) and score == NOT_APPLICABLE


def example_faults(
    examples: Sequence[Mapping[str, Any]],
    variables: Collection[str],
    labels: Collection[str],
    *,
    several_labels: bool = True,
) -> Faults:
    """With `several_labels`, an example's label may be several joined by commas."""
    known = {label.casefold() for label in labels}
    for position, example in enumerate(examples):
        path, values = f"examples.{position}", example.get("values")
        names = list(values) if isinstance(values, Mapping) else []
        message = f"Example {position + 1} must give values for {', '.join(variables)}."
        for name in names:
            if name not in variables:
                yield RubricFault(f"{path}.values.{name}", "unread_value", message)
        if not set(names).intersection(variables):
            yield RubricFault(path, "no_values", message)
        label = example["label"].casefold()
        parts = label.split(",") if several_labels else [label]
        if label not in known and not {part.strip() for part in parts} <= known:
            message = f"Example {position + 1}'s label must be one of {', '.join(labels)}."
            yield RubricFault(f"{path}.label", "example_label", message)


def rule_faults(
    rule: Sequence[Mapping[str, Any]], questions: Collection[str], labels: Collection[str]
) -> Faults:
    if bool(rule) != bool(questions) or (rule and rule[-1].get("when")):
        message = "Questions need a rule, whose last case has no 'when'."
        yield RubricFault("rule", "no_last_case", message)
    for position, case in enumerate(rule):
        when = case.get("when", {})
        if not isinstance(when, Mapping) or not all(
            name in questions and isinstance(answer, bool) for name, answer in when.items()
        ):
            message = "A case's 'when' gives True or False for some questions."
            yield RubricFault(f"rule.{position}", "bad_when", message)
        if case["label"] not in labels:
            message = f"The rule's label {case['label']!r} is not a label."
            yield RubricFault(f"rule.{position}", "rule_label", message)


def as_examples(examples: Sequence[Example]) -> tuple[Example, ...]:
    shape = "{'values': {variable: text}, 'label': ..., 'reason': ...}"
    return _entries(examples, Example.__annotations__, shape, "examples")


def as_rule(rule: Sequence[Case]) -> tuple[Case, ...]:
    return _entries(rule, Case.__annotations__, "{'when': {question: True}, 'label': ...}", "rule")


def _entries(items: object, keys: Collection[str], shape: str, field: str) -> tuple[Any, ...]:
    # Not left to msgspec, which would drop a mistyped key of a TypedDict in silence.
    if not isinstance(items, list | tuple) or not all(
        isinstance(item, Mapping) and "label" in item and set(item) <= set(keys) for item in items
    ):
        raise FieldError(f"{field} must be a list of {shape}.", field)
    return tuple(FrozenDict({**item, "label": str(item["label"])}) for item in items)
