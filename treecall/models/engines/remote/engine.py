"""Implements the engine for vLLM, and any other server with OpenAI's chat API."""

import asyncio
import logging
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from treecall.config import ModelConfig
from treecall.errors import ConfigError, ModelError
from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.engine import Capabilities, Completion, Message, Prompt, TokenCounter
from treecall.models.engines.histories import alternating, one_call_a_turn, without_system
from treecall.models.engines.remote.chat_wire import (
    GRAMMAR_OPTIONS,
    Complaint,
    Garbled,
    is_thinking_off,
    read_completion,
    read_models,
    write_message,
    write_request,
)
from treecall.models.engines.remote.connection import (
    CONNECT_SECONDS,
    Connection,
    NoRoomForOutput,
    RequestRefused,
)
from treecall.models.engines.remote.truncation import TruncationWatch
from treecall.models.engines.table_adapter import SERVED_AS
from treecall.models.tokens import ServerCounter, estimate_tokens, find_tokenizer, load_tokenizer
from treecall.parsing import wire

MIN_OUTPUT_TOKENS = 256
"""An output that the end of the context cuts off sooner than this counts as an overflow."""

_PROMPT = ""
"""Under this key a request carries its prompt through the retries. It is not sent."""
_OPTIONAL = {"logprobs", "top_logprobs", "reasoning_effort"}
_BAD_REQUEST = (400, 403, 422)
_MOST_REFUSED_OPTIONS = 100
_ABOUT_THE_LIMIT = re.compile(r"max_(completion_|output_)?tokens|output limit", re.IGNORECASE)
_SCHEMA_PROBE = Prompt((Message("user", "Reply in JSON."),), schema={"type": "object"}, max_tokens=1)
_Form = Callable[[Sequence[Message]], tuple[Message, ...]]
_ABOUT_ROLES = re.compile(r"\b(system|roles?)\b", re.IGNORECASE)
logger = logging.getLogger(__name__)


