"""Any request through the sender, over real HTTP: forms, headers, proxies and certificates."""

import asyncio
import ssl
import subprocess

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

import composite_widget as cw
from composite_widget.models.connection import CallFailed, ModelUnusable, Spent
from composite_widget.models.providers import clients, health
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.sender import PlainCall, Sender
from composite_widget.models.providers.transport import HttpRequest, Upload
from composite_widget.runtime.control import Outbox
from tests.support.judging import rows, run


@pytest.fixture(autouse=True)
def quick_and_direct(monkeypatch):
    monkeypatch.setattr(health, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(health, "UNREACHABLE_AT_FIRST_SECONDS", 0.01)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def exchange(handler, method, *, tls=None, is_repeatable=True, **body):
    async def main():
        server = RawTestServer(handler)
        await server.start_server(ssl=tls)
        url = str(server.make_url("/v1"))
        sender = Sender(Endpoint.of(cw.Model("openai:judge", url)), Outbox())
        try:
            call = PlainCall(HttpRequest(method, url, **body), is_repeatable)
            return await sender.send(call, Spent())
        finally:
            await sender.close()
            await server.close()

    return asyncio.run(main())


async def hello(request):
    return web.Response(text=request.method, headers={"X-Request-Id": "7"})


def test_a_response_has_its_headers():
    response = exchange(hello, "GET")
    assert (response.content, response.headers["x-request-id"]) == (b"GET", "7")


def test_a_form_is_whole_when_it_is_sent_again():
    received = []

    async def handler(request):
        form = await request.post()
        with form["file"].file as file:
            received.append((form["purpose"], form["file"].filename, file.read()))
        return web.Response(status=500 if len(received) == 1 else 200)

    exchange(handler, "POST", form={"purpose": "batch", "file": Upload("a.jsonl", b"{}\n")})
    assert received == [("batch", "a.jsonl", b"{}\n")] * 2


@pytest.mark.filterwarnings("error::ResourceWarning")
def test_a_large_body_arrives_whole():
    async def handler(request):
        return web.Response(text=f"{request.content_type} {len(await request.content.read())}")

    assert exchange(handler, "POST", json=b"1" * 2**21).content == b"application/json 2097152"


def test_a_call_that_may_have_been_taken_is_repeated_only_if_that_is_harmless():
    statuses = [429, 500, 200]

    async def handler(request):
        return web.Response(status=statuses.pop(0))

    with pytest.raises(CallFailed, match="HTTP 500"):
        exchange(handler, "POST", json=b"{}", is_repeatable=False)


def test_a_certificate_is_trusted_only_if_the_environment_says_so(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    with pytest.raises(ModelUnusable, match="TLS certificate"):
        exchange(hello, "GET", tls=tls)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert exchange(hello, "GET", tls=tls).status == 200


def test_rows_go_by_way_of_the_proxy(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.root_url.replace("//", "//me:word@"))
    result = run(server, rows(1), model=cw.Model("openai:judge", "http://model.invalid/v1"))
    assert result.score.notna().all()
    headers = server.requests[0].headers
    assert (headers["host"], headers["proxy-authorization"]) == (
        "model.invalid",
        "Basic bWU6d29yZA==",
    )


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_direct"),
    [
        ("a.model.invalid", "", False),
        ("a.model.invalid", "other.invalid, model.invalid", True),
        ("a.model.invalid", "*.model.invalid", True),
        ("a.model.invalid", "other.invalid,*", True),
        ("amodel.invalid", "model.invalid", False),
        ("192.0.2.7:8000", "192.0.2.0/24", True),
        ("192.0.2.7:8000", "198.51.100.0/24", False),
        ("localhost:8000", "", True),
    ],
)
def test_which_hosts_are_reached_directly(monkeypatch, host, no_proxy, is_direct):
    monkeypatch.setenv("ALL_PROXY", "proxy.invalid:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    proxy = clients._proxy_for(Endpoint.of(cw.Model("openai:judge", f"https://{host}/v1")))
    assert proxy == (None if is_direct else "http://proxy.invalid:3128")
