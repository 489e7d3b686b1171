"""Makes the variants that are compared, which pair every planner with every model."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from treecall.config import Config, ModelConfig, PlannerConfig, Section, SourceConfig
from treecall.errors import ConfigError
from treecall.evaluation.lines import digest
from treecall.models.engines.embedded.files import adapter_hash
from treecall.models.engines.table_adapter import to_embed
from treecall.parsing import parse
from treecall.planners import make_planner

_LATER_KEYS = ("read_reply", "answer_checks", "programs", "sql", "time_zone", "instructions", "facts")
_LATER_RETRIEVAL_KEYS = ("multilingual_encoder", "encoder_url", "encoder_prompts", "ask_model")
_LATER_OAUTH2_KEYS = ("resource",)
_LATER_MODEL_KEYS = (
    "worked_example",
    "adapter",
    "table_adapter",
    "engine",
    "quantization",
    "context_tokens",
    "threads",
    "slots",
    "thinking",
    "thinking_tokens",
    "date",
)

Configure = Callable[[Mapping[str, Any]], Config]
"""Such a function gives the configuration, with these keys over its `model`."""


@dataclass(frozen=True, slots=True)
class Variant:
    name: str
    config: Config
    planner: PlannerConfig
    setting: str = ""
    """This is one of a benchmark's ways to put its cases to the model."""

    @property
    def fingerprint(self) -> str:
        """Gives a digest of all that could change a result. A new API key or a longer timeout could not."""
        unrelated = {"data_dir", "planner", "store", "server", "api_keys", "oidc", "saved"}
        settings = self.config.model_dump(exclude=unrelated | _at_default(self.config, _LATER_KEYS))
        settings["budget"] = self.config.budget.model_dump(
            exclude=_at_default(self.config.budget, ["tool_calls", "unasked_writes"])
        )
        settings["retrieval"] = self.config.retrieval.model_dump(
            exclude={"encoder_api_key", *_at_default(self.config.retrieval, _LATER_RETRIEVAL_KEYS)}
        )
        settings["sources"] = tuple(map(_source_settings, self.config.sources))
        settings |= {"setting": self.setting} if self.setting else {}
        if adapter := None if self.config.model.url else to_embed(self.config.model):
            settings["table_adapter"] = adapter_hash(adapter)
        return digest(settings | {"model": model_settings(self.config)}, self.planner.model_dump())


def model_settings(config: Config) -> dict[str, Any]:
    """Gives the model's settings that could change a reply. A profile does so only through the others."""
    model, unrelated = config.model, {"api_key", "timeout", "retries", "data_parallel_size", "profile"}
    settings = model.model_dump(exclude=unrelated | _at_default(model, _LATER_MODEL_KEYS))
    if "grounded_arguments" not in model.model_fields_set:  # Stored results have its default of the time.
        settings["grounded_arguments"] = model.profile == "small"
    return settings


def _source_settings(source: SourceConfig) -> dict[str, Any]:
    later = _at_default(
        source,
        [
            "paging",
            "write_rules",
            "listing_auth",
            "cookies",
            "max_wait",
            "resources",
            "mutating",
            "instructions",
            "overlays",
        ],
    )
    settings = source.model_dump(exclude=later) | {"auth": source.auth.model_dump(exclude={"sign_in"})}
    for key, auth in (("auth", source.auth), ("listing_auth", source.listing_auth)):
        if auth and auth.oauth2:
            settings[key]["oauth2"] = auth.oauth2.model_dump(
                exclude=_at_default(auth.oauth2, _LATER_OAUTH2_KEYS)
            )
    return settings


def _at_default(section: Section, keys: Sequence[str]) -> set[str]:
    """Picks the keys that are at their defaults. A fingerprint omits them, so older results are found."""
    fields = type(section).model_fields
    return {
        key for key in keys if getattr(section, key) == fields[key].get_default(call_default_factory=True)
    }


def variants_of(configure: Configure, planners: Sequence[str], models: Sequence[str]) -> list[Variant]:
    variants: dict[str, Variant] = {}
    for model in models or [""]:
        config = configure(model_keys(model, "--model") if model else {})
        for spec in planners or [""]:
            keys = _keys(spec, "--planner") if spec else config.planner.model_dump()
            if not isinstance(keys.get("name"), str):
                raise ConfigError("--planner needs a name, as in '{name: dfsdt, width: 3}'")
            parts = [_label(keys)] if len(planners) > 1 or len(models) < 2 else []
            parts += [_label(_keys(model, "--model"))] if model and len(models) > 1 else []
            if (name := " / ".join(parts)) in variants:
                raise ConfigError(f"`{name}` is given twice; keep one")
            inherited = config.planner.options if keys["name"] == config.planner.name else {}
            make_planner(planner := PlannerConfig.model_validate(inherited | keys))
            variants[name] = Variant(name, config, planner)
    return list(variants.values())


def model_keys(spec: str, flag: str) -> dict[str, Any]:
    keys = _keys(spec, flag)
    if isinstance(keys.get("api_key"), str):
        for name in re.findall(r"\$\{(\w+)\}", keys["api_key"]):
            if not os.environ.get(name):
                raise ConfigError(f"{flag} uses ${{{name}}}, which is empty or not set; export {name}")
        keys["api_key"] = os.path.expandvars(keys["api_key"])
    if "name" in keys:
        keys.setdefault("adapter", None)  # The configured one is another model's.
        keys.setdefault("table_adapter", None)
    # Another server gets nothing of the configured model, least of all its key.
    return dict.fromkeys(ModelConfig.model_fields) | keys if "url" in keys else keys


def _keys(spec: str, flag: str) -> dict[str, Any]:
    if not spec.lstrip().startswith("{"):
        return {"name": spec}
    keys = parse(spec.encode(errors="replace"), flag, strict=True)
    if not isinstance(keys, dict):
        raise ConfigError(f"{flag} takes a name, or keys and values in one pair of braces")
    return keys


def _label(keys: Mapping[str, Any]) -> str:
    options = (
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in keys.items()
        if key not in ("name", "api_key")
    )
    return " ".join([str(keys.get("name") or ""), *options]).strip() or "configured"
