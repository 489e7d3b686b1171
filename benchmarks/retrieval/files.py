"""Reads the public data's files, and says where the benchmarks keep what they have worked out."""

import asyncio
import json
from pathlib import Path

from treecall.config import SourceConfig
from treecall.tools import Catalog
from treecall.tools.resources.index import Resources
from treecall.tools.sources.toolbench.calling import NO_URL

OUT = Path(__file__).parents[1] / "out" / "retrieval"


def imported(**source):
    async def load():
        catalog = await Catalog.load([SourceConfig(**source)], OUT / "catalog")
        await catalog.aclose()
        return catalog.tools

    return asyncio.run(load())


def resources_of(tools):
    """Gives what `catalog.resources` would, which reads the tools of OpenAPI documents and no others."""
    described = [tool for tool in tools if tool.path and tool.endpoint.server != NO_URL]
    sources = {tool.source: SourceConfig(name="any", openapi="any.json") for tool in described}
    return Resources(described, sources)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
