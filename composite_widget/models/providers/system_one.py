"""The `/v1/systemone` protocol of TypeSafe, llama.cpp and several gateways."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec

from composite_widget.models.connection import ModelUnusable
from composite_widget.models.pricing import Tokens
from composite_widget.models.providers.decision_api import (
    Answer,
    DecisionApi,
    TypedQuestion,
    likeliest,
    yes_or_no,
)
from composite_widget.models.providers.endpoint import PROVIDERS, Endpoint
from composite_widget.text.remedies import Remedy


class _SystemOneUsage(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None


class _SystemOneResponse(msgspec.Struct):
    answers: dict[str, object]
    usage: _SystemOneUsage | None = None


class _Noul(msgspec.Struct):
    type: Literal["noul"]
    noul: float


class _NamedChances(msgspec.Struct):
    type: Literal["choice"]
    choice: str
    probabilities: dict[str, float]


class _NumberedChances(msgspec.Struct):
    type: Literal["score"]
    probabilities: dict[str, float]  # By the level's position, from "0".


class SystemOne(DecisionApi):
    INPUT_FIELD = "state"
    # TypeSafe limits tokens alone. Cloudflare's Clef also limits the questions.
    MAX_QUESTIONS = 64
    MAX_TOKENS = 64_000

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        model = endpoint.model
        # A forgotten address must not send TypeSafe the rows that were meant for one's own server.
        if not (model.base_url or endpoint.is_private or model.model_id.startswith("jev")):
            variable = PROVIDERS[model.provider].address_variable
            raise ModelUnusable(
                f"{model.name} needs an endpoint. " + Remedy.GIVE_ADDRESS(variable=variable)
            )

    @property
    def url(self) -> str:
        address = self.endpoint.address
        if not address.endswith("/systemone"):
            address += "/systemone" if re.search(r"/v\d+$", address) else "/v1/systemone"
        return self.endpoint.with_query(address)

    def body(self, text: str, questions: Sequence[TypedQuestion]) -> dict[str, Any]:
        # The state is one string: servers look for images in one that is a list or an object.
        return {
            "model": self.endpoint.model.model_id,
            "state": text,
            "questions": {question.name: self.written(question) for question in questions},
        }

    @staticmethod
    def written(question: TypedQuestion) -> dict[str, Any]:
        if question.kind == "yes_no":
            return {"type": "noul", "instructions": question.instructions}
        criteria = (
            [meaning or label for label, meaning in question.options]
            if question.kind == "score"
            else {label: meaning or None for label, meaning in question.options}
        )
        return {"type": question.kind, "instructions": question.instructions, "criteria": criteria}

    def split(self, content: bytes) -> tuple[Mapping[str, object], Tokens | None]:
        response = msgspec.json.decode(content, type=_SystemOneResponse)
        usage = response.usage or _SystemOneUsage()
        if not usage.input_tokens:
            return response.answers, None
        return response.answers, Tokens(usage.input_tokens, usage.output_tokens or 0)

    def read(self, answer: object, question: TypedQuestion) -> Answer:
        labels = question.labels
        if question.kind == "yes_no":
            return yes_or_no(msgspec.convert(answer, _Noul).noul)
        if question.kind == "choice":
            named = msgspec.convert(answer, _NamedChances)
            return likeliest(list(named.probabilities.items()), labels, named.choice)
        label_at = {str(position): label for position, label in enumerate(labels)}
        chances = msgspec.convert(answer, _NumberedChances).probabilities
        return likeliest([(label_at.get(at), chance) for at, chance in chances.items()], labels)
