"""Google's Vertex AI: Claude by Anthropic's own API, and other models by Chat Completions."""

from functools import cached_property
from urllib.parse import quote

from composite_widget.models.providers.anthropic_messages import (
    ANTHROPIC_VERSION,
    AnthropicMessages,
)
from composite_widget.models.providers.api import Api, Payload, Question
from composite_widget.models.providers.chat_completions import ChatCompletions
from composite_widget.models.providers.endpoint import Endpoint

_OPENAI_STYLE = "/endpoints/openapi"


def vertex_api(endpoint: Endpoint) -> Api:
    is_claude = endpoint.model.model_id.removeprefix("anthropic/").startswith("claude")
    return VertexClaude(endpoint) if is_claude else VertexChat(endpoint)


def _location_of(endpoint: Endpoint) -> str:
    return endpoint.address.removesuffix("/chat/completions").removesuffix(_OPENAI_STYLE)


class VertexChat(ChatCompletions):
    @cached_property
    def url(self) -> str:
        path = f"{_OPENAI_STYLE}/chat/completions"
        return self.endpoint.with_query(_location_of(self.endpoint) + path)

    def payload(self, question: Question) -> Payload:
        payload, model_id = super().payload(question), self.endpoint.model.model_id
        payload.body["model"] = model_id if "/" in model_id else f"google/{model_id}"
        return payload


class VertexClaude(AnthropicMessages):
    @cached_property
    def url(self) -> str:
        model_id = quote(self.endpoint.model.model_id.removeprefix("anthropic/"), safe="@")
        path = f"/publishers/anthropic/models/{model_id}:rawPredict"
        return self.endpoint.with_query(_location_of(self.endpoint) + path)

    def payload(self, question: Question) -> Payload:
        payload = super().payload(question)
        del payload.body["model"]
        payload.body.setdefault("anthropic_version", ANTHROPIC_VERSION)
        return payload
