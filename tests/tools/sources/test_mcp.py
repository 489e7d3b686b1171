import asyncio
import json
import os
import signal
import sys
from contextlib import aclosing, suppress
from pathlib import Path

import pytest
from aiohttp import web
from mcp import types

from tests.support.servers import free_port, serving
from tests.support.sources import opened
from treecall.config import SourceConfig
from treecall.errors import InvalidCall, SourceError
from treecall.tools import Catalog
from treecall.tools.schema.arguments import checked
from treecall.tools.sources.mcp.listing import as_tool

COMMAND = [sys.executable, str(Path(__file__).parents[2] / "support" / "mcp_server.py")]


@pytest.fixture
async def http_server():
    port = free_port()
    process = await asyncio.create_subprocess_exec(*COMMAND, str(port))
    while process.returncode is None:
        with suppress(OSError):
            (await asyncio.open_connection("127.0.0.1", port))[1].close()
            break
        await asyncio.sleep(0.05)
    yield f"http://127.0.0.1:{port}/mcp"
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()


async def test_tools_are_listed_from_every_page_and_called(tmp_path, capfd):
    mcp = {"command": COMMAND, "env": {"KEY": "hunter2hunter2"}}
    async with opened(tmp_path, mcp=mcp, max_reply_bytes=200) as api:
        assert [name for name, tool in api.tools.items() if tool.is_write] == ["work"]
        assert api.tools["echo"].outputs[:3] == ("label", "children", "children.label")
        tree = {"label": "a", "children": [{"label": "b", "children": []}]}
        assert json.loads((await api.call("echo", tree=tree)).body) == tree
        with pytest.raises(InvalidCall, match=r"tree.children\[0\].label"):
            api.request("echo", tree={"label": "a", "children": [{}]})
        assert b'"blob": "MTIzNDU="' in (await api.call("picture")).body
        assert "limit of 200 bytes" in (await api.call("echo", tree={"label": "a" * 200})).error
    assert "hunter2" not in capfd.readouterr().err


async def test_a_write_is_in_doubt_after_an_error_a_timeout_or_a_crash(tmp_path):
    async with opened(tmp_path, mcp=COMMAND) as api:
        failed = await api.call("work", outcome="error")
        assert (failed.effect, b"half done" in failed.body) == ("unknown", True)
        assert (await api.call("work", 1, outcome="hang")).effect == "unknown"
        assert (await api.call("work", outcome="crash")).effect == "unknown"
        assert (await api.call("work")).effect == "succeeded"


@pytest.mark.parametrize("tool", ["pid", "work"])
async def test_a_server_that_died_while_idle_is_started_again(tmp_path, tool):
    async with opened(tmp_path, mcp=COMMAND) as api:
        os.kill(json.loads((await api.call("pid")).body)["result"], signal.SIGKILL)
        assert (await api.call(tool)).ok


async def test_another_task_can_close_it_and_the_process_ends(tmp_path):
    async with opened(tmp_path, mcp=COMMAND) as api:
        pid = json.loads((await api.call("pid")).body)["result"]
        await asyncio.create_task(api.transport.aclose())
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
        assert not (await api.call("work")).sent


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["no-such-program"], "cannot be started: No such file"),
        (
            [sys.executable, "-c", "import os; print(k := os.environ['KEY']); exit('bad ' + k)"],
            "ended before",
        ),
    ],
)
async def test_a_command_that_does_not_start_is_one_line_without_secrets(tmp_path, caplog, command, words):
    with pytest.raises(SourceError, match=words) as raised:
        async with opened(tmp_path, mcp={"command": command, "env": {"KEY": "hunter2hunter2"}}):
            pass
    assert "\n" not in str(raised.value)
    assert "hunter2" not in str(raised.value) + caplog.text


async def test_http_carries_auth_and_headers(tmp_path, http_server, caplog):
    async def provider(request):
        return web.json_response({"access_token": "issued-token"})

    caplog.set_level("INFO")
    async with serving(provider) as url:
        auth = {
            "oauth2": {"token_url": url, "client_id": "id", "client_secret": "s"},
            "api_key": {"name": "key", "value": "hunter2hunter2", "in": "query"},
        }
        async with opened(tmp_path, mcp=http_server, auth=auth, headers={"X-Team": "red"}) as api:
            seen = json.loads((await api.call("caller")).body)
            assert seen["authorization"] == "Bearer [redacted]"
            assert (seen["x-team"], seen["key"]) == ("red", "hunter2hunter2")
            assert (await api.call("work", outcome="crash")).effect == "unknown"
            assert (await api.call("work")).effect == "failed"
    assert "hunter2" not in caplog.text


async def test_each_caller_reaches_an_http_server_with_their_own_credentials(tmp_path, http_server):
    async def headers_of(name):
        async def token_for(source, rejected):
            return f"token-of-{name}"

        async with catalog.acting_for({"x-user": name[0]}, token_for) as own:
            reply = await own.send(own.prepare(own.tools["caller"], {}), write=False)
        return json.loads(reply.body)

    sign_in = {"authorization_url": http_server, "token_url": http_server, "client_id": "treecall"}
    auth = {"sign_in": sign_in, "api_key": {"name": "X-Key", "value": {"from_header": "X-User"}}}
    source = SourceConfig(name="api", mcp=http_server, auth=auth)
    async with aclosing(await Catalog.load([source], tmp_path)) as catalog:
        seen = await asyncio.gather(*map(headers_of, ("alice", "bob")))
    assert [(one["x-key"], one["authorization"]) for one in seen] == [
        (key, "Bearer [redacted]") for key in "ab"
    ]


async def test_a_refusal_over_http_names_the_status(tmp_path):
    async def refuse(request):
        return web.Response(status=401)

    async with serving(refuse) as url:
        with pytest.raises(SourceError, match=r"HTTP 401.*`auth`"):
            async with opened(tmp_path, mcp=url):
                pass


def test_references_of_older_dialects_are_followed():
    fields = {"a": {"$ref": "#/definitions/n"}, "b": {"$ref": "#/properties/a"}}
    schema = {"type": "object", "properties": fields, "definitions": {"n": {"type": "integer"}}}
    assert checked(as_tool("api", types.Tool(name="t", input_schema=schema)), {"b": "5"}) == {"b": 5}


@pytest.mark.parametrize("field", [{"type": "text"}, {"$ref": "other.json"}, {"$ref": "#/nothing"}, 5])
def test_a_tool_with_a_broken_schema_is_skipped(field):
    tool = types.Tool(name="t", input_schema={"type": "object", "properties": {"a": field}})
    assert "input schema is not valid" in as_tool("api", tool).reason


async def test_a_line_past_the_limit_is_not_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr("treecall.tools.sources.mcp.channels._MESSAGE_ALLOWANCE", 10_000)
    async with opened(tmp_path, mcp=COMMAND, max_reply_bytes=200) as api:
        reply = await api.call("work", outcome="a" * 200_000)
        assert (reply.effect, reply.error) == ("unknown", "The reply is over the limit of 200 bytes.")
        assert (await api.call("work")).ok
