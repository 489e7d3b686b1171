"""Builds BERT's layers as an ONNX graph. That takes milliseconds, so nothing is converted or stored."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.backends import onnx_format

Floats = NDArray[np.float32]

_OPSETS = {"": 20}  # The first with Gelu.
_ERRORS_ONLY = 3


def bert_session(config: dict[str, Any], weight: Callable[[str], Floats]) -> Any:
    """Makes an ONNX Runtime session, which runs in the calling thread, and may be called from several.

    Its inputs are `embeddings`, a row for each token, and `mask`, which is added to the attention scores of
    each pair of tokens. Its output is the last layer's row for each token.
    """
    # Unless this is set before it is imported, ONNX Runtime reports its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    graph = _Graph(config, weight)
    model = graph.serialized()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # An arena never gives memory back.
    options.enable_mem_pattern = False  # It would keep a plan for each number of tokens.
    options.log_severity_level = _ERRORS_ONLY
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in graph.weights.values()]
    options.add_external_initializers(list(graph.weights), values)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)


class _Graph:
    """Builds the graph. Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weight: Callable[[str], Floats]) -> None:
        self.weights: dict[str, Floats] = {}
        self._config = config
        self._read = weight
        self._nodes: list[bytes] = []

    def serialized(self) -> bytes:
        state = self._norm("embeddings", "embeddings.LayerNorm")
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{layer}")
        return onnx_format.model(self._nodes, self.weights, ("embeddings", "mask"), state, _OPSETS)

    def _layer(self, state: str, name: str) -> str:
        state = self._output(self._attention(state, f"{name}.attention.self"), state, f"{name}.attention")
        return self._output(
            self._node("Gelu", self._linear(state, f"{name}.intermediate.dense")), state, name
        )

    def _attention(self, state: str, name: str) -> str:
        width, heads = self._config["hidden_size"], self._config["num_attention_heads"]

        def by_head(part: str, *axes: int) -> str:
            split = self._reshape(self._linear(state, f"{name}.{part}"), -1, heads, width // heads)
            return self._node("Transpose", split, perm=axes)

        scores = self._node("MatMul", by_head("query", 1, 0, 2), by_head("key", 1, 2, 0))
        scaled = self._node("Mul", scores, self._node("Constant", value_float=(width // heads) ** -0.5))
        shares = self._node("Softmax", self._node("Add", scaled, "mask"))
        mixed = self._node("MatMul", shares, by_head("value", 1, 0, 2))
        return self._reshape(self._node("Transpose", mixed, perm=(1, 0, 2)), -1, width)

    def _output(self, state: str, residual: str, name: str) -> str:
        added = self._node("Add", self._linear(state, f"{name}.output.dense"), residual)
        return self._norm(added, f"{name}.output.LayerNorm")

    def _linear(self, state: str, name: str) -> str:
        return self._node("Gemm", state, *self._weight_and_bias(name), transB=1)

    def _norm(self, state: str, name: str) -> str:
        epsilon = float(self._config["layer_norm_eps"])
        return self._node("LayerNormalization", state, *self._weight_and_bias(name), epsilon=epsilon)

    def _reshape(self, state: str, *shape: int) -> str:
        return self._node("Reshape", state, self._node("Constant", value_ints=shape))

    def _weight_and_bias(self, name: str) -> list[str]:
        names = [f"{name}.weight", f"{name}.bias"]
        self.weights.update({one: self._read(one) for one in names})
        return names

    def _node(self, operator: str, *inputs: str, **attributes: onnx_format.Attribute) -> str:
        result = f"{operator}_{len(self._nodes)}"
        self._nodes.append(onnx_format.node(operator, inputs, result, attributes))
        return result
