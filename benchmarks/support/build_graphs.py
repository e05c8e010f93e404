"""Writes the weightless ONNX graphs that the local encoders fill from their checkpoints.

    python -m benchmarks.support.build_graphs

A graph takes rows of tokens that are all of one length, so it has no padding and no mask. Each
weight is an external initializer that has its name in the checkpoint.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from composite_widget.models.local.encoder import GRAPHS, WINDOW

LAYERS, HEADS, WIDTH, INNER = 12, 12, 768, 3072
HEAD_WIDTH = WIDTH // HEADS
BUCKETS = 256  # DeBERTa's relative positions on each side of a token


class Graph:
    """Nodes and initializers. A value is its name; states are shaped (all tokens, WIDTH)."""

    def __init__(self, epsilon: float) -> None:
        self.epsilon = epsilon
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: dict[str, TensorProto] = {}
        self.shape = self.op("Shape", "tokens")
        self.length = self.op("Gather", self.shape, self.constant(1))

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: object, dtype: type = np.int64) -> str:
        name = f"c{len(self.initializers)}"
        self.initializers[name] = numpy_helper.from_array(np.array(value, dtype), name)
        return name

    def weight(self, name: str, *shape: int, dtype: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, dims=shape, data_type=dtype)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="checkpoint")
        self.initializers[name] = tensor
        return name

    def linear(self, states: str, name: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        weight = self.weight(f"{name}.weight", outputs, inputs)
        return self.op("Gemm", states, weight, self.weight(f"{name}.bias", outputs), transB=1)

    def norm(self, states: str, name: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{p}", WIDTH) for p in ("weight", "bias"))
        return self.op("LayerNormalization", states, scale, bias, epsilon=self.epsilon)

    def flat(self, states: str) -> str:
        return self.op("Reshape", states, self.constant([-1, WIDTH]))

    def by_row(self, states: str, *last: int) -> str:
        """Reshaped to (rows, length, *last)."""
        shape = self.op("Concat", self.shape, self.constant(last), axis=0)
        return self.op("Reshape", states, shape)

    def by_head(self, states: str) -> str:
        return self.op("Transpose", self.by_row(states, HEADS, HEAD_WIDTH), perm=[0, 2, 1, 3])

    def mirrored(self, matrices: str) -> str:
        return self.op("Transpose", matrices, perm=[0, 1, 3, 2])

    def first_token(self, states: str) -> str:
        return self.op("Gather", self.by_row(states, WIDTH), self.constant(0), axis=1)

    def positions(self) -> str:
        return self.op("Range", self.constant(0), self.length, self.constant(1))

    def rest_of_layer(self, name: str, states: str, logits: str, values: str, last: bool) -> str:
        """From the attention logits to the layer's output."""
        mixed = self.op("MatMul", self.op("Softmax", logits), values)
        mixed = self.flat(self.op("Transpose", mixed, perm=[0, 2, 1, 3]))
        if last:  # The classifier reads only the first token.
            mixed, states = self.first_token(mixed), self.first_token(states)
        mixed = self.linear(mixed, f"{name}.attention.output.dense")
        states = self.norm(self.op("Add", mixed, states), f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(states, f"{name}.intermediate.dense", outputs=INNER))
        outer = self.linear(inner, f"{name}.output.dense", inputs=INNER)
        return self.norm(self.op("Add", outer, states), f"{name}.output")

    def model(self, output: str) -> onnx.ModelProto:
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info("tokens", TensorProto.INT64, ["rows", "length"])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["rows", "labels"])],
            list(self.initializers.values()),
        )
        return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])


def bert(labels: int) -> onnx.ModelProto:
    """BERT-base over one text, with an independent probability for each label."""
    g = Graph(epsilon=1e-12)
    states = g.op(
        "Gather", g.weight("bert.embeddings.word_embeddings.weight", 30522, WIDTH), "tokens"
    )
    for table, size, index in (
        ("position", WINDOW, g.positions()),
        ("token_type", 2, g.constant(0)),
    ):
        weight = g.weight(f"bert.embeddings.{table}_embeddings.weight", size, WIDTH)
        states = g.op("Add", states, g.op("Gather", weight, index))
    states = g.norm(g.flat(states), "bert.embeddings")
    for layer in range(LAYERS):
        name = f"bert.encoder.layer.{layer}"
        queries, keys, values = (
            g.by_head(g.linear(states, f"{name}.attention.self.{part}"))
            for part in ("query", "key", "value")
        )
        logits = g.op("MatMul", queries, g.mirrored(keys))
        logits = g.op("Mul", logits, g.constant(HEAD_WIDTH**-0.5, np.float32))
        states = g.rest_of_layer(name, states, logits, values, layer == LAYERS - 1)
    pooled = g.op("Tanh", g.linear(states, "bert.pooler.dense"))
    return g.model(g.op("Sigmoid", g.linear(pooled, "classifier", outputs=labels)))


