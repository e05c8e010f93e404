"""Signs that a column found by its name is not the one meant.

A sign only makes the mapper ask the user to choose. It never picks a column.
"""

import re
from collections.abc import Mapping, Sequence

from composite_widget.values.literals import unpacked
from composite_widget.values.objects import fields_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ANSWER = _set(
    "output answer ans response resp completion prediction pred predict predicted generation "
    "generated reply hypothesis"
)
# These name an answer only alone or beside another such word: not in `actual_department`.
_ANSWER_ALONE = _set("candidate actual")
_PREDICTED = _set("generated generation prediction pred predict predicted")
_MODEL_MADE = _PREDICTED | _set("model actual llm")
_MODEL_FAMILY = _set(
    "gpt chatgpt claude sonnet opus haiku gemini gemma llama mistral mixtral qwen deepseek phi "
    "grok kimi glm olmo falcon vicuna"
)
# Too vague to doubt a `response`, but enough to suggest that an `answer` is the gold one.
_ANSWERER = _set("model llm ai bot chatbot assistant")
_ATTEMPT = _set("result guess gen inference attempt submission")
_PICK = _set("choice option letter label class idx index code solution message text")
_VERDICT = _set("pass passed fail failed correct incorrect wrong ok success failure error")
_REFERENCE = _set(
    "expected reference ref gold golden ground truth groundtruth gt true correct right ideal "
    "target desired"
)
_QUESTION = _set("input question query prompt instruction request message")
_ASKER = _set("user customer human")
_PASSAGES = _set("context document doc passage chunk")
_RETRIEVED = _set("retrieved retrieval")
_FILLER = _set("text str string content final the")
# `answer_length` and `has_response` are about an answer, and hold none.
_ABOUT = _set(
    "id idx index key name time timestamp date at ms sec second latency duration len length size "
    "count num token word char cost price score rating grade rank metric prob probability logprob "
    "confidence relevance relevancy correctness similarity quality accuracy type kind format "
    "schema mode status code error reason reasoning rationale explanation feedback comment note "
    "category language lang version start end offset url path file metadata header usage config "
    "template option choice is has no label source author title sentiment tone judge grader "
    "evaluator judgement judgment verdict evaluation critique"
)
# What follows says which answer it is, as in `response_with_reasoning`.
_QUALIFIES = _set("with without no from for by")
_RUN_TOGETHER = re.compile(r"(?i)(model|llm|gpt|bot|generated|predicted)(?=answer|response|output)")
_OPENAI_REASONER = re.compile(r"(?i)\bo[134]\b")


def could_hold(variable: str, column: str, *, holds_text: bool) -> bool:
    """Whether a column's name suggests the variable, as `generated_answer` suggests `output`."""
    words = _words(column)
    telling = set(words) - _FILLER
    if not telling or telling & _ABOUT:
        return False
    if variable == "expected":
        is_flag = words[-1] in ("correct", "right") and not holds_text
        return bool(telling & _REFERENCE) and telling <= _REFERENCE | _ANSWER and not is_flag
    if telling & _REFERENCE or words[-2:] == ["response", "model"]:
        return False
    if variable == "output" and (telling & _ANSWER or telling <= _ANSWER_ALONE):
        # A number may be an answer, but `answer_helpfulness` is a measure of one.
        return holds_text or words[-1] in _ANSWER | _MODEL_MADE | _MODEL_FAMILY
    if variable == "output":
        return holds_text and bool(telling & _MODEL_FAMILY)
    if variable == "input":
        return holds_text and bool(telling & _QUESTION) and telling <= _QUESTION | _ASKER
    return variable == "context" and holds_text and bool(telling & _PASSAGES)


def could_be_an_attempt(column: str, *, holds_text: bool) -> bool:
    """Whether a column may be a model's try at a gold `answer`, as `predicted_label` may."""
    words = set(_words(column))
    if words & (_PREDICTED | _ANSWERER) and words & _PICK:
        is_pick = words <= _PREDICTED | _ANSWERER | _ANSWER | _PICK
        return is_pick and (holds_text or bool(words & _PREDICTED))
    # Alone, `model` and `llm` usually hold the model's name.
    is_attempt = words <= _ANSWERER | _ATTEMPT and bool(words - _MODEL_MADE)
    return holds_text and is_attempt


def are_verdicts(cells: Sequence[object]) -> bool:
    return bool(cells) and all(str(cell).strip().casefold() in _VERDICT for cell in cells)


def is_model_made(column: str) -> bool:
    return not _MODEL_MADE.isdisjoint(_words(column))


def is_retrieved(column: str) -> bool:
    return not _RETRIEVED.isdisjoint(_words(column))


def is_unprocessed(column: str) -> bool:
    return "raw" in _words(column)


def _words(column: str) -> list[str]:
    """Singular and in lower case, without digits or a lone letter: `Answers_v2` is `answer`."""
    spaced = _OPENAI_REASONER.sub("gpt", _RUN_TOGETHER.sub(r"\1 ", column).replace("_", " "))
    found = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", spaced))
    kept = _ABOUT | _ANSWER | _ATTEMPT | _PICK | _MODEL_FAMILY
    words = [word if word in kept else word.removesuffix("s") for word in found if len(word) > 1]
    if words[:2] in (["target", "model"], ["target", "llm"]):  # The model under test.
        del words[0]
    return words[: next((n for n, w in enumerate(words[1:-1], 1) if w in _QUALIFIES), None)]


def reply_path(cell: object) -> str | None:
    """Where the reply is, if the cell is a provider's whole response and not the reply itself."""
    try:
        fields: Mapping[str, object] = fields_of(unpacked(cell)) or {}
    except ValueError:
        return None
    if {"status_code", "body"} <= fields.keys():  # A line of OpenAI's batch output.
        return f"body.{reply_path(fields['body']) or 'choices.0.message.content'}"
    if "choices" in fields and fields.keys() & {"object", "usage", "model"}:
        is_legacy = fields.get("object") == "text_completion"
        return "choices.0.text" if is_legacy else "choices.0.message.content"
    if "output" in fields and fields.get("object") == "response":
        return "output.-1.content.0.text"
    if "candidates" in fields and fields.keys() & {"usageMetadata", "usage_metadata"}:
        return "candidates.0.content.parts.0.text"
    if {"output", "stopReason"} <= fields.keys():  # Bedrock
        return "output.message.content.0.text"
    if {"model", "done"} <= fields.keys() and fields.keys() & {"message", "response"}:  # Ollama
        return "message.content" if "message" in fields else "response"
    if fields.get("type") == "succeeded" and "message" in fields:  # Anthropic's batch output
        return "message.content.-1.text"
    return None
