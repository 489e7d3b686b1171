import openai
import pytest

from tests.support.people import client_for


@pytest.fixture
async def client(rig):
    async with rig.service() as url, client_for(url) as client:
        yield client


@pytest.fixture
async def sdk(rig):
    async with rig.service() as url, openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="unused") as sdk:
        yield sdk