def relative_buckets() -> np.ndarray:
    """The row of DeBERTa's position table for each distance from 1 - WINDOW to WINDOW - 1.
    Near distances have a row each, and far ones share rows on a log scale."""
    distance = np.arange(1 - WINDOW, WINDOW)
    near = BUCKETS // 2
    growth = np.log(np.maximum(abs(distance), near) / near) / np.log((WINDOW - 1) / near)
    far = np.sign(distance) * (np.ceil(growth * (near - 1)) + near)
    return np.where(abs(distance) <= near, distance, far) + BUCKETS


def deberta(labels: int) -> onnx.ModelProto:
    """DeBERTa-v3-base over a pair of texts, with probabilities that sum to 1."""
    g = Graph(epsilon=1e-7)
    name = "deberta.embeddings.word_embeddings.weight"
    words = g.op("Gather", g.weight(name, 128100, WIDTH, dtype=TensorProto.FLOAT16), "tokens")
    states = g.norm(g.flat(g.op("Cast", words, to=TensorProto.FLOAT)), "deberta.embeddings")

    positions = g.positions()
    distance = g.op("Sub", g.op("Unsqueeze", positions, g.constant([1])), positions)
    offset = g.op("Add", distance, g.constant(WINDOW - 1))
    buckets = g.op("Gather", g.constant(relative_buckets()), offset)
    # Short rows reach few buckets, so only that part of the table is multiplied.
    low, high = (
        g.op("Reshape", g.op(end, buckets), g.constant([1])) for end in ("ReduceMin", "ReduceMax")
    )
    high = g.op("Add", high, g.constant(1))
    buckets = g.op("Cast", g.op("Sub", buckets, low), to=TensorProto.INT32)
    rows = g.op("Shape", "tokens", end=1)
    every_head = g.op("Concat", rows, g.constant([HEADS, 1, 1]), axis=0)
    from_query = g.op("Expand", buckets, every_head)
    from_key = g.op("Expand", g.op("Transpose", buckets), every_head)
    table = g.weight("deberta.encoder.rel_embeddings.weight", 2 * BUCKETS, WIDTH)
    table = g.norm(table, "deberta.encoder")

    def against_positions(content: str, projection: str, index: str) -> str:
        # The projected table is constant, so the runtime works it out once, on loading.
        heads = g.op("Reshape", g.linear(table, projection), g.constant([-1, HEADS, HEAD_WIDTH]))
        reached = g.op(
            "Slice", g.op("Transpose", heads, perm=[1, 2, 0]), low, high, g.constant([2])
        )
        return g.op("GatherElements", g.op("MatMul", content, reached), index, axis=3)

    for layer in range(LAYERS):
        name = f"deberta.encoder.layer.{layer}"
        query, key, value = (f"{name}.attention.self.{p}_proj" for p in ("query", "key", "value"))
        queries, keys, values = (g.by_head(g.linear(states, p)) for p in (query, key, value))
        logits = g.op("MatMul", queries, g.mirrored(keys))
        logits = g.op("Add", logits, against_positions(queries, key, from_query))
        logits = g.op("Add", logits, g.mirrored(against_positions(keys, query, from_key)))
        logits = g.op("Mul", logits, g.constant((3 * HEAD_WIDTH) ** -0.5, np.float32))
        states = g.rest_of_layer(name, states, logits, values, layer == LAYERS - 1)
    pooled = g.op("Gelu", g.linear(states, "pooler.dense"))
    return g.model(g.op("Softmax", g.linear(pooled, "classifier", outputs=labels)))


def graphs() -> dict[str, bytes]:
    """Each file's content. The number in its name is how many labels it gives."""
    models = {"deberta2.onnx": deberta(2), "bert6.onnx": bert(6)}
    return {name: model.SerializeToString() for name, model in models.items()}


if __name__ == "__main__":
    for name, content in graphs().items():
        (GRAPHS / name).write_bytes(content)
