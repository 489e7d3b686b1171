"""Chooses llama.cpp's settings. docs/benchmarks.md has the reasons."""

import re
from pathlib import Path
from typing import Any

from treecall.config import ModelConfig
from treecall.cores import usable_cores
from treecall.models.engines.embedded.llamacpp import cache
from treecall.models.engines.embedded.llamacpp.compiling import compiled_backend, instruction_sets
from treecall.models.engines.embedded.llamacpp.preparing import Prepared

_NO_MMAP, _WARNINGS = 0, 2

TUNING: dict[str, Any] = {
    # A mapped file cannot have huge pages, and would be in memory beside any weights that are rearranged.
    "load_mode": _NO_MMAP,
    # A request can be cancelled, and another slot gets its turn, only between two batches.
    "n_batch": 256,
    "n_ubatch": 256,
    # Prompts that have lost their slot, for a search that goes back to them or a run with the same tools.
    "cache_ram_mib": 512,
}


def settings_for(prepared: Prepared, config: ModelConfig) -> dict[str, Any]:
    """Gives the settings by the names of llama.cpp's `common_params`, and any compiled `backend`."""
    backend = compiled_backend()
    # llama.cpp's own count knows nothing of a container's share, and threads that wait for a core spin.
    threads = config.threads or usable_cores()
    return {
        "backend": str(backend) if backend else None,
        "model.path": str(prepared.model),
        "no_extra_bufts": _is_faster_as_stored(prepared.model, is_compiled=backend is not None),
        "lora_adapters": [str(prepared.adapter)] if prepared.adapter else [],
        "n_ctx": prepared.context * config.slots,
        "n_parallel": config.slots,
        "cpuparams.n_threads": threads,
        "cpuparams_batch.n_threads": threads,
        "prefill_assistant": False,
        "slot_save_path": f"{cache.folder('prefixes')}/",
        "verbosity": _WARNINGS,
        **TUNING,
    }


def _is_faster_as_stored(model: Path, *, is_compiled: bool) -> bool:
    """Says whether a model runs faster if llama.cpp does not rearrange its weights.

    On x86, llama.cpp multiplies K-quants in tiles unless it has rearranged them, and tiles are faster. AMX
    works only on rearranged weights.
    """
    has = instruction_sets()
    is_k_quant = re.search(r"q\d_k", model.name, re.IGNORECASE) is not None
    return is_k_quant and "avx2" in has and not (is_compiled and "amx_int8" in has)
