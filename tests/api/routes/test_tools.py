import httpx

from tests.support.shop import hang_up


async def test_tools_are_listed_in_pages(client):
    page = (await client.get("/v1/tools", params={"limit": 1, "offset": 1})).json()

    assert page["total"] == 4
    [tool] = page["data"]
    assert (tool["name"], tool["source"], tool["method"], tool["path"]) == (
        "get_item",
        "shop",
        "GET",
        "/items/{id}",
    )
    assert tool["parameters"]["required"] == ["id"]


async def test_search_ranks_the_fitting_tool_first(client):
    hits = (await client.post("/v1/tools/search", json={"query": "turn the lamp off", "k": 2})).json()["data"]

    assert hits[0]["name"] == "set_lamp"
    assert hits[0]["score"] > hits[1]["score"]


async def test_a_direct_call_gives_what_a_model_would_see(client):
    good = await client.post("/v1/tools/get_item/call", json={"arguments": {"id": 3}})
    wrong = await client.post("/v1/tools/get_item/call", json={"arguments": {"id": "three"}})
    long = await client.post("/v1/tools/list_items/call", json={"observation_tokens": 64})

    assert good.json() == {"ok": True, "status": 200, "observation": '{"id":3,"price":30}'}
    assert (wrong.json()["ok"], wrong.json()["status"]) == (False, None)
    assert len(long.json()["observation"]) < 300
    assert (await client.post("/v1/tools/nope/call", json={})).status_code == 404


async def test_a_direct_write_needs_writes_allow(rig, client):
    order = {"arguments": {"item": 1}}
    assert (await client.post("/v1/tools/create_order/call", json=order)).status_code == 403
    assert rig.shop.writes == []

    async with rig.service(writes="allow") as url, httpx.AsyncClient() as allowed:
        assert (await allowed.post(f"{url}/v1/tools/create_order/call", json=order)).json()["status"] == 201
        rig.shop.faults["/orders"] = [hang_up]
        assert (
            "outcome is unknown" in (await allowed.post(f"{url}/v1/tools/create_order/call", json=order)).text
        )