class RemoteEngine:
    def __init__(self, config: ModelConfig) -> None:
        if config.url is None:
            raise ConfigError("model.url is not set; give the server's URL, such as http://127.0.0.1:8000/v1")
        self.capabilities = Capabilities(loads_weights=False, parses_calls=True, slots=None)
        self._config = config
        self._bases = _api_bases(config.url)
        self._base = self._bases[0]
        self._server = Connection(config)
        self._model: Mapping[str, Any] = {}
        self._thinks = bool(config.thinking)
        self._takes_schemas: bool | None = None
        self._length_option = "max_tokens"
        self._refused_options: set[tuple[str, str]] = set()
        """The server has refused these options, each with this value, so they are not sent again."""
        self._forms: tuple[_Form, ...] = ()
        """The server's chat template has turned out to need these changes to a history."""
        self._watch = TruncationWatch(str(self._server), {})
        self._counter: TokenCounter | None = None
        self._choosing_counter = asyncio.Lock()

    @property
    def name(self) -> str:
        return str(self._model["id"]) if self._model else self._config.name or ""

    async def start(self) -> None:
        if self._model:
            return
        seconds = min(CONNECT_SECONDS, self._config.timeout)
        try:
            async with asyncio.timeout(seconds):
                self._model = self._choose(models := await self._list_models())
                self.capabilities = replace(self.capabilities, table_adapter=self._table_adapter(models))
                self._watch = TruncationWatch(str(self._server), self._model)
        except TimeoutError:
            raise ModelError(f"{self._server} did not answer in {seconds:g} s; check model.url") from None

    async def check(self) -> None:
        if not self._model:
            await self.start()
        else:
            response, body = await self._server.send("GET", f"{self._base}/models")
            if response.status_code >= 500 or response.status_code == 401:
                raise self._server.failure(response, body)

    async def token_counter(self) -> TokenCounter:
        if self._counter is not None:
            return self._counter
        async with self._choosing_counter:
            if self._counter is None:
                self._counter = await self._choose_counter()
        return self._counter or estimate_tokens

    async def complete(self, prompt: Prompt) -> Completion:
        seconds = self._config.timeout
        try:
            async with asyncio.timeout(seconds):
                if not self._model:
                    await self._server.retried(self.start)
                completion = await self._with_room_to_think(prompt)
                if prompt.max_tokens is None or prompt.session:  # A probe is short, and has its own counts.
                    await self._watch.check(prompt, completion.tokens.prompt, self._count)
                return completion
        except TimeoutError:
            raise ModelError(f"{self._server} did not finish in {seconds:g} s; raise model.timeout") from None

    async def aclose(self) -> None:
        await self._server.aclose()
        if isinstance(self._counter, ServerCounter):
            self._counter.close()
            self._counter = None

    async def _list_models(self) -> list[dict[str, Any]]:
        for base in self._bases:
            response, body = await self._server.send("GET", f"{base}/models")
            if models := read_models(body):
                self._base = base
                return models
            status = response.status_code
            missing = status < 300 or status in (400, 404, 405, 501) or (status == 403 and self._config.name)
            if not missing:
                raise self._server.failure(response, body)
        return []

    def _choose(self, models: list[dict[str, Any]]) -> Mapping[str, Any]:
        wanted = self._config.name
        if not models:
            if not wanted:
                raise ModelError(f"{self._server} lists no models; check model.url, or set model.name")
            return {"id": wanted}
        for model in models:
            if not wanted or model["id"] in (wanted, f"{wanted}:latest"):
                return model
        names = self._server.quote(", ".join(model["id"] for model in models))
        raise ModelError(f"{self._server} has no model `{wanted}`; set model.name to one of: {names}")

    def _table_adapter(self, models: list[dict[str, Any]]) -> str:
        for model in models if self._config.table_adapter else ():
            if model["id"] == SERVED_AS and model.get("parent") in (None, self.name):
                return str(model.get("root") or SERVED_AS)
        return ""

    async def _choose_counter(self) -> TokenCounter | None:
        """Finds the best token counter, or gives None while the server is down and might yet offer one."""
        if self._config.tokenizer:
            return await asyncio.to_thread(load_tokenizer, self._config.tokenizer)
        with suppress(ModelError):
            await self.start()
        names = (self._model.get("root"), self.name, self._model.get("parent"))
        local = await asyncio.to_thread(
            find_tokenizer, [name for name in names if name and isinstance(name, str)]
        )
        if local or not self._model:
            return local
        url = f"{self._base.removesuffix('/v1')}/tokenize"
        return await asyncio.to_thread(ServerCounter.connect, url, self._model["id"], self._server.headers)

    async def _count(self, prompt: Prompt) -> int:
        return (await self._with_room_to_think(replace(prompt, grammar=""))).tokens.prompt

    async def _with_room_to_think(self, prompt: Prompt, *, is_retry: bool = False) -> Completion:
        """Completes a prompt, with extra room for thinking once the model's first thought shows the need."""
        owner = str(self._model.get("owned_by"))
        model = SERVED_AS if prompt.wants_adapter and self.capabilities.table_adapter else self._model["id"]
        request = {**write_request(prompt, model, self._config, owner), _PROMPT: prompt}
        if prompt.max_tokens is not None and not prompt.grammar:
            return await self._probe(request)
        # A model may think although it is told not to, and then gets the room at the second try.
        may_think = is_retry or not (prompt.grammar and is_thinking_off(request))
        room = self._config.thinking_tokens if self._thinks and may_think else 0
        if isinstance(request["max_tokens"], int):
            request["max_tokens"] += room
        send = self._with_extras if prompt.max_tokens is None else self._probe
        completion = await send(request)
        has_thought = bool(completion.reasoning) or "think>" in completion.text
        self._thinks |= has_thought
        if not (has_thought and completion.cut_off):
            return completion
        if not room and self._config.thinking_tokens:
            again = await self._with_room_to_think(prompt, is_retry=True)
            spent = again.tokens.completion + completion.tokens.completion
            return replace(again, tokens=replace(again.tokens, completion=spent))
        if completion.tool_calls or split_thinking(completion.text)[1]:
            return completion
        raise ModelError(
            f"the model was still thinking after {completion.tokens.completion:,} tokens; "
            "raise model.thinking_tokens or the server's context, or set `model.thinking: false`"
        )

    async def _probe(self, request: dict[str, Any]) -> Completion:
        """Sends a request with a tight token limit, and again without it if the server refuses that.

        For a reasoning model, some refuse a limit that leaves no room for an answer.
        """
        try:
            return await self._with_extras(request)
        except RequestRefused as refusal:
            if not _ABOUT_THE_LIMIT.search(str(refusal)):
                raise
            return await self._with_extras(_without(request, "max_tokens"))

    async def _with_extras(self, request: dict[str, Any]) -> Completion:
        """Sends a request, and again without the optional parts that the server may not take."""
        extras = [*["tool_choice"] * (request.get("tool_choice") == "required"), *request.keys() & _OPTIONAL]
        # A refusal that names an option is dealt with where it arrives. Here it has named none.
        others = [name for name in self._chosen_options(request, request[_PROMPT]) if name not in extras]
        grammar = [name for name in GRAMMAR_OPTIONS.values() if name in request and request[_PROMPT].grammar]
        for options in filter(None, (grammar, extras, others)):
            try:
                return await self._with_schema(request)
            except RequestRefused as refusal:
                if refusal.status not in _BAD_REQUEST:
                    raise
                logger.warning("Trying again without %s, since %s", ", ".join(options), refusal)
                request = _without(request, *options)
        return await self._with_schema(request)

    async def _with_schema(self, request: dict[str, Any]) -> Completion:
        if "response_format" not in request:
            return await self._in_accepted_form(request)
        if self._takes_schemas is not False:
            try:
                completion = await self._in_accepted_form(request)
            except RequestRefused as refusal:
                if refusal.status not in (400, 422):
                    raise
                logger.warning("Trying again without an output schema, since %s", refusal)
            else:
                self._takes_schemas = True
                return completion
        completion = await self._in_accepted_form(_without(request, "response_format"))
        # Only now is the schema known to be the cause. If the server takes another, it was just this one.
        if self._takes_schemas is None:
            try:
                await self._within_context(write_request(_SCHEMA_PROBE, self._model["id"], self._config))
            except RequestRefused as refusal:
                self._takes_schemas = bool(_ABOUT_THE_LIMIT.search(str(refusal)))
            else:
                self._takes_schemas = True
        return completion

    async def _in_accepted_form(self, request: dict[str, Any]) -> Completion:
        """Sends a history in ever plainer forms until one is accepted, and uses that one from then on."""
        forms, messages = self._forms, request[_PROMPT].messages
        for form in forms:
            messages = form(messages)
        plainer = (form for form in (alternating, one_call_a_turn, without_system) if form not in forms)
        while True:
            if forms:
                request = request | {"messages": [write_message(message) for message in messages]}
            try:
                completion = await self._within_context(request)
            except RequestRefused as refusal:
                untried = (
                    form
                    for form in plainer
                    if form(messages) != messages
                    and (form is not without_system or _ABOUT_ROLES.search(str(refusal)))
                )
                if refusal.status not in (400, 422, 500) or (found := next(untried, None)) is None:
                    raise
                forms, messages = (*forms, found), found(messages)
            else:
                self._forms = tuple(dict.fromkeys((*self._forms, *forms)))
                return completion

    async def _within_context(self, request: dict[str, Any]) -> Completion:
        try:
            return await self._server.retried(partial(self._post, request))
        except NoRoomForOutput:
            # Given no limit, a server allows what is left. Its error cannot be relied on for that number:
            # vLLM stops counting at the first token too many.
            completion = await self._server.retried(partial(self._post, _without(request, "max_tokens")))
            if completion.cut_off and completion.tokens.completion < MIN_OUTPUT_TOKENS:
                raise
            return completion

    async def _post(self, request: dict[str, Any]) -> Completion:
        option = self._length_option
        sent = {option if key == "max_tokens" else key: value for key, value in request.items()}
        prompt: Prompt = sent.pop(_PROMPT, _SCHEMA_PROBE)
        chosen = self._chosen_options(sent, prompt)
        sent = _without(sent, *(name for name in chosen if (name, repr(sent[name])) in self._refused_options))
        url, headers = f"{self._base}/chat/completions", self._affinity(prompt.session)
        response, body = await self._server.send("POST", url, wire.dump(sent), headers, prompt.on_text)
        if response.is_success:
            try:
                return read_completion(body, request)
            except Garbled as garbled:
                body = str(garbled).encode() or body
        elif option == "max_tokens" and b"Use 'max_completion_tokens' instead" in body:
            self._length_option = "max_completion_tokens"
            return await self._post(request)
        failure = self._server.failure(response, body)
        if isinstance(failure, RequestRefused) and failure.status in _BAD_REQUEST:
            complaint = Complaint.read(body)
            if name := next((name for name in chosen if name in sent and complaint.names(name)), None):
                completion = await self._post(_without(request, name))
                # Only now is that option known to be the cause.
                logger.warning("Doing without `%s: %s`, since %s", name, sent[name], failure)
                if len(self._refused_options) < _MOST_REFUSED_OPTIONS:
                    self._refused_options.add((name, repr(sent[name])))
                return completion
        raise failure

    def _chosen_options(self, request: Mapping[str, Any], prompt: Prompt) -> list[str]:
        """Gives the options that a reply can do without. None of them is set by the operator."""
        configured = self._config.sampling.keys() - prompt.sampling.keys()
        wanted = [*prompt.sampling, "top_logprobs", "logprobs", "stream_options"]
        if prompt.grammar and self._config.thinking is None:
            wanted.append("chat_template_kwargs")
        return [name for name in wanted if name in request and name not in configured]

    def _affinity(self, session: str) -> dict[str, str]:
        """Gives the headers that keep a session on one cache.

        vLLM's routers hash the first, and its own data parallelism heeds the second.
        """
        headers = {"X-Session-ID": session} if session else {}
        if session and (ranks := self._config.data_parallel_size) > 1:
            headers["X-data-parallel-rank"] = str(zlib.crc32(session.encode()) % ranks)
        return headers


def _api_bases(url: str) -> tuple[str, ...]:
    """Gives the URLs at which the API may be, the likeliest first."""
    url = url.removesuffix("/chat/completions")
    return (url,) if re.search(r"/v\d", urlsplit(url).path) else (f"{url}/v1", url)


def _without(request: dict[str, Any], *options: str) -> dict[str, Any]:
    return {key: value for key, value in request.items() if key not in options}
