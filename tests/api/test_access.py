import json
from contextlib import AsyncExitStack

import httpx
import pytest

from tests.support.rig import forever
from tests.support.scripted import call, say
from treecall.config import parse_config
from treecall.errors import ConfigError

KEYS = [
    {"name": "app", "key": "app-key", "approve": False},
    {"name": "reviewer", "key": "reviewer-key", "runs_of": "app"},
    {"name": "other", "key": "other-key", "admin": True},
    {"name": "reader", "key": "reader-key", "write": False},
    {"name": "nothing", "key": "nothing-key", "sources": []},
    {"name": "slow", "key": "slow-key", "rate_limit": 0.1},
]
TASK = {"input": "What is the price of item 3?"}


@pytest.fixture
async def keyed(rig):
    """Gives a client for a key's name."""
    top = {"api_keys": KEYS, "retrieval": {"encoder": str(rig.folder / "none")}}
    rig.model.clears_runs = True
    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(rig.service(top=top))

        def client(name):
            headers = {"Authorization": f"Bearer {name}-key"} if name else {}
            made = httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, verify=False, timeout=60)
            stack.push_async_callback(made.aclose)
            return made

        yield client


async def test_every_route_but_the_probes_needs_a_key(keyed):
    paths = (await keyed("").get("/openapi.json")).json()["paths"]
    for path, methods in paths.items():
        for method in methods:
            for name in ("", "wrong"):
                status = (await keyed(name).request(method, path)).status_code
                assert (status == 401) == path.startswith("/v1/"), path


async def test_another_keys_run_is_as_good_as_missing(rig, keyed):
    rig.model.script += [call("list_items"), call("create_order", item=1)]
    run = (await keyed("app").post("/v1/runs", json=TASK)).json()
    other, path = keyed("other"), f"/v1/runs/{run['id']}"
    response = f"resp_{run['id'].removeprefix('run_')}_1"
    replies = [
        *[await other.get(path + rest) for rest in ("", "/events", "/replies/r1")],
        await other.post(f"{path}/approval", json={"id": run["pending"]["id"], "approve": True}),
        await other.post(f"{path}/cancel"),
        await other.post(f"{path}/feedback", json={"rating": "good"}),
        await other.delete(path),
        *[
            await other.get(f"/v1/responses/{response}{rest}")
            for rest in ("", "?stream=true", "/input_items")
        ],
        *[
            await other.post("/v1/responses", json={"input": [{"id": item}, {"content": "And?"}]})
            for item in (f"{response.replace('resp', 'msg')}_{end}" for end in ("0", "in0"))
        ],
        await other.post("/v1/responses", json={"input": "And?", "previous_response_id": response}),
    ]

    assert {reply.status_code for reply in replies} == {404}
    assert [(await keyed(name).get("/v1/runs")).json()["total"] for name in ("other", "app")] == [0, 1]


async def test_a_key_that_may_not_approve_leaves_it_to_one_that_shares_its_runs(rig, keyed):
    rig.model.script += [call("create_order", item=1), say("Ordered.")]
    run = (await keyed("app").post("/v1/runs", json=TASK)).json()
    path, decision = f"/v1/runs/{run['id']}/approval", {"id": run["pending"]["id"], "approve": True}

    assert ((await keyed("app").post(path, json=decision)).status_code, rig.shop.writes) == (403, [])
    assert (await keyed("reviewer").post(path, json=decision)).json()["status"] == "completed"


async def test_a_good_run_is_an_example_for_its_own_key_alone(rig, keyed):
    rig.model.script += [call("get_item", id=3), say("A secret 30.")]
    run = (await keyed("app").post("/v1/runs", json=TASK)).json()
    await keyed("app").post(f"/v1/runs/{run['id']}/feedback", json={"rating": "good"})
    for name in ("other", "app"):
        await keyed(name).post("/v1/runs", json=TASK)

    assert ["A secret" in rig.model.prompt(index) for index in (2, 3)] == [False, True]


@pytest.mark.parametrize(
    ("name", "tools", "status"), [("reader", {"list_items", "get_item"}, 403), ("nothing", set(), 404)]
)
async def test_a_key_knows_only_the_tools_that_it_may_use(rig, keyed, name, tools, status):
    client = keyed(name)
    rig.model.script += [call("create_order", item=1)]
    listed = await client.get("/v1/tools")
    found = await client.post("/v1/tools/search", json={"query": "order an item"})
    run = (await client.post("/v1/runs", json=TASK)).json()

    assert [{tool["name"] for tool in reply.json()["data"]} for reply in (listed, found)] == [tools, tools]
    assert (set(run["tools"]) - {"search_tools", "run_sql", "run_program", "read_reply"}, run["pending"]) == (
        tools,
        None,
    )
    assert (await client.post("/v1/runs", json={**TASK, "tools": ["create_order"]})).status_code == 400
    assert (await client.post("/v1/tools/create_order/call", json={})).status_code == status


async def test_only_an_admin_reloads(keyed):
    assert [(await keyed(name).post("/v1/tools/reload")).status_code for name in ("app", "other")] == [
        403,
        200,
    ]


async def test_a_key_over_its_rate_limit_is_told_when_to_come_back(keyed):
    first, second = [await keyed("slow").get("/v1/models") for _ in range(2)]

    assert (first.status_code, second.status_code, second.headers["Retry-After"]) == (200, 429, "10")
    assert (await keyed("app").get("/v1/models")).status_code == 200


async def test_without_keys_only_our_own_pages_may_start_a_run(rig):
    top = {"server": {"origins": "https://agents.example"}}
    async with rig.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        for headers, status in [
            ({"Origin": "https://evil.example"}, 403),
            ({"Origin": "null"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "http://rebound.example", "Host": "rebound.example"}, 403),
            ({"Origin": url}, 200),
            ({"Origin": "https://agents.example"}, 200),
        ]:
            assert (await client.post("/v1/runs", json=TASK, headers=headers)).status_code == status


async def test_the_servers_limits(rig):
    rig.model.script.append(forever)
    top = {"server": {"max_runs": 1, "max_body_bytes": 2000, "max_budget": {"depth": 10}}}
    async with rig.service(top=top) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        deep = json.loads('{"a":' * 100 + "1" + "}" * 100)
        bodies = [{"input": "x" * 2000}, {**TASK, "budget": {"depth": 11}}, {**TASK, "answer_schema": deep}]
        bodies += [{**TASK, "background": True}] * 2
        replies = [await client.post("/v1/runs", json=body) for body in bodies]

    assert [reply.status_code for reply in replies] == [413, 400, 400, 202, 429]
    assert replies[-1].headers["Retry-After"] == "1"


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ([{"name": "a", "key": "k", "sources": "typo"}], "source `typo`"),
        ([{"name": "a", "key": "k"}, {"name": "b", "key": "k"}], "another key's"),
        ([{"name": "a", "key": " "}], "printable ASCII"),
    ],
)
def test_a_slip_in_the_keys_stops_the_start(keys, problem):
    with pytest.raises(ConfigError, match=problem):
        parse_config({"api_keys": keys})
