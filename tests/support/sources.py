"""One source, opened without a catalog."""

from contextlib import asynccontextmanager

from treecall.config import SourceConfig
from treecall.tools.http.request_building import build_request
from treecall.tools.schema.arguments import checked
from treecall.tools.sources.opening import open_source
from treecall.tools.tool import Skipped, Tool


class Opened:
    def __init__(self, found, transport):
        self.tools = {one.name: one for one in found if isinstance(one, Tool)}
        self.skipped = [one for one in found if isinstance(one, Skipped)]
        self.transport = transport

    def request(self, name, /, **arguments):
        tool = self.tools[name]
        return build_request(tool, checked(tool, arguments), self.transport.credentials.places)

    async def call(self, name, seconds=None, /, **arguments):
        request = self.request(name, **arguments)
        return await self.transport.send(request, write=self.tools[name].is_write, seconds=seconds)


@asynccontextmanager
async def opened(folder, **settings):
    source = Opened(*await open_source(SourceConfig(**{"name": "api"} | settings), folder / ".cache"))
    try:
        yield source
    finally:
        await source.transport.aclose()
