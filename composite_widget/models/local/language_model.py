"""Put messages to a loaded model, and read its next word or its whole reply."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from composite_widget.judging.chat import encodable
from composite_widget.models.connection import CallFailed, Message, Tokens
from composite_widget.models.local.server import Interrupt, Server

_SLOT = re.compile(r"@@(\d+)@@")
# SmolLM3's template otherwise writes today's date, and a verdict must not depend on the day.
_PLAIN_SYSTEM = "/system_override"
_WORDS_READ = 40
# Text of more is refused without the cost of splitting it.
_MOST_CHARACTERS_A_TOKEN = 16


class TooLong(CallFailed):
    def __init__(self, size: str) -> None:
        super().__init__(
            f"The input has {size}, more than the embedded model can read; choose a larger model."
        )


class Reader:
    """One call's use of a server. `tokens` adds up what it has cost."""

    def __init__(self, server: Server, interrupt: Interrupt) -> None:
        self._server = server
        self._interrupt = interrupt
        self.tokens = Tokens()
        properties = self._call("/props", None)
        self._context: int = properties["default_generation_settings"]["n_ctx"]
        self._system_suffix = _PLAIN_SYSTEM if _PLAIN_SYSTEM in properties["chat_template"] else ""

    def count(self, values: Mapping[str, str]) -> int:
        return sum(len(self._encode(text)) for text in values.values())

    def next_word(self, messages: Sequence[Message]) -> dict[str, float]:
        """The chance of each likely first word of the reply, in lower case."""
        answer = self._complete(messages, n_predict=1, n_probs=_WORDS_READ, temperature=0)
        chances: dict[str, float] = defaultdict(float)
        for position in answer.get("completion_probabilities", ()):
            for token in position["top_logprobs"]:
                chances[token["token"].strip().casefold()] += math.exp(token["logprob"])
        return dict(chances)

    def reply(self, messages: Sequence[Message], max_tokens: int, seed: int) -> str:
        # llama.cpp's seeds have 32 bits, and the highest means "random".
        answer = self._complete(
            messages, n_predict=max_tokens, seed=seed % (2**32 - 1), temperature=0.6, top_p=0.95
        )
        return str(answer["content"]).strip()

    def _complete(self, messages: Sequence[Message], *, n_predict: int, **sampling: float) -> Any:
        prompt = self.encoded(messages)
        room = self._context - n_predict - 1
        if len(prompt) > room:
            raise TooLong(f"{len(prompt):,} tokens")
        answer = self._call("/completion", {"prompt": prompt, "n_predict": n_predict, **sampling})
        self.tokens += Tokens(len(prompt), answer["tokens_predicted"], answer["timings"]["cache_n"])
        return answer

    def encoded(self, messages: Sequence[Message]) -> list[int]:
        """The template only sees placeholders, so no message can spell one of its tokens."""
        slots = [
            {
                "role": message["role"],
                "content": f"@@{number}@@" + self._system_suffix * (message["role"] == "system"),
            }
            for number, message in enumerate(messages)
        ]
        settings = {"messages": slots, "chat_template_kwargs": {"enable_thinking": False}}
        parts = _SLOT.split(self._call("/apply-template", settings)["prompt"])
        tokens = self._encode(parts[0], parse_special=True, add_special=True)
        for number, frame in zip(parts[1::2], parts[2::2], strict=True):
            tokens += self._encode(messages[int(number)]["content"])
            tokens += self._encode(frame, parse_special=True)
        return tokens

    def _encode(self, text: str, **options: bool) -> list[int]:
        if len(text) > self._context * _MOST_CHARACTERS_A_TOKEN:
            raise TooLong(f"over {len(text) // 1000 * 1000:,} characters")
        body = {"content": encodable(text), "parse_special": False, **options}
        return list(self._call("/tokenize", body)["tokens"])

    def _call(self, route: str, body: dict[str, Any] | None) -> Any:
        return self._server.call(route, body, self._interrupt)
