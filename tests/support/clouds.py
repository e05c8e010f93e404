"""Scripted Bedrock and Vertex endpoints, and the dummy credentials that open them.

Each request is checked against the provider's own description of its API. A fault is a 400 that
starts with "Invalid", which no test expects.
"""

import hashlib
import hmac
import json
import re
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote

import botocore.session
from anthropic.types import MessageParam, message_create_params
from botocore.validate import ParamValidator
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from openai.types.chat import completion_create_params
from pydantic import TypeAdapter

from tests.support.scripted_server import Raw

ACCESS_KEY, SECRET_KEY, SESSION_TOKEN = "AKIDDUMMY", "dummy-secret-key", "dummy-session-token"
REGION = "eu-west-1"
ANTHROPIC_VERSIONS = ("vertex-2023-10-16", "2026-10-21")


def use_aws(monkeypatch, server):
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.root_url)
    monkeypatch.setenv("AWS_REGION", REGION)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)
    monkeypatch.setenv("AWS_SESSION_TOKEN", SESSION_TOKEN)


@cache
def _converse():
    service = botocore.session.Session().get_service_model("bedrock-runtime")
    return service.operation_model("Converse")


def bedrock(then=lambda seen: None):
    def reply(seen):
        shape = _converse().input_shape
        problems = ParamValidator().validate({"modelId": seen.model, **seen.body}, shape)
        roles = [message["role"] for message in seen.body["messages"]]
        if problems.has_errors() or roles != (["user", "assistant"] * len(roles))[: len(roles)]:
            return Raw(400, {"message": f"Invalid: {problems.generate_report()}"})
        if not seen.headers["authorization"].startswith("Bearer") and not _is_signed(seen):
            return Raw(403, {"message": "The request signature we calculated does not match."})
        return then(seen)

    return reply


def _is_signed(seen):
    """Signature Version 4, worked out from the request as it arrived."""
    given = dict(re.findall(r"(\w+)=([^,]+)", seen.headers["authorization"]))
    names, moment = given["SignedHeaders"], seen.headers["x-amz-date"]
    scope = f"{moment[:8]}/{REGION}/bedrock/aws4_request"
    headers = "".join(f"{name}:{seen.headers[name]}\n" for name in names.split(";"))
    request = ["POST", quote(seen.raw_path), "", headers, names, _sha256(seen.content)]
    text = "\n".join(["AWS4-HMAC-SHA256", moment, scope, _sha256("\n".join(request).encode())])
    key = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope.split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return (given["Credential"], given["Signature"]) == (f"{ACCESS_KEY}/{scope}", key.hex())


def _sha256(content):
    return hashlib.sha256(content).hexdigest()


@cache
def _adapter(kind):
    return TypeAdapter(kind)


def _is_valid(kind, body):
    """pydantic drops the fields that a type lacks, and checks an iterable only as it is read."""
    try:
        checked = _adapter(kind).validate_python(body)
        return json.loads(json.dumps(checked, default=list)) == body
    except ValueError:
        return False


def vertex(then=lambda seen: None):
    def reply(seen):
        body = dict(seen.body)
        if seen.path.endswith(":rawPredict"):
            is_valid = body.pop("anthropic_version") in ANTHROPIC_VERSIONS and "model" not in body
            fields = message_create_params.MessageCreateParamsNonStreaming.__annotations__
            is_valid &= body.keys() <= fields.keys()
            is_valid &= all(_is_valid(MessageParam, message) for message in body["messages"])
        else:
            is_valid = _is_valid(completion_create_params.CompletionCreateParamsNonStreaming, body)
        return then(seen) if is_valid else Raw(400, [{"error": {"message": "Invalid body."}}])

    return reply


@cache
def _private_key():
    return rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


@contextmanager
def google_account(monkeypatch, folder, server):
    """A made-up service account, whose tokens come from a loopback port. Yields those issued."""
    tokens = []

    class TokenService(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            tokens.append(f"dummy-token-{len(tokens)}")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"access_token": tokens[-1], "expires_in": 3600}).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), TokenService) as service:
        account = {
            "type": "service_account",
            "project_id": "dummy-project",
            "client_email": "judge@dummy-project.invalid",
            "private_key": _private_key().decode(),
            "token_uri": f"http://127.0.0.1:{service.server_port}/token",
        }
        (folder / "account.json").write_text(json.dumps(account))
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(folder / "account.json"))
        monkeypatch.setenv("GOOGLE_VERTEX_BASE_URL", server.root_url)
        monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "dummy-project")
        monkeypatch.setenv("GOOGLE_CLOUD_LOCATION", "europe-west4")
        threading.Thread(target=service.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield tokens
        finally:
            service.shutdown()
