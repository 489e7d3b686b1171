"""Gets completions from llama.cpp's server, and starts the server again when it has died."""

import asyncio
from dataclasses import replace
from typing import Any

from treecall.config import ModelConfig
from treecall.models.engines.embedded.chat import shared_length
from treecall.models.engines.embedded.grammar import grammar_of
from treecall.models.engines.embedded.limits import room_for_output
from treecall.models.engines.embedded.llamacpp.generating import HeldReply, streamed
from treecall.models.engines.embedded.llamacpp.preparing import Prepared
from treecall.models.engines.embedded.llamacpp.prompts import tokens_of
from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.embedded.llamacpp.settings import settings_for
from treecall.models.engines.embedded.llamacpp.slots import OneSlot, SeveralSlots
from treecall.models.engines.embedded.sampling import Sampling
from treecall.models.engines.engine import Completion, Message, Prompt, TokenCounter
from treecall.models.engines.gbnf import with_plain_escapes
from treecall.models.engines.remote.chat_wire import TOP_TOKENS
from treecall.models.tokens import ServerCounter

_RANDOM_SEED = 2**32 - 1
_WITHOUT_ADAPTER = {"lora": [{"id": 0, "scale": 0}]}


class LlamaCpp:
    def __init__(self, prepared: Prepared, config: ModelConfig) -> None:
        self.counter: TokenCounter | None = None
        self.server: Server | None = None
        self._settings = settings_for(prepared, config)
        self._context = prepared.context
        self._is_for_tables = bool(prepared.adapter and not config.adapter)
        self._slots: OneSlot | SeveralSlots | None = None

    async def start(self) -> None:
        if self.server and self.server.is_alive:
            return
        await self.aclose()
        server = self.server = await Server.start(self._settings)
        kind = OneSlot if self._settings["n_parallel"] == 1 else SeveralSlots
        self._slots = kind(server, self._settings)
        self._context = (await server.ask("/props"))["default_generation_settings"]["n_ctx"]
        self.counter = ServerCounter(f"{server.url}/tokenize", "", server.headers)

    async def complete(self, prompt: Prompt, sampling: Sampling, max_tokens: int) -> Completion:
        server, slots = self.server, self._slots
        assert server is not None and slots is not None
        tokens = await tokens_of(prompt, server)
        limit = min(max_tokens, room_for_output(len(tokens), self._context))
        request = {"prompt": tokens, "n_predict": limit, **_options(sampling)}
        weights = _WITHOUT_ADAPTER if self._is_for_tables and not prompt.wants_adapter else {}
        request |= weights
        if prompt.schema is not None:
            request["grammar"] = await asyncio.to_thread(grammar_of, prompt.schema)
        elif prompt.grammar:
            # llama.cpp reads GBNF itself, and refuses a bad one, as it does not a grammar for llguidance.
            request["grammar"] = with_plain_escapes(prompt.grammar)
        if prompt.wants_odds:
            request["n_probs"] = TOP_TOKENS
        fixed = await _fixed_length(prompt, tokens, server)
        # A narrow question is over with its reply, and its state would only push a run's out of the cache.
        is_history = not (prompt.grammar or prompt.wants_odds)
        # A reply is written token by token only in a slot that no other prompt can take meanwhile.
        is_held = prompt.grammar and prompt.schema is None and isinstance(slots, OneSlot)
        async with slots.ready_for(tokens, fixed, weights, is_history=is_history) as read_first:
            if is_held and sampling.is_greedy and not (sampling.stop or prompt.on_text):
                completion = await HeldReply(request, prompt, server).write()
            else:
                completion = await streamed(request, prompt, server)
            slots.wrote(completion.tokens.completion - 1)  # The last token is never read.
        cached = max(completion.tokens.cached - read_first, 0)
        return replace(completion, tokens=replace(completion.tokens, cached=cached))

    async def aclose(self) -> None:
        if isinstance(self.counter, ServerCounter):
            self.counter.close()
        if self.server:
            await self.server.aclose()


async def _fixed_length(prompt: Prompt, tokens: list[int], server: Server) -> int:
    """Counts the tokens that are the same whatever follows the prompt's fixed messages."""
    if not prompt.fixed_messages:
        return 0
    opening = (*prompt.messages[: prompt.fixed_messages], Message("user", "\u00a7"))
    return shared_length(tokens, await tokens_of(replace(prompt, messages=opening), server))


def _options(sampling: Sampling) -> dict[str, Any]:
    """Gives a request's sampling options.

    All are stated, since llama.cpp's defaults are not OpenAI's, and a GGUF can bring its own.
    """
    return {
        "temperature": sampling.temperature,
        "top_k": 1 if sampling.is_greedy else max(sampling.top_k, 0),
        "top_p": sampling.top_p,
        "samplers": ["top_k", "temperature", "top_p"],
        "seed": _RANDOM_SEED if sampling.seed is None else sampling.seed % _RANDOM_SEED,
        "stop": sampling.stop,
    }
