"""A real model small enough for CI. Its verdicts are no better than chance."""

from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from composite_widget.models.local.fetch import gguf_path
from composite_widget.models.local.server import Server
from composite_widget.models.local.source import HubSource

TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@dataclass(frozen=True)
class Endpoint:
    """`base_url` is what OpenAI's client takes, and `root_url` what Anthropic's does."""

    root_url: str
    api_key: str

    @property
    def base_url(self):
        return f"{self.root_url}/v1"


@cache
def tiny_gguf():
    return gguf_path(HubSource(TINY_MODEL), lambda doing, done, total: None)


@contextmanager
def tiny_server():
    server = Server(tiny_gguf(), loopback=True)
    try:
        yield Endpoint(server.address, server.key)
    finally:
        server.close()
