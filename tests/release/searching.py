"""Asks a service which tool an encoder ranks first."""

import json

from tests.release.harness import client, new_rig
from tests.support.rig import service
from treecall.config import load_config


async def best_tools(api, encoder, queries, folder):
    async with new_rig(folder) as rig:
        top = {"sources": [{"name": "api", "openapi": str(api)}], "retrieval": {"encoder": str(encoder)}}
        (folder / "search.json").write_text(json.dumps(rig.settings(top=top)))
        async with service(load_config(folder / "search.json")) as url, client(url) as http:
            replies = {one: await http.post("/v1/tools/search", json={"query": one}) for one in queries}
    return {query: reply.json()["data"][0]["name"] for query, reply in replies.items()}
