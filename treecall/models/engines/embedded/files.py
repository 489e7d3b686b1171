"""Finds a model's files: on this machine, in the Hugging Face cache, or by downloading them."""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, list_repo_files, snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError, RepositoryNotFoundError

from treecall.errors import ModelError

_TOKENIZER = "tokenizer.json"
_WEIGHTS_INDEX = "model.safetensors.index.json"
_REQUIRED = ("config.json", _TOKENIZER, "tokenizer_config.json")
_OPTIONAL = ("generation_config.json", "special_tokens_map.json", "chat_template.jinja", _WEIGHTS_INDEX)
_PREFERRED = ("q4_k_m", "q4_0", "q8_0", "f16")
_STOP_CHECK_SECONDS = 0.1
_QUANTIZATION = re.compile(r"(?<![a-z0-9])(i?q\d|b?f16|f32)")
_HELPER = re.compile(r"(?<![a-z0-9])(mtp|eagle3?|dflash|dspark|draft|lora)(?![a-z0-9])", re.IGNORECASE)
_PART = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")


def model_folder(name: str, stop: threading.Event | None = None) -> Path:
    """Gives the folder of a model in transformers' format, and downloads the model if need be."""
    return _find(name, [*_REQUIRED, *_OPTIONAL, "model*.safetensors"], _model_files, stop)


def model_file(name: str, file: str) -> Path:
    """Gives one small file of a model in transformers' format, without downloading its weights."""
    return _find(name, [file], lambda _: [file]) / file


def tokenizer_file(name: str) -> Path | None:
    """Gives a model's `tokenizer.json`, or None for a GGUF, which has its tokenizer inside.

    No weights are downloaded.
    """
    folder = _local(name)
    if folder and (folder / _TOKENIZER).is_file():
        return folder / _TOKENIZER
    return None if _gguf_parts(name, None) else model_file(name, _TOKENIZER)


def weight_files(folder: Path) -> list[Path]:
    index = folder / _WEIGHTS_INDEX
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else []
    return [folder / file for file in sorted(set(shards)) or ["model.safetensors"]]


def is_at_hand(name: str) -> bool:
    """Says whether a model in transformers' format is whole on this machine."""
    folder = _local(name)
    return folder is not None and not _missing(folder, _model_files)


def gguf_file(name: str, quantization: str, stop: threading.Event | None = None) -> Path | None:
    """Gives the GGUF file that `name` is, or the best in its folder or repository, or else None."""
    if not (parts := _gguf_parts(name, quantization)):
        return None
    if _is_a_file(name):
        return Path(parts[0])
    return _find(name, parts, lambda _: parts, stop).absolute() / parts[0]


