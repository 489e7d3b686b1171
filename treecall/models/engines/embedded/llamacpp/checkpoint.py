"""Reads a model in transformers' format, and says whether it can be converted. Everything here blocks."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_FLOAT_TYPES = ("F32", "F16", "BF16")


class Unconvertible(Exception):
    """llama.cpp would not compute what transformers does. The message says what stands in the way."""


@dataclass(frozen=True, slots=True)
class Architecture:
    """Holds the `config.json` of a model of the Llama or SmolLM3 kind."""

    kind: gguf.MODEL_ARCH
    config: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Self:
        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") not in _ARCHITECTURES:
            raise Unconvertible(f"its architecture is {config.get('model_type')}")
        found = cls(_ARCHITECTURES[config["model_type"]], config)
        for key in ("attention_bias", "mlp_bias", "use_sliding_window", "quantization_config"):
            if config.get(key):
                raise Unconvertible(f"its config sets {key}")
        if config.get("hidden_act", "silu") != "silu":
            raise Unconvertible(f"its activation is {config['hidden_act']}")
        # llama.cpp's SmolLM3 has no scaled positions, and none at all in every fourth layer.
        is_llama = found.kind is gguf.MODEL_ARCH.LLAMA
        if found.rope_type not in (("default", "linear", "llama3") if is_llama else ("default",)):
            raise Unconvertible(f"its positions are scaled by {found.rope_type}")
        if any(bool(used) != (n % 4 != 0) for n, used in enumerate(config.get("no_rope_layers") or (), 1)):
            raise Unconvertible("its config has other no_rope_layers than SmolLM3's")
        return found

    @property
    def name(self) -> str:
        return gguf.MODEL_ARCH_NAMES[self.kind]

    @property
    def heads(self) -> int:
        return int(self.config["num_attention_heads"])

    @property
    def key_heads(self) -> int:
        return int(self.config.get("num_key_value_heads") or self.heads)

    @property
    def head_size(self) -> int:
        return int(self.config.get("head_dim") or self.config["hidden_size"] // self.heads)

    @property
    def rope(self) -> dict[str, Any]:
        """Gives the settings of the rotary position embedding, whichever transformers wrote them.

        transformers 5 writes `rope_parameters`, where 4 wrote `rope_theta` and `rope_scaling`.
        """
        given = self.config.get("rope_parameters") or self.config.get("rope_scaling") or {}
        return {"rope_theta": self.config.get("rope_theta", 10_000.0), **given}

    @property
    def rope_type(self) -> str:
        return str(self.rope.get("rope_type") or self.rope.get("type") or "default")

    def rope_divisors(self) -> Floats:
        """Gives the number by which Llama 3 divides each rotary frequency.

        It slows the long waves by `factor`, leaves the short ones, and blends those between.
        """
        rope = self.rope
        wavelengths = 2 * math.pi * rope["rope_theta"] ** (np.arange(0, self.head_size, 2) / self.head_size)
        turns = rope["original_max_position_embeddings"] / wavelengths
        kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
        return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), dtype=np.float32)

    def tensor_names(self) -> gguf.TensorNameMap:
        return gguf.get_tensor_name_map(self.kind, self.config["num_hidden_layers"])

    def in_rope_order(self, name: str, weights: Floats) -> Floats:
        """Puts the rows of a query or key projection in llama.cpp's order, and leaves other tensors alone.

        transformers rotates a head's two halves against each other, and llama.cpp neighbouring rows.
        """
        heads = {"attn_q": self.heads, "attn_k": self.key_heads}.get(name.split(".")[-2])
        if heads is None:
            return weights
        return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def tensors_in(files: Iterable[Path]) -> dict[str, LocalTensor]:
    found = {name: one for file in files for name, one in SafetensorsLocal(file).tensors.items()}
    for name, tensor in found.items():
        if tensor.dtype not in _FLOAT_TYPES:
            raise Unconvertible(f"its tensor {name} is of type {tensor.dtype}")
    return found


def read_tensor(tensor: LocalTensor) -> Floats:
    rows = tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1)
    return np.asarray(gguf.dequantize(rows, gguf.GGMLQuantizationType[tensor.dtype]), dtype=np.float32)
