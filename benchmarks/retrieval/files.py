"""Reads the public data's files, and says where the benchmarks keep what they have worked out."""

import asyncio
import json
from pathlib import Path

from treecall.config import SourceConfig
from treecall.tools import Catalog

OUT = Path(__file__).parents[1] / "out" / "retrieval"


def imported(**source):
    async def load():
        catalog = await Catalog.load([SourceConfig(**source)], OUT / "catalog")
        await catalog.aclose()
        return catalog.tools

    return asyncio.run(load())


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
