"""Reach an endpoint through aiohttp, with the headers, proxy and certificates that the
providers' own clients would use. Their layers above aiohttp would triple the CPU time of a call.
"""

import io
import ipaddress
import ssl
import urllib.request
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from typing import Any

import aiohttp
import aiohttp_socks
import httpx2
import yarl

from composite_widget.models.connection import ModelUnusable
from composite_widget.models.providers.anthropic_messages import ANTHROPIC_VERSION
from composite_widget.models.providers.credentials import credentials_for
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.faults import Fault, Kind, fault_in
from composite_widget.models.providers.transport import HttpRequest, HttpResponse

CONNECT_SECONDS = 5.0
# Many servers close a connection that has been idle for five seconds.
KEEP_ALIVE_SECONDS = 4.0
# aiohttp warns of a larger body that it cannot write in pieces.
_WRITTEN_AT_ONCE = 2**20
SOCKS_PORT = 1080
_SOCKS_VERSIONS = {
    **dict.fromkeys(("socks", "socks5", "socks5h"), aiohttp_socks.ProxyType.SOCKS5),
    **dict.fromkeys(("socks4", "socks4a"), aiohttp_socks.ProxyType.SOCKS4),
}
_PROXY_ERRORS = (
    aiohttp.ClientHttpProxyError,
    aiohttp.ClientProxyConnectionError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyTimeoutError,
)


class AiohttpTransport:
    """It may be made on any thread, and then belongs to the event loop that first uses it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._headers = headers_for(endpoint)
        self._credentials = credentials_for(endpoint)
        # aiohttp would respell a model's id, and a signature covers the address as it is written.
        self._keeps_spelling = endpoint.model.provider == "bedrock"
        proxy = _proxy_for(endpoint)
        self._socks = _socks_settings(proxy) if proxy and proxy.startswith("socks") else None
        self._proxy = None if self._socks else proxy
        self._tls = _certificates() if endpoint.url.scheme == "https" else None

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        connect = aiohttp_socks.ProxyConnector if self._socks else aiohttp.TCPConnector
        return aiohttp.ClientSession(
            connector=connect(
                limit=0,
                ssl=self._tls or True,
                keepalive_timeout=KEEP_ALIVE_SECONDS,
                **self._socks or {},
            ),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def send(self, request: HttpRequest) -> HttpResponse:
        credentials = self._credentials
        if credentials is None or not request.needs_sign_in:
            return await self._exchange(request, self._headers)
        held = await credentials.current()
        response = await self._exchange(request, self._headers | credentials.headers(held, request))
        # Nothing was done for a request whose credential had expired, so it can be sent again.
        if _refuses_credential(response) and (fresh := await credentials.other_than(held)):
            return await self._exchange(
                request, self._headers | credentials.headers(fresh, request)
            )
        return response

    async def _exchange(self, request: HttpRequest, headers: dict[str, str]) -> HttpResponse:
        if request.json is not None:
            headers = headers | {"content-type": "application/json"}
        try:
            async with self._session.request(
                request.method,
                yarl.URL(request.url, encoded=self._keeps_spelling),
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


def _refuses_credential(response: HttpResponse) -> bool:
    """A 403 may also be a content filter's, which another token would not change."""
    return response.status in (401, 403) and fault_in(
        response.status, response.headers, response.content
    ).kind in (Kind.BAD_KEY, Kind.FORBIDDEN)


def headers_for(endpoint: Endpoint) -> dict[str, str]:
    """All that goes with each request, by names in lower case."""
    headers = {"accept": "application/json", "user-agent": "composite-widget"}
    if endpoint.model.provider == "anthropic":
        headers["anthropic-version"] = ANTHROPIC_VERSION
    key = _key_header(endpoint)
    login = {name.lower(): value for name, value in endpoint.login_header.items()}
    model = endpoint.model
    named_key, own = key if model.api_key_env else {}, dict(model.headers or {})
    given = {
        "the address's user and password": login,
        "the key": named_key,
        "the token provider": {"authorization": ""} if model.token_provider else {},
        "the model's headers": own,
    }
    for (first, its), (second, theirs) in combinations(given.items(), 2):
        for name in its.keys() & theirs.keys():
            raise ModelUnusable(
                f"{first.capitalize()} and {second} both need the {name.title()} header. "
                "Give only one of them."
            )
    return headers | key | endpoint.headers_in_environment | named_key | login | own


def _key_header(endpoint: Endpoint) -> dict[str, str]:
    if not endpoint.key:
        return {}
    name = {"azure": "api-key", "anthropic": "x-api-key"}.get(endpoint.model.provider)
    if name is None or endpoint.key_variable in ("AZURE_OPENAI_AD_TOKEN", "ANTHROPIC_AUTH_TOKEN"):
        return {"authorization": f"Bearer {endpoint.key}"}
    return {name: endpoint.key}


def _certificates() -> ssl.SSLContext:
    """The system's, or those in SSL_CERT_FILE or SSL_CERT_DIR."""
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise ModelUnusable(
            "The certificates could not be read. Check SSL_CERT_FILE and SSL_CERT_DIR."
        ) from None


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


def _socks_settings(proxy: str) -> dict[str, Any]:
    """As in the providers' own clients, it is the proxy that looks up the endpoint's name."""
    try:
        url = yarl.URL(proxy)
    except ValueError:
        url = yarl.URL()
    if url.scheme not in _SOCKS_VERSIONS or not url.host:
        raise ModelUnusable("The proxy in the environment is not a valid SOCKS address.")
    return {
        "proxy_type": _SOCKS_VERSIONS[url.scheme],
        "host": url.host,
        "port": url.port or SOCKS_PORT,
        "username": url.user,
        "password": url.password,
        "rdns": url.scheme != "socks4",
    }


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
        if isinstance(cause, aiohttp.ClientSSLError | ssl.SSLCertVerificationError):
            return Fault(Kind.UNREACHABLE, "its TLS certificate or handshake was not accepted")
        if isinstance(cause, _PROXY_ERRORS):
            return Fault(Kind.UNREACHABLE, "the proxy did not pass the request on")
        if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return Fault(Kind.UNREACHABLE)
        cause = cause.__cause__
    return Fault(Kind.DROPPED)
