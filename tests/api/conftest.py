import httpx
import openai
import pytest


@pytest.fixture
async def client(rig):
    async with rig.service() as url, httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
async def sdk(rig):
    async with rig.service() as url, openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="unused") as sdk:
        yield sdk
