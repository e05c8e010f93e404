"""Sentence embeddings by all-MiniLM-L6-v2, on this machine."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from composite_widget.catalog.checks.definition import OnSetup
from composite_widget.catalog.checks.helpers.check_scores import shown
from composite_widget.models.local.onnx_runtime import onnx_runtime
from composite_widget.models.local.source import HubSource
from composite_widget.scoring.arrays import Floats

SOURCE = HubSource(
    "Xenova/all-MiniLM-L6-v2", revision="751bff37182d3f1213fa05d7196b954e230abad9", size=91_000_000
)
DIMENSIONS = 384
WINDOW = 254  # The model reads 256 tokens, two of which mark the start and the end.
UNKNOWN_TOKEN = 100
TOKENS_AT_ONCE = 2048
TEXTS_KEPT = 5000


class Embedder:
    def __init__(self, model_path: str, tokenizer_path: str) -> None:
        from tokenizers import Tokenizer

        onnxruntime = onnx_runtime()
        options = onnxruntime.SessionOptions()
        # Threads that spin while idle would take cores from the run's other children.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(model_path, options, ["CPUExecutionProvider"])
        tokenizer: Any = Tokenizer.from_file(tokenizer_path)
        if hasattr(tokenizer, "compile"):
            tokenizer.truncation = tokenizer.padding = None
            tokenizer = tokenizer.compile()
        else:  # Before tokenizers 1.0, which transformers does not take yet.
            tokenizer.no_truncation()
            tokenizer.no_padding()
        self._tokenizer = tokenizer
        self._recent: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text. Expected texts tend to repeat, so recent ones are kept."""
        if len(self._recent) > TEXTS_KEPT:
            self._recent = {}
        known = self._recent
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, self._means(new), strict=True))
        return np.array([known[text] for text in texts])

    def _means(self, texts: list[str]) -> Floats:
        """The mean over all of a text's tokens, which are read a window at a time."""
        # Windows of one length go together, so none is padded.
        by_length: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for number, text in enumerate(texts):
            text.encode()  # Raises for a lone surrogate, which the tokenizer does not explain.
            first, *ids, last = self._tokenizer.encode(text).ids
            if 2 * ids.count(UNKNOWN_TOKEN) >= len(ids) > 0:  # Any two such texts would be alike.
                raise ValueError(
                    f"all-MiniLM-L6-v2 is for English, and has no word for most of {shown(text)}."
                )
            for start in range(0, len(ids) or 1, WINDOW):
                window = [first, *ids[start : start + WINDOW], last]
                by_length[len(window)].append((number, window))
        sums = np.zeros((len(texts), DIMENSIONS))
        for length, windows in by_length.items():
            at_once = TOKENS_AT_ONCE // length
            for start in range(0, len(windows), at_once):
                numbers, batch = zip(*windows[start : start + at_once], strict=True)
                np.add.at(sums, list(numbers), self._summed_states(batch))
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def _summed_states(self, windows: Sequence[list[int]]) -> Floats:
        ids = np.array(windows, dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        sums: Floats = self._session.run(None, inputs)[0].sum(axis=1, dtype=np.float64)
        return sums


def load_embedder(on_setup: OnSetup) -> None:
    on_setup("Loading all-MiniLM-L6-v2", 0, 0)
    if not embedder.cache_info().currsize:
        _files(on_setup)
    embedder()


@cache
def embedder() -> Embedder:
    return Embedder(*_files(lambda *progress: None))


def _files(on_setup: OnSetup) -> list[str]:
    """The model and its tokenizer, downloaded the first time."""
    from composite_widget.models.local.fetch import pinned_files

    return list(map(str, pinned_files(SOURCE, ("onnx/model.onnx", "tokenizer.json"), on_setup)))
