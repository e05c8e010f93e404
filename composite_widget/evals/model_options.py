"""What a user may add to a model's requests: parameters, which are saved, and secret headers."""

import math
import re
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from composite_widget.evals.validation import EMPTY, FieldError, FrozenDict

MAX_NESTING = 10

# Parameters that would change what a judge relies on, in any provider's spelling.
_RESERVED = {
    "which model answers": "model models modelId fallbacks",
    "what the model reads": "messages system input instructions prompt promptVariables questions "
    "state chat_template",
    "the form of the reply": "stream stream_options n response_format format output_format "
    "output_config.format outputConfig.textFormat grammar json_schema guided_json guided_choice "
    "guided_regex structured_outputs tools tool_choice toolConfig functions function_call",
    "whether a long row is cut short": "truncate truncation truncate_prompt_tokens shift "
    "transforms context_management",
}
_PURPOSE_OF = {name: purpose for purpose, names in _RESERVED.items() for name in names.split()}
# Where APIs take more fields, which reach the same request.
_PASSED_ON = ("extra_body", "additionalModelRequestFields")
# Anything but a dict would replace what the judge has put in these.
_SHARED_WITH_US = ("options", "output_config", "outputConfig", "inferenceConfig")
_OUTPUT_LIMITS = (
    "max_tokens",
    "max_completion_tokens",
    "options.num_predict",
    "inferenceConfig.maxTokens",
)
# Ollama ignores any other field, and says nothing.
_READ_BY_OLLAMA = ("options", "think", "keep_alive")

_SECRET_NAME = re.compile(
    r"(^|[_-]|(?-i:(?<=[a-z])(?=[A-Z])))((api|access|secret|private|subscription)[_-]?key"
    r"|(access|auth|session|ad|api|bearer|refresh|security|identity|hf)[_-]?token|api[_-]?base"
    r"|base[_-]?url|secret|password|credentials?|headers|authorization|authentication)$"
    r"|^(key|token)$",
    re.IGNORECASE,
)
_SECRET_TEXT = re.compile(
    r"://|PRIVATE KEY-----|(?<![\w-])((hf|gh[pos])_[^\W_]{20}|(Bearer |sk-|gsk_|AIza|AKIA"
    r"|ASIA(?=[A-Z\d]{16})|eyJ|ya29\.|github_pat_|xox[bp]-)\S{12})"
)

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SET_BY_TRANSPORT = ("content-length", "content-type", "transfer-encoding")
_ONLY_A_CREDENTIAL = re.compile(r"(authorization|-auth|api-key|subscription-key|cookie)$")


def checked_params(params: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """A frozen copy that JSON holds unchanged. No message repeats a value, which may be a key."""
    if params is None:
        return EMPTY
    if not isinstance(params, Mapping):
        raise FieldError("params must be a dict, such as {'reasoning_effort': 'low'}.", "params")
    frozen: Mapping[str, Any] = storable(params, "parameter", "params")
    for path, value in paths_in(frozen):
        name = ".".join(path)
        if purpose := _PURPOSE_OF.get(".".join(path[1:]) if path[0] in _PASSED_ON else name):
            raise FieldError(
                f"A model's parameters cannot set {name}: it decides {purpose}.", "params"
            )
        if name in _SHARED_WITH_US and not isinstance(value, Mapping):
            raise FieldError(f"The parameter {name} must be a dict.", "params")
        if name in _OUTPUT_LIMITS and not (type(value) is int and value > 0):
            raise FieldError(f"The parameter {name} must be a whole number above 0.", "params")
    return frozen


def storable(value: object, noun: str, field: str, path: tuple[str, ...] = ()) -> Any:
    """A frozen copy of JSON that holds nothing like a key or an address. `noun` names a part."""
    subject = f"The {noun} {'.'.join(path)}".strip()
    if len(path) > MAX_NESTING:
        raise FieldError(f"{field} may nest up to {MAX_NESTING} deep.", field)
    is_secret_text = isinstance(value, str) and _SECRET_TEXT.search(value)
    if is_secret_text or (path and _SECRET_NAME.search(path[-1])):
        raise FieldError(
            f"{subject} looks like a key, a header or an address. It would be saved in a file, "
            "so it cannot hold one.",
            field,
        )
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return FrozenDict(
            {key: storable(item, noun, field, (*path, key)) for key, item in value.items()}
        )
    if isinstance(value, list | tuple):
        return tuple(storable(item, noun, field, (*path, str(at))) for at, item in enumerate(value))
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)  # The text of an enum's member.
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise FieldError(
        f"{subject if path else field} must be JSON: text, finite numbers, "
        "True, False, None, lists, and dicts whose keys are text.",
        field,
    )


