"""How llama.cpp is set up. docs/benchmarks.md has the reasons."""

from typing import Any

from joblib import cpu_count

from treecall.config import ModelConfig
from treecall.models.engines.embedded.llamacpp import cache
from treecall.models.engines.embedded.llamacpp.preparing import Prepared

_NO_MMAP, _WARNINGS = 0, 2

TUNING: dict[str, Any] = {
    # llama.cpp rearranges the weights for the processor, and a mapped file would be in memory beside them.
    "load_mode": _NO_MMAP,
    # A request can be cancelled, and another slot gets its turn, only between two batches.
    "n_batch": 256,
    "n_ubatch": 256,
    # Prompts that have lost their slot, for a search that goes back to them or a run with the same tools.
    "cache_ram_mib": 512,
}


def settings_for(prepared: Prepared, config: ModelConfig) -> dict[str, Any]:
    """By the names of llama.cpp's `common_params`."""
    # llama.cpp's own count knows nothing of a container's share, and threads that wait for a core spin.
    threads = config.threads or cpu_count(only_physical_cores=True)
    return {
        "model.path": str(prepared.model),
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
