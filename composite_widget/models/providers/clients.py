"""Reach an endpoint through aiohttp, with the headers, proxy and certificates that the
providers' own clients would use. Their layers above aiohttp would triple the CPU time of a call.
"""

import io
import ipaddress
import os
import urllib.request
from contextlib import suppress
from functools import cached_property

import aiohttp
import httpx2

from composite_widget.models.connection import ModelUnusable
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.faults import Fault, Kind
from composite_widget.models.providers.transport import HttpRequest, HttpResponse

CONNECT_SECONDS = 5.0
# Many servers close a connection that has been idle for five seconds.
KEEP_ALIVE_SECONDS = 4.0
ANTHROPIC_VERSION = "2023-06-01"
# aiohttp warns of a larger body that it cannot write in pieces.
_WRITTEN_AT_ONCE = 2**20
_HEADER_OF_VARIABLE = {
    "OPENAI_ORG_ID": "openai-organization",
    "OPENAI_PROJECT_ID": "openai-project",
}


class AiohttpTransport:
    """It may be made on any thread, and then belongs to the event loop that first uses it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._headers = headers_for(endpoint)
        self._proxy = _proxy_for(endpoint)
        # The system's certificates, or those in SSL_CERT_FILE or SSL_CERT_DIR.
        self._tls = httpx2.create_ssl_context() if endpoint.url.scheme == "https" else None

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, ssl=self._tls or True, keepalive_timeout=KEEP_ALIVE_SECONDS
            ),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def send(self, request: HttpRequest) -> HttpResponse:
        headers = self._headers
        if request.json is not None:
            headers = headers | {"content-type": "application/json"}
        try:
            async with self._session.request(
                request.method,
                request.url,
                data=_body_of(request),
                headers=headers,
                proxy=self._proxy,
                allow_redirects=False,
            ) as response:
                return HttpResponse(response.status, response.headers, await response.read())
        except Exception as error:
            fault = connection_fault(error)
        # Raised out here, so that no traceback leads to an exception that holds the address.
        raise fault

    async def close(self) -> None:
        if "_session" in self.__dict__:
            await self._session.close()


def headers_for(endpoint: Endpoint) -> dict[str, str]:
    """All that goes with each request, by names in lower case."""
    headers = {"accept": "application/json", "user-agent": "composite-widget"}
    if endpoint.model.provider == "anthropic":
        headers["anthropic-version"] = ANTHROPIC_VERSION
    key = _key_header(endpoint)
    login = {name.lower(): value for name, value in endpoint.login_header.items()}
    if endpoint.model.api_key_env and login.keys() & key.keys():
        raise ModelUnusable(
            "The address's user and password and the key both need the Authorization "
            "header. Give only one of them."
        )
    named_key = key if endpoint.model.api_key_env else {}
    return headers | key | _headers_in_environment(endpoint) | named_key | login


def _key_header(endpoint: Endpoint) -> dict[str, str]:
    if not endpoint.key:
        return {}
    name = {"azure": "api-key", "anthropic": "x-api-key"}.get(endpoint.model.provider)
    if name is None or endpoint.key_variable in ("AZURE_OPENAI_AD_TOKEN", "ANTHROPIC_AUTH_TOKEN"):
        return {"authorization": f"Bearer {endpoint.key}"}
    return {name: endpoint.key}


def _headers_in_environment(endpoint: Endpoint) -> dict[str, str]:
    headers = {}
    for variable in endpoint.header_variables:
        text = os.environ.get(variable, "").strip()
        name = _HEADER_OF_VARIABLE.get(variable)
        for line in [f"{name}:{text}"] if name and text else text.splitlines():
            name, colon, value = (part.strip() for part in line.partition(":"))
            if not (name + value).isprintable():
                raise ModelUnusable(f"{variable} holds characters that no header has.")
            if name and colon:
                headers[name.lower()] = value
    return headers


def _proxy_for(endpoint: Endpoint) -> str | None:
    """Looked up once. aiohttp's own look-up takes a thread for each request, and reads .netrc."""
    url, proxies = endpoint.url, urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or endpoint.is_on_this_machine:
        return None
    for entry in proxies.get("no", "").replace(",", " ").split():
        # urllib knows neither networks, such as 10.0.0.0/8, nor these two uses of a star.
        with suppress(ValueError):
            if ipaddress.ip_address(url.hostname or "") in ipaddress.ip_network(entry, False):
                return None
        if entry == "*" or (entry.startswith("*.") and (url.hostname or "").endswith(entry[1:])):
            return None
    if urllib.request.proxy_bypass(url.netloc.rpartition("@")[2]):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _body_of(request: HttpRequest) -> bytes | io.BytesIO | aiohttp.FormData | None:
    if request.form is None:
        is_large = request.json and len(request.json) > _WRITTEN_AT_ONCE
        return io.BytesIO(request.json or b"") if is_large else request.json
    form = aiohttp.FormData()
    for name, value in request.form.items():
        if isinstance(value, str):
            form.add_field(name, value)
        else:
            content = io.BytesIO(value.content)
            form.add_field(name, content, filename=value.filename, content_type=value.content_type)
    return form


def connection_fault(error: BaseException) -> Fault:
    """Why no response came, from aiohttp's error or one that it caused. It holds no address."""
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
