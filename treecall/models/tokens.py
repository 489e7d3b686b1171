"""Counts tokens: with a tokenizer, by asking the server, or by a safe estimate."""

import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import cycle, islice, repeat
from pathlib import Path

import httpx

from treecall.errors import ConfigError
from treecall.models.engines.engine import TokenCounter
from treecall.tools.http.transport import tls_context

SERVER_SECONDS = 5.0
SERVER_REST_SECONDS = 30.0

_FILE = "tokenizer.json"
# What no tokenizer joins to its neighbours, other than to save tokens. Any other byte counts as a token.
_WORD = re.compile(rb" ?[A-Za-z]{2,24}|[!-/:-@\[-`{-~]{2,8}")
_WORDS_AT_ONCE = 64
_MOST_WORDS = 200_000
_SURE_SHARE = 0.9
# Pieces that vocabularies hold whole. Any other byte is taken for a token, which is the worst case.
_PIECE = re.compile(
    rb"""
      \ ?(?:[A-Z](?=[a-z]{3})|[bcdfghlmnprstvw])?[aeiou][nrst]?  # a common syllable
    | \ [A-Za-z] | [cst]h | st | nd | ng | ly
    | "[:,]"? | \ " | \{" | "\}                            # JSON's joints
    | \ {2,8}(?=\ )                                            # indentation
    | .
    """,
    re.VERBOSE | re.DOTALL,
)


def estimate_tokens(text: str) -> int:
    """Estimates a text's tokens on the high side, for prose, JSON, ids, numbers and any script alike."""
    pieces = _PIECE.subn(b"", text.encode(errors="replace"))[1]
    return pieces + pieces // 16  # In random letters, a tokenizer does not always find the syllables.


def padding(tokens: int) -> str:
    """Gives words that are at least this many tokens for any tokenizer, and just that many for most."""
    return " ".join(islice(cycle(("one", "two", "red", "car", "day")), tokens))


def load_tokenizer(name: str) -> TokenCounter:
    """Loads a tokenizer from a file, a folder or a Hugging Face name, which is downloaded if need be."""
    from huggingface_hub import hf_hub_download

    try:
        return LocalCounter(_on_this_machine(name) or hf_hub_download(name, _FILE))
    except Exception as error:  # `tokenizers` raises nothing narrower.
        cause = str(error).strip().partition("\n")[0]
        raise ConfigError(
            f"cannot load the tokenizer `{name}` ({cause}); give a Hugging Face name or a folder with {_FILE}"
        ) from error


def find_tokenizer(names: Iterable[str]) -> TokenCounter | None:
    """Gives the first of these models' tokenizers that is already on this machine."""
    for name in names:
        # A served model's name can be any text, and its files need not be readable by us.
        with suppress(Exception):
            if file := _on_this_machine(name):
                return LocalCounter(file)
    return None


def _on_this_machine(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = Path(name).expanduser()
    if path.is_dir() or path.suffix == ".json":
        file = path if path.suffix == ".json" else path / _FILE
        return str(file) if file.is_file() else None
    cached = try_to_load_from_cache(name, _FILE)
    return cached if isinstance(cached, str) else None


class LocalCounter:
    def __init__(self, file: str) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(file)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._saved: dict[bytes, int] = {}
        """This says, for each word met so far, how many fewer tokens than bytes it has."""

    def __call__(self, text: str) -> int:
        # The batch form skips offsets and lets other threads run.
        return len(self._tokenizer.encode_batch_fast([_encodable(text)], add_special_tokens=False)[0])

    def surely_fits(self, text: str, limit: int) -> bool:
        """Says whether a text surely fits, by a sum over its words, which is quick and errs high."""
        data = text.encode(errors="replace")
        words, room = _WORD.findall(data), limit * _SURE_SHARE
        if len(data) - sum(map(self._saved.get, words, repeat(0))) <= room:
            return True
        new = list(set(words) - self._saved.keys())[:_WORDS_AT_ONCE]
        if len(self._saved) > _MOST_WORDS:
            self._saved = {}
        counts = self._tokenizer.encode_batch_fast([word.decode() for word in new], add_special_tokens=False)
        self._saved.update(
            (word, max(len(word) - len(count), 0)) for word, count in zip(new, counts, strict=True)
        )
        return len(data) - sum(map(self._saved.get, words, repeat(0))) <= room


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


class ServerCounter:
    """Counts through the `/tokenize` route of vLLM, SGLang or llama.cpp, and estimates when that fails."""

    def __init__(self, url: str, model: str, headers: Mapping[str, str]) -> None:
        self._url = url
        self._model = model
        # Naming a transport leaves the environment's proxies out, as they are for completions.
        transport = httpx.HTTPTransport(verify=tls_context())
        self._client = httpx.Client(transport=transport, headers=headers, timeout=SERVER_SECONDS)
        self._resting_until = 0.0

    @classmethod
    def connect(cls, url: str, model: str, headers: Mapping[str, str]) -> TokenCounter:
        """Gives a counter for this server, or the estimate if it has no such route."""
        counter = cls(url, model, headers)
        if counter._ask("Hello"):
            return counter
        counter.close()
        return estimate_tokens

    def __call__(self, text: str) -> int:
        return self._ask(_encodable(text)) or estimate_tokens(text)

    def close(self) -> None:
        self._client.close()

    def _ask(self, text: str) -> int | None:
        if not text or self._client.is_closed or time.monotonic() < self._resting_until:
            return None
        request = {"model": self._model, "prompt": text, "content": text, "add_special_tokens": False}
        try:
            return len(self._client.post(self._url, json=request).raise_for_status().json()["tokens"])
        except httpx.TimeoutException:
            # Fitting one reply takes many counts, and each would wait as long.
            self._resting_until = time.monotonic() + SERVER_REST_SECONDS
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            pass
        return None
