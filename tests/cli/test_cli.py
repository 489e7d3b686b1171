"""The installed command, in a process of its own."""

import asyncio
import json
import signal
import sys
from pathlib import Path
from subprocess import PIPE

import httpx
import pytest
import yaml

from tests.support.scripted import GIVE_UP, call, say
from tests.support.servers import free_port

TREECALL = Path(sys.executable).with_name("treecall")


@pytest.fixture
def treecall(rig):
    (rig.folder / "treecall.yaml").write_text(yaml.safe_dump(rig.settings()))

    async def run(*arguments, typed=""):
        process = await asyncio.create_subprocess_exec(
            TREECALL, *arguments, cwd=rig.folder, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
        out, err = await process.communicate(typed.encode())
        return process.returncode, out.decode(), err.decode()

    return run


async def test_help_loads_nothing_heavy():
    check = "import sys, treecall.cli; print(*sorted(sys.modules))"
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", check, stdout=PIPE)
    loaded = set((await process.communicate())[0].decode().split())

    assert "typer" in loaded
    assert not loaded & {"torch", "numpy", "fastapi", "pydantic", "sqlalchemy", "httpx"}


async def test_run_draws_the_tree_and_prints_the_answer(rig, treecall):
    rig.model.script += [call("get_item", id=1), GIVE_UP, call("get_item", id=3), say("[b]30\x1b[2J")]
    code, out, err = await treecall("run", "What does it cost?", "--planner", "dfsdt")

    assert (code, out) == (0, "[b]30\\u001b[2J\n")
    for drawn in ("├── get_item(id=1)", "│   └── gave up", "└── get_item(id=3)", '"price":30'):
        assert drawn in err


@pytest.mark.parametrize(
    ("typed", "status", "sent"),
    [("y\n", "completed", 1), ("n\n", "incomplete", 0), ("", "waiting_approval", 0)],
)
async def test_run_asks_before_a_write(rig, treecall, typed, status, sent):
    rig.model.script += [call("create_order", item=3), say("Done.")]
    code, out, err = await treecall("run", "Order it.", "--json", typed=typed)

    assert f"POST {rig.shop_url}/orders" in err
    assert '"item": 3' in err
    assert (json.loads(out)["status"], len(rig.shop.writes)) == (status, sent)
    assert (code == 0) == (status == "completed")


async def test_run_states_a_refused_write_beside_the_answer(rig, treecall):
    rig.model.script += [call("create_order", item=3), say("Done.")]
    _, out, err = await treecall("run", "Order it.", typed="n\n")

    assert "Done." in out
    assert "refused by a person" in out + err


async def test_the_tools_commands(treecall):
    assert "read\tGET /items/{id}\tget_item(id: int)" in (await treecall("tools", "list"))[1]
    assert (await treecall("tools", "check"))[1] == "shop: 4 tools (2 writes), 0 skipped\n"
    assert (await treecall("tools", "call", "get_item", '{"id": 3}'))[:2] == (0, '{"id":3,"price":30}\n')


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "--config", "absent.yaml"], "cannot read the config absent.yaml"),
        (["serve", "--host", "0.0.0.0"], "--no-auth"),
        (["serve", "--openapi", "absent.json", "--port", "0"], "absent.json"),
        (["run", "Hello", "--model-url", "http://127.0.0.1:{port}/v1"], "127.0.0.1:{port}"),
        (["tools", "call", "create_order", '{{"item": 1}}'], "writes: allow"),
    ],
)
async def test_trouble_is_one_line(treecall, arguments, cause):
    port = free_port()
    code, out, err = await treecall(*(argument.format(port=port) for argument in arguments))

    assert (code, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("error: ")
    assert cause.format(port=port) in err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
async def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:  # noqa: ASYNC230
        process = await asyncio.create_subprocess_exec(TREECALL, "--help", stdout=full, stderr=PIPE)
        said = (await process.communicate())[1].decode()

    assert process.returncode != 0
    assert said.startswith("error: No space left on device; free some space")
    assert "Traceback" not in said


async def test_serve_needs_no_file_and_stops_cleanly(rig):
    flags = [
        "--openapi",
        f"{rig.shop_url}/openapi.json",
        "--base-url",
        rig.shop_url,
        "--model-url",
        rig.model_url,
    ]
    process = await asyncio.create_subprocess_exec(
        TREECALL, "serve", "--port", "0", *flags, cwd=rig.folder, stderr=PIPE
    )
    try:
        url = await anext(line.decode().split()[-1] async for line in process.stderr if b"Serving" in line)
        async with httpx.AsyncClient(timeout=60) as client:
            assert (await client.get(f"{url}/v1/tools")).json()["total"] == 4
    finally:
        process.send_signal(signal.SIGTERM)
        assert await process.wait() == 0


@pytest.mark.parametrize(
    ("typed", "ordered"),
    [("y\n", [1, 2, 3]), ("first\nn\n", [1]), ("except 4\n3\nexcept 3\n", [1, 2]), ("except 1-3\n", [])],
)
async def test_run_shows_a_program_and_asks_once_for_its_plan(rig, treecall, typed, ordered):
    rig.model.script += [call("run_program", code="for n in [1, 2, 3]:\n  create_order(n)"), say("Done.")]
    _, _, err = await treecall("run", "Order three.", typed=typed)

    assert "for n in [1, 2, 3]:" in err and '"item": 3' in err and "Send all 3" in err
    assert [body["item"] for _, _, body in rig.shop.writes] == ordered
