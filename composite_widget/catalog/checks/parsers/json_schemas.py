"""Validating against a JSON Schema, with no fetching."""

import json
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from composite_widget.catalog.checks.parsers.strict_json import NotJson, parse_strictly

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
# Where OpenAI, Anthropic, Gemini, Bedrock, Cohere and MCP put the schema of a response format or
# a tool.
_ENVELOPES = (
    *("response_format", "format", "json_schema", "schema", "response_schema", "responseSchema"),
    *("text", "output_config", "output_format", "response_json_schema", "responseJsonSchema"),
    *("function", "parameters", "input_schema", "inputSchema", "toolSpec", "json"),
)
_TYPES = ("object", "array", "string", "number", "integer", "boolean")
_ENVELOPE_TYPES = (None, "json_schema", "json_object", "function", "custom")
# Keywords that test nothing by themselves. Formats are not validated.
_INERT = {*_NOTES, "$defs", "definitions", "format"}


def as_data(schema: Any) -> Any:
    """The schema as a dict, from JSON text, a Pydantic model, a dict or a provider's envelope."""
    if hasattr(schema, "model_json_schema"):
        schema = schema.model_json_schema()
    try:
        return _unwrapped(parse_strictly(schema if isinstance(schema, str) else json.dumps(schema)))
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"must be a JSON Schema, as a dict or as JSON ({error})") from None


def _unwrapped(schema: Any) -> Any:
    """The schema inside a response format or tool definition, which alone would accept anything."""
    if not isinstance(schema, dict) or (schema.keys() & _KEYWORDS) - {"type", "format"}:
        return schema
    inner = [key for key in _ENVELOPES if isinstance(schema.get(key), dict)]
    if not inner or schema.get("type") not in _ENVELOPE_TYPES:
        return schema
    if "outputSchema" in schema:
        raise ValueError("this tool has an inputSchema and an outputSchema: give one of them")
    # In {"text": {"type": "string"}, "n": {"type": "integer"}}, "text" is a field like "n".
    others = [value for key, value in schema.items() if key != inner[0]]
    is_field = any(map(_is_schema, others)) or (
        inner[0] == "text" and "format" not in schema["text"]
    )
    return schema if is_field else _unwrapped(schema[inner[0]])


def _is_schema(value: object) -> bool:
    """Whether it plainly describes a value, as {"type": "string"} does."""
    if not isinstance(value, dict):
        return False
    return "properties" in value or "$ref" in value or value.get("type") in _TYPES


def refuse_if_ignored(*, schema: dict[str, Any], **_: object) -> None:
    """Raise for a misspelt or misplaced key, which JSON Schema would silently ignore."""
    unknown = sorted(key for key in schema.keys() - _NOTES - _KEYWORDS if key[:2] != "x-")
    if not schema.keys() & _KEYWORDS - _INERT and (keys := sorted(schema.keys() - _NOTES)):
        raise ValueError(
            f"The schema of json_schema has {', '.join(map(repr, keys[:5]))} but no keyword of "
            "JSON Schema that tests a value, so it would accept anything. Fields go under "
            '"properties".'
        )
    for key in () if "$ref" in schema else unknown:  # A reference may point under any key.
        meant = get_close_matches(key, _KEYWORDS - schema.keys(), n=1, cutoff=0.85)
        if meant or (_is_schema(schema[key]) and "properties" not in schema):
            advice = f"Did you mean {meant[0]!r}?" if meant else 'Fields go under "properties".'
            raise ValueError(
                f"The schema of json_schema has {key!r}, which is no keyword of JSON Schema and "
                f"would be ignored. {advice}"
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
