"""A model's tokenizer, which is small enough to fetch and load without the model."""

from pathlib import Path
from typing import Any


class Vocabulary:
    """Reads a `tokenizer.json`, or an uncased BERT's `vocab.txt`. Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

        tokenizer: Any
        if path.suffix == ".txt":
            words = path.read_text("utf-8").rstrip("\n").split("\n")
            tokenizer = Tokenizer(models.WordPiece({word: at for at, word in enumerate(words)}))
            tokenizer.normalizer = normalizers.BertNormalizer()
            tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        else:
            tokenizer = Tokenizer.from_file(str(path))
        self._options = {"add_special_tokens": False}
        if hasattr(tokenizer, "compile"):
            tokenizer.truncation = tokenizer.padding = None
            tokenizer = tokenizer.compile()
            self._options["encode_special_tokens"] = True
        else:  # Before tokenizers 1.0, which transformers does not take yet.
            tokenizer.no_truncation()
            tokenizer.no_padding()
            tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer

    def tokens(self, text: str) -> list[int]:
        """The text's own tokens. A "[SEP]" in it is read as text, not as the end of a text."""
        text.encode()  # Raises for a lone surrogate, which the tokenizer does not explain.
        return list(self._tokenizer.encode(text, **self._options).ids)

    def count(self, text: str) -> int:
        return len(self.tokens(text))
