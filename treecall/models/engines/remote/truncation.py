"""Notices a server that shortens a prompt to fit its context and reports no error, as Ollama does.

A count that is lower than the text suggests is only a suspicion, since tokenizers, templates and caches all
change it. To settle it, the prompt is sent again with more words in its oldest turn. If the count does not
grow, the model is not shown that turn.
"""

import logging
import re
import secrets
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from treecall.errors import ContextOverflow, ModelError
from treecall.models.engines.engine import Prompt
from treecall.models.tokens import padding
from treecall.parsing import wire

_ADDED_TOKENS = 48
_LEAST_COUNT = 256
"""A count below this is more likely made up, since instructions and tools are kept and take more."""
_LEAST_OLLAMA_CONTEXT = 2048
_SESSIONS = 1024
# Nearly every tokenizer makes at least one token of each of these.
_PIECE = re.compile(r"[A-Za-z]+|[0-9]{1,3}|[!-/:-@\[-`{-~]+|[^\x00-\x7f]{1,4}")
_TEXTS = 100_000
_counted: dict[int, int] = {}
logger = logging.getLogger(__name__)


class TruncationWatch:
    def __init__(self, server: str, model: Mapping[str, Any]) -> None:
        """Watches one server. `model` is the entry in that server's list of models."""
        self._server = server
        # vLLM and SGLang state a length, and like llama.cpp they refuse a longer prompt.
        self._refuses = "max_model_len" in model or model.get("owned_by") == "llamacpp"
        self._is_ollama = model.get("owned_by") == "library"
        self._has_dropped = False
        self._fits = 0
        """A prompt is known to have room for at least this many tokens."""
        self._last: dict[str, tuple[int, int]] = {}
        """This has the pieces and the reported tokens of each session's last whole prompt."""

    async def check(self, prompt: Prompt, reported: int, count: Callable[[Prompt], Awaitable[int]]) -> None:
        """Raises `ContextOverflow` if the model saw only a part. `count` asks the server about a prompt."""
        if self._refuses or (reported < _LEAST_COUNT and not (self._is_ollama or self._has_dropped)):
            return
        said = sum(_pieces(one.content) for one in prompt.messages)
        calls = sum(_pieces(call.arguments) for one in prompt.messages for call in one.tool_calls)
        pieces = said + calls + _pieces(wire.dump(prompt.tools).decode())
        pieces_before, reported_before = self._last.get(prompt.session, (0, 0))
        expected = reported_before + pieces - pieces_before
        is_low = reported < expected - abs(pieces - pieces_before) // 10 - _ADDED_TOKENS // 2
        # A first prompt has none before it to be measured against, so a small loss does not show.
        is_long_chat = self._is_ollama and not reported_before and 1.5 * pieces > _LEAST_OLLAMA_CONTEXT
        is_at_risk = (self._has_dropped or is_long_chat) and 1.25 * expected > self._fits
        if is_at_risk or (is_low and expected > self._fits):
            try:
                longer = await count(_lengthened(prompt))
            except ContextOverflow:
                self._refuses = True
                return
            except ModelError as error:
                logger.warning("Could not check that the model saw the whole prompt, since %s", error)
                return
            if longer < max(reported + _ADDED_TOKENS // 2, said // 2):
                self._has_dropped = True
                logger.warning("%s", overflow := self._overflow(reported))
                raise overflow
            self._fits = max(self._fits, longer, expected)
        self._fits = max(self._fits, reported)
        if prompt.session:
            self._last.pop(prompt.session, None)
            self._last[prompt.session] = pieces, reported
            if len(self._last) > _SESSIONS:
                del self._last[next(iter(self._last))]

    def _overflow(self, reported: int) -> ContextOverflow:
        return ContextOverflow(
            f"{self._server} read only {reported:,} tokens of a prompt and dropped the rest; raise its "
            "context, which for Ollama is OLLAMA_CONTEXT_LENGTH, or num_ctx in the model's Modelfile"
        )


def _pieces(text: str) -> int:
    """Counts a text's pieces, and remembers that by hash, since each step sends the whole history again."""
    if (key := hash(text)) not in _counted:
        if len(_counted) > _TEXTS:
            _counted.clear()
        _counted[key] = _PIECE.subn("", text)[1]
    return _counted[key]


def _lengthened(prompt: Prompt) -> Prompt:
    messages = list(prompt.messages)
    oldest = next((at for at, one in enumerate(messages) if one.role != "system"), 0)
    # Some servers leave cached tokens out of their count. A new beginning has none.
    for at, words in ((oldest, padding(_ADDED_TOKENS)), (0, secrets.token_hex(2))):
        messages[at] = replace(messages[at], content=f"{words} {messages[at].content}")
    return replace(prompt, messages=tuple(messages), max_tokens=1, schema=None, on_text=None)
