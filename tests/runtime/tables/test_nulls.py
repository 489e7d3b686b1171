import json

from aiohttp import web

from tests.support.servers import serving
from treecall import Agent

TASK = {"properties": {"id": {"type": "integer"}, "due": {"type": "string"}}}


async def test_null_is_set_although_the_document_does_not_provide_for_it(rig):
    task, patches = {"id": 1, "due": "2030-01-01"}, []
    listed = {"200": {"content": {"application/json": {"schema": {"type": "array", "items": TASK}}}}}
    body = {"content": {"application/merge-patch+json": {"schema": TASK}}}
    paths = {"/tasks": {"get": {"responses": listed}}, "/tasks/{id}": {"patch": {"requestBody": body}}}
    (rig.folder / "api.json").write_text(json.dumps({"openapi": "3.0.3", "paths": paths}))

    async def handle(request):
        if request.method == "GET":
            return web.json_response([task])
        patches.append(await request.json())
        return web.json_response(task | patches[-1])

    async with serving(handle) as url:
        settings = rig.settings(openapi=str(rig.folder / "api.json"), base_url=url, writes="allow")
        async with Agent(settings) as agent:
            run = await agent.sql("UPDATE tasks SET due = NULL WHERE id = 1")
    assert (run.status, patches) == ("completed", [{"due": None}])
