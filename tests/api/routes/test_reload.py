import asyncio
import json

import httpx
import pytest
from aiohttp import web

from tests.support.rig import service, until
from tests.support.scripted import call, say
from tests.support.shop import DOCUMENT
from treecall.config import parse_config


@pytest.fixture
def document(rig):
    path = rig.folder / "shop.json"
    path.write_text(json.dumps(DOCUMENT))
    return path


@pytest.fixture
async def served(rig, document):
    settings = rig.settings(openapi=str(document))
    async with (
        service(parse_config(settings), reread=lambda: parse_config(settings)) as url,
        httpx.AsyncClient(base_url=url, timeout=60) as client,
    ):
        yield client, settings["sources"][0]


async def names(client):
    return [tool["name"] for tool in (await client.get("/v1/tools")).json()["data"]]


async def test_a_reload_takes_in_changed_documents_and_settings(served, document):
    client, source = served
    document.write_text(document.read_text().replace("get_item", "fetch_item"))
    source["include"] = {"methods": "GET"}

    assert (await client.post("/v1/tools/reload")).json() == {"total": 2, "skipped": [], "warnings": []}
    assert await names(client) == ["list_items", "fetch_item"]


async def test_a_failed_reload_keeps_the_old_tools(served, document):
    client, _ = served
    document.write_text("{ not a document")
    response = await client.post("/v1/tools/reload")

    assert response.status_code == 400
    assert "shop.json" in response.json()["error"]["message"]
    assert (await client.post("/v1/tools/get_item/call", json={"arguments": {"id": 1}})).json()["ok"]


@pytest.mark.parametrize("direct", [False, True])
async def test_a_call_under_way_outlasts_a_reload(rig, served, direct):
    client, source = served
    reloaded = asyncio.Event()

    async def slow(_):
        await reloaded.wait()
        return web.Response(text="late")

    rig.shop.faults["/items/1"] = [slow]
    rig.model.script += [call("get_item", id=1), say("Done.")]
    route, body = ("tools/get_item/call", {"arguments": {"id": 1}}) if direct else ("runs", {"input": "Go."})
    waiting = asyncio.create_task(client.post(f"/v1/{route}", json=body))
    await until(lambda: rig.shop.received)
    source["exclude"] = {"names": "get_item"}
    await client.post("/v1/tools/reload")
    reloaded.set()

    assert '"observation":"late"' in (await waiting).text
