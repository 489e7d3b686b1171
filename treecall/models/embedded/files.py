"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError, RepositoryNotFoundError

from treecall.errors import ModelError

_TOKENIZER = "tokenizer.json"
_WEIGHTS_INDEX = "model.safetensors.index.json"
_REQUIRED = ("config.json", _TOKENIZER, "tokenizer_config.json")
_OPTIONAL = ("generation_config.json", "special_tokens_map.json", "chat_template.jinja", _WEIGHTS_INDEX)


def model_folder(name: str) -> Path:
    return _find(name, [*_REQUIRED, *_OPTIONAL, "model*.safetensors"], _model_files)


def tokenizer_file(name: str) -> Path:
    return _find(name, [_TOKENIZER], lambda _: [_TOKENIZER]) / _TOKENIZER


def adapter_base(adapter: Path) -> str:
    """The name of the model that an adapter was trained on."""
    try:
        return str(json.loads((adapter / "adapter_config.json").read_bytes())["base_model_name_or_path"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ModelError(
            f"{adapter} has no readable adapter_config.json; name a LoRA adapter's folder"
        ) from error


def _model_files(folder: Path) -> list[str]:
    index = folder / _WEIGHTS_INDEX
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else []
    return [*_REQUIRED, *(sorted(set(shards)) or ["model.safetensors"])]


def _find(name: str, patterns: list[str], required: Callable[[Path], list[str]]) -> Path:
    def missing(folder: Path) -> list[str]:
        return [file for file in required(folder) if not (folder / file).is_file()]

    folder = Path(name).expanduser()
    if not folder.is_dir():
        # The cache comes first: it needs no network and draws no progress bar.
        with suppress(LocalEntryNotFoundError, HFValidationError):
            folder = Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
            if not missing(folder):
                return folder
        folder = _download(name, patterns)
    if absent := missing(folder):
        raise ModelError(
            f"the model {name} has no {absent[0]}; set model.name to a chat model in transformers' format"
        )
    return folder


def _download(name: str, patterns: list[str]) -> Path:
    try:
        return Path(snapshot_download(name, allow_patterns=patterns))
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise ModelError(
            f"{name} is neither a folder nor a Hugging Face model; check model.name, or set HF_TOKEN "
            "if the model is private or gated"
        ) from error
    except LocalEntryNotFoundError as error:
        raise ModelError(
            f"the model {name} is not cached and cannot be downloaded; check model.name and the network"
        ) from error
