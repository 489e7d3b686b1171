"""Converts a model's `tokenizer.json` and chat template to the fields of a GGUF file."""

import json
from pathlib import Path
from typing import Any

import gguf

from treecall.models.engines.embedded.llamacpp.checkpoint import Unconvertible

_LLAMA3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp has its ways of splitting text built in, and a file can only name one.
_SPLITTERS = {
    (_LLAMA3_WORDS, "ByteLevel"): "llama-bpe",
    ("Digits", "ByteLevel with words"): "smollm",
    ("ByteLevel with words",): "gpt-2",
}


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        model = self._tokenizer["model"]
        self._is_sentencepiece = bool(model.get("byte_fallback"))
        self._splitter = _SPLITTERS.get(_steps(self._tokenizer.get("pre_tokenizer")))
        is_byte_level = self._splitter and not self._tokenizer.get("normalizer")
        if model.get("type") != "BPE" or not (self._is_sentencepiece or is_byte_level):
            raise Unconvertible("its tokenizer is of a kind that llama.cpp would not reproduce")

    def add_to(self, writer: gguf.GGUFWriter, size: int) -> None:
        """Writes the vocabulary and the chat template into a GGUF file.

        `size` is that of the model's vocabulary, which may be padded beyond the tokenizer's.
        """
        tokens, kinds = [f"[PAD{number}]" for number in range(size)], [gguf.TokenType.UNUSED] * size
        for text, number in self._tokenizer["model"]["vocab"].items():
            is_byte = self._is_sentencepiece and len(text) == 6 and text.startswith("<0x")
            tokens[number], kinds[number] = text, gguf.TokenType.BYTE if is_byte else gguf.TokenType.NORMAL
        for added in self._tokenizer["added_tokens"]:
            if added["id"] < size:
                tokens[added["id"]] = added["content"]
                kinds[added["id"]] = (
                    gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
                )
        writer.add_tokenizer_model("llama" if self._is_sentencepiece else "gpt2")
        writer.add_tokenizer_pre(self._splitter or "default")
        writer.add_token_list(tokens)
        writer.add_token_types(kinds)
        if self._is_sentencepiece:
            writer.add_token_scores(self._scores(tokens))
        special = gguf.SpecialVocab(self._folder, load_merges=not self._is_sentencepiece, n_vocab=size)
        if not special.chat_template:
            raise Unconvertible("it has no chat template")
        # The chat template writes every control token, as it does under transformers.
        special.add_special_token = {"bos": False, "eos": False}
        special.add_to_gguf(writer, quiet=True)

    def _scores(self, tokens: list[str]) -> list[float]:
        """Gives each token a SentencePiece score, by the rank of the merge that makes it.

        SentencePiece joins the pair with the highest score first, where `tokenizers` lists its merges.
        """
        merges = self._tokenizer["model"]["merges"]
        joined = ["".join(pair.split(" ") if isinstance(pair, str) else pair) for pair in merges]
        ranks = {text: rank for rank, text in reversed(list(enumerate(joined)))}
        return [-float(ranks.get(text, len(merges))) for text in tokens]


def _steps(splitter: dict[str, Any] | None) -> tuple[str, ...]:
    if splitter is None:
        return ()
    match splitter:
        case {"type": "Sequence", "pretokenizers": parts}:
            return tuple(step for part in parts for step in _steps(part))
        case {"type": "Split", "pattern": {"Regex": pattern}}:
            return (pattern,)
        case {"type": "ByteLevel", "add_prefix_space": False}:
            return ("ByteLevel with words" if splitter.get("use_regex", True) else "ByteLevel",)
        case {"type": "Digits", "individual_digits": True}:
            return ("Digits",)
    return ("other",)
