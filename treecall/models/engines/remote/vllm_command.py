"""Builds the command that serves a model with vLLM."""

import json
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from treecall.errors import ConfigError
from treecall.extras import install_command
from treecall.models.engines.table_adapter import SERVED_AS

LORA_RANKS = (16, 32, 64, 128, 256, 320, 512)
"""vLLM takes only these values for `--max-lora-rank`, from its own default upwards."""

# A pattern in the model's name, its tool parser and its reasoning parser; the first match counts. A wrong
# parser is worse than none, which only means the `json` dialect, so doubtful families get none.
_FAMILIES: tuple[tuple[str, str | None, str | None], ...] = (
    (r"deepseek-r1", None, "deepseek_r1"),
    (r"qwen3\.[5-9]", "qwen3_coder", "qwen3"),
    (r"qwen3-coder", "qwen3_coder", None),
    (r"qwen3-.*instruct", "hermes", None),
    (r"qwen3-.*thinking|qwq-", "hermes", "deepseek_r1"),
    (r"qwen3-", "hermes", "qwen3"),
    (r"qwen2\.5-(?!coder)|hermes-[23]", "hermes", None),
    (r"^(meta-)?llama-3\.[123]-", "llama3_json", None),
    (r"^(meta-)?llama-4-", "llama4_pythonic", None),
    (r"^(mistral-(small|large|nemo)|ministral|devstral)", "mistral", None),
    (r"gpt-oss", "openai", "openai_gptoss"),
    (r"glm-4\.[56]", "glm45", "glm45"),
    (r"glm-(4\.7|5)", "glm47", "glm45"),
    (r"deepseek-v3\.1", "deepseek_v31", "deepseek_v3"),
    (r"deepseek-v3\.2", "deepseek_v32", "deepseek_v3"),
    (r"kimi-k2(\.\d|-thinking)", "kimi_k2", "kimi_k2"),
    (r"minimax-m2", "minimax_m2", "minimax_m2"),
    (r"kimi-k2-instruct", "kimi_k2", None),
    (r"gemma-4-", "gemma4", "gemma4"),
    (r"deepseek-v4\.1", "deepseek_v41", "deepseek_v41"),
    (r"deepseek-v4(?!\.)", "deepseek_v4", "deepseek_v4"),
    (r"kimi-k3", "kimi_k3", "kimi_k3"),
    (r"minimax-m3", "minimax_m3", "minimax_m3"),
    (r"nemotron-3(\.5)?-(nano|super|ultra|lightning)", "qwen3_coder", "nemotron_v3"),
    (r"olmo-3.*-instruct", "olmo3", None),
    (r"olmo-3.*-think", None, "olmo3"),
    (r"seed-oss", "seed_oss", "seed_oss"),
    # `qwen3` reads the same switch as its template. `deepseek_r1` would take a plain answer for a thought.
    (r"smollm3-(?!.*base)", "hermes", "qwen3"),
)


def vllm_command(
    name: str,
    *,
    adapter: Path | None,
    host: str,
    port: int,
    extra: Sequence[str],
    executable: Path | None = None,
    table_adapter: Path | None = None,
) -> list[str]:
    """Gives the command line for vLLM.

    A flag in `extra` replaces ours, and an adapter is served beside the model, under its folder's name.
    """
    given = {_flag_name(word) for word in extra if word.startswith("--")}
    flags = {"host": [host], "port": [str(port)], "enable-prompt-tokens-details": []}
    tool_parser, reasoning_parser = _parsers(name)
    if tool_parser or "tool-call-parser" in given:
        flags["enable-auto-tool-choice"] = []
    if tool_parser:
        flags["tool-call-parser"] = [tool_parser]
    if reasoning_parser:
        flags["reasoning-parser"] = [reasoning_parser]
    adapters = {SERVED_AS: table_adapter.expanduser().resolve()} if table_adapter else {}
    if adapter is not None:
        adapters[(adapter := adapter.expanduser().resolve()).name] = adapter
    flags.update(_lora_flags(adapters) if adapters else {})
    ours = [word for flag, values in flags.items() if flag not in given for word in (f"--{flag}", *values)]
    return [str(executable or _find_vllm()), "serve", name, *ours, *extra]


def parser_flags(name: str) -> list[str]:
    """Gives the parser flags of this model's family, for a member that does not have its name."""
    pairs = zip(("--tool-call-parser", "--reasoning-parser"), _parsers(name), strict=True)
    return [word for flag, parser in pairs if parser for word in (flag, parser)]


def _find_vllm() -> str:
    found = shutil.which("vllm", path=Path(sys.executable).parent) or shutil.which("vllm")
    if found is None:
        raise ConfigError(f"vLLM is not installed; run `{install_command('vllm')}`, or put `vllm` on PATH")
    return found


def _flag_name(word: str) -> str:
    """Gives a flag's plain name, since vLLM takes `--a-b x`, `--a_b=x` and `--no-a-b` for one option."""
    return word.partition("=")[0].replace("_", "-").removeprefix("--").removeprefix("no-")


def _parsers(name: str) -> tuple[str | None, str | None]:
    model = Path(name).name.lower()
    for pattern, tool_parser, reasoning_parser in _FAMILIES:
        if re.search(pattern, model):
            return tool_parser, reasoning_parser
    return None, None


def _lora_flags(adapters: dict[str, Path]) -> dict[str, list[str]]:
    rank = max(map(_rank_of, adapters.values()))
    return {
        "enable-lora": [],
        # The short form, name=path, breaks on a path with a comma or an equals sign.
        "lora-modules": [json.dumps({"name": name, "path": str(path)}) for name, path in adapters.items()],
        "max-loras": [str(len(adapters))],
        "max-lora-rank": [str(min(allowed for allowed in LORA_RANKS if allowed >= rank))],
    }


def _rank_of(adapter: Path) -> int:
    file = adapter / "adapter_config.json"
    try:
        settings = json.loads(file.read_bytes())
        rank = max(map(int, [settings["r"], *(settings.get("rank_pattern") or {}).values()]))
    except OSError as error:
        raise ConfigError(
            f"cannot read {file}: {error.strerror}; give --adapter a LoRA adapter's folder"
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ConfigError(f"{file} gives no rank `r`; give --adapter a LoRA adapter's folder") from error
    if rank > LORA_RANKS[-1]:
        raise ConfigError(f"{file} has rank {rank}; vLLM needs an adapter of rank {LORA_RANKS[-1]} or less")
    return rank
