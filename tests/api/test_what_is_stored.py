"""What is deleted leaves the store's files, secrets never reach them, and only their owner can read them."""

import base64
import stat

import pytest
from aiohttp import web

from tests.support.people import client_for
from tests.support.rig import forever, until
from tests.support.scripted import call, say

SECRET = "s3cr3t-Of-The-Shop-91x"
OWN = "0wn-T0ken/of-Alice-77q"
AUTH = {"bearer": SECRET, "api_key": {"name": "X-Own", "value": {"from_header": "X-Own"}}}


def store_files(rig):
    return [file for file in (rig.folder / "data").glob("runs.sqlite*") if file.suffix != ".lock"]


def stored(rig):
    return b"".join(file.read_bytes() for file in store_files(rig))


def attachment(name, text):
    return {"name": name, "data": base64.b64encode(text.encode()).decode()}


@pytest.mark.parametrize("named", [0, 1, 2])
async def test_deleting_any_run_erases_its_whole_conversation_and_no_other(rig, named):
    rig.model.otherwise = say("Noted.")
    async with rig.service() as url, client_for(url) as client:
        other = (await client.post("/v1/runs", json={"input": "Something else."})).json()["id"]
        task = {"input": "My diagnosis is private.", "files": [attachment("a.txt", "diagnosis " * 2000)]}
        runs = [(await client.post("/v1/runs", json=task)).json()["id"]]
        for _ in range(2):
            task = {"input": "Go on.", "continues": runs[-1]}
            runs.append((await client.post("/v1/runs", json=task)).json()["id"])
        assert b"diagnosis" in stored(rig)

        assert (await client.delete(f"/v1/runs/{runs[named]}")).json()["runs"] == 3

        assert b"diagnosis" not in stored(rig)
        assert [run["id"] for run in (await client.get("/v1/runs")).json()["data"]] == [other]


async def test_nothing_is_deleted_while_a_follow_up_is_running(rig):
    rig.model.script += [say("Noted."), call("get_item", id=1)]
    rig.shop.faults["/items/1"] = [forever]
    async with rig.service() as url, client_for(url) as client:
        first = (await client.post("/v1/runs", json={"input": "Hello."})).json()["id"]
        task = {"input": "Go on.", "continues": first, "background": True}
        second = (await client.post("/v1/runs", json=task)).json()["id"]
        await until(lambda: rig.shop.received)
        assert (await client.delete(f"/v1/runs/{first}")).status_code == 409
        assert (await client.get("/v1/runs")).json()["total"] == 2
        await client.post(f"/v1/runs/{second}/cancel")


async def test_a_secret_in_a_files_name_is_masked_however_the_file_comes(rig):
    disposition = {"Content-Disposition": f'attachment; filename="{SECRET}-{OWN}.bin"'}
    rig.shop.faults["/items/1"] = [lambda _: web.Response(body=b"\0\1\2", headers=disposition)]
    rig.model.script += [call("get_item", id=1), say("Done.")]
    async with rig.service(auth=AUTH) as url, client_for(url, **{"X-Own": OWN}) as client:
        upload = (await client.post("/v1/files", files={"file": (f"{SECRET}-{OWN}.txt", b"one")})).json()
        files = [upload["id"], attachment(f"export-{SECRET}-{OWN}.csv", "a,b\n1,2\n")]
        run = await client.post("/v1/runs", json={"input": "Read them.", "files": files})

    names = [file["name"] for file in run.json()["files"]]
    assert names[:2] == ["redacted-redacted.txt", "export-redacted-redacted.csv"] and len(names) == 3
    everything = f"{upload} {run.text} {rig.model.requests} {stored(rig)}"
    assert SECRET not in everything and OWN not in everything


async def test_a_secret_with_a_slash_is_masked_in_a_name_that_comes_through_openais_routes(rig):
    rig.model.otherwise = say("Done.")
    file = {"filename": "first-half/second-half.txt", "file_data": "data:text/plain,one"}
    async with (
        rig.service(auth=AUTH) as url,
        client_for(url, **{"X-Own": "first-half/second-half"}) as client,
    ):
        for path, key, part in (
            ("chat/completions", "messages", {"type": "file", "file": file}),
            ("responses", "input", {"type": "input_file", **file}),
        ):
            body = {"model": "treecall", key: [{"role": "user", "content": [part]}]}
            assert (await client.post(f"/v1/{path}", json=body)).is_success

    everything = f"{rig.model.requests} {stored(rig)}"
    assert "redacted.txt" in everything and "second-half" not in everything


async def test_the_store_is_private_even_if_an_earlier_release_made_it(rig):
    for _ in range(2):
        async with rig.service():
            assert [stat.S_IMODE(file.stat().st_mode) for file in store_files(rig)] == [0o600] * 3
        (rig.folder / "data/runs.sqlite").chmod(0o644)
