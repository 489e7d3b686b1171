"""Loads a model's weights in the form that suits this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM
from transformers.utils import logging

from treecall.errors import ModelError
from treecall.extras import require
from treecall.models.engines.embedded.files import adapter_base, adapter_config


def read_model(folder: Path) -> Any:
    with _quiet():
        model, report = AutoModelForCausalLM.from_pretrained(
            folder, dtype="auto", use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    if missing := report["missing_keys"]:
        raise ModelError(f"the weights in {folder} lack {min(missing)}; download or export the model again")
    return model


def for_training(folder: Path) -> Any:
    model = read_model(folder).to(torch.bfloat16 if has_bfloat16() else torch.float32)
    # Given a slice of the positions, torch would copy the whole of a frozen output layer at every call.
    model.get_output_embeddings().register_forward_pre_hook(
        lambda _, inputs: inputs[0].clone(memory_format=torch.contiguous_format)
    )
    return model


def has_bfloat16() -> bool:
    """Says whether the hardware computes in bfloat16. An adapter's own weights stay float32."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    can_tell = hasattr(torch.cpu, "get_capabilities")  # An older torch cannot.
    return can_tell and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def adapted(model: Any, adapter: Path, *, trainable: bool = False) -> Any:
    require("train", "an adapter on transformers")
    from peft import PeftModel

    try:
        return PeftModel.from_pretrained(model, adapter, is_trainable=trainable)
    except (RuntimeError, ValueError) as error:
        raise ModelError(
            f"the adapter {adapter} does not fit this model; name {adapter_base(adapter)}"
        ) from error


def load_model(folder: Path, adapter: Path | None = None) -> Any:
    model = read_model(folder)
    if adapter:
        adapter_config(adapter)
        # Merged, it costs nothing for each token. In 16 bits, much of it would be rounded away.
        model = adapted(model.float(), adapter).merge_and_unload()
    if torch.cuda.is_available():
        native_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return model.to("cuda", torch.bfloat16 if native_bfloat16 else torch.float16)
    if torch.backends.mps.is_available():
        return model.to("mps", torch.float16)
    return model.float()


@contextmanager
def _quiet() -> Iterator[None]:
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
