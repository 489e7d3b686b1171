"""Writes the few messages of onnx.proto that a graph needs, as bytes.

The `onnx` package would write them, but importing it takes a quarter of the time that a start may take.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Attribute = int | float | tuple[int, ...]

_IR_VERSION = 9
_EXTERNAL = 1
_FLOAT, _INT, _INTS = 1, 2, 7
_DATA_TYPES = {np.dtype(np.float32): 1, np.dtype(np.uint8): 2}


def model(
    nodes: Iterable[bytes],
    weights: Mapping[str, NDArray[Any]],
    inputs: Iterable[str],
    output: str,
    opsets: Mapping[str, int],
) -> bytes:
    """Writes a model whose inputs and output are floats.

    The model only names its weights: the session is given them.
    """
    graph = (
        _field(1, *nodes)
        + _field(2, "graph")
        + _field(5, *(_external_tensor(name, array) for name, array in weights.items()))
        + _field(11, *map(_float_value, inputs))
        + _field(12, _float_value(output))
    )
    imports = (_field(1, domain) + _field(2, version) for domain, version in opsets.items())
    return _field(1, _IR_VERSION) + _field(7, graph) + _field(8, *imports)


def node(operator: str, inputs: Sequence[str], output: str, attributes: Mapping[str, Attribute]) -> bytes:
    """Writes a node. A non-standard operator has its domain first, as in `com.microsoft.Gelu`."""
    domain, _, name = operator.rpartition(".")
    named = (_field(1, key) + _attribute(value) for key, value in attributes.items())
    return _field(1, *inputs) + _field(2, output) + _field(4, name) + _field(5, *named) + _field(7, domain)


def _attribute(value: Attribute) -> bytes:
    if isinstance(value, tuple):
        return _field(8, *value) + _field(20, _INTS)
    if isinstance(value, float):
        return _field(2, value) + _field(20, _FLOAT)
    return _field(3, value) + _field(20, _INT)


def _external_tensor(name: str, array: NDArray[Any]) -> bytes:
    kind = _field(1, *array.shape) + _field(2, _DATA_TYPES[array.dtype])
    return (
        kind + _field(8, name) + _field(13, _field(1, "location") + _field(2, name)) + _field(14, _EXTERNAL)
    )


def _float_value(name: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, _DATA_TYPES[np.dtype(np.float32)])))


def _field(number: int, *values: int | float | str | bytes) -> bytes:
    """Writes a field in the wire format of Protocol Buffers, in which a message is its fields joined."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value % 2**64)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
