"""Schemathesis against our own OpenAPI document."""

import asyncio

import pytest

from tests.support.services import ROOT

pytestmark = pytest.mark.live


@pytest.mark.timeout(600)
async def test_no_request_gets_a_server_error(rig):
    top = {"retrieval": {"encoder": str(rig.folder / "none")}}
    async with rig.service(top=top) as url:
        command = ROOT / ".venv-fuzzer/bin/schemathesis", "run", f"{url}/openapi.json"
        options = "--checks", "not_a_server_error", "--max-examples", "10", "--seed", "1", "--no-color"
        fuzzer = await asyncio.create_subprocess_exec(*command, *options, cwd=rig.folder, stdout=-1)
        report = (await fuzzer.communicate())[0].decode()

    assert fuzzer.returncode == 0, report[:20_000]
