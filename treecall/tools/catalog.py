"""The catalog holds every source's tools under unique names, and calls them."""

import asyncio
import copy
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, AsyncExitStack, aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from treecall.config import Section, SourceConfig
from treecall.config.policies import Policy, WriteRule, stricter
from treecall.config.sources import FieldLists
from treecall.errors import InvalidCall, SourceError
from treecall.tools.auth import masks
from treecall.tools.auth.personal import OwnCredentials, TokenFor, filled_in, without_credentials
from treecall.tools.auth.redaction import Redactor
from treecall.tools.files import Files, by_ids, filled
from treecall.tools.http.cookies import Jar
from treecall.tools.http.failures import MOST_BYTES_OF_A_READ, failure_in
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.origins import origin
from treecall.tools.http.reply_headers import declared_by
from treecall.tools.http.request_building import build_request, is_at
from treecall.tools.http.retries import Guarded
from treecall.tools.http.transport import Transport, tls_context
from treecall.tools.http.visit import Visit, visiting
from treecall.tools.resources.index import Resources
from treecall.tools.resources.learned import LearnedFacts
from treecall.tools.resources.paths import PLACEHOLDER
from treecall.tools.resources.tables import Tables
from treecall.tools.schema.arguments import checked, plain_json
from treecall.tools.sources.functions import Functions
from treecall.tools.sources.naming import uniquely_named
from treecall.tools.sources.opening import Changing, open_source, transport_for
from treecall.tools.sources.settings import (
    field_lists,
    fixed_arguments,
    missing_servers,
    ruled,
    shaped,
    unused_settings,
    without,
)
from treecall.tools.tool import Skipped, Tool

_MOST_CHARS_ON_LOOP = 2**15

Wrap = Callable[[Transport], Transport]
"""A wrap puts something between the catalog and a source, outside its retries and redaction."""
Jars = Callable[[str], AbstractContextManager[Jar]]
"""Such a function lends a run's cookie jar for a source, for the time of one request."""


@dataclass(frozen=True, slots=True)
class _Opened:
    config: SourceConfig
    found: Sequence[Tool | Skipped]
    transport: Transport
    changing: Changing | None = None


