"""Set up a provider's official client, which is imported here and no sooner.

Retries and time limits are ours, since they are decided across calls.
"""

import importlib
import inspect
from functools import cached_property
from typing import Any

import aiohttp

from composite_widget.models.connection import ModelUnusable
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.faults import Fault, Kind, fault_in

CONNECT_SECONDS = 5.0
ANTHROPIC_VERSION = "2023-06-01"
# The clients refuse to start without a key. This one is never sent.
_NO_KEY = "none"
_KEY_HEADERS = ("Authorization", "X-Api-Key")
_PER_REQUEST_HEADERS = ("x-stainless-retry-count", "x-stainless-read-timeout")


class OfficialClient:
    """`sdk` is the provider's async client, and `headers` go with each of its requests."""

    def __init__(self, endpoint: Endpoint) -> None:
        provider = endpoint.model.provider
        self._library = importlib.import_module(
            "anthropic" if provider == "anthropic" else "openai"
        )
        # httpx or httpx2, whichever this release of the client is built on.
        limits_class = type(self._library.DEFAULT_CONNECTION_LIMITS)
        self.httpx = importlib.import_module(limits_class.__module__.partition(".")[0])
        timeout = self.httpx.Timeout(None, connect=CONNECT_SECONDS)
        http_client = self._library.DefaultAioHttpClient(
            timeout=timeout,
            limits=self.httpx.Limits(max_connections=max(endpoint.model.concurrency or 0, 1000)),
            follow_redirects=False,
            # Rows for this machine do not go by way of a proxy.
            trust_env=not (endpoint.is_on_this_machine and endpoint.url.scheme == "http"),
        )
        make = _anthropic_client if provider == "anthropic" else _openai_client
        self.sdk, needed = make(
            endpoint,
            {"base_url": endpoint.address, "timeout": timeout, "http_client": http_client},
        )
        if endpoint.model.api_key_env and endpoint.login_header and "Authorization" in needed:
            raise ModelUnusable(
                "The address's user and password and the key both need the Authorization "
                "header. Give only one of them."
            )
        ours = {"Content-Type": "application/json"} | endpoint.login_header
        omitted = _PER_REQUEST_HEADERS if endpoint.key else _PER_REQUEST_HEADERS + _KEY_HEADERS
        self.headers = dict.fromkeys(omitted, self._library.Omit()) | ours
        if not (endpoint.is_providers_own and provider in ("openai", "anthropic")):
            usual = {"Accept": "application/json", "User-Agent": self.sdk.user_agent}
            self._send_only(http_client, usual | needed | ours)

    def _send_only(self, http_client: Any, headers: dict[str, str]) -> None:
        """A client adds what the environment sets up for its own provider, in ways that change
        from release to release. So its headers are replaced whole, as each request leaves."""
        fixed = http_client.headers.copy()
        fixed.update(headers)

        async def replace_headers(request: Any) -> None:
            request.headers = fixed.copy()

        http_client.event_hooks["request"].append(replace_headers)

    def fault_in(self, error: Exception) -> Fault:
        """Three layers raise their own kinds of error, some of which hold the address."""
        if isinstance(error, self._library.APIStatusError):
            return fault_in(error.status_code, error.response.headers, error.response.content)
        return _connection_fault(error)


def _openai_client(endpoint: Endpoint, settings: dict[str, Any]) -> tuple[Any, dict[str, str]]:
    """The client, and the headers that the endpoint needs."""
    import openai

    class AsyncOpenAI(openai.AsyncOpenAI):
        """Leaves out the headers that describe this machine, which cost a fifth of a call's CPU."""

        @cached_property
        def default_headers(self) -> dict[str, str | openai.Omit]:
            usual = super().default_headers
            return {name: usual[name] for name in usual if not name.startswith("X-Stainless")}

    client = AsyncOpenAI(api_key=endpoint.key or _NO_KEY, max_retries=0, **settings)
    if not endpoint.key:
        return client, {}
    if endpoint.model.provider == "azure" and not _is_token(endpoint):
        return client, {"api-key": endpoint.key}
    return client, {"Authorization": f"Bearer {endpoint.key}"}


def _anthropic_client(endpoint: Endpoint, settings: dict[str, Any]) -> tuple[Any, dict[str, str]]:
    """The client, and the headers that the endpoint needs."""
    import anthropic

    if "open_telemetry" in inspect.signature(anthropic.AsyncAnthropic).parameters:
        settings["open_telemetry"] = False  # Releases that trace their calls would trace ours.
    client = anthropic.AsyncAnthropic(api_key=_NO_KEY, max_retries=0, **settings)
    # Set afterwards, since some releases fill whichever is left out from the environment.
    key = endpoint.key or None
    client.api_key, client.auth_token = (None, key) if _is_token(endpoint) else (key, None)
    return client, {"anthropic-version": ANTHROPIC_VERSION, **client.auth_headers}


def _is_token(endpoint: Endpoint) -> bool:
    return endpoint.key_variable in ("AZURE_OPENAI_AD_TOKEN", "ANTHROPIC_AUTH_TOKEN")


def _connection_fault(error: BaseException) -> Fault:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, aiohttp.ClientSSLError):
            return Fault(Kind.UNREACHABLE, "its TLS certificate or handshake was not accepted")
        if isinstance(cause, aiohttp.ClientHttpProxyError | aiohttp.ClientProxyConnectionError):
            return Fault(Kind.UNREACHABLE, "the proxy did not pass the request on")
        if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return Fault(Kind.UNREACHABLE)
        cause = cause.__cause__
    return Fault(Kind.DROPPED)
