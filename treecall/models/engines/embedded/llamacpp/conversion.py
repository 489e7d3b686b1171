"""Converts safetensors, of a model or of a LoRA adapter, to GGUF. Everything here blocks."""

import math
import re
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor

from treecall.cores import usable_cores
from treecall.errors import ModelError
from treecall.models.engines.embedded.files import adapter_base, adapter_config, weight_files
from treecall.models.engines.embedded.llamacpp import quantization
from treecall.models.engines.embedded.llamacpp.cache import made_once, raise_if_set
from treecall.models.engines.embedded.llamacpp.checkpoint import (
    Architecture,
    Unconvertible,
    read_tensor,
    tensors_in,
)
from treecall.models.engines.embedded.llamacpp.vocabulary import Vocabulary
from treecall.progress import showing_progress

_LORA_TENSOR = re.compile(r"base_model\.model\.(model\.layers\.\d+\.\w+\.\w+_proj)\.lora_([AB])\.weight")


def converted_model(name: str, folder: Path, wanted: str, stop: threading.Event) -> Path:
    """Gives a model's GGUF file, converting it on first use, or raises `Unconvertible`."""
    architecture, files = Architecture.read(folder), weight_files(folder)
    tensors = _renamed(tensors_in(files), architecture)
    chosen = quantization.choose(wanted, sum(math.prod(one.shape) for one in tensors.values()))

    def write(target: Path) -> None:
        with closing(gguf.GGUFWriter(target, architecture.name)) as writer:
            Vocabulary(folder).add_to(writer, architecture.config["vocab_size"])
            _describe(writer, architecture)
            _write_weights(writer, tensors, architecture, chosen, f"Converting {name} to {chosen}", stop)

    sources = [*files, *folder.glob("*.json"), *folder.glob("*.jinja")]
    return made_once(f"{Path(name).name}-{chosen}", sources, write, stop)


def converted_adapter(adapter: Path, architecture: Architecture, stop: threading.Event) -> Path:
    """Gives a LoRA adapter's GGUF file, converting it on first use.

    The adapter stays apart from the model: merged, its small changes would be lost in the rounding.
    """
    settings, file = adapter_config(adapter), adapter / "adapter_model.safetensors"
    if settings.get("peft_type") != "LORA" or settings.get("alora_invocation_tokens") or not file.is_file():
        raise Unconvertible("its adapter is not a plain LoRA in safetensors")
    names, converted = architecture.tensor_names(), {}
    for key, tensor in tensors_in([file]).items():
        if (found := _LORA_TENSOR.fullmatch(key)) is None:
            raise Unconvertible(f"its adapter has {key}, which is not part of a plain LoRA")
        module, half, weights = found[1], found[2], read_tensor(tensor)
        if (name := names.get_name(module)) is None or not _fits(name, half, weights.shape, architecture):
            raise ModelError(f"the adapter {adapter} does not fit this model; name {adapter_base(adapter)}")
        if half == "B":
            scale = _lora_scale(settings, module, rank=weights.shape[1])
            weights = architecture.in_rope_order(f"{name}.weight", weights * np.float32(scale))
        converted[f"{name}.weight.lora_{half.lower()}"] = weights

    def write(target: Path) -> None:
        with closing(gguf.GGUFWriter(target, architecture.name)) as writer:
            writer.add_type(gguf.GGUFType.ADAPTER)
            writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
            writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, 0)  # Not scaled again.
            for name, weights in converted.items():
                writer.add_tensor(name, weights)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()

    return made_once(f"{adapter.name}-lora", [file, adapter / "adapter_config.json"], write, stop)


def _fits(name: str, half: str, shape: tuple[int, ...], architecture: Architecture) -> bool:
    width, inner = architecture.config["hidden_size"], architecture.config["intermediate_size"]
    queries, keys = (heads * architecture.head_size for heads in (architecture.heads, architecture.key_heads))
    rows, columns = {
        "attn_q": (queries, width),
        "attn_k": (keys, width),
        "attn_v": (keys, width),
        "attn_output": (width, queries),
        "ffn_down": (width, inner),
    }.get(name.rpartition(".")[2], (inner, width))
    return bool(shape[1] == columns if half == "A" else shape[0] == rows)


def _lora_scale(settings: Mapping[str, Any], module: str, rank: int) -> float:
    patterns = (settings.get("alpha_pattern") or {}).items()
    own = (alpha for pattern, alpha in patterns if re.fullmatch(rf"(.*\.)?({pattern})", module))
    return float(next(own, settings["lora_alpha"])) / (
        math.sqrt(rank) if settings.get("use_rslora") else rank
    )


def _renamed(tensors: Mapping[str, LocalTensor], architecture: Architecture) -> dict[str, LocalTensor]:
    names, renamed = architecture.tensor_names(), {}
    for key, tensor in tensors.items():
        is_tied = key == "lm_head.weight" and architecture.config.get("tie_word_embeddings")
        if is_tied or key.endswith(".inv_freq"):
            continue
        if (name := names.get_name(key, try_suffixes=(".weight",))) is None:
            raise Unconvertible(f"llama.cpp has no place for its tensor {key}")
        renamed[name] = tensor
    return renamed


def _describe(writer: gguf.GGUFWriter, architecture: Architecture) -> None:
    config = architecture.config
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_head_count(architecture.heads)
    writer.add_head_count_kv(architecture.key_heads)
    writer.add_key_length(architecture.head_size)
    writer.add_value_length(architecture.head_size)
    writer.add_rope_dimension_count(architecture.head_size)
    writer.add_rope_freq_base(architecture.rope["rope_theta"])
    if architecture.rope_type == "linear":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(architecture.rope["factor"])


def _write_weights(
    writer: gguf.GGUFWriter,
    tensors: Mapping[str, LocalTensor],
    architecture: Architecture,
    chosen: str,
    label: str,
    stop: threading.Event,
) -> None:
    """Quantizes the tensors and writes the GGUF file.

    One tensor is in memory at a time, so the file's table of tensors is written before any is read.
    """
    layers = architecture.config["num_hidden_layers"]
    types = {name: quantization.type_of(name, one.shape, chosen, layers) for name, one in tensors.items()}
    for name, tensor in tensors.items():
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, types[name])
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), math.prod(shape), types[name])
    divisors = architecture.rope_divisors() if architecture.rope_type == "llama3" else None
    if divisors is not None:
        writer.add_tensor_info("rope_freqs.weight", divisors.shape, divisors.dtype, divisors.nbytes)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    with ThreadPoolExecutor(usable_cores()) as threads, showing_progress(label, len(tensors)) as advance:
        for done, (name, tensor) in enumerate(tensors.items(), 1):
            raise_if_set(stop)
            weights = architecture.in_rope_order(name, read_tensor(tensor))
            writer.write_tensor_data(quantization.quantize(weights, types[name], threads))
            advance(done)
    if divisors is not None:
        writer.write_tensor_data(divisors)
