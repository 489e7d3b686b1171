"""Has llama.cpp write one reply, either by itself or token by token under a grammar."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from llguidance import LLMatcher, LLTokenizer

from treecall.errors import ModelError
from treecall.models.engines.embedded.grammar import grammar_of_gbnf
from treecall.models.engines.embedded.llamacpp.server import Server
from treecall.models.engines.engine import Completion, Prompt, Tokens
from treecall.models.engines.remote.chat_wire import TOP_TOKENS, read_first_tokens, read_odds

_CANDIDATES = 100


async def streamed(request: dict[str, Any], prompt: Prompt, server: Server) -> Completion:
    text = ""
    written: list[Any] = []
    async with aclosing(server.stream("/completion", request | {"stream": True})) as events:
        async for event in events:
            text += event["content"]
            written += event.get("completion_probabilities") or ()
            if event["stop"]:
                return Completion(
                    text,
                    Tokens(len(request["prompt"]), event["timings"]["cache_n"], event["tokens_predicted"]),
                    cut_off=event["stop_type"] == "limit",
                    first_tokens=read_first_tokens(written),
                    odds=read_odds(written, text),
                )
            if prompt.on_text:
                prompt.on_text(text)
    raise ModelError("the embedded engine broke off its reply; try again")


class HeldReply:
    """Writes a greedy reply under a GBNF grammar, and asks the model only where there is a choice.

    llama.cpp itself would take a decoding step for every forced token, and one more for the reply's end.
    """

    def __init__(self, request: dict[str, Any], prompt: Prompt, server: Server) -> None:
        self._request = request
        self._prompt = prompt
        self._server = server
        self._written: list[dict[str, Any]] = []
        """These are the tokens so far, in the form in which llama.cpp reports their odds."""
        self._cached = len(request["prompt"])

    async def write(self) -> Completion:
        matcher = await asyncio.to_thread(self._matcher)
        while matcher:
            await self._add_forced(matcher)
            if matcher.is_stopped() or len(self._written) >= self._request["n_predict"]:
                return self._completion(is_cut_off=not matcher.is_stopped())
            if (token := await self._likeliest(matcher)) is None:
                break
            self._add(token, matcher)
            if not token["bytes"]:
                return self._completion(is_cut_off=False)
        whole = await streamed(self._request, self._prompt, self._server)
        return replace(whole, tokens=replace(whole.tokens, cached=min(whole.tokens.cached, self._cached)))

    def _matcher(self) -> LLMatcher | None:
        """Makes the grammar's matcher, or gives None to leave llama.cpp to read or refuse the grammar."""
        try:
            return LLMatcher(LLTokenizer("byte"), grammar_of_gbnf(self._prompt.grammar), log_level=0)
        except ModelError:
            return None

    async def _add_forced(self, matcher: LLMatcher) -> None:
        if not (forced := matcher.compute_ff_bytes().decode(errors="ignore")):
            return
        request = {"content": forced, "with_pieces": True, "parse_special": False}
        tokens = (await self._server.ask("/tokenize", request))["tokens"]
        if "".join(str(one["piece"]) for one in tokens) != forced:
            return  # The tokenizer has put a space first, or has split a character.
        ahead = matcher.deep_copy()
        ahead.consume_tokens(list(forced.encode()))
        if not ahead.is_stopped():
            del tokens[-1]  # It may be only the start of the model's next token, as a space is.
        for one in tokens[: self._request["n_predict"] - len(self._written)]:
            token = {"id": one["id"], "token": one["piece"], "bytes": [*one["piece"].encode()], "logprob": 0}
            self._add(token | {"top_logprobs": [token]}, matcher)

    async def _likeliest(self, matcher: LLMatcher) -> dict[str, Any] | None:
        """Gives the likeliest next token that the grammar allows, or None if no likely one is allowed."""
        tokens = self._request["prompt"] + [one["id"] for one in self._written]
        step = {"prompt": tokens, "n_predict": 1, "n_probs": _CANDIDATES, "grammar": ""}
        reply = await self._server.ask("/completion", self._request | step)
        self._cached = min(self._cached, reply["timings"]["cache_n"])
        # llama.cpp reports no odds where its own choice is only a part of a character.
        for reported in reply.get("completion_probabilities") or ():
            for token in (candidates := reported["top_logprobs"]):
                data = token["bytes"]  # A control token, such as the end of the turn, has none.
                if matcher.validate_tokens(data) == len(data) if data else matcher.is_accepting():
                    return {**token, "top_logprobs": candidates[:TOP_TOKENS]}
        return None

    def _add(self, token: dict[str, Any], matcher: LLMatcher) -> None:
        matcher.consume_tokens(token["bytes"])
        self._written.append(token)

    def _completion(self, *, is_cut_off: bool) -> Completion:
        text = b"".join(bytes(one["bytes"]) for one in self._written).decode(errors="ignore")
        odds = self._written if self._prompt.wants_odds else []
        return Completion(
            text,
            Tokens(len(self._request["prompt"]), self._cached, len(self._written)),
            cut_off=is_cut_off,
            first_tokens=read_first_tokens(odds),
            odds=read_odds(odds, text),
        )
