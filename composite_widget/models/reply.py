"""Read a judge's label and reason out of its reply. Nothing is repaired and nothing guessed."""

import json
import re
from typing import Any

from composite_widget.evals.judge import Judge
from composite_widget.judging.chat import encodable
from composite_widget.models.connection import Request

_END_OF_THOUGHT = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
START_OF_THOUGHT = re.compile(r"\s*<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_START_OF_OBJECT = re.compile(r'\{\s*"')


class Unreadable(Exception):
    """Says what is wrong with a reply."""


def _without_contradiction(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if any(key == "label" and value != fields[key] for key, value in pairs):
        raise Unreadable("The model's reply gives two different labels")
    return fields


# Not strict: a line break inside the reason leaves no doubt about the label.
_DECODER = json.JSONDecoder(object_pairs_hook=_without_contradiction, strict=False)


def read_verdict(text: str, request: Request) -> tuple[tuple[str, ...], str]:
    """The labels, spelled as the judge spells them, and the reason."""
    if not text.strip():
        raise Unreadable("The model's reply was empty")
    try:
        verdict = _DECODER.decode(text)
    except (ValueError, RecursionError):
        verdict = _closing_object(after_thought(text), request)
    if not isinstance(verdict, dict) or "label" not in verdict:
        raise Unreadable("The model's reply has no label")
    reason = verdict.get("reason") or ""
    reason = reason if isinstance(reason, str) else json.dumps(reason, ensure_ascii=False)
    return _labels(verdict["label"], request.judge), encodable(reason)


def after_thought(text: str) -> str:
    # Some chat templates open the thought themselves, so the reply holds only its end.
    end = None if text.lstrip().startswith(("{", "```")) else _END_OF_THOUGHT.search(text)
    if end:
        return text[end.end() :]
    if START_OF_THOUGHT.match(text):
        raise Unreadable("The model's reply was cut off in its reasoning")
    return text


def _closing_object(text: str, request: Request) -> dict[str, Any]:
    """The JSON object that ends the reply or fills a code fence, after any reasoning."""
    found: list[dict[str, Any]] = []
    start = end = 0
    while opening := _START_OF_OBJECT.search(text, end):
        start = opening.start()
        try:
            fields, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise Unreadable("The model's reply is cut off or is not valid JSON") from None
        found.append(fields)
    rest = text[end:].strip()
    if not found or (rest and not rest.startswith("```")):
        raise Unreadable("The model replied in prose, not with a JSON verdict")
    if len({str(fields["label"]).casefold() for fields in found if "label" in fields}) > 1:
        raise Unreadable("The model's reply gives two different labels")
    in_a_sentence = text[:start].rpartition("\n")[2].strip(" `").removeprefix("json")
    if in_a_sentence and any(text[start:end] in value for value in request.values.values()):
        raise Unreadable("The model's reply only quotes a verdict from the row's own text")
    return found[-1]


def _labels(given: object, judge: Judge) -> tuple[str, ...]:
    parts = [given]
    if judge.multiple and isinstance(given, str | list):
        parts = list(given.split(",") if isinstance(given, str) else given)
    picked = {
        judge.label_matching(str(part)) if type(part) in (str, int) else None for part in parts
    }
    if not picked or None in picked:
        raise Unreadable(f"The model's label is not one of {', '.join(judge.scores)}")
    return tuple(label for label in judge.scores if label in picked)
