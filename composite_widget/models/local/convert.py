"""Turn a Llama or SmolLM checkpoint into a GGUF file, a few rows at a time."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from composite_widget.models.connection import ModelUnusable

Type = gguf.GGMLQuantizationType

_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_STORED_AS = {"BF16": Type.BF16, "F16": Type.F16, "F32": Type.F32}
# llama.cpp names each way of splitting text; a checkpoint's first splitting step tells which.
_SPLITTERS = {"Digits": "smollm", "Split": "llama-bpe"}
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class _Tensor:
    name: str
    stored: NDArray[np.uint8]
    stored_as: Type
    shape: tuple[int, ...]
    written_as: Type

    @property
    def byte_shape(self) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(self.shape, self.written_as)

    @property
    def size(self) -> int:
        return int(np.prod(self.byte_shape))


def check_convertible(folder: Path) -> None:
    """Needs only the small files, so a checkpoint is refused before its weights are fetched."""
    config = _read_json(folder / "config.json")
    if (
        config.get("model_type") not in _ARCHITECTURES
        or config.get("rope_scaling")
        or config.get("attention_bias")
        or _splitter(_read_json(folder / "tokenizer.json")) is None
    ):
        raise ModelUnusable(
            "Only SmolLM and plain Llama checkpoints can be converted. "
            "Name a GGUF file or repository of this model instead."
        )


def convert(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    check_convertible(folder)
    config = _read_json(folder / "config.json")
    architecture = _ARCHITECTURES[config["model_type"]]
    tensors = list(_tensors(folder, architecture, config["num_hidden_layers"]))
    heads = {"attn_q": config["num_attention_heads"], "attn_k": _key_heads(config)}

    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    try:
        _add_shape(writer, config)
        _add_vocabulary(writer, folder, config["vocab_size"])
        for tensor in tensors:
            writer.add_tensor_info(
                tensor.name, tensor.byte_shape, np.dtype(np.uint8), tensor.size, tensor.written_as
            )
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done, total = 0, sum(tensor.size for tensor in tensors)
        for tensor in tensors:
            writer.write_tensor_data(_encoded(tensor, heads.get(tensor.name.split(".")[-2])))
            done += tensor.size
            on_progress(done, total)
    finally:
        writer.close()


def _tensors(folder: Path, architecture: gguf.MODEL_ARCH, layers: int) -> Iterator[_Tensor]:
    names = gguf.get_tensor_name_map(architecture, layers)
    for file in sorted(folder.glob("*.safetensors")):
        for source, stored in gguf.utility.SafetensorsLocal(file).tensors.items():
            name = names.get_name(source, try_suffixes=(".weight",))
            if name is None or stored.dtype not in _STORED_AS:
                raise ModelUnusable(f"Cannot convert {source}. Name a GGUF of this model instead.")
            written_as = _precision(name, stored.shape)
            yield _Tensor(
                name, stored.mmap_bytes(), _STORED_AS[stored.dtype], stored.shape, written_as
            )


def _precision(name: str, shape: tuple[int, ...]) -> Type:
    if len(shape) == 1:
        return Type.F32
    # The answer is read from the output layer, so it keeps more bits.
    return Type.Q4_0 if name.startswith("blk.") else Type.Q8_0


def _encoded(tensor: _Tensor, heads: int | None) -> NDArray[np.uint8]:
    rows = tensor.stored.reshape(int(np.prod(tensor.shape[:-1])), -1)
    encoded = np.empty((len(rows), tensor.byte_shape[-1]), np.uint8)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        values = gguf.dequantize(np.asarray(rows[part]), tensor.stored_as)
        encoded[part] = gguf.quantize(values, tensor.written_as).view(np.uint8)
    if heads is None:
        return encoded
    # Checkpoints rotate each head's halves against each other; llama.cpp rotates neighbours.
    return encoded.reshape(heads, 2, -1, encoded.shape[1]).swapaxes(1, 2).reshape(encoded.shape)


def _key_heads(config: dict[str, Any]) -> int:
    return int(config.get("num_key_value_heads", config["num_attention_heads"]))


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_key_heads(config))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_parameters", config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _splitter(tokenizer: dict[str, Any]) -> str | None:
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    byte_level = any(step["type"] == "ByteLevel" for step in steps)
    return _SPLITTERS.get(steps[0]["type"]) if byte_level else None


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    tokens = [f"[PAD{number}]" for number in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number], kinds[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = (
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        )
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(str(_splitter(tokenizer)))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    # A chat template writes the opening token itself, where the model has one.
    special.add_special_token = {"bos": False}
    special.add_to_gguf(writer, quiet=True)


def _read_json(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_bytes())
    return content
