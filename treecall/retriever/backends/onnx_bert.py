"""Runs a sentence-transformers model that is a plain BERT on ONNX Runtime, from its own safetensors."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from treecall.cores import usable_cores
from treecall.retriever.backends.bert_graph import Floats, bert_session
from treecall.retriever.backends.model_files import ModelFiles

_PACK_TOKENS = 96
"""Texts are packed into sequences of up to this many tokens.

Fewer would read the weights more often, and more would spend longer on attention that is masked.
"""
_MOST_THREADS = 8
_MASKED = np.float32(-1e9)
_PLAIN_BERT = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
}
_PLAIN_TRANSFORMER = {
    "do_lower_case": False,
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}


class UnsupportedModelError(Exception):
    """The model has a part that only sentence-transformers can run."""


class OnnxBert:
    def __init__(self, files: ModelFiles, prompts: dict[str, str]) -> None:
        # The small files come first, so that a model of another kind is turned down before its download.
        config, modules = files.json("config.json"), files.json("modules.json")
        kinds = [module["type"].rpartition(".")[2] for module in modules]
        _require(kinds[:2] == ["Transformer", "Pooling"] and not modules[0]["path"], "its modules")
        _require(
            all(config.get(key, usual) == usual for key, usual in _PLAIN_BERT.items()), "its architecture"
        )
        self._prompts = _prompts(files.json("config_sentence_transformers.json"), prompts)
        self._pool = _pooling(files.json(f"{modules[1]['path']}/config.json"))
        self._head = [
            _head_module(files, kind, module["path"])
            for kind, module in zip(kinds[2:], modules[2:], strict=True)
        ]
        self._tokenizer = _tokenizer(files, config["max_position_embeddings"])
        file = files.path("model.safetensors")
        self._session = bert_session(config, _tensors(file).__getitem__)
        # Mapped again, so that the pages of the layers, which the session has copied, leave memory.
        weights = _tensors(file)
        self._positions = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        # Most of a vocabulary is never read. But a folder's file, unlike a download, may be overwritten.
        words = weights["embeddings.word_embeddings.weight"]
        self._words = words if files.is_download else words.copy()

    def count_pieces(self, word: str) -> int:
        return len(self._tokenizer.encode(word, add_special_tokens=False))

    def encode(self, texts: Sequence[str], role: str) -> Floats:
        prompt = self._prompts.get(role) or ""
        packs = list(_packs([self._tokenizer.encode(prompt + text).ids for text in texts]))
        if len(packs) > 1 and (threads := min(len(packs), _threads())) > 1:
            with ThreadPoolExecutor(threads) as pool:
                pooled = list(pool.map(self._encode_pack, packs))
        else:
            pooled = list(map(self._encode_pack, packs))
        vectors = np.concatenate(pooled) if pooled else self._positions[:0]
        for module in self._head:
            vectors = module(vectors)
        return _normalized(vectors)

    def _encode_pack(self, texts: list[list[int]]) -> Floats:
        """Encodes several texts as one sequence, in which none sees another, so nothing is padded."""
        lengths = [len(ids) for ids in texts]
        owners = np.repeat(np.arange(len(texts)), lengths)
        positions = np.concatenate([self._positions[:length] for length in lengths])
        inputs = {
            "embeddings": self._words[np.concatenate(texts)] + positions,
            "mask": (owners[:, None] != owners) * _MASKED,
        }
        [states] = self._session.run(None, inputs)
        return np.stack([self._pool(rows) for rows in np.split(states, np.cumsum(lengths[:-1], dtype=int))])


def _require(holds: object, part: str) -> None:
    if not holds:
        raise UnsupportedModelError(part)


def _threads() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(asked)
    return min(usable_cores(), _MOST_THREADS)


def _packs(texts: list[list[int]]) -> Iterator[list[list[int]]]:
    pack: list[list[int]] = []
    size = 0
    for ids in texts:
        if pack and size + len(ids) > _PACK_TOKENS:
            yield pack
            pack, size = [], 0
        pack.append(ids)
        size += len(ids)
    if pack:
        yield pack


def _tensors(file: Path | None) -> dict[str, Floats]:
    """Maps a safetensors file into memory. The library's reader copies each tensor, and one has 384 MB."""
    if file is None:
        raise UnsupportedModelError("weights that are not in model.safetensors")
    data = np.asarray(np.memmap(file, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    _require(start <= len(data), "a damaged model.safetensors")
    tensors = {}
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name.endswith((".weight", ".bias")):
            _require(entry["dtype"] == "F32", f"weights in {entry['dtype']}")
            first, last = entry["data_offsets"]
            tensors[name] = data[start + first : start + last].view("<f4").reshape(entry["shape"])
    return tensors


def _tokenizer(files: ModelFiles, positions: int) -> Tokenizer:
    module, config = files.json("sentence_bert_config.json"), files.json("tokenizer_config.json")
    longest = module.pop("max_seq_length", None) or config.get("model_max_length", positions)
    _require(all(_PLAIN_TRANSFORMER.get(key) == value for key, value in module.items()), "its settings")
    _require(file := files.path("tokenizer.json"), "a tokenizer that is not in tokenizer.json")
    tokenizer = Tokenizer.from_file(str(file))
    # Where the two files disagree, transformers believes the config.
    lowercase = getattr(tokenizer.normalizer, "lowercase", None)
    _require(lowercase in (None, config.get("do_lower_case", True)), "its tokenizer's settings")
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(longest, positions), direction=config.get("truncation_side", "right"))
    return tokenizer


def _prompts(config: dict[str, Any], given: dict[str, str]) -> dict[str, str]:
    _require(not config.get("default_prompt_name") and not config.get("truncate_dim"), "its settings")
    return {**(config.get("prompts") or {}), **given}


def _pooling(config: dict[str, Any]) -> Callable[[Floats], Floats]:
    older = [key.removeprefix("pooling_mode_") for key, on in config.items() if "_mode_" in key and on]
    modes = older or [config.get("pooling_mode", "")]
    _require(config.get("include_prompt", True), "pooling without the prompt")
    if modes in (["cls"], ["cls_token"]):
        return lambda rows: rows[0]
    _require(modes in (["mean"], ["mean_tokens"]), "its pooling")
    return lambda rows: rows.mean(axis=0)


def _head_module(files: ModelFiles, kind: str, folder: str) -> Callable[[Floats], Floats]:
    """Loads a module that follows the pooling. `treecall train retriever` adds a linear layer there."""
    if kind == "Normalize":
        return _normalized
    _require(kind == "Dense", f"its module {kind}")
    config = files.json(f"{folder}/config.json")
    is_linear = config["activation_function"].endswith(".Identity") and not config.get("use_residual")
    _require(is_linear, "a layer that is not linear")
    tensors = {name: one.copy() for name, one in _tensors(files.path(f"{folder}/model.safetensors")).items()}
    weight, bias = tensors["linear.weight"], tensors.get("linear.bias", 0)
    return lambda vectors: vectors @ weight.T + bias


def _normalized(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
