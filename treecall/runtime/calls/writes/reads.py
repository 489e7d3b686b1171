"""Reads one record for the runtime itself, for a preview or just before a write. The model never sees it."""

import asyncio
from dataclasses import dataclass
from typing import Any

from treecall.compression.formats.files import may_hold_files, unpacked
from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.runtime.access import Access
from treecall.runtime.calls.writes.addresses import Address, getter_of
from treecall.tools import Catalog, Reply, Request, Tool
from treecall.tools.auth.personal import SignInNeeded
from treecall.tools.resources.resource import path_arguments


@dataclass(frozen=True, slots=True)
class OwnRead:
    catalog: Catalog
    tool: Tool
    arguments: dict[str, Any]
    request: Request

    @classmethod
    def of(cls, address: Address, catalog: Catalog, access: Access) -> "OwnRead | None":
        """Prepares the read of a record.

        Gives None if the API has no such read, or the caller may not make it.
        """
        tool = getter_of(address.resource)
        if tool is None or not access.allows(tool):
            return None
        arguments = dict(zip(path_arguments(tool), address.values, strict=False)) | dict(address.selectors)
        try:
            return cls(catalog, tool, arguments, catalog.prepare(tool, arguments))
        except InvalidCall:
            return None

    @property
    def call(self) -> Call:
        return Call(self.tool.name, self.arguments)

    @property
    def drop(self) -> tuple[str, ...]:
        return self.catalog.field_lists(self.tool.name).drop

    async def send(self, seconds: float) -> Reply:
        try:
            return await self.catalog.send(self.request, write=False, seconds=seconds, is_own_read=True)
        except SignInNeeded:  # The write itself will ask for that.
            return Reply(error="The person has not signed in.", sent=False)

    async def decoded(self, reply: Reply) -> Reply:
        """Gives the reply with its base64 fields as text, as a model or a program gets it."""
        declared = self.tool.endpoint.base64_outputs
        if not may_hold_files(reply, declared):
            return reply
        found = await asyncio.to_thread(unpacked, reply, self.request.url, declared, self.drop)
        # Decoding may have brought a secret to light.
        return await self.catalog.redactor.reply(found.reply) if found else reply


def is_unavailable(reply: Reply) -> bool:
    """Says whether further reads would fail too, and might open the circuit breaker against the writes."""
    return reply.status is None or reply.status in (401, 429) or reply.status >= 500