def refuse_ignored(params: Mapping[str, Any], provider: str) -> None:
    """Raise for a parameter that this provider would take without a word, and not use."""
    if provider == "ollama":
        for name in (name for name in params if name not in _READ_BY_OLLAMA):
            raise FieldError(
                f"Ollama would ignore the parameter {name}. It reads {', '.join(_READ_BY_OLLAMA)}; "
                "sampling goes under options, as in {'options': {'temperature': 0.2}}.",
                "params",
            )
    # Only Google has a field of this name. Elsewhere it is an argument of OpenAI's client.
    extra = params.get("extra_body", EMPTY)
    if not isinstance(extra, Mapping) or extra.keys() - {"google"}:
        raise FieldError(
            "Parameters are already the request's body. Move what is in extra_body up a level.",
            "params",
        )


def paths_in(params: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each parameter at any depth with its value, inner ones first."""
    for name, value in params.items():
        if isinstance(value, Mapping):
            yield from (((name, *path), inner) for path, inner in paths_in(value))
        yield (name,), value


def merged(body: Mapping[str, Any], params: Mapping[str, Any]) -> dict[str, Any]:
    """A request's body with the user's parameters in it. Where both have a dict, so has this."""
    whole = dict(body)
    for name, value in params.items():
        both_nest = isinstance(value, Mapping) and isinstance(body.get(name), Mapping)
        whole[name] = merged(body[name], value) if both_nest else value
    return whole


def output_limit(params: Mapping[str, Any]) -> int | None:
    """The most tokens that the user allows a reply, if they say."""
    return next((v for path, v in paths_in(params) if ".".join(path) in _OUTPUT_LIMITS), None)


def fixes_sampling(params: Mapping[str, Any]) -> bool:
    """Whether they ask for the same reply every time."""
    settings = {path[-1]: value for path, value in paths_in(params)}
    return settings.get("temperature") == 0 or settings.get("seed") is not None


class SecretHeaders(Mapping[str, str]):
    """By names in lower case. It cannot change, and neither prints nor becomes JSON."""

    def __init__(self, headers: Mapping[str, str]) -> None:
        self._headers = FrozenDict(headers)

    def __getitem__(self, name: str) -> str:
        return self._headers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._headers)

    def __len__(self) -> int:
        return len(self._headers)

    def __repr__(self) -> str:
        return "{…}"


def checked_headers(headers: Mapping[str, str] | None) -> Mapping[str, str] | None:
    """A copy, so that a later change to the user's dict sends nothing new."""
    if headers is None:
        return None
    if not isinstance(headers, Mapping) or not all(
        isinstance(name, str) and isinstance(value, str) for name, value in headers.items()
    ):
        raise FieldError("headers must be a dict of names and values, all of them text.", "headers")
    copied = {name.lower(): value.strip() for name, value in headers.items()}
    if len(copied) < len(headers):
        raise FieldError("Two headers have the same name, in different case.", "headers")
    for name, value in copied.items():
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            raise FieldError("A header's name or value holds characters that none has.", "headers")
        if name in _SET_BY_TRANSPORT:
            raise FieldError(f"The header {name} follows from each request's body.", "headers")
    return SecretHeaders(copied) if copied else None


def routing_headers(headers: Mapping[str, str] | None) -> list[tuple[str, str]]:
    """The headers by which a gateway may choose who answers: all but those that only admit."""
    return sorted(
        pair for pair in (headers or {}).items() if not _ONLY_A_CREDENTIAL.search(pair[0])
    )
