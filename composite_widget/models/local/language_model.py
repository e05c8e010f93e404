"""A language model on this machine: put messages to it, and read its next word or its reply."""

import asyncio
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from composite_widget.evals.model import Model
from composite_widget.models.connection import CallFailed, ChatConnection, Message, Spent
from composite_widget.models.local.server import Interrupt, Server
from composite_widget.models.local.source import Source, source_of
from composite_widget.models.local.vocabulary import Vocabulary
from composite_widget.models.pricing import Tokens
from composite_widget.runtime.control import OnSetup
from composite_widget.runtime.thread_pool import ThreadPool
from composite_widget.text.phrases import encodable

T = TypeVar("T")

# Two, so that a judge and a simulated customer do not unload each other at every turn.
_KEPT = 2
_SLOT = re.compile(r"@@(\d+)@@")
# SmolLM3's template otherwise writes today's date, and a verdict must not depend on the day.
_PLAIN_SYSTEM = "/system_override"
_WORDS_READ = 40
# Text of more is refused without the cost of splitting it.
_MOST_CHARACTERS_A_TOKEN = 16
_vocabulary_in = lru_cache(1)(Vocabulary)


class TooLong(CallFailed):
    def __init__(self, size: str) -> None:
        super().__init__(
            f"The input has {size}, more than the embedded model can read; choose a larger model."
        )


class LocalLanguageModel(ChatConnection):
    """The weights stay loaded for the next run, and go when the process does."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.source = source_of(model)

    @property
    def name(self) -> str:
        """The model that really answers, so that a saved result outlasts a change of default."""
        return f"local:{self.source.name}"

    @cached_property
    def identity(self) -> str:
        return self.source.identity

    def download_bytes(self) -> int:
        from composite_widget.models.local.fetch import bytes_to_fetch

        return bytes_to_fetch(self.source)

    def exceeds(self, texts: Collection[str], limit: int) -> str | None:
        """The texts' size in words, if it is known to be over `limit` tokens without the model."""
        if sum(len(text.encode(errors="replace")) for text in texts) <= limit:
            return None
        if (characters := sum(map(len, texts))) > limit * _MOST_CHARACTERS_A_TOKEN:
            return f"{characters:,} characters"
        if self._vocabulary is None:
            return None
        tokens = sum(self._vocabulary.count(encodable(text)) for text in texts)
        return f"{tokens:,} tokens" if tokens > limit else None

    @cached_property
    def _vocabulary(self) -> Vocabulary | None:
        from composite_widget.models.local.fetch import tokenizer_path

        path = tokenizer_path(self.source)
        return _vocabulary_in(path) if path else None

    async def prepare(self, on_setup: OnSetup) -> None:
        await MODELS.use(self.source, lambda server, interrupt: None, on_setup)

    async def read(self, work: Callable[["Completer"], T], spent: Spent | None = None) -> T:
        """Do `work` on the model's thread, when its turn comes."""
        return await MODELS.use(
            self.source, lambda server, interrupt: work(Completer(server, interrupt, spent)), None
        )

    async def chat(
        self, messages: Sequence[Message], *, max_tokens: int, seed: int, spent: Spent | None = None
    ) -> str:
        return await self.read(lambda model: model.reply(messages, max_tokens, seed), spent)


class Completer:
    """One call's use of a server. Its tokens are added to `spent`."""

    def __init__(self, server: Server, interrupt: Interrupt, spent: Spent | None = None) -> None:
        self._server = server
        self._interrupt = interrupt
        self._spent = spent or Spent()
        properties = self._call("/props", None)
        self._context: int = properties["default_generation_settings"]["n_ctx"]
        self._system_suffix = _PLAIN_SYSTEM if _PLAIN_SYSTEM in properties["chat_template"] else ""

    def count(self, texts: Iterable[str]) -> int:
        return sum(len(self._encode(text)) for text in texts)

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
        self._spent.cut_off = answer["tokens_predicted"] >= max_tokens
        return str(answer["content"]).strip()

    def _complete(self, messages: Sequence[Message], *, n_predict: int, **sampling: float) -> Any:
        prompt = self.encoded(messages)
        room = self._context - n_predict - 1
        if len(prompt) > room:
            raise TooLong(f"{len(prompt):,} tokens")
        answer = self._call("/completion", {"prompt": prompt, "n_predict": n_predict, **sampling})
        self._spent.add(
            Tokens(len(prompt), answer["tokens_predicted"], answer["timings"]["cache_n"])
        )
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


class _LoadedModels:
    """The models that this process has loaded, and the one thread that uses them."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._thread = ThreadPool(1, thread_name_prefix="embedded-model")
        self._servers: dict[str, Server] = {}

    async def use(
        self, source: Source, work: Callable[[Server, Interrupt], T], on_setup: OnSetup | None
    ) -> T:
        """Do `work` when its turn comes, whichever event loop asks."""
        loop = asyncio.get_running_loop()
        interrupt = Interrupt()
        report = interrupt.reporter(on_setup)
        try:
            return await loop.run_in_executor(
                self._thread, lambda: work(self._server(source, report), interrupt)
            )
        except asyncio.CancelledError:
            interrupt.stop()
            raise

    def _server(self, source: Source, report: OnSetup) -> Server:
        server = self._servers.pop(source.identity, None)
        if server is None or not server.running:
            from composite_widget.models.local.fetch import gguf_path

            path = gguf_path(source, report)
            report(f"Loading {source.name}", 0, 1)
            while len(self._servers) >= _KEPT:
                self._servers.pop(next(iter(self._servers))).close()
            server = Server(path)
        self._servers[source.identity] = server
        return server


MODELS = _LoadedModels()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=MODELS.forget)
