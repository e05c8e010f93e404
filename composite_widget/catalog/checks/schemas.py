"""Validating against a JSON Schema, with no fetching. It is imported in the worker."""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from composite_widget.catalog.checks.strict_json import NotJson, parse_strictly

if TYPE_CHECKING:
    from jsonschema_rs import Validator

# A verdict is quick at any depth, but explaining a failed recursive union doubles with each level.
DEEPEST_EXPLAINED = 6
_REFERS = re.compile(r'"\$(?:ref|dynamicRef|recursiveRef)"').search
_HAS_A_UNION = re.compile(r'"(?:anyOf|oneOf)"').search
_NOTES = {"$schema", "$id", "$comment", "title", "description", "default", "examples"}
_KEYWORDS = frozenset(
    """$ref $dynamicRef $recursiveRef $defs definitions type enum const format allOf anyOf oneOf not
    if then else properties patternProperties additionalProperties unevaluatedProperties required
    propertyNames minProperties maxProperties dependencies dependentRequired dependentSchemas items
    prefixItems additionalItems unevaluatedItems contains minContains maxContains minItems maxItems
    uniqueItems minLength maxLength pattern minimum maximum exclusiveMinimum exclusiveMaximum
    multipleOf contentEncoding contentMediaType contentSchema""".split()  # noqa: SIM905
)
# Where OpenAI, Anthropic, Gemini and MCP put the schema of a response format or a tool.
_ENVELOPES = (
    *("response_format", "format", "json_schema", "schema", "response_schema", "responseSchema"),
    *("function", "parameters", "input_schema", "inputSchema"),
)


def as_data(schema: Any) -> Any:
    """From JSON text, a Pydantic model or a dict, and out of a provider's envelope."""
    if hasattr(schema, "model_json_schema"):
        schema = schema.model_json_schema()
    try:
        return _unwrapped(parse_strictly(schema if isinstance(schema, str) else json.dumps(schema)))
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"must be a JSON Schema, as a dict or as JSON ({error})") from None


def _unwrapped(schema: Any) -> Any:
    """An envelope holds no keyword of its own, so as a schema it would accept everything."""
    if not isinstance(schema, dict) or (schema.keys() & _KEYWORDS) - {"type", "format"}:
        return schema
    inner = next((schema[key] for key in _ENVELOPES if isinstance(schema.get(key), dict)), None)
    is_envelope = schema.get("type") in (None, "json_schema", "function")
    return _unwrapped(inner) if inner is not None and is_envelope else schema


def refuse_if_no_keyword(*, schema: dict[str, Any], **_: object) -> None:
    if (unknown := sorted(schema.keys() - _NOTES)) and not schema.keys() & _KEYWORDS:
        raise ValueError(
            f"The schema of json_schema has {', '.join(map(repr, unknown[:5]))} but no keyword of "
            'JSON Schema, so it would accept anything. Fields go under "properties".'
        )


def valid(schema: dict[str, Any]) -> dict[str, Any]:
    try:
        _validator(schema)
    except Exception as error:
        cause = getattr(error, "message", error)
        raise ValueError(f"is not a valid, self-contained JSON Schema ({cause})") from None
    return schema


def fault_finder(schema: dict[str, Any]) -> Callable[[str], str | None]:
    from jsonschema_rs import ValidationError, ValidationErrorKind

    validator, spelled = _validator(schema), json.dumps(schema)
    may_recurse = _REFERS(spelled) and _HAS_A_UNION(spelled)

    def fault(text: str) -> str | None:
        try:
            value = parse_strictly(text)
            if may_recurse and _is_deeper(value, DEEPEST_EXPLAINED):
                return None if validator.is_valid(value) else "does not fit the schema"
            validator.validate(value)
        except NotJson as error:
            return str(error)
        except ValidationError as error:
            if isinstance(error.kind, ValidationErrorKind.BacktrackLimitExceeded):
                raise ValueError("A pattern of the schema takes too long on this cell.") from None
            path = ".".join(map(str, error.instance_path))
            return f"{path}: {error.message}" if path else error.message
        return None

    return fault


def _validator(schema: dict[str, Any]) -> "Validator":
    from jsonschema_rs import validator_for

    return validator_for(schema, validate_formats=False, offline=True)


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in items)
