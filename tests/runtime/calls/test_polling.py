"""A read that is accepted and not finished is followed to its result, and begun only once."""

import json
from contextlib import aclosing
from types import SimpleNamespace

import pytest
from aiohttp import web

from tests.support.calling import api
from treecall.config import SourceConfig
from treecall.runtime.calls import polling
from treecall.tools import Catalog

SOON = {"Retry-After": "0.01"}


def report(**fields):
    return web.json_response(fields, headers=SOON)


async def posted(tmp_path, *replies):
    async with api(list(replies)) as (url, received):
        http = {"url": f"{url}/search", "method": "POST", "description": "Search"}
        source = SourceConfig(name="api", http=http, read_only=["*"])
        async with aclosing(await Catalog.load([source], tmp_path)) as catalog:
            (tool,) = catalog.tools.values()
            journal = SimpleNamespace(seconds_left=10, requests_left=10)
            reply, _ = await polling.read(journal, catalog, catalog.prepare(tool, {}))
    return reply, [one.target for one in received]


@pytest.mark.parametrize("header", ["Location", "Operation-Location", "Azure-AsyncOperation"])
async def test_the_work_is_followed_at_its_own_address(tmp_path, header):
    reply, targets = await posted(
        tmp_path,
        web.Response(status=202, headers={header: "/work/1", **SOON}),
        report(status="Running"),
        report(status="Succeeded", resourceLocation="/results/1"),
        web.json_response([1, 2]),
    )
    assert (json.loads(reply.body), targets) == ([1, 2], ["/search", "/work/1", "/work/1", "/results/1"])


async def test_work_that_failed_is_an_error(tmp_path):
    accepted = web.Response(status=202, headers={"Operation-Location": "/work/1", **SOON})
    reply, _ = await posted(tmp_path, accepted, report(status="failed"))
    assert "reported it as failed" in reply.error


async def test_work_at_another_origin_is_neither_followed_nor_begun_again(tmp_path):
    async with api() as (elsewhere, visited):
        accepted = web.Response(status=202, headers={"Operation-Location": f"{elsewhere}/work/1", **SOON})
        reply, targets = await posted(tmp_path, accepted)
    assert (reply.status, targets, visited) == (202, ["/search"], [])
