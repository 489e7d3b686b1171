"""Files in a real PostgreSQL."""

import httpx
import pytest

from tests.support import services
from tests.support.office import PDF, PNG
from tests.support.scripted import call, say

pytestmark = pytest.mark.live


@pytest.fixture
def database():
    with services.postgresql() as server:
        yield f"{server.url}/postgres"


async def test_files_are_kept_sent_and_deleted(office, database):
    async with (
        office.service(writes="allow", top={"store": {"url": database}}) as url,
        httpx.AsyncClient(base_url=f"{url}/v1", timeout=60) as client,
    ):
        for _ in range(2):
            upload = (await client.post("/files", files={"file": ("a.png", PNG)})).json()["id"]
        office.model.script = [call("upload_photo", photo=upload), call("get_invoice"), say("Done.")]
        asked = {"input": "Go", "files": [upload], "tools": ["upload_photo", "get_invoice"]}
        run = (await client.post("/runs", json=asked)).json()
        assert [(await client.get(file["url"])).content for file in run["files"]] == [PNG, PDF]
        await client.delete(f"/runs/{run['id']}")
        assert [(await client.get(file["url"])).status_code for file in run["files"]] == [200, 404]
        assert [file["id"] for file in (await client.get("/files")).json()["data"]] == [upload]
    assert office.shop.bodies("POST /photos")[0][2] == PNG