class Catalog:
    def __init__(self, opened: Sequence[_Opened], redactor: Redactor, learned: LearnedFacts) -> None:
        self.sources: Mapping[str, SourceConfig] = {source.config.name: source.config for source in opened}
        self.skipped = tuple(one for source in opened for one in source.found if isinstance(one, Skipped))
        self.warnings: list[str] = []
        self.redactor = redactor
        self._opened = list(opened)
        self._transports = {source.config.name: source.transport for source in opened}
        self._declared_headers: dict[str, frozenset[str]] = {}
        kept: list[Tool] = []
        for source in opened:
            tools = [one for one in source.found if isinstance(one, Tool)]
            kept += (chosen := shaped(tools, source.config))
            self._declared_headers[source.config.name] = declared_by(chosen)
            warnings = (*unused_settings(tools, source.config), *missing_servers(chosen))
            self.warnings += (f"source `{source.config.name}`: {text}" for text in warnings)
        servers = {(tool.source, tool.endpoint.server) for tool in kept}
        self._origins = {(source, origin(server)) for source, server in servers if server}
        self._fixed: dict[str, tuple[Tool, dict[str, Any]]] = {}
        self.tools: Mapping[str, Tool] = {tool.name: self._for_model(tool) for tool in uniquely_named(kept)}
        self._as_imported = dict(zip(self.tools, kept, strict=True))
        self.resources = Resources(self.tools.values(), self.sources)
        self._learned = learned
        self.personal = {name: source for name, source in self.sources.items() if source.is_personal}
        """These sources are called with a caller's own credentials."""
        self._own: OwnCredentials | None = None
        self._files: Files | None = None
        self._jars: Jars | None = None

    @classmethod
    async def load(
        cls,
        sources: Sequence[SourceConfig],
        cache_dir: Path,
        *,
        secrets: Iterable[Section] = (),
        wrap: Wrap | None = None,
        functions: Functions | None = None,
    ) -> Self:
        """Imports every source. An unreadable document raises `SourceError`; a bad operation is skipped.

        Replies are cleared of every source's secrets, and of those in the other settings given as `secrets`.
        """
        await asyncio.to_thread(tls_context)  # Reading the certificates would stall the first call.
        redactor = Redactor.of([*sources, *secrets])
        async with AsyncExitStack() as on_failure:
            opened = []
            for source in sources:
                try:
                    found, transport = await open_source(source, cache_dir)
                except SourceError as error:
                    raise SourceError(redactor.text(f"source `{source.name}`: {error}")) from None
                on_failure.push_async_callback(transport.aclose)
                guarded = Guarded(transport, source, redactor)
                changing = transport if isinstance(transport, Changing) else None
                opened.append(_Opened(source, found, wrap(guarded) if wrap else guarded, changing))
            if functions:
                opened.append(
                    _Opened(functions.config, functions.tools, Guarded(functions, functions.config, redactor))
                )
            catalog = await asyncio.to_thread(cls, opened, redactor, LearnedFacts(cache_dir / "resources"))
            on_failure.pop_all()
        return catalog

    def watch(self, on_change: Callable[[str], None]) -> None:
        """Calls `on_change` with a source's name whenever that source's tools may have changed."""
        for source in self._opened:
            if source.changing:
                source.changing.on_change = partial(on_change, source.config.name)
                if source.changing.is_stale:
                    source.changing.on_change()

    async def relisted(self, name: str) -> Self | None:
        """Gives a catalog with a source's present tools, or None if they are the same.

        The two catalogs share their connections, so close only one of them.
        """
        source = next((one for one in self._opened if one.config.name == name), None)
        if not (source and source.changing and source.changing.is_stale):
            return None
        try:
            found = await source.changing.tools()
        except SourceError as error:
            raise SourceError(self.redactor.text(f"source `{name}`: {error}")) from None
        if found is None:
            return None
        opened = [replace(one, found=found) if one is source else one for one in self._opened]
        return await asyncio.to_thread(type(self), opened, self.redactor, self._learned)

    @asynccontextmanager
    async def acting_for(self, passed: Mapping[str, str], token_for: TokenFor) -> AsyncIterator[Self]:
        """Gives a copy of the catalog that sends with one caller's credentials."""
        acting = copy.copy(self)
        async with aclosing(OwnCredentials(passed, token_for, transport_for)) as acting._own:
            yield acting

    def in_run(self, files: Files, jars: Jars) -> Self:
        """Gives a copy of the catalog that sends with one run's files and cookies."""
        own = copy.copy(self)
        own._files, own._jars = files, jars
        return own

    def tables(self, allows: Callable[[Tool], bool] = lambda _: True, caller: str = "") -> Tables:
        """Gives the tables of the allowed tools. What a personal source shows stays with `caller`."""
        return Tables(
            self.resources, self._learned, allows, lambda name: f"#{caller}" if name in self.personal else ""
        )

    def declared_headers(self, source: str) -> frozenset[str]:
        return self._declared_headers.get(source, frozenset())

    def redacting(self, passed: Mapping[str, str]) -> Callable[[str], str]:
        """Gives a redactor for what a caller says, which may hold their own or the configured credentials."""
        if not passed:
            return self.redactor.data
        own = Redactor.of(filled_in(source, passed) for source in self.personal.values())
        return lambda text: own.data(self.redactor.data(text))

    def policy(self, name: str, own_rules: Sequence[WriteRule] = ()) -> Policy:
        """Gives the policy for a write. A caller's own rules can only make it stricter."""
        if (tool := self.tools.get(name)) is None:
            return "deny"
        source, forms = self.sources[tool.source], (tool, self._as_imported[name])
        return stricter(ruled(source.write_rules, *forms) or source.writes, self.own_policy(name, own_rules))

    def own_policy(self, name: str, rules: Sequence[WriteRule]) -> Policy:
        """Gives a tool's policy by a caller's own rules alone."""
        return (name in self.tools and ruled(rules, self.tools[name], self._as_imported[name])) or "allow"

    def prepare(self, tool: Tool, arguments: Mapping[str, Any]) -> Request:
        """Builds the request that a call makes. Raises `InvalidCall`, in words for the model."""
        tool, fixed = self._fixed.get(tool.name, (tool, {}))
        if overridden := [name for name in fixed if arguments.get(name, fixed[name]) != fixed[name]]:
            raise InvalidCall(f"`{overridden[0]}` cannot be set; leave it out.")
        credentials = self._transports[tool.source].credentials
        files = self._files.known if self._files else {}
        arguments = by_ids(plain_json(arguments), files) if files else arguments
        request = build_request(tool, checked(tool, {**arguments, **fixed}), credentials.places, files)
        if masks.carries_a_mask(request, credentials, in_any_case=True):
            raise InvalidCall(masks.REFUSAL)
        if constant := self.sources[tool.source].headers:
            names = {name.lower() for name in constant}
            others = {name: value for name, value in request.headers.items() if name.lower() not in names}
            request = request.model_copy(update={"headers": others | constant})
        return request

    async def send(
        self, request: Request, *, write: bool, seconds: float | None = None, is_own_read: bool = False
    ) -> Reply:
        """Sends a request with its credentials, a write at most once.

        Network trouble comes back as a `Reply`. Raises `SignInNeeded`, when it acts for a caller.
        """
        # A stored request can outlast its source's settings, and must not take new secrets to an old host.
        if (request.source, origin(request.url)) not in self._origins:
            return Reply(error=f"The source `{request.source}` is no longer at that address.", sent=False)
        try:
            request = await filled(request, self._files) if self._files and self._files.known else request
        except InvalidCall as error:
            return Reply(error=f"Not sent: {error}", sent=False)
        if await self._carries_a_mask(request):
            return Reply(error=f"Not sent. {masks.REFUSAL}", sent=False)
        keeps_cookies = self._jars and self.sources[request.source].cookies
        headers = self.declared_headers(request.source) | ({"etag"} if is_own_read else set())
        with (
            self._jars(request.source) if self._jars and keeps_cookies else nullcontext() as jar,
            visiting(Visit(headers, jar, is_own_read)),
        ):
            reply = await self._send(request, write, seconds)
        if not reply.ok or not reply.body:
            return reply
        judge = partial(failure_in, request, reply, write, partial(self._promises_data, request))
        failure = await asyncio.to_thread(judge) if len(reply.body) > MOST_BYTES_OF_A_READ else judge()
        if not failure:
            return reply
        # It was redacted as data, and an error may quote a credential anywhere.
        return await self.redactor.reply(replace(reply, failure=failure))

    def _promises_data(self, request: Request) -> bool:
        """Says whether the document describes the reply to this request as an object or a list."""
        alike = (
            one for one in self.tools.values() if (one.source, one.method) == (request.source, request.method)
        )
        tool = max((one for one in alike if is_at(one, request.url)), key=_fixed_length, default=None)
        return tool is not None and isinstance(tool.returns, dict | list)

    async def _carries_a_mask(self, request: Request) -> bool:
        """Checks what `prepare` has not seen: a file's contents, an API's own link, or a stored request."""
        check = partial(masks.carries_a_mask, request, self._transports[request.source].credentials)
        if len(request.body or "") > _MOST_CHARS_ON_LOOP:
            return await asyncio.to_thread(check)
        return check()

    async def _send(self, request: Request, write: bool, seconds: float | None) -> Reply:
        send = partial(self._transports[request.source].send, request, write=write, seconds=seconds)
        if (source := self.personal.get(request.source)) is None:
            return await send()
        if self._own is None:
            return without_credentials(source, list(source.passed_headers))
        return await self._own.send(source, send)

    def field_lists(self, name: str) -> FieldLists:
        """Gives the fields that a tool's source says to keep and to drop in its replies."""
        tool = self.tools.get(name)
        return field_lists(tool, self.sources[tool.source]) if tool else FieldLists()

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def _for_model(self, tool: Tool) -> Tool:
        # A server that writes its own document may quote the key that it was asked with.
        if (description := self.redactor.data(tool.description)) != tool.description:
            tool = replace(tool, description=description)
        fixed = fixed_arguments(tool, self.sources[tool.source])
        if not fixed:
            return tool
        self._fixed[tool.name] = tool, fixed
        return without(tool, fixed)


def _fixed_length(tool: Tool) -> int:
    return len(PLACEHOLDER.sub("", tool.path))
