"""Chooses the type that each tensor is stored in, and rounds its weights to that type."""

import ctypes
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cache
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from numpy.typing import NDArray

from treecall.errors import ModelError
from treecall.models.engines.embedded.llamacpp.checkpoint import Floats

_TYPES = {"q4_k_m": Type.Q4_K, "q4_0": Type.Q4_0, "q8_0": Type.Q8_0, "f16": Type.F16}
# A smaller model is quick enough with 8 bits, and loses more than a large one with 4.
_FOUR_BITS_FROM_PARAMETERS = 2_000_000_000
_ROWS_AT_ONCE = 256


def choose(wanted: str, parameters: int) -> str:
    if wanted == "auto":
        return "q8_0" if parameters < _FOUR_BITS_FROM_PARAMETERS else "q4_k_m" if _native() else "q4_0"
    if wanted == "q4_k_m" and not _native():
        raise ModelError(
            "this platform's build of llama.cpp cannot make q4_k_m; set model.quantization: q4_0"
        )
    return wanted


def type_of(name: str, shape: tuple[int, ...], quantization: str, layers: int) -> Type:
    if len(shape) == 1:
        return Type.F32
    wanted = _TYPES[quantization]
    if wanted is Type.Q4_K and _is_sensitive(name, layers):
        wanted = Type.Q6_K
    elif wanted is Type.Q4_0 and not name.startswith("blk."):
        wanted = Type.Q8_0
    # A row has to be a whole number of blocks.
    return next(
        one for one in (wanted, Type.Q8_0, Type.F16) if shape[-1] % gguf.GGML_QUANT_SIZES[one][0] == 0
    )


def quantize(weights: Floats, kind: Type, threads: Executor) -> NDArray[np.uint8]:
    def rows_from(start: int) -> NDArray[np.uint8]:
        rows = np.ascontiguousarray(weights[start : start + _ROWS_AT_ONCE])
        if (native := _native()) is None or kind not in (Type.Q4_K, Type.Q6_K):
            return gguf.quantize(rows, kind).view(np.uint8)
        packed = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, kind), np.uint8)
        native(kind.value, rows.ctypes.data, packed.ctypes.data, 0, *rows.shape, None)
        return packed

    return np.concatenate(list(threads.map(rows_from, range(0, len(weights), _ROWS_AT_ONCE))))


def _is_sensitive(name: str, layers: int) -> bool:
    """Says whether a tensor gets more bits, by the rule of llama.cpp's Q4_K_M.

    The embeddings do, and so do two projections in the outer layers and in every third.
    """
    if not name.startswith("blk."):
        return True
    _, number, part, _ = name.split(".")
    layer, edge = int(number), layers // 8
    is_chosen = layer < edge or layer >= 7 * layers // 8 or (layer - edge) % 3 == 2
    return is_chosen and part in ("attn_v", "ffn_down")


@cache
def _native() -> Callable[..., Any] | None:
    """Gives ggml's own quantizer, or None if the binding's library does not export it.

    It is needed for K-quants, which the `gguf` package cannot make.
    """
    from xllamacpp import xllamacpp

    function = getattr(ctypes.CDLL(xllamacpp.__file__), "ggml_quantize_chunk", None)
    if function is not None:
        pointer, number = ctypes.c_void_p, ctypes.c_int64
        function.argtypes = [ctypes.c_int, pointer, pointer, number, number, number, pointer]
        function.restype = ctypes.c_size_t
    return function
