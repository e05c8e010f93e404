"""What went wrong with an attempt, told from the status, headers and body of the response."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from enum import Enum


class Kind(Enum):
    """Each value is how an error message starts."""

    RATE_LIMIT = "The endpoint's rate limit was reached"
    OVERLOADED = "The endpoint is overloaded or unavailable"
    SERVER_ERROR = "The endpoint had a server error"
    DROPPED = "The connection was dropped before the reply came"
    UNREACHABLE = "Could not connect to the endpoint"
    TIMED_OUT = "The call timed out"
    NOT_A_REPLY = "The endpoint's response is not a model's reply"
    TOO_LONG = "The input is too long for the model"
    FILTERED = "The provider's content filter blocked this row"
    REFUSED = "The model refused to answer"
    REJECTED = "The endpoint rejected the request"
    BAD_KEY = "The endpoint refused the key"
    FORBIDDEN = "The endpoint refused access"
    NO_QUOTA = "The account's quota or credit is exhausted"
    NO_MODEL = "The endpoint has no such model, or the address is wrong"
    REDIRECTED = "The endpoint redirects elsewhere, and rows go only to the address you name"


@dataclass(eq=False)
class Fault(Exception):
    kind: Kind
    said: str = ""  # The endpoint's own words, which may hold a key or an address.
    status: int | None = None
    wait: float | None = None  # Seconds, when the endpoint says how long to stay away.
    parameter: str = ""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_TOO_LONG = _any_of(
    r"context[ _](length|window|size|limit)",
    r"(prompt|input|request|messages?)( is)?[ _]too[ _](long|large)",
    r"exceeds the maximum number of tokens|maximum model length|string_above_max_length",
    r"too many (input )?tokens",
)
_FILTERED = _any_of(
    r"content[ _](filter|policy|management)|ResponsibleAI|invalid_prompt|flagged|PROHIBITED_CONTENT"
)
_NO_QUOTA = _any_of(
    r"insufficient[ _](quota|credits|balance)|credit[ _]balance|billing_(hard|not|error)",
    r"(usage|spend)[ _]limit|budget[ _](has been )?exceeded|quotaId\W+\w*PerDay",
)
# Gemini says this of its limits per minute too, and then adds how long to wait.
_MAYBE_NO_QUOTA = _any_of(
    r"exceeded your current quota|quota (is |has been )?exhausted|quota_exceeded"
)
_BAD_KEY = _any_of(r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid) api.key")
_NO_MODEL = _any_of(
    r"model_not_found|DeploymentNotFound|(invalid|unknown) model|not a valid model",
    r"model\b.{0,100}(not found|does not exist)",
)
_WAIT_IN_WORDS = re.compile(r'(?:try again in|retry in|"retryDelay":) "?((?:[\d.]+(?:ms|[hms]))+)')
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(ms|[hms])")
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_MAX_READ = 20_000


def fault_in(status: int, headers: Mapping[str, str], content: bytes) -> Fault:
    body = content[:_MAX_READ].decode(errors="replace")
    error = _error_fields(body)
    code = error.get("code")
    if status < 300:
        # Gateways that have already sent their status put the real one in the body.
        if not error:
            return Fault(Kind.NOT_A_REPLY, body, status)
        status = code if isinstance(code, int) and code >= 400 else 502
    wait = _wait_in_headers(headers)
    if wait is None and (in_words := _WAIT_IN_WORDS.search(body)):
        wait = _seconds(in_words[1])
    said = str(error.get("message") or body)
    return Fault(_kind(status, body, wait), said, status, wait, str(error.get("param") or ""))


def _error_fields(body: str) -> dict[str, object]:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(parsed, list) and parsed:  # Gemini wraps its error in a list.
        parsed = parsed[0]
    if not isinstance(parsed, dict):
        return {}
    error = parsed.get("error") or parsed.get("detail") or parsed.get("message")
    return error if isinstance(error, dict) else {"message": error} if error else {}


def _kind(status: int, body: str, wait: float | None) -> Kind:
    if status < 400:
        return Kind.REDIRECTED
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(body)):
        return Kind.BAD_KEY
    if status == 402 or _NO_QUOTA.search(body) or (not wait and _MAYBE_NO_QUOTA.search(body)):
        return Kind.NO_QUOTA
    if status == 429:
        # One request that is larger than a whole minute's allowance can never pass.
        return Kind.TOO_LONG if "Request too large" in body else Kind.RATE_LIMIT
    if status in (503, 529):
        return Kind.OVERLOADED
    if status == 413 or _TOO_LONG.search(body):
        return Kind.TOO_LONG
    if status >= 500 or status in (408, 409):
        return Kind.SERVER_ERROR
    if _FILTERED.search(body):
        return Kind.FILTERED
    if status in (404, 405) or _NO_MODEL.search(body):
        return Kind.NO_MODEL
    return Kind.FORBIDDEN if status == 403 else Kind.REJECTED


def _wait_in_headers(headers: Mapping[str, str]) -> float | None:
    if (milliseconds := _seconds(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    if (seconds := _seconds(headers.get("retry-after", ""))) is not None:
        return seconds
    if headers.get("x-ratelimit-remaining-requests") == "0":
        # This is when the whole allowance is back. Some of it comes back far sooner.
        seconds = _seconds(headers.get("x-ratelimit-reset-requests", ""))
    return seconds and min(seconds, 10.0)


def _seconds(text: str) -> float | None:
    """From a number of seconds, a duration such as `1m30s`, or a date."""
    text = text.strip()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return float(text)
    if parts := _DURATION.findall(text):
        return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
    try:
        date: datetime = parsedate_to_datetime(text)
    except ValueError:
        return None
    return max(date.timestamp() - time.time(), 0.0)
