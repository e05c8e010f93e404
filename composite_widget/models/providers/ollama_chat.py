"""Ollama's own chat API. Its OpenAI-style one drops what does not fit, and does not say so."""

import re
from functools import cached_property
from typing import ClassVar

import msgspec

from composite_widget.models.pricing import Tokens, tokens_in_messages
from composite_widget.models.providers.api import Completion, Payload, Question, named_by
from composite_widget.models.providers.chat_completions import ChatCompletions
from composite_widget.models.providers.faults import Fault, Kind

# The window that a server has unless it is told otherwise, on a small machine.
_SMALLEST_WINDOW = 4096


class _OllamaMessage(msgspec.Struct):
    content: str = ""
    thinking: str | None = None


class _OllamaResponse(msgspec.Struct):
    message: _OllamaMessage
    done_reason: str | None = None
    prompt_eval_count: int = 0
    eval_count: int = 0


_DECODER = msgspec.json.Decoder(_OllamaResponse, strict=False)


class OllamaChat(ChatCompletions):
    """Behind a proxy that passes on only the OpenAI-style API, that one is used."""

    FEATURES: ClassVar[dict[str, re.Pattern[str]]] = {
        **ChatCompletions.FEATURES,
        "format": named_by("format|schema"),
        "own_api": named_by("/api/chat"),
    }

    # Each change of window reloads the model, so it only grows, and by doubling.
    _window = _SMALLEST_WINDOW

    @cached_property
    def url(self) -> str:
        return self._url_of("/v1/chat/completions")

    def _url_of(self, path: str) -> str:
        root = self.endpoint.address.removesuffix("/v1").removesuffix("/api")
        return self.endpoint.with_query(root + path)

    def payload(self, question: Question) -> Payload:
        if "own_api" in self.rejected:
            return super().payload(question)
        used = {"own_api", "format"} - self.rejected if question.wants_verdict else {"own_api"}
        needed = 1.5 * tokens_in_messages(question.messages) + (question.max_tokens or 0)
        while self._window < needed:
            self._window *= 2
        options = {
            "num_predict": question.max_tokens,
            "num_ctx": self._window if self._window > _SMALLEST_WINDOW else None,
            "seed": question.seed,
            "temperature": 0 if question.is_greedy else None,
        }
        body = {
            "model": self.endpoint.model.model_id,
            "messages": question.messages,
            "stream": False,
            "truncate": False,
            "shift": False,
            "options": {name: value for name, value in options.items() if value is not None},
        }
        if "format" in used:
            body["format"] = question.schema
        return Payload(self._url_of("/api/chat"), body, used)

    def learn_from(self, fault: Fault, used: set[str]) -> bool:
        no_such_path = fault.kind is Kind.NO_MODEL and "model" not in fault.said
        if (no_such_path or fault.kind is Kind.NOT_A_REPLY) and "own_api" in used - self.accepted:
            self.rejected.add("own_api")
            return True
        return super().learn_from(fault, used)

    def read(self, content: bytes, question: Question) -> Completion:
        if "own_api" in self.rejected:
            return super().read(content, question)
        response = _DECODER.decode(content)
        read = response.prompt_eval_count
        return Completion(
            response.message.content,
            Tokens(read, response.eval_count) if read else None,
            cut_off=response.done_reason == "length",
            reasoned=bool(response.message.thinking),
        )
