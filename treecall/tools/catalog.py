"""Every source's tools under unique names, and the way to call them."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from treecall.config import Section, SourceConfig
from treecall.config.sources import FieldLists
from treecall.errors import InvalidCall, SourceError
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.origins import origin
from treecall.tools.http.request_building import build_request
from treecall.tools.http.retries import Guarded
from treecall.tools.http.transport import Transport, tls_context
from treecall.tools.schema.arguments import checked
from treecall.tools.sources.functions import Functions
from treecall.tools.sources.naming import uniquely_named
from treecall.tools.sources.opening import open_source
from treecall.tools.sources.settings import (
    field_lists,
    fixed_arguments,
    missing_servers,
    shaped,
    unused_settings,
    without,
)
from treecall.tools.tool import Skipped, Tool

Wrap = Callable[[Transport], Transport]
"""Puts something between the catalog and a source, outside its retries and redaction."""


@dataclass(frozen=True, slots=True)
class _Opened:
    config: SourceConfig
    found: Sequence[Tool | Skipped]
    transport: Transport


class Catalog:
    def __init__(self, opened: Sequence[_Opened], redactor: Redactor) -> None:
        self.sources: Mapping[str, SourceConfig] = {source.config.name: source.config for source in opened}
        self.skipped = tuple(one for source in opened for one in source.found if isinstance(one, Skipped))
        self.warnings: list[str] = []
        self.redactor = redactor
        self._transports = {source.config.name: source.transport for source in opened}
        kept: list[Tool] = []
        for source in opened:
            tools = [one for one in source.found if isinstance(one, Tool)]
            kept += (chosen := shaped(tools, source.config))
            warnings = (*unused_settings(tools, source.config), *missing_servers(chosen))
            self.warnings += (f"source `{source.config.name}`: {text}" for text in warnings)
        servers = {(tool.source, tool.endpoint.server) for tool in kept}
        self._origins = {(source, origin(server)) for source, server in servers if server}
        self._fixed: dict[str, tuple[Tool, dict[str, Any]]] = {}
        self.tools: Mapping[str, Tool] = {tool.name: self._for_model(tool) for tool in uniquely_named(kept)}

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
        """Import every source. An unreadable document raises `SourceError`; a bad operation is skipped.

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
                opened.append(_Opened(source, found, wrap(guarded) if wrap else guarded))
            if functions:
                opened.append(
                    _Opened(functions.config, functions.tools, Guarded(functions, functions.config, redactor))
                )
            catalog = await asyncio.to_thread(cls, opened, redactor)
            on_failure.pop_all()
        return catalog

    def prepare(self, tool: Tool, arguments: Mapping[str, Any]) -> Request:
        """The request that a call makes. Raises `InvalidCall`, in words for the model."""
        tool, fixed = self._fixed.get(tool.name, (tool, {}))
        if overridden := [name for name in fixed if arguments.get(name, fixed[name]) != fixed[name]]:
            raise InvalidCall(f"`{overridden[0]}` cannot be set; leave it out.")
        places = self._transports[tool.source].credentials.places
        request = build_request(tool, checked(tool, {**arguments, **fixed}), places)
        if constant := self.sources[tool.source].headers:
            names = {name.lower() for name in constant}
            others = {name: value for name, value in request.headers.items() if name.lower() not in names}
            request = request.model_copy(update={"headers": others | constant})
        return request

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        """Send a request with its credentials, a write at most once. Network trouble is a `Reply`."""
        # A stored request can outlast its source's settings, and must not take new secrets to an old host.
        if (request.source, origin(request.url)) not in self._origins:
            return Reply(error=f"The source `{request.source}` is no longer at that address.", sent=False)
        return await self._transports[request.source].send(request, write=write, seconds=seconds)

    def field_lists(self, name: str) -> FieldLists:
        """What its source says to keep and to drop of a tool's replies."""
        tool = self.tools.get(name)
        return field_lists(tool, self.sources[tool.source]) if tool else FieldLists()

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def _for_model(self, tool: Tool) -> Tool:
        # A server that writes its own document may quote the key that it was asked with.
        if (description := self.redactor.text(tool.description)) != tool.description:
            tool = replace(tool, description=description)
        fixed = fixed_arguments(tool, self.sources[tool.source])
        if not fixed:
            return tool
        self._fixed[tool.name] = tool, fixed
        return without(tool, fixed)