def adapter_config(adapter: Path) -> dict[str, Any]:
    try:
        return {**json.loads((adapter / "adapter_config.json").read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(
            f"{adapter} has no readable adapter_config.json; name a LoRA adapter's folder"
        ) from error


def adapter_base(adapter: Path) -> str:
    """Gives the name of the model that an adapter was trained on."""
    if not (base := adapter_config(adapter).get("base_model_name_or_path")):
        raise ModelError(f"the adapter_config.json of {adapter} names no base model; set model.name")
    return str(base)


def adapter_hash(adapter: Path | str | None) -> str | None:
    """Hashes an adapter's weights, since its folder may be trained anew. Gives None if there are none."""
    if adapter is None:
        return None
    weights = Path(adapter) / "adapter_model.safetensors" if Path(adapter).is_dir() else Path(adapter)
    return hashlib.sha256(weights.read_bytes()).hexdigest() if weights.is_file() else None


def _is_a_file(name: str) -> bool:
    return name.lower().endswith(".gguf") and not Path(name).expanduser().is_dir()


def _gguf_parts(name: str, quantization: str | None) -> list[str]:
    """Lists the GGUF files of the best model under `name`, or with no `quantization` all that are found.

    The list is empty if the model is there as safetensors too, since those are preferred.
    """
    path = Path(name).expanduser()
    if _is_a_file(name):
        if not path.is_file():
            raise ModelError(f"there is no file {path}; check model.name")
        return [str(path.absolute())]

    def among(files: list[str]) -> list[str]:
        if any(file.endswith(".safetensors") for file in files) and {*_REQUIRED} <= {*files}:
            return []
        found = [file for file in files if file.endswith(".gguf")]
        return _best(name, found, quantization) if quantization else found

    if folder := _local(name):
        here = [file.relative_to(folder).as_posix() for file in folder.rglob("*")]
        if path.is_dir():
            return among(here)
        if _TOKENIZER in here:
            return []
        with suppress(ModelError):  # The hub may have a quantization that the cache lacks.
            if parts := among(here):
                return parts
    with _from_the_hub(name):
        listed = list_repo_files(name)
    return among(listed)


def _best(name: str, files: Sequence[str], quantization: str) -> list[str]:
    """Picks the GGUF in the wanted quantization, and lists its parts.

    A repository has a file for each quantization, and perhaps some helpers.
    """
    firsts = [file for file in _models_among(files) if int((_PART.search(file) or "01")[1]) == 1]
    wanted = _PREFERRED if quantization == "auto" else (quantization,)
    fitting = [file for one in wanted for file in firsts if re.search(rf"(?<![a-z0-9]){one}\b", file, re.I)]
    if not fitting and (firsts[1:] or (firsts and quantization != "auto")):
        raise ModelError(
            f"{name} has no GGUF file in {' or '.join(wanted)}; download the one that you want "
            f"({', '.join(firsts[:8])}), and give its path as model.name"
        )
    if (first := next(iter(fitting or firsts), None)) is None:
        return []
    count = int((_PART.search(first) or "001")[2])
    return [_PART.sub(rf"-{number:05}-of-\2.gguf", first) for number in range(1, count + 1)]


def _models_among(files: Sequence[str]) -> list[str]:
    """Leaves out image projectors, importance matrices and draft heads, which cannot answer by themselves."""
    models = []
    for file in sorted(files):
        name = file.rpartition("/")[2].lower()
        is_matrix = "imatrix" in name and not _QUANTIZATION.search(name)
        if not (is_matrix or "mmproj" in file.lower() or _HELPER.match(name)):
            models.append(file)
    # A whole model may have such a word in its name too, but then so have all of its quantizations.
    return [file for file in models if not _HELPER.search(file)] or models


def _model_files(folder: Path) -> list[str]:
    return [*_REQUIRED, *(file.name for file in weight_files(folder))]


def _missing(folder: Path, required: Callable[[Path], list[str]]) -> list[str]:
    return [file for file in required(folder) if not (folder / file).is_file()]


def _local(name: str) -> Path | None:
    """Finds a model's folder on this machine or in the Hugging Face cache, or gives None.

    The cache is tried before the hub, since it needs no network and draws no progress bar.
    """
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    with suppress(LocalEntryNotFoundError, HFValidationError):
        return Path(snapshot_download(name, allow_patterns=[], local_files_only=True))
    return None


def _find(
    name: str, patterns: list[str], required: Callable[[Path], list[str]], stop: threading.Event | None = None
) -> Path:
    folder = _local(name)
    if folder is None or (_missing(folder, required) and not Path(name).expanduser().is_dir()):
        folder = _download(name, patterns, stop or threading.Event())
    if absent := _missing(folder, required):
        raise ModelError(
            f"the model {name} has no {absent[0]}; set model.name to a chat model, as GGUF or as safetensors"
        )
    return folder


def _download(name: str, patterns: list[str], stop: threading.Event) -> Path:
    """Downloads a model's files that match `patterns`, and gives their folder.

    They are fetched one by one from the main branch, since not every mirror of the hub can list a commit.
    """
    done: Future[None] = Future()

    def download() -> None:
        try:
            with _from_the_hub(name):
                for file in list_repo_files(name):
                    if any(fnmatchcase(file, pattern) for pattern in patterns):
                        hf_hub_download(name, file)
            done.set_result(None)
        except ModelError as error:
            done.set_exception(error)

    # The hub's client cannot be stopped, and a process does not wait for a daemon.
    threading.Thread(target=download, daemon=True).start()
    while not wait([done], _STOP_CHECK_SECONDS).done:
        if stop.is_set():
            raise ModelError("the model was stopped while it was being downloaded")
    done.result()
    if (folder := _local(name)) is None:
        raise ModelError(f"the model {name} has no {patterns[0]}; set model.name to a chat model")
    return folder


@contextmanager
def _from_the_hub(name: str) -> Iterator[None]:
    try:
        yield
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise ModelError(
            f"{name} is neither a folder nor a Hugging Face model; check model.name, or set HF_TOKEN "
            "if the model is private or gated"
        ) from error
    except Exception as error:  # The hub's client passes on whatever its HTTP library raises.
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise ModelError(
            f"the model {name} is not cached and cannot be downloaded ({cause}); "
            "check model.name and the network"
        ) from error
