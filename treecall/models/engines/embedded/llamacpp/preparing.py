"""Turns `model.name` and `model.adapter` into files that llama.cpp loads. Everything here blocks."""

import logging
import threading
from dataclasses import dataclass
from pathlib import Path

from treecall.config import EMBEDDED_MODEL, ModelConfig
from treecall.errors import ModelError
from treecall.models.engines.embedded import files
from treecall.models.engines.embedded.limits import context_size
from treecall.models.engines.embedded.llamacpp.checkpoint import Architecture, Unconvertible
from treecall.models.engines.embedded.llamacpp.conversion import converted_adapter, converted_model
from treecall.models.engines.table_adapter import to_embed

logger = logging.getLogger(__name__)

PUBLISHED = {EMBEDDED_MODEL: "ggml-org/SmolLM3-3B-GGUF"}
"""llama.cpp's own GGUF of the default model is a third of the download, and needs no converting."""


@dataclass(frozen=True, slots=True)
class Prepared:
    model: Path
    adapter: Path | None
    context: int


def prepare(name: str, config: ModelConfig, stop: threading.Event) -> Prepared:
    """Finds, downloads or converts the model and its adapter, and chooses the context's length.

    Raises `Unconvertible` only for a model that transformers could run instead.
    """
    adapter = Path(config.adapter) if config.adapter else to_embed(config)
    if ready := files.gguf_file(name, config.quantization, stop):
        try:
            return Prepared(ready, _adapter(adapter, None, stop), context_size(config, name, None))
        except Unconvertible as reason:
            raise ModelError(
                f"{name} cannot be used so, since {reason}; set model.name to the model's safetensors"
            ) from None
    # Whatever can refuse goes before the long download and the long conversion.
    architecture = _architecture(name)
    adapter = _adapter(adapter, architecture, stop)
    model = _published(name, config.quantization, stop) or converted_model(
        name, files.model_folder(name, stop), config.quantization, stop
    )
    return Prepared(
        model, adapter, context_size(config, name, architecture.config["max_position_embeddings"])
    )


def _architecture(name: str) -> Architecture:
    return Architecture.read(files.model_file(name, "config.json").parent)


def _adapter(adapter: Path | None, architecture: Architecture | None, stop: threading.Event) -> Path | None:
    if adapter is None:
        return None
    if adapter.suffix.lower() == ".gguf" and adapter.is_file():
        return adapter.absolute()
    return converted_adapter(adapter, architecture or _architecture(files.adapter_base(adapter)), stop)


def _published(name: str, quantization: str, stop: threading.Event) -> Path | None:
    """Gives the published GGUF of a model, or None if the model is to be converted here.

    Whoever already has the safetensors gets None, and is spared a download and a question to the hub.
    """
    if name not in PUBLISHED or files.is_at_hand(name):
        return None
    try:
        return files.gguf_file(PUBLISHED[name], quantization, stop)
    except ModelError as error:
        if stop.is_set():
            raise
        logger.info("Downloading and converting %s, since no GGUF of it is to be had: %s", name, error)
        return None
