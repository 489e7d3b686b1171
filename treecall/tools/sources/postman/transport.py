"""Sends a Postman collection's requests, with new values for their dynamic variables."""

import asyncio

from treecall.tools.http.generated import filled
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.transport import HttpTransport
from treecall.tools.sources.postman.dynamic_variables import generate


class PostmanTransport(HttpTransport):
    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        if request.generated:
            # Off the loop, since Faker is slow to load.
            request = await asyncio.to_thread(filled, request, generate)
        return await super().send(request, write=write, seconds=seconds)
